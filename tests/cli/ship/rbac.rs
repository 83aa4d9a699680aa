//! Each shipped role is enough for its level on a real API server, and the level below is not.

use crate::support::{
    ArgoCd, Reply, Report, Sandbox, Stub, application, assert_contains, config_map, tools,
    wait_until,
};

const IN_SYNC: &str = "
apiVersion: v1
kind: ConfigMap
metadata:
  name: rbac-web
  namespace: default
  annotations: {argocd.argoproj.io/tracking-id: 'web:/ConfigMap:default/rbac-web'}
data: {value: '1'}
";

const NEW_ROLE: &str = "
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: rbac-web}
rules: [{apiGroups: [''], resources: [pods], verbs: [delete]}]
";

const CHANGES: [&str; 2] = [
    "web: added Role/rbac-web",
    "web: modified ConfigMap/rbac-web",
];

/// A cluster with all the roles, as they are shipped, and a change to one app.
pub(super) fn with_shipped_roles() -> (Sandbox, ArgoCd) {
    let sandbox = Sandbox::new();
    let repo = &sandbox.repo;
    repo.write("web/map.yaml", config_map("rbac-web", "1"))
        .commit();
    repo.write("web/map.yaml", config_map("rbac-web", "2"));
    repo.write("web/role.yaml", NEW_ROLE);
    let argocd = sandbox.only_argocd("argocd");
    argocd.store(&application("web", "web")).store(IN_SYNC);
    for (level, question) in [
        ("preview", ["list", "applications.argoproj.io"]),
        ("cluster-credentials", ["list", "secrets"]),
        ("live", ["list", "pods"]),
        ("server-side", ["patch", "pods"]),
    ] {
        let file = format!("{}/plugin-manifest/rbac/{level}.yaml", tools::PROJECT_ROOT);
        argocd.store(&std::fs::read_to_string(file).unwrap());
        wait_until("the role takes effect", || {
            let ask = sandbox.program("kubectl", &["auth", "can-i", "--namespace=argocd"]);
            ask.args(question).args(holding(&[level])).run().code == Some(0)
        });
    }
    (sandbox, argocd)
}

/// The flags that make a run that of someone with just these levels.
pub(super) fn holding(levels: &[&str]) -> Vec<String> {
    let groups = levels
        .iter()
        .map(|it| format!("--as-group=argocd-diff-{it}"));
    groups.chain(["--as=someone".to_owned()]).collect()
}

fn report(sandbox: &Sandbox, levels: &[&str], args: &[&str]) -> Report {
    sandbox.command(args).args(holding(levels)).report()
}

#[track_caller]
fn assert_enough(report: &Report, changes: &[&str]) {
    assert_eq!(report.changes(), changes, "{}", report.output);
    assert_eq!(report.warnings(), "");
    assert_eq!(report.findings(), [""; 0], "{}", report.output);
    report.assert_code(1);
}

#[test]
fn preview() {
    let (sandbox, _argocd) = with_shipped_roles();
    assert_enough(&report(&sandbox, &["preview"], &[]), &CHANGES);
    sandbox.command(&[]).args(holding(&[])).run().assert_code(2);
}

#[test]
fn live() {
    let (sandbox, _argocd) = with_shipped_roles();
    assert_enough(
        &report(&sandbox, &["preview", "live"], &["--live"]),
        &CHANGES,
    );
    report(&sandbox, &["preview"], &["--live"]).assert_code(2);
}

#[test]
fn server_side() {
    let (sandbox, _argocd) = with_shipped_roles();
    let levels = ["preview", "live", "server-side"];
    assert_enough(&report(&sandbox, &levels, &["--server-side"]), &CHANGES);

    let without = report(&sandbox, &levels[..2], &["--server-side"]);
    assert_contains(&without.output.stdout, "patch");
}

#[test]
fn cluster_credentials() {
    let (sandbox, argocd) = with_shipped_roles();
    let url = start_private_helm_repository(&sandbox);
    let login = [("username", "ada"), ("password", "secret")];
    let data = [[("url", &*url), ("type", "helm")], login].concat();
    argocd.store_secret("repository", "charts", &data);
    argocd.store(&format!(
        "
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {{name: private}}
spec:
  project: default
  destination: {{name: in-cluster, namespace: default}}
  source: {{repoURL: '{url}', chart: private, targetRevision: 1.0.0}}
"
    ));
    let render = |levels| {
        sandbox
            .command(&["render", "private"])
            .args(holding(levels))
            .run()
    };

    assert_contains(&render(&["preview"]).assert_code(2).stderr, "--repo-creds");
    let rendered = render(&["preview", "cluster-credentials"]);
    assert_contains(&rendered.assert_code(0).stdout, "name: from-private-chart");
}

fn start_private_helm_repository(sandbox: &Sandbox) -> String {
    sandbox.write(
        "chart/Chart.yaml",
        "{apiVersion: v2, name: private, version: 1.0.0}",
    );
    sandbox.write(
        "chart/templates/map.yaml",
        config_map("from-private-chart", "1"),
    );
    let folder = sandbox.path("chart");
    for args in [&["package", "."][..], &["repo", "index", "."]] {
        sandbox
            .program("helm", args)
            .current_dir(&folder)
            .run()
            .assert_code(0);
    }
    let repository = Stub::start(move |request| match request.headers.get("authorization") {
        Some(login) if login == "Basic YWRhOnNlY3JldA==" => {
            Reply::new(200, std::fs::read(folder.join(&request.path[1..])).unwrap())
        }
        _ => Reply::new(401, ""),
    });
    repository.url
}
