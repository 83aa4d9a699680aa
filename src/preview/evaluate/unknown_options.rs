//! Options of a source that this program does not know. A later Argo CD may read files by them.

use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::argocd::Source;
use crate::git::paths::{file_name, is_within, normalize};
use crate::manifest::Resource;
use crate::preview::catalog::{Change, Definition, sources};
use crate::preview::select::{Reason, files};
use crate::report::{Hides, Warning, WarningCode};
use crate::wording::some_of;

static KNOWN: LazyLock<Value> = LazyLock::new(|| {
    let mut known = json!(Source {
        helm: Some(Box::default()),
        kustomize: Some(Box::default()),
        directory: Some(Box::default()),
        plugin: Some(Box::default()),
        ..Source::default()
    });
    known["name"] = "".into();
    known
});

/// A gap if the change edits such an option, or a file that only such an option could be read by.
pub fn warning(definition: &Definition, change: &Change, reasons: &[Reason]) -> Option<Warning> {
    let app = definition.objects().last()?;
    let options = unknown_in(app);
    if options.is_empty() {
        return None;
    }
    let is_named = |path: &str| {
        let name = file_name(path);
        options
            .iter()
            .any(|(_, value)| value.to_string().contains(name))
    };
    let own = files_in_folders(app, change);
    let changed = change.all_files();
    let mut unread = changed
        .iter()
        .filter(|path| reasons.iter().all(|it| it.summary() != *path));
    let is_edited = definition
        .objects()
        .any(|other| unknown_in(other) != options);
    let hides = match is_edited || unread.any(|path| own.contains(path) || is_named(path)) {
        true => Hides::Differences,
        false if reasons.is_empty() => return None,
        false => Hides::Nothing,
    };
    let names = Vec::from_iter(options.iter().map(|(name, _)| name));
    let message = format!(
        "its source sets {}, which this program does not know and so ignores",
        some_of(&names)
    );
    let warning = Warning::new(WarningCode::UnknownOption, message);
    Some(
        warning
            .with_hint("correct the spelling, or update the plugin if Argo CD knows the option")
            .hiding(hides),
    )
}

fn unknown_in(app: &Resource) -> Vec<(String, &Value)> {
    fn collect<'a>(
        written: &'a Value,
        known: &Value,
        prefix: &str,
        found: &mut Vec<(String, &'a Value)>,
    ) {
        for (key, value) in written
            .as_object()
            .into_iter()
            .flatten()
            .filter(|(_, it)| !it.is_null())
        {
            match known.get(key) {
                None => found.push((format!("{prefix}{key}"), value)),
                // The other maps hold the user's own keys.
                Some(block) if block.as_object().is_some_and(|it| !it.is_empty()) => {
                    collect(value, block, &format!("{prefix}{key}."), found);
                }
                Some(_) => {}
            }
        }
    }
    let mut found = Vec::new();
    sources(app)
        .iter()
        .for_each(|source| collect(source, &KNOWN, "", &mut found));
    found
}

/// The changed files in the folders that an app's sources name, even if its spec is invalid.
pub fn files_in_folders(app: &Resource, change: &Change) -> Vec<String> {
    let in_folder = |source: &Value| {
        let checkout = change.named_by(source["repoURL"].as_str()?)?;
        let folder = normalize(source["path"].as_str()?)?;
        let changed = checkout.files.iter();
        let inside = changed.filter(|path| !files::is_ancillary(path) && is_within(path, &folder));
        Some(Vec::from_iter(inside.map(|path| checkout.label(path))))
    };
    let all = sources(app).iter().filter_map(in_folder);
    all.flatten().collect()
}
