//! Keeps secret values out of a tool's complaints, which quote whatever they stumble on.
//!
//! A failed render yields no Secrets to learn the values from, and the file at fault often does
//! not parse. So this goes through the inputs line by line, and errs on the side of hiding.

use std::collections::BTreeSet;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use data_encoding::HEXLOWER_PERMISSIVE;

use super::names::is_sensitive;
use super::scrubber::Scrubber;
use super::walk::Walk;
use super::{credentials, shapes};
use crate::error::Error;
use crate::manifest::decode_lossy;

const HIDDEN: &str = "(hidden)";
/// Shorter values are mostly words such as `true`, whose loss would garble the message.
const SHORTEST: usize = 6;
const SHORTEST_FRAGMENT: usize = 3;
/// Go's YAML parser quotes only this much of a long value.
const QUOTED_START: usize = 7;
const QUOTES: [char; 3] = ['"', '\'', '`'];

/// The values among a tool's inputs that may be secret.
#[derive(Clone, Default)]
pub struct Suspects {
    values: BTreeSet<String>,
    /// What is in a file's path is no secret, and the message needs it.
    paths: Vec<String>,
}

impl Suspects {
    pub fn keep_readable(&mut self, path: &str) {
        self.paths.push(path.to_owned());
    }

    /// Takes what the report would mask, values that look random or have a sensitive name, and
    /// all below such a name or in a Secret's data.
    pub fn find_in(&mut self, file: &str, content: &[u8]) {
        self.keep_readable(file);
        let text = decode_lossy(content);
        let mut walk = Walk::default();
        for span in walk.spans(&text) {
            let value = &text[span.range];
            let is_login = span.name == credentials::LOGIN;
            let password = value.split_once(':').filter(|_| is_login);
            self.add(password.map_or(value, |(_, password)| password));
        }
        self.add_values(walk.found.values.iter().map(|(_, value)| value.as_str()));
        self.find_in_lines(&text, file.ends_with(".env"));
    }

    fn find_in_lines(&mut self, text: &str, is_all_secret: bool) {
        let holds_secrets = text.contains("Secret") || text.contains("secretGenerator");
        let mut block_indent = None;
        for line in text.lines().filter(|line| !line.trim().is_empty()) {
            let entry = line.trim_start_matches([' ', '\t', '-']);
            let indent = line.len() - entry.len();
            block_indent = block_indent.filter(|block| indent > *block);
            let (name, value) = entry.split_once([':', '=']).unwrap_or(("", entry));
            let name = name.trim_matches(QUOTES);
            let is_data =
                holds_secrets && matches!(name, "data" | "stringData" | "literals" | "value");
            let opens = is_data || (is_sensitive(name) && name != "secretGenerator");
            if opens || block_indent.is_some() || is_all_secret {
                self.add_pieces(value);
            } else if value.contains(['{', '[']) {
                self.find_in_flow(value, holds_secrets);
            } else if looks_like_a_token(value) {
                self.add(value);
            }
            if opens {
                block_indent.get_or_insert(indent);
            }
        }
    }

    /// The same for one line of flow style or JSON.
    fn find_in_flow(&mut self, line: &str, holds_secrets: bool) {
        let starts = ["data", "Data", "literals"].map(|name| line.find(name));
        if let Some(start) = starts.into_iter().flatten().min().filter(|_| holds_secrets) {
            self.add_pieces(line[start..].split_once(':').map_or("", |(_, data)| data));
        }
        for pair in line.split([',', '{', '}', '[', ']']) {
            if let Some((name, value)) = pair.split_once([':', '=']) {
                self.add_if_sensitive(name.trim().trim_matches(QUOTES), value);
            }
        }
    }

    /// Takes every line of a file that is secret as a whole.
    pub fn add_lines(&mut self, content: &[u8]) {
        for line in decode_lossy(content).lines() {
            self.add(line.split_once('=').map_or(line, |(_, value)| value));
        }
        self.add_exactly(&STANDARD.encode(content));
    }

    pub fn add_values<'a>(&mut self, values: impl IntoIterator<Item = &'a str>) {
        for value in values {
            value.lines().for_each(|line| self.add_exactly(line.trim()));
        }
    }

    pub fn add_if_sensitive(&mut self, name: &str, value: &str) {
        if is_sensitive(name) || looks_like_a_token(value) {
            self.add(value);
            self.add_exactly(value);
        }
    }

    fn add_pieces(&mut self, value: &str) {
        self.add(value);
        for piece in value.split([',', '{', '}', '[', ']']) {
            if !value.contains("{{") {
                self.add(piece.split_once([':', '=']).map_or(piece, |(_, it)| it));
            }
        }
    }

    /// Takes a value as a file spells it.
    fn add(&mut self, value: &str) {
        let value = value.split(" #").next().unwrap_or_default();
        self.add_exactly(value.trim().trim_matches(['"', '\'']));
    }

    fn add_exactly(&mut self, value: &str) {
        if value.len() >= SHORTEST && shapes::is_literal(value) {
            let decoded = shapes::decoded(value);
            let decoded = decoded.map(|text| text.trim().to_owned());
            self.values
                .extend(decoded.filter(|text| text.len() >= SHORTEST));
            self.values.insert(value.to_owned());
        }
    }

    pub fn hide(self, mut error: Error) -> Error {
        let message = error.message.as_str();
        let mut hidden = BTreeSet::new();
        for value in &self.values {
            let start = value.get(..QUOTED_START).map(|start| format!("{start}..."));
            hidden.extend(start.filter(|start| message.contains(start)));
            let quoted = fragments(value).filter(|fragment| is_quoted(message, fragment));
            hidden.extend(quoted.chain([value.as_str()]).map(str::to_owned));
        }
        let paths = self.paths.join("\n");
        let hidden = hidden.iter().map(String::as_str);
        let scrubber = Scrubber::new(hidden.filter(|value| !paths.contains(value)));
        error.message = scrubber.message(message, HIDDEN);
        error
    }
}

/// Commits and digests are random too, and a message needs them.
fn looks_like_a_token(value: &str) -> bool {
    let mut runs = value.split(|c: char| !c.is_ascii_alphanumeric());
    let has_digest = runs.any(|run| {
        matches!(run.len(), 40 | 64) && HEXLOWER_PERMISSIVE.decode(run.as_ref()).is_ok()
    });
    shapes::is_random(value) && !has_digest && !value.trim().contains(' ')
}

/// What a parser makes of a value with characters of its syntax: an anchor, a key, a function.
fn fragments(value: &str) -> impl Iterator<Item = &str> {
    let syntax = |c: char| c.is_ascii() && !c.is_ascii_alphanumeric() && !"-_./".contains(c);
    let punctuation = |c: char| !c.is_alphanumeric();
    let pieces = value.split(syntax).chain(value.split(punctuation));
    let is_broken_up = value.contains(syntax) && !value.contains("://");
    pieces.filter(move |piece| is_broken_up && piece.len() >= SHORTEST_FRAGMENT)
}

/// An ordinary word counts only between quotes, since the tool's own
/// sentence may have it too.
fn is_quoted(message: &str, fragment: &str) -> bool {
    message.match_indices(fragment).any(|(at, _)| {
        let (before, after) = (&message[..at], &message[at + fragment.len()..]);
        !shapes::is_ordinary(fragment)
            || before.ends_with(QUOTES) && after.trim_start_matches('\\').starts_with(QUOTES)
    })
}
