//! The limits that stop a runaway template. Go has none of them.

use std::cell::Cell;
use std::time::{Duration, Instant};

use super::{Element, Object, Value};
use crate::error::{Error, ErrorKind, Result};

const MIB: usize = 1 << 20;

/// Blocks, parentheses and `template` calls inside one another.
pub const MAX_NESTING: usize = 200;
/// Lists and maps inside one another.
const MAX_VALUE_DEPTH: usize = 512;
/// The bytes in one string, or in the output.
const MAX_TEXT: usize = 16 * MIB;
const MAX_PATTERN: usize = 64 * 1024;
/// The items that a function may make from a number or a string.
const MAX_ITEMS: usize = 1_000_000;
/// The bytes that one function may be handed, or one action may print.
const MAX_WEIGHT: usize = 32 * MIB;
const MAX_SEARCH: usize = 256 * MIB;
/// A step is charged as this many bytes.
const STEP: usize = 128;
const MAX_TIME: Duration = Duration::from_secs(3);

/// The limits that depend on what the templates are for.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The bytes read and allocated in one run.
    work: usize,
    /// Blocks and calls inside one another, while running.
    pub(super) nesting: usize,
    /// The bytes in a template or in a document to parse.
    document: usize,
}

impl Limits {
    /// For one field of a manifest. A document is as large as a Kubernetes object can be.
    pub const FIELD: Self = Self {
        work: 256 * MIB,
        nesting: MAX_NESTING,
        document: 3 * MIB / 2,
    };

    /// For all the files of a chart together.
    pub const CHART: Self = Self {
        work: 1024 * MIB,
        nesting: 1000,
        document: 8 * MIB,
    };

    pub(super) fn check_document(self, bytes: usize) -> Result<()> {
        let limit = self.document as f64 / MIB as f64;
        check(
            bytes,
            self.document,
            format_args!("{limit} MiB of text to parse"),
        )
    }
}

/// For what Go can do, but this engine cannot vouch for.
pub fn unsupported(what: impl std::fmt::Display) -> Error {
    Error::new(format!("{what} is not supported")).with_kind(ErrorKind::Unsupported)
}

pub fn exceeded(what: impl std::fmt::Display) -> Error {
    Error::new(format!("the template exceeds the limit of {what}"))
        .with_kind(ErrorKind::Limit)
        .with_hint("look for a loop, a recursion or a count that runs away")
}

pub fn too_deep(limit: usize) -> Error {
    exceeded(format_args!("{limit} levels of nesting"))
}

/// What one execution has used so far.
pub struct Budget {
    pub limits: Limits,
    work: Cell<usize>,
    time: Cell<Duration>,
}

impl Budget {
    pub fn new(limits: Limits) -> Self {
        Self {
            limits,
            work: Cell::default(),
            time: Cell::default(),
        }
    }

    #[inline]
    pub fn spend(&self, bytes: usize) -> Result<()> {
        self.work.set(self.work.get().saturating_add(bytes));
        if self.work.get() > self.limits.work {
            return Err(self.exhausted());
        }
        Ok(())
    }

    #[cold]
    fn exhausted(&self) -> Error {
        let (steps, data) = (self.limits.work / STEP / MIB, self.limits.work / MIB);
        exceeded(format_args!("{steps} million steps or {data} MiB of data"))
    }

    pub fn step(&self) -> Result<()> {
        self.spend(STEP)
    }

    /// Charges for cryptography that takes about this long, so that three seconds of it fit a field.
    pub fn spend_milliseconds(&self, milliseconds: usize) -> Result<()> {
        self.spend(milliseconds * (Limits::FIELD.work / 3000))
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
            Value::Raw(bytes) => check_text(bytes.len()),
            Value::List(list) => list.items().iter().try_for_each(|v| self.spend_on_new(v)),
            Value::Map(map) => map.read().values().try_for_each(|v| self.spend_on_new(v)),
            _ => Ok(()),
        }
    }
}

fn check(amount: usize, limit: usize, what: impl std::fmt::Display) -> Result<()> {
    if amount > limit {
        return Err(exceeded(what));
    }
    Ok(())
}

pub fn check_text(bytes: usize) -> Result<()> {
    check(bytes, MAX_TEXT, "16 MiB of text")
}

pub fn check_items(count: usize) -> Result<()> {
    check(count, MAX_ITEMS, "1 million items in a list")
}

/// One regex search cannot be interrupted, and at worst takes the product of these lengths.
pub fn check_search(pattern: usize, text: usize) -> Result<()> {
    check(pattern, MAX_PATTERN, "64 KiB in a regular expression")?;
    check(
        pattern * text,
        MAX_SEARCH,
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
        Value::Raw(bytes) => 16 + bytes.len(),
        Value::List(list) => 64 + size_of_val(list.items()),
        Value::Map(map) => 256 + map.read().keys().map(|k| 48 + k.len()).sum::<usize>(),
        Value::Object(object) => object.size(),
        _ => 0,
    }
}

/// What a function must be able to handle, to be handed a value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Content {
    /// Whatever prints as UTF-8 text.
    #[default]
    Printable,
    /// Structs that can only be written as JSON.
    Structs,
    /// Bytes that need not be UTF-8.
    Bytes,
}

/// The size of a value written out in full, and what is in it.
#[derive(Default)]
pub struct Weight {
    pub bytes: usize,
    pub content: Content,
    pub is_traced: bool,
}

impl Weight {
    /// A value that passes is safe to walk recursively: it does not contain itself, and is neither
    /// too deep nor a few lists shared a billion times.
    pub fn add(&mut self, value: &Value, depth: usize) -> Result<()> {
        check_value_depth(depth)?;
        // Depth counts because indented output grows with it.
        self.bytes += own_size(value) + depth;
        check_weight(self.bytes)?;
        let content = match value {
            Value::List(list) => {
                return list.items().iter().try_for_each(|v| self.add(v, depth + 1));
            }
            // A chart's files are never copied or written out.
            Value::Map(map) if map.element() == Element::Bytes => Content::Bytes,
            Value::Map(map) => return map.read().values().try_for_each(|v| self.add(v, depth + 1)),
            Value::Raw(_) => Content::Bytes,
            Value::Object(object) => self.content_of(object),
            _ => Content::Printable,
        };
        self.content = self.content.max(content);
        Ok(())
    }

    fn content_of(&mut self, object: &Object) -> Content {
        self.is_traced |= object.as_struct().is_some_and(|fields| fields.is_traced);
        match object {
            Object::Bytes(_) => Content::Bytes,
            Object::Struct(fields) if fields.text.is_none() => Content::Structs,
            _ => Content::Printable,
        }
    }
}

pub fn weigh(value: &Value) -> Result<usize> {
    let mut weight = Weight::default();
    weight.add(value, 0)?;
    Ok(weight.bytes)
}
