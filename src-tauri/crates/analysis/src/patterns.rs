//! What a run's mean hides: dips, a change of level, and trends that cannot go on.

use std::ops::Range;

use dbdyno_model::{
    Finding, FindingKind, TickSource, VerdictKind,
    series::*,
    text::{counted, duration},
};

use crate::{
    number,
    panels::panel_id,
    percent,
    tracks::{LATENCY_SUM_MS, TPS, View, mean, median},
    verdict::{Scene, judge},
};

/// A level, or a half of a trend, lasts at least this many seconds.
const LEAST_SECONDS: usize = 10;
const LEAST_DIPS: usize = 3;
const DAY: f64 = 86_400.0;

pub(crate) fn of_run(scene: &Scene<'_>) -> Vec<Finding> {
    let tps: Vec<_> =
        scene.clients.values(TPS, &[]).into_iter().map(Option::unwrap_or_default).collect();
    let mut findings =
        Vec::from_iter(dips(scene, &tps).into_iter().chain(level_shift(scene, &tps)));
    for source in scene.tracks.sources() {
        let view = scene.tracks.view(source.clone(), scene.clients.range.clone());
        match source {
            TickSource::Engine(node) => findings.extend(growing_lag(&view, node, source)),
            TickSource::Machine(machine) => findings.extend(filling_disks(&view, machine, source)),
            TickSource::Load(_) => {}
        }
    }
    findings
}

/// Dips are blamed on an event only if they are far more common with it than without.
fn dips(scene: &Scene<'_>, tps: &[f64]) -> Option<Finding> {
    let sums = scene.clients.values(LATENCY_SUM_MS, &[]);
    let latency: Vec<_> = sums
        .iter()
        .zip(tps)
        .map(|(sum, tps)| sum.filter(|_| *tps > 0.0).map(|sum| sum / tps))
        .collect();
    // The upper quartile is the level, since the event may fill half of the run.
    let middle = median(tps.iter().copied())?;
    let level = median(tps.iter().copied().filter(|tps| *tps >= middle))?;
    let usual_latency = median(latency.iter().flatten().copied())?;
    let is_dip: Vec<_> = tps
        .iter()
        .zip(&latency)
        .map(|(tps, ms)| *tps < 0.6 * level || ms.is_some_and(|ms| ms > 3.0 * usual_latency))
        .collect();
    let dips = is_dip.iter().filter(|dip| **dip).count();

    let above = |values: Vec<Option<f64>>, least: f64| {
        Vec::from_iter(values.into_iter().map(|it| it.is_some_and(|it| it > least)))
    };
    let [running, begun] = [CHECKPOINT_RUNNING, CHECKPOINTS_PER_SECOND]
        .map(|name| above(scene.engine.values(name, &[]), 0.0));
    let stalls = scene.machine.values(PRESSURE_PERCENT, &[(RESOURCE, "io"), (SCOPE, "full")]);
    let usual_stall = median(stalls.iter().flatten().copied()).unwrap_or(0.0);
    let events = [
        ("checkpoints", running.iter().zip(&begun).map(|(a, b)| a | b).collect()),
        ("vacuum", above(scene.engine.values(VACUUM_WORKERS, &[]), 0.0)),
        ("stalls of the disk", above(stalls, usual_stall + 25.0)),
    ];
    let (name, during, explained) =
        events.into_iter().find_map(|(name, is_on): (_, Vec<bool>)| {
            let during = is_on.iter().filter(|on| **on).count();
            let explained = is_on.iter().zip(&is_dip).filter(|(on, dip)| **on && **dip).count();
            let (without, unexplained) = (tps.len() - during, dips - explained);
            let lines_up = explained >= LEAST_DIPS
                && 3 * explained >= 2 * dips
                && without >= LEAST_SECONDS / 2
                && explained * without >= 3 * unexplained * during;
            lines_up.then_some((name, during, explained))
        })?;
    let lowest = tps.iter().copied().reduce(f64::min)?;
    let message = format!(
        "Dips line up with {name}: {explained} of the {} with low throughput or high latency fall in them, though they fill {} of the run. TPS drops from about {} to as little as {}.",
        counted(dips as u64, "second"),
        percent(during as f64 / tps.len() as f64),
        number(level),
        number(lowest),
    );
    Some(Finding { kind: FindingKind::Dips, message, panel: Some("throughput".into()) })
}

