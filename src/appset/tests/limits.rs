use serde_json::{Value, json};

use super::{TestWorld, failure};

fn list(key: &str, count: usize) -> Value {
    let elements: Vec<_> = (0..count)
        .map(|index| json!({key: index.to_string()}))
        .collect();
    json!({"list": {"elements": elements}})
}

fn matrix(first: Value, second: Value, name: &str) -> String {
    let generators = json!([{"matrix": {"generators": [first, second]}}]);
    json!({"goTemplate": true, "generators": generators, "name": name}).to_string()
}

#[test]
fn a_large_set_keeps_every_app() {
    let spec = matrix(list("a", 20), list("b", 20), "{{.a}}-{{.b}}");
    assert_eq!(TestWorld::new().expand(&spec).unwrap().apps.len(), 400);
}

#[test]
fn too_many_apps_are_refused_before_they_are_made() {
    let spec = matrix(list("a", 1000), list("b", 1000), "app");
    assert!(failure(TestWorld::new().expand(&spec)).contains("50,000 Applications"));
}

#[test]
fn too_much_text_is_refused() {
    let spec = matrix(list("a", 100), list("b", 100), r#"{{repeat 10000000 "x"}}"#);
    assert!(failure(TestWorld::new().expand(&spec)).contains("256 MB"));
}

#[test]
fn the_first_failure_is_reported_whichever_thread_meets_it() {
    let spec = matrix(
        list("a", 500),
        list("b", 1),
        "{{if gt (int .a) 200}}{{fail .a}}{{end}}",
    );
    assert!(failure(TestWorld::new().expand(&spec)).ends_with("201"));
}
