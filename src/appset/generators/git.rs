//! The git generator, for directories and for files.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::Value as Json;

use super::values::{Values, add_values, parsed_params};
use crate::appset::budget::{self, BYTES_PER_VALUE};
use crate::appset::params::{self, Params};
use crate::appset::patterns::{DirectoryPattern, FilePattern};
use crate::appset::scope::Scope;
use crate::appset::{names, validate};
use crate::argocd::Source;
use crate::error::{Context, Error, Result};
use crate::git::Snapshot;
use crate::manifest::{decode_text, yaml};
use crate::template::Value;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Spec {
    #[serde(rename = "repoURL")]
    pub repo_url: String,
    pub revision: String,
    /// Where there are any, `files` does not count.
    pub directories: Vec<Item>,
    pub files: Vec<Item>,
    path_param_prefix: String,
    values: Values,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Item {
    pub path: String,
    pub exclude: bool,
}

pub fn generate(scope: &Scope, spec: Spec) -> Result<Vec<Params>> {
    if spec.repo_url.is_empty() || (spec.directories.is_empty() && spec.files.is_empty()) {
        return Err(
            Error::new("it needs a repoURL, and either directories or files")
                .with_hint("check their spelling and indentation"),
        );
    }
    let project = scope.set.project();
    project.map_or(Ok(()), |project| validate::check_project(scope, project))?;
    let source = Source {
        repo_url: spec.repo_url.clone(),
        target_revision: spec.revision.clone(),
        ..Source::default()
    };
    let is_known = scope
        .world
        .remote()
        .cluster_reads(&scope.set.object, &spec.repo_url);
    let tree = scope
        .world
        .checkout(&source, project.unwrap_or_default(), is_known)?;
    let sets = match spec.directories.is_empty() {
        true => from_files(scope, &spec, &tree)?,
        false => from_directories(scope, &spec, &tree)?,
    };
    add_values(scope, &spec.values, &sets)?;
    Ok(sets)
}

fn from_directories(scope: &Scope, spec: &Spec, tree: &Snapshot) -> Result<Vec<Params>> {
    let pattern = |item: &Item| DirectoryPattern::new(&item.path, scope.world.settings());
    let mut paths = BTreeSet::new();
    for item in spec.directories.iter().filter(|item| !item.exclude) {
        paths.extend(pattern(item).find(tree, &|warning| scope.warnings.may_lack_apps(warning))?);
    }
    for excluded in spec
        .directories
        .iter()
        .filter(|item| item.exclude)
        .map(pattern)
    {
        paths.retain(|path| !excluded.matches(path));
    }
    budget::check_count(paths.len())?;
    let describe = |path: &String| {
        let params = Params::default();
        insert_path(scope, &params, &spec.path_param_prefix, path, None);
        params
    };
    Ok(paths.iter().map(describe).collect())
}

fn from_files(scope: &Scope, spec: &Spec, tree: &Snapshot) -> Result<Vec<Params>> {
    let pattern = |item: &Item| FilePattern::new(&item.path, scope.world.settings());
    let mut paths = BTreeSet::new();
    for item in spec.files.iter().filter(|item| !item.exclude) {
        paths.extend(pattern(item)?.find(tree)?);
    }
    for excluded in spec.files.iter().filter(|item| item.exclude).map(pattern) {
        let excluded = excluded?;
        paths.retain(|path| !excluded.matches(path));
    }
    budget::check_count(paths.len())?;
    let paths = Vec::from_iter(paths);
    let by_file = budget::try_map(&paths, budget::threads_for(paths.len()), |path| {
        from_file(scope, spec, path, &tree.read(path)?).context(path)
    })?;
    Ok(by_file.into_iter().flatten().collect())
}

fn from_file(scope: &Scope, spec: &Spec, path: &str, content: &[u8]) -> Result<Vec<Params>> {
    let objects = match yaml::parse_first(&decode_text(content)?)? {
        Json::Array(objects) => objects,
        object => vec![object],
    };
    budget::check_count(objects.len())?;
    let (directory, file_name) = path.rsplit_once('/').unwrap_or((".", path));
    let describe = |object| {
        let params = parsed_params(scope, object)?;
        insert_path(
            scope,
            &params,
            &spec.path_param_prefix,
            directory,
            Some(file_name),
        );
        scope
            .budget
            .spend(params::count_values(&params) * BYTES_PER_VALUE)?;
        Ok(params)
    };
    objects.iter().map(describe).collect()
}

fn insert_path(
    scope: &Scope,
    params: &Params,
    prefix: &str,
    directory: &str,
    file_name: Option<&str>,
) {
    let base_name = directory.rsplit('/').next().unwrap_or(directory);
    let mut parts: Vec<(&str, Value)> = vec![
        ("basename", base_name.into()),
        ("basenameNormalized", names::normalize(base_name).into()),
    ];
    if let Some(name) = file_name {
        parts.push(("filename", name.into()));
        parts.push(("filenameNormalized", names::normalize(name).into()));
    }
    if scope.is_go() {
        parts.push(("path", directory.into()));
        parts.push(("segments", Value::string_list(directory.split('/'))));
        return match prefix {
            "" => params.insert("path", Value::map(parts)),
            _ => params.insert(prefix, Value::map([("path", Value::map(parts))])),
        };
    }
    let key = match prefix {
        "" => "path".to_owned(),
        _ => format!("{prefix}.path"),
    };
    for (part, value) in parts {
        params.insert(format!("{key}.{part}"), value);
    }
    for (index, segment) in directory.split('/').enumerate() {
        params.insert(format!("{key}[{index}]"), segment.into());
    }
    params.insert(key, directory.into());
}
