//! Everything that differs between databases. A wire is a protocol; an engine is what answers on it.

mod connection;
mod dialect;
mod endpoint;
mod engine;
mod engines;
mod error;
mod in_flight;
mod knobs;
mod rows;
mod statement;
mod table;
mod wire;

pub use connection::{Connection, TextRow};
pub use dialect::Dialect;
pub use endpoint::{Endpoint, Inspection};
pub use engine::{Engine, Limit, Limits, Relation, RowSource};
pub use error::{DbError, Recovery};
pub use rows::Rows;
pub use statement::{Param, ParamType, Statement};
pub use table::{Column, ColumnType, Index, Key, Table};
pub use wire::REDIRECTING_VARIABLES;
