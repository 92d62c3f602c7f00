//! The mix of transactions, and the pauses of the person at a terminal (clauses 5.2.3 to 5.2.5).

use std::time::Duration;

use crate::{
    Terminal, Turn,
    random::{Random, below, unit},
};

pub(super) struct Kind {
    pub name: &'static str,
    /// In a deck of 100.
    cards: u8,
    /// This and the rest are in seconds.
    keying: f64,
    mean_thinking: f64,
    pub p90_limit: f64,
}

pub(super) const NEW_ORDER: usize = 0;
pub(super) const PAYMENT: usize = 1;
pub(super) const ORDER_STATUS: usize = 2;
pub(super) const DELIVERY: usize = 3;

pub(super) const TRANSACTIONS: [Kind; 5] = [
    Kind { name: "new_order", cards: 45, keying: 18.0, mean_thinking: 12.0, p90_limit: 5.0 },
    Kind { name: "payment", cards: 43, keying: 3.0, mean_thinking: 12.0, p90_limit: 5.0 },
    Kind { name: "order_status", cards: 4, keying: 2.0, mean_thinking: 10.0, p90_limit: 5.0 },
    Kind { name: "delivery", cards: 4, keying: 2.0, mean_thinking: 5.0, p90_limit: 5.0 },
    Kind { name: "stock_level", cards: 4, keying: 2.0, mean_thinking: 5.0, p90_limit: 20.0 },
];

/// How long, at least, a terminal has been at work when the run begins. About ten transactions.
const HEAD_START_SECONDS: f64 = 200.0;

/// New orders a minute from one terminal whose database answers at once.
pub(super) fn most_tpmc() -> f64 {
    let of_kind = |kind: &Kind| f64::from(kind.cards) * (kind.keying + kind.mean_thinking);
    60.0 * f64::from(TRANSACTIONS[NEW_ORDER].cards) / TRANSACTIONS.iter().map(of_kind).sum::<f64>()
}

/// The cards that are left of each kind.
#[derive(Default)]
pub(super) struct Deck([u8; 5]);

impl Deck {
    pub fn draw(&mut self, random: &mut Random) -> usize {
        if self.0 == [0; 5] {
            self.0 = TRANSACTIONS.map(|kind| kind.cards);
        }
        let (mut card, mut kind) = (below(random, self.0.iter().sum::<u8>().into()) as u8, 0);
        while card >= self.0[kind] {
            card -= self.0[kind];
            kind += 1;
        }
        self.0[kind] -= 1;
        kind
    }
}

pub(super) struct Operator {
    random: Random,
    deck: Deck,
    /// The kind of its last transaction.
    last: Option<usize>,
}

impl Operator {
    pub fn new(random: Random) -> Self {
        Self { random, deck: Deck::default(), last: None }
    }

    /// Thinks about the last transaction, and keys in the next.
    fn cycle(&mut self) -> (f64, usize) {
        let mean = self.last.map_or(0.0, |kind| TRANSACTIONS[kind].mean_thinking);
        let thinking = mean * (-(1.0 - unit(&mut self.random)).ln()).min(10.0);
        let next = *self.last.insert(self.deck.draw(&mut self.random));
        (thinking + TRANSACTIONS[next].keying, next)
    }
}

impl Terminal for Operator {
    /// Terminals that all began with the run would send their new orders in waves, the first after
    /// 18 s. So each plays through some minutes before it, without a database.
    fn next_turn(&mut self) -> Turn {
        let mut clock = match self.last {
            None => -HEAD_START_SECONDS * (1.0 + unit(&mut self.random)),
            Some(_) => 0.0,
        };
        loop {
            let (seconds, operation) = self.cycle();
            clock += seconds;
            if clock >= 0.0 {
                return Turn { pause: Duration::from_secs_f64(clock), operation };
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::seeded;

    #[test]
    fn a_warehouse_s_ceiling_is_the_specification_s() {
        assert_eq!(format!("{:.2}", 10.0 * most_tpmc()), "12.86");
    }

    #[test]
    fn every_hundred_cards_hold_the_mix() {
        let (mut deck, mut random) = (Deck::default(), seeded(1, &[]));
        for _ in 0..3 {
            let mut counts = [0; 5];
            (0..100).for_each(|_| counts[deck.draw(&mut random)] += 1);
            assert_eq!(counts, [45, 43, 4, 4, 4]);
        }
    }

    #[test]
    fn terminals_keep_the_ceiling_s_pace_from_the_first_seconds() {
        let (terminals, mut per_ten_seconds) = (20_000, [0.0; 6]);
        for number in 0..terminals {
            let (mut operator, mut clock) = (Operator::new(seeded(1, &[number])), 0.0);
            while clock < 60.0 {
                let Turn { pause, operation } = operator.next_turn();
                clock += pause.as_secs_f64();
                if operation == NEW_ORDER && clock < 60.0 {
                    per_ten_seconds[clock as usize / 10] += 1.0;
                }
            }
        }
        let efficiency = per_ten_seconds.map(|count| 6.0 * count / terminals as f64 / most_tpmc());
        assert!(efficiency.iter().all(|share| (0.95..1.05).contains(share)), "{efficiency:?}");
    }
}
