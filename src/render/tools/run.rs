//! Running a tool, and putting its failure into words.

use std::fs;
use std::path::Path;

use crate::error::{Error, ErrorKind, Result};
use crate::process::{Command, TempDir};

/// How Kustomize before 5.8 asks for helm's version, with a flag that Helm 4 has dropped.
const HELM_4_REFUSAL: [&str; 2] = ["unknown shorthand flag: 'c' in -c", "version -c --short"];

/// Runs a tool for its output. A failure quotes the tool's complaint without the chatter around it.
pub fn run(command: &mut Command, name: &str) -> Result<Vec<u8>> {
    let mut output = command.name(name).run()?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    let stderr = String::from_utf8_lossy(&output.stderr);
    if HELM_4_REFUSAL.iter().all(|part| stderr.contains(part)) {
        return Err(Error::new(format!(
            "{name} failed: a Kustomize older than 5.8 cannot render helmCharts with Helm 4"
        ))
        .with_hint("install kustomize 5.8.1 or newer, or name a Helm 3 with --helm")
        .with_kind(ErrorKind::Unavailable));
    }
    output.stderr = complaint(&stderr).into_bytes();
    Err(output.failure(name))
}

fn complaint(stderr: &str) -> String {
    // Kustomize goes on with its usage text, or with the output and arguments of a helm that failed.
    const ENDINGS: [&str; 3] = ["Usage:", "Helm template:", ": unable to run: '"];
    const NOTES: [&str; 4] = ["# Warning", "Use --debug flag", "walk.go:", "level=INFO"];
    let starts_with_any =
        |line: &str, starts: &[&str]| starts.iter().any(|start| line.starts_with(start));
    let lines = stderr
        .lines()
        .take_while(|line| !starts_with_any(line, &ENDINGS));
    let lines = lines.filter(|line| !line.is_empty() && !starts_with_any(line, &NOTES));
    let text = lines.collect::<Vec<_>>().join("\n");
    text.trim_start_matches("Error: ").to_owned()
}

/// Runs `kustomize edit ...` on the kustomization in `directory`, which lies below `root`.
///
/// That command edits its working directory, where a version manager would find the branch's
/// choice of kustomize. So it runs on a copy of the kustomization, with no other file around it.
pub fn edit(
    command: &mut Command,
    arguments: &[String],
    root: &Path,
    directory: &Path,
    file_names: &[&str],
) -> Result<()> {
    let name = format!("kustomize {}", arguments[..3].join(" "));
    let scratch = TempDir::new()?;
    let place = scratch.path().join(directory.strip_prefix(root)?);
    fs::create_dir_all(&place)?;
    // This one checks that the folders exist.
    if arguments[2] == "component" {
        copy_folders(root, scratch.path())?;
    }
    let files = file_names.iter();
    let files = files.map(|name| (directory.join(name), place.join(name)));
    let files: Vec<_> = files.filter(|(original, _)| original.is_file()).collect();
    for (original, copy) in &files {
        fs::copy(original, copy)?;
    }
    run(command.current_dir(&place).args(arguments), &name)?;
    for (original, copy) in &files {
        fs::copy(copy, original)?;
    }
    Ok(())
}

/// Copies the folders below `from`, and the symlinks to them, which never leave the tree.
fn copy_folders(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let (original, copy) = (entry.path(), to.join(entry.file_name()));
        if entry.file_type()?.is_dir() {
            copy_folders(&original, &copy)?;
        } else if original.is_dir() {
            std::os::unix::fs::symlink(fs::read_link(original)?, copy)?;
        }
    }
    Ok(())
}
