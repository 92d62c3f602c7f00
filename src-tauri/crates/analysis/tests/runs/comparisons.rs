//! Ratios between two sides, and what is said to differ.

use dbdyno_analysis::{Compared, compare};

use super::*;

fn reports(contender: &str, transactions: &[u64]) -> Vec<RunReport> {
    let report = |count: &u64| RunReport {
        run: run(contender, 4),
        summary: summary(&[load_tick(1, *count, 100_000 / count, 0)]),
    };
    transactions.iter().map(report).collect()
}

fn compared(a: &[RunReport], b: &[RunReport], measure: Option<Measure>) -> Result<Comparison> {
    let session: Session = from_value(json!({ "session": "s", "name": "s", "status": "ok", "started_at": "2026-01-02T03:04:05Z", "tags": [], "notes": "" })).unwrap();
    let setup = setup();
    let [a, b] = [("A", a), ("B", b)].map(|(label, reports)| {
        let run =
            |report| FigureRun { session: &session, setup: &setup, report, conditions: "c".into() };
        Compared { label: label.into(), runs: reports.iter().map(run).collect() }
    });
    compare(&a, &b, measure)
}

fn judged(a: &[u64], b: &[u64], measure: Option<Measure>) -> (Outcome, bool) {
    let row = compared(&reports("A", a), &reports("B", b), measure).unwrap().rows.remove(0);
    (row.outcome, row.regresses_by(0.05))
}

#[test]
fn a_ratio_has_welchs_interval() {
    // Each side's logarithms are ln 1.1 apart: a standard error of 0.07782, and t is 2.7764 with 4.
    let [a, b] = [reports("A", &[100, 110, 121]), reports("B", &[200, 220, 242])];
    let row = compared(&a, &b, None).unwrap().rows.remove(0);
    let (low, high) = row.interval.unwrap();
    assert_eq!((row.ratio, row.outcome), (Some(2.0), Outcome::Faster));
    assert!((low - 1.6114).abs() < 0.001 && (high - 2.4824).abs() < 0.001, "{low} {high}");
}

#[test]
fn a_regression_is_large_enough_and_not_explained_by_noise() {
    let steady = [1000, 1001, 1002];
    assert_eq!(judged(&steady, &[900, 901, 902], None), (Outcome::Slower, true));
    assert_eq!(judged(&steady, &[980, 981, 982], None), (Outcome::Slower, false));
    assert_eq!(judged(&steady, &[600, 900, 1200], None), (Outcome::Inconclusive, false));
    assert_eq!(judged(&[1000], &[900], None), (Outcome::Indicative, true));
    assert_eq!(judged(&[1000], &[1200], None), (Outcome::Indicative, false));
    let latency = Some(Measure::LatencyMean);
    assert_eq!(judged(&steady, &[500, 510, 520], latency), (Outcome::Slower, true));
    assert_eq!(judged(&[500, 510, 520], &steady, latency), (Outcome::Faster, false));
}

#[test]
fn a_failed_check_blocks_the_claim_whichever_side_has_it() {
    let (sound, mut wrong) = (reports("A", &[100, 101, 102]), reports("B", &[200, 201, 202]));
    wrong[0].run.checks.push(ResultCheck { name: "n".into(), passed: false, detail: "d".into() });
    let found = compared(&sound, &wrong, None).unwrap();
    assert_eq!((found.rows[0].outcome, found.rows[0].ratio), (Outcome::Broken, None));
    assert_eq!(found.differences[0].message, "A check of the results failed: B.");
    assert_eq!(compared(&wrong, &sound, None).unwrap().rows[0].outcome, Outcome::NoClaim);
}

#[test]
fn cells_without_a_counterpart_are_listed_and_none_in_common_is_refused() {
    let (a, mut b) = (reports("A", &[100]), reports("B", &[100, 100]));
    b[1].run.cell.clients = 8;
    assert_eq!(compared(&a, &b, None).unwrap().unmatched, ["w · 8 clients: only in B"]);
    assert!(compared(&a, &b[1..], None).unwrap_err().message.contains("no cell in common"));
}

#[test]
fn each_difference_is_named_with_both_values() {
    let [mut a, mut b] = [reports("A", &[100]), reports("B", &[100])];
    assert_eq!(compared(&a, &b, None).unwrap().differences, []);
    for (side, params, isolation) in [
        (
            &mut a,
            json!({ "rows": 10, "prepared": true, "distribution": "uniform", "cache": "cold", "skip_trx": true }),
            Isolation::ReadCommitted,
        ),
        (
            &mut b,
            json!({ "rows": 20, "prepared": false, "distribution": "zipfian", "cache": "warm", "skip_trx": true }),
            Isolation::RepeatableRead,
        ),
    ] {
        side[0].run.cell.params = from_value(params).unwrap();
        side[0].run.tuning = Some(Tuning { isolation: Some(isolation), ..Tuning::default() });
    }
    b[0].run.cell.unsafe_settings.push("fsync=off".into());
    let found = compared(&a, &b, None).unwrap().differences;
    assert_eq!(
        Vec::from_iter(found.iter().map(|difference| difference.message.as_str())),
        [
            "B gives up durability: fsync=off.",
            "Isolation differs: A = read committed; B = repeatable read.",
            "The cache's state differs: A = cold; B = warm.",
            "The protocol differs: A = prepared true; B = prepared false.",
            "The key distribution differs: A = distribution uniform; B = distribution zipfian.",
            "The size of the data differs: A = rows 10; B = rows 20.",
        ]
    );
}

#[test]
fn other_queries_allow_no_claim_and_a_runs_warning_is_passed_on() {
    let [mut a, mut b] = [reports("A", &[100]), reports("B", &[200])];
    a[0].run.cell.scoring.queries = vec!["Q1".into(), "Q2".into()];
    b[0].run.cell.scoring.queries = vec!["Q1".into()];
    b[0].summary = summary(&[load_tick(1, 200, 1, 150)]);
    let found = compared(&a, &b, None).unwrap();
    assert_eq!((found.rows[0].outcome, found.rows[0].ratio), (Outcome::NoClaim, None));
    assert_eq!(
        Vec::from_iter(found.differences.iter().map(|difference| difference.message.as_str())),
        ["The queries are not the same ones: w.", "Most statements found no row: B."]
    );
}

#[test]
fn a_run_that_other_processes_crowded_out_is_doubted() {
    let doubts = |is_crowded_out: bool| {
        let [a, mut b] = [reports("A", &[100]), reports("B", &[200])];
        let verdict = json!({ "kind": "cpu", "summary": "", "evidence": [], "next": "",
            "is_crowded_out": is_crowded_out });
        b[0].summary.verdict = from_value(verdict).unwrap();
        Vec::from_iter(compared(&a, &b, None).unwrap().differences.into_iter().map(|it| it.message))
    };
    assert_eq!(doubts(true), ["Other processes took more CPU than the server: B."]);
    assert!(doubts(false).is_empty());
}
