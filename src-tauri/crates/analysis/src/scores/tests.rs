use std::time::Duration;

use dbdyno_model::*;
use serde_json::{Value, from_value, json};

use crate::Tally;

/// Operations that took these many seconds each; `None` is a timeout.
type Times<'a> = &'a [(&'a str, &'a [Option<f64>])];

/// Of one tick of 60 s, on a machine with 8 cores.
fn summary(changes: Value, operations: Times<'_>) -> Summary {
    let mut run = json!({
        "id": "r", "attempt": 1, "source": "native", "status": "ok", "contender": "A", "target": "t",
        "workload": "w", "kind": "w", "variant": "", "clients": 1, "repeat": 1, "warmup_seconds": 0,
        "duration_seconds": 60, "params": {},
    });
    run.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    let setup = json!({
        "dbdyno_version": "0", "profile": { "version": 1, "name": "n", "contenders": [], "workloads": [] },
        "machines": { "db": { "cores": 8 } },
        "targets": { "t": {
            "url": "", "machines": ["db"], "engine": "e", "engine_name": "E", "version": "1", "banner": "",
            "round_trip_ms": 0.1,
        } },
    });
    let mut tick = Tick::new(TickSource::Load("local".into()), 0, 60_000, 60_000);
    for (name, times) in operations {
        let (mut counts, mut latency) = (OperationTick::default(), HistogramBuilder::default());
        for time in times.iter().map(|time| time.map(Duration::from_secs_f64)) {
            let Some(time) = time else {
                *counts.errors.entry(TIMEOUT.into()).or_default() += 1;
                continue;
            };
            counts.transactions += 1;
            counts
                .answers
                .push(Answer { nanoseconds: time.as_nanos() as u64, ..Answer::default() });
            latency.record(time);
        }
        tick.operations.insert((*name).into(), OperationTick { latency: latency.take(), ..counts });
    }
    let mut tally = Tally::new(&from_value(run).unwrap(), &from_value(setup).unwrap());
    tally.add(&tick);
    tally.summary()
}

fn of_queries(clients: u32, params: Value, operations: Times<'_>) -> QueryFigures {
    let scoring = json!({ "queries": ["Q1", "Q2"], "scale": 10.0 });
    let cell =
        json!({ "clients": clients, "work": 4 / clients, "scoring": scoring, "params": params });
    let summary = summary(cell, operations);
    assert_eq!(summary.totals.tps, None);
    summary.queries.unwrap()
}

const TWICE: Times<'_> = &[("Q1", &[Some(3.0), Some(1.0)]), ("Q2", &[Some(4.0), Some(12.0)])];

#[test]
fn a_lone_stream_is_scored_by_each_query_s_best_time() {
    let figures = of_queries(1, json!({}), TWICE);
    assert_eq!(
        [figures.total_seconds, figures.geomean_seconds, figures.qph_per_core],
        [5.0, 2.0, 3600.0 * 10.0 / (5.0 * 8.0)].map(Some)
    );
}

#[test]
fn streams_are_scored_by_their_means_and_a_cpu_cap_is_the_cores() {
    let figures = of_queries(2, json!({ "machine_knobs.cpu_limit": 2 }), TWICE);
    assert_eq!(
        [figures.total_seconds, figures.geomean_seconds, figures.qph_per_core],
        [10.0, 4.0, 3600.0 * 10.0 * 2.0 / (10.0 * 2.0)].map(Some)
    );
}

#[test]
fn a_timeout_or_a_round_that_is_still_to_come_leaves_the_total_incomplete() {
    for (second, total) in [(&[Some(4.0), None][..], 1.0), (&[Some(4.0)], 5.0)] {
        let figures = of_queries(1, json!({}), &[TWICE[0], ("Q2", second)]);
        assert_eq!((figures.complete, figures.total_seconds), (false, Some(total)));
        assert_eq!([figures.geomean_seconds, figures.qph_per_core], [None, None]);
    }
}

#[test]
fn queries_beside_transactions_are_in_neither_their_rate_nor_their_latency() {
    let scoring = json!({
        "queries": ["Q1"], "tpmc_operation": "order", "tpmc_ceiling": 4.0,
        "p90_limits_ms": { "order": 5000.0, "pay": 5000.0, "rare": 5000.0 },
    });
    let operations: Times<'_> =
        &[("order", &[Some(1.0); 3]), ("pay", &[Some(6.0)]), ("Q1", &[Some(50.0)])];
    let summary = summary(json!({ "scoring": scoring }), operations);

    assert_eq!((summary.totals.transactions, summary.totals.latency_ms.max), (Some(4), Some(6e3)));
    assert_eq!([summary.tpmc, summary.efficiency_percent], [Some(3.0), Some(75.0)]);
    assert_eq!(summary.operations["pay"].share_percent, Some(25.0));
    let met: Vec<_> = summary.p90_limits.iter().map(|limit| limit.met).collect();
    assert_eq!(met, [Some(true), Some(false), None]);
    assert!(summary.warnings.iter().any(|warning| warning.kind == WarningKind::LatencyLimit));
    let queries = summary.queries.unwrap();
    assert_eq!((queries.per_hour, queries.total_seconds), (60.0, None));
}
