//! Plants random values in random places, and searches all that a run prints or leaves behind.

use std::path::Path;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use fastrand::Rng;
use serde_json::{Value, json};

use super::{add_app, add_chart, preview};
use crate::support::{Sandbox, assert_contains, assert_lacks};

const SEEDS: u64 = 4;
const APPS: usize = 30;
const FORMATS: [&str; 6] = ["fields", "unified", "summary", "json", "markdown", "html"];

/// Places that show a value to be secret, as the fields of a manifest.
const SOURCES: [fn(&str) -> Value; 12] = [
    |it| json!({"kind": "Secret", "stringData": {"any": it}}),
    |it| json!({"kind": "Secret", "data": {"any": STANDARD.encode(it)}}),
    |it| json!({"kind": "Secret", "stringData": {"app.ini": format!("[db]\npassword = {it}\n")}}),
    |it| json!({"kind": "Secret", "stringData": {format!("password:{it}"): null}}),
    |it| json!({"data": {"DB_PASSWORD": it}}),
    |it| json!({"data": {"app.yaml": format!("db:\n  token: {}\n", json!(it))}}),
    |it| json!({"data": {"a": json!({"kind": "Secret", "stringData": {"any": it}}).to_string()}}),
    |it| json!({"data": {"address": format!("postgres://app:{it}@db/shop")}}),
    |it| json!({"spec": {"env": [{"name": "API_KEY", "value": it}]}}),
    |it| json!({"spec": {"args": ["--password", it]}}),
    |it| json!({"spec": {"args": [format!("--client-secret={it}")]}}),
    |it| json!({"spec": {"target": {"name": "db"}, "patch": json!([{"op": "add", "path": "/stringData/a", "value": it}]).to_string()}}),
];

/// Places that do not.
const ECHOES: [fn(&str) -> Value; 7] = [
    |it| json!({"data": {"note": it}}),
    |it| json!({"data": {"note": format!("first line\nuse {it}, then go\n")}}),
    |it| json!({"data": {"note": json!({"a": [it]}).to_string()}}),
    |it| json!({"data": {"note": STANDARD.encode(it)}}),
    |it| json!({"data": {"note": format!("Basic {}", STANDARD.encode(format!("user:{it}")))}}),
    |it| json!({"spec": {"items": [{"name": it, "size": 1}]}}),
    |it| json!({"spec": {it: 1}}),
];

/// Two random halves around a character that some format escapes.
fn random_value(rng: &mut Rng) -> String {
    let mut half = || String::from_iter((0..6).map(|_| rng.alphanumeric())) + "7Q";
    let (first, second) = (half(), half());
    format!(
        "{first}{}{second}",
        rng.choice(["", "-", "&", "!", "*", "_", "+"]).unwrap()
    )
}

fn manifest(name: &str, fields: Value) -> String {
    let mut object = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}});
    object
        .as_object_mut()
        .unwrap()
        .extend(fields.as_object().unwrap().clone());
    object.to_string()
}

pub fn text_below(path: &Path) -> String {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.map(|it| text_below(&it.unwrap().path())).collect(),
        Err(_) => String::from_utf8_lossy(&std::fs::read(path).unwrap()).into_owned(),
    }
}

#[track_caller]
fn assert_hidden(text: &str, value: &str) {
    for half in [&value[..8], &value[value.len() - 8..]] {
        assert_lacks(text, half);
        for skipped in 0..3 {
            assert_lacks(text, &STANDARD.encode(&half[skipped..skipped + 6]));
        }
    }
}

