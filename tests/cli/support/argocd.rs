//! One test's Argo CD: its namespace and objects on a real API server, with no controller.

use std::sync::{Mutex, MutexGuard, PoisonError};

use serde_json::{Value, json};

use super::api_server::unique_name;
use super::manifests::documents;
use super::{ApiServer, User};

const DEFAULT_PROJECT: &str = "
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata: {name: default}
spec:
  sourceRepos: ['*']
  sourceNamespaces: ['*']
  destinations: [{server: '*', namespace: '*'}]
  clusterResourceWhitelist: [{group: '*', kind: '*'}]
";

/// Starts with an empty `argocd-cm` and `argocd-cmd-params-cm`, and a project that allows all.
pub struct ArgoCd {
    pub server: &'static ApiServer,
    pub namespace: String,
    /// Whom the sandbox's context `admin` logs in as.
    pub admin: User,
    stored: Mutex<Vec<String>>,
    turn: Option<MutexGuard<'static, ()>>,
}

impl ArgoCd {
    pub fn in_new_namespace(server: &'static ApiServer) -> Self {
        Self::install(server, unique_name("argocd"), None)
    }

    pub(super) fn alone_in(namespace: &str) -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        Self::install(ApiServer::second(), namespace.to_owned(), Some(turn))
    }

    fn install(
        server: &'static ApiServer,
        namespace: String,
        turn: Option<MutexGuard<'static, ()>>,
    ) -> Self {
        let argocd = Self {
            server,
            admin: server.new_admin(),
            stored: Mutex::default(),
            turn,
            namespace,
        };
        argocd.store("{apiVersion: v1, kind: Namespace, metadata: {name: $ARGOCD}}");
        argocd
            .set_config(&[])
            .set_params(&[])
            .store(DEFAULT_PROJECT);
        argocd
    }

    /// Creates or replaces each document. Argo CD's namespace is the default, and `$ARGOCD`.
    #[track_caller]
    pub fn store(&self, yaml: &str) -> &Self {
        for object in documents(&yaml.replace("$ARGOCD", &self.namespace)) {
            self.store_object(&object);
        }
        self
    }

    #[track_caller]
    pub fn store_object(&self, object: &Value) -> &Self {
        let path = self.server.store_object(&self.namespace, object);
        // With no controller, a namespace that is deleted would stay terminating for good.
        if object["kind"] != "Namespace" && object["kind"] != "CustomResourceDefinition" {
            self.stored.lock().unwrap().push(path);
        }
        self
    }

    /// Replaces the data of `argocd-cm`.
    pub fn set_config(&self, data: &[(&str, &str)]) -> &Self {
        self.store_config_map("argocd-cm", data)
    }

    /// Replaces the data of `argocd-cmd-params-cm`.
    pub fn set_params(&self, data: &[(&str, &str)]) -> &Self {
        self.store_config_map("argocd-cmd-params-cm", data)
    }

    pub fn store_config_map(&self, name: &str, data: &[(&str, &str)]) -> &Self {
        self.store_object(&json!({
            "apiVersion": "v1",
            "kind": "ConfigMap",
            "metadata": {"name": name, "labels": {"app.kubernetes.io/part-of": "argocd"}},
            "data": object_of(data),
        }))
    }

    /// Stores a Secret whose `secret_type` is `repository`, `repo-creds` or `cluster`.
    pub fn store_secret(&self, secret_type: &str, name: &str, data: &[(&str, &str)]) -> &Self {
        self.store_object(&json!({
            "apiVersion": "v1",
            "kind": "Secret",
            "metadata": {"name": name, "labels": {"argocd.argoproj.io/secret-type": secret_type}},
            "stringData": object_of(data),
        }))
    }

    /// Stores the repo server's Deployment, from whose image Argo CD's version is read.
    pub fn set_version(&self, version: &str) -> &Self {
        self.store(&format!(
            "
apiVersion: apps/v1
kind: Deployment
metadata: {{name: argocd-repo-server}}
spec:
  selector: {{matchLabels: {{app: repo-server}}}}
  template:
    metadata: {{labels: {{app: repo-server}}}}
    spec:
      containers: [{{name: argocd-repo-server, image: 'quay.io/argoproj/argocd:{version}'}}]
"
        ))
    }
}

impl Drop for ArgoCd {
    /// Leaves the cluster empty for the test whose turn is next.
    fn drop(&mut self) {
        if self.turn.is_none() {
            return;
        }
        let no_finalizers = json!({"metadata": {"finalizers": null}});
        for path in self.stored.get_mut().unwrap().drain(..) {
            self.server.send("PATCH", &path, Some(&no_finalizers));
            self.server.send("DELETE", &path, None);
        }
    }
}

fn object_of(entries: &[(&str, &str)]) -> Value {
    entries.iter().copied().collect()
}
