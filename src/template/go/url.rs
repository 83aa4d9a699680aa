//! Go's `net/url`. The `url` crate follows the browsers' standard, which rewrites far more.

use std::fmt;

use percent_encoding::{percent_decode_str, percent_encode_byte};

use super::text;

/// What each part may hold unescaped, besides letters, digits and `-_.~`.
const IN_USER: &str = "$&+,;=";
const IN_HOST: &str = "!$&'()*+,;=:[]<>\"";
const IN_PATH: &str = "$&+,/:;=@";
const IN_FRAGMENT: &str = "$&+,/:;=?@!()*";

#[derive(Default)]
pub struct Url {
    pub scheme: String,
    /// Escaped, unlike the host, the path and the fragment.
    pub userinfo: String,
    pub host: String,
    pub path: String,
    pub query: String,
    /// All that follows the scheme when that does not start with a slash.
    pub opaque: String,
    pub fragment: String,
}

impl Url {
    pub fn parse(text: &str) -> Option<Self> {
        let (text, fragment) = text.split_once('#').unwrap_or((text, ""));
        if text.contains(|c: char| c.is_ascii_control()) {
            return None;
        }
        let (scheme, rest) = split_scheme(text);
        let (mut rest, query) = rest.split_once('?').unwrap_or((rest, ""));
        let mut url = Self {
            scheme: scheme.to_ascii_lowercase(),
            query: query.to_owned(),
            fragment: unescape(fragment)?,
            ..Self::default()
        };
        if !scheme.is_empty() && !rest.starts_with('/') {
            url.opaque = rest.to_owned();
            return Some(url);
        }
        if first_segment_has_colon(rest) {
            return None;
        }
        if let Some(after) = rest.strip_prefix("//")
            && (!scheme.is_empty() || !after.starts_with('/'))
        {
            let authority;
            (authority, rest) = after.split_at(after.find('/').unwrap_or(after.len()));
            let (userinfo, host) = authority.rsplit_once('@').unwrap_or(("", authority));
            url.userinfo = normalize_userinfo(userinfo)?;
            url.host = parse_host(host, &url.scheme)?;
        }
        url.path = unescape(rest)?;
        Some(url)
    }

    /// The host without its port or brackets.
    pub fn hostname(&self) -> &str {
        let name = match self.host.rsplit_once(':') {
            Some((name, port)) if is_port(port) => name,
            _ => &self.host,
        };
        let inside = name
            .strip_prefix('[')
            .and_then(|rest| rest.strip_suffix(']'));
        inside.unwrap_or(name)
    }

    fn hierarchical_part(&self) -> String {
        let mut text = String::new();
        let has_authority = !self.host.is_empty() || !self.userinfo.is_empty();
        if has_authority || (!self.scheme.is_empty() && !self.path.is_empty()) {
            text += "//";
        }
        if !self.userinfo.is_empty() {
            text += &format!("{}@", self.userinfo);
        }
        text += &escape(&self.host, IN_HOST);
        if !self.host.is_empty() && !self.path.is_empty() && !self.path.starts_with('/') {
            text += "/";
        }
        if text.is_empty() && first_segment_has_colon(&self.path) {
            text += "./";
        }
        text + &escape(&self.path, if self.path == "*" { "*" } else { IN_PATH })
    }
}

impl fmt::Display for Url {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.scheme.is_empty() {
            write!(f, "{}:", self.scheme)?;
        }
        if self.opaque.is_empty() {
            f.write_str(&self.hierarchical_part())?;
        }
        f.write_str(&self.opaque)?;
        if !self.query.is_empty() {
            write!(f, "?{}", self.query)?;
        }
        if !self.fragment.is_empty() {
            write!(f, "#{}", escape(&self.fragment, IN_FRAGMENT))?;
        }
        Ok(())
    }
}

fn split_scheme(text: &str) -> (&str, &str) {
    let is_scheme = |scheme: &str| {
        scheme.starts_with(|c: char| c.is_ascii_alphabetic())
            && scheme
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "+-.".contains(c))
    };
    let parts = text.split_once(':').filter(|(scheme, _)| is_scheme(scheme));
    parts.unwrap_or(("", text))
}

fn first_segment_has_colon(path: &str) -> bool {
    path.split('/')
        .next()
        .is_some_and(|first| first.contains(':'))
}

fn is_port(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_plain(c: char, allowed: &str) -> bool {
    c.is_ascii_alphanumeric() || "-_.~".contains(c) || allowed.contains(c)
}

fn parse_host(host: &str, scheme: &str) -> Option<String> {
    let port = match host.strip_prefix('[') {
        Some(rest) => {
            let (address, port) = rest.rsplit_once(']')?;
            let address = address.split("%25").next()?;
            address.parse::<std::net::Ipv6Addr>().ok()?;
            if port.is_empty() {
                port
            } else {
                port.strip_prefix(':')?
            }
        }
        None if host.contains('[') => return None,
        None if matches!(scheme, "http" | "https") => host.split_once(':').unwrap_or_default().1,
        None => host.rsplit_once(':').unwrap_or_default().1,
    };
    let is_valid = |c: char| !c.is_ascii() || c == '%' || is_plain(c, IN_HOST);
    // Only bytes beyond ASCII, and the percent sign itself, may be escaped in a host.
    let is_valid_escape = |after: &str| after.starts_with("25") || after >= "8";
    let is_valid =
        is_port(port) && host.chars().all(is_valid) && host.split('%').skip(1).all(is_valid_escape);
    unescape(host).filter(|_| is_valid)
}

/// Escapes a user and password afresh, or gives `None` if they are malformed.
pub fn normalize_userinfo(userinfo: &str) -> Option<String> {
    if !userinfo.chars().all(|c| is_plain(c, ":!$&'()*+,;=%@")) {
        return None;
    }
    let parts = userinfo.splitn(2, ':');
    let parts: Option<Vec<_>> = parts
        .map(|part| Some(escape(&unescape(part)?, IN_USER)))
        .collect();
    Some(parts?.join(":"))
}

fn unescape(text: &str) -> Option<String> {
    let starts_with_hex =
        |after: &str| after.bytes().take(2).filter(u8::is_ascii_hexdigit).count() == 2;
    let is_valid = text.split('%').skip(1).all(starts_with_hex);
    is_valid.then(|| text::from_bytes(&percent_decode_str(text).collect::<Vec<u8>>()))
}

pub fn escape(text: &str, allowed: &str) -> String {
    let mut escaped = String::new();
    for byte in text.bytes() {
        if is_plain(byte.into(), allowed) {
            escaped.push(byte.into());
        } else {
            escaped.push_str(percent_encode_byte(byte));
        }
    }
    escaped
}
