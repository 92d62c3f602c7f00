//! What each measure is called, which runs have it, and where they keep it.

use dbdyno_model::{Cell, Measure, Measure::*, QueryFigures, QueryTime, Summary};

/// In the order in which they are offered.
#[rustfmt::skip]
pub(super) const ALL: [Measure; 14] = [
    Frontier, Tpmc, Efficiency, Tps, Qps, LatencyMean, LatencyP50, LatencyP95, LatencyP99,
    QueryTimes, QueryTotal, QueryGeomean, QphPerCore, QueriesPerHour,
];

/// What a finished run has to say at one place of a figure.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Reading {
    Value(f64),
    /// A query gave no answer, so any figure would be too good.
    Incomplete,
    Unknown,
}

impl Reading {
    fn of(value: Option<f64>) -> Self {
        value.map_or(Self::Unknown, Self::Value)
    }

    pub fn value(self) -> Option<f64> {
        if let Self::Value(value) = self { Some(value) } else { None }
    }
}

pub(super) fn applies(measure: Measure, cell: &Cell) -> bool {
    match measure {
        Tps | Qps | LatencyMean | LatencyP50 | LatencyP95 | LatencyP99 => cell.has_transactions(),
        Tpmc => cell.has_tpmc(),
        Efficiency => cell.has_efficiency(),
        QueryTimes | QueryTotal | QueryGeomean | QphPerCore => cell.is_query_run(),
        QueriesPerHour => cell.has_analytics(),
        Frontier => cell.is_mixed(),
    }
}

/// A short name, and the label of its axis.
pub(super) fn names(measure: Measure) -> (&'static str, &'static str) {
    match measure {
        Tps => ("Throughput", "Transactions per second (higher is better)"),
        Qps => ("Queries", "Queries per second (higher is better)"),
        LatencyMean => ("Mean latency", "Mean latency, ms (lower is better)"),
        LatencyP50 => ("Median latency", "Median latency, ms (lower is better)"),
        LatencyP95 => ("p95 latency", "p95 latency, ms (lower is better)"),
        LatencyP99 => ("p99 latency", "p99 latency, ms (lower is better)"),
        Tpmc => ("tpmC", "New orders per minute, tpmC (higher is better)"),
        Efficiency => ("Efficiency", "tpmC as % of what think times allow (higher is better)"),
        QueryTimes => ("Time of each query", "Seconds (lower is better)"),
        QueryTotal => ("Total time", "Total time of the queries, seconds (lower is better)"),
        QueryGeomean => {
            ("Geometric mean", "Geometric mean of the queries, seconds (lower is better)")
        }
        QphPerCore => ("QPH per core", "QPH per core (higher is better)"),
        QueriesPerHour => ("Analytical throughput", ANALYTICAL),
        Frontier => ("Throughput frontier", ANALYTICAL),
    }
}

const ANALYTICAL: &str = "Analytical queries per hour (higher is better)";

pub(super) fn read(measure: Measure, summary: &Summary) -> Reading {
    let (totals, queries) = (&summary.totals, summary.queries.as_ref());
    let of_all_queries = |pick: fn(&QueryFigures) -> Option<f64>| match queries {
        Some(queries) if !queries.complete => Reading::Incomplete,
        _ => Reading::of(queries.and_then(pick)),
    };
    match measure {
        Tps => Reading::of(totals.tps),
        Qps => Reading::of(totals.qps),
        LatencyMean => Reading::of(totals.latency_ms.mean),
        LatencyP50 => Reading::of(totals.latency_ms.p50),
        LatencyP95 => Reading::of(totals.latency_ms.p95),
        LatencyP99 => Reading::of(totals.latency_ms.p99),
        Tpmc => Reading::of(summary.tpmc),
        Efficiency => Reading::of(summary.efficiency_percent),
        QueryTotal | QueryTimes => of_all_queries(|it| it.total_seconds),
        QueryGeomean => of_all_queries(|it| it.geomean_seconds),
        QphPerCore => of_all_queries(|it| it.qph_per_core),
        QueriesPerHour | Frontier => Reading::of(queries.map(|it| it.per_hour)),
    }
}

pub(super) fn read_query(name: &str, summary: &Summary) -> Reading {
    let query = summary.queries.iter().flat_map(|it| &it.each).find(|query| query.name == name);
    query.and_then(QueryTime::sound_seconds).map_or(Reading::Incomplete, Reading::Value)
}
