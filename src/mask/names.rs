//! What a name says about its value: `DB_PASSWORD` holds a secret, `secretName` only names one.

use std::sync::LazyLock;

use regex::Regex;

use super::shapes::{self, pattern};

/// Every name that [`secrecy`] takes for a secret's has a match.
pub static KEYWORD: LazyLock<Regex> =
    LazyLock::new(|| pattern("(?i-u)pass|pw|secret|token|key|cred|dsn|salt|auth"));

/// Ordered from least to most secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Secrecy {
    /// It says where something is or how it is set up, such as `host` or `secretName`.
    Public,
    Unknown,
    /// It holds a secret in one chart and the name of a Secret in the next, such as `dbSecret`.
    Possible,
    Certain,
}

/// Also at the end of a word, as in `PGPASSWORD`.
const PASSWORDS: &str = "password passwd passphrase passcode token apikey secretkey accesskey \
    privatekey clientsecret requirepass masterauth storepass keypass dbpass bindpw rootpw";
const SHORT_PASSWORDS: &str = "pass pwd pw";
const AMBIGUOUS: &str = "secret secrets credential credentials creds passwords tokens";
/// These say nothing in the middle of a name, as in `authMode`.
const AMBIGUOUS_AT_THE_END: &str = "auth authorization dsn salt key keys";
/// What makes a `key` or a `secret` the thing itself.
const PURPOSES: &str = "access account api app auth client consumer cookie encryption hmac jwt \
    license master private secret session shared signing webhook";
/// What makes a `key`, a `secret` or a `pass` something else.
const OTHER_PURPOSES: &str = "annotation cache external fastcgi from grpc kms label partition \
    proxy public pull sort topology uwsgi";
/// Last words that only say how the value is written. `b64` has lost its digits by then.
const ENCODINGS: &str = "b base content contents data encoded hash json literal pem plain \
    plaintext raw string text txt value";
const PUBLIC: &str = "account addr address algorithm annotation arn audience bucket class cluster \
    database db dbname dir directory domain driver email enabled endpoint engine env environment \
    expiration expiry field file filename format from header host hostname id image issuer kind \
    label length level lifetime location login method mode mount name names namespace namespaces \
    org organization path pattern policy port prefix project protocol provider ref refs regex region \
    repo repository role schema scope selector server size source sslmode stdin store suffix tag \
    timeout timezone ttl type tz uri url user username version zone";

pub fn is_among(words: &str, word: &str) -> bool {
    words.split_ascii_whitespace().any(|known| known == word)
}

pub fn secrecy(name: &str) -> Secrecy {
    // An annotation's domain and a pointer's parents say nothing about the value.
    let own = name.rsplit('/').next().unwrap_or(name);
    let mut words = shapes::words(own);
    while words.len() > 1 && words.pop_if(|last| is_among(ENCODINGS, last)).is_some() {}
    let words: Vec<&str> = words.iter().map(String::as_str).collect();
    let Some((&last, before)) = words.split_last() else {
        return Secrecy::Unknown;
    };
    if is_among(PUBLIC, last) || words.contains(&"existing") || name.contains("checksum") {
        return Secrecy::Public;
    }
    let previous = before.last().copied().unwrap_or_default();
    let is_variable = !own.contains(|c: char| c.is_lowercase());
    match last {
        _ if is_password(last) => Secrecy::Certain,
        "key" | "keys" | "secret" | "secrets" | "pass" if is_among(OTHER_PURPOSES, previous) => {
            Secrecy::Public
        }
        _ if is_among(SHORT_PASSWORDS, last) => Secrecy::Certain,
        "key" | "keys" if before.is_empty() => Secrecy::Unknown,
        // Such as `passwordSecretKey`: the key in a Secret under which the password is.
        "key" if before.iter().any(|word| is_password(word)) => Secrecy::Possible,
        // Ingress controllers call the name of a Secret so.
        "secret" if previous == "auth" && !is_variable => Secrecy::Possible,
        "key" | "secret" if is_among(PURPOSES, previous) => Secrecy::Certain,
        "secret" if is_variable && previous != "tls" => Secrecy::Certain,
        _ if is_among(AMBIGUOUS, last) || is_among(AMBIGUOUS_AT_THE_END, last) => Secrecy::Possible,
        _ if has_qualifier(before) => Secrecy::Possible,
        _ => Secrecy::Unknown,
    }
}

fn is_password(word: &str) -> bool {
    let mut endings = PASSWORDS.split_ascii_whitespace();
    endings.any(|ending| word.ends_with(ending))
}

/// Whether the words before the last make a name such as `API_KEY_STAGING`.
fn has_qualifier(before: &[&str]) -> bool {
    let is_secret = |word: &&str| is_password(word) || is_among(AMBIGUOUS, word);
    before.iter().rev().take(2).any(is_secret)
        || matches!(before, [.., purpose, "key"] if is_among(PURPOSES, purpose))
}

/// Whether `value` is a secret, written out under `name`.
pub fn holds_secret(name: &str, value: &str) -> bool {
    KEYWORD.is_match(name) && is_secret_at(secrecy(name), name, value)
}

/// The same for an item of a list, which as in `id_token: [email, groups]` may be no secret at all.
pub fn item_holds_secret(name: &str, item: &str) -> bool {
    KEYWORD.is_match(name) && is_secret_at(secrecy(name).min(Secrecy::Possible), name, item)
}

pub fn is_secret_at(secrecy: Secrecy, name: &str, value: &str) -> bool {
    let value = shapes::without_scheme(value.trim());
    if secrecy < Secrecy::Possible || !shapes::is_literal(value) {
        return false;
    }
    if secrecy == Secrecy::Possible {
        let is_text = value.contains(char::is_whitespace) || value.contains("://");
        return !is_text && !shapes::is_ordinary(value);
    }
    // `secretKey: admin-password` picks an entry of a Secret.
    !(name.ends_with("ecretKey") && is_usual_key(value))
}

/// Whether a Secret could well have an entry of this name.
pub fn is_usual_key(name: &str) -> bool {
    let has_extension = name.rsplit_once('.').is_some_and(|(_, end)| end.len() <= 4);
    shapes::is_ordinary(name)
        && (has_extension || KEYWORD.is_match(name) || secrecy(name) == Secrecy::Public)
}

/// Much wider than [`secrecy`], for where hiding too much costs little.
pub fn is_sensitive(name: &str) -> bool {
    const WORDS: &str = "pass pwd secret token key credential auth dsn private";
    const REFERENCES: &str = "name ref path file kind type namespace";
    let lowercase = name.to_ascii_lowercase();
    let mut references = REFERENCES.split(' ');
    WORDS.split(' ').any(|word| lowercase.contains(word))
        && !references.any(|ending| lowercase.ends_with(ending))
        || secrecy(name) >= Secrecy::Possible
}
