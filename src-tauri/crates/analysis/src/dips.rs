//! Bad seconds, and the event that they line up with.

use dbdyno_model::{Finding, FindingKind, series::*, text::counted};

use crate::{
    number, percent,
    tracks::{P99_MS, TPS, Values, median},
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
    /// The bad seconds that fall in the event.
    explained: usize,
    /// The worst value of those.
    worst: f64,
}

/// Whether it goes on, for each second.
type Event<'a> = (&'static str, Box<dyn Iterator<Item = bool> + 'a>);

/// Dips of TPS, or else spikes of p99. The usual level is a quartile, since the event may fill
/// half of the run.
pub(crate) fn find(scene: &Scene<'_>) -> Option<Finding> {
    dips(scene).or_else(|| spikes(scene))
}

fn dips(scene: &Scene<'_>) -> Option<Finding> {
    let tps = scene.clients.values(TPS, &[]);
    let middle = median(tps.clone().flatten())?;
    let usual = median(tps.clone().flatten().filter(|tps| *tps >= middle))?;
    let found = line_up(scene, tps.map(|tps| tps.filter(|tps| *tps < 0.6 * usual)), f64::min)?;
    let message = format!(
        "Dips {}. TPS drops from about {} to as little as {}.",
        found.describe("low throughput"),
        number(usual),
        number(found.worst),
    );
    Some(Finding { kind: FindingKind::Dips, message, panel: Some("throughput".into()) })
}

fn spikes(scene: &Scene<'_>) -> Option<Finding> {
    let p99 = scene.clients.values(P99_MS, &[]);
    let middle = median(p99.clone().flatten())?;
    let usual = median(p99.clone().flatten().filter(|ms| *ms <= middle))?;
    let found = line_up(scene, p99.map(|ms| ms.filter(|ms| *ms > 3.0 * usual)), f64::max)?;
    let message = format!(
        "Latency spikes {}. The p99 rises from about {} ms to as much as {} ms.",
        found.describe("a high p99"),
        number(usual),
        number(found.worst),
    );
    Some(Finding { kind: FindingKind::Dips, message, panel: Some("latency".into()) })
}

/// `bad` has a value for each bad second. They are blamed on an event only if they are far more
/// common with it than without.
fn line_up(scene: &Scene<'_>, bad: impl Values, worse: fn(f64, f64) -> f64) -> Option<Match> {
    let seconds = scene.clients.range.len();
    let bad_seconds = Some(bad.clone().flatten().count()).filter(|it| *it >= LEAST_BAD_SECONDS)?;
    events(scene).into_iter().find_map(|(event, is_on)| {
        let (mut during, mut explained, mut worst) = (0, 0, None);
        for (_, value) in is_on.zip(bad.clone()).filter(|(is_on, _)| *is_on) {
            during += 1;
            explained += usize::from(value.is_some());
            worst = worst.into_iter().chain(value).reduce(worse);
        }
        let without = seconds - during;
        let lines_up = explained >= LEAST_BAD_SECONDS
            && 3 * explained >= 2 * bad_seconds
            && without >= LEAST_CALM_SECONDS
            && explained * without >= 3 * (bad_seconds - explained) * during;
        let share = during as f64 / seconds as f64;
        lines_up.then_some(Match { event, share, bad_seconds, explained, worst: worst? })
    })
}

fn events<'a>(scene: &Scene<'a>) -> [Event<'a>; 4] {
    let of_engine = |name, least| above(scene.engine.values(name, &[]), least);
    let [running, begun] =
        [CHECKPOINT_RUNNING, CHECKPOINTS_PER_SECOND].map(|it| of_engine(it, 0.0));
    let stalls = scene.machine.values(PRESSURE_PERCENT, &[(RESOURCE, "io"), (SCOPE, "full")]);
    let usual_stall = median(stalls.clone().flatten()).unwrap_or(0.0);
    // InnoDB checkpoints all the time, and in a hurry when its log runs out.
    let room = scene.engine.mean(CHECKPOINT_AGE_LIMIT_BYTES, &[]).unwrap_or(f64::INFINITY);
    [
        ("checkpoints", Box::new(running.zip(begun).map(|(a, b)| a | b))),
        ("spells of a nearly full log", Box::new(of_engine(CHECKPOINT_AGE_BYTES, 0.8 * room))),
        ("runs of vacuum", Box::new(of_engine(VACUUM_WORKERS, 0.0))),
        ("stalls of the disk", Box::new(above(stalls, usual_stall + 25.0))),
    ]
}

fn above(values: impl Values, least: f64) -> impl Iterator<Item = bool> {
    values.map(move |value| value.is_some_and(|value| value > least))
}

impl Match {
    fn describe(&self, symptom: &str) -> String {
        format!(
            "line up with {}: {} of the {} with {symptom} fall in them, though they fill {} of the run",
            self.event,
            self.explained,
            counted(self.bad_seconds as u64, "second"),
            percent(self.share),
        )
    }
}
