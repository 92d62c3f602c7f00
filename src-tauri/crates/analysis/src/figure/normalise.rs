//! Values as a percentage of a baseline, for each core, or for their price.

use dbdyno_model::{
    ChartKind, Divisor, FigurePoint, FigureShape, Measure, Normalisation, Normalisation::*, Price,
    Problem, Result, Scalar,
};

use super::{Brief, Drawing, FigureRun, footer::target, measures, words::listed};
use crate::{distinct, estimate, number, scores::working_cores, subject::Subject, tidy};

pub(super) fn offered(chart: ChartKind, measure: Measure) -> Vec<Normalisation> {
    let mut all = match chart {
        ChartKind::Sweep | ChartKind::Table => vec![PercentOfOwn, PercentOfLine, PerCore, PerCost],
        ChartKind::Peaks => vec![PercentOfLine, PerCore, PerCost],
        ChartKind::Types | ChartKind::Queries => vec![PercentOfLine],
        _ => Vec::new(),
    };
    all.retain(|it| measures::is_throughput(measure) || !matches!(it, PerCore | PerCost));
    all
}

/// As in QPH: those of the machines that take load, within any cap.
pub(super) fn cores(run: &FigureRun<'_>, brief: &Brief<'_>) -> Option<f64> {
    typed_cores(run, brief).or_else(|| own_cores(run))
}

pub(super) fn typed_cores(run: &FigureRun<'_>, brief: &Brief<'_>) -> Option<f64> {
    let given = brief.spec.cores.get(brief.names.contender(&run.cell().contender));
    given.copied().filter(|cores| *cores > 0.0)
}

pub(super) fn own_cores(run: &FigureRun<'_>) -> Option<f64> {
    match &run.report.run.origin {
        Some(origin) => origin.cores,
        None => working_cores(run.cell(), &Subject::new(&run.report.run, run.setup)),
    }
}

fn price(run: &FigureRun<'_>, brief: &Brief<'_>) -> Option<Price> {
    let given = brief.spec.prices.get(brief.names.contender(&run.cell().contender));
    given.cloned().or_else(|| own_price(run))
}

/// That of all of its target's machines, standbys too. Without one of them there is none.
pub(super) fn own_price(run: &FigureRun<'_>) -> Option<Price> {
    let machines = distinct(&target(run)?.machines).into_iter();
    let prices: Option<Vec<_>> =
        machines.map(|name| run.setup.machines.get(name)?.price.as_ref()).collect();
    let prices = prices?;
    let [currency] = distinct(prices.iter().map(|it| &it.currency))[..] else { return None };
    Some(Price { per_year: prices.iter().map(|it| it.per_year).sum(), currency: currency.clone() })
}

pub(super) fn thousands_a_year(run: &FigureRun<'_>, brief: &Brief<'_>) -> Option<f64> {
    Some(price(run, brief)?.per_year / 1e3)
}

/// Relabels the plots, and says what they were divided by. Percentages are worked out here.
pub(super) fn apply(drawing: &mut Drawing<'_>, brief: &mut Brief<'_>) -> Result<()> {
    let [name, quantity, _] = measures::names(brief.measure);
    let is_qph = brief.choices.measure == Some(Measure::QphPerCore);
    if is_qph || brief.choices.normalise == Some(PerCore) {
        let spell = |it: &Divisor| it.cores.map(|cores| cores.to_string());
        divide(drawing, brief, ["Cores", "The number of cores is not known"], spell);
    }
    let quantity = match brief.choices.normalise {
        None => return Ok(()),
        Some(PercentOfOwn) => format!("{name}, % of each line's own at {}", of_own(drawing, brief)),
        Some(PercentOfLine) => format!("{name}, % of {}", of_line(drawing, brief)),
        Some(PerCore) => format!("{quantity}, per core"),
        Some(PerCost) => {
            let prices = brief.runs.iter().filter_map(|run| price(run, brief));
            let currency = match distinct(prices.map(|it| it.currency)).as_slice() {
                [] => String::new(),
                [only] => format!(" {only}"),
                several => {
                    let message = format!("The prices are in {}.", several.join(" and "));
                    return Err(Problem::invalid(message).advise("Give them in one currency."));
                }
            };
            let spell = |it: &Divisor| {
                it.price.as_ref().map(|it| format!("{} {}", number(it.per_year), it.currency))
            };
            divide(drawing, brief, ["Yearly price", "The price is not known"], spell);
            format!("{quantity}, per 1,000{currency} a year")
        }
    };
    for plot in &mut drawing.plots {
        plot.y_label = measures::directed(&quantity, brief.measure);
    }
    Ok(())
}

