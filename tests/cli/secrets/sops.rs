//! Files that the real sops has encrypted for an age key, which the preview does not have.

use serde_json::{Value, json};

use super::{add_app, add_chart, pointers, preview};
use crate::support::manifests::documents;
use crate::support::{Report, Sandbox, application, assert_contains, assert_lacks};

const ONLY_DATA: &str = "--encrypted-regex=^(data|stringData)$";
const EVERYTHING: &str = "--encrypted-regex=.*";
const ENABLE_PLUGINS: &str = "--kustomize-build-options=--enable-alpha-plugins --enable-exec";

struct Vault {
    sandbox: Sandbox,
    key_file: String,
    recipient: String,
}

impl Vault {
    fn new() -> Self {
        let sandbox = Sandbox::new();
        let key = sandbox.program("age-keygen", &[]).run().stdout;
        let mut words = key.split_whitespace();
        Self {
            recipient: words.find(|it| it.starts_with("age1")).unwrap().to_owned(),
            key_file: sandbox.write("key.txt", &key),
            sandbox,
        }
    }

    fn sops(&self, args: &[&str]) {
        let sops = self.sandbox.program("sops", args);
        let output = sops.env("SOPS_AGE_KEY_FILE", &self.key_file).run();
        output.assert_code(0);
    }

    fn encrypt(&self, path: &str, content: &str, which: &str) {
        self.sandbox.repo.write(path, content);
        self.sops(&["encrypt", "--age", &self.recipient, which, "-i", path]);
    }

    /// Leaves the ciphertext of all other values as it is.
    fn set(&self, path: &str, key: &str, value: Value) {
        self.sops(&["set", path, key, &value.to_string()]);
    }

    /// An app whose kustomization has one ksops generator, with these fields.
    fn ksops_app(&self, kustomization: &str, generator: &str) {
        add_app(&self.sandbox, "web", "");
        let header = "apiVersion: viaduct.ai/v1\nkind: ksops\n";
        let repo = &self.sandbox.repo;
        repo.write("web/ksops.yaml", format!("{header}{generator}"));
        let kustomization = format!("{kustomization}\ngenerators: [ksops.yaml]");
        repo.write("web/kustomization.yaml", kustomization);
    }

    #[track_caller]
    fn preview(&self, args: &[&str]) -> Report {
        let report = preview(&self.sandbox, args);
        for text in [
            "Canary",
            "Q2FuYXJ5",
            "ENC[",
            "sopsvalue",
            "age1",
            "lastmodified",
        ] {
            assert_lacks(&report.output.text(), text);
        }
        report
    }
}

fn secret(metadata: &str, data: &str) -> String {
    format!("apiVersion: v1\nkind: Secret\nmetadata: {metadata}\nstringData: {data}\n")
}

const AS_FUNCTION: &str =
    "metadata: {name: s, annotations: {config.kubernetes.io/function: 'exec: {path: ksops}'}}\n";
const POD: &str = "
apiVersion: v1
kind: Pod
metadata: {name: web}
spec: {containers: [{name: web, image: web, envFrom: [{secretRef: {name: db}}]}]}";

