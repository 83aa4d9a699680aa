//! Plain directories of YAML, JSON and Jsonnet files.

use std::sync::Arc;

use super::located::LocatedSource;
use super::reader::Reader;
use super::reads::Reads;
use super::rendered::{Output, Syntax, Traits};
use super::{Inputs, Rendered, Task, jsonnet, paths};
use crate::argocd::glob::Glob;
use crate::error::{Error, Result};
use crate::manifest::decode_lossy;
use crate::sync::quantity;

const SKIP_MARKER: &str = "+argocd:skip-file-rendering";
const SIZE_PARAMETER: &str = "reposerver.max.combined.directory.manifests.size";
const DEFAULT_SIZE_LIMIT: u64 = 10_000_000;

pub fn add_inputs(located: &LocatedSource<'_>, inputs: &mut Inputs) -> Result<()> {
    for file in select(located, &mut inputs.reads)? {
        if is_evaluated(located, &file.path) {
            jsonnet::Program::load(located, &file.path, &mut inputs.reads)?;
        }
    }
    Ok(())
}

pub fn render(task: &Task<'_>, rendered: &mut Rendered) -> Result<()> {
    let located = task.located;
    let mut size = 0;
    for Selected { path, real_path } in select(located, &mut Reads::default())? {
        let bytes = located.snapshot().read(&real_path)?;
        let text = decode_lossy(&bytes).into_owned();
        if text.contains(SKIP_MARKER) {
            continue;
        }
        if is_evaluated(located, &path) {
            let output = jsonnet::evaluate(task, &path)?;
            rendered.push(path, Syntax::Jsonnet, output)?;
        } else if !path.ends_with(".jsonnet") {
            size += bytes.len() as u64;
            check_size(located, size)?;
            let syntax = match path.ends_with(".json") {
                true => Syntax::JsonFile,
                false => Syntax::YamlFile,
            };
            rendered.push(path, syntax, Arc::new(Output::new(text, Traits::default())))?;
        }
    }
    Ok(())
}

fn is_evaluated(located: &LocatedSource<'_>, path: &str) -> bool {
    path.ends_with(".jsonnet") && located.is_enabled("jsonnet.enable")
}

struct Selected {
    path: String,
    real_path: String,
}

/// Which files count, by their path below the source's.
#[derive(Clone)]
struct Rules {
    recurse: bool,
    include: Option<Glob>,
    exclude: Option<Glob>,
}

impl Rules {
    fn of(located: &LocatedSource<'_>) -> Self {
        let options = located.source.directory.clone().unwrap_or_default();
        let glob = |pattern: &str| (!pattern.is_empty()).then(|| Glob::gobwas(pattern));
        Self {
            recurse: options.recurse,
            include: glob(&options.include),
            exclude: glob(&options.exclude),
        }
    }

    fn selects(&self, path: &str) -> bool {
        let extensions = [".yaml", ".yml", ".json", ".jsonnet"];
        extensions.iter().any(|extension| path.ends_with(extension))
            && (self.recurse || !path.contains('/'))
            && !self.exclude.as_ref().is_some_and(|glob| glob.matches(path))
            && self.include.as_ref().is_none_or(|glob| glob.matches(path))
    }
}

/// The files in the order of a lexical walk, which does not enter symlinked folders, not even the
/// source's own.
fn select(located: &LocatedSource<'_>, reads: &mut Reads) -> Result<Vec<Selected>> {
    if located.is_symlink()? {
        return Ok(Vec::new());
    }
    let rules = Rules::of(located);
    let mut reader = Reader::new(located.snapshot(), reads);
    let watched = rules.clone();
    let mut files = Vec::new();
    for name in reader.names_below(&located.directory, rules.recurse, move |name| {
        watched.selects(name)
    })? {
        let path = paths::child(&located.directory, &name);
        if let Some(real_path) = reader.file(&path)? {
            files.push(Selected { path, real_path });
        }
    }
    if files.is_empty() {
        // Whatever else is in the folder is all that keeps it in existence.
        reader.watch_all(&located.directory);
    }
    Ok(files)
}

fn check_size(located: &LocatedSource<'_>, size: u64) -> Result<()> {
    let limit = quantity::bytes(located.renderer.settings.param(SIZE_PARAMETER));
    let limit = limit.unwrap_or(DEFAULT_SIZE_LIMIT);
    if limit == 0 || size <= limit {
        return Ok(());
    }
    Err(Error::new(format!(
        "the manifests in {} pass Argo CD's limit of {limit} bytes for a directory",
        located.label()
    ))
    .with_hint(format!("split the app, or raise {SIZE_PARAMETER}")))
}
