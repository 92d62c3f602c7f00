//! Turns successive snapshots into samples. The disk formulas are those of iostat(1).

use dbdyno_model::series::*;
use dbdyno_model::{Problem, ProblemCode, Result};

use super::snapshot::{CPU_STATES, Snapshot};
use super::{Interval, SHORTEST_SPAN};

/// /proc/diskstats counts in these, whatever the disk's own sector size.
pub(crate) const SECTOR_BYTES: f64 = 512.0;

#[derive(Default)]
pub(crate) struct Rates {
    previous: Option<Snapshot>,
}

impl Rates {
    pub fn advance(&mut self, after: Snapshot) -> Result<Option<Interval>> {
        let Some(before) = &self.previous else {
            self.previous = Some(after);
            return Ok(None);
        };
        let Some(span) = after.uptime.checked_sub(before.uptime) else {
            self.previous = Some(after);
            return Err(Problem::new(ProblemCode::Unreachable, "The machine has restarted."));
        };
        if span < SHORTEST_SPAN {
            let message = "The previous reading came late, so the next one covers this second.";
            return Err(Problem::new(ProblemCode::Busy, message));
        }
        let mut interval = Interval::new(span);
        add_cpu(&mut interval, before, &after);
        add_memory(&mut interval, &after);
        add_disks(&mut interval, before, &after);
        interval.add_network(&before.interfaces, &after.interfaces);
        add_pressure(&mut interval, before, &after);
        self.previous = Some(after);
        Ok(Some(interval))
    }
}

/// Adds up the cores that were there throughout. The kernel's own total jumps on hot-plug.
fn add_cpu(interval: &mut Interval, before: &Snapshot, after: &Snapshot) {
    let mut machine = [0.0; 8];
    for (core, new) in &after.cores {
        let Some(old) = before.cores.get(core) else { continue };
        // iowait may step back, as proc(5) warns. User and system time do so only on a reset.
        let spent: [f64; 8] = std::array::from_fn(|i| new[i].saturating_sub(old[i]) as f64);
        let total: f64 = spent.iter().sum();
        if total == 0.0 || new[0] < old[0] || new[2] < old[2] {
            continue;
        }
        let [_, _, _, idle, iowait, ..] = spent;
        let busy = 100.0 * (total - idle - iowait).max(0.0) / total;
        interval.add(CORE_BUSY_PERCENT, &[(CORE, &core.to_string())], busy);
        machine.iter_mut().zip(spent).for_each(|(sum, time)| *sum += time);
    }
    let total: f64 = machine.iter().sum();
    if total == 0.0 {
        return interval.lacks("cpu", "The machine's CPU counters did not advance.");
    }
    for (state, time) in CPU_STATES.into_iter().zip(machine) {
        interval.add(CPU_PERCENT, &[(STATE, state)], 100.0 * time / total);
    }
}

fn add_memory(interval: &mut Interval, now: &Snapshot) {
    for (state, bytes) in now.memory {
        match bytes {
            Some(bytes) => interval.add(MEMORY_BYTES, &[(STATE, state)], bytes as f64),
            None => interval.lacks("memory", format!("The kernel does not report {state} memory.")),
        }
    }
}

fn add_disks(interval: &mut Interval, before: &Snapshot, after: &Snapshot) {
    let span_ms = interval.span.as_secs_f64() * 1000.0;
    for (device, counts) in interval.growth("disk", &before.disks, &after.disks) {
        for (direction, counts) in ["read", "write"].into_iter().zip(counts.as_chunks().0) {
            let [requests, sectors, time_ms] = *counts;
            let labels = [(DEVICE, device), (DIRECTION, direction)];
            interval.add_rate(DISK_BYTES_PER_SECOND, &labels, sectors * SECTOR_BYTES);
            interval.add_rate(DISK_OPERATIONS_PER_SECOND, &labels, requests);
            if requests > 0.0 {
                interval.add(DISK_WAIT_MS, &labels, time_ms / requests);
            }
        }
        let [.., busy_ms, queued_ms] = counts;
        let labels = [(DEVICE, device)];
        interval.add(DISK_QUEUE_LENGTH, &labels, queued_ms / span_ms);
        interval.add(DISK_BUSY_PERCENT, &labels, (100.0 * busy_ms / span_ms).min(100.0));
    }
}

fn add_pressure(interval: &mut Interval, before: &Snapshot, after: &Snapshot) {
    if after.pressure.is_empty() {
        let reason = "The kernel has no /proc/pressure: it needs Linux 4.20, and on some \
                      distributions the boot option psi=1.";
        return interval.lacks("pressure", reason);
    }
    let span_us = interval.span.as_secs_f64() * 1e6;
    for (name, [stalled_us]) in interval.growth("pressure", &before.pressure, &after.pressure) {
        let Some((resource, scope)) = name.split_once(' ') else { continue };
        let share = (100.0 * stalled_us / span_us).min(100.0);
        interval.add(PRESSURE_PERCENT, &[(RESOURCE, resource), (SCOPE, scope)], share);
    }
}
