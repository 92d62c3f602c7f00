//! A throw-away server that DB Dyno makes and removes.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct Instance {
    /// `postgres`, `mysql` or `mariadb`.
    pub engine: String,
    /// Default: `local`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub machine: Option<String>,
    /// An absolute path that does not exist yet, or an empty folder.
    pub folder: String,
    /// Default: one that follows from the folder.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub port: Option<u16>,
    /// The address by which clients and standbys reach it. Default: that of its machine.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    /// The folder of the server's programs. Default: the newest that is found.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub binaries: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wal_folder: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub standbys: Option<Vec<Standby>>,
}

/// A streaming standby of PostgreSQL. What is left out follows from the primary.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct Standby {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub synchronous: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub machine: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub port: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub binaries: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wal_folder: Option<String>,
}

/// An engine's programs, as found on a machine.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Installation {
    pub engine: String,
    pub engine_name: String,
    pub version: String,
    pub binaries: String,
    /// Where an instance could go, with the instance's name still to be appended.
    pub suggested_folder: String,
}
