//! The values of numbers, characters and strings written in a template.

use std::str::Chars;

use crate::error::{Error, Result};
use crate::template::Value;
use crate::template::go::{number, text};

pub fn number(source: &str) -> Result<Value> {
    let float =
        || number::parse_float(source).filter(|_| source.contains(['.', 'e', 'E', 'p', 'P']));
    let value = number::parse_int(source).map(Value::Int);
    value.or_else(|| float().map(Value::Float)).ok_or_else(|| {
        Error::new("bad number syntax").with_hint("use an integer or a float that fits 64 bits")
    })
}

/// Reads a string, raw string or character, given with its quotes.
pub fn quoted(source: &str) -> Result<Value> {
    let mut inner = source.chars();
    inner.next_back();
    let value = match inner.next() {
        Some('"') => string(inner),
        Some('\'') => character(inner),
        _ => Some(inner.as_str().replace('\r', "").into()),
    };
    value.ok_or_else(|| {
        Error::new("invalid syntax in quotes")
            .with_hint("put a string in double quotes, and write a backslash as `\\\\`")
    })
}

enum Unit {
    Character(char),
    Byte(u8),
}

fn string(mut inner: Chars) -> Option<Value> {
    let mut bytes = Vec::new();
    while !inner.as_str().is_empty() {
        match next_unit(&mut inner, '"')? {
            Unit::Character(c) => bytes.extend(c.encode_utf8(&mut [0; 4]).bytes()),
            Unit::Byte(byte) => bytes.push(byte),
        }
    }
    Some(Value::from_bytes(&bytes))
}

fn character(mut inner: Chars) -> Option<Value> {
    let code = match next_unit(&mut inner, '\'')? {
        Unit::Character(c) => u32::from(c),
        Unit::Byte(byte) => u32::from(byte),
    };
    inner.next().is_none().then_some(Value::Int(code.into()))
}

fn next_unit(inner: &mut Chars, quote: char) -> Option<Unit> {
    let first = inner.next()?;
    if first != '\\' {
        return Some(Unit::Character(first));
    }
    let escape = inner.next()?;
    let mut digits = |start: u32, count: usize, radix: u32| {
        (0..count).try_fold(start, |sum, _| {
            Some(sum * radix + inner.next()?.to_digit(radix)?)
        })
    };
    Some(match escape {
        'x' => Unit::Byte(digits(0, 2, 16)?.try_into().ok()?),
        '0'..='7' => Unit::Byte(digits(escape.to_digit(8)?, 2, 8)?.try_into().ok()?),
        'u' => Unit::Character(char::from_u32(digits(0, 4, 16)?)?),
        'U' => Unit::Character(char::from_u32(digits(0, 8, 16)?)?),
        _ if escape == quote || escape == '\\' => Unit::Character(escape),
        _ => Unit::Character(text::control_character(escape)?),
    })
}
