//! Jsonnet, evaluated in the worker.

use serde_json::json;

use super::Project;

#[test]
fn variables_arguments_and_libraries_reach_the_program() {
    let project = Project::new();
    let program = "
        function(text, count) [{
          apiVersion: 'v1', kind: 'ConfigMap', metadata: {name: std.extVar('name')},
          data: {
            arguments: '%s %d' % [text, count + 1],
            code: std.extVar('code').size,
            library: import 'which.libsonnet',
            own: importstr 'own.txt',
            unused:: import 'absent.libsonnet',
          },
        }]";
    project.files(&[
        ("web/main.jsonnet", program),
        ("web/own.txt", "é\n"),
        ("first/which.libsonnet", "'first'"),
        (
            "last/which.libsonnet",
            "'last ' + import 'beside.libsonnet'",
        ),
        ("last/beside.libsonnet", "'beside'"),
        ("first/sizes.libsonnet", "{size: 'large'}"),
    ]);
    let source = r#"
        path: web
        directory:
          jsonnet:
            libs: [first, last]
            extVars: [{name: name, value: $ARGOCD_APP_NAME}, {name: code, value: "import 'sizes.libsonnet'", code: true}]
            tlas: [{name: text, value: '1'}, {name: count, value: '1 + 1', code: true}]"#;
    let rendered = project.app("web", source).commit().render("web", &[]);
    assert_eq!(rendered[0]["metadata"]["name"], "web");
    let expected =
        json!({"arguments": "1 3", "code": "large", "library": "last beside", "own": "é\n"});
    assert_eq!(rendered[0]["data"], expected);
}

#[test]
fn the_standard_library_answers_as_argocds_does() {
    let project = Project::new();
    let program = r##"{
        apiVersion: 'example.com/v1', kind: 'Answers', metadata: {name: 'web'},
        spec: {
          base64: [std.base64('é'), std.base64([233]), std.base64Decode('w6k=')],
          numbers: std.map(std.toString, [0.1, 0.5, -2.25, 1e-7, 0.0001, 1e21, 'text']),
          scalars: std.parseYaml('{a: yes, b: 0644}'),
          merged: std.parseYaml('a: &a {b: 1}\nc: {<<: *a}').c,
          streams: std.map(std.parseYaml, ['', '---\na: 1', '# c\n---\na: 1\n---\n']),
          folds: [fold(function(a, b) a + b, 'bc', 'a') for fold in [std.foldl, std.foldr]],
          rounded: std.map(std.round, [2.5, -2.5, -2.4]),
          file: std.length(std.thisFile) > 0,
        },
    }"##;
    project.files(&[("web/main.jsonnet", program)]);
    let rendered = project.app("web", "path: web").commit().render("web", &[]);
    let numbers = [
        "0.10000000000000001",
        "0.5",
        "-2.25",
        "9.9999999999999995e-08",
        "0.0001",
        "1000000000000000000000",
        "text",
    ];
    let expected = json!({
        "base64": ["w6k=", "6Q==", "é"],
        "numbers": numbers,
        "scalars": {"a": true, "b": 420},
        "merged": {"b": 1},
        "streams": [null, [{"a": 1}], [null, {"a": 1}, null]],
        "folds": ["abc", "bca"],
        "rounded": [3, -3, -2],
        "file": true,
    });
    assert_eq!(rendered[0]["spec"], expected);
}

#[test]
fn errors_name_the_file_and_the_line() {
    let project = Project::new();
    let outside = project.write("outside.txt", "not for the branch");
    let absolute = format!("importstr '{outside}'");
    let cases = [
        (
            "syntax",
            "{\n  a: 1,,\n}",
            "syntax/main.jsonnet:2: syntax error",
        ),
        (
            "raised",
            "import '../lib.libsonnet'",
            "lib.libsonnet:2: no such size",
        ),
        (
            "field",
            "local a = {};\n\n{b: a.c}",
            "field/main.jsonnet:3: the field c does not exist",
        ),
        (
            "types",
            "{\n a: {\n  b: 1 - 'x'}}",
            "types/main.jsonnet:3: invalid binary op types",
        ),
        (
            "recursion",
            "local f(n) = 1 + f(n + 1); f(0)",
            "stack overflow",
        ),
        (
            "climbing",
            "importstr '../../outside.txt'",
            "cannot import ../../outside.txt",
        ),
        (
            "wide",
            "{a: [std.base64('ÿ'),\n std.base64('Ā')]}",
            "wide/main.jsonnet:2: std.base64 refuses a character past U+00FF",
        ),
        (
            "replace",
            "std.strReplace('a', '', 'b')",
            "cannot replace an empty string",
        ),
        ("absolute", &absolute, "cannot import"),
    ];
    for (name, program, _) in cases {
        project
            .app(name, &format!("path: {name}"))
            .repo
            .write(&format!("{name}/main.jsonnet"), program);
    }
    project
        .files(&[("lib.libsonnet", "\nerror 'no such size'")])
        .commit();
    project.assert_failures(
        &project.preview(&["--all"]),
        &cases.map(|(name, _, error)| (name, error)),
    );
}

#[test]
fn an_endless_program_is_stopped() {
    let project = Project::new();
    let program = "local f(n) = if n == 0 then 0 else f(n - 1) + f(n - 1); f(100)";
    project
        .files(&[("web/main.jsonnet", program)])
        .app("web", "path: web")
        .commit();
    project.set_env("ARGOCD_EXEC_TIMEOUT", "300ms");
    project.assert_failures(
        &project.preview(&["--all"]),
        &[("web", "web/main.jsonnet: jsonnet timed out")],
    );
}
