//! Names what limits a stretch of a run. The first rule that finds its evidence decides, so causes
//! come before their symptoms: a throttled disk before the waits for the log that it brings.

mod compute;
mod delays;
mod scene;
mod storage;

use dbdyno_model::{Evidence, Verdict, VerdictKind};

use crate::tracks::{CUT_OFF, TPS};
pub(crate) use scene::{Scene, busy_percent};

pub(crate) const LEAST_SECONDS: usize = 3;
/// Of the clients' time: a wait that takes this much is the main one.
const DOMINANT: f64 = 0.4;
/// A wait that takes less is left out of the evidence, unless it is the point.
const NOTABLE: f64 = 0.2;

type Rule = fn(&Scene<'_>) -> Option<Verdict>;

const RULES: [Rule; 16] = [
    compute::paced,
    compute::within_its_rate,
    delays::replication,
    compute::quota,
    storage::disk_at_its_limit,
    delays::locks,
    storage::memory,
    compute::cpu,
    compute::load_generator,
    delays::pool,
    delays::network,
    storage::busy_disk,
    storage::log_flush,
    compute::cpu_from_inside,
    compute::busy_queries,
    compute::underloaded,
];

pub(crate) fn judge(scene: &Scene<'_>) -> Verdict {
    if scene.clients.count(TPS) < LEAST_SECONDS {
        let reason = format!("fewer than {LEAST_SECONDS} seconds have been measured");
        return unknown(reason, Vec::new(), "Measure for longer.");
    }
    if scene.subject.clients == 0.0 {
        let reason = "no client uses the primary, and a standby is not judged".into();
        return unknown(reason, Vec::new(), "Read the standby's panels.");
    }
    // Means that take in a dead server's seconds would make any run look lightly loaded.
    let (cut_off, seconds) = (scene.clients.count(CUT_OFF), scene.clients.count(TPS));
    if 5 * cut_off >= seconds {
        let reason = format!("clients were without a connection in {cut_off} of {seconds} seconds");
        return unknown(reason, Vec::new(), "Find the cause in the server's log, and run again.");
    }
    RULES.iter().find_map(|rule| rule(scene)).unwrap_or_else(|| undecided(scene))
}

/// For a run of which only the machines' samples are known second by second.
pub(crate) fn judge_machine(scene: &Scene<'_>) -> Verdict {
    let rules: [Rule; 2] = [storage::disk_at_its_limit, compute::cpu];
    rules.iter().find_map(|rule| rule(scene)).unwrap_or_else(|| {
        let reason = "neither the engine nor its clients can be watched, and its first machine is not seen to be saturated";
        let evidence = scene.cpu_evidence().into_iter().collect();
        unknown(reason.into(), evidence, "Read each machine's panels, and the engine's own monitoring.")
    })
}

/// The first piece of evidence, and the second if there is one, make the sentence.
fn verdict<const N: usize>(
    kind: VerdictKind,
    evidence: [Option<Evidence>; N],
    next: &str,
) -> Option<Verdict> {
    let evidence: Vec<_> = evidence.into_iter().flatten().collect();
    let facts: Vec<_> = evidence.iter().take(2).map(|it| it.text.as_str()).collect();
    let summary = format!("{}: {}.", capitalised(kind.phrase()), facts.join(", and "));
    Some(Verdict {
        kind,
        summary,
        evidence: sentences(evidence),
        next: next.into(),
        is_crowded_out: false,
    })
}

fn undecided(scene: &Scene<'_>) -> Verdict {
    let evidence = [
        scene.cpu_evidence(),
        scene.notable_waits(&["cpu"], "on a CPU"),
        scene.notable_waits(&["read", "write", "log"], "waiting for storage"),
        scene.notable_waits(&["lock", "latch"], "waiting for locks"),
        scene.notable_waits(&["replication"], "waiting for a standby"),
        scene.notable_waits(&["other"], "in other waits"),
    ];
    let (reason, next) = match (scene.sees_waits(), scene.cpu()) {
        _ if scene.waiting(&["other"]) >= DOMINANT => (
            "the clients' main wait is of a kind that no rule covers",
            "Look that wait up in the engine's manual.",
        ),
        (true, Some(_)) => (
            "nothing is seen to be saturated, and no wait inside the server stands out",
            "Try more clients, or a longer run.",
        ),
        (true, None) => (
            "no wait explains it, and the server's machine is not watched",
            "Add its machine, by SSH or node_exporter.",
        ),
        (false, Some(_)) => (
            "the CPU is not saturated, and the engine does not show what its sessions wait for",
            "Compare the disk panels with the disk's rating.",
        ),
        (false, None) => {
            ("neither the engine nor its machine could be watched", "See why in their panels.")
        }
    };
    unknown(reason.into(), evidence.into_iter().flatten().collect(), next)
}

fn unknown(reason: String, evidence: Vec<Evidence>, next: &str) -> Verdict {
    Verdict {
        kind: VerdictKind::Unknown,
        summary: format!("Unknown: {reason}."),
        evidence: sentences(evidence),
        next: next.into(),
        is_crowded_out: false,
    }
}

/// Names of machines and disks keep their case, so no text begins with one.
fn sentences(evidence: Vec<Evidence>) -> Vec<Evidence> {
    evidence
        .into_iter()
        .map(|it| Evidence { text: format!("{}.", capitalised(&it.text)), ..it })
        .collect()
}

fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}
