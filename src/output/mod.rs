//! Prints a [`Report`].
//!
//! JSON is the report as it is. Every other format draws one [`view::View`], which decides what
//! is grouped, folded and said; a format only lays that out and escapes it. A report's text comes
//! from the branch under review, so no format may pass it on unescaped.

mod file;
mod html;
mod json;
pub mod markdown;
mod terminal;
#[cfg(test)]
mod tests;
mod text;
mod view;

use std::io::{self, Write};

pub use file::FileTarget;
pub use terminal::{frame, menu};
pub use text::{sanitize, single_line};

use crate::error::{Context, Result};
use crate::report::Report;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Each changed field with its old and new value
    #[default]
    Fields,
    /// A unified diff of each resource's YAML
    Unified,
    /// Findings, images and one line per resource
    Summary,
    /// The whole report, for programs
    Json,
    /// A pull request comment for GitHub or GitLab
    Markdown,
    /// One self-contained page
    Html,
}

#[derive(Clone, Debug)]
pub struct Options {
    pub color: bool,
    /// The terminal's columns. Without them nothing is wrapped, so that lines can be searched.
    pub width: Option<usize>,
    /// Unchanged lines around a changed one.
    pub context_lines: usize,
    /// Folds nothing, and prints every app on its own.
    pub show_hidden: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            color: false,
            width: None,
            context_lines: 3,
            show_hidden: false,
        }
    }
}

pub fn format(report: &Report, format: Format, options: &Options) -> Result<String> {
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
