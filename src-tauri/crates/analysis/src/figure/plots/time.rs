//! Panels on one time axis: each run's own with their events, or the runs laid over each other.

use dbdyno_model::{
    FigureLine, FigurePlot, FigureShape, FindingKind, Grouping, Language, Look, Mark, Panel,
    PanelLimit, PanelLine, PanelTopic, Problem, Result, TimeFrame, TimelineUpdate,
};

use super::members;
use crate::{
    digest::totals,
    distinct,
    figure::{Axis, Brief, Drawing, Line, lines, points, words::listed},
    tidy,
};

/// More runs side by side would leave their panels too narrow.
const MOST_COLUMNS: usize = 3;

/// A run with its panels.
struct Take<'a> {
    blank: FigureLine,
    timeline: &'a TimelineUpdate,
    warmup: f64,
}

impl<'a> Take<'a> {
    fn panel(&self, id: &str) -> Option<&'a Panel> {
        self.timeline.panels.iter().find(|panel| panel.id == id)
    }

    /// From the end of the warm-up, so that runs line up whatever theirs.
    fn trace(&self, points: &[(f64, Option<f64>)]) -> Vec<(f64, Option<f64>)> {
        points.iter().map(|(seconds, value)| (seconds - self.warmup, *value)).collect()
    }
}

pub(super) fn draw<'a>(brief: &mut Brief<'a>) -> Result<Drawing<'a>> {
    let lines = lines::group(&brief.runs, &Axis::Queries, brief.names);
    let sources = brief.sources;
    let takes =
        members(&lines, Grouping::Together, brief).into_iter().filter_map(|(blank, line)| {
            let run = &line.runs[0].report.run;
            let warmup = run.cell.warmup_seconds.into();
            Some(Take { blank, timeline: sources.timelines.get(&run.id)?, warmup })
        });
    let takes: Vec<_> = takes.collect();
    let all = takes.iter().flat_map(|take| &take.timeline.panels);
    let filled = all.filter(|panel| panel.lines.iter().any(|line| has(line, |_| true)));
    let offered = distinct(filled.map(|panel| (panel.id.clone(), title(panel, None))));
    if offered.is_empty() {
        return Err(Problem::invalid("These runs have no figures for each second.")
            .advise("An imported run has them only if its file has interval lines."));
    }
    if (2..=MOST_COLUMNS).contains(&takes.len()) {
        brief.choices.groups = vec![Grouping::Contender, Grouping::Together];
        brief.choices.group = Some(match brief.spec.group {
            Some(Grouping::Together) => Grouping::Together,
            _ => Grouping::Contender,
        });
    }
    let is_overlaid = takes.len() > 1 && brief.choices.group != Some(Grouping::Contender);
    let ids = without_idle(chosen(&offered, is_overlaid, brief), &takes, brief);
    let shown = ids.iter().flat_map(|id| takes.iter().filter_map(|take| take.panel(id)));
    let labels = shown.filter(|panel| panel.lines.len() > 1 && !(is_overlaid && panel.stacked));
    brief.choices.hideable = distinct(labels.flat_map(|it| &it.lines).map(|it| it.label.clone()));
    (brief.choices.panels, brief.choices.shown_panels) = (offered, ids.clone());

    let brief = &*brief;
    let mut plots: Vec<_> = match is_overlaid {
        true => ids.iter().flat_map(|id| overlaid(id, &takes, brief)).collect(),
        false => rows(&ids, &takes).iter().flat_map(|it| side_by_side(it, &takes, brief)).collect(),
    };
    let ends = plots.iter().flat_map(|it| &it.lines).filter_map(|line| Some(line.trace.last()?.0));
    let span =
        vec![-takes.iter().map(|it| it.warmup).fold(0.0, f64::max), ends.fold(1.0, f64::max)];
    plots.iter_mut().for_each(|plot| plot.x_values.clone_from(&span));
    if plots.is_empty() {
        return Err(Problem::invalid("Every line of these panels is left out.")
            .advise("Choose another panel, or show one of their lines."));
    }

    let mut drawing = Drawing::new("Second by second".into(), plots, Axis::Queries, lines);
    drawing.columns = Some(if is_overlaid { 1 } else { takes.len() as u32 });
    if brief.spec.verdicts == Some(true) {
        drawing.verdicts = drawing.lines.iter().filter_map(|line| verdict(line, brief)).collect();
    }
    drawing.conditions.push("Each line is of a single run.".into());
    drawing.conditions.extend(sources.step_seconds.map(|step| {
        format!(
            "Of a long run, only the lowest and the highest second of every {step} s are drawn."
        )
    }));
    if is_overlaid && takes.iter().any(|take| !take.timeline.marks.is_empty()) {
        drawing.conditions.push("Events are marked only where each run has its own panels.".into());
    }
    let silent = drawing.lines.iter().filter(|line| {
        let own = sources.timelines.get(&line.runs[0].report.run.id);
        own.is_none_or(|it| it.panels.iter().all(|panel| panel.lines.is_empty()))
    });
    let silent = listed(&Vec::from_iter(silent.map(|line| line.label.as_str())));
    let caveat = format!("There are no figures for each second: {silent}.");
    drawing.caveats.extend((!silent.is_empty()).then_some(caveat));
    Ok(drawing)
}

