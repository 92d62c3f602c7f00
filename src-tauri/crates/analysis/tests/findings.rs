//! Patterns within a run and across runs, on constructed ticks whose answers are known.

use std::time::Duration;

use dbdyno_analysis::{Tally, across_runs};
use dbdyno_model::{series::*, *};
use serde_json::{from_value, json};

fn run(contender: &str, clients: u32) -> Run {
    from_value(json!({
        "id": "r", "attempt": 1, "source": "native", "status": "ok", "contender": contender, "target": "t",
        "workload": "w", "kind": "w", "variant": "", "clients": clients, "repeat": 1, "warmup_seconds": 0,
        "duration_seconds": 60, "params": {},
    }))
    .unwrap()
}

/// `second` gives the TPS, and the samples of the engine and of a machine.
fn summary(second: impl Fn(u64) -> (u64, Vec<Sample>)) -> Summary {
    summary_of(60, second, |_| 5)
}

/// `tail_ms` gives the latency of each second's slowest tenth.
fn summary_of(
    duration_seconds: u32,
    second: impl Fn(u64) -> (u64, Vec<Sample>),
    tail_ms: impl Fn(u64) -> u64,
) -> Summary {
    let profile = json!({ "version": 1, "name": "n", "contenders": [], "workloads": [] });
    let setup = json!({ "dbdyno_version": "0", "profile": profile, "targets": {}, "machines": {} });
    let mut run = run("A", 1);
    run.cell.duration_seconds = duration_seconds;
    let mut tally = Tally::new(&run, &from_value(setup).unwrap());
    for index in 0..duration_seconds.into() {
        let (transactions, samples) = second(index);
        let tick = |source| Tick::new(source, index, (index + 1) * 1000, 1000);
        let mut load = tick(TickSource::Load("local".into()));
        // Some noise, as any run has.
        let transactions = transactions + index * 7 % 11;
        let mut latency = HistogramBuilder::default();
        for ms in [1; 9].into_iter().chain([tail_ms(index)]) {
            latency.record(Duration::from_millis(ms));
        }
        let operation =
            OperationTick { transactions, latency: latency.take(), ..Default::default() };
        load.operations.insert("w".into(), operation);
        tally.add(&load);
        for source in [TickSource::Engine("t".into()), TickSource::Machine("db".into())] {
            tally.add(&Tick { samples: samples.clone(), ..tick(source) });
        }
    }
    tally.summary()
}

fn said(findings: &[Finding]) -> String {
    findings.iter().map(|finding| finding.message.as_str()).collect::<Vec<_>>().join(" ")
}

fn checkpoint(is_on: bool) -> Vec<Sample> {
    vec![Sample::new(CHECKPOINT_RUNNING, &[], is_on.into())]
}

#[test]
fn dips_are_put_down_to_checkpoints_only_where_they_line_up() {
    let tps = |second| if second % 20 < 4 { 300 } else { 1000 };
    let lined_up = summary(|second| (tps(second), checkpoint(second % 20 < 5)));
    assert!(
        said(&lined_up.findings).starts_with("Dips line up with checkpoints: 12 of the 12 seconds")
    );

    assert_eq!(summary(|second| (tps(second), checkpoint(second % 20 > 10))).findings, []);
    assert_eq!(summary(|second| (tps(second), checkpoint(true))).findings, []);
    assert_eq!(summary(|second| (1000, checkpoint(second % 20 < 5))).findings, []);
}

