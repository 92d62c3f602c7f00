//! What a run's mean hides: dips, a change of level, and trends that cannot go on.

use std::ops::Range;

use dbdyno_model::{Finding, FindingKind, TickSource, VerdictKind, series::*, text::duration};

use crate::{
    dips, number,
    panels::panel_id,
    tracks::{TPS, View, mean},
    verdict::{Scene, judge},
};

/// A level, or a half of a trend, lasts at least this many seconds.
const LEAST_SECONDS: usize = 10;
/// A shorter run never has the finding of growing lag.
pub const LEAST_SECONDS_OF_LAG: u32 = 2 * LEAST_SECONDS as u32;
/// With fewer transactions a second, a second's count is mostly chance.
const LEAST_TPS: f64 = 20.0;
/// Free space is read every 10 s, and a trend needs three readings.
const LEAST_SECONDS_OF_SPACE: usize = 30;
const DAY: f64 = 86_400.0;

pub(crate) fn of_run(scene: &Scene<'_>) -> Vec<Finding> {
    let tps = scene.clients.values(TPS, &[]).flatten();
    // A second without a figure is no dip.
    let is_unbroken = scene.clients.count(TPS) == scene.clients.range.len();
    let mut findings = Vec::new();
    // Paced transactions come at random, so their counts scatter more.
    let least = if scene.subject.is_paced { 5.0 * LEAST_TPS } else { LEAST_TPS };
    if is_unbroken && tps.clone().any(|tps| tps >= least) {
        findings.extend(dips::find(scene).into_iter().chain(level_shift(scene, tps)));
    }
    for source in scene.tracks.sources() {
        let view = scene.tracks.view(source.clone(), scene.clients.range.clone());
        match source {
            TickSource::Engine(node) => findings.extend(growing_lag(&view, node, source)),
            TickSource::Machine(machine) => {
                findings.extend(filling_disks(scene, &view, machine, source))
            }
            TickSource::Load(_) => {}
        }
    }
    findings
}

/// The one split that explains most of the variance, if the two sides are far apart.
fn level_shift(scene: &Scene<'_>, tps: impl Iterator<Item = f64> + Clone) -> Option<Finding> {
    let seconds = scene.clients.range.len();
    let (all, count) = (tps.clone().sum::<f64>(), seconds as f64);
    let splits = tps.clone().scan(0.0, |sum, tps| {
        *sum += tps;
        Some(*sum)
    });
    let (explained, at, before, after) = (splits.zip(1usize..))
        .filter(|(_, at)| *at >= LEAST_SECONDS && at + LEAST_SECONDS <= seconds)
        .map(|(sum, at)| {
            let (left, right) = (at as f64, count - at as f64);
            let (before, after) = (sum / left, (all - sum) / right);
            (left * right / count * (before - after).powi(2), at, before, after)
        })
        .max_by(|a, b| a.0.total_cmp(&b.0))?;
    let variation: f64 = tps.clone().map(|tps| (tps - all / count).powi(2)).sum();
    if explained <= 0.7 * variation || before.min(after) > 0.75 * before.max(after) {
        return None;
    }
    let finding = |message| Finding {
        kind: FindingKind::LevelShift,
        message,
        panel: Some("throughput".into()),
    };
    let verb = if after < before { "falls" } else { "rises" };
    // A step explains three quarters of a steady slope too.
    if explained_by_slope(tps.clone(), seconds) > explained {
        let tenth = seconds / 10;
        let [first, last] =
            [0, seconds - tenth].map(|from| mean(tps.clone().skip(from).take(tenth)));
        let (first, last) = (number(first?), number(last?));
        return Some(finding(format!(
            "The run is not steady: TPS {verb} gradually, from {first} to {last}."
        )));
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
        "The run is not steady: TPS {verb} from {} to {} at about {}.{change}",
        number(before),
        number(after),
        duration((start + at) as u64),
    );
    Some(finding(message))
}

/// The sum of squares that a least-squares line accounts for.
fn explained_by_slope(values: impl Iterator<Item = f64>, count: usize) -> f64 {
    let offsets = || (0..count).map(|at| at as f64 - (count - 1) as f64 / 2.0);
    let product: f64 = offsets().zip(values).map(|(offset, value)| offset * value).sum();
    product.powi(2) / offsets().map(|offset| offset * offset).sum::<f64>()
}

/// The means of three equal parts, and the seconds between the first's middle and the last's.
fn thirds(view: &View<'_>, name: &str, labels: &[(&str, &str)]) -> Option<([f64; 3], f64)> {
    let seconds = view.range.len();
    let length = Some(seconds / 3).filter(|_| seconds >= 2 * LEAST_SECONDS)?;
    let [first, second, third] =
        [0, 1, 2].map(|part| view.part(part * length, length).mean(name, labels));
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
        let ([first, second, third], span) = thirds(engine, REPLICA_LAG_SECONDS, &labels)?;
        let message = format!(
            "The run cannot be sustained: the replay lag of {} grows from {} s to {} s, by {} s each minute.",
            name.unwrap_or(node),
            number(first),
            number(third),
            number((third - first) / span * 60.0),
        );
        // Lag that has levelled off can be sustained.
        let still_grows = first < second && third - second >= 0.25 * (second - first);
        (still_grows && third >= 1.0 && third > 1.5 * first).then(|| Finding {
            kind: FindingKind::GrowingLag,
            message,
            panel: Some(panel_id("replica_lag", source)),
        })
    };
    named.into_iter().filter_map(of_replica).collect()
}

fn filling_disks(
    scene: &Scene<'_>,
    machine: &View<'_>,
    name: &str,
    source: &TickSource,
) -> Vec<Finding> {
    let of_mount = |mount: &str| {
        let ([first, second, third], span) = thirds(machine, FREE_BYTES, &[(MOUNT, mount)])
            .filter(|_| machine.range.len() >= LEAST_SECONDS_OF_SPACE)?;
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
            "The disk {mount} of {name} loses {} MB of free space a second. If that goes on, it is full in about {about}.{}",
            number(rate / 1e6),
            growing_log(scene, rate, first - third, third).unwrap_or_default(),
        );
        Some(Finding {
            kind: FindingKind::FillingDisk,
            message,
            panel: Some(panel_id("free_space", source)),
        })
    };
    machine.labels(FREE_BYTES, &[], MOUNT).into_iter().filter_map(of_mount).collect()
}

/// A log that is recycled at checkpoints takes space only until it has reached its size.
fn growing_log(scene: &Scene<'_>, rate: f64, lost: f64, free: f64) -> Option<String> {
    let of_engine = |name| scene.engine.mean(name, &[]);
    let size = of_engine(CHECKPOINTS_PER_SECOND).and(of_engine(CHECKPOINT_AGE_LIMIT_BYTES))?;
    (of_engine(WAL_BYTES_PER_SECOND)? >= 0.5 * rate && lost < size && size < free).then(|| {
        format!(" Much of that may be the log, which stops growing near {} MB.", number(size / 1e6))
    })
}
