//! Five environments beside one, and `--drift` beside `--live --all`.

use serde_json::{Value, json};

use crate::Options;
use crate::fleet::{Fleet, OWN_VALUES, SHARED_TEMPLATE, SHARING_APPS, application, deployment};
use crate::rig::{self, Files, Rig};
use crate::support::manifests::documents;
use crate::table::Row;

const ENVIRONMENTS: usize = 5;
/// The part of the generated repository's apps that each environment has.
const APPS: [&str; 3] = ["tenant-", "helm-0", "kustomize-1"];
/// Those of the 800 whose number starts with 1.
const KUSTOMIZE_APPS: usize = 111;
const COMPONENT: &str = "components/team/kustomization.yaml";

const AUDITED_APPS: usize = 10;
const WORKLOADS_PER_APP: usize = 100;

/// Each environment reads its own Argo CD, and all of them render the same.
pub fn five_beside_one(options: &Options) -> Vec<Row> {
    let mut fleet = Fleet::generate(1);
    let name = |app: &Value| app["metadata"]["name"].as_str().unwrap().to_owned();
    (fleet.applications).retain(|app| APPS.iter().any(|it| name(app).starts_with(it)));
    let rig = Rig::new(options, &fleet.files);
    let environments = Vec::from_iter((0..ENVIRONMENTS).map(|number| {
        let argocd = rig.argocd();
        rig::store_all(&argocd, &fleet.applications);
        json!({"name": format!("env-{number}"), "argocd-namespace": argocd.namespace})
    }));
    // The variable would beat each environment's own namespace.
    rig.sandbox.set_env("ARGOCD_DIFF_ARGOCD_NAMESPACE", "");
    let config = json!({"environments": environments}).to_string();
    let config = rig.sandbox.write("environments.yaml", config);

    let edits = [
        ("one app", OWN_VALUES, ":1.0", ":2.0", 1),
        (
            "the component of 111 apps",
            COMPONENT,
            "platform",
            "core",
            KUSTOMIZE_APPS,
        ),
        (
            "the chart of 200 apps",
            SHARED_TEMPLATE,
            "128Mi",
            "256Mi",
            SHARING_APPS,
        ),
    ];
    let row = |(edited, path, from, to, changed): (&str, &str, &str, &str, usize)| {
        rig.commit_edit(path, from, to);
        let (one, _) = rig.cold_and_warm(&["--config", &config, "--env", "env-0"], changed);
        let (five, _) = rig.cold_and_warm(&["--config", &config], changed * ENVIRONMENTS);
        let run = format!("Five environments, {edited} edited, empty cache");
        Row::new(&run, five).ratio_to(one.wall, 2.0)
    };
    edits.map(row).into()
}

/// A person has paused every tenth Deployment, and one image is not git's.
pub fn drift_beside_live(options: &Options) -> Vec<Row> {
    let apps = Vec::from_iter((0..AUDITED_APPS).map(|number| format!("audited-{number}")));
    let manifests = |app: &str| {
        let workload = |number| deployment(&format!("{app}-{number}"), "web:1.0", "1");
        Vec::from_iter((0..WORKLOADS_PER_APP).map(workload)).join("---\n")
    };
    let file = |app: &String| (format!("{app}/all.yaml"), manifests(app));
    let rig = Rig::new(options, &Files::from_iter(apps.iter().map(file)));
    let argocd = rig.argocd();
    let namespace = argocd.server.new_namespace("audited");
    let mut objects = Vec::new();
    for app in &apps {
        argocd.store_object(&application(app, &namespace, json!({"path": app})));
        let synced = documents(&manifests(app)).into_iter();
        objects.extend(synced.map(|it| as_synced(it, app, &namespace)));
    }
    objects[1]["spec"]["template"]["spec"]["containers"][0]["image"] = "web:2.0".into();
    rig::store_all(&argocd, &objects);
    for object in objects.iter().step_by(10) {
        let name = object["metadata"]["name"].as_str().unwrap();
        let path = format!(
            "/apis/apps/v1/namespaces/{namespace}/deployments/{name}?fieldManager=kubectl-patch"
        );
        let patch = json!({"spec": {"paused": true}});
        assert_eq!(argocd.server.send("PATCH", &path, Some(&patch)).0, 200);
    }
    let (_, live) = rig.cold_and_warm(&["--live", "--all"], 1);
    let (_, drift) = rig.cold_and_warm(&["--drift"], AUDITED_APPS);
    let row = Row::new("`--drift` on 1,000 Deployments, repeated", drift);
    vec![row.ratio_to(live.wall, 1.5).within_memory()]
}

fn as_synced(mut object: Value, app: &str, namespace: &str) -> Value {
    let name = object["metadata"]["name"].as_str().unwrap();
    let mark = format!("{app}:apps/Deployment:{namespace}/{name}");
    object["metadata"]["namespace"] = namespace.into();
    object["metadata"]["annotations"] = json!({"argocd.argoproj.io/tracking-id": mark});
    object["metadata"]["annotations"]["kubectl.kubernetes.io/last-applied-configuration"] =
        object.to_string().into();
    object
}
