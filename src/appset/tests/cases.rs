//! Runs the files in `cases/`. Their results are those of Argo CD v3.5.1's own generators.
//!
//! A case is a set's spec with one expectation: the names that it `gives`, the values that its
//! only app `has` at JSON pointers, or a part of the message that it `fails` with.

use serde_json::{Value, json};

use super::{TestWorld, names, parse, set};
use crate::appset::expand;

fn check_all(cases: &str) {
    let world = TestWorld::new();
    let cases = parse(cases);
    let faults = cases.as_object().unwrap().iter();
    let faults: Vec<_> = faults
        .filter_map(|(about, case)| Some(format!("{about}: {}", fault(&world, case)?)))
        .collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn fault(world: &TestWorld, case: &Value) -> Option<String> {
    let apps = match (expand(&set(case), world), case["fails"].as_str()) {
        (Ok(expansion), None) => expansion.apps,
        (Ok(_), Some(_)) => return Some("it did not fail".to_owned()),
        (Err(error), Some(part)) if error.message.contains(part) => return None,
        (Err(error), _) => return Some(error.message),
    };
    let (actual, expected) = match (case["has"].as_object(), &apps[..]) {
        (Some(fields), [app]) => {
            let actual = fields
                .keys()
                .map(|pointer| (pointer, app.value().pointer(pointer).cloned()));
            (actual.collect(), &case["has"])
        }
        _ => (json!(names(&apps)), &case["gives"]),
    };
    (actual != *expected).then(|| format!("got {actual}, expected {expected}"))
}

#[test]
fn rendering() {
    check_all(include_str!("cases/rendering.yaml"));
}

#[test]
fn templates_and_patches() {
    check_all(include_str!("cases/templates.yaml"));
}

#[test]
fn list_cluster_and_git_generators() {
    check_all(include_str!("cases/generators.yaml"));
}

#[test]
fn matrix_and_merge_generators() {
    check_all(include_str!("cases/combinations.yaml"));
}
