//! A script joined to a connection: all that the load generator sees of SQL.

use std::{sync::Arc, time::Instant};

use dbdyno_engines::{Connection, DbError, Endpoint, Fetched, Param, Statement, Value};
use dbdyno_model::{
    Answer, ClientGroup, EndpointSpec, Part, Problem, Result, Secret, StatementCounts,
};

use crate::{
    Analytics, Terminal, build,
    random::seeded,
    workload::{Program, Script, Seat},
};

/// A host at which every statement is answered at once, to measure the load generator alone. No
/// session can use it: the name is reserved, so the checks never reach it.
pub const VOID_HOST: &str = "void.invalid";

/// Makes the clients of one group.
pub struct Crew {
    operations: Vec<String>,
    clients: u32,
    stations: Vec<Station>,
}

#[derive(Clone)]
struct Station {
    endpoint: Endpoint,
    is_void: bool,
    program: Arc<dyn Program>,
}

impl Crew {
    pub fn new(
        group: &ClientGroup,
        password_of: &dyn Fn(&EndpointSpec) -> Option<Secret>,
    ) -> Result<Self> {
        let workload = build(&group.workload)?;
        let (mut stations, mut operations) = (Vec::new(), Vec::new());
        for spec in &group.endpoints {
            let endpoint = Endpoint::new(spec, password_of(spec).as_ref())?;
            let dialect = endpoint.engine().dialect();
            let program;
            (operations, program) = match (group.part, workload.analytics(dialect)) {
                (Part::Main, _) => (workload.operations(), workload.program(dialect)),
                (Part::Analytical, Some(Analytics { operations, program })) => {
                    (operations, program)
                }
                (Part::Analytical, None) => {
                    return Err(Problem::invalid("The workload has no analytical part."));
                }
            };
            stations.push(Station { endpoint, is_void: spec.address.host == VOID_HOST, program });
        }
        if stations.is_empty() {
            return Err(Problem::invalid("A group of clients needs an endpoint."));
        }
        Ok(Self { operations, clients: group.clients, stations })
    }

    /// The terminals that share the clients of the group's shard, each with its number.
    pub fn terminals(group: &ClientGroup, seed: u64) -> Result<Vec<(u32, Box<dyn Terminal>)>> {
        let workload = build(&group.workload)?;
        let count = if group.part == Part::Main { workload.terminals() } else { 0 };
        let terminal = |number| (number as u32, workload.terminal(seeded(seed, &[0, number])));
        Ok(group.shard.of(count.into()).map(terminal).collect())
    }

    pub fn operations(&self) -> &[String] {
        &self.operations
    }

    /// `index` counts over all shards.
    pub fn client(&self, index: u32, seed: u64) -> Client {
        let station = self.stations[index as usize % self.stations.len()].clone();
        let seat = Seat { index, of: self.clients };
        let script = Arc::clone(&station.program).script(seat, seeded(seed, &[index.into()]));
        Client { station, script, conversation: None }
    }

    /// Ends, on the server, what clients were doing when they were dropped.
    pub async fn terminate_abandoned(&self) {
        for station in &self.stations {
            station.endpoint.terminate_abandoned().await;
        }
    }
}

pub struct Client {
    station: Station,
    script: Box<dyn Script>,
    conversation: Option<Conversation>,
}

impl Client {
    /// Replaces any earlier connection, and prepares every statement.
    pub async fn connect(&mut self) -> Result<(), DbError> {
        self.conversation = None;
        let mut connection = match self.station.is_void {
            true => Connection::void(self.station.endpoint.engine()),
            false => self.station.endpoint.connect().await?,
        };
        for statement in self.station.program.statements() {
            connection.prepare(statement).await?;
        }
        if let Some(limit) = self.station.program.time_limit() {
            connection.limit_time(limit).await?;
        }
        self.conversation = Some(Conversation {
            connection,
            answer: None,
            counts: StatementCounts::default(),
            in_transaction: false,
        });
        Ok(())
    }

    pub fn explain_connecting(&self, error: &DbError) -> Problem {
        self.station.endpoint.explain(error)
    }

