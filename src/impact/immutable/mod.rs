//! `immutable-field`: an update that the API server will refuse.

mod built_in;
mod custom;
mod workloads;

use serde_json::Value;

use super::app::{App, Update};
use super::stored::essence;
use super::unknown_api::Definitions;
use super::{phrases, removal};
use crate::argocd::{Application, sync_options};
use crate::report::{Finding, FindingCode};
use crate::wording::some_of;

pub fn findings(app: &App, definitions: &Definitions) -> Vec<Finding> {
    let (Some(target), Some(application)) = (&app.target, app.application()) else {
        return Vec::new();
    };
    let finding = |update: Update| {
        let mut fields = Fields::new(&update);
        built_in::check(&update.diff.group, &update.diff.kind, &mut fields);
        if let Some(versions) =
            definitions.versions(&target.cluster, &update.diff.group, &update.diff.kind)
        {
            custom::check(versions, &update.diff.version, &mut fields);
        }
        finding(&update, fields.refused, application)
    };
    app.updates().filter_map(finding).collect()
}

fn finding(update: &Update, refused: Vec<String>, application: &Application) -> Option<Finding> {
    let id = update.diff.id();
    let when = phrases::sync_time(application.automated_sync().is_some());
    if is_recreated(update, application, !refused.is_empty()) {
        return removal::data_loss(
            &id,
            update.old,
            &format!("{when}, since Force=true creates it anew"),
        );
    }
    if refused.is_empty() {
        return None;
    }
    let (fields, resource) = (some_of(&refused), phrases::resource(&id));
    let message =
        format!("{fields} of {resource} cannot change in this way, so the sync will fail {when}");
    Some(Finding::new(FindingCode::ImmutableField, message).about(&id))
}

/// A forced replace always deletes and creates. A forced client-side apply does when it is refused.
fn is_recreated(update: &Update, application: &Application, is_refused: bool) -> bool {
    let annotated = |option| {
        [update.old, update.new]
            .iter()
            .any(|object| sync_options::resource_has(object, option))
    };
    if !annotated("Force=true") {
        return false;
    }
    if annotated("Replace=true") || sync_options::app_has(application, "Replace=true") {
        // Argo CD updates these instead, to spare what they hold.
        return !matches!(
            update.diff.kind.as_str(),
            "CustomResourceDefinition" | "Namespace"
        );
    }
    is_refused && sync_options::value(update.new, application, "ServerSideApply") != Some("true")
}

/// Both versions of an object, and the fields found so far that may not differ as they do.
struct Fields<'a> {
    old: &'a Value,
    new: &'a Value,
    refused: Vec<String>,
}

impl<'a> Fields<'a> {
    fn new(update: &Update<'a>) -> Self {
        Self {
            old: update.old,
            new: update.new,
            refused: Vec::new(),
        }
    }

    /// The old and new value at a dotted path; null where absent.
    fn at(&self, path: &str) -> [&'a Value; 2] {
        [self.old, self.new].map(|object| path.split('.').fold(object, |value, name| &value[name]))
    }

    fn refuse_if(&mut self, path: &str, refused: bool) {
        if refused {
            self.refused.push(path.to_owned());
        }
    }

    /// The field may not differ once `stored` has reduced both values to what counts.
    fn fixed_as<T: PartialEq>(&mut self, path: &str, stored: impl Fn(&'a Value) -> T) {
        let [old, new] = self.at(path).map(stored);
        self.refuse_if(path, old != new);
    }

    fn fixed(&mut self, path: &str) {
        self.fixed_as(path, essence);
    }

    fn fixed_with_default(&mut self, path: &str, default: impl Into<Value>) {
        let default = default.into();
        self.fixed_as(path, |value| match essence(value) {
            Value::Null => default.clone(),
            value => value,
        });
    }

    /// An absent field may have been filled in by the cluster, with a value that is not known here.
    fn fixed_once_set(&mut self, path: &str) {
        let [old, new] = self.at(path);
        self.refuse_if(path, !old.is_null() && old != new);
    }
}

/// A copy of `value` without the fields at these dotted paths.
fn without(value: &Value, paths: &[&str]) -> Value {
    let mut value = value.clone();
    for path in paths {
        if let Some(field) = path
            .split('.')
            .try_fold(&mut value, |value, name| value.get_mut(name))
        {
            *field = Value::Null;
        }
    }
    value
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}
