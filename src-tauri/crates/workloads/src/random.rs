//! Seeded random numbers. The generator is named, so that a seed means the same data for ever.

use rand::{Rng, SeedableRng};
use rand_xoshiro::{SplitMix64, Xoshiro256PlusPlus};

pub type Random = Xoshiro256PlusPlus;

/// Derives an unrelated seed for each path from one seed.
pub fn mix_seed(seed: u64, path: &[u64]) -> u64 {
    let scramble = |value| SplitMix64::seed_from_u64(value).next_u64();
    path.iter().fold(scramble(seed), |mixed, step| scramble(mixed ^ step))
}

/// A hash that, unlike the standard library's, is the same in every version.
pub fn digest(text: &str) -> u64 {
    mix_seed(0, &text.bytes().map(u64::from).collect::<Vec<_>>())
}

pub(crate) fn seeded(seed: u64, path: &[u64]) -> Random {
    Random::seed_from_u64(mix_seed(seed, path))
}

/// Uniform in [0, 1).
pub(crate) fn unit(random: &mut Random) -> f64 {
    (random.next_u64() >> 11) as f64 / (1u64 << 53) as f64
}

/// Uniform in `0..bound`, by Lemire's multiplication. Its bias is under `bound` / 2^64.
pub(crate) fn below(random: &mut Random, bound: u64) -> u64 {
    ((u128::from(random.next_u64()) * u128::from(bound)) >> 64) as u64
}

/// Uniform in `low..=high`.
pub(crate) fn between(random: &mut Random, low: i64, high: i64) -> i64 {
    low + below(random, high.abs_diff(low) + 1) as i64
}
