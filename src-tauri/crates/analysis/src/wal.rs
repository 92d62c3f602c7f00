//! The log's figures over the measured window, and the means that may explain TPS across runs.

use std::collections::BTreeMap;

use dbdyno_model::{WalLatency, WalTable, series::*};

use crate::{
    tidy,
    tracks::{CUT_OFF, SPAN_SECONDS},
    verdict::{Scene, busy_percent},
};

/// The name under which a user's buckets are those of the log.
const USER_BUCKETS: &str = "wal_latency";
/// Each is a millisecond wide, and one more takes the rest.
const BUCKETS: usize = 9;

/// A total is the mean rate of the seconds that were seen, times the window.
pub(crate) fn table(scene: &Scene<'_>) -> Option<WalTable> {
    let engine = &scene.engine;
    let cut_off = scene.clients.values(CUT_OFF, &[]);
    let seconds = scene.clients.sum(SPAN_SECONDS, &[]);
    // A server that answers neither us nor its clients writes nothing for them.
    let down = (cut_off.zip(engine.values(WAL_BYTES_PER_SECOND, &[])))
        .filter(|(cut_off, bytes)| cut_off.is_some() && bytes.is_none())
        .count();
    let up = (1.0 - down as f64 / seconds).max(0.0);
    let [bytes, writes, syncs, time] =
        [WAL_BYTES_PER_SECOND, WAL_WRITES_PER_SECOND, WAL_SYNCS_PER_SECOND, WAL_TIME_MS_PER_SECOND]
            .map(|name| Some(up * engine.mean(name, &[])?));
    bytes.or(writes)?;
    let total = |rate: Option<f64>| rate.map(|rate| (rate * seconds).round());
    let each = |rate: Option<f64>| Some(tidy(rate? / writes.filter(|writes| *writes > 0.0)?));
    Some(WalTable {
        writes: total(writes),
        writes_per_second: writes.map(tidy),
        syncs: total(syncs),
        time_ms: total(time),
        mean_ms: each(time),
        concurrency: time.map(|time| tidy(time / 1e3)),
        bytes: total(bytes),
        bytes_per_write: each(bytes),
        untimed: engine.why_missing(WAL_TIME_MS_PER_SECOND).filter(|_| time.is_none()),
        latency: of_engine(scene).or_else(|| of_means(scene)),
    })
}

fn of_engine(scene: &Scene<'_>) -> Option<WalLatency> {
    let name = format!("{USER_PREFIX}{USER_BUCKETS}");
    let count =
        |line: &str| (line.to_owned(), scene.engine.mean(&name, &[(LINE, line)]).unwrap_or(0.0));
    shares("Write latency", scene.engine.labels(&name, &[], LINE).into_iter().map(count).collect())
}

fn of_means(scene: &Scene<'_>) -> Option<WalLatency> {
    let label =
        |ms| if ms < BUCKETS { format!("{ms}–{} ms", ms + 1) } else { format!(">{ms} ms") };
    let mut counts: Vec<_> = (0..=BUCKETS).map(|ms| (label(ms), 0.0)).collect();
    let [times, writes] =
        [WAL_TIME_MS_PER_SECOND, WAL_WRITES_PER_SECOND].map(|name| scene.engine.values(name, &[]));
    for (time, writes) in times.zip(writes).filter_map(|(time, writes)| time.zip(writes)) {
        counts[((time / writes) as usize).min(BUCKETS)].1 += f64::from(writes > 0.0);
    }
    shares("Spread of per-second means", counts)
}

fn shares(title: &str, counts: Vec<(String, f64)>) -> Option<WalLatency> {
    let all = Some(counts.iter().map(|(_, count)| count).sum::<f64>()).filter(|all| *all > 0.0)?;
    let buckets = counts.into_iter().map(|(label, count)| (label, tidy(count / all))).collect();
    Some(WalLatency { title: title.into(), buckets })
}

pub(crate) fn measures(scene: &Scene<'_>) -> BTreeMap<String, f64> {
    [
        ("WAL bytes", scene.engine.mean(WAL_BYTES_PER_SECOND, &[])),
        ("WAL writes", scene.engine.mean(WAL_WRITES_PER_SECOND, &[])),
        ("WAL write time", scene.engine.mean(WAL_TIME_MS_PER_SECOND, &[])),
        ("CPU", busy_percent(&scene.machine)),
        ("disk bytes", scene.of_disks(DISK_BYTES_PER_SECOND, None)),
        ("disk operations", scene.of_disks(DISK_OPERATIONS_PER_SECOND, None)),
    ]
    .into_iter()
    .filter_map(|(name, mean)| Some((name.into(), tidy(mean?))))
    .collect()
}
