//! pgbench's random and hash functions, by the formulas in its manual. Bounds are included.

use rand_distr::{Distribution, StandardNormal, Zipf};

use super::value::Fault;
use crate::random::{Random, below, mix_seed, unit};

fn count(min: i64, max: i64) -> Result<u64, Fault> {
    if min > max {
        return Err(format!("the range from {min} to {max} is empty"));
    }
    let count = max.checked_sub(min).and_then(|span| span.checked_add(1));
    count.map(i64::unsigned_abs).ok_or_else(|| format!("the range from {min} to {max} is too wide"))
}

/// The number that lies `share` of the way through the range.
fn at_share(min: i64, max: i64, share: f64) -> Result<i64, Fault> {
    let count = count(min, max)?;
    Ok(min + ((count as f64 * share) as u64).min(count - 1) as i64)
}

fn require(holds: bool, rule: &str, skew: f64) -> Result<(), Fault> {
    if holds { Ok(()) } else { Err(format!("the parameter of {rule}, not {skew}")) }
}

pub(super) fn uniform(random: &mut Random, min: i64, max: i64) -> Result<i64, Fault> {
    Ok(min + below(random, count(min, max)?) as i64)
}

pub(super) fn exponential(
    random: &mut Random,
    min: i64,
    max: i64,
    skew: f64,
) -> Result<i64, Fault> {
    require(skew > 0.0, "an exponential distribution must be above 0", skew)?;
    at_share(min, max, -(unit(random) * (-skew).exp_m1()).ln_1p() / skew)
}

pub(super) fn gaussian(random: &mut Random, min: i64, max: i64, skew: f64) -> Result<i64, Fault> {
    require(skew >= 2.0, "a gaussian distribution must be at least 2", skew)?;
    loop {
        let deviation: f64 = StandardNormal.sample(random);
        if deviation.abs() < skew {
            return at_share(min, max, (deviation / skew + 1.0) / 2.0);
        }
    }
}

/// pgbench cannot draw with an exponent under 1.001. This can.
pub(super) fn zipfian(random: &mut Random, min: i64, max: i64, skew: f64) -> Result<i64, Fault> {
    let rule = "a zipfian distribution must be above 0 and at most 1000";
    require(skew > 0.0 && skew <= 1000.0, rule, skew)?;
    let count = count(min, max)?;
    let rank = Zipf::new(count as f64, skew).map_err(|error| error.to_string())?.sample(random);
    Ok(min + ((rank as u64).clamp(1, count) - 1) as i64)
}

/// Austin Appleby's MurmurHash64A, of the number's eight bytes.
pub(super) fn murmur2(number: i64, seed: i64) -> i64 {
    const FACTOR: u64 = 0xc6a4_a793_5bd1_e995;
    let fold = |bits: u64| bits ^ (bits >> 47);
    let block = fold((number as u64).wrapping_mul(FACTOR)).wrapping_mul(FACTOR);
    let state = (seed as u64 ^ FACTOR.wrapping_mul(8) ^ block).wrapping_mul(FACTOR);
    fold(fold(state).wrapping_mul(FACTOR)) as i64
}

pub(super) fn fnv1a(number: i64, seed: i64) -> i64 {
    let step = |state: u64, byte| (state ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    number.to_le_bytes().into_iter().fold(0xcbf2_9ce4_8422_2325 ^ seed as u64, step) as i64
}

/// A Feistel network, applied again until it lands in the range. Not the order that pgbench picks.
pub(super) fn permute(number: i64, size: i64, seed: i64) -> Result<i64, Fault> {
    if size < 1 {
        return Err(format!("the size of a permutation must be at least 1, not {size}"));
    }
    let half = (i64::BITS - size.leading_zeros()).div_ceil(2);
    let mask = (1 << half) - 1;
    let mut place = number.rem_euclid(size) as u64;
    loop {
        let (left, right) = (0..4).fold((place >> half, place & mask), |(left, right), round| {
            (right, left ^ (mix_seed(seed as u64, &[round, right]) & mask))
        });
        place = (left << half) | right;
        if place < size as u64 {
            return Ok(place as i64);
        }
    }
}
