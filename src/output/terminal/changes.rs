//! Sections, and their resources field by field or as one line each.

use std::collections::BTreeSet;

use super::fields::origin_tag;
use super::fields::{self, signed};
use super::palette::{self, FAINT, NOTE, STRONG};
use super::screen::{Screen, Text};
use crate::output::view::{Block, Entry, Section, Sign, Tally, View};
use crate::wording::count;

const FACT_COLUMNS: usize = 11;
/// A rule that crosses a very wide terminal parts the title from its counts.
const LONGEST_RULE: usize = 100;

pub fn heading(screen: &mut Screen, section: &Section) {
    let mut title = Text::default()
        .styled("── ", FAINT)
        .styled(&section.title, palette::APP.bold())
        .plain(" ");
    for (sign, text) in section.counts.map(Tally::marks).unwrap_or_default() {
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

/// One line for each block, which counts its fields.
pub fn outline(screen: &mut Screen, view: &View, blocks: &[Block]) {
    for block in blocks {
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
}

pub fn in_full(screen: &mut Screen, view: &View, blocks: &[Block]) {
    let mut follows_body = true;
    for block in blocks {
        let says_more =
            |entry: &Entry| !entry.digest.is_empty() || view.provenance(entry).is_some();
        let has_body = block.body().next().is_some() || block.entries.iter().any(says_more);
        if has_body || follows_body {
            screen.gap();
        }
        follows_body = has_body;
        screen.paragraph(signed(1, block.heading.sign), block_title(view, block));
        fields::print(screen, view, block);
    }
}

pub fn block_title(view: &View, block: &Block) -> Text {
    let style = match block.heading.sign {
        Sign::Modified | Sign::Moved => STRONG,
        sign => palette::sign(sign).bold(),
    };
    let mut title = Text::default().styled(view.block_names(block), style);
    for note in block.notes() {
        title = title.plain("  ").styled(format!("({note})"), NOTE);
    }
    title.then(origin_tag(view.block_origin(block), block.heading.origin))
}
