//! Unpacking tar archives that may be hostile.

use std::cell::Cell;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::symlink;
use std::path::{Component, Path, PathBuf};

use flate2::read::MultiGzDecoder;
use tar::{Archive, EntryType};

use super::failure;
use crate::error::{Context, Error, Result};
use crate::git::Snapshot;
use crate::process::TempDir;

/// Argo CD's own default.
const MAX_UNPACKED_BYTES: u64 = 1_000_000_000;
const MAX_ENTRIES: usize = 200_000;
/// The tar reader holds a long name in memory, so this bounds what lies between two files.
const MAX_HEADER_BYTES: u64 = 1024 * 1024;
pub const GZIP_MAGIC: &[u8] = &[0x1f, 0x8b];

/// Which folder of an archive becomes the root.
#[derive(Clone, Copy, Debug)]
pub enum Root<'a> {
    Top,
    /// A chart is packed inside one folder.
    OnlyFolder,
    /// Argo CD takes that folder to have the chart's name.
    Named(&'a str),
}

/// Unpacks a tar archive, gzipped or not. As in Argo CD, modes, hard links and devices are dropped.
pub fn unpack(bytes: &[u8], root: Root) -> Result<Snapshot> {
    check(bytes)?;
    let folder = TempDir::new().map_err(failure::here)?;
    let written = write_entries(bytes, folder.path()).map_err(failure::here);
    written.context("cannot unpack the archive")?;
    let root = match root {
        Root::Top => folder.path().to_owned(),
        Root::OnlyFolder => only_folder(folder.path())?,
        Root::Named(name) => named_folder(folder.path(), name)?,
    };
    Snapshot::from_temporary(folder, &root).map_err(failure::here)
}

/// Reads the archive through without writing, and refuses one that is damaged, escapes or is huge.
pub fn check(bytes: &[u8]) -> Result<()> {
    let allowance = Cell::new(MAX_HEADER_BYTES);
    let mut archive = Archive::new(Rationed {
        inner: decompressed(bytes),
        allowance: &allowance,
    });
    let mut total: u64 = 0;
    for (count, entry) in archive.entries().map_err(damaged)?.enumerate() {
        let entry = entry.map_err(damaged)?;
        total = total.saturating_add(entry.size());
        if total > MAX_UNPACKED_BYTES {
            return Err(too_large("1 GB"));
        }
        if count >= MAX_ENTRIES {
            return Err(too_large("200,000 entries"));
        }
        allowance.set(entry.size() + MAX_HEADER_BYTES);
        let path = inside_root(&entry.path().map_err(damaged)?)?;
        if entry.header().entry_type() == EntryType::Symlink {
            let target = entry.link_name().map_err(damaged)?.unwrap_or_default();
            check_link(&path, &target)?;
        }
    }
    Ok(())
}

fn decompressed(bytes: &[u8]) -> Box<dyn Read + '_> {
    if bytes.starts_with(GZIP_MAGIC) {
        Box::new(MultiGzDecoder::new(bytes))
    } else {
        Box::new(bytes)
    }
}

/// Fails once more has been read than its owner allowed.
struct Rationed<'a, R> {
    inner: R,
    allowance: &'a Cell<u64>,
}

impl<R: Read> Read for Rationed<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        let left = self.allowance.get().checked_sub(count as u64);
        self.allowance
            .set(left.ok_or_else(|| io::Error::other("a header is too long"))?);
        Ok(count)
    }
}

/// The tar reader's own words can quote the bytes, which may be a page that echoes a credential.
fn damaged(_: io::Error) -> Error {
    failure::unusable("what the server sent is not a whole tar archive")
        .with_hint("check that the address leads to the archive itself, not to a login page")
}

fn too_large(limit: &str) -> Error {
    failure::past_limit(Error::new(format!(
        "the archive unpacks to more than the limit of {limit}"
    )))
}

/// Resolves `.` and `..` by name. A leading `/` means the root, as it does to Argo CD.
fn inside_root(path: &Path) -> Result<PathBuf> {
    let mut inside = PathBuf::new();
    for component in path.components() {
        match component {
            Component::Normal(name) => inside.push(name),
            Component::ParentDir if !inside.pop() => {
                return Err(Error::new(format!(
                    "the archive entry {path:?} points outside the archive"
                )));
            }
            _ => {}
        }
    }
    Ok(inside)
}

fn check_link(path: &Path, target: &Path) -> Result<()> {
    let destination = path.parent().unwrap_or(path).join(target);
    if target.is_absolute() || inside_root(&destination).is_err() {
        return Err(Error::new(format!(
            "the archive's symlink {path:?} points outside the archive"
        )));
    }
    Ok(())
}

