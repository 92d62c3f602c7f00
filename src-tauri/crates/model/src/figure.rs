//! A chart over any runs: what is asked for, and what there is to draw.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

/// A choice that is absent, or that none of the runs has, is made to suit the runs.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct FigureSpec {
    pub runs: Vec<String>,
    #[serde(default)]
    #[ts(optional)]
    pub measure: Option<Measure>,
    /// The param on the x axis: `clients`, or an option of the workload.
    #[serde(default)]
    #[ts(optional)]
    pub against: Option<String>,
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
    Tpmc,
    Efficiency,
    /// A time for each query.
    QueryTimes,
    QueryTotal,
    QueryGeomean,
    QphPerCore,
    /// Of the analytical clients beside the transactional ones.
    QueriesPerHour,
    /// Analytical against transactional throughput.
    Frontier,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum FigureShape {
    Curves,
    /// Each line has one point.
    Bars,
    /// At each of `x_names`, a bar for each line.
    Groups,
    /// A line's points are its Pareto front, and its `dots` all of its runs.
    Frontier,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct FigureData {
    pub shape: FigureShape,
    pub measure: Measure,
    /// Every measure that some of the runs have.
    pub measures: Vec<Measure>,
    /// Absent where the measure brings its own x axis.
    pub against: Option<String>,
    /// Every param that could be on the x axis, with its label.
    pub axes: Vec<(String, String)>,
    /// Proposals, which the user may overwrite.
    pub title: String,
    pub subtitle: String,
    pub x_label: String,
    /// Every place on the x axis, rising. Those of groups count from 0, and a frontier has none.
    pub x_values: Vec<f64>,
    /// The same places in words.
    pub x_names: Vec<String>,
    /// Whether the places are spread so that they need a log scale. The label then says so.
    pub x_logarithmic: bool,
    /// With the unit and the better direction.
    pub y_label: String,
    /// What all runs have in common, though it is not on an axis: "With 16 clients".
    pub held: Option<String>,
    pub lines: Vec<FigureLine>,
    /// What the workloads require to be said of their results, printed inside the image.
    pub notices: Vec<String>,
    /// One paragraph each, printed inside the image too.
    pub conditions: Vec<String>,
    /// Reasons for doubt, printed inside the image too.
    pub caveats: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct FigureLine {
    pub label: String,
    pub points: Vec<FigurePoint>,
    /// Only on a frontier.
    pub dots: Vec<FigureDot>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, TS)]
pub struct FigurePoint {
    pub x: f64,
    /// The geometric mean of the runs. Absent where none finished, and where one is incomplete,
    /// since the others would flatter the line: a gap, never a zero.
    pub y: Option<f64>,
    /// The 95% interval of `y`, from three runs up.
    pub interval: Option<(f64, f64)>,
    /// Each finished run's own value.
    pub runs: Vec<f64>,
    /// How many runs failed here.
    pub failed: u32,
    /// How many runs have no value because a query timed out or failed.
    pub incomplete: u32,
    /// On a frontier, its transactional and analytical clients: "8+2".
    pub mix: Option<String>,
}

/// One run of a frontier.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct FigureDot {
    pub x: f64,
    pub y: f64,
    pub mix: String,
}
