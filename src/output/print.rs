//! Turns a report into the text of one format, and writes text out.

use std::io::{self, Write};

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

/// Writes to stdout. A reader that has gone, such as `head`, is not an error.
pub fn print(text: &str) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match stdout
        .write_all(text.as_bytes())
        .and_then(|()| stdout.flush())
    {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to stdout"),
    }
}
