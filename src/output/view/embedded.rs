//! YAML or JSON inside a string, compared by structure where that reads better than lines do.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::entry::Entry;
use super::groups::group_by;
use crate::diff;
use crate::manifest::yaml;
use crate::output::Options;
use crate::report::Change;

/// Parts a string's path from the path inside it.
const STEP: &str = " › ";
/// One edit in at least this many list items, as in every panel of a dashboard, is said once.
const LEAST_REPEATS: usize = 5;

/// A list item's step in a path. A quoted one is a field.
static SELECTOR: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"\[[^"\]]+\]"#).expect("the pattern is valid"));

/// One entry, or one for each change in a document that the string holds.
pub fn entries(change: &Change, options: &Options) -> Vec<Entry> {
    let entry = Entry::of(change, options.context_lines);
    by_structure(change, &entry, options).unwrap_or_else(|| vec![entry])
}

/// `as_text` is the line diff that these entries would replace.
fn by_structure(change: &Change, as_text: &Entry, options: &Options) -> Option<Vec<Entry>> {
    let old = change.old.as_ref()?.as_str()?;
    let new = change.new.as_ref()?.as_str()?;
    let (language, old_document, new_document) = documents(old, new)?;
    let changes = diff::changes(&old_document, &new_document);
    let inner = |inner: &Change| {
        let entry = Entry::of(inner, options.context_lines);
        Entry {
            path: format!("{}{STEP}{}", change.path, entry.path),
            origin: change.origin,
            causes: as_text.causes.clone(),
            drift: as_text.drift.clone(),
            ..entry
        }
    };
    let mut entries: Vec<Entry> = changes.iter().map(inner).collect();

    let by_structure: usize = entries.iter().map(Entry::changed_lines).sum();
    let by_line = as_text.changed_lines();
    let is_minified = !new.trim().contains('\n');
    if entries.is_empty() || (by_structure > 2 * by_line && !is_minified) {
        return None;
    }
    if by_line > by_structure && !is_minified {
        // Some changed lines are not explained by the structure, and must not go unmentioned.
        if options.show_hidden || by_line < 2 * by_structure {
            return None;
        }
        let note = format!("also reformatted as {language}, {by_line} lines in all");
        entries.push(as_text.clone().folded(note));
    }
    Some(entries)
}

/// Returns what is left, and how many entries went.
pub fn fold_repeats(entries: Vec<Entry>) -> (Vec<Entry>, usize) {
    let in_any_item = |(position, entry): &(usize, Entry)| match entry.path.split_once(STEP) {
        Some((string, inner)) => Ok(Entry {
            path: format!("{string}{STEP}{}", SELECTOR.replace_all(inner, "[*]")),
            ..entry.clone()
        }),
        None => Err(*position),
    };
    let (mut kept, mut folded) = (Vec::new(), 0);
    for alike in group_by(entries.into_iter().enumerate(), in_any_item) {
        match in_any_item(&alike[0]) {
            Ok(general) if alike.len() >= LEAST_REPEATS && general.note.is_none() => {
                folded += alike.len() - 1;
                let note = Some(format!("in {} items", alike.len()));
                kept.push((alike[0].0, Entry { note, ..general }));
            }
            _ => kept.extend(alike),
        }
    }
    kept.sort_by_key(|(position, _)| *position);
    (kept.into_iter().map(|(_, entry)| entry).collect(), folded)
}

fn documents(old: &str, new: &str) -> Option<(&'static str, Value, Value)> {
    let json = |text: &str| serde_json::from_str(text).ok().filter(is_collection);
    if let (Some(old), Some(new)) = (json(old), json(new)) {
        return Some(("JSON", old, new));
    }
    // One line with a colon is more often a sentence, and an edited comment is no part of the structure.
    if !old.trim().contains('\n') || !comments(old).eq(comments(new)) {
        return None;
    }
    Some(("YAML", yaml_document(old)?, yaml_document(new)?))
}

fn yaml_document(text: &str) -> Option<Value> {
    let [document] = <[Value; 1]>::try_from(yaml::parse_documents(text).ok()?).ok()?;
    is_collection(&document).then_some(document)
}

fn is_collection(value: &Value) -> bool {
    value.is_object() || value.is_array()
}

fn comments(text: &str) -> impl Iterator<Item = &str> {
    text.lines()
        .filter_map(|line| Some(line.split_once('#')?.1))
}
