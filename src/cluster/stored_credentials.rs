//! Connection settings from the `config` of one of Argo CD's cluster Secrets.

use std::collections::BTreeMap;

use secrecy::ExposeSecret;
use serde::Deserialize;
use serde_json::{Value, json};

use super::kubeconfig;
use super::kubeconfig_file::Kubeconfig;
use crate::argocd::RegisteredCluster;
use crate::error::{Error, Result};

const EXEC_API_VERSION: &str = "client.authentication.k8s.io/v1beta1";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Stored {
    username: Option<String>,
    password: Option<String>,
    bearer_token: Option<String>,
    tls_client_config: Option<Tls>,
    aws_auth_config: Option<Aws>,
    exec_provider_config: Option<Exec>,
    disable_compression: bool,
    proxy_url: Option<String>,
}

/// The data is base64, as it is in a kubeconfig.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Tls {
    insecure: bool,
    server_name: Option<String>,
    cert_data: Option<String>,
    key_data: Option<String>,
    ca_data: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Aws {
    cluster_name: String,
    #[serde(rename = "roleARN")]
    role_arn: String,
    profile: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Exec {
    command: String,
    args: Option<Vec<String>>,
    env: Option<BTreeMap<String, String>>,
    api_version: Option<String>,
    install_hint: Option<String>,
    provide_cluster_info: bool,
    config: Value,
}

pub(super) fn config(cluster: &RegisteredCluster, allow_exec: bool) -> Result<kube::Config> {
    // Serde's own messages may quote a credential.
    let invalid = |_| Error::new("its `config` is not the JSON that Argo CD expects");
    let stored: Stored = match cluster.config.expose_secret().trim() {
        "" => Stored::default(),
        text => serde_json::from_str(text).map_err(invalid)?,
    };
    let kubeconfig = json!({
        "clusters": [{"name": "stored", "cluster": stored.cluster(&cluster.server)}],
        "users": [{"name": "stored", "user": stored.user(allow_exec)?}],
        "contexts": [{"name": "stored", "context": {"cluster": "stored", "user": "stored"}}],
    });
    kubeconfig::context_config(&Kubeconfig::from_value(kubeconfig), "stored")
}

impl Stored {
    fn cluster(&self, server: &str) -> Value {
        let no_tls = Tls::default();
        let tls = self.tls_client_config.as_ref().unwrap_or(&no_tls);
        let for_plugin = self.exec_provider_config.iter().map(
            |exec| json!({"name": "client.authentication.k8s.io/exec", "extension": exec.config}),
        );
        json!({
            "server": server,
            "insecure-skip-tls-verify": tls.insecure,
            "tls-server-name": tls.server_name,
            "certificate-authority-data": tls.ca_data,
            "proxy-url": self.proxy_url,
            "disable-compression": self.disable_compression,
            "extensions": Vec::from_iter(for_plugin),
        })
    }

    fn user(&self, allow_exec: bool) -> Result<Value> {
        let mut user = match (&self.aws_auth_config, &self.exec_provider_config) {
            (Some(aws), _) => json!({"exec": aws.plugin()}),
            (None, Some(exec)) if allow_exec => json!({"exec": exec.plugin()}),
            (None, Some(exec)) => {
                let message = format!("it logs in by running `{}`", exec.command);
                return Err(Error::new(message).with_hint("allow that with --allow-exec"));
            }
            (None, None) => json!({
                "username": self.username,
                "password": self.password,
                "token": self.bearer_token,
            }),
        };
        if let Some(tls) = &self.tls_client_config {
            user["client-certificate-data"] = json!(tls.cert_data);
            user["client-key-data"] = json!(tls.key_data);
        }
        Ok(user)
    }
}

impl Aws {
    /// AWS's own CLI issues the token that Argo CD's `argocd-k8s-auth` would.
    fn plugin(&self) -> Value {
        let mut args = Vec::from(["eks", "get-token", "--output=json"].map(String::from));
        for (flag, value) in [
            ("cluster-name", &self.cluster_name),
            ("role-arn", &self.role_arn),
            ("profile", &self.profile),
        ] {
            if !value.is_empty() {
                args.push(format!("--{flag}={value}"));
            }
        }
        json!({
            "apiVersion": EXEC_API_VERSION,
            "command": "aws",
            "args": args,
            "installHint": "install the AWS CLI",
            "interactiveMode": "Never",
        })
    }
}

impl Exec {
    fn plugin(&self) -> Value {
        let variables = self.env.iter().flatten();
        let env = variables.map(|(name, value)| json!({"name": name, "value": value}));
        json!({
            "apiVersion": self.api_version.as_deref().filter(|it| !it.is_empty()).unwrap_or(EXEC_API_VERSION),
            "command": self.command,
            "args": self.args,
            "env": Vec::from_iter(env),
            "installHint": self.install_hint,
            "provideClusterInfo": self.provide_cluster_info,
            "interactiveMode": "Never",
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn config_from(stored: &str, allow_exec: bool) -> Result<kube::Config> {
        let cluster = RegisteredCluster {
            server: "https://127.0.0.1:1".to_owned(),
            config: stored.into(),
            ..RegisteredCluster::default()
        };
        config(&cluster, allow_exec)
    }

    #[test]
    fn a_token_and_tls_settings_carry_over() {
        let stored = r#"{"bearerToken": "abc", "username": "",
            "tlsClientConfig": {"insecure": true, "serverName": "api.test"}}"#;
        let config = config_from(stored, false).unwrap();
        assert_eq!(config.auth_info.token.unwrap().expose_secret(), "abc");
        assert_eq!(config.auth_info.username, None);
        assert_eq!(config.tls_server_name.unwrap(), "api.test");
        assert!(config.accept_invalid_certs);
    }

    #[test]
    fn a_stored_program_runs_only_when_allowed() {
        let stored = r#"{"execProviderConfig": {"command": "login", "env": {"A": "b"}}}"#;
        let refusal = config_from(stored, false).unwrap_err();
        assert_eq!(refusal.hint.unwrap(), "allow that with --allow-exec");

        let plugin = config_from(stored, true).unwrap().auth_info.exec.unwrap();
        assert_eq!(plugin.command.unwrap(), "login");
        assert_eq!(plugin.env.unwrap()[0]["value"], "b");
    }

    #[test]
    fn aws_settings_cannot_add_options() {
        let stored = r#"{"awsAuthConfig": {"clusterName": "--debug", "roleARN": "arn:1"}}"#;
        let plugin = config_from(stored, false).unwrap().auth_info.exec.unwrap();
        assert_eq!(
            plugin.args.unwrap().join(" "),
            "eks get-token --output=json --cluster-name=--debug --role-arn=arn:1"
        );
    }

    #[test]
    fn a_mistyped_config_is_not_quoted() {
        let error = config_from(r#"{"tlsClientConfig": "hunter2"}"#, false).unwrap_err();
        assert!(!error.message.contains("hunter2"), "{error}");
    }
}
