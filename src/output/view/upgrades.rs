//! The tables of changed images and version labels.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::apps::App;
use crate::report::{Change, Origin, ResourceDiff, ResourceStatus};

const VERSION_LABELS: [&str; 3] = ["helm.sh/chart", "app.kubernetes.io/version", "chart"];
const DIGEST_DIGITS: usize = 12;

/// One row of a table. A side is absent where the image is new or goes.
pub struct Upgrade {
    pub name: String,
    pub old: Option<String>,
    pub new: Option<String>,
    pub origin: Origin,
    /// Indexes into the view's apps.
    pub apps: Vec<usize>,
}

/// An image before and after.
type Swap<'a> = (Option<&'a str>, Option<&'a str>, Origin);

pub fn images(apps: &[App]) -> Vec<Upgrade> {
    table(apps, |resource| {
        swaps(resource).into_iter().map(image_row).collect()
    })
}

pub fn version_labels(apps: &[App]) -> Vec<Upgrade> {
    table(apps, |resource| {
        let labels = resource.changes.iter().filter_map(version_label);
        let row = |(label, old, new): (&str, &str, &str)| {
            (
                label.to_owned(),
                Some(old.to_owned()),
                Some(new.to_owned()),
                Origin::Change,
            )
        };
        labels.map(row).collect()
    })
}

type Row = (String, Option<String>, Option<String>, Origin);

fn table(apps: &[App], rows_of: impl Fn(&ResourceDiff) -> Vec<Row>) -> Vec<Upgrade> {
    let mut rows: BTreeMap<Row, BTreeSet<usize>> = BTreeMap::new();
    for (index, app) in apps.iter().enumerate() {
        for row in app.resources().flat_map(&rows_of) {
            rows.entry(row).or_default().insert(index);
        }
    }
    let upgrade = |((name, old, new, origin), apps): (Row, BTreeSet<usize>)| Upgrade {
        name,
        old,
        new,
        origin,
        apps: apps.into_iter().collect(),
    };
    rows.into_iter().map(upgrade).collect()
}

/// The label with its old and new value, if the change only records a new chart version.
/// In a selector or a claim template the same label matters, so it does not count there.
pub fn version_label(change: &Change) -> Option<(&'static str, &str, &str)> {
    let (holder, key) = change.pointer.rsplit_once('/')?;
    let key = key.replace("~1", "/");
    let label = VERSION_LABELS.into_iter().find(|label| *label == key)?;
    let (old, new) = (
        change.old.as_ref()?.as_str()?,
        change.new.as_ref()?.as_str()?,
    );
    let is_version = |value: &str| value.contains(|character: char| character.is_ascii_digit());
    let only_records =
        holder.ends_with("/metadata/labels") && !holder.contains("/volumeClaimTemplates/");
    (only_records && change.origin == Origin::Change && is_version(old) && is_version(new))
        .then_some((label, old, new))
}

fn swaps(resource: &ResourceDiff) -> Vec<Swap<'_>> {
    let holds_no_pods = matches!(
        &*resource.kind,
        "Application" | "ApplicationSet" | "ConfigMap" | "Secret"
    );
    if holds_no_pods || is_crd(resource) {
        return Vec::new();
    }
    if resource.status != ResourceStatus::Modified {
        let gone = images_in(resource.old.as_deref(), false)
            .into_iter()
            .map(|old| (Some(old), None, resource.origin));
        let come = images_in(resource.new.as_deref(), false)
            .into_iter()
            .map(|new| (None, Some(new), resource.origin));
        return gone.chain(come).collect();
    }
    let (mut swaps, mut gone, mut come) = (Vec::new(), Vec::new(), Vec::new());
    for change in &resource.changes {
        let is_image = change.pointer.ends_with("/image");
        let (old, new) = (
            images_in(change.old.as_ref(), is_image),
            images_in(change.new.as_ref(), is_image),
        );
        if let ([old], [new]) = (old.as_slice(), new.as_slice()) {
            swaps.push((Some(*old), Some(*new), change.origin));
        } else {
            gone.extend(old.into_iter().map(|image| (image, change.origin)));
            come.extend(new.into_iter().map(|image| (image, change.origin)));
        }
    }
    // A renamed container is removed and added, and its image is still one upgrade or none.
    for (old, origin) in gone {
        let same = come.iter().position(|(new, _)| *new == old);
        let successor = same.or_else(|| {
            come.iter()
                .position(|(new, _)| split(new).0 == split(old).0)
        });
        swaps.push((
            Some(old),
            successor.map(|position| come.remove(position).0),
            origin,
        ));
    }
    swaps.extend(
        come.into_iter()
            .map(|(new, origin)| (None, Some(new), origin)),
    );
    swaps.retain(|(old, new, _)| old != new);
    swaps
}

fn images_in(value: Option<&Value>, is_image: bool) -> Vec<&str> {
    let mut images = Vec::new();
    let mut pending: Vec<(&Value, bool)> =
        value.into_iter().map(|value| (value, is_image)).collect();
    while let Some((value, is_image)) = pending.pop() {
        match value {
            Value::String(image) if is_image && !image.is_empty() => images.push(image.as_str()),
            Value::Array(items) => pending.extend(items.iter().map(|item| (item, false))),
            Value::Object(fields) => {
                pending.extend(fields.iter().map(|(key, field)| (field, key == "image")))
            }
            _ => {}
        }
    }
    images
}

fn image_row((old, new, origin): Swap) -> Row {
    let name = split(new.or(old).unwrap_or_default()).0;
    let version = |image: &str| match split(image) {
        (repository, version) if repository == name => short_version(version),
        (repository, version) => format!("{repository}:{}", short_version(version)),
    };
    (name.to_owned(), old.map(version), new.map(version), origin)
}

/// The repository, and the tag or digest after it. A registry's port is no tag.
fn split(image: &str) -> (&str, &str) {
    let before_digest = image.split('@').next().unwrap_or(image);
    let last_segment = before_digest.rfind('/').unwrap_or(0);
    let end = before_digest[last_segment..]
        .find(':')
        .map_or(before_digest.len(), |colon| last_segment + colon);
    (&image[..end], image[end..].trim_start_matches(':'))
}

fn short_version(version: &str) -> String {
    match version.split_once("@sha256:") {
        Some((tag, digest)) => format!(
            "{tag}@{}",
            String::from_iter(digest.chars().take(DIGEST_DIGITS))
        ),
        None if version.is_empty() => "latest".to_owned(),
        None => version.to_owned(),
    }
}

pub fn is_crd(resource: &ResourceDiff) -> bool {
    resource.kind == "CustomResourceDefinition" && resource.group == "apiextensions.k8s.io"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_port_is_not_a_tag() {
        assert_eq!(split("localhost:5000/web"), ("localhost:5000/web", ""));
        assert_eq!(
            split("localhost:5000/web:1@sha256:ab"),
            ("localhost:5000/web", "1@sha256:ab")
        );
        assert_eq!(split("web@sha256:ab"), ("web", "@sha256:ab"));
    }

    #[test]
    fn a_move_to_another_repository_names_both() {
        let (name, old, new, _) = image_row((Some("old/web"), Some("new/web:2"), Origin::Change));
        assert_eq!(
            [name, old.unwrap(), new.unwrap()],
            ["new/web", "old/web:latest", "2"]
        );
    }
}
