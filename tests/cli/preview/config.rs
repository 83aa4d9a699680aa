//! `.argocd-diff.yaml` and the `ARGOCD_DIFF_*` variables.

use crate::support::{Sandbox, application, assert_contains, config_map};

fn configured(config: impl AsRef<[u8]>) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .repo
        .write(".argocd-diff.yaml", config)
        .write("apps/web.yaml", application("web", "web"));
    sandbox
        .repo
        .write("web/cm.yaml", config_map("web", "1"))
        .commit();
    sandbox.repo.write("web/cm.yaml", config_map("web", "2"));
    sandbox
}

#[test]
fn a_flag_beats_a_variable_which_beats_the_file() {
    let sandbox = configured("no-cluster: true\nexit-code: false\n");
    sandbox.run(&[]).assert_code(0);
    sandbox
        .command(&[])
        .env("ARGOCD_DIFF_EXIT_CODE", "")
        .run()
        .assert_code(0);
    sandbox.set_env("ARGOCD_DIFF_EXIT_CODE", "1");
    sandbox.run(&[]).assert_code(1);
    sandbox.run(&["--exit-code=false"]).assert_code(0);
}

#[test]
fn the_file_serves_every_command_from_any_folder() {
    let sandbox = configured("noCluster: true\napps: [apps]\n");
    let listed = sandbox
        .command(&["affected", "-o", "name"])
        .current_dir(sandbox.path("repo/web"))
        .run();
    assert_eq!(listed.assert_code(0).stdout, "argocd/web\n");
}

#[test]
fn a_branch_cannot_loosen_its_own_checks() {
    let sandbox = configured("no-cluster: true\nfail-on: [repeated-resource]\n");
    sandbox
        .repo
        .write("web/again.yaml", config_map("web", "3"))
        .write(".argocd-diff.yaml", "no-cluster: true\n");
    assert_contains(
        &sandbox.report(&[]).assert_code(3).warnings(),
        "edits .argocd-diff.yaml",
    );
    sandbox
        .run(&["--config", ".argocd-diff.yaml"])
        .assert_code(1);
}

#[test]
fn a_bad_setting_is_an_error_that_names_the_file_and_the_way_out() {
    let cases = [
        ("fail-no: [error]", "did you mean `fail-on`?"),
        ("fail-on: [dataloss]", "did you mean `data-loss`?"),
        ("lint: [touch /tmp/ran]", "pass --lint"),
        ("show-secrets: true", "ARGOCD_DIFF_SHOW_SECRETS"),
        ("apps: [../elsewhere]", "leaves the repository"),
        ("kube-version: 1.30", "put it in quotes"),
        ("output: table", "fields, unified"),
        ("no-cluster: [", "line"),
    ];
    for (setting, advice) in cases {
        configured(setting)
            .run(&[])
            .assert_fails_with(&[".argocd-diff.yaml on main", advice]);
    }
}

#[test]
fn the_file_is_read_as_editors_save_it() {
    let clean = "# Settings\r\nno-cluster: yes\r\nexit-code: no\r\n";
    let utf16: Vec<u8> = format!("\u{feff}{clean}")
        .encode_utf16()
        .flat_map(u16::to_be_bytes)
        .collect();
    for saved in [
        clean.as_bytes(),
        format!("\u{feff}{clean}").as_bytes(),
        &utf16,
    ] {
        assert_contains(
            &configured(saved).run(&[]).assert_code(0).stdout,
            "1 to change",
        );
    }
}

#[test]
fn a_flag_beats_the_file_where_another_key_says_the_opposite() {
    let sandbox = configured("live: true\nall-namespaces: true\n");
    sandbox.run(&["--no-cluster"]).assert_code(1);

    let argocd = sandbox.argocd();
    argocd.store(&application("web", "web"));
    let report = sandbox.report(&["--live=false", "-n", &argocd.namespace]);
    assert_eq!(report.json["mode"], "git");
    assert_eq!(report.json["summary"]["applications"]["known"], 1);
    sandbox
        .run(&["-n", "nowhere"])
        .assert_fails_with(&["there are none"]);
}

#[test]
fn a_context_beats_no_cluster_in_the_file() {
    let output = configured("no-cluster: true\n").run(&["--context", "prod"]);
    output.assert_fails_with(&["no context `prod`"]);
}

#[test]
fn variables_and_leading_flags_reach_the_other_commands() {
    let sandbox = configured("no-cluster: true\n");
    let listed = sandbox.run(&["-o", "json", "affected"]);
    assert_contains(&listed.assert_code(0).stdout, "\"chains\"");

    sandbox.set_env("ARGOCD_DIFF_OUTPUT", "json");
    sandbox.set_env("ARGOCD_DIFF_OUTPUT_DIR", sandbox.path("out"));
    sandbox.set_env("ARGOCD_DIFF_VERBOSE", "true");
    assert_contains(&sandbox.run(&["render"]).assert_code(0).stderr, "info:");
    let written = sandbox.read("out/argocd/web/configmap_default_web.json");
    assert_contains(&written, "\"value\": \"2\"");
}

#[test]
fn a_file_for_the_first_release_still_applies() {
    let sandbox = super::edited_web();
    let file = sandbox.write("old.yaml", include_str!("../../released/argocd-diff.yaml"));
    let report = crate::support::Report::parse(sandbox.run(&["--config", &file]));
    assert_eq!(
        report.assert_code(0).changes(),
        ["web: modified ConfigMap/web"]
    );
}
