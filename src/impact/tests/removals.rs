//! What becomes of the resources that go.

use super::*;

#[test]
fn a_pruned_claim_is_data_loss_and_says_when() {
    let removal = |patch| edit(patch, &format!("{CLAIM}{MAP}"), MAP);
    assert_eq!(removal(PRUNES).codes(), ["web data-loss"]);
    removal(PRUNES).assert_says("deleted on merge");
    for (patch, reason) in [
        ("", "does not sync by itself"),
        (
            "spec: {syncPolicy: {automated: {prune: true, enabled: false}}}",
            "does not sync by itself",
        ),
        ("spec: {syncPolicy: {automated: {}}}", "does not prune"),
        (
            "spec: {syncPolicy: {syncOptions: [Prune=confirm]}}",
            "confirmed",
        ),
    ] {
        assert_eq!(removal(patch).codes(), ["web data-loss", "web orphaned"]);
        removal(patch).assert_says(reason);
    }
    edit(PRUNES, CLAIM, "").assert_says("allowEmpty");
}

#[test]
fn only_prune_false_stops_a_prune() {
    let removal = |claim: String| edit(PRUNES, &(claim + MAP), MAP).codes();
    assert_eq!(
        removal(with_options(CLAIM, "Validate=false, Prune=false")),
        ["web orphaned"]
    );
    assert_eq!(
        removal(with_options(CLAIM, "Delete=false")),
        ["web data-loss"]
    );
    assert_eq!(
        removal(annotated(CLAIM, "helm.sh/resource-policy: keep")),
        ["web data-loss"]
    );
    assert!(removal(annotated(CLAIM, "helm.sh/hook: pre-install")).is_empty());
}

#[test]
fn a_removed_app_cascades_only_with_the_finalizer() {
    let (cascading, plain) = (application("web", CASCADES), application("web", ""));
    assert_eq!(
        remove(PRUNES, &cascading, CLAIM).codes(),
        ["web data-loss", "web cascade-delete"]
    );
    remove("", &cascading, CLAIM).assert_says("when root is synced with pruning");

    let mut change = remove(PRUNES, &plain, CLAIM);
    assert_eq!(change.codes(), ["web orphaned"]);
    change.listed.push((cascading, Vec::new()));
    assert_eq!(change.codes(), ["web data-loss", "web cascade-delete"]);
}

#[test]
fn a_cascade_spares_what_argocd_spares() {
    for spared in [
        with_options(CLAIM, "Delete=false"),
        annotated(CLAIM, "helm.sh/resource-policy: keep"),
        WIDGET_CRD.to_owned(),
    ] {
        assert_eq!(
            remove(PRUNES, &application("web", CASCADES), &spared).codes(),
            ["web orphaned"]
        );
    }
    let unprunable = with_options(CLAIM, "Prune=false");
    remove(PRUNES, &application("web", CASCADES), &unprunable).assert_says("web data-loss");
}

#[test]
fn a_cascade_waits_where_the_resource_asks_for_confirmation() {
    let claim = with_options(CLAIM, "Delete=confirm");
    remove(PRUNES, &application("web", CASCADES), &claim)
        .assert_says("once that is confirmed in web");
}

#[test]
fn an_app_that_its_parent_does_not_prune_keeps_its_resources() {
    let change = remove(
        "spec: {syncPolicy: {syncOptions: [Prune=false]}}",
        &application("web", CASCADES),
        CLAIM,
    );
    assert_eq!(change.codes(), ["root orphaned", "web orphaned"]);
}

#[test]
fn a_cascade_is_reported_even_if_the_child_was_not_followed() {
    let change = edit(
        PRUNES,
        &(manifest(&application("child", CASCADES)) + MAP),
        MAP,
    );
    assert_eq!(change.codes(), ["web cascade-delete"]);
}

#[test]
fn a_set_deletes_the_apps_that_it_no_longer_yields() {
    let child = application("web", CASCADES);
    let set = application("set", "{kind: ApplicationSet}");
    for target in [Some((&set, "")), None] {
        let change = Change::default().node(Some((&set, &manifest(&child))), target);
        assert_eq!(
            change.node(Some((&child, MAP)), None).codes(),
            ["web cascade-delete"]
        );
    }
}

#[test]
fn an_app_that_leaves_a_set_is_deleted_before_another_creates_it() {
    let set = application("set", "{kind: ApplicationSet}");
    let heirs = [
        application("heir", "{kind: ApplicationSet}"),
        application("heir", ""),
    ];
    for (patch, code) in [(CASCADES, "set cascade-delete"), ("", "set orphaned")] {
        let child = manifest(&application("web", patch));
        for (heir, target) in heirs.iter().zip([None, Some((&set, ""))]) {
            let change = Change::default()
                .node(Some((&set, &child)), target)
                .node(None, Some((heir, &child)));
            assert_eq!(change.codes(), [code]);
            change.assert_says("heir");
        }
    }
}

