//! Tables as data. A workload declares them; each engine writes its own DDL for them.

use dbdyno_model::{Params, Problem, Result, Scalar, pointer_step};

use crate::knobs::truth;

/// Names here come from workloads, never from users, so they need no quoting.
#[derive(Debug, Clone, PartialEq)]
pub struct Table {
    pub name: String,
    pub columns: Vec<Column>,
    pub key: Key,
    /// Built after the rows are in.
    pub indexes: Vec<Index>,
    /// In place of the usual one, which for MySQL and its kin is InnoDB.
    pub storage_engine: Option<String>,
    pub options: TableOptions,
}

/// What a contender asks of its tables.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct TableOptions {
    pub unlogged: bool,
    pub fill_factor: Option<u8>,
    /// Only letters and digits.
    pub charset: Option<String>,
}

impl TableOptions {
    pub const NAMES: [&str; 3] = ["unlogged", "fill_factor", "charset"];

    pub fn parse(given: &Params) -> Result<Self> {
        let mut options = Self::default();
        for (name, value) in given {
            let must_be = |what| {
                Problem::invalid(format!("\"{name}\" must be {what}, not {value}."))
                    .at(pointer_step(name))
            };
            match (name.as_str(), value) {
                ("unlogged", _) => {
                    options.unlogged =
                        truth(&value.to_string()).ok_or_else(|| must_be("true or false"))?;
                }
                ("fill_factor", Scalar::Integer(percent @ 10..=100)) => {
                    options.fill_factor = Some(*percent as u8);
                }
                ("fill_factor", _) => return Err(must_be("a whole number from 10 to 100")),
                ("charset", Scalar::Text(text))
                    if !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric()) =>
                {
                    options.charset = Some(text.to_lowercase());
                }
                ("charset", _) => return Err(must_be("the name of a character set")),
                _ => {
                    let unknown = Problem::unknown("table option", name, Self::NAMES);
                    return Err(unknown.at(pointer_step(name)));
                }
            }
        }
        Ok(options)
    }

    /// The names of those that differ from an ordinary table's.
    pub fn in_use(&self) -> impl Iterator<Item = &'static str> {
        let used = [self.unlogged, self.fill_factor.is_some(), self.charset.is_some()];
        Self::NAMES.into_iter().zip(used).filter_map(|(name, used)| used.then_some(name))
    }
}

/// No column is nullable.
#[derive(Debug, Clone, PartialEq)]
pub struct Column {
    pub name: &'static str,
    pub kind: ColumnType,
    /// A SQL literal.
    pub default: Option<&'static str>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ColumnType {
    Integer,
    /// An integer that the server assigns when an insert leaves it out.
    Serial,
    Char(u16),
    Varchar(u16),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Key {
    Primary(&'static str),
    /// A plain index in place of a primary key.
    Plain(Index),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Index {
    pub name: String,
    pub columns: &'static str,
}

impl Table {
    /// The comment that shows a table to be ours. It holds the name, so that a user's copy or
    /// renamed table, which keeps the comment, is the user's.
    pub fn mark(name: &str) -> String {
        format!("Created by DB Dyno as {name}.")
    }

    pub(crate) fn objection_to_storage_engine(&self, engine: &str) -> Option<String> {
        self.storage_engine
            .as_ref()
            .map(|storage| format!("{engine} has no storage engine {storage}."))
    }

    pub(crate) fn serial_column(&self) -> Option<&Column> {
        self.columns.iter().find(|column| column.kind == ColumnType::Serial)
    }

    /// `serial` is the engine's spelling of that type.
    pub(crate) fn column_definitions(&self, serial: &str) -> String {
        let define = |column: &Column| {
            let kind = match column.kind {
                ColumnType::Integer => "INTEGER".into(),
                ColumnType::Serial => serial.into(),
                ColumnType::Char(length) => format!("CHAR({length})"),
                ColumnType::Varchar(length) => format!("VARCHAR({length})"),
            };
            let default = column.default.map(|value| format!(" DEFAULT {value}"));
            format!("{} {kind}{} NOT NULL", column.name, default.unwrap_or_default())
        };
        self.columns.iter().map(define).collect::<Vec<_>>().join(", ")
    }

    pub(crate) fn create_index(&self, index: &Index) -> String {
        format!("CREATE INDEX {} ON {} ({})", index.name, self.name, index.columns)
    }
}
