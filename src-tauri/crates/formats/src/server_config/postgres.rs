//! postgresql.conf and postgresql.auto.conf, after the server's `guc-file.l`.

use dbdyno_model::{Problem, Result};

use super::{ConfigEntry, INCLUDED, PLACEHOLDER, ServerConfig, is_placeholder, numbered};

/// Starts of names that MySQL does not have.
const TELLING_NAMES: [&str; 9] = [
    "shared_",
    "wal_",
    "max_wal_",
    "work_mem",
    "checkpoint_",
    "autovacuum",
    "listen_addresses",
    "effective_",
    "synchronous_",
];

pub(super) fn is_like(text: &str) -> bool {
    numbered(text).any(|(_, line)| {
        let line = line.trim_start_matches('#').to_lowercase();
        TELLING_NAMES.iter().any(|name| line.starts_with(name))
    })
}

pub(super) fn read(text: &str) -> Result<ServerConfig> {
    let (mut config, mut unreadable) = (ServerConfig::default(), Vec::new());
    for (line, text) in numbered(text).filter(|(_, text)| !text.starts_with('#')) {
        let in_name = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '.';
        let (name, rest) = text.split_at(text.find(|c| !in_name(c)).unwrap_or(text.len()));
        let name = name.to_lowercase();
        let is_name = name.split('.').all(|part| part.starts_with(|c: char| !c.is_ascii_digit()))
            && rest.starts_with(|c: char| c.is_whitespace() || c == '=' || c == '\'');
        let rest = rest.trim_start();
        let assigned = rest.strip_prefix('=').map(str::trim_start);
        match value(assigned.unwrap_or(rest)) {
            Ok(_)
                if is_name && ["include", "include_dir", "include_if_exists"].contains(&&*name) =>
            {
                config.leave_out(line, &name, INCLUDED);
            }
            Ok(value) if is_name => config.entries.push(ConfigEntry { line, name, value }),
            Err(_) if is_name && assigned.is_some_and(|rest| is_placeholder(&name, rest)) => {
                config.leave_out(line, &name, PLACEHOLDER);
            }
            Err(fault) if is_name && assigned.is_some() => {
                config.leave_out(line, &name, format!("PostgreSQL would refuse it: {fault}."));
            }
            _ => unreadable.push(line),
        }
    }
    if unreadable.len() > config.entries.len() + config.left_out.len() {
        let message =
            format!("This is not a postgresql.conf: line {} sets nothing.", unreadable[0]);
        return Err(Problem::invalid(message).advise("Its lines have the form name = value."));
    }
    for line in unreadable {
        config.leave_out(line, "", "The line does not have the form name = value.");
    }
    Ok(config)
}

/// From the start of the value to the end of the line.
fn value(text: &str) -> Result<String, &'static str> {
    let (value, rest) = match text.strip_prefix('\'') {
        Some(quoted) => unquote(quoted).ok_or("its quote is never closed")?,
        None => {
            let word = text.split('#').next().unwrap_or_default().trim_end();
            if word.is_empty() {
                return Err("it has no value");
            } else if !needs_no_quotes(word) {
                return Err("its value needs single quotes");
            }
            (word.to_owned(), "")
        }
    };
    match rest.trim_start().chars().next() {
        None | Some('#') => Ok(value),
        Some(_) => Err("something follows its value"),
    }
}

/// A word, a whole number with a unit, or a fraction without one.
fn needs_no_quotes(word: &str) -> bool {
    let is_letter = |c: char| c.is_ascii_alphabetic() || c == '_' || !c.is_ascii();
    if word.starts_with(is_letter) {
        let in_word = |c: char| is_letter(c) || c.is_ascii_digit() || "-.:/".contains(c);
        return word.chars().all(|c| in_word(c) && !c.is_whitespace());
    }
    let number = word.strip_prefix(['+', '-']).unwrap_or(word);
    let unit = match number.strip_prefix("0x") {
        Some(digits) => digits.trim_start_matches(|c: char| c.is_ascii_hexdigit()),
        None => number.trim_start_matches(|c: char| c.is_ascii_digit()),
    };
    (unit.len() < number.len() && unit.chars().all(|c| c.is_ascii_alphabetic()))
        || (number.contains('.') && word.parse::<f64>().is_ok())
}

/// Takes what follows an opening quote, and gives the value and what follows the closing one.
fn unquote(mut rest: &str) -> Option<(String, &str)> {
    let mut bytes = Vec::new();
    loop {
        let (plain, special) = rest.split_at(rest.find(['\'', '\\'])?);
        bytes.extend(plain.bytes());
        rest = &special[1..];
        if special.starts_with("''") {
            bytes.push(b'\'');
            rest = &rest[1..];
            continue;
        } else if special.starts_with('\'') {
            return Some((String::from_utf8_lossy(&bytes).into_owned(), rest));
        }
        let octal = rest.bytes().take(3).take_while(|byte| (b'0'..=b'7').contains(byte)).count();
        if octal > 0 {
            bytes.push(u16::from_str_radix(&rest[..octal], 8).ok()? as u8);
            rest = &rest[octal..];
            continue;
        }
        let escaped = rest.chars().next()?;
        let meant = match escaped {
            'b' => '\u{8}',
            'f' => '\u{c}',
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            other => other,
        };
        bytes.extend(meant.to_string().bytes());
        rest = &rest[escaped.len_utf8()..];
    }
}
