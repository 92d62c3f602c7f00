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

#[derive(Debug, Clone, PartialEq)]
pub struct Column {
    pub name: &'static str,
    pub kind: ColumnType,
    /// A SQL literal.
    pub default: Option<&'static str>,
    pub nullable: bool,
}

impl Column {
    pub const fn new(name: &'static str, kind: ColumnType) -> Self {
        Self { name, kind, default: None, nullable: false }
    }

    pub const fn nullable(self) -> Self {
        Self { nullable: true, ..self }
    }

    pub const fn or(self, default: &'static str) -> Self {
        Self { default: Some(default), ..self }
    }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum ColumnType {
    Integer,
    BigInteger,
    /// An integer that the server assigns when an insert leaves it out.
    Serial,
    BigSerial,
    /// Its digits, and how many of them follow the point.
    Decimal(u8, u8),
    Char(u16),
    Varchar(u16),
    Date,
    /// With no time zone.
    Timestamp,
}

impl ColumnType {
    pub(crate) fn scale(self) -> u32 {
        if let Self::Decimal(_, scale) = self { scale.into() } else { 0 }
    }
}

/// An engine's spelling of the types that differ.
pub(crate) struct TypeNames {
    pub big_integer: &'static str,
    pub serial: &'static str,
    pub big_serial: &'static str,
    pub timestamp: &'static str,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Key {
    Primary(&'static str),
    /// A plain index in place of a primary key.
    Plain(Index),
    None,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Index {
    pub name: String,
    pub columns: &'static str,
    /// Each partition of the table has its own.
    pub local: bool,
}

impl Table {
    pub fn new(name: impl Into<String>, columns: impl Into<Vec<Column>>, key: Key) -> Self {
        Self {
            name: name.into(),
            columns: columns.into(),
            key,
            indexes: Vec::new(),
            storage_engine: None,
            options: TableOptions::default(),
        }
    }

    pub fn indexed(mut self, name: impl Into<String>, columns: &'static str) -> Self {
        self.indexes.push(Index { name: name.into(), columns, local: false });
        self
    }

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

    pub(crate) fn objection_to_local_indexes(&self, engine: &str) -> Option<String> {
        self.indexes
            .iter()
            .any(|index| index.local)
            .then(|| format!("{engine} keeps this table in one piece, so it has no local indexes."))
    }

    pub(crate) fn serial_column(&self) -> Option<&Column> {
        self.columns
            .iter()
            .find(|column| matches!(column.kind, ColumnType::Serial | ColumnType::BigSerial))
    }

    pub(crate) fn column_definitions(&self, names: &TypeNames) -> String {
        let define = |column: &Column| {
            let kind = match column.kind {
                ColumnType::Integer => "INTEGER".into(),
                ColumnType::BigInteger => names.big_integer.into(),
                ColumnType::Serial => names.serial.into(),
                ColumnType::BigSerial => names.big_serial.into(),
                ColumnType::Decimal(digits, scale) => format!("DECIMAL({digits}, {scale})"),
                ColumnType::Date => "DATE".into(),
                ColumnType::Timestamp => names.timestamp.into(),
                ColumnType::Char(length) => format!("CHAR({length})"),
                ColumnType::Varchar(length) => format!("VARCHAR({length})"),
            };
            let default = column.default.map(|value| format!(" DEFAULT {value}"));
            let required = if column.nullable { "" } else { " NOT NULL" };
            format!("{} {kind}{}{required}", column.name, default.unwrap_or_default())
        };
        self.columns.iter().map(define).collect::<Vec<_>>().join(", ")
    }

    pub(crate) fn create_index(&self, index: &Index) -> String {
        format!("CREATE INDEX {} ON {} ({})", index.name, self.name, index.columns)
    }
}
