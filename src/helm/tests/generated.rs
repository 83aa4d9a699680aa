//! Seeded templates and values. `HELM_ROUNDS` tries more of them.

use fastrand::Rng;
use serde_json::{Value as Json, json};

use super::comparison::{Given, Offline, Peer, Verdict, peers, request, write_files};
use super::random::Random;
use crate::error::ErrorKind;
use crate::helm;
use crate::template::Chance;

type Files = Vec<(String, String)>;

fn seeds(per_round: u64) -> std::ops::Range<u64> {
    let rounds = std::env::var("HELM_ROUNDS").map_or(1, |rounds| rounds.parse().unwrap());
    0..rounds * per_round
}

fn compare(peer: &Peer, files: &Files, given: impl FnOnce(&std::path::Path) -> Given) -> Verdict {
    let folder = tempfile::tempdir().unwrap();
    write_files(folder.path(), files);
    peer.compare(folder.path(), &given(folder.path()))
}

/// Prints the type and the text of each expression, on values of its own.
fn chart_of(values: &Json, expressions: &[String]) -> Files {
    let case = |expression: &String| {
        let body = format!(
            "{{{{ $v := deepCopy .Values }}}}{{{{ $x := {expression} }}}}{{{{ typeOf $x }}}} {{{{ $x }}}}"
        );
        format!(
            "# {} => {{{{ tpl {} . | toJson }}}}\n",
            expression.replace(['{', '}'], "_"),
            json!(body)
        )
    };
    let metadata =
        "{apiVersion: v2, name: app, version: 1.0.0, appVersion: 1.10, maintainers: [{name: A}]}";
    let files = [
        ("Chart.yaml", metadata.to_owned()),
        ("values.yaml", values.to_string()),
        ("data.txt", "one\n two\n".to_owned()),
        (
            "templates/_helpers.tpl",
            "{{ define `helper` }}{{ . }}{{ range . }}{{ . }}{{ end }}{{ end }}".to_owned(),
        ),
        (
            "templates/cases.yaml",
            expressions.iter().map(case).collect(),
        ),
    ];
    files.map(|(name, text)| (name.to_owned(), text)).into()
}

fn own_failure(peer: &Peer, files: &Files) -> Option<ErrorKind> {
    let files = files
        .iter()
        .map(|(name, text)| (name.clone(), text.as_bytes().into()));
    let chart = peer.loader.load(files.collect(), Vec::new()).unwrap();
    let result = helm::render(&chart, &request(Chance::Fixed(0)), &Offline);
    result.err().map(|error| error.kind)
}

#[test]
fn expressions_give_what_they_give_in_helm() {
    let mut faults = Vec::new();
    for (peer, seed) in peers()
        .iter()
        .flat_map(|peer| seeds(2).map(move |seed| (peer, seed)))
    {
        let mut random = Random(Rng::with_seed(seed));
        let values = random.values();
        let (mut working, mut refused) = (Vec::new(), Vec::new());
        for index in 0..400 {
            let expression = [random.expression("a", 1 + index % 3)];
            match own_failure(peer, &chart_of(&values, &expression)) {
                None => working.extend(expression),
                Some(ErrorKind::Invalid) => refused.push(expression),
                Some(_) => {}
            }
        }
        assert!(
            working.len() > 250,
            "only {} expressions work",
            working.len()
        );
        // One failure ends a run of helm, so each refusal needs a run of its own.
        let batches = refused
            .iter()
            .take(8)
            .map(|one| (&one[..], Verdict::BothRefuse));
        for (batch, expected) in batches.chain([(&working[..], Verdict::Identical)]) {
            let verdict = compare(peer, &chart_of(&values, batch), |_| Given::default());
            if verdict != expected {
                let version = peer.loader.version();
                faults.push(format!(
                    "{version}, seed {seed}, from {}: {verdict:?}",
                    batch[0]
                ));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn dependency(random: &mut Random, name: &str, alias: Option<&str>) -> Json {
    let own = alias.unwrap_or(name);
    let conditions = [
        "".to_owned(),
        format!("{own}.a"),
        format!("absent,{own}.b.a,a"),
        "global.a".to_owned(),
    ];
    let imports = [
        json!([]),
        json!([]),
        json!([{"child": "a", "parent": "b"}, {"child": "b", "parent": "."}]),
        json!(["data", {"child": "b", "parent": "a.b"}]),
    ];
    json!({
        "name": name,
        "alias": alias,
        "version": random.pick(&["1.x", "1.0.0", "*", "~1", "~1", "~1", "~1", "2.0.0", ""]),
        "condition": conditions[random.0.usize(..4)],
        "tags": vec!["front"; random.0.usize(..4) / 3],
        "import-values": imports[random.0.usize(..4)],
    })
}

/// `app` holds `db` and, under two names, `cache`; `db` holds `base`.
fn family(random: &mut Random) -> Files {
    const PRINT: &str = "# {{ toJson .Values }}\n# {{ toJson .Chart }}\n";
    let of_app = vec![
        dependency(random, "db", None),
        dependency(random, "cache", None),
        dependency(random, "cache", Some("queue")),
    ];
    let of_db = vec![dependency(random, "base", None)];
    let charts = [
        ("", "app", of_app, &["db cache queue", "base", ""][..]),
        ("charts/db/", "db", of_db, &["base", ""]),
        ("charts/db/charts/base/", "base", Vec::new(), &[""]),
        ("charts/cache/", "cache", Vec::new(), &[""]),
    ];
    let mut files = Vec::new();
    for (folder, name, dependencies, subcharts) in charts {
        let metadata = json!({"apiVersion": "v2", "name": name, "version": "1.0.0", "dependencies": dependencies});
        let mut values = random.layer(2, subcharts);
        values["exports"] = json!({"data": random.layer(1, &[])});
        files.push((format!("{folder}Chart.yaml"), metadata.to_string()));
        files.push((format!("{folder}values.yaml"), values.to_string()));
        files.push((format!("{folder}templates/print.yaml"), PRINT.to_owned()));
    }
    let documents = [(); 2].map(|()| random.layer(2, &["db cache queue", "base", ""]).to_string());
    files.push(("given.yaml".to_owned(), documents.join("\n---\n")));
    files
}

#[test]
fn values_merge_as_in_helm() {
    let (mut faults, mut identical) = (Vec::new(), 0);
    for (peer, seed) in peers()
        .iter()
        .flat_map(|peer| seeds(25).map(move |seed| (peer, seed)))
    {
        let mut random = Random(Rng::with_seed(seed));
        let files = family(&mut random);
        let given = |folder: &std::path::Path| Given {
            values: Some(folder.join("given.yaml")),
            parameters: (0..seed % 4).map(|_| random.parameter()).collect(),
        };
        match compare(peer, &files, given) {
            Verdict::Identical => identical += 1,
            Verdict::BothRefuse | Verdict::HandedOver(_) => {}
            other => faults.push(format!("{}, seed {seed}: {other:?}", peer.loader.version())),
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(identical >= 25, "only {identical} charts rendered");
}
