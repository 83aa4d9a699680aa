//! Where apps go, `environments`, `--drift`, and comparisons that are off.

mod drift;
mod environments;
mod namesakes;
mod own_specs;
mod staleness;

use serde_json::Value;

use crate::support::Report;

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or("-")
}

/// Each drifted field as `path, who, undone by`.
fn drifts<'a>(changes: impl IntoIterator<Item = &'a Value>) -> Vec<String> {
    let line = |it: &Value| {
        let [path, who, undone] = [&it["path"], &it["drift"]["setBy"], &it["drift"]["undoneBy"]];
        format!("{}, {}, {}", text(path), text(who), text(undone))
    };
    changes.into_iter().map(line).collect()
}

/// Each app as `environment/name: status`, in the report's order.
fn statuses(report: &Report) -> Vec<String> {
    let line = |it: &Value| {
        let [environment, name, status] = [&it["environment"], &it["name"], &it["status"]];
        format!("{}/{}: {}", text(environment), text(name), text(status))
    };
    report.apps().iter().map(line).collect()
}
