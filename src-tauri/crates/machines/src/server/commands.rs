//! Commands that would stop a running server and start it again the same way.

use dbdyno_model::{Problem, ProblemCode, Proposal, Result, without_passwords};

use super::ServerHint;
use super::process::{Process, words};
use super::search::{Search, short_names};
use super::supervisor::{Container, Unit};
use crate::link::Link;
use crate::root::{self, Login};
use crate::script::{shell_quote, shell_word};

/// In the data directory, for a server whose standard error is no file. A server that cannot
/// start often says why before it has opened its own log.
pub(super) const START_LOG: &str = "startup.log";
/// A last checkpoint or a recovery may take very long, and the caller has its own limit.
const WAIT_SECONDS: u32 = 3600;

/// Changes nothing. The stop command returns when the server has ended; the start command leaves
/// it apart from the shell that ran it.
pub fn propose(link: &Link, hint: &ServerHint) -> Result<Proposal> {
    let (server, others) = Search::for_one(link, hint)?;
    let shell = Shell { link, login: root::login(link)? };
    if server.is_contained() {
        return for_container(&shell, &server);
    }
    // A transient unit is forgotten once it stops.
    let unit = Unit::of(link, hint, &server, &others)?;
    if let Some(unit) = unit.filter(|unit| unit.property("Transient") != Some("yes")) {
        return for_unit(&shell, &unit);
    }
    let Some((folder, program)) = server.facts.value("folder").zip(server.facts.value("program"))
    else {
        root::require(link, "Seeing how the server was started")?;
        return Err(refusal("The server's process does not show how it was started."));
    };
    if server.arguments.iter().any(|argument| holds_password(argument)) {
        return Err(refusal("The server's command line holds a password, which is not stored."));
    }
    match server.facts.value("pg_ctl") {
        Some(_) => for_pg_ctl(&shell, &server, folder, program),
        None => for_process(&shell, hint, &server, folder, program),
    }
}

struct Shell<'a> {
    link: &'a Link,
    login: Login,
}

impl Shell<'_> {
    /// What to put before a command so that it runs as `account`.
    fn prefix(&self, account: &str) -> Result<String> {
        if account == self.login.name || account == "root" && self.login.is_root {
            return Ok(String::new());
        }
        if account.is_empty() || account.chars().all(|c| c.is_ascii_digit()) {
            return Err(refusal("The server's account has no name on this machine."));
        }
        let word = shell_word(account);
        if !self.login.is_root {
            return Ok(if account == "root" {
                "sudo -n ".into()
            } else {
                format!("sudo -n -u {word} ")
            });
        }
        let found = self.link.ask("PATH=$PATH:/usr/sbin:/sbin; command -v runuser")?.stdout;
        Ok(match found.trim() {
            "" => format!("sudo -n -u {word} "),
            runuser => format!("{} -u {word} -- ", shell_word(runuser)),
        })
    }

    fn script_as(&self, account: &str, script: String) -> Result<String> {
        let prefix = self.prefix(account)?;
        Ok(if prefix.is_empty() {
            script
        } else {
            format!("{prefix}sh -c {}", shell_quote(&script))
        })
    }
}

fn for_unit(shell: &Shell, unit: &Unit) -> Result<Proposal> {
    let account = unit.user.as_ref().map_or("root", |(name, _)| name);
    let systemctl = format!("{}{}", shell.prefix(account)?, unit.systemctl());
    let name = shell_word(&unit.name);
    Ok(Proposal {
        found: match unit.user {
            Some(_) => format!("systemd user unit {} (not run against a live one)", unit.name),
            None => format!("systemd unit {}", unit.name),
        },
        stop: format!("{systemctl} stop {name}"),
        // Without the reset, systemd refuses a sixth start within ten seconds.
        start: format!("{systemctl} reset-failed {name} 2>/dev/null; {systemctl} start {name}"),
    })
}

fn for_container(shell: &Shell, server: &Process) -> Result<Proposal> {
    let container = Container::of(shell.link, server)?;
    let Container { program, name, .. } = &container;
    if container.vanishes {
        return Err(refusal(&format!("Stopping the container {name} would remove it (--rm).")));
    }
    // A daemon that was started by hand is adopted by whatever keeps the container up.
    let idles = ["sleep", "tail", "cat"].contains(&server.facts.text("parent_name"));
    if idles && container.main_pid != Some(server.pid) {
        return Err(refusal(&format!("The container {name} does not start the server itself.")));
    }
    let prefix = if container.needs_root { shell.prefix("root")? } else { String::new() };
    Ok(Proposal {
        found: match program.as_str() {
            "docker" => format!("Docker container {name} (not run against a live Docker)"),
            _ => format!("Podman container {name} (not run against a live Podman)"),
        },
        stop: format!("{prefix}{program} stop -t {WAIT_SECONDS} {}", shell_word(name)),
        start: format!("{prefix}{program} start {}", shell_word(name)),
    })
}

