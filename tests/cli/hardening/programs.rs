//! A git or a plugin that breaks. Helm and Kustomize have theirs in `render::faults`.

use super::{assert_app_fails, remote_app};
use crate::support::{Reply, Sandbox, Stub, application, config_map};

/// A script, the time that it gets, and what its failure must say.
const FAULTS: [(&str, &str, &str); 3] = [
    ("sleep 600", "300ms", "timed out"),
    (
        "echo 'kind: Half'; kill -SEGV $$",
        "0",
        "crashed (signal 11)",
    ),
    ("exec cat /dev/zero", "0", "limit of 256 MB"),
];

/// Takes `program` from missing through every fault. Only the app `broken` needs it.
fn assert_only_its_app_fails(sandbox: &Sandbox, program: &str, args: &[&str]) {
    let repo = &sandbox.repo;
    repo.write("apps/plain.yaml", application("plain", "plain"));
    repo.write("plain/all.yaml", config_map("plain", "1"))
        .commit();
    repo.write("plain/all.yaml", config_map("plain", "2"));
    sandbox.only_tools(&["sleep", "cat"]);
    let assert_fails = |cause| {
        let report = sandbox
            .command(&["--no-cluster", "--all"])
            .args(args)
            .report();
        assert_app_fails(&report, "broken", cause);
        assert_eq!(report.app("plain")["status"], "modified");
    };
    assert_fails(program);
    for (script, timeout, cause) in FAULTS {
        sandbox.script(program, script);
        sandbox.set_env("ARGOCD_EXEC_TIMEOUT", timeout);
        assert_fails(cause);
    }
}

#[test]
fn a_broken_git_fails_only_the_apps_from_other_repositories() {
    let (sandbox, server) = (Sandbox::new(), Stub::start(|_| Reply::new(404, "")));
    sandbox
        .repo
        .write("apps/broken.yaml", remote_app("broken", &server.url));
    assert_only_its_app_fails(&sandbox, "git", &[]);
}

#[test]
fn a_broken_plugin_fails_only_its_own_apps() {
    let sandbox = Sandbox::new();
    let definition = sandbox.write(
        "plugin.yaml",
        "{kind: ConfigManagementPlugin, metadata: {name: own}, spec: {generate: {command: [maker]}}}",
    );
    let app = application("broken", "broken") + "    plugin: {name: own}\n";
    sandbox
        .repo
        .write("apps/broken.yaml", app)
        .write("broken/input", "");
    assert_only_its_app_fails(&sandbox, "maker", &["--plugin", &definition]);
}
