//! A costly question, asked on a thread of its own until it has an answer.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::thread;
use std::time::{Duration, Instant};

use dbdyno_model::{Problem, ProblemCode, Result};

/// For this long after a loss, it asks every second: a server that restarts is soon back.
const EAGER: Duration = Duration::from_secs(15);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

pub(super) struct Lookup<T> {
    find: Arc<dyn Fn() -> Result<T> + Send + Sync>,
    pending: Option<Receiver<Result<T>>>,
    since: Instant,
    was_lost: bool,
    due: Instant,
    /// Why there is no answer yet.
    pub reason: String,
}

impl<T: Send + 'static> Lookup<T> {
    pub fn new(reason: String, find: impl Fn() -> Result<T> + Send + Sync + 'static) -> Self {
        let (find, now) = (Arc::new(find), Instant::now());
        Self { find, pending: None, since: now, was_lost: false, due: now, reason }
    }

    /// Its last answer no longer holds.
    pub fn again(&mut self, reason: String) {
        (self.since, self.was_lost, self.reason) = (Instant::now(), true, reason);
        self.ask();
    }

    /// Never waits.
    pub fn poll(&mut self) -> Option<T> {
        if let Some(pending) = &self.pending {
            match pending.try_recv() {
                Ok(Ok(found)) => {
                    self.pending = None;
                    return Some(found);
                }
                Ok(Err(problem)) => {
                    self.due = Instant::now() + self.pause(&problem);
                    self.reason = problem.message;
                }
                Err(TryRecvError::Empty) => return None,
                Err(TryRecvError::Disconnected) => self.due = Instant::now() + LONGEST_PAUSE,
            }
            self.pending = None;
        }
        if Instant::now() >= self.due {
            self.ask();
        }
        None
    }

    fn ask(&mut self) {
        let ((answer, pending), find) = (mpsc::channel(), self.find.clone());
        thread::spawn(move || drop(answer.send(find())));
        self.pending = Some(pending);
    }

    fn pause(&self, problem: &Problem) -> Duration {
        let waited = self.since.elapsed();
        let pause = match problem.code {
            ProblemCode::NotFound | ProblemCode::Unreachable if self.was_lost => {
                waited.saturating_sub(EAGER) / 5
            }
            ProblemCode::NotFound | ProblemCode::Unreachable | ProblemCode::Limit => waited,
            // Repeated failed logins get an address banned.
            _ => LONGEST_PAUSE,
        };
        pause.min(LONGEST_PAUSE)
    }
}
