//! `[user@]host[:port]`, as a machine's `ssh` and a ProxyJump hop spell it.

use dbdyno_model::{Machine, Problem, Result};

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Destination {
    pub user: Option<String>,
    pub host: String,
    pub port: Option<u16>,
}

/// Checks the syntax only: no file is read and nothing is contacted.
pub fn validate(machine: &Machine) -> Result<()> {
    Destination::parse(&machine.ssh).map_err(|problem| problem.at("/ssh"))?;
    let paths = [
        ("key", &machine.key),
        ("known_hosts", &machine.known_hosts),
        ("ssh_config", &machine.ssh_config),
    ];
    for (field, path) in paths {
        let Some(path) = path else { continue };
        if path.trim().is_empty() || path.contains(char::is_control) || path.contains("-----BEGIN")
        {
            return Err(Problem::invalid(format!("\"{field}\" must be the path of a file."))
                .advise("Give a path, or leave it out for the default.")
                .at(format_args!("/{field}")));
        }
    }
    Ok(())
}

impl Destination {
    pub fn parse(text: &str) -> Result<Self> {
        // The text is not repeated in messages, since it may hold a password.
        let refuse = |fault: &str| {
            Problem::invalid(format!("The SSH address {fault}."))
                .advise("Write it as user@host:port, or as an alias from the SSH configuration.")
        };
        let text = text.trim();
        let text = text.strip_prefix("ssh://").map_or(text, |rest| rest.trim_end_matches('/'));
        let (user, place) = text.rsplit_once('@').map_or((None, text), |(u, rest)| (Some(u), rest));
        if text.contains(|c: char| c.is_whitespace() || c.is_control()) {
            return Err(refuse("holds a space, but it takes no command or options"));
        }
        match user {
            Some("") => return Err(refuse("has no user before the @")),
            Some(user) if user.contains(':') => {
                return Err(refuse("must not hold a password: it is asked for when needed"));
            }
            _ => {}
        }
        let (host, port) = match place.strip_prefix('[') {
            Some(rest) => match rest.split_once(']') {
                Some((host, "")) => (host, None),
                Some((host, rest)) if rest.starts_with(':') => (host, Some(&rest[1..])),
                _ => return Err(refuse("has a misplaced bracket")),
            },
            None if place.parse::<std::net::Ipv6Addr>().is_ok() => (place, None),
            None => place.split_once(':').map_or((place, None), |(host, port)| (host, Some(port))),
        };
        if host.is_empty() {
            return Err(refuse("names no host"));
        }
        if !is_host_name(host) {
            return Err(refuse("has a host name with characters that no host name has"));
        }
        let port = port.map(|port| {
            parse_port(port).ok_or_else(|| refuse("has a port that is not between 1 and 65535"))
        });
        Ok(Self { user: user.map(String::from), host: host.into(), port: port.transpose()? })
    }
}

pub(super) fn parse_port(text: &str) -> Option<u16> {
    text.parse().ok().filter(|port| *port > 0)
}

/// Rules out whatever would mean something else in a known_hosts line.
pub(super) fn is_host_name(host: &str) -> bool {
    let allowed = |c: char| c.is_alphanumeric() || "-._:%+/".contains(c);
    !host.is_empty() && !host.starts_with(['-', '/']) && host.chars().all(allowed)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_bad_address_is_refused_with_its_fault() {
        for (ssh, fault) in [
            ("", "no host"),
            ("bench@:22", "no host"),
            ("@db1", "no user"),
            ("ssh -p 22 db1", "space"),
            ("db1:0", "port"),
            ("db1:65536", "port"),
            ("[::1", "bracket"),
            ("db*", "characters"),
            ("-oProxyCommand", "characters"),
            ("bench:hunter2@db1", "password"),
        ] {
            let problem = validate(&Machine { ssh: ssh.into(), ..Machine::default() }).unwrap_err();
            assert!(problem.message.contains(fault), "{ssh}: {problem}");
            assert!(!problem.to_string().contains("hunter2"));
            assert_eq!(problem.field.as_deref(), Some("/ssh"));
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn an_address_gives_back_its_parts(
            user in proptest::option::of("[a-z王][a-z.@]{0,6}"),
            host in "[a-z库][a-z0-9.-]{0,9}|2001:db8::[1-9]",
            port in proptest::option::of(1u16..),
            scheme in "(ssh://)?",
        ) {
            let before = user.as_ref().map(|user| format!("{user}@")).unwrap_or_default();
            let place = match port {
                Some(port) if host.contains(':') => format!("[{host}]:{port}"),
                Some(port) => format!("{host}:{port}"),
                None => host.clone(),
            };
            let parsed = Destination::parse(&format!(" {scheme}{before}{place}\n"));
            prop_assert_eq!(parsed, Ok(Destination { user, host, port }));
        }

        #[test]
        fn whatever_is_accepted_is_safe_in_known_hosts(text in r"[a1@:\[\]*,!#| 库]{0,6}") {
            if let Ok(destination) = Destination::parse(&text) {
                prop_assert!(!destination.host.contains(['*', ',', '!', '#', '|', ' ', '@']));
            }
        }
    }
}
