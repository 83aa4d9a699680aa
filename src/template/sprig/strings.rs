//! Trimming, cutting, joining and quoting strings. Positions count bytes, as in Go.

use std::collections::HashSet;

use crate::error::{Error, Result};
use crate::template::function::Param::{Deep, Int, Str};
use crate::template::function::ok;
use crate::template::go::escape;
use crate::template::{Args, Content, Function, List, Value, budget};

/// `toString` for all but bytes, which are refused inside a list or a map.
pub const PRINT: Function = Function::new("toString", &[Deep], |a| ok(a.value(0).to_string()));

#[rustfmt::skip]
pub const FUNCTIONS: &[Function] = &[
    Function::new("hello", &[], |_| ok("Hello!")),
    Function::new("toString", &[Deep], to_string).handles(Content::Bytes),
    Function::new("toStrings", &[Deep], |a| ok(Value::string_list(strings(a.value(0))))),
    Function::new("plural", &[Str, Str, Int], |a| ok(a.str(usize::from(a.int(2) != 1)))),

    Function::new("contains", &[Str, Str], |a| ok(a.str(1).contains(a.str(0)))),
    Function::new("hasPrefix", &[Str, Str], |a| ok(a.str(1).starts_with(a.str(0)))),
    Function::new("hasSuffix", &[Str, Str], |a| ok(a.str(1).ends_with(a.str(0)))),

    Function::new("trim", &[Str], |a| ok(a.str(0).trim())),
    Function::new("trimAll", &[Str, Str], trim_all).alias("trimall"),
    Function::new("trimPrefix", &[Str, Str], |a| ok(a.str(1).strip_prefix(a.str(0)).unwrap_or(a.str(1)))),
    Function::new("trimSuffix", &[Str, Str], |a| ok(a.str(1).strip_suffix(a.str(0)).unwrap_or(a.str(1)))),
    Function::new("trunc", &[Int, Str], truncate).handles(Content::Bytes),
    Function::new("substr", &[Int, Int, Str], substring).handles(Content::Bytes),
    Function::new("nospace", &[Str], without_spaces),
    Function::new("initials", &[Str], initials),

    Function::new("repeat", &[Int, Str], |a| ok(repeat(a.str(1), a.int(0))?)),
    Function::new("replace", &[Str, Str, Str], |a| ok(replace(a.str(2), a.str(0), a.str(1))?)),
    Function::new("indent", &[Int, Str], |a| indent(a, "")),
    Function::new("nindent", &[Int, Str], |a| indent(a, "\n")),

    Function::new("cat", &[], |a| words(a, |word| word)).variadic(Deep),
    Function::new("quote", &[], |a| words(a, |word| escape::quote(&word, '"', false))).variadic(Deep),
    Function::new("squote", &[], |a| words(a, |word| format!("'{word}'"))).variadic(Deep),
    Function::new("join", &[Str, Deep], join),
    Function::new("splitList", &[Str, Str], |a| ok(Value::string_list(split(a.str(1), a.str(0), -1)?))),
    Function::new("split", &[Str, Str], |a| numbered(split(a.str(1), a.str(0), -1)?)),
    Function::new("splitn", &[Str, Int, Str], |a| numbered(split(a.str(2), a.str(0), a.int(1))?)),
];

/// Each item of a list that is not nil, or the value itself, as a string.
pub fn strings(value: &Value) -> Vec<String> {
    let items = value
        .as_list()
        .map_or(std::slice::from_ref(value), List::items);
    let present = items.iter().filter(|item| !item.is_nil());
    present.map(Value::to_string).collect()
}

fn to_string(args: &Args) -> Result<Value> {
    let value = args.value(0);
    match value.as_object().and_then(|object| object.as_bytes()) {
        Some(bytes) => Ok(Value::from_bytes(bytes)),
        None if value.as_bytes().is_some() => Ok(value.clone()),
        None => PRINT.call(&mut [value.clone()], args.run),
    }
}

fn trim_all(args: &Args) -> Result<Value> {
    let unwanted: HashSet<char> = args.str(0).chars().collect();
    ok(args.str(1).trim_matches(|c| unwanted.contains(&c)))
}

