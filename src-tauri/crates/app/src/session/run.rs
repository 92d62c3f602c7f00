//! One run: knobs, dataset, load, undo.

use std::{sync::Arc, time::Duration};

use dbdyno_load::LoadEvent;
use dbdyno_model::{
    Cell, ClientGroup, LOCAL_MACHINE, LoadSpec, Pacing, Phase, Problem, ProblemCode, Result, Run,
    RunStatus, Shard, StatementCounts, StopRule, Tick,
};
use dbdyno_store::Store;
use dbdyno_workloads::{build, digest, mix_seed};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use super::{sampling::Sampling, site::Site, steering::Steering, timestamp};
use crate::{
    App,
    undo::{ONCE, PATIENTLY},
};

pub(super) struct Stage<'a> {
    pub app: &'a App,
    pub session: &'a str,
    pub site: &'a mut Site,
    pub steering: &'a Arc<Steering>,
    pub sampling: &'a Sampling,
    pub cancel: CancellationToken,
    pub position: u64,
}

enum Ending {
    Completed,
    Cancelled,
    Failed(Problem),
}

/// What the load's ticks have shown so far.
#[derive(Default)]
struct Seen {
    seconds: u32,
    measured_transactions: u64,
    statements: StatementCounts,
}

impl Stage<'_> {
    /// Leaves the outcome in `run`. Fails only when the store does.
    pub async fn play(mut self, run: &mut Run) -> Result<()> {
        if let Some(reason) = self.site.found.objection_to(&run.cell) {
            (run.status, run.reason) = (RunStatus::Skipped, Some(reason.clone()));
            return Ok(());
        }
        run.status = RunStatus::Running;
        self.app.store().update_run(run).await?;

        let cancel = self.cancel.clone();
        let ending = match cancel.run_until_cancelled(self.prepare(run)).await {
            None => Ok(Ending::Cancelled),
            Some(Err(problem)) => Ok(Ending::Failed(problem)),
            Some(Ok(())) => self.measure(run).await,
        };
        self.site.control.terminate_abandoned().await;
        // What cannot be undone stays in the journal, and is tried again and reported later.
        let _ = self.app.undo(self.session, PATIENTLY).await;

        (run.status, run.reason) = match ending? {
            Ending::Completed => (RunStatus::Ok, None),
            Ending::Failed(problem) => (RunStatus::Failed, Some(problem.to_string())),
            Ending::Cancelled if self.steering.stop.is_cancelled() => {
                (RunStatus::Interrupted, Some("The session was stopped.".into()))
            }
            Ending::Cancelled => (RunStatus::Skipped, Some("It was skipped on request.".into())),
        };
        Ok(())
    }

    async fn prepare(&mut self, run: &mut Run) -> Result<()> {
        self.site.await_stragglers().await;
        let Site { found, control, datasets, .. } = &mut *self.site;
        let _ = self.app.undo(self.session, ONCE).await;
        self.app.refuse_if_changed(found).await?;
        self.app.apply_lasting_knobs(self.session, found, control, &run.cell.knobs()).await?;
        let workload = build(&run.cell.workload_spec())?;
        let steering = Arc::clone(self.steering);
        let progress = Arc::new(move |phase, done, total| steering.report(phase, done, total));
        run.dataset = Some(
            datasets
                .provide(&workload.dataset(run.cell.seed()), workload.effect(), progress)
                .await?,
        );
        Ok(())
    }

    async fn measure(&mut self, run: &mut Run) -> Result<Ending> {
        self.app.store().update_run(run).await?;
        let (ticks, arriving) = mpsc::unbounded_channel();
        let (cell, mut seen) = (&run.cell.clone(), Seen::default());
        let loading = async {
            let password = self.site.found.password.clone();
            self.steering.report(Phase::Connecting, 0, cell.clients.into());
            let on_event = |event| self.observe(event, cell, &mut seen, &ticks);
            let outcome = dbdyno_load::run(
                self.load_spec(cell),
                Arc::new(move |_| password.clone()),
                &self.cancel,
                on_event,
            )
            .await;
            self.sampling.detach();
            drop(ticks);
            outcome
        };
        let (loaded, stored) = tokio::join!(loading, async {
            keep(arriving, run, self.app.store()).await.inspect_err(|_| self.cancel.cancel())
        });
        let whole = seen.seconds >= cell.total_seconds();
        // Someone may have changed the tables from outside.
        if loaded.is_err() || seen.statements.misses * 100 > seen.statements.lookups {
            self.site.datasets.doubt();
        }

        stored?;
        Ok(match loaded {
            Err(problem) => Ending::Failed(problem),
            Ok(()) if !whole => Ending::Cancelled,
            Ok(()) if seen.measured_transactions > 0 => Ending::Completed,
            Ok(()) => Ending::Failed(
                Problem::new(
                    ProblemCode::Database,
                    "No transaction completed in the measured time.",
                )
                .advise("Look at the run's errors, and for a lock held by another session."),
            ),
        })
    }

    fn observe(
        &self,
        event: LoadEvent,
        cell: &Cell,
        seen: &mut Seen,
        ticks: &mpsc::UnboundedSender<Tick>,
    ) {
        match event {
            LoadEvent::Connected { clients, of } => {
                return self.steering.report(Phase::Connecting, clients.into(), of.into());
            }
            LoadEvent::Started(start) => {
                let machines =
                    self.site.found.target.machines.iter().cloned().chain([LOCAL_MACHINE.into()]);
                self.sampling.attach(
                    machines,
                    start,
                    Duration::from_secs(cell.total_seconds().into()),
                    ticks.clone(),
                );
            }
            LoadEvent::Tick(tick) => {
                seen.seconds += 1;
                tick.operations
                    .values()
                    .for_each(|operation| seen.statements += operation.statements);
                if seen.seconds > cell.warmup_seconds {
                    seen.measured_transactions += tick
                        .operations
                        .values()
                        .map(|operation| operation.transactions)
                        .sum::<u64>();
                }
                // A writer that has failed has also cancelled the run.
                let _ = ticks.send(tick);
            }
        }
        match seen.seconds.checked_sub(cell.warmup_seconds) {
            None => self.steering.report(
                Phase::WarmingUp,
                seen.seconds.into(),
                cell.warmup_seconds.into(),
            ),
            Some(measured) => self.steering.report(
                Phase::Measuring,
                measured.into(),
                cell.duration_seconds.into(),
            ),
        }
    }

    fn load_spec(&self, cell: &Cell) -> LoadSpec {
        LoadSpec {
            machine: LOCAL_MACHINE.into(),
            groups: vec![ClientGroup {
                clients: cell.clients,
                workload: cell.workload_spec(),
                endpoints: vec![self.site.found.endpoint(cell.knobs())],
                pacing: Pacing::Closed,
                stop: StopRule::Time { seconds: cell.total_seconds() },
                shard: Shard::WHOLE,
            }],
            // No run may draw the keys of an earlier one, in this session or the last: it would
            // find their pages in the cache.
            seed: mix_seed(digest(self.session), &[self.position]),
            max_retries: cell.max_retries(),
        }
    }
}

/// Stores ticks as they arrive. The first also tells when the run began.
async fn keep(
    mut ticks: mpsc::UnboundedReceiver<Tick>,
    run: &mut Run,
    store: &Store,
) -> Result<()> {
    let mut writer = store.tick_writer(&run.id);
    while let Some(tick) = ticks.recv().await {
        if run.started_at.is_none() {
            run.started_at = Some(timestamp(Duration::from_millis(tick.end_ms)));
            store.update_run(run).await?;
        }
        writer.write(tick).await?;
    }
    writer.finish().await
}
