//! Quoting and escaping for Go source, HTML, JavaScript and URL queries.

use super::text::{control_letter, is_printable};
use super::url;

/// Go's `%q`, between two of `mark`. With `ascii_only` it is `%+q`.
pub fn quote(text: &str, mark: char, ascii_only: bool) -> String {
    let mut quoted = String::from(mark);
    for c in text.chars() {
        let code = u32::from(c);
        match control_letter(c) {
            Some(letter) => quoted.extend(['\\', letter]),
            None if c == mark || c == '\\' => quoted.extend(['\\', c]),
            None if is_printable(c) && (c.is_ascii() || !ascii_only) => quoted.push(c),
            None if c.is_ascii() => quoted.push_str(&format!("\\x{code:02x}")),
            None if code <= 0xffff => quoted.push_str(&format!("\\u{code:04x}")),
            None => quoted.push_str(&format!("\\U{code:08x}")),
        }
    }
    quoted.push(mark);
    quoted
}

pub fn html(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        match c {
            '"' => escaped.push_str("&#34;"),
            '\'' => escaped.push_str("&#39;"),
            '&' => escaped.push_str("&amp;"),
            '<' => escaped.push_str("&lt;"),
            '>' => escaped.push_str("&gt;"),
            '\0' => escaped.push(char::REPLACEMENT_CHARACTER),
            _ => escaped.push(c),
        }
    }
    escaped
}

pub fn javascript(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars() {
        match c {
            '\\' | '\'' | '"' => escaped.extend(['\\', c]),
            _ if "<>&=".contains(c) || (!is_printable(c) && c != '\x7f') => {
                escaped.push_str(&format!("\\u{:04X}", u32::from(c)));
            }
            _ => escaped.push(c),
        }
    }
    escaped
}

pub fn query(text: &str) -> String {
    url::escape(text, " ").replace(' ', "+")
}
