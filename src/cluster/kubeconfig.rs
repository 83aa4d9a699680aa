//! Turns a kubeconfig's context into connection settings, as kubectl does.

use std::net::IpAddr;
use std::path::PathBuf;
use std::time::Duration;

use kube::config::{AuthInfo, Cluster, ExecAuthCluster};
use url::Url;

use super::kubeconfig_file::Kubeconfig;
use crate::error::{Context, Error, ErrorKind, Result};
use crate::net::{Proxies, certificates, parse_proxy};

/// kubectl's connection flags.
#[derive(Clone, Debug, Default)]
pub struct ConnectOptions {
    pub kubeconfig: Option<PathBuf>,
    pub context: Option<String>,
    pub impersonate: Option<String>,
    pub impersonate_groups: Vec<String>,
    /// For each request. `None` is 30 seconds, and zero is no limit.
    pub request_timeout: Option<Duration>,
    /// Keeps a login plugin away from the terminal, as tab completion must.
    pub silent: bool,
}

/// A kubeconfig context and the server that it leads to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KubeContext {
    pub name: String,
    pub server: String,
}

/// Every context in the kubeconfig, without contacting anything.
pub fn contexts(options: &ConnectOptions) -> Result<Vec<KubeContext>> {
    let kubeconfig = load(options)?;
    let contexts = kubeconfig.context_names().into_iter().filter_map(|name| {
        Some(KubeContext {
            name: name.to_owned(),
            server: server_of(&kubeconfig, name)?,
        })
    });
    Ok(contexts.collect())
}

/// The context that the options choose, and its server, without logging in.
pub fn chosen_context(options: &ConnectOptions) -> Option<(String, String)> {
    let kubeconfig = load(options).ok()?;
    let name = options
        .context
        .as_deref()
        .or(kubeconfig.current_context())?;
    Some((name.to_owned(), server_of(&kubeconfig, name)?))
}

/// False for a kubeconfig that is broken, since that may be meant to name a cluster.
pub fn lacks_context(options: &ConnectOptions) -> bool {
    load(options).is_ok_and(|it| it.current_context().is_none())
}

/// The chosen context's name and settings, or with no context those of the pod that we run in.
pub(super) fn resolve(options: &ConnectOptions) -> Result<(Option<String>, kube::Config)> {
    let kubeconfig = load(options)?;
    let context = options.context.as_deref().or(kubeconfig.current_context());
    let config = match context {
        Some(context) => context_config(&kubeconfig, context),
        None => pod_config(&kubeconfig),
    };
    let mut config = config.map_err(|error| error.with_kind(ErrorKind::Unavailable))?;
    if is_overheard(&config.cluster_url) {
        config.auth_info = AuthInfo::default();
    }
    impersonate(&mut config, options)?;
    Ok((context.map(str::to_owned), config))
}

fn load(options: &ConnectOptions) -> Result<Kubeconfig> {
    Kubeconfig::load(options.kubeconfig.as_deref())
        .map_err(|error| error.with_kind(ErrorKind::Unavailable))
}

fn pod_config(kubeconfig: &Kubeconfig) -> Result<kube::Config> {
    let mut config = kube::Config::incluster().map_err(|_| {
        let problem = match kubeconfig.context_names().is_empty() {
            true => "no kubeconfig names a cluster",
            false => "the kubeconfig has no current context",
        };
        Error::new(problem).with_hint(choose_from(kubeconfig))
    })?;
    config.proxy_url = proxy(None, &config.cluster_url)?;
    Ok(config)
}

pub(super) fn context_config(kubeconfig: &Kubeconfig, context: &str) -> Result<kube::Config> {
    if !kubeconfig.context_names().contains(&context) {
        let message = format!("the kubeconfig has no context `{context}`");
        return Err(Error::new(message).with_hint(choose_from(kubeconfig)));
    }
    settings_of(kubeconfig, context).with_context(|| format!("cannot use the context `{context}`"))
}

/// kube can make these too, but then applies proxy rules of its own.
fn settings_of(kubeconfig: &Kubeconfig, context: &str) -> Result<kube::Config> {
    let field = |name| kubeconfig.field("context", context, name);
    let server = server_of(kubeconfig, context).ok_or_else(|| Error::new("it names no server"))?;
    let cluster = kubeconfig.get("cluster", field("cluster").unwrap_or_default())?;
    let cluster: Cluster = cluster.unwrap_or_default();
    let user = kubeconfig.get("user", field("user").unwrap_or_default())?;
    let mut user: AuthInfo = user.unwrap_or_default();

    let loaded = ExecAuthCluster::try_from(&cluster)?;
    let authorities = loaded
        .certificate_authority_data
        .as_deref()
        .map(certificates);
    if let Some(plugin) = user.exec.as_mut().filter(|it| it.provide_cluster_info) {
        plugin.cluster = Some(loaded);
    }
    let mut config = kube::Config::new(server.parse().context("its server")?);
    config.default_namespace = field("namespace").unwrap_or("default").to_owned();
    config.root_cert = authorities.map(|all| all.iter().map(|it| it.to_vec()).collect());
    config.accept_invalid_certs = cluster.insecure_skip_tls_verify == Some(true);
    config.disable_compression = cluster.disable_compression == Some(true);
    config.proxy_url = proxy(cluster.proxy_url.as_deref(), &config.cluster_url)?;
    config.tls_server_name = cluster.tls_server_name;
    config.auth_info = user;
    Ok(config)
}

