//! Runs the steps of a transaction with fresh random values.

use std::sync::Arc;

use dbdyno_engines::{
    DbError, Dialect,
    Param::{self, Integer, Text},
    Statement,
};

use super::{
    Oltp,
    data::{C, Pad, table_name},
    steps::Step,
};
use crate::{
    client::Conversation,
    keys::{Distribution, Keys},
    random::{Random, below},
    workload::{Attempting, Program, Script, Seat},
};

pub(super) struct OltpProgram {
    /// BEGIN and COMMIT.
    transaction: Option<[Statement; 2]>,
    steps: Vec<CompiledStep>,
    distribution: Distribution,
    rows: i64,
    range_size: i64,
    /// How many values or ranges a `select_random_*` query holds, and how wide a range is.
    points: u32,
    delta: i64,
    server_assigns_ids: bool,
}

struct CompiledStep {
    step: Step,
    executions: u32,
    by_table: Vec<Vec<Statement>>,
}

impl OltpProgram {
    pub fn new(workload: &Oltp, dialect: Dialect) -> Self {
        let options = &workload.options;
        let prepared = options.flag("prepared");
        let compile = |&(step, executions): &(Step, u32)| {
            let tables = if step.uses_first_table_only() { 1 } else { options.count("tables") };
            let on_table = |number| {
                let sql = step.sql(&table_name(number), options, dialect);
                sql.iter()
                    .map(|(sql, types)| Statement::new(dialect, sql, types, prepared))
                    .collect()
            };
            CompiledStep { step, executions, by_table: (1..=tables).map(on_table).collect() }
        };
        let begin = dialect.begin(workload.steps.iter().any(|(step, _)| step.writes()));
        Self {
            transaction: (workload.transactional)
                .then(|| [begin, "COMMIT"].map(|sql| Statement::control(dialect, sql, prepared))),
            steps: workload.steps.iter().map(compile).collect(),
            distribution: workload.distribution,
            rows: options.count("rows").into(),
            range_size: options.count("range_size").into(),
            points: options.count("random_points").max(options.count("number_of_ranges")),
            delta: options.count("delta").into(),
            server_assigns_ids: options.flag("auto_inc"),
        }
    }
}

impl Program for OltpProgram {
    fn statements(&self) -> Vec<&Statement> {
        let of_steps = self.steps.iter().flat_map(|step| step.by_table.iter().flatten());
        self.transaction.iter().flatten().chain(of_steps).collect()
    }

    fn script(self: Arc<Self>, seat: Seat, random: Random) -> Box<dyn Script> {
        let edge = |index: u32| self.rows * i64::from(index) / i64::from(seat.of);
        let values = Values {
            keys: Keys::new(self.distribution, 1, self.rows),
            own_slice: Keys::new(self.distribution, edge(seat.index), edge(seat.index + 1)),
            next_insert: seat.index,
            seat,
            list: Vec::new(),
            random,
        };
        Box::new(OltpScript { program: self, values })
    }
}

struct OltpScript {
    program: Arc<OltpProgram>,
    values: Values,
}

struct Values {
    random: Random,
    keys: Keys,
    /// The `select_random_*` queries of each client stay within its share of the keys.
    own_slice: Keys,
    seat: Seat,
    next_insert: u32,
    list: Vec<Param<'static>>,
}

impl Script for OltpScript {
    fn attempt<'a>(&'a mut self, _: usize, db: &'a mut Conversation) -> Attempting<'a> {
        Attempting::from_or_box(async move {
            let Self { program, values } = self;
            if let Some([begin, _]) = &program.transaction {
                db.begin(begin).await?;
            }
            for CompiledStep { step, executions, by_table } in &program.steps {
                // Each step picks its own table, and keeps it for all its executions.
                let statements =
                    &by_table[below(&mut values.random, by_table.len() as u64) as usize];
                for _ in 0..*executions {
                    execute(*step, statements, program, values, db).await?;
                }
            }
            if let Some([_, commit]) = &program.transaction {
                db.commit(commit).await?;
            }
            Ok(())
        })
    }
}

async fn execute(
    step: Step,
    statements: &[Statement],
    program: &OltpProgram,
    values: &mut Values,
    db: &mut Conversation,
) -> Result<bool, DbError> {
    let statement = &statements[0];
    match step {
        Step::PointSelect | Step::IndexUpdate | Step::Delete => {
            db.look_up(statement, &[Integer(values.key())]).await
        }
        Step::SimpleRange | Step::OrderRange | Step::DistinctRange => {
            db.look_up(statement, &values.range(program.range_size)).await
        }
        // An aggregate returns a row whatever it finds.
        Step::SumRange => db.execute(statement, &values.range(program.range_size)).await,
        Step::NonIndexUpdate => {
            let c = C::draw(&mut values.random);
            db.look_up(statement, &[Text(c.as_str()), Integer(values.key())]).await
        }
        Step::DeleteInsert => {
            let id = values.key();
            db.look_up(statement, &[Integer(id)]).await?;
            insert(&statements[1], Some(id), values, db).await
        }
        Step::Insert => {
            let id = (!program.server_assigns_ids).then(|| values.unused_id());
            insert(statement, id, values, db).await
        }
        Step::RandomPoints => db.look_up(statement, values.own_keys(program.points, &[0])).await,
        Step::RandomRanges => {
            db.execute(statement, values.own_keys(program.points, &[0, program.delta])).await
        }
    }
}

async fn insert(
    statement: &Statement,
    id: Option<i64>,
    values: &mut Values,
    db: &mut Conversation,
) -> Result<bool, DbError> {
    let (k, c, pad) = (values.key(), C::draw(&mut values.random), Pad::draw(&mut values.random));
    let row = [Integer(id.unwrap_or_default()), Integer(k), Text(c.as_str()), Text(pad.as_str())];
    db.execute(statement, &row[usize::from(id.is_none())..]).await
}

impl Values {
    fn key(&mut self) -> i64 {
        self.keys.draw(&mut self.random)
    }

    /// As in sysbench, a range may reach past the last id.
    fn range(&mut self, size: i64) -> [Param<'static>; 2] {
        let first = self.key();
        [Integer(first), Integer(first + size - 1)]
    }

    /// `count` keys from this client's slice, each once for every offset.
    fn own_keys(&mut self, count: u32, offsets: &[i64]) -> &[Param<'static>] {
        self.list.clear();
        for _ in 0..count {
            let key = self.own_slice.draw(&mut self.random);
            self.list.extend(offsets.iter().map(|offset| Integer(key + offset)));
        }
        &self.list
    }

    /// Scattered over all 32-bit integers. Clients count in strides, and every step of the
    /// scramble (MurmurHash3's finaliser) can be reversed, so no two ids are the same.
    fn unused_id(&mut self) -> i64 {
        let mut id = self.next_insert;
        self.next_insert = id.wrapping_add(self.seat.of);
        id = (id ^ (id >> 16)).wrapping_mul(0x85eb_ca6b);
        id = (id ^ (id >> 13)).wrapping_mul(0xc2b2_ae35);
        ((id ^ (id >> 16)) as i32).into()
    }
}
