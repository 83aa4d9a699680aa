//! Writes one value under one directive of Go's `Sprintf`.

use std::iter::repeat_n;

use data_encoding::HEXLOWER;

use super::{escape, text};
use crate::error::{Error, Result};
use crate::manifest::float;
use crate::template::object::{IntType, Object};
use crate::template::{Value, budget};

/// Rust's formatting takes no larger precision.
const MAX_FLOAT_PRECISION: usize = 60_000;

#[derive(Clone, Copy, Default)]
pub struct Verb {
    pub letter: char,
    pub width: usize,
    pub precision: Option<usize>,
    pub pads_right: bool,
    pads_with_zeros: bool,
    plus: bool,
    space: bool,
    sharp: bool,
}

impl Verb {
    pub fn with_flags(flags: &str) -> Self {
        Self {
            pads_right: flags.contains('-'),
            pads_with_zeros: flags.contains('0'),
            plus: flags.contains('+'),
            space: flags.contains(' '),
            sharp: flags.contains('#'),
            ..Self::default()
        }
    }

    pub fn write(mut self, value: &Value, output: &mut String) -> Result<()> {
        // `%+v` asks for field names, not for a sign.
        self.plus &= self.letter != 'v';
        match (self.letter, value) {
            ('T', _) => output.push_str(&self.pad(self.truncate(&value.type_name()))),
            ('v', Value::Nil) => output.push_str(&self.pad("<nil>")),
            (letter, Value::Nil) => output.push_str(&format!("%!{letter}(<nil>)")),
            ('p', Value::List(_) | Value::Map(_)) => {
                return Err(self.unsupported(value));
            }
            _ => self.write_item(value, output)?,
        }
        Ok(())
    }

    fn unsupported(self, value: &Value) -> Error {
        let (letter, type_name) = (self.letter, value.type_name());
        let flag = if self.sharp { "#" } else { "" };
        budget::unsupported(format_args!("%{flag}{letter} of a {type_name}"))
            .with_hint("convert the value with `int` or `toString` first")
    }

    fn is_unsupported_for_floats(self) -> bool {
        "bxX".contains(self.letter) || (self.sharp && "eEfFgG".contains(self.letter))
    }

    /// `%#v`
    fn is_go_syntax(self) -> bool {
        self.sharp && self.letter == 'v'
    }

    fn write_item(self, value: &Value, output: &mut String) -> Result<()> {
        let is_text_verb = "vsqxX".contains(self.letter) && !self.is_go_syntax();
        let text = match value {
            Value::List(_) | Value::Map(_) => return self.write_container(value, output),
            Value::Missing | Value::Nil if self.is_go_syntax() => Some("interface {}(nil)".into()),
            Value::Missing | Value::Nil => Some("<nil>".into()),
            Value::Bool(_) => "tv"
                .contains(self.letter)
                .then(|| self.pad(&value.to_string())),
            Value::OtherInt(int_type, _) if int_type.prints_as_text() && is_text_verb => {
                self.string(&value.to_string())
            }
            Value::OtherInt(IntType::Uint8 | IntType::Uint64, number) if self.is_go_syntax() => {
                Self {
                    letter: 'x',
                    ..self
                }
                .integer(*number)
            }
            Value::Int(number) | Value::OtherInt(_, number) => self.integer(*number),
            Value::Float(_) if self.is_unsupported_for_floats() => {
                return Err(self.unsupported(value));
            }
            Value::Float(number) => self.float(*number),
            Value::String(text) => self.string(text),
            Value::Raw(bytes) => self.string(&text::from_bytes(bytes)),
            Value::Object(object) => match **object {
                Object::Certificate { .. } if self.letter != 'v' => None,
                Object::Struct(_) if !"vs".contains(self.letter) || self.width > 0 => {
                    return Err(self.unsupported(value));
                }
                _ if is_text_verb => self.string(&object.to_string()),
                _ => return Err(self.unsupported(value)),
            },
        };
        match text {
            Some(text) => output.push_str(&text),
            None => {
                output.push_str(&format!("%!{}({}=", self.letter, value.type_name()));
                Self {
                    letter: 'v',
                    sharp: false,
                    ..self
                }
                .write_item(value, output)?;
                output.push(')');
            }
        }
        budget::check_text(output.len())
    }

    /// The verb applies to every key and item.
    fn write_container(self, value: &Value, output: &mut String) -> Result<()> {
        let (opening, separator, closing) = match value {
            _ if self.is_go_syntax() => (value.type_name() + "{", ", ", '}'),
            Value::Map(_) => ("map[".to_owned(), " ", ']'),
            _ => ("[".to_owned(), " ", ']'),
        };
        let entries: Vec<(Option<Value>, Value)> = match value {
            Value::Map(map) => map
                .entries()
                .into_iter()
                .map(|(k, v)| (Some(k.into()), v))
                .collect(),
            Value::List(list) => list.items().iter().map(|v| (None, v.clone())).collect(),
            _ => Vec::new(),
        };
        output.push_str(&opening);
        for (index, (key, item)) in entries.iter().enumerate() {
            if index > 0 {
                output.push_str(separator);
            }
            if let Some(key) = key {
                self.write_item(key, output)?;
                output.push(':');
            }
            self.write_item(item, output)?;
        }
        output.push(closing);
        Ok(())
    }

