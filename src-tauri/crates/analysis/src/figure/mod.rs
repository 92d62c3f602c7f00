//! Figures over runs from any sessions. Every number and word of one is settled here.

mod axis;
mod brief;
mod caveats;
mod chinese;
mod comparison;
mod edits;
mod fairness;
mod footer;
mod imports;
mod lines;
mod looks;
mod measures;
mod normalise;
mod plots;
mod points;
mod proposals;
mod searches;
mod selection;
mod tables;
mod words;

use std::collections::BTreeMap;

use dbdyno_model::{
    Cell, ChartKind, EffectiveSettings, FigureData, FigurePlot, FigureSpec, FigureTable, Histogram,
    Problem, Result, RunReport, RunStatus, Session, Setup, TimelineUpdate, WarningKind,
    text::counted,
};

use crate::distinct;
use axis::Axis;
use brief::Brief;
use caveats::Caveats;
pub use comparison::{Compared, compare};
pub use edits::check_figure;
use lines::Line;
pub use proposals::proposals;
use selection::Selection;

/// Beyond these nothing could be read.
const MOST_PLOTS: usize = 24;
const MOST_LINES: usize = 60;
const MOST_ROWS: usize = 200;
/// More are only counted.
const MOST_WORKLOADS_NAMED: usize = 4;

pub struct FigureRun<'a> {
    pub session: &'a Session,
    pub setup: &'a Setup,
    pub report: &'a RunReport,
    /// The workload's own account of its options.
    pub conditions: String,
}

impl FigureRun<'_> {
    fn cell(&self) -> &Cell {
        &self.report.run.cell
    }

    fn has_ended(&self) -> bool {
        matches!(self.report.run.status, RunStatus::Ok | RunStatus::Failed)
    }

    fn failed_a_check(&self) -> bool {
        self.report.run.checks.iter().any(|check| !check.passed)
    }

    /// Only such a run gives a value.
    fn is_good(&self) -> bool {
        self.report.run.status == RunStatus::Ok && !self.failed_a_check()
    }

    fn warns_of(&self, kind: WarningKind) -> bool {
        self.report.summary.warnings.iter().any(|warning| warning.kind == kind)
    }

    fn has_own_ddl(&self) -> bool {
        self.report.run.dataset.as_ref().is_some_and(|dataset| dataset.is_own_ddl)
    }

    fn is_imported(&self) -> bool {
        self.report.run.origin.is_some()
    }

    fn engine(&self) -> Option<&str> {
        match &self.report.run.origin {
            Some(origin) => origin.engine.as_deref(),
            None => footer::target(self).map(|target| target.facts.engine_name.as_str()),
        }
    }
}

/// What some charts need beyond the runs' summaries.
#[derive(Default)]
pub struct FigureSources {
    /// Under the keys by which runs refer to them.
    pub settings: BTreeMap<String, EffectiveSettings>,
    /// Both by run, for those of [`runs_to_replay`].
    pub timelines: BTreeMap<String, TimelineUpdate>,
    pub latencies: BTreeMap<String, BTreeMap<Option<String>, Histogram>>,
    /// Long runs keep only the extremes of each such step.
    pub step_seconds: Option<f64>,
    pub deleted_sessions: usize,
    pub deleted_runs: usize,
}

/// What a chart makes of its runs, before the user's edits. Its labels are still in English.
struct Drawing<'a> {
    /// How the subtitle begins.
    subject: String,
    plots: Vec<FigurePlot>,
    columns: Option<u32>,
    /// Where the table is the figure.
    table: Option<FigureTable>,
    /// The footer speaks of these lines, along this axis.
    axis: Axis,
    lines: Vec<Line<'a>>,
    /// Printed first beneath the plots, in the figure's language.
    verdicts: Vec<String>,
    conditions: Vec<String>,
    caveats: Vec<String>,
}

impl<'a> Drawing<'a> {
    fn new(subject: String, plots: Vec<FigurePlot>, axis: Axis, lines: Vec<Line<'a>>) -> Self {
        let (verdicts, conditions, caveats) = Default::default();
        let (columns, table) = (None, None);
        Self { subject, plots, columns, table, axis, lines, verdicts, conditions, caveats }
    }

    fn check_size(&self) -> Result<()> {
        let lines = self.plots.iter().map(|plot| plot.lines.len()).max().unwrap_or_default();
        let rows = self.table.as_ref().map_or(0, |table| table.rows.len());
        let sizes = [
            (self.plots.len(), MOST_PLOTS, "plots"),
            (lines, MOST_LINES, "lines in a plot"),
            (rows, MOST_ROWS, "rows"),
        ];
        sizes.into_iter().try_for_each(|(count, most, what)| refuse_beyond(count, most, what))
    }
}

fn refuse_beyond(count: usize, most: usize, what: &str) -> Result<()> {
    if count <= most {
        return Ok(());
    }
    Err(Problem::invalid(format!(
        "This figure would have {count} {what}, and the limit is {most}."
    ))
    .advise("Pick fewer runs, or keep only one workload."))
}

