//! A stretch of time, as `--since` and `--until` give it.

use std::str::FromStr;

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};

/// A day in UTC, or an instant.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub enum Moment {
    Day(Date),
    Instant(Timestamp),
}

impl Moment {
    pub fn start(self) -> Timestamp {
        match self {
            Self::Instant(time) => time,
            Self::Day(day) => TimeZone::UTC
                .to_timestamp(day.into())
                .unwrap_or(if day.year() < 0 {
                    Timestamp::MIN
                } else {
                    Timestamp::MAX
                }),
        }
    }

    fn is_over_at(self, time: Timestamp) -> bool {
        match self {
            Self::Instant(end) => time > end,
            Self::Day(day) => TimeZone::UTC.to_datetime(time).date() > day,
        }
    }
}

impl FromStr for Moment {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        // A time with no zone would otherwise be read as its day.
        let day = text
            .parse()
            .ok()
            .filter(|_| !text.contains([':', 'T', ' ']));
        (text.parse().ok().map(Self::Instant))
            .or(day.map(Self::Day))
            .ok_or("expected a date such as 2025-01-31, or a time such as 2025-01-31T17:00:00Z")
    }
}

impl TryFrom<String> for Moment {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Moment> for String {
    fn from(moment: Moment) -> Self {
        match moment {
            Moment::Day(day) => day.to_string(),
            Moment::Instant(time) => time.to_string(),
        }
    }
}

/// Both ends belong to it, so a quarter ends with its last day.
#[derive(Clone, Copy, Debug, Default, PartialEq, clap::Args, Serialize, Deserialize)]
#[group(skip)]
#[command(about = None, long_about = None)]
pub struct Period {
    /// Start with this day (2026-01-01, in UTC) or time
    #[arg(long, value_name = "DATE")]
    pub since: Option<Moment>,
    /// End with this day or time
    #[arg(long, value_name = "DATE")]
    pub until: Option<Moment>,
}

impl Period {
    pub fn check(self) -> Result<(), &'static str> {
        match self
            .since
            .is_some_and(|since| self.is_over_at(since.start()))
        {
            true => Err("the period ends before it starts"),
            false => Ok(()),
        }
    }

    pub fn contains(self, time: Timestamp) -> bool {
        self.since.is_none_or(|since| time >= since.start()) && !self.is_over_at(time)
    }

    pub fn is_over_at(self, time: Timestamp) -> bool {
        self.until.is_some_and(|until| until.is_over_at(time))
    }
}

#[test]
fn a_period_has_the_whole_of_its_last_day() {
    let quarter = Period {
        since: "2026-01-01".parse().ok(),
        until: "2026-03-31".parse().ok(),
    };
    let has = |time: &str| quarter.contains(time.parse().unwrap());
    assert!(has("2026-01-01T00:00:00Z") && has("2026-03-31T23:59:59Z"));
    assert!(!has("2025-12-31T23:59:59Z") && !has("2026-04-01T00:00:00Z"));
    assert!("2026-03-31T12:00".parse::<Moment>().is_err());
}
