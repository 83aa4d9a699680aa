//! Holds a document once, as text and parsed, however many apps and sides render it.

use std::mem;
use std::sync::{Arc, LazyLock, Mutex, OnceLock};

use foldhash::HashMap;
use serde_json::Value;

use crate::cache::Key;
use crate::error::Result;
use crate::manifest::{Resource, yaml};
use crate::once::{OnceMap, lock};

const SEPARATOR: &str = "---\n";
/// A document that nobody has asked for while this much other text came by is forgotten.
const GENERATION_BYTES: usize = 12 << 20;
/// What the aliases of one stream may add before it is read as a whole, which enforces their limit.
pub const MAX_EXPANSION: usize = 16 << 20;
/// From this size on, it pays to remember what was found in a document, and to cache it by itself.
pub const LARGE: usize = 32 << 10;

static RECENT: LazyLock<Mutex<Recent>> = LazyLock::new(Mutex::default);

/// The text from one separator line up to the next.
pub struct Document {
    pub text: Arc<str>,
    digest: OnceLock<Key>,
    is_whole: OnceLock<bool>,
    mentions: OnceMap<String, bool>,
    parsed: OnceLock<Result<Parsed>>,
}

#[derive(Clone)]
pub struct Parsed {
    /// Any value, null for an empty document.
    pub root: Resource,
    /// Roughly the memory that aliases have added.
    pub expansion: usize,
}

#[derive(Default)]
struct Recent {
    young: HashMap<Arc<str>, Arc<Document>>,
    old: HashMap<Arc<str>, Arc<Document>>,
    /// The young ones, by the address of their text.
    by_address: HashMap<usize, Arc<Document>>,
    young_bytes: usize,
}

/// Cuts before each line that is only a separator.
pub fn split(mut text: &str) -> impl Iterator<Item = &str> {
    let finder = memchr::memmem::Finder::new(b"\n---\n");
    std::iter::from_fn(move || {
        let end = finder.find(text.as_bytes()).map_or(text.len(), |at| at + 1);
        let (document, rest) = text.split_at(end);
        text = rest;
        (end > 0).then_some(document)
    })
}

pub fn intern(text: &str) -> Arc<Document> {
    find_or_add(text, || text.into())
}

/// As [`intern`] for the text of a document, which is mostly found without being read.
pub fn holding(text: &Arc<str>) -> Arc<Document> {
    let known = lock(&RECENT).by_address.get(&text.as_ptr().addr()).cloned();
    known.unwrap_or_else(|| find_or_add(text, || Arc::clone(text)))
}

/// Whether the text of a document has this word in it.
pub fn mentions(text: &Arc<str>, word: &str) -> bool {
    let search = || memchr::memmem::find(text.as_bytes(), word.as_bytes()).is_some();
    match text.len() < LARGE {
        true => search(),
        false => holding(text)
            .mentions
            .get_or_compute(word.to_owned(), search),
    }
}

fn find_or_add(text: &str, own: impl FnOnce() -> Arc<str>) -> Arc<Document> {
    let mut recent = lock(&RECENT);
    if let Some(document) = recent.young.get(text) {
        return Arc::clone(document);
    }
    let document = recent.old.remove(text).unwrap_or_else(|| {
        Arc::new(Document {
            text: own(),
            digest: OnceLock::new(),
            is_whole: OnceLock::new(),
            mentions: OnceMap::default(),
            parsed: OnceLock::new(),
        })
    });
    recent.young_bytes += text.len() + size_of::<Document>();
    let (text, address) = (Arc::clone(&document.text), document.text.as_ptr().addr());
    recent.young.insert(text, Arc::clone(&document));
    recent.by_address.insert(address, Arc::clone(&document));
    if recent.young_bytes > GENERATION_BYTES {
        recent.young_bytes = 0;
        recent.by_address.clear();
        let young = mem::take(&mut recent.young);
        let forgotten = mem::replace(&mut recent.old, young);
        // Freeing takes long, and others need not wait for it.
        drop((recent, forgotten));
    }
    document
}

impl Document {
    pub fn digest(&self) -> Key {
        *self
            .digest
            .get_or_init(|| Key::builder("document").add(&*self.text).finish())
    }

    /// Whether Kubernetes reads it as exactly one YAML document, wherever it stands in a stream.
    pub fn stands_alone(&self) -> bool {
        let text = &*self.text;
        let starts_plainly =
            !text.starts_with("---") && !text.trim_start().starts_with(['{', '\u{feff}']);
        let is_whole = || memchr::memmem::find(text.as_bytes(), b"\n---").is_none();
        (text.starts_with(SEPARATOR) || starts_plainly) && *self.is_whole.get_or_init(is_whole)
    }

    pub fn parse(&self) -> Result<Parsed> {
        let parse = || {
            let body = self.text.strip_prefix(SEPARATOR).unwrap_or(&self.text);
            let value = match body.ends_with('\n') {
                true => yaml::parse_first(body)?,
                false => yaml::parse_first(&format!("{body}\n"))?,
            };
            Ok(Parsed {
                expansion: size(&value).saturating_sub(NODE_BYTES * body.len()),
                root: Resource::new(value),
            })
        };
        self.parsed.get_or_init(parse).clone()
    }
}

const NODE_BYTES: usize = size_of::<Value>();

fn size(value: &Value) -> usize {
    NODE_BYTES
        + match value {
            Value::String(text) => text.len(),
            Value::Array(items) => items.iter().map(size).sum(),
            Value::Object(fields) => fields
                .iter()
                .map(|(key, item)| key.len() + size(item))
                .sum(),
            _ => 0,
        }
}
