//! The verdict on runs that the lab recorded on real servers; see docs/lab.md.

use std::{fs, path::Path};

use dbdyno_analysis::Timeline;
use dbdyno_model::*;
use serde_json::from_str;

struct Recording {
    name: String,
    planted: VerdictKind,
    run: Run,
    setup: Setup,
    ticks: Vec<Tick>,
}

type Columns = Vec<(Series, Vec<Option<f64>>)>;

fn recordings() -> Vec<Recording> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/recorded");
    let read = |entry: std::io::Result<fs::DirEntry>| {
        let path = entry.unwrap().path();
        let text = fs::read_to_string(&path).unwrap();
        let (planted, run, setup) = from_str(text.lines().next().unwrap()).unwrap();
        let mut all = Vec::new();
        for line in text.lines().skip(1) {
            let (mut ticks, columns): (Vec<Tick>, Columns) = from_str(line).unwrap();
            for (series, values) in columns {
                for (tick, value) in ticks.iter_mut().zip(values) {
                    tick.samples
                        .extend(value.map(|value| Sample { series: series.clone(), value }));
                }
            }
            all.extend(ticks);
        }
        let name = path.file_stem().unwrap().to_string_lossy().into();
        Recording { name, planted, run, setup, ticks: all }
    };
    let recordings: Vec<_> = fs::read_dir(folder).unwrap().map(read).collect();
    assert!(recordings.len() > 10);
    recordings
}

fn play(recording: &Recording, keeps: impl Fn(&Tick) -> bool) -> (Verdict, TimelineUpdate) {
    let mut timeline = Timeline::new(&recording.run, &recording.setup);
    recording.ticks.iter().filter(|tick| keeps(tick)).for_each(|tick| _ = timeline.add(tick));
    let update = timeline.take_update();
    (update.summary.verdict.clone().unwrap(), update)
}

