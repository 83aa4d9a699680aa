//! One of Argo CD's repository Secrets or credential templates.

use secrecy::SecretString;

use super::access::{Access, Login, Secrets};
use super::github_app::GitHubApp;
use crate::argocd::{SECRET_TYPE_LABEL, secret_field};
use crate::manifest::Resource;
use crate::manifest::well_known::is_true;

/// Argo CD takes a repository with any of these to have credentials, and tries no template.
const CREDENTIAL_FIELDS: [&str; 7] = [
    "username",
    "password",
    "bearerToken",
    "sshPrivateKey",
    "tlsClientCertData",
    "githubAppPrivateKey",
    "azureServicePrincipalClientSecret",
];

/// Has no `Debug`, since it holds secrets.
#[derive(Clone)]
pub struct RepositorySecret {
    object: Resource,
    /// Whether it is a `repo-creds` template, whose URL is a prefix.
    pub is_template: bool,
    pub url: String,
    /// `git`, `helm` or `oci`.
    pub kind: String,
    /// What a chart's dependency can call it.
    pub alias: String,
    pub project: String,
}

impl RepositorySecret {
    /// `None` for any other Secret, and for one without a URL.
    pub fn new(object: &Resource) -> Option<Self> {
        let field = |key| secret_field(object, key).unwrap_or_default();
        let is_template = match object.label(SECRET_TYPE_LABEL)? {
            "repository" => false,
            "repo-creds" => true,
            _ => return None,
        };
        Some(Self {
            object: object.clone(),
            is_template,
            url: Some(field("url")).filter(|url| !url.is_empty())?,
            kind: field("type").to_lowercase(),
            alias: field("name"),
            project: field("project"),
        })
    }

    pub fn name(&self) -> &str {
        self.object.name()
    }

    /// Differs between clusters, and changes whenever the Secret is edited.
    pub fn identity(&self) -> String {
        let metadata = &self.object.value()["metadata"];
        format!(
            "/{}:{}:{}",
            self.name(),
            metadata["uid"],
            metadata["resourceVersion"]
        )
    }

    fn field(&self, key: &str) -> Option<String> {
        secret_field(&self.object, key).filter(|value| !value.is_empty())
    }

    pub fn flag(&self, key: &str) -> bool {
        self.field(key).is_some_and(|value| is_true(&value))
    }

    pub fn has_credentials(&self) -> bool {
        CREDENTIAL_FIELDS
            .iter()
            .any(|key| self.field(key).is_some())
            || self.flag("useAzureWorkloadIdentity")
    }

    /// A kind of credential that this Secret holds and that we cannot use.
    pub fn unsupported_credential(&self) -> Option<&'static str> {
        if self.field("gcpServiceAccountKey").is_some() {
            Some("a Google Cloud service account")
        } else if self.flag("useAzureWorkloadIdentity") {
            Some("Azure workload identity")
        } else {
            let secret = self.field("azureServicePrincipalClientSecret");
            secret.map(|_| "an Azure service principal")
        }
    }

    /// Applies the settings that only a repository has, never a template.
    pub fn apply_own_settings(&self, access: &mut Access) {
        access.repo_url = self.url.clone();
        access.transport.insecure = self.flag("insecure") || self.flag("insecureIgnoreHostKey");
    }

    /// Applies what both kinds have. A proxy that is already set stays.
    pub fn apply_shared_settings(&self, access: &mut Access) {
        if access.transport.proxy.is_empty() {
            access.transport.proxy = self.field("proxy").unwrap_or_default();
            access.transport.no_proxy = self.field("noProxy").unwrap_or_default();
        }
        if let (Some(certificate), Some(key)) = (
            self.field("tlsClientCertData"),
            self.field("tlsClientCertKey"),
        ) {
            access.transport.client_identity = format!("{certificate}\n{key}\n");
        }
        let text = |key| self.field(key).unwrap_or_default();
        let login = Login::new(text("username"), text("password"));
        let forces_password = self.flag("forceHttpBasicAuth") && self.field("password").is_some();
        let bearer_token = self.field("bearerToken").filter(|_| !forces_password);
        access.secrets = Secrets {
            login: login.or(access.secrets.login.take()),
            bearer_token: bearer_token.map(SecretString::from),
            refresh_token: None,
            ssh_key: self.field("sshPrivateKey").map(SecretString::from),
            github_app: GitHubApp::from_secret(&self.object),
        };
    }
}
