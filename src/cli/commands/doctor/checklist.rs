//! What `doctor` found, and how it is printed.

use owo_colors::{OwoColorize, Style};

use crate::error::Error;
use crate::output::sanitize;

const SUBJECT_WIDTH: usize = 13;
/// Where the text starts: after the indent, the verdict and the subject.
const TEXT_COLUMN: usize = 2 + 5 + SUBJECT_WIDTH + 1;

#[derive(Clone, Copy, PartialEq)]
pub enum Verdict {
    Good,
    /// A feature that not everyone needs is unavailable.
    Optional,
    /// A preview works, but may be less exact.
    Weak,
    /// A preview cannot work.
    Broken,
}

#[derive(Clone, PartialEq)]
pub struct Check {
    pub verdict: Verdict,
    subject: &'static str,
    found: String,
    remedy: Option<String>,
}

impl Check {
    pub fn new(verdict: Verdict, subject: &'static str, found: impl Into<String>) -> Self {
        Self {
            verdict,
            subject,
            found: found.into(),
            remedy: None,
        }
    }

    pub fn good(subject: &'static str, found: impl Into<String>) -> Self {
        Self::new(Verdict::Good, subject, found)
    }

    pub fn from_error(verdict: Verdict, subject: &'static str, error: Error) -> Self {
        Self {
            remedy: error.hint,
            ..Self::new(verdict, subject, error.message)
        }
    }

    pub fn remedy(self, remedy: impl Into<String>) -> Self {
        Self {
            remedy: Some(remedy.into()),
            ..self
        }
    }
}

pub fn print(sections: &[(String, Vec<Check>)], color: bool) -> String {
    let paint = |text: &str, style: Style| match color {
        true => text.style(style).to_string(),
        false => text.to_owned(),
    };
    let line_break = format!("\n{:TEXT_COLUMN$}", "");
    let indented = |text: &str| sanitize(text).replace('\n', &line_break);
    let mut blocks = Vec::new();
    for (title, checks) in sections.iter().filter(|(_, checks)| !checks.is_empty()) {
        let mut block = paint(title, Style::new().bold());
        for check in checks {
            let mark = match check.verdict {
                Verdict::Good => paint("ok  ", Style::new().green()),
                Verdict::Optional => paint("off ", Style::new().dimmed()),
                Verdict::Weak => paint("warn", Style::new().yellow().bold()),
                Verdict::Broken => paint("FAIL", Style::new().red().bold()),
            };
            let (subject, found) = (check.subject, indented(&check.found));
            block += &format!("\n  {mark} {subject:SUBJECT_WIDTH$} {found}");
            if let Some(remedy) = &check.remedy {
                let label = paint("hint:", Style::new().cyan().bold());
                block += &format!("{line_break}{label} {}", indented(remedy));
            }
        }
        blocks.push(block + "\n");
    }
    blocks.join("\n")
}
