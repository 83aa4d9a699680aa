//! The `argocd` CLI's login: its config file, its variables and `ARGOCD_OPTS`. Nothing is written.

use std::fs;
use std::path::PathBuf;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use reqwest::header::HeaderName;
use serde::Deserialize;
use url::Url;

use crate::argocd::decode;
use crate::error::{Context, Error, Result};
use crate::fetch::http::{Transport, parse_url};
use crate::manifest::{decode_text, yaml};
use crate::process::variable;

/// Has no `Debug`, since it holds secrets.
pub struct Login {
    /// The context's name, or else the server's.
    pub name: String,
    /// With its root path.
    pub server: Url,
    pub(super) token: String,
    pub(super) headers: Vec<(HeaderName, String)>,
    pub(super) transport: Transport,
    /// How to get a new token.
    pub(super) renewal: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct Config {
    current_context: String,
    contexts: Vec<ContextEntry>,
    servers: Vec<Server>,
    users: Vec<User>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ContextEntry {
    name: String,
    server: String,
    user: String,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct Server {
    server: String,
    insecure: bool,
    plain_text: bool,
    core: bool,
    grpc_web_root_path: String,
    certificate_authority_data: String,
    client_certificate_data: String,
    client_certificate_key_data: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
struct User {
    name: String,
    auth_token: String,
}

/// The flags in `ARGOCD_OPTS`. One without a value is `true`.
struct Flags(Vec<(String, String)>);

impl Login {
    /// The named context, or else what the CLI would use. `None` if no server is named anywhere.
    ///
    /// Unlike the CLI, this never sends one server the token that is meant for another.
    pub fn find(context: Option<&str>) -> Result<Option<Self>> {
        let flags = Flags::parse(&variable("ARGOCD_OPTS").unwrap_or_default())?;
        let config = Config::read(&flags)?;
        let given = |flag, name| {
            flags
                .get(flag)
                .map(str::to_owned)
                .or_else(|| variable(name))
        };
        let given_address = given("server", "ARGOCD_SERVER");
        let entry = config.choose(context, given_address.as_deref())?;
        let Some(address) = entry.map(|it| it.server.clone()).or(given_address.clone()) else {
            return Ok(None);
        };
        let known = config.servers.iter().find(|it| it.server == address);
        let settings = known.cloned().unwrap_or_default();
        check_is_direct(&settings, &flags)?;

        let server = server_url(&address, &settings, &flags)?;
        let name = entry.map_or_else(|| server.authority().to_owned(), |it| it.name.clone());
        let given_token = given("auth-token", "ARGOCD_AUTH_TOKEN")
            .filter(|_| given_address.is_none_or(|it| it == address));
        let user = entry.and_then(|entry| config.users.iter().find(|it| it.name == entry.user));
        let (token, renewal) = match (given_token, user) {
            (Some(token), _) => (
                token,
                "put a new token in ARGOCD_AUTH_TOKEN; `argocd account generate-token` or \
                 `argocd proj role create-token` makes one"
                    .to_owned(),
            ),
            (None, Some(user)) if !user.auth_token.is_empty() => (
                user.auth_token.clone(),
                format!("renew it with `argocd relogin --argocd-context {name}`"),
            ),
            (None, _) => (
                String::new(),
                format!(
                    "run `argocd login {}`, or set ARGOCD_AUTH_TOKEN",
                    server.authority()
                ),
            ),
        };
        Ok(Some(Self {
            name,
            server,
            token: token.trim().to_owned(),
            headers: flags.headers()?,
            transport: transport(&settings, &flags)?,
            renewal,
        }))
    }

    pub fn has_token(&self) -> bool {
        !self.token.is_empty()
    }
}

fn check_is_direct(server: &Server, flags: &Flags) -> Result<()> {
    let forwards = flags.is_on("port-forward") || flags.get("port-forward-namespace").is_some();
    match server.core || flags.is_on("core") || forwards {
        true => Err(Error::new(
            "this Argo CD login goes through a kubeconfig, by --core or --port-forward",
        )
        .with_hint("leave out --argocd-api to use that kubeconfig")),
        false => Ok(()),
    }
}

fn server_url(address: &str, server: &Server, flags: &Flags) -> Result<Url> {
    let scheme = match server.plain_text || flags.is_on("plaintext") {
        _ if address.contains("://") => "",
        true => "http://",
        false => "https://",
    };
    let mut url = parse_url(&format!("{scheme}{address}")).context("Argo CD's server")?;
    if !url.username().is_empty() || url.password().is_some() {
        return Err(Error::new("the address of Argo CD's server holds a login")
            .with_hint("give a host and a port, and the token in ARGOCD_AUTH_TOKEN"));
    }
    let root = flags.get("grpc-web-root-path");
    match root.unwrap_or(&server.grpc_web_root_path).trim_matches('/') {
        "" => {}
        root => url.set_path(root),
    }
    url.set_query(None);
    Ok(url)
}

fn transport(server: &Server, flags: &Flags) -> Result<Transport> {
    let pem = |flag: &str, stored: &str| match flags.get(flag) {
        Some(path) => fs::read_to_string(path).context(format!("--{flag} {path} in ARGOCD_OPTS")),
        None => {
            let bytes = STANDARD.decode(stored);
            let bytes = bytes.context("a certificate in the argocd CLI's config")?;
            Ok(String::from_utf8_lossy(&bytes).into_owned())
        }
    };
    let certificate = pem("client-crt", &server.client_certificate_data)?;
    let key = pem("client-crt-key", &server.client_certificate_key_data)?;
    let client_identity = match (certificate.is_empty(), key.is_empty()) {
        (true, true) => String::new(),
        (false, false) => format!("{certificate}\n{key}"),
        _ => {
            return Err(
                Error::new("the Argo CD login has half of a client certificate")
                    .with_hint("give both --client-crt and --client-crt-key in ARGOCD_OPTS"),
            );
        }
    };
    Ok(Transport {
        ca_bundle: pem("server-crt", &server.certificate_authority_data)?,
        client_identity,
        insecure: server.insecure || flags.is_on("insecure"),
        ..Transport::default()
    })
}

impl Config {
    fn path() -> Option<PathBuf> {
        let home = variable("HOME").map(PathBuf::from);
        let legacy = home.as_ref().map(|it| it.join(".argocd"));
        let folder = (variable("ARGOCD_CONFIG_DIR").map(PathBuf::from))
            .or(legacy.filter(|it| it.exists()))
            .or(variable("XDG_CONFIG_HOME").map(|it| PathBuf::from(it).join("argocd")))
            .or(home.map(|it| it.join(".config/argocd")));
        Some(folder?.join("config"))
    }

    fn read(flags: &Flags) -> Result<Self> {
        let path = flags.get("config").map(PathBuf::from).or_else(Self::path);
        let Some(path) = path.filter(|it| it.exists()) else {
            return Ok(Self::default());
        };
        let bytes = fs::read(&path).context(path.display())?;
        let parse = || decode(&yaml::parse_first(&decode_text(&bytes)?)?, "");
        // The parser's words may quote a token.
        parse().map_err(|_| {
            Error::new(format!(
                "{} is not a config of the argocd CLI",
                path.display()
            ))
            .with_hint("move it away, and run `argocd login`")
        })
    }

    /// A name beats an address, which beats the current context.
    fn choose(&self, name: Option<&str>, address: Option<&str>) -> Result<Option<&ContextEntry>> {
        let named = |name: &str| self.contexts.iter().find(|it| it.name == name);
        let current = named(&self.current_context);
        match (name, address) {
            (None, None) => Ok(current),
            (None, Some(address)) => {
                let mut entries = current.into_iter().chain(&self.contexts);
                Ok(entries.find(|it| it.server == address))
            }
            (Some(name), _) => named(name).map(Some).ok_or_else(|| {
                let names = Vec::from_iter(self.contexts.iter().map(|it| it.name.as_str()));
                Error::new(format!("the argocd CLI has no context `{name}`")).with_hint(match names
                    .is_empty()
                {
                    true => "run `argocd login`".to_owned(),
                    false => format!("choose one of: {}", names.join(", ")),
                })
            }),
        }
    }
}

impl Flags {
    /// No error quotes a word, since it may be a token.
    fn parse(text: &str) -> Result<Self> {
        let invalid = |problem: &str| {
            Error::new(format!("ARGOCD_OPTS has {problem}"))
                .with_hint("write long flags as in a shell: --header 'Name: value' --insecure")
        };
        let words = shell_words::split(text).map_err(|_| invalid("an unclosed quote"))?;
        let mut words = words.into_iter().peekable();
        let mut flags = Vec::new();
        while let Some(word) = words.next() {
            let flag = word.strip_prefix("--");
            let flag = flag.ok_or_else(|| invalid("a word that follows no flag"))?;
            flags.push(match flag.split_once('=') {
                Some((name, value)) => (name.to_owned(), value.to_owned()),
                None => {
                    let value = words.next_if(|it| !it.starts_with("--"));
                    (flag.to_owned(), value.unwrap_or_else(|| "true".to_owned()))
                }
            });
        }
        Ok(Self(flags))
    }

    fn all<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a str> {
        let named = self.0.iter().filter(move |(flag, _)| flag == name);
        named.map(|(_, value)| value.as_str())
    }

    fn get(&self, name: &str) -> Option<&str> {
        self.all(name).last().filter(|it| !it.is_empty())
    }

    fn is_on(&self, name: &str) -> bool {
        self.get(name) == Some("true")
    }

    /// Commas separate headers, except within double quotes.
    fn headers(&self) -> Result<Vec<(HeaderName, String)>> {
        let entries = self.all("header").flat_map(|list| {
            let mut is_quoted = false;
            list.split(move |it: char| {
                is_quoted ^= it == '"';
                it == ',' && !is_quoted
            })
        });
        let header = |entry: &str| {
            let (name, value) = entry.trim_matches('"').split_once(':')?;
            Some((name.trim().parse().ok()?, value.trim().to_owned()))
        };
        let headers: Option<_> = entries.filter(|it| !it.is_empty()).map(header).collect();
        headers.ok_or_else(|| {
            Error::new("a --header in ARGOCD_OPTS is malformed")
                .with_hint("write it as 'Name: value'")
        })
    }
}
