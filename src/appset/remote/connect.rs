//! Opens the provider that a generator names.

use serde_json::Value;

use super::api::Api;
use super::gitea::Gitea;
use super::github::GitHub;
use super::gitlab::GitLab;
use super::host::{ConfigMapRef, Connection, Host};
use super::provider::Provider;
use super::servers::Asker;
use super::tokens;
use crate::argocd::{Settings, decode};
use crate::error::{Error, Result};
use crate::fetch::http::{self, Transport};

/// Connects to the provider that a generator's spec names.
pub fn provider<'a>(asker: Asker<'a>, generator: &Value) -> Result<Box<dyn Provider + 'a>> {
    let host = Host::named_in(generator)?;
    let (key, spec) = (host.key(), &generator[host.key()]);
    let connection: Connection = decode(spec, key)?;
    check_enabled(asker.settings, &connection.api)?;
    let api = connect(asker, host, &connection)?;
    Ok(match host {
        Host::GitHub => Box::new(GitHub::new(api, decode(spec, key)?)),
        Host::GitLab => Box::new(GitLab::new(asker.warnings, api, decode(spec, key)?)),
        Host::Gitea => Box::new(Gitea::connect(asker.warnings, api, decode(spec, key)?)?),
    })
}

fn check_enabled(settings: &Settings, api: &str) -> Result<()> {
    let refusal = |problem: String, key: &str| {
        Error::new(problem).with_hint(format!("see {key} in argocd-cmd-params-cm"))
    };
    let enabled_key = "applicationsetcontroller.enable.scm.providers";
    if settings.param_flag(enabled_key) == Some(false) {
        return Err(refusal(
            "Argo CD has SCM providers turned off".to_owned(),
            enabled_key,
        ));
    }
    let allowed_key = "applicationsetcontroller.allowed.scm.providers";
    let allowed = settings.param_list(allowed_key);
    if !api.is_empty() && !allowed.is_empty() && !allowed.iter().any(|url| url == api) {
        let api = http::describe(&http::parse_url(api)?);
        return Err(refusal(
            format!("Argo CD does not allow the SCM provider {api}"),
            allowed_key,
        ));
    }
    Ok(())
}

fn connect<'a>(asker: Asker<'a>, host: Host, connection: &Connection) -> Result<Api<'a>> {
    let remote = asker.remote;
    let mut transport = Transport {
        insecure: connection.insecure && host != Host::GitHub,
        ..Transport::default()
    };
    if let Some(ConfigMapRef {
        config_map_name: name,
        key,
    }) = &connection.ca_ref
    {
        let bundle = remote.config_map(asker.namespace, name)?.remove(key);
        transport.ca_bundle =
            bundle.ok_or_else(|| Error::new(format!("the ConfigMap {name} has no key {key}")))?;
    }
    let (base, token) = tokens::choose(asker, host, connection)?;
    let mut api = Api::new(&remote.answers, base, token);
    api.transport = transport;
    Ok(api)
}
