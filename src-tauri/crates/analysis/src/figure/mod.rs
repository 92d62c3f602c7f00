//! A measure against clients, for runs from any sessions.

mod footer;

use dbdyno_model::{
    Cell, FigureData, FigureLine, FigurePoint, Measure, Problem, Result, RunReport, RunStatus,
    Session, Setup, text::counted,
};

use crate::{distinct, estimate};

pub struct FigureRun<'a> {
    pub session: &'a Session,
    pub setup: &'a Setup,
    pub report: &'a RunReport,
    /// The workload's own account of its options.
    pub conditions: String,
}

/// The runs of one contender on one workload in one session. Runs of different sessions are never
/// pooled as repeats: something was probably changed between them.
struct Line<'a> {
    label: String,
    runs: Vec<&'a FigureRun<'a>>,
}

impl<'a> Line<'a> {
    /// The run whose conditions stand for the line's. One that failed may never have been set up.
    fn example(&self) -> &'a FigureRun<'a> {
        self.runs.iter().find(|run| run.is(RunStatus::Ok)).unwrap_or(&self.runs[0])
    }
}

impl FigureRun<'_> {
    fn cell(&self) -> &Cell {
        &self.report.run.cell
    }

    fn is(&self, status: RunStatus) -> bool {
        self.report.run.status == status
    }

    fn value(&self, measure: Measure) -> Option<f64> {
        let totals = &self.report.summary.totals;
        match measure {
            _ if !self.is(RunStatus::Ok) => None,
            Measure::Tps => totals.tps,
            Measure::Qps => totals.qps,
            Measure::LatencyMean => totals.latency_ms.mean,
            Measure::LatencyP50 => totals.latency_ms.p50,
            Measure::LatencyP95 => totals.latency_ms.p95,
            Measure::LatencyP99 => totals.latency_ms.p99,
        }
    }
}

pub fn figure(runs: &[FigureRun<'_>], measure: Measure) -> Result<FigureData> {
    let shown: Vec<_> =
        runs.iter().filter(|run| run.is(RunStatus::Ok) || run.is(RunStatus::Failed)).collect();
    if !shown.iter().any(|run| run.is(RunStatus::Ok)) {
        return Err(Problem::invalid(
            "None of the chosen runs finished, so there is nothing to draw.",
        )
        .advise("Choose at least one run whose status is ok."));
    }
    let lines = group(&shown);
    let mut clients = distinct(shown.iter().map(|run| run.cell().clients));
    clients.sort_unstable();
    let x_logarithmic =
        clients.len() > 2 && clients[clients.len() - 1] >= 8 * clients[0] && is_geometric(&clients);

    let (name, y_label) = match measure {
        Measure::Tps => ("Throughput", "Transactions per second (higher is better)"),
        Measure::Qps => ("Queries", "Queries per second (higher is better)"),
        Measure::LatencyMean => ("Mean latency", "Mean latency, ms (lower is better)"),
        Measure::LatencyP50 => ("Median latency", "Median latency, ms (lower is better)"),
        Measure::LatencyP95 => ("p95 latency", "p95 latency, ms (lower is better)"),
        Measure::LatencyP99 => ("p99 latency", "p99 latency, ms (lower is better)"),
    };
    let workloads = distinct(shown.iter().map(|run| run.cell().workload.as_str())).join(", ");
    let title = match distinct(shown.iter().map(|run| &run.session.name)).as_slice() {
        [only] => (*only).clone(),
        _ => distinct(shown.iter().map(|run| run.cell().contender.as_str())).join(" vs. "),
    };
    Ok(FigureData {
        title,
        subtitle: match clients.as_slice() {
            [only] => format!("{name} with {} · {workloads}", counted(*only, "client")),
            _ => format!("{name} against clients · {workloads}"),
        },
        x_label: if x_logarithmic { "Clients (log scale)" } else { "Clients" }.into(),
        x_values: clients.iter().copied().map(f64::from).collect(),
        x_logarithmic,
        y_label: y_label.into(),
        conditions: footer::conditions(&lines),
        caveats: footer::caveats(&lines, runs.len() - shown.len()),
        lines: lines.iter().map(|line| draw(line, &clients, measure)).collect(),
    })
}

/// Whether the counts are spaced more evenly on a log scale than on a linear one.
fn is_geometric(clients: &[u32]) -> bool {
    let narrowest = |scale: fn(f64) -> f64| {
        let at: Vec<_> = clients.iter().map(|count| scale(f64::from(*count))).collect();
        at.windows(2).map(|pair| pair[1] - pair[0]).fold(f64::MAX, f64::min)
            / (at[at.len() - 1] - at[0])
    };
    narrowest(f64::ln) > narrowest(|count| count)
}

fn group<'a>(runs: &[&'a FigureRun<'a>]) -> Vec<Line<'a>> {
    let identity =
        |run: &'a FigureRun<'a>| (run.session, &run.cell().contender, run.cell().workload_label());
    let identities = distinct(runs.iter().copied().map(identity));
    let several_workloads = distinct(identities.iter().map(|(.., workload)| workload)).len() > 1;
    let line = |own @ (session, contender, workload): &(&Session, &String, String)| {
        let own_runs: Vec<_> = runs.iter().copied().filter(|run| identity(run) == *own).collect();
        let least_safe = own_runs.iter().max_by_key(|run| run.cell().unsafe_settings.len());
        let mut label = least_safe.map_or_else(String::new, |run| run.cell().contender_label());
        if several_workloads {
            label += &format!(" · {workload}");
        }
        let twins: Vec<_> = identities
            .iter()
            .filter(|other| {
                other.1 == *contender && other.2 == *workload && other.0.id != session.id
            })
            .collect();
        if twins.iter().any(|twin| twin.0.name == session.name) {
            label += &format!(
                " · {} UTC",
                session.started_at.get(..19).unwrap_or(&session.id).replace('T', " ")
            );
        } else if !twins.is_empty() {
            label += &format!(" · {}", session.name);
        }
        Line { label, runs: own_runs }
    };
    identities.iter().map(line).collect()
}

fn draw(line: &Line<'_>, clients: &[u32], measure: Measure) -> FigureLine {
    let point = |&count: &u32| {
        let here: Vec<_> = line.runs.iter().filter(|run| run.cell().clients == count).collect();
        let values: Vec<_> = here.iter().filter_map(|run| run.value(measure)).collect();
        (!here.is_empty()).then(|| FigurePoint {
            x: count.into(),
            y: estimate::geometric_mean(&values),
            interval: estimate::interval(&values),
            failed: here.iter().filter(|run| run.is(RunStatus::Failed)).count() as u32,
            runs: values,
        })
    };
    FigureLine { label: line.label.clone(), points: clients.iter().filter_map(point).collect() }
}
