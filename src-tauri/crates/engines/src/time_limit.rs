//! Tells a statement that ran out of time from one that failed. Engines name that in many ways:
//! MySQL alone has three errors for it, one of them "Sort aborted".

use std::{
    sync::{Arc, Mutex, PoisonError},
    time::{Duration, Instant},
};

/// The server may round its limit down.
const SLACK: Duration = Duration::from_millis(2);

#[derive(Clone)]
pub(crate) struct TimeLimit {
    limit: Duration,
    began: Arc<Mutex<Instant>>,
}

impl TimeLimit {
    pub fn new(limit: Duration) -> Self {
        Self { limit, began: Arc::new(Mutex::new(Instant::now())) }
    }

    pub fn restart(&self) {
        *self.began.lock().unwrap_or_else(PoisonError::into_inner) = Instant::now();
    }

    pub fn is_spent(&self) -> bool {
        self.began.lock().unwrap_or_else(PoisonError::into_inner).elapsed() + SLACK >= self.limit
    }
}
