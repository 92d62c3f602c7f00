//! Evaluates expressions as pgbench's manual defines them.

use std::{cmp::Ordering, ops::RangeInclusive};

use super::{
    draws,
    expression::Expression,
    value::{Fault, Names, Slot, Value},
};
use crate::random::Random;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Function {
    Or,
    And,
    Not,
    Is,
    Case,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
    BitOr,
    BitXor,
    BitAnd,
    ShiftLeft,
    ShiftRight,
    Add,
    Subtract,
    Multiply,
    Divide,
    Modulo,
    Abs,
    Debug,
    Double,
    Int,
    Exp,
    Ln,
    Sqrt,
    Pi,
    Pow,
    Greatest,
    Least,
    Murmur2,
    Fnv1a,
    Permute,
    Uniform,
    Exponential,
    Gaussian,
    Zipfian,
}

/// With the numbers of arguments that each takes.
const NAMED: [(&str, Function, RangeInclusive<usize>); 21] = [
    ("abs", Function::Abs, 1..=1),
    ("debug", Function::Debug, 1..=1),
    ("double", Function::Double, 1..=1),
    ("exp", Function::Exp, 1..=1),
    ("greatest", Function::Greatest, 1..=16),
    ("hash", Function::Murmur2, 1..=2),
    ("hash_fnv1a", Function::Fnv1a, 1..=2),
    ("hash_murmur2", Function::Murmur2, 1..=2),
    ("int", Function::Int, 1..=1),
    ("least", Function::Least, 1..=16),
    ("ln", Function::Ln, 1..=1),
    ("mod", Function::Modulo, 2..=2),
    ("permute", Function::Permute, 2..=3),
    ("pi", Function::Pi, 0..=0),
    ("pow", Function::Pow, 2..=2),
    ("power", Function::Pow, 2..=2),
    ("random", Function::Uniform, 2..=2),
    ("random_exponential", Function::Exponential, 3..=3),
    ("random_gaussian", Function::Gaussian, 3..=3),
    ("random_zipfian", Function::Zipfian, 3..=3),
    ("sqrt", Function::Sqrt, 1..=1),
];

impl Function {
    pub fn named(name: &str) -> Result<(Self, RangeInclusive<usize>), Fault> {
        match NAMED.into_iter().find(|(known, ..)| *known == name) {
            Some((_, function, counts)) => Ok((function, counts)),
            None => Err(format!(
                "there is no function {name}(); there are {}",
                NAMED.map(|(known, ..)| known).join(", ")
            )),
        }
    }

    /// Its last argument is a seed, which may be left out.
    pub fn is_seeded(self) -> bool {
        matches!(self, Self::Murmur2 | Self::Fnv1a | Self::Permute)
    }
}

/// One client's variables and random numbers.
pub(super) struct Scope {
    pub values: Vec<Option<Value>>,
    pub random: Random,
}

impl Scope {
    pub fn value(&self, slot: Slot, names: &Names) -> Result<&Value, Fault> {
        self.values[slot].as_ref().ok_or_else(|| format!(":{} has no value yet", names.name(slot)))
    }

    pub fn evaluate(&mut self, expression: &Expression, names: &Names) -> Result<Value, Fault> {
        let (function, arguments) = match expression {
            Expression::Constant(value) => return Ok(value.clone()),
            Expression::Variable(slot) => return self.value(*slot, names)?.operand(),
            Expression::Call(function, arguments) => (*function, arguments.as_slice()),
        };
        match (function, arguments) {
            (Function::Case, [branches @ .., otherwise]) => {
                for branch in branches.chunks(2) {
                    if self.evaluate(&branch[0], names)?.is_true() {
                        return self.evaluate(&branch[1], names);
                    }
                }
                self.evaluate(otherwise, names)
            }
            (Function::And | Function::Or, _) => {
                let deciding = function == Function::Or;
                for argument in arguments {
                    match self.evaluate(argument, names)? {
                        Value::Null => return Ok(Value::Null),
                        value if value.is_true() == deciding => return Ok(Value::Flag(deciding)),
                        _ => {}
                    }
                }
                Ok(Value::Flag(!deciding))
            }
            _ => {
                let values = arguments.iter().map(|argument| self.evaluate(argument, names));
                let values = values.collect::<Result<Vec<_>, _>>()?;
                apply(function, &values, &mut self.random)
            }
        }
    }
}

