use std::collections::BTreeMap;
use std::time::Duration;

use dbdyno_model::series::*;
use proptest::prelude::*;

use super::Moment;
use super::cgroups::Cgroups;
use super::family::Family;
use super::hierarchy::Branch;
use super::server::Running;
use crate::listing::Listing;
use crate::sampling::readers::Request;
use crate::sampling::tests::{reason, values};
use crate::sampling::{Interval, snapshot};

/// Captured 1.08 s apart: a shell whose child spins, in a cgroup below one with limits.
const BEFORE: &str = include_str!("../../../tests/fixtures/cgroup-v1-before.txt");
const AFTER: &str = include_str!("../../../tests/fixtures/cgroup-v1-after.txt");
const V1_MOUNTS: &str = "37 36 0:33 / /sys/fs/cgroup/cpu rw,relatime - cgroup cgroup rw,cpu\n\
    40 36 0:36 / /sys/fs/cgroup/memory rw,relatime - cgroup cgroup rw,memory\n\
    43 36 0:39 / /sys/fs/cgroup/blkio rw,relatime - cgroup cgroup rw,blkio\n";
const V2_MOUNTS: &str = "31 25 0:27 / /cg rw shared:5 - cgroup2 cgroup2 rw,nsdelegate\n";

struct Bench {
    server: Running,
    files_read: usize,
}

impl Bench {
    fn new(pid: u32, started: u64, mounts: &str, text: &str) -> Self {
        let listing = Listing::new(text);
        let memberships = listing.lines(&format!("/proc/{pid}/cgroup")).iter();
        let cgroups = Cgroups::new(mounts.into(), memberships.map(|it| it.to_string()).collect());
        Self { server: Running::new(pid, started, Family::new(pid, true), cgroups), files_read: 0 }
    }

    fn captured() -> Self {
        Self::new(20103, 423_635, V1_MOUNTS, BEFORE)
    }

    fn written(text: &str) -> Self {
        Self::new(7, 1, V2_MOUNTS, text)
    }

    /// Shows the server what it asks for of `text`, on two cores that are 100% and 50% busy.
    fn second(&mut self, text: &str) -> Interval {
        let files = vec!["/proc/uptime".into(), "/proc/./uptime".into(), "/proc/diskstats".into()];
        let mut request = Request { files, ..Request::default() };
        self.server.add_wishes(&mut request);
        let is_asked = |line: &&str| match line {
            _ if line.contains("/schedstat:") => !request.censuses.is_empty(),
            _ if line.contains("/statm:") => request.censuses.iter().any(|it| it.weighs),
            _ => request.files.iter().any(|path| line.starts_with(path)),
        };
        let lines: Vec<_> = text.lines().filter(is_asked).collect();
        self.files_read +=
            lines.iter().filter(|it| it.contains("dstat:") || it.contains("statm:")).count();
        let text = lines.join("\n");
        let listing = Listing::new(&text);
        let at = listing.lines("/proc/uptime").first().and_then(snapshot::clock);
        let now = Moment { listing: &listing, at: at.unwrap_or_default(), page_bytes: Some(4096) };
        let mut interval = Interval::new(Duration::from_secs(1));
        interval.add(CORE_BUSY_PERCENT, &[(CORE, "0")], 100.0);
        interval.add(CORE_BUSY_PERCENT, &[(CORE, "1")], 50.0);
        self.server.observe("db", &now, &mut interval);
        interval.samples.drain(..2);
        interval
    }

    fn cores(&mut self, text: &str) -> Option<f64> {
        values(&self.second(text), PROCESS_CPU_CORES).into_values().next()
    }
}

/// Process 7 in the v2 cgroup `/a/b:c`, with what it has reaped before and after its children are
/// read, in ticks, and each child's run time in milliseconds.
fn family(second: u64, reaped: [u64; 2], children: &[u64]) -> String {
    let stat =
        |it| format!("/proc/7/stat:7 (a) b) S 1 7 7 0 -1 0 0 0 0 0 3 4 {it} 0 20 0 1 0 1 0\n");
    let pids = (100..100 + children.len()).map(|pid| format!("{pid} "));
    let times = (100..).zip(children).map(|(pid, ms)| {
        format!("/proc/{pid}/schedstat:{} 0 0\n/proc/{pid}/statm:9 3 2\n", ms * 1_000_000)
    });
    format!(
        "/proc/uptime:{second}.00 0\n/proc/./uptime:{second}.00 0\n/proc/7/cgroup:0::/a/b:c\n\
         /proc/7/status:Cpus_allowed_list:\t1,4-7\n/proc/7/statm:9 3 2\n\
         /cg/a/b:c/cpu.stat:user_usec 1\n/proc/7/task/7/children:{}\n{}{}",
        pids.collect::<String>(),
        times.collect::<String>(),
        reaped.map(stat).concat(),
    )
}

