//! Sends rows down several connections at once.

use std::{
    ops::Range,
    pin::Pin,
    sync::{
        Arc, Mutex,
        atomic::{AtomicU64, Ordering},
    },
};

use dbdyno_engines::{Connection, Endpoint, RowSource, Rows};
use dbdyno_model::{Phase, Result, Shard};
use tokio::{sync::mpsc, task::JoinSet};

use super::{Batch, DatasetTable, Progress};

/// Part of every workload's data version: batches are seeded by their number. One of sysbench's
/// is 400 kB, well within MySQL's smallest default packet limit.
const BATCH_ROWS: u64 = 2000;
/// Below this, a second connection on one table gains less than it costs.
const MIN_BATCHES_PER_PIECE: u64 = 16;

pub(super) type Work<Job, Done> =
    for<'c> fn(&'c mut Connection, Job) -> Pin<Box<dyn Future<Output = Result<Done>> + Send + 'c>>;

/// Loads one shard of each table's batches. The tables must exist and, for the whole shard, be empty.
pub async fn load_rows(
    endpoint: &Endpoint,
    tables: &[DatasetTable],
    shard: Shard,
    connections: usize,
    progress: &Progress,
) -> Result<()> {
    let batches_of = |table: &DatasetTable| shard.of(table.rows.div_ceil(BATCH_ROWS));
    let rows_of = |table: &DatasetTable| {
        let batches = batches_of(table);
        (batches.end * BATCH_ROWS).min(table.rows).saturating_sub(batches.start * BATCH_ROWS)
    };
    let tally = Arc::new(Tally {
        sent: AtomicU64::new(0),
        total: tables.iter().map(rows_of).sum(),
        progress: Arc::clone(progress),
    });
    tally.add(0);

    let mut pieces = Vec::new();
    for table in tables {
        let Range { start, end } = batches_of(table);
        let count = (connections.div_ceil(tables.len()) as u64)
            .min((end - start).div_ceil(MIN_BATCHES_PER_PIECE)) as u32;
        for index in 0..count {
            let part = Shard { index, count }.of(end - start);
            pieces.push(Piece {
                table: table.clone(),
                batches: start + part.start..start + part.end,
                alone: count == 1 && shard == Shard::WHOLE,
                tally: Arc::clone(&tally),
            });
        }
    }
    let send: Work<Piece, ()> = |connection, mut piece| {
        Box::pin(async move {
            let (table, alone) = (piece.table.table.clone(), piece.alone);
            let loading = connection.engine().load(connection, &table, &mut piece, alone);
            loading.await.map_err(|error| error.explain(&format!("load {}", table.name)))
        })
    };
    on_connections(endpoint, connections, pieces, send, &|_| ()).await.map(drop)
}

/// Does every job, on up to `connections` connections, and stops at the first failure.
/// `on_done` is told how many are finished.
pub(super) async fn on_connections<Job: Send + 'static, Done: Send + 'static>(
    endpoint: &Endpoint,
    connections: usize,
    jobs: Vec<Job>,
    work: Work<Job, Done>,
    on_done: &(dyn Fn(u64) + Sync),
) -> Result<Vec<Done>> {
    let (sender, mut results) = mpsc::unbounded_channel();
    // Dropping the set aborts its tasks.
    let mut workers = JoinSet::new();
    let connections = connections.min(jobs.len());
    let queue = Arc::new(Mutex::new(jobs.into_iter()));
    for _ in 0..connections {
        let (endpoint, queue, sender) = (endpoint.clone(), Arc::clone(&queue), sender.clone());
        workers.spawn(async move {
            let mut connection = match endpoint.open().await {
                Ok(connection) => connection,
                Err(problem) => return drop(sender.send(Err(problem))),
            };
            while let Some(job) = queue.lock().ok().and_then(|mut queue| queue.next()) {
                if sender.send(work(&mut connection, job).await).is_err() {
                    break;
                }
            }
            connection.close().await;
        });
    }
    drop(sender);

    let mut done = Vec::new();
    while let Some(result) = results.recv().await {
        done.push(result?);
        on_done(done.len() as u64);
    }
    // Passes on a worker's panic, which would otherwise look like a finished job list.
    workers.join_all().await;
    Ok(done)
}

struct Tally {
    sent: AtomicU64,
    total: u64,
    progress: Progress,
}

impl Tally {
    fn add(&self, rows: u64) {
        (self.progress)(
            Phase::Loading,
            self.sent.fetch_add(rows, Ordering::Relaxed) + rows,
            self.total,
        );
    }
}

/// Consecutive batches of one table.
struct Piece {
    table: DatasetTable,
    batches: Range<u64>,
    alone: bool,
    tally: Arc<Tally>,
}

impl RowSource for Piece {
    fn next_batch(&mut self, out: &mut Rows) -> bool {
        let Some(number) = self.batches.next() else { return false };
        let rows = number * BATCH_ROWS..((number + 1) * BATCH_ROWS).min(self.table.rows);
        self.tally.add(rows.end - rows.start);
        (self.table.write_batch)(Batch { number, rows }, out);
        true
    }
}
