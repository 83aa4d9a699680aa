//! Fitting text to a width in bytes, by abbreviating or by wrapping it.

use crate::error::Result;
use crate::template::function::Param::{Int, Str};
use crate::template::function::ok;
use crate::template::{Function, Value, budget};

#[rustfmt::skip]
pub const FUNCTIONS: &[Function] = &[
    Function::new("abbrev", &[Int, Str], |a| abbreviate(a.str(1), 0, a.int(0))),
    Function::new("abbrevboth", &[Int, Int, Str], |a| abbreviate(a.str(2), a.int(0), a.int(1))),
    Function::new("wrap", &[Int, Str], |a| wrap(a.str(1), a.int(0), "\n", false)),
    Function::new("wrapWith", &[Int, Str, Str], |a| wrap(a.str(2), a.int(0), a.str(1), true)),
];

const ELLIPSIS: &str = "...";

/// Shows the text from about `offset` in `width` bytes, with an ellipsis for each end that is cut.
fn abbreviate(text: &str, offset: i64, width: i64) -> Result<Value> {
    let least_width = if offset > 0 { 7 } else { 4 };
    if width < least_width || text.len() as i64 <= width {
        return ok(text);
    }
    let bytes = text.as_bytes();
    let room = width as usize - ELLIPSIS.len();
    let start = (offset.max(0) as usize).min(bytes.len() - room);
    let (before, shown, after) = if start <= 4 {
        ("", &bytes[..room], ELLIPSIS)
    } else if start + room < bytes.len() {
        (
            ELLIPSIS,
            &bytes[start..start + room - ELLIPSIS.len()],
            ELLIPSIS,
        )
    } else {
        (ELLIPSIS, &bytes[start..], "")
    };
    Ok(Value::from_bytes(
        &[before.as_bytes(), shown, after.as_bytes()].concat(),
    ))
}

fn wrap(text: &str, width: i64, newline: &str, breaks_words: bool) -> Result<Value> {
    let width = width.max(1) as usize;
    let newline = if newline.is_empty() { "\n" } else { newline };
    let is_space = |byte: &u8| *byte == b' ';
    let mut wrapped = Vec::new();
    let mut rest = text.as_bytes();
    while rest.len() > width {
        if let Some(after_space) = rest.strip_prefix(b" ") {
            rest = after_space;
            continue;
        }
        let (line_end, next_start) = match rest[..=width].iter().rposition(is_space) {
            Some(space) => (space, space + 1),
            None if breaks_words => (width, width),
            None => match rest.iter().position(is_space) {
                Some(space) => (space, space + 1),
                None => break,
            },
        };
        wrapped.extend(&rest[..line_end]);
        wrapped.extend(newline.bytes());
        budget::check_text(wrapped.len())?;
        rest = &rest[next_start..];
    }
    wrapped.extend(rest);
    Ok(Value::from_bytes(&wrapped))
}
