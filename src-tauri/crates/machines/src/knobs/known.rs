//! Which sysctls may be set, and what is known about those that matter to databases.

/// Profiles come from strangers, so only tunables are listed: nothing that is a trigger, cannot be
/// taken back, names a program, or concerns security or routing. A `*` ends a prefix.
pub(super) const ALLOWED: &[&str] = &[
    "fs.aio-max-nr",
    "fs.epoll.max_user_watches",
    "fs.file-max",
    "fs.nr_open",
    "fs.pipe-max-size",
    "kernel.msgm*",
    "kernel.nmi_watchdog",
    "kernel.numa_balancing*",
    "kernel.pid_max",
    "kernel.sched_*",
    "kernel.sem",
    "kernel.shmall",
    "kernel.shmm*",
    "kernel.task_delayacct",
    "kernel.threads-max",
    "kernel.timer_migration",
    "net.core.busy_*",
    "net.core.default_qdisc",
    "net.core.dev_weight*",
    "net.core.netdev_budget*",
    "net.core.netdev_max_backlog",
    "net.core.optmem_max",
    "net.core.rmem_*",
    "net.core.rps_sock_flow_entries",
    "net.core.somaxconn",
    "net.core.wmem_*",
    "net.ipv4.ip_local_port_range",
    "net.ipv4.tcp_*",
    "net.ipv4.udp_mem",
    "net.netfilter.nf_conntrack_max",
    "net.unix.max_dgram_qlen",
    "vm.admin_reserve_kbytes",
    "vm.compaction_proactiveness",
    "vm.dirty*",
    "vm.extfrag_threshold",
    "vm.hugetlb_shm_group",
    "vm.max_map_count",
    "vm.min_*",
    "vm.nr_hugepages",
    "vm.nr_overcommit_hugepages",
    "vm.overcommit_*",
    "vm.page-cluster",
    "vm.page_lock_unfairness",
    "vm.percpu_pagelist_*",
    "vm.stat_interval",
    "vm.swappiness",
    "vm.user_reserve_kbytes",
    "vm.vfs_cache_pressure*",
    "vm.watermark_*",
    "vm.zone_reclaim_mode",
];

/// Under an allowed prefix, but a secret, a list of modules or a matter of isolation.
const EXCEPTED: [&str; 4] = [
    "net.ipv4.tcp_fastopen_key",
    "net.ipv4.tcp_allowed_",
    "net.ipv4.tcp_available_",
    "net.ipv4.tcp_l3mdev_",
];

/// A ratio and a size for the same thing. Writing one makes the other read 0.
pub(super) const PAIRS: [[&str; 2]; 3] = [
    ["vm.dirty_ratio", "vm.dirty_bytes"],
    ["vm.dirty_background_ratio", "vm.dirty_background_bytes"],
    ["vm.overcommit_ratio", "vm.overcommit_kbytes"],
];