/// With what the dips go with. Those sentences exist only in English, so Chinese gets the kind.
fn verdict(line: &Line<'_>, brief: &Brief<'_>) -> Option<String> {
    let (words, summary) = (brief.words(), &line.runs[0].report.summary);
    let kind = points::verdict(&line.runs[..1])?;
    let sentence = match words.0 {
        Language::En => {
            let dips = summary.findings.iter().filter(|it| it.kind == FindingKind::Dips);
            let limit = summary.verdict.as_ref()?.summary.clone();
            dips.fold(limit, |all, it| format!("{all} {}", it.message))
        }
        Language::Zh => words.about(&words.of("Limited by"), &words.of(kind)),
    };
    Some(words.about(&line.label, &sentence))
}

fn has(line: &PanelLine, wanted: fn(f64) -> bool) -> bool {
    line.points.iter().any(|(_, value)| value.is_some_and(wanted))
}

/// A panel's id without its machine or node.
fn kind(id: &str) -> &str {
    id.split_once('@').map_or(id, |(kind, _)| kind)
}

/// A kind of panel also brings in nodes on which nothing happened, such as a standby's waits.
fn without_idle(ids: Vec<String>, takes: &[Take<'_>], brief: &Brief<'_>) -> Vec<String> {
    let is_busy = |id: &String| {
        let mut lines = takes.iter().filter_map(|take| take.panel(id)).flat_map(|it| &it.lines);
        lines.any(|line| has(line, |value| value > 0.0))
    };
    let has_busy_kin = |id: &String| ids.iter().any(|it| kind(it) == kind(id) && is_busy(it));
    let stays = |id: &&String| is_busy(id) || brief.spec.panels.contains(id) || !has_busy_kin(id);
    ids.iter().filter(stays).cloned().collect()
}

/// Each run's panel for each row. Runs on different servers put their own in the same row.
fn rows<'a>(ids: &[String], takes: &[Take<'a>]) -> Vec<Vec<Option<&'a Panel>>> {
    let mut rows = Vec::new();
    for of_row in distinct(ids.iter().map(|id| kind(id))) {
        let mut own: Vec<_> = ids.iter().filter(|id| kind(id) == of_row).collect();
        // What all runs have comes first, and so stays in line.
        own.sort_by_key(|id| takes.iter().any(|take| take.panel(id).is_none()));
        let nth = |row, take: &Take<'a>| own.iter().filter_map(|id| take.panel(id)).nth(row);
        rows.extend((0..own.len()).map(|row| takes.iter().map(|take| nth(row, take)).collect()));
    }
    rows
}

fn chosen(offered: &[(String, String)], is_overlaid: bool, brief: &Brief<'_>) -> Vec<String> {
    let ids = || offered.iter().map(|(id, _)| id.clone());
    let is_called = |id: &str, name: &str| id == name || kind(id) == name;
    let asked = brief.spec.panels.iter().flat_map(|name| ids().filter(|id| is_called(id, name)));
    let asked = distinct(asked);
    let usual: &[&str] = match brief.choices.operation {
        Some(_) => &["throughput_by_type", "latency_by_type"],
        None if is_overlaid => &["throughput", "latency", "analytics"],
        None => &["throughput", "latency", "analytics", "cpu", "disk_throughput"],
    };
    let usual = usual.iter().filter_map(|name| ids().find(|id| is_called(id, name))).collect();
    let first = ids().take(1).collect();
    [asked, usual, first].into_iter().find(|it: &Vec<_>| !it.is_empty()).unwrap_or_default()
}

/// In the figure's language if there is a brief.
fn title(panel: &Panel, brief: Option<&Brief<'_>>) -> String {
    let title = brief.map_or_else(|| panel.title.clone(), |it| it.words().of(&panel.title));
    match panel.machine.as_ref().or(panel.node.as_ref()) {
        Some(place) => format!("{title} · {place}"),
        None => title,
    }
}

/// Each with its place among all, by which it keeps its colour.
fn shown_lines<'p>(panel: &'p Panel, brief: &Brief<'_>) -> Vec<(usize, &'p PanelLine)> {
    let is_by_type =
        matches!(panel.topic, PanelTopic::ThroughputByType | PanelTopic::LatencyByType);
    let operation = brief.choices.operation.as_ref().filter(|_| is_by_type);
    let mut lines: Vec<_> = panel.lines.iter().collect();
    if is_by_type {
        lines.sort_by_key(|line| line.label.clone());
    }
    // Devices and waits that never did anything would only fill the legend.
    let is_crowded = panel.lines.len() > 2 && (panel.machine.is_some() || panel.node.is_some());
    let has_any = lines.iter().any(|line| has(line, |value| value > 0.0));
    lines.retain(|line| !is_crowded || !has_any || has(line, |value| value > 0.0));
    let is_shown = |(_, line): &(usize, &PanelLine)| {
        !brief.spec.hidden.contains(&line.label) && operation.is_none_or(|it| *it == line.label)
    };
    lines.into_iter().enumerate().filter(is_shown).collect()
}

