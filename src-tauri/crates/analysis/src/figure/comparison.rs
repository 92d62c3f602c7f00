//! Two sides, cell by cell: the ratio, its interval, and what may be concluded.

use dbdyno_model::{
    Aspect, Comparison, ComparisonRow, Difference, Estimate, Measure, Outcome, Problem, Result,
    RunStatus, Searched, WarningKind,
};

use super::{
    FigureRun, caveats,
    fairness::{self, Side},
    measures::{self, Reading},
    words::listed,
};
use crate::{distinct, estimate, tidy};

pub struct Compared<'a> {
    pub label: String,
    pub runs: Vec<FigureRun<'a>>,
}

/// What the repeats of a cell share with their counterparts.
#[derive(Clone, PartialEq)]
struct Place {
    contender: Option<String>,
    workload: String,
    load: String,
}

type Runs<'a> = Vec<&'a FigureRun<'a>>;

/// Without `asked`, each cell is judged by its workload's own measure.
pub fn compare<'a>(
    baseline: &'a Compared<'a>,
    candidate: &'a Compared<'a>,
    asked: Option<Measure>,
) -> Result<Comparison> {
    let sides = [baseline, candidate];
    let is_one_contender = |side: &&Compared<'_>| {
        distinct(side.runs.iter().map(|run| &run.cell().contender)).len() == 1
    };
    let by_contender = !sides.iter().all(is_one_contender);
    let place = |run: &FigureRun<'_>| Place {
        contender: by_contender.then(|| run.cell().contender.clone()),
        workload: run.cell().workload_label(),
        load: run.cell().asked_clients().map_or_else(
            || if run.is_imported() { "unknown clients" } else { "peak clients" }.into(),
            |_| run.cell().clients_label(),
        ),
    };
    let (mut rows, mut unmatched, mut matched) = (Vec::new(), Vec::new(), Vec::new());
    for at in distinct(sides.iter().flat_map(|side| &side.runs).map(place)) {
        let runs: [Runs<'a>; 2] =
            sides.map(|side| side.runs.iter().filter(|run| place(run) == at).collect());
        let name = Vec::from_iter(at.contender.iter().chain([&at.workload, &at.load]).cloned());
        let name = name.join(" · ");
        if let Some(lacking) = runs.iter().position(Vec::is_empty) {
            unmatched.push(format!("{name}: only in {}", sides[1 - lacking].label));
        } else if let Some(measure) = measure_of(&runs, asked) {
            rows.push(row(at.clone(), measure, &runs));
            matched.push((at.contender, runs));
        } else {
            unmatched.push(format!("{name}: the two do not both have the measure"));
        }
    }
    if rows.is_empty() {
        let message = format!("{} and {} have no cell in common.", baseline.label, candidate.label);
        return Err(Problem::invalid(message).advise(
            "Cells match by workload and clients, and by contender unless each side has one. Name one as SESSION:CONTENDER.",
        ));
    }

    let mut differences = Vec::new();
    for contender in distinct(matched.iter().map(|(contender, _)| contender)) {
        let own = || matched.iter().filter(|(own, _)| own == contender);
        let runs =
            [0, 1].map(|side| own().flat_map(|(_, it)| it[side].clone()).collect::<Runs<'_>>());
        let labels = sides.map(|side| match contender {
            Some(contender) => format!("{contender} in {}", side.label),
            None => side.label.clone(),
        });
        differences.extend(of_pair(&[0, 1].map(|it| Side { label: &labels[it], runs: &runs[it] })));
    }
    let [baseline, candidate] = sides.map(|side| side.label.clone());
    Ok(Comparison { baseline, candidate, rows, unmatched, differences })
}

fn of_pair<'a>(sides: &[Side<'a>]) -> Vec<Difference> {
    let some_run = |aspect, what: &str, applies: &dyn Fn(&FigureRun<'_>) -> bool| {
        let marked = sides.iter().filter(|side| side.runs.iter().any(|run| applies(run)));
        let labels = listed(&Vec::from_iter(marked.map(|side| side.label)));
        (!labels.is_empty()).then(|| Difference { aspect, message: format!("{what}: {labels}.") })
    };
    let mut found = fairness::differences(sides, None);
    found.extend(some_run(
        Aspect::ClientLimited,
        caveats::CLIENT_LIMITED,
        &fairness::is_client_limited,
    ));
    found.extend(some_run(Aspect::FailedCheck, "A check of the results failed", &|run| {
        run.failed_a_check()
    }));
    found.extend(some_run(Aspect::Doubt, caveats::CROWDED_OUT, &fairness::was_crowded_out));
    found.extend(some_run(Aspect::Doubt, caveats::OWN_DDL, &|run| run.has_own_ddl()));
    for &(kind, what) in caveats::WARNINGS {
        found.extend(some_run(Aspect::Doubt, what, &|run| run.is_good() && run.warns_of(kind)));
    }
    let mut doubts = caveats::notices(sides.iter().flat_map(|side| side.runs.iter().copied()));
    for Side { label, runs } in sides {
        let warnings = runs.iter().flat_map(|run| &run.report.summary.warnings);
        let of_files = warnings.filter(|warning| warning.kind == WarningKind::Imported);
        doubts.extend(distinct(of_files.map(|warning| format!("{label}: {}", warning.message))));
    }
    found.extend(doubts.into_iter().map(|message| Difference { aspect: Aspect::Doubt, message }));
    found
}

