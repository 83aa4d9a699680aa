//! What the renderers of one run have in common, whatever their settings and credentials.

use std::sync::Arc;

use super::store::Outputs;
use super::{helm, jsonnet, kustomize};

/// Its clones share it, as the environments of one run do.
#[derive(Clone, Default)]
pub struct SharedRenders {
    pub(super) outputs: Outputs,
    /// These hold only what follows from the content of files.
    pub(super) helm: Arc<helm::Memo>,
    pub(super) kustomize: Arc<kustomize::Memo>,
    pub(super) jsonnet: Arc<jsonnet::Memo>,
}
