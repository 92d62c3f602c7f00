//! What a query returns, in the same few types from every wire, prepared or not.

use std::fmt;

use sqlx::{
    Row, TypeInfo, ValueRef,
    mysql::MySqlRow,
    postgres::{PgRow, PgValueFormat},
    sqlite::SqliteRow,
};

use crate::calendar::{DAY_SECONDS, DAYS_TO_2000, push_date, push_timestamp};

#[derive(Debug, Clone, PartialEq)]
pub enum Value {
    Null,
    Integer(i64),
    /// Decimals too.
    Float(f64),
    /// Dates and times too, in ISO form.
    Text(String),
}

impl Value {
    /// MySQL sums integers as decimals, so a whole float counts.
    pub fn as_i64(&self) -> Option<i64> {
        match *self {
            Self::Integer(value) => Some(value),
            Self::Float(value) if value.fract() == 0.0 => Some(value as i64),
            _ => None,
        }
    }

    pub fn as_f64(&self) -> Option<f64> {
        match *self {
            Self::Integer(value) => Some(value as f64),
            Self::Float(value) => Some(value),
            _ => None,
        }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    fn text(bytes: &[u8]) -> Self {
        Self::Text(String::from_utf8_lossy(bytes).into_owned())
    }

    fn decimal(text: &str) -> Self {
        text.parse().map_or_else(|_| Self::Text(text.into()), Self::Float)
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => out.write_str("NULL"),
            Self::Integer(value) => value.fmt(out),
            Self::Float(value) => value.fmt(out),
            Self::Text(text) => out.write_str(text),
        }
    }
}

pub(crate) trait Readable: Row {
    fn value(&self, index: usize) -> sqlx::Result<Value>;
}

impl Readable for PgRow {
    fn value(&self, index: usize) -> sqlx::Result<Value> {
        let raw = self.try_get_raw(index)?;
        if raw.is_null() {
            return Ok(Value::Null);
        }
        let binary = raw.format() == PgValueFormat::Binary;
        let bytes = raw.as_bytes().map_err(sqlx::Error::Decode)?;
        Ok(match (raw.type_info().name(), binary) {
            ("INT2" | "INT4" | "INT8", _) => Value::Integer(self.try_get_unchecked(index)?),
            ("BOOL", _) => Value::Integer(self.try_get_unchecked::<bool, _>(index)?.into()),
            ("FLOAT4", true) => Value::Float(self.try_get_unchecked::<f32, _>(index)?.into()),
            ("FLOAT8", true) => Value::Float(self.try_get_unchecked(index)?),
            ("FLOAT4" | "FLOAT8" | "NUMERIC", false) => {
                Value::decimal(self.try_get_unchecked(index)?)
            }
            ("NUMERIC", true) => Value::Float(numeric(bytes)),
            ("DATE", true) => {
                let mut text = String::new();
                push_date(&mut text, self.try_get_unchecked::<i64, _>(index)? + DAYS_TO_2000);
                Value::Text(text)
            }
            ("TIMESTAMP" | "TIMESTAMPTZ", true) => {
                let (micros, mut text) = (self.try_get_unchecked::<i64, _>(index)?, String::new());
                push_timestamp(
                    &mut text,
                    micros.div_euclid(1_000_000) + DAYS_TO_2000 * DAY_SECONDS,
                );
                Value::Text(with_fraction(text, micros.rem_euclid(1_000_000) as u32))
            }
            ("UUID", true) => Value::Text(bytes.iter().map(|byte| format!("{byte:02x}")).collect()),
            _ => Value::text(bytes),
        })
    }
}

/// The layout is described where [`crate::Rows`] writes it.
fn numeric(bytes: &[u8]) -> f64 {
    let mut words = bytes.chunks_exact(2).map(|pair| i16::from_be_bytes([pair[0], pair[1]]));
    let [count, weight, sign, _] = std::array::from_fn(|_| words.next().unwrap_or_default());
    let digits = words.fold(0.0, |value, digit| value * 1e4 + f64::from(digit));
    let size = digits / 1e4f64.powi(i32::from(count) - i32::from(weight) - 1);
    match sign {
        0 => size,
        0x4000 => -size,
        _ => f64::NAN,
    }
}

fn with_fraction(time: String, micros: u32) -> String {
    if micros == 0 { time } else { format!("{time}.{micros:06}") }
}

impl Readable for MySqlRow {
    fn value(&self, index: usize) -> sqlx::Result<Value> {
        let raw = self.try_get_raw(index)?;
        // sqlx takes a zero date for NULL as well.
        if raw.is_null() {
            return Ok(Value::Null);
        }
        Ok(match raw.type_info().name() {
            "DECIMAL" => Value::decimal(self.try_get_unchecked(index)?),
            "FLOAT" | "DOUBLE" => Value::Float(self.try_get_unchecked(index)?),
            name if name.ends_with("INT UNSIGNED") || name == "YEAR" => {
                let value: u64 = self.try_get_unchecked(index)?;
                value.try_into().map_or(Value::Float(value as f64), Value::Integer)
            }
            name if name.ends_with("INT") || name == "BOOLEAN" => {
                Value::Integer(self.try_get_unchecked(index)?)
            }
            name => match (name, self.try_get_unchecked::<&[u8], _>(index)?) {
                // The binary form begins with its length, and the text with a digit.
                ("DATE" | "DATETIME" | "TIMESTAMP", [4 | 7 | 11, parts @ ..]) => {
                    Value::Text(mysql_time(parts, name != "DATE"))
                }
                (_, bytes) => Value::text(bytes),
            },
        })
    }
}

fn mysql_time(parts: &[u8], with_time: bool) -> String {
    let [low, high, month, day, hour, minute, second, micros @ ..]: [u8; 11] =
        std::array::from_fn(|index| parts.get(index).copied().unwrap_or_default());
    let date = format!("{:04}-{month:02}-{day:02}", u16::from_le_bytes([low, high]));
    if !with_time {
        return date;
    }
    with_fraction(format!("{date} {hour:02}:{minute:02}:{second:02}"), u32::from_le_bytes(micros))
}

impl Readable for SqliteRow {
    fn value(&self, index: usize) -> sqlx::Result<Value> {
        let raw = self.try_get_raw(index)?;
        if raw.is_null() {
            return Ok(Value::Null);
        }
        Ok(match raw.type_info().name() {
            "INTEGER" => Value::Integer(self.try_get_unchecked(index)?),
            "REAL" => Value::Float(self.try_get_unchecked(index)?),
            _ => Value::text(self.try_get_unchecked(index)?),
        })
    }
}
