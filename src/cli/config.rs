//! `.argocd-diff.yaml`: defaults for the flags that run nothing, write nothing and reveal nothing.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Component, Path};

use clap::{Arg, Command};
use serde_yaml::{Mapping, Value};

use super::args::SharedArgs;
use super::fail_on::FailOn;
use crate::error::{Context, Error, Result};
use crate::git::{Repository, Tip};
use crate::manifest::decode_text;
use crate::manifest::yaml::paste_hint;
use crate::spelling::nearest;

pub const FILE_NAME: &str = ".argocd-diff.yaml";

/// Anyone who can merge to the base branch can set these on every user's machine.
pub const ALLOWED: &[&str] = &[
    "all",
    "all-namespaces",
    "allow-incomplete",
    "api-versions",
    "application-namespaces",
    "apps",
    "argocd-namespace",
    "base",
    "color",
    "concurrency",
    "context-lines",
    "exit-code",
    "explain",
    "fail-on",
    "helm-engine",
    "helm-version",
    "ignore",
    "kube-version",
    "kustomize-build-options",
    "kustomize-enable-helm",
    "kustomize-load-restrictor",
    "live",
    "max-depth",
    "namespace",
    "no-api-versions",
    "no-cache",
    "no-cluster",
    "no-merge",
    "no-pager",
    "no-recursive",
    "only-new-findings",
    "output",
    "plugin-as",
    "project",
    "quiet",
    "repo-creds",
    "repo-url",
    "request-timeout",
    "selector",
    "show-hidden",
    "track",
];

const ENVIRONMENTS: &str = "environments";
const EXAMPLE: &str = "write one `- {name: production, context: prod-eu}` for each";

/// The ids of flags with their values, each already accepted by its flag.
type Settings = BTreeMap<String, Vec<String>>;

#[derive(Clone, Debug, Default)]
pub struct Config {
    settings: Settings,
    environments: Vec<(String, Settings)>,
}

impl Config {
    /// The file that `--config` names, or else the base's, so that a branch cannot loosen its own checks.
    pub fn find(args: &SharedArgs) -> Result<Option<Self>> {
        // Whatever is wrong with the repository is reported by the command that needs it.
        let repository = Repository::discover(args.sides.directory()).ok();
        let root = repository
            .as_ref()
            .map_or(args.sides.directory(), Repository::root);
        if let Some(path) = &args.general.config {
            let read = || Self::parse(&fs::read(path)?, root);
            return read()
                .map(Some)
                .with_context(|| format!("--config {}", path.display()));
        }
        let base = repository
            .as_ref()
            .and_then(|repository| Tip::base(repository, args.sides.base.as_deref()).ok());
        let Some(base) = base else {
            return Ok(None);
        };
        if base.snapshot.entry(FILE_NAME)?.is_none() {
            return Ok(None);
        }
        let read = || Self::parse(&base.snapshot.read(FILE_NAME)?, root);
        read()
            .map(Some)
            .with_context(|| format!("{FILE_NAME} on {}", base.label))
    }

    /// Paths in the file start at `repo_root`.
    fn parse(bytes: &[u8], repo_root: &Path) -> Result<Self> {
        let command = &mut super::parse::command();
        command.build();
        let text = decode_text(bytes)?;
        let mut document: Value = serde_yaml::from_str(&text).map_err(|error| {
            let hint = paste_hint(&text, 1).unwrap_or_else(|| "correct the file's YAML".into());
            Error::from(error).with_hint(hint)
        })?;
        document.apply_merge()?;
        let mut entries = match document {
            Value::Null => return Ok(Self::default()),
            Value::Mapping(entries) => entries,
            _ => {
                return Err(Error::new("it is not a map")
                    .with_hint("write one `flag-name: value` per line"));
            }
        };
        let listed = entries.remove(ENVIRONMENTS).unwrap_or_default();
        let config = Self {
            settings: settings(&entries, command, repo_root, &[])?,
            environments: environments(listed, command, repo_root).context(ENVIRONMENTS)?,
        };
        let own = config.environments.iter().map(|(_, settings)| settings);
        let rules = own
            .chain([&config.settings])
            .filter_map(|it| it.get("fail_on"));
        let rules = rules.flatten().flat_map(|it| it.split(','));
        let rules = Vec::<FailOn>::from_iter(rules.filter_map(|it| it.parse().ok()));
        check_known(
            rules.iter().filter_map(FailOn::environment),
            &config.environment_names(),
        )
        .context("fail-on")?;
        Ok(config)
    }

