//! What an open window does unasked: its queue, its notifications, the purge, and watching.

use std::time::Duration;

use dbdyno_model::{Session, SessionStatus};
use tokio::time::sleep;

use crate::{App, locked, log, notification::Notification};

const POLL: Duration = Duration::from_secs(1);

impl App {
    /// Never returns.
    pub async fn attend(&self) {
        for session in self.store().uncollected_sessions().await.unwrap_or_default() {
            self.announce_end_of(&session);
        }
        tokio::join!(self.work_through_queue(), self.purge_expired(), self.announce_ends());
    }

    /// Says when the sessions or the queue have changed, or cannot be read. Never returns.
    pub async fn watch_lists(&self, changed: impl Fn()) {
        let mut known = None;
        loop {
            self.recover().await;
            let found = self.store().sessions_stamp().await.ok().zip(self.queue().await.ok());
            if found.is_none() || found != known {
                changed();
            }
            known = found;
            sleep(POLL).await;
        }
    }

    pub(crate) fn announce_end_of(&self, session: &str) {
        locked(&self.0.awaited_ends).insert(session.into());
    }

    /// Those that end with this process.
    pub async fn own_running_sessions(&self) -> Vec<Session> {
        let own: Vec<_> = locked(&self.0.own_sessions).keys().cloned().collect();
        let mut sessions = Vec::new();
        for id in own {
            sessions.extend(self.store().session(&id).await.map(|(session, _)| session));
        }
        sessions.retain(|session| session.status == SessionStatus::Running);
        sessions
    }

    async fn announce_ends(&self) {
        loop {
            sleep(POLL).await;
            let awaited = locked(&self.0.awaited_ends).clone();
            if awaited.is_empty() {
                continue;
            }
            let Ok(running) = self.store().unfinished_sessions().await else { continue };
            for id in awaited.iter().filter(|id| !running.contains(id)) {
                locked(&self.0.awaited_ends).remove(id);
                if let Ok(report) = self.report(id).await {
                    log::end_of(&report);
                    Notification::of_end(&report).show().await;
                }
            }
        }
    }
}
