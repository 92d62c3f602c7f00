//! Fewer points for a stretch of a panel. Each one that is kept is a real second, and no spike or
//! gap is lost.

use std::ops::Range;

use dbdyno_model::{PageLines, PanelLine, PanelTopic, Point, series::WAIT_CLASSES};

/// Steps are counted from the start of the run, so that one that is a multiple of this keeps the
/// same points of the coarse lines as of the fine ones.
const COARSE_STEP_SECONDS: f64 = 30.0;
/// Of a stack's height.
const NOTABLE_SHARE: f64 = 0.25;

pub struct Stretch {
    /// With a step to spare on each side, so that lines reach the edges.
    pub seconds: Range<f64>,
    /// Absent where every point is kept.
    pub step_seconds: Option<f64>,
}

impl Stretch {
    /// In about that many steps. Without `steps`, every point is kept.
    pub fn new(from: f64, to: f64, steps: Option<u32>) -> Self {
        let step = steps.map_or(1.0, |steps| ((to - from) / f64::from(steps.max(1))).ceil());
        let step_seconds = match step {
            COARSE_STEP_SECONDS.. => {
                Some((step / COARSE_STEP_SECONDS).ceil() * COARSE_STEP_SECONDS)
            }
            3.0.. => Some(step),
            _ => None,
        };
        let step = step_seconds.unwrap_or(2.0);
        let edge = |seconds: f64, further: f64| ((seconds / step).floor() + further) * step;
        Self { seconds: edge(from, -1.0)..edge(to, 2.0), step_seconds }
    }

    /// Whether pages' coarse lines will do.
    pub fn is_coarse(&self) -> bool {
        self.step_seconds >= Some(COARSE_STEP_SECONDS)
    }

    /// `pages` are of one panel, in the order in which they were turned.
    pub fn of(&self, pages: Vec<PageLines>) -> Vec<PanelLine> {
        PageLines::joined(pages).map_or_else(Vec::new, |page| self.of_page(&page))
    }

    pub fn of_page(&self, PageLines { topic, lines }: &PageLines) -> Vec<PanelLine> {
        let parts = Vec::from_iter(lines.iter().map(|line| Part::from(line).within(&self.seconds)));
        match self.step_seconds {
            Some(step) => thin(&parts, *topic, step, Some(NOTABLE_SHARE)),
            None => parts.iter().map(|part| part.with(part.points.into())).collect(),
        }
    }
}

/// Some of a line's points, borrowed so that a zoom copies only those that it keeps.
struct Part<'a> {
    label: &'a str,
    points: &'a [Point],
}

impl<'a> From<&'a PanelLine> for Part<'a> {
    fn from(PanelLine { label, points }: &'a PanelLine) -> Self {
        Self { label, points }
    }
}

impl Part<'_> {
    fn within(self, seconds: &Range<f64>) -> Self {
        let rest = &self.points[self.points.partition_point(|point| point.0 < seconds.start)..];
        Self { points: &rest[..rest.partition_point(|point| point.0 < seconds.end)], ..self }
    }

    fn with(&self, points: Vec<Point>) -> PanelLine {
        PanelLine { label: self.label.into(), points }
    }

    /// With the idle clients, every second's sessions would add up to the same.
    fn is_idle(&self) -> bool {
        WAIT_CLASSES.last() == Some(&self.label)
    }
}

/// It keeps every layer's peak, since which of them stand out depends on the final step.
pub(super) fn coarse(PageLines { topic, lines }: &PageLines) -> PageLines {
    let parts = Vec::from_iter(lines.iter().map(Part::from));
    PageLines { topic: *topic, lines: thin(&parts, *topic, COARSE_STEP_SECONDS, None) }
}

fn thin(lines: &[Part], topic: PanelTopic, step: f64, notable: Option<f64>) -> Vec<PanelLine> {
    let shared = topic.is_stacked().then(|| times_of_stack(lines, step, notable));
    let of_line = |line: &Part| {
        line.with(match &shared {
            Some(times) => times.iter().filter_map(|at| point_at(line.points, *at)).collect(),
            None => steps(line.points, step).flat_map(extremes).collect(),
        })
    };
    lines.iter().map(of_line).collect()
}

/// Stacked lines must keep the same times: the extremes of their total, and the peak of any layer
/// that is higher there by the share `notable` of the stack. A storm of locks need not change the
/// total at all.
fn times_of_stack(lines: &[Part], step: f64, notable: Option<f64>) -> Vec<f64> {
    let (totals, mut times) = (totals_of(lines), Vec::new());
    for totals in steps(&totals, step) {
        let of_total = Vec::from_iter(extremes(totals).map(|point| point.0));
        let top = highest(totals).and_then(|point| point.1).unwrap_or(0.0);
        let (first, last) = (totals[0].0, totals[totals.len() - 1].0);
        for line in lines.iter().filter(|line| !line.is_idle()) {
            let from = line.points.partition_point(|point| point.0 < first);
            let to = line.points.partition_point(|point| point.0 <= last);
            let own = &line.points[from..to];
            let Some((seconds, Some(peak))) = highest(own) else { continue };
            let shown = of_total.iter().filter_map(|it| point_at(own, *it)?.1).fold(0.0, f64::max);
            if peak > 0.0 && notable.is_none_or(|share| peak - shown > share * top) {
                times.push(seconds);
            }
        }
        times.extend(of_total);
    }
    times.sort_by(f64::total_cmp);
    times.dedup();
    times
}

pub(crate) fn totals(lines: &[PanelLine]) -> Vec<Point> {
    totals_of(&Vec::from_iter(lines.iter().map(Part::from)))
}

