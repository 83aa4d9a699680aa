//! Prints a report.
//!
//! JSON is the report as it is. Every other format draws one [`view::View`], which decides what
//! is grouped, folded and said; a format only lays that out and escapes it. A report's text comes
//! from the branch under review, so no format may pass it on unescaped.

mod file;
mod html;
mod json;
pub mod markdown;
mod options;
mod print;
mod terminal;
#[cfg(test)]
mod tests;
mod text;
mod view;

pub use file::FileTarget;
pub use options::{Format, Options};
pub use print::{format, print, print_json};
pub use terminal::{frame, menu};
pub use text::{sanitize, single_line};
