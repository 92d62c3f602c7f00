//! The lines that a panel's values cannot pass.

use dbdyno_model::{PanelLimit, PanelTopic, Sample, Tick, TickSource, series::*};

use super::kinds::GIB;
use crate::{number, subject::Subject, tidy};

pub(super) fn of(topic: PanelTopic, tick: &Tick, subject: &Subject) -> Vec<PanelLimit> {
    let machine = match &tick.source {
        TickSource::Engine(name) => subject
            .nodes
            .iter()
            .find(|node| node.name == *name)
            .and_then(|node| node.machine.as_deref()),
        TickSource::Machine(name) | TickSource::Load(name) => Some(name.as_str()),
    };
    let rated = machine.map(|machine| subject.limits_of(machine)).unwrap_or_default();
    let line = |word: &str, value: f64, unit: &str| PanelLimit {
        label: format!("{word} {} {unit}", number(value)).trim().into(),
        value: tidy(value),
    };
    let sampled = |name: &str, word: &str, divisor: f64, unit: &str| -> Vec<_> {
        let of_sample = |sample: &Sample| {
            let word = sample
                .label(DIRECTION)
                .map_or(word.into(), |direction| format!("{direction} {word}"));
            line(&word, sample.value / divisor, unit)
        };
        tick.samples.iter().filter(|sample| sample.series.name == name).map(of_sample).collect()
    };
    let (declared, sampled) = match topic {
        PanelTopic::DiskThroughput => (
            rated.disk_mb_per_second.map(|limit| line("rated", limit, "MB/s")),
            sampled(CGROUP_DISK_LIMIT_BYTES_PER_SECOND, "limit", 1e6, "MB/s"),
        ),
        PanelTopic::DiskOperations => (
            rated.iops.map(|limit| line("rated", limit, "IOPS")),
            sampled(CGROUP_DISK_LIMIT_OPERATIONS_PER_SECOND, "limit", 1.0, "IOPS"),
        ),
        PanelTopic::Network => {
            let link =
                |mbit: f64| PanelLimit { value: mbit / 8.0, ..line("rated", mbit, "Mbit/s") };
            (rated.link_mbit_per_second.map(link), Vec::new())
        }
        PanelTopic::Waits => (
            machine
                .and_then(|it| subject.cores_of(it))
                .map(|cores| line("", cores, if cores == 1.0 { "core" } else { "cores" })),
            Vec::new(),
        ),
        PanelTopic::ServerCpu => (None, sampled(CGROUP_QUOTA_CORES, "quota", 1.0, "cores")),
        PanelTopic::ServerMemory => (None, sampled(CGROUP_MEMORY_LIMIT_BYTES, "limit", GIB, "GiB")),
        PanelTopic::CheckpointAge => {
            (None, sampled(CHECKPOINT_AGE_LIMIT_BYTES, "limit", 1e6, "MB"))
        }
        _ => (None, Vec::new()),
    };
    crate::distinct(declared.into_iter().chain(sampled))
}
