//! Whether the largest cell fits: connections, prepared statements, open files and disk space.

use dbdyno_engines::{Connection, Limit};
use dbdyno_machines::{Link, shell_quote};
use dbdyno_model::{
    Check, CheckTopic, LOCAL_MACHINE, Plan, Problem, ProblemCode, Volume,
    text::{bytes, counted, grouped},
};

use super::{Findings, target::Demand};
use crate::{App, blocking, process::open_file_limit};

/// The store, SSH, the window, and each load thread's poller.
const FILES_BESIDE_CLIENTS: u64 = 100;
/// A second of one source, packed, with room to spare.
const BYTES_PER_TICK: u64 = 1000;
const STORE_HEADROOM_BYTES: u64 = 1 << 20;

/// Returns how many connections the server can spare.
pub(super) async fn of_server(
    connection: &mut Connection,
    demands: &[Demand<'_>],
    findings: &mut Findings,
) -> Option<u64> {
    let engine = connection.engine();
    let limits = match engine.limits(connection).await {
        Ok(limits) => limits,
        Err(error) => {
            findings.warn(CheckTopic::Connections, error.explain("read the server's limits"));
            return None;
        }
    };
    let clients = demands.iter().map(|demand| u64::from(demand.cell.clients)).max()?;
    let statements_of = |demand: &Demand<'_>| {
        let program = demand.workload.program(engine.dialect());
        program.statements().iter().filter(|statement| statement.is_prepared()).count() as u64
            * u64::from(demand.cell.clients)
    };
    let statements = demands.iter().map(statements_of).max()?;
    let own_files = open_file_limit().map(|value| Limit {
        setting: "this machine's open-file limit (ulimit -n)",
        value,
        free: value,
    });

    for (topic, limit, needed, noun, otherwise) in [
        (CheckTopic::Connections, &limits.connections, clients, "connection", "use fewer clients"),
        (
            CheckTopic::PreparedStatements,
            &limits.prepared_statements,
            statements,
            "prepared statement",
            "set \"prepared\": false, or use fewer tables or clients",
        ),
        (CheckTopic::OpenFiles, &limits.open_files, clients, "open file", "use fewer clients"),
        (
            CheckTopic::OpenFiles,
            &own_files,
            clients * limits.files_per_client + FILES_BESIDE_CLIENTS,
            "open file",
            "use fewer clients",
        ),
    ] {
        let Some(Limit { setting, value, free }) = limit.as_ref().filter(|_| needed > 0) else {
            continue;
        };
        let message = format!(
            "The largest run needs {}; {setting} leaves {}.",
            counted(needed, noun),
            grouped(*free)
        );
        if needed <= *free {
            findings.pass(topic, message);
        } else {
            let advice = format!(
                "Raise it from {} to at least {}, or {otherwise}.",
                grouped(*value),
                grouped(value + needed - free)
            );
            findings.fail(topic, Problem::new(ProblemCode::Limit, message).advise(advice));
        }
    }
    limits.connections.map(|limit| limit.free)
}

/// Returns the file system under the data directory.
pub(super) async fn of_disk(
    link: Option<&Link>,
    directory: Option<&str>,
    needed: u64,
    findings: &mut Findings,
) -> Option<Volume> {
    let found = match (link.cloned(), directory.map(str::to_owned)) {
        (None, _) => Err("no machine of the target can be reached".to_owned()),
        (_, None) => Err("the server does not show this user its data directory".to_owned()),
        (Some(link), Some(directory)) => blocking(move || volume_under(&link, &directory)).await,
    };
    let need = format!("The dataset needs about {}", bytes(needed));
    match &found {
        _ if needed == 0 => {
            findings.pass(CheckTopic::DiskSpace, "There is nothing to load at the start.")
        }
        Err(reason) => {
            let message = format!("{need}; the free space is not known, because {reason}.");
            findings.warn(CheckTopic::DiskSpace, Problem::new(ProblemCode::Unsupported, message));
        }
        Ok(Volume { free_bytes, mount_point, .. }) => {
            let message = format!("{need}; {mount_point} has {} free.", bytes(*free_bytes));
            let short = |advice| Problem::new(ProblemCode::DiskFull, &message).advise(advice);
            if needed > *free_bytes {
                findings.fail(
                    CheckTopic::DiskSpace,
                    short(
                        "Free some disk space, clean the target's old datasets, or use fewer rows.",
                    ),
                );
            } else if needed > free_bytes / 2 {
                findings.warn(
                    CheckTopic::DiskSpace,
                    short("The log and the index builds may need as much again."),
                );
            } else {
                findings.pass(CheckTopic::DiskSpace, message);
            }
        }
    }
    found.ok()
}

fn volume_under(link: &Link, directory: &str) -> Result<Volume, String> {
    // A server in a container names a path that is not this machine's, and the nearest folder
    // that does exist may be on another disk.
    let listing = link.run(
        &format!("LC_ALL=C ls -d -- {}", shell_quote(directory)),
        b"",
        std::time::Duration::from_secs(10),
    );
    if listing.is_ok_and(|output| output.stderr.contains("No such file")) {
        return Err(format!("its machine has no folder {directory}"));
    }
    link.volume_of(directory).map_err(|problem| {
        format!("{directory} could not be examined ({})", problem.message.trim_end_matches('.'))
    })
}

/// Says nothing unless the store's disk is too full for the session's ticks.
pub(super) async fn of_store(app: &App, plan: &Plan, machines: usize) -> Vec<Check> {
    let mut findings = Findings::about(LOCAL_MACHINE);
    let needed = STORE_HEADROOM_BYTES + plan.run_seconds * (machines as u64 + 1) * BYTES_PER_TICK;
    let home = app.home().display().to_string();
    let volume = blocking(move || Link::local().volume_of(&home)).await;
    if let Some(Volume { free_bytes, .. }) = volume.ok().filter(|volume| volume.free_bytes < needed)
    {
        let message = format!(
            "The disk of the data folder {} is too full: the results need about {}, and {} is free.",
            app.home().display(),
            bytes(needed),
            bytes(free_bytes)
        );
        findings.fail(
            CheckTopic::DiskSpace,
            Problem::new(ProblemCode::DiskFull, message)
                .advise("Free some space, or set DBDYNO_HOME to another disk."),
        );
    }
    findings.checks
}
