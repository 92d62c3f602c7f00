//! How a workload describes itself, so that forms and checks need no code of their own for it.

use serde::Serialize;
use ts_rs::TS;

use crate::Scalar;

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct WorkloadInfo {
    pub kind: &'static str,
    pub family: &'static str,
    pub summary: &'static str,
    pub options: Vec<OptionInfo>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct OptionInfo {
    pub name: &'static str,
    pub label: &'static str,
    pub help: &'static str,
    pub domain: OptionDomain,
    pub default: Scalar,
    /// A form folds these away at first.
    pub advanced: bool,
    /// The option has an effect only while another one has this value.
    pub only_when: Option<(&'static str, Scalar)>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum OptionDomain {
    Flag,
    Integer { min: i64, max: i64 },
    Decimal { min: f64, max: f64 },
    Choice { choices: Vec<&'static str> },
    Text,
}
