//! A run's series over time, for whatever needs to look back.

mod past;
mod track;
mod wanted;

use std::{
    collections::{BTreeSet, HashMap},
    ops::Range,
};

use dbdyno_model::{
    Cell, HistogramBuilder, NodeRecord, OperationTick, Scoring, Series, Tick, TickSource,
};

use track::{BLOCK_SECONDS, Track, blocks_of, places_in};

/// Of the load, over all its machines, without analytical queries.
pub(crate) const TPS: &str = "tps";
pub(crate) const QPS: &str = "qps";
/// The time that clients spent in transactions that completed, in milliseconds.
pub(crate) const LATENCY_SUM_MS: &str = "latency_sum";
/// Under a rate.
pub(crate) const OFFERED: &str = "offered";
pub(crate) const BACKLOG: &str = "backlog";
pub(crate) const P99_MS: &str = "p99";
/// Under 1 for the last second of a run that ends by its work.
pub(crate) const SPAN_SECONDS: &str = "span";
/// How many clients had lost their connections.
pub(crate) const CUT_OFF: &str = "cut_off";

pub(crate) struct Tracks {
    /// By source and name: each set of labels.
    tracks: HashMap<TickSource, HashMap<String, Vec<(Series, Track)>>>,
    /// The first reason given for each absent prefix.
    reasons: HashMap<(TickSource, String), String>,
    scoring: Scoring,
    primary: NodeRecord,
    /// Added to every second, so that a block begins where the warm-up ends.
    shift: usize,
    /// How many seconds the load has delivered.
    pub seconds: usize,
}

/// One source over some seconds.
#[derive(Clone)]
pub(crate) struct View<'a> {
    tracks: &'a Tracks,
    source: TickSource,
    pub range: Range<usize>,
}

/// One for each second. They are gone through again rather than held, since a run may be long.
pub(crate) trait Values: Iterator<Item = Option<f64>> + Clone {}

impl<T: Iterator<Item = Option<f64>> + Clone> Values for T {}

pub(crate) fn all_load() -> TickSource {
    TickSource::Load(String::new())
}

impl Tracks {
    pub fn new(cell: &Cell, primary: &NodeRecord) -> Self {
        let warmup = cell.warmup_seconds as usize;
        Self {
            tracks: HashMap::new(),
            reasons: HashMap::new(),
            scoring: cell.scoring.clone(),
            primary: primary.clone(),
            shift: warmup.next_multiple_of(BLOCK_SECONDS) - warmup,
            seconds: 0,
        }
    }

    pub fn add(&mut self, tick: &Tick) {
        // An engine is asked just before each whole second, and a busy one answers just after it.
        let grace = if matches!(tick.source, TickSource::Engine(_)) { 400 } else { 1 };
        let second = tick.end_ms.saturating_sub(grace) as usize / 1000;
        for sample in &tick.samples {
            if wanted::is_read(&tick.source, &sample.series.name, &self.primary) {
                self.update(&tick.source, &sample.series, second, |_| sample.value as f32);
            }
        }
        for missing in &tick.missing {
            let key = (tick.source.clone(), missing.prefix.clone());
            self.reasons.entry(key).or_insert_with(|| missing.reason.clone());
        }
    }

    /// Takes every load machine's tick of one second.
    pub fn add_load(&mut self, ticks: &[Tick]) {
        let Some(tick) = ticks.first() else { return };
        let second = tick.end_ms.saturating_sub(1) as usize / 1000;
        self.seconds = self.seconds.max(second + 1);
        let operations: Vec<_> = (ticks.iter().flat_map(|tick| &tick.operations))
            .filter_map(|(name, operation)| (!self.scoring.is_query(name)).then_some(operation))
            .collect();
        let total = |of: fn(&OperationTick) -> f64| operations.iter().copied().map(of).sum::<f64>();
        let unlabelled = |name: &str| Series { name: name.into(), labels: Default::default() };
        let demand = ticks
            .iter()
            .filter_map(|tick| tick.demand)
            .flat_map(|it| [(OFFERED, it.offered), (BACKLOG, it.backlog)]);
        let busy_ms = |it: &OperationTick| {
            let times = if it.service.is_empty() { &it.latency } else { &it.service };
            times.sum_ns as f64 / 1e6
        };
        let counts = [
            (TPS, total(|it| it.transactions as f64)),
            (QPS, total(|it| it.statements.queries as f64)),
            (LATENCY_SUM_MS, total(busy_ms)),
        ];
        for (name, amount) in
            counts.into_iter().chain(demand.map(|(name, count)| (name, count as f64)))
        {
            let rate = (amount * 1000.0 / f64::from(tick.span_ms)) as f32;
            self.update(&all_load(), &unlabelled(name), second, |old| old.max(0.0) + rate);
        }
        let mut latency = HistogramBuilder::default();
        operations.iter().for_each(|operation| latency.merge(&operation.latency));
        let p99 = latency.quantile_ns(0.99).map(|nanos| (P99_MS, nanos as f32 / 1e6));
        let cut_off = ticks.iter().filter_map(|tick| Some(tick.outage.as_ref()?.clients));
        let cut_off = cut_off.reduce(|a, b| a + b).map(|clients| (CUT_OFF, clients as f32));
        let span = Some((SPAN_SECONDS, tick.span_ms as f32 / 1e3));
        for (name, value) in [p99, cut_off, span].into_iter().flatten() {
            self.update(&all_load(), &unlabelled(name), second, |old| old.max(value));
        }
    }

