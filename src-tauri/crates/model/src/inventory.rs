//! A user's machines and targets.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Address;

pub const INVENTORY_VERSION: u32 = 1;
/// The machine that DB Dyno itself runs on. It always exists.
pub const LOCAL_MACHINE: &str = "local";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Inventory {
    pub version: u32,
    #[serde(default)]
    pub machines: BTreeMap<String, Machine>,
    #[serde(default)]
    pub targets: BTreeMap<String, Target>,
}

impl Default for Inventory {
    fn default() -> Self {
        Self { version: INVENTORY_VERSION, machines: BTreeMap::new(), targets: BTreeMap::new() }
    }
}

/// A Linux machine reached over SSH. What is left out comes from the SSH configuration.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct Machine {
    /// `[user@]host[:port]`, where the host may be an alias.
    pub ssh: String,
    /// A private key file. Without one: the agent, the configured or usual keys, then a password.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    /// Default: ~/.ssh/known_hosts.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub known_hosts: Option<String>,
    /// Default: ~/.ssh/config.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ssh_config: Option<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Target {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub machines: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub nodes: Vec<Node>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Node {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub machine: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stop: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start: Option<String>,
}

impl Target {
    /// Where clients connect: the target's own URL, else the primary's, else the first node's.
    pub fn client_url(&self) -> Option<&str> {
        let primary = self.nodes.iter().filter(|node| node.role.as_deref() == Some("primary"));
        self.url
            .as_deref()
            .or_else(|| primary.chain(&self.nodes).find_map(|node| node.url.as_deref()))
    }

    /// The machines that the inventory names for it, each once.
    pub fn named_machines(&self) -> Vec<String> {
        let mut names: Vec<String> = Vec::new();
        for name in self.machines.iter().chain(self.nodes.iter().flat_map(|node| &node.machine)) {
            if !names.contains(name) {
                names.push(name.clone());
            }
        }
        names
    }
}

/// The inventory as screens show it. It holds no password, even where the file does.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct InventoryView {
    pub path: String,
    /// Without `local`.
    pub machines: BTreeMap<String, Machine>,
    pub targets: BTreeMap<String, TargetView>,
    /// The hosts that ~/.ssh/config names.
    pub ssh_aliases: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct TargetView {
    pub url: String,
    pub address: Address,
    /// What it runs on; empty for a managed database.
    pub machines: Vec<String>,
    /// The quick start's SQLite file, which is there without an inventory entry.
    pub built_in: bool,
}

/// What a target says about itself.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct TargetFacts {
    /// `postgres`, `mysql`, `mariadb` or `sqlite`.
    pub engine: String,
    pub engine_name: String,
    pub version: String,
    /// The server's own version string, whole.
    pub banner: String,
    /// Whether the connection is encrypted, where the server tells.
    pub encrypted: Option<bool>,
    pub round_trip_ms: f64,
    pub data_directory: Option<String>,
}
