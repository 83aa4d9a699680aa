//! Completion through the real kubectl and real shells.

use serde_json::json;

use super::install;
use crate::support::daemon::free_port;
use crate::support::{Reply, Sandbox, Stub, application, assert_contains, tools};

fn installed() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.repo.commit().git(&["branch", "release-1"]);
    install(&sandbox);
    sandbox
}

/// What kubectl offers, without descriptions. It ends with a directive for the shell.
#[track_caller]
fn offered(sandbox: &Sandbox, words: &[&str]) -> Vec<String> {
    let kubectl = sandbox.program("kubectl", &["__complete", "argocd-diff"]);
    let output = kubectl.args(words).run();
    let lines = output.assert_code(0).stdout.lines();
    let values = lines.map(|line| line.split('\t').next().unwrap().to_owned());
    values.collect()
}

#[test]
fn kubectl_completes_commands_flags_and_their_values() {
    let sandbox = installed();
    assert_eq!(offered(&sandbox, &["doc"]), ["doctor", ":4"]);
    assert_eq!(offered(&sandbox, &["--server"]), ["--server-side", ":4"]);
    assert_eq!(offered(&sandbox, &["-o", "mark"]), ["markdown", ":4"]);
    assert_eq!(offered(&sandbox, &["--color=ne"]), ["never", ":4"]);
    assert!(
        !offered(&sandbox, &[""])
            .iter()
            .any(|it| it.starts_with('-'))
    );
}

#[test]
fn kubectl_completes_git_refs_and_paths() {
    let sandbox = installed();
    sandbox.repo.write("apps/web.yaml", "");
    assert_eq!(
        offered(&sandbox, &["--base", ""]),
        ["main", "release-1", ":4"]
    );
    assert_eq!(
        offered(&sandbox, &["render", "--target", "r"]),
        ["release-1", ":4"]
    );
    assert_eq!(offered(&sandbox, &["--apps", "ap"]), ["apps/", ":6"]);
}

#[test]
fn kubectl_completes_contexts_and_the_apps_of_the_chosen_one() {
    let sandbox = installed();
    let away = json!({"server": format!("https://127.0.0.1:{}", free_port())});
    sandbox.add_raw_context("away", away, json!({}));
    let argocd = sandbox.argocd();
    argocd.store(&(application("web", "web") + &application("worker", "worker")));

    assert_eq!(
        offered(&sandbox, &["--context", ""]),
        ["admin", "away", ":4"]
    );
    assert_eq!(offered(&sandbox, &["w"]), [":4"]);
    for words in [
        &["--context", "admin", "w"],
        &["render", "--context=admin", "w"],
    ] {
        // A busy machine can miss completion's short deadline.
        crate::support::wait_until("apps are offered", || {
            offered(&sandbox, words) == ["web", "worker", ":4"]
        });
    }
}

#[test]
fn a_cluster_that_hangs_and_a_noisy_login_go_unnoticed() {
    let sandbox = installed();
    let silent = Stub::start(|_| Reply::never());
    sandbox.script(
        "sign-in",
        "echo 'Signing in' >&2; echo '{status: {token: a}}'",
    );
    let user = json!({"exec": {"command": "sign-in"}});
    sandbox.add_raw_context("silent", json!({"server": silent.url}), user);
    sandbox.set_env("ARGOCD_DIFF_REQUEST_TIMEOUT", "0");

    let completer = sandbox.program("kubectl_complete-argocd_diff", &["w"]);
    let transcript = completer.in_terminal(80, 24).finish();
    assert_eq!(
        (transcript.text.as_str(), transcript.code),
        (":4\n", Some(0))
    );
}

/// Types a line with a tab in it at an interactive shell, and waits for the completed word.
fn assert_tab_completes(shell: &str, args: &[&str], load: &str) {
    let sandbox = installed();
    let mut terminal = sandbox
        .program(tools::path(shell), args)
        .in_terminal(200, 24);
    terminal.send(&format!("{load}; echo LOADED$((1 + 1))\r"));
    terminal.expect("LOADED2").send("argocd-diff --base rel\t");
    terminal.expect("ease-1");
}

#[test]
fn bash_completes_at_its_prompt() {
    let load = "eval \"$(argocd-diff completion bash)\"";
    assert_tab_completes("bash", &["--norc", "--noprofile"], load);
}

#[test]
fn zsh_completes_at_its_prompt() {
    let load = "autoload compinit; compinit -u; source <(argocd-diff completion zsh)";
    assert_tab_completes("zsh", &["--no-rcs"], load);
}

#[test]
fn fish_completes_a_line() {
    let sandbox = installed();
    let script = "argocd-diff completion fish | source; complete -C 'argocd-diff --base rel'";
    let fish = sandbox.program(tools::path("fish"), &["--no-config", "-c", script]);
    assert_eq!(fish.run().assert_code(0).stdout, "release-1\n");
}

#[test]
fn powershell_gets_a_script_and_an_answer_to_what_that_asks() {
    let sandbox = installed();
    let script = sandbox.run(&["completion", "powershell"]).stdout;
    assert_contains(&script, "-Native -CommandName argocd-diff");
    assert_contains(&script, r#"$env:_ARGOCD_DIFF_COMPLETE = "powershell""#);

    let ask = sandbox.command(&["--", "argocd-diff", "--base", "rel"]);
    let answer = ask.env("_ARGOCD_DIFF_COMPLETE", "powershell").run();
    assert_eq!(answer.stdout, "release-1\n");
}

#[test]
fn kubectl_completes_finding_codes_and_apps_from_files() {
    let sandbox = installed();
    assert_eq!(
        offered(&sandbox, &["--fail-on", "data"]),
        ["data-loss", ":4"]
    );
    (sandbox.repo)
        .write("apps/web.yaml", application("web", "web"))
        .write("web/map.yaml", crate::support::config_map("web", "1"))
        .commit();
    for words in [&["--no-cluster", "w"][..], &["w"]] {
        crate::support::wait_until("apps are offered", || {
            offered(&sandbox, words) == ["web", ":4"]
        });
    }
}

#[test]
fn kubectl_completes_environments() {
    let sandbox = installed();
    let settings = "environments: [{name: production}, {name: staging}]";
    sandbox.repo.write(".argocd-diff.yaml", settings).commit();
    assert_eq!(offered(&sandbox, &["--env", "p"]), ["production", ":4"]);
    assert_eq!(
        offered(&sandbox, &["--fail-on", "env:s"]),
        ["env:staging", ":4"]
    );
}