fn for_pg_ctl(shell: &Shell, server: &Process, folder: &str, program: &str) -> Result<Proposal> {
    let owner = server.facts.text("owner");
    let pg_ctl = shell_word(&format!("{}/pg_ctl", program.rsplit_once('/').unwrap_or_default().0));
    // What it was given may be a folder of configuration files, apart from the data.
    let given = server.option("-D").or(server.variable("PGDATA"));
    let data = given.filter(|it| it.starts_with('/')).unwrap_or(folder);
    let mut options = Vec::new();
    let mut arguments = server.arguments.iter().skip(1);
    while let Some(argument) = arguments.next() {
        match argument.strip_prefix("-D") {
            Some("") => drop(arguments.next()),
            Some(_) => {}
            None => options.push(shell_word(argument)),
        }
    }
    // pg_ctl puts the paths after -D and -l between double quotes for a shell.
    let survives = |path: &str| !path.contains(['"', '$', '`', '\\']);
    let mut variables = variables(server);
    let mut place = format!(" -D {}", shell_word(data));
    if !survives(data) {
        variables.push(shell_word(&format!("PGDATA={data}")));
        place.clear();
    }
    let mut start = format!("{}{pg_ctl} start -w -t {WAIT_SECONDS}{place}", with(&variables));
    if !options.is_empty() {
        start += &format!(" -o {}", shell_word(&options.join(" ")));
    }
    let prefix = shell.prefix(owner)?;
    let start = match log_of(shell, server, folder, false) {
        Log::Own(log) if survives(&log) => format!("{prefix}{start} -l {}", shell_word(&log)),
        Log::Own(log) => shell.script_as(owner, format!("{start} -s {}", into(&log)))?,
        Log::Roots(log) => format!("{prefix}{start} -s {}", into(&log)),
    };
    let env = if place.is_empty() { with(&variables) } else { String::new() };
    Ok(Proposal {
        found: format!("pg_ctl, as {owner}, for {data}"),
        stop: format!("cd / && {prefix}{env}{pg_ctl} stop -m fast -w -t {WAIT_SECONDS}{place}"),
        start: format!("cd / && {start}"),
    })
}

fn for_process(
    shell: &Shell,
    hint: &ServerHint,
    server: &Process,
    folder: &str,
    program: &str,
) -> Result<Proposal> {
    let facts = &server.facts;
    // A process that gave up root is closed to its new account. Root runs only root's programs.
    let was_root = facts.text("proc_owner") == "0" && facts.text("program_owner") == "0";
    let owner = if was_root { "root" } else { facts.text("owner") };
    let (starter, origin, mut arguments) = match facts.value("wrapper") {
        Some(wrapper) => {
            (facts.text("wrapper_owner"), facts.value("wrapper_folder"), words(wrapper))
        }
        None => (owner, server.variable("PWD"), server.arguments.clone()),
    };
    if facts.value("wrapper").is_none() && !arguments[0].starts_with('/') {
        arguments[0] = program.into();
    }
    let command: Vec<_> = arguments.iter().map(|argument| shell_word(argument)).collect();
    // Relative paths count from where it was started, which the account may not be able to enter.
    let enter = match origin {
        Some(origin) if origin != "/" => format!("cd {} 2>/dev/null || cd /", shell_word(origin)),
        _ => "cd /".into(),
    };
    let run = format!("{enter}; {}setsid {}", with(&variables(server)), command.join(" "));
    // The pause lets it leave our process group before sudo or sshd hangs that up.
    let start = match log_of(shell, server, folder, starter == "root") {
        Log::Own(log) => shell.script_as(starter, format!("{run} {} & sleep 1", into(&log)))?,
        Log::Roots(log) => {
            format!("{} {}", shell.script_as(starter, format!("{run} & sleep 1"))?, into(&log))
        }
    };
    // By its folder, since the next start has another pid.
    let names: Vec<_> =
        short_names(hint).iter().map(|it| format!("-e {}", shell_word(it))).collect();
    let stop = format!(
        "for p in /proc/[0-9]*; do if [ $p/cwd -ef {} ] && grep -qsxF {} $p/comm; then \
         kill ${{p#/proc/}} || exit; \
         while grep -qs \"^State:.[^Z]\" $p/task/*/status; do sleep 0.1; done; fi; done",
        shell_word(folder),
        names.join(" ")
    );
    if hint.data_directory.is_none() && folder == "/" {
        return Err(refusal("The server has no folder of its own by which to find it again."));
    }
    let closed = facts.text("proc_owner") == "0";
    Ok(Proposal {
        found: format!("the process {program}, as {starter}, in {folder}"),
        stop: shell.script_as(if closed { "root" } else { owner }, stop)?,
        start,
    })
}

enum Log {
    /// The account that starts the server can open it.
    Own(String),
    /// Our root shell must open it for that account.
    Roots(String),
}

fn log_of(shell: &Shell, server: &Process, folder: &str, starts_as_root: bool) -> Log {
    let is_own = starts_as_root || server.facts.text("log_owner") == server.user_id();
    match server.facts.value("log") {
        Some(log) if is_own => Log::Own(log.into()),
        Some(log) if shell.login.is_root => Log::Roots(log.into()),
        _ => Log::Own(format!("{folder}/{START_LOG}")),
    }
}

fn into(log: &str) -> String {
    format!("</dev/null >>{} 2>&1", shell_word(log))
}

fn variables(server: &Process) -> Vec<String> {
    let kept = server.environment().filter(|(name, _)| !["PWD", "PGDATA"].contains(name));
    kept.map(|(name, value)| shell_word(&format!("{name}={value}"))).collect()
}

fn with(variables: &[String]) -> String {
    if variables.is_empty() { String::new() } else { format!("env {} ", variables.join(" ")) }
}

/// `--mysql-native-password=ON` holds none.
fn holds_password(argument: &str) -> bool {
    let argument = argument.to_lowercase();
    let value = argument.split_once("password=").map(|(_, value)| value);
    match value {
        Some(value) => !["on", "off", "0", "1"].contains(&value),
        None => without_passwords(&argument) != argument,
    }
}

fn refusal(message: &str) -> Problem {
    Problem::new(ProblemCode::Unsupported, message)
        .advise("Write the stop and start commands yourself.")
}