/// From the kernel's Documentation/admin-guide/sysctl and networking/ip-sysctl.
pub(super) const DESCRIBED: &[(&str, &str)] = &[
    ("vm.dirty_background_bytes", "Dirty data at which background writing starts."),
    ("vm.dirty_background_ratio", "Dirty share of memory, in %, that starts background writing."),
    ("vm.dirty_bytes", "Dirty data at which writers must wait for the disk."),
    ("vm.dirty_ratio", "Dirty share of memory, in %, at which writers must wait for the disk."),
    ("vm.dirty_expire_centisecs", "The age at which dirty data is due to be written."),
    ("vm.dirty_writeback_centisecs", "How often the kernel looks for dirty data that is due."),
    ("vm.nr_hugepages", "Huge pages set aside, for a buffer pool that asks for them at start-up."),
    ("vm.nr_overcommit_hugepages", "Huge pages that may be made on demand, beyond those."),
    ("vm.hugetlb_shm_group", "The group that may put System V shared memory in huge pages."),
    ("vm.overcommit_memory", "0 refuses only absurd allocations, 1 none, 2 all above a limit."),
    ("vm.overcommit_ratio", "With overcommit_memory 2, the limit is swap plus this % of memory."),
    ("vm.overcommit_kbytes", "With overcommit_memory 2, the limit is swap plus this much."),
    ("vm.swappiness", "How readily processes are swapped out rather than cached files dropped."),
    ("vm.min_free_kbytes", "Memory that the kernel keeps free."),
    ("vm.zone_reclaim_mode", "Not 0: a NUMA node drops its cache rather than use another node."),
    ("vm.vfs_cache_pressure", "How readily cached inodes and folder entries are dropped."),
    ("vm.max_map_count", "The most memory mappings that a process may have."),
    ("kernel.numa_balancing", "Moves pages to the NUMA node that uses them, by page faults."),
    ("kernel.sched_autogroup_enabled", "Shares CPU time between sessions, not between processes."),
    ("kernel.shmmax", "The largest System V shared memory segment."),
    ("kernel.shmall", "All System V shared memory together, in pages."),
    ("kernel.sem", "Semaphores per set and in all, operations per call, and sets."),
    ("fs.aio-max-nr", "The most asynchronous I/O requests, which InnoDB reserves at start-up."),
    ("fs.file-max", "The most open files on the whole machine."),
    ("net.core.somaxconn", "The longest queue of unaccepted connections; read at start-up."),
    ("net.core.netdev_max_backlog", "Received packets that may wait for each CPU."),
    ("net.core.rmem_max", "The largest receive buffer that a program may ask for."),
    ("net.core.wmem_max", "The largest send buffer that a program may ask for."),
    ("net.core.busy_poll", "How long poll() spins on the network card before it sleeps."),
    ("net.ipv4.tcp_rmem", "The least, the first and the greatest size of a TCP receive buffer."),
    ("net.ipv4.tcp_wmem", "The least, the first and the greatest size of a TCP send buffer."),
    ("net.ipv4.tcp_max_syn_backlog", "Half-open connections that a listener remembers."),
    ("net.ipv4.tcp_tw_reuse", "Reuses ports in TIME-WAIT: 0 never, 1 always, 2 on loopback."),
    ("net.ipv4.tcp_congestion_control", "The congestion control of new TCP connections."),
    ("net.ipv4.ip_local_port_range", "The first and the last port for outgoing connections."),
];

pub(super) fn is_allowed(name: &str) -> bool {
    let fits = |pattern: &&str| {
        pattern.strip_suffix('*').map_or(*pattern == name, |it| name.starts_with(it))
    };
    ALLOWED.iter().any(fits) && !EXCEPTED.iter().any(|prefix| name.starts_with(prefix))
}

/// What a bare number counts.
pub(super) fn unit(name: &str) -> Option<&'static str> {
    const BY_ENDING: [(&[&str], &str); 7] = [
        (&["_bytes", "mem_max", "mem_default", "_rmem", "_wmem", "shmmax", "max-size"], "B"),
        (&["_kbytes"], "kB"),
        (&["_centisecs"], "10ms"),
        (&["_seconds", "_keepalive_time", "_keepalive_intvl", "_fin_timeout"], "s"),
        (&["_ms"], "ms"),
        (&["_us", "_usecs"], "us"),
        (&["busy_poll", "busy_read"], "us"),
    ];
    BY_ENDING.iter().find(|(ends, _)| ends.iter().any(|end| name.ends_with(end))).map(|it| it.1)
}

/// The least and the greatest value, where every kernel agrees that others are wrong.
pub(super) fn range(name: &str) -> (Option<i128>, Option<i128>) {
    match name {
        "vm.dirty_ratio" | "vm.dirty_background_ratio" => (Some(0), Some(100)),
        "vm.dirty_bytes" => (Some(8192), None),
        "vm.dirty_background_bytes" => (Some(1), None),
        "vm.swappiness" => (Some(0), Some(200)),
        "vm.overcommit_memory" | "net.ipv4.tcp_tw_reuse" => (Some(0), Some(2)),
        "kernel.sched_autogroup_enabled" => (Some(0), Some(1)),
        "net.ipv4.ip_local_port_range" => (Some(1), Some(65_535)),
        _ if DESCRIBED.iter().any(|(known, _)| *known == name) => (Some(0), None),
        _ => (None, None),
    }
}
