//! Tells right answers from wrong ones: at scale 1 by the known ones, at any scale by each other.

use dbdyno_engines::Value;
use dbdyno_model::{Answer, ResultCheck, text::counted};
use tpchgen::q_and_a::answers_sf1;

use crate::digest;

/// Each row's cells.
fn known(number: u8) -> impl Iterator<Item = Vec<&'static str>> {
    let table = answers_sf1::answer(number.into()).expect("there are 22 answers");
    let rows = table.lines().filter(|line| !line.trim().is_empty()).skip(1);
    rows.map(|row| row.split('|').map(str::trim).collect())
}

/// Keys, counts and text compare exactly. Engines round the rest each in their own way.
fn as_decimal(cell: &str) -> Option<f64> {
    cell.parse().ok().filter(|_| cell.contains('.'))
}

/// The digest ignores the rows' order, since at some scales there are ties in it.
pub(super) fn examine(number: u8, scale: f64, rows: &[Vec<Value>]) -> Answer {
    let model = known(number).next().expect("no known answer is empty");
    let (decimal, exact): (Vec<_>, Vec<_>) =
        (0..model.len()).partition(|column| as_decimal(model[*column]).is_some());
    let digest_of = |row: &Vec<Value>| {
        let cells = exact.iter().filter_map(|column| row.get(*column));
        // PostgreSQL pads fixed-width text.
        digest(&cells.map(|cell| cell.to_string().trim_end().to_owned() + "|").collect::<String>())
    };
    let sum_of = |column: &usize| {
        rows.iter().filter_map(|row| row.get(*column)?.as_f64()).fold(0.0, |sum, each| sum + each)
    };
    Answer {
        rows: rows.len() as u64,
        digest: format!("{:016x}", rows.iter().map(digest_of).fold(0, u64::wrapping_add)),
        sums: decimal.iter().map(sum_of).collect(),
        fault: if scale == 1.0 { find_fault(number, rows) } else { None },
        ..Answer::default()
    }
}

fn find_fault(number: u8, rows: &[Vec<Value>]) -> Option<String> {
    let expected: Vec<_> = known(number).collect();
    if rows.len() != expected.len() {
        return Some(format!("has {}, not {}", counted(rows.len() as u64, "row"), expected.len()));
    }
    (1..).zip(rows.iter().zip(expected)).find_map(|(place, (row, cells))| {
        if row.len() != cells.len() {
            return Some(format!("has {} columns, not {}", row.len(), cells.len()));
        }
        let column = (0..row.len()).find(|at| !matches(number, *at, &row[*at], cells[*at]))?;
        let found = row[column].to_string();
        Some(format!(
            "has \"{}\" in row {place}, column {}, not \"{}\"",
            found.trim(),
            column + 1,
            cells[column]
        ))
    })
}

fn matches(number: u8, column: usize, found: &Value, cell: &str) -> bool {
    // The known answers are rounded to two places. That of Q17 is also three cents under the exact
    // quotient, 2,438,842.38 / 7.
    let tolerance = if number == 17 { 0.04 } else { 0.0051 };
    match as_decimal(cell) {
        Some(expected) => found.as_f64().is_some_and(|found| (found - expected).abs() < tolerance),
        // In tpchgen's copy these keys have lost their last two digits.
        None if (number, column) == (11, 0) => {
            found.as_i64().is_some_and(|key| cell.parse().unwrap_or(0) == key / 100)
        }
        None => found.to_string().trim() == cell,
    }
}

/// Each query's name, with the answers of its executions.
type Executions<'a> = [(String, &'a [Answer])];

/// Absent if no query completed.
pub(super) fn are_right(queries: &Executions) -> Option<ResultCheck> {
    let fault = |(name, answers): &(String, &[Answer])| {
        Some(format!("{name} {}.", answers.iter().find_map(|answer| answer.fault.as_ref())?))
    };
    let answered = queries.iter().filter(|(_, answers)| !answers.is_empty()).count();
    let all_well = format!("{answered} of the 22 known answers were compared, cell by cell.");
    (answered > 0).then(|| check("Answers are right", queries.iter().filter_map(fault), all_well))
}

