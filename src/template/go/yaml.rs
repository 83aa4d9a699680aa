//! Writes YAML byte for byte as Go's libraries lay it out, since charts take checksums of it.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::sync::Arc;

use super::yaml_scalar::{Style, escape, style_of};
use crate::error::Result;
use crate::manifest::float::format_float;
use crate::template::budget::unsupported;
use crate::template::{Object, Value};

const INDENT: usize = 2;
/// A scalar continues on a new line at its first space beyond this column.
const WIDTH: usize = 80;
/// A longer key is written after a `?`.
const MAX_SIMPLE_KEY: usize = 128;

#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    /// `sigs.k8s.io/yaml`, which goes through JSON: `toYaml`.
    Kubernetes,
    /// `yaml.v3` with lists indented and no folding: `toYamlPretty`.
    Pretty,
}

/// One document, without its last line break.
pub fn encode(value: &Value, layout: Layout) -> Result<String> {
    let mut writer = Writer {
        layout,
        text: String::new(),
        column: 0,
    };
    writer.node(value, 0)?;
    if writer.text.ends_with('\n') {
        writer.text.pop();
    }
    Ok(writer.text)
}

struct Writer {
    layout: Layout,
    text: String,
    column: usize,
}

impl Writer {
    /// Writes from the current column. Further lines start at `indent`.
    fn node(&mut self, value: &Value, indent: usize) -> Result<()> {
        match &*self.simplified(value)? {
            Value::Map(map) if !map.is_empty() => self.mapping(map.read().iter(), indent)?,
            Value::List(list) if !list.items().is_empty() => {
                for (index, item) in list.items().iter().enumerate() {
                    if index > 0 {
                        self.new_line(indent);
                    }
                    self.push("- ");
                    self.node(item, indent + INDENT)?;
                }
            }
            value if value.is_nil() => self.push("null"),
            value if value.is_null() && self.layout == Layout::Kubernetes => self.push("null"),
            Value::Map(_) => self.push("{}"),
            Value::List(_) => self.push("[]"),
            Value::String(text) => self.scalar(text, self.style(text)?, Some(indent.max(INDENT))),
            Value::Raw(_) => self.node(&value.to_string().into(), indent)?,
            Value::Float(number) => self.push(&self.float(*number)?),
            Value::OtherInt(_, number) => self.push(&number.to_string()),
            other => self.push(&other.to_string()),
        }
        Ok(())
    }

