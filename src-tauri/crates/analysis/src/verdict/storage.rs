//! The rules about disks, the log and memory.

use dbdyno_model::{Evidence, Verdict, VerdictKind, series::*};

use super::{DOMINANT, Scene, verdict};
use crate::{number, percent, tracks::TPS};

/// A throttle rarely lets a device reach its limit exactly.
const AT_LIMIT: f64 = 0.8;
const STORAGE: [&str; 3] = ["read", "write", "log"];

pub(super) fn disk_at_its_limit(scene: &Scene<'_>) -> Option<Verdict> {
    if scene.sees_waits() && scene.waiting(&STORAGE) < DOMINANT / 2.0 {
        return None;
    }
    let rated = scene.subject.limits_of(scene.machine_name());
    let measures = [
        (
            DISK_BYTES_PER_SECOND,
            [CGROUP_DISK_LIMIT_BYTES_PER_SECOND, CGROUP_DISK_BYTES_PER_SECOND],
            rated.disk_mb_per_second,
            1e6,
            "MB/s",
            "disk_throughput",
        ),
        (
            DISK_OPERATIONS_PER_SECOND,
            [CGROUP_DISK_LIMIT_OPERATIONS_PER_SECOND, CGROUP_DISK_OPERATIONS_PER_SECOND],
            rated.iops,
            1.0,
            "IOPS",
            "disk_operations",
        ),
    ];
    let mut reached = Vec::new();
    for (disk, (name, [limit_of_cgroup, used_by_cgroup], rated, scale, unit, panel)) in
        scene.disks().into_iter().flat_map(|disk| measures.map(|it| (disk, it)))
    {
        let mean = |name, labels: &[(&str, &str)]| Some(scene.machine.mean(name, labels)? / scale);
        let mut test = |used: Option<f64>, limit: Option<f64>, doing: String, whose: &str| {
            if let Some((used, limit)) = used.zip(limit) {
                let text =
                    format!("{doing} {} {unit} against {whose} {}", number(used), number(limit));
                reached.push((used / limit, scene.on_machine(panel, text)));
            }
        };
        test(mean(name, &[(DEVICE, disk)]), rated, format!("the disk {disk} does"), "a rating of");
        for direction in ["read", "write"] {
            let labels =
                [(DEVICE, disk), (DIRECTION, direction), (NODE, &scene.subject.primary.name)];
            let limit = mean(limit_of_cgroup, &labels);
            match mean(used_by_cgroup, &labels) {
                None => test(
                    mean(name, &labels[..2]),
                    limit,
                    format!("the disk {disk} {direction}s"),
                    "the server's limit of",
                ),
                used => test(
                    used,
                    limit,
                    format!("the server's {direction}s on {disk} come to"),
                    "its limit of",
                ),
            }
        }
    }
    let (_, fullest) = reached
        .into_iter()
        .filter(|(share, _)| *share >= AT_LIMIT)
        .max_by(|a, b| a.0.total_cmp(&b.0))?;
    disk(scene, fullest)
}

/// With no limit known, a disk is the cause only if requests queue on it.
pub(super) fn busy_disk(scene: &Scene<'_>) -> Option<Verdict> {
    let queue =
        |disk: &&str| scene.machine.mean(DISK_QUEUE_LENGTH, &[(DEVICE, disk)]).unwrap_or(0.0);
    let name = scene.disks().into_iter().max_by(|a, b| queue(a).total_cmp(&queue(b)));
    let busy = name.and_then(|name| scene.machine.mean(DISK_BUSY_PERCENT, &[(DEVICE, name)]));
    let queued = name.zip(busy).filter(|(name, busy)| queue(name) >= 4.0 && *busy >= 90.0);
    match queued {
        Some((name, busy)) if !scene.sees_waits() || scene.waiting(&STORAGE) >= DOMINANT => {
            let text = format!(
                "the disk {name} is {} busy with {} requests in its queue",
                percent(busy / 100.0),
                number(queue(&name))
            );
            disk(scene, scene.on_machine("disk_queue", text))
        }
        _ if scene.waiting(&["write"]) >= DOMINANT => verdict(
            VerdictKind::Disk,
            [scene.waits(&["write"], "writing data"), checkpoints(scene)],
            "Try a larger cache, or a faster disk.",
        ),
        _ => None,
    }
}

fn disk(scene: &Scene<'_>, device: Evidence) -> Option<Verdict> {
    let next = match checkpoints(scene) {
        _ if scene.waiting(&["read"]) > scene.waiting(&["write", "log"]) => {
            "Try more memory, so that less has to be read."
        }
        Some(_) => "Try rarer checkpoints: a larger max_wal_size.",
        None => "Try a faster disk, or the log on a disk of its own.",
    };
    verdict(
        VerdictKind::Disk,
        [Some(device), checkpoints(scene), scene.waits(&STORAGE, "waiting for storage")],
        next,
    )
}

