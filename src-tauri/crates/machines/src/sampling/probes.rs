//! The two ways to read /proc: directly, and through a shell over SSH.

use std::fmt::Write;
use std::sync::Arc;
use std::time::{Duration, Instant};

use dbdyno_model::{Problem, ProblemCode, Result};

use super::rates::Rates;
use super::snapshot::FILES;
use super::{Interval, Probe};
use crate::ssh::{Remote, Shell};

/// A saturated machine can take seconds to answer; after this long the link counts as dead.
const PATIENCE: Duration = Duration::from_secs(8);
const END_OF_ANSWER: &str = "dbdyno-end\n";

#[derive(Default)]
pub(crate) struct LocalProbe {
    rates: Rates,
}

impl Probe for LocalProbe {
    fn measure(&mut self) -> Result<Option<Interval>> {
        let contents = FILES.map(|path| std::fs::read(path).unwrap_or_default());
        let mut text = String::new();
        for (path, content) in FILES.iter().zip(&contents) {
            for line in String::from_utf8_lossy(content).lines() {
                let _ = writeln!(text, "{path}:{line}");
            }
        }
        self.rates.advance(&text)
    }
}

/// Prints the files for each line that it is sent, at the cost of one process. It ends when its
/// input does or, should the link die silently, 10 to 15 s after the last request.
fn remote_loop() -> String {
    let files = FILES.join(" ");
    format!(
        r#"{{
export LC_ALL=C
printf '{END_OF_ANSWER}'
{{
  while sleep 5; do echo idle; done &
  while read -r line; do echo read; done
  echo end
}} | {{
  idle=0
  while read -r word; do
    case $word in
      read) idle=0; echo; grep -sv '^intr ' {files}; printf '{END_OF_ANSWER}' ;;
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

pub(crate) struct RemoteProbe {
    remote: Arc<Remote>,
    shell: Option<Shell>,
    rates: Rates,
    /// Why the last attempt to connect failed, and when the next is due.
    setback: Option<(Problem, Instant)>,
    failures: u32,
}

impl RemoteProbe {
    pub fn new(remote: Arc<Remote>) -> Self {
        Self { remote, shell: None, rates: Rates::default(), setback: None, failures: 0 }
    }

    fn start_loop(&mut self) -> Result<Shell> {
        if let Some((problem, _)) = self.setback.as_ref().filter(|(_, due)| Instant::now() < *due) {
            return Err(problem.clone());
        }
        self.rates = Rates::default();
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

impl Probe for RemoteProbe {
    fn measure(&mut self) -> Result<Option<Interval>> {
        let mut shell = match self.shell.take() {
            Some(shell) => shell,
            None => self.start_loop()?,
        };
        let text = shell.ask("\n", END_OF_ANSWER, PATIENCE).inspect_err(|_| {
            // Whatever broke this connection has most likely broken the idle ones.
            self.remote.forget_idle();
        })?;
        self.shell = Some(shell);
        self.rates.advance(&text)
    }
}

impl Drop for RemoteProbe {
    fn drop(&mut self) {
        if let Some(shell) = self.shell.take() {
            self.remote.release(shell);
        }
    }
}
