//! Works through a session's runs. One that fails does not stop the next.

use std::{collections::BTreeMap, sync::Arc};

use dbdyno_model::{Result, Run, RunStatus, SessionStatus};
use dbdyno_store::Lock;
use tokio_util::sync::CancellationToken;

use super::{now, run::Stage, sampling::Sampling, site::Site, steering::Steering};
use crate::{
    App,
    checks::{FoundTarget, Machines},
    undo::ONCE,
};

pub(super) struct Matrix {
    app: App,
    session: String,
    sites: BTreeMap<String, Site>,
    steering: Arc<Steering>,
    sampling: Sampling,
}

impl Matrix {
    pub fn new(
        app: App,
        session: String,
        targets: BTreeMap<String, FoundTarget>,
        machines: Machines,
        stop: CancellationToken,
    ) -> Result<Self> {
        let sites = targets
            .into_iter()
            .map(|(name, found)| Ok((name, Site::new(found)?)))
            .collect::<Result<_>>()?;
        Ok(Self {
            app,
            session,
            sites,
            steering: Arc::new(Steering::new(stop)),
            sampling: Sampling::start(&machines),
        })
    }

    pub async fn run(mut self, mut runs: Vec<Run>, target_locks: Vec<Lock>) {
        let (store, steering, session) =
            (self.app.store().clone(), Arc::clone(&self.steering), self.session.clone());
        let outcome = tokio::select! {
            outcome = self.run_each(&mut runs) => outcome,
            () = steering.keep_in_touch(&store, &session) => unreachable!("it never returns"),
        };
        let any = |status| runs.iter().any(|run| run.status == status);
        let (status, reason) = match outcome {
            Err(problem) => (SessionStatus::Interrupted, Some(problem.to_string())),
            Ok(()) if any(RunStatus::Interrupted) || any(RunStatus::Pending) => {
                (SessionStatus::Interrupted, Some("It was stopped.".into()))
            }
            Ok(()) if any(RunStatus::Failed) => (SessionStatus::Failed, None),
            Ok(()) => (SessionStatus::Ok, None),
        };
        let left_changed = self.app.undo(&session, ONCE).await.err().map(|problem| {
            format!(
                "A knob could not be put back. {} DB Dyno will try again when it next starts.",
                problem.message
            )
        });
        let reason = [reason, left_changed]
            .into_iter()
            .flatten()
            .reduce(|first, second| format!("{first} {second}"));
        // First, so that whoever sees the end can start another session at once.
        drop(target_locks);
        // If even this fails, the session is later recovered like one whose process died.
        let _ = store.end_session(&session, status, reason.as_deref(), Some(&now())).await;
    }

    /// Fails only when the store does: then nothing more could be kept.
    async fn run_each(&mut self, runs: &mut [Run]) -> Result<()> {
        let store = self.app.store().clone();
        let mut later_seconds: u64 =
            runs.iter().map(|run| u64::from(run.cell.total_seconds())).sum();
        for (position, run) in runs.iter_mut().enumerate() {
            if self.steering.stop.is_cancelled() {
                break;
            }
            later_seconds -= u64::from(run.cell.total_seconds());
            let stage = Stage {
                cancel: self.steering.begin_run(run, later_seconds),
                site: self.sites.get_mut(&run.cell.target).expect("the checks found every target"),
                app: &self.app,
                session: &self.session,
                steering: &self.steering,
                sampling: &self.sampling,
                position: position as u64,
            };
            let played = stage.play(run).await;
            if let Err(problem) = played.and(store.update_run(run).await) {
                store.release_space();
                if run.status != RunStatus::Ok {
                    (run.status, run.reason) = (RunStatus::Interrupted, Some(problem.to_string()));
                }
                let _ = store.update_run(run).await;
                return Err(problem);
            }
        }
        Ok(())
    }
}
