//! Reaches the cluster that an app deploys to.
//!
//! A branch chooses the destination, so no address is contacted unless the user's kubeconfig or
//! the connected cluster's own Secrets name it, and then only with what they hold for it.

use std::time::Duration;

use super::client::Cluster;
use super::error::ApiErrorKind;
use super::kubeconfig::{self, ConnectOptions, KubeContext};
use super::stored_credentials;
use crate::argocd::{Destination, IN_CLUSTER_NAME, IN_CLUSTER_SERVER, RegisteredCluster};
use crate::error::{Context, Error, ErrorKind, Result};
use crate::once::OnceMap;

/// How long a cluster has to show that it is alive, unless `--request-timeout` says otherwise.
const PATIENCE: Duration = Duration::from_secs(3);

#[derive(Clone, Debug, Default)]
pub struct DestinationOptions {
    /// `--destination`: a cluster's name or server, and the context that reaches it.
    pub contexts: Vec<(String, String)>,
    pub use_cluster_secrets: bool,
    /// Lets a cluster Secret's `execProviderConfig` run its program.
    pub allow_exec: bool,
}

pub struct Destinations {
    connected: Cluster,
    argocd_namespace: String,
    connect: ConnectOptions,
    options: DestinationOptions,
    contexts: Vec<KubeContext>,
    by_destination: OnceMap<(String, String), Result<Cluster>>,
    by_context: OnceMap<String, Result<Cluster, Miss>>,
    by_secret: OnceMap<String, Result<Cluster>>,
}

/// Why a context did not lead to its cluster.
#[derive(Clone)]
struct Miss {
    error: Error,
    /// No other credentials would fare better.
    is_dead: bool,
}

impl Destinations {
    /// Contacts nothing. Fails if `--destination` names a context that does not exist.
    pub fn new(
        connected: Cluster,
        argocd_namespace: &str,
        connect: &ConnectOptions,
        options: DestinationOptions,
    ) -> Result<Self> {
        let contexts = kubeconfig::contexts(connect)?;
        for (cluster, context) in &options.contexts {
            if !contexts.iter().any(|it| it.name == *context) {
                return Err(Error::new(format!(
                    "--destination {cluster}={context}: the kubeconfig has no such context"
                ))
                .with_hint("`kubectl config get-contexts` lists them"));
            }
        }
        Ok(Self {
            connected,
            argocd_namespace: argocd_namespace.to_owned(),
            connect: connect.clone(),
            options,
            contexts,
            by_destination: OnceMap::default(),
            by_context: OnceMap::default(),
            by_secret: OnceMap::default(),
        })
    }

    /// A cluster that has answered, or why there is none. Each is tried once per run.
    ///
    /// The destination may have a name, a server, or both where the caller has resolved one.
    pub fn cluster(&self, destination: &Destination) -> Result<Cluster> {
        let Destination { name, server, .. } = destination;
        let key = (name.clone(), server.clone());
        self.by_destination
            .get_or_compute(key, || self.reach(name, server))
    }

    fn reach(&self, name: &str, server: &str) -> Result<Cluster> {
        let mapped = |context| self.through(context).map_err(|miss| miss.error);
        if let Some(context) = self.mapped_context(name, server) {
            return mapped(context);
        }
        let (name, server) = self.complete(name, server)?;
        if let Some(context) = self.mapped_context(&name, &server) {
            return mapped(context);
        }
        if is_in_cluster(&server) || same_server(&server, self.connected.server()) {
            return Ok(self.connected.clone());
        }
        let label = if name.is_empty() { &server } else { &name };
        self.reach_remote(&server).map_err(|error| {
            let mut hint = format!("pass --destination {label}=CONTEXT");
            if !self.options.use_cluster_secrets {
                hint.push_str(" or --use-cluster-secrets");
            }
            // Argo CD has its own way there, so none of this is a fault of the app's.
            error.or_kind(ErrorKind::Unavailable).or_hint(hint)
        })
    }

    fn mapped_context(&self, name: &str, server: &str) -> Option<&str> {
        let mut mappings = self.options.contexts.iter();
        let (_, context) = mappings.rfind(|(cluster, _)| {
            !cluster.is_empty() && (cluster == name || same_server(cluster, server))
        })?;
        Some(context)
    }

    /// Adds the server to a name, and to a server the name that `--destination` may know it by.
    fn complete(&self, name: &str, server: &str) -> Result<(String, String)> {
        let (mut name, mut server) = (name.to_owned(), server.to_owned());
        if server.is_empty() {
            server = match name.as_str() {
                IN_CLUSTER_NAME => IN_CLUSTER_SERVER.to_owned(),
                name => self.server_named(name).map_err(|error| {
                    error.with_hint(format!("pass --destination {name}=CONTEXT"))
                })?,
            };
        } else if name.is_empty() && !self.options.contexts.is_empty() {
            name = match self.registered(|it| same_server(&it.server, &server)) {
                Ok(Some(cluster)) => cluster.name,
                _ if is_in_cluster(&server) => IN_CLUSTER_NAME.to_owned(),
                _ => name,
            };
        }
        Ok((name, server))
    }

