//! Numbers as cells spell them: grouped, with either decimal mark, and with a unit.

use dbdyno_model::{ColumnRole, DecimalMark, TimeUnit};

use super::vocabulary::time_unit;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Unit {
    None,
    Time(TimeUnit),
    /// What the cell says it is, as in "1200 TPS" or "64 threads".
    Of(ColumnRole),
}

/// What a cell holds in place of a number.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Excuse {
    Absent,
    Failed,
    OutOfMemory,
}

pub(super) fn excuse(cell: &str) -> Option<Excuse> {
    Some(match cell.to_lowercase().as_str() {
        "" | "-" | "--" | "–" | "—" | "/" | "?" | "n/a" | "na" | "#n/a" | "nan" | "null"
        | "none" | "\\n" | "无" => Excuse::Absent,
        "oom" | "out of memory" => Excuse::OutOfMemory,
        "failed" | "fail" | "error" | "crash" | "crashed" | "timeout" | "timed out" | "dnf"
        | "失败" | "超时" => Excuse::Failed,
        _ => return None,
    })
}

pub(super) fn is_number(cell: &str) -> bool {
    parse_either(cell).is_some()
}

pub(super) fn is_percentage(cell: &str) -> bool {
    cell.strip_suffix('%').is_some_and(|it| is_number(it.trim_start_matches(['-', '−'])))
}

/// For a look at a column, before the table's decimal mark is known.
pub(super) fn parse_either(cell: &str) -> Option<(f64, Unit)> {
    parse(cell, DecimalMark::Point).or_else(|| parse(cell, DecimalMark::Comma))
}

/// Never negative.
pub(super) fn parse(cell: &str, mark: DecimalMark) -> Option<(f64, Unit)> {
    let cell = cell.strip_prefix('+').unwrap_or(cell);
    let is_numeric = |c: char| c.is_ascii_digit() || ".,'’_ ".contains(c);
    let (digits, rest) = cell.split_at(cell.find(|c| !is_numeric(c)).unwrap_or(cell.len()));
    let point = if mark == DecimalMark::Point { '.' } else { ',' };
    let (whole, fraction) = digits.trim_end().split_once(point).unwrap_or((digits.trim_end(), ""));
    let groups: Vec<_> = whole.split(|c: char| !c.is_ascii_digit()).collect();
    let is_grouped_well = match groups[..] {
        [first, ref others @ ..] if !others.is_empty() => {
            (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && others.iter().all(|group| group.len() == 3)
        }
        _ => true,
    };
    if !is_grouped_well || !fraction.bytes().all(|byte| byte.is_ascii_digit()) {
        return None;
    }
    let exponent = rest.strip_prefix(['e', 'E']).and_then(|power| power.parse().ok());
    let (power, unit): (i32, _) = match (exponent, rest) {
        (Some(power), _) => (power, Unit::None),
        (_, "") => (0, Unit::None),
        (_, "k" | "K") => (3, Unit::None),
        (_, "万") => (4, Unit::None),
        (_, "M") => (6, Unit::None),
        _ => (0, unit(&rest.to_lowercase())?),
    };
    let value: f64 = format!("{}.{fraction}e{power}", groups.concat()).parse().ok()?;
    (value < 1e18).then_some((value, unit))
}

fn unit(word: &str) -> Option<Unit> {
    Some(match word {
        "tps" => Unit::Of(ColumnRole::Tps),
        "qps" => Unit::Of(ColumnRole::Qps),
        "tpmc" | "nopm" => Unit::Of(ColumnRole::Tpmc),
        "client" | "clients" | "thread" | "threads" | "connections" | "线程" | "并发" => {
            Unit::Of(ColumnRole::Clients)
        }
        "core" | "cores" | "vcpu" | "vcpus" | "核" => Unit::Of(ColumnRole::Cores),
        "min" => Unit::Time(TimeUnit::Min),
        _ => Unit::Time(time_unit(word)?),
    })
}

/// Without multiplying by a fraction, which would leave binary noise.
pub(super) fn converted(value: f64, from: TimeUnit, to: TimeUnit) -> f64 {
    let microseconds = |unit| match unit {
        TimeUnit::Us => 1.0,
        TimeUnit::Ms => 1e3,
        TimeUnit::S => 1e6,
        TimeUnit::Min => 6e7,
    };
    let (from, to) = (microseconds(from), microseconds(to));
    if from >= to { value * (from / to) } else { value / (to / from) }
}
