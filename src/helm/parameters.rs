//! `--set`, `--set-string` and `--set-file`.

use std::str::Chars;

use crate::error::{Error, Result};
use crate::template::{Map, Value, unsupported};

const MAX_INDEX: usize = 65536;
const MAX_STEPS: usize = 30;

#[derive(Clone, Copy)]
pub enum Parameter<'a> {
    /// What follows `--set`, such as `a.b=1,c[0]={x,y}`.
    Typed(&'a str),
    /// What follows `--set-string`.
    Text(&'a str),
    /// The name that `--set-file` is given, and the file's content.
    File(&'a str, &'a [u8]),
}

enum Step {
    Key(String),
    Index(usize),
}

impl Parameter<'_> {
    pub(super) fn apply(&self, values: &Map) -> Result<()> {
        let (text, convert): (_, fn(String) -> Value) = match *self {
            Self::Typed(text) => (text, typed),
            Self::Text(text) => (text, Value::from),
            Self::File(name, content) => {
                let path = Scanner(format!("{name}=").chars()).path()?;
                return assign(values, &path, Value::from_bytes(content), false);
            }
        };
        let mut scanner = Scanner(text.chars());
        while !scanner.0.as_str().is_empty() {
            let path = scanner.path()?;
            let ends_here = scanner.0.as_str().is_empty();
            assign(values, &path, scanner.value(convert)?, ends_here)?;
        }
        Ok(())
    }
}

/// A whole number becomes one, but `1.5` and `007` stay text.
fn typed(text: String) -> Value {
    match (text.to_ascii_lowercase().as_str(), text.parse()) {
        ("true", _) => true.into(),
        ("false", _) => false.into(),
        ("null", _) => Value::Nil,
        (_, Ok(number)) if text == "0" || !text.starts_with('0') => Value::int64(number),
        _ => text.into(),
    }
}

/// Helm has its own words for each malformed parameter, and forgives some.
fn malformed() -> Error {
    unsupported("a parameter with a malformed name or list")
}

struct Scanner<'a>(Chars<'a>);

impl Scanner<'_> {
    /// The text up to one of `ends` that no backslash escapes, and which one it was.
    fn until(&mut self, ends: &str) -> (String, Option<char>) {
        let mut text = String::new();
        while let Some(c) = self.0.next() {
            match c {
                '\\' => text.extend(self.0.next()),
                _ if ends.contains(c) => return (text, Some(c)),
                _ => text.push(c),
            }
        }
        (text, None)
    }

    fn eat(&mut self, c: char) -> bool {
        self.0.as_str().starts_with(c) && self.0.next().is_some()
    }

    /// Reads through the `=`.
    fn path(&mut self) -> Result<Vec<Step>> {
        let mut path = Vec::new();
        while path.len() < MAX_STEPS {
            let (key, mut end) = self.until("=[,.");
            if key.is_empty() {
                break;
            }
            path.push(Step::Key(key));
            while end == Some('[') && path.len() < MAX_STEPS {
                let index = self.until("]").0.parse().ok();
                path.push(Step::Index(
                    index.filter(|it| *it <= MAX_INDEX).ok_or_else(malformed)?,
                ));
                end = self.0.next();
            }
            match end {
                Some('=') => return Ok(path),
                Some('.') => {}
                _ => break,
            }
        }
        Err(malformed())
    }

    fn value(&mut self, convert: fn(String) -> Value) -> Result<Value> {
        if !self.eat('{') {
            return Ok(convert(self.until(",").0));
        }
        let mut items = Vec::new();
        loop {
            let (item, end) = self.until(",}");
            items.push(convert(item));
            if end.ok_or_else(malformed)? == '}' {
                self.eat(',');
                return Ok(Value::list(items));
            }
        }
    }
}

/// `is_cut_short` says that the text ended at the `=`, for which helm adds no item to a list.
fn assign(values: &Map, path: &[Step], value: Value, is_cut_short: bool) -> Result<()> {
    replaced(Some(values.clone().into()), path, value, is_cut_short).map(drop)
}

/// What takes the place of `old` once `value` is set at `path` below it.
fn replaced(old: Option<Value>, path: &[Step], value: Value, is_cut_short: bool) -> Result<Value> {
    let Some((step, rest)) = path.split_first() else {
        return Ok(value);
    };
    match (step, old) {
        (Step::Key(key), old @ (None | Some(Value::Map(_)))) => {
            let map = old
                .as_ref()
                .and_then(Value::as_map)
                .cloned()
                .unwrap_or_default();
            map.insert(
                key.as_str(),
                replaced(map.get(key), rest, value, is_cut_short)?,
            );
            Ok(map.into())
        }
        (Step::Index(index), old @ (None | Some(Value::List(_)))) => {
            let list = old.as_ref().and_then(Value::as_list);
            let mut items = list.map(|list| list.items().to_vec()).unwrap_or_default();
            let old = items.get(*index).cloned();
            let old = match rest.first() {
                Some(Step::Index(_)) if is_cut_short => return Err(malformed()),
                Some(Step::Key(_)) if is_cut_short && old.is_none() => {
                    return Ok(Value::list(items));
                }
                Some(Step::Key(_)) => old.filter(|item| item.as_map().is_some()),
                _ => old.filter(|item| !item.is_nil()),
            };
            items.resize(items.len().max(index + 1), Value::Nil);
            items[*index] = replaced(old, rest, value, is_cut_short)?;
            Ok(Value::list(items))
        }
        (_, old) => Err(Error::new(format!(
            "failed parsing --set data: a parameter goes inside a value of type {}",
            old.unwrap_or(Value::Nil).type_name()
        ))),
    }
}
