//! From a machine in the inventory to the hops that lead there, the machine itself last.

use std::fmt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use dbdyno_model::{Machine, Problem, ProblemCode, Result};

use super::config::Settings;
use super::config_file::{self, Directive};
use super::destination::{Destination, is_host_name, parse_port};

const USUAL_KEYS: [&str; 3] = ["~/.ssh/id_ed25519", "~/.ssh/id_ecdsa", "~/.ssh/id_rsa"];
const USUAL_KNOWN_HOSTS: [&str; 2] = ["~/.ssh/known_hosts", "~/.ssh/known_hosts2"];
const SYSTEM_FOLDER: &str = "/etc/ssh";
const MOST_JUMPS: usize = 8;

/// The person who runs DB Dyno.
pub(super) struct Account {
    pub name: String,
    pub home: PathBuf,
}

impl Account {
    pub fn current() -> Self {
        let name = whoami::username().unwrap_or_default();
        Self { name, home: std::env::home_dir().unwrap_or_default() }
    }

    fn path(&self, text: &str) -> PathBuf {
        let below_home = text.strip_prefix("~/").or_else(|| text.strip_prefix("~\\"));
        let path = below_home.map_or_else(|| text.into(), |rest| self.home.join(rest));
        std::path::absolute(&path).unwrap_or(path)
    }
}

#[derive(Debug, PartialEq)]
pub(super) enum Agent {
    Usual,
    At(PathBuf),
    None,
}

#[derive(Debug)]
pub(super) struct Hop {
    /// The inventory's name of the machine that the route leads to.
    pub machine: String,
    /// A jump host's name as ProxyJump spells it.
    pub jump_name: Option<String>,
    pub user: String,
    pub host: String,
    pub port: u16,
    pub timeout: Duration,
    pub host_key_alias: Option<String>,
    /// Never empty. Approved keys go to the first.
    pub known_hosts: Vec<PathBuf>,
    pub keys: Vec<PathBuf>,
    /// The inventory names the key, so nothing else is tried.
    pub key_is_required: bool,
    /// The agent's other keys are not offered.
    pub identities_only: bool,
    pub agent: Agent,
}

impl fmt::Display for Hop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.host.contains(':') {
            true => write!(f, "[{}]:{}", self.host, self.port),
            false => write!(f, "{}:{}", self.host, self.port),
        }
    }
}

pub(super) fn plan(name: &str, machine: &Machine, account: &Account) -> Result<Vec<Hop>> {
    let folder = account.path("~/.ssh");
    let files = match &machine.ssh_config {
        Some(path) => {
            let path = account.path(path.trim());
            std::fs::metadata(&path).map_err(|error| {
                Problem::io(format_args!("read the SSH configuration {}", path.display()), &error)
                    .advise("Correct the path, or leave it out for ~/.ssh/config.")
                    .at("/ssh_config")
            })?;
            vec![config_file::read(&path, &folder, account)?]
        }
        None => {
            let system = Path::new(SYSTEM_FOLDER);
            vec![
                config_file::read(&folder.join("config"), &folder, account)?,
                config_file::read(&system.join("ssh_config"), system, account)?,
            ]
        }
    };
    Planner { name, machine, account, files }.route(&Destination::parse(&machine.ssh)?, 0)
}

struct Planner<'a> {
    name: &'a str,
    machine: &'a Machine,
    account: &'a Account,
    files: Vec<Vec<Directive>>,
}

