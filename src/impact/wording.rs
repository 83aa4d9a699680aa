//! Phrases that several findings share.

use crate::manifest::ResourceId;
use crate::report::{Finding, FindingCode};

const MAX_NAMED: usize = 3;

/// Such as `Deployment web`. The finding's `resource` has the rest of the identity.
pub fn resource(id: &ResourceId) -> String {
    format!("{} {}", id.kind, id.name)
}

/// Such as `a, b, c and 4 more`.
pub fn list(items: impl IntoIterator<Item = String>) -> String {
    let mut items: Vec<String> = items.into_iter().collect();
    if items.len() > MAX_NAMED + 1 {
        let more = items.drain(MAX_NAMED..).count();
        items.push(format!("{more} more"));
    }
    match items.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => items.concat(),
    }
}

/// One finding for several resources. `message` is given their names.
pub fn about_all(
    code: FindingCode,
    ids: &[ResourceId],
    message: impl FnOnce(String) -> String,
) -> Finding {
    let finding = Finding::new(code, message(list(ids.iter().map(resource))));
    match ids {
        [only] => finding.about(only),
        _ => finding,
    }
}

/// When a change to an app reaches the cluster.
pub fn sync_time(automated: bool) -> &'static str {
    match automated {
        true => "on merge (the app syncs by itself)",
        false => "at the next manual sync",
    }
}
