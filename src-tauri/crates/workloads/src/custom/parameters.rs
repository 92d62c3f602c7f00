//! A transaction's typed random parameters.

use std::ops::RangeInclusive;

use dbdyno_model::{Parameter, ParameterKind, Problem, Result, Scalar, Spread};
use jiff::{Span, civil::Date};
use rand::Rng;

use super::{
    draws::uniform,
    expression::Expression,
    functions::{Function, Scope},
    value::{Fault, Names, Value},
};
use crate::random::below;

const ALPHABET: &[u8] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
const MAX_TEXT_LENGTH: i64 = 1 << 20;
const MAX_DIGITS: u32 = 9;

#[derive(Debug)]
pub(super) enum Draw {
    Integer(Expression),
    /// In units of the last digit.
    Decimal {
        units: RangeInclusive<i64>,
        digits: u32,
    },
    Text {
        lengths: RangeInclusive<i64>,
    },
    Choice(Vec<Value>),
    Date {
        first: Date,
        further_days: i64,
    },
    Uuid,
    Sequence {
        first: Expression,
    },
}

impl Draw {
    pub fn of(parameter: &Parameter, names: &mut Names) -> Result<Self> {
        refuse_other_keys(parameter)?;
        let Parameter { min, max, .. } = parameter;
        Ok(match parameter.kind {
            ParameterKind::Integer => {
                let mut arguments = vec![formula(min, "min", names)?, formula(max, "max", names)?];
                let (function, usual_skew) = match parameter.distribution {
                    None | Some(Spread::Uniform) => (Function::Uniform, None),
                    Some(Spread::Gaussian) => (Function::Gaussian, Some(2.5)),
                    Some(Spread::Exponential) => (Function::Exponential, Some(3.0)),
                    Some(Spread::Zipfian) => (Function::Zipfian, Some(1.1)),
                };
                if usual_skew.is_none() && parameter.skew.is_some() {
                    return Err(fault("skew", "needs a distribution other than uniform"));
                }
                let skew = parameter.skew.or(usual_skew);
                arguments.extend(skew.map(|skew| Expression::Constant(Value::Double(skew))));
                Self::Integer(Expression::Call(function, arguments))
            }
            ParameterKind::Decimal => {
                let digits = parameter.digits.unwrap_or(2);
                if digits > MAX_DIGITS {
                    return Err(fault("digits", &format!("must be at most {MAX_DIGITS}")));
                }
                let units = |bound: &Scalar| {
                    let units = (bound.as_f64()? * 10f64.powi(digits as i32)).round();
                    (units.abs() < 1e15).then_some(units as i64)
                };
                Self::Decimal {
                    units: range(parameter, "a number of at most 15 digits", units)?,
                    digits,
                }
            }
            ParameterKind::Text => {
                let length = |bound: &Scalar| match *bound {
                    Scalar::Integer(length @ 0..=MAX_TEXT_LENGTH) => Some(length),
                    _ => None,
                };
                Self::Text { lengths: range(parameter, "a length from 0 to 1,048,576", length)? }
            }
            ParameterKind::Choice => match parameter.values.as_deref() {
                None | Some([]) => return Err(fault("values", "must list at least one value")),
                Some(values) => {
                    Self::Choice(values.iter().map(|value| Value::of(value, Value::Text)).collect())
                }
            },
            ParameterKind::Date => {
                let date = |bound: &Scalar| Date::strptime("%Y-%m-%d", bound.to_string()).ok();
                let dates = range(parameter, "a date such as 2024-12-31", date)?;
                let further_days = dates.end().duration_since(*dates.start()).as_hours() / 24;
                Self::Date { first: *dates.start(), further_days }
            }
            ParameterKind::Uuid => Self::Uuid,
            ParameterKind::Sequence => {
                let min = min.clone().or(Some(Scalar::Integer(1)));
                Self::Sequence { first: formula(&min, "min", names)? }
            }
        })
    }

