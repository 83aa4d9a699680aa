//! The text of one file or of one run of a tool, and what shaped it.

use std::sync::Arc;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::documents::{self, Document};
use crate::cache::Key;
use crate::error::{Error, Result};
use crate::manifest::{Resource, resources_in};

#[derive(Debug)]
pub struct Output {
    documents: Vec<Arc<str>>,
    pub traits: Traits,
    pub(super) digest: Key,
}

/// What the templates behind an output call.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Traits {
    /// The first file that calls `lookup`.
    pub lookup: Option<String>,
    pub may_vary: bool,
    pub reads_clock: bool,
    /// When an output that read the clock was finished.
    pub made_at: Option<SystemTime>,
    pub uses_capabilities: bool,
    /// Present where the built-in Helm has stood in for chance and the clock.
    pub stand_ins: Option<StandIns>,
    /// How a chart's schema would make helm read a local file. It matters only before a run.
    #[serde(skip)]
    pub unsafe_schema: Option<String>,
    /// Whether a chart's schema may make helm download another. This too matters only before a run.
    #[serde(skip)]
    pub has_remote_schema: bool,
}

/// Digests of the calls that stand-ins answered.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StandIns {
    pub draws: u64,
    pub generated_from: u64,
}

impl Traits {
    pub fn check_schemas(&self) -> Result<()> {
        self.unsafe_schema.as_ref().map_or(Ok(()), |problem| {
            Err(Error::new(problem).with_hint(
                "keep the schema in one valid JSON file, or set helm.skipSchemaValidation",
            ))
        })
    }

    pub fn merge(&mut self, other: Self) {
        self.lookup = self.lookup.take().or(other.lookup);
        self.unsafe_schema = self.unsafe_schema.take().or(other.unsafe_schema);
        self.has_remote_schema |= other.has_remote_schema;
        self.may_vary |= other.may_vary;
        self.reads_clock |= other.reads_clock;
        self.uses_capabilities |= other.uses_capabilities;
    }
}

impl Output {
    pub fn new(text: String, traits: Traits) -> Self {
        Self::from_pieces([text.as_str()].into_iter(), traits)
    }

    /// Each piece ends where a document does.
    pub fn from_pieces<'a>(pieces: impl Iterator<Item = &'a str>, traits: Traits) -> Self {
        Self::of(
            pieces.flat_map(documents::split).map(documents::intern),
            traits,
        )
    }

    pub fn of(documents: impl Iterator<Item = Arc<Document>>, traits: Traits) -> Self {
        let mut digest = Key::builder("output");
        let hold = |document: Arc<Document>| {
            digest.add(document.digest());
            Arc::clone(&document.text)
        };
        Self {
            documents: documents.map(hold).collect(),
            traits,
            digest: digest.finish(),
        }
    }

    /// The text, in pieces.
    pub fn documents(&self) -> impl Iterator<Item = &str> {
        self.documents.iter().map(|document| &**document)
    }

    /// The same pieces, with what is known of each.
    pub fn interned(&self) -> impl Iterator<Item = Arc<Document>> {
        self.documents.iter().map(documents::holding)
    }

    /// Searches the unparsed text.
    pub fn mentions(&self, word: &str) -> bool {
        self.documents
            .iter()
            .any(|it| documents::mentions(it, word))
    }

    pub fn text(&self) -> String {
        self.documents.concat()
    }

    pub fn size(&self) -> usize {
        self.documents().map(str::len).sum()
    }

    /// The resources, shared with every output that has the same documents. Gives nothing where the
    /// stream must be read as a whole, if only to say what is wrong with it.
    pub(super) fn shared_resources(&self) -> Option<Vec<Resource>> {
        let (mut resources, mut expansion) = (Vec::new(), 0);
        for document in self.interned() {
            let parsed = document.stands_alone().then(|| document.parse())?.ok()?;
            expansion += parsed.expansion;
            let root = parsed.root;
            let is_plain = !root.kind().is_empty() && !root.version().contains('/');
            match root.value() {
                _ if expansion > documents::MAX_EXPANSION => return None,
                value if value.is_null() => {}
                value if is_plain && value.get("items").is_none() => resources.push(root),
                value => resources.extend(resources_in(value.clone()).ok()?),
            }
        }
        Some(resources)
    }

    pub fn from_stdout(stdout: Vec<u8>, traits: Traits) -> Result<Self> {
        let text = String::from_utf8(stdout).map_err(|_| {
            Error::new("the output is not valid UTF-8")
                .with_hint("encode binary files, for example with b64enc")
        })?;
        Ok(Self::new(text, traits))
    }
}
