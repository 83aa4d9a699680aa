//! Trading a GitHub App's key for an installation token.

use jsonwebtoken::{Algorithm, EncodingKey, Header};
use reqwest::header::ACCEPT;
use secrecy::{ExposeSecret, SecretString};
use serde_json::{Value, json};
use url::Url;

use crate::argocd::secret_field;
use crate::cache::Key;
use crate::error::{Context, Error, ErrorKind, Result};
use crate::fetch::http::{self, Http, Request, Transport};
use crate::manifest::Resource;
use crate::once::OnceMap;

const PUBLIC_API: &str = "https://api.github.com";
const MEDIA_TYPE: &str = "application/vnd.github+json";
const MAX_PAGES: usize = 100;

/// A token lasts an hour, which outlives a run.
#[derive(Default)]
pub struct GitHubTokens(OnceMap<Key, Result<SecretString>>);

#[derive(Clone)]
pub struct GitHubApp {
    id: String,
    installation: Option<u64>,
    private_key: SecretString,
    /// The API that the Secret names: the only server that sees the App's signature.
    pub api_url: String,
}

impl GitHubApp {
    /// Reads the `githubApp…` fields of a repository Secret or credential template.
    pub fn from_secret(secret: &Resource) -> Option<Self> {
        let field = |key| secret_field(secret, key).filter(|value| !value.is_empty());
        let api_url = field("githubAppEnterpriseBaseUrl").unwrap_or_else(|| PUBLIC_API.into());
        Some(Self {
            id: field("githubAppID")?.trim().to_owned(),
            installation: field("githubAppInstallationID")
                .and_then(|id| id.trim().parse().ok())
                .filter(|id| *id != 0),
            private_key: field("githubAppPrivateKey")?.into(),
            api_url: api_url.trim().trim_end_matches('/').to_owned(),
        })
    }

    fn exchange(&self, http: &Http, owner: &str, transport: &Transport) -> Result<SecretString> {
        let authorization = format!("Bearer {}", self.signed_claims()?);
        let prepare = |request: Request| {
            let request = request.header(ACCEPT, MEDIA_TYPE).transport(transport);
            request.authorization(Some(&authorization))
        };
        let installation = match self.installation {
            Some(id) => id,
            None => {
                let root = github_api_root(http::parse_url(&self.api_url)?);
                let list = root.join("app/installations?per_page=100")?;
                find_installation(http, prepare(Request::get(list))?, owner)?
            }
        };
        // Here alone, Argo CD uses the address as it is written.
        let api = &self.api_url;
        let url = http::parse_url(&format!(
            "{api}/app/installations/{installation}/access_tokens"
        ))?;
        let request = prepare(Request::post(url, "application/json", "{}"))?;
        let answer: Value = serde_json::from_slice(&http.send(&request)?.successful()?)?;
        let token = answer["token"].as_str().map(SecretString::from);
        token.ok_or_else(|| Error::new("the answer holds no token"))
    }

    /// GitHub allows ten minutes at most, and advises a start in the past for clocks that differ.
    fn signed_claims(&self) -> Result<String> {
        let now = jiff::Timestamp::now().as_second();
        let claims = json!({"iss": self.id, "iat": now - 60, "exp": now + 8 * 60});
        EncodingKey::from_rsa_pem(self.private_key.expose_secret().as_bytes())
            .and_then(|key| jsonwebtoken::encode(&Header::new(Algorithm::RS256), &claims, &key))
            .map_err(|_| Error::new("githubAppPrivateKey is not an RSA key in PEM form"))
    }
}

/// Ends in a slash. GitHub Enterprise Server has its API below a path, which may be left out.
pub fn github_api_root(mut url: Url) -> Url {
    let path = url.path().trim_end_matches('/');
    let host = url.host_str().unwrap_or_default();
    let is_root = host.starts_with("api.") || host.contains(".api.") || path.ends_with("/api/v3");
    url.set_path(&format!("{path}{}/", if is_root { "" } else { "/api/v3" }));
    url
}

fn find_installation(http: &Http, mut request: Request, owner: &str) -> Result<u64> {
    for _ in 0..MAX_PAGES {
        let reply = http.send(&request)?;
        let next = reply.next_page();
        let page: Value = serde_json::from_slice(&reply.successful()?)?;
        let found = page.as_array().into_iter().flatten().find(|installation| {
            let login = installation["account"]["login"].as_str();
            login.is_some_and(|login| login.eq_ignore_ascii_case(owner))
        });
        match (found.and_then(|found| found["id"].as_u64()), next) {
            (Some(id), _) => return Ok(id),
            (None, Some(next)) => request = request.moved_to(next),
            (None, None) => break,
        }
    }
    Err(Error::new(format!("the App is not installed for {owner}"))
        .with_hint("install it there, or set githubAppInstallationID in its Secret"))
}

impl GitHubTokens {
    /// An installation token. `owner` finds the installation when the Secret names none.
    pub fn get(
        &self,
        http: &Http,
        app: &GitHubApp,
        owner: &str,
        transport: &Transport,
    ) -> Result<SecretString> {
        let installation = app
            .installation
            .map_or(owner.to_lowercase(), |id| format!("#{id}"));
        let key = Key::builder("github-app")
            .add_all([&app.api_url, &app.id, &installation])
            .add(app.private_key.expose_secret())
            .finish();
        self.0.get_or_compute(key, || {
            app.exchange(http, owner, transport)
                .map_err(|error| error.or_kind(ErrorKind::Refused))
                .with_context(|| format!("cannot get a token for GitHub App {}", app.id))
        })
    }
}
