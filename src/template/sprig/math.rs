//! Conversions to numbers, integer arithmetic, rounding and sequences. Integers wrap, as in Go.

use crate::error::{Error, Result};
use crate::template::function::Param::{Any, Deep, Float, Int, Str};
use crate::template::function::ok;
use crate::template::go::number::{parse_float, parse_int};
use crate::template::object::IntType;
use crate::template::{Args, Element, Function, List, Value, budget};

#[rustfmt::skip]
pub const FUNCTIONS: &[Function] = &[
    Function::new("int", &[Any], |a| ok(to_int(a.value(0)))),
    Function::new("int64", &[Any], |a| ok(Value::int64(to_int(a.value(0))))),
    Function::new("float64", &[Any], |a| ok(to_float(a.value(0)))),
    Function::new("atoi", &[Str], atoi),
    Function::new("toDecimal", &[Deep], from_octal),

    Function::new("add1", &[Any], |a| ok(Value::int64(to_int(a.value(0)).wrapping_add(1)))),
    Function::new("add", &[], |a| reduce(a, i64::wrapping_add)).variadic(Any),
    Function::new("sub", &[Any, Any], |a| reduce(a, i64::wrapping_sub)),
    Function::new("mul", &[Any], |a| reduce(a, i64::wrapping_mul)).variadic(Any),
    Function::new("div", &[Any, Any], |a| divide(a, i64::wrapping_div)),
    Function::new("mod", &[Any, Any], |a| divide(a, i64::wrapping_rem)),
    Function::new("max", &[Any], |a| reduce(a, i64::max)).variadic(Any).alias("biggest"),
    Function::new("min", &[Any], |a| reduce(a, i64::min)).variadic(Any),

    Function::new("maxf", &[Any], |a| extreme(a, f64::max)).variadic(Any),
    Function::new("minf", &[Any], |a| extreme(a, f64::min)).variadic(Any),
    Function::new("ceil", &[Any], |a| ok(to_float(a.value(0)).ceil())),
    Function::new("floor", &[Any], |a| ok(to_float(a.value(0)).floor())),
    Function::new("round", &[Any, Int], round).variadic(Float),

    Function::new("until", &[Int], |a| int_list(0, a.int(0), a.int(0).signum())),
    Function::new("untilStep", &[Int, Int, Int], |a| int_list(a.int(0), a.int(1), a.int(2))),
    Function::new("seq", &[], seq).variadic(Int),
];

/// Whatever is not a number is zero. So is `"1.5"`, though `"1.0"` is one.
pub fn to_int(value: &Value) -> i64 {
    match value {
        Value::Bool(value) => i64::from(*value),
        // Out of range, Go gives what the processor does; this is amd64's answer.
        Value::Float(number) if number.abs() < i64::MAX as f64 => *number as i64,
        Value::Float(_) => i64::MIN,
        Value::String(text) => {
            let without_zeros = text.trim_end_matches('0');
            let whole = without_zeros
                .strip_suffix('.')
                .filter(|_| text.ends_with('0'));
            parse_int(whole.unwrap_or(text)).unwrap_or_default()
        }
        Value::OtherInt(IntType::Duration, _) => 0,
        other => other.as_integer().unwrap_or_default(),
    }
}

pub fn to_float(value: &Value) -> f64 {
    match value {
        Value::Float(number) => *number,
        Value::String(text) => parse_float(text).unwrap_or_default(),
        other => to_int(other) as f64,
    }
}

fn atoi(args: &Args) -> Result<Value> {
    use std::num::IntErrorKind::{NegOverflow, PosOverflow};
    ok(args
        .str(0)
        .parse::<i64>()
        .unwrap_or_else(|error| match error.kind() {
            PosOverflow => i64::MAX,
            NegOverflow => i64::MIN,
            _ => 0,
        }))
}

fn from_octal(args: &Args) -> Result<Value> {
    let number = i64::from_str_radix(&args.value(0).to_string(), 8);
    Ok(Value::int64(number.unwrap_or_default()))
}

fn reduce(args: &Args, operation: fn(i64, i64) -> i64) -> Result<Value> {
    let result = args.rest(0).iter().map(to_int).reduce(operation);
    Ok(Value::int64(result.unwrap_or_default()))
}

fn divide(args: &Args, operation: fn(i64, i64) -> i64) -> Result<Value> {
    if to_int(args.value(1)) == 0 {
        return Err(Error::new("integer divide by zero"));
    }
    reduce(args, operation)
}

fn extreme(args: &Args, pick: fn(f64, f64) -> f64) -> Result<Value> {
    let pick = |a: f64, b: f64| {
        if a.is_nan() || b.is_nan() {
            f64::NAN
        } else {
            pick(a, b)
        }
    };
    ok(args
        .rest(0)
        .iter()
        .map(to_float)
        .reduce(pick)
        .unwrap_or_default())
}

/// Rounds up from a fraction of one half, or of the third argument. A negative number has a
/// negative fraction, so it always goes down.
fn round(args: &Args) -> Result<Value> {
    let threshold = args.rest(2).first().map_or(0.5, to_float);
    let scale = 10f64.powi(args.int(1).clamp(-400, 400) as i32);
    let scaled = to_float(args.value(0)) * scale;
    let rounded = if scaled.fract() >= threshold {
        scaled.ceil()
    } else {
        scaled.floor()
    };
    ok(rounded / scale)
}

/// Stops before `stop`, and is empty if `step` leads away from it.
fn steps(start: i64, stop: i64, step: i64) -> Result<impl Iterator<Item = i64>> {
    let leads_to_stop = step != 0 && stop.cmp(&start) == step.cmp(&0);
    let count = if leads_to_stop {
        stop.abs_diff(start).div_ceil(step.unsigned_abs())
    } else {
        0
    };
    budget::check_items(count.try_into().unwrap_or(usize::MAX))?;
    Ok((0..count as i64).map(move |index| start.wrapping_add(index.wrapping_mul(step))))
}

fn int_list(start: i64, stop: i64, step: i64) -> Result<Value> {
    ok(List::new(
        Element::Int,
        steps(start, stop, step)?.map(Value::Int),
    ))
}

/// Like the shell's `seq`, it includes the end.
fn seq(args: &Args) -> Result<Value> {
    let (start, step, end) = match args.rest(0).len() {
        1 => (1, None, args.int(0)),
        2 => (args.int(0), None, args.int(1)),
        3 => (args.int(0), Some(args.int(1)), args.int(2)),
        _ => return ok(""),
    };
    let direction = if end < start { -1 } else { 1 };
    let numbers = steps(
        start,
        end.wrapping_add(direction),
        step.unwrap_or(direction),
    )?;
    ok(numbers.map(|n| n.to_string()).collect::<Vec<_>>().join(" "))
}
