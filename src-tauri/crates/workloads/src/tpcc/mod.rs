//! A workload derived from TPC-C. Clause numbers are those of its specification 5.11.

mod consistency;
mod data;
mod inputs;
mod schema;
mod statements;
mod terminal;
mod transactions;

use std::sync::Arc;

use async_trait::async_trait;
use dbdyno_engines::{Connection, Dialect};
use dbdyno_model::{
    OptionInfo, Params, Problem, Result, ResultCheck, Scalar, Scoring, WorkloadInfo, pointer_step,
    text::counted,
};

use crate::{
    Aftermath, Baseline, Effect, Review, Terminal, Workload,
    dataset::DatasetTable,
    form::{basic, choice, flag, fresh, integer, prepared},
    options::Options,
    random::Random,
    review::numbers,
    workload::{Family, Program},
};
use terminal::{NEW_ORDER, Operator, TRANSACTIONS};

const NOTICE: &str = "Derived from TPC-C; not comparable to published TPC results.";
const LOADED: &str = "loaded_warehouses";
const MAX_WAREHOUSES: i64 = 1_000_000;
/// Of a warehouse. Each has one terminal.
const DISTRICTS: i64 = 10;
/// Of a district, and its orders too.
const CUSTOMERS: i64 = 3000;
/// The orders of a district that are loaded as delivered.
const DELIVERED: i64 = 2100;
const ITEMS: i64 = 100_000;

pub(crate) struct Tpcc;

pub(crate) fn options() -> Vec<OptionInfo> {
    vec![
        basic(integer(
            "warehouses",
            "Warehouses",
            "About 110 MB each. A sweep loads only the largest.",
            1,
            (1, MAX_WAREHOUSES),
        )),
        basic(flag(
            "think_time",
            "Think times",
            "Ten terminals for each warehouse pause as people would, and share the clients. Without, each client works flat out.",
            false,
        )),
        prepared(true),
        integer(
            LOADED,
            "Warehouses loaded",
            "A run uses the first of them. 0 loads as many as the largest run on the target needs.",
            0,
            (0, MAX_WAREHOUSES),
        ),
        choice(
            "consistency",
            "Consistency checks",
            "The four conditions that every run must show, or all twelve, which read most of the data.",
            vec!["basic", "all"],
        ),
        fresh(),
    ]
}

fn count(options: &Params, name: &str) -> u32 {
    options.get(name).and_then(Scalar::as_f64).unwrap_or_default() as u32
}

impl Family for Tpcc {
    fn kinds(&self) -> Vec<WorkloadInfo> {
        let summary =
            "Order entry at a wholesaler: five transactions on nine tables, scored in tpmC.";
        vec![WorkloadInfo { kind: "tpcc", family: "TPC", summary, options: options() }]
    }

    fn settle(&self, _: &str, options: &mut Params) -> Result<()> {
        if (1..count(options, "warehouses")).contains(&count(options, LOADED)) {
            let message = "A run cannot use more warehouses than are loaded.";
            return Err(Problem::invalid(message)
                .advise("Raise it, or leave it at 0.")
                .at(pointer_step(LOADED)));
        }
        Ok(())
    }

    fn share_dataset(&self, all: &mut [&mut Params]) {
        let mut open: Vec<_> =
            all.iter_mut().filter(|options| count(options, LOADED) == 0).collect();
        let most = open.iter().map(|options| count(options, "warehouses")).max().unwrap_or(1);
        for options in &mut open {
            options.insert(LOADED.into(), most.into());
        }
    }

    fn build(&self, _: &str, options: Options) -> Result<Box<dyn Workload>> {
        Ok(Box::new(Wholesale::new(options)))
    }
}

pub(crate) struct Wholesale {
    pub warehouses: u32,
    loaded: u32,
    pub options: Options,
}

impl Wholesale {
    pub fn new(options: Options) -> Self {
        let warehouses = options.count("warehouses");
        Self { warehouses, loaded: options.count(LOADED).max(warehouses), options }
    }

    async fn check(&self, db: &mut Connection, warehouses: u32) -> Result<Vec<ResultCheck>> {
        consistency::check(db, warehouses, self.options.text("consistency") == "all").await
    }

    async fn orders_taken(&self, db: &mut Connection) -> Result<[i64; 1]> {
        let sql = "SELECT coalesce(sum(d_next_o_id), 0) FROM tpcc_district WHERE d_w_id <=";
        numbers(db, format!("{sql} {}", self.warehouses)).await
    }
}

#[async_trait]
impl Workload for Wholesale {
    fn conditions(&self) -> String {
        let mut parts = vec![counted(self.warehouses, "warehouse")];
        if self.loaded > self.warehouses {
            parts[0] += &format!(" of {} loaded", self.loaded);
        }
        parts.push(match self.terminals() {
            0 => "no think times".into(),
            terminals => format!("{} with think times", counted(terminals, "terminal")),
        });
        parts.push(self.options.protocol().into());
        parts.extend(self.options.flag("fresh").then(|| "fresh tables".into()));
        parts.join(", ")
    }

    fn dataset(&self, seed: u64) -> Vec<DatasetTable> {
        data::tables(self.loaded.into(), seed, self.options.flag("fresh"))
    }

    fn effect(&self) -> Effect {
        if self.options.flag("fresh") { Effect::Spends } else { Effect::Updates }
    }

    fn operations(&self) -> Vec<String> {
        TRANSACTIONS.iter().map(|kind| kind.name.into()).collect()
    }

    fn program(&self, dialect: Dialect) -> Arc<dyn Program> {
        Arc::new(statements::Statements::new(
            dialect,
            self.warehouses.into(),
            self.options.flag("prepared"),
        ))
    }

    fn scoring(&self) -> Scoring {
        let paced = self.terminals() > 0;
        let limits = TRANSACTIONS.iter().map(|kind| (kind.name.into(), kind.p90_limit * 1e3));
        Scoring {
            notice: Some(NOTICE.into()),
            tpmc_operation: Some(TRANSACTIONS[NEW_ORDER].name.into()),
            tpmc_ceiling: paced.then(|| f64::from(self.terminals()) * terminal::most_tpmc()),
            p90_limits_ms: limits.filter(|_| paced).collect(),
            ..Scoring::default()
        }
    }

    fn terminals(&self) -> u32 {
        if self.options.flag("think_time") { self.warehouses * DISTRICTS as u32 } else { 0 }
    }

    fn terminal(&self, random: Random) -> Box<dyn Terminal> {
        Box::new(Operator::new(random))
    }

    async fn check_loaded(&self, db: &mut Connection) -> Result<Vec<ResultCheck>> {
        self.check(db, self.loaded).await
    }

    async fn before_run(&self, db: &mut Connection) -> Result<Baseline> {
        Ok(self.orders_taken(db).await?.into())
    }

    async fn after_run(&self, db: &mut Connection, run: &Aftermath) -> Result<Review> {
        let mut checks = self.check(db, self.warehouses).await?;
        let taken = self.orders_taken(db).await?[0] - run.baseline[0];
        checks.push(run.commits_are_stored(TRANSACTIONS[NEW_ORDER].name, taken, "orders"));
        Ok(checks.into())
    }
}
