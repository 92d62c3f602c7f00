//! The page cache.

use std::time::Duration;

use dbdyno_model::{Problem, ProblemCode, Result};

use crate::link::Link;
use crate::root;

const PURPOSE: &str = "Dropping the page cache";
/// Many gigabytes may be waiting for a slow disk.
const SYNC_TIMEOUT: Duration = Duration::from_secs(1800);

/// Changes nothing.
pub fn check(link: &Link) -> Result<()> {
    link.require_linux(PURPOSE)?;
    let script = "[ -w /proc/sys/vm/drop_caches ]";
    if root::run(link, PURPOSE, script, &[], root::PATIENCE)?.status == 0 {
        return Ok(());
    }
    let message = "The page cache cannot be dropped: /proc/sys is read-only, as in a container.";
    Err(Problem::new(ProblemCode::Permission, message)
        .advise("Name the container's host as the machine."))
}

/// Syncs first, because only clean pages can be dropped.
pub fn drop_page_cache(link: &Link) -> Result<()> {
    check(link)?;
    let script = "export LC_ALL=C; sync && env echo 3 >/proc/sys/vm/drop_caches";
    root::run(link, PURPOSE, script, &[], SYNC_TIMEOUT)?.or_explain("drop the page cache").map(drop)
}
