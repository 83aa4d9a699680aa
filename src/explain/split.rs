//! Cuts the difference between two texts into the smallest edits that can be undone alone.
//!
//! In YAML that is a key, a list item or a manifest. A key that only holds others is no edit: it
//! comes and goes with them.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;
use std::time::{Duration, Instant};

use similar::{Algorithm, DiffTag};

use super::outline::Kind;
use super::text::{Format, Text};
use crate::side::{Pair, Side};

/// After this the lines are paired more coarsely, which still undoes them rightly.
const PATIENCE: Duration = Duration::from_secs(2);

type Lines = Pair<Range<usize>>;

pub struct Edit {
    /// What it removes, and what it adds.
    pub lines: Lines,
    /// Edits on adjacent lines have the same one.
    pub hunk: usize,
    /// Where among the rows it starts.
    pub row: usize,
}

/// A line of either side, and when the file has it.
pub struct Row {
    pub side: Side,
    pub line: usize,
    /// `None` for a line that is always there.
    pub condition: Option<Condition>,
}

/// Holds if one of `kept` is kept or one of `undone` is undone, or else if it `is_negated`.
#[derive(Clone, Default)]
pub struct Condition {
    pub kept: Range<usize>,
    pub undone: Range<usize>,
    pub is_negated: bool,
}

impl Condition {
    /// That of a line on `side` which these edits bring.
    fn of(side: Side, edits: Range<usize>) -> Self {
        let mut condition = Self::default();
        match side {
            Side::Base => condition.undone = edits,
            Side::Target => condition.kept = edits,
        }
        condition
    }
}

pub fn split(texts: &Pair<Text>) -> (Vec<Row>, Vec<Edit>) {
    let mut splitter = Splitter {
        texts,
        deadline: Instant::now() + PATIENCE,
        rows: Vec::new(),
        edits: Vec::new(),
        hunk: 0,
    };
    let all = Pair::from_fn(|side| 0..texts[side].len());
    // Manifests and list items repeat each other's lines, so those are first told apart by place.
    for (is_same, lines) in splitter.align(&all, in_place) {
        let finer = match is_same {
            true => vec![(true, lines)],
            false => splitter.align(&lines, |text, line| digest(text.line(line))),
        };
        for (is_same, lines) in finer {
            match is_same {
                true => splitter.add_rows(Side::Target, lines.target, None),
                false => splitter.add_hunk(&lines),
            }
        }
    }
    (splitter.rows, splitter.edits)
}

fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

fn in_place(text: &Text, line: usize) -> u64 {
    let document = text.outline.document(line);
    let place = (text.format == Format::Yaml).then(|| {
        (
            &document.kind,
            &document.name,
            text.outline.stable_key(line),
        )
    });
    digest((place, text.line(line)))
}

/// What an edited line has in common with its former self.
fn shape(text: &Text, line: usize) -> u64 {
    let content = text.line(line);
    let indent = &content[..content.len() - content.trim_start_matches([' ', '-']).len()];
    let outline = &text.outline;
    let holder = outline.holder(line).filter(|_| text.format == Format::Yaml);
    digest((
        (indent, text.entry(line).0, text.control(line)),
        (outline.kind(line) as u8, outline.is_heading(line)),
        holder.map(|it| text.entry(it).0),
    ))
}

struct Splitter<'a> {
    texts: &'a Pair<Text>,
    deadline: Instant,
    rows: Vec<Row>,
    edits: Vec<Edit>,
    hunk: usize,
}

/// The keys of one side of a gap that only hold others, with the edits inside each.
type Headings = HashMap<String, Range<usize>>;