fn divide(
    drawing: &mut Drawing<'_>,
    brief: &mut Brief<'_>,
    [heading, lack]: [&str; 2],
    spell: impl Fn(&Divisor) -> Option<String>,
) {
    let divisors = distinct(brief.runs.iter().map(|run| {
        let (cores, price) = (cores(run, brief), price(run, brief));
        Divisor { contender: run.cell().contender.clone(), cores, price }
    }));
    let values = distinct(divisors.iter().map(&spell));
    let known = values.iter().flatten().map(|value| {
        let own = divisors.iter().filter(|it| spell(it).as_ref() == Some(value));
        let names = listed(&Vec::from_iter(own.map(|it| it.contender.as_str())));
        if values.len() == 1 { value.clone() } else { format!("{names} = {value}") }
    });
    let unknown = divisors.iter().filter(|it| spell(it).is_none()).map(|it| it.contender.clone());
    let sentence = |heading: &str, list: Vec<String>| {
        (!list.is_empty()).then(|| format!("{heading}: {}.", list.join("; ")))
    };
    drawing.conditions.extend(sentence(heading, known.collect()));
    drawing.caveats.extend(sentence(lack, unknown.collect()));
    for divisor in divisors {
        let contender = brief.names.contender(&divisor.contender).to_owned();
        if brief.choices.divisors.iter().all(|it| it.contender != contender) {
            brief.choices.divisors.push(Divisor { contender, ..divisor });
        }
    }
}

fn choose(baselines: Vec<String>, brief: &mut Brief<'_>) -> String {
    let asked = brief.spec.baseline.clone().filter(|it| baselines.contains(it));
    let baseline = asked.or_else(|| baselines.first().cloned()).unwrap_or_default();
    (brief.choices.baseline, brief.choices.baselines) = (Some(baseline.clone()), baselines);
    baseline
}

/// Gives the baseline's place in words.
fn of_own(drawing: &mut Drawing<'_>, brief: &mut Brief<'_>) -> String {
    let places = drawing.axis.places(&super::cells_of(&brief.runs));
    let baseline = choose(places.iter().map(Scalar::to_string).collect(), brief);
    let mut lacking = Vec::new();
    for line in drawing.plots.iter_mut().flat_map(|plot| &mut plot.lines) {
        let base = line.points.iter().find(|point| point.place == baseline).cloned();
        for point in &mut line.points {
            let is_base = point.place == baseline;
            if !as_percent(point, base.as_ref(), is_base, brief) {
                lacking.push(line.label.clone());
            }
        }
    }
    explain(drawing, lacking);
    let place = places.iter().find(|place| place.to_string() == baseline);
    place.map(|place| drawing.axis.phrase(place)).unwrap_or_default()
}

/// Gives the baseline's label.
fn of_line(drawing: &mut Drawing<'_>, brief: &mut Brief<'_>) -> String {
    let lines = || drawing.plots.iter().flat_map(|plot| &plot.lines);
    let baseline = choose(distinct(lines().map(|line| line.key.clone())), brief);
    let label = lines().find(|line| line.key == baseline).map(|line| line.label.clone());
    let mut lacking = Vec::new();
    for plot in &mut drawing.plots {
        let base = plot.lines.iter().find(|line| line.key == baseline);
        let base = base.map(|line| line.points.clone()).unwrap_or_default();
        let is_bar = plot.shape == FigureShape::Bars;
        for line in &mut plot.lines {
            for point in &mut line.points {
                let base = base.iter().find(|it| is_bar || it.place == point.place);
                if !as_percent(point, base, line.key == baseline, brief) {
                    lacking.push(line.label.clone());
                }
            }
        }
    }
    explain(drawing, lacking);
    label.unwrap_or_default()
}

fn explain(drawing: &mut Drawing<'_>, lacking: Vec<String>) {
    let mut points = drawing.plots.iter().flat_map(|it| &it.lines).flat_map(|it| &it.points);
    if points.any(|point| point.interval.is_some()) {
        let welch = "The interval of a percentage is Welch's, and includes the baseline's own.";
        drawing.conditions.push(welch.into());
    }
    if !lacking.is_empty() {
        let lines = distinct(lacking).join(", ");
        drawing.caveats.push(format!("Some points have no baseline to be compared with: {lines}."));
    }
}

/// Returns false if a value was lost for want of a baseline.
fn as_percent(
    point: &mut FigurePoint,
    base: Option<&FigurePoint>,
    is_base: bool,
    brief: &Brief<'_>,
) -> bool {
    let Some((base, whole)) = base.and_then(|it| Some((it, it.y.filter(|y| *y > 0.0)?))) else {
        let had_value = point.y.take().is_some();
        point.interval = None;
        point.runs.clear();
        if had_value {
            point.failure = Some(brief.words().of("no baseline"));
        }
        return !had_value;
    };
    let has_interval = !is_base && point.interval.is_some() && base.interval.is_some();
    let interval = estimate::ratio_interval(&point.runs, &base.runs).filter(|_| has_interval);
    point.interval = interval.map(|(low, high)| (tidy(100.0 * low), tidy(100.0 * high)));
    for value in point.y.iter_mut().chain(&mut point.runs) {
        *value = tidy(100.0 * *value / whole);
    }
    true
}
