//! A resource's changed fields.

use owo_colors::Style;

use super::palette::{self, FAINT, NOTE};
use super::screen::{Screen, Text};
use crate::output::view::{Block, Entry, Line, LineKind, Sign, View};
use crate::report::Origin;

const INDENT: usize = 3;
/// A shorter start of a path is cheaper to repeat than to give a line.
const SHORTEST_STEM: usize = 24;

/// On a terminal, fields of one list item, such as a container, go under the path to it.
/// Elsewhere each keeps its whole path, for `grep` to find.
pub fn print(screen: &mut Screen, view: &View, block: &Block) {
    for entry in block.entries.iter().filter(|entry| entry.path.is_empty()) {
        print_provenance(screen, view, entry, INDENT + 2);
        for line in &entry.digest {
            screen.wrapped(
                Text::indent(INDENT + 2),
                &Text::indent(INDENT + 4),
                Text::default().plain(line),
            );
        }
    }
    let entries: Vec<&Entry> = block.body().collect();
    for run in entries.chunk_by(|a, b| stem(&a.path) == stem(&b.path)) {
        let shared = stem(&run[0].path).filter(|_| run.len() > 1 && screen.is_terminal());
        if let Some(stem) = shared {
            screen.paragraph(signed(INDENT, Sign::Modified), path(stem));
        }
        for entry in run {
            match shared {
                Some(stem) => print_entry(
                    screen,
                    view,
                    entry,
                    &entry.path[stem.len() + 1..],
                    INDENT + 2,
                ),
                None => print_entry(screen, view, entry, &entry.path, INDENT),
            }
        }
    }
}

/// The path up to the first list item that it goes into.
fn stem(path: &str) -> Option<&str> {
    let end = separators(path)
        .into_iter()
        .find(|position| path[..*position].ends_with(']'))?;
    (end >= SHORTEST_STEM).then(|| &path[..end])
}

/// Where a path's steps meet.
fn separators(path: &str) -> Vec<usize> {
    let mut depth = 0_usize;
    let mut positions = Vec::new();
    for (position, character) in path.char_indices() {
        match character {
            '[' => depth += 1,
            ']' => depth = depth.saturating_sub(1),
            '.' | ' ' if depth == 0 => positions.push(position),
            _ => {}
        }
    }
    positions
}

pub fn signed(indent: usize, sign: Sign) -> Text {
    Text::indent(indent)
        .styled(sign.symbol(), palette::sign(sign).bold())
        .plain(" ")
}

pub fn origin_tag(label: Option<&str>, origin: Origin) -> Text {
    match label {
        Some(label) => Text::indent(2).styled(format!("[{label}]"), palette::origin(origin)),
        None => Text::default(),
    }
}

fn print_entry(screen: &mut Screen, view: &View, entry: &Entry, label: &str, indent: usize) {
    if entry.path.is_empty() {
        return print_lines(screen, indent + 2, &entry.lines);
    }
    let lead = signed(indent, entry.sign);
    let mut remarks = origin_tag(view.entry_origin(entry), entry.origin);
    if let Some(note) = &entry.note {
        remarks = Text::indent(2)
            .styled(format!("({note})"), NOTE)
            .then(remarks);
    }
    if entry.brief {
        let line = lead
            .clone()
            .then(path(label))
            .plain(": ")
            .then(inline(entry))
            .then(remarks.clone());
        if line.width() <= screen.width() {
            let beside = provenance(view, entry).map(|it| line.clone().plain("  ← ").then(it));
            if let Some(beside) = beside.filter(|it| it.width() <= screen.width()) {
                return screen.line(beside);
            }
            screen.line(line);
            return print_provenance(screen, view, entry, indent + 4);
        }
    }
    screen.paragraph(lead, path(label).then(remarks));
    print_provenance(screen, view, entry, indent + 4);
    if !entry.folded {
        print_lines(screen, indent + 4, &entry.lines);
    }
}

fn provenance(view: &View, entry: &Entry) -> Option<Text> {
    Some(Text::default().styled(view.provenance(entry)?, NOTE))
}

fn print_provenance(screen: &mut Screen, view: &View, entry: &Entry, indent: usize) {
    if let Some(text) = provenance(view, entry) {
        screen.paragraph(Text::indent(indent).plain("← "), text);
    }
}

/// The way to a field is faint, so that the eye finds the field itself.
fn path(path: &str) -> Text {
    let (way, field) = path.split_at(separators(path).last().map_or(0, |position| position + 1));
    Text::default().styled(way, FAINT).plain(field)
}

fn inline(entry: &Entry) -> Text {
    let mut text = Text::default();
    for (index, line) in entry.lines.iter().enumerate() {
        if index > 0 {
            text = text.styled(" → ", FAINT);
        }
        text = text.then(words(line, Style::bold));
    }
    text
}

fn print_lines(screen: &mut Screen, indent: usize, lines: &[Line]) {
    for line in lines {
        let symbol = if line.kind == LineKind::Context {
            "│"
        } else {
            line.kind.symbol()
        };
        let lead = Text::indent(indent)
            .styled(symbol, palette::line(line.kind))
            .plain(" ");
        screen.wrapped(
            lead,
            &Text::indent(indent).styled("↳ ", FAINT),
            words(line, Style::reversed),
        );
    }
}

pub fn words(line: &Line, emphasis: fn(Style) -> Style) -> Text {
    let style = palette::line(line.kind);
    line.parts.iter().fold(Text::default(), |text, part| {
        text.styled(
            &part.text,
            if part.marked { emphasis(style) } else { style },
        )
    })
}
