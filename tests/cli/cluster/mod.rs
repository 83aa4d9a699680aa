//! Reaching the API server, finding Argo CD and its apps, and what happens when that fails.

mod destinations;
mod faults;
mod groups;
mod kubeconfigs;
mod login;
mod namespaces;
mod rights;

use crate::support::{ArgoCd, Report, Sandbox, application, assert_contains, config_map};

/// A sandbox whose working tree edits the ConfigMap in `web/`.
fn edited_web() -> Sandbox {
    let sandbox = Sandbox::new();
    let repo = &sandbox.repo;
    repo.write("web/map.yaml", config_map("web", "1")).commit();
    repo.write("web/map.yaml", config_map("web", "2"));
    sandbox
}

/// The same, with the app `web` in a cluster.
fn set_up() -> (Sandbox, ArgoCd) {
    let sandbox = edited_web();
    let argocd = sandbox.argocd();
    argocd.store(&application("web", "web"));
    (sandbox, argocd)
}

#[track_caller]
fn assert_shows_the_edit(report: &Report) {
    assert_eq!(report.changes(), ["web: modified ConfigMap/web"]);
    report.assert_code(1);
}

#[test]
fn an_argo_cd_outside_the_known_versions_is_named() {
    let (sandbox, argocd) = set_up();
    argocd.set_version("v9.1.0");
    let report = sandbox.report(&[]);
    assert_shows_the_edit(&report);
    assert_contains(&report.warnings(), "v9.1.0 is outside the versions");
}