    fn fills_with_zeros(self) -> bool {
        self.pads_with_zeros && !self.pads_right
    }

    fn pad(self, text: &str) -> String {
        let fill = if self.fills_with_zeros() { '0' } else { ' ' };
        let padding = repeat_n(fill, self.width.saturating_sub(text.chars().count()));
        if self.pads_right {
            text.chars().chain(padding).collect()
        } else {
            padding.chain(text.chars()).collect()
        }
    }

    fn pad_with_spaces(self, text: &str) -> String {
        Self {
            pads_with_zeros: false,
            ..self
        }
        .pad(text)
    }

    fn truncate(self, text: &str) -> &str {
        let end = self
            .precision
            .and_then(|count| text.char_indices().nth(count));
        end.map_or(text, |(end, _)| &text[..end])
    }

    fn sign(self, is_negative: bool) -> &'static str {
        match is_negative {
            true => "-",
            false if self.plus => "+",
            false if self.space => " ",
            false => "",
        }
    }

    fn string(self, text: &str) -> Option<String> {
        let shown = self.truncate(text);
        let fits_backquotes =
            |c: char| c == '\t' || !(c.is_ascii_control() || "`\u{feff}".contains(c));
        Some(self.pad(&match self.letter {
            'v' if self.sharp => escape::quote(shown, '"', false),
            'v' | 's' => shown.to_owned(),
            'q' if self.sharp && shown.chars().all(fits_backquotes) => format!("`{shown}`"),
            'q' => escape::quote(shown, '"', self.plus),
            'x' => self.hexadecimal(text),
            'X' => self.hexadecimal(text).to_uppercase(),
            _ => return None,
        }))
    }

    fn hexadecimal(self, text: &str) -> String {
        let mut digits = String::new();
        for byte in text.bytes().take(self.precision.unwrap_or(usize::MAX)) {
            if self.space && !digits.is_empty() {
                digits.push(' ');
            }
            if self.sharp && (self.space || digits.is_empty()) {
                digits.push_str("0x");
            }
            digits.push_str(&HEXLOWER.encode(&[byte]));
        }
        digits
    }

    fn integer(self, number: i64) -> Option<String> {
        let magnitude = number.unsigned_abs();
        let (digits, sharp_prefix) = match self.letter {
            'd' | 'v' => (magnitude.to_string(), ""),
            'b' => (format!("{magnitude:b}"), "0b"),
            'o' | 'O' => (format!("{magnitude:o}"), "0"),
            'x' => (format!("{magnitude:x}"), "0x"),
            'X' => (format!("{magnitude:X}"), "0X"),
            _ => return self.character(number),
        };
        let sign = self.sign(number < 0);
        let least_digits = match self.precision {
            Some(0) if number == 0 => return Some(self.pad_with_spaces("")),
            Some(precision) => precision,
            None if self.fills_with_zeros() => self.width.saturating_sub(sign.len()),
            None => 0,
        };
        let digits = zero_extend(&digits, least_digits);
        let has_prefix = self.sharp && !(sharp_prefix == "0" && digits.starts_with('0'));
        let prefix = if has_prefix { sharp_prefix } else { "" };
        let octal_prefix = if self.letter == 'O' { "0o" } else { "" };
        Some(self.pad_with_spaces(&format!("{sign}{octal_prefix}{prefix}{digits}")))
    }

    fn character(self, code: i64) -> Option<String> {
        let valid = u32::try_from(code).ok().and_then(char::from_u32);
        let character = valid.unwrap_or(char::REPLACEMENT_CHARACTER).to_string();
        match self.letter {
            'c' => Some(self.pad(&character)),
            'q' => Some(self.pad(&escape::quote(&character, '\'', self.plus))),
            'U' => {
                let digits = zero_extend(&format!("{code:X}"), self.precision.unwrap_or(0).max(4));
                let shows_character = self.sharp && valid.is_some_and(text::is_printable);
                Some(self.pad_with_spaces(&match shows_character {
                    true => format!("U+{digits} '{character}'"),
                    false => format!("U+{digits}"),
                }))
            }
            _ => None,
        }
    }

    fn float(self, number: f64) -> Option<String> {
        let precision = self.precision.map(|digits| digits.min(MAX_FLOAT_PRECISION));
        let places = precision.unwrap_or(6);
        let magnitude = number.abs();
        let digits = match self.letter {
            'v' | 'g' => float::general(magnitude, precision),
            'G' => float::general(magnitude, precision).to_uppercase(),
            'e' => float::scientific(magnitude, places),
            'E' => float::scientific(magnitude, places).to_uppercase(),
            'f' | 'F' => format!("{magnitude:.places$}"),
            _ => return None,
        };
        if !number.is_finite() {
            return Some(self.pad_with_spaces(&float::format_float(number)));
        }
        let sign = self.sign(number.is_sign_negative());
        let least = if self.fills_with_zeros() {
            self.width.saturating_sub(sign.len())
        } else {
            0
        };
        Some(self.pad(&format!("{sign}{}", zero_extend(&digits, least))))
    }
}

fn zero_extend(digits: &str, length: usize) -> String {
    "0".repeat(length.saturating_sub(digits.len())) + digits
}
