//! What a tree's `.gitattributes` files ask of a checkout on Linux with git's default settings.

use std::path::Path;

use gix::attrs::search::{MetadataCollection, Outcome};
use gix::attrs::{Search, StateRef};
use gix::bstr::ByteSlice;
use gix::filter::plumbing::encoding::Encoding;
use gix::filter::plumbing::eol::AttributesDigest;
use gix::glob::pattern::Case;

use super::entry::Entry;
use super::snapshot::Snapshot;
use super::stand_in::{Conversion, StandIn};
use super::{names, paths};
use crate::error::Result;

const NAMES: [&str; 6] = [
    "ident",
    "text",
    "crlf",
    "eol",
    "working-tree-encoding",
    "filter",
];
/// A file with none of these words changes nothing, as the usual `* text=auto` does not.
const SIGNS: [&str; 4] = ["crlf", "ident", "working-tree-encoding", "filter"];

/// A file that is not checked out as it is committed.
pub struct Attributed {
    pub path: String,
    pub entry: Entry,
    pub conversion: Conversion,
    pub filter: Option<String>,
}

impl Snapshot {
    pub(super) fn attributed_files(&self) -> Result<Vec<Attributed>> {
        let files = self.attribute_files()?;
        let mut folders = Vec::new();
        for (path, text) in &files {
            let is_covered = folders.iter().any(|dir: &&str| paths::is_within(path, dir));
            if !is_covered && SIGNS.iter().any(|sign| text.contains_str(sign)) {
                folders.push(paths::parent(path));
            }
        }
        if folders.is_empty() {
            return Ok(Vec::new());
        }
        let mut rules = Rules::new(&files)?;
        let mut found = Vec::new();
        for folder in folders {
            let below = self.descendants(folder)?.into_iter();
            let files = below.filter(|(_, entry)| entry.is_file());
            found.extend(files.filter_map(|(path, entry)| rules.apply_to(path, entry)));
        }
        Ok(found)
    }

    /// Each with its text, outer ones first.
    fn attribute_files(&self) -> Result<Vec<(String, Vec<u8>)>> {
        let mut files = Vec::new();
        for path in &self.inventory()?.attribute_files {
            files.extend(self.entry(path)?.map(|entry| (path.clone(), entry)));
        }
        files.sort_by_key(|(path, _)| path.matches('/').count());
        self.prefetch(&files)?;
        let read = |(path, entry): (String, Entry)| {
            let text = match self.store.stand_in(entry.object()) {
                Some(StandIn::Unreadable(known, _)) => {
                    known.map_or(Ok(Vec::new()), |blob| self.blob(&path, blob))
                }
                _ => self.content(&path, entry),
            };
            Ok((path, text?))
        };
        files.into_iter().map(read).collect()
    }
}

struct Rules {
    search: Search,
    outcome: Outcome,
}

impl Rules {
    fn new(files: &[(String, Vec<u8>)]) -> Result<Self> {
        let mut known = MetadataCollection::default();
        let mut search = Search::new_globals(None::<&Path>, &mut Vec::new(), &mut known)?;
        for (path, text) in files {
            let (root, allows_macros) = (Some(Path::new("")), !path.contains('/'));
            search.add_patterns_buffer(
                text,
                names::to_path(path),
                root,
                &mut known,
                allows_macros,
            )?;
        }
        let mut outcome = Outcome::default();
        outcome.initialize_with_selection(&known, NAMES);
        Ok(Self { search, outcome })
    }

    fn apply_to(&mut self, path: String, entry: Entry) -> Option<Attributed> {
        let Self { search, outcome } = self;
        outcome.reset();
        let bytes = names::to_bytes(&path);
        search.pattern_matching_relative_path(
            bytes.as_bstr(),
            Case::Sensitive,
            Some(false),
            outcome,
        );
        let states: Vec<_> = outcome
            .iter_selected()
            .map(|it| it.assignment.state)
            .collect();
        let [ident, text, crlf, eol, encoding, filter] = states[..] else {
            return None;
        };
        let text = if text.is_unspecified() { crlf } else { text };
        let line_endings = match (value(eol).as_deref(), value(text).as_deref()) {
            (Some("crlf"), Some("auto")) => Some(AttributesDigest::TextAutoCrlf),
            (Some("crlf"), _) if !text.is_unset() => Some(AttributesDigest::TextCrlf),
            _ => None,
        };
        let encoding = value(encoding).and_then(|name| Encoding::for_label(name.as_bytes()));
        let conversion = Conversion {
            ident: ident.is_set(),
            line_endings,
            encoding: encoding.filter(|encoding| *encoding != Encoding::Utf8),
        };
        let filter = value(filter);
        (conversion != Conversion::default() || filter.is_some()).then_some(Attributed {
            path,
            entry,
            conversion,
            filter,
        })
    }
}

pub fn value(state: StateRef<'_>) -> Option<String> {
    match state {
        StateRef::Value(value) => Some(value.as_bstr().to_string()),
        _ => None,
    }
}
