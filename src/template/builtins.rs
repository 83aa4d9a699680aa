//! The functions that `text/template` itself defines, except `slice`, which Sprig replaces.

use std::cmp::Ordering;

use super::function::Param::{Any, Deep, Str};
use super::function::{Effect, ok};
use super::go::{escape, printf};
use super::object::IntType;
use super::{Args, Function, Value, budget};
use crate::error::{Error, Result};

#[rustfmt::skip]
pub const FUNCTIONS: &[Function] = &[
    Function::new("and", &[Any], last).variadic(Any).effect(Effect::StopsAt(false)),
    Function::new("or", &[Any], last).variadic(Any).effect(Effect::StopsAt(true)),
    Function::new("not", &[Any], |a| ok(!a.value(0).is_true())),
    Function::new("len", &[Any], length),
    Function::new("index", &[Any], |a| a.rest(1).iter().try_fold(indexable(a)?, index)).variadic(Any),
    // No value is a function, so there is never anything to call.
    Function::new("call", &[Any], |_| Err(Error::new("the argument is not a function"))).variadic(Any),

    Function::new("eq", &[Any, Any], equals_any).variadic(Any),
    Function::new("ne", &[Any, Any], |a| ok(!equal(a.value(0), a.value(1))?)),
    Function::new("lt", &[Any, Any], |a| ok(order(a)?.is_some_and(Ordering::is_lt))),
    Function::new("le", &[Any, Any], |a| ok(order(a)?.is_some_and(Ordering::is_le))),
    Function::new("gt", &[Any, Any], |a| ok(order(a)?.is_none_or(Ordering::is_gt))),
    Function::new("ge", &[Any, Any], |a| ok(order(a)?.is_none_or(Ordering::is_ge))),

    Function::new("print", &[], |a| ok(print(a.rest(0)))).variadic(Deep),
    Function::new("println", &[], println).variadic(Deep),
    Function::new("printf", &[Str], |a| ok(printf::format(a.str(0), a.rest(1))?)).variadic(Deep),
    Function::new("html", &[], |a| ok(escape::html(&printed(a)))).variadic(Deep),
    Function::new("js", &[], |a| ok(escape::javascript(&printed(a)))).variadic(Deep),
    Function::new("urlquery", &[], |a| ok(escape::query(&printed(a)))).variadic(Deep),
];

fn last(args: &Args) -> Result<Value> {
    Ok(args.rest(0).last().cloned().unwrap_or(Value::Nil))
}

fn length(args: &Args) -> Result<Value> {
    args.run.ignore_order(args.value(0));
    let length = match args.value(0) {
        Value::String(_) | Value::Raw(_) => args.bytes(0).len(),
        Value::Object(object) if let Some(bytes) = object.as_bytes() => bytes.len(),
        Value::List(list) => list.items().len(),
        Value::Map(map) => map.len(),
        other => return Err(Error::new(format!("len of type {}", other.type_name()))),
    };
    ok(length as i64)
}

fn indexable(args: &Args) -> Result<Value> {
    match args.value(0) {
        Value::Nil => Err(Error::new("index of untyped nil")
            .with_hint("the value is absent or null; test it with `with`, or use `dig`")),
        value => Ok(value.clone()),
    }
}

fn index(container: Value, key: &Value) -> Result<Value> {
    let wrong_key = || {
        let (container, key) = (container.type_name(), key.type_name());
        Error::new(format!("cannot index {container} with type {key}"))
    };
    let position = || key.as_integer().map(|n| n as usize).ok_or_else(wrong_key);
    let item = match &container {
        Value::Map(map) => {
            let item = map.get(key.as_str().ok_or_else(wrong_key)?);
            Some(item.unwrap_or_else(|| map.zero()))
        }
        Value::List(list) => list.items().get(position()?).cloned(),
        Value::Object(object) if object.as_bytes().is_some() => {
            return Err(budget::unsupported("an index into bytes"));
        }
        Value::String(_) | Value::Raw(_) => {
            let byte = container.as_bytes().unwrap_or_default().get(position()?);
            byte.map(|&byte| Value::OtherInt(IntType::Uint8, byte.into()))
        }
        Value::Nil => return Err(Error::new("index of nil pointer")),
        other => {
            let type_name = other.type_name();
            return Err(Error::new(format!("can't index item of type {type_name}")));
        }
    };
    item.ok_or_else(|| Error::new(format!("index out of range: {key}")))
}

fn equals_any(args: &Args) -> Result<Value> {
    for candidate in args.rest(1) {
        if equal(args.value(0), candidate)? {
            return ok(true);
        }
    }
    ok(false)
}

fn equal(left: &Value, right: &Value) -> Result<bool> {
    match (left, right) {
        _ if left.is_nil() || right.is_nil() => Ok(left.is_null() && right.is_null()),
        _ if left.kind() == right.kind() && (left.is_null() || right.is_null()) => {
            Ok(left.is_null() && right.is_null())
        }
        (Value::Bool(left), Value::Bool(right)) => Ok(left == right),
        // Versions are pointers in Go.
        (Value::Object(a), Value::Object(b)) if left.kind() == right.kind() => {
            Ok(std::sync::Arc::ptr_eq(a, b) || (left.kind() == "struct" && a == b))
        }
        _ => Ok(compare(left, right)? == Some(Ordering::Equal)),
    }
}

fn order(args: &Args) -> Result<Option<Ordering>> {
    compare(args.value(0), args.value(1))
}

/// Gives `None` if either is NaN.
fn compare(left: &Value, right: &Value) -> Result<Option<Ordering>> {
    if let (Some(left), Some(right)) = (left.as_integer(), right.as_integer()) {
        return Ok(Some(left.cmp(&right)));
    }
    match (left, right) {
        (Value::Float(left), Value::Float(right)) => Ok(left.partial_cmp(right)),
        (Value::String(_) | Value::Raw(_), Value::String(_) | Value::Raw(_)) => {
            Ok(Some(left.as_bytes().cmp(&right.as_bytes())))
        }
        _ => Err(Error::new(format!(
            "incompatible types for comparison: {} and {}",
            left.type_name(),
            right.type_name()
        ))
        .with_hint("convert both sides with `int` or `toString`, or use `deepEqual`")),
    }
}

/// Go's `Sprint`, which puts a space between two values only when neither is a string.
fn print(values: &[Value]) -> String {
    let mut text = String::new();
    let mut after_string = true;
    for value in values {
        let is_string = value.as_str().is_some();
        if !is_string && !after_string {
            text.push(' ');
        }
        text.push_str(&value.to_string());
        after_string = is_string;
    }
    text
}

fn println(args: &Args) -> Result<Value> {
    let words: Vec<String> = args.rest(0).iter().map(Value::to_string).collect();
    ok(words.join(" ") + "\n")
}

/// The arguments of an escaping function, as one string.
fn printed(args: &Args) -> String {
    let printable = |value: &Value| match value {
        Value::Nil => "<no value>".into(),
        other => other.clone(),
    };
    print(&args.rest(0).iter().map(printable).collect::<Vec<_>>())
}
