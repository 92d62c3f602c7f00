//! Machines, this one or any Linux machine over SSH: scripts, hardware facts and samples.
//! Every call blocks. Nothing here knows about databases, runs or the store.

mod devices;
mod hardware;
mod link;
mod listing;
mod local;
mod portable;
mod sampling;
mod script;
mod ssh;
mod volumes;

pub use link::Link;
pub use sampling::{Reading, Sampler};
pub use script::{Output, shell_quote};
pub use ssh::{ssh_aliases, trust_host_key, validate};

/// The same cases on every run, so that a failure can be repeated.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases: 128,
        rng_seed: proptest::test_runner::RngSeed::Fixed(20),
        failure_persistence: None,
        ..Default::default()
    }
}
