//! What a workload provides.

use std::sync::Arc;

use async_trait::async_trait;
use dbdyno_engines::{DbError, Dialect, Statement};
use dbdyno_model::{Params, WorkloadInfo};

use crate::{client::Conversation, dataset::DatasetTable, options::Options, random::Random};

/// Kinds of workload that share their code.
pub(crate) trait Family: Sync {
    fn kinds(&self) -> Vec<WorkloadInfo>;
    /// Corrects resolved options to what will really happen, or says why they make no sense.
    fn settle(&self, kind: &str, options: &mut Params) -> dbdyno_model::Result<()>;
    fn build(&self, kind: &str, options: Options) -> Box<dyn Workload>;
}

/// What a run does to its dataset.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Effect {
    Reads,
    /// It changes rows but not their number, so the dataset can be used again.
    Updates,
    /// The next run needs a fresh dataset, above all because this one drains or grows the tables.
    Spends,
}

pub trait Workload: Send + Sync {
    /// The conditions to print beside a result: "4 tables × 100,000 rows, uniform keys, …".
    fn conditions(&self) -> String;
    fn dataset(&self, seed: u64) -> Vec<DatasetTable>;
    fn effect(&self) -> Effect;
    /// The types of transaction. A script picks one by its index here.
    fn operations(&self) -> Vec<String>;
    fn program(&self, dialect: Dialect) -> Arc<dyn Program>;
}

/// A workload's SQL in one dialect, shared by many clients.
pub trait Program: Send + Sync {
    fn statements(&self) -> Vec<&Statement>;
    fn script(self: Arc<Self>, seat: Seat, random: Random) -> Box<dyn Script>;
}

/// A client's place among all of a run's clients, on whatever machines.
#[derive(Debug, Clone, Copy)]
pub struct Seat {
    pub index: u32,
    pub of: u32,
}

/// One client's transactions.
#[async_trait]
pub trait Script: Send {
    fn next_operation(&mut self) -> usize {
        0
    }

    /// One attempt, with fresh random values.
    async fn attempt(&mut self, operation: usize, db: &mut Conversation) -> Result<(), DbError>;
}
