//! A workload that the user wrote, as a profile stores it.

use std::{borrow::Cow, collections::BTreeMap};

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de::Error};
use serde_json::Value;
use ts_rs::TS;

use crate::{Params, Scalar, WorkloadEntry};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(default)]
pub struct OwnSql {
    pub setup: Option<SqlText>,
    pub transactions: Vec<OwnTransaction>,
    pub cleanup: Option<SqlText>,
    #[ts(as = "BTreeMap<String, Scalar>")]
    pub variables: Params,
}

/// SQL and pgbench's meta-commands, as one string or as a list of lines.
#[derive(Debug, Clone, PartialEq, Serialize, TS, JsonSchema)]
#[serde(untagged)]
pub enum SqlText {
    Whole(String),
    Lines(Vec<String>),
}

/// A script that a client runs from top to bottom. One pass counts as one transaction.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct OwnTransaction {
    pub name: String,
    /// How often it is picked, in proportion to the others. Default: 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub weight: Option<u32>,
    /// Drawn anew for each transaction. The SQL names one as `:name`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parameters: Option<BTreeMap<String, Parameter>>,
    pub sql: SqlText,
}

/// A random value. Its type says which of the other keys apply.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct Parameter {
    #[serde(rename = "type")]
    pub kind: ParameterKind,
    /// The least number, date or length of a text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min: Option<Scalar>,
    /// The greatest, included. A whole number may be an expression, such as "100000 * :scale".
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max: Option<Scalar>,
    /// Of an integer. Default: uniform.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub distribution: Option<Spread>,
    /// The parameter of pgbench's function for that distribution.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub skew: Option<f64>,
    /// A decimal's digits after the point. Default: 2.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub digits: Option<u32>,
    /// What a choice picks from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub values: Option<Vec<Scalar>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ParameterKind {
    Integer,
    Decimal,
    Text,
    Choice,
    Date,
    Uuid,
    /// Counts up from `min`. No two transactions of a run get the same number.
    Sequence,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Spread {
    Uniform,
    Gaussian,
    Exponential,
    Zipfian,
}

impl WorkloadEntry {
    /// `None` if the entry has none of the keys.
    pub fn own_sql(&self) -> Option<OwnSql> {
        let sql = OwnSql {
            setup: self.setup.clone(),
            transactions: self.transactions.clone().unwrap_or_default(),
            cleanup: self.cleanup.clone(),
            variables: self.variables.clone().unwrap_or_default(),
        };
        (sql != OwnSql::default()).then_some(sql)
    }
}

impl OwnTransaction {
    pub fn weight(&self) -> u32 {
        self.weight.unwrap_or(1)
    }
}

impl SqlText {
    pub fn text(&self) -> Cow<'_, str> {
        match self {
            Self::Whole(text) => text.into(),
            Self::Lines(lines) => lines.join("\n").into(),
        }
    }
}

impl<'de> Deserialize<'de> for SqlText {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::String(text) => Ok(Self::Whole(text)),
            other => Vec::deserialize(other)
                .map(Self::Lines)
                .map_err(|_| D::Error::custom("expected SQL in quotes or a list of its lines")),
        }
    }
}
