//! A server as its machine sees it: its process, what started it, and its log.

mod commands;
mod logs;
mod option_files;
pub(crate) mod process;
pub(crate) mod search;
pub(crate) mod supervisor;

use dbdyno_model::Result;
use serde::{Deserialize, Serialize};

pub use self::commands::propose;
pub use self::logs::{LogMark, log_since, mark_log};
pub use self::option_files::option_folder;
use self::search::Search;
use crate::link::Link;

/// What tells one server from the others on its machine.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ServerHint {
    pub process_names: Vec<String>,
    /// As the server reports it, which is inside its container if it has one. So is the port.
    pub data_directory: Option<String>,
    pub port: Option<u16>,
    /// Files or folders, absolute or relative to the data directory.
    pub log_files: Vec<String>,
}

/// `None` where it cannot be told.
pub fn is_running(link: &Link, hint: &ServerHint) -> Result<Option<bool>> {
    if link.require_linux("").is_err() {
        return Ok(None);
    }
    let search = Search::new(link, hint)?;
    Ok(match &search.matches[..] {
        [] => (!search.in_doubt).then_some(false),
        // Containers of one image all report the same folder and port.
        [server] if !server.is_contained() => Some(true),
        _ => None,
    })
}

/// How many processes the kernel has killed for want of memory since it started, in any cgroup.
pub fn oom_kills(link: &Link) -> Option<u64> {
    let printed = link.ask("grep '^oom_kill ' /proc/vmstat").ok()?.stdout;
    printed.split_whitespace().nth(1)?.parse().ok()
}
