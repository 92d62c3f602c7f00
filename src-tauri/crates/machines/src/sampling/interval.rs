//! The samples of one span, as they are gathered.

use std::collections::BTreeMap;
use std::time::Duration;

use dbdyno_model::series::*;
use dbdyno_model::{Missing, Sample};

use crate::devices::InterfaceTotals;

#[derive(Debug)]
pub(crate) struct Interval {
    pub span: Duration,
    pub samples: Vec<Sample>,
    pub missing: Vec<Missing>,
}

impl Interval {
    pub fn new(span: Duration) -> Self {
        Self { span, samples: Vec::new(), missing: Vec::new() }
    }

    /// Keeps four significant digits: the clock allows no more, and ticks compress better.
    pub fn add(&mut self, name: &str, labels: &[(&str, &str)], value: f64) {
        let rounded = format!("{value:.3e}").parse().unwrap_or(value);
        self.samples.push(Sample::new(name, labels, rounded));
    }

    /// For a large amount whose small changes matter.
    pub fn add_exact(&mut self, name: &str, labels: &[(&str, &str)], value: u64) {
        self.samples.push(Sample::new(name, labels, value as f64));
    }

    pub fn add_rate(&mut self, name: &str, labels: &[(&str, &str)], amount: f64) {
        self.add(name, labels, amount / self.span.as_secs_f64());
    }

    pub fn lacks(&mut self, prefix: &str, reason: impl Into<String>) {
        self.missing.push(Missing { prefix: prefix.into(), reason: reason.into() });
    }

    /// How much each device's counters grew. One that is new, or whose counters went back, is
    /// noted as missing under `prefix` instead.
    pub fn growth<'a, const N: usize>(
        &mut self,
        prefix: &str,
        before: &BTreeMap<String, [u64; N]>,
        after: &'a BTreeMap<String, [u64; N]>,
    ) -> Vec<(&'a str, [f64; N])> {
        if after.is_empty() {
            self.lacks(prefix, format!("The machine shows no {prefix} counters."));
        }
        let mut grown = Vec::new();
        for (name, new) in after {
            match before.get(name) {
                None => self.lacks(prefix, format!("{name} has just appeared.")),
                Some(old) if old.iter().zip(new).any(|(old, new)| new < old) => {
                    self.lacks(prefix, format!("The counters of {name} started again."));
                }
                Some(old) => {
                    grown.push((&**name, std::array::from_fn(|i| (new[i] - old[i]) as f64)))
                }
            }
        }
        grown
    }

    pub fn add_network(&mut self, before: &InterfaceTotals, after: &InterfaceTotals) {
        for (interface, counts) in self.growth("network", before, after) {
            for (direction, counts) in ["receive", "send"].into_iter().zip(counts.chunks(2)) {
                let labels = [(INTERFACE, interface), (DIRECTION, direction)];
                self.add_rate(NETWORK_BYTES_PER_SECOND, &labels, counts[0]);
                self.add_rate(NETWORK_PACKETS_PER_SECOND, &labels, counts[1]);
            }
        }
    }
}
