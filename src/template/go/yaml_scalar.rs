//! Chooses how Go's YAML libraries quote a string.

use std::sync::LazyLock;

use regex::Regex;

use super::number::{parse_float, parse_int};
use super::time::Time;

#[derive(Clone, Copy, PartialEq)]
pub enum Style {
    Plain,
    SingleQuoted,
    DoubleQuoted,
    Literal,
}

pub fn style_of(text: &str) -> Style {
    if !text.chars().all(is_printable) || reads_as_another_type(text) {
        return Style::DoubleQuoted;
    }
    if text.contains('\n') {
        return match text.ends_with(' ') || text.contains(" \n") {
            true => Style::DoubleQuoted,
            false => Style::Literal,
        };
    }
    let looks_like_syntax = match text.as_bytes() {
        [b'-', b'-', b'-', ..] | [b'.', b'.', b'.', ..] => true,
        [b'-' | b'?'] | [b'-' | b'?', b' ', ..] | [.., b' ' | b':'] => true,
        [first, ..] if b" #,[]{}&*!|>'\"%@`".contains(first) => true,
        bytes => bytes.windows(2).any(|pair| pair == b": " || pair == b" #"),
    };
    match looks_like_syntax {
        true => Style::SingleQuoted,
        false => Style::Plain,
    }
}

fn reads_as_another_type(text: &str) -> bool {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => true,
        "y" | "Y" | "yes" | "Yes" | "YES" | "on" | "On" | "ON" | "true" | "True" | "TRUE" => true,
        "n" | "N" | "no" | "No" | "NO" | "off" | "Off" | "OFF" | "false" | "False" | "FALSE" => {
            true
        }
        ".nan" | ".NaN" | ".NAN" => true,
        _ if matches!(
            text.strip_prefix(['+', '-']).unwrap_or(text),
            ".inf" | ".Inf" | ".INF"
        ) =>
        {
            true
        }
        _ => match text.as_bytes()[0] {
            b'.' => parse_float(text).is_some(),
            b'0'..=b'9' | b'+' | b'-' => is_number(text) || is_timestamp(text) || is_base_60(text),
            _ => false,
        },
    }
}

fn is_number(text: &str) -> bool {
    let digits = text.replace('_', "");
    let is_decimal = |byte: u8| byte.is_ascii_digit() || b"+-.eE".contains(&byte);
    // A number too large for a signed integer may still fit an unsigned one.
    let is_unsigned = |(prefix, radix): (&str, u32)| {
        let rest = digits.to_ascii_lowercase();
        let rest = rest
            .strip_prefix(prefix)
            .filter(|rest| !rest.starts_with('+'));
        rest.is_some_and(|rest| u64::from_str_radix(rest, radix).is_ok())
    };
    parse_int(&digits).is_some()
        || digits.bytes().all(is_decimal) && parse_float(&digits).is_some()
        || digits.len() > 17
            && [("0x", 16), ("0o", 8), ("0b", 2)]
                .into_iter()
                .any(is_unsigned)
}

fn is_timestamp(text: &str) -> bool {
    const LAYOUTS: [&str; 4] = [
        "2006-1-2",
        "2006-1-2T15:4:5.999999999Z07:00",
        "2006-1-2t15:4:5.999999999Z07:00",
        "2006-1-2 15:4:5.999999999",
    ];
    let year = text.split_once('-').map_or("", |(year, _)| year);
    year.len() == 4
        && year.bytes().all(|byte| byte.is_ascii_digit())
        && LAYOUTS
            .iter()
            .any(|layout| Time::parse(layout, text).is_some())
}

fn is_base_60(text: &str) -> bool {
    static BASE_60: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^[-+]?[0-9][0-9_]*(:[0-5]?[0-9])+(\.[0-9_]*)?$").expect("the pattern is fixed")
    });
    text.contains(':') && BASE_60.is_match(text)
}

fn is_printable(c: char) -> bool {
    matches!(c, '\n' | ' '..='~' | '\u{a0}'..='\u{fffd}')
}

/// How a character is written between double quotes, unless as itself.
pub fn escape(c: char) -> Option<String> {
    if is_printable(c) && !matches!(c, '\n' | '"' | '\\') {
        return None;
    }
    let mut letters = "\0\x07\x08\t\n\x0b\x0c\r\x1b\"\\"
        .chars()
        .zip("0abtnvfre\"\\".chars());
    Some(
        match (letters.find(|(known, _)| *known == c), u32::from(c)) {
            (Some((_, letter)), _) => format!("\\{letter}"),
            (_, code @ ..=0xff) => format!("\\x{code:02X}"),
            (_, code) => format!("\\U{code:08X}"),
        },
    )
}
