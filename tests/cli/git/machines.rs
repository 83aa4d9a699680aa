//! Machines as they are: another user's checkout, an odd `TMPDIR`, a time zone, a relative `PATH`.

use std::fs;

use super::{WEB_CHANGE, edited_chart, set_value, two_apps, values, wrap_helm};
use crate::support::{application, assert_contains, config_map, tools};

#[test]
fn another_users_checkout_is_trusted_wherever_git_would_trust_it() {
    let sandbox = two_apps();
    set_value(&sandbox.repo, "web", "new");
    let root = sandbox.repo.root().to_str().unwrap();
    // The mode lets the sandbox be removed afterwards.
    let give_away = "chmod 777 . && { chown 54321 . || sudo -n chown 54321 .; }";
    sandbox
        .program("sh", &["-c", give_away])
        .run()
        .assert_code(0);
    sandbox.script("git", &format!("exec {:?} \"$@\"", tools::path("newgit")));
    (sandbox.run(&[])).assert_fails_with(&["ownership", &format!("safe.directory {root}")]);

    let file = sandbox.write("gitconfig", format!("[safe]\ndirectory = {root}\n"));
    let counted = [
        ("GIT_CONFIG_COUNT", "1"),
        ("GIT_CONFIG_KEY_0", "safe.directory"),
        ("GIT_CONFIG_VALUE_0", root),
    ];
    for variables in [
        &counted[..],
        &[("GIT_CONFIG_PARAMETERS", "'safe.directory'='*'")],
        &[("GIT_CONFIG_GLOBAL", &file)],
    ] {
        let command = (variables.iter()).fold(sandbox.command(&[]), |it, (name, value)| {
            it.env(name, value)
        });
        assert_eq!(values(&command.report()), WEB_CHANGE, "{variables:?}");
    }
}

#[test]
fn an_empty_tmpdir_or_one_with_a_comma_works() {
    let sandbox = edited_chart(&[]);
    wrap_helm(&sandbox, "");
    let app = application("web", "chart") + "    helm: {valueFiles: [more.yaml]}\n";
    let repo = sandbox.repo.write("apps/web.yaml", app);
    repo.write("chart/more.yaml", "value: old")
        .commit()
        .write("chart/more.yaml", "value: new");
    fs::create_dir(sandbox.path("a,b")).unwrap();
    for folder in ["".into(), sandbox.path("a,b")] {
        let report = sandbox
            .command(&["--no-cache"])
            .env("TMPDIR", folder)
            .report();
        assert_eq!(values(&report), WEB_CHANGE);
    }
}

#[test]
fn templates_see_utc_whatever_the_time_zone() {
    let sandbox = edited_chart(&["web"]);
    let template = config_map("web", r#"{{ date "15:04 MST" 0 }}"#);
    sandbox.repo.write("chart/templates/map.yaml", template);
    for engine in ["--helm-engine=auto", "--helm-engine=binary"] {
        let report = sandbox.command(&[engine]).env("TZ", "Asia/Tokyo").report();
        assert_eq!(values(&report), ["web: old -> 00:00 UTC"]);
    }
}

#[test]
fn a_relative_entry_of_path_does_not_let_the_branch_choose_helm() {
    let sandbox = edited_chart(&["web"]);
    let script = sandbox.script("helm", "echo 'the helm of the branch' >&2; exit 1");
    fs::rename(script, sandbox.path("repo/helm")).unwrap();
    let command = || sandbox.command(&["--helm-engine=binary"]);
    let path = format!(".::{}", tools::bin_dir().display());
    assert_eq!(values(&command().env("PATH", path).report()), WEB_CHANGE);
    assert_contains(&command().env("PATH", ".").report().errors(), "not found");
}
