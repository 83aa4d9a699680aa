//! Reads a time that is written in one of Go's layouts.

use jiff::civil::Date;
use jiff::tz::{Offset, TimeZone};

use super::layout::{self, MONTHS, Piece, Unit, WEEKDAYS};
use super::time::Time;

impl Time {
    pub fn parse(layout: &str, text: &str) -> Option<Self> {
        let mut reader = Reader {
            rest: text,
            ..Reader::default()
        };
        let mut pieces = layout::pieces(layout).peekable();
        while let Some(piece) = pieces.next() {
            // A run of spaces matches any other.
            if piece == Piece::Literal(' ') && pieces.peek() == Some(&piece) {
                continue;
            }
            reader.piece(piece)?;
            // Seconds may have a fraction even if the layout shows none.
            if matches!(piece, Piece::Number(Unit::Second, ..))
                && !matches!(pieces.peek(), Some(Piece::Fraction { .. }))
            {
                reader.fraction(None);
            }
        }
        reader.finish()
    }
}

/// The text still to read, and the fields found so far.
#[derive(Default)]
struct Reader<'a> {
    rest: &'a str,
    year: i16,
    month: Option<i8>,
    day: Option<i8>,
    day_of_year: Option<i16>,
    hour: i8,
    minute: i8,
    second: i8,
    nanosecond: i32,
    is_afternoon: Option<bool>,
    offset: Option<i32>,
    zone_name: &'a str,
}

impl<'a> Reader<'a> {
    fn take(&mut self, length: usize) -> Option<&'a str> {
        let (taken, rest) = self.rest.split_at_checked(length)?;
        self.rest = rest;
        Some(taken)
    }

    fn expect(&mut self, c: char) -> Option<()> {
        self.rest = self.rest.strip_prefix(c)?;
        Some(())
    }

    fn digits(&mut self, least: usize, most: usize) -> Option<&'a str> {
        let count = self
            .rest
            .bytes()
            .take(most)
            .take_while(u8::is_ascii_digit)
            .count();
        if count < least {
            None
        } else {
            self.take(count)
        }
    }

    fn piece(&mut self, piece: Piece) -> Option<()> {
        match piece {
            Piece::Literal(' ') if self.rest.is_empty() => {}
            Piece::Literal(' ') => self.rest = self.rest.strip_prefix(' ')?.trim_start_matches(' '),
            Piece::Literal(c) => self.expect(c)?,
            Piece::Number(unit, width, padding) => self.number(unit, width, padding)?,
            Piece::MonthName { is_short } => self.month = Some(self.name(&MONTHS, is_short)? + 1),
            Piece::WeekdayName { is_short } => _ = self.name(&WEEKDAYS, is_short)?,
            Piece::Meridiem(words) => {
                let word = self.take(2).filter(|word| words.contains(word))?;
                self.is_afternoon = Some(word == words[1]);
            }
            Piece::ZoneName if self.rest.starts_with("UTC") => self.zone_name = self.take(3)?,
            Piece::ZoneName => {
                let length = self.rest.bytes().take_while(u8::is_ascii_uppercase).count();
                self.zone_name = self.take(length).filter(|_| (3..=5).contains(&length))?;
            }
            Piece::Offset(spelling) => self.offset = Some(self.read_offset(spelling)?),
            Piece::Fraction {
                is_trimmed: true, ..
            } => _ = self.fraction(None),
            Piece::Fraction { digits, .. } => self.fraction(Some(digits))?,
        }
        Some(())
    }

    fn number(&mut self, unit: Unit, width: usize, padding: char) -> Option<()> {
        if padding == ' ' {
            self.rest = self.rest.trim_start_matches(' ');
        }
        let is_fixed = padding == '0' && unit != Unit::Hour;
        let digits = self.digits(if is_fixed { width } else { 1 }, width.max(2))?;
        let number: i16 = digits.parse().ok()?;
        match unit {
            Unit::Year => self.year = number,
            Unit::ShortYear => self.year = number + if number >= 69 { 1900 } else { 2000 },
            Unit::Month => self.month = Some(number as i8),
            Unit::Day => self.day = Some(number as i8),
            Unit::DayOfYear => self.day_of_year = Some(number),
            Unit::HourOfTwelve if number > 12 => return None,
            Unit::Hour | Unit::HourOfTwelve => self.hour = number as i8,
            Unit::Minute => self.minute = number as i8,
            Unit::Second => self.second = number as i8,
        }
        Some(())
    }

    fn name(&mut self, names: &[&str], is_short: bool) -> Option<i8> {
        (0..).zip(names).find_map(|(index, name)| {
            let name = if is_short { &name[..3] } else { name };
            self.rest
                .get(..name.len())
                .filter(|text| text.eq_ignore_ascii_case(name))?;
            self.take(name.len()).map(|_| index)
        })
    }

    /// Reads nothing unless a separator and enough digits follow.
    fn fraction(&mut self, count: Option<usize>) -> Option<()> {
        let after = self.rest.strip_prefix(['.', ','])?;
        self.rest = Some(after).filter(|text| text.starts_with(|c: char| c.is_ascii_digit()))?;
        let digits = self.digits(count.unwrap_or(1), count.unwrap_or(usize::MAX))?;
        self.nanosecond = format!("{digits:0<9.9}").parse().ok()?;
        Some(())
    }

    fn read_offset(&mut self, spelling: &str) -> Option<i32> {
        let sign = match self.take(1)? {
            "Z" if spelling.starts_with('Z') => return Some(0),
            "+" => 1,
            "-" => -1,
            _ => return None,
        };
        let count = spelling.bytes().filter(u8::is_ascii_digit).count() / 2;
        let mut seconds = 0;
        for unit in [3600, 60, 1].into_iter().take(count) {
            if unit != 3600 && spelling.contains(':') {
                self.expect(':')?;
            }
            seconds += unit * self.digits(2, 2)?.parse::<i32>().ok()?;
        }
        Some(sign * seconds)
    }

    fn finish(self) -> Option<Time> {
        let mut date = Date::new(self.year, self.month.unwrap_or(1), self.day.unwrap_or(1)).ok()?;
        if let Some(day) = self.day_of_year {
            date = date.with().day_of_year(day).build().ok()?;
            if self.month.is_some_and(|month| month != date.month())
                || self.day.is_some_and(|day| day != date.day())
            {
                return None;
            }
        }
        let hour = match self.is_afternoon {
            Some(true) if self.hour < 12 => self.hour + 12,
            Some(false) if self.hour == 12 => 0,
            _ => self.hour,
        };
        let time = jiff::civil::Time::new(hour, self.minute, self.second, self.nanosecond).ok()?;
        let offset = Offset::from_seconds(self.offset.unwrap_or(0)).ok()?;
        let is_utc = offset == Offset::UTC && self.zone_name.is_empty();
        self.rest.is_empty().then_some(Time {
            zoned: date
                .to_datetime(time)
                .to_zoned_datetime(TimeZone::fixed(offset))
                .ok()?,
            zone_name: Some(if is_utc { "UTC" } else { self.zone_name }.to_owned()),
        })
    }
}
