//! DB Dyno's words, as types. Nothing here does I/O or reads a clock.

mod address;
mod commands;
mod figure;
mod hardware;
mod histogram;
mod inventory;
mod load;
mod plan;
mod problem;
mod profile;
mod run;
mod scalar;
mod seconds;
mod secret;
pub mod series;
mod session;
mod summary;
pub mod text;
mod tick;
mod timeline;
mod workload;

pub use address::*;
pub use commands::*;
pub use figure::*;
pub use hardware::*;
pub use histogram::*;
pub use inventory::*;
pub use load::*;
pub use plan::*;
pub use problem::*;
pub use profile::*;
pub use run::*;
pub use scalar::*;
pub use seconds::*;
pub use secret::*;
pub use session::*;
pub use summary::*;
pub use tick::*;
pub use timeline::*;
pub use workload::*;

pub const VERSION: &str = env!("CARGO_PKG_VERSION");
