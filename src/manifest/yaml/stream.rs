//! Cuts a stream into documents. Kubernetes does this line by line, before any YAML is parsed.

use std::borrow::Cow;

use serde_json::Value;

use super::build::AliasBudget;
use super::{scalar, syntax};
use crate::error::{Error, Result};

const SEPARATOR: &str = "---";

/// One document of a stream.
#[derive(Debug)]
pub struct Document {
    /// The line on which it starts, counted from 1.
    pub line: usize,
    pub value: Value,
}

/// Yields the documents that are neither empty nor null, and ends after the first error.
pub fn documents(text: &str) -> impl Iterator<Item = Result<Document>> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let mut reader = Reader {
        rest: text,
        line: 1,
        json_values: text.trim_start().starts_with('{').then_some(0),
        budget: AliasBudget::default(),
    };
    std::iter::from_fn(move || reader.next_document())
}

struct Reader<'a> {
    rest: &'a str,
    line: usize,
    /// How many JSON values were read, for as long as the stream may be JSON.
    json_values: Option<usize>,
    budget: AliasBudget,
}

impl<'a> Reader<'a> {
    fn next_document(&mut self) -> Option<Result<Document>> {
        while !self.rest.trim_start().is_empty() {
            let line = self.line;
            let value = match self.json_values {
                Some(count) => self.read_json(count),
                None => self.read_yaml(),
            };
            match value {
                Ok(Value::Null) => {}
                Ok(value) => return Some(Ok(Document { line, value })),
                Err(error) => {
                    self.rest = "";
                    return Some(Err(error));
                }
            }
        }
        None
    }

    /// A stream that starts with a brace is YAML after all, unless two JSON values open it.
    fn read_json(&mut self, count: usize) -> Result<Value> {
        let mut values = serde_json::Deserializer::from_str(self.rest).into_iter::<Value>();
        match values.next() {
            Some(Ok(mut value)) => {
                self.advance(values.byte_offset());
                self.json_values = Some(count + 1);
                scalar::normalize_numbers(&mut value);
                Ok(value)
            }
            Some(Err(error)) if count > 1 => {
                let line = self.line + error.line().saturating_sub(1);
                let column = error.column();
                Err(Error::new(format!(
                    "line {line}, column {column}: invalid JSON"
                )))
            }
            _ => {
                self.json_values = None;
                self.read_yaml()
            }
        }
    }

    fn read_yaml(&mut self) -> Result<Value> {
        let first_line = self.line;
        let mut text = Cow::Borrowed(self.advance(separator_offset(self.rest)));
        self.skip_separator()?;
        if !text.ends_with('\n') {
            text.to_mut().push('\n');
        }
        syntax::parse(&text, first_line, &mut self.budget)
    }

    fn skip_separator(&mut self) -> Result<()> {
        let number = self.line;
        let length = self.rest.find('\n').map_or(self.rest.len(), |end| end + 1);
        let line = self.advance(length);
        let trailing = line.strip_prefix(SEPARATOR).unwrap_or(line).trim();
        if trailing.is_empty() || trailing.starts_with('#') {
            return Ok(());
        }
        Err(
            Error::new(format!("line {number}: invalid YAML document separator"))
                .with_hint("only a comment may follow `---` on its line"),
        )
    }

    fn advance(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.line += memchr::memchr_iter(b'\n', taken.as_bytes()).count();
        self.rest = rest;
        taken
    }
}

/// Where the next line that starts with `---` begins, or else the end of the text.
fn separator_offset(text: &str) -> usize {
    if text.starts_with(SEPARATOR) {
        return 0;
    }
    memchr::memmem::find(text.as_bytes(), b"\n---").map_or(text.len(), |newline| newline + 1)
}