#[test]
fn spikes_of_the_tail_line_up_though_throughput_holds() {
    let age = |second| {
        let bytes = if second % 20 < 5 { 90.0 } else { 40.0 };
        let gauges = [(CHECKPOINT_AGE_BYTES, bytes), (CHECKPOINT_AGE_LIMIT_BYTES, 100.0)];
        (1000, gauges.map(|(name, value)| Sample::new(name, &[], value)).into())
    };
    let spikes = |from: u64| {
        summary_of(60, age, |second| if (from..from + 4).contains(&(second % 20)) { 80 } else { 5 })
    };
    assert_eq!(
        said(&spikes(0).findings),
        "Latency spikes line up with spells of a nearly full log: 12 of the 12 seconds with a high p99 fall in them, though they fill 25% of the run. The p99 rises from about 5 ms to as much as 80 ms."
    );
    assert_eq!(spikes(10).findings, []);
}

#[test]
fn a_slope_is_not_called_a_step() {
    let sliding = summary(|second| (1000 - 10 * second, Vec::new()));
    assert!(
        said(&sliding.findings).contains("TPS falls gradually, from 9"),
        "{:?}",
        sliding.findings
    );
}

#[test]
fn a_level_shift_is_placed_in_time_and_a_small_one_is_not_reported() {
    let shift =
        |after| summary(|second| (if second < 40 { 995 } else { after }, Vec::new())).findings;
    assert_eq!(
        said(&shift(295)),
        "The run is not steady: TPS falls from 1,000 to 300 at about 40 s."
    );
    assert_eq!(shift(900), []);
}

#[test]
fn lag_that_grows_is_reported_and_lag_that_stays_is_not() {
    let lag = |seconds| {
        vec![Sample::new(REPLICA_LAG_SECONDS, &[(REPLICA, "s1"), (STATE, "replay")], seconds)]
    };
    let growing = summary(|second| (1000, lag(second as f64 / 2.0)));
    assert!(said(&growing.findings).ends_with("by 30 s each minute."), "{:?}", growing.findings);
    assert_eq!(summary(|_| (1000, lag(9.0))).findings, []);
    assert_eq!(summary(|second| (1000, lag(second.min(25) as f64))).findings, []);

    // Means of a minute would spread the first burst into the middle third.
    let burst = |second| if second >= 2400 && second % 600 < 30 { 30.0 } else { 0.0 };
    assert_eq!(summary_of(3600, |second| (1000, lag(burst(second))), |_| 5).findings, []);
}

#[test]
fn a_disk_that_fills_is_given_its_time_and_one_that_has_stopped_filling_is_not() {
    let free =
        |lost: u64| vec![Sample::new(FREE_BYTES, &[(MOUNT, "/wal")], 108.5e9 - lost as f64 * 1e7)];
    assert!(said(&summary(|second| (1000, free(second))).findings).ends_with("full in about 3 h."));
    assert_eq!(summary(|second| (1000, free(second.min(25)))).findings, []);
    let long = summary_of(3600, |second| (1000, free(second)), |_| 5);
    assert!(
        said(&long.findings).contains("loses 10 MB of free space a second"),
        "{:?}",
        long.findings
    );

    let log = [
        (WAL_BYTES_PER_SECOND, 1e7),
        (CHECKPOINT_AGE_LIMIT_BYTES, 2e9),
        (CHECKPOINTS_PER_SECOND, 0.0),
    ];
    let log = Vec::from(log.map(|(name, value)| Sample::new(name, &[], value)));
    let logging = summary(|second| (1000, [free(second), log.clone()].concat()));
    assert!(said(&logging.findings).ends_with("the log, which stops growing near 2,000 MB."));
}

#[test]
fn the_wal_table_multiplies_out_and_calls_per_second_means_by_their_name() {
    let wal = summary(|second| {
        let time = if second < 15 { 1250.0 } else { 150.0 };
        let rates = [
            (WAL_BYTES_PER_SECOND, 4e5),
            (WAL_WRITES_PER_SECOND, 100.0),
            (WAL_TIME_MS_PER_SECOND, time),
        ];
        (1000, rates.map(|(name, rate)| Sample::new(name, &[], rate)).into())
    })
    .wal
    .unwrap();
    assert_eq!(
        [
            wal.writes,
            wal.bytes,
            wal.bytes_per_write,
            wal.time_ms,
            wal.mean_ms,
            wal.concurrency,
            wal.syncs
        ],
        [Some(6000.0), Some(24e6), Some(4000.0), Some(25_500.0), Some(4.25), Some(0.425), None]
    );
    let WalLatency { title, buckets } = wal.latency.unwrap();
    assert_eq!(title, "Spread of per-second means");
    assert_eq!([&buckets[1], &buckets[9]], [&("1–2 ms".into(), 0.75), &(">9 ms".into(), 0.25)]);
}

