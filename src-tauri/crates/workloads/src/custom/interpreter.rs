//! Runs scripts on a connection, for one client.

use std::{
    collections::{HashMap, hash_map::Entry},
    sync::Arc,
    time::{Duration, Instant},
};

use dbdyno_engines::{
    self as engines, Connection, DbError, Dialect, Recovery, ResultSet, Verbatim,
};
use dbdyno_model::{ProblemCode, TrialStep};

use super::{
    functions::Scope,
    rendering::{self, Holes},
    scripts::{Routine, Scripts},
    statement::Sql,
    steps::{Action, Capture, Step},
    trial,
    value::{Fault, Value},
};
use crate::{client::Line, random::Random};

pub(super) struct Interpreter {
    scripts: Arc<Scripts>,
    pub scope: Scope,
    /// By the address of the step.
    prepared: HashMap<usize, (Verbatim, Holes)>,
    /// Kept in a trial, which also skips the pauses.
    pub transcript: Option<Vec<TrialStep>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum OnError {
    Stop,
    /// The first error is returned at the end.
    GoOn,
}

impl Interpreter {
    pub fn new(scripts: Arc<Scripts>, client: u32, random: Random) -> Self {
        let scope = scripts.scope(client, random);
        Self { scripts, scope, prepared: HashMap::new(), transcript: None }
    }

    /// Outside a run, where nothing else would roll back after an error.
    pub async fn run_alone(
        &mut self,
        routine: &Routine,
        serial: i64,
        connection: &mut Connection,
        on_error: OnError,
    ) -> Result<(), DbError> {
        let mut db = Line { connection, queries: &mut 0, in_transaction: &mut false };
        let outcome = self.run(routine, serial, &mut db, on_error).await;
        if *db.in_transaction {
            // The error that left it open is the one to tell.
            let _ = db.connection.run("ROLLBACK").await;
        }
        outcome
    }

    /// An error names its line. It may leave a transaction open, as `db` then says.
    pub async fn run(
        &mut self,
        routine: &Routine,
        serial: i64,
        db: &mut Line<'_>,
        on_error: OnError,
    ) -> Result<(), DbError> {
        for (slot, draw) in &routine.parameters {
            let value = draw.draw(&mut self.scope, &self.scripts.names, serial).map_err(refusal)?;
            self.scope.values[*slot] = Some(value);
        }
        let (mut next, mut outcome, sent_before) = (0, Ok(()), *db.queries);
        while let Some(step) = routine.steps.get(next) {
            next += 1;
            match self.take(step, routine.prepared, db).await {
                Ok(jump) => next = jump.unwrap_or(next),
                Err(error) => {
                    // Past a test that failed, a branch would run that was not chosen.
                    let may_go_on = on_error == OnError::GoOn
                        && matches!(step.action, Action::Send(..))
                        && error.recovery != Recovery::Reconnect;
                    outcome = outcome.and(Err(located(error, step, routine)));
                    if !may_go_on {
                        break;
                    }
                }
            }
        }
        if *db.queries == sent_before {
            // A pass that never waits would keep the thread from its other clients and its ticks.
            tokio::task::yield_now().await;
        }
        if outcome.is_ok() && *db.in_transaction {
            return Err(refusal(format!(
                "{} ends inside a transaction, with no COMMIT",
                routine.title
            )));
        }
        outcome
    }

    /// Returns the step to jump to, if any.
    async fn take(
        &mut self,
        step: &Step,
        prepared: bool,
        db: &mut Line<'_>,
    ) -> Result<Option<usize>, DbError> {
        let mut evaluate =
            |formula| self.scope.evaluate(formula, &self.scripts.names).map_err(refusal);
        match &step.action {
            Action::Set(slot, formula) => self.scope.values[*slot] = Some(evaluate(formula)?),
            Action::Jump(to) => return Ok(Some(*to)),
            Action::JumpUnless(test, to) => return Ok((!evaluate(test)?.is_true()).then_some(*to)),
            Action::Sleep { amount, unit_microseconds } => {
                let amount = evaluate(amount)?.integer().map_err(refusal)?.max(0).unsigned_abs();
                let pause = Duration::from_micros(amount.saturating_mul(*unit_microseconds));
                match &mut self.transcript {
                    Some(transcript) => transcript.push(trial::pause(step.line, pause)),
                    None if pause.is_zero() => {}
                    None => tokio::time::sleep(pause).await,
                }
            }
            Action::Send(sql, capture) => {
                let sets = self.send(step, sql, prepared, capture.is_some(), db).await?;
                if let Some(capture) = capture {
                    self.keep(capture, sql, sets).map_err(refusal)?;
                }
            }
        }
        Ok(None)
    }

