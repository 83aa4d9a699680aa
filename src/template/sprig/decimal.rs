//! Float arithmetic, which Sprig does in decimal so that `addf 0.1 0.2` is `0.3`.

use super::math::to_float;
use crate::error::{Error, Result};
use crate::manifest::float;
use crate::template::function::Param::Any;
use crate::template::function::ok;
use crate::template::{Args, Function, Value};

#[rustfmt::skip]
pub const FUNCTIONS: &[Function] = &[
    Function::new("add1f", &[Any], |a| reduce(a, &[a.value(0).clone(), Value::Int(1)], Operation::Add)),
    Function::new("addf", &[], |a| reduce(a, a.rest(0), Operation::Add)).variadic(Any),
    Function::new("subf", &[Any], |a| reduce(a, a.rest(0), Operation::Subtract)).variadic(Any),
    Function::new("mulf", &[Any], |a| reduce(a, a.rest(0), Operation::Multiply)).variadic(Any),
    Function::new("divf", &[Any], |a| reduce(a, a.rest(0), Operation::Divide)).variadic(Any),
];

/// A quotient is rounded to this many decimal places.
const QUOTIENT_PLACES: i32 = 16;

#[derive(Clone, Copy, PartialEq)]
enum Operation {
    Add,
    Subtract,
    Multiply,
    Divide,
}

fn reduce(args: &Args, values: &[Value], operation: Operation) -> Result<Value> {
    let mut result = Decimal::new(values.first().map_or(0.0, to_float))?;
    for value in values.iter().skip(1) {
        let operand = Decimal::new(to_float(value))?;
        if operation == Operation::Divide && operand.digits == 0 {
            return Err(Error::new("decimal division by 0"));
        }
        result = match result.exactly(operation, operand) {
            Some(exact) => exact,
            None => {
                args.run.tolerate("arithmetic with over 38 digits")?;
                Decimal::new(result.approximately(operation, operand))?
            }
        };
    }
    ok(result.to_float())
}

/// `digits` times ten to the power of `exponent`.
#[derive(Clone, Copy)]
struct Decimal {
    digits: i128,
    exponent: i32,
}

impl Decimal {
    fn new(number: f64) -> Result<Self> {
        if !number.is_finite() {
            return Err(Error::new("cannot make a decimal from NaN or infinity"));
        }
        let (mantissa, exponent) = float::decompose(number, None);
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((&mantissa, ""));
        Ok(Self {
            digits: format!("{whole}{fraction}").parse()?,
            exponent: exponent - fraction.len() as i32,
        })
    }

    fn to_float(self) -> f64 {
        let text = format!("{}e{}", self.digits, self.exponent);
        text.parse().unwrap_or_default()
    }

    /// The digits that this number has under a smaller exponent.
    fn digits_at(self, exponent: i32) -> Option<i128> {
        let shift = self.exponent.checked_sub(exponent)?.try_into().ok()?;
        self.digits.checked_mul(10i128.checked_pow(shift)?)
    }

    /// Gives `None` if that takes more than the 38 digits that there is room for.
    fn exactly(self, operation: Operation, other: Self) -> Option<Self> {
        let finer = self.exponent.min(other.exponent);
        let aligned = self.digits_at(finer).zip(other.digits_at(finer));
        let (digits, exponent) = match operation {
            Operation::Add => (aligned.and_then(|(a, b)| a.checked_add(b))?, finer),
            Operation::Subtract => (aligned.and_then(|(a, b)| a.checked_sub(b))?, finer),
            Operation::Multiply => (
                self.digits.checked_mul(other.digits)?,
                self.exponent.checked_add(other.exponent)?,
            ),
            Operation::Divide => (self.rounded_quotient(other)?, -QUOTIENT_PLACES),
        };
        Some(Self { digits, exponent })
    }

    fn rounded_quotient(self, divisor: Self) -> Option<i128> {
        let dividend = Self {
            exponent: self.exponent + QUOTIENT_PLACES,
            ..self
        };
        let finer = dividend.exponent.min(divisor.exponent);
        let (dividend, divisor) = (dividend.digits_at(finer)?, divisor.digits_at(finer)?);
        let rounds_away = (dividend % divisor).unsigned_abs() * 2 >= divisor.unsigned_abs();
        Some(dividend / divisor + i128::from(rounds_away) * dividend.signum() * divisor.signum())
    }

    fn approximately(self, operation: Operation, other: Self) -> f64 {
        let (left, right) = (self.to_float(), other.to_float());
        match operation {
            Operation::Add => left + right,
            Operation::Subtract => left - right,
            Operation::Multiply => left * right,
            Operation::Divide if (left / right).abs() < 0.5e-16 => 0.0,
            Operation::Divide => left / right,
        }
    }
}