/// Absent if no query completed twice.
pub(super) fn agree(queries: &Executions) -> Option<ResultCheck> {
    let fault = |(name, answers): &(String, &[Answer])| {
        let (first, others) = answers.split_first()?;
        let other = others.iter().find(|other| !are_alike(first, other))?;
        Some(match other.rows == first.rows {
            true => format!("{name} gave different values from one execution to another."),
            false => format!("{name} gave {}, then {}.", counted(first.rows, "row"), other.rows),
        })
    };
    let repeated = queries.iter().filter(|(_, answers)| answers.len() > 1).count();
    let all_well = format!("Every execution gave the same answer, for {repeated} of the queries.");
    (repeated > 0).then(|| check("Executions agree", queries.iter().filter_map(fault), all_well))
}

/// A sum of floats depends a little on the order in which it was added up.
fn are_alike(one: &Answer, other: &Answer) -> bool {
    let close = |(one, other): (&f64, &f64)| (one - other).abs() <= 1e-11 * one.abs().max(1.0);
    (one.rows, &one.digest) == (other.rows, &other.digest)
        && one.sums.iter().zip(&other.sums).all(close)
}

fn check(name: &str, faults: impl Iterator<Item = String>, all_well: String) -> ResultCheck {
    let faults: Vec<_> = faults.collect();
    let passed = faults.is_empty();
    ResultCheck {
        name: name.into(),
        passed,
        detail: if passed { all_well } else { faults.join(" ") },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn right_rows(number: u8) -> Vec<Vec<Value>> {
        let value = |cell: &str| match (as_decimal(cell), cell.parse::<i64>()) {
            (Some(decimal), _) => Value::Float(decimal + 0.004),
            (_, Ok(key)) if number == 11 => Value::Integer(key * 100 + 37),
            (_, Ok(whole)) => Value::Integer(whole),
            _ if number == 11 => Value::Integer(37),
            _ => Value::Text(format!("{cell}  ")),
        };
        known(number).map(|row| row.into_iter().map(value).collect()).collect()
    }

    #[test]
    fn a_change_to_any_column_of_any_answer_fails_both_checks() {
        for number in 1..=22 {
            let rows = right_rows(number);
            let right = examine(number, 1.0, &rows);
            let verdicts = |rows: &[Vec<Value>]| {
                let answers = [right.clone(), examine(number, 1.0, rows)];
                let queries = [(format!("Q{number}"), &answers[..])];
                [are_right(&queries), agree(&queries)].map(|check| check.unwrap().passed)
            };
            assert_eq!(verdicts(&rows), [true; 2], "Q{number}: {:?}", right.fault);
            assert_eq!(verdicts(&rows[1..]), [false; 2], "Q{number}");
            for column in 0..rows[0].len() {
                let mut wrong = rows.clone();
                wrong[0][column] = match &rows[0][column] {
                    Value::Float(value) => Value::Float(value + 0.05 + value.abs() * 1e-8),
                    Value::Integer(value) => Value::Integer(value + 100),
                    other => Value::Text(format!("x{other}")),
                };
                assert_eq!(verdicts(&wrong), [false; 2], "Q{number}, column {column}");
            }
        }
    }

    #[test]
    fn rows_out_of_order_are_wrong_and_the_fault_says_where() {
        let mut rows = right_rows(4);
        rows.swap(1, 2);
        let fault = examine(4, 1.0, &rows).fault.unwrap();
        assert_eq!(fault, "has \"3-MEDIUM\" in row 2, column 1, not \"2-HIGH\"");
    }

    #[test]
    fn with_nothing_to_compare_no_check_is_claimed() {
        assert_eq!(are_right(&[("Q1".into(), &[])]), None);
        assert_eq!(agree(&[("Q1".into(), &[Answer::default()])]), None);
    }
}
