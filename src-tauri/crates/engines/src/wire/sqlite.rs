use std::{
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use dbdyno_model::{Address, Problem, ProblemCode, Result};
use sqlx::{ConnectOptions, SqliteConnection, sqlite::SqliteConnectOptions};

use super::Socket;
use crate::time_limit::TimeLimit;

/// A wait for a lock cannot be interrupted, so it must end well within the 2 s that Stop may take.
const BUSY_TIMEOUT: Duration = Duration::from_secs(1);
const STEPS_BETWEEN_INTERRUPT_CHECKS: i32 = 10_000;

pub(super) fn options(address: &Address, may_create: bool) -> Result<SqliteConnectOptions> {
    let path = Path::new(&address.database);
    if let Some(folder) = path.parent().filter(|folder| !folder.is_dir()) {
        let message = format!("The folder {} does not exist.", folder.display());
        return Err(Problem::new(ProblemCode::NotFound, message)
            .advise("Create it, or choose another file."));
    }
    let options = SqliteConnectOptions::new()
        .busy_timeout(BUSY_TIMEOUT)
        .statement_cache_capacity(super::STATEMENT_CACHE)
        // The default of 50 would park the connection's thread in the middle of a range read.
        .row_buffer_size(1024)
        .disable_statement_logging();
    Ok(if may_create || path.exists() {
        options.filename(path).create_if_missing(may_create)
    } else {
        options.filename(":memory:")
    })
}

pub(super) async fn connect(options: &SqliteConnectOptions) -> sqlx::Result<Socket> {
    let mut connection = options.connect().await?;
    let interrupted = Arc::new(AtomicBool::new(false));
    interrupt(&mut connection, &interrupted, None).await?;
    Ok(Socket::Sqlite(connection, interrupted))
}

/// Has a statement end when the flag is raised, or its time is spent.
pub(crate) async fn interrupt(
    connection: &mut SqliteConnection,
    flag: &Arc<AtomicBool>,
    limit: Option<TimeLimit>,
) -> sqlx::Result<()> {
    let flag = Arc::clone(flag);
    let go_on =
        move || !flag.load(Ordering::Relaxed) && !limit.as_ref().is_some_and(TimeLimit::is_spent);
    connection.lock_handle().await?.set_progress_handler(STEPS_BETWEEN_INTERRUPT_CHECKS, go_on);
    Ok(())
}