    pub fn view(&self, source: TickSource, range: Range<usize>) -> View<'_> {
        View { tracks: self, source, range }
    }

    pub fn sources(&self) -> BTreeSet<&TickSource> {
        self.tracks.keys().collect()
    }

    fn update(
        &mut self,
        source: &TickSource,
        series: &Series,
        second: usize,
        change: impl FnOnce(f32) -> f32,
    ) {
        let of_name =
            self.tracks.entry(source.clone()).or_default().entry(series.name.clone()).or_default();
        let place = of_name.iter().position(|(known, _)| known == series).unwrap_or_else(|| {
            of_name.push((series.clone(), Track::new(wanted::is_read_by_the_second(series))));
            of_name.len() - 1
        });
        of_name[place].1.update(second + self.shift, change);
    }
}

impl<'a> View<'a> {
    /// `after` counts from its own first second.
    pub fn part(&self, after: usize, seconds: usize) -> Self {
        let start = self.range.start + after;
        Self { range: start..start + seconds, ..self.clone() }
    }

    /// For each second, the sum of the series that have these labels. Unless they are read by the
    /// second, old values are evened out, and only their gaps are exact.
    pub fn values(&self, name: &str, labels: &[(&str, &str)]) -> impl Values + use<'a> {
        let tracks = Vec::from_iter(self.matching(name, labels).map(|(_, track)| track));
        let range = self.shifted();
        blocks_of(&range).flat_map(move |block| {
            let mut sums = [None; BLOCK_SECONDS];
            for track in &tracks {
                for (sum, value) in sums.iter_mut().zip(track.values(block)) {
                    *sum = value.map(|value| sum.unwrap_or(0.0) + value).or(*sum);
                }
            }
            places_in(block, &range).map(move |place| sums[place])
        })
    }

    pub fn sum(&self, name: &str, labels: &[(&str, &str)]) -> f64 {
        self.total(name, labels).0
    }

    /// Of the seconds that have a value.
    pub fn mean(&self, name: &str, labels: &[(&str, &str)]) -> Option<f64> {
        let (sum, seconds) = self.total(name, labels);
        (seconds > 0).then(|| sum / seconds as f64)
    }

    pub fn median(&self, name: &str, labels: &[(&str, &str)]) -> Option<f64> {
        median(self.values(name, labels).flatten())
    }

    pub fn count(&self, name: &str) -> usize {
        self.total(name, &[]).1
    }

    /// The values of the label `key`, in the order in which they first came.
    pub fn labels(&self, name: &str, labels: &[(&str, &str)], key: &str) -> Vec<&'a str> {
        crate::distinct(
            self.matching(name, labels)
                .filter_map(|(series, _)| series.labels.get(key))
                .map(String::as_str),
        )
    }

    pub fn why_missing(&self, prefix: &str) -> Option<String> {
        self.tracks.reasons.get(&(self.source.clone(), prefix.into())).cloned()
    }

    /// The sum of all values, and the number of seconds that have any.
    fn total(&self, name: &str, labels: &[(&str, &str)]) -> (f64, usize) {
        let (tracks, range) = (Vec::from_iter(self.matching(name, labels)), self.shifted());
        let (mut sum, mut seconds) = (0.0, 0);
        for block in blocks_of(&range) {
            let mut any = 0u64;
            for part in tracks.iter().map(|(_, track)| track.part(block, &range)) {
                any |= part.present;
                sum += part.sum;
            }
            seconds += any.count_ones() as usize;
        }
        (sum, seconds)
    }

    fn shifted(&self) -> Range<usize> {
        self.range.start + self.tracks.shift..self.range.end + self.tracks.shift
    }

    fn matching(
        &self,
        name: &str,
        labels: &[(&str, &str)],
    ) -> impl Iterator<Item = &'a (Series, Track)> {
        let of_name = self.tracks.tracks.get(&self.source).and_then(|tracks| tracks.get(name));
        of_name.into_iter().flatten().filter(|(series, _)| {
            labels
                .iter()
                .all(|(key, value)| series.labels.get(*key).is_some_and(|own| own == value))
        })
    }
}

pub(crate) fn mean(values: impl IntoIterator<Item = f64>) -> Option<f64> {
    let (sum, count) =
        values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    (count > 0.0).then(|| sum / count)
}

/// Of a track's values, which lose nothing as `f32`.
pub(crate) fn median(values: impl Iterator<Item = f64> + Clone) -> Option<f64> {
    let mut all = Vec::with_capacity(values.clone().count());
    all.extend(values.map(|value| value as f32));
    let middle = all.len().checked_sub(1)? / 2;
    Some((*all.select_nth_unstable_by(middle, f32::total_cmp).1).into())
}