#[test]
fn every_planted_bottleneck_is_named_live_and_afterwards() {
    let mut wrong = Vec::new();
    for recording in recordings() {
        let (verdict, update) = play(&recording, |_| true);
        for verdict in [verdict, update.recent_verdict.unwrap()] {
            if verdict.kind != recording.planted {
                wrong.push(format!("{}: {}", recording.name, verdict.summary));
            }
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn all_evidence_has_a_number_and_points_to_a_panel_that_exists() {
    for recording in recordings() {
        let (verdict, update) = play(&recording, |_| true);
        assert!(!verdict.evidence.is_empty(), "{}", recording.name);
        for Evidence { text, panel } in verdict.evidence {
            assert!(text.contains(|c: char| c.is_ascii_digit()), "{text}");
            assert!(update.panels.iter().any(|it| Some(&it.id) == panel.as_ref()), "{text}");
        }
    }
}

/// A managed database has no machine. From inside, a limited disk looks like a slow log, and a
/// quota like too few cores.
#[test]
fn the_engine_s_own_signals_give_the_kind_or_its_symptom_or_unknown() {
    use VerdictKind::*;
    let mut named = 0;
    for recording in recordings() {
        let (verdict, _) = play(&recording, |tick| !matches!(tick.source, TickSource::Machine(_)));
        let is_symptom =
            matches!((recording.planted, verdict.kind), (Disk, LogFlush) | (CpuQuota, Cpu));
        let is_fair = verdict.kind == recording.planted || is_symptom || verdict.kind == Unknown;
        assert!(is_fair, "{}: {}", recording.name, verdict.summary);
        named += usize::from(verdict.kind == recording.planted);
    }
    assert!(named >= 8, "{named}");
}

#[test]
fn the_clients_counts_alone_or_two_seconds_name_nothing() {
    for recording in recordings() {
        let early = u64::from(recording.run.cell.warmup_seconds + 2) * 1000;
        let (blind, _) = play(&recording, |tick| matches!(tick.source, TickSource::Load(_)));
        let (brief, _) = play(&recording, |tick| tick.end_ms <= early);
        assert_eq!([blind.kind, brief.kind], [VerdictKind::Unknown; 2], "{}", recording.name);
    }
}

fn recording(name: &str) -> Recording {
    recordings().into_iter().find(|it| it.name == name).unwrap()
}

#[test]
fn prepared_statements_are_advised_only_where_they_are_off() {
    let mut busy = recording("mariadb-cpu-1");
    for is_on in [true, false] {
        busy.run.cell.params.insert("prepared".into(), Scalar::Flag(is_on));
        assert_eq!(play(&busy, |_| true).0.next.contains("prepared"), !is_on);
    }
}

#[test]
fn a_server_that_has_little_of_the_busy_cores_is_crowded_out() {
    let mut busy = recording("mariadb-cpu-1");
    assert!(!play(&busy, |_| true).0.is_crowded_out);
    for sample in busy.ticks.iter_mut().flat_map(|tick| &mut tick.samples) {
        if sample.series.name == series::PROCESS_CPU_CORES {
            sample.value /= 10.0;
        }
    }
    assert!(play(&busy, |_| true).0.is_crowded_out);
}

#[test]
fn behind_a_pooler_time_outside_the_server_is_not_blamed_on_the_network() {
    let mut distant = recording("postgres-link-1");
    distant.setup.targets.values_mut().for_each(|it| it.facts.engine = POOLED_ENGINE.into());
    let verdict = play(&distant, |_| true).0;
    assert_eq!(verdict.kind, VerdictKind::Unknown);
    assert!(verdict.summary.contains("a backend of the pooler"), "{}", verdict.summary);
}

#[test]
fn a_server_that_was_down_is_not_called_underloaded() {
    let mut light = recording("postgres-light-1");
    let is_late_load =
        |tick: &&mut Tick| matches!(tick.source, TickSource::Load(_)) && tick.end_ms > 4000;
    for tick in light.ticks.iter_mut().filter(is_late_load) {
        tick.outage = Some(Outage { clients: 1, cause: "refused".into() });
    }
    let summary = play(&light, |_| true).0.summary;
    assert_eq!(summary, "Unknown: clients were without a connection in 3 of 6 seconds.");
}

#[test]
fn terminals_that_think_set_the_pace_unless_their_transactions_are_slow() {
    let mut flushing = recording("postgres-commits-1");
    flushing.run.cell.scoring.tpmc_ceiling = Some(1286.0);
    assert_eq!(play(&flushing, |_| true).0.kind, VerdictKind::Underloaded);

    // Of many connections, only those in a transaction count.
    let mut throttled = recording("postgres-iops-1");
    throttled.run.cell.scoring.tpmc_ceiling = Some(1286.0);
    throttled.run.cell.clients = 1000;
    for operation in throttled.ticks.iter_mut().flat_map(|tick| tick.operations.values_mut()) {
        operation.transactions /= 10;
    }
    assert_eq!(play(&throttled, |_| true).0.kind, VerdictKind::Disk);
}

#[test]
fn a_primary_without_clients_is_not_judged() {
    let mut idle = recording("postgres-light-1");
    idle.run.cell.clients = 0;
    assert!(play(&idle, |_| true).0.summary.starts_with("Unknown: no client uses the primary"));
}

#[test]
fn a_fall_in_throughput_comes_with_the_limit_before_and_after_it() {
    let all = recordings();
    let named = |name| all.iter().find(|it| it.name == name).unwrap();
    let (before, after) = (named("postgres-commits-1"), named("postgres-iops-1"));
    let mut run = before.run.clone();
    (run.cell.warmup_seconds, run.cell.duration_seconds) = (0, 30);
    let mut timeline = Timeline::new(&run, &after.setup);
    // Five measured seconds of each recording, three times over.
    for sequence in 0..30 {
        let recording = if sequence < 15 { before } else { after };
        let is_its_second = |tick: &&Tick| (tick.end_ms + 500) / 1000 == 2 + sequence % 5;
        for tick in recording.ticks.iter().filter(is_its_second) {
            timeline.add(&Tick { sequence, end_ms: (sequence + 1) * 1000, ..tick.clone() });
        }
    }
    let findings = timeline.take_update().summary.findings;
    let shift = findings.iter().find(|it| it.kind == FindingKind::LevelShift).unwrap();
    let ending = "at about 15 s. It was waiting for log flushes before, and disk-bound after.";
    assert!(shift.message.ends_with(ending), "{}", shift.message);
}
