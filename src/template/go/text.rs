//! Go's view of strings: bytes that need not be UTF-8, and case mapping one character at a time.

use std::sync::LazyLock;

use regex::Regex;

/// The letters after a backslash that stand for control characters.
const CONTROL_ESCAPES: [(char, char); 7] = [
    ('a', '\x07'),
    ('b', '\x08'),
    ('f', '\x0c'),
    ('n', '\n'),
    ('r', '\r'),
    ('t', '\t'),
    ('v', '\x0b'),
];

pub fn control_character(letter: char) -> Option<char> {
    let escape = CONTROL_ESCAPES.iter().find(|escape| escape.0 == letter);
    escape.map(|escape| escape.1)
}

pub fn control_letter(character: char) -> Option<char> {
    let escape = CONTROL_ESCAPES.iter().find(|escape| escape.1 == character);
    escape.map(|escape| escape.0)
}

/// Replaces each byte that is not UTF-8, as Go does once such a string is written as JSON.
pub fn from_bytes(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|_| char::REPLACEMENT_CHARACTER));
    }
    text
}

/// Leaves alone a letter such as `ß`, whose capital is two letters.
pub fn upper(c: char) -> char {
    let mut capitals = c.to_uppercase();
    match (capitals.next(), capitals.next()) {
        (Some(capital), None) => capital,
        _ => c,
    }
}

pub fn lower(c: char) -> char {
    c.to_lowercase().next().unwrap_or(c)
}

type Class = LazyLock<Result<Regex, regex::Error>>;

fn is_in(class: &Class, c: char) -> bool {
    let class = class.as_ref();
    class.is_ok_and(|class| class.is_match(c.encode_utf8(&mut [0; 4])))
}

pub fn is_printable(c: char) -> bool {
    static PRINTABLE: Class = LazyLock::new(|| Regex::new(r"[\pL\pM\pN\pP\pS]"));
    if c.is_ascii() {
        !c.is_ascii_control()
    } else {
        is_in(&PRINTABLE, c)
    }
}

pub fn is_punctuation(c: char) -> bool {
    static PUNCTUATION: Class = LazyLock::new(|| Regex::new(r"\pP"));
    if c.is_ascii() {
        c.is_ascii_punctuation() && !"$+<=>^`|~".contains(c)
    } else {
        is_in(&PUNCTUATION, c)
    }
}
