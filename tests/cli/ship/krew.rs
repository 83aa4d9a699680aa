//! Packaging, tried with the real krew and its manifest validator.

use std::fs;

use crate::support::sandbox::BINARY;
use crate::support::{Output, Reply, Sandbox, Stub, assert_contains, tools};

const VERSION: &str = concat!("v", env!("CARGO_PKG_VERSION"));

fn with_krew() -> Sandbox {
    let sandbox = Sandbox::new();
    // The validator clears the environment, and krew must not ask GitHub for a newer self.
    let krew = tools::path("krew");
    let script = format!(r#"KREW_NO_UPGRADE_CHECK=1 exec '{}' "$@""#, krew.display());
    sandbox.script("kubectl-krew", &script);
    sandbox
}

fn package(sandbox: &Sandbox, args: &[&str]) -> Output {
    let script = format!("{}/krew/package.sh", tools::PROJECT_ROOT);
    sandbox
        .program(script, args)
        .args(["--out", "../dist"])
        .run()
}

#[test]
fn krew_installs_runs_and_removes_the_plugin() {
    let sandbox = with_krew();
    // The fastest compression, since a debug build is large.
    sandbox.script("gzip", r#"PATH=${PATH#*:} exec gzip -1 "$@""#);
    let packed = package(&sandbox, &["--binary", BINARY]);
    let files: Vec<&str> = packed.assert_code(0).stdout.lines().collect();
    let run = |line: &str| {
        let line = format!(r#"export KREW_ROOT="$HOME/krew"; PATH="$KREW_ROOT/bin:$PATH"; {line}"#);
        sandbox.program("sh", &["-c", &line]).run()
    };

    let (archive, manifest) = (files[0], files[1]);
    run(&format!(
        "kubectl krew install --manifest={manifest} --archive={archive}"
    ))
    .assert_code(0);
    assert_contains(
        &run("kubectl argocd-diff demo").assert_code(0).stdout,
        "Deployment",
    );

    // The links must outlast an upgrade, which changes the folder behind krew's own link.
    run("kubectl argocd-diff link").assert_code(0);
    let link = fs::read_link(sandbox.path("home/krew/bin/argocd-diff")).unwrap();
    assert_eq!(link, sandbox.path("home/krew/bin/kubectl-argocd_diff"));

    // krew uninstalls only when it has an index, and an empty one will do.
    run(r#"git init "$KREW_ROOT/index/default""#).assert_code(0);
    run("kubectl krew uninstall argocd-diff").assert_code(0);
    assert_contains(
        &run("kubectl argocd-diff version").stderr,
        "unknown command",
    );
}

#[test]
fn the_validator_downloads_and_accepts_every_platform() {
    let sandbox = with_krew();
    let dist = sandbox.path("dist");
    let releases = Stub::start(move |request| {
        let file = request
            .path
            .strip_prefix(&format!("/releases/download/{VERSION}/"));
        Reply::new(200, fs::read(dist.join(file.unwrap())).unwrap())
    });
    sandbox.set_env("HOMEPAGE", &releases.url);
    for target in [
        "x86_64-unknown-linux-gnu",
        "aarch64-unknown-linux-gnu",
        "x86_64-apple-darwin",
        "aarch64-apple-darwin",
    ] {
        // Each differs, so that a checksum in the wrong place is noticed.
        let binary = sandbox.write("stand-in", target);
        package(&sandbox, &["--target", target, "--binary", &binary]).assert_code(0);
    }

    let validator = tools::path("validate-krew-manifest");
    let validation = sandbox
        .program(validator, &["-manifest", "../dist/argocd-diff.yaml"])
        .run();
    assert_contains(
        &validation.assert_code(0).stderr,
        "all 4 spec.platforms installed fine",
    );
}

#[test]
fn the_manifest_lists_only_archives_that_exist() {
    let sandbox = Sandbox::new();
    let nothing = package(&sandbox, &["--manifest-only"]);
    assert_contains(&nothing.assert_code(1).stderr, "holds no archive");

    let binary = sandbox.write("stand-in", "");
    package(
        &sandbox,
        &["--target", "aarch64-apple-darwin", "--binary", &binary],
    )
    .assert_code(0);
    let manifest = crate::support::manifests::documents(&sandbox.read("dist/argocd-diff.yaml"));
    let spec = &manifest[0]["spec"];
    assert_eq!(spec["version"], VERSION);
    assert_eq!(spec["platforms"].as_array().unwrap().len(), 1);
    assert_eq!(
        spec["platforms"][0]["selector"]["matchLabels"]["os"],
        "darwin"
    );
}
