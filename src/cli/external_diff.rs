//! `KUBECTL_EXTERNAL_DIFF`: as with `kubectl diff`, the program is run once on two folders that
//! hold one file per resource. The manifests are the report's, so they are masked.

use std::collections::HashSet;
use std::os::unix::process::ExitStatusExt;
use std::path::Path;
use std::process::Command;
use std::{env, fs};

use serde_json::Value;
use signal_hook::consts::SIGPIPE;

use crate::error::{Context, Error, Result};
use crate::manifest::yaml;
use crate::mask::Masked;
use crate::output::{self, Options};
use crate::process::{self, TempDir};
use crate::report::{AppReport, Change, Report};

const VARIABLE: &str = "KUBECTL_EXTERNAL_DIFF";
/// File systems allow 255 bytes, and a repeated name needs room for its number.
const LONGEST_NAME: usize = 240;

pub fn configured() -> Option<String> {
    env::var(VARIABLE)
        .ok()
        .filter(|command| !command.trim().is_empty())
}

/// Prints the findings, lets `command` show the differences, and ends with the plan.
pub fn run(command: &str, report: &Masked<Report>, options: &Options) -> Result<()> {
    let frame = output::frame(report, options);
    output::print(&frame.opening)?;
    let files = files(report);
    if !files.is_empty() {
        let folder = TempDir::new()?;
        let sides = if !report.mode.is_live() {
            ["BASE", "TARGET"]
        } else {
            ["LIVE", "MERGED"]
        };
        let [old, new] = sides.map(|side| folder.path().join(side));
        write_side(&old, files.iter().map(|file| (&file.name, &file.old)))?;
        write_side(&new, files.iter().map(|file| (&file.name, &file.new)))?;
        compare(command, &old, &new).map_err(|error| {
            let hint = format!("mend or unset {VARIABLE}, or pass -o fields");
            error
                .context(format!("{VARIABLE} ({command}) failed"))
                .with_hint(hint)
        })?;
        output::print("\n")?;
    }
    output::print(&frame.closing)
}

/// An absent side is an empty file, as with kubectl.
struct File {
    name: String,
    old: String,
    new: String,
}

fn files(report: &Report) -> Vec<File> {
    let text = |side: Option<&Value>| side.map(yaml::to_string).unwrap_or_default();
    let mut taken = HashSet::new();
    let mut files = Vec::new();
    for app in &report.applications {
        let qualifier = report.qualifier(app).unwrap_or_default().replace(", ", ".");
        if !app.spec_changes.is_empty() {
            files.push(File {
                name: file_name(&[&app.id.name, &qualifier, "spec"], &mut taken),
                old: spec_fields(app, |change| &change.old),
                new: spec_fields(app, |change| &change.new),
            });
        }
        for resource in &app.resources {
            let id = [
                &app.id.name,
                &qualifier,
                &resource.group,
                &resource.version,
                &resource.kind,
                &resource.namespace,
                &resource.name,
            ];
            files.push(File {
                name: file_name(&id.map(String::as_str), &mut taken),
                old: text(resource.old.as_deref()),
                new: text(resource.new.as_deref()),
            });
        }
    }
    files
}

/// The report holds only the changed fields of an app's own spec.
fn spec_fields(app: &AppReport, side: fn(&Change) -> &Option<Value>) -> String {
    let fields = app
        .spec_changes
        .iter()
        .filter_map(|change| Some((change.path.clone(), side(change).clone()?)));
    yaml::to_string(&Value::Object(fields.collect()))
}

/// Names come from the branch, so nothing in them may lead to another folder or another's file.
fn file_name(steps: &[&str], taken: &mut HashSet<String>) -> String {
    let is_safe = |character: char| character.is_ascii_alphanumeric() || "-_.".contains(character);
    let steps: Vec<&str> = steps
        .iter()
        .copied()
        .filter(|step| !step.is_empty())
        .collect();
    let mut stem = steps
        .join(".")
        .replace(|character| !is_safe(character), "_");
    stem.truncate(LONGEST_NAME);
    let mut name = format!("{stem}.yaml");
    let mut number = 1;
    // Some file systems ignore case.
    while !taken.insert(name.to_lowercase()) {
        number += 1;
        name = format!("{stem}.{number}.yaml");
    }
    name
}

fn write_side<'a>(
    folder: &Path,
    files: impl Iterator<Item = (&'a String, &'a String)>,
) -> Result<()> {
    let failed = || format!("cannot write manifests to {}", folder.display());
    fs::create_dir(folder).with_context(failed)?;
    for (name, text) in files {
        fs::write(folder.join(name), output::sanitize(text).as_bytes()).with_context(failed)?;
    }
    Ok(())
}

fn compare(command: &str, old: &Path, new: &Path) -> Result<()> {
    let words = shell_words::split(command)?;
    let (program, arguments) = words
        .split_first()
        .ok_or_else(|| Error::new("it names no program"))?;
    let status =
        process::run_attached(Command::new(program).args(arguments).args([old, new]), None)?;
    let reader_left = status.signal() == Some(SIGPIPE);
    // As for diff(1), 1 only means that the files differ.
    if matches!(status.code(), Some(0 | 1)) || reader_left {
        Ok(())
    } else {
        Err(Error::new(status.to_string()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn file_names_stay_in_their_folder_and_apart() {
        let mut taken = HashSet::new();
        assert_eq!(
            file_name(&["web", "", "../a:b"], &mut taken),
            "web..._a_b.yaml"
        );
        assert_eq!(
            file_name(&["web", "../A/b"], &mut taken),
            "web..._A_b.2.yaml"
        );
        assert!(file_name(&[&"é".repeat(300)], &mut taken).len() < 255);
    }
}
