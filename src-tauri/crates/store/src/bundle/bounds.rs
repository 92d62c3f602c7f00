//! What a bundle may hold. The writer keeps to the same, so that what it writes can be read.

use std::collections::{HashMap, HashSet};

use dbdyno_model::{Problem, ProblemCode, Result, Series, Tick, TickSource};

use crate::chunk::Chunk;

pub(super) const MAX_FILE_BYTES: u64 = 256_000_000;
pub(super) const MAX_LINE_BYTES: u64 = 16_000_000;
/// Far above any real run, and low enough to be added up.
pub(super) const MAX_CLIENTS: u32 = 100_000_000;
const MAX_UNPACKED_BYTES: u64 = 4_000_000_000;
/// Of all lines but those of ticks, which alone stay compressed in memory.
const MAX_RECORD_BYTES: u64 = 128_000_000;
/// Analysis keeps up to four bytes for each series and second of a run.
const MAX_SERIES_SECONDS: u64 = 128_000_000;
/// And a histogram for each operation.
const MAX_OPERATIONS: usize = 2000;
const MAX_SERIES: usize = 20_000;
/// A series is named once in a chunk, and copied into each of its ticks on reading.
const MAX_CHUNK_BYTES: usize = 256_000_000;

pub(super) fn too_large(what: &str) -> Problem {
    Problem::new(ProblemCode::Limit, format!("This is more than a bundle may hold: {what}."))
}

pub(super) fn damaged(cause: impl std::fmt::Display) -> Problem {
    // The cause may quote the file.
    let cause: String = cause.to_string().chars().take(200).collect();
    Problem::invalid(format!("The bundle is damaged: {cause}."))
        .advise("Nothing was imported. Ask for another copy.")
}

#[derive(Default)]
pub(super) struct Volume {
    unpacked: u64,
    records: u64,
}

impl Volume {
    pub fn count_line(&mut self, bytes: usize, is_of_ticks: bool) -> Result<()> {
        self.unpacked += bytes as u64;
        self.records += if is_of_ticks { 0 } else { bytes as u64 };
        if self.unpacked > MAX_UNPACKED_BYTES {
            return Err(too_large("over 4 GB when unpacked"));
        }
        if self.records > MAX_RECORD_BYTES {
            return Err(too_large("over 128 MB of runs, settings and tools' output"));
        }
        Ok(())
    }
}

/// How much memory one run's ticks will ask for.
#[derive(Default)]
pub(super) struct Extent {
    series: HashMap<TickSource, HashSet<Series>>,
    operations: HashSet<String>,
    seconds: u64,
}

impl Extent {
    pub fn add(&mut self, Chunk { ticks, columns }: &Chunk) -> Result<()> {
        let source = &ticks.first().ok_or_else(|| damaged("a line of ticks is empty"))?.source;
        let is_regular = |tick: &Tick| tick.source == *source && tick.samples.is_empty();
        if !ticks.iter().all(is_regular) || columns.iter().any(|(_, it)| it.len() != ticks.len()) {
            return Err(damaged("a line of ticks does not add up"));
        }
        if !ticks.iter().all(Tick::has_possible_counts) {
            return Err(damaged("a second has an impossible count"));
        }
        let size = |Series { name, labels }: &Series| {
            let label = |(key, value): (&String, &String)| 512 + key.len() + value.len();
            64 + name.len() + labels.iter().map(label).sum::<usize>()
        };
        let tick_bytes: usize = columns.iter().map(|(series, _)| size(series)).sum();
        if tick_bytes.saturating_mul(ticks.len()) > MAX_CHUNK_BYTES {
            return Err(too_large("a minute with too many samples"));
        }

        let known = self.series.entry(source.clone()).or_default();
        known.extend(columns.iter().map(|(series, _)| series.clone()));
        for tick in ticks {
            self.seconds = self.seconds.max(tick.end_ms / 1000);
            self.operations.extend(tick.operations.keys().cloned());
        }
        // Analysis adds a few series of its own.
        let series = self.series.values().map(|it| it.len() + 10).sum::<usize>();
        if series > MAX_SERIES || self.operations.len() > MAX_OPERATIONS {
            return Err(too_large("a run with over 20,000 series or 2,000 types of transaction"));
        }
        if self.seconds.saturating_mul(series as u64) > MAX_SERIES_SECONDS {
            return Err(too_large("a run whose series times its seconds pass 128 million"));
        }
        Ok(())
    }
}

/// Ids become the names of lock files, and are printed.
pub(super) fn is_id(id: &str) -> bool {
    (1..=100).contains(&id.len())
        && id.starts_with(|c: char| c.is_ascii_alphanumeric())
        && id.chars().all(|c| c.is_ascii_alphanumeric() || "-._".contains(c))
}
