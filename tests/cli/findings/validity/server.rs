//! Holds `invalid-manifest` against a real API server, on every small way to break sound objects.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::GAUGES;
use crate::findings::with_web_app;
use crate::support::{ApiServer, Report, Sandbox, application};

/// What Kubernetes checks in code that has no counterpart here. They must stay the few.
const MOST_MISSED_PERCENT: usize = 15;

/// Names that some kinds take and others do not.
const NAMES: [&str; 5] = ["A$NAME", "a.$NAME", "a:$NAME", "a_$NAME", "$NAME-"];

struct Case {
    /// Such as `Pod /spec/dnsPolicy = 7`.
    label: String,
    object: Value,
    path: String,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Verdict {
    Taken,
    Dropped,
    Invalid,
    Undecodable,
}

#[test]
fn agrees_with_the_api_server_with_and_without_a_cluster() {
    let server = ApiServer::shared();
    let namespace = server.new_namespace("validity");
    server.store(&namespace, GAUGES);
    let cases = cases(server, &namespace);
    let truths = Vec::from_iter(cases.iter().map(|case| ask(server, case)));
    let stream = String::from_iter(cases.iter().map(|it| format!("---\n{}\n", it.object)));

    let offline = with_web_app();
    offline.repo.write("web/crd.yaml", GAUGES).commit();
    offline.repo.write("web/cases.yaml", &stream);
    compare(&offline.report(&["--no-cluster"]), &cases, &truths);

    let online = Sandbox::new();
    let argocd = online.argocd();
    argocd.store(&application("web", "web"));
    online.repo.write("web/cases.yaml", "").commit();
    online.repo.write("web/cases.yaml", &stream);
    compare(&online.report(&[]), &cases, &truths);
}

fn compare(report: &Report, cases: &[Case], truths: &[(Verdict, String)]) {
    assert_eq!(report.errors(), "");
    let mut said = BTreeMap::new();
    let findings = report.app("web")["findings"].as_array().unwrap().iter();
    for finding in findings.filter(|it| it["code"] == "invalid-manifest") {
        let name = finding["resource"].as_str().unwrap().rsplit('/').next();
        let earlier = said.entry(name.unwrap()).or_insert(finding);
        if finding["severity"] == "error" {
            *earlier = finding;
        }
    }
    let (mut wrong, mut missed, mut refused) = (Vec::new(), Vec::new(), 0);
    for (case, (truth, words)) in cases.iter().zip(truths) {
        let finding = said.get(case.object["metadata"]["name"].as_str().unwrap());
        let severity = finding.map(|it| it["severity"].as_str().unwrap());
        let line = format!("{}: {truth:?} {words}\n    {finding:?}", case.label);
        refused += usize::from(matches!(truth, Verdict::Invalid | Verdict::Undecodable));
        match (truth, severity) {
            (Verdict::Invalid, _) if case.label.ends_with("as it is") => wrong.push(line),
            (Verdict::Taken, None)
            | (Verdict::Dropped, Some("warning"))
            | (Verdict::Invalid | Verdict::Undecodable, Some("error")) => {}
            (Verdict::Invalid, _) => missed.push(line),
            _ => wrong.push(line),
        }
    }
    println!(
        "{} cases, {refused} refused, {} of those missed:\n{}",
        cases.len(),
        missed.len(),
        missed.join("\n")
    );
    assert!(
        wrong.is_empty(),
        "{} wrong:\n{}",
        wrong.len(),
        wrong.join("\n")
    );
    assert!(refused > 0 && missed.len() * 100 <= refused * MOST_MISSED_PERCENT);
}

fn ask(server: &ApiServer, case: &Case) -> (Verdict, String) {
    let send = |validation| {
        let path = format!("{}?dryRun=All&fieldValidation={validation}", case.path);
        let (status, answer) = server.send("POST", &path, Some(&case.object));
        (
            status,
            answer["message"].as_str().unwrap_or_default().to_owned(),
        )
    };
    let (status, words) = send("Strict");
    if status < 300 {
        return (Verdict::Taken, words);
    }
    let is_about_fields = words.contains("strict decoding error");
    match if is_about_fields {
        send("Ignore")
    } else {
        (status, words)
    } {
        (..300, words) => (Verdict::Dropped, words),
        (400, words) if words.contains("cannot be handled") => (Verdict::Undecodable, words),
        (_, words) => (Verdict::Invalid, words),
    }
}

fn cases(server: &ApiServer, namespace: &str) -> Vec<Case> {
    let objects: Vec<Value> = serde_yaml::from_str(include_str!("objects.yaml")).unwrap();
    let (mut cases, mut kinds) = (Vec::new(), BTreeSet::new());
    for written in objects {
        let mut object = json!({"metadata": {"name": "$NAME"}});
        json_patch::merge(&mut object, &written);
        let path = server.path_of(namespace, &object);
        let kind = object["kind"].as_str().unwrap();
        let mut add = |what: String, edited: &Value| {
            let name = format!("case{}", cases.len());
            cases.push(Case {
                label: format!("{kind} {what}"),
                object: serde_json::from_str(&edited.to_string().replace("$NAME", &name)).unwrap(),
                path: path.rsplit_once('/').unwrap().0.to_owned(),
            });
        };
        add("as it is".to_owned(), &object);
        for (what, edited) in edits(&object, "") {
            add(what, &edited);
        }
        if kinds.insert(kind.to_owned()) {
            let long = [50, 60, 250].map(|length| format!("$NAME{}", "a".repeat(length)));
            for name in NAMES.map(str::to_owned).into_iter().chain(long) {
                let mut renamed = object.clone();
                renamed["metadata"]["name"] = name.clone().into();
                add(format!("named {name}"), &renamed);
            }
        }
    }
    cases
}

/// The object with one thing changed at or below `pointer`.
fn edits(object: &Value, pointer: &str) -> Vec<(String, Value)> {
    // These say which object it is, or are not checked.
    let fixed = [
        "/apiVersion",
        "/kind",
        "/metadata/name",
        "/status",
        "/spec/template/apiVersion",
        "/spec/template/kind",
    ];
    if fixed.contains(&pointer) || pointer.ends_with("/openAPIV3Schema") {
        return Vec::new();
    }
    let value = object.pointer(pointer).unwrap();
    let with = |key: &str| {
        let mut more = value.clone();
        more[key] = "1".into();
        more
    };
    // Argo CD itself fails on an object's own metadata of another type.
    let keeps_type = pointer.is_empty() || pointer.starts_with("/metadata");
    let (mut values, other_type, steps) = match value {
        Value::Object(fields) => {
            let steps = fields.keys().map(|key| key.replace('/', "~1")).collect();
            (vec![with("stray"), with("Not valid!")], json!(["a"]), steps)
        }
        Value::Array(items) => {
            let steps = (0..items.len()).map(|index| index.to_string()).collect();
            (
                vec![json!([]), json!([items[0], items[0]])],
                json!("a"),
                steps,
            )
        }
        Value::String(_) => (
            vec![json!(""), json!("Not valid!"), json!("8080")],
            json!(7),
            vec![],
        ),
        Value::Number(_) => (
            vec![json!(0), json!(-1), json!(1_u64 << 40)],
            json!("7"),
            vec![],
        ),
        Value::Bool(_) | Value::Null => (vec![], json!("true"), vec![]),
    };
    if !keeps_type {
        values.push(other_type);
        let is_field = pointer
            .rsplit('/')
            .next()
            .unwrap()
            .parse::<usize>()
            .is_err();
        values.extend(is_field.then_some(Value::Null));
    }
    let edited = values.into_iter().map(|value| {
        let (mut edited, what) = (object.clone(), format!("{pointer} = {value}"));
        if value.is_null() {
            let (parent, key) = pointer.rsplit_once('/').unwrap();
            let fields = edited.pointer_mut(parent).unwrap().as_object_mut().unwrap();
            fields.remove(&key.replace("~1", "/"));
        } else {
            *edited.pointer_mut(pointer).unwrap() = value;
        }
        (what, edited)
    });
    let below = steps
        .iter()
        .flat_map(|step: &String| edits(object, &format!("{pointer}/{step}")));
    edited.chain(below).collect()
}