fn report(contender: &str, clients: u32, tps: f64, kind: VerdictKind) -> RunReport {
    let verdict = Verdict {
        kind,
        summary: String::new(),
        evidence: Vec::new(),
        next: String::new(),
        is_crowded_out: false,
    };
    let totals = Totals { tps: Some(tps), ..Totals::default() };
    RunReport {
        run: run(contender, clients),
        summary: Summary { totals, verdict: Some(verdict), ..Summary::default() },
    }
}

#[test]
fn a_sweep_has_a_knee_and_a_limit_that_moves() {
    use VerdictKind::*;
    let curve = [(16, 400.0, Disk), (64, 950.0, Disk), (128, 1000.0, Cpu), (256, 600.0, Unknown)];
    let reports = curve.map(|(clients, tps, kind)| report("A", clients, tps, kind));
    assert_eq!(
        said(&across_runs(&reports)),
        "A on w has its knee at 64 clients, with 950 TPS, and falls to 600 at 256. A on w is disk-bound up to 64 clients, CPU-bound from 128."
    );
    assert!(said(&across_runs(&reports[1..])).contains("64 clients, the fewest tried"));
    let pair = [report("A", 8, 100.0, Disk), report("Tuned", 8, 300.0, Cpu)];
    assert_eq!(
        said(&across_runs(&pair)),
        "Tuning moved the limit on w: at its peak A is disk-bound, and Tuned is CPU-bound."
    );
}

/// The figures are those that the authors of He3DB published under a CPU limit: inserts, updates,
/// and last oltp_read_write.
#[test]
fn the_measure_that_tracks_tps_best_is_named_as_a_correlation() {
    let published = [
        (2782.5, 161964641.0, 289156.0),
        (10564.42, 575831380.0, 67755.0),
        (26230.82, 1400081017.0, 163926.0),
        (50379.08, 2688938060.0, 313287.0),
        (56665.19, 3035374281.0, 349723.0),
        (30971.91, 1654374778.0, 186912.0),
        (4713.12, 316560615.0, 127869.0),
        (10521.4, 547204503.0, 64877.0),
        (24234.12, 1018637502.0, 121251.0),
        (51467.3, 2255616345.0, 265835.0),
        (76118.12, 3158802807.0, 370873.0),
        (25038.29, 995953293.0, 112671.0),
        (2730.95, 448620782.0, 45568.0),
        (6467.52, 925331227.0, 98482.0),
        (7903.57, 1188444016.0, 123327.0),
        (6778.68, 1108798358.0, 109493.0),
        (5722.02, 867716655.0, 88608.0),
        (4825.33, 680758729.0, 70976.0),
    ];
    let reports = published.map(|(tps, bytes, writes)| {
        let mut report = report("A", 1, tps, VerdictKind::Unknown);
        report.summary.measures =
            [("WAL bytes".into(), bytes), ("WAL writes".into(), writes)].into();
        report
    });
    assert_eq!(
        said(&across_runs(&reports)),
        "Across 18 runs, TPS tracks WAL bytes best (r = 0.947), ahead of WAL writes (r = 0.823). This is correlation, and shows no cause."
    );
    assert_eq!(
        said(&across_runs(&reports[12..])),
        "Across 6 runs, TPS tracks WAL writes best (r = 0.994), ahead of WAL bytes (r = 0.982). This is correlation, and shows no cause."
    );
}
