//! Key distributions, as sysbench defines them. Zipfian is from its development version.

use rand_distr::{Distribution as _, Zipf};

use crate::random::{Random, below, unit};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Distribution {
    Uniform,
    Gaussian {
        samples: u32,
    },
    /// `share` of the draws fall in a band that is `band` of the range wide; the rest are gaussian.
    Special {
        samples: u32,
        band: f64,
        share: f64,
    },
    /// A share `1 - h` of the draws falls in the lowest `h` of the range.
    Pareto {
        h: f64,
    },
    Zipfian {
        exponent: f64,
    },
}

/// A distribution over `first..=last`.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Keys {
    first: i64,
    count: u64,
    shape: Shape,
}

#[derive(Debug, Clone, Copy)]
enum Shape {
    Uniform,
    Gaussian { samples: u32 },
    Special { samples: u32, band: f64, share: f64 },
    Power(f64),
    Zipf(Zipf<f64>),
}

impl Keys {
    pub fn new(distribution: Distribution, first: i64, last: i64) -> Self {
        let count = (last - first + 1).max(1) as u64;
        let shape = match distribution {
            Distribution::Uniform => Shape::Uniform,
            Distribution::Gaussian { samples } => Shape::Gaussian { samples },
            Distribution::Special { samples, band, share } => {
                Shape::Special { samples, band, share }
            }
            Distribution::Pareto { h } => Shape::Power(h.ln() / (1.0 - h).ln()),
            Distribution::Zipfian { exponent } => Shape::Zipf(
                Zipf::new(count as f64, exponent).expect("the options keep the exponent positive"),
            ),
        };
        Self { first, count, shape }
    }

    pub fn draw(&self, random: &mut Random) -> i64 {
        let count = self.count as f64;
        let bell = |random: &mut Random, samples| {
            (0..samples).map(|_| unit(random)).sum::<f64>() / f64::from(samples)
        };
        let offset = match self.shape {
            Shape::Uniform => return self.first + below(random, self.count) as i64,
            Shape::Gaussian { samples } => count * bell(random, samples),
            Shape::Power(power) => count * unit(random).powf(power),
            Shape::Zipf(zipf) => zipf.sample(random) - 1.0,
            // sysbench uses one draw both to choose the band and to place the key in it, which
            // narrows the band. That is kept: results must match those published with it.
            Shape::Special { samples, band, share } => match (count - 1.0, unit(random)) {
                (span, draw) if draw < 1.0 - share => span * bell(random, samples),
                (span, draw) => draw * (span * band + 1.0) + span * (1.0 - band) / 2.0,
            },
        };
        self.first + (offset as u64).min(self.count - 1) as i64
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::seeded;

    const DRAWS: usize = 200_000;
    const SPECIAL: Distribution = Distribution::Special { samples: 12, band: 0.01, share: 0.75 };

    /// The share of draws that each of the keys 1 to 1,000 got, indexed by key.
    fn shares(distribution: Distribution) -> Vec<f64> {
        let (keys, mut random) = (Keys::new(distribution, 1, 1000), seeded(7, &[]));
        let mut shares = vec![0.0; 1001];
        (0..DRAWS).for_each(|_| shares[keys.draw(&mut random) as usize] += 1.0 / DRAWS as f64);
        assert_eq!(shares[0], 0.0);
        shares
    }

    fn assert_near(actual: f64, expected: f64) {
        assert!((actual / expected - 1.0).abs() < 0.03, "{actual} is not near {expected}");
    }

    #[test]
    fn uniform_reaches_both_ends_evenly() {
        let shares = shares(Distribution::Uniform);
        assert!(shares[1] > 0.0 && shares[1000] > 0.0);
        shares[1..].chunks(100).for_each(|tenth| assert_near(tenth.iter().sum(), 0.1));
    }

    #[test]
    fn gaussian_deviates_by_a_twelfth_of_the_range() {
        let shares = shares(Distribution::Gaussian { samples: 12 });
        let variance: f64 = shares
            .iter()
            .zip(0..)
            .map(|(share, key)| share * (f64::from(key) - 500.5).powi(2))
            .sum();
        assert_near(variance.sqrt(), 1000.0 / 12.0);
    }

    #[test]
    fn special_has_sysbench_s_hot_keys_498_to_506() {
        let shares = shares(SPECIAL);
        let hot: Vec<_> = (1..=1000).filter(|key| shares[*key] > 0.01).collect();
        assert_eq!(hot, (498..=506).collect::<Vec<_>>());
        assert_near(shares[498..=506].iter().sum(), 0.76);
    }

    #[test]
    fn pareto_puts_four_fifths_in_the_lowest_fifth() {
        assert_near(shares(Distribution::Pareto { h: 0.2 })[..=200].iter().sum(), 0.8);
    }

    #[test]
    fn zipfian_weighs_a_rank_by_its_power() {
        let shares = shares(Distribution::Zipfian { exponent: 0.8 });
        let total: f64 = (1..=1000).map(|rank| f64::from(rank).powf(-0.8)).sum();
        assert_near(shares[1], 1.0 / total);
        assert_near(shares[2], 2f64.powf(-0.8) / total);
    }

    #[test]
    fn a_range_of_one_key_gives_that_key() {
        for distribution in
            [Distribution::Uniform, SPECIAL, Distribution::Zipfian { exponent: 1.0 }]
        {
            let (keys, mut random) = (Keys::new(distribution, 5, 5), seeded(1, &[]));
            assert!((0..100).all(|_| keys.draw(&mut random) == 5));
        }
    }
}