    pub fn environment_names(&self) -> Vec<String> {
        self.environments
            .iter()
            .map(|(name, _)| name.clone())
            .collect()
    }

    /// The file's settings, with the environment's own in their place.
    pub fn of_environment(&self, name: &str) -> Self {
        let own = self.environments.iter().filter(|(it, _)| it == name);
        let own = Self {
            settings: own.flat_map(|(_, it)| it.clone()).collect(),
            environments: Vec::new(),
        };
        let mut settings = self.settings.clone();
        // The environment's answer stands, also where the file gives its own under another key.
        if !own.values("context").is_empty() || own.is_on("live") {
            settings.remove("no_cluster");
        }
        if own.is_on("no_cluster") {
            settings.remove("live");
        }
        settings.extend(own.settings);
        Self { settings, ..own }
    }

    pub fn values(&self, id: &str) -> &[String] {
        self.settings.get(id).map_or(&[], Vec::as_slice)
    }

    pub fn is_on(&self, id: &str) -> bool {
        let is_true =
            |it: &String| ["true", "t", "yes", "y", "on", "1"].contains(&&*it.to_lowercase());
        self.values(id).iter().any(is_true)
    }

    /// Makes the settings the flags' defaults, so that flags and variables beat them.
    pub fn apply(self, command: Command) -> Command {
        let settings = self
            .settings
            .into_iter()
            .filter(|(_, values)| !values.is_empty());
        settings.fold(command, |command, (id, values)| {
            command.mut_arg(id, |arg| arg.default_values(values))
        })
    }
}

/// The keys in `more` are allowed beside the usual ones.
fn settings(
    entries: &Mapping,
    command: &Command,
    repo_root: &Path,
    more: &[&str],
) -> Result<Settings> {
    let setting = |(key, value)| {
        let key = scalar(key)?;
        let flag = allowed_flag(&key, command, more)?;
        let values = flag_values(flag, value, repo_root).context(&key)?;
        Ok((flag.get_id().to_string(), values))
    };
    entries.iter().map(setting).collect()
}

fn environments(
    listed: Value,
    command: &Command,
    repo_root: &Path,
) -> Result<Vec<(String, Settings)>> {
    let entries = match listed {
        Value::Null => Vec::new(),
        Value::Sequence(entries) => entries,
        _ => return Err(Error::new("it is not a list").with_hint(EXAMPLE)),
    };
    let mut environments = Vec::<(String, Settings)>::new();
    for (number, entry) in (1..).zip(entries) {
        let Value::Mapping(mut entry) = entry else {
            return Err(Error::new(format!("entry {number} is not a map")).with_hint(EXAMPLE));
        };
        let name = entry.remove("name").filter(|it| !it.is_null());
        let name = name.ok_or_else(|| {
            Error::new(format!("entry {number} has no `name`")).with_hint(EXAMPLE)
        })?;
        let name = scalar(&name).with_context(|| format!("the name of entry {number}"))?;
        let is_plain = |it: char| it.is_ascii_alphanumeric() || "-_.".contains(it);
        if !name.starts_with(|it: char| it.is_ascii_alphanumeric()) || !name.chars().all(is_plain) {
            return Err(
                Error::new(format!("`{name}` cannot be an environment's name")).with_hint(
                    "start with a letter or a digit, and go on with those, `-`, `_` or `.`",
                ),
            );
        }
        if environments.iter().any(|(known, _)| *known == name) {
            return Err(Error::new(format!("two are named `{name}`")).with_hint("rename one"));
        }
        if entry.contains_key(ENVIRONMENTS) {
            return Err(Error::new(format!("{name} has environments of its own"))
                .with_hint("list them all at the top"));
        }
        let own = Config {
            settings: settings(&entry, command, repo_root, &["context"]).context(&name)?,
            environments: Vec::new(),
        };
        if own.is_on("no_cluster") && !own.values("context").is_empty() {
            return Err(
                Error::new(format!("{name} has both `context` and `no-cluster`"))
                    .with_hint("leave out one of the two"),
            );
        }
        environments.push((name, own.settings));
    }
    Ok(environments)
}

