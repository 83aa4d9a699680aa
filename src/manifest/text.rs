//! Files as editors save them.

use std::borrow::Cow;

use encoding_rs::UTF_8;

use crate::error::{Error, Result};

/// Reads UTF-8, or UTF-16 when a byte order mark announces it. The mark is dropped.
pub fn decode_text(bytes: &[u8]) -> Result<String> {
    let (text, encoding, is_malformed) = UTF_8.decode(bytes);
    if !is_malformed {
        return Ok(text.into_owned());
    }
    let sound = text.split(char::REPLACEMENT_CHARACTER).next();
    let line = sound.unwrap_or_default().split('\n').count();
    let message = format!("line {line}: the text is not valid {}", encoding.name());
    Err(Error::new(message).with_hint("save the file as UTF-8"))
}

/// The same, with U+FFFD for what is malformed, as Argo CD reads the files of a directory.
pub fn decode_lossy(bytes: &[u8]) -> Cow<'_, str> {
    UTF_8.decode(bytes).0
}

/// A scalar without the quotes that JSON gives a string.
pub fn scalar_text(value: &serde_json::Value) -> String {
    value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn byte_order_marks_choose_the_encoding() {
        let text = "名: 😀\r\n";
        let marked = format!("\u{feff}{text}");
        let little: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = marked.encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in [text.as_bytes(), marked.as_bytes(), &little, &big] {
            assert_eq!(decode_text(bytes).unwrap(), text);
        }
    }

    #[test]
    fn other_encodings_are_named_as_the_cause() {
        let latin1 = decode_text(b"a: 1\nb: caf\xE9\n").unwrap_err();
        assert_eq!(latin1.message, "line 2: the text is not valid UTF-8");
        let truncated = decode_text(b"\xFF\xFEa\0b").unwrap_err();
        assert_eq!(truncated.message, "line 1: the text is not valid UTF-16LE");
        assert_eq!(decode_lossy(b"\xFF\xFEa\0b"), "a\u{fffd}");
    }
}
