//! What limited a run, and what else its ticks show.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Verdict {
    pub kind: VerdictKind,
    /// One sentence with the numbers, beginning with the kind's name.
    pub summary: String,
    pub evidence: Vec<Evidence>,
    /// The next experiment to try.
    pub next: String,
    /// Other processes took more of the busy CPU than the server did.
    #[serde(default)]
    pub is_crowded_out: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum VerdictKind {
    Cpu,
    CpuQuota,
    Disk,
    LogFlush,
    Memory,
    Network,
    Locks,
    Replication,
    LoadGenerator,
    Underloaded,
    Unknown,
}

impl VerdictKind {
    /// Completes "The run is …".
    pub fn phrase(self) -> &'static str {
        match self {
            Self::Cpu => "CPU-bound",
            Self::CpuQuota => "held by its CPU quota",
            Self::Disk => "disk-bound",
            Self::LogFlush => "waiting for log flushes",
            Self::Memory => "short of memory",
            Self::Network => "network-bound",
            Self::Locks => "waiting for locks",
            Self::Replication => "waiting for replication",
            Self::LoadGenerator => "limited by the load generator",
            Self::Underloaded => "underloaded",
            Self::Unknown => "unknown",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Evidence {
    pub text: String,
    /// The id of the panel that shows it.
    pub panel: Option<String>,
}

/// A pattern in one run, or across a session's runs.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Finding {
    pub kind: FindingKind,
    pub message: String,
    pub panel: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum FindingKind {
    Dips,
    LevelShift,
    GrowingLag,
    FillingDisk,
    Knee,
    LimitMoves,
    Correlation,
    DifferentAnswers,
}

/// The primary's log over the measured window. What the engine does not tell is absent.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct WalTable {
    pub writes: Option<f64>,
    pub writes_per_second: Option<f64>,
    pub syncs: Option<f64>,
    /// Writing and syncing.
    pub time_ms: Option<f64>,
    /// For each write.
    pub mean_ms: Option<f64>,
    /// `time_ms` over the window's length.
    pub concurrency: Option<f64>,
    pub bytes: Option<f64>,
    pub bytes_per_write: Option<f64>,
    /// Why there are no times.
    pub untimed: Option<String>,
    pub latency: Option<WalLatency>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct WalLatency {
    /// "Write latency", or "Spread of per-second means" where the engine has no buckets.
    pub title: String,
    /// Each bucket's label, and its share from 0 to 1.
    pub buckets: Vec<(String, f64)>,
}

/// Over the measured window.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct TopStatement {
    pub sql: String,
    pub calls: u64,
    pub total_ms: f64,
}
