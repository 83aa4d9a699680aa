//! Which proxy a request takes, by the rules of Go, which kubectl, helm and Argo CD all follow.

use std::net::IpAddr;

use ipnet::IpNet;
use url::{Host, Url};

use crate::error::{Error, ErrorKind, Result};

/// Has no `Debug`, since a proxy's URL may hold a password.
pub struct Proxies {
    http: String,
    https: String,
    no_proxy: String,
}

impl Proxies {
    /// Upper case wins. The variables never apply to this machine.
    pub fn from_env() -> Self {
        let variable = |name: &str| {
            let values = [name, &name.to_lowercase()].map(std::env::var);
            let mut values = values.into_iter().flatten();
            values.find(|value| !value.is_empty()).unwrap_or_default()
        };
        Self {
            http: variable("HTTP_PROXY"),
            https: variable("HTTPS_PROXY"),
            no_proxy: format!("127.0.0.0/8,::1,localhost,{}", variable("NO_PROXY")),
        }
    }

    /// A repository's own proxy, which replaces the environment's if it is set.
    pub fn or_from_env(proxy: &str, no_proxy: &str) -> Self {
        if proxy.is_empty() {
            return Self::from_env();
        }
        Self {
            http: proxy.to_owned(),
            https: proxy.to_owned(),
            no_proxy: no_proxy.to_owned(),
        }
    }

    /// `None` is a direct connection.
    pub fn for_url(&self, url: &Url) -> Result<Option<Url>> {
        let proxy = match url.scheme() {
            "https" => &self.https,
            _ => &self.http,
        };
        let applies = !proxy.is_empty() && !self.exempts(url);
        applies.then(|| parse_proxy(proxy)).transpose()
    }

    pub fn exempts(&self, url: &Url) -> bool {
        let entries = self.no_proxy.to_lowercase();
        entries.split(',').any(|entry| names(entry.trim(), url))
    }
}

/// A proxy without a scheme speaks HTTP.
pub fn parse_proxy(text: &str) -> Result<Url> {
    let text = text.trim();
    let parsed = match text.split_once("://") {
        // Go leaves it to a SOCKS proxy to resolve names.
        Some(("socks5", rest)) => Url::parse(&format!("socks5h://{rest}")),
        Some(_) => Url::parse(text),
        None => Url::parse(&format!("http://{text}")),
    };
    let usable = |url: &Url| url.has_host() && matches!(url.scheme(), "http" | "https" | "socks5h");
    let mut url = parsed.ok().filter(usable).ok_or_else(|| {
        Error::new("the proxy is not an http, https or socks5 URL")
            .with_kind(ErrorKind::Unavailable)
            .with_hint("check HTTPS_PROXY, the kubeconfig's proxy-url or the repository's proxy")
    })?;
    if url.port_or_known_default().is_none() {
        url.set_port(Some(1080)).ok();
    }
    Ok(url)
}

/// Whether one entry of `NO_PROXY` covers the URL. One that cannot be read covers nothing.
fn names(entry: &str, url: &Url) -> bool {
    let address = match url.host() {
        Some(Host::Ipv4(address)) => Some(IpAddr::V4(address)),
        Some(Host::Ipv6(address)) => Some(IpAddr::V6(address).to_canonical()),
        _ => None,
    };
    if let Ok(network) = entry.parse::<IpNet>() {
        return address.is_some_and(|address| network.contains(&address));
    }
    let (host, port) = match entry.rsplit_once(':') {
        Some(parts) if entry.parse::<IpAddr>().is_err() => parts,
        _ => (entry, ""),
    };
    let name = url.host_str().unwrap_or_default();
    let is_host = match (address, host.strip_prefix("*.").or(host.strip_prefix('.'))) {
        _ if host.is_empty() => false,
        (Some(address), _) => host.trim_matches(['[', ']']).parse() == Ok(address),
        (None, Some(parent)) => name.ends_with(&format!(".{parent}")),
        (None, None) => name == host || name.ends_with(&format!(".{host}")),
    };
    entry == "*" || is_host && (port.is_empty() || port.parse().ok() == url.port_or_known_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_proxy_is_read_as_go_reads_it() {
        for (no_proxy, url, is_direct) in [
            ("", "https://a.test", false),
            ("b.test,", "https://a.test", false),
            (" , A.test ,", "https://a.test", true),
            ("b.test,*", "https://10.0.0.1", true),
            ("a.test", "https://api.a.test", true),
            ("a.test", "https://data.test", false),
            (".a.test", "https://a.test", false),
            (".a.test", "https://api.a.test", true),
            ("*.a.test", "https://api.a.test", true),
            ("a.test:443", "https://a.test", true),
            ("a.test:443", "https://a.test:6443", false),
            ("10.0.0.0/8", "https://10.1.2.3:6443", true),
            ("10.0.0.0/8", "https://11.1.2.3", false),
            ("10.0.0.0/99,:80,https://a.test", "https://a.test", false),
            ("0.1", "https://10.0.0.1", false),
            ("10.0.0.1:6443", "https://10.0.0.1:6443", true),
            ("fd00::1", "https://[fd00::1]:6443", true),
            ("[fd00::1]:443", "https://[fd00::1]:6443", false),
            ("fd00::/8", "https://[fd00::1]", true),
        ] {
            let proxies = Proxies::or_from_env("proxy.test:3128", no_proxy);
            let proxy = proxies.for_url(&url.parse().unwrap()).unwrap();
            assert_eq!(proxy.is_none(), is_direct, "{no_proxy} {url}");
        }
    }

    #[test]
    fn the_environment_never_applies_to_this_machine() {
        for url in ["https://127.0.0.2", "http://[::1]:80", "https://localhost"] {
            assert!(Proxies::from_env().exempts(&url.parse().unwrap()), "{url}");
        }
    }

    #[test]
    fn a_proxy_needs_no_scheme() {
        for (text, url) in [
            ("proxy.test:3128", "http://proxy.test:3128/"),
            ("me:pass@10.0.0.1:3128", "http://me:pass@10.0.0.1:3128/"),
            ("https://proxy.test", "https://proxy.test/"),
            ("socks5://proxy.test", "socks5h://proxy.test:1080"),
        ] {
            assert_eq!(parse_proxy(text).unwrap().as_str(), url);
        }
        let error = parse_proxy("ftp://me:hunter2@proxy.test").unwrap_err();
        assert!(!error.message.contains("hunter2"));
    }
}
