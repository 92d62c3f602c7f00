//! Between the values that people write and those in the kernel's files.

use dbdyno_model::{KnobDomain, Problem, Quantity, Result};

use super::known;

/// Whole numbers up to here are exact in an `f64`.
const EXACT: i128 = 1 << 53;

/// The value in a file's line. Of `always [madvise] never` it is the word in brackets.
pub(super) fn read(line: &str) -> String {
    match line.split_once('[').and_then(|(_, rest)| rest.split_once(']')) {
        Some((chosen, _)) => chosen.into(),
        None => line.split_whitespace().collect::<Vec<_>>().join(" "),
    }
}

pub(super) fn choices(line: &str) -> Vec<String> {
    line.split_whitespace().map(|word| word.trim_matches(['[', ']']).into()).collect()
}

/// As people write it.
pub(super) fn spell(name: &str, value: &str) -> String {
    match value.parse::<i128>() {
        Ok(number @ 0..EXACT) => Quantity::spell(number as f64, known::unit(name)),
        _ => value.into(),
    }
}

pub(super) fn domain(name: &str, present: &str) -> KnobDomain {
    if present.parse::<i128>().is_err() {
        return KnobDomain::Text;
    }
    let (min, max) = known::range(name);
    KnobDomain::Number { min: min.map(|it| it as f64), max: max.map(|it| it as f64), whole: true }
}

/// `asked` as the kernel will read it back. The present value tells what shape it must have.
pub(super) fn for_sysctl(name: &str, asked: &str, present: &str) -> Result<String> {
    let refuse = |rule: String| {
        Problem::invalid(format!("{name} cannot be \"{asked}\": it takes {rule}."))
            .advise(format!("It is \"{}\" now.", spell(name, present)))
    };
    let asked = asked.trim();
    let count = present.split_whitespace().count();
    if count == 0 || present.split_whitespace().any(|word| word.parse::<i128>().is_err()) {
        let plain = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
        return match !asked.is_empty() && asked.chars().all(plain) {
            true => Ok(asked.into()),
            false => Err(refuse("one word".into())),
        };
    }
    let unit = known::unit(name);
    let words = if count == 1 { vec![asked] } else { asked.split_whitespace().collect() };
    let numbers: Option<Vec<_>> = words.iter().map(|word| number(word, unit)).collect();
    let Some(numbers) = numbers.filter(|numbers| numbers.len() == count) else {
        let amount =
            if count == 1 { "a whole number".into() } else { format!("{count} whole numbers") };
        return Err(refuse(unit.map_or(amount.clone(), |unit| format!("{amount} of {unit}"))));
    };
    let value = numbers.iter().map(i128::to_string).collect::<Vec<_>>().join(" ");
    let (min, max) = known::range(name);
    let fits = |it: &i128| min.is_none_or(|min| *it >= min) && max.is_none_or(|max| *it <= max);
    match (min, max) {
        // The idle one of a pair reads 0, which cannot be written.
        _ if value == present || numbers.iter().all(fits) => Ok(value),
        (min, Some(max)) => Err(refuse(format!("{} to {max}", min.unwrap_or_default()))),
        (min, None) => Err(refuse(format!("{} or more", min.unwrap_or_default()))),
    }
}

fn number(word: &str, unit: Option<&str>) -> Option<i128> {
    match word {
        "on" | "true" => Some(1),
        "off" | "false" => Some(0),
        _ => word.parse().ok().or_else(|| {
            let count = Quantity::parse(word)?.in_unit(unit)?;
            (count.fract() == 0.0 && count.abs() < EXACT as f64).then_some(count as i128)
        }),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn people_s_spellings_become_the_kernel_s() {
        for (name, asked, present, expected) in [
            ("vm.dirty_bytes", "8 GB", "0", "8589934592"),
            ("vm.dirty_bytes", "0", "0", "0"),
            ("vm.min_free_kbytes", "1G", "67584", "1048576"),
            ("vm.dirty_expire_centisecs", "5s", "3000", "500"),
            // The kernel would read this as octal.
            ("vm.swappiness", "010", "60", "10"),
            ("kernel.shmmax", "18446744073692774399", "1", "18446744073692774399"),
            ("net.ipv4.tcp_rmem", "4kB\t128kB  6MB", "1 2 3", "4096 131072 6291456"),
        ] {
            assert_eq!(for_sysctl(name, asked, present).unwrap(), expected);
        }
    }

    #[test]
    fn a_value_of_the_wrong_shape_is_told_the_right_one() {
        for (name, asked, present, rule) in [
            ("vm.swappiness", "201", "60", "0 to 200"),
            ("vm.swappiness", "1.5", "60", "a whole number"),
            ("vm.nr_hugepages", "8GB", "0", "a whole number"),
            ("vm.dirty_bytes", "5min", "0", "a whole number of B"),
            ("vm.dirty_bytes", "0", "8192", "8192 or more"),
            ("kernel.sem", "250", "1 2 3 4", "4 whole numbers"),
            ("net.ipv4.tcp_congestion_control", "reno; id", "cubic", "one word"),
        ] {
            let message = for_sysctl(name, asked, present).unwrap_err().message;
            assert!(message.ends_with(&format!("it takes {rule}.")), "{message}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn what_is_shown_can_be_asked_for(
            count in 8192u64.., shift in 0..50u32, index in 0..3usize,
        ) {
            let name = ["vm.dirty_bytes", "vm.min_free_kbytes", "vm.dirty_expire_centisecs"][index];
            // Only sizes in bytes grow beyond an int.
            let value = (if index == 0 { count >> shift } else { count >> 33 }).max(8192).to_string();
            prop_assert_eq!(for_sysctl(name, &spell(name, &value), "1").unwrap(), value);
        }

        #[test]
        fn only_plain_words_reach_the_kernel(asked in ".{0,6}", present in "1|1 2|cubic") {
            if let Ok(value) = for_sysctl("net.ipv4.tcp_x", &asked, &present) {
                prop_assert!(value.chars().all(|c| c.is_ascii_alphanumeric() || "_- ".contains(c)));
            }
        }
    }
}
