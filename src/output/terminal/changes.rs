//! Sections, and their resources field by field or as one line each.

use std::collections::BTreeSet;

use owo_colors::Style;

use super::overview::origin_tag;
use super::palette::{self, FAINT, NOTE, STRONG};
use super::screen::{Screen, Text};
use crate::output::text::count;
use crate::output::view::{Block, Entry, Line, LineKind, Section, Sign, View};

const FACT_COLUMNS: usize = 10;
/// A rule that crosses a very wide terminal parts the title from its counts.
const LONGEST_RULE: usize = 100;

pub fn heading(screen: &mut Screen, section: &Section) {
    let mut title = Text::default()
        .styled("── ", FAINT)
        .styled(&section.title, palette::APP.bold())
        .plain(" ");
    for (sign, text) in section.counts.map(Sign::tally).unwrap_or_default() {
        title = title.styled(text, palette::sign(sign)).plain(" ");
    }
    let rule = "─".repeat(
        screen
            .width()
            .min(LONGEST_RULE)
            .saturating_sub(title.width()),
    );
    screen.gap();
    screen.paragraph(Text::default(), title.styled(rule, FAINT));
    for fact in &section.facts {
        let label = Text::indent(3)
            .styled(fact.label, FAINT)
            .padded(FACT_COLUMNS);
        screen.paragraph(label, Text::default().plain(&fact.text));
    }
}

/// One line that also counts the block's fields.
pub fn outline(screen: &mut Screen, view: &View, block: &Block) {
    let fields: Vec<&Entry> = block
        .entries
        .iter()
        .filter(|entry| !entry.path.is_empty())
        .collect();
    let mut title = block_title(view, block);
    if !fields.is_empty() {
        title = title
            .plain("  ")
            .styled(count(fields.len(), "field"), FAINT);
    }
    for origin in BTreeSet::from_iter(fields.iter().map(|entry| entry.origin)) {
        title = title.then(origin_tag(view.origin(origin), origin));
    }
    screen.paragraph(signed(1, block.heading.sign), title);
}

pub fn in_full(screen: &mut Screen, view: &View, blocks: &[Block]) {
    let mut follows_body = true;
    for block in blocks {
        let has_body = block.body().next().is_some();
        if has_body || follows_body {
            screen.gap();
        }
        follows_body = has_body;
        screen.paragraph(signed(1, block.heading.sign), block_title(view, block));
        for entry in block.body() {
            print_entry(screen, view, entry);
        }
    }
}

fn signed(indent: usize, sign: Sign) -> Text {
    Text::indent(indent)
        .styled(sign.symbol(), palette::sign(sign).bold())
        .plain(" ")
}

pub fn block_title(view: &View, block: &Block) -> Text {
    let style = match block.heading.sign {
        Sign::Modified => STRONG,
        sign => palette::sign(sign).bold(),
    };
    let mut title = Text::default().styled(
        format!("{} {}", block.title, view.block_names(block)),
        style,
    );
    for note in block.notes() {
        title = title.plain("  ").styled(format!("({note})"), NOTE);
    }
    title.then(origin_tag(view.block_origin(block), block.heading.origin))
}

fn print_entry(screen: &mut Screen, view: &View, entry: &Entry) {
    if entry.path.is_empty() {
        return print_lines(screen, 5, &entry.lines);
    }
    let lead = signed(3, entry.sign);
    let mut remarks = origin_tag(view.entry_origin(entry), entry.origin);
    if let Some(note) = &entry.note {
        remarks = Text::indent(2)
            .styled(format!("({note})"), NOTE)
            .then(remarks);
    }
    if entry.brief {
        let line = lead
            .clone()
            .then(path(&entry.path))
            .plain(": ")
            .then(inline(entry))
            .then(remarks.clone());
        if line.width() <= screen.width() {
            return screen.line(line);
        }
    }
    screen.paragraph(lead, path(&entry.path).then(remarks));
    if !entry.folded {
        print_lines(screen, 7, &entry.lines);
    }
}

/// The way to a field is faint, so that the eye finds the field itself.
fn path(path: &str) -> Text {
    let mut depth = 0_usize;
    let mut last_step = 0;
    for (position, character) in path.char_indices() {
        match character {
            '[' => depth += 1,
            ']' => depth = depth.saturating_sub(1),
            '.' | ' ' if depth == 0 => last_step = position + 1,
            _ => {}
        }
    }
    let (way, field) = path.split_at(last_step);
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
