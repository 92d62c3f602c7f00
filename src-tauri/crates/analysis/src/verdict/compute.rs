//! The rules about CPU: the server's, its quota's, and the load generator's.

use dbdyno_model::{Evidence, TickSource, Verdict, VerdictKind, series::*};

use super::{Scene, busy_percent, verdict};
use crate::{
    cores, number, percent,
    tracks::{BACKLOG, LATENCY_SUM_MS, OFFERED, TPS},
};

/// Queueing for a core sets in before it is quite full.
const SATURATED: f64 = 0.88;
/// A load thread never looks full: it sleeps whenever all its clients are waiting for an answer.
const STRAINED: f64 = 0.7;
/// Below this, a resource has room to spare.
const AT_EASE: f64 = 0.75;
/// A hundredth of the time that a terminal takes to key in a transaction and think about it.
const PROMPT_MS: f64 = 200.0;
const OTHER_MACHINE: &str = "Name load machines with more free CPU, or more of them. This figure is the client's limit, not the database's.";

pub(super) fn quota(scene: &Scene<'_>) -> Option<Verdict> {
    let (quota, throttled) =
        (scene.of_server(CGROUP_QUOTA_CORES)?, scene.of_server(CGROUP_THROTTLED_PERCENT)? / 100.0);
    if throttled < 0.5 {
        return None;
    }
    let used = scene.of_server(PROCESS_CPU_CORES).map(|used| {
        scene.on_machine(
            "server_cpu",
            format!("the server uses {} of the {} that it is allowed", number(used), cores(quota)),
        )
    });
    let held = scene.on_machine(
        "throttling",
        format!("it is throttled in {} of the scheduler's periods", percent(throttled)),
    );
    verdict(
        VerdictKind::CpuQuota,
        [used, Some(held)],
        "Raise the quota, or try fewer clients: throttling hurts latency most.",
    )
}

pub(super) fn cpu(scene: &Scene<'_>) -> Option<Verdict> {
    let (busy, count) = scene.cpu().filter(|(busy, _)| *busy >= SATURATED)?;
    let shares_cores = Some(count) == scene.subject.cores_of(scene.machine_name());
    let cores_of =
        |name: &String| scene.view(TickSource::Load(name.clone())).mean(LOAD_CPU_CORES, &[]);
    let clients = scene.subject.sharing_machines.iter().filter_map(cores_of).reduce(|a, b| a + b);
    let (server, clients) = (scene.of_server(PROCESS_CPU_CORES), clients.filter(|_| shares_cores));
    let of_clients = clients.map(|used| of_generator(format!("the clients use {}", cores(used))));
    if server
        .zip(clients)
        .is_some_and(|(server, clients)| clients > server && clients + server > count / 2.0)
    {
        return verdict(
            VerdictKind::LoadGenerator,
            [scene.cpu_evidence(), of_clients],
            OTHER_MACHINE,
        );
    }
    // Whatever else runs there may be what keeps the cores busy.
    let steal = scene.machine.mean(CPU_PERCENT, &[(STATE, "steal")]).unwrap_or(0.0) / 100.0;
    let others = server.and_then(|server| {
        Some((busy - steal) * count - server - clients.unwrap_or(0.0)).filter(|rest| *rest > server)
    });
    // What sysbench or pgbench uses is not measured apart.
    let has_clients_among_others =
        clients.is_none() && shares_cores && !scene.subject.sharing_machines.is_empty();
    let is_crowded_out = others.is_some() && !has_clients_among_others;
    let next = match others {
        _ if steal > 0.25 => "Run again on a machine that has its cores to itself.",
        Some(_) if has_clients_among_others => {
            "Other processes, the clients among them, take more CPU than the server. Make the load on another machine."
        }
        Some(_) => "Other processes take more CPU than the server. Find them, and run again.",
        None => more_cores(scene),
    };
    let of_server = server.map(|used| {
        scene.on_machine("server_cpu", format!("the server itself uses {}", cores(used)))
    });
    let of_others =
        others.map(|used| scene.on_machine("cpu", format!("other processes use {}", cores(used))));
    let stolen = (steal >= 0.1)
        .then(|| scene.on_machine("cpu", format!("the hypervisor steals {}", percent(steal))));
    // Sessions that queue for a core look idle, so less than a majority would speak against it.
    let working = (scene.waits(&["cpu"], "on a CPU or waiting for one"))
        .filter(|_| scene.waiting(&["cpu"]) >= 0.5);
    verdict(
        VerdictKind::Cpu,
        [scene.cpu_evidence(), stolen, of_others, of_server, of_clients, working],
        next,
    )
    .map(|verdict| Verdict { is_crowded_out, ..verdict })
}

