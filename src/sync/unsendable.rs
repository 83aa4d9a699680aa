//! The manifests that a sync cannot send, whatever is live.

use serde_json::Value;

use super::options::{Method, Options};
use super::schema::Type;
use super::validation;
use crate::argocd::hooks;
use crate::diff::Refusal;
use crate::manifest::well_known::LAST_APPLIED;

/// The server's limit for the names and values of all of an object's annotations.
const MAX_ANNOTATION_BYTES: usize = 256 << 10;

pub fn refusal(manifest: &Value, options: Options, ty: Type) -> Option<Refusal> {
    let unsendable = |reason: &str, remedy| {
        let reason = reason.to_owned();
        Some(Refusal::Unsendable { reason, remedy })
    };
    let metadata = &manifest["metadata"];
    // Argo CD makes up a name for a hook.
    let is_nameless =
        metadata["name"].as_str().is_none_or(str::is_empty) && !hooks::is_hook(manifest);
    match options.method {
        method if validation::is_undecodable(manifest, ty, method) => Some(Refusal::Invalid),
        Method::Replace => None,
        _ if is_nameless && metadata["generateName"].is_string() => unsendable(
            "kubectl cannot apply an object that has only a generateName",
            "give it a name, or make it a hook",
        ),
        Method::ServerSideApply if options.force => unsendable(
            "kubectl does not take Force=true with a server-side apply",
            "add Replace=true, or drop Force=true",
        ),
        Method::ClientSideApply if annotation_bytes(manifest) > MAX_ANNOTATION_BYTES => unsendable(
            "a client-side apply copies it into an annotation, and that is too long: annotations may hold 256 KiB",
            "set ServerSideApply=true",
        ),
        Method::ClientSideApply | Method::ServerSideApply => None,
    }
}

/// Their size once they include the last-applied one.
fn annotation_bytes(manifest: &Value) -> usize {
    let text = manifest.to_string();
    // Go writes each of these as a \u escape, and ends with a newline.
    let escaped = text.matches(['<', '>', '&']).count() * 5
        + text.matches(['\u{2028}', '\u{2029}']).count() * 3;
    let own = manifest["metadata"]["annotations"]
        .as_object()
        .into_iter()
        .flatten();
    let own = own.map(|(name, value)| name.len() + value.as_str().map_or(0, str::len));
    LAST_APPLIED.len() + text.len() + escaped + 1 + own.sum::<usize>()
}
