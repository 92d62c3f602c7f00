//! The 22 queries of TPC-H with their validation parameters. There are no refresh functions.

mod answers;
mod data;
mod plans;
mod schema;
mod selection;
mod sql;
mod text;

use std::{sync::Arc, time::Duration};

use async_trait::async_trait;
use dbdyno_engines::{Connection, DbError, Dialect};
use dbdyno_model::{
    OptionDomain, Params, Problem, QueryPlan, Result, Scalar, Scoring, WorkloadInfo, text::counted,
};

use crate::{
    Aftermath, Effect, PATIENCE_SECONDS, Review, Workload,
    dataset::DatasetTable,
    form::{basic, choice, decimal, flag, integer, option},
    options::Options,
    streams::Streams,
    workload::{Family, Program},
};
use schema::{INDEX_SETS, IndexSet};

const NOTICE: &str = "Derived from TPC-H; not comparable to published TPC results.";

pub(crate) struct Tpch;

impl Family for Tpch {
    fn kinds(&self) -> Vec<WorkloadInfo> {
        let options = vec![
            basic(decimal(
                "scale",
                "Scale",
                "6 million order lines and about 2 GB for each unit. At 1, every answer is compared with the known one.",
                1.0,
                (0.01, 10_000.0),
            )),
            basic(choice(
                "indexes",
                "Indexes",
                "Beside the primary keys: five on foreign keys (joins), six mostly on names and dates (filters), or none (keys).",
                INDEX_SETS.iter().map(|set| set.name).collect(),
            )),
            basic(integer(
                "rounds",
                "Rounds",
                "How often each stream runs each query. With one stream, a query's best time counts.",
                1,
                (1, 100),
            )),
            basic(decimal(
                "timeout",
                "Timeout, s",
                "The server cancels a query that takes longer, and the total is marked incomplete.",
                600.0,
                (0.001, 86_400.0),
            )),
            option(
                "queries",
                "Queries",
                "All, or some with spaces between them: Q1 Q6 Q17-Q22.",
                OptionDomain::Text,
                selection::ALL.into(),
            ),
            flag(
                "plans",
                "Store plans",
                "Stores what EXPLAIN says of each query, after the run.",
                false,
            ),
        ];
        let summary = "22 analytical queries, each timed. A client is a stream that runs them all, and the run lasts until every stream is done.";
        vec![WorkloadInfo { kind: "tpch", family: "TPC", summary, options }]
    }

    fn settle(&self, _kind: &str, options: &mut Params) -> Result<()> {
        let scale = options.get("scale").and_then(Scalar::as_f64).unwrap_or_default();
        if data::repeats_a_supplier(scale) {
            let message = format!("At scale {scale}, TPC-H gives some parts one supplier twice.");
            return Err(Problem::invalid(message)
                .advise("Use 0.01, 0.02, or any scale from 0.025.")
                .at("/scale"));
        }
        let given = options.get("queries").map(Scalar::to_string).unwrap_or_default();
        let chosen = selection::parse(&given).map_err(|problem| problem.at("/queries"))?;
        options.insert("queries".into(), Scalar::Text(selection::spell(&chosen)));
        Ok(())
    }

    fn build(&self, _kind: &str, options: Options) -> Result<Box<dyn Workload>> {
        let indexes = INDEX_SETS.iter().find(|set| set.name == options.text("indexes"));
        Ok(Box::new(DecisionSupport {
            scale: options.decimal("scale"),
            indexes: indexes.expect("it is one of the choices"),
            queries: selection::parse(&options.text("queries"))?,
            rounds: options.count("rounds"),
            timeout: Duration::from_secs_f64(options.decimal("timeout")),
            stores_plans: options.flag("plans"),
        }))
    }
}

struct DecisionSupport {
    scale: f64,
    indexes: &'static IndexSet,
    /// Their numbers.
    queries: Vec<u8>,
    rounds: u32,
    timeout: Duration,
    stores_plans: bool,
}

impl DecisionSupport {
    fn runs_all_queries(&self) -> bool {
        self.queries.len() == usize::from(selection::QUERIES)
    }

    fn sql(&self, dialect: Dialect) -> impl Iterator<Item = String> {
        self.queries.iter().map(move |number| sql::query(*number, self.scale, dialect))
    }

    async fn plans(&self, db: &mut Connection) -> Result<Vec<QueryPlan>, DbError> {
        // MySQL runs some subqueries in order to explain a query.
        db.limit_time(self.timeout).await?;
        let mut plans = Vec::new();
        for (query, sql) in self.operations().into_iter().zip(self.sql(db.engine().dialect())) {
            let plan = match plans::explain(db, &sql).await {
                Err(error) if error.code == DbError::TIMEOUT => "EXPLAIN timed out.".into(),
                plan => plan?,
            };
            plans.push(QueryPlan { query, plan });
        }
        Ok(plans)
    }
}

#[async_trait]
impl Workload for DecisionSupport {
    fn conditions(&self) -> String {
        let queries = match self.runs_all_queries() {
            true => "22 queries".into(),
            false => format!("only {}", selection::spell(&self.queries)),
        };
        format!(
            "scale {}, {}, {queries}, {}, timeout {} s",
            self.scale,
            self.indexes.in_words,
            counted(self.rounds, "round"),
            self.timeout.as_secs_f64()
        )
    }

    /// The specification fixes the rows, so no seed changes them.
    fn dataset(&self, _seed: u64) -> Vec<DatasetTable> {
        data::tables(self.scale, self.indexes)
    }

    fn effect(&self) -> Effect {
        Effect::Reads
    }

    fn operations(&self) -> Vec<String> {
        self.queries.iter().map(|number| format!("Q{number}")).collect()
    }

    fn program(&self, dialect: Dialect) -> Arc<dyn Program> {
        let (numbers, scale) = (self.queries.clone(), self.scale);
        Arc::new(Streams::new(dialect, self.sql(dialect), self.timeout, move |place, rows| {
            answers::examine(numbers[place], scale, rows)
        }))
    }

    fn scoring(&self) -> Scoring {
        Scoring {
            notice: Some(NOTICE.into()),
            queries: self.operations(),
            scale: self.runs_all_queries().then_some(self.scale),
            ..Scoring::default()
        }
    }

    fn work(&self) -> Option<u64> {
        Some(u64::from(self.rounds) * self.queries.len() as u64)
    }

    fn patience_seconds(&self) -> u32 {
        self.timeout.as_secs() as u32 + PATIENCE_SECONDS
    }

    async fn after_run(&self, db: &mut Connection, run: &Aftermath) -> Result<Review> {
        let with_answers = |name: String| {
            let answers = run.operations.get(&name).map_or(&[][..], |counts| &counts.answers);
            (name, answers)
        };
        let executions: Vec<_> = self.operations().into_iter().map(with_answers).collect();
        let right = answers::are_right(&executions).filter(|_| self.scale == 1.0);
        let checks = right.into_iter().chain(answers::agree(&executions)).collect();
        let plans = match self.stores_plans {
            true => self.plans(db).await.map_err(|error| error.explain("explain the queries"))?,
            false => Vec::new(),
        };
        Ok(Review { checks, plans })
    }
}
