//! SQLite, embedded in DB Dyno's own process.

mod knobs;

use std::{path::Path, time::Duration};

use async_trait::async_trait;
use dbdyno_model::{Address, ProblemCode, Wire};

use crate::{
    Connection, DbError, Dialect, Engine, Key, Limits, Operable, Recovery, Relation, RowSource,
    Table, table::TypeNames,
};

/// Only a key that is spelled INTEGER orders the table itself. Any other gets an index beside it.
const TYPE_NAMES: TypeNames = TypeNames {
    big_integer: "INTEGER",
    serial: "INTEGER",
    big_serial: "INTEGER",
    timestamp: "TIMESTAMP",
};

pub(super) struct Sqlite;

impl Operable for Sqlite {}

#[async_trait]
impl Engine for Sqlite {
    fn id(&self) -> &'static str {
        "sqlite"
    }

    fn name(&self) -> &'static str {
        "SQLite"
    }

    fn wire(&self) -> Wire {
        Wire::Sqlite
    }

    fn dialect(&self) -> Dialect {
        Dialect::Sqlite
    }

    fn recognise(&self, banner: &str) -> Option<String> {
        banner.strip_prefix("SQLite ").map(str::to_owned)
    }

    fn classify(&self, code: &str) -> (Recovery, ProblemCode) {
        // The low byte of an extended result code is the primary code.
        match code.parse::<u32>().map(|code| (code & 0xff, code)) {
            // BUSY, LOCKED, PROTOCOL, and CONSTRAINT_PRIMARYKEY.
            Ok((5 | 6 | 15, _) | (_, 1555)) => (Recovery::Retry, ProblemCode::Busy),
            Ok((13, _)) => (Recovery::Abort, ProblemCode::DiskFull),
            Ok((3 | 8 | 14, _)) => (Recovery::Abort, ProblemCode::Permission),
            _ => (Recovery::Abort, ProblemCode::Database),
        }
    }

    async fn is_encrypted(&self, _: &mut Connection) -> Result<Option<bool>, DbError> {
        Ok(None)
    }

    async fn data_directory(
        &self,
        _: &mut Connection,
        address: &Address,
    ) -> Result<Option<String>, DbError> {
        Ok(Path::new(&address.database).parent().map(|folder| folder.display().to_string()))
    }

    async fn limits(&self, _: &mut Connection) -> Result<Limits, DbError> {
        // The database and its journal.
        Ok(Limits { files_per_client: 2, ..Limits::default() })
    }

    async fn check_privileges(&self, _: &mut Connection, address: &Address) -> Result<(), DbError> {
        // Opening the file itself to try it would drop this process's SQLite locks on closing.
        let path = Path::new(&address.database);
        let reason = if path.metadata().is_ok_and(|file| file.permissions().readonly()) {
            "the file is read-only".to_owned()
        } else if let Some(Err(error)) = path.parent().map(tempfile::tempfile_in) {
            format!("its folder cannot take a journal file: {}", error.kind())
        } else {
            return Ok(());
        };
        Err(DbError::refusal(ProblemCode::Permission, reason))
    }

    async fn relations(&self, connection: &mut Connection) -> Result<Vec<Relation>, DbError> {
        let rows = connection.query("SELECT lower(name), sql FROM sqlite_schema").await?;
        let relation = |mut row: crate::TextRow| {
            let sql = row.pop().flatten().unwrap_or_default();
            let name = row.pop().flatten().unwrap_or_default();
            Relation {
                ours: sql.starts_with("CREATE TABLE") && sql.contains(&Table::mark(&name)),
                name,
            }
        };
        Ok(rows.into_iter().map(relation).collect())
    }

    async fn shape_of(&self, connection: &mut Connection, table: &str) -> Result<String, DbError> {
        let sql = format!(
            "SELECT group_concat(sql ORDER BY name) FROM sqlite_schema WHERE tbl_name = '{table}'"
        );
        Ok(connection.query_value(sql).await?.unwrap_or_default())
    }

    async fn identity(
        &self,
        _: &mut Connection,
        address: &Address,
    ) -> Result<Option<String>, DbError> {
        let path = Path::new(&address.database);
        let not_yet_created = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
        Ok(path.canonicalize().ok().or_else(not_yet_created).map(|path| path.display().to_string()))
    }

    fn table_options(&self) -> &'static [&'static str] {
        &[]
    }

    fn objection_to(&self, table: &Table) -> Option<String> {
        (table.serial_column().is_some() && matches!(table.key, Key::Plain(_)))
            .then(|| "SQLite generates ids only for a primary key.".into())
            .or_else(|| table.objection_to_storage_engine(self.name()))
            .or_else(|| table.objection_to_local_indexes(self.name()))
    }

    fn create_table(&self, table: &Table) -> String {
        let key = match &table.key {
            Key::Primary(columns) => format!(", PRIMARY KEY ({columns})"),
            Key::Plain(_) | Key::None => String::new(),
        };
        // SQLite has no table comments, but it keeps the statement's text.
        let (mark, columns) = (Table::mark(&table.name), table.column_definitions(&TYPE_NAMES));
        format!("CREATE TABLE {} (/* {mark} */ {columns}{key})", table.name)
    }

    fn finish_table(&self, table: &Table, _rows: u64) -> Vec<String> {
        let key = match &table.key {
            Key::Plain(index) => Some(index),
            Key::Primary(_) | Key::None => None,
        };
        let indexes = key.into_iter().chain(&table.indexes).map(|index| table.create_index(index));
        indexes.chain([format!("ANALYZE {}", table.name)]).collect()
    }

    fn loads_in_parallel(&self) -> bool {
        false
    }

    async fn load(
        &self,
        connection: &mut Connection,
        table: &Table,
        source: &mut dyn RowSource,
        _alone: bool,
    ) -> Result<(), DbError> {
        connection.run("BEGIN IMMEDIATE").await?;
        connection.insert_batches(table, source).await?;
        connection.run("COMMIT").await.map(drop)
    }

    async fn settle(&self, connection: &mut Connection) -> Result<(), DbError> {
        connection.run("PRAGMA wal_checkpoint(TRUNCATE)").await.map(drop)
    }

    /// The connection's own progress handler sees to it.
    fn time_limit(&self, _: Duration) -> Option<String> {
        None
    }

    async fn greet(&self, _: &mut Connection) -> Result<Option<u64>, DbError> {
        Ok(None)
    }

    /// A dropped connection has already interrupted itself.
    async fn terminate(&self, _: &mut Connection, _: &[u64]) -> Result<(), DbError> {
        Ok(())
    }
}
