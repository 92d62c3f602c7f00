//! One series: its recent seconds one by one, and the older ones as sums of blocks.

use std::{array, collections::VecDeque, ops::Range};

use super::past::{Past, Total};

pub(super) const BLOCK_SECONDS: usize = u64::BITS as usize;
/// Ten whole ones, and the one that is being filled.
const RECENT_BLOCKS: usize = 11;

/// NaN for a second without a value.
type Seconds = [f32; BLOCK_SECONDS];

pub(super) struct Track {
    past: Past,
    /// The blocks that follow the past's. An empty one takes no room.
    recent: VecDeque<Option<Box<Seconds>>>,
    /// It forgets no second.
    is_whole: bool,
}

impl Track {
    pub fn new(is_whole: bool) -> Self {
        Self { past: Past::default(), recent: VecDeque::new(), is_whole }
    }

    /// `change` is given NaN if the second has no value yet.
    pub fn update(&mut self, second: usize, change: impl FnOnce(f32) -> f32) {
        let (block, place) = (second / BLOCK_SECONDS, second % BLOCK_SECONDS);
        self.reach(block + 1);
        let Some(at) = block.checked_sub(self.past.blocks()) else {
            return self.update_past(block, place, change);
        };
        let seconds = self.recent[at].get_or_insert_with(|| Box::new([f32::NAN; BLOCK_SECONDS]));
        let new = change(seconds[place]);
        if !new.is_nan() {
            seconds[place] = new;
        }
    }

    fn update_past(&mut self, block: usize, place: usize, change: impl FnOnce(f32) -> f32) {
        let (Total { present, sum }, old) = (self.past.get(block), self.values(block)[place]);
        let new = f64::from(change(old.map_or(f32::NAN, |old| old as f32)));
        if !new.is_nan() {
            let sum = sum + new - old.unwrap_or(0.0);
            self.past.set(block, Total { present: present | 1 << place, sum });
        }
    }

    fn reach(&mut self, blocks: usize) {
        if blocks <= self.past.blocks() + self.recent.len() {
            return;
        }
        let forgotten = if self.is_whole { 0 } else { blocks.saturating_sub(RECENT_BLOCKS) };
        while self.past.blocks() < forgotten && !self.recent.is_empty() {
            let oldest = self.past.blocks();
            self.past.set(oldest, self.part(oldest, &(0..usize::MAX)));
            self.recent.pop_front();
        }
        self.past.reach(forgotten);
        self.recent.resize(blocks - forgotten, None);
    }

    /// A second that is forgotten has the mean of its block.
    pub fn values(&self, block: usize) -> [Option<f64>; BLOCK_SECONDS] {
        let Some(at) = block.checked_sub(self.past.blocks()) else {
            let Total { present, sum } = self.past.get(block);
            let mean = sum / f64::from(present.count_ones());
            return array::from_fn(|place| (present >> place & 1 == 1).then_some(mean));
        };
        match self.recent.get(at) {
            Some(Some(seconds)) => seconds.map(|value| (!value.is_nan()).then(|| value.into())),
            _ => [None; BLOCK_SECONDS],
        }
    }

    /// Of the seconds of a block that are in `range`.
    pub fn part(&self, block: usize, range: &Range<usize>) -> Total {
        let places = places_in(block, range);
        if places.len() == BLOCK_SECONDS && block < self.past.blocks() {
            return self.past.get(block);
        }
        let values = self.values(block);
        places.fold(Total::default(), |total, place| match values[place] {
            Some(value) => Total { present: total.present | 1 << place, sum: total.sum + value },
            None => total,
        })
    }
}

/// Those that have a second of `range`.
pub(super) fn blocks_of(range: &Range<usize>) -> Range<usize> {
    range.start / BLOCK_SECONDS..range.end.div_ceil(BLOCK_SECONDS)
}

/// Where in a block the seconds of `range` are.
pub(super) fn places_in(block: usize, range: &Range<usize>) -> Range<usize> {
    let place = |second: usize| second.saturating_sub(block * BLOCK_SECONDS).min(BLOCK_SECONDS);
    place(range.start)..place(range.end)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn value(track: &Track, second: usize) -> Option<f64> {
        track.values(second / BLOCK_SECONDS)[second % BLOCK_SECONDS]
    }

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
        assert_eq!([70, 77].map(|second| value(&whole, second)), [Some(70.0), None]);
        assert_eq!([43_199, 77].map(|second| value(&brief, second)), [Some(199.0), None]);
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
        assert_eq!(Vec::from_iter((0..given.len()).map(|second| value(&track, second))), given);
    }
}
