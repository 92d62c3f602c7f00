//! Terminals that pause between transactions, and queue for a client to run each.
//!
//! A terminal is an entry in a heap, not a task. One dispatcher releases each as its pause ends,
//! and the clients of all threads take from one queue.

use std::{
    cmp::Reverse,
    collections::{BinaryHeap, VecDeque},
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Instant,
};

use dbdyno_workloads::{Terminal, Turn};
use tokio::{
    sync::{Semaphore, mpsc},
    time::sleep_until,
};
use tokio_util::sync::CancellationToken;

/// A transaction that a terminal is waiting for.
pub(crate) struct Request {
    pub terminal: u32,
    pub operation: usize,
    /// Latency runs from here, so that it includes the wait for a client.
    pub released: Instant,
    place: usize,
}

pub(crate) struct Queue {
    waiting: Mutex<VecDeque<Request>>,
    /// One for each request. It is closed when the run ends.
    permits: Semaphore,
    answered: mpsc::UnboundedSender<(usize, Instant)>,
}

impl Queue {
    /// `None` when the run has ended.
    pub async fn next(&self) -> Option<Request> {
        self.permits.acquire().await.ok()?.forget();
        self.waiting().pop_front()
    }

    /// Lets the terminal begin its next pause.
    pub fn answer(&self, request: &Request, now: Instant) {
        // The dispatcher is gone only when the run has ended.
        let _ = self.answered.send((request.place, now));
    }

    fn waiting(&self) -> MutexGuard<'_, VecDeque<Request>> {
        self.waiting.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(crate) struct Dispatcher {
    pub queue: Arc<Queue>,
    terminals: Vec<(u32, Box<dyn Terminal>)>,
    first_turns: Vec<Turn>,
    answered: mpsc::UnboundedReceiver<(usize, Instant)>,
}

impl Dispatcher {
    pub fn new(mut terminals: Vec<(u32, Box<dyn Terminal>)>) -> Self {
        let (sender, answered) = mpsc::unbounded_channel();
        let queue =
            Queue { waiting: Mutex::default(), permits: Semaphore::new(0), answered: sender };
        let first_turns = terminals.iter_mut().map(|(_, terminal)| terminal.next_turn()).collect();
        Self { queue: Arc::new(queue), terminals, first_turns, answered }
    }

    pub async fn run(mut self, start: Instant, deadline: Option<Instant>, stop: CancellationToken) {
        let entry =
            |place, from: Instant, turn: Turn| Reverse((from + turn.pause, place, turn.operation));
        let first = std::mem::take(&mut self.first_turns).into_iter().enumerate();
        let mut pausing: BinaryHeap<_> =
            first.map(|(place, turn)| entry(place, start, turn)).collect();
        while deadline.is_none_or(|deadline| Instant::now() < deadline) {
            while let Some(&Reverse((due, place, operation))) = pausing.peek()
                && due <= Instant::now()
            {
                pausing.pop();
                let (terminal, released) = (self.terminals[place].0, Instant::now());
                self.queue.waiting().push_back(Request { terminal, operation, released, place });
                self.queue.permits.add_permits(1);
            }
            let wake =
                pausing.peek().map(|Reverse((due, ..))| *due).into_iter().chain(deadline).min();
            tokio::select! {
                () = stop.cancelled() => break,
                () = sleep_until(wake.unwrap_or(start).into()), if wake.is_some() => {}
                Some((place, ended)) = self.answered.recv() => {
                    pausing.push(entry(place, ended, self.terminals[place].1.next_turn()));
                }
            }
        }
        self.queue.permits.close();
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    struct Impatient;

    impl Terminal for Impatient {
        fn next_turn(&mut self) -> Turn {
            Turn { pause: Duration::ZERO, operation: 3 }
        }
    }

    #[tokio::test]
    async fn a_terminal_s_time_runs_while_it_waits_and_it_asks_again_only_once_answered() {
        let terminals = [7, 8].map(|number| (number, Box::new(Impatient) as Box<dyn Terminal>));
        let (dispatcher, stop) = (Dispatcher::new(terminals.into()), CancellationToken::new());
        let queue = Arc::clone(&dispatcher.queue);
        let running = tokio::spawn(dispatcher.run(Instant::now(), None, stop.clone()));

        let first = queue.next().await.unwrap();
        let client_was_busy = Instant::now();
        let second = queue.next().await.unwrap();
        assert!(second.released <= client_was_busy && queue.waiting().is_empty());
        queue.answer(&second, Instant::now());
        let again = queue.next().await.unwrap();
        assert_eq!([first.terminal, second.terminal, again.terminal], [7, 8, 8]);

        stop.cancel();
        running.await.unwrap();
        assert!(queue.next().await.is_none());
    }
}
