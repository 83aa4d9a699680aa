//! The options of `kustomize build`, from `argocd-cm` and from the command line.
//!
//! `argocd-cm` may come from the branch, so only known options pass, and those that run programs
//! are set apart.

use crate::argocd::Settings;
use crate::error::{Error, Result};
use crate::render::KustomizeFlags;
use crate::render::tools::series_of;

#[derive(Debug, Default, PartialEq)]
pub struct BuildOptions {
    /// Those that run nothing, each joined to its value.
    pub plain: Vec<String>,
    /// Those that let plugins run, or set them up.
    pub for_plugins: Vec<String>,
    pub helm_command: Option<String>,
}

impl BuildOptions {
    /// `version` is the app's `kustomize.version`.
    pub fn new(flags: &KustomizeFlags, settings: &Settings, version: &str) -> Result<Self> {
        // Argo CD stopped reading the options of each version in 3.2.
        let argocd = settings.version.as_deref().and_then(series_of);
        let configured = match !version.is_empty() && argocd.is_some_and(|series| series < (3, 2)) {
            true => settings.config(&format!("kustomize.buildOptions.{version}")),
            false => settings.config("kustomize.buildOptions"),
        };
        let mut options = Self::parse(flags.build_options.as_deref().unwrap_or(configured))?;
        options
            .plain
            .extend(flags.enable_helm.then(|| "--enable-helm".to_owned()));
        let restrictor = flags.load_restrictor.as_ref();
        options
            .plain
            .extend(restrictor.map(|value| format!("--load-restrictor={value}")));
        Ok(options)
    }

    /// A wrapper plugin passes options of its own. These let any build succeed that it could.
    pub fn for_wrapper(mut self) -> Self {
        let widest = ["--enable-helm", "--load-restrictor=LoadRestrictionsNone"];
        self.plain.extend(widest.map(str::to_owned));
        self
    }

    fn parse(text: &str) -> Result<Self> {
        let mut options = Self::default();
        let mut words = text.split_whitespace();
        while let Some(word) = words.next() {
            let (name, joined) = word
                .split_once('=')
                .map_or((word, None), |(name, value)| (name, Some(value)));
            let mut value = || {
                joined
                    .or_else(|| words.next())
                    .ok_or_else(|| unusable(word, "needs a value"))
            };
            match name.replace('_', "-").as_str() {
                "--enable-helm" | "--enable-managedby-label" | "--stack-trace" => {
                    options.plain.push(word.to_owned());
                }
                // It adds rendered templates, Secrets included, to helm's errors, and nothing else.
                "--helm-debug" => {}
                "--load-restrictor"
                | "--reorder"
                | "--helm-kube-version"
                | "--helm-api-versions" => {
                    options.plain.push(format!("{name}={}", value()?));
                }
                "--enable-alpha-plugins"
                | "--enable-exec"
                | "--enable-star"
                | "--network"
                | "--as-current-user" => options.for_plugins.push(word.to_owned()),
                "--env" | "-e" | "--mount" | "--network-name" => {
                    options.for_plugins.push(format!("{name}={}", value()?));
                }
                "--helm-command" => options.helm_command = Some(value()?.to_owned()),
                _ => return Err(unusable(name, "is not supported")),
            }
        }
        Ok(options)
    }

    pub fn enables_helm(&self) -> bool {
        self.plain
            .iter()
            .any(|option| option.starts_with("--enable-helm"))
    }

    /// Whether kustomize keeps each kustomization to the files in and below its own folder.
    pub fn restricts_loading(&self) -> bool {
        let restrictor = self
            .plain
            .iter()
            .rfind(|option| option.contains("restrictor="));
        !self.enables_helm() && restrictor.is_none_or(|option| option.ends_with("RootOnly"))
    }
}

/// The `proposed` options, less those that run a program and that the `trusted` ones lack. Also
/// gives what was left out. Options that do not parse stay, since they fail every build.
pub fn without_new_programs(proposed: &str, trusted: &str) -> (String, Vec<String>) {
    let Ok(options) = BuildOptions::parse(proposed) else {
        return (proposed.to_owned(), Vec::new());
    };
    let programs = |it: &BuildOptions| {
        let helm = it
            .helm_command
            .iter()
            .map(|it| format!("--helm-command={it}"));
        Vec::from_iter(it.for_plugins.iter().cloned().chain(helm))
    };
    let known = programs(&BuildOptions::parse(trusted).unwrap_or_default());
    let (kept, left_out): (Vec<_>, _) = programs(&options)
        .into_iter()
        .partition(|it| known.contains(it));
    ([options.plain, kept].concat().join(" "), left_out)
}

fn unusable(option: &str, problem: &str) -> Error {
    Error::new(format!("the kustomize build option {option} {problem}"))
        .with_hint("replace the options of argocd-cm with --kustomize-build-options")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn options_that_run_programs_are_set_apart() {
        let text =
            "--enable-exec --load-restrictor\nLoadRestrictionsNone --helm-command /bin/x -e A=b";
        let expected = BuildOptions {
            plain: vec!["--load-restrictor=LoadRestrictionsNone".to_owned()],
            for_plugins: vec!["--enable-exec".to_owned(), "-e=A=b".to_owned()],
            helm_command: Some("/bin/x".to_owned()),
        };
        assert_eq!(BuildOptions::parse(text).unwrap(), expected);
    }

    #[test]
    fn anything_else_is_refused() {
        for text in ["-o /tmp/x", "--output=/tmp/x", "/etc", "--reorder"] {
            assert!(BuildOptions::parse(text).is_err(), "{text}");
        }
    }

    #[test]
    fn only_old_releases_have_options_for_each_version() {
        let config = [
            ("kustomize.buildOptions", "--enable-helm"),
            ("kustomize.buildOptions.v4", ""),
        ];
        let enables_helm = |argocd: &str| {
            let settings = Settings {
                config: config
                    .map(|(key, value)| (key.to_owned(), value.to_owned()))
                    .into(),
                version: Some(argocd.to_owned()),
                ..Settings::default()
            };
            BuildOptions::new(&KustomizeFlags::default(), &settings, "v4")
                .unwrap()
                .enables_helm()
        };
        assert!(!enables_helm("v3.1.9"));
        assert!(enables_helm("v3.2.0"));
    }
}
