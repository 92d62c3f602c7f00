//! Where a process's cgroups are mounted. Formats are those of cgroups(7) and proc(5).

use std::collections::BTreeSet;

use crate::listing::Listing;

/// A process's cgroup in the hierarchy that has one controller.
#[derive(Debug)]
pub(super) struct Branch {
    pub is_v2: bool,
    /// Its own, and then each one above it.
    pub folders: Vec<String>,
}

impl Branch {
    /// `mounts` are lines of a mountinfo, and `memberships` those of /proc/PID/cgroup.
    pub fn of(controller: &str, mounts: &str, memberships: &[String]) -> Option<Self> {
        let has = |list: &str, wanted: &str| list.split(',').any(|it| it == wanted);
        let path_in = |wanted| {
            let mut lines =
                memberships.iter().filter_map(|it| it.split_once(':')?.1.split_once(':'));
            lines.find(|(controllers, _)| has(controllers, wanted)).map(|(_, path)| path)
        };
        let (is_v2, path) = match path_in(controller) {
            Some(path) => (false, path),
            None => (true, path_in("")?),
        };
        let (root, below) = crate::cgroup_mounts::locate(mounts, controller, is_v2, path)?;
        let ends = below.rmatch_indices('/').map(|(end, _)| end);
        let folders =
            [below.len()].into_iter().chain(ends).map(|end| format!("{root}{}", &below[..end]));
        Some(Self { is_v2, folders: folders.collect() })
    }
}

/// A cgroup that adds up the CPU time of its processes.
#[derive(Debug)]
pub(super) struct Account {
    is_v2: bool,
    folder: String,
}

impl Account {
    /// The topmost cgroup counts everybody's time.
    pub fn of(branch: Branch) -> Option<Self> {
        let [own, _, ..] = &branch.folders[..] else { return None };
        Some(Self { is_v2: branch.is_v2, folder: own.clone() })
    }

    pub fn usage_file(&self) -> String {
        format!("{}/{}", self.folder, if self.is_v2 { "cpu.stat" } else { "cpuacct.usage" })
    }

    pub fn members_file(&self) -> String {
        format!("{}/cgroup.procs", self.folder)
    }

    pub fn seconds_used(&self, listing: &Listing) -> Option<f64> {
        if self.is_v2 {
            return Some(listing.count(&self.usage_file(), "usage_usec")? as f64 / 1e6);
        }
        Some(listing.lines_at(&self.usage_file()).first()?.parse::<u64>().ok()? as f64 / 1e9)
    }

    pub fn holds_only(&self, listing: &Listing, main: u32, children: &BTreeSet<&str>) -> bool {
        let mut members: BTreeSet<_> = listing.lines_at(&self.members_file()).into_iter().collect();
        members.remove(&*main.to_string()) && members == *children
    }
}
