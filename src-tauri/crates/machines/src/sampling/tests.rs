use std::collections::BTreeMap;

use dbdyno_model::{Problem, ProblemCode};
use proptest::prelude::*;

use super::rates::Rates;
use super::snapshot::Snapshot;
use super::*;
use crate::listing::Listing;

/// Captured 1.15 s apart on a two-core virtual machine.
const BEFORE: &str = include_str!("../../tests/fixtures/proc-before.txt");
const AFTER: &str = include_str!("../../tests/fixtures/proc-after.txt");

fn snapshot(text: &str) -> Result<Snapshot> {
    Snapshot::parse(&Listing::new(text))
}

fn between(before: &str, after: &str) -> Result<Interval> {
    let mut rates = Rates::default();
    assert!(rates.advance(snapshot(before)?)?.is_none());
    Ok(rates.advance(snapshot(after)?)?.unwrap())
}

/// By name and label values, of the series whose name starts with `prefix`.
pub(crate) fn values(interval: &Interval, prefix: &str) -> BTreeMap<String, f64> {
    let key = |sample: &Sample| {
        let labels = sample.series.labels.values();
        labels.fold(sample.series.name.clone(), |key, value| format!("{key} {value}"))
    };
    let samples = interval.samples.iter().filter(|it| it.series.name.starts_with(prefix));
    samples.map(|it| (key(it), it.value)).collect()
}

fn without(text: &str, unwanted: &str) -> String {
    text.lines().filter(|line| !line.contains(unwanted)).flat_map(|line| [line, "\n"]).collect()
}

pub(crate) fn reason<'a>(interval: &'a Interval, prefix: &str) -> &'a str {
    &interval.missing.iter().find(|it| it.prefix == prefix).unwrap().reason
}

#[test]
fn captured_counters_give_the_values_worked_out_by_hand() {
    let expected = [
        ("cpu.percent user", 11.35), // 26 of 229 ticks
        ("cpu.percent nice", 0.0),
        ("cpu.percent system", 18.78), // 43
        ("cpu.percent idle", 64.63),   // 148
        ("cpu.percent iowait", 4.803), // 11
        ("cpu.percent irq", 0.0),
        ("cpu.percent softirq", 0.4367), // 1
        ("cpu.percent steal", 0.0),
        ("cpu.core_busy_percent 0", 2.632),  // 3 of 114
        ("cpu.core_busy_percent 1", 58.26),  // 26 + 40 + 1 of 115
        ("memory.bytes total", 25.27e9),     // 24,681,188 x 1,024
        ("memory.bytes available", 24.85e9), // 24,265,752 x 1,024
        ("memory.bytes cached", 152.2e6),    // (145,500 + 3,084) x 1,024
        ("memory.bytes dirty", 34.85e6),     // 34,032 x 1,024
        ("memory.bytes swap_used", 0.0),
        ("disk.bytes_per_second vda read", 82.24e6), // 184,728 x 512 / 1.15
        ("disk.bytes_per_second vda write", 5.870e6), // 13,184 x 512 / 1.15
        ("disk.operations_per_second vda read", 940.0), // 1,081 / 1.15
        ("disk.operations_per_second vda write", 98.26), // 113 / 1.15
        ("disk.wait_ms vda read", 0.1203),           // 130 / 1,081
        ("disk.wait_ms vda write", 0.1504),          // 17 / 113
        ("disk.queue_length vda", 0.1357),           // 156 / 1,150
        ("disk.busy_percent vda", 12.17),            // 140 / 1,150
        ("network.bytes_per_second receive eth0", 6.384e6), // 7,341,289 / 1.15
        ("network.bytes_per_second send eth0", 22_470.0), // 25,845 / 1.15
        ("network.packets_per_second receive eth0", 418.3), // 481 / 1.15
        ("network.packets_per_second send eth0", 288.7), // 332 / 1.15
        ("network.bytes_per_second receive lo", 0.0),
        ("network.bytes_per_second send lo", 0.0),
        ("network.packets_per_second receive lo", 0.0),
        ("network.packets_per_second send lo", 0.0),
        ("pressure.percent cpu some", 1.531), // 17,603 of 1,150,000 µs
        ("pressure.percent io some", 8.634),  // 99,294
        ("pressure.percent io full", 8.142),  // 93,638
        ("pressure.percent memory some", 0.0),
        ("pressure.percent memory full", 0.0),
    ];
    let interval = between(BEFORE, AFTER).unwrap();
    assert_eq!(values(&interval, ""), expected.map(|(key, value)| (key.into(), value)).into());
    assert_eq!((interval.span, interval.missing), (Duration::from_millis(1150), vec![]));
}

#[test]
fn guest_time_is_not_counted_twice() {
    let after = AFTER.replace("1310 0 219 100 0 0", "1310 0 219 100 20 0");
    assert_ne!(after, AFTER);
    let cpu = |after| values(&between(BEFORE, after).unwrap(), "cpu");
    assert_eq!(cpu(&after), cpu(AFTER));
}

