//! Every number that DB Dyno shows is computed here, from ticks. No I/O, and no clock.

mod estimate;
mod figure;
mod panels;
mod tally;
mod timeline;
mod warnings;

pub use figure::{FigureRun, figure};
pub use tally::Tally;
pub use timeline::Timeline;

/// Stored summaries carry this stamp. Raise it with any change to what `Tally` computes, and they
/// are computed again.
pub const ANALYSIS_VERSION: u32 = 1;

/// Six significant digits are more than any run can claim, and keep binary noise out of exports.
fn tidy(value: f64) -> f64 {
    format!("{value:.5e}").parse().unwrap_or(value)
}
