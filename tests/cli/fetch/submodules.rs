//! Submodules of the repository under review that its clone lacks.

use super::*;
use crate::support::{Repo, assert_lacks};

const TEMPLATE: &str = "
apiVersion: v1
kind: ConfigMap
metadata: {name: web}
data: {value: 'VERSION {{ .Values.colour }}'}
";

/// Sets the submodule's pointer as a checkout without submodules has it: over an empty folder.
fn point_at(repo: &Repo, path: &str, commit: &str) {
    std::fs::create_dir_all(repo.root().join(path)).unwrap();
    let entry = format!("160000,{commit},{path}");
    repo.git(&["update-index", "--add", "--cacheinfo", &entry]);
}

#[test]
fn an_app_gets_the_submodule_that_it_reads_and_no_other() {
    let (gitea, (sandbox, argocd)) = (Gitea::shared(), with_cluster());
    let library = Repo::init(sandbox.path("library"));
    let commits = ["1", "2"].map(|version| {
        library
            .write(
                "web/Chart.yaml",
                "apiVersion: v2\nname: web\nversion: 1.0.0\n",
            )
            .write(
                "web/templates/cm.yaml",
                TEMPLATE.replace("VERSION", version),
            )
            .commit()
            .git(&["rev-parse", "HEAD"])
    });
    let owner = gitea.new_organisation();
    gitea.publish_repository(&owner, "library", &library);
    let (url, absent) = (
        gitea.https_url(&owner, "library"),
        gitea.https_url(&owner, "absent"),
    );
    store_login(&argocd, "library", &url, &[]);
    let modules = format!(
        "[submodule \"unused\"]\npath = unused\nurl = {absent}\n\
         [submodule \"vendor\"]\npath = vendor\nurl = {url}\n"
    );
    let mut source = local("vendor/web");
    source["helm"] = json!({"valueFiles": ["../../prod.yaml"]});
    write_app(&sandbox, source);
    let repo = &sandbox.repo;
    point_at(repo, "unused", &commits[0]);
    point_at(repo, "vendor", &commits[0]);
    repo.write(".gitmodules", modules)
        .write("prod.yaml", "colour: red")
        .commit();

    repo.write("README.md", "");
    let anonymous = sandbox.report(&["--repo-creds=none"]);
    assert_eq!(anonymous.assert_code(0).warnings(), "");

    // The submodule's chart might read this one.
    repo.write("other.yaml", "colour: green");
    let unread = sandbox.report(&["--repo-creds=none"]);
    assert_contains(&unread.assert_code(2).warnings(), "submodule vendor");
    repo.remove("other.yaml");

    repo.write("prod.yaml", "colour: blue");
    assert_change(&sandbox.report(&[]), "web", ["1 red", "1 blue"]);
    assert_fails(
        &sandbox.report(&["--repo-creds=none"]),
        &["submodule vendor", "git submodule update"],
    );

    repo.commit().branch("bump");
    point_at(repo, "vendor", &commits[1]);
    repo.commit();
    let report = sandbox.report(&[]);
    assert_change(&report, "web", ["1 blue", "2 blue"]);
    assert_lacks(&report.warnings(), "submodule");

    // Argo CD then leaves the folder empty.
    argocd.set_params(&[("reposerver.enable.git.submodule", "false")]);
    assert_fails(
        &sandbox.report(&["--all"]),
        &["vendor/web", "does not exist"],
    );
}
