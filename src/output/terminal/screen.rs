//! Styled, wrapped lines. All text passes through here, and is made inert on the way in.

use owo_colors::Style;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::output::Options;
use crate::output::text::single_line;

/// What layouts aim for where there is no terminal to measure.
const ASSUMED_WIDTH: usize = 100;
/// On a narrower terminal, hanging indents would leave no room for text.
const LEAST_WIDTH: usize = 40;

/// One line's worth of text in several styles.
#[derive(Clone, Default)]
pub struct Text(Vec<(String, Style)>);

impl Text {
    pub fn indent(columns: usize) -> Self {
        Self::default().plain(" ".repeat(columns))
    }

    pub fn styled(mut self, text: impl AsRef<str>, style: Style) -> Self {
        self.0.push((single_line(text.as_ref()), style));
        self
    }

    pub fn plain(self, text: impl AsRef<str>) -> Self {
        self.styled(text, Style::new())
    }

    pub fn then(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    pub fn padded(self, columns: usize) -> Self {
        let missing = columns.saturating_sub(self.width());
        self.then(Self::indent(missing))
    }

    pub fn width(&self) -> usize {
        self.0.iter().map(|(text, _)| text.width()).sum()
    }

    /// Keeps the end, where an error has its cause.
    pub fn clipped(self, columns: usize) -> Self {
        let cells = self.cells();
        if fitting(cells.iter(), columns) == cells.len() {
            return self;
        }
        let kept = fitting(cells.iter().rev(), columns.saturating_sub(1));
        (Self::default().plain("…")).then(Self::from_cells(&cells[cells.len() - kept..]))
    }

    fn cells(&self) -> Vec<Cell> {
        let mut cells = Vec::new();
        for (text, style) in &self.0 {
            cells.extend(
                text.replace('\t', "    ")
                    .chars()
                    .map(|character| (character, *style)),
            );
        }
        cells
    }

    fn from_cells(cells: &[Cell]) -> Self {
        let runs = cells.chunk_by(|(_, a), (_, b)| a == b);
        Self(
            runs.map(|run| {
                (
                    run.iter().map(|(character, _)| character).collect(),
                    run[0].1,
                )
            })
            .collect(),
        )
    }
}

type Cell = (char, Style);

pub struct Screen {
    output: String,
    color: bool,
    wrap_at: Option<usize>,
}

impl Screen {
    pub fn new(options: &Options) -> Self {
        Self {
            output: String::new(),
            color: options.color,
            wrap_at: options.width.map(|width| width.max(LEAST_WIDTH)),
        }
    }

    pub fn width(&self) -> usize {
        self.wrap_at.unwrap_or(ASSUMED_WIDTH)
    }

    pub fn is_terminal(&self) -> bool {
        self.wrap_at.is_some()
    }

    /// Separates paragraphs by one empty line.
    pub fn gap(&mut self) {
        if !self.output.is_empty() && !self.output.ends_with("\n\n") {
            self.output.push('\n');
        }
    }

    pub fn line(&mut self, text: Text) {
        for (text, style) in text.0.iter().filter(|(text, _)| !text.is_empty()) {
            if self.color {
                self.output.push_str(&style.style(text).to_string());
            } else {
                self.output.push_str(text);
            }
        }
        self.output.push('\n');
    }

    /// Wraps `body` after `lead`, and lines up the rest with its start.
    pub fn paragraph(&mut self, lead: Text, body: Text) {
        let hanging = Text::indent(lead.width());
        self.wrapped(lead, &hanging, body);
    }

    pub fn wrapped(&mut self, mut lead: Text, hanging: &Text, body: Text) {
        let Some(width) = self.wrap_at else {
            return self.line(lead.then(body));
        };
        let cells = body.cells();
        let mut rest = cells.as_slice();
        loop {
            let (row, tail) = rest.split_at(row_length(rest, width.saturating_sub(lead.width())));
            self.line(lead.then(Text::from_cells(row)));
            // The space at which a row breaks gives way to the break.
            rest = match tail {
                [(' ', _), after @ ..] => after,
                _ => tail,
            };
            if rest.is_empty() {
                return;
            }
            lead = hanging.clone();
        }
    }

    pub fn finish(self) -> String {
        self.output
    }
}

/// How many of the cells fit.
fn fitting<'c>(cells: impl Iterator<Item = &'c Cell>, columns: usize) -> usize {
    let mut used = 0;
    let fits = |(character, _): &&Cell| {
        used += character.width().unwrap_or(0);
        used <= columns
    };
    cells.take_while(fits).count()
}

/// Breaks at a space, or else after a path's separator, unless that wastes most of the row.
fn row_length(cells: &[Cell], columns: usize) -> usize {
    let fitting = fitting(cells.iter(), columns);
    if fitting == cells.len() {
        return fitting;
    }
    let last = |separators: &str, end: usize| {
        let is_separator = |(character, _): &Cell| separators.contains(*character);
        cells[..end]
            .iter()
            .rposition(is_separator)
            .filter(|position| *position > fitting / 3)
    };
    let after_separator = || last("./,", fitting).map(|position| position + 1);
    last(" ", fitting + 1)
        .or_else(after_separator)
        .unwrap_or(fitting.max(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wrap(text: &str) -> String {
        let mut screen = Screen::new(&Options {
            width: Some(40),
            ..Options::default()
        });
        screen.paragraph(Text::default().plain("> "), Text::default().plain(text));
        screen.finish()
    }

    #[test]
    fn wide_characters_count_twice() {
        assert_eq!(
            wrap(&"大".repeat(20)),
            format!("> {}\n  大\n", "大".repeat(19))
        );
    }

    #[test]
    fn a_path_breaks_at_a_separator() {
        assert_eq!(
            wrap("spec.template.spec.containers[name=web].image"),
            "> spec.template.spec.\n  containers[name=web].image\n"
        );
    }
}
