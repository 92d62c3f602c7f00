//! The figures of a run that sysbench or pgbench drove. Its ticks hold counts and no histogram, so
//! the rest is what the tool reports, or is absent with the reason.

use std::collections::BTreeMap;

use dbdyno_model::{
    Cell, Driver, Latency, PanelTopic, Run, STATISTIC, Summary, TOOL_LATENCY_MS, TOOL_QUEUE_LENGTH,
    Tick, TickSource, ToolBasis, ToolTotals, Totals, UNSPECIFIED_CODE, Warning, WarningKind,
};

use crate::{load_machines::TOLERATED_LATENESS, number, tidy};

/// sysbench's last bucket also takes all that is longer.
const LAST_BUCKET_MS: f64 = 99_999.0;
const LEAST_ACHIEVED: f64 = 0.95;
/// Below this rate, chance alone leaves seconds without a transaction.
const SPARSE_RATE: f64 = 20.0;

pub(crate) struct Reported {
    driver: Driver,
    rate: Option<f64>,
    /// One for each machine with clients, once all of them have ended well.
    machines: Vec<ToolTotals>,
}

impl Reported {
    pub fn of(run: &Run) -> Option<Self> {
        let machines: Option<_> = run.tools.iter().map(|tool| tool.measured.clone()).collect();
        let (driver, rate) = (run.cell.driver(), run.cell.rate());
        matches!(driver, Driver::Sysbench | Driver::Pgbench).then(|| Self {
            driver,
            rate,
            machines: machines.unwrap_or_default(),
        })
    }

    /// `summary` has what the ticks gave.
    pub fn complete(&self, summary: &mut Summary) {
        if !self.machines.is_empty() {
            let seconds = self.sum(|it| it.seconds) / self.machines.len() as f64;
            (summary.seconds, summary.totals) = (Some(seconds.round() as u32), self.totals());
        } else if summary.seconds.is_none() {
            return;
        }
        if self.driver == Driver::Pgbench {
            summary.totals.qps = None;
        }
        for operation in summary.operations.values_mut() {
            *operation =
                Totals { share_percent: operation.share_percent, ..summary.totals.clone() };
        }
        summary.unreported = self.unreported(&summary.totals);
        if self.rate.is_some_and(|rate| rate < SPARSE_RATE) {
            summary.warnings.retain(|warning| warning.kind != WarningKind::Stalled);
        }
        let warnings = [self.behind(summary), self.apart(), self.overran()];
        summary.warnings.extend(warnings.into_iter().flatten());
    }

    fn sum(&self, of: impl Fn(&ToolTotals) -> f64) -> f64 {
        self.machines.iter().map(of).sum()
    }

    fn totals(&self) -> Totals {
        let count = |of: fn(&ToolTotals) -> u64| self.machines.iter().map(of).sum::<u64>();
        let by_code = |count: u64| (count > 0).then(|| (UNSPECIFIED_CODE.to_owned(), count));
        let (errors, retries) = (count(|it| it.errors), count(|it| it.retries));
        Totals {
            transactions: Some(count(|it| it.transactions)),
            tps: Some(self.sum(|it| it.transactions as f64 / it.seconds)),
            qps: self.machines.iter().map(|it| Some(it.queries? as f64 / it.seconds)).sum(),
            errors: Some(errors),
            retries: Some(retries),
            rollbacks: Some(0),
            share_percent: None,
            errors_by_code: by_code(errors).into_iter().collect(),
            retries_by_code: by_code(retries).into_iter().collect(),
            latency_ms: self.latency(),
        }
    }

    fn latency(&self) -> Latency {
        let busy = || self.machines.iter().filter(|it| it.transactions > 0);
        let count = self.sum(|it| it.transactions as f64);
        let sum: Option<f64> = busy().map(|it| Some(it.mean_ms? * it.transactions as f64)).sum();
        let maxima: Option<Vec<_>> = busy().map(|it| it.max_ms).collect();
        let max = maxima.and_then(|maxima| maxima.into_iter().reduce(f64::max));

        // Every sysbench has the same buckets.
        let mut buckets: Vec<_> = busy().flat_map(|it| it.histogram.iter().copied()).collect();
        buckets.sort_by(|one, other| one.0.total_cmp(&other.0));
        let is_whole = busy().all(|it| !it.histogram.is_empty());
        let in_buckets = buckets.iter().map(|(_, count)| *count as f64).sum::<f64>();
        let percentile = |percent: f64| {
            // sysbench's rounding, so that p95 is the one that it prints.
            let (rank, mut below) = ((in_buckets * percent / 100.0).round() as u64, 0);
            let (ms, _) = buckets.iter().find(|(_, count)| {
                below = count.saturating_add(below);
                below >= rank
            })?;
            (is_whole && *ms < LAST_BUCKET_MS).then(|| ms.min(max.unwrap_or(*ms)))
        };
        Latency {
            mean: sum.filter(|_| count > 0.0).map(|sum| tidy(sum / count)),
            p50: percentile(50.0),
            p90: percentile(90.0),
            p95: percentile(95.0),
            p99: percentile(99.0),
            max,
        }
    }

