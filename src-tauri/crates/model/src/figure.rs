//! What there is to draw of a figure. Every word and number in it is final.

use serde::Serialize;
use ts_rs::TS;

use crate::{
    ChartKind, Grouping, Mark, Measure, Normalisation, PanelLimit, PanelTopic, Price, Scalar,
};

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct FigureData {
    pub chart: ChartKind,
    pub title: String,
    pub subtitle: String,
    /// Empty where the table is the figure.
    pub plots: Vec<FigurePlot>,
    /// How many plots must stand side by side. Absent where any number may.
    pub columns: Option<u32>,
    /// The same numbers as the plots.
    pub table: FigureTable,
    /// Where imported runs come from, and what workloads require to be said. Always printed.
    pub notices: Vec<String>,
    /// One paragraph each, printed inside the image too.
    pub conditions: Vec<String>,
    /// What limited each run of a time series, if it was asked for.
    pub verdicts: Vec<String>,
    /// Reasons for doubt, printed inside the image too.
    pub caveats: Vec<String>,
    /// For a report, in English: those that it does not already give run by run.
    #[serde(skip)]
    pub caveats_beyond_runs: Vec<String>,
    pub choices: FigureChoices,
}

/// What was chosen for the figure, and what else could be. None of it is drawn.
#[derive(Debug, Clone, Default, PartialEq, Serialize, TS)]
pub struct FigureChoices {
    pub charts: Vec<ChartKind>,
    pub measure: Option<Measure>,
    pub measures: Vec<Measure>,
    pub against: Option<String>,
    /// Each with its label.
    pub axes: Vec<(String, String)>,
    pub operation: Option<String>,
    pub operations: Vec<String>,
    pub group: Option<Grouping>,
    pub groups: Vec<Grouping>,
    pub normalise: Option<Normalisation>,
    pub normalisations: Vec<Normalisation>,
    pub baseline: Option<String>,
    pub baselines: Vec<String>,
    /// What each contender's values are divided by.
    pub divisors: Vec<Divisor>,
    pub filters: Vec<FigureFilter>,
    pub shown_panels: Vec<String>,
    /// Each id with its title.
    pub panels: Vec<(String, String)>,
    /// What `hidden` can name.
    pub hideable: Vec<String>,
    /// What `labels` can name.
    pub contenders: Vec<String>,
    pub workloads: Vec<String>,
    /// The words that stand unless the user writes others. An axis that cannot be named has none.
    pub title: String,
    pub subtitle: String,
    pub x_label: String,
    pub y_label: String,
    /// Absent where the axis cannot have a log scale.
    pub log_x: Option<bool>,
    pub log_y: Option<bool>,
}

/// A param in which the runs differ.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct FigureFilter {
    pub param: String,
    pub label: String,
    pub values: Vec<Scalar>,
    /// What the chart keeps if it can show only one, and the user has not chosen.
    pub held: Option<Scalar>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Divisor {
    pub contender: String,
    pub cores: Option<f64>,
    pub price: Option<Price>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum FigureShape {
    #[default]
    Curves,
    /// Each line has one point.
    Bars,
    /// At each of `x_names`, a bar for each line.
    Groups,
    /// Both axes are measured. A line's points are joined in their order, beside its `dots`.
    Path,
    /// Points that are not joined, and the `fit`.
    Scatter,
    /// For each of `x_names` a bar of 100%, of which each line has a share.
    Shares,
    /// Each line has a `trace`.
    Series,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, TS)]
pub struct FigurePlot {
    /// What notes call it.
    pub key: String,
    /// Empty for a lone plot.
    pub title: String,
    pub shape: FigureShape,
    pub x_label: String,
    /// Every place on the x axis, rising. Those of groups count from 0, a measured axis has none,
    /// and a time axis has its two ends.
    pub x_values: Vec<f64>,
    /// The same places in words.
    pub x_names: Vec<String>,
    /// The label then says so.
    pub x_logarithmic: bool,
    /// With the unit and the better direction.
    pub y_label: String,
    pub y_logarithmic: bool,
    /// Plots that have the same one get the same y axis.
    pub scale: Option<String>,
    pub lines: Vec<FigureLine>,
    /// Drawn as horizontal lines.
    pub limits: Vec<PanelLimit>,
    /// The ends of the least-squares line.
    pub fit: Option<[(f64, f64); 2]>,
    pub time: Option<TimeFrame>,
}

/// What a time series has beside its lines.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct TimeFrame {
    /// Present where the lines are a panel's own, and take its colours.
    pub topic: Option<PanelTopic>,
    pub stacked: bool,
    pub max: Option<f64>,
    /// The x axis counts from the end of the warm-up. This is what to call the time before.
    pub warmup_label: String,
    pub marks: Vec<Mark>,
    /// Whose panel it is, where several runs stand side by side. The plot's title ends with it.
    pub run: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, TS)]
pub struct FigureLine {
    /// What edits call it, whatever its label.
    pub key: String,
    pub label: String,
    pub look: Look,
    pub points: Vec<FigurePoint>,
    /// Only on a frontier.
    pub dots: Vec<FigureDot>,
    /// Only in a time series. A null value is a gap.
    pub trace: Vec<(f64, Option<f64>)>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, TS)]
pub struct Look {
    /// Its place in the palette.
    pub hue: u32,
    /// From 0, the lightest, among the `shades` that share the hue.
    pub shade: u32,
    pub shades: u32,
    pub marker: u32,
    /// The user's own, as "#0072b2".
    pub colour: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, TS)]
pub struct FigurePoint {
    /// What notes and baselines call it.
    pub place: String,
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
    /// Those two in words: "out of memory".
    pub failure: Option<String>,
    /// What the axes do not tell: a frontier's mix of clients, "8+2", or a peak's "64 clients".
    pub tag: Option<String>,
    /// What limited most of its runs, if verdicts were asked for.
    pub verdict: Option<String>,
    pub note: Option<String>,
}

/// One run of a frontier.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct FigureDot {
    pub x: f64,
    pub y: f64,
    pub mix: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, TS)]
pub struct FigureTable {
    /// What the numbers are, unless the columns say.
    pub caption: String,
    pub columns: Vec<FigureColumn>,
    /// How many columns, from the left, name a row.
    pub keys: u32,
    pub rows: Vec<Vec<FigureCell>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct FigureColumn {
    pub title: String,
    pub numeric: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, TS)]
pub struct FigureCell {
    /// Empty where nothing is known.
    pub text: String,
    /// The number that `text` rounds.
    pub value: Option<f64>,
    pub tone: Tone,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Tone {
    #[default]
    Plain,
    /// A setting that differs, or a row's best value.
    Marked,
    Failed,
}