fn more_cores(scene: &Scene<'_>) -> &'static str {
    match scene.subject.is_unprepared {
        true => "Try more cores, or prepared statements, which are less work for the server.",
        false => "Try more cores, or faster ones.",
    }
}

pub(super) fn load_generator(scene: &Scene<'_>) -> Option<Verdict> {
    // A lone client is busy for its share of each round trip, and holds no other up.
    let enough = if scene.subject.clients > 2.0 { STRAINED } else { SATURATED };
    generator_busy(scene).filter(|busy| *busy >= enough)?;
    // An embedded engine has no outside.
    let outside = scene.outside().filter(|outside| *outside >= 0.5)?;
    let (share, machine) = busiest_generator(scene)?;
    let place =
        if scene.subject.loads_from_here() { String::new() } else { format!(" on {machine}") };
    let busy = of_generator(format!(
        "a load thread{place} runs or waits for a core {} of the time",
        percent(share)
    ));
    let idle = scene.in_engine(
        "waits",
        format!("the server's sessions wait for their clients {} of the time", percent(outside)),
    );
    verdict(
        VerdictKind::LoadGenerator,
        [Some(busy), Some(idle), scene.cpu_evidence()],
        OTHER_MACHINE,
    )
}

/// For a managed database. A statement that does nothing waits only when every core is taken.
pub(super) fn cpu_from_inside(scene: &Scene<'_>) -> Option<Verdict> {
    let (idle, now) = (scene.subject.round_trip_ms?, scene.engine.median(ROUND_TRIP_MS, &[])?);
    if scene.cpu().is_some() || scene.waiting(&["cpu"]) < 0.6 || now < 3.0 * idle + 1.0 {
        return None;
    }
    let queued = scene.in_engine(
        "round_trip",
        format!("a trivial statement takes {} ms instead of {}", number(now), number(idle)),
    );
    verdict(
        VerdictKind::Cpu,
        [scene.waits(&["cpu"], "on a CPU or waiting for one"), Some(queued)],
        more_cores(scene),
    )
}

/// Terminals that are answered promptly set the pace, whatever their few transactions wait for.
pub(super) fn paced(scene: &Scene<'_>) -> Option<Verdict> {
    let tps =
        scene.clients.mean(TPS, &[]).filter(|tps| scene.subject.has_terminals && *tps > 0.0)?;
    let mean_ms = scene.clients.mean(LATENCY_SUM_MS, &[])? / tps;
    // Transactions that are stuck have no latency yet, but their sessions show.
    let is_prompt = mean_ms < PROMPT_MS && scene.at_work() < 1.0 + tps * PROMPT_MS / 1e3;
    if !is_prompt || scene.cpu().is_some_and(|(busy, _)| busy >= SATURATED) {
        return None;
    }
    let text =
        format!("terminals think for seconds between transactions of {} ms", number(mean_ms));
    verdict(
        VerdictKind::Underloaded,
        [Some(Evidence { text, panel: Some("latency".into()) }), scene.cpu_evidence()],
        "Think time sets the pace. Try more warehouses, or no think time.",
    )
}

/// A rate that is kept up with sets the pace, unless it leaves nothing to spare.
pub(super) fn within_its_rate(scene: &Scene<'_>) -> Option<Verdict> {
    // sysbench and pgbench do not count what fell due.
    let offered = scene.clients.mean(OFFERED, &[]).or(scene.subject.rate)?;
    let keeps_up = scene.clients.mean(TPS, &[])? >= 0.95 * offered
        && scene.clients.mean(BACKLOG, &[]).is_none_or(|backlog| backlog <= 1.0 + 0.05 * offered);
    let in_use = scene.at_work() / scene.subject.clients;
    if !keeps_up || in_use >= AT_EASE || scene.cpu().is_some_and(|(busy, _)| busy >= SATURATED) {
        return None;
    }
    let text = format!("the server keeps up with {} transactions a second", number(offered));
    verdict(
        VerdictKind::Underloaded,
        [Some(Evidence { text, panel: Some("throughput".into()) }), scene.cpu_evidence()],
        "The rate sets the pace. Try a higher one.",
    )
}

/// A query takes as long as the cores that it uses need, however many others are free.
pub(super) fn busy_queries(scene: &Scene<'_>) -> Option<Verdict> {
    if !scene.subject.has_only_queries || scene.waiting(&["cpu"]) < 0.8 {
        return None;
    }
    verdict(
        VerdictKind::Cpu,
        [scene.waits(&["cpu"], "on a CPU"), scene.cpu_evidence()],
        "Try faster cores, or more of them for each query, where the engine can use them.",
    )
}

pub(super) fn underloaded(scene: &Scene<'_>) -> Option<Verdict> {
    let (_, count) = scene.cpu().filter(|(busy, _)| *busy < AT_EASE)?;
    let held_up = scene.waiting(&["read", "write", "log", "lock", "latch", "replication", "other"]);
    // Many clients on an idle server are waiting for something, even if it cannot be seen.
    if !scene.sees_waits() || held_up >= super::DOMINANT || scene.at_work() > 2.0 * count {
        return None;
    }
    let share = if held_up < 0.01 { "under 1%".into() } else { percent(held_up) };
    let free =
        scene.in_engine("waits", format!("waits inside it take {share} of the clients' time"));
    verdict(VerdictKind::Underloaded, [scene.cpu_evidence(), Some(free)], "Try more clients.")
}

/// From 0 to 1.
pub(super) fn generator_busy(scene: &Scene<'_>) -> Option<f64> {
    busiest_generator(scene).map(|(busy, _)| busy)
}

/// Where threads cannot be watched, their machine stands in.
fn busiest_generator<'a>(scene: &Scene<'a>) -> Option<(f64, &'a String)> {
    let of_machine = |name: &'a String| {
        let threads = scene.view(TickSource::Load(name.clone())).mean(LOAD_BUSY_PERCENT, &[]);
        Some((threads?, name))
    };
    let as_a_whole = |name: &'a String| {
        Some((busy_percent(&scene.view(TickSource::Machine(name.clone())))?, name))
    };
    let busiest = |of: &dyn Fn(&'a String) -> Option<(f64, &'a String)>| {
        scene.subject.load_machines.iter().filter_map(of).max_by(|a, b| a.0.total_cmp(&b.0))
    };
    busiest(&of_machine).or_else(|| busiest(&as_a_whole)).map(|(busy, name)| (busy / 100.0, name))
}

fn of_generator(text: String) -> Evidence {
    Evidence { text, panel: Some("generator".into()) }
}