    pub fn next_operation(&mut self) -> usize {
        self.script.next_operation()
    }

    pub fn serve(&mut self, terminal: u32) {
        self.script.serve(terminal);
    }

    /// What the last attempt's query returned, and when.
    pub fn take_answer(&mut self) -> Option<(Answer, Instant)> {
        self.conversation.as_mut()?.answer.take()
    }

    /// Also returns the statements that succeeded, even if the attempt did not.
    pub async fn attempt(&mut self, operation: usize) -> (StatementCounts, Result<(), DbError>) {
        let conversation = self.conversation.as_mut().expect("a client connects before it works");
        let result = self.script.attempt(operation, conversation).await;
        (std::mem::take(&mut conversation.counts), result)
    }

    /// Cleans up after a failed attempt. If this fails too, the connection is of no more use.
    pub async fn roll_back(&mut self) -> Result<(), DbError> {
        if let Some(conversation) = self.conversation.as_mut().filter(|open| open.in_transaction) {
            conversation.in_transaction = false;
            conversation.connection.run("ROLLBACK").await?;
        }
        Ok(())
    }

    pub async fn close(self) {
        if let Some(conversation) = self.conversation {
            conversation.connection.close().await;
        }
    }
}

/// A connection as a script uses it. It counts what succeeds.
pub struct Conversation {
    connection: Connection,
    counts: StatementCounts,
    in_transaction: bool,
    answer: Option<(Answer, Instant)>,
}

/// A conversation for a script that keeps its books itself.
pub(crate) struct Line<'a> {
    pub connection: &'a mut Connection,
    pub queries: &'a mut u64,
    pub in_transaction: &'a mut bool,
}

impl Conversation {
    pub(crate) fn line(&mut self) -> Line<'_> {
        let Self { connection, counts, in_transaction, .. } = self;
        Line { connection, queries: &mut counts.queries, in_transaction }
    }

    /// Returns whether it returned or matched any row.
    pub(crate) async fn execute(
        &mut self,
        statement: &Statement,
        params: &[Param<'_>],
    ) -> Result<bool, DbError> {
        let rows = self.connection.execute(statement, params).await?;
        self.counts.queries += 1;
        Ok(rows > 0)
    }

    pub async fn fetch(
        &mut self,
        statement: &Statement,
        params: &[Param<'_>],
    ) -> Result<Vec<Vec<Value>>, DbError> {
        let rows = self.connection.fetch(statement, params).await?;
        self.counts.queries += 1;
        Ok(rows)
    }

    pub async fn fetch_named(
        &mut self,
        statement: &Statement,
        params: &[Param<'_>],
    ) -> Result<Fetched, DbError> {
        let fetched = self.connection.fetch_named(statement, params).await?;
        self.counts.queries += 1;
        Ok(fetched)
    }

    /// The transaction's time ends at `received`, so that examining the rows is no part of it.
    pub fn note_answer(&mut self, answer: Answer, received: Instant) {
        self.answer = Some((answer, received));
    }

    /// On purpose: the transaction still counts.
    pub(crate) async fn roll_back(&mut self, statement: &Statement) -> Result<(), DbError> {
        self.commit(statement).await?;
        self.counts.rollbacks += 1;
        Ok(())
    }

    /// For a statement that ought to find a row.
    pub(crate) async fn look_up(
        &mut self,
        statement: &Statement,
        params: &[Param<'_>],
    ) -> Result<bool, DbError> {
        let found = self.execute(statement, params).await?;
        self.counts.lookups += 1;
        self.counts.misses += u64::from(!found);
        Ok(found)
    }

    pub(crate) async fn begin(&mut self, statement: &Statement) -> Result<(), DbError> {
        self.execute(statement, &[]).await?;
        self.in_transaction = true;
        Ok(())
    }

    pub(crate) async fn commit(&mut self, statement: &Statement) -> Result<(), DbError> {
        self.execute(statement, &[]).await?;
        self.in_transaction = false;
        Ok(())
    }
}
