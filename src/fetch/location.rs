//! Repository URLs, checked before anything connects to them or hands them to git.

use std::fmt;

use percent_encoding::percent_decode_str;
use url::Url;

use crate::argocd::repo_url;
use crate::error::{Error, ErrorKind, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scheme {
    Https,
    Http,
    Ssh,
    Git,
    /// `oci://host/path`, or the same with no scheme.
    Oci,
}

/// A server, which is what a credential is stored for.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Endpoint {
    pub host: String,
    pub port: u16,
}

impl Endpoint {
    pub fn of(url: &Url) -> Self {
        Self {
            host: url.host_str().unwrap_or_default().to_lowercase(),
            port: url.port_or_known_default().unwrap_or_default(),
        }
    }

    /// Whether `name`, written `host` or `host:port`, means this server.
    pub fn is_named_by(&self, name: &str) -> bool {
        let name = name.to_lowercase();
        name == self.host || name == format!("{}:{}", self.host, self.port)
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.port {
            22 | 443 => f.write_str(&self.host),
            port => write!(f, "{}:{port}", self.host),
        }
    }
}

/// A URL on another machine. Local paths and git's remote helpers do not parse.
#[derive(Clone)]
pub struct Location {
    /// As written, which is what Argo CD matches Secrets against.
    pub written: String,
    /// Without a password: fit for keys and arguments. Messages use `Display`.
    pub url: String,
    pub scheme: Scheme,
    pub endpoint: Endpoint,
    /// Without slashes at either end.
    pub path: String,
    /// A user name and password written into an HTTP URL.
    pub embedded_login: Option<(String, String)>,
}

/// Without the query too, which can grant access.
impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.url.split_once('?').map_or(&self.url, |(url, _)| url))
    }
}

impl Location {
    pub fn parse(written: &str) -> Result<Self> {
        Self::try_parse(written.trim()).ok_or_else(|| {
            let shown = repo_url::without_credentials(written);
            // Argo CD can read a repository on its own disk.
            let kind = match written.starts_with('/') || written.starts_with("file:") {
                true => ErrorKind::Unavailable,
                false => ErrorKind::Invalid,
            };
            Error::new(format!("{shown:?} is not a URL that may be fetched"))
                .with_kind(kind)
                .with_hint(
                    "use https://, http://, ssh://, user@host:path or oci://; \
                 local paths, file: and ext:: are refused",
                )
        })
    }

    /// As [`Location::parse`], for what git will be asked to fetch.
    pub fn parse_git(written: &str) -> Result<Self> {
        let location = Self::parse(written)?;
        // To git, `user@host/path` is a folder on this machine.
        let has_colon = written
            .split('/')
            .next()
            .is_some_and(|start| start.contains(':'));
        if location.scheme == Scheme::Oci || !has_colon {
            return Err(
                Error::new(format!("{:?} is not a git URL", location.url)).with_hint(
                    "use https://, ssh:// or user@host:path, or set `chart` if it is a registry",
                ),
            );
        }
        Ok(location)
    }

    fn try_parse(written: &str) -> Option<Self> {
        // Git, ssh and our HTTP client must agree on the host, so what they read differently is out.
        if written.starts_with(['-', '/', '.']) || written.contains(is_ambiguous) {
            return None;
        }
        let spelled_out = with_scheme(written)?;
        let parsed = Url::parse(&spelled_out).ok()?;
        let (scheme, default_port) = match parsed.scheme() {
            "https" => (Scheme::Https, 443),
            "http" => (Scheme::Http, 80),
            "ssh" => (Scheme::Ssh, 22),
            "git" => (Scheme::Git, 9418),
            "oci" => (Scheme::Oci, 443),
            _ => return None,
        };
        let host = parsed.host_str()?.to_lowercase();
        let authority = spelled_out.split('/').nth(2)?;
        let is_http = matches!(scheme, Scheme::Https | Scheme::Http);
        let plain_user = is_word(parsed.username()) && parsed.password().is_none();
        if !is_word(&host) || authority.is_empty() || authority.contains(['?', '#']) {
            return None;
        }
        // Git finds an SSH host in brackets anywhere in the URL, even in the path.
        let plain_path = !parsed.path().starts_with("/-") && !decode(parsed.path()).contains("@[");
        if !is_http && !(plain_user && (plain_path || scheme == Scheme::Oci)) {
            return None;
        }
        let has_login = is_http && authority.contains('@');
        Some(Self {
            written: written.to_owned(),
            url: repo_url::without_credentials(written),
            scheme,
            endpoint: Endpoint {
                host,
                port: parsed.port().unwrap_or(default_port),
            },
            path: parsed.path().trim_matches('/').to_owned(),
            embedded_login: has_login.then(|| {
                let password = parsed.password().unwrap_or_default();
                (decode(parsed.username()), decode(password))
            }),
        })
    }

