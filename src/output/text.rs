//! Making untrusted text inert.

use std::borrow::Cow;

/// Spells out every character that could drive a terminal or disguise the text around it.
/// Newlines and tabs stay.
pub fn sanitize(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unsafe) {
        return Cow::Borrowed(text);
    }
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        if !is_unsafe(character) {
            safe.push(character);
        } else if let Some(picture) = control_picture(character) {
            safe.push(picture);
        } else {
            safe.extend(character.escape_unicode());
        }
    }
    Cow::Owned(safe)
}

/// [`sanitize`] for text that must not start a line of its own.
pub fn single_line(text: &str) -> String {
    sanitize(text).replace('\n', "␊")
}

/// Controls, and the invisible characters that reorder, break or pad text.
pub fn is_unsafe(character: char) -> bool {
    match character {
        '\n' | '\t' => false,
        '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2060}' | '\u{feff}' => true,
        '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => true,
        _ => character.is_control(),
    }
}

fn control_picture(character: char) -> Option<char> {
    match character {
        '\0'..='\x1f' => char::from_u32(0x2400 + u32::from(character)),
        '\x7f' => Some('␡'),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn terminal_controls_are_spelled_out() {
        assert_eq!(sanitize("\x1b]0;title\x07\r\x7f"), "␛]0;title␇␍␡");
        assert_eq!(sanitize("\u{9b}2J \u{202e}gpj"), r"\u{9b}2J \u{202e}gpj");
    }

    #[test]
    fn ordinary_text_stays() {
        let text = "größe:\t大\n👩\u{200d}💻";
        assert_eq!(sanitize(text), text);
    }
}
