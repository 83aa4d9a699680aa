//! The limits that stop a runaway template. Go has none of them.

use std::cell::Cell;
use std::time::{Duration, Instant};

use super::Value;
use crate::error::{Error, Result};

const MIB: usize = 1 << 20;

/// Blocks, parentheses and `template` calls inside one another.
pub const MAX_NESTING: usize = 200;
/// Lists and maps inside one another.
const MAX_VALUE_DEPTH: usize = 512;
/// The bytes in one string, or in the output.
const MAX_TEXT: usize = 16 * MIB;
/// The bytes in a template or in a document to parse: as large as a Kubernetes object can be.
const MAX_DOCUMENT: usize = 3 * MIB / 2;
const MAX_PATTERN: usize = 64 * 1024;
/// The items that a function may make from a number or a string.
const MAX_ITEMS: usize = 1_000_000;
/// The bytes that one function may be handed, or one action may print.
const MAX_WEIGHT: usize = 32 * MIB;
/// The bytes read and allocated in one execution.
const MAX_WORK: usize = 256 * MIB;
/// Charging a step as this many bytes allows about two million of them.
const STEP: usize = 128;
const MAX_TIME: Duration = Duration::from_secs(3);

pub fn exceeded(what: impl std::fmt::Display) -> Error {
    Error::new(format!("the template exceeds the limit of {what}"))
        .with_hint("look for a loop, a recursion or a count that runs away")
}

pub fn too_deep() -> Error {
    exceeded(format_args!("{MAX_NESTING} levels of nesting"))
}

/// What one execution has used so far.
#[derive(Default)]
pub struct Budget {
    work: Cell<usize>,
    time: Cell<Duration>,
}

impl Budget {
    pub fn spend(&self, bytes: usize) -> Result<()> {
        self.work.set(self.work.get().saturating_add(bytes));
        if self.work.get() > MAX_WORK {
            return Err(exceeded("2 million steps or 256 MiB of data"));
        }
        Ok(())
    }

    pub fn step(&self) -> Result<()> {
        self.spend(STEP)
    }

    /// Charges for cryptography that takes about this long, so that three seconds of it fit.
    pub fn spend_milliseconds(&self, milliseconds: usize) -> Result<()> {
        self.spend(milliseconds * (MAX_WORK / 3000))
    }

    /// Runs a regex compilation or search, whose cost cannot be told from its size.
    pub fn timed<T>(&self, work: impl FnOnce() -> T) -> Result<T> {
        if self.time.get() > MAX_TIME {
            return Err(exceeded("3 seconds of pattern matching"));
        }
        let start = Instant::now();
        let result = work();
        self.time.set(self.time.get() + start.elapsed());
        Ok(result)
    }

    /// Charges for the parts of a function's result that it has just made.
    pub fn spend_on_new(&self, value: &Value) -> Result<()> {
        if value.is_shared() {
            return Ok(());
        }
        self.spend(own_size(value))?;
        match value {
            Value::String(text) => check_text(text.len()),
            Value::List(list) => list.items().iter().try_for_each(|v| self.spend_on_new(v)),
            Value::Map(map) => map.read().values().try_for_each(|v| self.spend_on_new(v)),
            _ => Ok(()),
        }
    }
}

fn check(amount: usize, limit: usize, what: &str) -> Result<()> {
    if amount > limit {
        return Err(exceeded(what));
    }
    Ok(())
}

pub fn check_text(bytes: usize) -> Result<()> {
    check(bytes, MAX_TEXT, "16 MiB of text")
}

pub fn check_document(bytes: usize) -> Result<()> {
    check(bytes, MAX_DOCUMENT, "1.5 MiB of text to parse")
}

pub fn check_items(count: usize) -> Result<()> {
    check(count, MAX_ITEMS, "1 million items in a list")
}

/// One regex search cannot be interrupted, and at worst takes the product of these lengths.
pub fn check_search(pattern: usize, text: usize) -> Result<()> {
    check(pattern, MAX_PATTERN, "64 KiB in a regular expression")?;
    check(
        pattern * text,
        MAX_WORK,
        "256 MiB for a pattern times its text",
    )
}

pub fn check_weight(bytes: usize) -> Result<()> {
    check(bytes, MAX_WEIGHT, "32 MiB in one value")
}

pub fn check_value_depth(depth: usize) -> Result<()> {
    check(depth, MAX_VALUE_DEPTH, "512 levels in one value")
}

/// Roughly the memory behind a value, without that behind its items.
fn own_size(value: &Value) -> usize {
    match value {
        Value::String(text) => 16 + text.len(),
        Value::List(list) => 64 + size_of_val(list.items()),
        Value::Map(map) => 256 + map.read().keys().map(|k| 48 + k.len()).sum::<usize>(),
        Value::Object(object) => object.size(),
        _ => 0,
    }
}

/// The size of a value written out in full. One that passes is safe to walk recursively: it does
/// not contain itself, and is neither too deep nor a few lists shared a billion times.
pub fn weigh(value: &Value) -> Result<usize> {
    let mut weight = 0;
    add_weight(value, 0, &mut weight)?;
    Ok(weight)
}

fn add_weight(value: &Value, depth: usize, weight: &mut usize) -> Result<()> {
    check_value_depth(depth)?;
    // Depth counts because indented output grows with it.
    *weight += own_size(value) + depth;
    check_weight(*weight)?;
    let mut add = |item: &Value| add_weight(item, depth + 1, weight);
    match value {
        Value::List(list) => list.items().iter().try_for_each(add),
        Value::Map(map) => map.entries().iter().try_for_each(|(_, item)| add(item)),
        _ => Ok(()),
    }
}