fn checkpoints(scene: &Scene<'_>) -> Option<Evidence> {
    let share = scene.engine.mean(CHECKPOINT_RUNNING, &[]).filter(|share| *share >= 0.3)?;
    Some(
        scene.in_engine(
            "checkpoint_age",
            format!("a checkpoint runs {} of the time", percent(share)),
        ),
    )
}

pub(super) fn memory(scene: &Scene<'_>) -> Option<Verdict> {
    let next = match scene.subject.began_cold {
        true => {
            "The caches began cold, and may still be filling. Try a longer warm-up before more memory."
        }
        false => {
            "Try more memory or a smaller dataset. If the data is meant not to fit, try a faster disk."
        }
    };
    let swapping =
        scene.machine.mean(SWAP_BYTES_PER_SECOND, &[(DIRECTION, "in")]).filter(|rate| *rate > 1e6);
    let stalled = scene
        .machine
        .mean(PRESSURE_PERCENT, &[(RESOURCE, "memory"), (SCOPE, "some")])
        .filter(|share| *share >= 20.0);
    if let Some((rate, stalled)) = swapping.zip(stalled) {
        let swap =
            scene.on_machine("swap", format!("the machine swaps in {} MB/s", number(rate / 1e6)));
        let pressure = scene.on_machine(
            "pressure",
            format!("work stalls on memory {} of the time", percent(stalled / 100.0)),
        );
        return verdict(
            VerdictKind::Memory,
            [Some(swap), Some(pressure)],
            "Try a smaller cache or fewer connections, so that nothing swaps.",
        );
    }
    let (hits, misses) = (
        scene.engine.mean(CACHE_HITS_PER_SECOND, &[])?,
        scene.engine.mean(CACHE_MISSES_PER_SECOND, &[])?,
    );
    let (tps, reading) = (scene.clients.mean(TPS, &[])?, scene.waiting(&["read"]));
    let missed = scene.in_engine(
        "cache",
        format!(
            "{} of page requests miss the engine's cache",
            percent(misses / (hits + misses).max(1.0))
        ),
    );
    let waits = scene.waits(&["read"], "reading pages");
    // A miss that the kernel's cache answers costs CPU, and no disk.
    match scene.of_disks(DISK_OPERATIONS_PER_SECOND, Some("read")) {
        None if reading >= 0.5 => verdict(VerdictKind::Memory, [waits, Some(missed)], next),
        Some(reads)
            if reads >= 0.1 * tps
                && reads >= 0.1 * misses
                && reading >= 0.15
                && reading >= scene.waiting(&["log"]) =>
        {
            let text = format!("the disk serves {} reads a second", number(reads));
            verdict(
                VerdictKind::Memory,
                [Some(scene.on_machine("disk_operations", text)), waits, Some(missed)],
                next,
            )
        }
        _ => None,
    }
}

pub(super) fn log_flush(scene: &Scene<'_>) -> Option<Verdict> {
    // Sessions flush in groups, so few samples scatter widely. Every other cause is ruled out by now.
    let share = scene.waiting(&["log"]);
    // Each group waits for the log and then for a standby, so a near tie is the luck of the samples.
    if share < 0.75 * DOMINANT || share < 2.0 * scene.waiting(&["replication"]) {
        return None;
    }
    let rate = |name, verb| Some((scene.engine.mean(name, &[]).filter(|it| *it > 0.0)?, verb));
    let flushes = (rate(WAL_SYNCS_PER_SECOND, "flushed")
        .or(rate(WAL_WRITES_PER_SECOND, "written")))
    .zip(scene.engine.mean(WAL_BYTES_PER_SECOND, &[]))
    .map(|((flushes, verb), bytes)| {
        let text = format!(
            "the log is {verb} {} times a second, {} kB at a time",
            number(flushes),
            number(bytes / flushes / 1e3)
        );
        scene.in_engine("wal_operations", text)
    });
    let rated = scene.subject.limits_of(scene.machine_name());
    let is_unrated = scene.cpu().is_some() && rated.iops.or(rated.disk_mb_per_second).is_none();
    let unrated = if is_unrated { " If the disk has a rating, declare it." } else { "" };
    verdict(
        VerdictKind::LogFlush,
        [scene.waits(&["log"], "waiting for the log"), flushes, scene.cpu_evidence()],
        &format!(
            "Try more clients, so that commits share a flush, or a disk that syncs faster.{unrated}"
        ),
    )
}
