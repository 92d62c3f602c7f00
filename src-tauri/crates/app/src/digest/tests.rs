//! A digest gives what all the ticks give.

use std::time::Duration;

use dbdyno_analysis::{ANALYSIS_VERSION, Stretch, Timeline};
use dbdyno_model::{series::*, *};
use serde_json::{from_value, json};

use crate::{App, Config, session::lock_name};

const SECONDS: u64 = 1000;
const WARMUP: u64 = 7;
const SPIKE: u64 = 123;

fn run() -> Run {
    from_value(json!({
        "id": "s.1", "attempt": 1, "source": "native", "status": "running", "contender": "c", "target": "t",
        "workload": "w", "kind": "oltp_read_only", "variant": "", "clients": 4, "repeat": 1,
        "warmup_seconds": WARMUP, "duration_seconds": SECONDS - WARMUP, "params": {},
    }))
    .unwrap()
}

fn setup() -> Setup {
    let profile = json!({ "version": 1, "name": "n", "contenders": [], "workloads": [] });
    from_value(json!({ "dbdyno_version": "0", "profile": profile, "targets": {}, "machines": {} }))
        .unwrap()
}

fn wal_bytes(second: u64) -> f64 {
    (second * 7919 % 1000) as f64
}

/// Of the second that ends then. The engine is silent for a while, and its checkpoints bring dips.
fn ticks(second: u64) -> Vec<Tick> {
    let is_checkpoint = second % 290 < 20;
    let transactions =
        if second == SPIKE { 900 } else { 30 + second % 5 - 25 * u64::from(is_checkpoint) };
    let nanos = 1_000_000 + second * 7919 % 900 * 1000;
    let latency = Histogram {
        buckets: vec![(nanos, transactions)],
        sum_ns: nanos * transactions,
        max_ns: nanos,
    };
    let mut load = Tick::new(TickSource::Load("local".into()), second - 1, second * 1000, 1000);
    load.operations
        .insert("w".into(), OperationTick { transactions, latency, ..Default::default() });

    let mut engine = Tick::new(TickSource::Engine("t".into()), second, second * 1000 - 93, 1000);
    let waiting = |class, count| Sample::new(SESSIONS, &[(CLASS, class), (EVENT, class)], count);
    let locked = (second * 31 % 5) as f64;
    engine.samples = vec![
        waiting("lock", locked),
        waiting("client", 4.0 - locked),
        Sample::new(WAL_BYTES_PER_SECOND, &[], wal_bytes(second)),
        Sample::new(CHECKPOINT_RUNNING, &[], is_checkpoint.into()),
    ];
    if (200..210).contains(&second) { vec![load] } else { vec![engine, load] }
}

fn replayed(run: &Run, seconds: u64) -> TimelineUpdate {
    let mut timeline = Timeline::new(run, &setup());
    (1..=seconds).flat_map(ticks).for_each(|tick| _ = timeline.add(&tick));
    timeline.take_update()
}

async fn app_with(run: &Run, folder: &tempfile::TempDir) -> App {
    let app = App::open(Config { home: Some(folder.path().into()), ..Config::default() });
    let (app, runs) = (app.await.unwrap(), std::slice::from_ref(run));
    let session = json!({ "session": "s", "name": "n", "status": "running", "started_at": "now", "tags": [], "notes": "" });
    app.store().create_session(&from_value(session).unwrap(), &setup(), runs).await.unwrap();
    app
}

async fn filled(app: &App, mut update: TimelineUpdate) -> TimelineUpdate {
    assert_ne!(update.paging, 0);
    for panel in &mut update.panels {
        app.fill("s.1", panel, &Stretch::new(0.0, SECONDS as f64, None)).await.unwrap();
    }
    TimelineUpdate { paging: 0, ..update }
}

