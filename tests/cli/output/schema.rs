//! Real reports against `docs/report.schema.json`.

use serde_json::Value;

use super::{code_blocks, two_edited_apps};
use crate::support::{Sandbox, application, config_map};

/// The published schema allows new keys. Here each must be described.
fn close(schema: &mut Value) {
    if let Some(object) = schema.as_object_mut() {
        object.values_mut().for_each(close);
        if object.contains_key("properties") {
            object.insert("additionalProperties".to_owned(), false.into());
        }
    }
}

#[track_caller]
pub fn assert_valid(report: &Value) {
    let mut schema =
        serde_json::from_str(include_str!("../../../docs/report.schema.json")).unwrap();
    close(&mut schema);
    let validator = jsonschema::validator_for(&schema).unwrap();
    let errors = validator.iter_errors(report);
    let errors: Vec<String> = errors
        .map(|error| format!("{}: {error}", error.instance_path()))
        .collect();
    assert!(errors.is_empty(), "{errors:#?}");
}

#[test]
fn a_report_with_errors_findings_and_children_fits_the_schema() {
    let sandbox = two_edited_apps();
    let claim = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}}";
    let root = application("root", "children").replace("namespace: default", "namespace: argocd");
    sandbox
        .repo
        .write("root.yaml", root)
        .write("children/child.yaml", application("child", "old"))
        .write("old/claim.yaml", claim)
        .commit()
        .write("children/child.yaml", application("child", "new"))
        .write("new/config.yaml", config_map("child", "1"))
        .write("api/config.yaml", config_map("api", "it's broken"));
    let report = sandbox.report(&[]);

    assert_eq!(report.failed(), ["api"]);
    assert_eq!(report.app("child")["parent"]["name"], "root");
    assert!(!report.findings().is_empty());
    assert_valid(&report.json);
}

#[test]
fn a_live_report_fits_the_schema() {
    let sandbox = Sandbox::new();
    let argocd = sandbox.argocd();
    argocd.store(&application("web", "web"));
    sandbox
        .repo
        .write("web/config.yaml", config_map("never-applied", "1"))
        .commit();
    let report = sandbox.report(&["--live", "--all"]);

    assert_eq!(
        report.resource("ConfigMap/never-applied")["origin"],
        "drift"
    );
    assert_valid(&report.json);
}

#[test]
fn the_manuals_example_fits_the_schema() {
    let example = code_blocks(include_str!("../../../docs/report.md"), "json")[0];
    assert_valid(&serde_json::from_str(example).unwrap());
}

#[test]
fn a_report_of_the_first_release_fits_the_schema() {
    assert_valid(&serde_json::from_str(include_str!("../../released/report.json")).unwrap());
}
