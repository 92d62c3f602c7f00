//! Opens the store. Nothing is written to it until it has been looked at and found sound.

mod backup;
mod inspection;
mod schema;

use std::{fs, path::Path, time::Duration};

use dbdyno_model::{Problem, ProblemCode, Result};
use sqlx::{
    ConnectOptions, Connection, SqliteConnection,
    sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous},
};

use crate::{FILE_NAME, MIGRATIONS, Store, error::Explain, lock};
pub(crate) use backup::BACKUPS;

/// With it, what is left of a damaged store can be listed and exported.
pub(crate) const READ_ONLY: &str = "DBDYNO_READ_ONLY";

impl Store {
    /// Makes the store if there is none, and migrates an older one after copying it to `backups/`.
    pub async fn open(folder: &Path) -> Result<Self> {
        // Neither the switch to WAL nor sqlx's migrator is safe against a second process.
        let _opening = lock::wait(folder, "store").await?;
        if std::env::var_os(READ_ONLY).is_some_and(|value| !value.is_empty() && value != "0") {
            return Self::open_to_salvage(folder).await;
        }
        let store = Self::lazy(folder, for_writing(&folder.join(FILE_NAME)));
        if !store.is_there()? {
            store.create().await?;
        }
        let mut reader = for_reading(folder).connect().await.explain(&store)?;
        let opened = store.bring_up_to_date(&mut reader).await;
        let _ = reader.close().await;
        opened.map(|()| store)
    }

    async fn open_to_salvage(folder: &Path) -> Result<Self> {
        // The pragma lets SQLite read a file that is shorter than its header says.
        let options = options(&folder.join(FILE_NAME)).pragma("writable_schema", "ON");
        let store = Self::lazy(folder, options.read_only(true));
        store.is_there()?;
        let mut reader = store.pool.acquire().await.explain(&store)?;
        if store.schema_version(&mut reader).await? < MIGRATIONS.len() {
            let message = format!(
                "The store {} is an older DB Dyno's, and {READ_ONLY} forbids upgrading it.",
                store.path().display()
            );
            return Err(Problem::new(ProblemCode::Unsupported, message)
                .advise("Read it with the version that wrote it."));
        }
        Ok(store)
    }

    fn lazy(folder: &Path, options: SqliteConnectOptions) -> Self {
        let pool = SqlitePoolOptions::new().max_connections(4).test_before_acquire(false);
        Self { pool: pool.connect_lazy_with(options), folder: folder.into() }
    }

    /// Under another name until it is whole, so that an empty file is always a damaged one.
    async fn create(&self) -> Result<()> {
        let draft = self.folder.join(format!("{FILE_NAME}.new"));
        for suffix in ["", "-journal", "-wal", "-shm"] {
            let _ = fs::remove_file(self.folder.join(format!("{FILE_NAME}.new{suffix}")));
        }
        // With no journal file, all that was written is in the one file that is renamed.
        let options = options(&draft).journal_mode(SqliteJournalMode::Memory);
        let mut connection = options.create_if_missing(true).connect().await.explain(self)?;
        self.migrate(&mut connection).await?;
        connection.close().await.explain(self)?;
        fs::rename(&draft, self.path())
            .map_err(|error| Problem::io(format_args!("write {}", self.path().display()), &error))
    }

    async fn bring_up_to_date(&self, reader: &mut SqliteConnection) -> Result<()> {
        let version = self.schema_version(reader).await?;
        let is_behind = version < MIGRATIONS.len();
        if is_behind || self.deserves_a_check(reader).await? {
            self.check_pages(reader).await.map_err(|problem| match problem.code {
                ProblemCode::Damaged if is_behind => problem.advise(
                    "It was left as it is. It cannot be upgraded, so export its sessions with the \
                     version that wrote it, or put a backup in its place.",
                ),
                _ => problem,
            })?;
        }
        let backup = if is_behind { Some(self.back_up(reader, version).await?) } else { None };
        let opening = async {
            let mut writer = self.pool.acquire().await.explain(self)?;
            if is_behind { self.migrate(&mut writer).await } else { Ok(()) }
        };
        // The store is then as it was, and each further attempt would add a copy.
        opening.await.inspect_err(|_| backup.iter().for_each(|copy| _ = fs::remove_file(copy)))
    }
}

fn options(path: &Path) -> SqliteConnectOptions {
    SqliteConnectOptions::new()
        .filename(path)
        .busy_timeout(Duration::from_secs(20))
        .disable_statement_logging()
}

/// Unlike a writer, it does not fold the write-ahead log into the file as it closes.
fn for_reading(folder: &Path) -> SqliteConnectOptions {
    // A switch to WAL that was cut off must be rolled back before anything can be read.
    let is_half_written = folder.join(format!("{FILE_NAME}-journal")).exists();
    options(&folder.join(FILE_NAME)).read_only(!is_half_written)
}

fn for_writing(path: &Path) -> SqliteConnectOptions {
    options(path)
        .journal_mode(SqliteJournalMode::Wal)
        // Safe against a killed process, and it adds no fsync to a disk that is being measured.
        .synchronous(SqliteSynchronous::Normal)
        // In KiB. A long run would fill each connection's 2 MB with ticks that it never reads again.
        .pragma("cache_size", "-256")
}