    fn unreported(&self, totals: &Totals) -> BTreeMap<String, String> {
        let Latency { mean, p50, p90, p95, p99, max } = totals.latency_ms;
        let tool = self.driver.name();
        let of_latency = |name: &str| match self.driver {
            Driver::Pgbench if name != "mean" => "pgbench reports only a mean latency.".into(),
            _ if self.machines.is_empty() => format!("Latency is known once {tool} has ended."),
            _ => format!("{tool} reported no usable figure for the measured time."),
        };
        let latencies =
            [("mean", mean), ("p50", p50), ("p90", p90), ("p95", p95), ("p99", p99), ("max", max)];
        let absent = latencies.into_iter().filter(|(_, value)| value.is_none());
        let others = [
            totals.qps.is_none().then(|| ("qps".into(), format!("{tool} counts no statements."))),
            self.rate.map(|_| ("pacing".into(), format!("{tool} does not count what fell due."))),
        ];
        absent
            .map(|(name, _)| (format!("latency_ms.{name}"), of_latency(name)))
            .chain(others.into_iter().flatten())
            .collect()
    }

    fn behind(&self, summary: &Summary) -> Option<Warning> {
        let (rate, tps) = self.rate.zip(summary.totals.tps)?;
        // Poisson arrivals fall four deviations short once in 30,000 runs.
        let by_chance = 4.0 * (rate / f64::from(summary.seconds?.max(1))).sqrt();
        (tps < (rate * LEAST_ACHIEVED).min(rate - by_chance)).then(|| Warning {
            kind: WarningKind::Backlog,
            message: format!(
                "The rate was not sustained: {} of {} transactions a second completed.",
                number(tps),
                number(rate)
            ),
            advice: "Latency leaves out those still waiting. Lower the rate, or add clients."
                .into(),
        })
    }

    fn apart(&self) -> Option<Warning> {
        let longest = self.machines.iter().map(|it| it.seconds).reduce(f64::max)?;
        // pgbench's clock runs while it connects, so a machine that is slow to do so measures less.
        let lateness = |it: &ToolTotals| match self.driver {
            Driver::Pgbench => it.late_seconds + longest - it.seconds,
            _ => it.late_seconds,
        };
        let late = self.machines.iter().map(lateness).reduce(f64::max)?;
        (late > longest * TOLERATED_LATENESS).then(|| Warning {
            kind: WarningKind::StartedApart,
            message: format!(
                "The load machines started {} s apart, so their sum may flatter the database.",
                number(late)
            ),
            advice: "Measure for longer.".into(),
        })
    }

    fn overran(&self) -> Option<Warning> {
        let is_of_lines = self.machines.iter().any(|it| it.basis == ToolBasis::ProgressLines);
        (self.driver == Driver::Sysbench && is_of_lines).then(|| Warning {
            kind: WarningKind::Overran,
            message: "sysbench's final report covers more than the measured time, so throughput is taken from its progress lines.".into(),
            advice: "Its own TPS is lower if it waited for a last transaction.".into(),
        })
    }
}

/// The percentiles of one of sysbench's histograms.
pub(crate) fn latency_of_buckets(buckets: &[(f64, u64)], max_ms: Option<f64>) -> Latency {
    let histogram = buckets.to_vec();
    let machine = ToolTotals { transactions: 1, max_ms, histogram, ..ToolTotals::default() };
    Reported { driver: Driver::Sysbench, rate: None, machines: vec![machine] }.latency()
}

/// Whether a tool's lines say anything for one of the clients' panels.
pub(crate) fn fills(topic: PanelTopic, cell: &Cell) -> bool {
    !matches!(
        (cell.driver(), topic),
        (Driver::Sysbench, PanelTopic::ServiceTime)
            | (Driver::Pgbench, PanelTopic::Backlog)
            | (Driver::Ydb, _)
    )
}

/// The lines of a panel that a tool's samples fill, from every machine's tick of one second.
pub(crate) fn lines(topic: PanelTopic, ticks: &[Tick]) -> Vec<(String, f64)> {
    let count =
        |tick: &Tick| tick.operations.values().map(|it| it.transactions as f64).sum::<f64>();
    let latency = |tick: &Tick, statistic: &str| {
        let mut own = tick.samples.iter().filter(|it| it.series.name == TOOL_LATENCY_MS);
        own.find(|it| it.label(STATISTIC) == Some(statistic)).map(|it| it.value)
    };
    let mean = |statistic: &str| {
        let weighted = ticks.iter().filter_map(|it| Some((latency(it, statistic)?, count(it))));
        let (sum, count) = weighted.fold((0.0, 0.0), |(sum, all), (ms, n)| (sum + ms * n, all + n));
        (count > 0.0).then(|| ("mean".to_owned(), tidy(sum / count)))
    };
    // Percentiles cannot be merged, so each machine has a line.
    let p95 = |tick: &Tick| {
        let label = match &tick.source {
            TickSource::Load(machine) if ticks.len() > 1 => format!("p95 {machine}"),
            _ => "p95".into(),
        };
        Some((label, latency(tick, "p95")?))
    };
    match topic {
        PanelTopic::Latency => {
            mean("mean").into_iter().chain(ticks.iter().filter_map(p95)).collect()
        }
        PanelTopic::ServiceTime => mean("service_mean").into_iter().collect(),
        PanelTopic::Backlog => {
            let samples = ticks.iter().flat_map(|tick| &tick.samples);
            let queues = samples.filter(|it| it.series.name == TOOL_QUEUE_LENGTH);
            let waiting = queues.map(|it| it.value).reduce(|a, b| a + b);
            waiting.map(|count| ("waiting".into(), count)).into_iter().collect()
        }
        _ => Vec::new(),
    }
}
