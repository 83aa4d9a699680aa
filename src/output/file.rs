//! `--file FORMAT[,split[=BYTES]]:PATH`.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use clap::ValueEnum;
use tempfile::NamedTempFile;

use super::{Format, Options, markdown};
use crate::error::{Context, Error, Result};
use crate::mask::Masked;
use crate::report::Report;

/// GitHub refuses a comment of more than 65,536 characters.
const DEFAULT_PART_BYTES: usize = 60_000;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileTarget {
    format: Format,
    part_bytes: Option<usize>,
    path: PathBuf,
}

impl FromStr for FileTarget {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let Some((head, path)) = text.split_once(':').filter(|(_, path)| !path.is_empty()) else {
            return Err("expected FORMAT[,split[=BYTES]]:PATH, such as markdown:pr.md".to_owned());
        };
        let (name, part_bytes) = match head.split_once(',') {
            Some((name, option)) => (name, Some(parse_split(option)?)),
            None => (head, None),
        };
        let format = Format::from_str(name, false).map_err(|_| unknown_format(name))?;
        if part_bytes.is_some() && format != Format::Markdown {
            return Err(format!("only markdown can be split, not {name}"));
        }
        Ok(Self {
            format,
            part_bytes,
            path: path.into(),
        })
    }
}

fn unknown_format(name: &str) -> String {
    let values = Format::value_variants()
        .iter()
        .filter_map(Format::to_possible_value);
    let names: Vec<String> = values.map(|value| value.get_name().to_owned()).collect();
    format!("unknown format '{name}': choose from {}", names.join(", "))
}

fn parse_split(option: &str) -> Result<usize, String> {
    if option == "split" {
        return Ok(DEFAULT_PART_BYTES);
    }
    let Some(bytes) = option.strip_prefix("split=") else {
        return Err(format!(
            "unknown option '{option}': the only one is split[=BYTES]"
        ));
    };
    let least = markdown::MIN_PART_BYTES;
    let bytes = bytes.parse().ok().filter(|bytes| *bytes >= least);
    bytes.ok_or_else(|| format!("split needs a number of bytes, at least {least}"))
}

impl FileTarget {
    /// Replaces the file only once all of its parts are on disk.
    pub fn write(&self, report: &Masked<Report>, options: &Options) -> Result<()> {
        let options = Options {
            color: false,
            width: None,
            ..options.clone()
        };
        let parts = match self.part_bytes {
            Some(bytes) => markdown::parts(report, &options, bytes),
            None => vec![super::format(report, self.format, &options)?],
        };
        self.replace_with(&parts).map_err(|error| {
            error
                .context(format!(
                    "cannot write the report to {}",
                    self.path.display()
                ))
                .with_hint("give --file a path in a folder that exists, is writable and has space")
        })
    }

    fn replace_with(&self, parts: &[String]) -> Result<()> {
        if is_stream(&self.path) {
            let mut stream = fs::OpenOptions::new().append(true).open(&self.path)?;
            return match stream.write_all(parts.concat().as_bytes()) {
                Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
                _ => Ok(()),
            };
        }
        let mut staged = Vec::new();
        for (number, part) in (1..).zip(parts) {
            let path = self.part_path(number);
            staged.push((stage(folder_of(&path), part)?, path));
        }
        for (file, path) in staged {
            file.persist(path)
                .map_err(|failure| Error::from(failure.error))?;
        }
        if self.part_bytes.is_some() {
            self.remove_parts_after(parts.len())?;
        }
        Ok(())
    }

    /// `pr.md`, `pr.2.md`, and so on.
    fn part_path(&self, number: usize) -> PathBuf {
        match self.path.extension() {
            _ if number == 1 => self.path.clone(),
            Some(extension) => self
                .path
                .with_extension(format!("{number}.{}", extension.display())),
            None => self.path.with_added_extension(number.to_string()),
        }
    }

    fn remove_parts_after(&self, last: usize) -> Result<()> {
        for entry in fs::read_dir(folder_of(&self.path))? {
            let entry = entry?;
            let name = entry.file_name();
            let is_stale = (name.to_string_lossy().split('.'))
                .filter_map(|word| word.parse().ok())
                .any(|number| number > last && self.part_path(number).file_name() == Some(&name));
            if is_stale {
                fs::remove_file(entry.path())
                    .with_context(|| format!("cannot remove the stale part {}", name.display()))?;
            }
        }
        Ok(())
    }
}

