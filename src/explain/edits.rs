//! A changed file as a list of edits, any of which can be undone.

use std::collections::BTreeSet;
use std::ops::Range;

use super::outline::Kind;
use super::split::{self, Edit, Row};
use super::text::{Format, Text};
use crate::diff;
use crate::manifest::yaml;
use crate::side::{Pair, Side};

/// Where an edit is.
#[derive(Debug, PartialEq)]
pub struct Place {
    /// From 1. On the target side, unless the edit only removes.
    pub line: usize,
    pub key: Option<String>,
}

pub struct FileEdits {
    pub(super) texts: Pair<Text>,
    pub(super) edits: Vec<Edit>,
    rows: Vec<Row>,
}

impl FileEdits {
    /// A side that lacks the file has no content.
    pub fn new(path: &str, contents: Pair<Option<String>>) -> Self {
        let has_actions = contents.iter().flatten().any(|it| it.contains("{{"));
        let format = Format::of(path, has_actions);
        let texts = contents.map(|content| Text::new(content, format));
        let (rows, edits) = split::split(&texts);
        Self { texts, edits, rows }
    }

    pub fn count(&self) -> usize {
        self.edits.len()
    }

    pub fn is_yaml(&self) -> bool {
        self.texts.target.format == Format::Yaml
    }

    /// Edits on adjacent lines have the same hunk.
    pub fn hunk(&self, edit: usize) -> usize {
        self.edits[edit].hunk
    }

    /// Whether it edits only comments and blank lines.
    pub fn is_remark(&self, edit: usize) -> bool {
        self.is_yaml() && self.lines(edit).next().is_none()
    }

    /// What an edit removes and adds, less its remarks.
    pub(super) fn lines(&self, edit: usize) -> impl Iterator<Item = (Side, usize)> {
        [Side::Target, Side::Base]
            .into_iter()
            .flat_map(move |side| {
                let lines = self.edits[edit].lines[side].clone();
                let content = lines.filter(move |it| !self.texts[side].is_remark(*it));
                content.map(move |line| (side, line))
            })
    }

    /// The values on an edit's lines, such as the files that it lists.
    pub fn values(&self, edit: usize) -> impl Iterator<Item = &str> {
        let lines = self.lines(edit);
        let values = lines.map(|(side, line)| self.texts[side].entry(line).1);
        let words = values.flat_map(|it| it.split([',', '[', ']', '{', '}', ' ', '=', '"', '\'']));
        words.filter(|it| !it.is_empty())
    }

    pub fn place(&self, edit: usize) -> Place {
        let lines = &self.edits[edit].lines;
        let is_content =
            |(side, line): &(Side, usize)| self.texts[*side].outline.kind(*line) != Kind::Separator;
        let (side, line) = self
            .lines(edit)
            .find(is_content)
            .unwrap_or(match lines.target.len() {
                0 => (Side::Base, lines.base.start),
                _ => (Side::Target, lines.target.start),
            });
        let text = &self.texts[side];
        let is_replaced = lines.iter().all(|it| it.len() == 1);
        let document = &text.outline.document(line).lines;
        let is_document =
            document.len() > 1 && document.start == line && document.end <= lines[side].end;
        let key = match text.format {
            Format::Template => String::new(),
            Format::Other if lines[side].len() > 1 || !text.line(line).contains('=') => {
                String::new()
            }
            Format::Other => text.entry(line).0.unwrap_or_default().to_owned(),
            _ if is_replaced => text.outline.key(line) + &self.key_within_line(edit),
            _ if is_document && text.outline.end(line) < document.end => String::new(),
            _ => text.outline.outer_key(line),
        };
        Place {
            line: line + 1,
            key: Some(key).filter(|it| !it.is_empty()),
        }
    }

    /// The rest of the path, where one key of `{a: 1, b: 2}` is edited.
    fn key_within_line(&self, edit: usize) -> String {
        let Pair { base, target } = Pair::from_fn(|side| {
            let line = self.texts[side].line(self.edits[edit].lines[side].start);
            let start = line.find(": {").or(line.find("- {"))?;
            yaml::parse_first(&line[start + 2..]).ok()
        });
        let changes = base.zip(target).map(|(old, new)| diff::changes(&old, &new));
        match changes.as_deref() {
            Some([only]) if only.path.starts_with('[') => only.path.clone(),
            Some([only]) if !only.path.is_empty() => format!(".{}", only.path),
            _ => String::new(),
        }
    }

    /// The target side's text, less some of the edits.
    pub fn without(&self, undone: &BTreeSet<usize>) -> String {
        let mut text = self.join(0..self.rows.len(), undone);
        let target = &self.texts.target;
        if target.exists && !target.ends_in_line_feed() {
            text.pop();
        }
        text
    }

    /// Only the documents that these edits touch: as they are, and with the edits undone.
    pub fn documents(&self, undone: &BTreeSet<usize>) -> [String; 2] {
        let none = BTreeSet::new();
        let divides = |row: &usize| {
            let row = &self.rows[*row];
            self.texts[row.side].outline.kind(row.line) == Kind::Separator
                && is_present(row, &none)
                && is_present(row, undone)
        };
        let (mut texts, mut done) = (<[String; 2]>::default(), 0);
        let rows = BTreeSet::from_iter(undone.iter().map(|edit| self.edits[*edit].row));
        for row in rows {
            if row < done {
                continue;
            }
            let start = (done..row).rfind(divides).unwrap_or(done);
            done = (row..self.rows.len())
                .find(divides)
                .unwrap_or(self.rows.len());
            texts[0] += &self.join(start..done, &none);
            texts[1] += &self.join(start..done, undone);
        }
        texts
    }

    fn join(&self, rows: Range<usize>, undone: &BTreeSet<usize>) -> String {
        let present = self.rows[rows].iter().filter(|row| is_present(row, undone));
        let lines = present.map(|row| self.texts[row.side].line(row.line));
        lines.flat_map(|line| [line, "\n"]).collect()
    }
}

fn is_present(row: &Row, undone: &BTreeSet<usize>) -> bool {
    row.condition.as_ref().is_none_or(|it| {
        let holds = it.kept.clone().any(|edit| !undone.contains(&edit))
            || undone.range(it.undone.clone()).next().is_some();
        holds != it.is_negated
    })
}
