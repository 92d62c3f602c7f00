//! What a script's variable holds, and how it reads as a number and as SQL.

use std::{borrow::Cow, collections::HashMap, sync::Arc};

use dbdyno_model::Scalar;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Value {
    Null,
    Flag(bool),
    Integer(i64),
    Double(f64),
    /// A decimal parameter, with all of its digits.
    Decimal(Arc<str>),
    /// From `variables` or `\gset`. As in pgbench, plain SQL gets it without quotes.
    Bare(Arc<str>),
    /// From a parameter. SQL gets it as a string.
    Text(Arc<str>),
}

/// Why an expression has no value, as the end of a sentence.
pub(super) type Fault = String;

impl Value {
    pub fn of(scalar: &Scalar, text: fn(Arc<str>) -> Self) -> Self {
        match scalar {
            Scalar::Flag(flag) => Self::Flag(*flag),
            Scalar::Integer(number) => Self::Integer(*number),
            Scalar::Decimal(number) => Self::Double(*number),
            Scalar::Text(words) => text(words.as_str().into()),
        }
    }

    /// As an expression sees it: text stands for the constant that it spells.
    pub fn operand(&self) -> Result<Self, Fault> {
        let (Self::Decimal(text) | Self::Bare(text) | Self::Text(text)) = self else {
            return Ok(self.clone());
        };
        let trimmed = text.trim();
        if let Ok(number) = trimmed.parse() {
            return Ok(Self::Integer(number));
        }
        match trimmed.to_lowercase().as_str() {
            "null" => Ok(Self::Null),
            "t" | "true" | "y" | "yes" | "on" => Ok(Self::Flag(true)),
            "f" | "false" | "n" | "no" | "off" => Ok(Self::Flag(false)),
            other => {
                other.parse().map(Self::Double).map_err(|_| format!("\"{text}\" is not a number"))
            }
        }
    }

    pub fn is_true(&self) -> bool {
        match *self {
            Self::Flag(flag) => flag,
            Self::Integer(number) => number != 0,
            Self::Double(number) => number != 0.0,
            _ => false,
        }
    }

    pub fn integer(&self) -> Result<i64, Fault> {
        match *self {
            Self::Integer(number) => Ok(number),
            _ => match self.double()?.round_ties_even() {
                whole if (i64::MIN as f64..i64::MAX as f64).contains(&whole) => Ok(whole as i64),
                _ => Err(format!("{} does not fit a 64-bit integer", self.text())),
            },
        }
    }

    pub fn double(&self) -> Result<f64, Fault> {
        match *self {
            Self::Integer(number) => Ok(number as f64),
            Self::Double(number) => Ok(number),
            _ => Err(format!("{} is not a number", self.text())),
        }
    }

    pub fn text(&self) -> Cow<'_, str> {
        match self {
            Self::Null => "NULL".into(),
            Self::Flag(flag) => flag.to_string().into(),
            Self::Integer(number) => number.to_string().into(),
            Self::Double(number) => fifteen_digits(*number).into(),
            Self::Decimal(text) | Self::Bare(text) | Self::Text(text) => Cow::Borrowed(text),
        }
    }
}

/// As many as pgbench writes, so that 0.1 + 0.2 reaches the server as 0.3.
fn fifteen_digits(number: f64) -> String {
    let rounded = format!("{number:.14e}").parse().unwrap_or(number);
    match rounded == 0.0 || (1e-4..1e15).contains(&rounded.abs()) {
        true => rounded.to_string(),
        false => format!("{rounded:e}"),
    }
}

/// A variable's place in a client's list of values.
pub(super) type Slot = usize;

/// The variables of a workload's scripts.
#[derive(Debug, Default)]
pub(super) struct Names {
    names: Vec<String>,
    slots: HashMap<String, Slot>,
}

impl Names {
    pub fn slot(&mut self, name: &str) -> Slot {
        self.find(name).unwrap_or_else(|| {
            self.slots.insert(name.into(), self.names.len());
            self.names.push(name.into());
            self.names.len() - 1
        })
    }

    pub fn find(&self, name: &str) -> Option<Slot> {
        self.slots.get(name).copied()
    }

    pub fn name(&self, slot: Slot) -> &str {
        &self.names[slot]
    }

    pub fn count(&self) -> usize {
        self.names.len()
    }
}

pub(super) fn is_name_part(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_' || !character.is_ascii()
}

/// The name that `text` begins with, which may be empty.
pub(super) fn leading_name(text: &str) -> &str {
    if text.starts_with(|first: char| first.is_ascii_digit()) {
        return "";
    }
    &text[..text.find(|character| !is_name_part(character)).unwrap_or(text.len())]
}

pub(super) fn is_name(text: &str) -> bool {
    !text.is_empty() && leading_name(text) == text
}
