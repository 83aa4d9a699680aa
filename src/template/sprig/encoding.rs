//! JSON, base64 and base32.

use data_encoding::{BASE32, BASE64, Encoding};

use crate::error::{Error, Result};
use crate::template::function::Param::{Deep, Document, Str};
use crate::template::function::ok;
use crate::template::go::json::{self, Style};
use crate::template::{Content, Function, Value};

#[rustfmt::skip]
pub const FUNCTIONS: &[Function] = &[
    Function::new("toJson", &[Deep], |a| ok(json::encode(a.value(0), Style::Compact).unwrap_or_default())).handles(Content::Structs),
    Function::new("mustToJson", &[Deep], |a| ok(json::encode(a.value(0), Style::Compact)?)).handles(Content::Structs),
    Function::new("toPrettyJson", &[Deep], |a| ok(json::encode(a.value(0), Style::Indented).unwrap_or_default())).handles(Content::Structs),
    Function::new("mustToPrettyJson", &[Deep], |a| ok(json::encode(a.value(0), Style::Indented)?)).handles(Content::Structs),
    Function::new("toRawJson", &[Deep], |a| ok(json::encode(a.value(0), Style::Raw)?)).handles(Content::Structs).alias("mustToRawJson"),
    Function::new("fromJson", &[Document], |a| ok(json::decode(a.str(0)).unwrap_or(Value::Nil))),
    Function::new("mustFromJson", &[Document], |a| json::decode(a.str(0))),

    Function::new("b64enc", &[Str], |a| ok(BASE64.encode(a.bytes(0)))).handles(Content::Bytes),
    Function::new("b32enc", &[Str], |a| ok(BASE32.encode(a.bytes(0)))).handles(Content::Bytes),
    Function::new("b64dec", &[Str], |a| text_or_complaint(decode_base64(a.str(0)))),
    Function::new("b32dec", &[Str], |a| text_or_complaint(decode_base32(a.str(0)))),
];

/// Sprig's decoders do not fail: their result is the error message.
fn text_or_complaint(decoded: Result<Vec<u8>>) -> Result<Value> {
    Ok(decoded.map_or_else(
        |error| error.message.into(),
        |bytes| Value::from_bytes(&bytes),
    ))
}

pub fn decode_base64(text: &str) -> Result<Vec<u8>> {
    decode(&BASE64, 64, text)
}

fn decode_base32(text: &str) -> Result<Vec<u8>> {
    // Here Go does not count line breaks in the offset of a fault.
    decode(&BASE32, 32, &text.replace(['\r', '\n'], ""))
}

/// Like Go, passes over line breaks and over stray bits in the last character.
fn decode(encoding: &Encoding, base: usize, text: &str) -> Result<Vec<u8>> {
    let mut lenient = encoding.specification();
    lenient.check_trailing_bits = false;
    lenient.ignore.push_str("\r\n");
    let decoded = lenient.encoding()?.decode(text.as_bytes()).ok();
    let fault = first_fault(&lenient.symbols, text);
    decoded.filter(|_| fault.is_none()).ok_or_else(|| {
        let offset = fault.unwrap_or(text.len());
        Error::new(format!("illegal base{base} data at input byte {offset}"))
    })
}

/// The offset that Go blames for malformed input.
fn first_fault(symbols: &str, text: &str) -> Option<usize> {
    let group = if symbols.len() == 64 { 4 } else { 8 };
    let mut characters = text
        .char_indices()
        .filter(|(_, c)| !matches!(c, '\r' | '\n'))
        .peekable();
    let count = std::iter::from_fn(|| characters.next_if(|(_, c)| symbols.contains(*c))).count();
    let partial = count % group;
    match characters.next() {
        None => (partial > 0).then(|| text.len() - partial),
        Some((offset, c)) if c != '=' || partial < 2 => Some(offset),
        Some(_) => {
            for _ in partial + 1..group {
                match characters.next() {
                    Some((_, '=')) => {}
                    Some((offset, _)) => return Some(offset - 1),
                    None => return Some(text.len()),
                }
            }
            characters.next().map(|(offset, _)| offset)
        }
    }
}
