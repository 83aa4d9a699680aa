//! An app that has been synced to a namespace of its own. The tests play Argo CD's controller.

use serde_json::{Value, json};

use crate::support::manifests::documents;
use crate::support::{ApiServer, ArgoCd, Report, Sandbox, User, application, tools};

pub struct Deployed {
    pub sandbox: Sandbox,
    pub argocd: ArgoCd,
    /// Of both the app and its destination namespace, and unique on the server. `$NS` in manifests.
    pub name: String,
    app: Value,
}

impl Deployed {
    /// Nothing is committed or synced yet.
    pub fn new() -> Self {
        let sandbox = Sandbox::new();
        let argocd = sandbox.argocd();
        let name = argocd.server.new_namespace("live");
        let mut app = documents(&application(&name, "app")).remove(0);
        app["spec"]["destination"]["namespace"] = name.as_str().into();
        argocd.store_object(&app);
        Self {
            sandbox,
            argocd,
            name,
            app,
        }
    }

    /// `manifests` are on the base branch, and applied on the client side.
    pub fn synced(manifests: &str) -> Self {
        let deployed = Self::new();
        deployed.commit(manifests).store(manifests);
        deployed
    }

    pub fn server(&self) -> &'static ApiServer {
        self.argocd.server
    }

    /// Merges a YAML patch into the Application.
    pub fn configure(&self, patch: &str) -> &Self {
        let (namespace, name) = (&self.argocd.namespace, &self.name);
        let path = format!("/apis/argoproj.io/v1alpha1/namespaces/{namespace}/applications/{name}");
        self.patch_path(&path, patch)
    }

    /// Adds another app with the same destination.
    pub fn add_app(&self, suffix: &str) -> &Self {
        let mut app = self.app.clone();
        app["metadata"]["name"] = format!("{}-{suffix}", self.name).into();
        app["spec"]["source"]["path"] = suffix.into();
        self.argocd.store_object(&app);
        self
    }

    /// Replaces the app's manifests in the working tree.
    pub fn edit(&self, manifests: &str) -> &Self {
        self.sandbox
            .repo
            .write("app/all.yaml", manifests.replace("$NS", &self.name));
        self
    }

    pub fn commit(&self, manifests: &str) -> &Self {
        self.edit(manifests).sandbox.repo.commit();
        self
    }

    /// The objects as a sync sends them: with a namespace, and marked as the app's.
    pub fn stamped(&self, manifests: &str) -> Vec<Value> {
        let mut objects = documents(&manifests.replace("$NS", &self.name));
        for object in objects
            .iter_mut()
            .filter(|it| it["kind"] != "CustomResourceDefinition")
        {
            let text = |pointer| object.pointer(pointer).and_then(Value::as_str);
            let group = text("/apiVersion")
                .unwrap()
                .rsplit_once('/')
                .unwrap_or_default()
                .0;
            let namespace = text("/metadata/namespace").unwrap_or(&self.name);
            let (kind, name) = (text("/kind").unwrap(), text("/metadata/name").unwrap());
            let id = format!("{}:{group}/{kind}:{namespace}/{name}", self.name);
            object["metadata"]["annotations"]["argocd.argoproj.io/tracking-id"] = id.into();
        }
        objects
    }

    /// Creates the objects as a first client-side sync does, without the cost of running kubectl.
    pub fn store(&self, manifests: &str) -> &Self {
        for mut object in self.stamped(manifests) {
            let applied = object.to_string();
            object["metadata"]["annotations"]["kubectl.kubernetes.io/last-applied-configuration"] =
                applied.into();
            self.server().store_object(&self.name, &object);
        }
        self
    }

    /// Runs the real kubectl on `objects`, and returns what it prints.
    pub fn kubectl(&self, args: &[&str], objects: &[Value]) -> String {
        let list = json!({"apiVersion": "v1", "kind": "List", "items": objects});
        self.sandbox.write("objects.json", list.to_string());
        let command = self.sandbox.program(tools::path("kubectl"), args);
        let output = command.args(["-f", "../objects.json"]).run();
        output.assert_code(0);
        output.stdout
    }

    /// Edits the live Deployment `web` by hand.
    pub fn tamper(&self, patch: &str) -> &Self {
        let path = format!("/apis/apps/v1/namespaces/{}/deployments/web", self.name);
        self.patch_path(&path, patch)
    }

    #[track_caller]
    pub fn patch_path(&self, path: &str, patch: &str) -> &Self {
        let patch = documents(&patch.replace("$NS", &self.name)).remove(0);
        let (status, body) = self.server().send(
            "PATCH",
            &format!("{path}?fieldManager=someone"),
            Some(&patch),
        );
        assert_eq!(status, 200, "{body}");
        self
    }

    /// Adds the context `user`, who may read Argo CD's namespace and has `rules` in the app's.
    pub fn add_user(&self, rules: &str) -> User {
        let user = self.server().new_user();
        user.grant(
            Some(&self.argocd.namespace),
            "[{apiGroups: ['*'], resources: ['*'], verbs: [get, list]}]",
        );
        user.grant(Some(&self.name), rules);
        self.sandbox.add_context("user", &user);
        user
    }

    /// Reports on the app whether or not the working tree reaches it.
    #[track_caller]
    pub fn report(&self, args: &[&str]) -> Report {
        self.sandbox
            .command(&["--all", "--base", "main"])
            .args(args)
            .report()
    }

    /// As `Report::changes`, without the app's name.
    pub fn changes(&self, report: &Report) -> Vec<String> {
        let changes = report.changes();
        changes
            .iter()
            .map(|line| line.split_once(": ").unwrap().1.to_owned())
            .collect()
    }
}
