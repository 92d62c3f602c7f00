//! Every number that DB Dyno shows is computed here, from ticks. No I/O, and no clock.

mod agreement;
mod digest;
mod dips;
mod estimate;
mod figure;
mod imported;
mod itemised;
mod load_machines;
mod numbers;
mod pacing;
mod panels;
mod patterns;
pub mod peak;
mod reported;
mod scores;
mod steadiness;
mod subject;
mod sweeps;
mod tally;
mod timeline;
mod tracks;
mod verdict;
mod wal;
mod warnings;
mod whole_seconds;

pub use digest::{Digest, Stretch};
pub use figure::{
    Compared, FigureRun, FigureSources, check_figure, compare, figure, proposals, runs_to_replay,
};
pub use imported::imported_summary;
pub use patterns::LEAST_SECONDS_OF_LAG;
pub use steadiness::{Steadiness, WarmupEnd};
pub use sweeps::across_runs;
pub use tally::Tally;
pub use timeline::Timeline;
pub use whole_seconds::WholeSeconds;

/// Stored summaries and digests carry this stamp. Raise it with any change to what `Tally` or
/// `Timeline` computes, and they are computed again.
pub const ANALYSIS_VERSION: u32 = 8;

/// Six significant digits are more than any run can claim, and keep binary noise out of exports.
fn tidy(value: f64) -> f64 {
    format!("{value:.5e}").parse().unwrap_or(value)
}

/// For a sentence: two or three significant digits, and no zeros after the point.
fn number(value: f64) -> String {
    match value.abs() {
        99.5.. => dbdyno_model::text::grouped(value.round() as u64),
        9.95.. => format!("{value:.0}"),
        _ => format!("{value:.1e}").parse::<f64>().unwrap_or(value).to_string(),
    }
}

/// "1 core", "0.3 cores".
fn cores(count: f64) -> String {
    let count = number(count);
    format!("{count} {}", if count == "1" { "core" } else { "cores" })
}

/// `share` is from 0 to 1.
fn percent(share: f64) -> String {
    match share.abs() * 100.0 {
        small @ 0.01..0.95 => format!("{}%", number(small)),
        percent => format!("{percent:.0}%"),
    }
}

/// In the order of first appearance.
fn distinct<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    items.into_iter().fold(Vec::new(), |mut kept, item| {
        if !kept.contains(&item) {
            kept.push(item);
        }
        kept
    })
}
