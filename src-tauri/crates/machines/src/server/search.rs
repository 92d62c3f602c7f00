//! Finds one server among those of its kind, and says so when it cannot be sure.

use dbdyno_model::{Problem, ProblemCode, Result};

use super::ServerHint;
use super::process::{DESCRIBE, PROCESSES, Process};
use crate::link::Link;
use crate::parts::Parts;
use crate::root;
use crate::script::shell_quote;

/// A server this young may not have moved into its data directory yet.
const STARTING_SECONDS: f64 = 10.0;
/// The kernel cuts a process's name short.
const NAME_LENGTH: usize = 15;

pub(crate) struct Search {
    pub matches: Vec<Process>,
    /// The main processes of the other servers of its kind.
    pub others: Vec<Process>,
    /// Whether it could be one of those, or hidden from us.
    pub in_doubt: bool,
}

impl Search {
    pub fn new(link: &Link, hint: &ServerHint) -> Result<Self> {
        link.require_linux("Finding a server's processes")?;
        let script = format!(
            r#"{PROCESSES}
{DESCRIBE}
export names={} data={}
part uptime; cat /proc/uptime
part own_cgroups; cat /proc/self/cgroup
part sees_all; if [ -r /proc/1/stat ]; then processes | awk 'END {{ if (NR) print "yes" }}'; else denied; fi
for pid in $(processes | awk '{{ pid = $1; parent = $2; sub(/^[^ ]* [^ ]* /, "") }}
  index(ENVIRON["names"], "/" $0 "/") {{ parents[pid] = parent }}
  END {{ for (pid in parents) if (!(parents[pid] in parents)) print pid }}')
do describe $pid; done"#,
            shell_quote(&format!("/{}/", short_names(hint).join("/"))),
            shell_quote(hint.data_directory.as_deref().unwrap_or_default()),
        );
        let parts = Parts::ask(link, &script)?;
        let records = parts.records("pid").into_iter();
        let servers: Vec<_> = records.filter_map(|facts| Process::new(facts, &parts)).collect();
        let verdicts: Vec<_> = servers.iter().map(|it| is_it(it, hint, &servers)).collect();
        let blind = parts.value("sees_all").is_none() || hint.process_names.is_empty();
        let in_doubt = blind || verdicts.contains(&None);
        let mut search = Self { matches: Vec::new(), others: Vec::new(), in_doubt };
        for (server, verdict) in servers.into_iter().zip(verdicts) {
            if verdict == Some(true) { &mut search.matches } else { &mut search.others }
                .push(server);
        }
        Ok(search)
    }

    /// Like [`Search::new`], but fails unless there is exactly one match.
    pub fn for_one(link: &Link, hint: &ServerHint) -> Result<(Process, Vec<Process>)> {
        let mut search = Self::new(link, hint)?;
        let mut wanted = hint.process_names.join(" or ");
        wanted.extend(hint.data_directory.iter().map(|folder| format!(" in {folder}")));
        wanted.extend(hint.port.map(|port| format!(" on port {port}")));
        match search.matches.len() {
            1 => Ok((search.matches.remove(0), search.others)),
            0 if !search.in_doubt => {
                let message = format!("No {wanted} is running on this machine.");
                Err(Problem::new(ProblemCode::NotFound, message)
                    .advise("Check that the server is up, and that this is its machine."))
            }
            0 => {
                root::require(link, &format!("Finding {wanted} among other accounts' processes"))?;
                let message = format!("Could not tell which process is {wanted}.");
                Err(Problem::new(ProblemCode::NotFound, message)
                    .advise("Connect as a database user who may read the data directory's name."))
            }
            count => {
                let message = format!("{count} servers on this machine look like {wanted}.");
                Err(Problem::new(ProblemCode::Unsupported, message)
                    .advise("Give each container's server a port or a data directory of its own."))
            }
        }
    }
}

pub(super) fn short_names(hint: &ServerHint) -> Vec<String> {
    hint.process_names.iter().map(|name| name.chars().take(NAME_LENGTH).collect()).collect()
}

fn is_it(server: &Process, hint: &ServerHint, all: &[Process]) -> Option<bool> {
    let data = hint.data_directory.as_deref().map(|folder| folder.trim_end_matches('/'));
    let is_data = |folder: &str| Some(folder.trim_end_matches('/')) == data;
    let told_so = server.option("-D").or(server.option("--datadir")).is_some_and(is_data);
    let Some(folder) = server.facts.value("folder") else {
        // Another account's process shows only its arguments, and whose each port is.
        let user = server.user_id();
        let alone = all.iter().filter(|other| other.user_id() == user).count() == 1;
        let listens = server.listeners().any(|(port, owner, _)| {
            Some(port) == hint.port && (server.is_contained() || alone && owner == user)
        });
        return (told_so || listens).then_some(true);
    };
    let ports = server.ports();
    let on_port = hint.port.filter(|_| !ports.is_empty()).map(|port| ports.contains(&port));
    if data.is_none() {
        return on_port;
    }
    if is_data(folder) || server.facts.value("in_data_directory").is_some() {
        return Some(!server.is_contained() || on_port != Some(false));
    }
    match ports.is_empty() && server.age_seconds < STARTING_SECONDS {
        true => told_so.then_some(true),
        false => Some(false),
    }
}
