//! Finding helm and kustomize, learning their versions, and keeping the user's set-up from them.

mod run;
mod tool;

use std::fs;
use std::io::{self, Read};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, OnceLock};

use regex::Regex;

pub use self::run::{edit, run};
pub use self::tool::{Tool, ToolKind, series_of};
use super::options::ToolPaths;
use crate::cache::{Cache, Key};
use crate::error::{Error, ErrorKind, Result};
use crate::once::OnceMap;
use crate::process::{self, Command, TempDir};
use crate::side::Side;

/// Each tool is looked for when it is first needed, and only once.
pub struct Tools {
    paths: ToolPaths,
    cache: Cache,
    found: OnceMap<(ToolKind, PathBuf), Result<Arc<Tool>>>,
    helm_home: OnceLock<Result<TempDir>>,
}

impl Tools {
    pub fn new(paths: ToolPaths, cache: Cache) -> Self {
        Self {
            paths,
            cache,
            found: OnceMap::default(),
            helm_home: OnceLock::new(),
        }
    }

    pub fn helm(&self, side: Side) -> Result<Arc<Tool>> {
        let path = for_side(side, &self.paths.helm, &self.paths.target_helm);
        self.find(ToolKind::Helm, path.unwrap_or(Path::new("helm")))
    }

    /// Falls back to kubectl's copy where no path was given and none is installed.
    pub fn kustomize(&self, side: Side) -> Result<Arc<Tool>> {
        let path = for_side(side, &self.paths.kustomize, &self.paths.target_kustomize);
        let found = self.find(ToolKind::Kustomize, path.unwrap_or(Path::new("kustomize")));
        found.or_else(|error| {
            match path.is_none() && process::find_program("kustomize").is_none() {
                true => self
                    .find(ToolKind::Kubectl, Path::new("kubectl"))
                    .or(Err(error)),
                false => Err(error),
            }
        })
    }

    /// The binary that `--kustomize-version` gives for this name.
    pub(super) fn named_kustomize(&self, name: &str) -> Option<Result<Arc<Tool>>> {
        let path = self.paths.kustomize_versions.get(name)?;
        Some(self.find(ToolKind::Kustomize, path))
    }

    /// A command that sees neither the user's helm set-up nor any cluster.
    ///
    /// It starts in `/`, and must not be moved among the branch's files: version managers such as
    /// asdf and mise choose the program by the working directory and its parents.
    pub(super) fn command(&self, program: &Path) -> Result<Command> {
        let home = self.helm_home.get_or_init(TempDir::new);
        let home = home.as_ref().map_err(Error::clone)?.path();
        let mut command = Command::new(program);
        for (name, _) in std::env::vars_os() {
            let text = name.to_string_lossy();
            let prefixes = ["HELM_", "KUBERNETES_", "ARGOCD_APP_"];
            if prefixes.iter().any(|prefix| text.starts_with(prefix)) {
                command.env_remove(name);
            }
        }
        for name in ["CONFIG_HOME", "CACHE_HOME", "DATA_HOME", "PLUGINS"] {
            command.env(format!("HELM_{name}"), home.join(name.to_lowercase()));
        }
        command
            .current_dir("/")
            // Templates can print times, and Argo CD's container has no zone or locale of its own.
            .envs([("TZ", "UTC"), ("LC_ALL", "C")])
            .env_remove("ZONEINFO")
            // Otherwise helm takes its default namespace from the current context.
            .env("KUBECONFIG", home.join("no-kubeconfig"))
            // Most of a small render is Go's collector running while the tool starts.
            .env("GOGC", "400");
        Ok(command)
    }

    fn find(&self, kind: ToolKind, given: &Path) -> Result<Arc<Tool>> {
        self.found.get_or_compute((kind, given.to_owned()), || {
            let name = kind.name();
            let path = process::find_program(given).ok_or_else(|| {
                Error::new(format!("cannot run {}: not found", given.display()))
                    .with_hint(format!("install {name}, or give its path with --{name}"))
                    .with_kind(ErrorKind::Unavailable)
            })?;
            let (version, fingerprint) = self.identify(kind, &path)?;
            log::info!("using {} ({name} {version})", path.display());
            Ok(Arc::new(Tool {
                kind,
                path,
                version,
                fingerprint,
            }))
        })
    }