    /// `serial` is a number from 0 that no other transaction of the run has.
    pub fn draw(&self, scope: &mut Scope, names: &Names, serial: i64) -> Result<Value, Fault> {
        let random = &mut scope.random;
        Ok(match self {
            Self::Integer(expression) => scope.evaluate(expression, names)?,
            Self::Decimal { units, digits } => {
                let units = uniform(random, *units.start(), *units.end())?;
                let number = units as f64 / 10f64.powi(*digits as i32);
                Value::Decimal(format!("{number:.*}", *digits as usize).into())
            }
            Self::Text { lengths } => {
                let length = uniform(random, *lengths.start(), *lengths.end())?;
                let letter =
                    |_| char::from(ALPHABET[below(random, ALPHABET.len() as u64) as usize]);
                Value::Text((0..length).map(letter).collect::<String>().into())
            }
            Self::Choice(values) => values[below(random, values.len() as u64) as usize].clone(),
            Self::Date { first, further_days } => {
                let days = Span::new().days(uniform(random, 0, *further_days)?);
                Value::Text(first.saturating_add(days).to_string().into())
            }
            Self::Uuid => {
                // Version 4 of RFC 9562 fixes these six bits.
                let (fixed, version_4) = (0xf << 76 | 0x3 << 62, 0x4 << 76 | 0x2 << 62);
                let bits = u128::from(random.next_u64()) << 64 | u128::from(random.next_u64());
                let hex = format!("{:032x}", bits & !fixed | version_4);
                let groups = [0..8, 8..12, 12..16, 16..20, 20..32].map(|group| &hex[group]);
                Value::Text(groups.join("-").into())
            }
            Self::Sequence { first } => {
                let number = scope.evaluate(first, names)?.integer()?.checked_add(serial);
                Value::Integer(number.ok_or("the sequence has run out of numbers")?)
            }
        })
    }
}

fn fault(key: &str, complaint: &str) -> Problem {
    Problem::invalid(format!("\"{key}\" {complaint}.")).at(format_args!("/{key}"))
}

/// A key that would be ignored is most likely a mistake in the type.
fn refuse_other_keys(parameter: &Parameter) -> Result<()> {
    use ParameterKind::*;
    let Parameter { kind, min, max, distribution, skew, digits, values } = parameter;
    let keys: [(&str, bool, &[ParameterKind]); 6] = [
        ("min", min.is_some(), &[Integer, Decimal, Text, Date, Sequence]),
        ("max", max.is_some(), &[Integer, Decimal, Text, Date]),
        ("distribution", distribution.is_some(), &[Integer]),
        ("skew", skew.is_some(), &[Integer]),
        ("digits", digits.is_some(), &[Decimal]),
        ("values", values.is_some(), &[Choice]),
    ];
    match keys.into_iter().find(|(_, is_set, kinds)| *is_set && !kinds.contains(kind)) {
        Some((key, ..)) => Err(fault(key, "does not apply to this type")),
        None => Ok(()),
    }
}

fn formula(bound: &Option<Scalar>, key: &str, names: &mut Names) -> Result<Expression> {
    match bound {
        Some(Scalar::Integer(number)) => Ok(Expression::Constant(Value::Integer(*number))),
        Some(Scalar::Text(text)) => Expression::parse(text, names)
            .map_err(|reason| fault(key, &format!("cannot be read: {reason}"))),
        _ => Err(fault(key, "must be a whole number, or an expression such as 1000 * :scale")),
    }
}

fn range<T: PartialOrd>(
    parameter: &Parameter,
    wanted: &str,
    read: impl Fn(&Scalar) -> Option<T>,
) -> Result<RangeInclusive<T>> {
    let bound = |bound: &Option<Scalar>, key| {
        bound.as_ref().and_then(&read).ok_or_else(|| fault(key, &format!("must be {wanted}")))
    };
    let range = bound(&parameter.min, "min")?..=bound(&parameter.max, "max")?;
    if range.is_empty() { Err(fault("max", "must not be less than \"min\"")) } else { Ok(range) }
}
