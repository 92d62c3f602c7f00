//! Days and seconds since 1970 as the ISO text that every engine reads.

use std::fmt::Write;

pub(crate) const DAY_SECONDS: i64 = 86_400;
/// PostgreSQL counts from 2000.
pub(crate) const DAYS_TO_2000: i64 = 10_957;

/// By Howard Hinnant's `civil_from_days`, in which a year begins in March.
pub(crate) fn push_date(text: &mut String, days: i64) {
    let (era, of_era) =
        ((days + 719_468).div_euclid(146_097), (days + 719_468).rem_euclid(146_097));
    let year = (of_era - of_era / 1460 + of_era / 36_524 - of_era / 146_096) / 365;
    let of_year = of_era - (365 * year + year / 4 - year / 100);
    let from_march = (5 * of_year + 2) / 153;
    let (month, day) = ((from_march + 2) % 12 + 1, of_year - (153 * from_march + 2) / 5 + 1);
    let year = era * 400 + year + i64::from(month <= 2);
    let _ = write!(text, "{year:04}-{month:02}-{day:02}");
}

pub(crate) fn push_timestamp(text: &mut String, seconds: i64) {
    push_date(text, seconds.div_euclid(DAY_SECONDS));
    let time = seconds.rem_euclid(DAY_SECONDS);
    let _ = write!(text, " {:02}:{:02}:{:02}", time / 3600, time / 60 % 60, time % 60);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leap_days_and_the_time_before_1970_are_right() {
        for (seconds, expected) in [
            (DAYS_TO_2000 * DAY_SECONDS, "2000-01-01 00:00:00"),
            (951_868_799, "2000-02-29 23:59:59"),
            (-1, "1969-12-31 23:59:59"),
        ] {
            let mut text = String::new();
            push_timestamp(&mut text, seconds);
            assert_eq!(text, expected);
        }
    }
}
