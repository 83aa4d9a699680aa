//! Changing the case of letters, and converting between naming conventions.

use crate::error::Result;
use crate::template::function::Param::Str;
use crate::template::function::ok;
use crate::template::go::text::{is_punctuation, lower, upper};
use crate::template::{Function, Value};

#[rustfmt::skip]
pub const FUNCTIONS: &[Function] = &[
    Function::new("upper", &[Str], |a| convert(a.str(0), |_, c| upper(c))),
    Function::new("lower", &[Str], |a| convert(a.str(0), |_, c| lower(c))),
    Function::new("title", &[Str], |a| convert(a.str(0), title)),
    Function::new("untitle", &[Str], |a| convert(a.str(0), untitle)),
    Function::new("swapcase", &[Str], |a| convert(a.str(0), swap)),
    Function::new("camelcase", &[Str], |a| ok(pascal_case(a.str(0)))),
    Function::new("snakecase", &[Str], |a| ok(separate_words(a.str(0), '_'))),
    Function::new("kebabcase", &[Str], |a| ok(separate_words(a.str(0), '-'))),
];

/// Converts each character, given the one before it. The first follows a space.
fn convert(text: &str, change: fn(char, char) -> char) -> Result<Value> {
    let pairs = " ".chars().chain(text.chars()).zip(text.chars());
    ok(pairs
        .map(|(before, c)| change(before, c))
        .collect::<String>())
}

fn title(before: char, c: char) -> char {
    let is_separator = match before {
        '_' => false,
        _ if before.is_ascii() => !before.is_ascii_alphanumeric(),
        _ => before.is_whitespace(),
    };
    if is_separator { upper(c) } else { c }
}

fn untitle(before: char, c: char) -> char {
    if before.is_whitespace() { lower(c) } else { c }
}

fn swap(_: char, c: char) -> char {
    if c.is_uppercase() { lower(c) } else { upper(c) }
}

fn is_connector(c: char) -> bool {
    c == '-' || c == '_' || c.is_whitespace()
}

/// Drops one connector between words. A word that starts with capitals keeps only the first.
fn pascal_case(text: &str) -> String {
    let mut result = String::new();
    let (mut has_word, mut in_word, mut in_capitals) = (false, false, false);
    for c in text.chars() {
        if is_connector(c) {
            result.push(c);
        } else if in_word {
            in_capitals &= c.is_uppercase();
            result.push(if in_capitals { lower(c) } else { c });
        } else {
            if has_word {
                result.pop();
            }
            result.push(upper(c));
            (has_word, in_capitals) = (true, c.is_uppercase());
        }
        in_word = !is_connector(c);
    }
    // Sprig repeats the last character of a text that is all connectors.
    result.extend(text.chars().next_back().filter(|_| !has_word));
    result
}

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Connector,
    Punctuation,
    Capital,
    Letter,
    Number,
    Other,
}

fn classify(c: char) -> Class {
    match c {
        _ if is_connector(c) => Class::Connector,
        _ if is_punctuation(c) => Class::Punctuation,
        _ if c.is_uppercase() => Class::Capital,
        // Ideographs.
        '\u{4e00}'..='\u{9fcc}' | '\u{20000}'..='\u{2b81d}' => Class::Other,
        _ if c.is_numeric() => Class::Number,
        _ if c.is_alphabetic() => Class::Letter,
        _ => Class::Other,
    }
}

/// The first word of a text, and the class of its first character.
fn first_word(text: &str) -> Option<(Class, &str)> {
    let first = text.chars().next()?;
    let class = classify(first);
    let end_of = |start: usize, belongs: &dyn Fn(char) -> bool| {
        text[start..]
            .find(|c| !belongs(c))
            .map_or(text.len(), |length| start + length)
    };
    let is_letter = |c| classify(c) == Class::Letter;
    let end = match class {
        Class::Punctuation => end_of(0, &is_punctuation),
        Class::Capital => match end_of(0, &char::is_uppercase) {
            end if end == first.len_utf8() => end_of(end, &is_letter),
            // In `HTTPServer`, the last capital starts the next word.
            end if text[end..].starts_with(is_letter) => text.floor_char_boundary(end - 1),
            end => end,
        },
        _ => end_of(0, &|c| classify(c) == class),
    };
    Some((class, &text[..end]))
}

/// Lowercases, with `connector` between words. A number joins the word before it (`http2`), unless
/// small letters follow; then it starts a word (`http_2xx`).
fn separate_words(mut text: &str, connector: char) -> String {
    let mut result = String::new();
    let mut after_separator = true;
    let mut in_numbered_word = false;
    while let Some((class, word)) = first_word(text) {
        text = &text[word.len()..];
        let is_separator = matches!(class, Class::Connector | Class::Punctuation);
        let starts_word = match class {
            _ if is_separator || after_separator => {
                in_numbered_word = class == Class::Number;
                false
            }
            Class::Letter | Class::Number if in_numbered_word => false,
            Class::Number => {
                in_numbered_word = text.starts_with(|c| classify(c) == Class::Letter);
                in_numbered_word
            }
            _ => {
                in_numbered_word = false;
                true
            }
        };
        result.extend(starts_word.then_some(connector));
        result.extend(word.chars().map(|c| {
            if class == Class::Connector {
                connector
            } else {
                lower(c)
            }
        }));
        after_separator = is_separator;
    }
    result
}