fn cells_of<'a>(runs: &[&'a FigureRun<'a>]) -> Vec<&'a Cell> {
    runs.iter().map(|run| &run.report.run.cell).collect()
}

/// The ids of the runs whose ticks the figure needs.
pub fn runs_to_replay(picked: &[FigureRun<'_>], spec: &FigureSpec) -> Result<Vec<String>> {
    if !matches!(spec.chart, Some(ChartKind::Time | ChartKind::Percentiles)) {
        return Ok(Vec::new());
    }
    let (selection, sources) = (Selection::of(picked, spec)?, FigureSources::default());
    let runs = selection.runs();
    let brief = Brief::new(&runs, &selection, spec, &sources)?;
    let is_read = |run: &&&FigureRun<'_>| match brief.chart {
        ChartKind::Time => true,
        ChartKind::Percentiles => run.is_good(),
        _ => false,
    };
    Ok(brief.runs.iter().filter(is_read).map(|run| run.report.run.id.clone()).collect())
}

pub fn figure(
    picked: &[FigureRun<'_>],
    spec: &FigureSpec,
    sources: &FigureSources,
) -> Result<FigureData> {
    check_figure(spec)?;
    let selection = Selection::of(picked, spec)?;
    let runs = selection.runs();
    let mut brief = Brief::new(&runs, &selection, spec, sources)?;
    let mut drawing = plots::draw(&mut brief)?;
    normalise::apply(&mut drawing, &mut brief)?;
    if brief.chart == ChartKind::Table {
        drawing.table = Some(tables::pivot(&std::mem::take(&mut drawing.plots), &brief));
    }
    drawing.check_size()?;
    edits::apply(&mut drawing, &mut brief);

    let Drawing { subject, plots, columns, table, axis, lines, verdicts, conditions, caveats } =
        drawing;
    let words = brief.words();
    let deleted = [(sources.deleted_sessions, "session"), (sources.deleted_runs, "run")];
    let deleted = (deleted.into_iter().filter(|(count, _)| *count > 0))
        .map(|(count, noun)| format!("Left out: {}, since deleted.", counted(count as u64, noun)));
    let mut doubts = Caveats::default();
    doubts.add([brief.caveats.clone(), caveats].concat());
    doubts.add_of_lines(&lines, &axis, &brief);
    doubts.add(deleted);
    let notices = distinct(brief.runs.iter().filter_map(|run| run.cell().scoring.notice.as_ref()));
    let notices = notices.into_iter().map(|notice| words.of(notice));
    let conditions = footer::conditions(&lines, &axis, &brief, &conditions);
    let (title, subtitle) = (title(&brief), subtitle(&subject, &axis, &brief));
    let mut data = FigureData {
        chart: brief.chart,
        title: edits::written(&spec.title).map_or_else(|| title.clone(), Into::into),
        subtitle: edits::written(&spec.subtitle).map_or_else(|| subtitle.clone(), Into::into),
        table: table.unwrap_or_else(|| tables::of_plots(&plots, &brief)),
        plots,
        columns,
        verdicts,
        notices: imports::credits(&brief).into_iter().chain(notices).collect(),
        conditions: if spec.conditions == Some(false) { Vec::new() } else { conditions },
        caveats: match spec.caveats {
            Some(false) => Vec::new(),
            _ => doubts.all.iter().map(|caveat| words.of(caveat)).collect(),
        },
        caveats_beyond_runs: doubts.beyond_runs,
        choices: brief.choices,
    };
    (data.choices.title, data.choices.subtitle) = (title, subtitle);
    Ok(data)
}

fn title(brief: &Brief<'_>) -> String {
    let contenders = distinct(brief.runs.iter().map(|run| run.cell().contender.as_str()));
    match distinct(brief.runs.iter().map(|run| &run.session.name)).as_slice() {
        [only] => (*only).clone(),
        _ if contenders.len() > 3 => brief.words().of(&format!("{} contenders", contenders.len())),
        _ => contenders.join(" vs. "),
    }
}

fn subtitle(subject: &str, axis: &Axis, brief: &Brief<'_>) -> String {
    let (cells, words) = (cells_of(&brief.runs), brief.words());
    if brief.chart == ChartKind::Settings {
        return words.of(subject);
    }
    let subject = match distinct(cells.iter().map(|cell| cell.known_clients()))[..] {
        [Some(only)] if *axis != Axis::Mix => format!("{subject} with {}", counted(only, "client")),
        _ => subject.into(),
    };
    let workloads = match distinct(cells.iter().map(|cell| cell.workload.as_str())) {
        many if many.len() > MOST_WORKLOADS_NAMED => words.of(&format!("{} workloads", many.len())),
        few => few.join(", "),
    };
    // A lone run's legends name its panels' lines, and nothing else would say whose they are.
    let lone = match distinct(cells.iter().map(|cell| &cell.contender))[..] {
        [only] if brief.chart == ChartKind::Time => Some(only.clone()),
        _ => None,
    };
    let parts = [Some(words.of(&subject)), lone, Some(workloads), brief.choices.operation.clone()];
    Vec::from_iter(parts.into_iter().flatten()).join(" · ")
}
