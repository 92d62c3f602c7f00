//! Runs scripts as root or as another account: directly, through `runuser`, or through a `sudo`
//! that asks for no password.

use std::time::Duration;

use dbdyno_model::{Problem, ProblemCode, Result};

use crate::link::Link;
use crate::script::{Output, feeding, new_mark, shell_quote};

/// For a question that starts many programs, perhaps on a saturated machine.
pub(crate) const PATIENCE: Duration = Duration::from_secs(60);

/// The status of a script that this account cannot finish, but root could.
pub(crate) const NEEDS_ROOT: i32 = 77;

/// Defines `closed PATH`: true if a folder that we may not enter hides whether the path exists.
pub(crate) const CLOSED: &str = r#"closed() {
  closed=$1
  until [ -z "$closed" ] || [ -e "$closed" ]; do closed=${closed%/*}; done
  [ "$closed" != "$1" ] && [ -d "$closed" ] && [ ! -x "$closed" ]
}"#;

/// The account that scripts run as.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Login {
    pub name: String,
    pub is_root: bool,
}

pub fn login(link: &Link) -> Result<Login> {
    let printed = link.ask("id -u; id -un 2>/dev/null")?.stdout;
    let mut lines = printed.lines();
    let id = lines.next().unwrap_or_default();
    Ok(Login { name: lines.next().unwrap_or(id).into(), is_root: id == "0" })
}

/// Says what is missing if root cannot be had. `purpose` completes "… needs root".
pub fn require(link: &Link, purpose: &str) -> Result<()> {
    run(link, purpose, ":", &[], PATIENCE).map(drop)
}

pub fn run(
    link: &Link,
    purpose: &str,
    script: &str,
    stdin: &[u8],
    timeout: Duration,
) -> Result<Output> {
    run_as(link, "root", purpose, script, stdin, timeout)
}

/// Like [`Link::run`], as `account` and in `/`. [`ProblemCode::Permission`] means that the
/// account cannot be had; the script has then not begun.
pub fn run_as(
    link: &Link,
    account: &str,
    purpose: &str,
    script: &str,
    stdin: &[u8],
    timeout: Duration,
) -> Result<Output> {
    let (mark, pipeline) = (new_mark(), feeding(script, stdin)?);
    // Our own shell may not signal another account's, so that one watches for the end of ours.
    let program = format!(
        r#"{{
unset LANGUAGE; dbdyno_caller=$1; set --
dbdyno_waits() {{ grep -qs '^State:.[^Z]' "/proc/$dbdyno_caller/status"; }}
if [ -n "$dbdyno_caller" ] && dbdyno_waits; then
  (
    while dbdyno_waits; do sleep 0.2; done
    trap '' TERM; kill -TERM -$$; kill -TERM -$dbdyno_caller
    sleep 1; kill -KILL -$$; kill -KILL -$dbdyno_caller
  ) </dev/null >/dev/null 2>&1 &
  trap "kill -KILL $! 2>/dev/null" EXIT
fi
printf {mark}; printf {mark} >&2
{pipeline}
exit
}}
"#
    );
    let switch = format!(
        r#"account={} me=$(id -un 2>/dev/null) PATH=$PATH:/usr/sbin:/sbin
export LANGUAGE=C
printf '%s\n' "$me"; cd /
if [ "$me" = "$account" ] || [ "$(id -u):$account" = 0:root ]; then sh -s
elif ! id -u -- "$account" >/dev/null 2>&1; then echo 'no such account' >&2
elif [ "$(id -u)" != 0 ]; then
  if command -v sudo >/dev/null; then sudo -n -u "$account" sh -s $$; else echo 'no sudo' >&2; fi
elif command -v runuser >/dev/null; then runuser -u "$account" -- sh -s $$
else su -s /bin/sh "$account"
fi"#,
        shell_quote(account)
    );
    let output = link.run(&switch, program.as_bytes(), timeout)?;
    let after_mark = |text: &str| text.split_once(&mark).map(|(_, rest)| rest.to_owned());
    match after_mark(&output.stdout) {
        Some(stdout) => {
            let stderr = after_mark(&output.stderr).unwrap_or_default();
            Ok(Output { status: output.status, stdout, stderr })
        }
        None => Err(refusal(account, purpose, &output)),
    }
}

fn refusal(account: &str, purpose: &str, output: &Output) -> Problem {
    let user = output.stdout.lines().next().unwrap_or_default();
    let wanted = if account == "root" { "root".into() } else { format!("the account {account}") };
    let said = output.stderr.trim();
    let says = |words: &[&str]| words.iter().any(|word| said.contains(word));
    let cause = if said == "no such account" {
        let message = format!("{purpose} needs {wanted}, which does not exist.");
        return Problem::new(ProblemCode::Permission, message);
    } else if said == "no sudo" {
        "sudo is not installed".into()
    } else if says(&["password is required", "authentication is required"]) {
        "sudo asks for a password".into()
    } else if says(&["not allowed", "not in the sudoers", "may not run"]) {
        "is not allowed to use sudo for this".into()
    } else {
        let line = said.lines().next().unwrap_or("nothing was said").trim_end_matches('.');
        format!("could not become it ({line})")
    };
    let message =
        format!("{purpose} needs {wanted}, but user {user} is not {account} and {cause}.");
    Problem::new(ProblemCode::Permission, message).advise(format!(
        "Log in as {account}, or give {user} password-less sudo: \
         \"{user} ALL=(ALL) NOPASSWD: ALL\" in a file in /etc/sudoers.d."
    ))
}

/// As the login, and again as root if the script ends with [`NEEDS_ROOT`].
pub(crate) fn run_if_needed(
    link: &Link,
    purpose: &str,
    script: &str,
    stdin: &[u8],
    timeout: Duration,
) -> Result<Output> {
    match link.run(script, stdin, timeout)? {
        output if output.status == NEEDS_ROOT => run(link, purpose, script, stdin, timeout),
        output => Ok(output),
    }
}

/// The same for a question, whose partial answer will do where root cannot be had.
pub(crate) fn ask_if_allowed(link: &Link, script: &str) -> Result<Output> {
    let partial = link.run(script, &[], PATIENCE)?;
    if partial.status != NEEDS_ROOT {
        return Ok(partial);
    }
    match run(link, "Looking", script, &[], PATIENCE) {
        Err(problem) if problem.code == ProblemCode::Permission => Ok(partial),
        outcome => outcome,
    }
}
