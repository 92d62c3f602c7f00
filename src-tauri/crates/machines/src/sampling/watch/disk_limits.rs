//! A cgroup's limits on disks, and its own count of what they apply to. The device's count will
//! not do: the throttle sees flushes, and requests before they are merged.

use std::collections::BTreeMap;
use std::time::Duration;

use dbdyno_model::series::*;

use super::Moment;
use super::hierarchy::Branch;
use crate::sampling::Interval;

struct Measure {
    limit_series: &'static str,
    used_series: &'static str,
    /// The ends of its keys in v2's `io.max` and `io.stat`, which begin with r or w.
    v2_keys: (&'static str, &'static str),
    /// For reading and for writing.
    v1_limit_files: [&'static str; 2],
    v1_count_file: &'static str,
}

const MEASURES: [Measure; 2] = [
    Measure {
        limit_series: CGROUP_DISK_LIMIT_BYTES_PER_SECOND,
        used_series: CGROUP_DISK_BYTES_PER_SECOND,
        v2_keys: ("bps=", "bytes="),
        v1_limit_files: ["blkio.throttle.read_bps_device", "blkio.throttle.write_bps_device"],
        v1_count_file: "blkio.throttle.io_service_bytes",
    },
    Measure {
        limit_series: CGROUP_DISK_LIMIT_OPERATIONS_PER_SECOND,
        used_series: CGROUP_DISK_OPERATIONS_PER_SECOND,
        v2_keys: ("iops=", "ios="),
        v1_limit_files: ["blkio.throttle.read_iops_device", "blkio.throttle.write_iops_device"],
        v1_count_file: "blkio.throttle.io_serviced",
    },
];
/// The label, and its spelling in v2 and in v1.
const DIRECTIONS: [(&str, &str, &str); 2] = [("read", "r", "Read "), ("write", "w", "Write ")];

/// The last count of each thing that is limited, and when it was taken.
#[derive(Default)]
pub(super) struct DiskLimits(BTreeMap<String, (Duration, u64)>);

impl DiskLimits {
    /// Counts are read only once a limit has been seen.
    pub fn files(&self, is_v2: bool) -> Vec<&'static str> {
        let (limits, counts) = match is_v2 {
            true => (vec!["io.max"], vec!["io.stat"]),
            false => (
                MEASURES.iter().flat_map(|it| it.v1_limit_files).collect(),
                MEASURES.iter().map(|it| it.v1_count_file).collect(),
            ),
        };
        if self.0.is_empty() { limits } else { [limits, counts].concat() }
    }

    pub fn observe(&mut self, branch: &Branch, node: &str, now: &Moment, interval: &mut Interval) {
        let earlier = std::mem::take(&mut self.0);
        let lines = |folder: &str, file| now.listing.lines_at(&format!("{folder}/{file}"));
        for (measure, (at, (direction, letter, word))) in
            MEASURES.iter().flat_map(|it| [0, 1].map(|at| (it, (at, DIRECTIONS[at]))))
        {
            let [(limit_file, limit_key), (count_file, count_key)] = match branch.is_v2 {
                true => [
                    ("io.max", format!("{letter}{}", measure.v2_keys.0)),
                    ("io.stat", format!("{letter}{}", measure.v2_keys.1)),
                ],
                false => [
                    (measure.v1_limit_files[at], String::new()),
                    (measure.v1_count_file, word.into()),
                ],
            };
            let mut tightest = BTreeMap::new();
            for folder in &branch.folders {
                for (device, limit) in numbers(lines(folder, limit_file), &limit_key) {
                    let least = tightest.entry(device).or_insert((limit, folder));
                    *least = (limit, folder).min(*least);
                }
            }
            for (device, (limit, folder)) in tightest {
                let name = name_of(device, now);
                let labels = [(NODE, node), (DEVICE, name), (DIRECTION, direction)];
                interval.add(measure.limit_series, &labels, limit as f64);

                let key = format!("{folder} {device} {count_file} {count_key}");
                let count =
                    numbers(lines(folder, count_file), &count_key).find(|it| it.0 == device);
                let rate = count.zip(earlier.get(&key)).and_then(|((_, count), (then, before))| {
                    let seconds = now.at.checked_sub(*then).filter(|span| !span.is_zero())?;
                    Some(count.checked_sub(*before)? as f64 / seconds.as_secs_f64())
                });
                rate.inspect(|rate| interval.add(measure.used_series, &labels, *rate));
                // No count rises from the largest there is, so this only asks for the file.
                self.0.insert(key, (now.at, count.map_or(u64::MAX, |it| it.1)));
            }
        }
    }
}

/// Of each line, the device's number that begins it and the number that follows `key`.
fn numbers<'a>(lines: Vec<&'a str>, key: &str) -> impl Iterator<Item = (&'a str, u64)> {
    lines.into_iter().filter_map(move |line| {
        let (device, rest) = line.split_once(' ')?;
        Some((device, rest.split_once(key)?.1.split(' ').next()?.parse().ok()?))
    })
}

fn name_of<'a>(number: &'a str, now: &Moment<'a>) -> &'a str {
    let name = now.listing.lines("/proc/diskstats").iter().find_map(|line| {
        let mut words = line.split_whitespace();
        let found = (words.next()?, words.next()?);
        words.next().filter(|_| Some(found) == number.split_once(':'))
    });
    name.unwrap_or(number)
}
