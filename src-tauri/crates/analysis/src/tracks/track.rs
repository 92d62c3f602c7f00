//! One series: its recent seconds one by one, and all of them as sums of blocks.

use std::{collections::VecDeque, ops::Range};

pub(super) const BLOCK_SECONDS: usize = u64::BITS as usize;
/// Ten whole ones, and the one that is being filled.
const RECENT_BLOCKS: usize = 11;
/// Doubling would leave up to half of a long run's room unused.
const SPARE_BLOCKS: usize = 64;

#[derive(Clone, Copy, Default)]
struct Block {
    /// A bit for each second that has a value.
    present: u64,
    sum: f64,
}

impl Block {
    /// How many of its values come before that second's.
    fn place_of(&self, second: usize) -> usize {
        (self.present & (bit_of(second) - 1)).count_ones() as usize
    }
}

fn bit_of(second: usize) -> u64 {
    1 << (second % BLOCK_SECONDS)
}

pub(super) struct Track {
    blocks: Vec<Block>,
    /// For each block from `first` on, the values that it has.
    recent: VecDeque<Vec<f32>>,
    first: usize,
    /// It forgets no second.
    is_whole: bool,
}

impl Track {
    pub fn new(is_whole: bool) -> Self {
        Self { blocks: Vec::new(), recent: VecDeque::new(), first: 0, is_whole }
    }

    /// `change` is given NaN if the second has no value yet.
    pub fn update(&mut self, second: usize, change: impl FnOnce(f32) -> f32) {
        let index = second / BLOCK_SECONDS;
        if self.blocks.len() <= index {
            self.reach(index + 1);
        }
        let old = self.value(second);
        let new = change(old.map_or(f32::NAN, |old| old as f32));
        if new.is_nan() {
            return;
        }
        let block = &mut self.blocks[index];
        if let Some(values) = index.checked_sub(self.first).map(|at| &mut self.recent[at]) {
            match old {
                Some(_) => values[block.place_of(second)] = new,
                None => values.insert(block.place_of(second), new),
            }
        }
        block.present |= bit_of(second);
        block.sum += f64::from(new) - old.unwrap_or(0.0);
    }

    fn reach(&mut self, blocks: usize) {
        if blocks > self.blocks.capacity() {
            self.blocks.reserve_exact(blocks - self.blocks.len() + SPARE_BLOCKS);
        }
        self.blocks.resize(blocks, Block::default());
        let first = if self.is_whole { 0 } else { blocks.saturating_sub(RECENT_BLOCKS) };
        self.recent.drain(..self.recent.len().min(first - self.first));
        self.recent.resize(blocks - first, Vec::new());
        self.first = first;
    }

    /// For a second that is forgotten, the mean of its block.
    pub fn value(&self, second: usize) -> Option<f64> {
        let index = second / BLOCK_SECONDS;
        let block = self.blocks.get(index).filter(|block| block.present & bit_of(second) != 0)?;
        Some(match index.checked_sub(self.first) {
            Some(at) => self.recent[at][block.place_of(second)].into(),
            None => block.sum / f64::from(block.present.count_ones()),
        })
    }

    /// Of the seconds of a block that are in `range`: those that have a value, and their sum.
    pub fn part(&self, index: usize, range: &Range<usize>) -> (u64, f64) {
        let Some(&Block { present, sum }) = self.blocks.get(index) else { return (0, 0.0) };
        let start = index * BLOCK_SECONDS;
        let seconds = range.start.max(start)..range.end.min(start + BLOCK_SECONDS);
        if seconds.len() == BLOCK_SECONDS {
            return (present, sum);
        }
        seconds.fold((0, 0.0), |(present, sum), second| match self.value(second) {
            Some(value) => (present | 1 << (second - start), sum + value),
            None => (present, sum),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn old_seconds_are_forgotten_but_their_sums_and_gaps_are_not() {
        let [mut brief, mut whole] = [false, true].map(Track::new);
        // The last comes hours late, and the one before it twice.
        for second in (0..43_200).filter(|second| second % 7 != 0).chain([43_199, 70]) {
            for track in [&mut brief, &mut whole] {
                track.update(second, |_| (second % 1000) as f32);
            }
        }
        assert_eq!(brief.recent.len(), RECENT_BLOCKS);
        let range = BLOCK_SECONDS..43_190;
        for index in 0..700 {
            assert_eq!(brief.part(index, &range), whole.part(index, &range), "block {index}");
        }
        assert_eq!([70, 77].map(|second| whole.value(second)), [Some(70.0), None]);
        assert_eq!([43_199, 77].map(|second| brief.value(second)), [Some(199.0), None]);
    }

    #[test]
    fn seconds_in_any_order_and_given_twice_are_each_read_back() {
        let (mut track, mut given) = (Track::new(true), [None; 1000]);
        // The squares leave gaps, and come to most of the other seconds several times.
        for turn in 0..700 {
            let second = turn * turn % given.len();
            track.update(second, |old| old.max(0.0) + turn as f32);
            *given[second].get_or_insert(0.0) += turn as f64;
        }
        assert_eq!(Vec::from_iter((0..given.len()).map(|second| track.value(second))), given);
    }
}
