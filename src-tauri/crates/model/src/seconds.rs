//! Lengths of time in profiles. They are whole seconds, so that ticks never straddle a boundary.

use std::{borrow::Cow, fmt, str::FromStr, time::Duration};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::Scalar;

/// Written as "90s", "10m" or "1h 30m"; a bare number is seconds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, TS)]
#[serde(try_from = "Scalar", into = "String")]
#[ts(type = "string")]
pub struct Seconds(pub u32);

impl Seconds {
    pub const MAX: Self = Self(7 * 24 * 3600);
}

impl FromStr for Seconds {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let length = match text.parse::<u64>() {
            Ok(seconds) => Duration::from_secs(seconds),
            Err(_) => humantime::parse_duration(text).map_err(|_| {
                format!("\"{text}\" is not a length of time such as \"30s\", \"10m\" or \"1h 30m\"")
            })?,
        };
        if length.subsec_nanos() != 0 {
            return Err(format!("\"{text}\" is not a whole number of seconds"));
        }
        match u32::try_from(length.as_secs()).map(Self) {
            Ok(seconds) if seconds <= Self::MAX => Ok(seconds),
            _ => Err(format!("\"{text}\" is longer than the limit of 7 days")),
        }
    }
}

impl TryFrom<Scalar> for Seconds {
    type Error = String;

    fn try_from(value: Scalar) -> Result<Self, String> {
        value.to_string().parse()
    }
}

impl fmt::Display for Seconds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            seconds if seconds >= 3600 && seconds % 3600 == 0 => write!(f, "{}h", seconds / 3600),
            seconds if seconds > 60 && seconds % 60 == 0 => write!(f, "{}m", seconds / 60),
            seconds => write!(f, "{seconds}s"),
        }
    }
}

impl From<Seconds> for String {
    fn from(seconds: Seconds) -> Self {
        seconds.to_string()
    }
}

impl JsonSchema for Seconds {
    fn schema_name() -> Cow<'static, str> {
        "Seconds".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": ["string", "integer"], "examples": ["30s", "10m", "1h 30m"] })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn people_s_spellings_are_understood() {
        for (text, seconds) in [("90", 90), ("10 s", 10), ("5min", 300), ("1h 30m", 5400)] {
            assert_eq!(text.parse(), Ok(Seconds(seconds)), "{text}");
        }
    }

    #[test]
    fn fractions_and_months_are_refused_rather_than_rounded() {
        assert!("1500ms".parse::<Seconds>().unwrap_err().contains("whole number"));
        assert!("10M".parse::<Seconds>().unwrap_err().contains("7 days"));
        assert!("-5".parse::<Seconds>().is_err());
    }

    #[test]
    fn what_is_written_reads_back() {
        for seconds in (0..=Seconds::MAX.0).step_by(45).map(Seconds) {
            assert_eq!(seconds.to_string().parse(), Ok(seconds));
        }
    }
}