fn plot(panel: &Panel, topic: Option<PanelTopic>, brief: &Brief<'_>) -> FigurePlot {
    let words = brief.words();
    let limit = |it: &PanelLimit| PanelLimit { label: words.of(&it.label), value: it.value };
    FigurePlot {
        key: panel.id.clone(),
        title: title(panel, Some(brief)),
        shape: FigureShape::Series,
        x_label: "Time since the warm-up ended".into(),
        y_label: panel.unit.clone(),
        limits: panel.limits.iter().map(limit).collect(),
        time: Some(TimeFrame {
            topic,
            stacked: panel.stacked && topic.is_some(),
            max: panel.max,
            warmup_label: words.of("warm-up"),
            marks: Vec::new(),
            run: None,
        }),
        ..FigurePlot::default()
    }
}

/// A run that lacks the panel has an empty one, so that the columns stay in line.
fn side_by_side(row: &[Option<&Panel>], takes: &[Take<'_>], brief: &Brief<'_>) -> Vec<FigurePlot> {
    let Some(any) = row.iter().find_map(|panel| *panel) else { return Vec::new() };
    let words = brief.words();
    let of_take = |(take, &own): (&Take<'_>, &Option<&Panel>)| {
        let mut plot = plot(own.unwrap_or(any), Some(any.topic), brief);
        let line = |(index, line): (usize, &PanelLine)| FigureLine {
            key: line.label.clone(),
            label: words.of(&line.label),
            look: Look {
                hue: index as u32,
                shades: 1,
                marker: index as u32,
                colour: brief.spec.colours.get(&line.label).cloned(),
                ..Look::default()
            },
            trace: take.trace(&line.points),
            ..FigureLine::default()
        };
        plot.lines = own.into_iter().flat_map(|it| shown_lines(it, brief)).map(line).collect();
        plot.limits.retain(|_| own.is_some());
        let mark = |mark: &Mark| Mark {
            from_seconds: mark.from_seconds - take.warmup,
            to_seconds: mark.to_seconds - take.warmup,
            label: words.of(&mark.label),
            ..mark.clone()
        };
        if let Some(time) = &mut plot.time {
            time.marks = take.timeline.marks.iter().map(mark).collect();
            time.run = (takes.len() > 1).then(|| take.blank.label.clone());
        }
        if takes.len() > 1 {
            plot.key = format!("{} · {}", plot.key, take.blank.key);
            plot.title = format!("{} · {}", plot.title, take.blank.label);
            plot.scale = Some(any.id.clone());
        }
        plot
    };
    let plots: Vec<_> = takes.iter().zip(row).map(of_take).collect();
    if plots.iter().all(|plot| plot.lines.is_empty()) { Vec::new() } else { plots }
}

/// A plot for each of the panel's lines, or for the top of its stack.
fn overlaid(id: &str, takes: &[Take<'_>], brief: &Brief<'_>) -> Vec<FigurePlot> {
    let panels = || takes.iter().filter_map(|take| Some((take, take.panel(id)?)));
    let Some((_, any)) = panels().next() else { return Vec::new() };
    let labels = panels().flat_map(|(_, it)| shown_lines(it, brief)).map(|it| it.1.label.as_str());
    let labels = match any.topic {
        PanelTopic::Waits => vec!["all but client"],
        _ if any.stacked => vec!["total"],
        _ => distinct(labels),
    };
    let of_label = |label: &str| {
        let line = |(take, panel): (&Take<'_>, &Panel)| {
            let trace = match panel.stacked {
                true => take.trace(&top_of(panel)),
                false => take.trace(&panel.lines.iter().find(|it| it.label == label)?.points),
            };
            Some(FigureLine { trace, ..take.blank.clone() })
        };
        let mut plot = plot(any, None, brief);
        plot.lines = panels().filter_map(line).collect();
        plot.limits.retain(|_| panels().all(|(_, it)| it.limits == any.limits));
        if label != any.unit {
            plot.key = format!("{} · {label}", plot.key);
            plot.title = format!("{} · {}", plot.title, brief.words().of(label));
        }
        plot
    };
    labels.into_iter().map(of_label).collect()
}

fn top_of(panel: &Panel) -> Vec<(f64, Option<f64>)> {
    totals(&panel.lines).into_iter().map(|(seconds, total)| (seconds, total.map(tidy))).collect()
}