fn byte_range(text: &[u8], start: i64, end: i64) -> Result<Value> {
    match text.get(start as usize..end as usize) {
        Some(bytes) => Ok(Value::from_bytes(bytes)),
        None => Err(Error::new(format!(
            "slice bounds out of range [{start}:{end}] with length {}",
            text.len()
        ))),
    }
}

/// A negative count keeps the end.
fn truncate(args: &Args) -> Result<Value> {
    let (count, text) = (args.int(0), args.bytes(1));
    let length = text.len() as i64;
    if count < 0 {
        byte_range(text, (length + count).max(0), length)
    } else {
        byte_range(text, 0, count.min(length))
    }
}

fn substring(args: &Args) -> Result<Value> {
    let (start, end, text) = (args.int(0), args.int(1), args.bytes(2));
    let length = text.len() as i64;
    match (start, end) {
        (..0, _) => byte_range(text, 0, end),
        (_, ..0) => byte_range(text, start, length),
        _ => byte_range(text, start, end.min(length)),
    }
}

/// Sprig's `nospace` and `initials` take each byte for a character, which garbles other scripts.
fn bytes_as_characters(text: &str) -> String {
    text.bytes().map(char::from).collect()
}

fn without_spaces(args: &Args) -> Result<Value> {
    let garbled = bytes_as_characters(args.str(0));
    if garbled.contains(char::is_whitespace) {
        ok(garbled.replace(char::is_whitespace, ""))
    } else {
        ok(args.str(0))
    }
}

fn initials(args: &Args) -> Result<Value> {
    let garbled = bytes_as_characters(args.str(0));
    let words = garbled.split_whitespace();
    ok(words
        .filter_map(|word| word.chars().next())
        .collect::<String>())
}

fn repeat(text: &str, count: i64) -> Result<String> {
    let count = usize::try_from(count).map_err(|_| Error::new("negative repeat count"))?;
    budget::check_text(text.len().saturating_mul(count))?;
    Ok(text.repeat(count))
}

fn replace(text: &str, old: &str, new: &str) -> Result<String> {
    budget::check_text(text.matches(old).count() * new.len())?;
    Ok(text.replace(old, new))
}

fn indent(args: &Args, start: &str) -> Result<Value> {
    let (margin, text) = (repeat(" ", args.int(0))?, args.str(1));
    let lines = memchr::memchr_iter(b'\n', text.as_bytes()).count() + 1;
    let length = start.len() + text.len() + lines * margin.len();
    budget::check_text(length)?;
    let mut indented = String::with_capacity(length);
    for (index, line) in text.split('\n').enumerate() {
        indented.extend([if index == 0 { start } else { "\n" }, &margin, line]);
    }
    ok(indented)
}

fn words(args: &Args, decorate: fn(String) -> String) -> Result<Value> {
    let present = args.rest(0).iter().filter(|value| !value.is_nil());
    let words: Vec<String> = present.map(Value::to_string).map(decorate).collect();
    ok(words.join(" "))
}

fn join(args: &Args) -> Result<Value> {
    let (separator, items) = (args.str(0), strings(args.value(1)));
    budget::check_text(separator.len() * items.len())?;
    ok(items.join(separator))
}

/// At most `limit` parts, unless that is negative. An empty separator splits between characters.
fn split<'a>(text: &'a str, separator: &str, limit: i64) -> Result<Vec<&'a str>> {
    let limit = usize::try_from(limit).unwrap_or(usize::MAX);
    budget::check_items(text.matches(separator).count().min(limit))?;
    if !separator.is_empty() {
        return Ok(text.splitn(limit, separator).collect());
    }
    let parts = text.splitn(limit.saturating_add(1), "");
    Ok(parts.skip(1).filter(|part| !part.is_empty()).collect())
}

fn numbered(parts: Vec<&str>) -> Result<Value> {
    let keys = (0..).map(|index| format!("_{index}"));
    ok(Value::string_map(keys.zip(parts)))
}