impl Splitter<'_> {
    /// The runs of lines that match, and of those that do not.
    fn align(&self, lines: &Lines, token: fn(&Text, usize) -> u64) -> Vec<(bool, Lines)> {
        let Pair { base, target } = Pair::from_fn(|side| {
            Vec::from_iter(lines[side].clone().map(|it| token(&self.texts[side], it)))
        });
        let deadline = Some(self.deadline);
        let steps =
            similar::capture_diff_slices_deadline(Algorithm::Patience, &base, &target, deadline);
        let mut runs: Vec<(bool, Lines)> = Vec::new();
        let (mut old, mut new) = (lines.base.start, lines.target.start);
        for step in steps {
            let is_same = step.tag() == DiffTag::Equal;
            let base = old..old + step.old_range().len();
            let target = new..new + step.new_range().len();
            (old, new) = (base.end, target.end);
            match runs.last_mut().filter(|last| last.0 == is_same) {
                Some((_, last)) => (last.base.end, last.target.end) = (old, new),
                None => runs.push((is_same, Pair { base, target })),
            }
        }
        runs
    }

    fn add_hunk(&mut self, lines: &Lines) {
        self.hunk += 1;
        for (is_alike, lines) in self.align(lines, shape) {
            if !is_alike {
                self.add_gap(&lines);
                continue;
            }
            for (old, new) in lines.base.zip(lines.target) {
                self.add_edit(Pair {
                    base: old..old + 1,
                    target: new..new + 1,
                });
            }
        }
    }

    fn add_rows(&mut self, side: Side, lines: Range<usize>, condition: Option<Condition>) {
        self.rows.extend(lines.map(|line| Row {
            side,
            line,
            condition: condition.clone(),
        }));
    }

    fn add_edit(&mut self, lines: Lines) {
        let (number, row) = (self.edits.len(), self.rows.len());
        for side in [Side::Base, Side::Target] {
            let condition = Condition::of(side, number..number + 1);
            self.add_rows(side, lines[side].clone(), Some(condition));
        }
        let hunk = self.hunk;
        self.edits.push(Edit { lines, hunk, row });
    }

    fn add_one_sided(&mut self, side: Side, lines: Range<usize>) {
        self.add_edit(Pair::from_fn(|it| match it == side {
            true => lines.clone(),
            false => 0..0,
        }));
    }

    /// Lines that are only removed, and lines that are only added.
    fn add_gap(&mut self, lines: &Lines) {
        let texts = self.texts;
        if texts.target.format != Format::Yaml {
            return self.add_text_gap(lines);
        }
        let keys = Pair::from_fn(|side| {
            let (outline, lines) = (&texts[side].outline, &lines[side]);
            let is_whole = |it: &usize| outline.is_heading(*it) && outline.end(*it) <= lines.end;
            let headings = lines.clone().filter(is_whole);
            Headings::from_iter(headings.map(|it| (outline.key(it), 0..0)))
        });
        let (first_row, first_edit) = (self.rows.len(), self.edits.len());
        let mut sides = Pair::from_fn(|side| {
            let mut run = Run {
                side,
                replaced_by: &keys[side.other()],
                headings: Headings::new(),
                waiting: Vec::new(),
            };
            self.add_entries(&mut run, lines[side].clone());
            (run.headings, run.waiting, self.edits.len())
        });
        for (side, waiting) in [
            (Side::Base, std::mem::take(&mut sides.base.1)),
            (Side::Target, std::mem::take(&mut sides.target.1)),
        ] {
            for (row, key) in waiting {
                self.tie(row, side, sides[side.other()].0.get(&key).cloned());
            }
        }
        let condition = Condition {
            undone: first_edit..sides.base.2,
            kept: sides.base.2..sides.target.2,
            is_negated: false,
        };
        self.release_holder(lines, first_row, condition);
    }

    /// `resources: {}` is there for as long as nothing is below the `resources:` that replaces it.
    fn tie(&mut self, row: usize, side: Side, replacement: Option<Range<usize>>) {
        let edits = replacement.unwrap_or_else(|| {
            let (number, line) = (self.edits.len(), self.rows[row].line);
            let lines = Pair::from_fn(|it| line..line + usize::from(it == side));
            let hunk = self.hunk;
            self.edits.push(Edit { lines, hunk, row });
            number..number + 1
        });
        self.rows[row].condition = Some(Condition {
            is_negated: true,
            ..Condition::of(side.other(), edits)
        });
    }

    /// A key with nothing below it is a null, which means something else. So where all that it
    /// holds is replaced, it too comes and goes.
    fn release_holder(&mut self, lines: &Lines, first_row: usize, condition: Condition) {
        let holds_all = |side: Side| {
            let (outline, lines) = (&self.texts[side].outline, &lines[side]);
            let above = lines.start.checked_sub(1);
            above.is_some_and(|it| outline.is_heading(it) && outline.end(it) == lines.end)
        };
        let row = self.rows[..first_row]
            .last()
            .filter(|it| it.condition.is_none());
        let has_both = !condition.kept.is_empty() && !condition.undone.is_empty();
        if row.is_some() && has_both && holds_all(Side::Base) && holds_all(Side::Target) {
            self.rows[first_row - 1].condition = Some(condition);
        }
    }

    /// Remarks go with the entry below them, or else with the last.
    fn add_entries(&mut self, run: &mut Run<'_>, lines: Range<usize>) {
        let (side, texts) = (run.side, self.texts);
        let (text, outline) = (&texts[side], &texts[side].outline);
        let content_from = |start: usize| (start..lines.end).find(|it| !text.is_remark(*it));
        let mut start = lines.start;
        while start < lines.end {
            let Some(first) = content_from(start) else {
                return self.add_one_sided(side, start..lines.end);
            };
            let manifest = manifest_end(text, first, lines.end);
            let own_end = manifest.unwrap_or_else(|| match outline.kind(first) {
                Kind::Text => (first..lines.end)
                    .find(|it| matches!(outline.kind(*it), Kind::Entry | Kind::Separator))
                    .unwrap_or(lines.end),
                _ => outline.end(first),
            });
            let end = content_from(own_end).map_or(lines.end, |_| own_end);
            let is_entry = manifest.is_none() && outline.kind(first) == Kind::Entry;
            if is_entry && outline.is_heading(first) && own_end <= lines.end {
                let (row, edit) = (self.rows.len(), self.edits.len());
                self.add_rows(side, start..first + 1, None);
                self.add_entries(run, first + 1..end);
                let edits = edit..self.edits.len();
                for row in &mut self.rows[row..=row + first - start] {
                    row.condition = Some(Condition::of(side, edits.clone()));
                }
                run.headings.insert(outline.key(first), edits);
            } else if is_entry
                && (start, end) == (first, first + 1)
                && run.replaced_by.contains_key(&outline.key(first))
            {
                run.waiting.push((self.rows.len(), outline.key(first)));
                self.add_rows(side, start..end, None);
            } else {
                self.add_one_sided(side, start..end);
            }
            start = end;
        }
    }

    /// Only lines such as `NAME=value` or a template's `key: value` can go one by one.
    fn add_text_gap(&mut self, lines: &Lines) {
        let texts = self.texts;
        let stands_alone = |side: Side, line: usize| {
            let (text, content) = (&texts[side], texts[side].line(line));
            let is_simple = match text.format {
                Format::Template => {
                    text.outline.kind(line) == Kind::Entry
                        && text.outline.end(line) == line + 1
                        && text.control(line).is_none()
                        && content.matches("{{").count() == content.matches("}}").count()
                }
                _ => !content.contains([' ', '{', '[', '(']) && content.contains('='),
            };
            is_simple && text.exists && texts[side.other()].exists
        };
        let sides = [Side::Base, Side::Target];
        if !sides
            .iter()
            .all(|&side| lines[side].clone().all(|it| stands_alone(side, it)))
        {
            return self.add_edit(lines.clone());
        }
        for side in sides {
            lines[side]
                .clone()
                .for_each(|line| self.add_one_sided(side, line..line + 1));
        }
    }
}

/// One side of a gap.
struct Run<'a> {
    side: Side,
    /// The other side's headings.
    replaced_by: &'a Headings,
    headings: Headings,
    /// The rows that one of the other side's headings replaces, each with its key.
    waiting: Vec<(usize, String)>,
}

/// Where the manifest ends that starts at `first`, with one separator, if that is by `limit`.
fn manifest_end(text: &Text, first: usize, limit: usize) -> Option<usize> {
    let (outline, document) = (&text.outline, text.outline.document(first));
    let is_separator = |line: &usize| outline.kind(*line) == Kind::Separator;
    let is_manifest = !["", "Kustomization", "Component"].contains(&document.kind.as_str());
    if !is_manifest || document.lines.start < first || document.lines.end > limit {
        return None;
    }
    let next = (document.lines.end..limit).find(is_separator);
    let with_next = next.filter(|_| !is_separator(&first)).map(|it| it + 1);
    Some(with_next.unwrap_or(document.lines.end))
}
