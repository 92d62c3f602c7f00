//! Runs the set-up, each transaction once and the clean-up, and keeps a transcript.

use std::{future::pending, pin::pin, sync::Arc, time::Duration};

use dbdyno_engines::{Connection, DbError, Endpoint, ResultSet, Value};
use dbdyno_model::{ProblemCode, Result, TrialPart, TrialStep, WorkloadSpec};

use super::{
    Own,
    interpreter::{Interpreter, OnError},
    scripts::Routine,
};
use crate::{Workload, describe_kind, options::Options, random::seeded};

/// For each part. Someone is waiting, and the window has no way to stop it.
const PATIENCE: Duration = Duration::from_secs(60);
const LONGEST_VALUE: usize = 200;

/// As in a run, the set-up, the transactions and the clean-up each have their own connection.
/// When `stop` comes, only the clean-up still runs.
pub async fn try_once(
    spec: &WorkloadSpec,
    endpoint: &Endpoint,
    seed: u64,
    stop: impl Future<Output = ()>,
) -> Result<Vec<TrialPart>> {
    let own =
        Own::new(Options::new(describe_kind(&spec.kind)?, spec.options.clone(), spec.sql.clone()))?;
    let scripts = own.scripts(endpoint.engine().dialect())?;
    let client = || Client {
        endpoint,
        connection: None,
        interpreter: Interpreter::new(Arc::clone(&scripts), 0, seeded(seed, &[])),
        was_cut_short: false,
    };
    let (mut parts, mut stop) = (Vec::new(), pin!(stop));

    if !scripts.setup.steps.is_empty() {
        let mut client = client();
        let (steps, error) = client.play(&scripts.setup, 0, OnError::Stop, &mut stop).await;
        let problem = error.map(|error| own.explain_setup(&error));
        parts.push(TrialPart { title: "Set-up".into(), steps, problem });
        client.close().await;
    }
    if parts.iter().all(|setup| setup.problem.is_none()) {
        let mut client = client();
        for ((routine, given), serial) in
            scripts.transactions.iter().zip(&own.sql.transactions).zip(0..)
        {
            let (steps, error) = client.play(routine, serial, OnError::Stop, &mut stop).await;
            let problem = error.map(|error| error.explain("finish"));
            parts.push(TrialPart { title: given.name.clone(), steps, problem });
            if client.was_cut_short {
                break;
            }
        }
        client.close().await;
    }
    if own.needs_cleaning_up() {
        let mut client = client();
        let (steps, error) = client.play(&scripts.cleanup, 0, OnError::GoOn, pending()).await;
        let problem = error.map(|error| error.explain("clean up"));
        parts.push(TrialPart { title: "Clean-up".into(), steps, problem });
        client.close().await;
    }
    Ok(parts)
}

struct Client<'a> {
    endpoint: &'a Endpoint,
    connection: Option<Connection>,
    interpreter: Interpreter,
    was_cut_short: bool,
}

impl Client<'_> {
    async fn play(
        &mut self,
        routine: &Routine,
        serial: i64,
        on_error: OnError,
        stop: impl Future<Output = ()>,
    ) -> (Vec<TrialStep>, Option<DbError>) {
        self.interpreter.transcript = Some(Vec::new());
        let running = async {
            let connection = match &mut self.connection {
                Some(connection) => connection,
                none => none.insert(self.endpoint.connect().await?),
            };
            self.interpreter.run_alone(routine, serial, connection, on_error).await
        };
        let outcome = tokio::select! {
            outcome = running => Ok(outcome),
            () = stop => Err("it was stopped".to_owned()),
            () = tokio::time::sleep(PATIENCE) => {
                Err(format!("a trial waits only {} s for each part", PATIENCE.as_secs()))
            }
        };
        self.was_cut_short = outcome.is_err();
        let error =
            outcome.unwrap_or_else(|why| Err(DbError::refusal(ProblemCode::Limit, why))).err();
        (self.interpreter.transcript.take().unwrap_or_default(), error)
    }

    async fn close(self) {
        match self.connection {
            Some(connection) if !self.was_cut_short => connection.close().await,
            busy => {
                drop(busy);
                self.endpoint.terminate_abandoned().await;
            }
        }
    }
}

pub(super) fn pause(line: usize, pause: Duration) -> TrialStep {
    TrialStep { line, text: format!("-- a run would sleep for {pause:?}"), ..TrialStep::default() }
}

/// It has failed, until it is completed.
pub(super) fn statement(line: usize, text: &str, values: Vec<String>) -> TrialStep {
    let values = values.into_iter().map(shortened).collect();
    TrialStep { line, text: text.into(), values, failed: true, ..TrialStep::default() }
}

pub(super) fn complete(step: &mut TrialStep, took: Duration, verb: &str, sets: &[ResultSet]) {
    (step.failed, step.milliseconds) = (false, Some(took.as_secs_f64() * 1e3));
    step.rows = match verb {
        "INSERT" | "UPDATE" | "DELETE" | "REPLACE" | "MERGE" => {
            sets.first().map(|set| set.affected)
        }
        "SELECT" => Some(0),
        _ => None,
    };
    if let Some(set) = sets.iter().rfind(|set| set.returned > 0) {
        let shown = |value: &Option<Value>| {
            value.as_ref().map_or("(binary)".into(), |value| shortened(value.to_string()))
        };
        (step.rows, step.columns) = (Some(set.returned), set.columns.clone());
        step.first_rows =
            set.first_rows.iter().map(|row| row.iter().map(shown).collect()).collect();
    }
}

fn shortened(text: String) -> String {
    match text.char_indices().nth(LONGEST_VALUE) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}
