//! my.cnf and my.ini, after the servers' `my_default` and `my_getopt`.

use dbdyno_model::{Problem, Result};

use super::{ConfigEntry, INCLUDED, ServerConfig, numbered};

const SERVER_GROUPS: [&str; 6] =
    ["mysqld", "server", "mariadb", "mariadbd", "client-server", "galera"];

/// Here `skip_` is part of the name, and turns nothing off.
const NAMED_SKIP: [&str; 10] = [
    "skip_external_locking",
    "skip_grant_tables",
    "skip_host_cache",
    "skip_name_resolve",
    "skip_networking",
    "skip_parallel_replication",
    "skip_replica_start",
    "skip_replication",
    "skip_show_database",
    "skip_slave_start",
];

pub(super) fn is_like(text: &str) -> bool {
    numbered(text).any(|(_, line)| {
        let line = line.to_lowercase();
        let is_known = |group: &str| SERVER_GROUPS.contains(&group) || group == "client";
        group_of(&line).is_some_and(is_known) || line.starts_with("innodb")
    })
}

fn group_of(line: &str) -> Option<&str> {
    Some(line.strip_prefix('[')?.split_once(']')?.0.trim())
}

pub(super) fn read(text: &str) -> Result<ServerConfig> {
    let mut config = ServerConfig::default();
    let (mut group, mut is_for_servers) = (None::<(u32, String)>, false);
    for (line, text) in numbered(text).filter(|(_, text)| !text.starts_with(['#', ';'])) {
        if let Some(directive) = ["!includedir", "!include"].iter().find(|it| text.starts_with(*it))
        {
            config.leave_out(line, directive, INCLUDED);
            is_for_servers = true;
        } else if let Some(name) = group_of(text).map(str::to_lowercase) {
            is_for_servers |= SERVER_GROUPS.contains(&name.as_str()) || is_versioned(&name);
            group = Some((line, name));
        } else if text.starts_with('[') {
            return Err(Problem::invalid(format!("The section on line {line} has no closing ].")));
        } else {
            match &group {
                Some((_, name)) if SERVER_GROUPS.contains(&name.as_str()) => {
                    read_option(line, text, &mut config);
                }
                Some((start, _)) if config.left_out.iter().rev().any(|it| it.line == *start) => {}
                Some((start, name)) => {
                    let reason = match is_versioned(name) {
                        true => "Only one version of the server reads this section.",
                        false => "The server does not read this section.",
                    };
                    config.leave_out(*start, &format!("[{name}]"), reason);
                }
                None => config.leave_out(line, "", "The line comes before any section."),
            }
        }
    }
    if !is_for_servers {
        return Err(Problem::invalid("The file has no [mysqld] section.")
            .advise("Choose the server's my.cnf, or put [mysqld] above its settings."));
    }
    Ok(config)
}

/// `mysqld-8.0`, `mariadb-10.11`.
fn is_versioned(group: &str) -> bool {
    group.rsplit_once('-').is_some_and(|(name, version)| {
        SERVER_GROUPS.contains(&name) && version.starts_with(|c: char| c.is_ascii_digit())
    })
}

fn read_option(line: u32, text: &str, config: &mut ServerConfig) {
    let text = without_comment(text);
    let (name, value) = match text.split_once('=') {
        Some((name, value)) => (name, Some(unquote(value.trim()))),
        None => (text, None),
    };
    let name = name.trim().to_lowercase().replace('-', "_");
    let in_name = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '.';
    if !name.starts_with(|c: char| c.is_ascii_alphabetic()) || !name.chars().all(in_name) {
        return config.leave_out(line, "", "The line does not have the form name = value.");
    }
    let name = name.strip_prefix("loose_").unwrap_or(&name);
    if name.starts_with("maximum_") || name.starts_with("autoset_") {
        return config.leave_out(line, name, "It does not give the variable a value.");
    }
    let (name, mut value) = variable(name, value);
    if name.is_empty() {
        return config.leave_out(line, "", "The line has a prefix and no name.");
    }
    if name == "optimizer_switch"
        && let Some(earlier) = config.entries.iter().rfind(|entry| entry.name == name)
    {
        value = add_switches(&earlier.value, &value);
    }
    config.entries.push(ConfigEntry { line, name: name.into(), value });
}

/// The variable that an option sets, and its value.
fn variable(option: &str, value: Option<String>) -> (&str, String) {
    let switch = |is_on: bool| if is_on { "ON" } else { "OFF" }.to_owned();
    for (prefix, turns_on) in [("skip_", false), ("disable_", false), ("enable_", true)] {
        if let Some(name) = option.strip_prefix(prefix).filter(|_| !NAMED_SKIP.contains(&option)) {
            // Only "0" turns the prefix round: skip-log-bin = OFF still skips.
            return (name, switch(turns_on != (value.as_deref() == Some("0"))));
        }
    }
    match value {
        // Its value names the log's files, so even log-bin = 0 turns it on.
        Some(value) if option != "log_bin" => (option, value),
        _ => (option, switch(true)),
    }
}

/// A second optimizer_switch changes only the flags that it names.
fn add_switches(earlier: &str, later: &str) -> String {
    let flag = |switch: &str| switch.split('=').next().unwrap_or_default().trim().to_lowercase();
    let is_replaced =
        |old: &str| later.split(',').any(|new| flag(new) == flag(old) || flag(new) == "default");
    let kept = earlier.split(',').filter(|old| !is_replaced(old));
    kept.chain([later]).collect::<Vec<_>>().join(",")
}

fn without_comment(text: &str) -> &str {
    let (mut quote, mut escaped) = (None, false);
    for (at, c) in text.char_indices() {
        match (c, quote) {
            ('#', None) => return &text[..at],
            ('\'' | '"', None) => quote = Some(c),
            (_, Some(open)) if c == open && !escaped => quote = None,
            _ => {}
        }
        escaped = quote.is_some() && c == '\\' && !escaped;
    }
    text
}

fn unquote(text: &str) -> String {
    let between = |quote: char| text.strip_prefix(quote)?.strip_suffix(quote);
    let mut characters = between('"').or(between('\'')).unwrap_or(text).chars().peekable();
    let mut value = String::new();
    while let Some(c) = characters.next() {
        // Any other backslash stays, for Windows paths.
        value.push(match characters.next_if(|next| c == '\\' && "ntrbs\"'\\".contains(*next)) {
            Some('n') => '\n',
            Some('t') => '\t',
            Some('r') => '\r',
            Some('b') => '\u{8}',
            Some('s') => ' ',
            Some(itself) => itself,
            None => c,
        });
    }
    value
}
