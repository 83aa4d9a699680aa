use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use super::{Ledger, Masker, Suspects};
use crate::error::Error;
use crate::manifest::{Resource, yaml};

fn value(text: &str) -> Value {
    yaml::parse_first(text).unwrap_or_else(|error| panic!("{text}: {error}"))
}

fn with_masker<T>(run: impl FnOnce(Masker) -> T) -> T {
    run(Masker {
        show_secrets: false,
        sensitive_annotations: &["token".into()],
        ledger: &Ledger::default(),
    })
}

fn masked(object: &Value) -> Value {
    with_masker(|masker| masker.object(object))
}

/// Masks `text` beside a copy in which only the secret differs, and returns that copy.
#[track_caller]
fn assert_masked_and_changed(text: &str) -> Value {
    let [mut old, mut new] = ["CANARY1", "CANARY2"].map(|it| value(&text.replace("CANARY", it)));
    with_masker(|masker| masker.pair(Some(&mut old), Some(&mut new)));
    let printed = json!([old, new]).to_string();
    assert!(!printed.contains("CANARY"), "{printed}");
    assert_ne!(old, new, "{text}");
    new
}

fn holding(text: &str) -> String {
    json!({"kind": "Application", "values": text}).to_string()
}

/// `object` as it is printed in a report that also has a Secret with this `stringData`.
fn beside_secret(data: Value, object: Value) -> Value {
    let secret = json!({"kind": "Secret", "metadata": {"name": "shop-orders"}, "stringData": data});
    with_masker(|masker| {
        masker.learn([&Resource::new(secret)]);
        Value::clone(&masker.finish(masker.object(&object)))
    })
}

