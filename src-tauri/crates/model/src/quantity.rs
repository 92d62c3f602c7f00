//! Sizes and times as configuration files write them: 20GB, 8G, 5min.

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Quantity {
    Plain(f64),
    /// A kilobyte is 1,024 bytes, as in every engine's configuration.
    Bytes(f64),
    Microseconds(f64),
}

const SIZES: [&str; 5] = ["B", "kB", "MB", "GB", "TB"];
const TIMES: [(&str, f64); 6] =
    [("us", 1.0), ("ms", 1e3), ("s", 1e6), ("min", 6e7), ("h", 3.6e9), ("d", 8.64e10)];

impl Quantity {
    /// A lone `m` is a megabyte, as in my.cnf: minutes are `min`.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        let digits = text.trim_end_matches(|c: char| c.is_ascii_alphabetic());
        let number = digits.trim_end().parse::<f64>().ok().filter(|number| number.is_finite())?;
        let unit = text[digits.len()..].to_lowercase();
        if unit.is_empty() {
            return Some(Self::Plain(number));
        }
        if let Some((_, length)) = TIMES.iter().find(|(name, _)| *name == unit) {
            return Some(Self::Microseconds(number * length));
        }
        let power = match unit.as_str() {
            "b" => 0,
            "k" | "kb" | "kib" => 1,
            "m" | "mb" | "mib" => 2,
            "g" | "gb" | "gib" => 3,
            "t" | "tb" | "tib" => 4,
            _ => return None,
        };
        Some(Self::Bytes(number * 1024f64.powi(power)))
    }

    /// How many of `unit` ("8kB", "ms") this is. A plain number is in that unit already.
    pub fn in_unit(self, unit: Option<&str>) -> Option<f64> {
        match (self, unit.and_then(Self::of_unit)) {
            (Self::Plain(number), _) => Some(number),
            (Self::Bytes(amount), Some(Self::Bytes(one)))
            | (Self::Microseconds(amount), Some(Self::Microseconds(one))) => Some(amount / one),
            _ => None,
        }
    }

    /// `count` of `unit`, in the largest unit that keeps it whole.
    pub fn spell(count: f64, unit: Option<&str>) -> String {
        let (amount, steps): (f64, Vec<_>) = match unit.and_then(Self::of_unit) {
            Some(Self::Bytes(one)) if count > 0.0 => {
                (count * one, SIZES.into_iter().zip((0..).map(|n| 1024f64.powi(n))).collect())
            }
            Some(Self::Microseconds(one)) if count > 0.0 => (count * one, TIMES.into()),
            _ => return count.to_string(),
        };
        match steps.into_iter().rfind(|(_, size)| amount % size == 0.0) {
            Some((name, size)) => format!("{}{name}", amount / size),
            None => count.to_string(),
        }
    }

    fn of_unit(unit: &str) -> Option<Self> {
        match unit.starts_with(|c: char| c.is_ascii_digit()) {
            true => Self::parse(unit),
            false => Self::parse(&format!("1{unit}")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn count(text: &str, unit: &str) -> Option<f64> {
        Quantity::parse(text)?.in_unit(Some(unit))
    }

    #[test]
    fn people_s_spellings_come_to_the_knob_s_own_unit() {
        assert_eq!(count("20GB", "MB"), Some(20_480.0));
        assert_eq!(count("8G", "B"), Some(8_589_934_592.0));
        assert_eq!(count("1.5 gib", "8kB"), Some(196_608.0));
        assert_eq!(count("5min", "s"), Some(300.0));
        assert_eq!(count("-1", "ms"), Some(-1.0));
    }

    #[test]
    fn a_size_is_never_read_as_a_time() {
        assert_eq!([count("5m", "s"), count("5min", "kB"), count("5 parsecs", "s")], [None; 3]);
        assert_eq!(["inf", "nan", "GB", ""].map(Quantity::parse), [None; 4]);
    }

    #[test]
    fn what_is_spelled_reads_back() {
        for unit in ["B", "kB", "8kB", "MB", "us", "ms", "s", "min"] {
            for number in (-1..5000).chain((1..40).map(|n| 1i64 << n)).map(|n| n as f64) {
                assert_eq!(count(&Quantity::spell(number, Some(unit)), unit), Some(number));
            }
        }
        assert_eq!(Quantity::spell(16_384.0, Some("8kB")), "128MB");
    }
}
