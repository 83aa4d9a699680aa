//! What `--explain` adds to a run.

use crate::Options;
use crate::charts::{APPS, add_large_chart, with_apps};
use crate::fleet::{Fleet, SHARED_TEMPLATE, SHARING_APPS};
use crate::rig::{Files, Rig};
use crate::table::Row;

/// A path, a text in that file, and what replaces it.
type Edit<'a> = (&'a str, &'a str, &'a str);

pub fn beside_the_plain_run(options: &Options) -> Vec<Row> {
    let fleet = Rig::new(options, &Fleet::generate(1).files);
    let in_chart = [
        (SHARED_TEMPLATE, "128Mi", "256Mi"),
        (SHARED_TEMPLATE, "8080", "9090"),
        ("charts/shared/templates/configmap.yaml", "info", "warn"),
        ("charts/shared/values.yaml", "replicas: 1", "replicas: 2"),
    ];
    let manifests =
        Vec::from_iter((0..200).map(|n| format!("manifests/plain-{n}/deployment.yaml")));
    let in_each = [("128Mi", "256Mi"), ("8080", "9090"), (":1.0", ":2.0")];
    let in_manifests = manifests
        .iter()
        .flat_map(|path| in_each.map(|(from, to)| (path.as_str(), from, to)));

    let mut files = Files::new();
    add_large_chart(&mut files);
    let large = Rig::new(options, &with_apps(files));
    let values = "charts/shared/values.yaml";
    let in_large_chart = [
        (values, "component1:1.0", "component1:2.0"),
        (values, "component2:1.0", "component2:2.0"),
        (values, "component3:1.0", "component3:2.0"),
        (
            "charts/shared/templates/component4.yaml",
            "name: main",
            "name: first",
        ),
        (
            "charts/shared/templates/component5.yaml",
            "name: main",
            "name: first",
        ),
    ];
    [
        rows(
            "4 edits to the chart of 200 apps",
            &fleet,
            &in_chart,
            SHARING_APPS,
        ),
        rows(
            "3 edits to each of 200 plain apps",
            &fleet,
            &Vec::from_iter(in_manifests),
            200,
        ),
        rows(
            "5 edits to a large chart of 50 apps",
            &large,
            &in_large_chart,
            APPS,
        ),
    ]
    .into_iter()
    .flatten()
    .collect()
}

fn rows(what: &str, rig: &Rig, edits: &[Edit<'_>], apps: usize) -> [Row; 2] {
    let repo = &rig.sandbox.repo;
    repo.git(&["reset", "--quiet", "--hard", "main"]);
    for (path, from, to) in edits {
        repo.write(
            path,
            rig.sandbox.read(&format!("repo/{path}")).replace(from, to),
        );
    }
    repo.commit();
    let plain = rig.cold_and_warm(&["--no-cluster"], apps);
    let (cold, warm) = rig.cold_and_warm(&["--no-cluster", "--explain"], apps);
    [
        Row::new(&format!("`--explain`, {what}, empty cache"), cold).ratio_to(plain.0.wall, 2.0),
        Row::new("The same run repeated", warm).ratio_to(plain.1.wall, 2.0),
    ]
}
