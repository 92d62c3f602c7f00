//! The ten OLTP workloads of sysbench 1.0.20, statement for statement.

pub(crate) mod data;
mod kinds;
mod script;
mod steps;

use std::sync::Arc;

use dbdyno_engines::Dialect;
use dbdyno_model::{Params, Problem, Result, Scalar, WorkloadInfo, text::counted};

use crate::{
    Effect, Workload,
    dataset::DatasetTable,
    keys::Distribution,
    options::Options,
    workload::{Family, Program},
};
use steps::Step;

pub(crate) struct Sysbench;

impl Family for Sysbench {
    fn kinds(&self) -> Vec<WorkloadInfo> {
        kinds::all()
    }

    fn settle(&self, kind: &str, options: &mut Params) -> Result<()> {
        if kind == "oltp_insert" {
            options.insert("prepared".into(), Scalar::Flag(false));
        }
        if steps::of(kind, &|name| {
            options.get(name).and_then(Scalar::as_f64).unwrap_or_default() as u32
        })
        .is_empty()
        {
            return Err(Problem::invalid("With these counts a transaction has no statement.")
                .advise("Set at least one of them above 0."));
        }
        Ok(())
    }

    fn build(&self, kind: &str, options: Options) -> Result<Box<dyn Workload>> {
        let samples = options.count("gaussian_samples");
        let distribution = match options.text("distribution").as_str() {
            "gaussian" => Distribution::Gaussian { samples },
            "special" => Distribution::Special {
                samples,
                band: options.decimal("special_percent") / 100.0,
                share: options.decimal("special_share") / 100.0,
            },
            "pareto" => Distribution::Pareto { h: options.decimal("pareto_h") },
            "zipfian" => Distribution::Zipfian { exponent: options.decimal("zipfian_exponent") },
            _ => Distribution::Uniform,
        };
        let steps = steps::of(kind, &|name| options.count(name));
        let transactional = kinds::is_transactional(kind) && !options.flag("skip_trx");
        Ok(Box::new(Oltp { kind: kind.into(), distribution, steps, transactional, options }))
    }
}

struct Oltp {
    kind: String,
    distribution: Distribution,
    /// Each step with its number of executions.
    steps: Vec<(Step, u32)>,
    transactional: bool,
    options: Options,
}

impl Oltp {
    fn has(&self, step: Step) -> bool {
        self.steps.iter().any(|(own, _)| *own == step)
    }

    /// Ids chosen by clients would collide with loaded ones, so sysbench starts those inserts empty.
    fn loaded_rows(&self) -> u32 {
        if self.has(Step::Insert) && !self.options.flag("auto_inc") {
            0
        } else {
            self.options.count("rows")
        }
    }
}

impl Workload for Oltp {
    fn conditions(&self) -> String {
        let options = &self.options;
        let basics = [
            format!(
                "{} × {}",
                counted(options.count("tables"), "table"),
                counted(self.loaded_rows(), "row")
            ),
            format!("{} keys", options.text("distribution")),
            options.protocol().into(),
        ];
        let partly_used = options.count("tables") > 1
            && self.steps.iter().all(|(step, _)| step.uses_first_table_only());
        let reach = partly_used.then(|| "only the first table queried".to_owned());
        basics.into_iter().chain(reach).chain(options.departures()).collect::<Vec<_>>().join(", ")
    }

    fn dataset(&self, seed: u64) -> Vec<DatasetTable> {
        (1..=self.options.count("tables")).map(|number| data::table(self, number, seed)).collect()
    }

    fn effect(&self) -> Effect {
        // Without a transaction a stop can fall between the delete and its insert; without a
        // primary key two clients can both refill one id.
        let refills_exactly = self.transactional && !self.options.flag("secondary");
        let changes_row_count = self.has(Step::Insert)
            || self.has(Step::Delete)
            || (self.has(Step::DeleteInsert) && !refills_exactly);
        match self.steps.iter().any(|(step, _)| step.writes()) {
            false => Effect::Reads,
            true if changes_row_count || self.options.flag("fresh") => Effect::Spends,
            true => Effect::Updates,
        }
    }

    fn reviews_runs(&self) -> bool {
        false
    }

    fn operations(&self) -> Vec<String> {
        vec![self.kind.clone()]
    }

    fn program(&self, dialect: Dialect) -> Arc<dyn Program> {
        Arc::new(script::OltpProgram::new(self, dialect))
    }
}