impl Planner<'_> {
    fn route(&self, destination: &Destination, depth: usize) -> Result<Vec<Hop>> {
        let settings = Settings::resolve(&self.files, destination, &self.account.name)?;
        let hop = self.hop(destination, &settings, depth > 0)?;
        let proxy = settings.directive("proxy");
        let Some(proxy) = proxy.filter(|it| !it.arguments[0].eq_ignore_ascii_case("none")) else {
            return Ok(vec![hop]);
        };
        if proxy.keyword == "proxycommand" {
            return Err(unsupported("ProxyCommand", proxy, destination)
                .advise("Use ProxyJump, or open a tunnel yourself and give its local port."));
        }
        if depth == MOST_JUMPS {
            return Err(Problem::invalid("ProxyJump goes round in a circle.")
                .about(&proxy.place)
                .advise("Give the jump host \"ProxyJump none\" in a Host block above that line."));
        }
        let mut hops = Vec::new();
        for jump in self.expand(&proxy.arguments.join(""), proxy, destination, &hop)?.split(',') {
            let jump = Destination::parse(jump).map_err(|it| it.about(&proxy.place))?;
            // As with ssh -J, only the first jump host's own ProxyJump counts.
            if hops.is_empty() {
                hops = self.route(&jump, depth + 1)?;
            } else {
                let settings = Settings::resolve(&self.files, &jump, &self.account.name)?;
                hops.push(self.hop(&jump, &settings, true)?);
            }
        }
        hops.push(hop);
        Ok(hops)
    }

    fn hop(&self, destination: &Destination, settings: &Settings, is_jump: bool) -> Result<Hop> {
        let canonicalize = settings.directive("canonicalizehostname");
        if let Some(directive) = canonicalize.filter(|_| settings.is_on("canonicalizehostname"))
            && settings.directive("canonicaldomains").is_some()
            && !settings.host_name().contains(['.', ':'])
        {
            return Err(unsupported("CanonicalizeHostname", directive, destination)
                .advise("Give the host's full name."));
        }
        let port = checked(settings, "port", "a port number", parse_port)?;
        let name = |text: &str| is_host_name(text).then(|| text.to_lowercase());
        checked(settings, "hostname", "a host name", name)?;
        let seconds = settings.value("connecttimeout").and_then(|it| it.parse::<u64>().ok());
        let mut hop = Hop {
            machine: self.name.into(),
            jump_name: is_jump.then(|| destination.host.clone()),
            user: settings.user().into(),
            host: settings.host_name(),
            port: destination.port.or(port).unwrap_or(22),
            timeout: Duration::from_secs(seconds.filter(|it| *it > 0).unwrap_or(10).min(60)),
            host_key_alias: checked(settings, "hostkeyalias", "a host name", name)?,
            known_hosts: Vec::new(),
            keys: Vec::new(),
            key_is_required: !is_jump && self.machine.key.is_some(),
            identities_only: settings.is_on("identitiesonly"),
            agent: Agent::Usual,
        };
        let paths = |directive: &Directive| -> Result<Vec<PathBuf>> {
            let files =
                directive.arguments.iter().filter(|it| !matches!(&***it, "none" | "/dev/null"));
            files
                .map(|it| Ok(self.account.path(&self.expand(it, directive, destination, &hop)?)))
                .collect()
        };
        let own = |path: &Option<String>| path.as_ref().map(|it| self.account.path(it.trim()));

        let mut keys = Vec::new();
        if !hop.key_is_required {
            for directive in &settings.identity_files {
                keys.extend(paths(directive)?);
            }
            if settings.identity_files.is_empty() {
                keys.extend(USUAL_KEYS.map(|it| self.account.path(it)));
            }
        }
        keys.extend(own(&self.machine.key));

        let mut known_hosts =
            match (own(&self.machine.known_hosts), settings.directive("userknownhostsfile")) {
                (Some(path), _) => vec![path],
                (None, directive) => directive.map(paths).transpose()?.unwrap_or_default(),
            };
        // Host keys are always checked, so an approval needs a real file even after /dev/null.
        if known_hosts.is_empty() {
            known_hosts.extend(USUAL_KNOWN_HOSTS.map(|it| self.account.path(it)));
        }
        match settings.directive("globalknownhostsfile") {
            Some(directive) => known_hosts.extend(paths(directive)?),
            None => known_hosts.push(Path::new(SYSTEM_FOLDER).join("ssh_known_hosts")),
        }

        let agent = match (settings.directive("identityagent"), settings.value("identityagent")) {
            (None, _) | (_, Some("SSH_AUTH_SOCK")) => Agent::Usual,
            (_, Some(variable)) if variable.starts_with('$') && !variable.starts_with("${") => {
                std::env::var_os(&variable[1..]).map_or(Agent::None, |it| Agent::At(it.into()))
            }
            (Some(directive), _) => paths(directive)?.pop().map_or(Agent::None, Agent::At),
        };
        (hop.keys, hop.known_hosts, hop.agent) = (keys, known_hosts, agent);
        Ok(hop)
    }

    /// Fills in `%h` and its kin, and `${VARIABLE}`.
    fn expand(
        &self,
        text: &str,
        source: &Directive,
        to: &Destination,
        hop: &Hop,
    ) -> Result<String> {
        let mut expanded = String::new();
        let mut characters = text.chars().peekable();
        while let Some(c) = characters.next() {
            expanded += &match c {
                '%' => match characters.next().unwrap_or('%') {
                    '%' => "%".into(),
                    'd' => self.account.home.to_string_lossy().into(),
                    'h' => hop.host.clone(),
                    'k' => hop.host_key_alias.as_ref().unwrap_or(&to.host).clone(),
                    'n' => to.host.clone(),
                    'p' => hop.port.to_string(),
                    'r' => hop.user.clone(),
                    'u' => self.account.name.clone(),
                    token => {
                        return Err(unsupported(&format!("the token %{token}"), source, to)
                            .advise("Write its value out."));
                    }
                },
                '$' if characters.next_if_eq(&'{').is_some() => {
                    let name: String = characters.by_ref().take_while(|c| *c != '}').collect();
                    std::env::var(&name).map_err(|_| {
                        Problem::invalid(format!("the variable {name} is not set."))
                            .about(&source.place)
                    })?
                }
                c => c.into(),
            };
        }
        Ok(expanded)
    }
}

fn checked<T>(
    settings: &Settings,
    keyword: &str,
    expected: &str,
    parse: impl Fn(&str) -> Option<T>,
) -> Result<Option<T>> {
    let Some(directive) = settings.directive(keyword) else { return Ok(None) };
    let text = &directive.arguments[0];
    let refuse =
        || Problem::invalid(format!("\"{text}\" is not {expected}.")).about(&directive.place);
    parse(text).map(Some).ok_or_else(refuse)
}

fn unsupported(feature: &str, directive: &Directive, destination: &Destination) -> Problem {
    let (host, place) = (&destination.host, &directive.place);
    let message = format!("{host} needs {feature} ({place}), which DB Dyno does not support.");
    Problem::new(ProblemCode::Unsupported, message)
}