/// The one split that explains most of the variance, if the two sides are far apart.
fn level_shift(scene: &Scene<'_>, tps: &[f64]) -> Option<Finding> {
    let (all, count) = (tps.iter().sum::<f64>(), tps.len() as f64);
    let splits = tps.iter().scan(0.0, |sum, tps| {
        *sum += tps;
        Some(*sum)
    });
    let (explained, at, before, after) = (splits.zip(1usize..))
        .filter(|(_, at)| *at >= LEAST_SECONDS && at + LEAST_SECONDS <= tps.len())
        .map(|(sum, at)| {
            let (left, right) = (at as f64, count - at as f64);
            let (before, after) = (sum / left, (all - sum) / right);
            (left * right / count * (before - after).powi(2), at, before, after)
        })
        .max_by(|a, b| a.0.total_cmp(&b.0))?;
    let variation: f64 = tps.iter().map(|tps| (tps - all / count).powi(2)).sum();
    if explained <= 0.7 * variation || before.min(after) > 0.75 * before.max(after) {
        return None;
    }
    let Range { start, end } = scene.clients.range;
    let kinds = [start..start + at, start + at..end]
        .map(|range| judge(&Scene::new(scene.subject, scene.tracks, range)).kind);
    let change = match kinds {
        [one, other] if one != other && !kinds.contains(&VerdictKind::Unknown) => {
            format!(" It was {} before, and {} after.", one.phrase(), other.phrase())
        }
        _ => String::new(),
    };
    let message = format!(
        "The run is not steady: TPS {} from {} to {} at about {}.{change}",
        if after < before { "falls" } else { "rises" },
        number(before),
        number(after),
        duration((start + at) as u64),
    );
    Some(Finding { kind: FindingKind::LevelShift, message, panel: Some("throughput".into()) })
}

/// The means of three equal parts, and the seconds between the first's middle and the last's.
fn thirds(values: &[Option<f64>]) -> Option<([f64; 3], f64)> {
    let length = Some(values.len() / 3).filter(|_| values.len() >= 2 * LEAST_SECONDS)?;
    let [first, second, third] =
        [0, 1, 2].map(|part| mean(values[part * length..][..length].iter().flatten().copied()));
    Some(([first?, second?, third?], 2.0 * length as f64))
}

fn growing_lag(engine: &View<'_>, node: &str, source: &TickSource) -> Vec<Finding> {
    let replicas = engine.labels(REPLICA_LAG_SECONDS, &[], REPLICA);
    // A replica of MySQL's kin reports its own lag.
    let named =
        if replicas.is_empty() { vec![None] } else { replicas.into_iter().map(Some).collect() };
    let of_replica = |name: Option<&str>| {
        let labels: Vec<_> =
            [(STATE, "replay")].into_iter().chain(name.map(|name| (REPLICA, name))).collect();
        let ([first, second, third], span) = thirds(&engine.values(REPLICA_LAG_SECONDS, &labels))?;
        let message = format!(
            "The run cannot be sustained: the replay lag of {} grows from {} s to {} s, by {} s each minute.",
            name.unwrap_or(node),
            number(first),
            number(third),
            number((third - first) / span * 60.0),
        );
        (first < second && second < third && third >= 1.0 && third > 1.5 * first).then(|| Finding {
            kind: FindingKind::GrowingLag,
            message,
            panel: Some(panel_id("replica_lag", source)),
        })
    };
    named.into_iter().filter_map(of_replica).collect()
}

fn filling_disks(machine: &View<'_>, name: &str, source: &TickSource) -> Vec<Finding> {
    let of_mount = |mount: &str| {
        let ([first, second, third], span) =
            thirds(&machine.values(FREE_BYTES, &[(MOUNT, mount)]))?;
        // A log that has reached its size stops growing, so the loss must not be fading.
        let rate = Some((first - third) / span)
            .filter(|_| first > second && second - third >= 0.5 * (first - second))?;
        let left = Some(third / rate).filter(|left| *left < DAY)?;
        let about = if left >= 5400.0 {
            format!("{:.0} h", left / 3600.0)
        } else {
            format!("{:.0} min", (left / 60.0).ceil())
        };
        let message = format!(
            "The disk {mount} of {name} loses {} MB of free space a second. If that goes on, it is full in about {about}.",
            number(rate / 1e6)
        );
        Some(Finding {
            kind: FindingKind::FillingDisk,
            message,
            panel: Some(panel_id("free_space", source)),
        })
    };
    machine.labels(FREE_BYTES, &[], MOUNT).into_iter().filter_map(of_mount).collect()
}
