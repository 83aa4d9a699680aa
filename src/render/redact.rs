//! Keeps secret values out of a tool's complaints, which quote whatever they stumble on.
//!
//! A failed render yields no Secrets to learn the values from, and the file at fault often does
//! not parse. So this goes through the inputs line by line, and errs on the side of hiding.

use std::collections::BTreeSet;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::reads::Reads;
use crate::diff;
use crate::error::Error;
use crate::git::Snapshot;

const MASK: &str = "(hidden)";
/// Shorter values are mostly words such as `true`, whose loss would garble the message.
const SHORTEST: usize = 6;
const SENSITIVE_WORDS: [&str; 9] = [
    "pass",
    "pwd",
    "secret",
    "token",
    "key",
    "credential",
    "auth",
    "dsn",
    "private",
];
/// Names that hold a sensitive word but say where a secret is, not what it is.
const HARMLESS_ENDINGS: [&str; 7] = ["name", "ref", "path", "file", "kind", "type", "namespace"];

/// Whether a value with this name may be a secret.
pub fn is_sensitive(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    SENSITIVE_WORDS.iter().any(|word| name.contains(word))
        && !HARMLESS_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

#[derive(Default)]
pub struct Secrets {
    values: BTreeSet<String>,
    /// What is in a file's path is no secret, and the message needs it.
    paths: Vec<String>,
}

impl Secrets {
    pub fn find_in_files(&mut self, snapshot: &Snapshot, reads: &Reads) {
        for (path, _) in reads.files(snapshot).unwrap_or_default() {
            if let Ok(content) = snapshot.read(&path) {
                self.find_in(&path, &content);
            }
        }
    }

    pub fn keep_readable(&mut self, path: &str) {
        self.paths.push(path.to_owned());
    }

    /// Takes values with a sensitive name, and all below such a name or in a Secret's data.
    pub fn find_in(&mut self, file: &str, content: &[u8]) {
        self.keep_readable(file);
        let text = String::from_utf8_lossy(content);
        let holds_secrets = text.contains("Secret") || text.contains("secretGenerator");
        let mut block_indent = None;
        for line in text.lines().filter(|line| !line.trim().is_empty()) {
            let entry = line.trim_start_matches([' ', '\t', '-']);
            let indent = line.len() - entry.len();
            block_indent = block_indent.filter(|block| indent > *block);
            let (name, value) = entry.split_once([':', '=']).unwrap_or(("", entry));
            let name = name.trim_matches(['"', '\'']);
            let is_data =
                holds_secrets && matches!(name, "data" | "stringData" | "literals" | "value");
            let opens = is_data || (is_sensitive(name) && name != "secretGenerator");
            if opens || block_indent.is_some() || file.ends_with(".env") {
                self.add_pieces(value);
            } else if value.contains(['{', '[']) {
                self.find_in_flow(value, holds_secrets);
            }
            if opens {
                block_indent.get_or_insert(indent);
            }
        }
    }

    /// The same for one line of flow style or JSON.
    fn find_in_flow(&mut self, line: &str, holds_secrets: bool) {
        let starts = ["data", "Data", "literals"]
            .iter()
            .filter_map(|name| line.find(name));
        if let Some((_, data)) = starts
            .min()
            .filter(|_| holds_secrets)
            .map(|at| line.split_at(at))
        {
            self.add_pieces(data.split_once(':').map_or("", |(_, data)| data));
        }
        for pair in line.split([',', '{', '}', '[', ']']) {
            if let Some((name, value)) = pair.split_once([':', '=']) {
                self.add_if_sensitive(name.trim_matches([' ', '"', '\'']), value);
            }
        }
    }

    /// Takes every line of a file that is secret as a whole.
    pub fn add_lines(&mut self, content: &[u8]) {
        for line in String::from_utf8_lossy(content).lines() {
            self.add(line.split_once('=').map_or(line, |(_, value)| value));
        }
        self.values.insert(STANDARD.encode(content));
    }

    pub fn add_if_sensitive(&mut self, name: &str, value: &str) {
        if is_sensitive(name) {
            self.add(value);
        }
    }

    fn add_pieces(&mut self, value: &str) {
        self.add(value);
        for piece in value.split([',', '{', '}', '[', ']']) {
            self.add(
                piece
                    .split_once([':', '='])
                    .map_or(piece, |(_, value)| value),
            );
        }
    }

    fn add(&mut self, value: &str) {
        let value = value.split(" #").next().unwrap_or_default();
        let value = value.trim().trim_matches(['"', '\'']);
        if value.len() < SHORTEST || value.contains("{{") {
            return;
        }
        let decoded = STANDARD.decode(value).ok();
        let decoded = decoded.and_then(|bytes| String::from_utf8(bytes).ok());
        self.values.extend(decoded);
        self.values
            .extend([STANDARD.encode(value), value.to_owned()]);
    }

    pub fn hide(self, mut error: Error) -> Error {
        // A tool may print whole manifests, in which no input spells a Secret's values.
        error.message = diff::scrub(&error.message, [], &diff::Options::default());
        let mut values: Vec<_> = self
            .values
            .iter()
            .filter(|value| value.len() >= SHORTEST)
            .collect();
        // A longer value may hold a shorter one, and would no longer be found after it.
        values.sort_by_key(|value| std::cmp::Reverse(value.len()));
        for value in values {
            let is_public = || self.paths.iter().any(|path| path.contains(value.as_str()));
            // Go's YAML parser quotes only the start of a long value.
            let start = format!("{}...", value.get(..7).unwrap_or(value));
            for quoted in [value, &start] {
                if error.message.contains(quoted.as_str()) && !is_public() {
                    error.message = error.message.replace(quoted.as_str(), MASK);
                }
            }
        }
        error
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hide(file: &str, content: &str, message: &str) -> String {
        let mut secrets = Secrets::default();
        secrets.find_in(file, content.as_bytes());
        secrets.hide(Error::new(message)).message
    }

    #[test]
    fn secrets_are_found_in_every_style_and_hidden_in_either_encoding() {
        for (file, content) in [
            (
                "a.yaml",
                "kind: Secret\nstringData:\n  any: 'hunter22' # note\n",
            ),
            ("a.yaml", "kind: Secret\ndata: {any: aHVudGVyMjI=, broken"),
            (
                "a.json",
                r#"{"kind": "Secret", "stringData": {"any": "hunter22"}}"#,
            ),
            (
                "a.yaml",
                "secretGenerator:\n- name: a\n  literals:\n  - any=hunter22\n",
            ),
            (
                "a.yaml",
                "secretGenerator:\n- {name: a, literals: [hunter22]}\n",
            ),
            ("values.yaml", "db:\n  password: |\n    hunter22\n"),
            ("values.yaml", "db: {host: a, apiToken: hunter22}\n"),
            ("prod.env", "ANY=hunter22\n"),
        ] {
            let message = hide(file, content, "hunter22, aHVudGVyMjI=, `hunter2...`");
            assert_eq!(message, "(hidden), (hidden), `(hidden)`", "{content}");
        }
    }

    #[test]
    fn a_value_that_is_part_of_a_path_stays_readable() {
        let file = "charts/postgresql/values.yaml";
        assert_eq!(hide(file, "auth:\n  username: postgres\n", file), file);
    }

    #[test]
    fn other_values_stay_readable() {
        let content =
            "kind: Secret\ndata:\n  a: b\nmetadata:\n  name: database\nsecretName: backend\n";
        assert_eq!(
            hide("a.yaml", content, "database backend"),
            "database backend"
        );
    }
}
