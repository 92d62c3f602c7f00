//! The kernel's counters at one moment. Formats are those of proc(5) and of the kernel's
//! admin-guide/iostats and accounting/psi pages.

use std::collections::BTreeMap;
use std::time::Duration;

use dbdyno_model::{Problem, ProblemCode, Result};

use crate::devices::{self, InterfaceTotals};
use crate::listing::Listing;

/// The clock is read on both sides of the counters, to see whether the reader was held up.
pub(super) const FILES: [&str; 9] = [
    "/proc/uptime",
    "/proc/diskstats",
    "/proc/net/dev",
    "/proc/pressure/cpu",
    "/proc/pressure/io",
    "/proc/pressure/memory",
    "/proc/stat",
    "/proc/uptime",
    "/proc/meminfo",
];

/// The first columns of /proc/stat. The two after them, guest time, are part of user and nice.
pub(crate) const CPU_STATES: [&str; 8] =
    ["user", "nice", "system", "idle", "iowait", "irq", "softirq", "steal"];

const LONGEST_READ: Duration = Duration::from_millis(100);

#[derive(Debug)]
pub(crate) struct Snapshot {
    pub uptime: Duration,
    pub cores: BTreeMap<u32, [u64; 8]>,
    pub memory: [(&'static str, Option<u64>); 5],
    /// Requests, sectors and milliseconds, of reads and then of writes; busy and queued time.
    pub disks: BTreeMap<String, [u64; 8]>,
    pub interfaces: InterfaceTotals,
    /// Microseconds stalled, by "resource scope".
    pub pressure: BTreeMap<String, [u64; 1]>,
}

impl Snapshot {
    /// From a listing of [`FILES`].
    pub fn parse(listing: &Listing) -> Result<Self> {
        let bytes = |key| listing.memory_bytes(key);
        let cached = || bytes("Cached")?.checked_add(bytes("Buffers")?);
        let swap_used = || bytes("SwapTotal")?.checked_sub(bytes("SwapFree")?);
        Ok(Self {
            uptime: uptime(listing)?,
            cores: listing.lines("/proc/stat").iter().filter_map(|line| core(line)).collect(),
            memory: [
                ("total", bytes("MemTotal")),
                ("available", bytes("MemAvailable")),
                ("cached", cached()),
                ("dirty", bytes("Dirty")),
                ("swap_used", swap_used()),
            ],
            disks: disks(listing.lines("/proc/diskstats")),
            interfaces: devices::counted_interfaces(
                listing.lines("/proc/net/dev").iter().filter_map(|line| interface(line)).collect(),
            ),
            pressure: pressure(listing),
        })
    }
}

/// From the line of /proc/uptime.
pub(super) fn clock(line: &&str) -> Option<Duration> {
    let seconds: f64 = line.split(' ').next()?.parse().ok()?;
    Some(Duration::from_millis((seconds * 1000.0).round() as u64))
}

fn uptime(listing: &Listing) -> Result<Duration> {
    let lines = listing.lines("/proc/uptime");
    let (Some(first), Some(last)) = (lines.first().and_then(clock), lines.last().and_then(clock))
    else {
        let message = "The machine's /proc/uptime cannot be read.";
        return Err(Problem::new(ProblemCode::Unsupported, message));
    };
    if last.abs_diff(first) > LONGEST_READ {
        let message = "The machine was too busy to read its counters at one moment.";
        return Err(Problem::new(ProblemCode::Busy, message));
    }
    Ok((first + last) / 2)
}

/// The first `N` words, if they are all numbers. Later kernels append columns.
fn numbers<'a, const N: usize>(words: impl Iterator<Item = &'a str>) -> Option<[u64; N]> {
    let numbers: Option<Vec<u64>> = words.take(N).map(|word| word.parse().ok()).collect();
    numbers?.try_into().ok()
}

fn core(line: &str) -> Option<(u32, [u64; 8])> {
    let mut words = line.split_whitespace();
    Some((words.next()?.strip_prefix("cpu")?.parse().ok()?, numbers(words)?))
}

pub(crate) fn disks(lines: &[&str]) -> BTreeMap<String, [u64; 8]> {
    let disk = |line| {
        let mut words = str::split_whitespace(line).skip(2);
        let (name, columns) = (words.next()?, numbers::<11>(words)?);
        Some((name, [0, 2, 3, 4, 6, 7, 9, 10].map(|column| columns[column])))
    };
    counted_disks(lines.iter().copied().filter_map(disk).collect())
}

/// Of all block devices, those on which each byte shows once.
pub(crate) fn counted_disks(mut all: BTreeMap<&str, [u64; 8]>) -> BTreeMap<String, [u64; 8]> {
    let names: Vec<&str> = all.keys().copied().collect();
    all.retain(|name, _| devices::is_whole_disk(name, &names));
    // Kernels differ in whether a multipath disk is counted, or only its paths.
    for path in names {
        let Some(disk) = devices::disk_of_path(path) else { continue };
        match all.get(&*disk) {
            Some([0, _, _, 0, ..]) => all.remove(&*disk),
            Some(_) => all.remove(path),
            None => None,
        };
    }
    all.into_iter().map(|(name, counts)| (name.into(), counts)).collect()
}

fn interface(line: &str) -> Option<(String, [u64; 4])> {
    let (name, counts) = line.rsplit_once(':')?;
    let columns = numbers::<10>(counts.split_whitespace())?;
    Some((name.trim().into(), [0, 1, 8, 9].map(|column| columns[column])))
}

fn pressure(listing: &Listing) -> BTreeMap<String, [u64; 1]> {
    // For a whole machine "cpu full" is undefined, and the kernel prints a zero.
    let defined =
        [("cpu", "some"), ("io", "some"), ("io", "full"), ("memory", "some"), ("memory", "full")];
    let total = |(resource, scope): (&str, &str)| {
        let lines = listing.lines(&format!("/proc/pressure/{resource}"));
        let line = lines.iter().find(|line| line.starts_with(scope))?;
        Some((format!("{resource} {scope}"), numbers(line.split("total=").skip(1))?))
    };
    defined.into_iter().filter_map(total).collect()
}
