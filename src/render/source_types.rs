//! The types of source that Argo CD renders itself. A plugin can claim a source before any of them.

use super::located::LocatedSource;
use super::reader::Reader;
use super::reads::Reads;
use super::{Inputs, Local, Rendered, Task, directory, helm, kustomize};
use crate::argocd::Source;
use crate::error::Result;
use crate::manifest::well_known::KUSTOMIZATIONS;

pub(super) struct SourceType {
    /// Also the key of its options in a source.
    pub name: &'static str,
    has_options: fn(&Source) -> bool,
    /// Whether a file of this name gives its folder this type.
    is_marker: fn(&str) -> bool,
    /// Adds the files that a render reads, with no network and no tool.
    pub add_inputs: fn(&LocatedSource<'_>, Local<'_>, &mut Inputs) -> Result<()>,
    pub render: fn(&Task<'_>, &mut Rendered) -> Result<()>,
}

pub(super) static HELM: SourceType = SourceType {
    name: "helm",
    has_options: |source| source.helm.is_some(),
    is_marker: |name| name.ends_with("Chart.yaml"),
    add_inputs: |located, local, inputs| {
        helm::add_inputs(located, local, inputs);
        Ok(())
    },
    render: helm::render,
};

pub(super) static KUSTOMIZE: SourceType = SourceType {
    name: "kustomize",
    has_options: |source| source.kustomize.is_some(),
    is_marker: |name| KUSTOMIZATIONS.contains(&name),
    add_inputs: kustomize::add_inputs,
    render: kustomize::render,
};

pub(super) static DIRECTORY: SourceType = SourceType {
    name: "directory",
    has_options: |source| source.directory.is_some(),
    is_marker: |_| false,
    add_inputs: |located, _, inputs| directory::add_inputs(located, inputs),
    render: directory::render,
};

static ALL: [&SourceType; 3] = [&HELM, &KUSTOMIZE, &DIRECTORY];

pub fn names() -> impl Iterator<Item = &'static str> {
    ALL.iter().map(|it| it.name)
}

pub(super) fn named(name: &str) -> Option<&'static SourceType> {
    ALL.into_iter().find(|it| it.name == name)
}

/// The types that the source has a block of options for. Even an empty one fixes its type.
pub(super) fn with_options(source: &Source) -> impl Iterator<Item = &'static SourceType> {
    ALL.into_iter().filter(|it| (it.has_options)(source))
}

/// The type that the source's options or its folder's files give it.
pub(super) fn of(located: &LocatedSource<'_>, reads: &mut Reads) -> Result<&'static SourceType> {
    let is_enabled = |it: &&SourceType| located.is_enabled(&format!("{}.enable", it.name));
    if let Some(explicit) = with_options(&located.source).next() {
        return Ok(Some(explicit).filter(is_enabled).unwrap_or(&DIRECTORY));
    }
    if located.is_symlink()? {
        return Ok(&DIRECTORY);
    }
    let is_marker = |name: &str| !name.contains('/') && marked_by(name).is_some();
    let markers =
        Reader::new(located.snapshot(), reads).names_below(&located.directory, false, is_marker)?;
    let last_in_byte_order = markers
        .iter()
        .filter_map(|name| marked_by(name))
        .rfind(is_enabled);
    Ok(last_in_byte_order.unwrap_or(&DIRECTORY))
}

/// The name of the type that a folder with these files has.
pub fn of_files<'a>(names: impl DoubleEndedIterator<Item = &'a str>) -> &'static str {
    names
        .filter_map(marked_by)
        .next_back()
        .unwrap_or(&DIRECTORY)
        .name
}

fn marked_by(file_name: &str) -> Option<&'static SourceType> {
    ALL.into_iter().find(|it| (it.is_marker)(file_name))
}