/// A device or pipe is written to. Anything else is replaced, a symlink included: the branch
/// under review may have put one at the report's path.
fn is_stream(path: &Path) -> bool {
    let is_descriptor = ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"]
        .iter()
        .any(|prefix| path.starts_with(prefix));
    let is_special = |file: fs::Metadata| !(file.is_file() || file.is_dir() || file.is_symlink());
    is_descriptor || path.symlink_metadata().is_ok_and(is_special)
}

fn folder_of(path: &Path) -> &Path {
    let parent = path
        .parent()
        .filter(|parent| !parent.as_os_str().is_empty());
    parent.unwrap_or(Path::new("."))
}

fn stage(folder: &Path, text: &str) -> io::Result<NamedTempFile> {
    // The umask narrows these rights, as it does for any new file.
    let mut file = tempfile::Builder::new()
        .prefix(".argocd-diff-")
        .permissions(Permissions::from_mode(0o666))
        .tempfile_in(folder)
        .map_err(|error| io::Error::from(error.kind()))?;
    file.as_file_mut().write_all(text.as_bytes())?;
    Ok(file)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn target(head: &str, path: &Path) -> FileTarget {
        format!("{head}:{}", path.display()).parse().unwrap()
    }

    fn names_in(folder: &Path) -> Vec<String> {
        let entries = fs::read_dir(folder).unwrap();
        let mut names: Vec<String> = entries
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    #[test]
    fn a_path_may_hold_colons_and_commas() {
        let parsed: FileTarget = "markdown,split=5000:out/a:b,c.md".parse().unwrap();
        assert_eq!(parsed.part_bytes, Some(5000));
        assert_eq!(parsed.path, Path::new("out/a:b,c.md"));
        assert_eq!(
            target("markdown,split", Path::new("a")).part_bytes,
            Some(60_000)
        );
    }

    #[test]
    fn a_bad_target_says_what_is_expected() {
        for (text, expected) in [
            ("pr.md", "such as markdown:pr.md"),
            ("json:", "such as markdown:pr.md"),
            ("md:pr.md", "choose from fields, unified"),
            ("html,split:a", "only markdown"),
            ("markdown,cut:a", "unknown option 'cut'"),
            ("markdown,split=10:a", "at least 1000"),
            ("markdown,split=60k:a", "a number of bytes"),
        ] {
            let message = text.parse::<FileTarget>().unwrap_err();
            assert!(message.contains(expected), "{text}: {message}");
        }
    }

    #[test]
    fn stale_parts_go_and_their_neighbours_stay() {
        let folder = tempfile::tempdir().unwrap();
        for name in [
            "pr.3.md",
            "pr.12.md",
            "pr.03.md",
            "pr.notes.md",
            "pr.3.txt",
            "other.3.md",
        ] {
            fs::write(folder.path().join(name), "").unwrap();
        }
        let target = target("markdown,split", &folder.path().join("pr.md"));
        target.replace_with(&["one".into(), "two".into()]).unwrap();
        assert_eq!(
            names_in(folder.path()),
            [
                "other.3.md",
                "pr.03.md",
                "pr.2.md",
                "pr.3.txt",
                "pr.md",
                "pr.notes.md"
            ]
        );
    }

    #[test]
    fn a_failed_write_leaves_nothing_behind() {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("pr.md")).unwrap();
        let target = target("markdown,split", &folder.path().join("pr.md"));
        assert!(target.replace_with(&["one".into(), "two".into()]).is_err());
        assert_eq!(names_in(folder.path()), ["pr.md"]);
    }

    #[test]
    fn a_symlink_is_replaced_and_not_followed() {
        let folder = tempfile::tempdir().unwrap();
        let (link, other) = (folder.path().join("pr.md"), folder.path().join("other"));
        fs::write(&other, "precious").unwrap();
        std::os::unix::fs::symlink(&other, &link).unwrap();
        target("markdown", &link)
            .replace_with(&["report".into()])
            .unwrap();
        assert_eq!(fs::read_to_string(link).unwrap(), "report");
        assert_eq!(fs::read_to_string(other).unwrap(), "precious");
    }
}
