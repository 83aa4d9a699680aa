//! The real API servers that tests share, and their users.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex};

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;
use reqwest::blocking::Client;
use serde_json::{Value, json};

use super::control_plane::{ControlPlane, USERS};
use super::manifests::documents;
use super::stub::{Reply, Request};
use super::tls::Authority;
use super::{PATIENCE, wait_until};

/// In a test, these two features only cost time at the start.
const QUICK_START: [&str; 2] = [
    "--enable-priority-and-fairness=false",
    "--watch-cache=false",
];

const AS_ARGOCD: &str = "?fieldManager=argocd-controller";

pub struct ApiServer {
    plane: ControlPlane,
    client: Client,
    /// By API version and kind: the plural, and whether it is namespaced.
    kinds: Mutex<HashMap<(String, String), (String, bool)>>,
}

/// Someone whom only one test logs in as.
#[derive(Clone)]
pub struct User {
    pub server: &'static ApiServer,
    pub name: String,
    pub token: String,
}

/// `prefix` and a number that no other test has. All have one length, so none starts another.
pub fn unique_name(prefix: &str) -> String {
    format!("{prefix}-{:04}", next_number())
}

fn next_number() -> usize {
    static NEXT: AtomicUsize = AtomicUsize::new(0);
    let number = NEXT.fetch_add(1, Ordering::Relaxed);
    assert!(number < USERS, "the token file has too few users");
    number
}

impl ApiServer {
    /// The server on which most tests have a namespace.
    pub fn shared() -> &'static Self {
        static SERVER: LazyLock<ApiServer> = LazyLock::new(|| ApiServer::start(&QUICK_START));
        &SERVER
    }

    /// Another cluster, as a remote destination and for tests that must have the only Argo CD.
    pub fn second() -> &'static Self {
        static SERVER: LazyLock<ApiServer> = LazyLock::new(|| ApiServer::start(&QUICK_START));
        &SERVER
    }

    /// A server of one's own, with more flags for kube-apiserver.
    pub fn start(flags: &[&str]) -> Self {
        let plane = ControlPlane::start(flags);
        let authority = reqwest::Certificate::from_pem(plane.authority.pem().as_bytes());
        let builder = Client::builder().no_proxy().timeout(PATIENCE);
        let server = Self {
            plane,
            client: builder.tls_certs_only(authority).build().unwrap(),
            kinds: Mutex::default(),
        };
        let answers = |path| {
            let reply = server.as_harness("GET", path).send();
            reply.is_ok_and(|reply| reply.status().is_success())
        };
        let is_ready = || answers("/readyz") && answers("/api/v1/namespaces/default");
        server.plane.api_server.wait_until(is_ready);
        server.store("", include_str!("argocd-crds.yaml"));
        server
    }

    pub fn url(&self) -> &str {
        &self.plane.url
    }

    /// Signs the server's certificate, and those of clients that it accepts.
    pub fn authority(&self) -> &Authority {
        &self.plane.authority
    }

    /// The `cluster` of a kubeconfig.
    pub fn kubeconfig_entry(&self) -> Value {
        let authority = BASE64.encode(self.authority().pem());
        json!({"server": self.url(), "certificate-authority-data": authority})
    }

    pub fn new_admin(&'static self) -> User {
        self.user(format!("admin-{}", next_number()))
    }

    /// Has no rights until some are granted.
    pub fn new_user(&'static self) -> User {
        self.user(format!("user-{}", next_number()))
    }

    fn user(&'static self, name: String) -> User {
        User {
            server: self,
            token: self.plane.token(&name),
            name,
        }
    }

    /// Creates a namespace with a unique name that starts with `prefix`.
    pub fn new_namespace(&self, prefix: &str) -> String {
        let name = unique_name(prefix);
        self.store(
            "",
            &format!("{{apiVersion: v1, kind: Namespace, metadata: {{name: {name}}}}}"),
        );
        name
    }

    /// Creates or replaces each document as it is written, in the name of Argo CD's controller.
    /// Those with no namespace get `namespace`.
    #[track_caller]
    pub fn store(&self, namespace: &str, yaml: &str) {
        for object in documents(yaml) {
            self.store_object(namespace, &object);
        }
    }

    /// The same for one object. Returns its path.
    #[track_caller]
    pub fn store_object(&self, namespace: &str, object: &Value) -> String {
        let path = self.path_of(namespace, object);
        let (collection, _) = path.rsplit_once('/').unwrap();
        let mut answer = self.send("POST", &format!("{collection}{AS_ARGOCD}"), Some(object));
        if answer.0 == 409 {
            let mut object = object.clone();
            let stored = self.get(&path);
            object["metadata"]["resourceVersion"] = stored["metadata"]["resourceVersion"].clone();
            answer = self.send("PUT", &format!("{path}{AS_ARGOCD}"), Some(&object));
        }
        assert!(answer.0 < 300, "cannot store {path}: {}", answer.1);
        if object["kind"] == "CustomResourceDefinition" {
            self.wait_until_served(&object["spec"]);
        }
        path
    }

    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        let (status, body) = self.send("GET", path, None);
        assert_eq!(status, 200, "{path}: {body}");
        body
    }

    /// Any request, with every right. A `PATCH` is a merge patch.
    pub fn send(&self, method: &str, path: &str, body: Option<&Value>) -> (u16, Value) {
        let mut request = self.as_harness(method, path);
        if method == "PATCH" {
            request = request.header("Content-Type", "application/merge-patch+json");
        }
        if let Some(body) = body {
            request = request.json(body);
        }
        let reply = request.send().unwrap();
        (reply.status().as_u16(), reply.json().unwrap_or_default())
    }

    /// Passes on what a stub was asked, so that the stub need only script the faults.
    pub fn forward(&self, request: &Request) -> Reply {
        let url = format!("{}{}", self.url(), request.path);
        let mut forwarded = self.client.request(request.method.parse().unwrap(), url);
        for name in ["accept", "authorization", "content-type"] {
            if let Some(value) = request.headers.get(name) {
                forwarded = forwarded.header(name, value);
            }
        }
        let reply = forwarded.body(request.body.clone()).send().unwrap();
        Reply::new(reply.status().as_u16(), reply.bytes().unwrap())
    }

    fn as_harness(&self, method: &str, path: &str) -> reqwest::blocking::RequestBuilder {
        let url = format!("{}{path}", self.url());
        let request = self.client.request(method.parse().unwrap(), url);
        request.bearer_auth(self.plane.token("harness"))
    }

    #[track_caller]
    pub fn path_of(&self, namespace: &str, object: &Value) -> String {
        let text = |pointer| object.pointer(pointer).and_then(Value::as_str);
        let (api_version, kind) = (text("/apiVersion").unwrap(), text("/kind").unwrap());
        let root = match api_version {
            "v1" => "/api/v1".to_owned(),
            _ => format!("/apis/{api_version}"),
        };
        let key = (api_version.to_owned(), kind.to_owned());
        let known = self.kinds.lock().unwrap().get(&key).cloned();
        let (plural, namespaced) = known.unwrap_or_else(|| self.look_up(&root, kind));
        let entry = (plural.clone(), namespaced);
        self.kinds.lock().unwrap().insert(key, entry);

        let name = text("/metadata/name").unwrap();
        let namespace = text("/metadata/namespace").unwrap_or(namespace);
        match namespaced {
            true => format!("{root}/namespaces/{namespace}/{plural}/{name}"),
            false => format!("{root}/{plural}/{name}"),
        }
    }

    fn look_up(&self, root: &str, kind: &str) -> (String, bool) {
        let listing = self.get(root);
        let resources = listing["resources"].as_array().unwrap().iter();
        let mut whole = resources.filter(|it| !it["name"].as_str().unwrap().contains('/'));
        let found = whole.find(|it| it["kind"] == kind);
        let found = found.unwrap_or_else(|| panic!("{root} has no kind {kind}"));
        let plural = found["name"].as_str().unwrap().to_owned();
        (plural, found["namespaced"] == true)
    }

    /// Aggregated discovery, which the binary reads, is the last place where a new kind appears.
    fn wait_until_served(&self, crd: &Value) {
        let accept = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";
        let entry = format!(r#""resource":{}"#, crd["names"]["plural"]);
        wait_until("a CRD is served", || {
            let request = self.as_harness("GET", "/apis").header("Accept", accept);
            let listing: Value = request.send().unwrap().json().unwrap();
            let mut groups = listing["items"].as_array().unwrap().iter();
            groups
                .any(|it| it["metadata"]["name"] == crd["group"] && it.to_string().contains(&entry))
        });
        // The schema follows up to a second later.
        let (group, version) = (&crd["group"], &crd["versions"][0]["name"]);
        let path = format!(
            "apis/{}/{}",
            group.as_str().unwrap(),
            version.as_str().unwrap()
        );
        wait_until("a CRD's schema is published", || {
            !self.get("/openapi/v3")["paths"][&path].is_null()
        });
    }
}