#[test]
fn values_are_masked_by_key() {
    let mut old = value("{kind: Secret, data: {user: YXBw, password: b2xk}}");
    let mut new = value("{kind: Secret, data: {user: YXBw, password: bmV3, token: dA==}}");
    with_masker(|masker| masker.pair(Some(&mut old), Some(&mut new)));
    assert_eq!(
        new["data"],
        json!({"user": "***", "password": "*** (changed)", "token": "***"})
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
        "stringData: {password:CANARY}",
        "stringData: {password: a,CANARY}",
        "stringData:\n  password=CANARY",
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
    assert!(!masked(&applied).to_string().contains("CANARY"));
}

#[test]
fn secrets_inside_other_resources_are_masked() {
    for spec in [
        "{extraObjects: [{kind: Secret, stringData: {a: CANARY}}]}",
        "{items: [{kind: Secret, data: {a: same}}, {kind: Secret, data: {a: CANARY}}]}",
        "{patches: [{target: {kind: Secret}, patch: '[{op: add, path: /data/a, value: CANARY}]'}]}",
        "{patches: [{target: {name: db}, patch: '[{op: add, path: /data/a, value: CANARY}]'}]}",
        "{patches: [{target: {name: db}, patch: \"kind: Any\\nstringData: {a: CANARY}\"}]}",
        "{patches: [{target: {kind: 'Secret|Job'}, patch: 'data: {a: CANARY}'}]}",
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
        "{kind: Secret, apiVersion: v1,\n stringData: {p: CANARY}}",
        "cat <<EOF | kubectl apply -f -\n{ \"stringData\": {\n\"p\": \"CANARY\"},\n  \"kind\": \"Secret\" }\nEOF",
        "any: &a CANARY\nobjects:\n- kind: Secret\n  stringData:\n    p: *a\n",
        "patches:\n- target: {name: db}\n  patch: |\n    - {op: add, path: /data/a, value: CANARY}\n",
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
    assert_eq!(
        assert_masked_and_changed(&holding(text))["values"],
        text.replace("CANARY", "'*** (changed)'")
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
        assert_eq!(masked(&value(text)), value(text));
    }
}

#[test]
fn literals_under_secret_names_are_masked() {
    for spec in [
        "{env: [{name: DB_PASSWORD, value: CANARY}]}",
        "{env: [{name: PGPASSWORD, value: CANARY}]}",
        "{env: [{name: SECRET_KEY_BASE, value: CANARY}]}",
        "{env: [{name: GITHUB_TOKEN_STAGING, value: CANARY}]}",
        "{env: [{name: API_TOKEN, value:CANARY}]}",
        "{env: {SMTP_PASS: {value: CANARY}}}",
        "{parameters: [{name: auth.clientSecret, value: CANARY}]}",
        "{parameters: [{name: api-key, string: CANARY}]}",
        "{valuesObject: {minio: {secretKey: CANARY}}}",
        "{valuesObject: {db: {password:CANARY}}}",
        "{valuesObject: {db: {password: a,CANARY}}}",
        "{valuesObject: {apiKeys: [CANARY]}}",
        "{args: [--verbose, --password, CANARY]}",
        "{args: ['--db-password=two CANARY']}",
        "{args: [-Dspring.datasource.password=CANARY]}",
        "{url: 'amqp://app:x@one,amqp://app:CANARY@two'}",
        "{url: 'https://CANARY@git.test/a'}",
        "{url: 'https://api.test/?a=b&access_token=CANARY&c=d'}",
        "{url: 'app:CANARY@tcp(db:3306)/shop'}",
        "{url: 'Server=db;Password=a CANARY;Pooling=true'}",
    ] {
        assert_masked_and_changed(&format!("{{kind: Widget, spec: {spec}}}"));
    }
}

#[test]
fn literals_in_text_are_masked_and_the_rest_stays() {
    for (text, mask) in [
        ("db:\n  password: CANARY # note\n  host: db\n", "'***'"),
        ("{{ if .a }}\ntoken: \"CANARY\"\n{{ end }}\nb: c", "***"),
        (
            "{{ .a }}\n- name: DB_PASSWORD\n  value: CANARY\n- b",
            "'***'",
        ),
        ("args:\n- --token\n- CANARY\n- --fast\n", "'***'"),
        ("password:\n  CANARY\nhost: db\n", "***"),
        ("{host: db, password: CANARY, port: 1}", "'***'"),
        (r#"{"a":"{\"apiKey\":\"CANARY\",\"b\":1}"}"#, "***"),
        ("[smtp]\npassword = CANARY\nhost = mail\n", "***"),
        ("export API_TOKEN=CANARY\nrun --fast\n", "***"),
        ("login --password CANARY --user app", "***"),
        ("curl -H 'Authorization: CANARY' host", "***"),
        ("# token: CANARY\n    next: 1\n", "'***'"),
        ("port 6379\nrequirepass CANARY\nsave 1\n", "***"),
        ("<db><password>CANARY</password></db>", "***"),
    ] {
        assert_masked_and_changed(&holding(text));
        let object = json!({"values": text.replace("CANARY", "Canary123")});
        assert_eq!(masked(&object)["values"], text.replace("CANARY", mask));
    }
    for text in [
        "password: |\n  one\n\n  CANARY\nb: c",
        "password: 'it''s CANARY'\n{{",
        "password: \"a\\\"CANARY\"\n{{",
        "-----BEGIN EC PRIVATE KEY-----\nCANARYaaaaaaaaaaaaaaaa\naa==\n-----END EC PRIVATE KEY-----",
    ] {
        assert_masked_and_changed(&holding(text));
    }
}

#[test]
fn references_switches_and_placeholders_stay_readable() {
    for spec in [
        "{secretName: Db0x7Kq2, existingSecret: pg16-x7k2m9, tlsSecret: web-tls}",
        "{secret: grafana-admin, secretKey: admin-password, adminPasswordKey: password}",
        "{imagePullSecrets: [regcred], passwordFile: /run/pw, tokenUrl: 'https://a.test/token'}",
        "{automountServiceAccountToken: false, usePassword: 'true', password: ''}",
        "{topologyKey: kubernetes.io/hostname, key: a1b2c3d4e5, publicKey: AAAAC3Nza1}",
        "{data: [{secretKey: DB, remoteRef: {key: prod/db}}]}",
        "{annotations: {checksum/secret: 9f86d081884c7d659a2f, a.io/auth-secret: basic-auth}}",
        "{env: [{name: TOKEN_TTL, value: 3600s}, {name: PASSWORD_MIN_LENGTH, value: '12'}]}",
        "{password: $(DB_PASSWORD), token: '{{ .token }}', apiKey: '<path:kv/a#b>'}",
        "{clientSecret: $dex.github.clientSecret, pass: 'ref+vault://a#b', pwd: /home/app}",
        "{a: 'postgres://app:$(PW)@db', b: 'ssh://git@host/a', c: 'oci://a:1@sha256:00'}",
        "{image: 'ghcr.io/a/external-secrets:v0.9.1-a1b2c3d4', proxy_pass: backend}",
        "{id_token: [email, groups], token: $slack-token, passwordPattern: '^.{8}$'}",
        "{text: \"id_token: [email, groups]\\n# pass <token> or <password>\\nnext: <a>\\n\"}",
        "{args: [--password-stdin, app, --token, --verbose, --token-file=/a]}",
        "{script: \"token = fetch(url)\\nif token == other:\\n  log('the token: expired')\\n\"}",
        "{script: \"TOKEN=$(cat /a)\\ncurl -H \\\"Authorization: Bearer $TOKEN\\\" host\\n\"}",
    ] {
        let object = value(&format!("{{kind: Widget, spec: {spec}}}"));
        assert_eq!(masked(&object), object);
    }
}

#[test]
fn a_change_of_quotes_alone_still_shows() {
    let [mut old, mut new] = ["password: abc\n", "password: 'abc'\n"].map(|it| json!({"a": it}));
    with_masker(|masker| masker.pair(Some(&mut old), Some(&mut new)));
    assert_ne!(old, new);
}

#[test]
fn show_secrets_turns_masking_off() {
    let secret = value("{kind: Secret, data: {a: b}}");
    let shown = with_masker(|mut masker| {
        masker.show_secrets = true;
        masker.finish(masker.object(&secret))
    });
    assert_eq!(*shown, secret);
}

#[test]
fn a_masked_value_is_masked_in_every_spelling() {
    let password = "s3\"cr&t/Value";
    let encoded = |text: &str| STANDARD.encode(text);
    let mut wrapped = encoded(&format!("some words, {password}"));
    wrapped.insert(24, '\n');
    for (text, expected) in [
        (format!("use {password}."), "use ***."),
        (json!([password]).to_string(), "[\"***\"]"),
        ("a=s3%22cr%26t%2FValue".to_owned(), "a=***"),
        (format!("Basic {}", encoded(password)), "Basic ***"),
        (
            format!("a {} b", encoded(&format!("x{password}"))),
            "a *** b",
        ),
        (
            format!("a {} b", encoded(&format!("xy{password}z"))),
            "a *** b",
        ),
        (encoded(&encoded(password)), "***"),
        (wrapped, "***"),
    ] {
        let printed = beside_secret(json!({"any": password}), json!({"note": text}));
        assert_eq!(printed["note"], expected, "{text}");
    }
}

#[test]
fn a_secret_inside_a_secret_is_masked_by_itself() {
    let data = json!({
        "url": "postgres://app:hunter%3722@db/shop",
        "app.ini": "[db]\nhost = db\npassword = swordfish\n",
        "pin": 48151623,
        "codes": "Canary-17x\nCanary-18x",
        "client-id": "k3J9x0Qa7LmP2",
    });
    let object = json!({"a": "hunter722", "b": "swordfish", "c": 48151623, "swordfish": 1, "d": "Canary-18x", "e": "k3J9x0Qa7LmP2"});
    assert_eq!(
        beside_secret(data, object),
        json!({"a": "***", "b": "***", "c": "***", "***": 1, "d": "***", "e": "***"})
    );
}

#[test]
fn short_and_ordinary_values_of_a_secret_stay_readable_elsewhere() {
    let data = json!({
        "enabled": "true", "port": "5432", "username": "shop_user01", "mode": "production",
        "password": "postgres", "host": "db.shop.svc.cluster.local", "short": "x1",
        "url": "https://git.example.test/org/gitops.git", "queue": "shop-orders",
    });
    let object = json!({"list": Vec::from_iter(data.as_object().unwrap().values())});
    assert_eq!(beside_secret(data, object.clone()), object);
}

fn hide(file: &str, content: &[u8], message: &str) -> String {
    let mut suspects = Suspects::default();
    suspects.find_in(file, content);
    suspects.hide(Error::new(message)).message
}

#[test]
fn the_secrets_of_a_tools_inputs_are_hidden_in_its_error() {
    for content in [
        "kind: Secret\nstringData:\n  any: 'hunter22' # note\n",
        "kind: Secret\ndata: {any: aHVudGVyMjI=, broken",
        r#"{"kind": "Secret", "stringData": {"any": "hunter22"}}"#,
        "secretGenerator:\n- name: a\n  literals:\n  - any=hunter22\n",
        "secretGenerator:\n- {name: a, literals: [hunter22]}\n",
        "db:\n  password: |\n    hunter22\n",
        "db:\n  password: \"\\x68unter22\"\n",
        "db: {host: a, apiToken: hunter22}\n",
        "db: postgres://app:hunter22@db\n",
    ] {
        let marked = format!("\u{feff}{content}");
        let utf16 = Vec::from_iter(marked.encode_utf16().flat_map(u16::to_le_bytes));
        for bytes in [content.as_bytes(), &utf16] {
            let message = hide("a.yaml", bytes, "hunter22, aHVudGVyMjI=, `hunter2...`");
            assert_eq!(message, "(hidden), (hidden), `(hidden)`", "{content}");
        }
    }
    assert_eq!(hide("a.env", b"ANY=hunter22\n", "hunter22"), "(hidden)");
}

#[test]
fn an_error_does_not_show_a_secret_in_pieces_or_as_numbers() {
    let content = b"password: '*error'\ntoken: '{Ab3x: y9Zq7}'\n";
    assert_eq!(
        hide("a", content, r#"error: anchor 'error', {"Ab3x":"y9Zq7"}"#),
        r#"(hidden): anchor '(hidden)', {"(hidden)":"(hidden)"}"#
    );
    assert_eq!(
        hide(
            "a",
            b"",
            "[104 117 110 116] []byte{0x68, 0x75, 0x6e, 0x74} [1 2]"
        ),
        "(hidden) []byte(hidden) [1 2]"
    );
}

#[test]
fn an_error_keeps_paths_and_other_values() {
    let file = "charts/postgresql/values.yaml";
    assert_eq!(hide(file, b"auth:\n  username: postgres\n", file), file);
    let content =
        b"kind: Secret\ndata:\n  a: b\nmetadata:\n  name: database\n---\nsecretName: backend\n";
    assert_eq!(hide("a", content, "database backend"), "database backend");
}
