//! The same change in many apps is printed once.

use std::collections::BTreeSet;

use insta::assert_snapshot;

use super::fixtures::*;
use crate::output::view::{Detail, View};
use crate::output::{Format, Options};
use crate::report::{AppReport, AppStatus, Finding, FindingCode};

fn release(name: &str, replicas: u8) -> AppReport {
    let manifest = |port, replicas, seed: usize| {
        let checksum = format!("{:a<64}", name.len() * 10 + seed);
        format!(
            "{{apiVersion: apps/v1, kind: Deployment, metadata: {{name: {name}-db, namespace: team-{}}}, \
             spec: {{replicas: {replicas}, url: '{name}-db:{port}', \
             template: {{metadata: {{annotations: {{checksum: {checksum}}}}}}}}}}}",
            name.len()
        )
    };
    let mut release = app(name, &manifest(80, 1, 1), &manifest(81, replicas, 2));
    let finding = Finding::new(
        FindingCode::PodRestart,
        format!("the pods of Deployment/{name}-db restart"),
    );
    release
        .findings
        .push(finding.about(&release.resources[0].id()));
    release
}

#[test]
fn releases_share_what_differs_only_by_their_names() {
    let releases = vec![
        release("ui", 1),
        release("api", 1),
        release("shop", 3),
        release("admin", 1),
    ];
    assert_snapshot!(fields(releases), @r"
    main → topic

    info    pod-restart  4 apps: the pods of Deployment/‹app›-db
            restart

    ── Same change in 4 apps ───────────────────────────────────
       apps    ui, api, shop, admin
       where   each app has its own ‹app›

     ~ Deployment ‹app›-db
       ~ spec.template.metadata.annotations.checksum  (a hash
         that differs from app to app)
       ~ spec.url: ‹app›-db:80 → ‹app›-db:81

    ── shop ~1 ─────────────────────────────────────────────────
       also    has shared changes, above

     ~ Deployment team-4/shop-db
       ~ spec.replicas: 1 → 3

    Plan: 0 to add, 4 to change, 0 to remove.
    Apps: 4 changed.
    Findings: 4 info.
    ");
}

#[test]
fn one_notice_lists_its_resources_unless_it_is_a_danger() {
    let mut web = text_edit("a", "b");
    for code in [FindingCode::Orphaned, FindingCode::DataLoss] {
        for name in ["a", "b", "c"] {
            let finding = Finding::new(code, format!("Volume/{name} will go"));
            web.findings.push(Finding {
                resource: Some(crate::manifest::ResourceId {
                    group: String::new(),
                    kind: "Volume".into(),
                    namespace: "prod".into(),
                    name: name.into(),
                }),
                ..finding
            });
        }
    }
    assert_snapshot!(fields(vec![web]), @r"
    main → topic

    warning data-loss  web: Volume/a will go
    warning data-loss  web: Volume/b will go
    warning data-loss  web: Volume/c will go
    info    orphaned  web: Volume/a, Volume/b, Volume/c will go

    ── web ~1 ──────────────────────────────────────────────────

     ~ ConfigMap settings
       ~ data.file: a → b

    Plan: 0 to add, 1 to change, 0 to remove.
    Apps: 1 changed.
    Findings: 3 warnings, 3 info.
    ");
}

#[test]
fn show_hidden_prints_each_app_in_its_own_words() {
    let shown = show_all(
        &report(vec![release("ui", 1), release("api", 1)]),
        Format::Fields,
    );
    assert!(
        shown.contains("ui-db:81") && shown.contains("api-db:81") && !shown.contains('‹'),
        "{shown}"
    );
}

#[test]
fn resources_with_unrelated_names_share_a_change() {
    let edit = |name, resource| {
        app(
            name,
            &object("Pod", resource, "x: 1"),
            &object("Pod", resource, "x: 2"),
        )
    };
    assert_snapshot!(fields(vec![edit("a", "front"), edit("b", "back")]), @r"
    main → topic

    ── Same change in 2 apps ───────────────────────────────────
       apps    a, b

     ~ Pod front, back
       ~ x: 1 → 2

    Plan: 0 to add, 2 to change, 0 to remove.
    Apps: 2 changed.
    ");
}

#[test]
fn one_apps_repeated_change_is_printed_once() {
    let all = |fields| {
        ["Pod", "Service", "Role"]
            .map(|kind| object(kind, "web", fields))
            .concat()
    };
    assert_snapshot!(fields(vec![app("web", &all("team: a"), &all("team: b"))]), @r"
    main → topic

    ── web ~3 ──────────────────────────────────────────────────

     ~ Pod web, Role web, Service web
       ~ team: a → b

    Plan: 0 to add, 3 to change, 0 to remove.
    Apps: 1 changed.
    ");
}

#[test]
fn a_spec_change_is_printed_where_the_parent_does_not_show_it() {
    let manifest = |path| {
        format!(
            "{{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {{name: web, namespace: argocd}}, spec: {{path: {path}}}}}"
        )
    };
    let root = app("root", &manifest("old"), &manifest("new"));
    let child = AppReport {
        parent: Some(id("root")),
        spec_changes: root.resources[0].changes.clone().into_inner(),
        reasons: vec!["apps/web.yaml".to_owned()],
        auto_sync: true,
        ..AppReport::new(id("web"), AppStatus::Modified)
    };
    assert!(fields(vec![child.clone()]).contains("spec.path: old → new"));
    assert_snapshot!(fields(vec![child, root]), @r"
    main → topic

    ── root ~1 ─────────────────────────────────────────────────

     ~ Application argocd/web
       ~ spec.path: old → new

    ── web ─────────────────────────────────────────────────────
       status  synced automatically on merge
       parent  root
       why     apps/web.yaml
       spec    spec.path

    Plan: 0 to add, 1 to change, 0 to remove.
    Apps: 2 changed.
    ");
}

#[test]
fn apps_that_are_each_others_parents_are_all_shown() {
    let [mut a, mut b] = [("a", "x: 2"), ("b", "x: 3")]
        .map(|(name, new)| app(name, &object("Pod", "p", "x: 1"), &object("Pod", "p", new)));
    (a.parent, b.parent) = (Some(id("b")), Some(id("a")));
    let shown = fields(vec![a, b]);
    assert!(
        shown.contains("1 → 2") && shown.contains("1 → 3"),
        "{shown}"
    );
}

#[test]
fn grouping_neither_loses_nor_invents_a_change() {
    for seed in 0..200 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut manifests = |largest: u8| -> String {
            let mut pod = |name| {
                object(
                    "Pod",
                    name,
                    &format!("a: {}, b: {}", random.u8(..=largest), random.u8(..=largest)),
                )
            };
            ["p", "q", "r", "s"].map(&mut pod).concat()
        };
        let report = report(
            (0..5)
                .map(|number| app(&format!("app{number}"), &manifests(0), &manifests(2)))
                .collect(),
        );

        let mut expected = BTreeSet::new();
        for (index, app) in report.applications.iter().enumerate() {
            let changes = app.resources.iter().flat_map(|resource| &resource.changes);
            expected.extend(changes.map(|change| {
                (
                    index,
                    change.path.clone(),
                    change.new.as_ref().unwrap().to_string(),
                )
            }));
        }
        let options = Options::default();
        let mut shown = BTreeSet::new();
        for section in View::new(&report, &options, Detail::Fields).sections {
            for entry in section.blocks.iter().flat_map(|block| &block.entries) {
                shown.extend(
                    section
                        .apps
                        .iter()
                        .map(|index| (*index, entry.path.clone(), entry.lines[1].text())),
                );
            }
        }
        assert_eq!(shown, expected, "seed {seed}");
    }
}
