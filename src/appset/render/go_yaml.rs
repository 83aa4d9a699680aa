//! Writes YAML with the layout that Argo CD's `toYaml` has.
//!
//! The text often ends up in a string such as `helm.values`, where other quoting or folding would
//! show as a difference from the Application in the cluster.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Map, Value};

use crate::manifest::yaml;
use crate::template::format_float;

const INDENT: usize = 2;
/// A scalar continues on a new line at its first space beyond this column.
const WIDTH: usize = 80;

pub fn to_string(value: &Value) -> String {
    let mut writer = Writer::default();
    writer.node(value, 0);
    writer.new_line(0);
    writer.text
}

#[derive(Default)]
struct Writer {
    text: String,
    column: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Style {
    Plain,
    SingleQuoted,
    DoubleQuoted,
    Literal,
}

impl Writer {
    /// Writes from the current column. Further lines start at `indent`.
    fn node(&mut self, value: &Value, indent: usize) {
        match value {
            Value::Object(fields) if !fields.is_empty() => self.mapping(fields, indent),
            Value::Array(items) if !items.is_empty() => {
                for (index, item) in items.iter().enumerate() {
                    if index > 0 {
                        self.new_line(indent);
                    }
                    self.push("- ");
                    self.node(item, indent + INDENT);
                }
            }
            Value::String(text) => self.scalar(text, style_of(text), Some(indent.max(INDENT))),
            Value::Number(number) if number.is_f64() => {
                self.push(&format_float(number.as_f64().unwrap_or_default()));
            }
            as_in_json => self.push(&as_in_json.to_string()),
        }
    }

    fn mapping(&mut self, fields: &Map<String, Value>, indent: usize) {
        let mut fields: Vec<_> = fields.iter().collect();
        fields.sort_by_cached_key(|(key, _)| natural_order(key));
        for (index, (key, field)) in fields.into_iter().enumerate() {
            if index > 0 {
                self.new_line(indent);
            }
            match style_of(key) {
                Style::Literal => self.scalar(key, Style::DoubleQuoted, None),
                style => self.scalar(key, style, None),
            }
            self.push(":");
            let inner = if field.is_array() {
                indent
            } else {
                indent + INDENT
            };
            match field {
                Value::Array(items) if !items.is_empty() => self.new_line(inner),
                Value::Object(entries) if !entries.is_empty() => self.new_line(inner),
                _ => self.push(" "),
            }
            self.node(field, inner);
        }
    }

    /// Without an `indent` it stays on one line.
    fn scalar(&mut self, text: &str, style: Style, indent: Option<usize>) {
        let quote = match style {
            Style::Literal => return self.literal(text, indent.unwrap_or_default()),
            Style::Plain => "",
            Style::SingleQuoted => "'",
            Style::DoubleQuoted => "\"",
        };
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
                (None, Style::DoubleQuoted) => self.push(&escaped(c)),
                (None, _) => self.push(c.encode_utf8(&mut [0; 4])),
            }
        }
        self.push(quote);
    }

    fn literal(&mut self, text: &str, indent: usize) {
        self.push(if text.starts_with([' ', '\n']) {
            "|2"
        } else {
            "|"
        });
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

fn style_of(text: &str) -> Style {
    if !text.chars().all(is_printable) || reads_as_another_type(text) {
        return Style::DoubleQuoted;
    }
    if text.contains('\n') {
        let hides_spaces = text.ends_with(' ') || text.contains(" \n");
        return if hides_spaces {
            Style::DoubleQuoted
        } else {
            Style::Literal
        };
    }
    let first_word = text.split(' ').next().unwrap_or_default();
    let looks_like_syntax = text.starts_with(|c| " #,[]{}&*!|>'\"%@`".contains(c))
        || ["---", "..."].iter().any(|marker| text.starts_with(marker))
        || ["-", "?"].contains(&first_word)
        || text.ends_with([' ', ':'])
        || text.contains(": ")
        || text.contains(" #");
    if looks_like_syntax {
        Style::SingleQuoted
    } else {
        Style::Plain
    }
}

fn reads_as_another_type(text: &str) -> bool {
    static TIME: LazyLock<Regex> = LazyLock::new(|| {
        let date = r"[0-9]{4}-[0-9]{1,2}-[0-9]{1,2}([Tt][0-9:.]+(Z|[+-][0-9:]+)| [0-9:.]+)?";
        let base_60 = r"[-+]?[0-9][0-9_]*(:[0-5]?[0-9])+(\.[0-9_]*)?";
        Regex::new(&format!("^({date}|{base_60})$")).expect("the pattern is fixed")
    });
    let is_one_token = text
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || "+-._~".contains(c));
    if !is_one_token || text == "-" || text.starts_with("---") || text.starts_with("...") {
        return TIME.is_match(text);
    }
    !yaml::parse_first(text).is_ok_and(|value| value.is_string()) || TIME.is_match(text)
}

fn is_printable(c: char) -> bool {
    let in_range = matches!(c, '\n' | ' '..='~' | '\u{a0}'..='\u{fffd}');
    in_range && !matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}')
}

fn escaped(c: char) -> String {
    let by_letter = "\0\x07\x08\t\n\x0b\x0c\r\x1b\"\\\u{85}\u{2028}\u{2029}".chars();
    let letter = by_letter
        .zip("0abtnvfre\"\\NLP".chars())
        .find(|(known, _)| *known == c);
    match (letter, u32::from(c)) {
        (Some((_, letter)), _) => format!("\\{letter}"),
        _ if is_printable(c) => c.to_string(),
        (_, code @ ..=0xff) => format!("\\x{code:02X}"),
        (_, code @ ..=0xffff) => format!("\\u{code:04X}"),
        (_, code) => format!("\\U{code:08X}"),
    }
}

/// Punctuation, then numbers by value, then letters.
fn natural_order(key: &str) -> Vec<(bool, u64, usize, char)> {
    let characters: Vec<char> = key.chars().collect();
    let parts = characters.chunk_by(|a, b| a.is_ascii_digit() && b.is_ascii_digit());
    let rank = |part: &[char]| match part[0] {
        first @ '0'..='9' => {
            let number = String::from_iter(part).parse().unwrap_or(u64::MAX);
            (false, number, part.len(), first)
        }
        other => (other.is_alphabetic(), 0, 0, other),
    };
    parts.map(rank).collect()
}
