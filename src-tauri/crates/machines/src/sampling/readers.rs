//! The two ways to read /proc: directly, and through a shell over SSH.

use std::fmt::Write;
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, Instant};

use dbdyno_model::{Problem, ProblemCode, Result};

use crate::ssh::{Remote, Shell};

/// A saturated machine can take seconds to answer; after this long the link counts as dead.
const PATIENCE: Duration = Duration::from_secs(8);
const END_OF_ANSWER: &str = "dbdyno-end\n";
/// A shell reads byte by byte, which for more children than this costs more than a `cat`.
const MOST_READ_BY_SHELL: usize = 200;
/// Read after the children. It is /proc/uptime, spelled so that a listing keeps the two apart.
pub(super) const CLOSING_CLOCK: &str = "/proc/./uptime";

/// What to read in one second.
#[derive(Debug, Default)]
pub(crate) struct Request {
    /// No path holds a line break or ends in a space.
    pub files: Vec<String>,
    pub censuses: Vec<Census>,
    /// Mount points, whose lines of `df -Pk` are listed under `df`.
    pub mounts: Vec<String>,
}

/// The `schedstat` of each child of a process, and then its own `stat`.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Census {
    pub pid: u32,
    pub expected_children: usize,
    /// Whether to read the `statm` of them all too.
    pub weighs: bool,
}

pub(crate) trait Reader: Send + 'static {
    /// Makes ready to read. True after an outage, which no rate may span.
    fn open(&mut self) -> Result<bool>;
    /// The text of a [`crate::listing::Listing`], without the files that cannot be read.
    fn read(&mut self, request: &Request) -> Result<String>;
}

pub(super) fn children_file(pid: u32) -> String {
    format!("/proc/{pid}/task/{pid}/children")
}

pub(crate) struct LocalReader;

impl Reader for LocalReader {
    fn open(&mut self) -> Result<bool> {
        Ok(false)
    }

    fn read(&mut self, request: &Request) -> Result<String> {
        let mut contents = Vec::new();
        let mut read = |path: String| {
            let content = std::fs::read(&path).unwrap_or_default();
            contents.push((path, content));
        };
        let children = |pid| std::fs::read_to_string(children_file(pid)).unwrap_or_default();
        request.files.iter().cloned().for_each(&mut read);
        for &Census { pid, .. } in &request.censuses {
            children(pid).split_whitespace().for_each(|it| read(format!("/proc/{it}/schedstat")));
            read(format!("/proc/{pid}/stat"));
        }
        read(CLOSING_CLOCK.into());
        for &Census { pid, .. } in request.censuses.iter().filter(|it| it.weighs) {
            let family = format!("{pid} {}", children(pid));
            family.split_whitespace().for_each(|it| read(format!("/proc/{it}/statm")));
        }
        for mount in &request.mounts {
            let printed = Command::new("df").args(["-Pk", mount]).env("LC_ALL", "C").output();
            contents.push(("df".into(), printed.map(|it| it.stdout).unwrap_or_default()));
        }
        let mut text = String::new();
        for (path, content) in &contents {
            for line in String::from_utf8_lossy(content).lines() {
                let _ = writeln!(text, "{path}:{line}");
            }
        }
        Ok(text)
    }
}

