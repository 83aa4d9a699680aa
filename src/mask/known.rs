//! The values that were masked so far, and which of them to look for everywhere else.
//!
//! A Secret also holds `true`, user names and host names. Blanking those would garble the report,
//! and the blanks would show what the value is.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::masks::MASK;
use super::names::{self, Secrecy};
use super::walk::Found;
use super::{assignments, credentials, shapes};
use crate::sops;

/// Default passwords, and other words that a report is full of.
const COMMON: &str = "administrator argocd changeit changeme cluster database default example \
    grafana kubernetes localhost mariadb mongodb password placeholder postgres postgresql \
    production rabbitmq required secret secrets staging";

#[derive(Default)]
pub struct Known {
    /// With the most that any of its names said about each.
    values: HashMap<String, Secrecy>,
    /// What resources, namespaces, images and users are called.
    public: HashSet<String>,
    pub stray_keys: HashSet<String>,
}

impl Known {
    pub fn of(found: Found) -> Self {
        let mut known = Self {
            values: HashMap::new(),
            public: found.public.into_iter().collect(),
            stray_keys: found.stray_keys.into_iter().collect(),
        };
        for (name, value) in &found.values {
            let decoded = shapes::decoded(value);
            // A password may happen to be valid base64, so its own spelling counts too.
            if !decoded.as_deref().is_some_and(shapes::is_ordinary) {
                known.add_whole(name, value);
            }
            known.add(name, decoded.as_deref().unwrap_or(value));
        }
        known
    }

    pub fn merge(&mut self, other: Self) {
        for (value, secrecy) in other.values {
            self.insert(value, secrecy);
        }
        self.public.extend(other.public);
        self.stray_keys.extend(other.stray_keys);
    }

    pub fn add_public(&mut self, name: &str) {
        if !self.public.contains(name) {
            self.public.insert(name.to_owned());
        }
    }

    /// Takes the value, and the secrets inside it, such as the password in a URL or a file.
    fn add(&mut self, name: &str, value: &str) {
        self.add_whole(name, value);
        let inside = credentials::spans(value).into_iter();
        for span in inside.chain(assignments::spans(value)) {
            self.add_whole(&span.name, &value[span.range]);
        }
        if value.trim().contains(['\n', '{']) {
            let words = value.split(|c: char| c.is_whitespace() || "\"',\\".contains(c));
            // A line that is one word is no setting of a file, and may be indented anew elsewhere.
            let lines = value.lines().map(str::trim).filter(|line| {
                line.starts_with(char::is_alphanumeric)
                    && !line.contains([' ', ':', '=', '(', ',', ';'])
            });
            for word in words.filter(|word| shapes::is_random(word)).chain(lines) {
                self.insert(word.to_owned(), Secrecy::Unknown);
            }
        }
    }

    fn add_whole(&mut self, name: &str, value: &str) {
        let value = shapes::without_scheme(value.trim().trim_matches(['"', '\'']));
        if value.contains(MASK) || sops::encrypted_ranges(value).next().is_some() {
            return;
        }
        if name == credentials::LOGIN {
            let (user, password) = value.split_once(':').unwrap_or(("", value));
            let decoded = percent_encoding::percent_decode_str(password).decode_utf8_lossy();
            self.add_whole("password", password);
            self.add_whole("password", &decoded);
            return self.add_whole(
                if shapes::is_random(user) {
                    "token"
                } else {
                    "user"
                },
                user,
            );
        }
        let secrecy = match value.split_once("://").filter(|_| !value.contains('\n')) {
            // The path of a webhook's address is its password.
            Some((_, address)) if address.split('/').skip(1).any(shapes::is_random) => {
                Secrecy::Unknown
            }
            Some(_) if !name_is_secret(name) => Secrecy::Public,
            _ => match names::secrecy(name) {
                Secrecy::Public if !is_setting(name, value) => Secrecy::Unknown,
                secrecy => secrecy,
            },
        };
        match secrecy {
            Secrecy::Public => self.add_public(value),
            _ if shapes::is_literal(value) || value.contains('\n') => {
                self.insert(value.to_owned(), secrecy);
            }
            _ => {}
        }
    }

    fn insert(&mut self, value: String, secrecy: Secrecy) {
        let recorded = self.values.entry(value).or_insert(secrecy);
        *recorded = secrecy.max(*recorded);
    }

    /// The values that are masked wherever they turn up.
    pub fn distinctive(&self) -> BTreeSet<&str> {
        let public = Vec::from_iter(self.public.iter().map(String::as_str)).join("\n");
        let is_distinctive = |value: &str, secrecy: Secrecy| {
            let is_named_secret = secrecy >= Secrecy::Possible;
            if !shapes::is_ordinary(value) {
                let is_name = !is_named_secret && self.public.contains(value);
                return !is_name && value.len() >= if is_named_secret { 4 } else { 8 };
            }
            let is_long_enough = match is_named_secret {
                true => value.len() >= 6,
                false => value.len() >= 10 && shapes::words(value).len() > 1,
            };
            is_long_enough
                && !names::is_among(COMMON, &value.to_ascii_lowercase())
                && !public.contains(value)
        };
        let values = self.values.iter();
        values
            .filter(|(value, secrecy)| is_distinctive(value, **secrecy))
            .map(|(value, _)| value.as_str())
            .collect()
    }
}

/// Whether a value is what its public name suggests: plain words, an address or a user's name.
fn is_setting(name: &str, value: &str) -> bool {
    let is_user = |word: &String| names::is_among("user username login", word);
    shapes::is_ordinary(value)
        || value.contains('.') && !value.contains(char::is_whitespace)
        || shapes::words(name).iter().any(is_user) && !shapes::is_random(value)
}

fn name_is_secret(name: &str) -> bool {
    names::secrecy(name) >= Secrecy::Possible
}