/// Fails for the first of `names` that is no environment.
pub fn check_known<'a>(
    mut names: impl Iterator<Item = &'a String>,
    known: &[String],
) -> Result<()> {
    let Some(name) = names.find(|it| !known.contains(it)) else {
        return Ok(());
    };
    let hint = match nearest(name, known.iter().map(String::as_str)) {
        Some(near) => format!("did you mean `{near}`?"),
        None if known.is_empty() => format!(
            "list `environments` in {FILE_NAME} on the base branch, or try a file with --config"
        ),
        None => format!("the environments are {}", known.join(", ")),
    };
    Err(Error::new(format!("there is no environment `{name}`")).with_hint(hint))
}

fn allowed_flag<'a>(key: &str, command: &'a Command, more: &[&str]) -> Result<&'a Arg> {
    let name = kebab_case(key);
    match command.get_arguments().find(|arg| arg.get_long() == Some(&name)) {
        Some(flag) if ALLOWED.contains(&name.as_str()) || more.contains(&name.as_str()) => Ok(flag),
        Some(_) if name == "context" => Err(Error::new("`context` is not allowed here, only in an environment")
            .with_hint(format!("pass --context, or under `{ENVIRONMENTS}` {EXAMPLE}"))),
        Some(_) => Err(Error::new(format!(
            "`{key}` is not allowed here, since it can run a program, write a file or reveal something"
        ))
        .with_hint(format!("pass --{name} or set {} instead", super::parse::variable_name(&name)))),
        None => Err(Error::new(format!("unknown key `{key}`")).with_hint(
            match nearest(&name, ALLOWED.iter().chain(more).chain([&ENVIRONMENTS]).copied()) {
                Some(known) => format!("did you mean `{known}`?"),
                None => format!("the keys are {}", ALLOWED.join(", ")),
            },
        )),
    }
}

/// Kubernetes users write camelCase by habit, so `failOn` is `fail-on`.
fn kebab_case(key: &str) -> String {
    let mut name = String::new();
    for character in key.chars() {
        if character.is_ascii_uppercase() && !name.is_empty() {
            name.push('-');
        }
        name.push(character.to_ascii_lowercase());
    }
    name
}

fn flag_values(flag: &Arg, value: &Value, repo_root: &Path) -> Result<Vec<String>> {
    let repeatable = matches!(flag.get_action(), clap::ArgAction::Append);
    let is_list = flag.get_value_delimiter() == Some(',');
    let values = match value {
        Value::Null => Vec::new(),
        Value::Sequence(items) if repeatable || is_list => {
            items.iter().map(scalar).collect::<Result<_>>()?
        }
        single => vec![scalar(single)?],
    };
    let checked = values
        .into_iter()
        .map(|value| match flag.get_id().as_str() {
            "apps" => path_in_repo(&value, repo_root),
            _ => check(flag, &value).map(|()| value),
        });
    checked.collect()
}

fn scalar(value: &Value) -> Result<String> {
    match value {
        Value::String(text) => Ok(text.clone()),
        Value::Bool(flag) => Ok(flag.to_string()),
        Value::Number(number) if number.is_f64() => Err(Error::new(
            "YAML reads this as a number, in which 1.30 is 1.3",
        )
        .with_hint("put it in quotes")),
        Value::Number(number) => Ok(number.to_string()),
        _ => Err(Error::new("expected one value, not a list or a map")
            .with_hint("put the value in quotes if it holds a colon or brackets")),
    }
}

fn path_in_repo(path: &str, repo_root: &Path) -> Result<String> {
    let stays_inside = |part| matches!(part, Component::Normal(_) | Component::CurDir);
    if !Path::new(path).components().all(stays_inside) {
        return Err(Error::new(format!("{path} leaves the repository"))
            .with_hint("give a path from the repository's root, or pass --apps"));
    }
    Ok(repo_root.join(path).to_string_lossy().into_owned())
}

/// Tries the value on the flag's own parser, so that the error can name the file.
fn check(flag: &Arg, value: &str) -> Result<()> {
    let probe = Arg::new("value")
        .value_parser(flag.get_value_parser().clone())
        .value_delimiter(flag.get_value_delimiter());
    let parsed = Command::new("probe")
        .arg(probe)
        .try_get_matches_from(["probe", "--", value]);
    parsed.map(drop).map_err(|error| {
        let choices: Vec<_> = flag
            .get_possible_values()
            .iter()
            .map(|choice| choice.get_name().to_owned())
            .collect();
        let hint = match std::error::Error::source(&error) {
            Some(cause) => cause.to_string(),
            None if !choices.is_empty() => format!("use one of {}", choices.join(", ")),
            None => "use true or false".to_owned(),
        };
        Error::new(format!("invalid value `{value}`")).with_hint(hint)
    })
}
