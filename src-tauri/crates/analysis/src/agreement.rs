//! Whether a session's runs gave the same answers to the same queries on the same data.

use dbdyno_model::{Answer, RunReport, RunStatus};

use crate::distinct;

/// A sentence for each pair of contenders that differ. Each run is compared with the first that
/// answered the query at its scale.
pub(crate) fn disagreements(reports: &[RunReport]) -> Vec<String> {
    let mut firsts: Vec<(_, &Answer, String)> = Vec::new();
    let mut differences = Vec::new();
    for report in reports.iter().filter(|report| report.run.status == RunStatus::Ok) {
        let cell = &report.run.cell;
        let Some(scale) = cell.params.get("scale") else { continue };
        for query in report.summary.queries.iter().flat_map(|figures| &figures.each) {
            // Queries on data that changes have no digest.
            let Some(answer) = query.answer.as_ref().filter(|it| !it.digest.is_empty()) else {
                continue;
            };
            let key = (scale, query.name.as_str());
            match firsts.iter().find(|(own, ..)| *own == key) {
                None => firsts.push((key, answer, cell.contender_label())),
                Some((_, first, _)) if are_alike(first, answer) => {}
                Some((.., name)) => {
                    differences.push(((scale, name.clone(), cell.contender_label()), key.1));
                }
            }
        }
    }
    let pairs = distinct(differences.iter().map(|(pair, _)| pair));
    let describe = |pair: &(_, String, String)| {
        let own = differences.iter().filter(|(own, _)| own == pair);
        let (queries, (scale, one, other)) = (distinct(own.map(|(_, query)| *query)), pair);
        let who =
            if one == other { format!("runs of {one}") } else { format!("{one} and {other}") };
        format!(
            "At scale {scale}, {who} gave different answers to {}, so those times are not of the same work.",
            queries.join(", ")
        )
    };
    pairs.into_iter().map(describe).collect()
}

/// MySQL rounds quotients to six places, and SQLite adds up floats.
fn are_alike(one: &Answer, other: &Answer) -> bool {
    let close = |(one, other): (&f64, &f64)| (one - other).abs() <= 1e-4 + 1e-11 * one.abs();
    (one.rows, &one.digest) == (other.rows, &other.digest)
        && one.sums.iter().zip(&other.sums).all(close)
}
