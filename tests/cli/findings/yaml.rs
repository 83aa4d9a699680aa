//! Manifests must read as they do for real kubectl, whose decoder Argo CD shares.

use serde_json::Value;

use super::with_web_app;
use crate::support::{Sandbox, application};

/// Each is the body of a document, under `spec`.
const ACCEPTED: &[&str] = &[
    "[y, Y, yes, YES, yEs, on, On, oN, true, tRUE, n, No, off, OFF, 'on', \"y\", ~, null, Null, nULL, '']",
    "[0644, 0o17, 0O17, 089, 00, 0x1F, 0X1f, -0x1f, 0x, 0b11, -0b11, 1_000, 1__0, _1, +1, -0, 1_0.5]",
    "[1.0, 1., .5, -.5, +.5, ._5, .5_5, 1e3, 1E-7, 1e21, 1e400, 1e, 1.2.3, 1.10, -0.0, inf, -inf, nan]",
    "[9223372036854775807,  -9223372036854775809, 18446744073709551616, 1e18]",
    "[2001-01-01, 2001-01-01T10:00:00Z, 12:30, 1:2:3, =, <<, 100m, 1Gi, 0.0.0.0, 5%, a#b, -]",
    "{on: a, n: b, 0644: c, 1e3: d, 1.5: e, 1e7: f, 0.1234567891: g, 2001-01-01: h, .inf: i, '': j}",
    "a: 1\na: 2\nb: {c: 1}\nb: {d: 2}\ntrue: 1\nyes: 2",
    "base: &b {x: 1, z: 1}\nafter:\n  x: 0\n  <<: *b\n  z: 2\nlist:\n  <<: [{x: 3}, *b]\n'<<': 1",
    "a: &s text\n*s : 1\nb: [*s, *s]\nc: &s 2\nd: *s",
    "a: !!str 1\nb: !!int '2'\nc: !!float 3\nd: !!binary aGk=\ne: !custom 4\nf: !=\ng: != x\nh: ! 5\ni: !!set {x}",
    "a: |\n  x\n\n   y\nb: |+\n  x\n\nc: >-\n  x\n  y\n\n  z\nd: |2\n    x\ne: |\n  ---\n  # kept\nf: |\ng: |\n  x\ty\n  \tz",
    "a: \"x\\ty\\u00e9\\x41\\_\\N\\e\\0 \\\n  z\"\nb: 'it''s\n\n  two'\nc: one\n  two\nd: 名前 😀",
    "a: \"b\"#c\nd: [x]#e\nf: |#g\n  x\nh:\tx\ni: \"it\\'s\"\nj: [cat, -]\nk: {x: -}\nl: x\t# c",
    "a: [\nx,\ny,\n]\nb: \"x\ny\"\nc: {x, y: , \"z\":1}\n? d\n: e\nf:\n- - 1\n-\n- ? g",
    "a: {\n\t\"b\": [\n\t\t\"c\"\n\t]\n}",
    "a: http://x.test:80/y?z#w\nb: [http://x.test, a b]\nc: x - y\nd: -x\ne: :x\nf: x,y]\ng: $(x) {{y}}",
];

const REFUSED: &[&str] = &[
    "~: a",
    "a: .inf",
    "a: *missing",
    "a: &a [*a]",
    "a: !!int x",
    "a: !!binary '*'",
    "<<: 1",
    "a: {{ .Values.a }}",
    "a: b: c",
    "a: @x",
    "a: \"\\q\"",
    "a: \u{1}",
    "a:\n\tb: c",
    "a: 1\n b: 2",
    "a: [1",
];

fn document(name: usize, spec: &str) -> String {
    let spec = spec.replace('\n', "\n  ");
    format!(
        "---\napiVersion: a.test/v1\nkind: A\nmetadata: {{name: a{name:02}}}\nspec:\n  {spec}\n"
    )
}

/// The `spec` of each document, or nothing if kubectl refuses one.
fn read_by_kubectl(sandbox: &Sandbox, text: &str) -> Option<Vec<Value>> {
    let args = ["label", "--local", "-f", "-", "a=b", "-o", "json"];
    let output = sandbox.program("kubectl", &args).stdin(text).run();
    let objects = serde_json::Deserializer::from_str(&output.stdout).into_iter::<Value>();
    (output.code == Some(0)).then(|| {
        objects
            .map(|object| object.unwrap()["spec"].take())
            .collect()
    })
}

#[test]
fn reads_and_writes_what_kubectl_reads() {
    let text = String::from_iter(
        ACCEPTED
            .iter()
            .enumerate()
            .map(|(name, spec)| document(name, spec)),
    );
    let sandbox = with_web_app();
    sandbox.repo.write("web/all.yaml", "").commit();
    let expected = read_by_kubectl(&sandbox, &text).expect("kubectl accepts these");
    assert_eq!(expected.len(), ACCEPTED.len());

    for text in [text.clone(), text.replace('\n', "\r\n")] {
        sandbox.repo.write("web/all.yaml", text);
        let report = sandbox.report(&["--no-cluster"]);
        let read = Vec::from_iter(
            report
                .assert_code(1)
                .resources()
                .map(|diff| diff["new"]["spec"].clone()),
        );
        assert_eq!(read, expected);
    }
    let written = sandbox.run(&["render", "web", "--no-cluster"]);
    assert_eq!(
        read_by_kubectl(&sandbox, &written.stdout),
        Some(expected),
        "{written}"
    );
}

#[test]
fn refuses_what_kubectl_refuses() {
    let sandbox = Sandbox::new();
    sandbox.repo.write("README", "").commit();
    for (number, spec) in REFUSED.iter().enumerate() {
        let (name, text) = (format!("app{number:02}"), document(number, spec));
        assert_eq!(read_by_kubectl(&sandbox, &text), None, "{spec}");
        sandbox
            .repo
            .write(&format!("apps/{name}.yaml"), application(&name, &name));
        sandbox.repo.write(&format!("{name}/a.yaml"), "");
    }
    sandbox.repo.commit();
    for (number, spec) in REFUSED.iter().enumerate() {
        sandbox
            .repo
            .write(&format!("app{number:02}/a.yaml"), document(number, spec));
    }
    let report = sandbox.report(&["--no-cluster"]);
    assert_eq!(
        report.assert_code(2).failed().len(),
        REFUSED.len(),
        "{:?}",
        report.failed()
    );
}
