//! Runs that sysbench or pgbench drove.

use super::*;

fn driven(driver: &str, measured: &[ToolTotals]) -> RunReport {
    let mut run = run("A", 2);
    run.cell.params.insert(Cell::DRIVER.into(), driver.into());
    run.cell.variant = format!("driver={driver}");
    let tool = |totals: &ToolTotals| ToolUse {
        version: "1.0.20".into(),
        measured: Some(totals.clone()),
        ..ToolUse::default()
    };
    run.tools = measured.iter().map(tool).collect();
    RunReport { summary: Tally::new(&run, &setup()).summary(), run }
}

/// Every transaction took `ms`.
fn totals(transactions: u64, seconds: f64, ms: f64) -> ToolTotals {
    ToolTotals {
        basis: ToolBasis::FinalReport,
        seconds,
        transactions,
        mean_ms: Some(ms),
        max_ms: Some(ms),
        histogram: vec![(ms, transactions)],
        ..ToolTotals::default()
    }
}

#[test]
fn machines_add_their_throughputs_and_merge_their_histograms() {
    let summary = driven("sysbench", &[totals(960, 2.0, 1.0), totals(40, 2.5, 101.0)]).summary;
    assert_eq!(summary.totals.tps, Some(496.0));
    let Latency { mean, p95, p99, max, .. } = summary.totals.latency_ms;
    assert_eq!([mean, p95, p99, max], [5.0, 1.0, 101.0, 101.0].map(Some));
}

#[test]
fn a_histogram_too_large_to_count_still_has_its_percentiles() {
    let huge = ToolTotals { histogram: vec![(1.0, 5), (2.0, u64::MAX)], ..totals(9, 2.0, 2.0) };
    assert_eq!(driven("sysbench", &[huge]).summary.totals.latency_ms.p50, Some(2.0));
}

#[test]
fn one_machine_without_a_histogram_or_a_clipped_bucket_leaves_no_percentile() {
    let blind = ToolTotals { histogram: Vec::new(), ..totals(40, 2.0, 101.0) };
    for machines in [vec![totals(960, 2.0, 1.0), blind], vec![totals(9, 2.0, 100_000.0)]] {
        let summary = driven("sysbench", &machines).summary;
        assert_eq!(summary.totals.latency_ms.p50, None);
        assert!(summary.unreported.contains_key("latency_ms.p50"));
    }
}

#[test]
fn machines_that_start_apart_are_flagged() {
    let kinds = |late_seconds| {
        let late = ToolTotals { late_seconds, ..totals(10, 2.0, 1.0) };
        let warnings = driven("sysbench", &[totals(10, 2.0, 1.0), late]).summary.warnings;
        warnings.iter().map(|warning| warning.kind).collect::<Vec<_>>()
    };
    assert_eq!((kinds(0.01), kinds(0.5)), (vec![], vec![WarningKind::StartedApart]));
}

#[test]
fn a_figure_names_the_tool_and_never_pools_it_with_native_runs() {
    let session = json!({
        "session": "s", "name": "s", "status": "ok", "started_at": "2026-01-02T03:04:05Z",
        "tags": [], "notes": "",
    });
    let (session, setup): (Session, _) = (from_value(session).unwrap(), setup());
    let reports = [
        RunReport { run: run("A", 2), summary: summary(&[load_tick(1, 100, 1, 0)]) },
        driven("sysbench", &[totals(800, 2.0, 1.0)]),
    ];
    let runs = reports.each_ref().map(|report| FigureRun {
        session: &session,
        setup: &setup,
        report,
        conditions: "c".into(),
    });
    let spec = from_value(json!({ "runs": [], "measure": "tps" })).unwrap();
    let data = figure(&runs, &spec, &Default::default()).unwrap();
    let lines: Vec<_> =
        data.plots[0].lines.iter().map(|it| (it.label.as_str(), it.points[0].y)).collect();
    assert_eq!(lines, [("A · w", Some(100.0)), ("A · driver=sysbench", Some(400.0))]);
    assert!(data.conditions.concat().contains("driver=sysbench: Load by sysbench 1.0.20."));
    assert!(data.caveats.concat().contains("made by different programs"));
}
