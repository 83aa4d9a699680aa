use std::fs;
use std::os::unix::fs::symlink;

use super::install;
use crate::support::sandbox::BINARY;
use crate::support::{Report, Sandbox, application, assert_contains, assert_lacks, config_map};

#[test]
fn the_links_are_made_once() {
    let sandbox = Sandbox::new();
    insta::assert_snapshot!(sandbox.command(&["link", "--dir"]).args([sandbox.path("new")]).run(), @r"
    linked $ROOT/new/kubectl-argocd_diff for `kubectl argocd-diff`
    linked $ROOT/new/argocd-diff for `argocd diff`
    linked $ROOT/new/kubectl_complete-argocd_diff for tab completion in kubectl
    --- stderr
    note: add $ROOT/new to PATH for these to work
    --- exit 0
    ");
    let again = sandbox.run(&["link", "--dir", "../new"]);
    assert_lacks(&again.assert_code(0).stdout, "linked");
}

#[test]
fn help_and_hints_use_the_name_that_was_called() {
    let sandbox = Sandbox::new();
    install(&sandbox);
    // With this one missing, `doctor` has a hint to give.
    fs::remove_file(sandbox.path("bin/kubectl_complete-argocd_diff")).unwrap();

    let as_kubectl = sandbox.program("kubectl", &["argocd-diff", "--help"]).run();
    assert_contains(&as_kubectl.stdout, "Usage: kubectl argocd-diff");

    // argocd runs `argocd-diff` from PATH with the remaining arguments.
    for args in [
        &["--help"][..],
        &["render", "--help"],
        &["--typo"],
        &["doctor"],
    ] {
        let text = sandbox.program("argocd-diff", args).run().text();
        assert_contains(&text, "argocd diff");
        assert_lacks(&text, "kubectl argocd-diff ");
    }
}

#[test]
fn under_argocd_json_is_printed_only_with_an_exit_code_that_leaves_it_valid() {
    let sandbox = Sandbox::new();
    install(&sandbox);
    let repo = &sandbox.repo;
    repo.write("apps/web.yaml", application("web", "web"));
    repo.write("web/map.yaml", config_map("web", "1")).commit();
    repo.write("web/map.yaml", config_map("web", "2"));
    let run = |args: &[&str]| {
        let command = sandbox.program("argocd-diff", &["--no-cluster", "-o", "json"]);
        command.args(args).run()
    };
    let assert_refused = |args: &[&str]| {
        let output = run(args);
        assert_eq!(
            output
                .assert_fails_with(&["spoil the JSON", "--file"])
                .stdout,
            ""
        );
    };
    assert_refused(&[]);
    assert_eq!(
        Report::parse(run(&["--exit-code=false"]))
            .assert_code(0)
            .changes()
            .len(),
        1
    );
    repo.write(
        "web/map.yaml",
        "{apiVersion: v1, kind: ConfigMap, metadata: [",
    );
    assert_refused(&["--exit-code=false"]);
}

#[test]
fn another_program_is_left_alone_and_the_rest_are_linked() {
    let sandbox = Sandbox::new();
    sandbox.script("argocd-diff", "echo mine");

    let output = sandbox.run(&["link", "--dir", "../bin"]);
    output.assert_fails_with(&["left another program alone", "bin/argocd-diff"]);
    assert_eq!(sandbox.program("argocd-diff", &[]).run().stdout, "mine\n");
    assert!(sandbox.path("bin/kubectl_complete-argocd_diff").exists());
}

#[test]
fn cargos_second_binary_is_not_another_program() {
    let sandbox = Sandbox::new();
    let twin = env!("CARGO_BIN_EXE_kubectl-argocd_diff");
    symlink(twin, sandbox.path("bin/kubectl-argocd_diff")).unwrap();
    install(&sandbox);
    let kept = fs::read_link(sandbox.path("bin/kubectl-argocd_diff"));
    assert_eq!(kept.unwrap().to_str(), Some(twin));
}

#[test]
fn only_a_dead_link_of_our_own_is_replaced() {
    let sandbox = Sandbox::new();
    let (ours, theirs) = ("bin/kubectl-argocd_diff", "bin/argocd-diff");
    symlink("/removed/kubectl-argocd-diff", sandbox.path(ours)).unwrap();
    symlink("/unmounted/tool", sandbox.path(theirs)).unwrap();

    sandbox.run(&["link", "--dir", "../bin"]).assert_code(2);
    let target = |link| fs::read_link(sandbox.path(link)).unwrap();
    assert_eq!(target(ours).to_str(), Some(BINARY));
    assert_eq!(target(theirs).to_str(), Some("/unmounted/tool"));
}
