//! What is left of a series' forgotten seconds: which had a value, and their sum for each block.

use std::collections::BTreeMap;

/// Doubling would leave up to half of a long run's room unused.
const SPARE_BLOCKS: usize = 64;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Total {
    /// A bit for each second that has a value.
    pub present: u64,
    pub sum: f64,
}

#[derive(Default)]
pub(super) struct Past {
    /// As precise as the values are. NaN for a block without any.
    sums: Vec<f32>,
    /// Only of the blocks that lack some of their seconds.
    present: BTreeMap<u32, u64>,
}

impl Past {
    pub fn blocks(&self) -> usize {
        self.sums.len()
    }

    pub fn get(&self, block: usize) -> Total {
        let Some(&sum) = self.sums.get(block).filter(|sum| !sum.is_nan()) else {
            return Total::default();
        };
        let present = self.present.get(&(block as u32)).copied().unwrap_or(u64::MAX);
        Total { present, sum: sum.into() }
    }

    pub fn set(&mut self, block: usize, Total { present, sum }: Total) {
        self.reach(block + 1);
        self.sums[block] = if present == 0 { f32::NAN } else { sum as f32 };
        match present {
            0 | u64::MAX => self.present.remove(&(block as u32)),
            some => self.present.insert(block as u32, some),
        };
    }

    /// Adds empty blocks until there are that many.
    pub fn reach(&mut self, blocks: usize) {
        if blocks > self.sums.capacity() {
            self.sums.reserve_exact(blocks - self.sums.len() + SPARE_BLOCKS);
        }
        self.sums.resize(blocks.max(self.sums.len()), f32::NAN);
    }
}
