//! The controllers that restart a workload when its configuration changes, by their annotations.

use regex::Regex;
use serde_json::Value;

use super::objects::text;
use crate::manifest::Resource;
use crate::manifest::well_known::is_true;

const RELOADER: &str = "reloader.stakater.com";
const WAVE: &str = "wave.pusher.com/update-on-config-change";

/// Reloader looks at the whole ConfigMap or Secret, whichever keys the workload reads.
pub fn reloader_restarts(
    workload: &Resource,
    template: &Value,
    config: &Resource,
    is_loaded: bool,
) -> bool {
    let [own, on_pods] = [workload.value(), template].map(|it| &it["metadata"]["annotations"]);
    let mut keys = [own, on_pods].into_iter().filter_map(Value::as_object);
    if !keys.any(|it| it.keys().any(|key| key.contains(RELOADER))) {
        return false;
    }
    let kind = config.kind().to_lowercase();
    let is_marked = |mark| config.annotation(&format!("{RELOADER}/{mark}")) == Some("true");
    let excluded = &own[format!("{kind}s.exclude.{RELOADER}/reload")];
    if is_marked("ignore") || entries(excluded).any(|it| it == config.name()) {
        return false;
    }
    let keys = [
        format!("{RELOADER}/auto"),
        format!("{kind}.{RELOADER}/auto"),
        format!("{RELOADER}/search"),
        format!("{kind}.{RELOADER}/reload"),
    ];
    // The pods' annotations count only where the workload has none of these.
    let annotations = match keys.iter().any(|key| own.get(key).is_some()) {
        true => own,
        false => on_pods,
    };
    let [auto, typed_auto, search, named] = keys.map(|key| &annotations[key]);
    let is_watched =
        is_true(text(auto)) || is_true(text(typed_auto)) || search == "true" && is_marked("match");
    is_loaded && is_watched || entries(named).any(|it| matches(it, config.name()))
}

pub fn is_under_wave(workload: &Resource) -> bool {
    workload.group() == "apps" && workload.annotation(WAVE) == Some("true")
}

fn entries(list: &Value) -> impl Iterator<Item = &str> {
    let entries = text(list).split(',').map(str::trim);
    entries.filter(|it| !it.is_empty())
}

fn matches(pattern: &str, name: &str) -> bool {
    match pattern.chars().all(|it| it.is_alphanumeric() || it == '-') {
        true => pattern == name,
        false => Regex::new(&format!("^{pattern}$")).is_ok_and(|it| it.is_match(name)),
    }
}
