//! The generated repository: ten files for each app.

use serde_json::{Value, json};

use crate::rig::Files;
use crate::support::REPO_URL;

/// How many apps use [`SHARED_TEMPLATE`] in a fleet of the usual size.
pub const SHARING_APPS: usize = 200;
pub const SHARED_TEMPLATE: &str = "charts/shared/templates/deployment.yaml";
/// Read by one app.
pub const OWN_VALUES: &str = "charts/helm-0/values.yaml";

/// Every workload has these, each a kind with its API group.
const KINDS: [(&str, &str); 4] = [
    ("Deployment", "apps"),
    ("Service", ""),
    ("ConfigMap", ""),
    ("ServiceAccount", ""),
];

#[derive(Default)]
pub struct Fleet {
    pub files: Files,
    /// As a cluster has them, with a status.
    pub applications: Vec<Value>,
}

impl Fleet {
    /// `scale` times 2,000 apps in 20,000 files.
    pub fn generate(scale: usize) -> Self {
        let mut fleet = Self::default();
        add_chart(&mut fleet.files, "shared");
        let component = "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\ncommonAnnotations: {team: platform}\n";
        fleet.files.insert(
            "components/team/kustomization.yaml".to_owned(),
            component.to_owned(),
        );
        (0..800 * scale).for_each(|n| fleet.add_helm_app(&format!("helm-{n}")));
        (0..SHARING_APPS * scale).for_each(|n| fleet.add_sharing_app(&format!("tenant-{n}")));
        (0..800 * scale).for_each(|n| fleet.add_kustomize_app(&format!("kustomize-{n}")));
        (0..200 * scale).for_each(|n| fleet.add_directory_app(&format!("plain-{n}")));
        for n in fleet.files.len()..20_000 * scale {
            fleet
                .files
                .insert(format!("docs/{}/{n}.md", n / 20), format!("# Page {n}\n"));
        }
        fleet
    }

    fn add_helm_app(&mut self, name: &str) {
        add_chart(&mut self.files, name);
        self.files.insert(
            format!("charts/{name}/values-prod.yaml"),
            "replicas: 3\n".to_owned(),
        );
        let helm = json!({"valueFiles": ["values-prod.yaml"]});
        self.add_application(
            name,
            json!({"path": format!("charts/{name}"), "helm": helm}),
        );
    }

    fn add_sharing_app(&mut self, name: &str) {
        self.files.insert(
            format!("tenants/{name}.yaml"),
            format!("image: {name}:1.0\n"),
        );
        let helm = json!({"valueFiles": [format!("../../tenants/{name}.yaml")]});
        self.add_application(name, json!({"path": "charts/shared", "helm": helm}));
    }

    fn add_kustomize_app(&mut self, name: &str) {
        let folder = format!("services/{name}");
        self.add_workload(&format!("{folder}/base"), name);
        let base =
            "resources: [deployment.yaml, service.yaml, configmap.yaml, serviceaccount.yaml]\n";
        let overlay = format!(
            "namespace: {name}\nresources: [../base]\ncomponents: [../../../components/team]\npatches:\n- path: replicas.yaml\n"
        );
        let patch = format!(
            "apiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: {name}}}\nspec: {{replicas: 3}}\n"
        );
        self.files.extend([
            (
                format!("{folder}/base/kustomization.yaml"),
                format!("namespace: {name}\n{base}"),
            ),
            (format!("{folder}/prod/kustomization.yaml"), overlay),
            (format!("{folder}/prod/replicas.yaml"), patch),
        ]);
        self.add_application(name, json!({"path": format!("{folder}/prod")}));
    }

    fn add_directory_app(&mut self, name: &str) {
        let folder = format!("manifests/{name}");
        self.add_workload(&folder, name);
        self.add_application(name, json!({"path": folder}));
    }

    fn add_workload(&mut self, folder: &str, name: &str) {
        for (file, content) in workload(name, &format!("{name}:1.0"), "1") {
            self.files.insert(format!("{folder}/{file}"), content);
        }
    }

    fn add_application(&mut self, name: &str, source: Value) {
        let mut application = application(name, name, source);
        let yaml = serde_yaml::to_string(&application).unwrap();
        self.files.insert(format!("argocd/{name}.yaml"), yaml);
        application["status"] = synced_status(name, &application["spec"]);
        self.applications.push(application);
    }
}

pub fn application(name: &str, namespace: &str, mut source: Value) -> Value {
    source["repoURL"] = json!(REPO_URL);
    source["targetRevision"] = json!("HEAD");
    json!({
        "apiVersion": "argoproj.io/v1alpha1",
        "kind": "Application",
        "metadata": {"name": name},
        "spec": {
            "project": "default",
            "destination": {"server": "https://kubernetes.default.svc", "namespace": namespace},
            "source": source,
        },
    })
}

fn synced_status(name: &str, spec: &Value) -> Value {
    let revision = "0123456789abcdef0123456789abcdef01234567";
    let resources = KINDS.map(|(kind, group)| {
        json!({"group": group, "version": "v1", "kind": kind, "namespace": name, "name": name, "status": "Synced"})
    });
    let compared_to = json!({"source": spec["source"], "destination": spec["destination"]});
    json!({
        "health": {"status": "Healthy"},
        "sync": {"status": "Synced", "revision": revision, "comparedTo": compared_to},
        "history": [{"id": 1, "revision": revision, "deployedAt": "2025-01-01T00:00:00Z", "source": spec["source"]}],
        "resources": resources,
    })
}

/// Adds `charts/NAME`, whose values are `image` and `replicas`.
pub fn add_chart(files: &mut Files, name: &str) {
    let release = format!("{{{{ include \"{name}.name\" . }}}}");
    let helpers =
        format!("{{{{- define \"{name}.name\" }}}}{{{{ .Release.Name }}}}{{{{ end }}}}\n");
    let mut add = |file: &str, content| files.insert(format!("charts/{name}/{file}"), content);
    add(
        "Chart.yaml",
        format!("apiVersion: v2\nname: {name}\nversion: 1.0.0\n"),
    );
    add("values.yaml", format!("image: {name}:1.0\nreplicas: 1\n"));
    add("README.md", format!("# {name}\n"));
    add("templates/_helpers.tpl", helpers);
    for (file, content) in workload(&release, "{{ .Values.image }}", "{{ .Values.replicas }}") {
        add(&format!("templates/{file}"), content);
    }
}

fn workload(name: &str, image: &str, replicas: &str) -> [(&'static str, String); 4] {
    let core = |kind: &str, rest: &str| {
        format!("apiVersion: v1\nkind: {kind}\nmetadata:\n  name: {name}\n{rest}")
    };
    let service = format!("spec:\n  selector:\n    app: {name}\n  ports:\n  - port: 80\n");
    [
        ("deployment.yaml", deployment(name, image, replicas)),
        ("service.yaml", core("Service", &service)),
        (
            "configmap.yaml",
            core("ConfigMap", "data:\n  level: info\n"),
        ),
        ("serviceaccount.yaml", core("ServiceAccount", "")),
    ]
}

pub fn deployment(name: &str, image: &str, replicas: &str) -> String {
    format!(
        "apiVersion: apps/v1
kind: Deployment
metadata:
  name: {name}
spec:
  replicas: {replicas}
  selector:
    matchLabels:
      app: {name}
  template:
    metadata:
      labels:
        app: {name}
    spec:
      containers:
      - name: main
        image: {image}
        ports:
        - containerPort: 8080
        envFrom:
        - configMapRef:
            name: {name}
        resources:
          requests:
            cpu: 100m
            memory: 128Mi
"
    )
}
