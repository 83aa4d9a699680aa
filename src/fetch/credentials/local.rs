//! The user's own helm and Docker logins. Git finds its own.

use std::env;
use std::fs::{self, File};
use std::path::PathBuf;
use std::sync::OnceLock;

use docker_credential::{CredentialRetrievalError, DockerCredential};
use serde::Deserialize;

use super::access::{Access, Advice, Login, Secrets};
use crate::error::{Context, Error, Result};
use crate::fetch::location::{Endpoint, Scheme};
use crate::once::OnceMap;

/// Helm's `repositories.yaml`.
#[derive(Default, Deserialize)]
struct RepositoryFile {
    repositories: Option<Vec<HelmRepository>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct HelmRepository {
    name: String,
    url: String,
    username: String,
    password: String,
    cert_file: String,
    key_file: String,
    ca_file: String,
    #[serde(rename = "insecure_skip_tls_verify")]
    insecure: bool,
}

#[derive(Default)]
pub struct LocalLogins {
    repositories: OnceLock<Result<Vec<HelmRepository>>>,
    registries: OnceMap<Endpoint, Result<Option<Secrets>>>,
}

impl LocalLogins {
    pub fn url_of_alias(&self, name: &str) -> Option<String> {
        let mut repositories = self.repositories().ok()?.iter();
        Some(repositories.find(|entry| entry.name == name)?.url.clone())
    }

    /// A login that cannot be read is only a failure if the repository turns out to need it.
    pub fn apply_to(&self, mut access: Access) -> Access {
        let found = match access.location.scheme {
            Scheme::Oci => self.apply_registry_login(&mut access),
            _ => self.apply_helm_repository(&mut access),
        };
        let reason = match found {
            Ok(true) => {
                access.identity.push_str("/stored login");
                "with your own login".to_owned()
            }
            Ok(false) => "with your own logins, if any is for this address".to_owned(),
            Err(error) => format!("your own login cannot be used: {error}"),
        };
        access.advice = Advice {
            reason,
            hint: "log in with `helm repo add`, `helm registry login`, `docker login` or git's \
                   credential helper or SSH key, or use --repo-creds cluster"
                .into(),
            settings_unknown: true,
        };
        access
    }

    fn repositories(&self) -> Result<&[HelmRepository]> {
        let repositories = self.repositories.get_or_init(|| {
            let path = helm_file("HELM_REPOSITORY_CONFIG", "repositories.yaml");
            let Ok(text) = fs::read_to_string(&path) else {
                return Ok(Vec::new());
            };
            // The parser's own message could quote a password.
            let file: Option<RepositoryFile> = serde_yaml::from_str(&text)
                .map_err(|_| Error::new(format!("{} is not valid", path.display())))?;
            Ok(file.and_then(|file| file.repositories).unwrap_or_default())
        });
        repositories.as_deref().map_err(Clone::clone)
    }

    fn apply_helm_repository(&self, access: &mut Access) -> Result<bool> {
        let url = access.location.url.trim_end_matches('/');
        let entries = self.repositories()?.iter();
        let Some(entry) = entries
            .filter(|entry| entry.url.trim_end_matches('/') == url)
            .max_by_key(|entry| !entry.password.is_empty())
        else {
            return Ok(false);
        };
        let read = |path: &str| match path {
            "" => Ok(String::new()),
            path => fs::read_to_string(path).context(path),
        };
        access.transport.insecure = entry.insecure;
        access.transport.ca_bundle = read(&entry.ca_file)?;
        if !entry.cert_file.is_empty() {
            let (certificate, key) = (read(&entry.cert_file)?, read(&entry.key_file)?);
            access.transport.client_identity = format!("{certificate}\n{key}\n");
        }
        if let Some(login) = Login::new(&entry.username, &entry.password) {
            access.secrets.login = Some(login);
        }
        Ok(true)
    }

    fn apply_registry_login(&self, access: &mut Access) -> Result<bool> {
        let endpoint = &access.location.endpoint;
        let found = self
            .registries
            .get_or_compute(endpoint.clone(), || registry_login(endpoint))?;
        Ok(found.map(|secrets| access.secrets = secrets).is_some())
    }
}

/// Looks where helm does: in its own file, then in Docker's.
fn registry_login(endpoint: &Endpoint) -> Result<Option<Secrets>> {
    let server = match endpoint.host.as_str() {
        "docker.io" | "registry-1.docker.io" => "https://index.docker.io/v1/".to_owned(),
        _ => endpoint.to_string(),
    };
    let from_helm = File::open(helm_file("HELM_REGISTRY_CONFIG", "registry/config.json"))
        .ok()
        .and_then(|file| docker_credential::get_credential_from_reader(file, &server).ok());
    match from_helm.map_or_else(|| docker_credential::get_credential(&server), Ok) {
        Ok(DockerCredential::UsernamePassword(username, password)) => Ok(Some(Secrets {
            login: Login::new(username, password),
            ..Secrets::default()
        })),
        Ok(DockerCredential::IdentityToken(token)) => Ok(Some(Secrets {
            refresh_token: Some(token.into()),
            ..Secrets::default()
        })),
        // What a helper printed could be the secret itself.
        Err(CredentialRetrievalError::HelperFailure { helper, .. }) => {
            Err(Error::new(format!("{helper} has no login for {server}")))
        }
        Err(
            CredentialRetrievalError::NoCredentialConfigured
            | CredentialRetrievalError::ConfigNotFound
            | CredentialRetrievalError::ConfigReadError,
        ) => Ok(None),
        Err(error) => Err(error.into()),
    }
}

/// A file in helm's configuration folder, unless `variable` puts it elsewhere.
fn helm_file(variable: &str, name: &str) -> PathBuf {
    let path_in = |variable| {
        env::var_os(variable)
            .filter(|path| !path.is_empty())
            .map(PathBuf::from)
    };
    let default_parent = if cfg!(target_os = "macos") {
        "Library/Preferences"
    } else {
        ".config"
    };
    let folder = path_in("HELM_CONFIG_HOME").unwrap_or_else(|| {
        let home = env::home_dir().unwrap_or_else(|| "/".into());
        let parent = path_in("XDG_CONFIG_HOME").unwrap_or_else(|| home.join(default_parent));
        parent.join("helm")
    });
    path_in(variable).unwrap_or_else(|| folder.join(name))
}
