//! One connection, with no pool in between.

use std::{sync::Arc, time::Duration};

use dbdyno_model::ProblemCode;
use futures_util::TryStreamExt;
use sqlx::{
    Arguments, AssertSqlSafe, Column as _, Connection as _, Database, Either, Encode, Executor,
    Row, SqlSafeStr, SqlStr, Type, postgres::PgTypeInfo,
};

use crate::{
    DbError, Engine, Host, Param, ParamType, Recovery, Statement, Value,
    in_flight::InFlight,
    time_limit::TimeLimit,
    value::Readable,
    wire::{self, Socket},
};

/// A row of an administrative query. NULL is `None`.
pub type TextRow = Vec<Option<String>>;

/// The first values of a row. NULL, and whatever is missing, is empty.
pub(crate) fn texts<const N: usize>(row: TextRow) -> [String; N] {
    let mut values = row.into_iter();
    std::array::from_fn(|_| values.next().flatten().unwrap_or_default())
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Fetched {
    /// Empty when there is no row.
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Value>>,
}

pub struct Connection {
    socket: Socket,
    /// Holds each plain-text statement in turn.
    text: Arc<String>,
    time_limit: Option<TimeLimit>,
    pub(crate) engine: &'static dyn Engine,
    pub(crate) in_flight: InFlight,
    pub(crate) host: Option<Arc<dyn Host>>,
    /// Only in one that is [`Self::recording`].
    transcript: Option<Vec<String>>,
    preface: Option<Preface>,
}

/// Runs the same code on whichever sqlx connection is inside, and converts its error.
macro_rules! on_socket {
    ($connection:expr, $socket:ident => $body:expr) => {{
        $connection.start();
        let result = match &mut $connection.socket {
            Socket::Postgres($socket) => async { $body }.await,
            Socket::MySql($socket) => async { $body }.await,
            Socket::Sqlite($socket, _) => async { $body }.await,
            Socket::Void => Ok(Default::default()),
        };
        $connection.finish(result)
    }};
}

mod bulk;
mod chunks;
mod preface;
mod transcript;
mod verbatim;
pub(crate) use preface::{NOT_PREPARED, Preface};
pub use verbatim::{ResultSet, Verbatim};

impl Connection {
    pub(crate) fn new(socket: Socket, engine: &'static dyn Engine) -> Self {
        let interrupt = match &socket {
            Socket::Sqlite(_, flag) => Some(Arc::clone(flag)),
            _ => None,
        };
        Self {
            socket,
            text: Arc::default(),
            time_limit: None,
            engine,
            in_flight: InFlight::new(interrupt),
            host: None,
            transcript: None,
            preface: None,
        }
    }

    /// It answers every statement at once, with no row.
    pub fn void(engine: &'static dyn Engine) -> Self {
        Self::new(Socket::Void, engine)
    }

    pub fn engine(&self) -> &'static dyn Engine {
        self.engine
    }

    pub fn host(&self) -> Result<Arc<dyn Host>, DbError> {
        let none = || DbError::refusal(ProblemCode::Unsupported, "only SQL reaches it from here");
        self.host.clone().ok_or_else(none)
    }

    /// Does the preparing now, so that no measured transaction pays for it.
    pub async fn prepare(&mut self, statement: &Statement) -> Result<(), DbError> {
        if !statement.is_prepared() {
            return Ok(());
        }
        self.may_prepare()?;
        let Socket::Postgres(socket) = &mut self.socket else {
            return on_socket!(self, socket => socket.prepare(statement.sql()).await.map(drop));
        };
        // The types that sysbench declares, so that the planner sees the same statement.
        let declare = |kind: &ParamType| match kind {
            ParamType::Integer => <i64 as Type<sqlx::Postgres>>::type_info(),
            ParamType::Float => <f64 as Type<sqlx::Postgres>>::type_info(),
            ParamType::Text => PgTypeInfo::with_name("varchar"),
        };
        let types: Vec<_> = statement.types.iter().map(declare).collect();
        let result = socket.prepare_with(statement.sql(), &types).await.map(drop);
        self.finish(result)
    }

    /// Receives every row, and returns how many were returned or matched. Of a query's rows it
    /// may count only the first.
    pub fn execute<'a>(
        &'a mut self,
        statement: &Statement,
        params: &'a [Param<'_>],
    ) -> impl Future<Output = Result<u64, DbError>> + 'a {
        let sql = statement.text(params, &mut self.text);
        self.send(sql, statement.is_prepared().then_some(params), statement.may_write)
    }

    pub async fn fetch(
        &mut self,
        statement: &Statement,
        params: &[Param<'_>],
    ) -> Result<Vec<Vec<Value>>, DbError> {
        Ok(self.read(statement, params, false).await?.rows)
    }

    pub async fn fetch_named(
        &mut self,
        statement: &Statement,
        params: &[Param<'_>],
    ) -> Result<Fetched, DbError> {
        self.read(statement, params, true).await
    }

    async fn read(
        &mut self,
        statement: &Statement,
        params: &[Param<'_>],
        named: bool,
    ) -> Result<Fetched, DbError> {
        let sql = statement.text(params, &mut self.text);
        let sql = self.prefaced(sql);
        let params = statement.is_prepared().then_some(params);
        self.note(sql.as_str());
        on_socket!(self, socket => {
            let arguments = params.map(|params| bind(socket, params)).transpose()?;
            let mut results = socket.fetch_many((sql, arguments));
            let mut fetched = Fetched::default();
            while let Some(item) = results.try_next().await? {
                let Either::Right(row) = item else { continue };
                if named && fetched.rows.is_empty() {
                    fetched.columns = row.columns().iter().map(|it| it.name().into()).collect();
                }
                let values = (0..row.len()).map(|index| row.value(index));
                fetched.rows.push(values.collect::<sqlx::Result<_>>()?);
            }
            Ok(fetched)
        })
    }

    /// From now on the server cancels a query that takes longer, with [`DbError::TIMEOUT`].
    pub async fn limit_time(&mut self, limit: Duration) -> Result<(), DbError> {
        let watch = TimeLimit::new(limit);
        match (self.engine.time_limit(limit), &mut self.preface) {
            (sql, Some(preface)) => preface.of_queries = sql,
            (Some(sql), None) => self.run(sql).await.map(drop)?,
            (None, None) => {}
        }
        if let Socket::Sqlite(socket, interrupted) = &mut self.socket {
            let result = wire::interrupt_sqlite(socket, interrupted, Some(watch.clone())).await;
            self.finish(result)?;
        }
        self.time_limit = Some(watch);
        Ok(())
    }

    /// Sends plain text, which may hold several statements.
    pub async fn run(&mut self, sql: impl Into<String>) -> Result<u64, DbError> {
        self.send(AssertSqlSafe(sql.into()).into_sql_str(), None, true).await
    }

    async fn send(
        &mut self,
        sql: SqlStr,
        params: Option<&[Param<'_>]>,
        needs_count: bool,
    ) -> Result<u64, DbError> {
        if matches!(self.socket, Socket::Void) {
            self.note(sql.as_str());
            // As a reply would, this gives the other clients their turn.
            tokio::task::yield_now().await;
        }
        let sql = self.prefaced(sql);
        // On PostgreSQL's wire alone `fetch_optional` receives every row too, through one stream less.
        if !needs_count && matches!(self.socket, Socket::Postgres(_)) {
            return on_socket!(self, socket => {
                let arguments = params.map(|params| bind(socket, params)).transpose()?;
                Ok(socket.fetch_optional((sql, arguments)).await?.is_some().into())
            });
        }
        // SQLite repeats the last write's count after a statement that wrote nothing.
        let reads = matches!(self.socket, Socket::Sqlite(..)) && sql.as_str().starts_with("SELECT");
        on_socket!(self, socket => {
            let arguments = params.map(|params| bind(socket, params)).transpose()?;
            let mut results = socket.fetch_many((sql, arguments));
            let (mut returned, mut matched) = (0, 0);
            while let Some(item) = results.try_next().await? {
                match item {
                    Either::Left(done) if !reads => matched += done.rows_affected(),
                    Either::Left(_) => {}
                    Either::Right(_) => returned += 1,
                }
            }
            Ok(matched.max(returned))
        })
    }

    /// Sends plain text and reads each value as text, whatever type or collation it claims.
    pub async fn query(&mut self, sql: impl Into<String>) -> Result<Vec<TextRow>, DbError> {
        let sql: String = sql.into();
        if self.note(&sql) {
            return Ok(transcript::answer_to(&sql));
        }
        let sql = self.prefaced(AssertSqlSafe(sql).into_sql_str());
        on_socket!(self, socket => {
            let mut rows = Vec::new();
            for row in socket.fetch_all(sql).await? {
                let values = (0..row.len()).map(|index| row.try_get_unchecked(index));
                rows.push(values.collect::<sqlx::Result<TextRow>>()?);
            }
            Ok(rows)
        })
    }

    /// The first value of the first row.
    pub async fn query_value(&mut self, sql: impl Into<String>) -> Result<Option<String>, DbError> {
        let row = self.query(sql).await?.into_iter().next();
        Ok(row.and_then(|row| row.into_iter().next()).flatten())
    }

    /// The first row as numbers. NULL and anything else is `None`.
    pub async fn query_numbers<const N: usize>(
        &mut self,
        sql: impl Into<String>,
    ) -> Result<[Option<i64>; N], DbError> {
        let row = self.query(sql).await?.into_iter().next().unwrap_or_default();
        Ok(std::array::from_fn(|index| row.get(index)?.as_ref()?.parse().ok()))
    }

    /// Says goodbye, so that the server logs no aborted connection and frees the slot at once.
    pub async fn close(self) {
        // There is nothing to do about a goodbye that fails.
        let _ = match self.socket {
            Socket::Postgres(socket) => socket.close().await,
            Socket::MySql(socket) => socket.close().await,
            Socket::Sqlite(socket, _) => socket.close().await,
            Socket::Void => Ok(()),
        };
    }

    /// What [`Engine::terminate`] knows it by.
    pub fn server_id(&self) -> Option<u64> {
        self.in_flight.server_id()
    }

    fn start(&mut self) {
        self.in_flight.busy = true;
        self.time_limit.iter().for_each(TimeLimit::restart);
    }

    fn finish<T>(&mut self, result: sqlx::Result<T>) -> Result<T, DbError> {
        self.in_flight.busy = false;
        result.map_err(|error| match DbError::new(error, self.engine) {
            error
                if error.recovery != Recovery::Reconnect
                    && self.time_limit.as_ref().is_some_and(TimeLimit::is_spent) =>
            {
                DbError { recovery: Recovery::GiveUp, code: DbError::TIMEOUT.into(), ..error }
            }
            error => error,
        })
    }
}

/// The connection is passed only to name its database.
fn bind<C>(_: &C, params: &[Param<'_>]) -> sqlx::Result<<C::Database as Database>::Arguments>
where
    C: sqlx::Connection,
    for<'a> i64: Encode<'a, C::Database> + Type<C::Database>,
    for<'a> f64: Encode<'a, C::Database> + Type<C::Database>,
    for<'a> &'a str: Encode<'a, C::Database> + Type<C::Database>,
    for<'a> Option<&'a str>: Encode<'a, C::Database>,
{
    let mut arguments = <C::Database as Database>::Arguments::default();
    arguments.reserve(params.len(), params.len() * 12);
    for param in params {
        match *param {
            Param::Integer(value) => arguments.add(value),
            Param::Float(value) => arguments.add(value),
            Param::Text(text) => arguments.add(text),
            Param::Null => arguments.add(None::<&str>),
        }
        .map_err(sqlx::Error::Encode)?;
    }
    Ok(arguments)
}
