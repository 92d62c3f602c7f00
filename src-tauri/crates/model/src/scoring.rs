//! Figures beyond TPS: how a workload asks to be scored, and what comes of it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// The error code of a query that the server cancelled at its time limit.
pub const TIMEOUT: &str = "timeout";

/// It travels with each cell, so that nothing after the plan needs to know the workload.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Scoring {
    /// To be printed wherever a result is.
    pub notice: Option<String>,
    /// The operation whose rate per minute is tpmC.
    pub tpmc_operation: Option<String>,
    /// The tpmC of a database that answers at once. Only terminals that think have one.
    pub tpmc_ceiling: Option<f64>,
    pub p90_limits_ms: BTreeMap<String, f64>,
    /// The operations that are analytical queries, in order. They count in neither TPS nor latency.
    pub queries: Vec<String>,
    /// The scale factor in QPH. Absent where QPH would mislead.
    pub scale: Option<f64>,
    /// These come on top of the cell's `clients`.
    pub analytical_clients: u32,
    pub analytics_on_standby: bool,
}

impl Scoring {
    pub fn is_query(&self, operation: &str) -> bool {
        self.queries.iter().any(|query| query == operation)
    }

    /// Its clients wait for terminals, so they are idle by design.
    pub fn is_paced(&self) -> bool {
        self.tpmc_ceiling.is_some()
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct LatencyLimit {
    pub operation: String,
    pub limit_ms: f64,
    /// Both absent if no such transaction completed.
    pub p90_ms: Option<f64>,
    pub met: Option<bool>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct QueryFigures {
    /// Every query of the workload, run or not.
    pub each: Vec<QueryTime>,
    /// The sum of the queries' `seconds`. Only a run of fixed work has one.
    pub total_seconds: Option<f64>,
    /// Every query has run, and none timed out or failed.
    pub complete: bool,
    /// Only if it is complete.
    pub geomean_seconds: Option<f64>,
    /// 3600 x scale x streams / (total x cores). Only if it is complete.
    pub qph_per_core: Option<f64>,
    /// The cores in that.
    pub cores: Option<f64>,
    /// Queries that completed.
    pub per_hour: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct QueryTime {
    pub name: String,
    /// The time that counts: the best of a lone stream, and otherwise the mean. Absent after a timeout.
    pub seconds: Option<f64>,
    pub best_seconds: Option<f64>,
    pub mean_seconds: Option<f64>,
    /// Those that completed.
    pub executions: u64,
    pub timeouts: u64,
    /// Other failures.
    pub errors: u64,
    /// The first.
    pub answer: Option<Answer>,
}

/// One execution of a query, with enough of its result to tell a wrong one.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct Answer {
    pub nanoseconds: u64,
    pub rows: u64,
    /// Of the values that compare exactly.
    pub digest: String,
    /// Of the columns that compare within a tolerance.
    pub sums: Vec<f64>,
    /// How it differs from the known answer.
    pub fault: Option<String>,
}

/// A workload's test of its own results.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct ResultCheck {
    pub name: String,
    pub passed: bool,
    pub detail: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct QueryPlan {
    pub query: String,
    pub plan: String,
}
