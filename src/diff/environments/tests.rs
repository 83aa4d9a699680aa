use super::*;
use crate::manifest::parse_resources;

/// Each difference as `status Kind/name path`, and how many were hidden.
fn differences(names: &[(&str, &str)], old: &str, new: &str) -> (Vec<String>, usize) {
    let resources = Pair {
        base: old,
        target: new,
    }
    .map(|it| parse_resources(it).unwrap());
    let sides = Pair::from_fn(|side| Renders {
        first: &resources[side],
        again: &[],
    });
    let names = Vec::from_iter(names.iter().map(|&(base, target)| Pair { base, target }));
    let comparison = compare_environments(sides, &names, &Options::default());
    let line = |it: &ResourceDiff| {
        let paths = String::from_iter(it.changes.iter().map(|it| format!(" {}", it.path)));
        format!("{:?} {}/{}{paths}", it.status, it.kind, it.name)
    };
    (
        comparison.resources.iter().map(line).collect(),
        comparison.hidden,
    )
}

fn config_map(name: &str, data: &str) -> String {
    format!(
        "---\n{{apiVersion: v1, kind: ConfigMap, metadata: {{name: {name}}}, data: {{{data}}}}}\n"
    )
}

const APPS: (&str, &str) = ("web-staging", "web-prod");

#[test]
fn names_namespaces_labels_and_addresses_of_services_are_expected() {
    let app = |env: &str| {
        format!(
            "{{apiVersion: v1, kind: Service, metadata: {{name: db-{env}, namespace: {env}}}, spec: {{selector: {{app: db-{env}}}}}}}\n---\n\
             {{apiVersion: v1, kind: Pod, metadata: {{name: {env}-web, namespace: {env}, labels: {{env: {env}}}}},\
             spec: {{containers: [{{name: web-{env}, args: ['--db=tcp://db-{env}.{env}.svc:5432']}}]}}}}"
        )
    };
    assert_eq!(
        differences(&[APPS], &app("staging"), &app("prod")),
        (vec![], 8)
    );
}

#[test]
fn an_image_a_host_or_a_setting_that_names_the_environment_is_a_real_difference() {
    let app = |env: &str| {
        config_map(
            &format!("web-{env}"),
            &format!("name: {env}, url: web-{env}.example.com"),
        ) + &format!(
            "---\n{{apiVersion: v1, kind: Pod, metadata: {{name: web}}, spec: {{containers: [{{name: web, image: web-{env}}}]}}}}"
        )
    };
    assert_eq!(
        differences(&[APPS], &app("staging"), &app("prod")).0,
        [
            "Modified ConfigMap/web-prod data.name data.url",
            "Modified Pod/web spec.containers[name=web].image"
        ]
    );
}

#[test]
fn one_environment_may_have_no_word_and_a_namespace_may_be_the_apps_name() {
    let names = [("web-staging", "web"), ("staging", "web")];
    let old = config_map("web-staging", "a: b") + &config_map("web-staging-extra", "");
    let (found, _) = differences(&names, &old, &config_map("web", "a: c"));
    assert_eq!(
        found,
        [
            "Modified ConfigMap/web data.a",
            "Removed ConfigMap/web-staging-extra"
        ]
    );
}

#[test]
fn a_name_that_both_have_is_paired_with_itself_first() {
    let old = config_map("ca-staging", "of: own") + &config_map("ca", "of: all");
    let new = config_map("ca", "of: all") + &config_map("ca-prod", "of: own");
    assert_eq!(differences(&[APPS], &old, &new), (vec![], 1));
}

#[test]
fn hashed_names_are_paired_and_a_prefix_is_learnt_from_two_kinds() {
    let app = |prefix: &str, hash: &str, level: &str| {
        config_map(&format!("{prefix}-web-{hash}"), &format!("level: {level}"))
            + &format!(
                "---\n{{apiVersion: v1, kind: Pod, metadata: {{name: {prefix}-web}}, spec: {{volumes: [{{name: v, configMap: {{name: {prefix}-web-{hash}}}}}]}}}}"
            )
    };
    let (old, new) = (
        app("stg", "2456789bcd", "debug"),
        app("prd", "fghkmt2456", "info"),
    );
    assert_eq!(
        differences(&[APPS], &old, &new),
        (
            vec!["Modified ConfigMap/prd-web-fghkmt2456 data.level".to_owned()],
            3
        )
    );
}

#[test]
fn a_version_label_is_never_expected() {
    let pod = |n: u8| {
        format!(
            "{{apiVersion: v1, kind: Pod, metadata: {{name: web, labels: {{version: '{n}.0'}}}}}}"
        )
    };
    let (found, _) = differences(&[("cluster-1", "cluster-2")], &pod(1), &pod(2));
    assert_eq!(found, ["Modified Pod/web metadata.labels.version"]);
}