impl User {
    /// Grants RBAC `rules`, written in YAML, in a namespace or with `None` everywhere.
    pub fn grant(&self, namespace: Option<&str>, rules: &str) {
        let rules = documents(rules).remove(0);
        let name = unique_name(&self.name);
        let kind = namespace.map_or("ClusterRole", |_| "Role");
        let (api_version, metadata) = ("rbac.authorization.k8s.io/v1", json!({"name": name}));
        let role =
            json!({"apiVersion": api_version, "kind": kind, "metadata": metadata, "rules": rules});
        let binding = json!({
            "apiVersion": api_version, "kind": format!("{kind}Binding"), "metadata": metadata,
            "roleRef": {"kind": kind, "name": name},
            "subjects": [{"kind": "User", "name": self.name}],
        });
        let namespace = namespace.unwrap_or_default();
        self.server.store_object(namespace, &role);
        self.server.store_object(namespace, &binding);
        self.wait_until_granted(namespace, &rules[0]);
    }

    /// A new binding takes a moment to reach the authorizer.
    pub fn wait_until_granted(&self, namespace: &str, rule: &Value) {
        let review = json!({"spec": {"user": self.name, "resourceAttributes": {
            "namespace": namespace,
            "verb": rule["verbs"][0],
            "group": rule["apiGroups"][0],
            "resource": rule["resources"][0],
            "name": rule["resourceNames"][0],
        }}});
        let path = "/apis/authorization.k8s.io/v1/subjectaccessreviews";
        wait_until("a right is granted", || {
            self.server.send("POST", path, Some(&review)).1["status"]["allowed"] == true
        });
    }

    /// What this user has asked of the server, from its audit log: `list /api/v1/secrets?limit=500`.
    pub fn requests(&self) -> Vec<String> {
        let mark = format!(r#""user":{{"username":"{}""#, self.name);
        let log = self.server.plane.audit_log();
        let events = log.lines().filter(|line| line.contains(&mark));
        let described = events.map(|line| {
            let event: Value = serde_json::from_str(line).unwrap();
            let text = |key: &str| event[key].as_str().unwrap();
            format!("{} {}", text("verb"), text("requestURI"))
        });
        described.collect()
    }
}