#[test]
fn a_plain_manifest_shows_which_keys_differ_and_a_new_recipient_is_no_change() {
    let vault = Vault::new();
    add_app(&vault.sandbox, "web", "");
    let data = "{kept: Canary1, edited: Canary2, gone: Canary3}";
    vault.encrypt("web/db.yaml", &secret("{name: db}", data), ONLY_DATA);
    vault.sandbox.repo.commit();

    let rules = json!({"creation_rules": [{"age": format!("{},{}", vault.recipient, Vault::new().recipient)}]});
    let rules = vault.sandbox.write("rules.yaml", rules.to_string());
    vault.sops(&["--config", &rules, "updatekeys", "--yes", "web/db.yaml"]);
    assert_ne!(vault.sandbox.repo.git(&["status", "--porcelain"]), "");
    vault.preview(&[]).assert_code(0);

    vault.set(
        "web/db.yaml",
        r#"["stringData"]["edited"]"#,
        json!("Canary4"),
    );
    vault.set("web/db.yaml", r#"["stringData"]["new"]"#, json!("Canary5"));
    vault.sops(&["unset", "web/db.yaml", r#"["stringData"]["gone"]"#]);
    let report = vault.preview(&[]);
    assert_eq!(
        pointers(&report),
        ["/data/edited", "/data/gone", "/data/new"]
    );
    assert_eq!(
        report.finding("encrypted"),
        "web/db.yaml adds stringData.new; removes stringData.gone; has new ciphertext for \
         stringData.edited, which may be only a re-encryption"
    );
}

#[test]
fn a_secret_from_files_and_variables_keeps_its_hash_until_a_value_changes() {
    let vault = Vault::new();
    let generator = "
metadata: {name: old-style}
secretFrom:
- metadata: {name: db, annotations: {kustomize.config.k8s.io/needs-hash: 'true'}}
  envs: [db.env]
  files: [config=app.ini, app.json]
  binaryFiles: [cert.bin]";
    vault.ksops_app("resources: [pod.yaml]", generator);
    vault.sandbox.repo.write("web/pod.yaml", POD);
    vault.encrypt(
        "web/db.env",
        "# note\nUSER=Canary1\nPIN=Canary2\n",
        EVERYTHING,
    );
    vault.encrypt("web/app.ini", "[db]\nuser = Canary3\n", EVERYTHING);
    vault.encrypt("web/app.json", r#"{"a": "Canary4"}"#, EVERYTHING);
    vault.encrypt("web/cert.bin", "Canary5", EVERYTHING);
    vault.sandbox.repo.commit().write("web/README.md", "");
    assert_eq!(vault.preview(&[]).assert_code(0).warnings(), "");

    vault.set("web/db.env", r#"["PIN"]"#, json!("Canary6"));
    vault.encrypt("web/cert.bin", "Canary7", EVERYTHING);
    let report = vault.preview(&[]);
    let reference = "/spec/containers/0/envFrom/0/secretRef/name";
    let expected = ["/data/PIN", "/data/cert.bin", "/metadata/name", reference];
    assert_eq!(pointers(report.assert_code(1)), expected);
    assert_eq!(report.warnings(), "");
}

#[test]
fn the_stand_in_for_ksops_yields_what_a_decrypting_generator_does() {
    let vault = Vault::new();
    let kustomization = "
namePrefix: prod-
resources: [base.yaml]
secretGenerator: [{name: own, literals: [a=b]}]
patches: [{target: {kind: Secret}, patch: '- {op: add, path: /immutable, value: true}'}]";
    vault.ksops_app(kustomization, &format!("{AS_FUNCTION}files: [all.yaml]"));
    let base = ["merged", "replaced"].map(|name| format!("{{apiVersion: v1, kind: Secret, metadata: {{name: {name}, labels: {{a: b}}}}, data: {{old: eA==}}}}"));
    vault
        .sandbox
        .repo
        .write("web/base.yaml", base.join("\n---\n"));
    let encrypted = [
        ("plain", "create"),
        ("merged", "merge"),
        ("replaced", "replace"),
    ]
    .map(|(name, behavior)| {
        let metadata = format!(
            "{{name: {name}, annotations: {{kustomize.config.k8s.io/behavior: {behavior}, c: d}}}}"
        );
        secret(&metadata, "{new: Canary1}").replace(
            "stringData: {new: Canary1}",
            "type: Opaque\ndata: {new: Q2FuYXJ5}",
        )
    });
    vault.encrypt("web/all.yaml", &encrypted.join("---\n"), ONLY_DATA);
    vault.sandbox.repo.commit();
    vault.sandbox.script("ksops", "exec sops decrypt all.yaml");

    let render = |args: &[&str]| {
        let command = vault.sandbox.command(&["render", "web", "--no-cluster"]);
        let output = command
            .args(args)
            .env("SOPS_AGE_KEY_FILE", &vault.key_file)
            .run();
        documents(&output.assert_code(0).stdout)
    };
    assert_eq!(render(&[]), render(&[ENABLE_PLUGINS, "--allow-exec"]));
    let shown = render(&[ENABLE_PLUGINS, "--allow-exec", "--show-secrets"]);
    assert_contains(&json!(shown).to_string(), "Q2FuYXJ5");

    // Without the key, and then without the program, permission makes no difference.
    vault.encrypt("web/all.yaml", &encrypted[0], ONLY_DATA);
    for _ in 0..2 {
        let report = vault.preview(&[ENABLE_PLUGINS, "--allow-exec"]);
        assert_contains(report.assert_code(1).finding("encrypted"), "web/all.yaml");
        assert_contains(&report.warnings(), "ksops or its key");
        std::fs::remove_file(vault.sandbox.path("bin/ksops")).ok();
    }
}

#[test]
fn a_file_whose_kind_and_name_are_encrypted_too_is_named_after_itself() {
    let vault = Vault::new();
    add_app(&vault.sandbox, "web", "");
    let inline =
        "{apiVersion: viaduct.ai/v1, kind: ksops, metadata: {name: s}, files: [db.enc.yaml]}";
    let kustomization = json!({"generators": [inline]}).to_string();
    vault
        .sandbox
        .repo
        .write("web/kustomization.yaml", kustomization);
    let manifest = secret("{name: Canary0, namespace: shop}", "{a: Canary1}");
    vault.encrypt("web/db.enc.yaml", &manifest, EVERYTHING);
    vault.sandbox.repo.commit();
    vault.set(
        "web/db.enc.yaml",
        r#"["stringData"]["a"]"#,
        json!("Canary2"),
    );
    assert_eq!(vault.preview(&[]).changes(), ["web: modified Secret/db"]);

    vault.sandbox.repo.write("web/db.enc.yaml", manifest);
    assert_contains(
        &vault.preview(&[]).errors(),
        "web/db.enc.yaml is not a SOPS file",
    );
    vault.sandbox.repo.remove("web/db.enc.yaml");
    assert_contains(&vault.preview(&[]).errors(), "web/db.enc.yaml");
}

const CHART: &str = "
apiVersion: v1
kind: ConfigMap
metadata: {name: web}
data:
  address: '{{ .Values.host }}:{{ .Values.port | int }}'
  mode: {{ if eq .Values.mode `fast` }}fast{{ else }}slow{{ end }}
  debug: {{ .Values.debug | ternary `loud` `quiet` }}
";
const VALUES: &str = "{host: Canary1, port: 5432, mode: safe, debug: false}";

#[test]
fn encrypted_values_are_read_through_every_scheme_and_a_wrapper() {
    let vault = Vault::new();
    let entries = [
        "secrets://values.enc.yaml",
        "secrets://?sops!values.enc.yaml",
        "secrets+age-import:///keys/key.txt?values.enc.yaml",
        "secrets+gpg-import-kubernetes://argocd/keys#key.asc?values.enc.yaml",
        "values.enc.yaml",
    ];
    add_chart(&vault.sandbox, "web", CHART);
    vault.encrypt("web/values.enc.yaml", VALUES, EVERYTHING);
    for (index, entry) in entries.iter().enumerate() {
        let helm = json!({
            "valueFiles": [entry, "secrets://?absent.yaml"],
            "fileParameters": [{"name": "a", "path": "secrets+literal://vals!ref+vault://a#b"}],
        });
        let app = format!(
            "{}    helm: {helm}\n",
            application(&format!("web{index}"), "web")
        );
        vault.sandbox.repo.write(&format!("apps/{index}.yaml"), app);
    }
    vault.sandbox.repo.commit();
    vault.set("web/values.enc.yaml", r#"["port"]"#, json!(6432));
    vault.set("web/values.enc.yaml", r#"["debug"]"#, json!(true));
    let report = vault.preview(&[]);
    assert_eq!(report.assert_code(1).changes().len(), entries.len());
    assert_eq!(
        report.resource("ConfigMap/web")["new"]["data"],
        json!({"address": "***:*** (changed)", "mode": "slow", "debug": "loud"})
    );
    assert_eq!(report.warnings(), "");
}

#[test]
fn what_only_the_real_value_could_show_is_a_gap() {
    let vault = Vault::new();
    add_app(
        &vault.sandbox,
        "web",
        "helm: {valueFiles: ['secrets://enc.yaml']}",
    );
    add_chart(&vault.sandbox, "web", CHART);
    vault.encrypt("web/enc.yaml", VALUES, EVERYTHING);
    vault.sandbox.repo.commit();
    vault.sandbox.repo.write("web/README.md", "");
    assert_eq!(vault.preview(&[]).assert_code(0).warnings(), "");

    add_chart(
        &vault.sandbox,
        "web",
        &CHART.replace("}}fast{{", "}}quick{{"),
    );
    assert_contains(
        &vault.preview(&[]).assert_code(2).warnings(),
        "real value of mode",
    );

    add_chart(&vault.sandbox, "web", CHART);
    vault.set("web/enc.yaml", r#"["mode"]"#, json!("fast"));
    let report = vault.preview(&[]);
    assert_eq!(report.assert_code(2).json["gaps"][0]["code"], "encrypted");
    assert_contains(&report.warnings(), "ciphertext of mode in web/enc.yaml");
}

#[test]
fn with_the_key_and_permission_values_are_decrypted_and_still_masked() {
    let vault = Vault::new();
    vault.ksops_app("namePrefix: a-", &format!("{AS_FUNCTION}files: [cm.yaml]"));
    let config = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: own}\ndata: {note: Canary2}\n";
    vault.encrypt("web/cm.yaml", config, ONLY_DATA);
    vault.sandbox.script("ksops", "exec sops decrypt cm.yaml");
    add_app(
        &vault.sandbox,
        "chart",
        "helm: {valueFiles: ['secrets://enc.yaml']}",
    );
    add_chart(&vault.sandbox, "chart", CHART);
    vault.encrypt("chart/enc.yaml", VALUES, EVERYTHING);
    vault.sandbox.repo.commit();
    vault.set("chart/enc.yaml", r#"["mode"]"#, json!("fast"));
    vault.set("web/cm.yaml", r#"["data"]["note"]"#, json!("Canary3"));

    vault.sandbox.set_env("SOPS_AGE_KEY_FILE", &vault.key_file);
    assert_eq!(pointers(&vault.preview(&[ENABLE_PLUGINS])), ["/data/note"]);
    let report = vault.preview(&[ENABLE_PLUGINS, "--allow-exec"]);
    assert_eq!(pointers(&report), ["/data/mode", "/data/note"]);
    assert_eq!(report.findings(), [""; 0]);
    assert_eq!(report.json["complete"], true);
}

#[test]
fn against_the_cluster_only_the_edited_value_differs() {
    let vault = Vault::new();
    let argocd = vault.sandbox.argocd();
    let namespace = argocd.server.new_namespace("sops");
    let app = application("web", "web");
    argocd.store(&app.replace("namespace: default", &format!("namespace: {namespace}")));
    let manifest =
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: db}\ndata: {a: Canary1, b: Canary2}\n";
    argocd.server.store(&namespace, manifest);
    vault.encrypt("web/db.yaml", manifest, ONLY_DATA);
    vault.sandbox.repo.commit();
    vault.set("web/db.yaml", r#"["data"]["b"]"#, json!("Canary3"));
    let report = vault.sandbox.report(&["--live"]);
    let mut changed = pointers(&report);
    changed.retain(|pointer| pointer.starts_with("/data"));
    assert_eq!(changed, ["/data/b"]);
    assert_lacks(&report.output.text(), "Canary");
}

#[test]
fn decrypted_values_are_masked_where_the_name_or_the_kind_is_encrypted_too() {
    for (header, field) in [
        ("apiVersion: v1\nkind: ConfigMap", "data"),
        ("apiVersion: example.test/v1\nkind: Database", "spec"),
    ] {
        let vault = Vault::new();
        vault.ksops_app("", &format!("{AS_FUNCTION}files: [hidden.yaml]"));
        let manifest = format!("{header}\nmetadata: {{name: own}}\n{field}: {{note: Canary2}}\n");
        vault.encrypt("web/hidden.yaml", &manifest, EVERYTHING);
        (vault.sandbox).script("ksops", "exec sops decrypt hidden.yaml");
        vault.sandbox.repo.commit();
        let key = format!(r#"["{field}"]["note"]"#);
        vault.set("web/hidden.yaml", &key, json!("Canary3"));
        vault.sandbox.set_env("SOPS_AGE_KEY_FILE", &vault.key_file);
        let report = vault.preview(&[ENABLE_PLUGINS, "--allow-exec"]);
        assert_eq!(pointers(&report), [format!("/{field}/note")]);
    }
}

#[test]
fn against_the_cluster_a_removed_resource_keeps_its_encrypted_values_hidden() {
    let vault = Vault::new();
    let argocd = vault.sandbox.argocd();
    let namespace = argocd.server.new_namespace("sops");
    // Any other test's app of the same name would own the object too.
    let app = application(&namespace, "web");
    argocd.store(&app.replace("namespace: default", &format!("namespace: {namespace}")));
    let manifest = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: db}\ndata: {a: Canary1}\n";
    let mark = format!("argocd.argoproj.io/tracking-id: '{namespace}:/ConfigMap:{namespace}/db'");
    let live = manifest.replace("name: db", &format!("name: db, annotations: {{{mark}}}"));
    argocd.server.store(&namespace, &live);
    vault.encrypt("web/db.yaml", manifest, ONLY_DATA);
    let repo = vault.sandbox.repo.write("web/README.md", "");
    repo.commit().remove("web/db.yaml");
    let report = vault.sandbox.report(&["--live"]);
    assert_eq!(
        report.changes(),
        [format!("{namespace}: removed ConfigMap/db")]
    );
    assert_lacks(&report.output.text(), "Canary");
}
