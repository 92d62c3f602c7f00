//! The CPU and memory of a server's main process and its children.
//!
//! A child that ends moves its time into its parent's `stat`, so the sum goes on smoothly. Living
//! children are read from `schedstat`: `stat` rounds each down to a hundredth of a second, which
//! for a thousand of them is seconds.

use std::collections::BTreeSet;
use std::time::Duration;

use dbdyno_model::series::*;

use super::Moment;
use super::hierarchy::Account;
use crate::listing::Listing;
use crate::sampling::readers::{CLOSING_CLOCK, Census, Request, children_file};
use crate::sampling::{Interval, SHORTEST_SPAN, snapshot};

/// USER_HZ, in which `stat` counts.
const TICKS_PER_SECOND: f64 = 100.0;
/// A census is taken each second up to this many children, and less often above.
const CHILDREN_PER_SECOND: usize = 40;
/// Memory changes slowly, and is not read at every census.
const CENSUSES_PER_WEIGHING: u32 = 5;
/// Files that may be read ahead of that pace, to get a figure soon after a change.
const MOST_CREDIT: isize = 4000;
const CREDIT_PER_SECOND: isize = 60;

/// From /proc/PID/stat.
#[derive(Debug, Clone, Copy)]
pub(super) struct Stat {
    pub is_alive: bool,
    pub started: u64,
    own_seconds: f64,
    reaped_seconds: f64,
}

impl Stat {
    pub fn parse(line: &str) -> Option<Self> {
        let fields: Vec<&str> = line.rsplit_once(") ")?.1.split(' ').collect();
        // Numbered as in proc(5).
        let field = |number: usize| fields.get(number - 3)?.parse::<u64>().ok();
        let seconds =
            |user, system| Some((field(user)? as f64 + field(system)? as f64) / TICKS_PER_SECOND);
        Some(Self {
            is_alive: !matches!(fields[0], "Z" | "X"),
            started: field(22)?,
            own_seconds: seconds(14, 15)?,
            reaped_seconds: seconds(16, 17)?,
        })
    }
}

/// CPU time so far.
#[derive(Debug, Clone, Copy)]
struct Total {
    at: Duration,
    seconds: f64,
    /// How far off it may be, because children ended while it was added up.
    doubt: f64,
}

impl Total {
    fn cores_since(&self, earlier: &Self, machine_cores: usize) -> Option<f64> {
        let span = self.at.checked_sub(earlier.at).filter(|it| *it >= SHORTEST_SPAN)?.as_secs_f64();
        let (cores, most) = ((self.seconds - earlier.seconds) / span, machine_cores as f64);
        let is_sure = (self.doubt + earlier.doubt) / span <= (0.05 * cores).max(0.1);
        (is_sure && (0.0..=most * 1.1 + 0.1).contains(&cores)).then(|| cores.min(most))
    }
}

pub(super) struct Family {
    pid: u32,
    /// Whether the kernel lists children and their run time.
    is_countable: bool,
    /// Now, a second earlier, and at the last census.
    children: usize,
    children_before: usize,
    children_counted: usize,
    seconds_since_census: usize,
    censuses_since_weighing: u32,
    credit: isize,
    has_asked: (bool, bool),
    census: Option<Total>,
    /// Whether its cgroup holds it alone, so that the cgroup's total is its own.
    is_alone: bool,
    cgroup_total: Option<Total>,
    cores: Option<f64>,
    memory_bytes: Option<f64>,
}

impl Family {
    pub fn new(pid: u32, is_countable: bool) -> Self {
        Self {
            pid,
            is_countable,
            children: 0,
            children_before: 0,
            children_counted: 0,
            seconds_since_census: 0,
            censuses_since_weighing: 0,
            credit: MOST_CREDIT,
            has_asked: (false, false),
            census: None,
            is_alone: false,
            cgroup_total: None,
            cores: None,
            memory_bytes: None,
        }
    }

    pub fn forget_counts(&mut self) {
        (self.census, self.cgroup_total, self.cores, self.memory_bytes) = (None, None, None, None);
    }

    /// What was measured earlier must not be shown as if it held now.
    pub fn conditions_changed(&mut self, now: Duration) {
        self.census.take_if(|census| now.saturating_sub(census.at) > SHORTEST_SPAN * 3);
        (self.is_alone, self.cgroup_total, self.cores, self.memory_bytes) =
            (false, None, None, None);
    }

    fn is_large(&self) -> bool {
        self.children > CHILDREN_PER_SECOND
    }

    pub fn add_wishes(&mut self, request: &mut Request, account: Option<&Account>) {
        request.files.push(children_file(self.pid));
        self.seconds_since_census += 1;
        self.credit = (self.credit + CREDIT_PER_SECOND).min(MOST_CREDIT);
        let is_due = self.seconds_since_census * CHILDREN_PER_SECOND >= self.children;
        let is_wanted = self.cores.is_none() && !differ(self.children, self.children_before);
        let counts = self.is_countable && (is_due || is_wanted && self.credit > 0);
        let is_stale = self.censuses_since_weighing >= CENSUSES_PER_WEIGHING;
        let weighs = counts && (is_stale || self.memory_bytes.is_none());
        self.has_asked = (counts, weighs);
        let census = Census { pid: self.pid, expected_children: self.children, weighs };
        request.censuses.extend(counts.then_some(census));
        if let Some(account) = account.filter(|_| self.is_large()) {
            request.files.push(account.usage_file());
            request.files.extend(counts.then(|| account.members_file()));
        }
    }

