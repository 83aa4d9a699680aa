//! Finding helm and kustomize, learning their versions, and keeping the user's set-up from them.

use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock, OnceLock};

use regex::Regex;

use super::options::ToolPaths;
use crate::cache::{Cache, Key};
use crate::error::{Error, Result};
use crate::once::OnceMap;
use crate::process::{Command, TempDir};
use crate::side::Side;

/// A major and a minor version.
type Series = (u64, u64);

/// What each series of Argo CD bundles: itself, helm, kustomize.
const BUNDLED: [(Series, Series, Series); 7] = [
    ((2, 14), (3, 16), (5, 4)),
    ((3, 0), (3, 17), (5, 6)),
    ((3, 1), (3, 18), (5, 7)),
    ((3, 2), (3, 18), (5, 7)),
    ((3, 3), (3, 19), (5, 8)),
    ((3, 4), (3, 19), (5, 8)),
    ((3, 5), (4, 2), (5, 8)),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ToolKind {
    Helm,
    Kustomize,
    /// `kubectl kustomize`, which builds but cannot edit.
    Kubectl,
}

impl ToolKind {
    /// The renderer that it is or stands in for.
    pub fn name(self) -> &'static str {
        match self {
            Self::Helm => "helm",
            Self::Kustomize | Self::Kubectl => "kustomize",
        }
    }

    fn version_arguments(self) -> &'static [&'static str] {
        match self {
            Self::Helm => &["version", "--short"],
            Self::Kustomize => &["version"],
            Self::Kubectl => &["version", "--client"],
        }
    }
}

#[derive(Debug)]
pub struct Tool {
    pub kind: ToolKind,
    pub path: PathBuf,
    /// As the tool prints it, such as `v3.19.0+g3d8990f`.
    pub version: String,
}

impl Tool {
    /// A tool whose version has no numbers is taken to be recent.
    pub fn is_older_than(&self, series: Series) -> bool {
        series_of(&self.version).is_some_and(|own| own < series)
    }

    /// Says so if this is not the series that the given version of Argo CD bundles.
    pub fn mismatch(&self, argocd_version: &str) -> Option<String> {
        let argocd = series_of(argocd_version)?;
        let (_, helm, kustomize) = BUNDLED.into_iter().find(|row| row.0 == argocd)?;
        let bundled @ (major, minor) = match self.kind {
            ToolKind::Helm => helm,
            ToolKind::Kustomize | ToolKind::Kubectl => kustomize,
        };
        let name = self.kind.name();
        let version = self.version.split('+').next().unwrap_or_default();
        (series_of(version) != Some(bundled)).then(|| {
            format!(
                "{name} is {version} here, but Argo CD {argocd_version} bundles {name} \
                 {major}.{minor}, whose output can differ; name that one with --{name}"
            )
        })
    }
}

pub fn series_of(version: &str) -> Option<Series> {
    let mut numbers = version.trim_start_matches('v').split(['.', '-', '+']);
    Some((numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
}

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
        found.or_else(
            |error| match path.is_none() && which::which("kustomize").is_err() {
                true => self
                    .find(ToolKind::Kubectl, Path::new("kubectl"))
                    .or(Err(error)),
                false => Err(error),
            },
        )
    }

    /// The binary that `--kustomize-version` gives for this name.
    pub(super) fn named_kustomize(&self, name: &str) -> Option<Result<Arc<Tool>>> {
        let path = self.paths.kustomize_versions.get(name)?;
        Some(self.find(ToolKind::Kustomize, path))
    }

    /// A command that sees neither the user's helm set-up nor any cluster.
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
            // Otherwise helm takes its default namespace from the current context.
            .env("KUBECONFIG", home.join("no-kubeconfig"))
            // Most of a small render is Go's collector running while the tool starts.
            .env("GOGC", "400");
        Ok(command)
    }

    fn find(&self, kind: ToolKind, given: &Path) -> Result<Arc<Tool>> {
        self.found.get_or_compute((kind, given.to_owned()), || {
            let name = kind.name();
            let path = which::which(given).map_err(|_| {
                Error::new(format!("cannot run {}: not found", given.display()))
                    .with_hint(format!("install {name}, or give its path with --{name}"))
            })?;
            let path = std::path::absolute(path)?;
            let version = self.version(kind, &path)?;
            log::info!("using {} ({name} {version})", path.display());
            Ok(Arc::new(Tool {
                kind,
                path,
                version,
            }))
        })
    }

    fn version(&self, kind: ToolKind, path: &Path) -> Result<String> {
        let key = identity(kind, path);
        let remembered = key.and_then(|key| self.cache.get(&key));
        if let Some(version) = remembered.and_then(|bytes| String::from_utf8(bytes).ok()) {
            return Ok(version);
        }
        let output = self
            .command(path)?
            .args(kind.version_arguments())
            // A version manager chooses by folder, and renders run under this one.
            .current_dir(std::env::temp_dir())
            .run_checked()?;
        let version = version_in(kind, &String::from_utf8_lossy(&output.stdout));
        if let Some(key) = key {
            self.cache.put(&key, version.as_bytes());
        }
        Ok(version)
    }
}

/// Runs a tool for its output. A failure quotes the tool's complaint without the chatter around it.
pub fn run(command: &mut Command, name: &str) -> Result<Vec<u8>> {
    let mut output = command.name(name).run()?;
    if output.status.success() {
        return Ok(output.stdout);
    }
    output.stderr = complaint(&String::from_utf8_lossy(&output.stderr)).into_bytes();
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

fn for_side<'a>(
    side: Side,
    both: &'a Option<PathBuf>,
    target: &'a Option<PathBuf>,
) -> Option<&'a Path> {
    let target = target.as_deref().filter(|_| side == Side::Target);
    target.or(both.as_deref())
}

/// Changes whenever the binary does. A version manager's shim has none: it stays the same file
/// while the tool behind it is swapped.
fn identity(kind: ToolKind, path: &Path) -> Option<Key> {
    let real = path.canonicalize().ok()?;
    let is_shim = path.parent()?.ends_with("shims")
        || ["aqua-proxy", "mise", "snap"]
            .iter()
            .any(|name| real.ends_with(name));
    let file = real.metadata().ok().filter(|_| !is_shim)?;
    let times = [
        file.mtime(),
        file.mtime_nsec(),
        file.ctime(),
        file.ctime_nsec(),
    ];
    let mut key = Key::builder("tool-version");
    key.add([kind as u8])
        .add(real.as_os_str().as_encoded_bytes())
        .add_all([file.ino(), file.size()].map(u64::to_le_bytes))
        .add_all(times.map(i64::to_le_bytes));
    Some(key.finish())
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

    #[test]
    fn only_another_series_than_the_bundled_one_is_a_mismatch() {
        let helm = Tool {
            kind: ToolKind::Helm,
            path: PathBuf::new(),
            version: "v3.19.0+g3d".to_owned(),
        };
        assert_eq!(helm.mismatch("v3.4.2"), None);
        assert_eq!(helm.mismatch("v9.0.0"), None);
        assert!(
            helm.mismatch("v3.5.1")
                .unwrap()
                .contains("bundles helm 4.2")
        );
        assert!(
            helm.mismatch("v3.2.0")
                .unwrap()
                .contains("bundles helm 3.18")
        );
    }
}
