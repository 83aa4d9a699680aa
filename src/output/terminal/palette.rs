//! Only the terminal's own basic colours, which its theme makes legible on light and on dark.

use owo_colors::Style;

use crate::output::view::{LineKind, Sign, Tone};
use crate::report::{Origin, Severity};

const PLAIN: Style = Style::new();
pub const STRONG: Style = Style::new().bold();
pub const FAINT: Style = Style::new().dimmed();
pub const APP: Style = Style::new().blue();
pub const NOTE: Style = Style::new().cyan();

pub fn sign(sign: Sign) -> Style {
    match sign {
        Sign::Added => PLAIN.green(),
        Sign::Removed => PLAIN.red(),
        Sign::Modified => PLAIN.yellow(),
        Sign::Moved => PLAIN.blue(),
    }
}

pub fn line(kind: LineKind) -> Style {
    match kind {
        LineKind::Added => PLAIN.green(),
        LineKind::Removed => PLAIN.red(),
        LineKind::Context | LineKind::Gap => FAINT,
    }
}

pub fn severity(severity: Severity) -> Style {
    match severity {
        Severity::Error => STRONG.red(),
        Severity::Warning => STRONG.yellow(),
        Severity::Info => NOTE,
    }
}

pub fn origin(origin: Origin) -> Style {
    match origin {
        Origin::Change => FAINT,
        Origin::Drift => STRONG.magenta(),
        Origin::Conflict => STRONG.red(),
    }
}

pub fn tone(tone: Tone) -> Style {
    match tone {
        Tone::Clean => STRONG.green(),
        Tone::Changed => STRONG,
        Tone::Doubtful => STRONG.yellow(),
        Tone::Failed => STRONG.red(),
    }
}
