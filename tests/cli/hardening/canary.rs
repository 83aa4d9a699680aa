//! Plants a secret everywhere that one can be, and looks for it in everything that leaves a run.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::{chart_app, remote_app};
use crate::secrets::leaks::text_below;
use crate::support::{
    ArgoCd, Reply, Sandbox, Stub, application, assert_contains, assert_lacks, tools,
};

/// Every planted value starts with this.
const CANARY: &str = "CanaryCanary";
const LOGIN: &str = "CanaryCanaryLogin";

const FORMATS: [&str; 6] = ["fields", "unified", "summary", "json", "markdown", "html"];

fn secret(name: &str, body: &str) -> String {
    format!("---\napiVersion: v1\nkind: Secret\nmetadata: {{name: {name}}}\n{body}\n")
}

fn plant_in_manifests(sandbox: &Sandbox, value: &str) {
    let encoded = STANDARD.encode(value);
    let inline_values = format!(
        "    helm:
      values: |
        extra:
          kind: Secret
          stringData:
            a: {value}
      valuesObject: {{more: {{kind: Secret, data: {{a: {encoded}}}}}}}
"
    );
    let valid = secret(
        "canary",
        &format!("data: {{a: {encoded}}}\nstringData: {{b: {value}}}"),
    );
    let template = secret("canary-chart", "data: {a: {{ b64enc .Values.password }} }");
    for (path, content) in [
        ("valid/all.yaml", valid),
        (
            "valid/child.yaml",
            application("child", "chart") + &inline_values,
        ),
        (
            "not-base64/all.yaml",
            secret("canary-a", &format!("data: {{a: {value}!}}")),
        ),
        (
            "not-a-map/all.yaml",
            secret("canary-b", &format!("stringData: [{value}]")),
        ),
        (
            "misspelt/all.yaml",
            secret("canary-c", &format!("date: {{a: {value}}}")),
        ),
        (
            "not-yaml/all.yaml",
            secret("canary-d", &format!("stringData: {{a: \"{value}")),
        ),
        ("chart/templates/all.yaml", template),
        (
            "failing/templates/all.yaml",
            "{{ fail (b64enc .Values.password) }}".into(),
        ),
    ] {
        sandbox.repo.write(path, content);
    }
    for chart in ["chart", "failing"] {
        let metadata = "{apiVersion: v2, name: chart, version: 1.0.0}";
        sandbox.repo.write(&format!("{chart}/Chart.yaml"), metadata);
        sandbox.repo.write(
            &format!("{chart}/values.yaml"),
            format!("password: {value}"),
        );
    }
}

fn plant_in_cluster(argocd: &ArgoCd, server: &Stub) {
    let namespace = argocd.server.new_namespace("canary");
    let store = |app: String| {
        argocd.store(&app.replace("namespace: default", &format!("namespace: {namespace}")));
    };
    for name in [
        "valid",
        "not-base64",
        "not-a-map",
        "misspelt",
        "not-yaml",
        "failing",
    ] {
        store(application(name, name));
    }
    let parameter = format!("    helm: {{parameters: [{{name: token, value: {CANARY}}}]}}\n");
    store(application("chart", "chart") + &parameter);
    let live = secret(
        "canary",
        &format!("stringData: {{a: {CANARY}Live, c: {CANARY}Live}}"),
    );
    argocd.server.store(&namespace, &live);

    let url = server.url.as_str();
    let login = [("url", url), ("username", "user"), ("password", LOGIN)];
    argocd.store_secret("repo-creds", "login", &login);
    store(remote_app("remote-git", &format!("{url}/repo.git")));
    store(chart_app("remote-chart", &format!("{url}/charts")));
    for (name, password) in [
        ("in-url", LOGIN),
        ("in-bad-url", &format!("{LOGIN}/{LOGIN}")),
    ] {
        store(remote_app(
            name,
            &url.replace("://", &format!("://user:{password}@")),
        ));
    }
}

/// Notes in `seen/` the arguments of the tools, and all that the external diff is given.
fn spy(sandbox: &Sandbox) {
    let log = sandbox.write("seen/arguments", "");
    for name in ["helm", "git"] {
        let real = tools::path(name);
        sandbox.script(
            name,
            &format!(
                "echo {name} \"$@\" >>'{log}'; exec '{}' \"$@\"",
                real.display()
            ),
        );
    }
    let copy = format!("cp -R \"$@\" '{}'; exit 1", sandbox.path("seen").display());
    sandbox.set_env("KUBECTL_EXTERNAL_DIFF", sandbox.script("differ", &copy));
}

/// Base64 has three spellings of a text, by where in the encoded whole it starts.
#[track_caller]
fn assert_hidden(text: &str, value: &str) {
    assert_lacks(text, value);
    for skipped in 0..3 {
        let rest = &value[skipped..];
        assert_lacks(text, &STANDARD.encode(&rest[..rest.len() / 3 * 3]));
    }
}

#[test]
fn no_planted_secret_leaves_a_run() {
    let server = Stub::start(|request| {
        let echo = request
            .headers
            .get("authorization")
            .cloned()
            .unwrap_or_default();
        Reply::new(401, echo).header("WWW-Authenticate", "Basic realm=x")
    });
    let sandbox = Sandbox::new();
    let argocd = sandbox.argocd();
    plant_in_cluster(&argocd, &server);
    plant_in_manifests(&sandbox, &format!("{CANARY}Base"));
    sandbox.repo.commit();
    plant_in_manifests(&sandbox, &format!("{CANARY}Target"));
    spy(&sandbox);

    let seen = sandbox.path("seen");
    let files = FORMATS.map(|format| format!("--file={format}:../seen/{format}"));
    let lint = format!("--lint=cat >>'{}/linted'", seen.display());
    let assert_clean = |args: &[&str], more: &[String]| {
        let output = sandbox
            .command(args)
            .args(more)
            .args(["--all", "-vv"])
            .run();
        assert_hidden(&output.assert_code(2).text(), CANARY);
        assert_hidden(&text_below(&seen), CANARY);
    };
    assert_clean(&[&lint, "--show-hidden"], &files);
    assert_clean(&["--live"], &files);
    assert_clean(&["--server-side"], &files);
    assert_clean(&["render"], &[]);
    assert_clean(&["render", "--output-dir=../seen/rendered"], &[]);
    assert_hidden(&text_below(&sandbox.path("cache")), CANARY);

    // The secrets did come near each way out.
    assert_contains(&sandbox.read("seen/linted"), "canary-chart");
    assert_contains(&sandbox.read("seen/arguments"), "helm template");
    assert_contains(&sandbox.read("seen/arguments"), "/repo.git");
    assert!(
        server
            .requests()
            .iter()
            .any(|request| request.headers.contains_key("authorization"))
    );
    let shown = sandbox.run(&["valid", "--show-secrets", "--output=json"]);
    assert_contains(&shown.stdout, &format!("{CANARY}Target"));
}
