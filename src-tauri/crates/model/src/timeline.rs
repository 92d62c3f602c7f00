//! A run's panels, ready to draw. Time is in seconds from the start of the warm-up.

use serde::Serialize;
use ts_rs::TS;

use crate::Summary;

/// What is new since the last update. Panels, lines and marks are matched by id, and a point
/// replaces any earlier one at the same time.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct TimelineUpdate {
    pub panels: Vec<Panel>,
    pub marks: Vec<Mark>,
    /// Of the measured window so far.
    pub summary: Summary,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Panel {
    pub id: String,
    pub topic: PanelTopic,
    /// Absent for the load's own panels.
    pub machine: Option<String>,
    pub title: String,
    /// "TPS", "ms", "%", "MB/s", "IOPS", "GiB", "/s" or "requests".
    pub unit: String,
    pub stacked: bool,
    /// A fixed top for the axis.
    pub max: Option<f64>,
    pub lines: Vec<PanelLine>,
    /// Why the newest tick had nothing for this panel.
    pub missing: Option<String>,
}

/// In the order of display.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum PanelTopic {
    Throughput,
    Latency,
    Errors,
    Cpu,
    DiskThroughput,
    Network,
    DiskOperations,
    DiskWait,
    DiskQueue,
    Cores,
    Memory,
    Pressure,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct PanelLine {
    /// Also its id within the panel.
    pub label: String,
    /// `[seconds, value]`, rising in time. A null value is a gap.
    pub points: Vec<(f64, Option<f64>)>,
}

/// A stretch of time to point out on every panel.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Mark {
    pub id: String,
    pub from_seconds: f64,
    pub to_seconds: f64,
    pub label: String,
    pub detail: String,
}
