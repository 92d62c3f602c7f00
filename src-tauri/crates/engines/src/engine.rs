//! What DB Dyno needs from an engine.

use std::time::Duration;

use async_trait::async_trait;
use dbdyno_model::{Address, ProblemCode, Wire};

use crate::{Connection, DbError, Dialect, Operable, Recovery, Rows, Table, Tunable};

/// Hands a table's rows to a bulk load, a batch at a time.
pub trait RowSource: Send {
    /// Returns false, having pushed nothing, when no batch is left.
    fn next_batch(&mut self, rows: &mut Rows) -> bool;
}

/// A table, or anything else that occupies a table's name.
#[derive(Debug, Clone, PartialEq)]
pub struct Relation {
    pub name: String,
    /// It carries [`Table::mark`].
    pub ours: bool,
}

/// An absent limit does not exist on the engine.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Limits {
    pub connections: Option<Limit>,
    pub prepared_statements: Option<Limit>,
    /// The server's own file descriptors.
    pub open_files: Option<Limit>,
    /// How many descriptors a client takes in the load generator.
    pub files_per_client: u64,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Limit {
    /// What the user would raise.
    pub setting: &'static str,
    pub value: u64,
    /// What is left for DB Dyno.
    pub free: u64,
}

#[async_trait]
pub trait Engine: Tunable + Operable {
    /// As the store spells it.
    fn id(&self) -> &'static str;
    fn name(&self) -> &'static str;
    fn wire(&self) -> Wire;
    fn dialect(&self) -> Dialect;
    /// The version, if `banner` is this engine's.
    fn recognise(&self, banner: &str) -> Option<String>;
    fn classify(&self, code: &str) -> (Recovery, ProblemCode);

    async fn is_encrypted(&self, connection: &mut Connection) -> Result<Option<bool>, DbError>;
    async fn data_directory(
        &self,
        connection: &mut Connection,
        address: &Address,
    ) -> Result<Option<String>, DbError>;
    async fn limits(&self, connection: &mut Connection) -> Result<Limits, DbError>;
    /// Fails if this user could not create, fill and drop tables. Changes nothing.
    async fn check_privileges(
        &self,
        connection: &mut Connection,
        address: &Address,
    ) -> Result<(), DbError>;
    /// What an unqualified table name can reach.
    async fn relations(&self, connection: &mut Connection) -> Result<Vec<Relation>, DbError>;

    /// The table's columns, indexes and storage as the catalogue has them now, in any stable form.
    async fn shape_of(&self, connection: &mut Connection, table: &str) -> Result<String, DbError>;
    /// The same for one server, by whatever address it is reached.
    async fn identity(
        &self,
        connection: &mut Connection,
        address: &Address,
    ) -> Result<Option<String>, DbError>;

    /// Those of [`crate::TableOptions::NAMES`] that it has.
    fn table_options(&self) -> &'static [&'static str];
    /// Why the engine cannot hold this table.
    fn objection_to(&self, table: &Table) -> Option<String> {
        table
            .objection_to_storage_engine(self.name())
            .or_else(|| table.objection_to_local_indexes(self.name()))
    }
    /// Creates the table and marks it as ours, both or neither.
    fn create_table(&self, table: &Table) -> String;
    /// What follows the rows: indexes, the next generated key, and last the statistics.
    fn finish_table(&self, table: &Table, rows: u64) -> Vec<String>;
    /// Whether several connections can load at once.
    fn loads_in_parallel(&self) -> bool {
        true
    }
    /// `alone` promises that the table is empty and that no other connection is loading it.
    async fn load(
        &self,
        connection: &mut Connection,
        table: &Table,
        source: &mut dyn RowSource,
        alone: bool,
    ) -> Result<(), DbError>;
    /// Writes out what a load left pending, so that the first run does not pay for it.
    async fn settle(&self, _connection: &mut Connection) -> Result<(), DbError> {
        Ok(())
    }

    /// The statement that limits the time of a connection's queries, if that takes one.
    fn time_limit(&self, limit: Duration) -> Option<String>;
    /// Readies a new connection, and returns the server's id for it.
    async fn greet(&self, connection: &mut Connection) -> Result<Option<u64>, DbError>;
    /// Ends connections of ours that were dropped in mid-statement.
    async fn terminate(&self, connection: &mut Connection, ids: &[u64]) -> Result<(), DbError>;
}

impl Relation {
    pub(crate) fn from_name_and_comment(row: crate::TextRow) -> Self {
        let [name, comment] = crate::texts(row);
        Self { ours: comment == Table::mark(&name), name }
    }
}
