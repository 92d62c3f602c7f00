//! Which directives of the SSH configuration apply to a host. The first value of each wins.

use std::collections::BTreeMap;

use dbdyno_model::{Problem, ProblemCode, Result};

use super::config_file::Directive;
use super::destination::Destination;
use super::pattern::list_matches;

/// These decide which machine is reached and how it is recognised, so they are never guessed.
const DECISIVE: [&str; 6] =
    ["hostname", "port", "user", "proxy", "hostkeyalias", "canonicalizehostname"];

pub(super) struct Settings<'a> {
    destination: &'a Destination,
    local_user: &'a str,
    values: BTreeMap<&'a str, &'a Directive>,
    /// The only directive that adds up.
    pub identity_files: Vec<&'a Directive>,
    wants_final_pass: bool,
    /// In the final pass, the host name that the first pass led to.
    final_host: Option<String>,
}

#[derive(Clone, Copy)]
enum Applies<'a> {
    Yes,
    No,
    /// It depends on a Match criterion that is not supported.
    Unknown(&'a Directive, &'a str),
}

impl<'a> Settings<'a> {
    pub fn resolve(
        files: &'a [Vec<Directive>],
        destination: &'a Destination,
        local_user: &'a str,
    ) -> Result<Self> {
        let mut settings = Self {
            destination,
            local_user,
            values: BTreeMap::new(),
            identity_files: Vec::new(),
            wants_final_pass: false,
            final_host: None,
        };
        files.iter().try_for_each(|file| settings.apply(file, Applies::Yes))?;
        if settings.wants_final_pass {
            settings.final_host = Some(settings.host_name());
            files.iter().try_for_each(|file| settings.apply(file, Applies::Yes))?;
        }
        Ok(settings)
    }

    /// ProxyJump and ProxyCommand compete for one place, called `proxy`.
    pub fn directive(&self, keyword: &str) -> Option<&'a Directive> {
        self.values.get(keyword).copied()
    }

    pub fn value(&self, keyword: &str) -> Option<&'a str> {
        self.directive(keyword)?.arguments.first().map(String::as_str)
    }

    pub fn is_on(&self, keyword: &str) -> bool {
        let value = self.value(keyword).map(str::to_lowercase);
        matches!(value.as_deref(), Some("yes" | "true" | "always"))
    }

    pub fn host_name(&self) -> String {
        let alias = &self.destination.host;
        let named = || self.value("hostname").map_or(alias.clone(), |it| it.replace("%h", alias));
        self.final_host.clone().unwrap_or_else(|| named().replace("%%", "%").to_lowercase())
    }

    pub fn user(&self) -> &'a str {
        self.destination.user.as_deref().or(self.value("user")).unwrap_or(self.local_user)
    }

    fn apply(&mut self, file: &'a [Directive], outer: Applies<'a>) -> Result<()> {
        let mut applies = outer;
        for directive in file {
            let within_outer = |inner| if let Applies::Yes = inner { outer } else { inner };
            match (directive.keyword.as_str(), applies) {
                ("host", _) => {
                    let host = self.final_host.as_ref().unwrap_or(&self.destination.host);
                    let matched = list_matches(directive.arguments.iter().map(|it| &**it), host);
                    applies = if matched { outer } else { Applies::No };
                }
                ("match", _) => applies = within_outer(self.evaluate(directive)),
                (_, Applies::No) => {}
                ("include", _) => {
                    directive.included.iter().try_for_each(|file| self.apply(file, applies))?;
                }
                _ if directive.arguments.is_empty() => {}
                // A key that might apply is merely offered.
                ("identityfile", _) => self.identity_files.push(directive),
                (keyword, _) => self.set(keyword, directive, applies)?,
            }
        }
        Ok(())
    }

    fn set(&mut self, keyword: &'a str, directive: &'a Directive, applies: Applies) -> Result<()> {
        let slot = if matches!(keyword, "proxyjump" | "proxycommand") { "proxy" } else { keyword };
        let is_settled = self.values.contains_key(slot)
            || (slot == "user" && self.destination.user.is_some())
            || (slot == "port" && self.destination.port.is_some());
        match applies {
            _ if is_settled => {}
            Applies::Unknown(condition, criterion) if DECISIVE.contains(&slot) => {
                let host = &self.destination.host;
                let message = format!(
                    "The way to {host} depends on \"Match {criterion}\" ({}), which DB Dyno does \
                     not support.",
                    condition.place
                );
                let advice = format!("Set {keyword} for {host} in a Host block above that line.");
                return Err(Problem::new(ProblemCode::Unsupported, message).advise(advice));
            }
            Applies::Unknown(..) => {}
            _ => drop(self.values.insert(slot, directive)),
        }
        Ok(())
    }

    fn evaluate(&mut self, condition: &'a Directive) -> Applies<'a> {
        let mut verdict = Applies::Yes;
        let mut words = condition.arguments.iter();
        while let Some(word) = words.next() {
            let criterion = word.trim_start_matches('!');
            let (criterion, joined) =
                criterion.split_once('=').map_or((criterion, None), |(a, b)| (a, Some(b)));
            let mut patterns = || joined.or_else(|| words.next().map(|it| &**it)).unwrap_or("");
            let mut host_matches = |host: &str| {
                list_matches(patterns().to_lowercase().split(','), &host.to_lowercase())
            };
            let holds = match criterion.to_lowercase().as_str() {
                "all" => true,
                "final" => {
                    self.wants_final_pass = true;
                    self.final_host.is_some()
                }
                "canonical" => self.final_host.is_some(),
                "host" => host_matches(&self.host_name()),
                "originalhost" => host_matches(&self.destination.host),
                "user" => list_matches(patterns().split(','), self.user()),
                "localuser" => list_matches(patterns().split(','), self.local_user),
                "tagged" => list_matches(patterns().split(','), self.value("tag").unwrap_or("")),
                _ => {
                    patterns();
                    verdict = Applies::Unknown(condition, criterion);
                    continue;
                }
            };
            if holds == word.starts_with('!') {
                return Applies::No;
            }
        }
        verdict
    }
}
