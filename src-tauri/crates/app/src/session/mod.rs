//! Starts and steers sessions. A session belongs to the process that holds its lock.

mod matrix;
mod run;
mod sampling;
mod site;
mod steering;

use std::{collections::BTreeMap, time::Duration};

use dbdyno_model::{
    Control, Result, Run, RunSource, RunStatus, Session, SessionStatus, Setup, VERSION,
};
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use crate::{App, Survey, locked};
use matrix::Matrix;

pub(crate) struct Handle {
    stop: CancellationToken,
    task: JoinHandle<()>,
}

pub(crate) fn lock_name(session: &str) -> String {
    format!("session-{session}")
}

impl App {
    /// Returns the new session's id at once; it runs in the background. Refused if a check failed.
    pub async fn start(&self, survey: Survey) -> Result<String> {
        if let Some(problem) = survey.failures().next() {
            return Err(problem);
        }
        // Two targets may be one database.
        let databases: BTreeMap<_, _> =
            survey.targets.values().map(|found| (&found.identity, found)).collect();
        let mut target_locks = Vec::new();
        for found in databases.into_values() {
            target_locks.push(self.lock_target(&found.target.name, &found.identity)?);
            self.refuse_if_changed(found).await?;
        }

        let Survey { plan, profile, machines, targets, .. } = survey;
        let session = Session {
            id: format!(
                "{}-{:04x}",
                jiff::Timestamp::now().strftime("%Y%m%d-%H%M%S"),
                fastrand::u16(..)
            ),
            name: profile.name.clone(),
            status: SessionStatus::Running,
            reason: None,
            started_at: now(),
            ended_at: None,
            tags: Vec::new(),
            notes: String::new(),
        };
        let setup = Setup {
            dbdyno_version: VERSION.into(),
            profile,
            targets: targets
                .iter()
                .map(|(name, found)| (name.clone(), found.record.clone()))
                .collect(),
            machines: machines
                .iter()
                .map(|(name, (_, hardware))| (name.clone(), hardware.clone()))
                .collect(),
        };
        let pending = |(cell, number): (_, u32)| Run {
            id: format!("{}.{number}", session.id),
            attempt: 1,
            source: RunSource::Native,
            cell,
            status: RunStatus::Pending,
            reason: None,
            started_at: None,
            dataset: None,
        };
        let runs: Vec<_> = plan.cells.into_iter().zip(1..).map(pending).collect();

        // Locked before it exists, so that no other process can take it for a dead one.
        let lock = self.store().lock(&lock_name(&session.id)).await?;
        self.store().reserve_space()?;
        let stop = CancellationToken::new();
        let matrix =
            Matrix::new(self.clone(), session.id.clone(), targets, machines, stop.clone())?;
        self.store().create_session(&session, &setup, &runs).await?;
        let task = tokio::spawn(async move {
            matrix.run(runs, target_locks).await;
            lock.retire();
        });
        let mut own = locked(&self.0.own_sessions);
        own.retain(|_, handle| !handle.task.is_finished());
        own.insert(session.id.clone(), Handle { stop, task });
        Ok(session.id)
    }

    /// Works on a session of any process. Returns false if it is not running.
    pub async fn control(&self, session: &str, control: &Control) -> Result<bool> {
        // Stopping our own must work even when the store cannot be written.
        if let (Control::Stop, Some(own)) = (control, locked(&self.0.own_sessions).get(session)) {
            own.stop.cancel();
            return Ok(!own.task.is_finished());
        }
        self.store().send_control(session, control).await
    }

    /// Stops this process's sessions, waits until they have cleaned up, and closes the store.
    pub async fn shut_down(&self) {
        let own = std::mem::take(&mut *locked(&self.0.own_sessions));
        own.values().for_each(|handle| handle.stop.cancel());
        for handle in own.into_values() {
            // One that panicked is recovered like one whose process died.
            let _ = handle.task.await;
        }
        self.store().close().await;
    }
}

fn now() -> String {
    timestamp(Duration::ZERO)
}

/// In RFC 3339.
fn timestamp(ago: Duration) -> String {
    format!("{:.3}", jiff::Timestamp::now() - ago)
}
