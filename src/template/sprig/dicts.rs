//! Dictionaries. Go gives keys and values in random order, which the run stands in for.

use crate::error::{Error, Result};
use crate::template::budget::Budget;
use crate::template::function::Param::{Any, Dict, Str};
use crate::template::function::{Effect, ok};
use crate::template::{Args, Element, Function, Map, Value, budget};

#[rustfmt::skip]
pub const FUNCTIONS: &[Function] = &[
    Function::new("dict", &[], dict).variadic(Any),
    Function::new("get", &[Dict, Str], |a| ok(a.dict(0).get(a.str(1)).unwrap_or_else(|| "".into()))),
    Function::new("hasKey", &[Dict, Str], |a| ok(a.dict(0).get(a.str(1)).is_some())),
    Function::new("dig", &[Any, Any, Any], dig).variadic(Any),
    Function::new("pluck", &[Str], pluck).variadic(Dict),
    Function::new("keys", &[], keys).variadic(Dict),
    Function::new("values", &[Dict], |a| ok(a.run.unordered(Element::Any, a.dict(0).read().values().cloned().collect()))),
    Function::new("pick", &[Dict], pick).variadic(Str),
    Function::new("omit", &[Dict], omit).variadic(Str),

    Function::new("set", &[Dict, Str, Any], set).effect(Effect::Mutates),
    Function::new("unset", &[Dict, Str], unset).effect(Effect::Mutates),
    Function::new("merge", &[Dict], |a| merge(a, false)).variadic(Dict).alias("mustMerge").effect(Effect::Mutates),
    Function::new("mergeOverwrite", &[Dict], |a| merge(a, true)).variadic(Dict).alias("mustMergeOverwrite").effect(Effect::Mutates),
];

/// A last key that has no value gets the empty string.
fn dict(args: &Args) -> Result<Value> {
    let dict = Map::default();
    for pair in args.rest(0).chunks(2) {
        let value = pair.get(1).cloned().unwrap_or_else(|| "".into());
        match &pair[0] {
            Value::String(key) => dict.insert(key.clone(), value),
            other => {
                let key = super::strings::PRINT.call(&mut [other.clone()], args.run)?;
                dict.insert(key.to_string(), value);
            }
        }
    }
    ok(dict)
}

fn dig(args: &Args) -> Result<Value> {
    let [keys @ .., fallback, root] = args.rest(0) else {
        return Ok(Value::Nil);
    };
    for key in keys {
        Str.accept(key.clone())?;
    }
    let mut value = root.clone();
    for key in keys.iter().filter_map(Value::as_str) {
        if value.named_type().is_some() {
            return Err(Error::new(format!(
                "interface conversion: interface {{}} is {}, not map[string]interface {{}}",
                value.type_name()
            ))
            .with_hint("convert it with its `AsMap`"));
        }
        match Dict.accept(value)?.as_map().and_then(|map| map.get(key)) {
            Some(found) => value = found,
            None => return Ok(fallback.clone()),
        }
    }
    Ok(value)
}

fn pluck(args: &Args) -> Result<Value> {
    let dicts = args.rest(1).iter().filter_map(Value::as_map);
    Ok(Value::list(dicts.filter_map(|dict| dict.get(args.str(0)))))
}

fn keys(args: &Args) -> Result<Value> {
    let mut keys = Vec::new();
    for dict in args.rest(0).iter().filter_map(Value::as_map) {
        keys.extend(dict.read().keys().cloned().map(Value::String));
        budget::check_items(keys.len())?;
    }
    ok(args.run.unordered(Element::String, keys))
}

fn pick(args: &Args) -> Result<Value> {
    let dict = args.dict(0);
    let keys = args.rest(1).iter().filter_map(Value::as_str);
    Ok(Value::map(
        keys.filter_map(|key| Some((key, dict.get(key)?))),
    ))
}

fn omit(args: &Args) -> Result<Value> {
    let copy = Map::new(Element::Any, args.dict(0).entries());
    for key in args.rest(1).iter().filter_map(Value::as_str) {
        copy.remove(key);
    }
    ok(copy)
}

fn set(args: &Args) -> Result<Value> {
    let dict = args.dict(0);
    if dict.is_nil() {
        return Err(Error::new("assignment to entry in nil map"));
    }
    dict.insert(args.str(1), args.value(2).clone());
    ok(dict)
}

fn unset(args: &Args) -> Result<Value> {
    let dict = args.dict(0);
    dict.remove(args.str(1));
    ok(dict)
}

fn merge(args: &Args, overwrites: bool) -> Result<Value> {
    let mut target = args.dict(0);
    let merger = Merger {
        overwrites,
        budget: args.budget,
    };
    for source in args.rest(1).iter().filter_map(Value::as_map) {
        if target.is_nil() && !source.is_nil() {
            target = Map::default();
        }
        merger.merge(&target, source, 0)?;
    }
    ok(target)
}

/// Merges maps deeply. Unless it overwrites, it fills only entries that are absent or empty, and
/// `false` and `0` count as empty. Nested maps are shared with the source, not copied.
struct Merger<'a> {
    overwrites: bool,
    budget: &'a Budget,
}

impl Merger<'_> {
    fn merge(&self, target: &Map, source: &Map, depth: usize) -> Result<()> {
        budget::check_value_depth(depth)?;
        if target.element() == Element::Bytes && !target.is_same(source) {
            return Err(budget::unsupported("merging the files of two charts"));
        }
        if target.element() == Element::Bytes {
            return Ok(());
        }
        for (key, incoming) in source.entries() {
            self.budget.step()?;
            let existing = target.get(&key).unwrap_or(Value::Nil);
            if self.replaces(&existing, &incoming, depth)? {
                // Go cannot store even a string from a `map[string]any` in a map of strings.
                if target.element() != Element::Any && target.element() != source.element() {
                    return Err(Error::new(
                        "cannot merge a map[string]interface {} into a map[string]string",
                    ));
                }
                target.insert(key, incoming);
            }
        }
        Ok(())
    }

    /// Merges two maps on the spot; tells whether `incoming` is to take the place of `existing`.
    fn replaces(&self, existing: &Value, incoming: &Value, depth: usize) -> Result<bool> {
        if let (Value::Map(target), Value::Map(source)) = (existing, incoming)
            && !target.is_nil()
        {
            self.merge(target, source, depth + 1)?;
            return Ok(!existing.is_true());
        }
        if incoming.as_object().is_some() && existing.is_true() && existing != incoming {
            return Err(budget::unsupported("merging a struct into another value"));
        }
        if existing.as_object().is_some() && incoming.as_map().is_some() {
            return Err(budget::unsupported("merging a map into a struct"));
        }
        Ok(self.overwrites || (!existing.is_true() && !incoming.is_nil()))
    }
}
