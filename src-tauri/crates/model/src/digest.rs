//! What the digest of a long run keeps.

use std::collections::BTreeMap;

use crate::{Histogram, PanelLine, PanelTopic};

/// Of a run's measured window: each operation's, and under `None` that of all transactions.
pub type Latencies = BTreeMap<Option<String>, Histogram>;

/// Some minutes of one panel of a long run.
#[derive(Debug, Clone, PartialEq)]
pub struct Page {
    pub panel: String,
    pub fine: PageLines,
    /// Only the extremes of every half minute.
    pub coarse: PageLines,
}

#[derive(Debug, Clone, PartialEq)]
pub struct PageLines {
    pub topic: PanelTopic,
    pub lines: Vec<PanelLine>,
}

impl PageLines {
    /// `pages` are of one panel, in the order in which they were turned.
    pub fn joined(pages: Vec<Self>) -> Option<Self> {
        pages.into_iter().reduce(|mut all, later| {
            PanelLine::merge(&mut all.lines, later.lines);
            all
        })
    }
}
