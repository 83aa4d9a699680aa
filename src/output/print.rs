//! Turns a report into the text of one format, and writes text out.

use std::io::{self, BufWriter, StdoutLock, Write};

use super::options::{Format, Options};
use super::{html, json, markdown, terminal};
use crate::error::{Context, Result};
use crate::mask::Masked;
use crate::report::Report;

pub fn format(report: &Masked<Report>, format: Format, options: &Options) -> Result<String> {
    match format {
        Format::Fields => Ok(terminal::fields(report, options)),
        Format::Unified => Ok(terminal::unified(report, options)),
        Format::Summary => Ok(terminal::summary(report, options)),
        Format::Json => json::document(report),
        Format::Markdown => Ok(markdown::parts(report, options, usize::MAX).concat()),
        Format::Html => html::page(report, options),
    }
}

pub fn print(text: &str) -> Result<()> {
    to_stdout(|stdout| stdout.write_all(text.as_bytes()))
}

/// Prints [`Format::Json`] without holding its text.
pub fn print_json(report: &Masked<Report>) -> Result<()> {
    to_stdout(|stdout| json::write(report, stdout))
}

/// A reader that has gone, such as `head`, is not an error.
fn to_stdout(write: impl FnOnce(&mut BufWriter<StdoutLock>) -> io::Result<()>) -> Result<()> {
    let mut stdout = BufWriter::with_capacity(1 << 16, io::stdout().lock());
    match write(&mut stdout).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to stdout"),
    }
}
