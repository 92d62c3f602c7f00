//! Bad seconds, and the event that they line up with.

use dbdyno_model::{Finding, FindingKind, series::*, text::counted};

use crate::{
    number, percent,
    tracks::{P99_MS, median},
    verdict::Scene,
};

const LEAST_BAD_SECONDS: usize = 3;
/// Without the event, to compare with.
const LEAST_CALM_SECONDS: usize = 5;

struct Match {
    event: &'static str,
    /// The share of the run that the event fills.
    share: f64,
    bad_seconds: usize,
    /// The values of the bad seconds that fall in the event.
    explained: Vec<f64>,
}

/// Dips of TPS, or else spikes of p99. The usual level is a quartile, since the event may fill
/// half of the run.
pub(crate) fn find(scene: &Scene<'_>, tps: &[f64]) -> Option<Finding> {
    dips(scene, tps).or_else(|| spikes(scene))
}

fn dips(scene: &Scene<'_>, tps: &[f64]) -> Option<Finding> {
    let middle = median(tps.iter().copied())?;
    let usual = median(tps.iter().copied().filter(|tps| *tps >= middle))?;
    let found = line_up(scene, tps.iter().map(|tps| Some(*tps).filter(|it| *it < 0.6 * usual)))?;
    let lowest = found.explained.iter().copied().reduce(f64::min)?;
    let message = format!(
        "Dips {}. TPS drops from about {} to as little as {}.",
        found.describe("low throughput"),
        number(usual),
        number(lowest),
    );
    Some(Finding { kind: FindingKind::Dips, message, panel: Some("throughput".into()) })
}

fn spikes(scene: &Scene<'_>) -> Option<Finding> {
    let p99 = scene.clients.values(P99_MS, &[]);
    let middle = median(p99.iter().flatten().copied())?;
    let usual = median(p99.iter().flatten().copied().filter(|ms| *ms <= middle))?;
    let found = line_up(scene, p99.iter().map(|ms| ms.filter(|ms| *ms > 3.0 * usual)))?;
    let highest = found.explained.iter().copied().reduce(f64::max)?;
    let message = format!(
        "Latency spikes {}. The p99 rises from about {} ms to as much as {} ms.",
        found.describe("a high p99"),
        number(usual),
        number(highest),
    );
    Some(Finding { kind: FindingKind::Dips, message, panel: Some("latency".into()) })
}

/// `bad` has a value for each bad second. They are blamed on an event only if they are far more
/// common with it than without.
fn line_up(scene: &Scene<'_>, bad: impl Iterator<Item = Option<f64>>) -> Option<Match> {
    let bad = Vec::from_iter(bad);
    let bad_seconds = bad.iter().flatten().count();
    events(scene).into_iter().find_map(|(event, is_on)| {
        let during = is_on.iter().filter(|on| **on).count();
        let explained: Vec<_> =
            is_on.iter().zip(&bad).filter_map(|(on, value)| value.filter(|_| *on)).collect();
        let (without, count) = (bad.len() - during, explained.len());
        let lines_up = count >= LEAST_BAD_SECONDS
            && 3 * count >= 2 * bad_seconds
            && without >= LEAST_CALM_SECONDS
            && count * without >= 3 * (bad_seconds - count) * during;
        let share = during as f64 / bad.len() as f64;
        lines_up.then_some(Match { event, share, bad_seconds, explained })
    })
}

/// Each with the seconds in which it goes on.
fn events(scene: &Scene<'_>) -> [(&'static str, Vec<bool>); 4] {
    let above = |values: Vec<Option<f64>>, least: f64| {
        Vec::from_iter(values.into_iter().map(|it| it.is_some_and(|it| it > least)))
    };
    let of_engine = |name, least| above(scene.engine.values(name, &[]), least);
    let [running, begun] =
        [CHECKPOINT_RUNNING, CHECKPOINTS_PER_SECOND].map(|it| of_engine(it, 0.0));
    let stalls = scene.machine.values(PRESSURE_PERCENT, &[(RESOURCE, "io"), (SCOPE, "full")]);
    let usual_stall = median(stalls.iter().flatten().copied()).unwrap_or(0.0);
    // InnoDB checkpoints all the time, and in a hurry when its log runs out.
    let room = scene.engine.mean(CHECKPOINT_AGE_LIMIT_BYTES, &[]).unwrap_or(f64::INFINITY);
    [
        ("checkpoints", running.iter().zip(&begun).map(|(a, b)| a | b).collect()),
        ("spells of a nearly full log", of_engine(CHECKPOINT_AGE_BYTES, 0.8 * room)),
        ("runs of vacuum", of_engine(VACUUM_WORKERS, 0.0)),
        ("stalls of the disk", above(stalls, usual_stall + 25.0)),
    ]
}

impl Match {
    fn describe(&self, symptom: &str) -> String {
        format!(
            "line up with {}: {} of the {} with {symptom} fall in them, though they fill {} of the run",
            self.event,
            self.explained.len(),
            counted(self.bad_seconds as u64, "second"),
            percent(self.share),
        )
    }
}
