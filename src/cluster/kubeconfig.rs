//! Finds and reads the kubeconfig as kubectl does.

use std::path::{Path, PathBuf};
use std::time::Duration;

use kube::config::{KubeConfigOptions, Kubeconfig, KubeconfigError};

use super::transport::runtime;
use crate::error::{Context, Error, Result};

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
    let server_of = |name: &str| {
        let named = kubeconfig.clusters.iter().find(|it| it.name == name)?;
        named.cluster.as_ref()?.server.clone()
    };
    let contexts = kubeconfig.contexts.iter().filter_map(|named| {
        Some(KubeContext {
            name: named.name.clone(),
            server: server_of(&named.context.as_ref()?.cluster)?,
        })
    });
    Ok(contexts.collect())
}

/// The chosen context's name and settings, or with no kubeconfig those of the pod that we run in.
pub(super) fn resolve(options: &ConnectOptions) -> Result<(Option<String>, kube::Config)> {
    let kubeconfig = load(options)?;
    let context = options.context.clone();
    let context = context.or_else(|| kubeconfig.current_context.clone());
    let mut config = match &context {
        Some(context) => context_config(kubeconfig, context)?,
        None if !kubeconfig.contexts.is_empty() => {
            return Err(Error::new("the kubeconfig has no current context")
                .with_hint(choose_from(&kubeconfig)));
        }
        None => kube::Config::incluster().map_err(|_| {
            Error::new("no kubeconfig names a cluster").with_hint("set KUBECONFIG or --kubeconfig")
        })?,
    };
    impersonate(&mut config, options)?;
    Ok((context, config))
}

pub(super) fn context_config(kubeconfig: Kubeconfig, context: &str) -> Result<kube::Config> {
    if !kubeconfig.contexts.iter().any(|it| it.name == context) {
        let message = format!("the kubeconfig has no context `{context}`");
        return Err(Error::new(message).with_hint(choose_from(&kubeconfig)));
    }
    let names_a_proxy = kubeconfig
        .contexts
        .iter()
        .filter(|named| named.name == context)
        .filter_map(|named| named.context.as_ref())
        .flat_map(|it| kubeconfig.clusters.iter().find(|c| c.name == it.cluster))
        .any(|named| {
            named
                .cluster
                .as_ref()
                .is_some_and(|c| c.proxy_url.is_some())
        });
    let choice = KubeConfigOptions {
        context: Some(context.to_owned()),
        ..KubeConfigOptions::default()
    };
    let mut config = runtime()?
        .block_on(kube::Config::from_custom_kubeconfig(kubeconfig, &choice))
        .with_context(|| format!("cannot use the context `{context}`"))?;
    if !names_a_proxy && bypasses_https_proxy(&config.cluster_url) {
        config.proxy_url = None;
    }
    Ok(config)
}

/// Go never applies `HTTPS_PROXY` to this machine or to plain HTTP, while kube does.
fn bypasses_https_proxy(server: &http::Uri) -> bool {
    let host = server.host().unwrap_or_default().trim_matches(['[', ']']);
    let is_loopback = host
        .parse()
        .is_ok_and(|ip: std::net::IpAddr| ip.is_loopback());
    is_loopback || host == "localhost" || server.scheme_str() == Some("http")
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
    let names: Vec<&str> = kubeconfig.contexts.iter().map(|it| &*it.name).collect();
    if names.is_empty() {
        return "set KUBECONFIG or --kubeconfig".to_owned();
    }
    format!("pass --context with one of: {}", names.join(", "))
}

fn load(options: &ConnectOptions) -> Result<Kubeconfig> {
    if let Some(path) = &options.kubeconfig {
        return read(path);
    }
    let mut merged = Kubeconfig::default();
    for path in default_paths().iter().filter(|path| path.is_file()) {
        merged = merged.merge(read(path)?)?;
    }
    Ok(merged)
}

fn default_paths() -> Vec<PathBuf> {
    match std::env::var_os("KUBECONFIG").filter(|list| !list.is_empty()) {
        Some(list) => std::env::split_paths(&list).collect(),
        None => Vec::from_iter(std::env::home_dir().map(|home| home.join(".kube/config"))),
    }
}

fn read(path: &Path) -> Result<Kubeconfig> {
    let mut kubeconfig = Kubeconfig::read_from(path).map_err(|error| {
        let why = match error {
            KubeconfigError::ReadConfig(cause, _) => cause.to_string(),
            // The parser's own message quotes the lines around, where a token may be.
            KubeconfigError::Parse(cause) => match cause.location() {
                Some(place) => format!("it is not valid at line {}", place.line()),
                None => "it is not valid".to_owned(),
            },
            other => other.to_string(),
        };
        let path = path.display();
        Error::new(format!("cannot read the kubeconfig {path}: {why}"))
    })?;
    // kubectl writes an empty name for "none", which must not hide a later file's.
    kubeconfig.current_context.take_if(|name| name.is_empty());
    Ok(kubeconfig)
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
    fn https_proxy_is_for_other_machines() {
        let bypasses = |url: &str| bypasses_https_proxy(&url.parse().unwrap());
        assert!(bypasses("https://127.0.0.1:6443"));
        assert!(bypasses("https://[::1]:6443"));
        assert!(bypasses("https://localhost"));
        assert!(!bypasses("https://k8s.example.test"));
    }
}