    /// `busy` is each core's busy share of this second.
    pub fn observe(
        &mut self,
        node: &str,
        now: &Moment,
        account: Option<&Account>,
        busy: &[f64],
        interval: &mut Interval,
    ) {
        let children = now.listing.value(&children_file(self.pid)).unwrap_or_default();
        let children: BTreeSet<&str> = children.split_whitespace().collect();
        self.children_before = std::mem::replace(&mut self.children, children.len());
        if differ(self.children, self.children_counted) {
            self.conditions_changed(now.at);
        }
        let (counted, weighed) = self.has_asked;
        if counted {
            let census = self.add_up(now, &children);
            let pair = census.zip(std::mem::replace(&mut self.census, census));
            self.cores = pair.and_then(|(new, old)| new.cores_since(&old, busy.len()));
            self.is_alone =
                account.is_some_and(|it| it.holds_only(now.listing, self.pid, &children));
            (self.children_counted, self.seconds_since_census) = (self.children, 0);
            self.censuses_since_weighing += 1;
            self.credit -= self.children as isize;
        }
        if weighed {
            self.memory_bytes = self.weigh(now, &children);
            self.censuses_since_weighing = 1;
            self.credit -= self.children as isize;
        }
        let usage = account.filter(|_| self.is_alone).and_then(|it| it.seconds_used(now.listing));
        let total = usage.map(|seconds| Total { at: now.at, seconds, doubt: 0.0 });
        let pair = total.zip(std::mem::replace(&mut self.cgroup_total, total));
        let cores = match pair.and_then(|(new, old)| new.cores_since(&old, busy.len())) {
            Some(cores) => Some(*self.cores.insert(cores)),
            None if counted => self.cores,
            // A rate that is held cannot be more than the whole machine did in this second.
            None => self.cores.map(|cores| cores.min(busy.iter().sum())),
        };
        for (name, value) in [(PROCESS_CPU_CORES, cores), (PROCESS_MEMORY_BYTES, self.memory_bytes)]
        {
            match value {
                Some(value) => interval.add(name, &[(NODE, node)], value),
                None if self.is_countable => interval
                    .lacks(name, format!("The processes of {node} are being counted afresh.")),
                None => interval.lacks(
                    name,
                    "The kernel lacks CONFIG_PROC_CHILDREN or CONFIG_SCHED_INFO, without which a \
                     server's processes cannot be added up.",
                ),
            }
        }
    }

    /// The main process is read before and after its children. A child that was reaped in between
    /// may have been read or not.
    fn add_up(&self, now: &Moment, children: &BTreeSet<&str>) -> Option<Total> {
        let [first, .., last] = now.listing.lines(&format!("/proc/{}/stat", self.pid)) else {
            return None;
        };
        let (first, last) = (Stat::parse(first)?, Stat::parse(last)?);
        let run_ns =
            children.iter().filter_map(|pid| numbers(now.listing, pid, "schedstat").next());
        let doubt = (last.reaped_seconds - first.reaped_seconds).abs();
        let closed = snapshot::clock(now.listing.lines(CLOSING_CLOCK).first()?)?;
        Some(Total {
            at: (now.at + closed) / 2,
            seconds: first.own_seconds + first.reaped_seconds + run_ns.sum::<f64>() / 1e9,
            doubt,
        })
    }

    /// Each process's private pages beyond those it inherited, and the shared ones of the process
    /// that has the most. The exact figure, PSS, is closed to other accounts and far more costly.
    fn weigh(&self, now: &Moment, children: &BTreeSet<&str>) -> Option<f64> {
        let pages = |pid: &str| {
            let mut columns = numbers(now.listing, pid, "statm").skip(1);
            let (resident, shared) = (columns.next()?, columns.next()?);
            Some(((resident - shared).max(0.0), shared))
        };
        let main = pages(&self.pid.to_string())?;
        let (private, shared) = (children.iter().filter_map(|pid| pages(pid)))
            .fold(main, |all, child| (all.0 + (child.0 - main.0).max(0.0), all.1.max(child.1)));
        Some((private + shared) * now.page_bytes? as f64)
    }
}

fn numbers<'a>(
    listing: &Listing<'a>,
    pid: &str,
    file: &str,
) -> impl Iterator<Item = f64> + use<'a> {
    let line = listing.value(&format!("/proc/{pid}/{file}")).unwrap_or_default();
    line.split(' ').map_while(|word| word.parse::<u64>().ok()).map(|number| number as f64)
}

/// Whether two counts of children are far enough apart to mean another load.
fn differ(one: usize, other: usize) -> bool {
    one.abs_diff(other) > 10 + one.max(other) / 5
}
