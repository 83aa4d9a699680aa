//! What an app tracks but no longer renders.

use super::deployed::Deployed;
use super::{deployment, fields};
use crate::support::{assert_contains, config_map};

fn annotated(kind: &str, name: &str, annotations: &str) -> String {
    format!(
        "---\n{{apiVersion: v1, kind: {kind}, metadata: {{name: {name}, annotations: {{{annotations}}}}}}}\n"
    )
}

#[test]
fn the_live_object_decides_whether_it_is_pruned() {
    let manifests = ["kept", "pruned", "spared", "waits"].map(|name| config_map(name, "1"));
    let app = Deployed::synced(&manifests.concat());
    for (name, option) in [("spared", "Prune=false"), ("waits", "Prune=confirm")] {
        app.store(&annotated(
            "ConfigMap",
            name,
            &format!("argocd.argoproj.io/sync-options: {option}"),
        ));
    }
    let verdicts = || -> Vec<_> {
        let report = app.edit(&manifests[0]).report(&["--live"]);
        assert!(report.resources().all(|it| it["origin"] == "change"));
        report.resources().map(|it| it["prune"].clone()).collect()
    };
    assert_eq!(verdicts(), ["manual", "never", "confirm"]);
    app.configure("spec: {syncPolicy: {automated: {prune: true}}}");
    assert_eq!(verdicts(), ["automatic", "never", "confirm"]);
    assert_contains(
        &app.sandbox.run(&["--live"]).stdout,
        "will be pruned automatically",
    );
}

#[test]
fn leftovers_are_found_in_any_kind_and_namespace() {
    let app = Deployed::synced(&config_map("web", "1"));
    let elsewhere = app.server().new_namespace("elsewhere");
    app.store(&format!(
        "{{apiVersion: v1, kind: ServiceAccount, metadata: {{name: far, namespace: {elsewhere}}}}}"
    ));
    app.store(
        "{apiVersion: rbac.authorization.k8s.io/v1, kind: ClusterRole, metadata: {name: $NS}}",
    );
    app.store("{apiVersion: v1, kind: Pod, metadata: {name: bare}, spec: {containers: [{name: a, image: a}]}}");
    let expected = [
        &format!("removed ClusterRole/{}", app.name),
        "removed Pod/bare",
        "removed ServiceAccount/far",
    ];
    assert_eq!(app.changes(&app.report(&["--live"])), expected);
}

#[test]
fn what_argocd_never_prunes_is_not_a_removal() {
    let app = Deployed::synced(&config_map("web", "1"));
    app.argocd.set_config(&[(
        "resource.exclusions",
        "[{apiGroups: [''], kinds: [ServiceAccount]}]",
    )]);
    app.store(&annotated("ServiceAccount", "excluded", ""));
    app.store(&annotated("Endpoints", "inferred-owner", ""));
    app.store(&annotated(
        "ConfigMap",
        "hook",
        "argocd.argoproj.io/hook: PreSync",
    ));
    app.store(
        "{apiVersion: v1, kind: ConfigMap, metadata: {name: owned, ownerReferences: [
            {apiVersion: v1, kind: ConfigMap, name: web, uid: '1'}]}}",
    );
    app.store(
        "{apiVersion: v1, kind: Secret, type: kubernetes.io/service-account-token, metadata: {name: token,
            annotations: {kubernetes.io/service-account.name: a, kubernetes.io/service-account.uid: '1'}}}",
    );
    let mut copy = app.stamped(&config_map("web", "1")).remove(0);
    copy["metadata"]["name"] = "copy".into();
    app.server().store_object(&app.name, &copy);
    app.report(&["--live"]).assert_code(0);
}

#[test]
fn a_resource_that_becomes_a_hook_is_pruned_but_a_skipped_one_stays() {
    let app = Deployed::synced(&(config_map("hooked", "1") + &config_map("skipped", "1")));
    let target = annotated("ConfigMap", "hooked", "helm.sh/hook: pre-install")
        + &annotated("ConfigMap", "skipped", "argocd.argoproj.io/hook: Skip");
    let report = app.edit(&target).report(&["--live"]);
    assert_eq!(app.changes(&report), ["removed ConfigMap/hooked"]);
}

#[test]
fn an_untracked_object_is_left_behind() {
    let app = Deployed::synced(&config_map("web", "1"));
    app.commit(&(config_map("web", "1") + &config_map("by-hand", "1")));
    app.server().store(&app.name, &config_map("by-hand", "1"));
    let report = app.edit(&config_map("web", "1")).report(&["--live"]);
    assert_contains(
        report.assert_code(0).finding("orphaned"),
        "does not track it",
    );
}

#[test]
fn a_changed_hook_is_mentioned_but_not_compared() {
    let hook = |phase| {
        config_map("web", "1") + &annotated("ConfigMap", "hook", &format!("helm.sh/hook: {phase}"))
    };
    let app = Deployed::synced(&hook("pre-install"));
    let report = app.edit(&hook("post-install")).report(&["--live"]);
    assert_contains(report.assert_code(0).finding("ignored-by-argocd"), "hook");
}

#[test]
fn label_tracking_finds_leftovers_but_not_a_stateful_sets_claims() {
    let set = "{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: db, labels: {app.kubernetes.io/instance: $NS}}, spec: {
        selector: {matchLabels: {app: db}},
        template: {metadata: {labels: {app: db}}, spec: {containers: [{name: db, image: db}]}},
        volumeClaimTemplates: [{metadata: {name: data}, spec: SPEC}]}}";
    let claim = "{apiVersion: v1, kind: PersistentVolumeClaim, spec: SPEC,
        metadata: {name: NAME, labels: {app.kubernetes.io/instance: $NS}}}";
    let app = Deployed::new();
    app.argocd
        .set_config(&[("application.resourceTrackingMethod", "label")]);
    let spec = "{accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}";
    let complete = |manifest: &str| manifest.replace("SPEC", spec).replace("$NS", &app.name);
    app.commit(&complete(set));
    for manifest in [
        set,
        &claim.replace("NAME", "data-db-0"),
        &claim.replace("NAME", "old"),
    ] {
        app.server().store(&app.name, &complete(manifest));
    }
    assert_eq!(
        app.changes(&app.report(&["--live"])),
        ["removed PersistentVolumeClaim/old"]
    );
}

#[test]
fn a_dropped_field_that_was_never_applied_is_said_to_stay() {
    let before = deployment("web:1", "replicas: 1, paused: true");
    let app = Deployed::new();
    app.commit(&before).edit(&deployment("web:1", ""));
    app.server()
        .store_object(&app.name, &app.stamped(&before)[0]);
    let report = app.report(&["--live"]);
    assert_contains(
        report.assert_code(0).finding("orphaned"),
        "drops spec.paused, but",
    );

    let report = app.store(&before).report(&["--live"]);
    assert_eq!(fields(&report), ["/spec/paused: change"]);
    assert!(!report.findings().contains(&"orphaned"));
}
