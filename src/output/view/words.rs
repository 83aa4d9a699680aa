//! Marking the changed words in a line, and shortening a line that is too long to read.

use similar::DiffTag;

use super::lines::{self, Line, LineKind, Part};

/// How many added lines are tried as the counterpart of a removed one.
const LOOKAHEAD: usize = 4;
/// Lines that share less than this are unrelated, and marks would only be noise.
const LEAST_SHARED_PERCENT: usize = 40;
const LONG_LINE: usize = 400;
/// What is kept at each end of a shortened stretch.
const KEPT_CHARACTERS: usize = 60;

pub fn mark(lines: &mut [Line]) {
    let same_run = |a: &Line, b: &Line| {
        matches!(
            (a.kind, b.kind),
            (LineKind::Removed, LineKind::Removed | LineKind::Added)
                | (LineKind::Added, LineKind::Added)
        )
    };
    for run in lines.chunk_by_mut(same_run) {
        let first_added = run.partition_point(|line| line.kind == LineKind::Removed);
        let (removed, added) = run.split_at_mut(first_added);
        let mut next = 0;
        for old in removed {
            let mut candidates = added.iter_mut().skip(next).take(LOOKAHEAD);
            if let Some(offset) = candidates.position(|new| mark_pair(old, new)) {
                next += offset + 1;
            }
        }
    }
}

/// Returns whether the lines are alike enough to have been marked.
fn mark_pair(old: &mut Line, new: &mut Line) -> bool {
    let (old_text, new_text) = (old.text(), new.text());
    let (old_words, new_words) = (words(&old_text), words(&new_text));
    let (mut old_parts, mut new_parts) = (Vec::new(), Vec::new());
    let mut shared = 0;
    for operation in lines::operations(&old_words, &new_words) {
        let marked = operation.tag() != DiffTag::Equal;
        let before = old_words[operation.old_range()].concat();
        if !marked {
            shared += before.trim().len();
        }
        push(&mut old_parts, before, marked);
        push(
            &mut new_parts,
            new_words[operation.new_range()].concat(),
            marked,
        );
    }
    let total = old_text.trim().len() + new_text.trim().len();
    let alike = 2 * shared * 100 >= total * LEAST_SHARED_PERCENT;
    if alike {
        (old.parts, new.parts) = (old_parts, new_parts);
    }
    alike
}

fn words(text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let word_end = rest
            .find(|next: char| !next.is_alphanumeric())
            .unwrap_or(rest.len());
        let (word, tail) = rest.split_at(word_end.max(first.len_utf8()));
        words.push(word);
        rest = tail;
    }
    words
}

fn push(parts: &mut Vec<Part>, text: String, marked: bool) {
    match parts.as_mut_slice() {
        _ if text.is_empty() => {}
        [.., last] if last.marked == marked => last.text.push_str(&text),
        // `1.2.3` against `4.5.6` reads better as one mark than as three.
        [.., earlier, between] if marked && between.text.len() == 1 => {
            earlier.text.push_str(&between.text);
            earlier.text.push_str(&text);
            parts.pop();
        }
        _ => parts.push(Part { text, marked }),
    }
}

/// Cuts the middle out of each long stretch of a long line. Returns whether anything went.
pub fn shorten(line: &mut Line) -> bool {
    if line.parts.iter().map(|part| part.text.len()).sum::<usize>() <= LONG_LINE {
        return false;
    }
    let mut shortened = false;
    for part in &mut line.parts {
        let characters: Vec<char> = part.text.chars().collect();
        if characters.len() > 3 * KEPT_CHARACTERS {
            let head = String::from_iter(&characters[..KEPT_CHARACTERS]);
            let tail = String::from_iter(&characters[characters.len() - KEPT_CHARACTERS..]);
            let cut = characters.len() - 2 * KEPT_CHARACTERS;
            part.text = format!("{head}‹{cut} characters›{tail}");
            shortened = true;
        }
    }
    shortened
}

#[cfg(test)]
mod tests {
    use super::*;

    fn marked(old: &str, new: &str) -> Vec<Line> {
        let mut lines = [
            lines::all(LineKind::Removed, old),
            lines::all(LineKind::Added, new),
        ]
        .concat();
        mark(&mut lines);
        lines
    }

    fn bracketed(line: &Line) -> String {
        let show = |part: &Part| match part.marked {
            true => format!("[{}]", part.text),
            false => part.text.clone(),
        };
        line.parts.iter().map(show).collect()
    }

    #[test]
    fn a_line_is_compared_with_the_one_that_it_resembles() {
        let lines = marked("image: größe:1.2.3", "pull: Always\nimage: größe:4.5.6");
        let shown: Vec<String> = lines.iter().map(bracketed).collect();
        assert_eq!(
            shown,
            [
                "image: größe:[1.2.3]",
                "pull: Always",
                "image: größe:[4.5.6]"
            ]
        );
    }

    #[test]
    fn a_shortened_line_keeps_the_words_that_changed() {
        let padding = "word ".repeat(200);
        let mut lines = marked(
            &format!("{padding}old {padding}"),
            &format!("{padding}new {padding}"),
        );
        assert!(shorten(&mut lines[1]));
        let shown = bracketed(&lines[1]);
        assert!(
            shown.contains("‹880 characters›") && shown.contains("word [new] word"),
            "{shown}"
        );
    }
}
