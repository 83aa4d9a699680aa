//! A connection to one API server, and the requests that any caller may make of it.

use std::fmt;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use k8s_openapi::api::authorization::v1::{ResourceAttributes, SelfSubjectAccessReview};
use k8s_openapi::apimachinery::pkg::version;
use kube::core::params::{GetParams, Patch, PatchParams, PostParams};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::discovery::Discovery;
use super::error::ApiResult;
use super::kubeconfig::{self, ConnectOptions};
use super::list::{self, ListOptions};
use super::login::Session;
use super::request::Request;
use super::resource::ApiResource;
use super::transport::Transport;
use crate::argocd::{Capabilities, SECRET_TYPE_LABEL};
use crate::error::{Context, ErrorKind, Result};
use crate::manifest::Resource;
use crate::once::OnceMap;
use crate::parallel;
use crate::report::{Warning, WarningCode};

/// Cheap to clone. Clones share their connections, their limit and what they have learned.
#[derive(Clone)]
pub struct Cluster(Arc<Shared>);

struct Shared {
    transport: Transport,
    context: Option<String>,
    default_namespace: String,
    version: OnceLock<ApiResult<String>>,
    discovery: OnceLock<ApiResult<Arc<Discovery>>>,
    served: OnceLock<Result<Served>>,
    secrets: OnceMap<(String, String), ApiResult<Vec<Resource>>>,
}

/// What a cluster serves, as far as the user may know.
#[derive(Clone, Debug)]
pub struct Served {
    pub capabilities: Arc<Capabilities>,
    /// What could not be read, and what was assumed instead.
    pub warnings: Vec<Warning>,
}

/// Something that the user may or may not do.
#[derive(Clone, Copy, Debug)]
pub struct Access<'a> {
    pub verb: &'a str,
    pub group: &'a str,
    pub resource: &'a str,
    /// Empty for every namespace.
    pub namespace: &'a str,
}

impl Cluster {
    /// Reads the kubeconfig and logs in, but sends nothing to the server yet.
    pub fn connect(options: &ConnectOptions) -> Result<Self> {
        let (context, config) = kubeconfig::resolve(options)?;
        Self::from_config(context, config, options)
    }

    pub(super) fn from_config(
        context: Option<String>,
        config: kube::Config,
        options: &ConnectOptions,
    ) -> Result<Self> {
        let server = printable(&config.cluster_url);
        let default_namespace = config.default_namespace.clone();
        let session = Session::open(config, options.silent)
            .map_err(|error| error.with_kind(ErrorKind::Refused))
            .with_context(|| format!("cannot log in to {server}"))?;
        Ok(Self(Arc::new(Shared {
            transport: Transport::new(server, session, options.request_timeout),
            context,
            default_namespace,
            version: OnceLock::new(),
            discovery: OnceLock::new(),
            served: OnceLock::new(),
            secrets: OnceMap::default(),
        })))
    }

    /// The server's address, which also tells clusters apart.
    pub fn server(&self) -> &str {
        self.0.transport.server()
    }

    /// `None` when the credentials are a pod's or Argo CD's.
    pub fn context(&self) -> Option<&str> {
        self.0.context.as_deref()
    }

    pub(super) fn default_namespace(&self) -> &str {
        &self.0.default_namespace
    }

    /// `None` if there is no such object. A cluster-scoped kind ignores `namespace`.
    pub fn get(
        &self,
        resource: &ApiResource,
        namespace: &str,
        name: &str,
    ) -> ApiResult<Option<Value>> {
        let built = resource.requests(Some(namespace));
        let Ok(request) = Request::new(built.get(name, &GetParams::default())) else {
            return Ok(None);
        };
        match self.0.transport.json(&request) {
            Err(error) if error.is_not_found() => Ok(None),
            outcome => outcome.map(Some),
        }
    }

    /// Whole objects, each with its `apiVersion` and `kind`, which lists leave out.
    pub fn list(&self, resource: &ApiResource, options: &ListOptions) -> ApiResult<Vec<Value>> {
        let items: Vec<serde_json::Map<String, Value>> = self.list_as(resource, options)?;
        let typed = items.into_iter().map(|mut item| {
            item.insert("apiVersion".to_owned(), resource.api_version().into());
            item.insert("kind".to_owned(), resource.kind.as_str().into());
            Value::Object(item)
        });
        Ok(typed.collect())
    }

    /// Keeps only what `T` holds, so that a long list needs little memory.
    pub fn list_as<T: DeserializeOwned>(
        &self,
        resource: &ApiResource,
        options: &ListOptions,
    ) -> ApiResult<Vec<T>> {
        list::list(&self.0.transport, resource, options)
    }

    /// What the object would be after a forced server-side apply. Nothing is stored.
    pub fn dry_run_apply(
        &self,
        resource: &ApiResource,
        namespace: &str,
        name: &str,
        object: &Value,
        manager: &str,
    ) -> ApiResult<Value> {
        let params = PatchParams::apply(manager).force().dry_run();
        let requests = resource.requests(Some(namespace));
        let request = Request::new(requests.patch(name, &params, &Patch::Apply(object)))?;
        self.0.transport.json(&request)
    }

    /// What the object would be after a JSON merge patch. Nothing is stored.
    pub fn dry_run_patch(
        &self,
        resource: &ApiResource,
        namespace: &str,
        name: &str,
        patch: &Value,
    ) -> ApiResult<Value> {
        let params = PatchParams::default().dry_run();
        let requests = resource.requests(Some(namespace));
        let request = Request::new(requests.patch(name, &params, &Patch::Merge(patch)))?;
        self.0.transport.json(&request)
    }

