//! What a server has logged since some moment, read even after it has died.

use std::collections::BTreeMap;
use std::fmt::Write;

use dbdyno_model::{Result, without_passwords};
use serde::{Deserialize, Serialize};

use super::ServerHint;
use super::commands::START_LOG;
use super::search::Search;
use super::supervisor::{Container, Unit};
use crate::link::Link;
use crate::parts::Parts;
use crate::script::shell_quote;

const MOST_FILES: usize = 8;
const TAIL_BYTES: u64 = 1 << 20;
const MOST_LINES: usize = 8;
const LINE_LENGTH: usize = 400;

const GRAVE: [&str; 9] = [
    "FATAL",
    "PANIC",
    "[ERROR]",
    "illed",
    "by signal",
    "got signal",
    "ut of memory",
    "OOM",
    "oom-kill",
];
/// What every stop and start says to its clients.
const ROUTINE: [&str; 4] = [
    "due to administrator command",
    "the database system is",
    "connection to client lost",
    "unexpected postmaster exit",
];
/// These may quote a password.
const QUOTING: [&str; 4] = ["STATEMENT:", "statement:", "Failed process was running", "Query ("];

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct LogMark {
    /// Files and folders.
    places: Vec<String>,
    /// By device and inode, which a file keeps when it is rotated.
    sizes: BTreeMap<String, u64>,
    /// Prints what the journal or the container has taken since.
    command: Option<String>,
}

/// Taken while the server runs, if its own standard error is to be found.
pub fn mark_log(link: &Link, hint: &ServerHint) -> LogMark {
    let mut mark = LogMark::default();
    let mut data = hint.data_directory.clone();
    if let Ok((server, _)) = Search::for_one(link, hint) {
        let since = now(link).unwrap_or_default();
        if server.is_contained() {
            data = None;
            mark.command = Container::of(link, &server).ok().map(|it| {
                let (program, name) = (it.program, shell_quote(&it.name));
                format!("{program} logs --since {since} --tail 5000 {name} 2>&1")
            });
        } else {
            data = server.facts.value("folder").map(Into::into).or(data);
            mark.places.extend(server.facts.value("log").map(Into::into));
            mark.command = Unit::of(link, hint, &server, &[]).ok().flatten().map(|unit| {
                let name = shell_quote(&unit.name);
                let unit = match unit.user {
                    Some((_, id)) => format!("_UID={id} _SYSTEMD_USER_UNIT={name}"),
                    None => format!("-u {name}"),
                };
                format!("journalctl -q --no-pager -o cat --since @{since} -n 5000 {unit} | grep .")
            });
        }
    }
    let named = hint.log_files.iter().map(String::as_str).chain([START_LOG]);
    mark.places.extend(named.filter(|it| !it.is_empty()).filter_map(
        |it| match it.starts_with('/') {
            true => Some(it.to_owned()),
            false => Some(format!("{}/{it}", data.as_ref()?)),
        },
    ));
    match files(link, &mark.places) {
        Ok(files) => mark.sizes = files.into_iter().map(|it| (it.id, it.size)).collect(),
        // Old lines would pass for new ones.
        Err(_) => mark.places.clear(),
    }
    mark
}

/// The last few lines that tell what went wrong, or else simply the last few.
pub fn log_since(link: &Link, mark: &LogMark) -> Vec<String> {
    let mut script = String::new();
    if let Some(command) = &mark.command {
        let _ = writeln!(
            script,
            "part log; if text=$({command}); then printf '%s\\n' \"$text\"; else denied; fi"
        );
    }
    let mut grown = files(link, &mark.places).unwrap_or_default();
    grown.retain(|file| file.size != mark.sizes.get(&file.id).copied().unwrap_or_default());
    for file in &grown[grown.len().saturating_sub(MOST_FILES)..] {
        // A file that has shrunk was begun again.
        let known = mark.sizes.get(&file.id).copied().filter(|size| *size < file.size);
        let from = known.unwrap_or_default().max(file.size.saturating_sub(TAIL_BYTES)) + 1;
        let path = shell_quote(&file.path);
        let _ = writeln!(script, "[ -r {path} ] || denied");
        let _ = writeln!(script, "part log; tail -c +{from} {path} | head -c {TAIL_BYTES}");
    }
    let parts = Parts::ask(link, &script).unwrap_or_default();
    telling(&parts.all("log").flat_map(str::lines).collect::<Vec<_>>())
}

