//! The systemd unit or the container that a server belongs to.

use dbdyno_model::{Problem, ProblemCode, Result};
use serde::{Deserialize, Serialize};

use super::ServerHint;
use super::process::Process;
use crate::link::Link;
use crate::root::{self, NEEDS_ROOT};
use crate::script::shell_word;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Unit {
    pub name: String,
    /// Of a user's unit: the account's name and id.
    pub user: Option<(String, String)>,
    /// What `systemctl show` printed.
    properties: String,
}

impl Unit {
    /// The service that exists to run this server. A server that was started by hand is in the
    /// unit of whatever started it, such as sshd's or cron's: that is not its own.
    pub fn of(
        link: &Link,
        hint: &ServerHint,
        server: &Process,
        others: &[Process],
    ) -> Result<Option<Self>> {
        let Some((name, is_users)) = service_of(server).filter(|_| !server.is_contained()) else {
            return Ok(None);
        };
        if others.iter().any(|other| service_of(other) == Some((name, is_users))) {
            return Ok(None);
        }
        let user = is_users.then(|| (server.facts.text("owner").into(), server.user_id().into()));
        let mut unit = Self { name: name.into(), user, properties: String::new() };
        let show = format!(
            "{} show -p MainPID,Transient,ControlGroup,DropInPaths,CPUQuotaPerSecUSec,MemoryMax,\
             MemoryLimit,MemorySwapMax -- {} || exit {NEEDS_ROOT}",
            unit.systemctl(),
            shell_word(name)
        );
        let purpose = format!("Asking about {name}");
        unit.properties = match &unit.user {
            Some((user, _)) => root::run_as(link, user, &purpose, &show, &[], root::PATIENCE)?,
            None => root::ask_if_allowed(link, &show)?,
        }
        .stdout;
        let Some(main) = unit.property("MainPID").and_then(|pid| pid.parse::<u32>().ok()) else {
            return Ok(None);
        };
        let is_parent = Some(main) == server.parent();
        let named_so = hint.process_names.iter().any(|it| name.contains(it.trim_end_matches('d')));
        // systemd guesses that a lone daemon which rc.local left behind is its main process.
        let is_own = main == server.pid && name != "rc-local.service"
            || is_parent && server.facts.value("wrapper").is_some()
            || named_so && (main == 0 || is_parent);
        Ok(is_own.then_some(unit))
    }

    pub fn property(&self, name: &str) -> Option<&str> {
        self.properties.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix('='))
    }

    /// For the unit's own account.
    pub fn systemctl(&self) -> String {
        match &self.user {
            Some((_, id)) => format!("env XDG_RUNTIME_DIR=/run/user/{id} systemctl --user"),
            None => "systemctl".into(),
        }
    }
}

fn service_of(server: &Process) -> Option<(&str, bool)> {
    service_in(server.cgroup("name=systemd").or(server.cgroup(""))?)
}

/// The innermost unit of a cgroup's path if it is a service, and whether it is a user's.
fn service_in(path: &str) -> Option<(&str, bool)> {
    let unit = path.rsplit('/').find(|it| it.ends_with(".service") || it.ends_with(".scope"))?;
    (unit.ends_with(".service") && !unit.starts_with("user@"))
        .then(|| (unit, path.contains("/user@")))
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Container {
    /// `docker` or `podman`.
    pub program: String,
    pub name: String,
    pub needs_root: bool,
    /// Started with `--rm`.
    pub vanishes: bool,
    pub main_pid: Option<u32>,
}

impl Container {
    pub fn of(link: &Link, server: &Process) -> Result<Self> {
        let unknown = |cause: &str| {
            let message = format!("The server runs in a container that {cause}.");
            Problem::new(ProblemCode::Unsupported, message)
                .advise("Write the stop and start commands yourself.")
        };
        let id = server.container.as_ref().ok_or_else(|| unknown("is not Docker's"))?;
        let is_podman = server.facts.text("cgroups").contains("libpod");
        let program = if is_podman { "podman" } else { "docker" };
        let format = "{{.Name}} {{.HostConfig.AutoRemove}} {{.State.Pid}}";
        let inspect = format!("{program} inspect -f '{format}' {id}");
        let mut output = link.run(&inspect, &[], root::PATIENCE)?;
        let needs_root = output.status != 0;
        if needs_root {
            let purpose = format!("Asking {program} about the server's container");
            output = root::run(link, &purpose, &inspect, &[], root::PATIENCE)?;
        }
        match output.stdout.split_whitespace().collect::<Vec<_>>()[..] {
            [name, vanishes, pid] if output.status == 0 => Ok(Self {
                program: program.into(),
                name: name.trim_start_matches('/').into(),
                needs_root,
                vanishes: vanishes != "false",
                main_pid: pid.parse().ok(),
            }),
            _ => Err(unknown(&format!("{program} does not know"))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_service_can_be_a_server_s_unit() {
        let user = "/user.slice/user-1000.slice";
        for (path, expected) in [
            (
                "/system.slice/a.slice/pg@15-main.service".into(),
                Some(("pg@15-main.service", false)),
            ),
            (format!("{user}/user@1000.service/app.slice/db.service"), Some(("db.service", true))),
            (format!("{user}/user@1000.service/app.slice/vte-spawn-1.scope"), None),
            (format!("{user}/user@1000.service"), None),
            (format!("{user}/session-4.scope"), None),
            ("/".into(), None),
        ] {
            assert_eq!(service_in(&path), expected, "{path}");
        }
    }
}