    /// What the object would be if it were created. Nothing is stored.
    pub fn dry_run_create(
        &self,
        resource: &ApiResource,
        namespace: &str,
        object: &Value,
    ) -> ApiResult<Value> {
        let params = PostParams {
            dry_run: true,
            field_manager: None,
        };
        let requests = resource.requests(Some(namespace));
        let request = Request::new(requests.create(&params, object.to_string().into()))?;
        self.0.transport.json(&request)
    }

    /// A JSON document that is no resource, such as `/openapi/v3`. The path may have a query.
    pub fn get_raw(&self, path: &str) -> ApiResult<Vec<u8>> {
        self.0.transport.send(&Request::get(path)?)
    }

    pub fn can_i(&self, access: &Access) -> ApiResult<bool> {
        let attributes = ResourceAttributes {
            verb: Some(access.verb.to_owned()),
            group: Some(access.group.to_owned()),
            resource: Some(access.resource.to_owned()),
            namespace: Some(access.namespace.to_owned()),
            ..ResourceAttributes::default()
        };
        let mut review = SelfSubjectAccessReview::default();
        review.spec.resource_attributes = Some(attributes);
        let path = "/apis/authorization.k8s.io/v1/selfsubjectaccessreviews";
        let body = json!(review).to_string().into();
        let requests = kube::core::Request::new(path);
        let request = Request::new(requests.create(&PostParams::default(), body))?;
        let answer: SelfSubjectAccessReview = self.0.transport.json(&request)?;
        Ok(answer.status.is_some_and(|status| status.allowed))
    }

    /// Read once per run.
    pub fn discovery(&self) -> ApiResult<Arc<Discovery>> {
        let read = || Discovery::read(&self.0.transport).map(Arc::new);
        self.0.discovery.get_or_init(read).clone()
    }

    fn version(&self, request: &Request) -> ApiResult<String> {
        let read = || Ok(self.0.transport.json::<version::Info>(request)?.git_version);
        self.0.version.get_or_init(read).clone()
    }

    /// Fails unless the server answers within `patience` and accepts the login.
    pub(super) fn probe(&self, patience: Duration) -> ApiResult<()> {
        match self.version(&Request::get("/version")?.within(patience)) {
            Err(error) if !error.is_forbidden() => Err(error),
            _ => Ok(()),
        }
    }

    /// The Kubernetes version and the API versions, read once per run.
    pub fn capabilities(&self) -> Result<Served> {
        self.0.served.get_or_init(|| self.read_served()).clone()
    }

    fn read_served(&self) -> Result<Served> {
        let (version, discovery) = std::thread::scope(|scope| {
            let version = parallel::spawn(scope, || self.version(&Request::get("/version")?));
            let discovery = self.discovery();
            (version.join(), discovery)
        });
        let server = self.server();
        let mut warnings = Vec::new();
        let mut capabilities = match discovery {
            Err(error) if error.is_forbidden() => {
                let message = format!(
                    "you may not read the API versions of {server}, so Helm's built-in list is assumed"
                );
                warnings.push(
                    Warning::new(WarningCode::Forbidden, message)
                        .with_hint("add to it with --api-versions"),
                );
                Capabilities::default()
            }
            outcome => {
                let discovery = outcome.context("cannot read the API versions")?;
                let unavailable = discovery.unavailable_warning(server);
                warnings
                    .extend(unavailable.map(|it| Warning::new(WarningCode::ApiUnavailable, it)));
                discovery.capabilities()
            }
        };
        match version {
            Err(error) if error.is_forbidden() => {
                let message = format!(
                    "you may not read the Kubernetes version of {server}, so Helm's default is assumed"
                );
                warnings.push(
                    Warning::new(WarningCode::Forbidden, message)
                        .with_hint("set it with --kube-version"),
                );
            }
            outcome => {
                let version = outcome.context("cannot read the Kubernetes version")?;
                capabilities.kube_version = Some(version);
            }
        }
        Ok(Served {
            capabilities: Arc::new(capabilities),
            warnings,
        })
    }

    /// The Secrets that Argo CD's label marks as one of `types`, such as `cluster`. Read once.
    pub fn argocd_secrets(&self, namespace: &str, types: &[&str]) -> ApiResult<Vec<Resource>> {
        let selector = format!("{SECRET_TYPE_LABEL} in ({})", types.join(","));
        let key = (namespace.to_owned(), selector.clone());
        self.0.secrets.get_or_compute(key, || {
            let secrets = ApiResource::namespaced("v1", "Secret", "secrets");
            let options = ListOptions::in_namespace(namespace).labelled(&selector);
            let items = self.list(&secrets, &options)?;
            Ok(items.into_iter().map(Resource::new).collect())
        })
    }

    pub fn config_map(&self, namespace: &str, name: &str) -> ApiResult<Option<Resource>> {
        let found = self.get(&ApiResource::config_maps(), namespace, name)?;
        Ok(found.map(Resource::new))
    }

    pub(super) fn config_maps(&self, namespace: &str) -> ApiResult<Vec<Resource>> {
        let options = ListOptions::in_namespace(namespace);
        let items = self.list(&ApiResource::config_maps(), &options)?;
        Ok(items.into_iter().map(Resource::new).collect())
    }
}

impl fmt::Debug for Cluster {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Cluster").field(&self.server()).finish()
    }
}

/// The address without any password in it.
fn printable(server: &http::Uri) -> String {
    let authority = server.authority().map_or("", |it| it.as_str());
    let host = authority.rsplit('@').next().unwrap_or(authority);
    let scheme = server.scheme_str().unwrap_or("https");
    format!("{scheme}://{host}{}", server.path().trim_end_matches('/'))
}
