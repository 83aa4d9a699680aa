//! Recognising the same text in apps that only differ in what they are called.
//!
//! Twenty releases of one chart never change in exactly the same words: each has its own name in
//! labels and its own namespace in addresses. So a text has several spellings, with and without
//! placeholders, and goes by the one that most apps share.

use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;

use super::entry::Entry;
use super::lines::Line;

pub const APP: &str = "‹app›";
pub const NAMESPACE: &str = "‹namespace›";

/// Stands in for the lines of a checksum that apps share in all but its value.
const OWN_HASH: &str = "a hash that differs from app to app";
const SHORTEST_CHECKSUM: usize = 32;

/// The names that placeholders stand for. An empty one is not replaced.
#[derive(Clone, Copy)]
pub struct Names<'a> {
    pub app: &'a str,
    pub namespace: &'a str,
}

impl Names<'_> {
    /// The literal spelling comes first.
    pub fn spell_text(self, text: &str) -> Vec<String> {
        self.subsets().map(|names| names.replace_in(text)).collect()
    }

    pub fn spell_entry(self, entry: &Entry) -> Vec<Entry> {
        let mut spellings = vec![entry.clone()];
        // An entry can be a whole CRD, so it is only rewritten for the names that it holds.
        let parts = || entry.lines.iter().flat_map(|line| &line.parts);
        let holds =
            |name: &str| entry.path.contains(name) || parts().any(|part| part.text.contains(name));
        for names in self
            .subsets()
            .skip(1)
            .filter(|names| holds(names.app) && holds(names.namespace))
        {
            spellings.push(names.rewrite(entry));
        }
        if is_checksum(entry) {
            spellings.push(Entry {
                note: Some(OWN_HASH.to_owned()),
                lines: Vec::new().into(),
                brief: false,
                ..entry.clone()
            });
        }
        spellings
    }

    fn rewrite(self, entry: &Entry) -> Entry {
        let line = |line: &Line| Line::new(line.kind, self.replace_in(&line.text()));
        Entry {
            path: self.replace_in(&entry.path),
            lines: entry.lines.iter().map(line).collect(),
            digest: entry.digest.iter().map(|it| self.replace_in(it)).collect(),
            fields: entry.fields.iter().map(|it| self.rewrite(it)).collect(),
            ..entry.clone()
        }
    }

    fn subsets(self) -> impl Iterator<Item = Self> {
        let Self { app, namespace } = self;
        [("", ""), (app, ""), ("", namespace), (app, namespace)]
            .into_iter()
            .map(|(app, namespace)| Self { app, namespace })
    }

    fn replace_in(self, text: &str) -> String {
        // The longer name may hold the shorter one.
        let mut names = [(self.app, APP), (self.namespace, NAMESPACE)];
        names.sort_by_key(|(name, _)| std::cmp::Reverse(name.len()));
        let replace = |text: String, (name, placeholder): &(&str, &str)| {
            replace_word(&text, name, placeholder)
        };
        names.iter().fold(text.to_owned(), replace)
    }
}

pub fn replace_word(text: &str, word: &str, placeholder: &str) -> String {
    if word.is_empty() {
        return text.to_owned();
    }
    let continues = |character: char| character.is_alphanumeric() || "‹›".contains(character);
    let mut replaced = String::new();
    let mut copied = 0;
    for (start, _) in text.match_indices(word) {
        let end = start + word.len();
        if !text[..start].ends_with(continues) && !text[end..].starts_with(continues) {
            replaced.push_str(&text[copied..start]);
            replaced.push_str(placeholder);
            copied = end;
        }
    }
    replaced + &text[copied..]
}

/// Charts put a hash of their configuration in an annotation, so that pods restart with it.
fn is_checksum(entry: &Entry) -> bool {
    let is_hash = |line: &Line| {
        let text = line.text();
        let digits = text.trim_matches('"');
        digits.len() >= SHORTEST_CHECKSUM && digits.chars().all(|digit| digit.is_ascii_hexdigit())
    };
    entry.path.contains("template.metadata.annotations") && entry.lines.iter().all(is_hash)
}

/// For each `(app, spellings)`, the spelling found in most apps; the earliest of them on a tie.
pub fn most_shared<T: Eq + Hash + Clone>(texts: &[(usize, Vec<T>)]) -> Vec<T> {
    let mut apps_with: HashMap<&T, BTreeSet<usize>> = HashMap::new();
    for (app, spellings) in texts {
        for spelling in spellings {
            apps_with.entry(spelling).or_default().insert(*app);
        }
    }
    let popularity = |spelling: &&T| apps_with.get(spelling).map_or(0, BTreeSet::len);
    let best = texts
        .iter()
        .filter_map(|(_, spellings)| spellings.iter().rev().max_by_key(popularity));
    best.cloned().collect()
}

/// A placeholder is shown only where the texts behind it really differ.
pub fn plainest<'t, T: PartialEq>(shared: &'t T, literals: &[&'t T]) -> &'t T {
    match literals {
        [first, rest @ ..] if rest.iter().all(|other| other == first) => first,
        _ => shared,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_words_are_replaced() {
        let names = Names {
            app: "web",
            namespace: "web-prod",
        };
        assert_eq!(
            names.replace_in("web-db.web-prod.svc/webhook"),
            "‹app›-db.‹namespace›.svc/webhook"
        );
    }

    #[test]
    fn the_literal_text_wins_where_more_apps_have_it() {
        let spell = |index, app, text| (index, Names { app, namespace: "" }.spell_text(text));
        let texts = [
            spell(0, "web", "web:2"),
            spell(1, "api", "web:2"),
            spell(2, "db", "db:3"),
        ];
        assert_eq!(most_shared(&texts), ["web:2", "web:2", "db:3"]);
    }
}
