//! The report as JSON.

use super::text::is_unsafe;
use crate::error::{Context, Result};
use crate::report::Report;

pub fn document(report: &Report) -> Result<String> {
    let json = serde_json::to_string_pretty(report).context("cannot write the report as JSON")?;
    // JSON itself escapes only the C0 controls, and this too may be printed on a terminal.
    let mut document = String::with_capacity(json.len() + 1);
    for character in json.chars() {
        if is_unsafe(character) {
            document.push_str(&format!("\\u{:04x}", u32::from(character)));
        } else {
            document.push(character);
        }
    }
    document.push('\n');
    Ok(document)
}
