//! Files that are changed for a while. The backup lies beside the file and never leaves its
//! machine, since configuration can hold passwords.
//!
//! Every step is atomic and synced, keeps the owner and the mode, and is taken as root only if
//! the login cannot take it.

use std::time::Duration;

use dbdyno_model::{Problem, ProblemCode, Result};
use serde::{Deserialize, Serialize};

use crate::link::Link;
use crate::root::{self, CLOSED, NEEDS_ROOT};
use crate::script::shell_quote;

/// A sync may queue behind a checkpoint.
const TIMEOUT: Duration = Duration::from_secs(300);
const NO_FOLDER: i32 = 70;
const HAS_BACKUP: i32 = 71;
const NO_FILE: i32 = 72;

/// `real` is where a symbolic link leads: the link itself is kept.
const STEPS: &str = r#"backup=$path.dbdyno real=$path
if [ -L "$path" ]; then real=$(readlink -f "$path") || real=$path; fi
new=$real.dbdyno-new folder=${path%/*}/
flush() { sync "$1" 2>/dev/null || sync; }
access() { ls -lnd "$1" | awk '{ print substr($1, 1, 10), $3, $4; exit }'; }
may_write() {
  [ -d "$folder" ] || exit $no_folder
  [ -w "$folder" ] && [ -w "${real%/*}/" ] || denied 'the folder is read-only'
}
may_copy() { [ -r "$1" ] && [ -O "$1" ] || [ "$(id -u)" = 0 ] || denied; }
discard() { rm -f "$new"; exit 1; }
stage() {
  may_write; may_copy "$1"
  rm -f "$new" && cp -p "$1" "$new" || discard
  [ "$(access "$1")" = "$(access "$new")" ] || { rm -f "$new"; denied 'its owner cannot be kept'; }
}
commit() { flush "$new"; mv -f "$new" "$1" || discard; flush "${1%/*}/"; }
delete() {
  [ -e "$1" ] || [ -L "$1" ] || return 0
  [ -w "${1%/*}/" ] && rm -f "$1" || denied 'it cannot be removed'
  flush "${1%/*}/"
}
if closed "$path" || closed "$real" || { [ -L "$path" ] && [ ! -e "$path" ]; }; then
  denied 'it is a link that leads nowhere'
fi"#;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct SavedFile {
    path: String,
    existed: bool,
}

impl SavedFile {
    pub fn path(&self) -> &str {
        &self.path
    }

    pub fn existed(&self) -> bool {
        self.existed
    }
}

/// Changes nothing, and fails if the other steps would.
pub fn save(link: &Link, path: &str) -> Result<SavedFile> {
    let script = r#"[ ! -e "$backup" ] || exit $has_backup
may_write
if [ -e "$real" ]; then [ -f "$real" ] || exit $no_file; may_copy "$real"; echo exists; fi"#;
    let existed = !run(link, path, "change", script, &[])?.is_empty();
    Ok(SavedFile { path: path.into(), existed })
}

/// Never overwrites a backup. That of a file which does not exist is empty: it tells others that
/// what they find is not the original.
pub fn back_up(link: &Link, saved: &SavedFile) -> Result<()> {
    let copy = match saved.existed {
        true => r#"[ -f "$real" ] || exit $no_file; new=$path.dbdyno-new; stage "$real""#,
        false => r#"may_write; rm -f "$new"; true >"$new" || discard"#,
    };
    let script = format!("[ ! -e \"$backup\" ] || exit 0\n{copy}\ncommit \"$backup\"");
    run(link, &saved.path, "back up", &script, &[]).map(drop)
}

/// Brings the original back, and keeps the backup.
pub fn roll_back(link: &Link, saved: &SavedFile) -> Result<()> {
    let script = match saved.existed {
        true => {
            r#"[ -d "$folder" ] || exit $no_folder
if [ -e "$backup" ]; then stage "$backup"; commit "$real"; fi"#
        }
        false => r#"delete "$path""#,
    };
    run(link, &saved.path, "roll back", script, &[]).map(drop)
}

/// Brings the original back, and leaves nothing else. A folder that has gone is a failure: its
/// disk may merely not be mounted yet.
pub fn restore(link: &Link, saved: &SavedFile) -> Result<()> {
    // Renaming needs no free space.
    let original = match saved.existed {
        true => {
            r#"[ -d "$folder" ] || exit $no_folder
if [ ! -e "$backup" ]; then :
elif [ "$real" != "$path" ]; then stage "$backup"; commit "$real"
else may_write; mv -f "$backup" "$path" || denied 'it cannot be replaced'; flush "$folder"
fi"#
        }
        false => r#"delete "$path""#,
    };
    let script =
        format!("{original}\ndelete \"$new\"; delete \"$path.dbdyno-new\"; delete \"$backup\"");
    run(link, &saved.path, "restore", &script, &[]).map(drop)
}

/// A new file can be read by everyone, so that the server's account can.
pub fn write(link: &Link, path: &str, content: &[u8]) -> Result<()> {
    let script = format!(
        r#"if [ -e "$real" ]; then
  [ -f "$real" ] || exit $no_file
  stage "$real"
  [ -w "$new" ] || {{ locked=yes; chmod u+w "$new"; }}
else
  may_write; rm -f "$new"; true >"$new" && chmod 644 "$new" || discard
fi
cat >"$new" && [ $(wc -c <"$new") -eq {} ] || discard
[ -z "$locked" ] || chmod u-w "$new"
commit "$real""#,
        content.len()
    );
    run(link, path, "write", &script, content).map(drop)
}

/// A file that is not there is fine.
pub fn remove(link: &Link, path: &str) -> Result<()> {
    run(link, path, "remove", r#"delete "$path""#, &[]).map(drop)
}

fn run(link: &Link, path: &str, verb: &str, script: &str, stdin: &[u8]) -> Result<String> {
    if !path.starts_with('/') || path.ends_with('/') {
        return Err(Problem::invalid(format!("\"{path}\" is not the whole path of a file."))
            .advise("Begin it with a slash, and end it with the file's name."));
    }
    let script = format!(
        r#"export LC_ALL=C; umask 077
path={} locked= no_folder={NO_FOLDER} has_backup={HAS_BACKUP} no_file={NO_FILE}
denied() {{ echo "$1" >&2; exit {NEEDS_ROOT}; }}
{CLOSED}
{STEPS}
{script}"#,
        shell_quote(path)
    );
    let output = root::run_if_needed(link, &format!("Changing {path}"), &script, stdin, TIMEOUT)?;
    let failure =
        |code, cause: &str| Problem::new(code, format!("Could not {verb} {path}: {cause}."));
    match output.status {
        NO_FOLDER => Err(failure(ProblemCode::NotFound, "its folder is not on this machine")),
        NO_FILE => Err(failure(ProblemCode::InvalidInput, "it is not an ordinary file")),
        NEEDS_ROOT => {
            Err(failure(ProblemCode::Permission, output.stderr.lines().last().unwrap_or_default()))
        }
        HAS_BACKUP => {
            let cause = format!("{path}.dbdyno shows that another DB Dyno has not put it back");
            Err(failure(ProblemCode::Busy, &cause).advise(
                "Run \"dbdyno restore\" where that session ran. Or move the backup over the file \
                 yourself; an empty backup means that there was no such file.",
            ))
        }
        _ => output.or_explain(&format!("{verb} {path}")),
    }
}