    async fn send(
        &mut self,
        step: &Step,
        sql: &Sql,
        prepared: bool,
        captures: bool,
        db: &mut Line<'_>,
    ) -> Result<Vec<ResultSet>, DbError> {
        let Self { scripts, scope, transcript, .. } = self;
        let (names, dialect) = (&scripts.names, scripts.dialect);
        let read = captures || transcript.is_some();
        let mut note = |text: &str, values| {
            let transcript = transcript.as_mut()?;
            transcript.push(trial::statement(step.line, text, values));
            Some(Instant::now())
        };
        // Its BEGIN may succeed and a later part fail.
        *db.in_transaction |= sql.is_compound && sql.opens_transaction;
        // MySQL refuses to prepare BEGIN.
        let is_plain = !prepared || (dialect == Dialect::MySql && sql.leaves_open.is_some());
        let (began, result) = if is_plain {
            let text = rendering::plain(sql, scope, names, dialect).map_err(refusal)?;
            (note(&text, Vec::new()), db.connection.run_verbatim(text, read).await)
        } else {
            // On first use, as pgbench does: an earlier statement may have made its table.
            let (statement, holes) = match self.prepared.entry(std::ptr::from_ref(step).addr()) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(place) => {
                    let (pieces, holes) =
                        rendering::template(sql, scope, names).map_err(refusal)?;
                    let preparing = db.connection.prepare_verbatim(&pieces).await;
                    if preparing.is_err() {
                        note(&pieces.join("?"), Vec::new());
                    }
                    place.insert((preparing?, holes))
                }
            };
            let values =
                holes.iter().map(|slot| scope.values[*slot].as_ref().unwrap_or(&Value::Null));
            let params: Vec<_> = values.clone().map(|it| rendering::param(it, dialect)).collect();
            let shown = values.filter(|_| read).map(|it| rendering::literal(it, dialect)).collect();
            let began = note(statement.sql(), shown);
            (began, db.connection.execute_verbatim(statement, &params, read).await)
        };
        let sets = result?;
        if let Some((noted, began)) = transcript.as_mut().and_then(|it| it.last_mut()).zip(began) {
            trial::complete(noted, began.elapsed(), &sql.verb, &sets);
        }
        *db.queries += 1;
        *db.in_transaction = sql.leaves_open.unwrap_or(*db.in_transaction);
        Ok(sets)
    }

    fn keep(
        &mut self,
        capture: &Capture,
        sql: &Sql,
        mut sets: Vec<ResultSet>,
    ) -> Result<(), Fault> {
        if capture.needs_one_row {
            // MySQL follows a procedure's rows with a result of its own.
            let set = if sql.is_compound { sets.pop() } else { sets.into_iter().next() };
            let set = set.unwrap_or_default();
            if set.returned != 1 {
                return Err(format!("\\gset needs one row, and got {}", set.returned));
            }
            sets = vec![set];
        }
        for (column, value) in
            sets.into_iter().flat_map(|set| set.columns.into_iter().zip(set.last_row))
        {
            let Some(slot) = self.scripts.names.find(&format!("{}{column}", capture.prefix)) else {
                continue;
            };
            self.scope.values[slot] = Some(match value {
                None => return Err(format!("the column {column} cannot be read; cast it to text")),
                Some(engines::Value::Null) => Value::Null,
                Some(engines::Value::Integer(number)) => Value::Integer(number),
                Some(engines::Value::Float(number)) => Value::Double(number),
                Some(engines::Value::Text(text)) => Value::Bare(text.into()),
            });
        }
        Ok(())
    }
}

fn refusal(fault: Fault) -> DbError {
    DbError::refusal(ProblemCode::InvalidInput, fault)
}

fn located(mut error: DbError, step: &Step, routine: &Routine) -> DbError {
    // A retry draws the same values, so it would collide again.
    if error.is_duplicate_key() {
        error.recovery = Recovery::GiveUp;
    }
    if error.recovery != Recovery::Reconnect {
        error.message = format!("line {} of {}: {}", step.line, routine.title, error.message);
    }
    error
}