    pub fn is_http(&self) -> bool {
        matches!(self.scheme, Scheme::Https | Scheme::Http)
    }

    /// Whether a credential for one may go to the other.
    pub fn is_same_server(&self, other: &Self) -> bool {
        let plain = |location: &Self| location.scheme == Scheme::Http;
        self.endpoint == other.endpoint && plain(self) == plain(other)
    }
}

/// Spells `user@host:path` and a bare registry address as URLs.
fn with_scheme(written: &str) -> Option<String> {
    let first_segment = written.split('/').next()?;
    if let Some((scheme, _)) = written.split_once("://") {
        // In `ext::https://…` and `https:host/…://…` the scheme is not where the URL starts.
        (!scheme.contains([':', '/'])).then(|| written.to_owned())
    } else if let Some((user, _)) = first_segment.split_once('@') {
        // A colon there would make git read the start as a host or a remote helper.
        (!user.contains(':')).then(|| format!("ssh://{}", written.replacen(':', "/", 1)))
    } else if first_segment.ends_with(':') {
        None
    } else {
        Some(format!("oci://{written}"))
    }
}

fn decode(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

fn is_ambiguous(character: char) -> bool {
    character.is_control() || character == '\\'
}

/// Safe as a part of an ssh command line.
fn is_word(text: &str) -> bool {
    let allowed = |c: char| c.is_ascii_alphanumeric() || "-._+:[]".contains(c);
    !text.starts_with('-') && text.chars().all(allowed)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_scheme_is_followed_by_two_slashes() {
        assert!(Location::parse("https:one.test//user@two.test/a://b").is_err());
    }

    #[test]
    fn every_spelling_gives_its_server() {
        for (url, scheme, server, path) in [
            (
                "https://Host.test/org/repo.git",
                Scheme::Https,
                "host.test",
                "org/repo.git",
            ),
            (
                "http://host.test/charts/",
                Scheme::Http,
                "host.test:80",
                "charts",
            ),
            (
                "git@host.test:org/repo.git",
                Scheme::Ssh,
                "host.test",
                "org/repo.git",
            ),
            ("git@host.test", Scheme::Ssh, "host.test", ""),
            (
                "ssh://git@host.test:2222/repo",
                Scheme::Ssh,
                "host.test:2222",
                "repo",
            ),
            (
                "oci://host.test:5000/org/art",
                Scheme::Oci,
                "host.test:5000",
                "org/art",
            ),
            ("host.test:5000/org", Scheme::Oci, "host.test:5000", "org"),
            (
                "https://[::1]:8443/repo",
                Scheme::Https,
                "[::1]:8443",
                "repo",
            ),
            (
                "https://trusted.test@other.test/r",
                Scheme::Https,
                "other.test",
                "r",
            ),
        ] {
            let location = Location::parse(url).unwrap();
            assert_eq!(location.scheme, scheme, "{url}");
            assert_eq!(location.endpoint.to_string(), server, "{url}");
            assert_eq!(location.path, path, "{url}");
        }
    }

    #[test]
    fn git_is_given_no_option_local_path_or_remote_helper() {
        for url in [
            "",
            "--upload-pack=program",
            "-oProxyCommand=program@host:repo",
            "ssh://-oProxyCommand=program/repo",
            "ssh://-user@host/repo",
            "git@-host:repo",
            "git@host:-repo",
            "ssh://git@trusted.test/a@[other.test]/repo",
            "git@host$(program):repo",
            "ext::program",
            "ext::program git@host",
            "other.test:git@trusted.test",
            "ext::https://host/repo",
            "fd::7",
            "file:///srv/repo",
            "file:/srv/repo",
            "/srv/repo",
            "../repo",
            "repo",
            "git@host/../../srv/repo",
            "https:///srv/repo",
            "https://trusted.test\\@other.test/repo",
            "https://trusted.test#@other.test/repo",
            "https://trusted.test?@other.test/repo",
            "https://host/repo\nhost=other",
        ] {
            assert!(Location::parse_git(url).is_err(), "{url}");
        }
    }

    #[test]
    fn a_password_in_the_url_is_set_apart() {
        let location = Location::parse("https://me:p%40ss@host.test/repo").unwrap();
        assert_eq!(location.url, "https://host.test/repo");
        assert_eq!(location.embedded_login, Some(("me".into(), "p@ss".into())));
    }

    #[test]
    fn no_text_panics_or_passes_as_an_option() {
        let pieces = [
            "https://", "ssh://", "oci://", "git@", "@", ":", "::", "/", "-", "a", "é", "[", "]",
            "%", "?", "#", " ", "22", "..",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let text: String = (0..random.usize(1..8))
                .map(|_| pieces[random.usize(..pieces.len())])
                .collect();
            if let Ok(location) = Location::parse_git(&text) {
                assert!(!location.url.starts_with(['-', '/', '.']), "{text}");
                assert!(!location.endpoint.host.starts_with('-'), "{text}");
            }
        }
    }
}
