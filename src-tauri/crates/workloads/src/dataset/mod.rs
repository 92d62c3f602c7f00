//! A workload's tables in a target: loaded, verified, reused while they match, and dropped on request.

mod loader;
mod registry;

use std::{collections::HashSet, ops::Range, sync::Arc, time::Instant};

use dbdyno_engines::{Connection, Endpoint, Rows, Table, TableOptions};
use dbdyno_model::{DatasetUse, Params, Phase, Problem, ProblemCode, Result, Shard, text::grouped};

use crate::{Effect, digest};
pub use loader::load_rows;
use loader::on_connections;
use registry::Registry;

#[derive(Clone)]
pub struct DatasetTable {
    pub table: Table,
    /// Everything that decides the table's shape and rows.
    pub fingerprint: String,
    pub rows: u64,
    pub estimated_bytes: u64,
    /// A column that runs from 1 to `rows`.
    pub(crate) numbered_by: &'static str,
    /// A batch's rows must depend on nothing but the fingerprint and the batch.
    pub(crate) write_batch: Arc<BatchWriter>,
}

impl DatasetTable {
    /// With a contender's table options, and those of its knobs that shape the data. Tables that
    /// were loaded with others do not match.
    pub fn shaped_by(mut self, options: &TableOptions, knobs: &Params) -> Self {
        if options.in_use().next().is_some() || !knobs.is_empty() {
            self.fingerprint +=
                &format!(", shaped {:016x}", digest(&format!("{options:?}{knobs:?}")));
        }
        self.table.options = options.clone();
        self
    }
}

type BatchWriter = dyn Fn(Batch, &mut Rows) + Send + Sync;

pub(crate) struct Batch {
    pub number: u64,
    /// From 0.
    pub rows: Range<u64>,
}

/// Told the phase, what is done of it, and its total.
pub type Progress = Arc<dyn Fn(Phase, u64, u64) + Send + Sync>;

/// Keeps one target's datasets during a session.
pub struct Datasets {
    endpoint: Endpoint,
    connections: usize,
    /// Counting a large table is slow and warms its cache, so each is verified once a session.
    verified: HashSet<String>,
}

impl Datasets {
    pub fn new(endpoint: Endpoint, connections: usize) -> Self {
        let connections =
            if endpoint.engine().loads_in_parallel() { connections.max(1) } else { 1 };
        Self { endpoint, connections, verified: HashSet::new() }
    }

    /// Makes the tables ready for a run that will have `effect` on them. If the future is dropped,
    /// nothing half-loaded is marked ready; call [`Endpoint::terminate_abandoned`] then.
    pub async fn provide(
        &mut self,
        tables: &[DatasetTable],
        effect: Effect,
        progress: Progress,
    ) -> Result<DatasetUse> {
        let mut connection = self.endpoint.open().await?;
        let registry = Registry::read(&mut connection, tables).await;
        connection.close().await;
        let registry = registry?;

        let (matching, mut stale): (Vec<_>, Vec<_>) =
            tables.iter().cloned().partition(|table| registry.matches(table));
        let unverified: Vec<_> = matching
            .into_iter()
            .filter(|table| !self.verified.contains(&table.table.name))
            .collect();
        stale.extend(
            self.find_faults(unverified, &progress).await?.into_iter().map(|(table, _)| table),
        );
        let is_stale =
            |table: &DatasetTable| stale.iter().any(|other| other.table.name == table.table.name);
        let earlier_writing_runs = tables
            .iter()
            .filter(|table| !is_stale(table))
            .map(|table| registry.writing_runs(table))
            .max();

        let times = if stale.is_empty() {
            None
        } else {
            Some(self.load(&stale, &registry, &progress).await?)
        };
        self.verified.extend(tables.iter().map(|table| table.table.name.clone()));

        // Noted before the run, so that a crash in it cannot leave a drained table marked ready.
        let mut connection = self.endpoint.open().await?;
        let noted = Registry::note_run(&mut connection, tables, effect).await;
        connection.close().await;
        noted?;

        let engine = self.endpoint.engine();
        let ddl = |table: &DatasetTable| {
            [vec![engine.create_table(&table.table)], engine.finish_table(&table.table, table.rows)]
                .concat()
        };
        Ok(DatasetUse {
            reused: times.is_none(),
            rows: tables.iter().map(|table| table.rows).sum(),
            load_seconds: times.map(|(load, _)| load),
            index_seconds: times.map(|(_, index)| index),
            earlier_writing_runs: earlier_writing_runs.unwrap_or(0),
            // The other tables differ only in their number.
            ddl: tables.first().map(ddl).unwrap_or_default(),
        })
    }

