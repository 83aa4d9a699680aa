//! Finds given values in any text, however a program has spelled them, and masks them.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind};
use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use regex::Regex;
use serde_json::Value;

use super::masks::{self, Masks, Span};
use super::shapes::{self, pattern};
use super::{credentials, embedded};
use crate::report::{Change, Shared};

/// The automaton holds only this much of each spelling, so that long values keep it small.
const INDEXED: usize = 16;
/// Shorter values turn up by chance inside other words.
const SHORTEST_WITHIN_WORDS: usize = 8;
const SHORTEST_IN_BASE64: usize = 6;
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'~');

/// Bytes as Go prints them: `[104 117 110 116]` or `[]byte{0x68, 0x75, 0x6e, 0x74}`.
static BYTES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"\[(?:[12]?\d?\d ){3,}[12]?\d?\d\]|\{(?:0x[[:xdigit:]]{1,2}, ){3,}0x[[:xdigit:]]{1,2}\}",
    )
});

#[derive(Clone, Copy, PartialEq, Eq)]
enum Extent {
    Exact,
    WholeWord,
    /// The match is a part of some base64, all of which is masked.
    Base64,
}

pub struct Scrubber {
    spellings: Vec<(String, Extent)>,
    starts: AhoCorasick,
    pub(super) masks: Masks,
    /// The comparisons that apps share, before and after masking. Holding the former keeps their
    /// addresses from being used again.
    pub(super) shared: BTreeMap<[Option<usize>; 3], [Sides; 2]>,
}

type Sides = (
    Option<Shared<Value>>,
    Option<Shared<Value>>,
    Shared<Vec<Change>>,
);

impl Scrubber {
    pub(super) fn new<'a>(values: impl IntoIterator<Item = &'a str>) -> Self {
        let spellings: BTreeMap<_, _> = values.into_iter().flat_map(spellings).collect();
        let starts = spellings
            .keys()
            .map(|text| &text.as_bytes()[..text.len().min(INDEXED)]);
        let starts = AhoCorasick::builder()
            .kind(Some(AhoCorasickKind::NoncontiguousNFA))
            .build(starts)
            .expect("short patterns that fit in memory fit in the automaton");
        Self {
            spellings: spellings.into_iter().collect(),
            starts,
            masks: Masks::default(),
            shared: BTreeMap::new(),
        }
    }

    /// For what a program or the engine wrote, which may quote whole Secrets too.
    pub(super) fn message(&self, text: &str, mask: &str) -> String {
        let mut spans = embedded::spans(text);
        spans.extend(credentials::spans(text));
        spans.extend(BYTES.find_iter(text).map(|it| Span::new(it.range(), "")));
        spans.extend(self.find(text).into_iter().map(|it| Span::new(it, "")));
        masks::replace_spans(text, spans, |_, _| mask.to_owned())
    }

    /// For a part of an object. As everywhere, different values get different masks.
    pub(super) fn value(&mut self, name: &str, value: &mut Value) {
        if self.spellings.is_empty() {
            return;
        }
        match value {
            Value::Object(fields) => {
                let keys = fields
                    .keys()
                    .filter_map(|key| Some((key.clone(), self.text("", key)?)));
                let renamed: Vec<_> = keys.collect();
                fields.iter_mut().for_each(|(key, it)| self.value(key, it));
                for (key, masked) in renamed {
                    let field = fields.remove(&key).unwrap_or_default();
                    fields.insert(masked, field);
                }
            }
            Value::Array(items) => items.iter_mut().for_each(|item| self.value(name, item)),
            Value::String(text) => {
                if let Some(masked) = self.text(name, text) {
                    *text = masked;
                }
            }
            Value::Number(number) => {
                if !self.find(&number.to_string()).is_empty() {
                    *value = self.masks.get(name, value.take()).into();
                }
            }
            Value::Null | Value::Bool(_) => {}
        }
    }

    /// Gives nothing for a text that holds no known value.
    pub(super) fn text(&mut self, name: &str, text: &str) -> Option<String> {
        let found = self.find(text).into_iter();
        let spans: Vec<_> = found.map(|range| Span::new(range, name)).collect();
        let mask = |name: &str, value| self.masks.get(name, value);
        (!spans.is_empty()).then(|| masks::replace_spans(text, spans, mask))
    }

    fn find(&self, text: &str) -> Vec<Range<usize>> {
        let mut ranges: Vec<Range<usize>> = Vec::new();
        for found in self.starts.find_overlapping_iter(text) {
            let (spelling, extent) = &self.spellings[found.pattern()];
            let range = found.start()..found.start() + spelling.len();
            let is_known = |last: &Range<usize>| last.start <= range.start && range.end <= last.end;
            if ranges.last().is_some_and(is_known) || text.get(range.clone()) != Some(spelling) {
                continue;
            }
            match extent {
                Extent::WholeWord if !masks::is_whole_word(text, &range) => {}
                Extent::Exact | Extent::WholeWord => ranges.push(range),
                Extent::Base64 => ranges.push(base64_around(text, range)),
            }
        }
        // A line break may fall inside the value, and base64 may hold more base64.
        if ranges.is_empty()
            && text.len() > SHORTEST_WITHIN_WORDS
            && shapes::decoded(text).is_some_and(|inner| !self.find(&inner).is_empty())
        {
            ranges.push(0..text.len());
        }
        ranges
    }
}

fn spellings(value: &str) -> Vec<(String, Extent)> {
    let extent = match value.len() < SHORTEST_WITHIN_WORDS {
        true => Extent::WholeWord,
        false => Extent::Exact,
    };
    let quoted = Value::from(value).to_string();
    let in_json = &quoted[1..quoted.len() - 1];
    let in_go_json = in_json
        .replace('&', "\\u0026")
        .replace('<', "\\u003c")
        .replace('>', "\\u003e");
    let in_url = utf8_percent_encode(value, RESERVED).to_string();
    let plain = [
        value.to_owned(),
        in_json.to_owned(),
        in_go_json,
        value.replace('\'', "''"),
        in_url.replace("%20", "+"),
        in_url,
    ];
    let mut spellings = Vec::from(plain.map(|text| (text, extent)));
    if value.len() >= SHORTEST_IN_BASE64 {
        // There are three, by where in the encoded whole the value starts.
        for skipped in 0..3 {
            let bytes = &value.as_bytes()[skipped..];
            let mut encoded = STANDARD_NO_PAD.encode(bytes);
            encoded.truncate(bytes.len() * 4 / 3);
            let url_safe = encoded.replace('+', "-").replace('/', "_");
            spellings.extend([encoded, url_safe].map(|text| (text, Extent::Base64)));
        }
    }
    spellings
}

fn base64_around(text: &str, range: Range<usize>) -> Range<usize> {
    let is_digit = |c: char| c.is_ascii_alphanumeric() || c == '+' || c == '/';
    let after = text[range.end..].trim_start_matches(is_digit);
    let start = text[..range.start].trim_end_matches(is_digit).len();
    start..text.len() - after.trim_start_matches('=').len()
}
