//! Cleans up after processes that died. It touches only sessions whose lock it can take.

use dbdyno_model::{Result, RunStatus, SessionStatus};

use crate::{
    App, session,
    undo::{Change, ONCE},
};

const DIED: &str = "The process that ran it ended unexpectedly.";

impl App {
    /// Never fails: on a full disk or with a target down, stored sessions must still open. What is
    /// left over is tried again next time.
    pub(crate) async fn recover(&self) {
        let mut suspects = self.store().unfinished_sessions().await.unwrap_or_default();
        let journal = self.store().journal_entries::<Change>().await.unwrap_or_default();
        suspects.extend(journal.into_iter().map(|entry| entry.session));
        suspects.sort();
        suspects.dedup();
        for id in suspects {
            let _ = self.recover_session(&id).await;
        }
    }

    /// Returns false if the session's process is alive.
    pub(crate) async fn recover_session(&self, id: &str) -> Result<bool> {
        let Some(lock) = self.store().try_lock(&session::lock_name(id))? else { return Ok(false) };
        let undone = self.undo(id, ONCE).await;
        for mut stored in self.store().runs(id, 0).await? {
            if stored.run.status == RunStatus::Running {
                (stored.run.status, stored.run.reason) =
                    (RunStatus::Interrupted, Some(DIED.into()));
                self.store().update_run(&stored.run).await?;
            }
        }
        self.store().end_session(id, SessionStatus::Interrupted, Some(DIED), None).await?;
        if undone.is_ok() {
            lock.retire();
        }
        Ok(true)
    }
}
