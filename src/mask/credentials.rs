//! Finds what is secret by its form alone: logins in URLs, private keys and encrypted values.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::masks::Span;
use super::shapes::{self, pattern};
use crate::argocd::repo_url;
use crate::sops;

/// The name under which the user part of a URL is masked.
pub const LOGIN: &str = "login";
const LONGEST_LOGIN: usize = 4096;

/// The body runs to the last line, or as far as it goes in a text that was cut short.
static PRIVATE_KEY: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"(?-u)BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[rn])*",
        r"((?:[\w+/=:,\s\\]|-[\w])*[\w+/=]{16}(?:[\w+/=\s\\]*[\w+/=])?)",
    ))
});
/// Go's MySQL driver takes an address without a scheme.
static MYSQL_LOGIN: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"([\w.-]+:[^\s"']+)@(?:tcp|unix)\("#));

pub fn spans(text: &str) -> Vec<Span> {
    let captured = |pattern: &Regex| -> Vec<Range<usize>> {
        let found = pattern.captures_iter(text);
        found.filter_map(|it| Some(it.get(1)?.range())).collect()
    };
    let mut spans = Vec::from_iter(sops::encrypted_ranges(text).map(|it| Span::new(it, "sops")));
    if text.contains("PRIVATE KEY") {
        let keys = captured(&PRIVATE_KEY).into_iter();
        spans.extend(keys.map(|body| Span::new(body, "privateKey")));
    }
    if text.contains('@') {
        let in_urls = text.match_indices("://");
        let logins = in_urls.filter_map(|(at, _)| login_at(text, at));
        let logins = logins.chain(captured(&MYSQL_LOGIN));
        let secret = logins.filter(|login| is_secret(&text[login.clone()]));
        spans.extend(secret.map(|login| Span::new(login, LOGIN)));
    }
    spans
}

/// The user part of the URL whose `://` is at `separator`.
fn login_at(text: &str, separator: usize) -> Option<Range<usize>> {
    let scheme_start = text[..separator].trim_end_matches(|c: char| c.is_ascii_alphanumeric());
    let start = scheme_start.len();
    let url = &text[start..text.floor_char_boundary(separator + LONGEST_LOGIN)];
    let url = url.split(|c: char| c.is_whitespace() || c == '"').next()?;
    let login = repo_url::login_range(url)?;
    let is_digest = url[login.end..].starts_with("@sha256:");
    (!is_digest).then_some(start + login.start..start + login.end)
}

/// A user without a password is a secret only if it is a token.
fn is_secret(login: &str) -> bool {
    match login.split_once(':') {
        _ if login.contains("<path:") => false,
        Some((user, password)) => shapes::is_literal(password) || shapes::is_random(user),
        None => shapes::is_literal(login) && !shapes::is_ordinary(login),
    }
}