fn measure_of(runs: &[Runs<'_>; 2], asked: Option<Measure>) -> Option<Measure> {
    let cell = runs[0][0].cell();
    let natural: &[Measure] = match cell {
        _ if cell.is_query_run() => &[Measure::QueryTotal],
        // Both sides deliver the rate that is offered, so only their latency can differ.
        _ if cell.has_rate() && !cell.searches(Searched::Rate) => {
            &[Measure::LatencyP99, Measure::LatencyP95, Measure::LatencyMean]
        }
        _ => &[Measure::Tpmc, Measure::Tps, Measure::Qps, Measure::QueriesPerHour],
    };
    let is_shared = |measure: &Measure| {
        runs.iter().flatten().all(|run| {
            let reading = measures::read(*measure, &run.report.summary);
            measures::is_had_by(*measure, run) && (!run.is_good() || reading != Reading::Unknown)
        })
    };
    asked.as_ref().map_or(natural, std::slice::from_ref).iter().copied().find(is_shared)
}

/// Why a side has no sound value. Its other runs would flatter it.
fn fault(runs: &Runs<'_>, measure: Measure) -> Option<&'static str> {
    let any = |test: &dyn Fn(&FigureRun<'_>) -> bool| runs.iter().any(|run| test(run));
    let lacks_an_answer = |run: &FigureRun<'_>| {
        run.is_good() && measures::read(measure, &run.report.summary) == Reading::Incomplete
    };
    if any(&|run| run.failed_a_check()) {
        Some("a check of its results failed")
    } else if any(&|run| run.report.run.status == RunStatus::Failed) {
        Some("a run failed")
    } else if any(&lacks_an_answer) {
        Some("a query gave no answer")
    } else {
        (!any(&|run| run.is_good())).then_some("no run finished")
    }
}

fn row(
    Place { contender, workload, load }: Place,
    measure: Measure,
    runs: &[Runs<'_>; 2],
) -> ComparisonRow {
    let faults = runs.each_ref().map(|runs| fault(runs, measure));
    let [baseline, candidate] = [0, 1].map(|side| {
        let good = runs[side].iter().filter(|run| run.is_good() && faults[side].is_none());
        let runs: Vec<_> =
            good.filter_map(|run| measures::read(measure, &run.report.summary).value()).collect();
        Estimate {
            value: estimate::geometric_mean(&runs),
            interval: estimate::interval(&runs),
            runs,
        }
    });
    let ratio = candidate.value.zip(baseline.value).map(|(new, old)| tidy(new / old));
    let queries = runs.iter().flatten().map(|run| &run.cell().scoring.queries);
    let is_like = distinct(queries.filter(|queries| !queries.is_empty())).len() < 2;
    let ratio = ratio.filter(|ratio| ratio.is_finite() && is_like);
    let interval = estimate::ratio_interval(&candidate.runs, &baseline.runs).filter(|_| is_like);
    let lower_is_better = measures::is_better_low(measure);
    let (outcome, conclusion) = match (faults, interval) {
        ([Some(why), _], _) => (Outcome::NoClaim, format!("no claim: in the baseline {why}")),
        ([_, Some(why)], _) => (Outcome::Broken, format!("broken: {why}")),
        _ if !is_like => (Outcome::NoClaim, "no claim: they ran different queries".into()),
        _ if ratio.is_none() => (Outcome::NoClaim, "no claim: the baseline is zero".into()),
        (_, None) => (Outcome::Indicative, "indicative: too few runs that vary".into()),
        (_, Some((low, high))) if low <= 1.0 && high >= 1.0 => {
            (Outcome::Inconclusive, "inconclusive".into())
        }
        (_, Some((low, _))) if (low > 1.0) != lower_is_better => (Outcome::Faster, "faster".into()),
        _ => (Outcome::Slower, "slower".into()),
    };
    let unit = measures::names(measure)[2].into();
    ComparisonRow {
        contender,
        workload,
        load,
        measure,
        unit,
        lower_is_better,
        baseline,
        candidate,
        ratio,
        interval,
        outcome,
        conclusion,
    }
}