    fn server_named(&self, name: &str) -> Result<String> {
        let cluster = self
            .registered(|cluster| cluster.name == name)
            .with_context(|| format!("cannot tell which server the cluster {name} is"))?;
        let unknown = || Error::new(format!("Argo CD has no cluster named {name}"));
        Ok(cluster.ok_or_else(unknown)?.server)
    }

    fn registered(
        &self,
        wanted: impl Fn(&RegisteredCluster) -> bool,
    ) -> Result<Option<RegisteredCluster>> {
        let secrets = self
            .connected
            .argocd_secrets(&self.argocd_namespace, &["cluster"])?;
        let mut clusters = secrets.iter().map(RegisteredCluster::from_secret);
        Ok(clusters.find(wanted))
    }

    fn reach_remote(&self, server: &str) -> Result<Cluster> {
        let mut failure = Error::new(format!("no kubeconfig context has the server {server}"));
        for context in &self.contexts {
            if same_server(&context.server, server) {
                match self.through(&context.name) {
                    Ok(cluster) => return Ok(cluster),
                    Err(miss) if miss.is_dead => return Err(miss.error),
                    Err(miss) => failure = miss.error,
                }
            }
        }
        if !self.options.use_cluster_secrets {
            return Err(failure);
        }
        self.by_secret
            .get_or_compute(server.to_owned(), || self.with_stored_credentials(server))
    }

    fn through(&self, context: &str) -> Result<Cluster, Miss> {
        if self.connected.context() == Some(context) {
            return Ok(self.connected.clone());
        }
        self.by_context.get_or_compute(context.to_owned(), || {
            let miss = |error: Error, is_dead| Miss {
                error: error.context(format!("context {context}")),
                is_dead,
            };
            let options = ConnectOptions {
                context: Some(context.to_owned()),
                ..self.connect.clone()
            };
            let cluster = Cluster::connect(&options).map_err(|error| miss(error, false))?;
            cluster.probe(self.patience()).map_err(|error| {
                let is_dead = error.kind == ApiErrorKind::TimedOut;
                miss(error.into(), is_dead)
            })?;
            Ok(cluster)
        })
    }

    fn with_stored_credentials(&self, server: &str) -> Result<Cluster> {
        let registered = self
            .registered(|cluster| same_server(&cluster.server, server))
            .context("cannot read Argo CD's cluster Secrets")?
            .ok_or_else(|| {
                Error::new(format!(
                    "neither the kubeconfig nor Argo CD has credentials for {server}"
                ))
            })?;
        let connect = || -> Result<Cluster> {
            let config = stored_credentials::config(&registered, self.options.allow_exec)?;
            let cluster = Cluster::from_config(None, config, &self.connect)?;
            cluster.probe(self.patience())?;
            Ok(cluster)
        };
        let secret = registered.secret_name.as_deref().unwrap_or_default();
        connect().with_context(|| format!("cluster Secret {secret}"))
    }

    fn patience(&self) -> Duration {
        let chosen = self.connect.request_timeout;
        chosen.filter(|it| !it.is_zero()).unwrap_or(PATIENCE)
    }
}

fn is_in_cluster(server: &str) -> bool {
    same_server(server, IN_CLUSTER_SERVER)
        || same_server(server, "https://kubernetes.default.svc.cluster.local")
}

/// Ignores the host's case, a default port and a final slash.
fn same_server(one: &str, other: &str) -> bool {
    let normal = |server: &str| {
        let url = url::Url::parse(server).ok()?;
        Some(url.as_str().trim_end_matches('/').to_owned())
    };
    normal(one).is_some_and(|one| Some(one) == normal(other))
}

#[cfg(test)]
mod tests {
    use super::same_server;

    #[test]
    fn spellings_of_one_address_are_the_same_server() {
        assert!(same_server("https://EAST.test:443/", "https://east.test"));
        assert!(same_server(
            "https://r.test/k8s/c-1/",
            "https://r.test/k8s/c-1"
        ));
        assert!(!same_server(
            "https://r.test/k8s/c-1",
            "https://r.test/k8s/c-2"
        ));
        assert!(!same_server("https://east.test:6443", "https://east.test"));
        assert!(!same_server("http://east.test", "https://east.test"));
        assert!(!same_server("east", "east"));
    }
}
