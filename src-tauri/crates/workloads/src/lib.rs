//! Workloads: each is a schema, its data and its transactions. Timing and counting are not here.

mod catalogue;
mod client;
pub mod dataset;
mod keys;
mod options;
mod random;
mod sysbench;
mod workload;

pub use catalogue::{build, catalogue, describe_kind, resolve};
pub use client::{Client, Crew};
pub use dbdyno_engines::{DbError, Recovery};
pub use random::{digest, mix_seed};
pub use workload::{Effect, Workload};
