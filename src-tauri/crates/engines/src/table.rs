//! Tables as data. A workload declares them; each engine writes its own DDL for them.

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
