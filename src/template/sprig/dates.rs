//! Dates and durations.

use jiff::{SignedDuration, Span};

use crate::error::{Error, Result};
use crate::template::Param;
use crate::template::function::Param::{Any, Document, Duration, Int, Str};
use crate::template::function::{Effect, ok};
use crate::template::go::duration::{HOUR, MINUTE, SECOND, format_duration, parse_duration};
use crate::template::go::layout::Unit;
use crate::template::go::time::Time;
use crate::template::object::{self, IntType, Object};
use crate::template::{Args, Function, Value};

const TIME: Param = Param::Object(object::TIME);
const HTML_DATE: &str = "2006-01-02";

#[rustfmt::skip]
pub const FUNCTIONS: &[Function] = &[
    Function::new("now", &[], |a| ok(a.run.now()?)).effect(Effect::ReadsClock),
    Function::new("ago", &[Any], ago).effect(Effect::ReadsClock),
    Function::new("date", &[Document, Any], |a| format(a, a.str(0), a.value(1), "Local")),
    Function::new("dateInZone", &[Document, Any, Str], |a| format(a, a.str(0), a.value(1), a.str(2))).alias("date_in_zone"),
    Function::new("htmlDate", &[Any], |a| format(a, HTML_DATE, a.value(0), "Local")),
    Function::new("htmlDateInZone", &[Any, Str], |a| format(a, HTML_DATE, a.value(0), a.str(1))),
    Function::new("unixEpoch", &[TIME], |a| ok(unix(a, SECOND)?.to_string())),
    Function::new("toDate", &[Document, Document], |a| parse(a).or_else(|_| ok(Time::zero()?))),
    Function::new("mustToDate", &[Document, Document], parse),
    Function::new("dateModify", &[Str, TIME], |a| add(time(a, 1)?, parse_duration(a.str(0)).unwrap_or(0))).alias("date_modify"),
    Function::new("mustDateModify", &[Str, TIME], must_modify).alias("must_date_modify"),
    Function::new("duration", &[Any], duration),
    Function::new("durationRound", &[Any], round_duration),
];

#[rustfmt::skip]
pub const METHODS: &[Function] = &[
    Function::new("Year", &[TIME], |a| ok(time(a, 0)?.number(Unit::Year))),
    Function::new("Month", &[TIME], |a| ok(Value::OtherInt(IntType::Month, time(a, 0)?.number(Unit::Month)))),
    Function::new("Day", &[TIME], |a| ok(time(a, 0)?.number(Unit::Day))),
    Function::new("YearDay", &[TIME], |a| ok(time(a, 0)?.number(Unit::DayOfYear))),
    Function::new("Weekday", &[TIME], |a| ok(Value::OtherInt(IntType::Weekday, time(a, 0)?.weekday()))),
    Function::new("Hour", &[TIME], |a| ok(time(a, 0)?.number(Unit::Hour))),
    Function::new("Minute", &[TIME], |a| ok(time(a, 0)?.number(Unit::Minute))),
    Function::new("Second", &[TIME], |a| ok(time(a, 0)?.number(Unit::Second))),
    Function::new("Nanosecond", &[TIME], |a| ok(i64::from(time(a, 0)?.zoned.subsec_nanosecond()))),
    Function::new("Unix", &[TIME], |a| unix(a, SECOND)),
    Function::new("UnixMilli", &[TIME], |a| unix(a, 1_000_000)),
    Function::new("UnixMicro", &[TIME], |a| unix(a, 1_000)),
    Function::new("UnixNano", &[TIME], |a| unix(a, 1)),
    Function::new("Format", &[TIME, Document], |a| ok(time(a, 0)?.format(a.str(1)))),
    Function::new("String", &[TIME], |a| ok(a.value(0).to_string())),

    Function::new("UTC", &[TIME], |a| ok(time(a, 0)?.in_zone("UTC"))),
    Function::new("Local", &[TIME], |a| ok(time(a, 0)?.in_zone("Local"))),
    Function::new("Add", &[TIME, Duration], |a| add(time(a, 0)?, a.int(1))),
    Function::new("AddDate", &[TIME, Int, Int, Int], add_date),
    Function::new("Sub", &[TIME, TIME], |a| ok(Value::OtherInt(IntType::Duration, difference(a)?))),
    Function::new("Before", &[TIME, TIME], |a| ok(difference(a)? < 0)),
    Function::new("After", &[TIME, TIME], |a| ok(difference(a)? > 0)),
    Function::new("Equal", &[TIME, TIME], |a| ok(difference(a)? == 0)),
    Function::new("IsZero", &[TIME], |a| ok(time(a, 0)?.since(&Time::zero()?) == 0)),
];

