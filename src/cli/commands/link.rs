//! `link`: gives this program the names under which kubectl and argocd look for it.

use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::cli::args::LinkArgs;
use crate::cli::console;
use crate::cli::exit::Exit;
use crate::cli::parse::program_name;
use crate::error::{Context, Error, Result};
use crate::output;

pub const KUBECTL_PLUGIN: &str = "kubectl-argocd_diff";
pub const ARGOCD_PLUGIN: &str = "argocd-diff";
pub const KUBECTL_COMPLETER: &str = "kubectl_complete-argocd_diff";

/// Each name, and what it makes work.
pub const LINKS: [(&str, &str); 3] = [
    (KUBECTL_PLUGIN, "`kubectl argocd-diff`"),
    (ARGOCD_PLUGIN, "`argocd diff`"),
    (KUBECTL_COMPLETER, "tab completion in kubectl"),
];

/// What is found where a link belongs.
enum Occupant {
    Nothing,
    /// A link of ours to a copy that has since been removed.
    StaleLink,
    ThisProgram,
    AnotherProgram,
}

pub fn run(args: &LinkArgs) -> Result<Exit> {
    let program = own_path()?;
    let folder = args.dir.as_deref().or(program.parent());
    let folder = std::path::absolute(folder.unwrap_or(Path::new(".")))?;

    let mut taken = Vec::new();
    for (name, purpose) in LINKS {
        let link = folder.join(name);
        let done = match occupant(&link) {
            Occupant::AnotherProgram => {
                taken.push(link.display().to_string());
                continue;
            }
            Occupant::ThisProgram => "kept",
            Occupant::Nothing | Occupant::StaleLink => {
                create(&link, &folder, &program).map_err(|error| {
                    Error::new(format!("cannot create {}: {error}", link.display()))
                        .with_hint("choose a folder of your own that is on PATH with --dir")
                })?;
                "linked"
            }
        };
        output::print(&format!("{done:6} {} for {purpose}\n", link.display()))?;
    }
    if !is_on_path(&folder) {
        console::note(&format!(
            "add {} to PATH for these to work",
            folder.display()
        ));
    }
    if taken.is_empty() {
        return Ok(Exit::Success);
    }
    let message = format!("left another program alone: {}", taken.join(", "));
    Err(Error::new(message).with_hint("move it away, or choose another folder with --dir"))
}

/// Call it before printing JSON. After any exit code but 0, `argocd` adds `Error: exit status N`
/// to its plugin's standard output, so that is refused instead.
pub fn check_json_survives(exit: Exit) -> Result<()> {
    if exit == Exit::Success || program_name() != "argocd diff" {
        return Ok(());
    }
    let message = format!(
        "argocd would spoil the JSON: it adds a line to standard output after exit code {}",
        exit as u8
    );
    Err(Error::new(message)
        .with_hint("write the report with --file json:PATH, or run this as `kubectl argocd-diff`"))
}

fn create(link: &Path, folder: &Path, program: &Path) -> std::io::Result<()> {
    fs::create_dir_all(folder)?;
    if link.is_symlink() {
        fs::remove_file(link)?;
    }
    std::os::unix::fs::symlink(program, link)
}

/// The path by which this program was called. Unlike the file behind it, that outlasts an upgrade
/// by krew, which stores each version in a folder of its own.
pub fn own_path() -> Result<PathBuf> {
    let file = env::current_exe().context("cannot find this program's file")?;
    let called = env::args_os()
        .next()
        .and_then(|name| which::which(name).ok());
    let path = called.filter(|called| is_same_file(called, &file));
    Ok(std::path::absolute(path.unwrap_or(file))?)
}

/// True for any build of it, since Cargo installs two.
pub fn is_this_program(path: &Path) -> bool {
    let mark = env!("CARGO_PKG_DESCRIPTION").as_bytes();
    let holds_mark = |bytes: Vec<u8>| memchr::memmem::find(&bytes, mark).is_some();
    env::current_exe().is_ok_and(|file| is_same_file(path, &file))
        || (path.is_file() && fs::read(path).is_ok_and(holds_mark))
}

fn occupant(path: &Path) -> Occupant {
    let has_our_name = |target: PathBuf| {
        target.ends_with(KUBECTL_PLUGIN) || target.ends_with(env!("CARGO_PKG_NAME"))
    };
    if path.symlink_metadata().is_err() {
        Occupant::Nothing
    } else if !path.exists() && path.read_link().is_ok_and(has_our_name) {
        Occupant::StaleLink
    } else if is_this_program(path) {
        Occupant::ThisProgram
    } else {
        Occupant::AnotherProgram
    }
}

fn is_on_path(folder: &Path) -> bool {
    let search_path = env::var_os("PATH").unwrap_or_default();
    env::split_paths(&search_path).any(|entry| is_same_file(&entry, folder))
}

fn is_same_file(one: &Path, other: &Path) -> bool {
    let real = |path: &Path| path.canonicalize().ok();
    real(one).is_some_and(|one| Some(one) == real(other))
}
