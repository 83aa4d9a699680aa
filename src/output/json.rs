//! The report as JSON.

use std::io::{self, Write};

use super::text::is_unsafe;
use crate::error::{Context, Result};
use crate::report::Report;

pub fn document(report: &Report) -> Result<String> {
    let mut document = Vec::new();
    write(report, &mut document).context("cannot write the report as JSON")?;
    Ok(String::from_utf8(document)?)
}

/// Each app has its objects in full, so the text can be far larger than the report.
pub fn write(report: &Report, out: &mut impl Write) -> io::Result<()> {
    serde_json::to_writer_pretty(Escaping(out), report)?;
    out.write_all(b"\n")
}

/// JSON itself escapes only the C0 controls, and this too may be printed on a terminal.
struct Escaping<'a, W>(&'a mut W);

impl<W: Write> Write for Escaping<'_, W> {
    /// The serializer hands over whole characters.
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        if bytes.iter().fold(0, |most, byte| most.max(*byte)) < 0x7f {
            return self.0.write_all(bytes).map(|()| bytes.len());
        }
        for character in String::from_utf8_lossy(bytes).chars() {
            match is_unsafe(character) {
                true => write!(self.0, "\\u{:04x}", u32::from(character))?,
                false => write!(self.0, "{character}")?,
            }
        }
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}