impl From<Time> for Value {
    fn from(time: Time) -> Self {
        Object::Time(time).into()
    }
}

fn time<'a>(args: &'a Args, index: usize) -> Result<&'a Time> {
    match args.object(index) {
        Some(Object::Time(time)) => Ok(time),
        _ => Err(Error::new("expected a time")),
    }
}

/// An integer counts Unix seconds. Anything else, even a float, stands for the present.
fn to_time(args: &Args, value: &Value) -> Result<Time> {
    match (value, value.as_object()) {
        (_, Some(Object::Time(time))) => Ok(time.clone()),
        (Value::Int(seconds) | Value::OtherInt(IntType::Int64, seconds), _) => {
            Time::from_unix(*seconds)
        }
        _ => args.run.now(),
    }
}

fn format(args: &Args, layout: &str, value: &Value, zone: &str) -> Result<Value> {
    ok(to_time(args, value)?.in_zone(zone).format(layout))
}

fn parse(args: &Args) -> Result<Value> {
    let layout = args.str(0);
    let time = Time::parse(layout, args.str(1));
    ok(time.ok_or_else(|| Error::new(format!("the time does not have the layout {layout:?}")))?)
}

fn unix(args: &Args, unit: i64) -> Result<Value> {
    let count = time(args, 0)?.unix_nanoseconds().div_euclid(unit.into());
    Ok(Value::int64(count as i64))
}

fn difference(args: &Args) -> Result<i64> {
    Ok(time(args, 0)?.since(time(args, 1)?))
}

fn add(time: &Time, nanoseconds: i64) -> Result<Value> {
    ok(time.with(
        time.zoned
            .checked_add(SignedDuration::from_nanos(nanoseconds))?,
    ))
}

/// A day that the month lacks runs over into the next month.
fn add_date(args: &Args) -> Result<Value> {
    let time = time(args, 0)?;
    let days = args.int(3).saturating_add(time.number(Unit::Day) - 1);
    let moved = time
        .zoned
        .first_of_month()?
        .checked_add(Span::new().try_years(args.int(1))?)?
        .checked_add(Span::new().try_months(args.int(2))?)?
        .checked_add(Span::new().try_days(days)?)?;
    ok(time.with(moved))
}

fn must_modify(args: &Args) -> Result<Value> {
    let nanoseconds = parse_duration(args.str(0)).ok_or_else(|| Error::new("invalid duration"))?;
    add(time(args, 1)?, nanoseconds)
}

fn ago(args: &Args) -> Result<Value> {
    let elapsed = args.run.now()?.since(&to_time(args, args.value(0))?);
    let seconds = elapsed.saturating_add(elapsed.signum() * SECOND / 2) / SECOND;
    ok(format_duration(seconds * SECOND))
}

/// Takes seconds as a string or an `int64`. A plain `int` counts as zero.
fn duration(args: &Args) -> Result<Value> {
    let seconds = match args.value(0) {
        Value::String(text) => text.parse().unwrap_or_default(),
        Value::OtherInt(IntType::Int64, seconds) => *seconds,
        _ => 0,
    };
    ok(format_duration(seconds.wrapping_mul(SECOND)))
}

fn round_duration(args: &Args) -> Result<Value> {
    const DAY: i64 = 24 * HOUR;
    let value = args.value(0);
    let nanoseconds = match (value, value.as_object()) {
        (Value::String(text), _) => parse_duration(text).unwrap_or_default(),
        (Value::OtherInt(IntType::Int64, nanoseconds), _) => *nanoseconds,
        (_, Some(Object::Time(time))) => args.run.now()?.since(time),
        _ => 0,
    };
    let length = nanoseconds.saturating_abs();
    let units = [
        (365 * DAY, "y"),
        (30 * DAY, "mo"),
        (DAY, "d"),
        (HOUR, "h"),
        (MINUTE, "m"),
        (SECOND, "s"),
    ];
    match units.into_iter().find(|(unit, _)| length > *unit) {
        Some((unit, suffix)) => ok(format!("{}{suffix}", length / unit)),
        None => ok("0s"),
    }
}
