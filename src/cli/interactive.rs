//! `--interactive`: pick an app, read its diff, return to the list.

use std::io::{self, IsTerminal};

use console::Term;
use dialoguer::FuzzySelect;
use dialoguer::theme::{ColorfulTheme, SimpleTheme, Theme};

use super::pager;
use crate::error::{Context, Error, Result};
use crate::mask::Masked;
use crate::output::{self, Format, Options};
use crate::report::Report;

/// The prompt, and a few lines of what was printed above it.
const ROWS_BESIDE_LIST: usize = 5;

/// Called before the work starts, so that a script fails at once.
pub fn require_terminal() -> Result<()> {
    if io::stdin().is_terminal() && io::stdout().is_terminal() && io::stderr().is_terminal() {
        return Ok(());
    }
    Err(Error::new("--interactive needs a terminal")
        .with_hint("leave out -i, and choose apps by name: the report is then printed"))
}

pub fn browse(
    report: &Masked<Report>,
    format: Format,
    options: &Options,
    use_pager: bool,
) -> Result<()> {
    let frame = output::frame(report, options);
    output::print(&frame.opening)?;
    let menu = output::menu(report);
    let labels: Vec<&String> = menu.iter().map(|(label, _)| label).collect();
    let mut position = 0;
    while let Some(picked) = pick(&labels, position, options.color)? {
        position = picked;
        let part = report.part(|whole| whole.alone(menu[picked].1));
        let text = output::format(&part, format, options)? + "\n";
        if use_pager {
            pager::show(&text)?;
        } else {
            output::print(&text)?;
        }
    }
    output::print(&frame.closing)
}

fn pick(labels: &[&String], position: usize, color: bool) -> Result<Option<usize>> {
    if labels.is_empty() {
        return Ok(None);
    }
    let colorful = ColorfulTheme::default();
    let theme: &dyn Theme = if color { &colorful } else { &SimpleTheme };
    let height = usize::from(Term::stderr().size().0);
    let rows = height.saturating_sub(ROWS_BESIDE_LIST).max(1);
    let more = match labels.len().saturating_sub(rows) {
        0 => String::new(),
        hidden => format!("↓ for {hidden} more, "),
    };
    let picked = FuzzySelect::with_theme(theme)
        .with_prompt(format!("Show an app ({more}type to search, Esc to quit)"))
        .items(labels)
        .default(position)
        .max_length(rows)
        .highlight_matches(color)
        .report(false)
        .interact_opt();
    // An interrupted prompt leaves the cursor hidden.
    let _ = Term::stderr().show_cursor();
    match picked {
        Err(dialoguer::Error::IO(error)) if error.kind() == io::ErrorKind::Interrupted => Ok(None),
        picked => picked.context("cannot read from the terminal"),
    }
}
