//! A chart over any runs: what is asked for, and what there is to draw.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct FigureSpec {
    pub runs: Vec<String>,
    pub measure: Measure,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Measure {
    Tps,
    Qps,
    LatencyMean,
    LatencyP50,
    LatencyP95,
    LatencyP99,
}

/// A measure against clients.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct FigureData {
    /// Proposals, which the user may overwrite.
    pub title: String,
    pub subtitle: String,
    pub x_label: String,
    /// Every client count, rising.
    pub x_values: Vec<f64>,
    /// Whether the counts are spread so that they need a log scale. The label then says so.
    pub x_logarithmic: bool,
    /// With the unit and the better direction.
    pub y_label: String,
    pub lines: Vec<FigureLine>,
    /// One paragraph each, printed inside the image.
    pub conditions: Vec<String>,
    /// Reasons for doubt, printed inside the image too.
    pub caveats: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct FigureLine {
    pub label: String,
    pub points: Vec<FigurePoint>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct FigurePoint {
    pub x: f64,
    /// The geometric mean of the runs. Absent where none finished: a gap, never a zero.
    pub y: Option<f64>,
    /// The 95% interval of `y`, from three runs up.
    pub interval: Option<(f64, f64)>,
    /// Each finished run's own value.
    pub runs: Vec<f64>,
    /// How many runs failed here.
    pub failed: u32,
}
