//! Finds what a chart's templates call, subcharts and their archives included.
//!
//! This reads text and runs nothing, so it also counts calls in branches that are never taken.

use std::collections::HashSet;
use std::fs;
use std::io::Read;
use std::path::Path;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::schema;
use crate::error::{Error, Result};
use crate::helm::archive::{MAX_FILE, decompress};
use crate::render::paths;
use crate::render::rendered::Traits;

/// For all of a chart's archives together, those inside others included.
const UNPACKED_LIMIT: u64 = 1024 * 1024 * 1024;
const NESTING_LIMIT: usize = 32;

/// Functions that give a random result. `keys` and `values` come in random order.
const VARYING: [&str; 20] = [
    "bcrypt",
    "encryptAES",
    "genCA",
    "genCAWithKey",
    "genPrivateKey",
    "genSelfSignedCert",
    "genSelfSignedCertWithKey",
    "genSignedCert",
    "genSignedCertWithKey",
    "htpasswd",
    "keys",
    "randAlpha",
    "randAlphaNum",
    "randAscii",
    "randBytes",
    "randInt",
    "randNumeric",
    "shuffle",
    "uuidv4",
    "values",
];

/// Inside an action: a comment, a string, its end, or a word with the `.` or `$` that makes it a
/// field or a variable. What is left open still matches, so that no text is searched twice.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?s-u)/\*.*?(?:\*/|\z)|"(?:\\.|[^"\\\n])*"?|`[^`]*`?|\}\}|[.$]?\w+"#;
    Regex::new(pattern).expect("the pattern is fixed")
});

/// `label` is what findings call the folder.
pub fn scan_folder(folder: &Path, label: &str) -> Result<Traits> {
    let mut scanner = Scanner::default();
    let mut seen = HashSet::new();
    let mut pending = vec![(folder.to_owned(), label.to_owned())];
    while let Some((path, label)) = pending.pop() {
        if path.is_file() {
            scanner.scan_file(&label, &fs::read(path)?, 0)?;
        } else if path.is_dir() && seen.insert(path.canonicalize()?) {
            let mut entries = fs::read_dir(path)?.collect::<Result<Vec<_>, _>>()?;
            entries.sort_by_key(fs::DirEntry::file_name);
            for entry in entries.iter().rev() {
                pending.push((
                    entry.path(),
                    format!("{label}/{}", entry.file_name().display()),
                ));
            }
        }
    }
    Ok(scanner.traits)
}

#[derive(Default)]
struct Scanner {
    traits: Traits,
    unpacked: u64,
}

impl Scanner {
    fn scan_file(&mut self, label: &str, content: &[u8], nesting: usize) -> Result<()> {
        if label.ends_with(".tgz") {
            return self.scan_archive(label, content, nesting);
        }
        if label.ends_with(schema::FILE_NAME)
            && let Some(problem) = schema::local_reference(content)
        {
            self.traits.unsafe_schema = Some(format!("{label} {problem}"));
        }
        self.traits.has_remote_schema |=
            label.ends_with(schema::FILE_NAME) && schema::is_remote(content);
        if !label.ends_with(".md") && !label.ends_with("/NOTES.txt") {
            self.traits.merge(scan_text(label, content));
        }
        Ok(())
    }

    /// A damaged archive is left for helm to complain about.
    fn scan_archive(&mut self, label: &str, content: &[u8], nesting: usize) -> Result<()> {
        const HEADER_SIZE: u64 = 512;
        let mut archive = tar::Archive::new(decompress(content));
        for entry in archive.entries()?.map_while(Result::ok) {
            self.unpacked = self
                .unpacked
                .saturating_add(entry.size())
                .saturating_add(HEADER_SIZE);
            if self.unpacked > UNPACKED_LIMIT || nesting > NESTING_LIMIT {
                return Err(Error::new(format!(
                    "{label} unpacks to more than 1 GB, or nests over {NESTING_LIMIT} deep"
                )));
            }
            let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
            let mut content = Vec::new();
            if entry
                .take(MAX_FILE as u64)
                .read_to_end(&mut content)
                .is_ok()
            {
                self.scan_file(
                    &paths::child(paths::parent(label), &name),
                    &content,
                    nesting + 1,
                )?;
            }
        }
        Ok(())
    }
}

pub fn scan_text(label: &str, content: &[u8]) -> Traits {
    let mut traits = Traits::default();
    let mut rest = content;
    while let Some(start) = memchr::memmem::find(rest, b"{{") {
        let action = &rest[start..];
        rest = &[];
        for token in TOKEN.find_iter(action) {
            match token.as_bytes() {
                b"}}" => {
                    rest = &action[token.end()..];
                    break;
                }
                b"lookup" => traits.lookup = Some(label.to_owned()),
                b".Capabilities" => traits.uses_capabilities = true,
                b"now" | b"ago" => (traits.may_vary, traits.reads_clock) = (true, true),
                word => traits.may_vary |= VARYING.iter().any(|name| name.as_bytes() == word),
            }
        }
    }
    traits
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::render::tests::fixture::archive;

    fn scan(text: &str) -> (bool, bool, bool) {
        let traits = scan_text("file", text.as_bytes());
        (
            traits.lookup.is_some(),
            traits.may_vary,
            traits.uses_capabilities,
        )
    }

    #[test]
    fn calls_are_found_anywhere_in_an_action() {
        assert_eq!(
            scan("{{- $s := (lookup \"v1\" \"Secret\"\n \"\" \"\") }}"),
            (true, false, false)
        );
        assert_eq!(
            scan("a: {{ \"}}\" | cat (randAlphaNum 8) }}"),
            (false, true, false)
        );
        assert_eq!(
            scan("{{ $.Capabilities.KubeVersion }}"),
            (false, false, true)
        );
    }

    #[test]
    fn text_comments_strings_and_fields_are_not_calls() {
        for text in [
            "lookup now {{ .Values.a }} uuidv4",
            "{{- /* lookup }} {{ now */ -}}",
            "{{ include \"lookup\" `now` }}",
            "{{ .Values.lookup }} {{ $now }}",
        ] {
            assert_eq!(scan(text), (false, false, false), "{text}");
        }
    }

    #[test]
    fn archives_are_searched_to_any_depth() {
        let inner = archive(&[("db/templates/secret.yaml", b"{{ lookup 1 }}{{ now }}")]);
        let outer = archive(&[("app/charts/db-1.0.0.tgz", &inner)]);
        let mut scanner = Scanner::default();
        scanner
            .scan_file("web/charts/app-1.0.0.tgz", &outer, 0)
            .unwrap();
        let traits = scanner.traits;
        let file = "web/charts/app/charts/db/templates/secret.yaml";
        assert_eq!(
            (traits.lookup.as_deref(), traits.may_vary),
            (Some(file), true)
        );
    }

    #[test]
    fn an_archive_is_searched_past_its_first_gzip_member() {
        let empty = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        let mut members = empty.finish().unwrap();
        members.extend(archive(&[("db/templates/a.yaml", b"{{ now }}")]));
        let mut scanner = Scanner::default();
        scanner.scan_file("db.tgz", &members, 0).unwrap();
        assert!(scanner.traits.reads_clock);
    }

    #[test]
    fn archives_cannot_nest_without_end() {
        let nested = (0..40).fold(Vec::new(), |inner, _| {
            archive(&[("a/charts/a.tgz", &inner)])
        });
        let error = Scanner::default()
            .scan_file("a.tgz", &nested, 0)
            .unwrap_err();
        assert!(error.message.contains("32 deep"), "{error}");
    }
}
