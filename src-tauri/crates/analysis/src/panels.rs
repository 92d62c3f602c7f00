//! Which panels there are, and which lines a second's data gives each.

use dbdyno_model::{Panel, PanelTopic, Sample, Totals, series};

use crate::tidy;

/// More cores than this are shown as the busiest, the median and the least busy.
const CORES_SHOWN_SINGLY: usize = 8;
const GIB: f64 = (1u64 << 30) as f64;

pub(crate) type Values = Vec<(String, f64)>;

pub(crate) struct PanelKind {
    pub topic: PanelTopic,
    key: &'static str,
    title: &'static str,
    unit: &'static str,
    /// The machine series that it draws; empty for the load's panels.
    pub series: &'static str,
}

const fn kind(
    topic: PanelTopic,
    key: &'static str,
    title: &'static str,
    unit: &'static str,
    series: &'static str,
) -> PanelKind {
    PanelKind { topic, key, title, unit, series }
}

pub(crate) const OF_LOAD: [PanelKind; 3] = [
    kind(PanelTopic::Throughput, "throughput", "Throughput", "TPS", ""),
    kind(PanelTopic::Latency, "latency", "Latency", "ms", ""),
    kind(PanelTopic::Errors, "errors", "Errors and retries", "/s", ""),
];

pub(crate) const OF_MACHINE: [PanelKind; 9] = [
    kind(PanelTopic::Cpu, "cpu", "CPU", "%", series::CPU_PERCENT),
    kind(
        PanelTopic::DiskThroughput,
        "disk_throughput",
        "Disk throughput",
        "MB/s",
        series::DISK_BYTES_PER_SECOND,
    ),
    kind(PanelTopic::Network, "network", "Network", "MB/s", series::NETWORK_BYTES_PER_SECOND),
    kind(
        PanelTopic::DiskOperations,
        "disk_operations",
        "Disk operations",
        "IOPS",
        series::DISK_OPERATIONS_PER_SECOND,
    ),
    kind(PanelTopic::DiskWait, "disk_wait", "Disk wait", "ms", series::DISK_WAIT_MS),
    kind(PanelTopic::DiskQueue, "disk_queue", "Disk queue", "requests", series::DISK_QUEUE_LENGTH),
    kind(PanelTopic::Cores, "cores", "CPU by core", "%", series::CORE_BUSY_PERCENT),
    kind(PanelTopic::Memory, "memory", "Memory", "GiB", series::MEMORY_BYTES),
    kind(PanelTopic::Pressure, "pressure", "Pressure", "%", series::PRESSURE_PERCENT),
];

impl PanelKind {
    pub fn empty_panel(&self, machine: Option<&str>) -> Panel {
        Panel {
            id: machine
                .map_or_else(|| self.key.into(), |machine| format!("{}@{machine}", self.key)),
            topic: self.topic,
            machine: machine.map(str::to_owned),
            title: self.title.into(),
            unit: self.unit.into(),
            stacked: self.topic == PanelTopic::Cpu,
            max: matches!(self.topic, PanelTopic::Cpu | PanelTopic::Cores).then_some(100.0),
            lines: Vec::new(),
            missing: None,
        }
    }

    pub fn load_values(&self, totals: &Totals, seconds: f64) -> Values {
        let (latency, rate) =
            (totals.latency_ms, |count: Option<u64>| count.map(|count| count as f64 / seconds));
        let lines = match self.topic {
            PanelTopic::Throughput => vec![("TPS", totals.tps)],
            PanelTopic::Latency => {
                vec![("p50", latency.p50), ("p95", latency.p95), ("p99", latency.p99)]
            }
            _ => vec![("errors", rate(totals.errors)), ("retries", rate(totals.retries))],
        };
        lines.into_iter().filter_map(|(label, value)| Some((label.into(), value?))).collect()
    }

    pub fn machine_values(&self, samples: &[Sample]) -> Values {
        let samples: Vec<_> =
            samples.iter().filter(|sample| sample.series.name == self.series).collect();
        let of_states = |states: &[&str]| {
            let chosen = samples.iter().filter(|sample| {
                sample.label(series::STATE).is_some_and(|state| states.contains(&state))
            });
            chosen.map(|sample| sample.value).reduce(|a, b| a + b)
        };
        let named = |lines: &[(&str, Option<f64>)], unit: f64| -> Values {
            lines
                .iter()
                .filter_map(|(label, value)| Some(((*label).into(), (*value)? / unit)))
                .collect()
        };
        let by_labels = |keys: &[&str], unit: f64| -> Values {
            let label = |sample: &Sample| {
                keys.iter().filter_map(|key| sample.label(key)).collect::<Vec<_>>().join(" ")
            };
            samples.iter().map(|sample| (label(sample), sample.value / unit)).collect()
        };
        let values = match self.topic {
            PanelTopic::Cpu => named(
                &[
                    ("user", of_states(&["user", "nice"])),
                    ("system", of_states(&["system"])),
                    ("irq", of_states(&["irq", "softirq"])),
                    ("steal", of_states(&["steal"])),
                    ("iowait", of_states(&["iowait"])),
                    ("busy", of_states(&["busy"])),
                ],
                1.0,
            ),
            PanelTopic::Memory => named(
                &[
                    (
                        "used",
                        of_states(&["total"])
                            .zip(of_states(&["available"]))
                            .map(|(total, available)| total - available),
                    ),
                    ("cached", of_states(&["cached"])),
                    ("dirty", of_states(&["dirty"])),
                    ("swap", of_states(&["swap_used"])),
                ],
                GIB,
            ),
            PanelTopic::Cores => cores(by_labels(&[series::CORE], 1.0)),
            PanelTopic::Network => {
                loopback_once(by_labels(&[series::INTERFACE, series::DIRECTION], 1e6))
            }
            PanelTopic::DiskThroughput => by_labels(&[series::DEVICE, series::DIRECTION], 1e6),
            PanelTopic::Pressure => by_labels(&[series::RESOURCE, series::SCOPE], 1.0),
            _ => by_labels(&[series::DEVICE, series::DIRECTION], 1.0),
        };
        values.into_iter().map(|(label, value)| (label, tidy(value))).collect()
    }
}

/// Whatever the loopback interface sends, it receives.
fn loopback_once(values: Values) -> Values {
    let once = |(label, value): (String, f64)| match label.as_str() {
        "lo receive" => None,
        "lo send" => Some(("loopback".into(), value)),
        _ => Some((label, value)),
    };
    values.into_iter().filter_map(once).collect()
}

fn cores(mut values: Values) -> Values {
    if values.len() <= CORES_SHOWN_SINGLY {
        return values.into_iter().map(|(core, busy)| (format!("core {core}"), busy)).collect();
    }
    values.sort_by(|a, b| b.1.total_cmp(&a.1));
    [("busiest", 0), ("median", values.len() / 2), ("least busy", values.len() - 1)]
        .map(|(label, rank)| (label.into(), values[rank].1))
        .into()
}
