//! `--live` on 500 Deployments and 500 ConfigMaps, beside `kubectl diff`.

use serde_json::{Value, json};

use crate::Options;
use crate::fleet::{application, deployment};
use crate::rig::{self, Files, Rig};
use crate::support::manifests::documents;
use crate::support::{assert_contains, config_map};
use crate::table::Row;

const APPS: usize = 10;
const WORKLOADS_PER_APP: usize = 50;
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

pub fn beside_kubectl_diff(options: &Options) -> Vec<Row> {
    let apps: Vec<String> = (0..APPS).map(|n| format!("live-{n}")).collect();
    let rig = Rig::new(options, &apps.iter().flat_map(|app| chart(app)).collect());
    let argocd = rig.argocd();
    let namespace = argocd.server.new_namespace("workloads");
    let mut objects = Vec::new();
    for app in &apps {
        argocd.store_object(&application(app, &namespace, json!({"path": app})));
        objects.extend(tracked_objects(app, &namespace));
    }
    rig::store_all(&argocd, &Vec::from_iter(objects.iter().map(as_applied)));

    rig.commit_edit("live-0/templates/all.yaml", "live-0-7:1.0", "live-0-7:2.0");
    let (_, warm) = rig.cold_and_warm(&["--live", "--all"], 1);

    let list = json!({"apiVersion": "v1", "kind": "List", "items": objects});
    let manifests = list.to_string().replace("live-0-7:1.0", "live-0-7:2.0");
    let kubectl = rig
        .sandbox
        .program("kubectl", &["diff", "-f", "-"])
        .stdin(manifests);
    // Timed once and with no deadline, since it takes minutes on a slow machine.
    let (seconds, output) = rig::timed(|| kubectl.spawn().child.wait_with_output().unwrap());
    assert_eq!(output.status.code(), Some(1), "{output:?}");
    assert_contains(&String::from_utf8_lossy(&output.stdout), "live-0-7:2.0");

    let row = Row::new("`--live` on 1,000 resources, repeated", warm);
    vec![row.ratio_to(seconds, 0.03).within_memory()]
}

fn chart(app: &str) -> Files {
    Files::from([
        (
            format!("{app}/Chart.yaml"),
            format!("apiVersion: v2\nname: {app}\nversion: 1.0.0\n"),
        ),
        (format!("{app}/templates/all.yaml"), manifests(app)),
    ])
}

fn manifests(app: &str) -> String {
    let workload = |n| {
        let name = format!("{app}-{n}");
        format!(
            "{}---\n{}",
            config_map(&name, "1"),
            deployment(&name, &format!("{name}:1.0"), "1")
        )
    };
    (0..WORKLOADS_PER_APP).map(workload).collect()
}

/// The app's resources as Argo CD hands them to the API server.
fn tracked_objects(app: &str, namespace: &str) -> Vec<Value> {
    let mut objects = documents(&manifests(app));
    for object in &mut objects {
        let kind = if object["kind"] == "Deployment" {
            "apps/Deployment"
        } else {
            "/ConfigMap"
        };
        let metadata = &mut object["metadata"];
        let id = format!(
            "{app}:{kind}:{namespace}/{}",
            metadata["name"].as_str().unwrap()
        );
        metadata["namespace"] = json!(namespace);
        metadata["annotations"] = json!({"argocd.argoproj.io/tracking-id": id});
    }
    objects
}

fn as_applied(object: &Value) -> Value {
    let mut applied = object.clone();
    applied["metadata"]["annotations"][LAST_APPLIED] = json!(object.to_string());
    applied
}