/// Gathers a request line by line and answers `read`, mostly at the cost of one process. The files
/// and the list of children are kept from one request to the next. It ends when its input does
/// or, should the link die silently, 10 to 15 s after the last request.
fn remote_loop() -> String {
    format!(
        r#"{{
export LC_ALL=C
newline='
'
exec 2>/dev/null
printf '{END_OF_ANSWER}'
count() {{
  main=$1 kin= file=/proc/$1/task/$1/children
  if [ $2 -gt {MOST_READ_BY_SHELL} ]; then kin=$(cat $file); else read -r kin <$file; fi
  timed=$timed${{kin:+ $kin}} mains="$mains /proc/$1/stat"
}}
{{
  while sleep 5; do echo idle; done &
  while read -r line; do printf '%s\n' "$line"; done
  echo end
}} | {{
  idle=0 timed= mains= weighed= listed= times= space=
  while read -r word rest; do
    case $word in
      forget) set -- ;;
      file) set -- "$@" "$rest" ;;
      count) count $rest ;;
      weigh) count $rest; weighed="$weighed $main $kin" ;;
      space) figures=$(df -Pk "$rest"); space="${{space}}df:${{figures#*$newline}}$newline" ;;
      read)
        [ -z "$timed" ] || [ "$timed" = "$listed" ] ||
          listed=$timed times=$(printf '/proc/%s/schedstat ' $timed)
        echo
        grep -sv '^intr ' "$@" ${{timed:+$times}} $mains {CLOSING_CLOCK} \
          ${{weighed:+$(printf '/proc/%s/statm ' $weighed)}}
        printf '%s{END_OF_ANSWER}' "$space"
        idle=0 timed= mains= weighed= space= ;;
      idle) idle=$((idle + 1)); [ $idle -lt 3 ] || break ;;
      *) break ;;
    esac
  done
  kill -TERM -$$
}}
exit
}}
"#
    )
}

pub(crate) struct RemoteReader {
    remote: Arc<Remote>,
    shell: Option<Shell>,
    /// Those that the loop has been told.
    files: Vec<String>,
    /// Why the last attempt to connect failed, and when the next is due.
    setback: Option<(Problem, Instant)>,
    failures: u32,
}

impl RemoteReader {
    pub fn new(remote: Arc<Remote>) -> Self {
        Self { remote, shell: None, files: Vec::new(), setback: None, failures: 0 }
    }

    fn start_loop(&mut self) -> Result<Shell> {
        if let Some((problem, _)) = self.setback.as_ref().filter(|(_, due)| Instant::now() < *due) {
            return Err(problem.clone());
        }
        self.files.clear();
        // The shell reads ahead, so no request may be sent before it says that the loop runs.
        let started = self.remote.shell().and_then(|mut shell| {
            shell.ask(&remote_loop(), END_OF_ANSWER, PATIENCE)?;
            Ok(shell)
        });
        self.setback = started.as_ref().err().map(|problem| {
            let pause = match problem.code {
                ProblemCode::Unreachable => self.failures.min(4).into(),
                // Repeated failed logins get an address banned.
                _ => 60,
            };
            (problem.clone(), Instant::now() + Duration::from_secs(pause))
        });
        self.failures = if started.is_ok() { 0 } else { self.failures.saturating_add(1) };
        started
    }
}

impl Reader for RemoteReader {
    fn open(&mut self) -> Result<bool> {
        if self.shell.is_some() {
            return Ok(false);
        }
        self.shell = Some(self.start_loop()?);
        Ok(true)
    }

    fn read(&mut self, request: &Request) -> Result<String> {
        let mut shell = self.shell.take().map_or_else(|| self.start_loop(), Ok)?;
        let mut lines = String::new();
        if self.files != request.files {
            self.files.clone_from(&request.files);
            lines.push_str("forget\n");
            lines.extend(self.files.iter().map(|path| format!("file {path}\n")));
        }
        // The dot keeps a space at the end of the name.
        lines.extend(request.mounts.iter().map(|mount| format!("space {mount}/.\n")));
        for Census { pid, expected_children, weighs } in &request.censuses {
            let word = if *weighs { "weigh" } else { "count" };
            let _ = writeln!(lines, "{word} {pid} {expected_children}");
        }
        let text = shell.ask(&(lines + "read\n"), END_OF_ANSWER, PATIENCE).inspect_err(|_| {
            // Whatever broke this connection has most likely broken the idle ones.
            self.remote.forget_idle();
        })?;
        self.shell = Some(shell);
        Ok(text)
    }
}

impl Drop for RemoteReader {
    fn drop(&mut self) {
        if let Some(shell) = self.shell.take() {
            self.remote.release(shell);
        }
    }
}
