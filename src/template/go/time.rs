//! Go's `time.Time`. The local zone is UTC, as in a container, wherever this program runs.

use std::sync::LazyLock;

use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};

use super::layout::{self, MONTHS, Piece, Unit, WEEKDAYS};
use crate::error::Result;

#[derive(Clone, Debug, PartialEq)]
pub struct Time {
    pub zoned: ZonedDateTime,
    /// Set when the zone came from parsed text rather than from the time zone database.
    pub(super) zone_name: Option<String>,
}

impl From<ZonedDateTime> for Time {
    fn from(zoned: ZonedDateTime) -> Self {
        Self {
            zoned,
            zone_name: None,
        }
    }
}

impl Time {
    /// The same moment for the whole run, so that rendering twice gives the same text.
    pub fn now() -> Self {
        static NOW: LazyLock<Timestamp> = LazyLock::new(Timestamp::now);
        NOW.to_zoned_datetime(TimeZone::UTC).into()
    }

    /// The start of the year 1, which Go gives in place of a time that it cannot read.
    pub fn zero() -> Result<Self> {
        Self::from_unix(-62_135_596_800)
    }

    pub fn from_unix(seconds: i64) -> Result<Self> {
        Ok(Timestamp::from_second(seconds)?
            .to_zoned_datetime(TimeZone::UTC)
            .into())
    }

    pub fn unix_nanoseconds(&self) -> i128 {
        self.zoned.timestamp().as_nanosecond()
    }

    /// The nanoseconds from `earlier` to this time, as far as 64 bits hold them.
    pub fn since(&self, earlier: &Self) -> i64 {
        let nanoseconds = self.unix_nanoseconds() - earlier.unix_nanoseconds();
        nanoseconds.clamp(i64::MIN.into(), i64::MAX.into()) as i64
    }

    /// An unknown zone means UTC.
    pub fn in_zone(&self, name: &str) -> Self {
        let zone = match name {
            "UTC" | "Local" => None,
            // The database ignores case; Go does not.
            _ => TimeZone::get(name)
                .ok()
                .filter(|zone| zone.iana_name() == Some(name)),
        };
        self.zoned
            .with_time_zone(zone.unwrap_or(TimeZone::UTC))
            .into()
    }

    /// Another moment in the same zone.
    pub fn with(&self, zoned: ZonedDateTime) -> Self {
        Self {
            zoned,
            zone_name: self.zone_name.clone(),
        }
    }

    pub fn number(&self, unit: Unit) -> i64 {
        let time = &self.zoned;
        match unit {
            Unit::Year => time.year().into(),
            Unit::ShortYear => (time.year().max(0) % 100).into(),
            Unit::Month => time.month().into(),
            Unit::Day => time.day().into(),
            Unit::DayOfYear => time.day_of_year().into(),
            Unit::Hour => time.hour().into(),
            Unit::HourOfTwelve => ((time.hour() + 11) % 12 + 1).into(),
            Unit::Minute => time.minute().into(),
            Unit::Second => time.second().into(),
        }
    }

    /// Sunday is zero.
    pub fn weekday(&self) -> i64 {
        self.zoned.weekday().to_sunday_zero_offset().into()
    }

    pub fn format(&self, layout: &str) -> String {
        layout::pieces(layout)
            .map(|piece| self.format_piece(piece))
            .collect()
    }

    fn format_piece(&self, piece: Piece) -> String {
        let name = |name: &str, is_short| if is_short { &name[..3] } else { name }.to_owned();
        match piece {
            Piece::Literal(c) => c.to_string(),
            Piece::Number(unit, width, '0') => format!("{:0width$}", self.number(unit)),
            Piece::Number(unit, width, _) => format!("{:width$}", self.number(unit)),
            Piece::MonthName { is_short } => {
                name(MONTHS[self.zoned.month() as usize - 1], is_short)
            }
            Piece::WeekdayName { is_short } => name(WEEKDAYS[self.weekday() as usize], is_short),
            Piece::Meridiem(words) => words[usize::from(self.zoned.hour() >= 12)].to_owned(),
            Piece::ZoneName => self.format_zone_name(),
            Piece::Offset(spelling) => self.format_offset(spelling),
            Piece::Fraction {
                separator,
                digits,
                is_trimmed,
            } => {
                let mut text = format!("{separator}{:09}", self.zoned.subsec_nanosecond());
                text.truncate(1 + digits);
                if is_trimmed {
                    text.truncate(text.trim_end_matches(['0', separator]).len());
                }
                text
            }
        }
    }

    fn format_zone_name(&self) -> String {
        match self.zone_name.as_deref() {
            Some("") => self.format_offset("-0700"),
            Some(name) => name.to_owned(),
            None => self.zoned.strftime("%Z").to_string(),
        }
    }

    fn format_offset(&self, spelling: &str) -> String {
        let offset = self.zoned.offset().seconds();
        if offset == 0 && spelling.starts_with('Z') {
            return "Z".to_owned();
        }
        let seconds = offset.abs();
        let parts = [seconds / 3600, seconds / 60 % 60, seconds % 60].map(|n| format!("{n:02}"));
        let count = spelling.bytes().filter(u8::is_ascii_digit).count() / 2;
        let separator = if spelling.contains(':') { ":" } else { "" };
        let sign = if offset < 0 { '-' } else { '+' };
        format!("{sign}{}", parts[..count].join(separator))
    }
}
