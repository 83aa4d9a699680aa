//! A comparison that is off says so.

use crate::live::deployed::Deployed;
use crate::support::{assert_contains, assert_lacks, config_map};

fn sync_to(app: &Deployed, commit: &str) {
    app.configure(&format!(
        "status: {{sync: {{status: Synced, revision: '{commit}'}}}}"
    ));
}

fn head(app: &Deployed) -> String {
    app.sandbox.repo.git(&["rev-parse", "HEAD"])
}

#[test]
fn a_checkout_that_is_behind_the_cluster_is_told_to_fetch() {
    let app = Deployed::synced(&config_map("web", "1"));
    let older = head(&app);
    app.commit(&config_map("web", "2"));
    for known in [head(&app), older] {
        sync_to(&app, &known);
        assert_eq!(app.sandbox.report(&["--drift"]).warnings(), "");
    }
    sync_to(&app, &"1234abcd".repeat(5));
    app.edit(&config_map("web", "3"));
    for mode in [&["--drift"][..], &["--live"], &[], &["affected"]] {
        let warnings = app.sandbox.report(mode).warnings();
        assert_contains(&warnings, "commit 1234abc, which this clone lacks");
        assert_contains(&warnings, "git fetch");
    }
}

#[test]
fn a_base_that_is_too_old_for_the_clusters_spec_is_named_as_the_cause() {
    let app = Deployed::synced(&config_map("web", "1"));
    (app.sandbox.repo)
        .write(
            "app/Chart.yaml",
            "{apiVersion: v2, name: web, version: 1.0.0}",
        )
        .commit()
        .write("app/prod.yaml", "a: 1")
        .commit();
    app.configure("spec: {source: {helm: {valueFiles: [prod.yaml]}}}");
    let old = ["--base", "main~1", "--target", "main~1", "--all"];
    for is_recorded in [false, true] {
        if is_recorded {
            sync_to(&app, &head(&app));
        }
        let errors = app.sandbox.report(&old).assert_code(2).errors();
        assert_contains(&errors, "main~1 is probably too old for it");
        assert_contains(&errors, "--base");
    }
    app.configure("spec: {source: {helm: {valueFiles: [never.yaml]}}}");
    assert_lacks(&app.report(&[]).assert_code(2).errors(), "too old");
}

#[test]
fn trouble_is_mentioned_only_for_an_app_that_changes() {
    let app = Deployed::synced(&config_map("web", "1"));
    app.configure("status: {health: {status: Degraded}}");
    assert_eq!(app.report(&[]).warnings(), "");
    app.edit(&config_map("web", "2"));
    assert_contains(&app.report(&[]).warnings(), "already Degraded");
    app.configure(
        "status: {health: {status: Healthy}, operationState: {phase: Failed, startedAt: '2026-01-01T00:00:00Z', operation: {}}}",
    );
    let report = app.report(&["--live"]);
    assert_contains(&report.assert_code(1).warnings(), "the last sync failed");
    assert_eq!(report.json["complete"], true);
}
