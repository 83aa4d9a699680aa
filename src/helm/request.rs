//! What a render is asked for, and the little that it needs from its caller.

use std::sync::Arc;

use super::parameters::Parameter;
use crate::error::{Error, Result};
use crate::manifest::Resource;
use crate::manifest::names::is_object_name;
use crate::template::Chance;

const MAX_RELEASE_NAME: usize = 53;

/// The arguments of `helm template`.
#[derive(Clone)]
pub struct Request<'a> {
    pub release: &'a str,
    /// Empty for `default`.
    pub namespace: &'a str,
    pub kube_version: Option<&'a str>,
    pub api_versions: &'a [String],
    /// Each with what errors call it. A later one wins.
    pub value_files: Vec<(&'a str, &'a [u8])>,
    /// In the order in which helm applies them: `--set`, `--set-string`, `--set-file`.
    pub parameters: Vec<Parameter<'a>>,
    pub include_crds: bool,
    pub skip_tests: bool,
    pub skip_schema_validation: bool,
    pub chance: Chance,
}

pub trait Outside {
    /// Gets a schema that another refers to.
    fn download(&self, url: &str) -> Result<Arc<[u8]>>;

    /// Parses one document of the output, which the caller will want parsed too. It starts with a
    /// separator line, and what follows that may start with another.
    fn parse(&self, document: &str) -> Result<Resource>;
}

impl Request<'_> {
    pub(super) fn check_release_name(&self) -> Result<()> {
        if self.release.len() <= MAX_RELEASE_NAME && is_object_name(self.release) {
            return Ok(());
        }
        Err(
            Error::new(format!("invalid release name {:?}", self.release)).with_hint(format!(
                "set helm.releaseName to at most {MAX_RELEASE_NAME} small letters, digits, - and ."
            )),
        )
    }
}
