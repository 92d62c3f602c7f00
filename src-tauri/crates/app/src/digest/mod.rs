//! Long runs are read from a digest, since replaying their ticks would take a minute.
//!
//! Whoever holds a digest's lock makes it: the process that records the run, or else the first
//! that wants to read it.

mod making;
mod overviews;
mod panels;
#[cfg(test)]
mod tests;

use std::time::Duration;

use dbdyno_analysis::ANALYSIS_VERSION;
use dbdyno_model::{Problem, ProblemCode, Result, Run, RunStatus, TimelineUpdate};
use dbdyno_store::{DigestState, Lock, Store, TickWriter};
use tokio::{task::JoinHandle, time::sleep};

use crate::App;
pub(crate) use overviews::Overviews;

/// A run is long once its ticks have passed this.
pub(crate) const LONG_MS: u64 = 600_000;
const POLL: Duration = Duration::from_millis(50);

/// Stores a run's ticks, and digests them as they come if it may grow long.
pub fn record(store: &Store, run: &Run) -> TickWriter {
    if run.cell.fixed_seconds().is_none_or(|seconds| u64::from(seconds) * 1000 > LONG_MS) {
        // It is only a cache: if it fails, a reader makes it again and learns why.
        tokio::spawn(making::make(store.clone(), run.id.clone(), None));
    }
    store.tick_writer(&run.id)
}

fn try_lock(store: &Store, run: &str) -> Result<Option<Lock>> {
    store.try_lock(&format!("digest-{run}"))
}

/// Sees to it that a run's digest is being made.
pub(crate) struct DigestWatch {
    store: Store,
    /// It goes on when the watch is dropped, so that coming back to the run costs nothing.
    making: Option<JoinHandle<Result<()>>>,
}

impl DigestWatch {
    pub fn new(store: &Store) -> Self {
        Self { store: store.clone(), making: None }
    }

    pub async fn state(&mut self, run: &Run) -> Result<DigestState> {
        if let Some(making) = self.making.take_if(|making| making.is_finished()) {
            let failed = format!("The panels of the run {} could not be worked out.", run.id);
            making.await.map_err(|_| Problem::new(ProblemCode::Internal, failed))??;
        }
        let store = &self.store;
        let state = store.digest_state(run, ANALYSIS_VERSION).await?;
        if state.is_whole {
            return Ok(state);
        }
        let Some(lock) = try_lock(store, &run.id)? else { return Ok(state) };
        // Its maker may have finished just now, with a run that has ended since it was read.
        let latest = store.run(&run.id, 0).await?.run;
        let state = store.digest_state(&latest, ANALYSIS_VERSION).await?;
        if state.is_whole {
            lock.retire();
            return Ok(state);
        }
        store.begin_digest(&run.id, ANALYSIS_VERSION).await?;
        self.making = Some(tokio::spawn(making::make(store.clone(), run.id.clone(), Some(lock))));
        Ok(DigestState::default())
    }
}

/// Whether the digest's updates may be shown as the run's.
pub(crate) fn is_current(state: &DigestState, run: &Run) -> bool {
    state.is_whole || (state.has_updates && run.status == RunStatus::Running)
}

impl App {
    pub(crate) async fn is_long(&self, run: &str) -> Result<bool> {
        Ok(self.store().newest_tick_ms(run).await? > LONG_MS)
    }

    /// A long run's summary, marks and panels, but for the points that are on pages. It waits until
    /// there is a digest.
    pub(crate) async fn digested(&self, id: &str) -> Result<TimelineUpdate> {
        let mut watch = DigestWatch::new(self.store());
        loop {
            let run = self.store().run(id, 0).await?.run;
            if is_current(&watch.state(&run).await?, &run)
                && let Some(update) = self.store().digest_update(id, &mut 0).await?
            {
                return Ok(update);
            }
            sleep(POLL).await;
        }
    }
}
