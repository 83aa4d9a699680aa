//! Line diffs.

use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffOp, DiffTag};

/// Past this, a diff is still right but no longer the shortest.
const DIFF_TIME: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LineKind {
    Context,
    Added,
    Removed,
    /// Not part of either text: a hunk's header, or a sign that lines are left out.
    Gap,
}

impl LineKind {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Added => "+",
            Self::Removed => "-",
            Self::Context | Self::Gap => " ",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Line {
    pub kind: LineKind,
    pub parts: Vec<Part>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Part {
    pub text: String,
    /// Whether these are the words that changed.
    pub marked: bool,
}

impl Line {
    pub fn new(kind: LineKind, text: impl Into<String>) -> Self {
        let part = Part {
            text: text.into(),
            marked: false,
        };
        Self {
            kind,
            parts: vec![part],
        }
    }

    pub fn text(&self) -> String {
        self.parts.iter().map(|part| part.text.as_str()).collect()
    }

    pub fn is_change(&self) -> bool {
        matches!(self.kind, LineKind::Added | LineKind::Removed)
    }
}

/// Every line of `text`, as one kind.
pub fn all(kind: LineKind, text: &str) -> Vec<Line> {
    text.split_terminator('\n')
        .map(|line| Line::new(kind, line))
        .collect()
}

pub fn operations(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    let deadline = Instant::now() + DIFF_TIME;
    similar::capture_diff_slices_deadline(Algorithm::Patience, old, new, Some(deadline))
}

fn hunks(old: &[&str], new: &[&str], context: usize) -> Vec<Vec<DiffOp>> {
    similar::group_diff_ops(operations(old, new), context.min(old.len() + new.len()))
}

/// Hunks as `diff -u` prints them.
pub fn unified(old: &str, new: &str, context: usize) -> Vec<Line> {
    let old: Vec<&str> = old.split_terminator('\n').collect();
    let new: Vec<&str> = new.split_terminator('\n').collect();
    let mut lines = Vec::new();
    for hunk in hunks(&old, &new, context) {
        let (before, after) = (
            span(&hunk, DiffOp::old_range),
            span(&hunk, DiffOp::new_range),
        );
        lines.push(Line::new(
            LineKind::Gap,
            format!("@@ -{before} +{after} @@"),
        ));
        for operation in hunk {
            let (before, after) = (&old[operation.old_range()], &new[operation.new_range()]);
            if operation.tag() == DiffTag::Equal {
                lines.extend(
                    before
                        .iter()
                        .map(|line| Line::new(LineKind::Context, *line)),
                );
            } else {
                lines.extend(
                    before
                        .iter()
                        .map(|line| Line::new(LineKind::Removed, *line)),
                );
                lines.extend(after.iter().map(|line| Line::new(LineKind::Added, *line)));
            }
        }
    }
    lines
}

/// One side of a hunk's header.
fn span(hunk: &[DiffOp], side: fn(&DiffOp) -> Range<usize>) -> String {
    let length: usize = hunk.iter().map(|operation| side(operation).len()).sum();
    let start = hunk
        .iter()
        .map(|operation| side(operation).start)
        .min()
        .unwrap_or_default();
    match length {
        0 => format!("{start},0"),
        1 => format!("{}", start + 1),
        _ => format!("{},{length}", start + 1),
    }
}

/// The changed lines of a string among their neighbours. There are no line numbers, so that the
/// same edit reads the same in every app. Where only whitespace changed, it is made visible.
pub fn excerpt(old: &str, new: &str, context: usize) -> Vec<Line> {
    let old: Vec<&str> = old.split_inclusive('\n').collect();
    let new: Vec<&str> = new.split_inclusive('\n').collect();
    let gap = || Line::new(LineKind::Gap, "…");
    let mut lines = Vec::new();
    let mut shown_up_to = 0;
    for operation in hunks(&old, &new, context).into_iter().flatten() {
        let (before, after) = (&old[operation.old_range()], &new[operation.new_range()]);
        if operation.old_range().start > shown_up_to {
            lines.push(gap());
        }
        shown_up_to = shown_up_to.max(operation.old_range().end);
        if operation.tag() == DiffTag::Equal {
            lines.extend(
                before
                    .iter()
                    .map(|line| Line::new(LineKind::Context, line.trim_end())),
            );
        } else {
            lines.extend(replacement(before, after));
        }
    }
    if shown_up_to < old.len() {
        lines.push(gap());
    }
    lines
}

fn replacement(old: &[&str], new: &[&str]) -> Vec<Line> {
    let all_whitespace = differ_only_in_whitespace(&old.concat(), &new.concat());
    let mut lines = Vec::new();
    for (kind, side, other) in [(LineKind::Removed, old, new), (LineKind::Added, new, old)] {
        for (index, line) in side.iter().enumerate() {
            let has_twin = other
                .get(index)
                .is_some_and(|twin| differ_only_in_whitespace(line, twin));
            lines.push(if all_whitespace || has_twin {
                Line::new(kind, reveal_whitespace(line))
            } else {
                Line::new(kind, line.trim_end_matches('\n'))
            });
        }
    }
    lines
}

pub fn differ_only_in_whitespace(old: &str, new: &str) -> bool {
    let is_visible = |character: &char| !character.is_whitespace();
    old != new
        && old
            .chars()
            .filter(is_visible)
            .eq(new.chars().filter(is_visible))
}

fn reveal_whitespace(text: &str) -> String {
    let mut revealed = String::new();
    for character in text.chars() {
        match character {
            ' ' => revealed.push('·'),
            '\t' => revealed.push('⇥'),
            '\r' => revealed.push('␍'),
            '\n' => revealed.push('↵'),
            other if other.is_whitespace() => revealed.extend(other.escape_unicode()),
            other => revealed.push(other),
        }
    }
    revealed
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(lines: &[Line]) -> Vec<String> {
        lines
            .iter()
            .map(|line| format!("{}{}", line.kind.symbol(), line.text()))
            .collect()
    }

    #[test]
    fn an_excerpt_marks_what_it_leaves_out() {
        let lines = excerpt("a\nb\nc\nd\ne\n", "a\nb\nC\nd\ne\n", 1);
        assert_eq!(shown(&lines), [" …", " b", "-c", "+C", " d", " …"]);
    }

    #[test]
    fn whitespace_is_revealed_only_where_nothing_else_changed() {
        let lines = excerpt("a b \nc d\n", "a\tb\r\nc e\n", 0);
        assert_eq!(shown(&lines), ["-a·b·↵", "-c d", "+a⇥b␍↵", "+c e"]);
    }

    #[test]
    fn a_lost_final_newline_and_a_new_blank_line_are_visible() {
        assert_eq!(shown(&excerpt("a\n", "a", 3)), ["-a↵", "+a"]);
        assert_eq!(shown(&excerpt("a\n", "a\n\n", 3)), [" a", "+↵"]);
    }

    #[test]
    fn hunk_headers_are_those_of_gnu_diff() {
        assert_eq!(
            shown(&unified("", "a\nb\n", 3)),
            [" @@ -0,0 +1,2 @@", "+a", "+b"]
        );
        assert_eq!(
            shown(&unified("a\nc\n", "a\nb\nc\n", 0)),
            [" @@ -1,0 +2 @@", "+b"]
        );
        assert_eq!(
            shown(&unified("a\n", "b\n", usize::MAX)),
            [" @@ -1 +1 @@", "-a", "+b"]
        );
    }
}
