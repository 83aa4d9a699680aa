//! Errors, warnings and logs on stderr. Their text can come from the branch, so it is sanitised.

use std::io::Write;

use log::{Level, LevelFilter, Metadata, Record};
use owo_colors::{OwoColorize, Style};

use super::args::{ColorChoice, GeneralArgs};
use crate::error::Error;
use crate::output::sanitize;
use crate::report::Caveats;

pub fn set_up(args: &GeneralArgs) {
    let choice = match args.color {
        ColorChoice::Auto => anstream::ColorChoice::Auto,
        ColorChoice::Always => anstream::ColorChoice::Always,
        ColorChoice::Never => anstream::ColorChoice::Never,
    };
    choice.write_global();
    // This fails only when the logger is already there.
    let _ = log::set_logger(&Logger);
    log::set_max_level(match args.verbose {
        0 if args.quiet => LevelFilter::Error,
        0 => LevelFilter::Warn,
        1 => LevelFilter::Info,
        _ => LevelFilter::Debug,
    });
}

/// Follows `--color`, `NO_COLOR` and whether stdout is a terminal.
pub fn colors_stdout() -> bool {
    anstream::AutoStream::choice(&std::io::stdout()) != anstream::ColorChoice::Never
}

pub fn error(error: &Error) {
    line("error", Style::new().red().bold(), &error.message);
    if let Some(hint) = &error.hint {
        line("hint", Style::new().cyan().bold(), hint);
    }
}

pub fn warning(message: &str) {
    line("warning", Style::new().yellow().bold(), message);
}

pub fn caveats(caveats: &Caveats) {
    let (gaps, lesser) = (caveats.gap_warnings(), caveats.lesser_warnings());
    gaps.iter()
        .for_each(|gap| line("gap", Style::new().yellow().bold(), gap));
    lesser.iter().for_each(|it| warning(it));
}

pub fn note(message: &str) {
    line("note", Style::new().dimmed(), message);
}

fn line(label: &str, style: Style, message: &str) {
    // With stderr closed there is nobody left to tell.
    let _ = writeln!(
        anstream::stderr(),
        "{} {}",
        format!("{label}:").style(style),
        sanitize(message)
    );
}

struct Logger;

impl log::Log for Logger {
    /// Libraries may log request bodies, and so credentials.
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.target().starts_with(env!("CARGO_CRATE_NAME"))
    }

    fn log(&self, record: &Record<'_>) {
        if !self.enabled(record.metadata()) {
            return;
        }
        let message = record.args().to_string();
        match record.level() {
            Level::Error | Level::Warn => warning(&message),
            Level::Info => line("info", Style::new().dimmed(), &message),
            Level::Debug | Level::Trace => line("debug", Style::new().dimmed(), &message),
        }
    }

    fn flush(&self) {}
}
