//! Changes that reach an app by a way that its spec and files do not show.

use super::{edited_web, parent, tracked};
use crate::support::{REPO_URL, Sandbox, application, config_map};

fn with_shared_base() -> Sandbox {
    let sandbox = edited_web();
    sandbox
        .repo
        .write("base/kustomization.yaml", "resources: [cm.yaml]\n")
        .write("base/cm.yaml", config_map("base", "1"));
    sandbox
}

#[test]
fn a_pinned_source_whose_remote_base_follows_the_change_is_selected() {
    let sandbox = with_shared_base();
    let repo = sandbox.repo.write(
        "overlay/kustomization.yaml",
        format!("resources: ['{REPO_URL}//base?ref=main']\n"),
    );
    repo.write(
        "apps/frozen.yaml",
        application("frozen", "overlay").replace("HEAD", "v1"),
    )
    .commit()
    .git(&["tag", "v1"]);
    repo.remove("overlay")
        .write("apps/base.yaml", application("base", "base"))
        .commit();
    repo.write("base/cm.yaml", config_map("base", "2"));
    assert_eq!(
        sandbox.report(&["--no-cluster"]).changes(),
        [
            "base: modified ConfigMap/base",
            "frozen: modified ConfigMap/base"
        ]
    );
}

#[test]
fn a_source_that_cannot_be_fetched_is_a_gap_only_beside_a_manifest_that_nothing_reads() {
    let sandbox = with_shared_base();
    let foreign =
        application("foreign", "overlay").replace(REPO_URL, "https://127.0.0.1:1/other.git");
    let foreign = foreign.replace("namespace: default", "namespace: foreign");
    sandbox.repo.write("apps/foreign.yaml", foreign).commit();
    sandbox
        .repo
        .write("web/cm.yaml", config_map("web", "3"))
        .write("scripts/run.sh", "true");
    assert_eq!(
        sandbox.report(&["--no-cluster"]).assert_code(1).warnings(),
        ""
    );
    sandbox
        .repo
        .commit()
        .write("base/cm.yaml", config_map("base", "2"));
    assert_eq!(
        sandbox.report(&["--no-cluster"]).assert_code(2).gaps(),
        ["not-checked"]
    );
}

#[test]
fn a_parent_whose_files_mention_no_app_is_found_when_nothing_else_reads_the_change() {
    use base64::Engine;
    let sandbox = edited_web();
    let child = base64::engine::general_purpose::STANDARD
        .encode(application("api", "api").replace("metadata:", "metadata:\n  namespace: argocd"));
    let repo = sandbox
        .repo
        .write("apps/root.yaml", application("root", "root"));
    repo.write(
        "root/Chart.yaml",
        "apiVersion: v2\nname: root\nversion: 0.1.0\n",
    )
    .write(
        "root/templates/app.yaml",
        format!("{{{{ b64dec `{child}` }}}}"),
    )
    .write("api/cm.yaml", config_map("api", "1"))
    .commit()
    .write("api/cm.yaml", config_map("api", "2"));
    assert_eq!(
        sandbox.report(&["--no-cluster"]).changes(),
        ["api: modified ConfigMap/api"]
    );
}

#[test]
fn a_parent_that_is_out_of_sync_shows_its_childs_pending_and_present_specs() {
    let sandbox = Sandbox::new();
    let argocd = sandbox.argocd();
    argocd
        .store(&parent("root", "apps", "$ARGOCD"))
        .store(&tracked(&application("web", "old"), "web", "root"));
    let repo = sandbox
        .repo
        .write("apps/web.yaml", application("web", "new"));
    repo.write("old/cm.yaml", config_map("old", "1"))
        .write("new/cm.yaml", config_map("new", "1"));
    for folder in ["old", "new"] {
        repo.commit()
            .write(&format!("{folder}/cm.yaml"), config_map(folder, "2"));
        assert_eq!(
            sandbox.report(&[]).changes(),
            [format!("web: modified ConfigMap/{folder}")]
        );
    }
}

#[test]
fn narrowing_a_project_looks_past_a_status_that_is_out_of_date() {
    let sandbox = Sandbox::new();
    let argocd = sandbox.argocd();
    let status =
        "status: {resources: [{version: v1, kind: Service, namespace: default, name: web}]}\n";
    let member = application("web", "web").replace("project: default", "project: team");
    argocd
        .store(&parent("root", "apps", "$ARGOCD"))
        .store(&(member + status));
    let deny = |kind: &str| {
        let spec = format!(
            "sourceRepos: ['*'], destinations: [{{server: '*', namespace: '*'}}], namespaceResourceBlacklist: [{{group: '', kind: {kind}}}]"
        );
        sandbox.repo.write("apps/team.yaml", format!("{{apiVersion: argoproj.io/v1alpha1, kind: AppProject, metadata: {{name: team}}, spec: {{{spec}}}}}"))
    };
    deny("Pod")
        .write("web/cm.yaml", config_map("web", "1"))
        .commit();
    deny("Secret");
    assert_eq!(sandbox.report(&[]).app_names(), ["root"]);
    deny("ConfigMap");
    assert_eq!(sandbox.report(&[]).findings(), ["project-denied"]);
}