fn totals_of(lines: &[Part]) -> Vec<Point> {
    // The longest line nearly always has every time, so that none is left to insert.
    let longest = lines.iter().map(|line| line.points).max_by_key(|points| points.len());
    let mut totals: Vec<Point> = longest.into_iter().flatten().map(|it| (it.0, None)).collect();
    for line in lines {
        let (weight, mut place) = (f64::from(!line.is_idle()), 0);
        for &(seconds, value) in line.points {
            place += totals[place..].iter().take_while(|total| total.0 < seconds).count();
            if totals.get(place).is_none_or(|total| total.0 != seconds) {
                totals.insert(place, (seconds, None));
            }
            let (_, total) = &mut totals[place];
            *total = value.map(|value| total.unwrap_or(0.0) + weight * value).or(*total);
        }
    }
    totals
}

fn point_at(points: &[Point], seconds: f64) -> Option<Point> {
    points.binary_search_by(|own| own.0.total_cmp(&seconds)).ok().map(|place| points[place])
}

fn steps(mut points: &[Point], step: f64) -> impl Iterator<Item = &[Point]> {
    std::iter::from_fn(move || {
        let next = (points.first()?.0 / step).floor() + 1.0;
        points.split_off(..points.partition_point(|point| point.0 / step < next).max(1))
    })
}

/// The first of the lowest points and of the highest. The first gap and the last, since a silent
/// machine leaves one gap, however long it is silent.
fn extremes(points: &[Point]) -> impl Iterator<Item = Point> {
    let all = || points.iter().copied();
    let values = all().filter(|point| point.1.is_some());
    let lowest = values.reduce(|low, point| if point.1 < low.1 { point } else { low });
    let gaps = || all().filter(|point| point.1.is_none());
    let chosen = [lowest, highest(points), gaps().next(), gaps().next_back()];
    all().filter(move |point| chosen.contains(&Some(*point)))
}

fn highest(points: &[Point]) -> Option<Point> {
    let height = |point: &Point| point.1.unwrap_or(f64::NEG_INFINITY);
    let peak = points.iter().map(height).fold(f64::NEG_INFINITY, f64::max);
    points.iter().copied().find(|point| point.1 == Some(peak))
}

#[cfg(test)]
mod tests {
    use super::*;

    const SECONDS: u32 = 43_200;

    #[test]
    fn a_second_outage_in_one_step_still_breaks_the_line() {
        let points = [(1.0, Some(2.0)), (2.0, None), (3.0, Some(9.0)), (4.0, None)];
        assert_eq!(Vec::from_iter(extremes(&points)), points);
    }

    type Line = (&'static str, fn(u32) -> Option<f64>);

    /// As pages of five minutes, whose edges are not those of the steps.
    fn pages(topic: PanelTopic, lines: &[Line]) -> Vec<PageLines> {
        let page = |seconds: &[u32]| {
            let line = |(label, value): &Line| PanelLine {
                label: (*label).into(),
                points: seconds.iter().map(|at| (f64::from(*at), value(*at))).collect(),
            };
            PageLines { topic, lines: lines.iter().map(line).collect() }
        };
        Vec::from_iter(1..=SECONDS).chunks(299).map(page).collect()
    }

    /// From the coarse lines, which must give what the fine ones do.
    fn overview(pages: Vec<PageLines>) -> Vec<PanelLine> {
        let stretch = Stretch::new(0.0, SECONDS.into(), Some(150));
        let thinned = stretch.of(pages.iter().map(coarse).collect());
        assert_eq!(thinned, stretch.of(pages));
        assert!(thinned.iter().all(|line| line.points.len() <= 310));
        thinned
    }

    #[test]
    fn twelve_hours_keep_a_spike_a_dip_and_a_gap_of_one_second_and_invent_nothing() {
        let tps = |second: u32| match second {
            777 => Some(900.0),
            20_001 => Some(0.0),
            30_002 => None,
            _ => Some(f64::from(100 + second * 7919 % 41)),
        };
        let points = overview(pages(PanelTopic::Throughput, &[("TPS", tps)])).remove(0).points;
        for odd in [(777.0, Some(900.0)), (20_001.0, Some(0.0)), (30_002.0, None)] {
            assert!(points.contains(&odd), "{odd:?}");
        }
        assert!(points.iter().all(|(seconds, value)| *value == tps(*seconds as u32)));
    }

    #[test]
    fn a_stack_keeps_a_spike_of_one_layer_that_leaves_its_total_alone() {
        fn locked(second: u32) -> Option<f64> {
            Some(if second == 5001 { 50.0 } else { f64::from(second % 3) })
        }
        let on_cpu = |second: u32| Some(f64::from(55 + second % 7) - locked(second)?);
        let lines = overview(pages(PanelTopic::Waits, &[("cpu", on_cpu), ("lock", locked)]));
        assert!(lines[1].points.contains(&(5001.0, Some(50.0))));
        let times = |line: &PanelLine| Vec::from_iter(line.points.iter().map(|point| point.0));
        assert_eq!(times(&lines[0]), times(&lines[1]));
    }

    #[test]
    fn a_total_has_each_time_that_any_line_has() {
        let line = |points: &[Point]| PanelLine { label: "cpu".into(), points: points.into() };
        let lines = [
            line(&[(1.0, Some(1.0)), (4.0, Some(2.0)), (6.0, None)]),
            line(&[(2.0, Some(10.0)), (3.0, None), (4.0, Some(20.0)), (5.0, Some(30.0))]),
        ];
        let (times, sums): (Vec<_>, Vec<_>) = totals(&lines).into_iter().unzip();
        assert_eq!(times, [1.0, 2.0, 3.0, 4.0, 5.0, 6.0]);
        assert_eq!(sums, [Some(1.0), Some(10.0), None, Some(22.0), Some(30.0), None]);
    }
}