    /// The version and the fingerprint. A wrapper or shim is asked on every run, since it stays
    /// the same file while the tool behind it is swapped.
    fn identify(&self, kind: ToolKind, path: &Path) -> Result<(String, String)> {
        let key = file_key(kind, path)?;
        let remembered = self.cache.get(&key);
        if let Some(version) = remembered.and_then(|bytes| String::from_utf8(bytes).ok()) {
            return Ok((version.clone(), version));
        }
        let arguments: &[&str] = match kind {
            ToolKind::Helm => &["version", "--short"],
            ToolKind::Kustomize => &["version"],
            ToolKind::Kubectl => &["version", "--client"],
        };
        let output = self.command(path)?.args(arguments).run_checked();
        let output = output.map_err(|error| error.with_kind(ErrorKind::Unavailable))?;
        let version = version_in(kind, &String::from_utf8_lossy(&output.stdout));
        if !is_the_tool_itself(path, &version) {
            let fingerprint = format!("{version} {key}");
            return Ok((version, fingerprint));
        }
        self.cache.put(&key, version.as_bytes());
        Ok((version.clone(), version))
    }
}

fn for_side<'a>(
    side: Side,
    both: &'a Option<PathBuf>,
    target: &'a Option<PathBuf>,
) -> Option<&'a Path> {
    let target = target.as_deref().filter(|_| side == Side::Target);
    target.or(both.as_deref())
}

/// Whether the file is a compiled program that holds the release number that it printed.
fn is_the_tool_itself(path: &Path, version: &str) -> bool {
    let release = version.split('+').next().unwrap_or_default();
    series_of(release).is_some() && is_program_with(path, release).unwrap_or(false)
}

/// It is read in pieces, since it can be larger than all else that a run holds.
fn is_program_with(path: &Path, text: &str) -> io::Result<bool> {
    let (mut file, mut piece) = (fs::File::open(path)?, vec![0; 2]);
    file.read_exact(&mut piece)?;
    let is_script = piece == b"#!";
    while !is_script && (&mut file).take(1 << 18).read_to_end(&mut piece)? > 0 {
        if memchr::memmem::find(&piece, text.as_bytes()).is_some() {
            return Ok(true);
        }
        piece.drain(..piece.len().saturating_sub(text.len()));
    }
    Ok(false)
}

/// Changes whenever the file does.
fn file_key(kind: ToolKind, path: &Path) -> Result<Key> {
    let real = path.canonicalize()?;
    let file = real.metadata()?;
    let times = [
        file.mtime(),
        file.mtime_nsec(),
        file.ctime(),
        file.ctime_nsec(),
    ];
    let mut key = Key::builder("tool binary");
    key.add([kind as u8])
        .add(real.as_os_str().as_encoded_bytes())
        .add_all([file.ino(), file.size()].map(u64::to_le_bytes))
        .add_all(times.map(i64::to_le_bytes));
    Ok(key.finish())
}

fn version_in(kind: ToolKind, output: &str) -> String {
    static VERSION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"v?[0-9]+\.[0-9]+[0-9A-Za-z.+-]*").expect("the pattern is fixed")
    });
    let text = match (kind, output.split_once("Kustomize")) {
        (ToolKind::Kubectl, Some((_, kustomize))) => kustomize,
        _ => output,
    };
    let version = VERSION.find(text).map(|found| found.as_str());
    version.unwrap_or(text.trim()).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_are_found_in_what_each_tool_prints() {
        let kubectl = "Client Version: v1.34.3\nKustomize Version: v5.7.1\n";
        assert_eq!(version_in(ToolKind::Kubectl, kubectl), "v5.7.1");
        let old = "{Version:kustomize/v4.5.7 GitCommit:56d82a BuildDate:2022-08-02}";
        assert_eq!(version_in(ToolKind::Kustomize, old), "v4.5.7");
        assert_eq!(version_in(ToolKind::Kustomize, "(devel)\n"), "(devel)");
        assert_eq!(version_in(ToolKind::Helm, "v4.2.0+g06\n"), "v4.2.0+g06");
    }
}
