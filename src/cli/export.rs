//! Finds an export among the paths of `--apps`. A committed one is read from the base side, so
//! that a branch cannot edit the projects that judge it.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::control_plane::export::{self, INDEX};
use crate::control_plane::{ControlPlane, Export};
use crate::error::{Context, Error, Result};
use crate::git::paths;
use crate::preview::Change;
use crate::report::{Warning, WarningCode};
use crate::side::Side;

enum Place {
    InRepository(Side, String),
    OnDisk(PathBuf),
}

/// Takes any export out of `app_paths`. It stands in for Argo CD unless one is `running`.
pub fn in_place_of(
    running: Option<Arc<dyn ControlPlane>>,
    app_paths: &mut Vec<PathBuf>,
    change: &mut Change,
) -> Result<Option<Arc<dyn ControlPlane>>> {
    if running.is_some() {
        app_paths.retain(|path| !export::is_at(path));
        return Ok(running);
    }
    let mut found = Vec::new();
    for path in std::mem::take(app_paths) {
        match locate(&path, change) {
            Some(place) => found.push((path, place)),
            None => app_paths.push(path),
        }
    }
    let (path, place) = match &found[..] {
        [] => return Ok(None),
        [only] => only,
        _ => {
            return Err(Error::new("--apps names several exports")
                .with_hint("preview one Argo CD at a time"));
        }
    };
    let export = Export::read(&|name| match place {
        Place::InRepository(side, folder) => {
            change.snapshot(*side).read(&paths::join(folder, name))
        }
        Place::OnDisk(folder) => Ok(fs::read(folder.join(name))?),
    });
    let export = export.with_context(|| format!("--apps {}", path.display()))?;
    change.warnings.extend(edit_warning(place, change));
    Ok(Some(Arc::new(export)))
}

fn locate(path: &Path, change: &Change) -> Option<Place> {
    let on_disk = || export::is_at(path).then(|| Place::OnDisk(path.to_owned()));
    let Some(folder) = as_written(path, change) else {
        return on_disk();
    };
    let has = |side, path: &str| {
        let resolved = change.snapshot(side).resolve(path);
        resolved.is_ok_and(|it| it.entry.is_some())
    };
    // Nor can a branch turn the base's folder of plain files into an export.
    let Some(side) = [Side::Base, Side::Target]
        .into_iter()
        .find(|side| has(*side, &folder))
    else {
        return on_disk();
    };
    has(side, &paths::join(&folder, INDEX)).then_some(Place::InRepository(side, folder))
}

/// The path from the repository's root, before any link that the branch may have put in its way.
fn as_written(path: &Path, change: &Change) -> Option<String> {
    let absolute = std::path::absolute(path).ok()?;
    let starts = Vec::from_iter(absolute.ancestors());
    starts.into_iter().rev().find_map(|start| {
        let rest = absolute.strip_prefix(start).ok()?.to_str()?;
        paths::normalize(&paths::join(&change.path_in_repo(start)?, rest))
    })
}

fn edit_warning(place: &Place, change: &Change) -> Option<Warning> {
    let Place::InRepository(side, folder) = place else {
        return None;
    };
    let message = match side {
        Side::Base => format!("the change edits the export in {folder}, but the base's was used"),
        Side::Target => format!("the base has no export in {folder}, so the change's own was used"),
    };
    let is_edit = |file: &String| paths::is_within(file, folder) && file.ends_with(".export");
    (*side == Side::Target || change.files.iter().any(is_edit))
        .then(|| Warning::new(WarningCode::ConfigEdited, message))
}
