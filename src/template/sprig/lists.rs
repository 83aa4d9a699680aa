//! Lists. These functions take a list of any type, and most give a `[]any`.

use super::math::to_int;
use super::strings::strings;
use crate::error::{Error, Result};
use crate::template::function::Param::{Any, Deep, Int};
use crate::template::function::ok;
use crate::template::{Args, Content, Element, Function, List, Value, budget};

#[rustfmt::skip]
pub const FUNCTIONS: &[Function] = &[
    Function::new("list", &[], |a| copy(a.rest(0))).variadic(Any).alias("tuple"),
    Function::new("append", &[Any, Any], append).alias("mustAppend"),
    Function::new("push", &[Any, Any], append).alias("mustPush"),
    Function::new("prepend", &[Any, Any], |a| copy(a.rest(1).iter().chain(items(a, 0)?))).alias("mustPrepend"),
    Function::new("concat", &[], concat).variadic(Any),

    Function::new("first", &[Any], |a| or_nil(items(a, 0)?.first())).alias("mustFirst"),
    Function::new("last", &[Any], |a| or_nil(items(a, 0)?.last())).alias("mustLast"),
    Function::new("rest", &[Any], |a| remainder(items(a, 0)?.split_first())).alias("mustRest"),
    Function::new("initial", &[Any], |a| remainder(items(a, 0)?.split_last())).alias("mustInitial"),
    Function::new("slice", &[Any], slice).variadic(Any).alias("mustSlice"),
    Function::new("chunk", &[Int, Any], chunk).alias("mustChunk"),

    Function::new("reverse", &[Any], |a| copy(items(a, 0)?.iter().rev())).alias("mustReverse"),
    Function::new("sortAlpha", &[Deep], sort),
    Function::new("compact", &[Any], compact).alias("mustCompact"),
    Function::new("uniq", &[Deep], unique).handles(Content::Bytes).alias("mustUniq"),
    Function::new("without", &[Deep], without).variadic(Deep).alias("mustWithout"),
    Function::new("has", &[Deep, Deep], has).handles(Content::Bytes).alias("mustHas"),
];

fn list<'a>(args: &'a Args, index: usize) -> Result<&'a List> {
    let value = args.value(index);
    if value.as_object().is_some_and(|it| it.as_bytes().is_some()) {
        return Err(budget::unsupported("a list function on bytes"));
    }
    let list = value.as_list();
    list.ok_or_else(|| Error::new(format!("expected a list; got {}", value.type_name())))
}

fn items<'a>(args: &'a Args, index: usize) -> Result<&'a [Value]> {
    list(args, index).map(List::items)
}

fn copy<'a>(items: impl IntoIterator<Item = &'a Value>) -> Result<Value> {
    Ok(Value::list(items.into_iter().cloned()))
}

fn or_nil(item: Option<&Value>) -> Result<Value> {
    Ok(item.cloned().unwrap_or(Value::Nil))
}

fn remainder(split: Option<(&Value, &[Value])>) -> Result<Value> {
    match split {
        Some((_, others)) => copy(others),
        None => ok(List::nil_if_empty(Element::Any, Vec::new())),
    }
}

fn append(args: &Args) -> Result<Value> {
    copy(items(args, 0)?.iter().chain(args.rest(1)))
}

fn concat(args: &Args) -> Result<Value> {
    let mut joined = Vec::new();
    for index in 0..args.rest(0).len() {
        joined.extend_from_slice(items(args, index)?);
        budget::check_items(joined.len())?;
    }
    ok(List::nil_if_empty(Element::Any, joined))
}

fn slice(args: &Args) -> Result<Value> {
    let list = list(args, 0)?;
    let length = list.items().len();
    if length == 0 {
        return Ok(Value::Nil);
    }
    let start = to_int(args.value(1)) as usize;
    let end = args
        .rest(2)
        .first()
        .map_or(length, |end| to_int(end) as usize);
    let part = list.items().get(start..end);
    let part = part.ok_or_else(|| Error::new("slice index out of bounds"))?;
    ok(List::of_type(
        list.named_type(),
        list.element(),
        part.to_vec(),
    ))
}

fn chunk(args: &Args) -> Result<Value> {
    let size = usize::try_from(args.int(0)).ok().filter(|size| *size > 0);
    let size = size.ok_or_else(|| Error::new("the size of a chunk must be positive"))?;
    let chunks = items(args, 1)?.chunks(size);
    ok(List::new(
        Element::List,
        chunks.map(|chunk| Value::list(chunk.to_vec())),
    ))
}

fn sort(args: &Args) -> Result<Value> {
    args.run.ignore_order(args.value(0));
    let mut sorted = match args.value(0) {
        Value::List(list) if list.element() == Element::String && list.named_type().is_none() => {
            list.sort_in_place();
            return ok(list.clone());
        }
        list @ Value::List(_) => strings(list),
        other => vec![other.to_string()],
    };
    sorted.sort_unstable();
    Ok(Value::string_list(sorted))
}

fn compact(args: &Args) -> Result<Value> {
    let items = items(args, 0)?;
    args.budget.spend(items.len())?;
    copy(items.iter().filter(|item| item.is_true()))
}

/// Searching once per item is quadratic, so each search is charged for.
fn contains(args: &Args, haystack: &[Value], needle: &Value) -> Result<bool> {
    let cost = 1 + budget::weigh(needle)? / 16;
    args.budget.spend(cost.saturating_mul(haystack.len()))?;
    Ok(haystack.contains(needle))
}

fn unique(args: &Args) -> Result<Value> {
    let mut kept = Vec::new();
    for item in items(args, 0)? {
        if !contains(args, &kept, item)? {
            kept.push(item.clone());
        }
    }
    Ok(Value::list(kept))
}

fn without(args: &Args) -> Result<Value> {
    let mut kept = Vec::new();
    for item in items(args, 0)? {
        if !contains(args, args.rest(1), item)? {
            kept.push(item.clone());
        }
    }
    Ok(Value::list(kept))
}

fn has(args: &Args) -> Result<Value> {
    args.run.ignore_order(args.value(1));
    ok(!args.value(1).is_nil() && items(args, 1)?.contains(args.value(0)))
}
