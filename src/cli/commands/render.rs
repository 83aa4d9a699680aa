//! `render`: the target side's manifests.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::cli::args::{ManifestFormat, RenderArgs, SharedArgs};
use crate::cli::console;
use crate::cli::exit::Exit;
use crate::cli::session::{self, Request};
use crate::error::{Context, Result};
use crate::manifest::{Resource, yaml};
use crate::output::single_line;
use crate::preview::{AppManifests, Scope};
use crate::report::{AppId, AppKind};

/// Leaves room for a suffix within the 255 bytes that file systems allow.
const LONGEST_NAME: usize = 240;

pub fn run(shared: &SharedArgs, args: &RenderArgs) -> Result<Exit> {
    let request = Request {
        args: shared,
        names: &args.names,
        scope: if args.names.is_empty() {
            Scope::ThisRepo
        } else {
            Scope::All
        },
    };
    let (apps, warnings) = session::run(&request, |engine| {
        engine.manifests(shared.general.show_secrets)
    })?;
    let format = args.output.unwrap_or(ManifestFormat::Yaml);
    let (rendered, failed) = report_failures(apps, &warnings);
    match &args.output_dir {
        Some(directory) => write_files(directory, rendered, format)?,
        None => super::show(&manifests_text(&rendered, format)?, &shared.general)?,
    }
    Ok(Exit::failed_if(failed))
}

/// Prints the warnings and errors, and returns the rest and whether any app failed.
pub fn report_failures(
    apps: Vec<AppManifests>,
    warnings: &[String],
) -> (Vec<(AppId, Vec<Value>)>, bool) {
    warnings
        .iter()
        .for_each(|warning| console::warning(warning));
    let (mut rendered, mut failed) = (Vec::new(), false);
    for AppManifests { id, objects } in apps {
        match objects {
            Ok(objects) => rendered.push((id, objects)),
            Err(error) => {
                console::error(&error.context(id));
                failed = true;
            }
        }
    }
    (rendered, failed)
}

/// A YAML stream that names each object's app, or a `v1` `List`.
pub fn manifests_text(apps: &[(AppId, Vec<Value>)], format: ManifestFormat) -> Result<String> {
    let objects = apps
        .iter()
        .flat_map(|(id, objects)| objects.iter().map(move |object| (id, object)));
    Ok(match format {
        ManifestFormat::Yaml => objects
            .map(|(id, object)| {
                format!(
                    "---\n# {}\n{}",
                    single_line(&id.to_string()),
                    yaml::to_string(object)
                )
            })
            .collect(),
        ManifestFormat::Json => {
            let items: Vec<_> = objects.map(|(_, object)| object).collect();
            serde_json::to_string_pretty(
                &json!({"apiVersion": "v1", "kind": "List", "items": items}),
            )? + "\n"
        }
    })
}

fn write_files(
    directory: &Path,
    apps: Vec<(AppId, Vec<Value>)>,
    format: ManifestFormat,
) -> Result<()> {
    let mut taken = HashSet::new();
    for (id, objects) in apps {
        let suffix = if id.kind == AppKind::ApplicationSet {
            "applicationset"
        } else {
            ""
        };
        let folder = directory
            .join(file_name(&[&id.namespace]))
            .join(file_name(&[&id.name, suffix]));
        fs::create_dir_all(&folder)
            .with_context(|| format!("cannot create {}", folder.display()))?;
        for object in objects.into_iter().map(Resource::new) {
            let (extension, text) = match format {
                ManifestFormat::Yaml => ("yaml", yaml::to_string(object.value())),
                ManifestFormat::Json => {
                    ("json", serde_json::to_string_pretty(object.value())? + "\n")
                }
            };
            let stem = file_name(&[
                &object.kind().to_lowercase(),
                object.namespace(),
                object.name(),
            ]);
            let mut path = folder.join(format!("{stem}.{extension}"));
            // Hooks without names and kinds of two groups would otherwise overwrite each other.
            let mut copy = 1;
            while !taken.insert(path.clone()) {
                copy += 1;
                path = folder.join(format!("{stem}_{copy}.{extension}"));
            }
            fs::write(&path, text).with_context(|| format!("cannot write {}", path.display()))?;
        }
    }
    Ok(())
}

/// Names come from the branch, so nothing in them may lead out of the folder.
fn file_name(parts: &[&str]) -> String {
    let parts: Vec<_> = parts
        .iter()
        .copied()
        .filter(|part| !part.is_empty())
        .collect();
    let safe = |character: char| {
        if character.is_ascii_alphanumeric() || "._".contains(character) {
            character
        } else {
            '-'
        }
    };
    let name: String = parts
        .join("_")
        .chars()
        .map(safe)
        .take(LONGEST_NAME)
        .collect();
    match name.trim_start_matches('.') {
        "" => "_".to_owned(),
        visible => visible.to_owned(),
    }
}
