//! Edits to the copy of a kustomization that kustomize is about to read.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::error::Result;
use crate::manifest::well_known::KUSTOMIZATIONS;
use crate::manifest::{decode_text, yaml};

/// Kustomize too converts the file to JSON first, so nothing is lost.
pub fn rewrite(file: &Path, edit: impl FnOnce(&mut Value) -> Result<()>) -> Result<()> {
    let mut kustomization = yaml::parse_first(&decode_text(&fs::read(file)?)?)?;
    edit(&mut kustomization)?;
    Ok(fs::write(file, yaml::to_string(&kustomization))?)
}

/// Rewrites a folder's kustomization. Where there is none, kustomize will say so.
pub fn rewrite_in(directory: &Path, edit: impl FnOnce(&mut Value) -> Result<()>) -> Result<()> {
    let mut files = KUSTOMIZATIONS.iter().map(|name| directory.join(name));
    let file = files.find(|file| file.exists());
    file.map_or(Ok(()), |file| rewrite(&file, edit))
}