fn table<const N: usize>(rows: [(&str, f64); N]) -> BTreeMap<String, f64> {
    rows.map(|(key, value)| (key.into(), value)).into()
}

#[test]
fn a_captured_v1_server_gives_the_values_worked_out_by_hand() {
    let mut bench = Bench::captured();
    bench.second(BEFORE);
    let interval = bench.second(AFTER);
    let expected = table([
        ("process.cpu_cores db", 0.1956),     // 211,267,628 ns / 1.08 s
        ("process.memory_bytes db", 1.724e6), // (28 + 0 + 393) x 4,096
        ("process.allowed_cores db", 2.0),
        ("process.cores_busy_percent db", 75.0),
        ("cgroup.quota_cores db", 0.2),
        ("cgroup.throttled_percent db", 80.0), // 8 of 10
        ("cgroup.memory_limit_bytes db", 67.11e6),
        ("cgroup.memory_bytes db", 438_300.0), // of the group that has the limit
        // The 5 writes a second of the group above did not slow it.
        ("cgroup.disk_limit_bytes_per_second vda write db", 1.049e6),
        ("cgroup.disk_limit_operations_per_second vda read db", 300.0),
    ]);
    assert_eq!((values(&interval, ""), interval.missing), (expected, vec![]));
}

/// Written after the kernel's admin-guide/cgroup-v2.
#[test]
fn in_v2_the_tightest_limit_of_any_level_counts() {
    let text = |second: u64| {
        format!(
            "{}/proc/diskstats:   8      16 sdb 0\n\
             /cg/a/b:c/cpu.max:25000 50000\n/cg/a/cpu.max:150000 100000\n\
             /cg/a/b:c/cpu.stat:nr_periods {}\n/cg/a/b:c/cpu.stat:nr_throttled {second}\n\
             /cg/a/cpu.stat:nr_periods {}\n/cg/a/cpu.stat:nr_throttled {}\n\
             /cg/a/b:c/memory.max:max\n/cg/a/b:c/memory.current:1000\n\
             /cg/a/memory.max:8192\n/cg/a/memory.current:4096\n\
             /cg/a/b:c/io.max:8:16 rbps=2097152 wbps=max riops=max wiops=120\n\
             /cg/a/io.max:8:16 rbps=max wbps=max riops=max wiops=100\n\
             /cg/a/b:c/io.stat:8:16 rbytes={} wbytes=0 rios=0 wios=0\n\
             /cg/a/io.stat:8:16 rbytes=0 wbytes=0 rios=0 wios={}\n",
            family(second, [0; 2], &[]),
            second * 2,
            second * 4,
            second * 3,
            second * 4000,
            second * 97,
        )
    };
    let mut bench = Bench::written(&text(1));
    assert!(reason(&bench.second(&text(1)), CGROUP_THROTTLED_PERCENT).contains("is new"));
    let interval = bench.second(&text(2));
    let expected = table([
        ("cgroup.quota_cores db", 0.5),
        ("cgroup.throttled_percent db", 30.0), // 3 of 10 above, and 1 of 20 in its own
        ("cgroup.memory_limit_bytes db", 8192.0),
        ("cgroup.memory_bytes db", 4096.0),
        ("cgroup.disk_limit_bytes_per_second sdb read db", 2.097e6),
        ("cgroup.disk_limit_operations_per_second sdb write db", 100.0),
    ]);
    assert_eq!(values(&interval, "cgroup"), expected);
    assert_eq!(
        values(&interval, "process.cores"),
        table([("process.cores_busy_percent db", 50.0)])
    );

    let expected = table([
        ("cgroup.disk_bytes_per_second sdb read db", 4000.0),
        ("cgroup.disk_operations_per_second sdb write db", 97.0),
    ]);
    let mut used = values(&bench.second(&text(3)), "cgroup.disk");
    used.retain(|name, _| !name.contains("limit"));
    assert_eq!(used, expected);

    let moved = bench.second(&text(4).replace("0::/a/b:c", "0::/"));
    assert!(values(&moved, "cgroup").is_empty() && reason(&moved, "cgroup").contains("moved"));
    let free = bench.second(&text(5).replace("0::/a/b:c", "0::/"));
    assert!(values(&free, "cgroup").is_empty() && free.missing.is_empty());
}

