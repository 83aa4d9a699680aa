//! The masks themselves. Under one name, equal values get equal masks and different values get
//! different ones, so masked objects differ exactly where the real ones do.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;
use serde_json::{Value, json};

/// No mask is valid base64, so a masked Secret cannot be applied by mistake.
pub const MASK: &str = "***";

/// Whether `new` is `old` but for masks that say `changed`.
pub fn differs_only_in_masks(old: &str, new: &str) -> bool {
    static REMARKED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\*\*\* \((changed|(changed, )?\d+)\)").expect("the pattern is valid")
    });
    new.contains("*** (changed")
        && REMARKED.replace_all(old, MASK) == REMARKED.replace_all(new, MASK)
}

/// A part of a text that is to be masked.
pub struct Span {
    pub range: Range<usize>,
    /// What it is the value of.
    pub name: String,
    /// In YAML, a mask without quotes would be an alias.
    pub needs_quotes: bool,
}

impl Span {
    pub fn new(range: Range<usize>, name: &str) -> Self {
        Self {
            range,
            name: name.to_owned(),
            needs_quotes: false,
        }
    }

    pub fn quoted(mut self) -> Self {
        self.needs_quotes = true;
        self
    }
}

/// Whether no letter or digit runs on from either end of the range.
pub fn is_whole_word(text: &str, range: &Range<usize>) -> bool {
    let joins = |at: usize| {
        text[..at].ends_with(char::is_alphanumeric) && text[at..].starts_with(char::is_alphanumeric)
    };
    let follows_escape = text[..range.start].ends_with("\\n");
    (follows_escape || !joins(range.start)) && !joins(range.end)
}

/// Adds a span wherever `value` stands as a word, unless one of `spans` already holds it.
pub fn add_unless_covered(text: &str, name: &str, value: &str, spans: &mut Vec<Span>) {
    if spans
        .iter()
        .any(|it| text[it.range.clone()].contains(value))
    {
        return;
    }
    let places = text
        .match_indices(value)
        .map(|(at, _)| at..at + value.len());
    for place in places.filter(|place| is_whole_word(text, place)) {
        let (before, after) = (&text[..place.start], &text[place.end..]);
        let is_scalar = (before.ends_with(": ") || before.ends_with("- "))
            && (after.is_empty() || after.starts_with(['\r', '\n', ',', '}']));
        spans.push(Span {
            needs_quotes: is_scalar,
            ..Span::new(place, name)
        });
    }
}

/// Puts what `mask` gives in place of each span. Spans that overlap count as one.
pub fn replace_spans(
    text: &str,
    mut spans: Vec<Span>,
    mut mask: impl FnMut(&str, Value) -> String,
) -> String {
    spans.sort_by_key(|span| (span.range.start, !span.needs_quotes));
    spans.dedup_by(|later, earlier| {
        let overlaps = later.range.start < earlier.range.end;
        if overlaps {
            earlier.range.end = earlier.range.end.max(later.range.end);
        }
        overlaps
    });
    let (mut result, mut done) = (String::new(), 0);
    for span in spans {
        result += &text[done..span.range.start];
        done = span.range.end;
        let (open, close) = match span.needs_quotes {
            true if result.ends_with(':') => (" '", "'"),
            true => ("'", "'"),
            false => ("", ""),
        };
        // What is added around a mask must not make two different texts equal.
        let mask = mask(&span.name, json!([open, &text[span.range]]));
        result.extend([open, &mask, close]);
    }
    result + &text[done..]
}

/// The masks handed out so far.
#[derive(Default)]
pub struct Masks {
    by_name: HashMap<String, Numbering>,
}

#[derive(Default)]
struct Numbering {
    by_value: HashMap<Value, String>,
    /// How many of the values the old side had.
    old_values: usize,
}

impl Masks {
    pub fn get(&mut self, name: &str, value: Value) -> String {
        let masks = self.by_name.entry(name.to_owned()).or_default();
        let number = masks.by_value.len() - masks.old_values + 1;
        let mask = match (masks.old_values, number) {
            (0, 1) => MASK.to_owned(),
            (0, _) => format!("{MASK} ({number})"),
            (_, 1) => format!("{MASK} (changed)"),
            (_, _) => format!("{MASK} (changed, {number})"),
        };
        masks.by_value.entry(value).or_insert(mask).clone()
    }

    pub fn start_new_side(&mut self) {
        for masks in self.by_name.values_mut() {
            masks.old_values = masks.by_value.len();
        }
    }
}