    /// A struct as the plain data that it is in JSON.
    fn simplified<'v>(&self, value: &'v Value) -> Result<Cow<'v, Value>> {
        match value.as_object() {
            None => Ok(Cow::Borrowed(value)),
            Some(_) if self.layout == Layout::Pretty => Err(unsupported("pretty YAML of a struct")),
            Some(Object::Struct(fields)) => Ok(Cow::Owned(Value::map(fields.json.iter().cloned()))),
            Some(_) => Ok(Cow::Owned(Value::from_json(&value.to_json()?))),
        }
    }

    fn float(&self, number: f64) -> Result<String> {
        if !number.is_finite() {
            return Err(unsupported("YAML of an infinite number"));
        }
        // JSON has written a whole number in plain digits, which read back as an integer.
        let digits = number.to_string();
        Ok(match (digits.parse::<i64>(), digits.parse::<u64>()) {
            _ if self.layout == Layout::Pretty => format_float(number),
            (Ok(whole), _) => whole.to_string(),
            (_, Ok(_)) => digits,
            _ => format_float(number),
        })
    }

    fn style(&self, text: &str) -> Result<Style> {
        let is_pretty = self.layout == Layout::Pretty;
        // Go reads its own JSON back as YAML, which takes these for line breaks or refuses them.
        let is_odd = |c| {
            matches!(
                c,
                '\u{7f}'
                    ..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'
            )
        };
        let has_odd_start = text.starts_with([' ', '\n']) && text.contains('\n');
        if text.contains(is_odd) || is_pretty && (text.contains('\t') || has_odd_start) {
            return Err(unsupported("YAML of a string with such control characters"));
        }
        Ok(style_of(text))
    }

    fn mapping<'v>(
        &mut self,
        entries: impl Iterator<Item = (&'v Arc<str>, &'v Value)>,
        indent: usize,
    ) -> Result<()> {
        // Go's order is not transitive for some keys, which a library sort may panic on.
        let mut sorted: Vec<(&str, &Value)> = Vec::with_capacity(entries.size_hint().0);
        for (key, value) in entries {
            let precedes = |other: &(&str, _)| natural_order(other.0, key, self.layout).is_lt();
            match sorted.last().is_none_or(precedes) {
                true => sorted.push((key, value)),
                false => sorted.insert(sorted.partition_point(precedes), (key, value)),
            }
        }
        for (index, (key, value)) in sorted.into_iter().enumerate() {
            if index > 0 {
                self.new_line(indent);
            }
            self.entry(key, &*self.simplified(value)?, indent)?;
        }
        Ok(())
    }

    fn entry(&mut self, key: &str, value: &Value, indent: usize) -> Result<()> {
        if key.len() > 1000 {
            return Err(unsupported("YAML of a key of over 1000 bytes"));
        }
        if key.len() > MAX_SIMPLE_KEY || key.contains(['\n', '\r']) {
            self.push("? ");
            self.scalar(key, self.style(key)?, Some(indent + INDENT));
            self.new_line(indent);
            self.push(": ");
            return self.node(value, indent + INDENT);
        }
        self.scalar(key, self.style(key)?, None);
        self.push(":");
        let inner = match (value, self.layout) {
            (Value::List(_), Layout::Kubernetes) => indent,
            _ => indent + INDENT,
        };
        match value {
            Value::List(_) | Value::Map(_) if value.is_true() => self.new_line(inner),
            _ => self.push(" "),
        }
        self.node(value, inner)
    }

    /// Without an `indent` it stays on one line.
    fn scalar(&mut self, text: &str, style: Style, indent: Option<usize>) {
        let quote = match style {
            Style::Literal => return self.literal(text, indent.unwrap_or_default()),
            Style::Plain => "",
            Style::SingleQuoted => "'",
            Style::DoubleQuoted => "\"",
        };
        let indent = indent.filter(|_| self.layout == Layout::Kubernetes);
        if style == Style::Plain && (self.column + text.len() <= WIDTH || !text.contains(' ')) {
            return self.push(text);
        }
        self.push(quote);
        for (offset, c) in text.char_indices() {
            let (before, after) = (&text[..offset], &text[offset + c.len_utf8()..]);
            let folds = c == ' '
                && self.column > WIDTH
                && before.ends_with(|c| c != ' ')
                && after.starts_with(|c| c != ' ' || style == Style::DoubleQuoted);
            match (indent.filter(|_| folds), style) {
                (Some(indent), _) => {
                    self.new_line(indent);
                    self.push(if after.starts_with(' ') { "\\" } else { "" });
                }
                (None, Style::SingleQuoted) if c == '\'' => self.push("''"),
                (None, Style::DoubleQuoted) if let Some(escaped) = escape(c) => self.push(&escaped),
                (None, _) => {
                    self.text.push(c);
                    self.column += 1;
                }
            }
        }
        self.push(quote);
    }

    fn literal(&mut self, text: &str, indent: usize) {
        let has_hint = text.starts_with([' ', '\n']);
        self.push(if has_hint { "|2" } else { "|" });
        match text.strip_suffix('\n') {
            None => self.push("-"),
            Some(rest) if rest.is_empty() || rest.ends_with('\n') => self.push("+"),
            Some(_) => {}
        }
        for line in text.split('\n') {
            self.text.push('\n');
            self.column = 0;
            if !line.is_empty() {
                self.new_line(indent);
                self.push(line);
            }
        }
    }

    /// Stays on a line that is still empty.
    fn new_line(&mut self, indent: usize) {
        if self.column > 0 {
            self.text.push('\n');
        }
        self.text.extend(std::iter::repeat_n(' ', indent));
        self.column = indent;
    }

    fn push(&mut self, text: &str) {
        self.text.push_str(text);
        self.column += text.chars().count();
    }
}

/// Punctuation, then numbers by value, then letters.
fn natural_order(left: &str, right: &str, layout: Layout) -> Ordering {
    let mut pairs = left.char_indices().zip(right.chars());
    let Some(((at, a), b)) = pairs.find(|((_, a), b)| a != b) else {
        return left.len().cmp(&right.len());
    };
    let common = &left[..at];
    let shared_digits = &common[common.trim_end_matches(|c: char| c.is_ascii_digit()).len()..];
    match (a.is_alphabetic(), b.is_alphabetic()) {
        (true, true) => a.cmp(&b),
        (false, false) => {
            // After a digit that counts, a zero is not a leading one.
            let counts = (a == '0' || b == '0') && shared_digits.contains(|c| c != '0');
            let number = |text: &str| {
                let digits = text[at..].bytes().take_while(u8::is_ascii_digit);
                digits.fold((i64::from(counts), 0), |(sum, length), digit| {
                    (
                        sum.wrapping_mul(10).wrapping_add((digit - b'0').into()),
                        length + 1,
                    )
                })
            };
            (number(left), a).cmp(&(number(right), b))
        }
        (a, b) if layout == Layout::Pretty && !shared_digits.is_empty() => b.cmp(&a),
        (a, b) => a.cmp(&b),
    }
}
