//! Sync options, as set on an app or in a resource's annotation.

use serde_json::Value;

use super::Application;
use crate::manifest::Resource;
use crate::manifest::well_known::is_true;

pub const SKIP_RECONCILE: &str = "argocd.argoproj.io/skip-reconcile";

/// Whether the controller leaves this Application alone.
pub fn is_paused(app: &Resource) -> bool {
    app.annotation(SKIP_RECONCILE).is_some_and(is_true)
}

pub(super) const ANNOTATION: &str = "argocd.argoproj.io/sync-options";

/// The trimmed entries of an annotation that holds a comma-separated list.
pub fn annotation_list<'a>(
    object: &'a Value,
    key: &str,
) -> impl Iterator<Item = &'a str> + use<'a> {
    let text = object["metadata"]["annotations"][key].as_str();
    let entries = text.unwrap_or_default().split(',').map(str::trim);
    entries.filter(|entry| !entry.is_empty())
}

/// Whether the resource sets an option such as `Replace=true`.
pub fn resource_has(object: &Value, option: &str) -> bool {
    annotation_list(object, ANNOTATION).any(|entry| entry == option)
}

/// Whether an app or a resource sets a compare option such as `IgnoreExtraneous`.
pub fn has_compare_option(object: &Value, option: &str) -> bool {
    annotation_list(object, "argocd.argoproj.io/compare-options").any(|entry| entry == option)
}

/// Whether the app sets an option such as `ServerSideApply=true`.
pub fn app_has(app: &Application, option: &str) -> bool {
    app.spec
        .sync_policy
        .sync_options
        .iter()
        .any(|entry| entry == option)
}

/// The value of an option such as `Prune`: the resource's own, or else the app's.
pub fn value<'a>(object: &'a Value, app: &'a Application, name: &str) -> Option<&'a str> {
    let app_options = app.spec.sync_policy.sync_options.iter().map(String::as_str);
    annotation_list(object, ANNOTATION)
        .chain(app_options)
        .find_map(|entry| entry.strip_prefix(name)?.strip_prefix('='))
}
