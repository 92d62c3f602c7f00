//! What is typed into a terminal (clauses 2.1.6 and 2.4.1 to 2.8.1).

use super::{CUSTOMERS, DISTRICTS, ITEMS};
use crate::random::{Random, between};

/// NURand's constants. Those for last names must differ by 65 to 119, but not by 96 or 112.
const C_LAST_LOADED: i64 = 157;
const C_LAST_RUN: i64 = 223;
const C_CUSTOMER: i64 = 259;
const C_ITEM: i64 = 7911;
pub(super) const UNUSED_ITEM: i64 = ITEMS + 1;

const SYLLABLES: [&str; 10] =
    ["BAR", "OUGHT", "ABLE", "PRI", "PRES", "ESE", "ANTI", "CALLY", "ATION", "EING"];

fn nurand(random: &mut Random, mask: i64, constant: i64, (low, high): (i64, i64)) -> i64 {
    ((between(random, 0, mask) | between(random, low, high)) + constant) % (high - low + 1) + low
}

fn last_name(number: i64) -> String {
    [100, 10, 1].map(|place| SYLLABLES[(number / place % 10) as usize]).concat()
}

/// A district's first thousand customers have one name each, so that every look-up finds someone.
pub(super) fn loaded_last_name(random: &mut Random, customer: i64) -> String {
    last_name(if customer <= 1000 {
        customer - 1
    } else {
        nurand(random, 255, C_LAST_LOADED, (0, 999))
    })
}

pub(super) fn chance(random: &mut Random, percent: i64) -> bool {
    between(random, 1, 100) <= percent
}

pub(super) enum Customer {
    Id(i64),
    LastName(String),
}

pub(super) struct Line {
    pub item: i64,
    pub supplier: i64,
    pub quantity: i64,
}

/// A terminal's place.
pub(super) struct Desk {
    pub random: Random,
    /// Those in use.
    pub warehouses: i64,
    pub warehouse: i64,
    /// Only stock-level keeps to it.
    pub district: i64,
}

impl Desk {
    pub fn any_district(&mut self) -> i64 {
        between(&mut self.random, 1, DISTRICTS)
    }

    pub fn customer_id(&mut self) -> i64 {
        nurand(&mut self.random, 1023, C_CUSTOMER, (1, CUSTOMERS))
    }

    pub fn customer(&mut self) -> Customer {
        match chance(&mut self.random, 60) {
            true => {
                Customer::LastName(last_name(nurand(&mut self.random, 255, C_LAST_RUN, (0, 999))))
            }
            false => Customer::Id(self.customer_id()),
        }
    }

    /// Another warehouse in `percent` of the cases, if there is another.
    pub fn warehouse_remote_in(&mut self, percent: i64) -> i64 {
        if self.warehouses == 1 || !chance(&mut self.random, percent) {
            return self.warehouse;
        }
        let other = between(&mut self.random, 1, self.warehouses - 1);
        other + i64::from(other >= self.warehouse)
    }

    /// Sorted, so that no two orders lock stock in opposite orders. An unused item comes last.
    pub fn order_lines(&mut self) -> Vec<Line> {
        let count = between(&mut self.random, 5, 15);
        let line = |_| Line {
            item: nurand(&mut self.random, 8191, C_ITEM, (1, ITEMS)),
            supplier: self.warehouse_remote_in(1),
            quantity: between(&mut self.random, 1, 10),
        };
        let mut lines: Vec<_> = (0..count).map(line).collect();
        if chance(&mut self.random, 1) {
            lines[0].item = UNUSED_ITEM;
        }
        lines.sort_by_key(|line| (line.item, line.supplier));
        lines
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::seeded;

    fn desk() -> Desk {
        Desk { random: seeded(1, &[]), warehouses: 3, warehouse: 2, district: 1 }
    }

    #[test]
    fn last_names_are_spelled_as_in_the_specification_s_examples() {
        assert_eq!([last_name(371), last_name(40)], ["PRICALLYOUGHT", "BARPRESBAR"]);
    }

    #[test]
    fn one_order_and_one_line_in_a_hundred_are_invalid_and_remote() {
        let mut desk = desk();
        let orders: Vec<_> = (0..20_000).map(|_| desk.order_lines()).collect();
        let invalid = orders.iter().filter(|lines| lines[lines.len() - 1].item == UNUSED_ITEM);
        let from =
            |warehouse| orders.iter().flatten().filter(|it| it.supplier == warehouse).count();
        assert!((160..240).contains(&invalid.count()));
        assert!([from(1), from(3)].iter().all(|lines| (900..1100).contains(lines)));
        assert!((197_000..199_000).contains(&from(2)));
    }

    #[test]
    fn nurand_favours_the_values_whose_low_bits_are_set() {
        let (mut desk, mut counts) = (desk(), [0; 3001]);
        (0..100_000).for_each(|_| counts[desk.customer_id() as usize] += 1);
        // Ten bits that are each set with a chance of 3/4, for 1,024 of the 3,000 second draws.
        let expected = 1e5 * 0.75f64.powi(10) * 1024.0 / 3000.0;
        let hottest = f64::from(counts[(2047 + C_CUSTOMER + 1) as usize]);
        assert!(counts[0] == 0 && (hottest / expected - 1.0).abs() < 0.1, "{hottest}");
    }
}
