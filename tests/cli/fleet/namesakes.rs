//! Apps of one name are told apart.

use serde_json::json;

use crate::support::{Sandbox, application, assert_contains, config_map};

/// `ook` is defined twice, for the clusters with these names, and both read the edited file.
fn two_ooks(clusters: [&str; 2]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.set_env("ARGOCD_DIFF_NO_CLUSTER", "true");
    for (file, cluster) in ["int", "prod"].into_iter().zip(clusters) {
        let app = application("ook", "ook")
            .replace(
                "server: 'https://kubernetes.default.svc'",
                &format!("name: {cluster}"),
            )
            .replace("project: default", &format!("project: {file}"));
        sandbox.repo.write(&format!("{file}.yaml"), app);
    }
    (sandbox.repo)
        .write("web.yaml", application("web", "ook"))
        .write("ook/config.yaml", config_map("ook", "1"))
        .commit()
        .write("ook/config.yaml", config_map("ook", "2"));
    sandbox
}

#[test]
fn every_app_says_where_it_goes() {
    let report = two_ooks(["int-eu", "prod-eu"]).report(&[]);
    let second = &report.apps()[1];
    assert_eq!(
        second["destination"],
        json!({"server": null, "name": "prod-eu", "namespace": "default"})
    );
    assert_eq!(second["project"], "prod");
    assert_eq!(second["environment"], json!(null));
    assert_eq!(report.json["environments"], json!([]));
    assert_eq!(report.app("web").get("qualifier"), None);
}

#[test]
fn the_cluster_tells_them_apart_or_else_the_file() {
    for (clusters, expected, folders) in [
        (
            ["int-eu", "prod-eu"],
            ["int-eu", "prod-eu"],
            ["ook_int-eu", "ook_prod-eu"],
        ),
        (
            ["eu", "eu"],
            ["int.yaml", "prod.yaml"],
            ["ook_int.yaml", "ook_prod.yaml"],
        ),
    ] {
        let sandbox = two_ooks(clusters);
        let report = sandbox.report(&[]);
        let listed = sandbox.run(&["affected"]).stdout;
        let printed = sandbox.run(&[]).stdout;
        let files = sandbox
            .command(&[])
            .env("KUBECTL_EXTERNAL_DIFF", "ls")
            .run()
            .stdout;
        sandbox
            .run(&["render", "--output-dir", "../out"])
            .assert_code(0);
        for (index, (qualifier, folder)) in expected.into_iter().zip(folders).enumerate() {
            assert_eq!(report.apps()[index]["qualifier"], qualifier);
            assert_contains(&listed, &format!("argocd/ook ({qualifier})\n"));
            assert_contains(&printed, &format!("ook ({qualifier})"));
            assert_contains(&files, &format!("ook.{qualifier}.v1.ConfigMap"));
            let written = sandbox.read(&format!("out/argocd/{folder}/configmap_default_ook.yaml"));
            assert_contains(&written, "value: ");
        }
        assert_contains(&listed, "argocd/web\n");
        assert_eq!(
            sandbox.run(&["affected", "-o", "name"]).stdout,
            "argocd/ook\nargocd/web\n"
        );
    }
}