fn apply(function: Function, values: &[Value], random: &mut Random) -> Result<Value, Fault> {
    use Function as F;
    use Value::{Double, Flag, Integer};
    if function != F::Is && values.contains(&Value::Null) {
        return Ok(Value::Null);
    }
    let (integer, double) = (|at: usize| values[at].integer(), |at: usize| values[at].double());
    let all_whole = values.iter().all(|value| matches!(value, Integer(_)));
    let compare = |holds: fn(Ordering) -> bool| -> Result<Value, Fault> {
        let order = match all_whole {
            true => Some(integer(0)?.cmp(&integer(1)?)),
            false => double(0)?.partial_cmp(&double(1)?),
        };
        Ok(Flag(order.map_or(function == F::Unequal, holds)))
    };
    type Whole = fn(i64, i64) -> Option<i64>;
    let fold = |whole: Whole, real: fn(f64, f64) -> f64| -> Result<Value, Fault> {
        values[1..].iter().try_fold(values[0].clone(), |sum, value| match all_whole {
            true => whole(sum.integer()?, value.integer()?).map(Integer).ok_or_else(overflow),
            false => Ok(Double(real(sum.double()?, value.double()?))),
        })
    };
    Ok(match function {
        F::Or | F::And | F::Case => unreachable!("these do not evaluate every argument"),
        F::Not => Flag(!values[0].is_true()),
        F::Is => Flag(values[0] == values[1]),
        F::Equal => compare(Ordering::is_eq)?,
        F::Unequal => compare(Ordering::is_ne)?,
        F::Less => compare(Ordering::is_lt)?,
        F::AtMost => compare(Ordering::is_le)?,
        F::Greater => compare(Ordering::is_gt)?,
        F::AtLeast => compare(Ordering::is_ge)?,
        F::BitOr => Integer(integer(0)? | integer(1)?),
        F::BitXor => Integer(integer(0)? ^ integer(1)?),
        F::BitAnd => Integer(integer(0)? & integer(1)?),
        F::ShiftLeft => Integer(integer(0)?.wrapping_shl(integer(1)? as u32)),
        F::ShiftRight => Integer(integer(0)?.wrapping_shr(integer(1)? as u32)),
        F::Divide | F::Modulo if (all_whole || function == F::Modulo) && integer(1)? == 0 => {
            return Err("the expression divides by zero".into());
        }
        F::Add => fold(i64::checked_add, |a, b| a + b)?,
        F::Subtract => fold(i64::checked_sub, |a, b| a - b)?,
        F::Multiply => fold(i64::checked_mul, |a, b| a * b)?,
        F::Divide => fold(i64::checked_div, |a, b| a / b)?,
        F::Greatest => fold(|a, b| Some(a.max(b)), f64::max)?,
        F::Least => fold(|a, b| Some(a.min(b)), f64::min)?,
        F::Modulo => Integer(integer(0)?.wrapping_rem(integer(1)?)),
        F::Abs if all_whole => Integer(integer(0)?.checked_abs().ok_or_else(overflow)?),
        F::Abs => Double(double(0)?.abs()),
        F::Debug => values[0].clone(),
        F::Double => Double(double(0)?),
        F::Int => Integer(integer(0)?),
        F::Exp => Double(double(0)?.exp()),
        F::Ln => Double(double(0)?.ln()),
        F::Sqrt => Double(double(0)?.sqrt()),
        F::Pi => Double(std::f64::consts::PI),
        F::Pow => Double(double(0)?.powf(double(1)?)),
        F::Murmur2 => Integer(draws::murmur2(integer(0)?, integer(1)?)),
        F::Fnv1a => Integer(draws::fnv1a(integer(0)?, integer(1)?)),
        F::Permute => Integer(draws::permute(integer(0)?, integer(1)?, integer(2)?)?),
        F::Uniform => Integer(draws::uniform(random, integer(0)?, integer(1)?)?),
        F::Exponential => {
            Integer(draws::exponential(random, integer(0)?, integer(1)?, double(2)?)?)
        }
        F::Gaussian => Integer(draws::gaussian(random, integer(0)?, integer(1)?, double(2)?)?),
        F::Zipfian => Integer(draws::zipfian(random, integer(0)?, integer(1)?, double(2)?)?),
    })
}

fn overflow() -> Fault {
    "the result does not fit a 64-bit integer".into()
}
