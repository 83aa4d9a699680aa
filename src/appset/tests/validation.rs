use super::{TestWorld, failure, names};
use crate::git::Snapshot;

const DESTINATIONS: &str = "
generators:
- list:
    elements:
    - {id: by-name, project: default, name: west, server: ''}
    - {id: by-server, project: default, name: '', server: 'https://east.example.test'}
    - {id: both, project: default, name: west, server: 'https://west.example.test'}
    - {id: neither, project: default, name: '', server: ''}
    - {id: stranger, project: default, name: north, server: ''}
    - {id: twin, project: default, name: west, server: ''}
    - {id: twin, project: default, name: west, server: ''}
    - {id: unknown-project, project: other, name: west, server: ''}
name: '{{id}}'
template: {spec: {project: '{{project}}', destination: {name: '{{name}}', server: '{{server}}'}}}
";

fn warnings(world: &TestWorld, spec: &str) -> String {
    Vec::from_iter(
        world
            .expand(spec)
            .unwrap()
            .warnings
            .iter()
            .map(ToString::to_string),
    )
    .join("\n")
}

#[test]
fn an_invalid_app_does_not_stop_the_others() {
    let expansion = TestWorld::new().expand(DESTINATIONS).unwrap();
    assert_eq!(names(&expansion.apps), ["by-name", "by-server"]);
    let expected = [
        ("both", "both a name and a server"),
        ("neither", "neither a server nor a name"),
        ("stranger", "north is not registered"),
        ("twin", "duplicate name"),
        ("unknown-project", "\"other\" does not exist"),
    ];
    assert_eq!(expansion.invalid.len(), expected.len());
    for (app, (name, problem)) in expansion.invalid.iter().zip(expected) {
        assert_eq!(app.name, name);
        assert!(app.error.message.contains(problem), "{}", app.error);
    }
}

#[test]
fn without_a_list_of_clusters_any_may_be_registered_and_the_generator_guesses() {
    let world = TestWorld {
        secrets: None,
        ..TestWorld::new()
    };
    assert!(names(&world.expand(DESTINATIONS).unwrap().apps).contains(&"stranger"));
    let clusters = "{generators: [{clusters: {}}], name: '{{nameNormalized}}'}";
    assert!(warnings(&world, clusters).contains("is a guess"));
    assert_eq!(warnings(&TestWorld::new(), clusters), "");
}

#[test]
fn what_the_api_server_would_refuse_is_a_warning() {
    let world = TestWorld::new();
    for (spec, expected) in [
        ("name: My_App", "the name \"My_App\""),
        (
            "template: {metadata: {labels: {at: a/b}}}",
            "the label \"at\" of app",
        ),
        (
            "generators: [{list: {template: {spec: {project: '', source: {path: p}}}}}]",
            "lacks metadata, spec.destination, spec.source.repoURL",
        ),
        (
            "generators: [{lsit: {}}]",
            "generators[0] is of no known type",
        ),
    ] {
        let warnings = warnings(&world, spec);
        assert!(warnings.contains(expected), "{warnings}");
    }
}

#[test]
fn generators_that_cannot_run_here_fail() {
    let world = TestWorld::new();
    for (generator, expected) in [
        (
            "pullRequest: {bitbucket: {}}",
            "bitbucket provider is not supported",
        ),
        (
            "scmProvider: {awsCodeCommit: {}}",
            "awsCodeCommit provider is not supported",
        ),
        ("scmProvider: {cloneProtocol: ftp}", "unknown cloneProtocol"),
        (
            "pullRequest: {filters: [{branchMatch: '(?!a)'}]}",
            "not a regular expression",
        ),
        ("plugin: {configMapRef: {name: p}}", "no cluster is in use"),
        (
            "clusterDecisionResource: {configMapRef: c, name: d}",
            "no cluster is in use",
        ),
    ] {
        let message = failure(world.expand(&format!("generators: [{{{generator}}}]")));
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn the_controllers_settings_can_refuse_a_provider() {
    let spec = "generators: [{pullRequest: {gitea: {api: 'http://127.0.0.1:1'}}}]";
    let off = TestWorld::new().with_param("applicationsetcontroller.enable.scm.providers", "false");
    assert!(failure(off.expand(spec)).contains("turned off"));
    let limited = TestWorld::new().with_param(
        "applicationsetcontroller.allowed.scm.providers",
        "https://a.test",
    );
    assert!(failure(limited.expand(spec)).contains("does not allow"));
}

#[test]
fn the_controllers_settings_change_what_patterns_match() {
    let hidden = TestWorld::new().with_param("reposerver.include.hidden.directories", "true");
    let spec =
        "{generators: [{git: {repoURL: r, directories: [{path: apps/.*}]}}], name: '{{path}}'}";
    assert_eq!(names(&hidden.expand(spec).unwrap().apps), ["apps/.hidden"]);

    let globbing = TestWorld::new().with_param(
        "applicationsetcontroller.enable.new.git.file.globbing",
        "true",
    );
    let found = |pattern: &str| {
        let spec =
            "{generators: [{git: {repoURL: r, files: [{path: 'PATTERN'}]}}], name: '{{id}}'}";
        names(
            &globbing
                .expand(&spec.replace("PATTERN", pattern))
                .unwrap()
                .apps,
        )
        .join(" ")
    };
    assert_eq!(found("apps/*/config.yaml"), "hidden mine web");
    assert_eq!(found("apps/web/**/config.yaml"), "prod web");
    assert_eq!(found("{root,apps/config}.yaml"), "root top");
}

#[test]
fn generator_files_may_be_saved_by_any_editor() {
    let text = "\u{feff}id: größe\r\nnote: |\r\n  a\r\n  b\r\n";
    let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let big: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
    let spec = "{generators: [{git: {repoURL: r, files: [{path: '*.yaml'}]}}], name: '{{path}} {{id}} {{note}}'}";
    let expand = |content: &[u8]| {
        let files = Snapshot::from_files([("my 設定/a.yaml", content)]).unwrap();
        TestWorld {
            files,
            ..TestWorld::new()
        }
        .expand(spec)
    };
    for content in [text.as_bytes(), &little, &big] {
        assert_eq!(
            names(&expand(content).unwrap().apps),
            ["my 設定 größe a\nb\n"]
        );
    }
    assert!(
        failure(expand(b"id: caf\xE9"))
            .contains("my 設定/a.yaml: line 1: the text is not valid UTF-8")
    );
}

#[test]
fn a_random_function_is_named() {
    let expansion = TestWorld::new().expand("{goTemplate: true, name: '{{randNumeric 3}}'}");
    assert_eq!(expansion.unwrap().varying_function, Some("randNumeric"));
}
