//! Files as editors save them.

use crate::error::{Error, Result};

const UTF8_BOM: &[u8] = b"\xEF\xBB\xBF";
const UTF16_LE_BOM: &[u8] = b"\xFF\xFE";
const UTF16_BE_BOM: &[u8] = b"\xFE\xFF";

/// Reads UTF-8, or UTF-16 when a byte order mark announces it. The mark is dropped.
pub fn decode_text(bytes: &[u8]) -> Result<String> {
    if let Some(rest) = bytes.strip_prefix(UTF16_LE_BOM) {
        return decode_utf16(rest, u16::from_le_bytes);
    }
    if let Some(rest) = bytes.strip_prefix(UTF16_BE_BOM) {
        return decode_utf16(rest, u16::from_be_bytes);
    }
    let bytes = bytes.strip_prefix(UTF8_BOM).unwrap_or(bytes);
    match std::str::from_utf8(bytes) {
        Ok(text) => Ok(text.to_owned()),
        Err(error) => {
            let line = 1 + memchr::memchr_iter(b'\n', &bytes[..error.valid_up_to()]).count();
            Err(not_text(format!(
                "line {line}: the text is not valid UTF-8"
            )))
        }
    }
}

fn decode_utf16(bytes: &[u8], to_unit: fn([u8; 2]) -> u16) -> Result<String> {
    let (pairs, rest) = bytes.as_chunks();
    let units = pairs.iter().copied().map(to_unit);
    match char::decode_utf16(units).collect() {
        Ok(text) if rest.is_empty() => Ok(text),
        _ => Err(not_text("the text is not valid UTF-16".to_owned())),
    }
}

fn not_text(message: String) -> Error {
    Error::new(message).with_hint("save the file as UTF-8")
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
        assert_eq!(truncated.message, "the text is not valid UTF-16");
    }
}