#[test]
fn a_core_that_comes_or_goes_is_left_out_of_that_second() {
    for (before, after) in [(&*without(BEFORE, "cpu0"), AFTER), (BEFORE, &without(AFTER, "cpu0"))] {
        let cpu = values(&between(before, after).unwrap(), "cpu");
        assert_eq!(cpu["cpu.percent user"], 22.61); // 26 of 115
        assert!(!cpu.contains_key("cpu.core_busy_percent 0"));
    }
}

#[test]
fn a_new_disk_and_a_reset_interface_are_missing_rather_than_spikes() {
    let interval = between(&without(BEFORE, "vda"), &AFTER.replace("535108196", "77")).unwrap();
    assert!(values(&interval, "").keys().all(|key| !key.contains("vda") && !key.contains("eth0")));
    assert_eq!(reason(&interval, "disk"), "vda has just appeared.");
    assert_eq!(reason(&interval, "network"), "The counters of eth0 started again.");
}

#[test]
fn a_restart_costs_one_reading() {
    let mut rates = Rates::default();
    rates.advance(snapshot(AFTER).unwrap()).unwrap();
    assert_eq!(
        rates.advance(snapshot(BEFORE).unwrap()).unwrap_err().message,
        "The machine has restarted."
    );
    assert_eq!(
        rates.advance(snapshot(AFTER).unwrap()).unwrap().unwrap().span,
        Duration::from_millis(1150)
    );
}

#[test]
fn absent_pressure_files_are_missing_not_zero() {
    let interval = between(&without(BEFORE, "pressure"), &without(AFTER, "pressure")).unwrap();
    assert!(values(&interval, "pressure").is_empty());
    assert!(reason(&interval, "pressure").contains("psi=1"));
}

#[test]
fn a_reader_that_was_held_up_gives_no_rates() {
    let held_up = AFTER.replacen("2706.22", "2705.90", 1);
    assert_eq!(between(BEFORE, &held_up).unwrap_err().code, ProblemCode::Busy);
}

#[test]
fn a_write_through_raid_a_partition_and_multipath_shows_once() {
    let text = |second: u64, disk_is_counted: bool| {
        let line = |name: &str| {
            let n = if name == "nvme0n1" && !disk_is_counted { 0 } else { second };
            format!("/proc/diskstats: 1 0 {name} 0 0 0 0 {n} 0 {} {n} 0 {n} {n}\n", n * 8)
        };
        let lines = ["dm-0", "md0", "nvme0n1p1", "nvme0n1", "nvme0c0n1"].map(line).concat();
        format!("/proc/uptime:{second}.00 0\n{lines}")
    };
    for disk_is_counted in [true, false] {
        let interval = between(&text(5, disk_is_counted), &text(6, disk_is_counted)).unwrap();
        assert_eq!(values(&interval, "disk.bytes").values().sum::<f64>(), 4096.0);
        // Nothing was read, so there is a wait for writes only.
        assert_eq!(values(&interval, "disk.wait").into_values().collect::<Vec<_>>(), [1.0]);
    }
}

#[test]
fn a_probe_that_hangs_or_fails_leaves_explained_gaps_on_the_grid() {
    struct Scripted(u32, Receiver<()>);
    impl Probe for Scripted {
        fn measure(&mut self) -> Result<Option<Interval>> {
            self.0 += 1;
            if self.0 == 2 {
                let _ = self.1.recv();
            }
            if self.0 == 1 { Ok(None) } else { Err(Problem::invalid("It broke.")) }
        }
    }
    let ((release, held), (sink, readings)) = (mpsc::channel(), mpsc::channel());
    let sampler = Sampler::start(Scripted(0, held), move |it| sink.send(it).unwrap());
    let first: Reading = readings.recv().unwrap();
    assert_eq!(first.missing[0].reason, "The machine did not answer in time.");
    release.send(()).unwrap();
    let failed = readings.iter().take(5).find(|it| it.missing[0].reason == "It broke.").unwrap();
    assert_eq!((failed.taken - first.taken).subsec_nanos(), 0);
    assert!(failed.samples.is_empty());
    drop(sampler);
    assert!(readings.iter().count() <= 1);
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn damaged_text_never_gives_an_impossible_value(
        edits in proptest::collection::vec(
            (any::<prop::sample::Index>(), "|0|[0-9]{1,21}|18446744073709551615|-1|NaN|inf|.{1,4}"),
            1..40,
        ),
        damage_the_first in any::<bool>(),
    ) {
        let mut words: Vec<&str> = if damage_the_first { BEFORE } else { AFTER }.split(' ').collect();
        for (index, word) in &edits {
            *index.get_mut(&mut words) = word;
        }
        let damaged = words.join(" ");
        let interval = if damage_the_first { between(&damaged, AFTER) } else { between(BEFORE, &damaged) };
        for (key, value) in interval.map(|it| values(&it, "")).unwrap_or_default() {
            prop_assert!(value.is_finite() && value >= 0.0, "{key} = {value}");
            prop_assert!(!key.contains("percent") || value <= 100.0, "{key} = {value}");
        }
    }
}