#[test]
fn the_apps_of_a_renamed_set_lose_their_claims() {
    let [old, new] = ["old", "new"].map(|name| application(name, "{kind: ApplicationSet}"));
    let child = application("web", CASCADES);
    let codes = |claim: &str| {
        let sets = Change::default()
            .node(Some((&old, &manifest(&child))), None)
            .node(None, Some((&new, &manifest(&child))));
        sets.node(Some((&child, claim)), Some((&child, claim)))
            .codes()
    };
    assert_eq!(codes(CLAIM), ["old data-loss", "old cascade-delete"]);
    assert_eq!(
        codes(&with_options(CLAIM, "Delete=false")),
        ["old cascade-delete"]
    );
}

#[test]
fn an_extraneous_resource_is_pruned_only_by_a_sync_that_something_else_starts() {
    let claim = annotated(
        CLAIM,
        "argocd.argoproj.io/compare-options: IgnoreExtraneous",
    );
    let base = format!("{claim}{MAP}");
    edit(PRUNES, &base, MAP).assert_says("IgnoreExtraneous keeps the removal from starting");
    edit(PRUNES, &base, WIDGET).assert_says("PersistentVolumeClaim/data will be deleted on merge");
}

#[test]
fn a_resource_that_another_app_takes_over_moves() {
    let leaving = || edit(PRUNES, &format!("{CLAIM}{MAP}"), MAP);
    let moved = leaving().edit("db", "", "", CLAIM);
    assert_eq!(moved.codes(), ["web orphaned"]);
    moved.assert_says("PersistentVolumeClaim/data will move to db");

    let elsewhere = leaving().edit("db", "spec: {destination: {name: other}}", "", CLAIM);
    assert_eq!(elsewhere.codes(), ["web data-loss"]);
}

#[test]
fn a_renamed_app_still_takes_its_resources_with_it() {
    let renamed = application("site", CASCADES);
    let change =
        remove(PRUNES, &application("web", CASCADES), CLAIM).node(None, Some((&renamed, CLAIM)));
    assert_eq!(change.codes(), ["web data-loss", "web cascade-delete"]);
}

#[test]
fn a_new_destination_cluster_leaves_everything_on_the_old_one() {
    let here = application("web", PRUNES);
    let codes = |patch| {
        Change::default()
            .node(
                Some((&here, CLAIM)),
                Some((&application("web", patch), CLAIM)),
            )
            .codes()
    };
    assert_eq!(
        codes("spec: {destination: {name: other}}"),
        ["web orphaned"]
    );
    assert!(
        codes("spec: {destination: {name: null, server: 'https://kubernetes.default.svc'}}")
            .is_empty()
    );
}

#[test]
fn an_unresolved_cluster_name_may_be_the_same_server() {
    let by_name = application("web", "spec: {destination: {name: prod}}");
    let by_server = application(
        "web",
        "spec: {destination: {name: null, server: 'https://prod.test'}}",
    );
    Change::default()
        .node(Some((&by_name, CLAIM)), Some((&by_server, "")))
        .assert_says("web data-loss");
}

#[test]
fn a_stateful_set_may_delete_its_claims() {
    let set = |replicas, policy| {
        format!(
            "{{apiVersion: apps/v1, kind: StatefulSet, metadata: {{name: db}}, spec: {{replicas: {replicas},
              volumeClaimTemplates: [{{}}], persistentVolumeClaimRetentionPolicy: {{{policy}: Delete}}}}}}\n{MAP}"
        )
    };
    assert_eq!(
        edit(PRUNES, &set(3, "whenDeleted"), MAP).codes(),
        ["web data-loss"]
    );
    assert_eq!(
        edit(PRUNES, &set(3, "whenScaled"), &set(2, "whenScaled")).codes(),
        ["web data-loss"]
    );
    assert!(edit(PRUNES, &set(3, "whenScaled"), MAP).codes().is_empty());
}

#[test]
fn a_resource_in_two_apps_is_shared() {
    assert_eq!(
        edit("", "", MAP).edit("db", "", MAP, MAP).codes(),
        ["web shared-resource"]
    );

    let beside_unselected = |patch| {
        let managed = vec![parse_resources(MAP).unwrap()[0].id()];
        Change {
            listed: vec![(application("db", patch), managed)],
            ..edit("", "", MAP)
        }
        .codes()
    };
    assert_eq!(beside_unselected(""), ["web shared-resource"]);
    assert!(beside_unselected("spec: {destination: {name: other}}").is_empty());
}