/// By the machine's own clock, in seconds.
fn now(link: &Link) -> Result<String> {
    let printed = link.ask("date +%s.%6N")?.stdout;
    Ok(printed.trim_end_matches(|c: char| !c.is_ascii_digit()).trim_end_matches(".%6").into())
}

struct File {
    path: String,
    id: String,
    size: u64,
    changed: u64,
}

/// Each once, the most recently written last.
fn files(link: &Link, places: &[String]) -> Result<Vec<File>> {
    let places: Vec<_> = places.iter().map(|place| shell_quote(place)).collect();
    let script = format!(
        r#"for place in {}; do
  if closed "$place/x" || {{ [ -d "$place" ] && [ ! -r "$place" ]; }}; then denied; fi
  part files
  find -L "$place" -maxdepth 1 -type f ! -name '*.gz' -exec stat -L -c '%d:%i %s %Y %n' {{}} +
done"#,
        places.join(" ")
    );
    let parts = Parts::ask(link, &script)?;
    let files = parts.all("files").flat_map(str::lines).filter_map(|line| {
        let mut words = line.splitn(4, ' ');
        let (id, size, changed) = (words.next()?, words.next()?, words.next()?);
        let (size, changed) = (size.parse().ok()?, changed.parse().ok()?);
        Some((id, File { id: id.into(), size, changed, path: words.next()?.into() }))
    });
    let mut files: Vec<_> = files.collect::<BTreeMap<_, _>>().into_values().collect();
    files.sort_by_key(|file| file.changed);
    Ok(files)
}

fn telling(lines: &[&str]) -> Vec<String> {
    let has = |line: &str, words: &[&str]| words.iter().any(|word| line.contains(word));
    // An indented line goes on with the one before it, which may be a statement.
    let usable =
        |line: &&str| !line.trim().is_empty() && !line.starts_with('\t') && !has(line, &QUOTING);
    let lines: Vec<_> = lines.iter().copied().filter(usable).collect();
    let with_details = |words: &[&str]| {
        let mut keeping = false;
        let keep = |line: &&str| {
            if !has(line, &["DETAIL:", "HINT:"]) {
                keeping = has(line, words) && !has(line, &ROUTINE);
            }
            keeping
        };
        Some(lines.iter().copied().filter(keep).collect::<Vec<_>>()).filter(|it| !it.is_empty())
    };
    let chosen = with_details(&GRAVE).or_else(|| with_details(&["ERROR"]));
    // A thousand clients that are told the same must not crowd out the cause.
    let gist = |line: &str| line.replace(|c: char| c.is_ascii_digit(), "");
    let mut last: Vec<&str> = Vec::new();
    for line in chosen.as_ref().unwrap_or(&lines).iter().rev() {
        if last.len() < MOST_LINES && last.iter().all(|kept| gist(kept) != gist(line)) {
            last.push(line);
        }
    }
    let clean = |line: &str| {
        let line = without_passwords(line.trim()).replace(char::is_control, " ");
        line.chars().take(LINE_LENGTH).collect()
    };
    last.into_iter().rev().map(clean).collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn the_cause_outlasts_what_the_clients_are_told() {
        let cause =
            ["[7] FATAL:  could not map shared memory", "[7] HINT:  Reduce shared_buffers."];
        let mut lines = vec!["[6] ERROR:  deadlock detected".to_owned(), "[6] DETAIL:  x".into()];
        lines.extend(cause.map(Into::into));
        for pid in 10..200 {
            lines.push(format!("[{pid}] FATAL:  the database system is shutting down"));
            lines.push(format!("[{pid}] FATAL:  sorry, too many clients already"));
            lines.push(format!("[{pid}] STATEMENT:  ALTER ROLE killed PASSWORD 'secret'"));
        }
        let lines: Vec<_> = lines.iter().map(String::as_str).collect();
        let crowd = "[199] FATAL:  sorry, too many clients already";
        assert_eq!(telling(&lines), [cause[0], cause[1], crowd]);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_log_gives_a_few_short_plain_lines(
            lines in prop::collection::vec("(FATAL|HINT:|\u{1b})?.{0,500}", 0..20),
        ) {
            let told = telling(&lines.iter().map(String::as_str).collect::<Vec<_>>());
            prop_assert!(told.len() <= MOST_LINES);
            for line in told {
                prop_assert!(line.chars().count() <= LINE_LENGTH && !line.contains(char::is_control));
            }
        }
    }
}
