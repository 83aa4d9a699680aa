use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::json;

use crate::diff::tests::{resources, value};
use crate::diff::{Options, compare, masked, scrub};
use crate::report::ResourceDiff;

fn options() -> Options {
    Options {
        sensitive_annotations: vec!["token".into()],
        ..Options::default()
    }
}

/// Compares `text` with a copy in which only the secret differs.
#[track_caller]
fn assert_masked_and_changed(text: &str) -> ResourceDiff {
    let [old, new] =
        ["CANARY1", "CANARY2"].map(|secret| resources(&text.replace("CANARY", secret)));
    let diff = compare(&old, &new, &options())
        .resources
        .pop()
        .expect("the change is reported");
    assert!(!diff.changes.is_empty(), "{text}");
    let printed = json!([diff, masked(new[0].value(), &options())]).to_string();
    assert!(
        !printed.contains("CANARY") && !printed.contains("Q0FOQVJZ"),
        "{printed}"
    );
    diff
}

fn holding(text: &str) -> String {
    json!({"kind": "Application", "values": text}).to_string()
}

#[test]
fn values_are_masked_by_key_with_string_data_folded_in() {
    let old = resources("{kind: Secret, data: {user: YXBw, password: b2xk, gone: eA==}}");
    let new = resources(
        "{kind: Secret, data: {user: eA==}, stringData: {user: app, password: new, token: t}}",
    );
    let diff = &compare(&old, &new, &options()).resources[0];
    let data = &diff.new.as_ref().unwrap()["data"];
    assert_eq!(
        data,
        &json!({"user": "***", "password": "*** (changed)", "token": "***"})
    );
    let paths = Vec::from_iter(diff.changes.iter().map(|change| change.path.as_str()));
    assert_eq!(paths, ["data.gone", "data.password", "data.token"]);
    assert!(
        data.as_object()
            .unwrap()
            .values()
            .all(|mask| STANDARD.decode(mask.as_str().unwrap()).is_err())
    );
}

#[test]
fn invalid_secrets_are_masked_too() {
    for fields in [
        "stringData: CANARY",
        "data: [CANARY]",
        "data: {a: CANARY!}",
        "stringData: {a: {nested: CANARY}}",
        "data: text\nstringData: {a: CANARY}",
        "stringdata: {a: CANARY}",
        "data:\npassword: CANARY",
        "metadata: {name: a, stringData: {a: CANARY}}",
        "apiVersion: core/v1\nspec: {data: {a: CANARY}}",
    ] {
        assert_masked_and_changed(&format!("kind: Secret\n{fields}"));
    }
    assert_masked_and_changed("kind: secret\ndata: {a: CANARY}");
}

#[test]
fn annotations_that_hold_secrets_are_masked() {
    assert_masked_and_changed("{kind: Secret, metadata: {annotations: {token: CANARY}}}");
    let applied = value(
        "{kind: Secret, metadata: {annotations: {kubectl.kubernetes.io/last-applied-configuration: CANARY}}}",
    );
    assert!(!masked(&applied, &options()).to_string().contains("CANARY"));
}

#[test]
fn secrets_inside_other_resources_are_masked() {
    for spec in [
        "{extraObjects: [{kind: Secret, stringData: {a: CANARY}}]}",
        "{items: [{kind: Secret, data: {a: same}}, {kind: Secret, data: {a: CANARY}}]}",
        "{patches: [{target: {kind: Secret}, patch: '[{op: add, path: /data/a, value: CANARY}]'}]}",
        "{source: {repoURL: 'https://user:CANARY@git.test/a.git'}}",
        "{source: {repoURL: 'https://user:a/CANARY@git.test/a.git'}}",
        "{source: {repoURL: 'ssh://user:CANARY@git.test/a.git'}}",
    ] {
        assert_masked_and_changed(&format!("{{kind: Application, spec: {spec}}}"));
    }
}

#[test]
fn secrets_inside_strings_are_masked() {
    for text in [
        "data:\n  a: CANARY\nkind: Secret\n",
        "objects:\n- kind: \"Secret\"\n  stringData:\n    key: |\n      one\n\n      CANARY\n",
        "- data:\r\n    a: CANARY\r\n  kind: Secret\r\n",
        "kind: Secret\ndata:\n{{- if .on }}\n  a: {{ b64enc \"CANARY\" }}\n{{- end }}\n",
        "kind: Secret\ndata:\n{{ dict \"a\" \"CANARY\" | toYaml | indent 2 }}\n",
        "kind: Secret\ndata: {a: b,\n  c: CANARY}\n",
        "kind: Secret\nstringData:\n  # was CANARY\n  a: b\n",
        r#"{"data":{"a":"CANARY"},"kind":"Secret"}"#,
        "{\n  \"kind\": \"Secret\",\n  \"data\": {\n    \"a\": \"CANARY\"\n  }\n}",
        r#"manifest: "apiVersion: v1\nkind: Secret\ndata:\n  a: CANARY\n""#,
    ] {
        assert_masked_and_changed(&holding(text));
    }
}

#[test]
fn the_text_around_an_embedded_secret_stays_readable() {
    let text = "- kind: ConfigMap\n  data:\n    a: shown\n- kind: Secret\n  data:\n    a: CANARY\n  type: Opaque\nend: 1\n";
    let diff = assert_masked_and_changed(&holding(text));
    assert_eq!(
        diff.changes[0].new,
        Some(text.replace("CANARY", "'*** (changed)'").into())
    );
}

#[test]
fn what_only_mentions_a_secret_is_left_alone() {
    for text in [
        "{kind: Gateway, spec: {refs: [{kind: Secret, name: tls}]}}",
        "{apiVersion: aws.example.io/v1, kind: Secret, spec: {region: eu}}",
        "{kind: ConfigMap, data: {a: \"kind: SecretStore\\ndata:\\n  a: b\"}}",
        "{kind: ConfigMap, data: {a: \"ref:\\n  kind: Secret\\ndata:\\n  a: b\"}}",
    ] {
        assert_eq!(masked(&value(text), &options()), value(text));
    }
}

#[test]
fn show_secrets_turns_masking_off() {
    let secret = value("{kind: Secret, data: {a: b}}");
    assert_eq!(
        masked(
            &secret,
            &Options {
                show_secrets: true,
                ..options()
            }
        ),
        secret
    );
}

#[test]
fn known_values_are_scrubbed_in_every_spelling() {
    let known = resources(
        "{kind: Secret, data: {a: Q0FOQVJZLWE=}, stringData: {b: \"CANARY\\\"b\\nline two\", c: 123456}}",
    );
    let text = r#"CANARY-a, Q0FOQVJZLWE=, "CANARY\"b\nline two", line two, MTIzNDU2, 123456."#;
    assert_eq!(
        scrub(text, &known, &options()),
        r#"***, ***, "***", ***, ***, ***."#
    );
    let quoted = r#"cannot decode {"kind":"Secret","stringData":{"a":"CANARY"}}"#;
    assert_eq!(
        scrub(quoted, [], &options()),
        r#"cannot decode {"kind":"Secret","stringData": '***'"#
    );
}