#[test]
fn no_planted_value_is_printed_and_each_still_shows_as_changed() {
    for seed in 0..SEEDS {
        let (sandbox, mut rng) = (Sandbox::new(), Rng::with_seed(seed));
        let places = Vec::from_iter((0..APPS).map(|app| {
            let source = SOURCES[app % SOURCES.len()];
            (app, source, rng.usize(..APPS), rng.choice(ECHOES).unwrap())
        }));
        let mut values = Vec::new();
        for _side in 0..2 {
            sandbox.repo.commit();
            for (app, source, other_app, echo) in &places {
                let value = random_value(&mut rng);
                add_app(&sandbox, &format!("app{app}"), "");
                for (folder, name, place) in [(app, "source", source), (other_app, "echo", echo)] {
                    let name = format!("{name}{app}");
                    let path = format!("app{folder}/{name}.json");
                    sandbox.repo.write(&path, manifest(&name, place(&value)));
                }
                values.push(value);
            }
        }
        let files = FORMATS.map(|format| format!("--file={format}:../seen/{format}"));
        sandbox.write("seen/log", "");
        let report = sandbox
            .command(&["--no-cluster", "-vv"])
            .args(files)
            .report();
        let rendered = sandbox.run(&["render", "--no-cluster"]);
        let printed = report.output.text() + &rendered.text() + &text_below(&sandbox.path("seen"));
        values
            .iter()
            .for_each(|value| assert_hidden(&printed, value));

        assert_contains(&rendered.stdout, "name: echo0");
        assert_eq!(report.changes().len(), 2 * APPS, "seed {seed}");
        for resource in report.resources() {
            assert_ne!(resource["old"], resource["new"], "seed {seed}");
        }
        for change in report.fields() {
            assert_ne!(change["old"], change["new"], "seed {seed}");
        }
    }
}

#[test]
fn a_value_of_an_unchanged_secret_is_masked_where_the_change_repeats_it() {
    let sandbox = Sandbox::new();
    add_app(&sandbox, "web", "");
    let data = json!({"username": "shopkeeper", "enabled": "true", "any": "Canary4711x"});
    let secret = manifest("db", json!({"kind": "Secret", "stringData": data}));
    let note = manifest("note", ECHOES[0]("shopkeeper true Canary4711x"));
    sandbox
        .repo
        .write("web/db.json", secret)
        .commit()
        .write("web/note.json", note);
    let report = preview(&sandbox, &[]);
    assert_eq!(
        report.resource("ConfigMap/note")["new"]["data"]["note"],
        "shopkeeper true ***"
    );
}

#[test]
fn the_cache_serves_renders_without_holding_them_in_the_clear() {
    let sandbox = Sandbox::new();
    add_app(&sandbox, "web", "");
    let generator = "secretGenerator: [{name: db, literals: [any=Canary4711x]}]";
    sandbox
        .repo
        .write("web/kustomization.yaml", generator)
        .commit();
    let render = || {
        let output = sandbox.run(&["render", "web", "--no-cluster", "--show-secrets", "-vv"]);
        assert_contains(&output.stdout, &STANDARD.encode("Canary4711x"));
        output.stderr.contains(" build ")
    };
    assert_eq!([render(), render()], [true, false]);
    assert_hidden(&text_below(&sandbox.path("cache")), "Canary4711x");
}

#[test]
fn a_value_that_breaks_a_chart_is_not_quoted_in_the_error() {
    let sandbox = Sandbox::new();
    let cases = [
        ("alias", "*Canary1", "a: {{ .Values.password }}"),
        (
            "map",
            "{{Canary2: Canary3}: x}",
            "a: {{ .Values.password }}",
        ),
        ("template", "x{{ Canary4", "a: {{ tpl .Values.password . }}"),
        (
            "bytes",
            "Canary5",
            "{{ fail (printf `%v` (.Files.GetBytes `values.yaml`)) }}",
        ),
        ("wide", "Canary6", "{{ fail .Values.password }}"),
    ];
    for (name, password, template) in cases {
        add_app(&sandbox, name, "");
        add_chart(&sandbox, name, template);
        sandbox.repo.write(
            &format!("{name}/values.yaml"),
            format!("password: '{password}'"),
        );
    }
    let wide = "\u{feff}password: Canary7\n"
        .encode_utf16()
        .flat_map(u16::to_le_bytes);
    sandbox
        .repo
        .write("wide/values.yaml", Vec::from_iter(wide))
        .commit();
    let report = preview(&sandbox, &["--all"]);
    assert_eq!(report.failed().len(), cases.len());
    for text in ["Canary", "67 97 110"] {
        assert_lacks(&report.output.text(), text);
    }
}
