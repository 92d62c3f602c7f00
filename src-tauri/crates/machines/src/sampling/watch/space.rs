//! The free space of the file systems that hold the watched folders.

use std::collections::BTreeMap;

use dbdyno_model::Volume;
use dbdyno_model::series::{FREE_BYTES, MOUNT};

use super::lookup::Lookup;
use crate::link::Link;
use crate::listing::Listing;
use crate::sampling::Interval;
use crate::sampling::readers::Request;
use crate::volumes;

/// Each look costs a process. The figure is held in between.
const SECONDS_BETWEEN_LOOKS: u32 = 10;

pub(super) struct Space {
    unplaced: Vec<Lookup<Volume>>,
    /// By mount point.
    free_bytes: BTreeMap<String, Option<u64>>,
    seconds_to_wait: u32,
    has_asked: bool,
}

impl Space {
    pub fn new(link: &Link, folders: Vec<String>) -> Self {
        let lookup = |folder: String| {
            let link = link.clone();
            let reason = format!("Looking for the file system of {folder}.");
            Lookup::new(reason, move || link.volume_of(&folder))
        };
        let unplaced = folders.into_iter().map(lookup).collect();
        Self { unplaced, free_bytes: BTreeMap::new(), seconds_to_wait: 0, has_asked: false }
    }

    pub fn add_wishes(&mut self, request: &mut Request) {
        self.unplaced.retain_mut(|lookup| {
            let Some(volume) = lookup.poll() else { return true };
            self.free_bytes.insert(volume.mount_point, Some(volume.free_bytes));
            false
        });
        self.has_asked = self.seconds_to_wait == 0;
        if self.has_asked {
            request.mounts.extend(self.free_bytes.keys().cloned());
        }
    }

    pub fn observe(&mut self, listing: &Listing, interval: &mut Interval) {
        if self.has_asked {
            self.seconds_to_wait = SECONDS_BETWEEN_LOOKS;
            for (mount, free) in &mut self.free_bytes {
                let mut found = listing.lines("df").iter().filter_map(|it| volumes::df_line(it));
                *free = found.find(|it| it.mount_point == *mount).map(|it| it.free_bytes);
            }
        }
        self.seconds_to_wait = self.seconds_to_wait.saturating_sub(1);
        for (mount, free) in &self.free_bytes {
            match free {
                Some(bytes) => interval.add_exact(FREE_BYTES, &[(MOUNT, mount)], *bytes),
                None => interval.lacks("space", format!("df gave no figures for {mount}.")),
            }
        }
        self.unplaced.iter().for_each(|lookup| interval.lacks("space", &lookup.reason));
    }

    pub fn forget_counts(&mut self) {
        self.seconds_to_wait = 0;
    }
}
