//! `render`: the target side's manifests.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use serde_json::json;

use crate::cli::args::{GateArgs, ManifestFormat, RenderArgs, SharedArgs};
use crate::cli::console;
use crate::cli::environments::Chosen;
use crate::cli::exit::Exit;
use crate::cli::session::{self, Request};
use crate::error::{Context, Result};
use crate::manifest::{Resource, yaml};
use crate::mask::Masked;
use crate::output::single_line;
use crate::preview::{self, AppManifests, Manifests, Scope};
use crate::report::AppKind;

/// Leaves room for a suffix within the 255 bytes that file systems allow.
const LONGEST_NAME: usize = 240;

pub fn run(shared: &SharedArgs, args: &RenderArgs, chosen: &Chosen) -> Result<Exit> {
    let request = Request {
        args: shared,
        names: &args.names,
        scope: if args.names.is_empty() {
            Scope::ThisRepo
        } else {
            Scope::All
        },
    };
    let show_secrets = shared.general.show_secrets;
    let manifests = match chosen.is_empty() {
        true => session::run(&request, |engine| preview::render(engine, show_secrets)),
        false => chosen.run(
            shared,
            &args.names,
            |_| request.scope,
            |all| all.render(show_secrets),
        ),
    }?;
    let format = args.output.unwrap_or(ManifestFormat::Yaml);
    let exit = remark(&manifests, &shared.gates);
    match &args.output_dir {
        Some(directory) => {
            let by_environment = chosen.environments.len() > 1;
            write_files(directory, &manifests.apps, format, by_environment)?
        }
        None => super::show(&manifests_text(&manifests, format, exit)?, &shared.general)?,
    }
    Ok(exit)
}

/// Prints the gaps, warnings and errors.
pub fn remark(manifests: &Masked<Manifests>, gates: &GateArgs) -> Exit {
    console::caveats(&manifests.caveats);
    for app in &manifests.apps {
        app.errors
            .iter()
            .for_each(|error| console::error(&error.clone().context(title(app))));
    }
    let has_content = manifests.apps.iter().any(|app| !app.objects.is_empty());
    Exit::of_answer(
        manifests.has_failed(),
        has_content,
        &manifests.caveats,
        gates,
    )
}

/// A YAML stream that names each object's app, or a `v1` `List`.
pub fn manifests_text(
    manifests: &Masked<Manifests>,
    format: ManifestFormat,
    exit: Exit,
) -> Result<String> {
    let apps = manifests.apps.iter();
    let objects = apps.flat_map(|app| app.objects.iter().map(move |object| (app, object)));
    Ok(match format {
        ManifestFormat::Yaml => objects
            .map(|(app, object)| {
                format!(
                    "---\n# {}\n{}",
                    single_line(&title(app)),
                    yaml::to_string(object)
                )
            })
            .collect(),
        ManifestFormat::Json => {
            super::link::check_json_survives(exit)?;
            let items: Vec<_> = objects.map(|(_, object)| object).collect();
            let gaps = &manifests.caveats.gaps;
            let complete = gaps.is_empty() && !manifests.has_failed();
            let list = json!({"apiVersion": "v1", "kind": "List", "items": items, "complete": complete, "gaps": gaps});
            serde_json::to_string_pretty(&list)? + "\n"
        }
    })
}

fn title(app: &AppManifests) -> String {
    // Manifests outlive the command line, so they name even an only environment.
    match app.placement.distinction(usize::MAX) {
        Some(distinction) => format!("{} ({distinction})", app.id),
        None => app.id.to_string(),
    }
}

fn write_files(
    directory: &Path,
    apps: &[AppManifests],
    format: ManifestFormat,
    by_environment: bool,
) -> Result<()> {
    let mut taken = HashSet::new();
    for AppManifests {
        id,
        placement,
        objects,
        ..
    } in apps.iter().filter(|app| !app.objects.is_empty())
    {
        let suffix = if id.kind == AppKind::ApplicationSet {
            "applicationset"
        } else {
            ""
        };
        let environment = placement.environment.as_deref().filter(|_| by_environment);
        let qualifier = placement.qualifier.as_deref().unwrap_or_default();
        let folder = directory
            .join(environment.unwrap_or_default())
            .join(file_name(&[&id.namespace]))
            .join(file_name(&[&id.name, suffix, qualifier]));
        fs::create_dir_all(&folder)
            .with_context(|| format!("cannot create {}", folder.display()))?;
        for object in objects.iter().cloned().map(Resource::new) {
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
            // Hooks without names and kinds of two groups would otherwise overwrite each other,
            // and some file systems ignore case.
            let mut copy = 1;
            while !taken.insert(path.as_os_str().to_ascii_lowercase()) {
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
