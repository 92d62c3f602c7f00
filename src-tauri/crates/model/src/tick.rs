//! One second of a run, as one source saw it. Everything else is computed from these.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{Answer, Demand, Histogram};

/// Far beyond any second of any database, and so small that no sum overflows.
const MAX_COUNT: u64 = 10_000_000_000;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(tag = "type", content = "machine", rename_all = "snake_case")]
pub enum TickSource {
    /// The clients that run on a machine.
    Load(String),
    /// A machine's own counters.
    Machine(String),
    /// What a node's engine tells of itself.
    Engine(String),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Tick {
    pub source: TickSource,
    /// Rises within a run and source. A tick delivered twice has the same number.
    pub sequence: u64,
    /// When the tick ended, from the start of the run's warm-up.
    pub end_ms: u64,
    pub span_ms: u32,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub operations: BTreeMap<String, OperationTick>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub samples: Vec<Sample>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub missing: Vec<Missing>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outage: Option<Outage>,
    /// Only under a rate.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub demand: Option<Demand>,
    /// How long the oldest transaction in flight had run, if that is a second or more.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub oldest_unfinished_ms: Option<u64>,
}

impl Tick {
    pub fn new(source: TickSource, sequence: u64, end_ms: u64, span_ms: u32) -> Self {
        Self {
            source,
            sequence,
            end_ms,
            span_ms,
            operations: BTreeMap::new(),
            samples: Vec::new(),
            missing: Vec::new(),
            outage: None,
            demand: None,
            oldest_unfinished_ms: None,
        }
    }

    /// For a tick from a file or from another machine.
    pub fn has_possible_counts(&self) -> bool {
        let of_operations = self.operations.values().flat_map(|operation| {
            let buckets = operation.latency.buckets.iter().chain(&operation.service.buckets);
            let StatementCounts { queries, lookups, misses, rollbacks } = operation.statements;
            [operation.transactions, queries, lookups, misses, rollbacks]
                .into_iter()
                .chain(operation.errors.values().chain(operation.retries.values()).copied())
                .chain(buckets.map(|(_, count)| *count))
        });
        let of_tick = [self.demand.map(|it| it.offered), self.oldest_unfinished_ms];
        of_operations.chain(of_tick.into_iter().flatten()).all(|count| count <= MAX_COUNT)
    }

    /// Whether a load generator could have made it as that second, from 0. Analysis sizes its
    /// series by a tick's end.
    pub fn is_second_of_load(&self, second: u64) -> bool {
        matches!(self.source, TickSource::Load(_))
            && self.sequence == second
            && (1..=1000).contains(&self.span_ms)
            && self.end_ms == second * 1000 + u64::from(self.span_ms)
            && self.has_possible_counts()
    }

    /// Under a rate: nothing is waiting, stuck or failing, so a quiet second is no stall.
    pub fn is_at_rest(&self) -> bool {
        self.demand.is_some_and(|demand| demand.backlog == 0)
            && self.oldest_unfinished_ms.is_none()
            && self.outage.is_none()
            && self.operations.values().all(|operation| operation.errors.is_empty())
    }
}

/// What one type of transaction completed within a tick.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct OperationTick {
    pub transactions: u64,
    pub statements: StatementCounts,
    /// Attempts that were tried again, by the engine's error code.
    pub retries: BTreeMap<String, u64>,
    /// Transactions that finally failed, by the engine's error code.
    pub errors: BTreeMap<String, u64>,
    /// Of the successful transactions, each from its first attempt or, under a rate, from when it
    /// was due.
    pub latency: Histogram,
    /// Only under a rate: the same, each from its first attempt.
    #[serde(skip_serializing_if = "Histogram::is_empty")]
    pub service: Histogram,
    /// Only from workloads that check each result.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub answers: Vec<Answer>,
}

/// Statements that succeeded, those of attempts that later failed included.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct StatementCounts {
    /// With BEGIN and COMMIT.
    pub queries: u64,
    /// Those that ought to find a row.
    pub lookups: u64,
    /// Lookups that found none.
    pub misses: u64,
    /// Transactions that ended in ROLLBACK on purpose.
    pub rollbacks: u64,
}

impl std::ops::AddAssign for StatementCounts {
    fn add_assign(&mut self, other: Self) {
        self.queries += other.queries;
        self.lookups += other.lookups;
        self.misses += other.misses;
        self.rollbacks += other.rollbacks;
    }
}

impl OperationTick {
    /// Adds everything but the histograms, which a `HistogramBuilder` merges.
    pub fn add_counts(&mut self, other: &Self) {
        self.transactions += other.transactions;
        self.statements += other.statements;
        self.answers.extend_from_slice(&other.answers);
        for (total, part) in
            [(&mut self.retries, &other.retries), (&mut self.errors, &other.errors)]
        {
            for (code, count) in part {
                *total.entry(code.clone()).or_default() += count;
            }
        }
    }
}

/// Clients were without a connection during a tick.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Outage {
    pub clients: u32,
    pub cause: String,
}

/// A name from [`crate::series`], plus labels.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Series {
    pub name: String,
    pub labels: BTreeMap<String, String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    pub series: Series,
    pub value: f64,
}

impl Sample {
    pub fn new(name: &str, labels: &[(&str, &str)], value: f64) -> Self {
        let labels = labels.iter().map(|&(key, value)| (key.into(), value.into())).collect();
        Self { series: Series { name: name.into(), labels }, value }
    }

    pub fn label(&self, key: &str) -> Option<&str> {
        self.series.labels.get(key).map(String::as_str)
    }
}

/// Why some series are absent from a tick.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Missing {
    /// The start of the series' names, such as `disk` or `disk.wait_ms`; empty for all.
    pub prefix: String,
    pub reason: String,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_second_of_load_ends_in_its_turn_and_has_counts_that_can_be_added() {
        let tick = |end_ms, span_ms, misses| {
            let statements = StatementCounts { misses, ..Default::default() };
            let operations = [("w".into(), OperationTick { statements, ..Default::default() })];
            let empty = Tick::new(TickSource::Load("gen".into()), 2, end_ms, span_ms);
            Tick { operations: operations.into(), ..empty }
        };
        assert!(tick(3000, 1000, 7).is_second_of_load(2) && tick(2001, 1, 0).is_second_of_load(2));
        assert!(!tick(3000, 1000, 7).is_second_of_load(1));
        for odd in [tick(u64::MAX, 1000, 0), tick(2000, 0, 0), tick(3000, 1000, u64::MAX)] {
            assert!(!odd.is_second_of_load(2), "{odd:?}");
        }
    }
}
