//! Finds what a chart's templates call, subcharts and their archives included.
//!
//! This reads text and runs nothing, so it also counts calls in branches that are never taken.

use std::fs;
use std::io::Read;
use std::path::Path;
use std::sync::LazyLock;

use flate2::read::GzDecoder;
use regex::bytes::Regex;

use crate::error::Result;
use crate::render::rendered::Traits;

/// Helm refuses larger archives, and larger files in them.
const ARCHIVE_LIMIT: u64 = 100 * 1024 * 1024;
pub const FILE_LIMIT: u64 = 5 * 1024 * 1024;
/// Also ends a walk through symlinks that form a loop.
const DEPTH_LIMIT: usize = 24;

/// Functions whose result differs between runs. `keys` and `values` come in random order.
const VARYING: [&str; 22] = [
    "ago",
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
    "now",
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

/// A comment, or an action in which strings may hold braces.
static ACTION: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?s-u)\{\{-?\s*/\*.*?\*/|\{\{(?:"(?:\\.|[^"\\\n])*"|`[^`]*`|.)*?\}\}"#;
    Regex::new(pattern).expect("the pattern is fixed")
});

/// A string, or a word together with the `.` or `$` that makes it a field or a variable.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?s-u)"(?:\\.|[^"\\\n])*"|`[^`]*`|[.$]?\w+"#).expect("the pattern is fixed")
});

/// `label` is what findings call the folder.
pub fn scan_folder(folder: &Path, label: &str) -> Result<Traits> {
    scan_path(folder, label, 0)
}

fn scan_path(path: &Path, label: &str, depth: usize) -> Result<Traits> {
    let mut traits = Traits::default();
    if path.is_file() {
        traits = scan_file(label, &fs::read(path)?, depth);
    } else if path.is_dir() && depth < DEPTH_LIMIT && !links_to_ancestor(path) {
        let mut entries = fs::read_dir(path)?.collect::<Result<Vec<_>, _>>()?;
        entries.sort_by_key(fs::DirEntry::file_name);
        for entry in entries {
            let label = format!("{label}/{}", entry.file_name().display());
            traits.merge(scan_path(&entry.path(), &label, depth + 1)?);
        }
    }
    Ok(traits)
}

fn links_to_ancestor(path: &Path) -> bool {
    let real = |path: &Path| path.canonicalize().ok();
    path.is_symlink()
        && path
            .ancestors()
            .skip(1)
            .any(|ancestor| real(ancestor) == real(path))
}

fn scan_file(label: &str, content: &[u8], depth: usize) -> Traits {
    if label.ends_with(".tgz") {
        scan_archive(label, content, depth)
    } else if label.ends_with(".md") || label.ends_with("/NOTES.txt") {
        Traits::default()
    } else {
        scan_text(label, content)
    }
}

/// A damaged archive is left for helm to complain about.
fn scan_archive(label: &str, content: &[u8], depth: usize) -> Traits {
    let mut traits = Traits::default();
    let mut archive = tar::Archive::new(decompress(content));
    let Some(entries) = archive.entries().ok().filter(|_| depth < DEPTH_LIMIT) else {
        return traits;
    };
    let folder = crate::render::paths::parent(label);
    for entry in entries.map_while(Result::ok) {
        let label = format!("{folder}/{}", String::from_utf8_lossy(&entry.path_bytes()));
        let mut content = Vec::new();
        if entry.take(FILE_LIMIT).read_to_end(&mut content).is_ok() {
            traits.merge(scan_file(&label, &content, depth + 4));
        }
    }
    traits
}

pub fn decompress(archive: &[u8]) -> impl Read {
    GzDecoder::new(archive).take(ARCHIVE_LIMIT)
}

pub fn scan_text(label: &str, content: &[u8]) -> Traits {
    let mut traits = Traits::default();
    for action in ACTION.find_iter(content).map(|found| found.as_bytes()) {
        let body = action[2..].strip_prefix(b"-").unwrap_or(&action[2..]);
        if body.trim_ascii_start().starts_with(b"/*") {
            continue;
        }
        for token in TOKEN.find_iter(body).map(|found| found.as_bytes()) {
            match token {
                b"lookup" => traits.lookup = Some(label.to_owned()),
                b".Capabilities" => traits.uses_capabilities = true,
                _ => traits.may_vary |= VARYING.iter().any(|name| name.as_bytes() == token),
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
        let traits = scan_file("web/charts/app-1.0.0.tgz", &outer, 0);
        let file = "web/charts/app/charts/db/templates/secret.yaml";
        assert_eq!(
            (traits.lookup.as_deref(), traits.may_vary),
            (Some(file), true)
        );
    }
}