#[test]
fn only_the_mounted_branch_of_a_hierarchy_is_read() {
    let mounts = "34 25 0:30 /lxc/a /cg rw - cgroup cgroup rw,cpu,cpuacct";
    let folders =
        |path| Some(Branch::of("cpu", mounts, &[format!("1:cpu,cpuacct:{path}")])?.folders);
    assert_eq!(folders("/lxc/a/db").unwrap(), ["/cg/db", "/cg"]);
    assert_eq!([folders("/lxc/ab"), folders("/lxc/a/../b")], [None, None]);
}

#[test]
fn a_backend_that_ends_makes_the_sum_neither_fall_nor_jump() {
    let mut bench = Bench::written(&family(1, [0; 2], &[]));
    assert_eq!(bench.cores(&family(1, [0; 2], &[1000, 90_000])), None);
    // The second ran for another 0.25 s, and was reaped.
    assert_eq!(bench.cores(&family(2, [9025; 2], &[1500])), Some(0.75));
    // The first was reaped while they were being read.
    assert_eq!(bench.cores(&family(3, [9025, 9200], &[])), None);
    assert_eq!(bench.cores(&family(4, [9200; 2], &[])), None);
    assert_eq!(bench.cores(&family(5, [9200; 2], &[100])), Some(0.1));
    // A child brought home the time of children of its own.
    assert_eq!(bench.cores(&family(6, [20_000; 2], &[])), None);
}

#[test]
fn a_thousand_backends_are_read_seldom_and_their_rate_is_held() {
    let mut bench = Bench::written(&family(0, [0; 2], &[]));
    (0..3).for_each(|second| drop(bench.second(&family(second, [0; 2], &[]))));
    let busy = |second| family(second, [0; 2], &[second; 1000]);
    let rates: Vec<_> = (3..63).map(|second| bench.cores(&busy(second))).collect();
    // The idle server's rate is not shown for the busy one.
    assert_eq!(rates[..2], [None; 2]);
    assert!(rates[3..].iter().all(|cores| *cores == Some(1.0)), "{rates:?}");
    assert!(bench.files_read < 7000, "{}", bench.files_read);
}

#[test]
fn a_cgroup_s_total_serves_only_while_the_server_is_alone_in_it() {
    for (stranger, expected) in [("", 0.64), ("/cg/a/b:c/cgroup.procs:5\n", 0.5)] {
        let members = (100..600).chain([7]).map(|pid| format!("/cg/a/b:c/cgroup.procs:{pid}\n"));
        let members: String = members.collect();
        let text = |second: u64| {
            let (family, usage) = (family(second, [0; 2], &[second; 500]), second * 640_000);
            format!("{family}{members}{stranger}/cg/a/b:c/cpu.stat:usage_usec {usage}\n")
        };
        let mut bench = Bench::written(&text(0));
        let rates: Vec<_> = (0..20).map(|second| bench.cores(&text(second))).collect();
        assert_eq!(rates[16..], [Some(expected); 4]);
    }
}

#[test]
fn a_zombie_or_another_process_with_its_pid_is_not_the_server() {
    let is_alive = |text: &str| {
        let now = Moment { listing: &Listing::new(text), at: Duration::ZERO, page_bytes: None };
        Bench::captured().server.is_alive(&now)
    };
    assert!(is_alive(AFTER) && !is_alive(""));
    assert!(!is_alive(&AFTER.replace(") S", ") Z")) && !is_alive(&AFTER.replace("423635", "9")));
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn damaged_text_never_gives_an_impossible_value(
        edits in proptest::collection::vec(
            (any::<prop::sample::Index>(), "|0|[0-9]{1,21}|18446744073709551615|-1|NaN|inf|.{1,4}"),
            1..30,
        ),
        damage_the_first in any::<bool>(),
    ) {
        let whole = if damage_the_first { BEFORE } else { AFTER };
        let mut words: Vec<_> = whole.split_inclusive([' ', ':', '\n']).map(String::from).collect();
        for (index, word) in &edits {
            let old = index.get_mut(&mut words);
            old.replace_range(..old.len() - 1, word);
        }
        let (damaged, mut bench) = (words.concat(), Bench::captured());
        for text in if damage_the_first { [&damaged, AFTER] } else { [BEFORE, &damaged] } {
            for (key, value) in values(&bench.second(text), "") {
                prop_assert!(value.is_finite() && value >= 0.0, "{key} = {value}");
                prop_assert!(!key.contains("percent") || value <= 100.0, "{key} = {value}");
                prop_assert!(!key.contains("cpu_cores") || value <= 2.0, "{key} = {value}");
            }
        }
    }
}