/// A server without a scheme speaks plain HTTP.
fn server_of(kubeconfig: &Kubeconfig, context: &str) -> Option<String> {
    let cluster = kubeconfig.field("context", context, "cluster")?;
    let server = kubeconfig.field("cluster", cluster, "server")?.trim();
    let scheme = if server.contains("://") {
        ""
    } else {
        "http://"
    };
    Some(format!("{scheme}{server}"))
}

/// kubectl sends no credential over plain HTTP. On this machine nobody could overhear one.
fn is_overheard(server: &http::Uri) -> bool {
    let host = server.host().unwrap_or_default().trim_matches(['[', ']']);
    let is_local = host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
    server.scheme_str() == Some("http") && !is_local
}

/// The kubeconfig's own proxy applies whatever `NO_PROXY` says.
fn proxy(own: Option<&str>, server: &http::Uri) -> Result<Option<http::Uri>> {
    let proxy = match own {
        Some(proxy) => Some(parse_proxy(proxy)?),
        None => Proxies::from_env().for_url(&Url::parse(&server.to_string())?)?,
    };
    Ok(proxy.map(|url| url.as_str().parse()).transpose()?)
}

fn impersonate(config: &mut kube::Config, options: &ConnectOptions) -> Result<()> {
    let user = &mut config.auth_info;
    if options.impersonate.is_some() {
        user.impersonate = options.impersonate.clone();
    }
    if !options.impersonate_groups.is_empty() {
        if user.impersonate.is_none() {
            return Err(Error::new("--as-group needs a user").with_hint("add --as USER"));
        }
        user.impersonate_groups = Some(options.impersonate_groups.clone());
    }
    Ok(())
}

fn choose_from(kubeconfig: &Kubeconfig) -> String {
    let names = kubeconfig.context_names();
    if names.is_empty() {
        return "set KUBECONFIG or --kubeconfig".to_owned();
    }
    format!("pass --context with one of: {}", names.join(", "))
}

#[cfg(test)]
mod tests {
    use super::*;

    const TWO_CONTEXTS: &str = "
current-context: ''
clusters:
  - {name: one, cluster: {server: 'https://127.0.0.1:1'}}
users:
  - {name: me, user: {token: hunter2}}
contexts:
  - {name: dev, context: {cluster: one, user: me, namespace: gitops}}
  - {name: prod, context: {cluster: one, user: me}}
";

    fn resolve_text(text: &str, options: ConnectOptions) -> Result<kube::Config> {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, text).unwrap();
        let options = ConnectOptions {
            kubeconfig: Some(file.path().to_owned()),
            ..options
        };
        resolve(&options).map(|(_, config)| config)
    }

    fn in_context(name: &str) -> ConnectOptions {
        ConnectOptions {
            context: Some(name.to_owned()),
            ..ConnectOptions::default()
        }
    }

    #[test]
    fn an_unset_or_unknown_context_lists_the_choices() {
        for options in [ConnectOptions::default(), in_context("staging")] {
            let error = resolve_text(TWO_CONTEXTS, options).unwrap_err();
            assert_eq!(error.hint.unwrap(), "pass --context with one of: dev, prod");
        }
    }

    #[test]
    fn groups_are_impersonated_only_with_a_user() {
        let mut options = in_context("dev");
        options.impersonate_groups = vec!["ops".to_owned()];
        let error = resolve_text(TWO_CONTEXTS, options.clone()).unwrap_err();
        assert_eq!(error.message, "--as-group needs a user");

        options.impersonate = Some("ada".to_owned());
        let user = resolve_text(TWO_CONTEXTS, options).unwrap().auth_info;
        assert_eq!(user.impersonate.unwrap(), "ada");
        assert_eq!(user.impersonate_groups.unwrap(), ["ops"]);
    }

    #[test]
    fn a_broken_file_is_not_quoted() {
        let broken = TWO_CONTEXTS.replace("hunter2}}", "hunter2]}");
        let error = resolve_text(&broken, in_context("dev")).unwrap_err();
        assert!(error.message.ends_with("not valid at line 6"), "{error}");
        assert!(!error.message.contains("hunter2"));
    }

    #[test]
    fn no_token_crosses_the_network_in_the_clear() {
        let plain = TWO_CONTEXTS.replace("https://127.0.0.1", "api.test");
        let config = resolve_text(&plain, in_context("dev")).unwrap();
        assert_eq!(config.cluster_url, "http://api.test:1");
        assert!(config.auth_info.token.is_none());
    }

    #[test]
    fn a_mistyped_field_is_named_and_not_quoted() {
        let mistyped = TWO_CONTEXTS.replace("token: hunter2", "as-groups: hunter2");
        let error = resolve_text(&mistyped, in_context("dev")).unwrap_err();
        assert!(error.message.ends_with("`me` is not valid at as-groups"));
    }
}
