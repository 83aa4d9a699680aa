//! The lines of a diff, which the style sheet sets side by side where there is room.

use askama::Template;

use crate::output::view::{Line, LineKind, shorten};

#[derive(Template)]
#[template(path = "lines.html", whitespace = "suppress")]
pub struct Lines<'a> {
    lines: &'a [Line],
    /// The same with the long ones cut, if there are any.
    shortened: Option<Vec<Line>>,
}

impl askama::filters::HtmlSafe for Lines<'_> {}

impl<'a> Lines<'a> {
    pub fn new(lines: &'a [Line]) -> Self {
        let mut shortened = lines.to_vec();
        let cuts = shortened
            .iter_mut()
            .map(shorten)
            .filter(|is_cut| *is_cut)
            .count();
        Self {
            lines,
            shortened: (cuts > 0).then_some(shortened),
        }
    }

    /// Changed lines that follow each other are one run.
    fn runs(lines: &[Line]) -> impl Iterator<Item = &[Line]> {
        lines.chunk_by(|a, b| a.is_change() && b.is_change())
    }

    fn class(line: &Line) -> &'static str {
        match line.kind {
            LineKind::Context => "same",
            LineKind::Added => "new",
            LineKind::Removed => "old",
            LineKind::Gap => "gap",
        }
    }

    /// Where its further rows start, if it wraps.
    fn indent(line: &Line) -> usize {
        let characters = line.parts.iter().flat_map(|part| part.text.chars());
        characters.take_while(|it| matches!(it, ' ' | '·')).count()
    }
}
