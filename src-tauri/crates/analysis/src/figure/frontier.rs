//! The best pairs of transactional and analytical throughput.

use dbdyno_model::{FigureDot, FigureLine, FigurePoint, Measure};

use super::{FigureRun, Line, axis::mix, measures::read};
use crate::{distinct, estimate::geometric_mean};

/// The front goes through the centres of repeats. Through single runs it would follow the luckiest.
pub(super) fn draw(line: &Line<'_>, transactional: Measure) -> FigureLine {
    let dot = |run: &&FigureRun<'_>| {
        // A group without clients has done nothing, which is a zero and not a gap.
        let throughput = |measure, has_clients: bool| match has_clients {
            true => read(measure, &run.report.summary).value(),
            false => Some(0.0),
        };
        Some(FigureDot {
            x: throughput(transactional, run.cell().has_transactions())?,
            y: throughput(Measure::QueriesPerHour, run.cell().has_analytics())?,
            mix: mix(run.cell()),
        })
    };
    let dots: Vec<_> = line.runs.iter().filter(|run| run.is_good()).filter_map(dot).collect();
    let centre = |mix: &String| {
        let (xs, ys): (Vec<_>, Vec<_>) =
            dots.iter().filter(|dot| dot.mix == *mix).map(|dot| (dot.x, dot.y)).unzip();
        Some(FigurePoint {
            x: geometric_mean(&xs)?,
            y: geometric_mean(&ys),
            runs: ys,
            mix: Some(mix.clone()),
            ..FigurePoint::default()
        })
    };
    let centres = distinct(dots.iter().map(|dot| &dot.mix)).into_iter().filter_map(centre);
    FigureLine { label: line.label.clone(), points: pareto(centres.collect()), dots }
}

/// The points that no other matches in one throughput and beats in the other, by rising x.
fn pareto(mut points: Vec<FigurePoint>) -> Vec<FigurePoint> {
    let height = |point: &FigurePoint| point.y.unwrap_or_default();
    points.sort_by(|a, b| b.x.total_cmp(&a.x).then(height(b).total_cmp(&height(a))));
    let mut highest = f64::NEG_INFINITY;
    points.retain(|point| {
        let is_higher = height(point) > highest;
        highest = highest.max(height(point));
        is_higher
    });
    points.reverse();
    points
}
