//! What OpenAPI v3 schemas say about merging, pruning, defaulting and valid values.
//!
//! They come from a cluster, from a CRD's manifest, or from `built_in.json`. That file is an
//! excerpt of a real API server's documents, which `tests/cli/sync/schemas.rs` checks and rewrites.
//! `scripts/` has what writes the other two: Argo CD's kinds, and what later releases add.

mod node;
mod types;

use std::sync::LazyLock;

use foldhash::HashMap;
use serde::Deserialize;
use serde_json::Value;

use crate::argocd::lifecycle::Release;
use crate::error::Result;
use node::{GroupVersionKind, Node};
pub use types::Type;

/// The Kubernetes whose schemas are built in.
pub const BUILT_IN_RELEASE: Release = Release(34);

/// The types of some kinds.
#[derive(Debug, Default)]
pub struct Schemas {
    schemas: HashMap<String, Node>,
    /// By API version and kind.
    names_by_kind: HashMap<(String, String), String>,
    coverage: Coverage,
}

/// Whether the destination can have fields that the schemas lack.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Coverage {
    Exhaustive,
    /// They are ours, and a later release may have more.
    OneRelease,
    #[default]
    Open,
}

impl Schemas {
    /// One of a cluster's OpenAPI v3 documents.
    pub fn parse(document: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Document {
            components: Components,
        }
        #[derive(Deserialize)]
        struct Components {
            #[serde(default)]
            schemas: HashMap<String, Node>,
        }
        let document: Document = serde_json::from_slice(document)?;
        Ok(Self::new(document.components.schemas, Coverage::Exhaustive))
    }

    /// Kubernetes' common kinds. A newer cluster may have more fields.
    pub fn built_in() -> &'static Self {
        static BUILT_IN: LazyLock<Schemas> = LazyLock::new(|| {
            let types = serde_json::from_str(include_str!("built_in.json"));
            Schemas::new(
                types.expect("a test parses this file"),
                Coverage::OneRelease,
            )
        });
        &BUILT_IN
    }

    /// Application, ApplicationSet and AppProject. A newer Argo CD may have more fields.
    pub fn of_argocd() -> &'static Self {
        static ARGOCD: LazyLock<Schemas> = LazyLock::new(|| {
            let types = serde_json::from_str(include_str!("argocd.json"));
            Schemas::new(
                types.expect("a test parses this file"),
                Coverage::OneRelease,
            )
        });
        &ARGOCD
    }

    /// The versions that a CustomResourceDefinition describes.
    pub fn of_definition(definition: &Value) -> Self {
        let spec = &definition["spec"];
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let versions = spec["versions"].as_array().into_iter().flatten();
        let types = versions.filter_map(|version| {
            let mut node = Node::deserialize(&version["schema"]["openAPIV3Schema"]).ok()?;
            node.kinds = vec![GroupVersionKind {
                group: text(&spec["group"]),
                version: text(&version["name"]),
                kind: text(&spec["names"]["kind"]),
            }];
            Some((node.kinds[0].custom_name(), node))
        });
        let coverage = match spec["preserveUnknownFields"] == true {
            true => Coverage::Open,
            false => Coverage::Exhaustive,
        };
        Self::new(types.collect(), coverage)
    }

    fn new(schemas: HashMap<String, Node>, coverage: Coverage) -> Self {
        let mut names_by_kind = HashMap::default();
        for (name, node) in &schemas {
            for GroupVersionKind {
                group,
                version,
                kind,
            } in &node.kinds
            {
                let api_version = format!("{group}/{version}")
                    .trim_start_matches('/')
                    .to_owned();
                names_by_kind.insert((api_version, kind.clone()), name.clone());
            }
        }
        Self {
            schemas,
            names_by_kind,
            coverage,
        }
    }

    pub fn kind(&self, api_version: &str, kind: &str) -> Option<Type<'_>> {
        let name = self
            .names_by_kind
            .get(&(api_version.to_owned(), kind.to_owned()))?;
        Some(self.named(name))
    }

    /// A type by its full name, such as `io.k8s.api.core.v1.PodSpec`.
    pub fn named(&self, name: &str) -> Type<'_> {
        match self.schemas.get_key_value(name) {
            Some((name, node)) => Type::named(self, name, node),
            None => Type::unknown(),
        }
    }
}
