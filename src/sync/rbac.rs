//! `kubectl auth reconcile`, which Argo CD runs before it applies a role or binding on the client side.
//!
//! It also adds rules, subjects and labels, but the apply that follows sets those anyway.

use std::borrow::Cow;

use serde_json::Value;

/// The object that the apply then meets; `None` if it is deleted and created anew.
pub fn reconcile<'a>(manifest: &Value, live: &'a Value) -> Option<Cow<'a, Value>> {
    let mut live = Cow::Borrowed(live);
    let is_protected =
        live["metadata"]["annotations"]["rbac.authorization.kubernetes.io/autoupdate"] == "false";
    if manifest["apiVersion"] != "rbac.authorization.k8s.io/v1" || is_protected {
        return Some(live);
    }
    if manifest["roleRef"] != live["roleRef"] {
        return None;
    }
    if manifest["aggregationRule"].is_null() && live.get("aggregationRule").is_some() {
        live.to_mut().as_object_mut()?.remove("aggregationRule");
    }
    Some(live)
}