#[tokio::test]
async fn a_long_run_that_is_followed_as_it_is_recorded_shows_what_all_its_ticks_do() {
    let (folder, mut run) = (tempfile::tempdir().unwrap(), run());
    let app = app_with(&run, &folder).await;
    let _owning = app.store().lock(&lock_name("s")).await.unwrap();
    let (mut seen, shown) = (None::<TimelineUpdate>, tokio::sync::watch::Sender::new(0));
    let following = app.follow_run("s.1", |event| match (event, &mut seen) {
        (RunEvent::Timeline { update }, seen) => {
            shown.send_replace(update.summary.seconds.unwrap_or(0));
            match seen {
                Some(seen) if seen.paging == update.paging => seen.absorb(*update),
                _ => *seen = Some(*update),
            }
        }
        (RunEvent::Problem { problem }, _) => panic!("{problem}"),
        _ => {}
    });
    let recording = async {
        let mut writer = super::record(app.store(), &run);
        for second in 1..=SECONDS {
            for tick in ticks(second) {
                writer.write(tick).await.unwrap();
            }
            // Before the run is long, and then twice on one page.
            if [100, 700, 750].contains(&second) {
                let mut shown = shown.subscribe();
                let caught_up = shown.wait_for(|shown| u64::from(*shown) == second - WARMUP);
                tokio::time::timeout(Duration::from_secs(120), caught_up).await.unwrap().unwrap();
            }
            if second == 750 {
                let so_far = app.digested("s.1").await.unwrap();
                assert_eq!(app.store().digest_edition("s.1").await.unwrap(), None);
                assert!(so_far.panels[0].lines[0].points.len() < 300);
                assert_eq!(filled(&app, so_far).await, replayed(&run, second));
            }
        }
        writer.finish().await.unwrap();
        // What is learnt only at the end counts too.
        run.tuning = Some(Tuning { drifted: vec!["work_mem".into()], ..Tuning::default() });
        run.status = RunStatus::Ok;
        app.store().update_run(&run).await.unwrap();
    };
    tokio::join!(following, recording);

    let whole = replayed(&run, SECONDS);
    assert_eq!(filled(&app, seen.unwrap()).await, whole);
    let summary = app.report("s").await.unwrap().runs.remove(0).summary;
    assert_eq!(summary, whole.summary);
    assert_eq!(summary.warnings[0].kind, WarningKind::SettingsChanged);
    assert_eq!(summary.findings[0].kind, FindingKind::Dips);

    // Most of these seconds are by now kept only as sums.
    let sampled = Vec::from_iter((WARMUP + 1..=SECONDS).filter(|it| !(200..210).contains(it)));
    let mean = sampled.iter().copied().map(wal_bytes).sum::<f64>() / sampled.len() as f64;
    assert_eq!(summary.wal.unwrap().bytes, Some((mean * (SECONDS - WARMUP) as f64).round()));
}

#[tokio::test]
async fn a_stored_run_is_digested_once_for_each_version_and_every_zoom_keeps_its_extremes() {
    let (folder, run) = (tempfile::tempdir().unwrap(), Run { status: RunStatus::Ok, ..run() });
    let app = app_with(&run, &folder).await;
    let mut writer = app.store().tick_writer("s.1");
    for tick in (1..=SECONDS).flat_map(ticks) {
        writer.write(tick).await.unwrap();
    }
    let stale = dbdyno_store::DigestStep {
        update: Some((replayed(&run, 3), true)),
        ending: Some((run.clone(), Latencies::new())),
        ..Default::default()
    };
    app.store().begin_digest("s.1", ANALYSIS_VERSION - 1).await.unwrap();
    app.store().extend_digest("s.1", stale).await.unwrap();

    let (digested, whole) = (app.digested("s.1").await.unwrap(), replayed(&run, SECONDS));
    assert_eq!(app.digested("s.1").await.unwrap().paging, digested.paging);
    assert_eq!(filled(&app, digested).await, whole);
    let all = app.latencies_of(&run, &setup()).await.unwrap().remove(&None).unwrap();
    let count = all.buckets.iter().map(|(_, count)| count).sum();
    assert_eq!(Some(count), whole.summary.totals.transactions);

    // From the coarse lines (a few, all, and those in memory), from the fine ones, and every second.
    let coarse = [(90.0, 400.0, 10), (0.0, 1000.0, 10), (100.0, 700.0, 15)];
    for (from, to, steps) in coarse.into_iter().chain([(50.0, 700.0, 100), (100.0, 350.0, 200)]) {
        let stretch = Stretch::new(from, to, Some(steps));
        for Panel { id, topic, lines, .. } in whole.panels.clone() {
            let zoomed = app.panel_points("s.1", &id, (from, to), Some(steps)).await.unwrap();
            assert_eq!(zoomed, stretch.of(vec![PageLines { topic, lines }]), "{id} from {from}");
            let has = |line: usize, point| zoomed[line].points.contains(&point);
            assert!(zoomed.iter().all(|line| line.points.len() <= 4 * (steps as usize + 3)));
            match topic {
                PanelTopic::Throughput => assert!(has(0, (SPIKE as f64, Some(900.0)))),
                PanelTopic::Waits | PanelTopic::Wal => assert!(has(0, (199.907, None))),
                _ => {}
            }
        }
    }

    // The lines that are now in memory must not pass for those of a later digest.
    let edition = app.store().digest_edition("s.1").await.unwrap();
    app.store().begin_digest("s.1", ANALYSIS_VERSION).await.unwrap();
    app.digested("s.1").await.unwrap();
    assert!(app.store().digest_edition("s.1").await.unwrap() > edition && edition.is_some());
}