    /// Sets these on each connection that loads from now on.
    pub fn load_with(&mut self, knobs: Params) {
        self.endpoint = self.endpoint.with_knobs(knobs);
    }

    /// Has the tables verified again before their next use.
    pub fn doubt(&mut self) {
        self.verified.clear();
    }

    /// Returns the seconds spent on rows, and on all that follows them.
    async fn load(
        &self,
        tables: &[DatasetTable],
        registry: &Registry,
        progress: &Progress,
    ) -> Result<(f64, f64)> {
        let started = Instant::now();
        let mut connection = self.endpoint.open().await?;
        registry.create_empty(&mut connection, tables).await?;
        connection.close().await;
        load_rows(&self.endpoint, tables, Shard::WHOLE, self.connections, progress).await?;
        let loaded = started.elapsed();

        let indexing =
            self.for_each_table(tables.to_vec(), Phase::Indexing, progress, |connection, table| {
                Box::pin(async move {
                    for sql in connection.engine().finish_table(&table.table, table.rows) {
                        connection.run(sql).await.map_err(|error| {
                            error.explain(&format!("index {}", table.table.name))
                        })?;
                    }
                    Ok(())
                })
            });
        // Building indexes takes CPU and flushing rows takes the disk, so the two go well together.
        // Not where tables were loaded in pieces: those have their pages rewritten in this phase.
        let early_flush = async {
            if (2..=tables.len()).contains(&self.connections) {
                self.settle().await
            } else {
                Ok(())
            }
        };
        tokio::try_join!(indexing, early_flush)?;
        if let Some((table, found)) = self.find_faults(tables.to_vec(), progress).await?.pop() {
            let message = format!(
                "After loading, {} should hold the ids 1 to {}, but it has {found}.",
                table.table.name,
                grouped(table.rows)
            );
            return Err(Problem::new(ProblemCode::Database, message)
                .advise("Check that nothing else writes to it."));
        }

        self.settle().await?;
        let mut connection = self.endpoint.open().await?;
        Registry::mark_ready(&mut connection, tables).await?;
        connection.close().await;
        Ok((loaded.as_secs_f64(), (started.elapsed() - loaded).as_secs_f64()))
    }

    async fn settle(&self) -> Result<()> {
        let mut connection = self.endpoint.open().await?;
        let settled = self.endpoint.engine().settle(&mut connection).await;
        connection.close().await;
        settled.map_err(|error| error.explain("flush the dataset"))
    }

    /// The tables whose rows are not as loaded, each with what was found instead.
    async fn find_faults(
        &self,
        tables: Vec<DatasetTable>,
        progress: &Progress,
    ) -> Result<Vec<(DatasetTable, String)>> {
        let faults =
            self.for_each_table(tables, Phase::Verifying, progress, |connection, table| {
                Box::pin(async move {
                    let (name, id, rows) =
                        (&table.table.name, table.numbered_by, table.rows as i64);
                    let found = connection
                        .query_numbers(format!("SELECT count(*), min({id}), max({id}) FROM {name}"))
                        .await;
                    let found = found
                        .map_err(|error| error.explain(&format!("verify {name}")))?
                        .map(Option::unwrap_or_default);
                    let [count, first, last] = found;
                    Ok((found != [rows, rows.min(1), rows])
                        .then(|| (table, format!("{count} rows with ids from {first} to {last}"))))
                })
            });
        Ok(faults.await?.into_iter().flatten().collect())
    }

    async fn for_each_table<T: Send + 'static>(
        &self,
        tables: Vec<DatasetTable>,
        phase: Phase,
        progress: &Progress,
        work: loader::Work<DatasetTable, T>,
    ) -> Result<Vec<T>> {
        let total = tables.len() as u64;
        if total > 0 {
            progress(phase, 0, total);
        }
        on_connections(&self.endpoint, self.connections, tables, work, &|done| {
            progress(phase, done, total)
        })
        .await
    }
}

/// How many of the tables are there and marked ready, without counting their rows. Changes nothing,
/// and fails if someone else's table has one of their names.
pub async fn count_reusable(connection: &mut Connection, tables: &[DatasetTable]) -> Result<usize> {
    let registry = Registry::read(connection, tables).await?;
    Ok(tables.iter().filter(|table| registry.matches(table)).count())
}

/// Drops every table that DB Dyno created in the database, and returns their names.
pub async fn clean(connection: &mut Connection) -> Result<Vec<String>> {
    Registry::drop_all(connection).await
}
