//! One server, followed through restarts and from one cgroup to another.

use dbdyno_model::series::*;
use dbdyno_model::{Problem, ProblemCode, Result};

use super::Moment;
use super::cgroups::Cgroups;
use super::family::{Family, Stat};
use super::lookup::Lookup;
use crate::link::Link;
use crate::sampling::Interval;
use crate::sampling::readers::{Request, children_file};
use crate::server::ServerHint;
use crate::server::search::Search;

pub(super) struct WatchedServer {
    node: String,
    lookup: Lookup<Running>,
    running: Option<Running>,
}

impl WatchedServer {
    pub fn new(link: &Link, node: String, hint: ServerHint) -> Self {
        let (link, name) = (link.clone(), node.clone());
        let reason = format!("Looking for the process of {node}.");
        let lookup = Lookup::new(reason, move || Running::find(&link, &name, &hint));
        Self { node, lookup, running: None }
    }

    pub fn add_wishes(&mut self, request: &mut Request) {
        self.running = self.running.take().or_else(|| self.lookup.poll());
        if let Some(running) = &mut self.running {
            running.add_wishes(request);
        }
    }

    pub fn observe(&mut self, now: &Moment, interval: &mut Interval) {
        if self.running.take_if(|running| !running.is_alive(now)).is_some() {
            self.lookup.again(format!("The process of {} has ended.", self.node));
        }
        match &mut self.running {
            Some(running) => running.observe(&self.node, now, interval),
            None => ["process", "cgroup"]
                .into_iter()
                .for_each(|prefix| interval.lacks(prefix, &self.lookup.reason)),
        }
    }

    pub fn forget_counts(&mut self) {
        if let Some(running) = &mut self.running {
            running.family.forget_counts();
            running.cgroups.forget_counts();
        }
    }
}

pub(super) struct Running {
    pid: u32,
    /// Tells it from a later process with the same pid.
    started: u64,
    family: Family,
    cgroups: Cgroups,
}

impl Running {
    pub fn new(pid: u32, started: u64, family: Family, cgroups: Cgroups) -> Self {
        Self { pid, started, family, cgroups }
    }

    fn find(link: &Link, node: &str, hint: &ServerHint) -> Result<Self> {
        let search = Search::new(link, hint)?;
        let not_found = |message| Problem::new(ProblemCode::NotFound, message);
        let process = match &search.matches[..] {
            [process] => Ok(process),
            [] if search.in_doubt => Err(format!(
                "Could not tell which process is {node}; the server's own account would see more."
            )),
            [] => Err(format!("No process of {node} is running on this machine.")),
            several => Err(format!("{} servers on this machine look like {node}.", several.len())),
        }
        .map_err(not_found)?;
        let stat = Stat::parse(process.facts.text("stat"))
            .ok_or_else(|| not_found(format!("The process of {node} has ended.")))?;
        let pid = process.pid;
        let printed = link.ask(&format!(
            "grep ' - cgroup' /proc/self/mountinfo
             [ -e {} ] && grep -q '^[1-9]' /proc/{pid}/schedstat",
            children_file(pid)
        ))?;
        let memberships = process.facts.text("cgroups").lines().map(Into::into).collect();
        let cgroups = Cgroups::new(printed.stdout, memberships);
        Ok(Self::new(pid, stat.started, Family::new(pid, printed.status == 0), cgroups))
    }

    fn file(&self, name: &str) -> String {
        format!("/proc/{}/{name}", self.pid)
    }

    pub fn add_wishes(&mut self, request: &mut Request) {
        request.files.extend(["stat", "status", "cgroup"].map(|name| self.file(name)));
        self.cgroups.add_wishes(request);
        self.family.add_wishes(request, self.cgroups.account());
    }

    pub fn is_alive(&self, now: &Moment) -> bool {
        let stat = now.listing.value(&self.file("stat")).and_then(Stat::parse);
        stat.is_some_and(|stat| stat.is_alive && stat.started == self.started)
    }

    pub fn observe(&mut self, node: &str, now: &Moment, interval: &mut Interval) {
        let memberships = now.listing.lines(&self.file("cgroup"));
        if self.cgroups.observe(node, memberships, now, interval) {
            self.family.conditions_changed(now.at);
        }
        let busy_by_core: Vec<(u32, f64)> = (interval.samples.iter())
            .filter(|sample| sample.series.name == CORE_BUSY_PERCENT)
            .filter_map(|sample| Some((sample.label(CORE)?.parse().ok()?, sample.value)))
            .collect();
        let busy: Vec<f64> = busy_by_core.iter().map(|(_, percent)| percent / 100.0).collect();
        self.family.observe(node, now, self.cgroups.account(), &busy, interval);

        let list = now.listing.field(&self.file("status"), "Cpus_allowed_list").unwrap_or_default();
        let allowed = busy_by_core.iter().filter(|(core, _)| is_listed(*core, list));
        let allowed: Vec<f64> = allowed.map(|(_, percent)| *percent).collect();
        if allowed.is_empty() {
            let reason = format!("The machine does not show which cores {node} may use.");
            interval.lacks(PROCESS_ALLOWED_CORES, &reason);
            return interval.lacks(PROCESS_CORES_BUSY_PERCENT, reason);
        }
        let (labels, count) = ([(NODE, node)], allowed.len() as f64);
        interval.add(PROCESS_ALLOWED_CORES, &labels, count);
        interval.add(PROCESS_CORES_BUSY_PERCENT, &labels, allowed.iter().sum::<f64>() / count);
    }
}

/// `list` is like `0-3,8`.
fn is_listed(core: u32, list: &str) -> bool {
    list.split(',').any(|range| {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        first.parse().is_ok_and(|it: u32| it <= core)
            && last.parse().is_ok_and(|it: u32| core <= it)
    })
}
