//! Turns ticks into the points of a run's panels, as they arrive.

use std::collections::{BTreeMap, HashMap};

use dbdyno_model::{
    Mark, Panel, PanelLine, PanelTopic, Run, Setup, Tick, TickSource, TimelineUpdate,
};

use crate::{
    Tally,
    panels::{self, PanelKind, Values},
    tally::Sum,
};

/// A longer silence between two samples is drawn as a gap.
const LONGEST_STEP_SECONDS: f64 = 2.5;
/// How long a second stays open to the ticks of other load machines.
const OPEN_SECONDS: usize = 60;

pub struct Timeline {
    tally: Tally,
    /// The load's panels first, then each machine's. Points wait here until the next update.
    panels: BTreeMap<(Option<String>, PanelTopic), Panel>,
    open_seconds: BTreeMap<u64, Sum>,
    last_sampled: HashMap<String, f64>,
    marks: Vec<Mark>,
}

impl Timeline {
    pub fn new(run: &Run, setup: &Setup) -> Self {
        Self {
            tally: Tally::new(run, setup),
            panels: panels::OF_LOAD
                .iter()
                .map(|kind| ((None, kind.topic), kind.empty_panel(None)))
                .collect(),
            open_seconds: BTreeMap::new(),
            last_sampled: HashMap::new(),
            marks: Vec::new(),
        }
    }

    /// Returns false for a tick that was already added.
    pub fn add(&mut self, tick: &Tick) -> bool {
        let is_new = self.tally.add(tick);
        let time = tick.end_ms as f64 / 1e3;
        match &tick.source {
            _ if !is_new => {}
            TickSource::Load(_) => self.add_load(tick, time),
            TickSource::Machine(machine) => self.add_machine(machine, tick, time),
        }
        is_new
    }

    /// The points added since the last update.
    pub fn take_update(&mut self) -> TimelineUpdate {
        let drain = |panel: &mut Panel| {
            let update = panel.clone();
            panel.lines.iter_mut().for_each(|line| line.points = Vec::new());
            update
        };
        TimelineUpdate {
            panels: self.panels.values_mut().map(drain).collect(),
            marks: self.marks.clone(),
            summary: self.tally.summary(),
        }
    }

    fn add_load(&mut self, tick: &Tick, time: f64) {
        let seconds = f64::from(tick.span_ms) / 1e3;
        let sum = self.open_seconds.entry(tick.sequence).or_default();
        tick.operations.values().for_each(|operation| sum.add(operation));
        let totals = sum.totals(seconds);
        if self.open_seconds.len() > OPEN_SECONDS {
            self.open_seconds.pop_first();
        }
        for kind in &panels::OF_LOAD {
            let values = kind.load_values(&totals, seconds);
            let missing = values.is_empty().then(|| "No transaction completed.".to_owned());
            self.plot(kind, None, time, values).missing = missing;
        }

        let Some(outage) = &tick.outage else { return };
        match self.marks.last_mut().filter(|mark| mark.to_seconds >= time - seconds) {
            Some(mark) => mark.to_seconds = mark.to_seconds.max(time),
            None => self.marks.push(Mark {
                id: format!("outage-{}", tick.sequence),
                from_seconds: time - seconds,
                to_seconds: time,
                label: "Outage".into(),
                detail: format!(
                    "Clients lost their connections: {}.",
                    outage.cause.trim_end_matches('.')
                ),
            }),
        }
    }

    fn add_machine(&mut self, machine: &str, tick: &Tick, time: f64) {
        let previous = self.last_sampled.insert(machine.into(), time);
        let silence = previous.filter(|previous| time - previous > LONGEST_STEP_SECONDS);
        for kind in &panels::OF_MACHINE {
            if let Some(previous) = silence {
                self.plot(kind, Some(machine), previous + 1.0, Values::new());
            }
            let values = kind.machine_values(&tick.samples);
            let excuse = tick
                .missing
                .iter()
                .find(|missing| values.is_empty() && kind.series.starts_with(&missing.prefix));
            self.plot(kind, Some(machine), time, values).missing =
                excuse.map(|missing| missing.reason.clone());
        }
    }

    /// A known line that has no value now gets a gap.
    fn plot(
        &mut self,
        kind: &PanelKind,
        machine: Option<&str>,
        time: f64,
        mut values: Values,
    ) -> &mut Panel {
        let panel = self
            .panels
            .entry((machine.map(str::to_owned), kind.topic))
            .or_insert_with(|| kind.empty_panel(machine));
        for line in &mut panel.lines {
            let value = values
                .iter()
                .position(|(label, _)| *label == line.label)
                .map(|index| values.remove(index).1);
            let place = line.points.partition_point(|(earlier, _)| *earlier < time);
            match line.points.get_mut(place).filter(|(same, _)| *same == time) {
                Some(point) => point.1 = value,
                None => line.points.insert(place, (time, value)),
            }
        }
        panel.lines.extend(
            values
                .into_iter()
                .map(|(label, value)| PanelLine { label, points: vec![(time, Some(value))] }),
        );
        panel
    }
}
