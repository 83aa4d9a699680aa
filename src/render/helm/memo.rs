//! What apps that share a chart share.

use std::sync::{Arc, OnceLock};

use super::chart::Chart;
use super::dependencies::BuiltChart;
use crate::cache::Key;
use crate::error::Result;
use crate::git::ContentId;
use crate::helm::{self, Loader, Version};
use crate::once::OnceMap;
use crate::template::Keys;

#[derive(Default)]
pub struct Memo {
    /// By snapshot and folder.
    pub(super) charts: Arc<OnceMap<(ContentId, String), Arc<Chart>>>,
    /// On disk, for the real helm.
    pub(super) built: OnceMap<Key, Result<Arc<BuiltChart>>>,
    pub(super) packaged: OnceMap<Key, Result<Arc<[u8]>>>,
    /// The version that the built-in Helm is to behave as.
    pub(super) wanted: OnceLock<String>,
    pub(super) loaders: OnceMap<Version, Arc<Loader>>,
    pub(super) loaded: OnceMap<(Version, Key), Result<Arc<helm::Chart>>>,
    pub(super) keys: OnceMap<Key, Option<Arc<Keys>>>,
    /// Value files, by their content.
    pub(super) values: OnceMap<Arc<[u8]>, Arc<serde_json::Value>>,
}

impl Memo {
    /// The rest depends on settings and credentials.
    pub fn with_same_charts(&self) -> Self {
        Self {
            charts: Arc::clone(&self.charts),
            ..Self::default()
        }
    }
}
