//! Which line of a hunk is behind a field, where only the whole hunk was undone.

use serde_json::Value;

use super::edits::{FileEdits, Place};
use crate::manifest::scalar_text;
use crate::side::{Pair, Side};

/// A hunk of more edits than this is named by its first line, if nothing tells them apart.
const MOST_NAMED: usize = 8;

/// What is known of a changed field, or of a resource that comes or goes.
pub struct Clues<'a> {
    /// As a report has it. Empty for a resource.
    pub path: &'a str,
    pub values: Pair<Option<&'a Value>>,
    /// A resource's name, and the other files that are behind it.
    pub names: Vec<&'a str>,
}

impl FileEdits {
    /// The places of those `edits` that show the field's key or values, or else of them all.
    pub fn places(&self, edits: &[usize], clues: &Clues<'_>) -> Vec<Place> {
        let mut edits = edits.to_vec();
        if edits.iter().any(|it| !self.is_remark(*it)) {
            edits.retain(|it| !self.is_remark(*it));
        }
        if let [only] = edits[..] {
            return vec![self.place_within(only, clues)];
        }
        let shown = Pair::from_fn(|side| Shown::of(clues, side));
        let score = |edit: &usize| {
            let names = |value: &str| clues.names.iter().any(|it| is_name_of(value, it));
            let lines = self.lines(*edit);
            let scores = lines.map(|(side, line)| shown[side].score(self.texts[side].entry(line)));
            let by_name = if self.values(*edit).any(names) { 3 } else { 0 };
            scores.max().unwrap_or(0).max(by_name)
        };
        let scores = Vec::from_iter(edits.iter().map(score));
        let best = scores.iter().copied().max().unwrap_or(0);
        let is_whole_file = self.texts.iter().any(|it| !it.exists);
        if best == 0 && (edits.len() > MOST_NAMED || is_whole_file) {
            let first = edits.first().map(|it| self.place(*it));
            return Vec::from_iter(first.map(|it| Place { key: None, ..it }));
        }
        // All that a new subtree holds has a part in it.
        let is_subtree = shown.iter().any(|it| it.entries.len() > 1);
        let least = if is_subtree { best.min(2) } else { best };
        let chosen = std::iter::zip(edits, scores).filter(|(_, score)| *score >= least);
        chosen
            .map(|(edit, _)| self.place_within(edit, clues))
            .collect()
    }

    /// A manifest that moves to another file is one edit, in which a field has its own line.
    fn place_within(&self, edit: usize, clues: &Clues<'_>) -> Place {
        let place = self.place(edit);
        if place.key.is_some() || clues.path.is_empty() || !self.is_yaml() {
            return place;
        }
        let has_path = |it: &(Side, usize)| self.texts[it.0].outline.key(it.1) == clues.path;
        self.lines(edit)
            .find(has_path)
            .map_or(place, |(_, line)| Place {
                line: line + 1,
                key: Some(clues.path.to_owned()),
            })
    }
}

/// Whether `value` is the name, or a path that ends as it does, or its folder.
fn is_name_of(value: &str, name: &str) -> bool {
    let value = value.trim_start_matches(['.', '/']).trim_end_matches('/');
    format!("/{name}/").contains(&format!("/{value}/"))
}

/// The keys and scalars that one side of a field has.
struct Shown {
    entries: Vec<(String, String)>,
    /// Those of the other side.
    others: Vec<(String, String)>,
}

impl Shown {
    fn of(clues: &Clues<'_>, side: Side) -> Self {
        let key = clues.path.rsplit(['.', '[']).next().unwrap_or_default();
        let entries = |side: Side| {
            let mut found = Vec::new();
            clues.values[side]
                .into_iter()
                .for_each(|value| collect(key, value, &mut found));
            found
        };
        Self {
            entries: entries(side),
            others: entries(side.other()),
        }
    }

    fn score(&self, (key, value): (Option<&str>, &str)) -> u8 {
        let is_new = || !self.others.iter().any(|(_, other)| other.contains(value));
        let score = |(name, text): &(String, String)| match (Some(&**name) == key, text == value) {
            (true, true) => 4,
            (false, true) => 3,
            _ if value.len() > 1 && text.contains(value) && is_new() => 2,
            (true, false) => 1,
            (false, false) => 0,
        };
        self.entries.iter().map(score).max().unwrap_or(0)
    }
}

fn collect(key: &str, value: &Value, found: &mut Vec<(String, String)>) {
    match value {
        Value::Object(fields) => fields.iter().for_each(|(key, it)| collect(key, it, found)),
        Value::Array(items) => items.iter().for_each(|it| collect(key, it, found)),
        scalar => found.push((key.to_owned(), scalar_text(scalar))),
    }
}
