//! The load generator. It knows no SQL and no engine: it runs clients and emits ticks.
//!
//! Each core gets a thread with a runtime and a recorder of its own, so that clients share no lock.
//! Threads report by unbounded channel, so that no client ever waits for a consumer.

mod client;
mod merge;
mod recorder;
mod scheduling;
mod worker;

use std::{num::NonZero, sync::Arc, time::Instant};

use dbdyno_model::{EndpointSpec, LoadSpec, Problem, ProblemCode, Result, Secret, Tick};
use tokio::sync::{mpsc, watch};
use tokio_util::sync::CancellationToken;

use merge::Merger;
use worker::{Report, Worker};

/// A run that completes nothing for this long has failed, however long it was meant to last.
const STALL_LIMIT_SECONDS: u32 = 60;

pub type Passwords = Arc<dyn Fn(&EndpointSpec) -> Option<Secret> + Send + Sync>;

#[derive(Debug)]
pub enum LoadEvent {
    Connected {
        clients: u32,
        of: u32,
    },
    /// Every client is connected and prepared; the run's clock starts at this instant.
    Started(Instant),
    Tick(Tick),
}

/// Runs until the stop rules are met, `stop` is cancelled, or the load fails. In each case, on
/// return every client is gone and the ticks of all whole seconds have been emitted.
pub async fn run(
    spec: LoadSpec,
    passwords: Passwords,
    stop: &CancellationToken,
    mut emit: impl FnMut(LoadEvent),
) -> Result<()> {
    let seats: Vec<(usize, u32)> = (spec.groups.iter().enumerate())
        .flat_map(|(number, group)| {
            group.shard.of(group.clients.into()).map(move |index| (number, index as u32))
        })
        .collect();
    let clients = seats.len() as u32;
    let threads = std::thread::available_parallelism().map_or(1, NonZero::get).min(seats.len());

    let stop = stop.child_token();
    // If this future is dropped, the threads must not run on.
    let _stop_on_drop = stop.clone().drop_guard();
    let (start, started) = watch::channel(None);
    let (sender, mut reports) = mpsc::unbounded_channel();
    let mut merger = Merger::new(&spec.machine, threads);
    let spec = Arc::new(spec);
    for thread in 0..threads {
        Worker {
            thread,
            spec: Arc::clone(&spec),
            seats: seats.iter().copied().skip(thread).step_by(threads).collect(),
            passwords: Arc::clone(&passwords),
            started: started.clone(),
            stop: stop.clone(),
            timekeeper: tokio::runtime::Handle::current(),
            reports: sender.clone(),
        }
        .spawn()?;
    }
    drop(sender);

    let (mut connected, mut health, mut failure) = (0, Health::default(), None);
    while let Some(report) = reports.recv().await {
        match report {
            Report::Connected => {
                connected += 1;
                emit(LoadEvent::Connected { clients: connected, of: clients });
                if connected == clients && !stop.is_cancelled() {
                    let now = Instant::now();
                    start.send_replace(Some(now));
                    emit(LoadEvent::Started(now));
                }
            }
            Report::Second { thread, second } => merger.add(thread, second),
            Report::Finished { thread } => merger.finish(thread),
            Report::Failed(problem) => failure = failure.or(Some(problem)),
        }
        while let Some(tick) = merger.next_tick() {
            failure = failure.or(health.observe(&tick).err());
            emit(LoadEvent::Tick(tick));
        }
        if failure.is_some() {
            stop.cancel();
        }
    }
    match failure {
        Some(problem) => Err(problem),
        None if stop.is_cancelled() => Ok(()),
        None => health.at_end(clients),
    }
}

/// Tells a slow server from a dead one.
#[derive(Default)]
struct Health {
    idle_seconds: u32,
    last_outage: Option<dbdyno_model::Outage>,
}

impl Health {
    fn observe(&mut self, tick: &Tick) -> Result<()> {
        let worked = tick.operations.values().any(|operation| operation.transactions > 0);
        self.idle_seconds = if worked { 0 } else { self.idle_seconds + 1 };
        self.last_outage = tick.outage.clone();
        match (self.idle_seconds >= STALL_LIMIT_SECONDS, &self.last_outage) {
            (false, _) => Ok(()),
            (true, Some(outage)) => Err(server_gone(&outage.cause)),
            (true, None) => Err(Problem::new(
                ProblemCode::Database,
                format!("No transaction completed for {STALL_LIMIT_SECONDS} s."),
            )
            .advise(
                "Look for a lock held by another session, a frozen server or a dead network link.",
            )),
        }
    }

    fn at_end(self, clients: u32) -> Result<()> {
        match self.last_outage {
            Some(outage) if outage.clients == clients && self.idle_seconds > 0 => {
                Err(server_gone(&outage.cause))
            }
            _ => Ok(()),
        }
    }
}

fn server_gone(cause: &str) -> Problem {
    Problem::new(
        ProblemCode::Unreachable,
        format!("The connection was lost and the server did not come back: {cause}."),
    )
    .advise("Check the server's log.")
}
