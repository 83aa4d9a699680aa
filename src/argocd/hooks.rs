//! Resources that run during a sync or a deletion instead of being kept in sync.

use serde_json::Value;

use super::sync_options::annotation_list;

const ARGOCD_HOOK: &str = "argocd.argoproj.io/hook";
const HELM_HOOK: &str = "helm.sh/hook";
const SKIP: &str = "Skip";

/// The phase of a hook that Argo CD renders but does not run, such as a Helm test.
pub const NEVER_RUN: &str = "never run";

/// Argo CD's names in the order in which they run, each with the Helm hooks that stand for it.
const SYNC_PHASES: [(&str, &[&str]); 5] = [
    ("PreSync", &["pre-install", "pre-upgrade"]),
    ("Sync", &[]),
    ("PostSync", &["post-install", "post-upgrade"]),
    ("SyncFail", &[]),
    (SKIP, &[]),
];
const DELETE_PHASES: [(&str, &str); 2] =
    [("PreDelete", "pre-delete"), ("PostDelete", "post-delete")];

/// Argo CD neither compares nor prunes a hook.
pub fn is_hook(object: &Value) -> bool {
    let annotations = &object["metadata"]["annotations"];
    match annotations[ARGOCD_HOOK].is_string() {
        true => !is_skipped(object),
        false => annotations[HELM_HOOK]
            .as_str()
            .is_some_and(|hook| hook != "crd-install"),
    }
}

/// Whether the resource is marked `Skip` and nothing else, so that it is never applied.
pub fn is_skipped(object: &Value) -> bool {
    sync_phases(object) == [SKIP]
}

/// When a hook runs, or [`NEVER_RUN`]. Empty for a resource that is no hook.
pub fn phases(object: &Value) -> Vec<&'static str> {
    if !is_hook(object) {
        return Vec::new();
    }
    let mut phases = sync_phases(object);
    phases.retain(|phase| *phase != SKIP);
    for (phase, helm_name) in DELETE_PHASES {
        if lists(object, ARGOCD_HOOK, phase) || lists(object, HELM_HOOK, helm_name) {
            phases.push(phase);
        }
    }
    if phases.is_empty() {
        phases.push(NEVER_RUN);
    }
    phases
}

/// Whether a sync sends the resource to the cluster, as a hook or otherwise.
pub fn is_applied(object: &Value) -> bool {
    match is_hook(object) {
        true => !sync_phases(object).is_empty(),
        false => !is_skipped(object),
    }
}

/// Whether each sync that runs the hook deletes the object of its name, before or after.
pub fn is_deleted_by_sync(object: &Value) -> bool {
    // With no policy at all, the first is the default.
    let deletes = lists_policy(object, "BeforeHookCreation", "before-hook-creation")
        || is_deleted_on_success(object)
        || !lists_policy(object, "HookFailed", "hook-failed");
    is_hook(object) && is_applied(object) && deletes
}

pub fn is_deleted_on_success(hook: &Value) -> bool {
    lists_policy(hook, "HookSucceeded", "hook-succeeded")
}

fn lists_policy(hook: &Value, own: &str, helm: &str) -> bool {
    lists(hook, "argocd.argoproj.io/hook-delete-policy", own)
        || lists(hook, "helm.sh/hook-delete-policy", helm)
}

/// Whether the object that one sync writes is there for the next to update.
pub fn outlasts_sync(object: &Value) -> bool {
    is_applied(object) && !is_deleted_by_sync(object)
}

/// Helm's annotation counts only where Argo CD's names no sync phase.
fn sync_phases(object: &Value) -> Vec<&'static str> {
    let own = SYNC_PHASES.iter().map(|(phase, _)| *phase);
    let own: Vec<_> = own
        .filter(|phase| lists(object, ARGOCD_HOOK, phase))
        .collect();
    if !own.is_empty() {
        return own;
    }
    SYNC_PHASES
        .iter()
        .filter(|(_, names)| names.iter().any(|name| lists(object, HELM_HOOK, name)))
        .map(|(phase, _)| *phase)
        .collect()
}

fn lists(object: &Value, annotation: &str, entry: &str) -> bool {
    annotation_list(object, annotation).any(|listed| listed == entry)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn annotated(annotations: Value) -> Value {
        json!({"metadata": {"annotations": annotations}})
    }

    #[test]
    fn helm_hooks_map_to_phases_unless_argocd_names_its_own() {
        let cases: [(Value, &[&str]); 6] = [
            (
                json!({HELM_HOOK: "post-upgrade, pre-install,pre-upgrade"}),
                &["PreSync", "PostSync"],
            ),
            (
                json!({HELM_HOOK: "pre-install", ARGOCD_HOOK: "Sync"}),
                &["Sync"],
            ),
            (json!({HELM_HOOK: "post-delete"}), &["PostDelete"]),
            (json!({HELM_HOOK: "test"}), &[NEVER_RUN]),
            (json!({ARGOCD_HOOK: "presync"}), &[NEVER_RUN]),
            (json!({HELM_HOOK: "crd-install"}), &[]),
        ];
        for (annotations, expected) in cases {
            assert_eq!(phases(&annotated(annotations)), expected);
        }
    }

    #[test]
    fn only_a_lone_skip_is_skipped() {
        let lone = annotated(json!({ARGOCD_HOOK: "Skip", HELM_HOOK: "pre-install"}));
        assert!(is_skipped(&lone) && !is_hook(&lone) && !is_applied(&lone));
        let mixed = annotated(json!({ARGOCD_HOOK: "Skip,PreSync"}));
        assert!(!is_skipped(&mixed) && is_hook(&mixed) && is_applied(&mixed));
    }
}
