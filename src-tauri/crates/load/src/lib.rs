//! The load generator. It knows no SQL and no engine: it runs clients and emits ticks.
//!
//! Each core gets a thread with a runtime and a recorder of its own, so that clients share no lock.
//! Threads report by unbounded channel, so that no client ever waits for a consumer.

mod client;
mod merge;
mod recorder;
mod scheduling;
mod terminals;
mod worker;

use std::{
    num::NonZero,
    sync::Arc,
    time::{Duration, Instant},
};

use dbdyno_model::{
    EndpointSpec, LoadSpec, Problem, ProblemCode, Result, Secret, StopRule, TIMEOUT, Tick,
};
use dbdyno_workloads::{Crew, mix_seed};
use tokio::sync::{mpsc, watch};
use tokio_util::sync::CancellationToken;

use merge::Merger;
use terminals::Dispatcher;
use worker::{Report, Worker};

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

    let (mut dispatchers, mut queues) = (Vec::new(), Vec::new());
    for (number, group) in spec.groups.iter().enumerate() {
        let terminals = Crew::terminals(group, mix_seed(spec.seed, &[number as u64]))?;
        let dispatcher = (!terminals.is_empty()).then(|| Dispatcher::new(terminals));
        queues.push(dispatcher.as_ref().map(|dispatcher| Arc::clone(&dispatcher.queue)));
        dispatchers.extend(dispatcher.map(|dispatcher| (dispatcher, group.stop)));
    }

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
            queues: queues.clone(),
            passwords: Arc::clone(&passwords),
            started: started.clone(),
            stop: stop.clone(),
            timekeeper: tokio::runtime::Handle::current(),
            reports: sender.clone(),
        }
        .spawn()?;
    }
    drop(sender);

    let mut health = Health { patience_seconds: spec.patience_seconds, ..Health::default() };
    let (mut connected, mut failure) = (0, None);
    while let Some(report) = reports.recv().await {
        match report {
            Report::Connected => {
                connected += 1;
                emit(LoadEvent::Connected { clients: connected, of: clients });
                if connected == clients && !stop.is_cancelled() {
                    let now = Instant::now();
                    start.send_replace(Some(now));
                    for (dispatcher, rule) in dispatchers.drain(..) {
                        tokio::spawn(dispatcher.run(now, deadline(rule, now), stop.clone()));
                    }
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

fn deadline(rule: StopRule, start: Instant) -> Option<Instant> {
    match rule {
        StopRule::Time { seconds } => Some(start + Duration::from_secs(seconds.into())),
        StopRule::Work { .. } => None,
    }
}

/// Tells a slow server from a dead one.
#[derive(Default)]
struct Health {
    patience_seconds: u32,
    idle_seconds: u32,
    last_outage: Option<dbdyno_model::Outage>,
}

impl Health {
    fn observe(&mut self, tick: &Tick) -> Result<()> {
        let worked = tick
            .operations
            .values()
            .any(|operation| operation.transactions > 0 || operation.errors.contains_key(TIMEOUT));
        self.idle_seconds = if worked { 0 } else { self.idle_seconds + 1 };
        self.last_outage = tick.outage.clone();
        match (self.idle_seconds >= self.patience_seconds, &self.last_outage) {
            (false, _) => Ok(()),
            (true, Some(outage)) => Err(server_gone(&outage.cause)),
            (true, None) => Err(Problem::new(
                ProblemCode::Database,
                format!("No transaction completed for {} s.", self.patience_seconds),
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
