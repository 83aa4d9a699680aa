//! Reports for tests, made from manifests by the real comparison.

use serde_json::json;

use crate::diff;
use crate::manifest::{Resource, parse_resources};
use crate::mask::Masked;
use crate::output::{self, Format, Options};
use crate::report::{AppId, AppKind, AppReport, AppStatus, Mode, Report, Revision};

pub const FOR_PEOPLE: [Format; 5] = [
    Format::Fields,
    Format::Unified,
    Format::Summary,
    Format::Markdown,
    Format::Html,
];

pub fn id(name: &str) -> AppId {
    AppId {
        kind: AppKind::Application,
        namespace: "argocd".to_owned(),
        name: name.to_owned(),
    }
}

pub fn app(name: &str, old: &str, new: &str) -> AppReport {
    let [old, new] = [old, new].map(|manifests| parse_resources(manifests).unwrap());
    compared(name, &old, &new)
}

fn compared(name: &str, old: &[Resource], new: &[Resource]) -> AppReport {
    let resources = diff::compare(old, new, &diff::Options::default()).resources;
    let status = if resources.is_empty() {
        AppStatus::Unchanged
    } else {
        AppStatus::Modified
    };
    AppReport {
        resources,
        ..AppReport::new(id(name), status)
    }
}

/// A resource with `fields`, in YAML's flow style, beside its metadata.
pub fn object(kind: &str, name: &str, fields: &str) -> String {
    format!("---\n{{apiVersion: v1, kind: {kind}, metadata: {{name: {name}}}, {fields}}}\n")
}

/// An app whose one ConfigMap has `old` and then `new` as its one value.
pub fn text_edit(old: &str, new: &str) -> AppReport {
    let config_map = |text: &str| {
        let metadata = json!({"name": "settings"});
        Resource::new(
            json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata, "data": {"file": text}}),
        )
    };
    compared("web", &[config_map(old)], &[config_map(new)])
}

pub fn report(apps: Vec<AppReport>) -> Report {
    let side = |name: &str| Revision {
        reference: name.to_owned(),
        commit: None,
    };
    let known = apps.len();
    Report::new(
        Mode::Git,
        crate::side::Pair {
            base: side("main"),
            target: side("topic"),
        },
        apps,
        Default::default(),
        known,
    )
}

pub fn show_with(report: &Report, format: Format, options: &Options) -> String {
    output::format(&Masked::unchecked(report.clone()), format, options).unwrap()
}

pub fn show(report: &Report, format: Format) -> String {
    show_with(report, format, &Options::default())
}

pub fn show_all(report: &Report, format: Format) -> String {
    let options = Options {
        show_hidden: true,
        ..Options::default()
    };
    show_with(report, format, &options)
}

/// The `fields` format, 60 columns wide.
pub fn fields(apps: Vec<AppReport>) -> String {
    let options = Options {
        width: Some(60),
        ..Options::default()
    };
    show_with(&report(apps), Format::Fields, &options)
}