/// Links are made last, when every folder exists, so that nothing is ever written through one.
fn write_entries(bytes: &[u8], root: &Path) -> Result<()> {
    let mut links = Vec::new();
    for entry in Archive::new(decompressed(bytes)).entries()? {
        let mut entry = entry?;
        let path = root.join(inside_root(&entry.path()?)?);
        let parent = path.parent().unwrap_or(root);
        match entry.header().entry_type() {
            EntryType::Directory => fs::create_dir_all(&path)?,
            EntryType::Regular => {
                fs::create_dir_all(parent)?;
                io::copy(&mut entry, &mut File::create(&path)?)?;
            }
            EntryType::Symlink => {
                fs::create_dir_all(parent)?;
                links.push((entry.link_name()?.unwrap_or_default().into_owned(), path));
            }
            _ => {}
        }
    }
    for (target, path) in links {
        symlink(target, path)?;
    }
    Ok(())
}

fn named_folder(root: &Path, name: &str) -> Result<PathBuf> {
    let folder = only_folder(root)?;
    match folder.file_name().unwrap_or_default() {
        found if found == name => Ok(folder),
        found => Err(Error::new(format!(
            "Argo CD looks for the folder {name:?} in the chart's archive, which holds {found:?}"
        ))
        .with_hint("publish the chart under the name in its Chart.yaml")),
    }
}

fn only_folder(root: &Path) -> Result<PathBuf> {
    let mut folders = Vec::new();
    for entry in fs::read_dir(root)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            folders.push(entry.path());
        }
    }
    match <[PathBuf; 1]>::try_from(folders) {
        Ok([folder]) => Ok(folder),
        Err(folders) => Err(Error::new(format!(
            "a chart archive holds one folder, but this one holds {}",
            folders.len()
        ))),
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;
    use crate::fetch::testing::{archive, header};

    fn failure(bytes: &[u8]) -> String {
        unpack(bytes, Root::Top).err().unwrap().message
    }

    #[test]
    fn a_chart_is_rooted_at_its_folder() {
        let bytes = archive(&[
            ("web/Chart.yaml", "name: web"),
            ("./web/link", "->Chart.yaml"),
        ]);
        let unpacked = unpack(&bytes, Root::OnlyFolder).unwrap();
        assert_eq!(unpacked.read("link").unwrap(), b"name: web");
        assert!(unpack(&bytes, Root::Named("web")).is_ok());
        assert!(unpack(&bytes, Root::Named("site")).is_err());

        let two = archive(&[("a/file", ""), ("b/file", "")]);
        assert!(unpack(&two, Root::OnlyFolder).is_err());
    }

    #[test]
    fn a_large_file_is_read_from_disk() {
        let text = "0".repeat(9 << 20);
        let mut bytes = header(EntryType::Regular, "large", "", text.len() as u64)
            .as_bytes()
            .to_vec();
        bytes.extend(text.as_bytes());
        let unpacked = unpack(&bytes, Root::Top).unwrap();
        assert!(unpacked.read("large").unwrap() == text.as_bytes());

        let folder = tempfile::tempdir().unwrap();
        unpacked.export([""], folder.path()).unwrap();
        assert!(fs::read_to_string(folder.path().join("large")).unwrap() == text);
    }

    #[test]
    fn entries_cannot_leave_the_root() {
        for entry in [
            ("../file", "text"),
            ("a/../../file", "text"),
            ("link", "->../file"),
            ("a/link", "->../../file"),
            ("link", "->/file"),
        ] {
            let message = failure(&archive(&[entry]));
            assert!(
                message.contains("outside the archive"),
                "{entry:?}: {message}"
            );
        }
    }

    #[test]
    fn nothing_is_written_through_a_link() {
        let outer = tempfile::tempdir().unwrap();
        let root = outer.path().join("root");
        // Each link stays inside by name; together they lead one level up.
        let bytes = archive(&[("here", "->."), ("up", "->here/.."), ("up/file", "text")]);
        assert!(write_entries(&bytes, &root).is_err());
        assert!(!outer.path().join("file").exists());
    }

    #[test]
    fn a_huge_archive_is_refused_by_its_headers() {
        let huge = header(EntryType::Regular, "zeros", "", MAX_UNPACKED_BYTES + 1);
        assert!(failure(huge.as_bytes()).contains("1 GB"));
    }

    #[test]
    fn a_huge_name_is_not_held_in_memory() {
        let size = 2 * MAX_HEADER_BYTES;
        let mut bytes = header(EntryType::GNULongName, "name", "", size)
            .as_bytes()
            .to_vec();
        bytes.write_all(&vec![b'a'; size as usize]).unwrap();
        bytes.extend(header(EntryType::Regular, "file", "", 0).as_bytes());
        assert!(failure(&bytes).contains("not a whole tar archive"));
    }

    #[test]
    fn a_truncated_archive_or_a_web_page_is_refused() {
        let whole = archive(&[("web/values.yaml", &"text ".repeat(1000))]);
        assert!(failure(&whole[..whole.len() / 2]).contains("not a whole tar archive"));
        assert!(failure(b"<html>Sign in</html>").contains("not a whole tar archive"));
    }
}
