//! An app's Helm options as arguments of `helm template`.
//!
//! Every value is joined to its flag, so none can be read as another option. Files are copied
//! under names of our own, since helm splits paths at commas.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use super::values::{self, ValuesFile};
use crate::argocd::HelmOptions;
use crate::cache::Key;
use crate::diff::path::overlap;
use crate::error::{Error, Result};
use crate::helm::{self, Request};
use crate::manifest::yaml;
use crate::render::build_env::ClusterFacts;
use crate::render::{Task, plugin, redact};
use crate::sops;
use crate::template::Chance;

pub struct Invocation {
    pub options: Options,
    /// The values that SOPS has encrypted, which the files have stand-ins for.
    pub encrypted: sops::Encrypted,
    /// In the order in which helm applies them.
    parameters: Vec<Parameter>,
    /// Each `NAME=VALUE` that is an argument, and whether it is for `--set-string`.
    assignments: Vec<(String, bool)>,
    /// The value files, then the files that are one value each, with its name.
    files: Vec<(Option<String>, ValuesFile)>,
}

pub struct Options {
    release: String,
    namespace: String,
    kube_version: Option<String>,
    api_versions: Vec<String>,
    include_crds: bool,
    skip_tests: bool,
    pub skip_schema_validation: bool,
}

pub struct Parameter {
    pub name: String,
    pub value: String,
    force_string: bool,
}

impl Invocation {
    pub fn new(task: &Task<'_>, options: &HelmOptions) -> Result<Self> {
        let mut invocation = Self {
            options: Options::new(task, options)?,
            parameters: parameters(task, options),
            encrypted: sops::Encrypted::default(),
            assignments: Vec::new(),
            files: Vec::new(),
        };
        let values = values::value_files(task, options)?.into_iter();
        for file in values.chain(inline_values(options)) {
            invocation.files.push((None, file));
        }
        invocation.add_parameters(options);
        let by_name = options
            .file_parameters
            .iter()
            .map(|file| (&file.name, &file.path));
        for (name, path) in by_name.collect::<BTreeMap<_, _>>() {
            // Helm would take what follows as the path of another file, anywhere on this machine.
            if name.contains(['=', ',']) {
                return Err(Error::new(format!(
                    "the file parameter {name} has = or , in its name"
                ))
                .with_hint("rename it in helm.fileParameters"));
            }
            let file = values::parameter_file(task, path)?;
            invocation.files.push((Some(name.clone()), file));
        }
        invocation.open_encrypted(task);
        Ok(invocation)
    }

    fn open_encrypted(&mut self, task: &Task<'_>) {
        for (name, file) in &mut self.files {
            let given = (file.label.as_str(), &*file.content);
            if let Some(opened) =
                plugin::open_for_helm(task.located, given, name.is_some(), &mut self.encrypted)
            {
                file.content = opened;
            }
        }
        // A stand-in need not match the pattern or range that the real value does.
        self.options.skip_schema_validation |= !self.encrypted.is_empty();
    }

    /// Arguments are visible to every process, so what looks like a secret goes through a file.
    fn add_parameters(&mut self, options: &HelmOptions) {
        for parameter in &self.parameters {
            let Parameter { name, value, .. } = parameter;
            let names = self.parameters.iter().map(|other| &other.name);
            let names = names.chain(options.file_parameters.iter().map(|file| &file.name));
            let is_alone = || names.filter(|other| overlap(name, other)).count() == 1;
            if redact::is_sensitive(name) && parameter.is_plain_text() && is_alone() {
                let file = ValuesFile {
                    label: format!("the parameter {name}"),
                    content: value.as_bytes().into(),
                };
                self.files.push((Some(name.clone()), file));
            } else {
                let assignment = format!("{name}={}", escape_commas(value));
                self.assignments.push((assignment, parameter.force_string));
            }
        }
    }

    pub fn key(&self) -> Key {
        let mut key = Key::builder("helm-arguments");
        key.add_all(self.flags());
        key.add([u8::from(self.options.skip_schema_validation)]);
        for (name, file) in &self.files {
            key.add_all(name).add(&file.label).add(&file.content);
        }
        key.finish()
    }

    fn flags(&self) -> Vec<String> {
        let mut flags = self.options.flags();
        for (assignment, is_text) in &self.assignments {
            let flag = if *is_text { "--set-string" } else { "--set" };
            flags.push(format!("{flag}={assignment}"));
        }
        flags
    }

    /// The same arguments for the built-in Helm.
    pub fn request(&self, chance: Chance) -> Request<'_> {
        let (mut value_files, mut parameters) = (Vec::new(), Vec::new());
        for (assignment, is_text) in &self.assignments {
            parameters.push(match is_text {
                true => helm::Parameter::Text(assignment),
                false => helm::Parameter::Typed(assignment),
            });
        }
        for (name, file) in &self.files {
            match name {
                Some(name) => parameters.push(helm::Parameter::File(name, &file.content)),
                None => value_files.push((file.label.as_str(), &*file.content)),
            }
        }
        let options = &self.options;
        Request {
            release: &options.release,
            namespace: &options.namespace,
            kube_version: options.kube_version.as_deref(),
            api_versions: &options.api_versions,
            value_files,
            parameters,
            include_crds: options.include_crds,
            skip_tests: options.skip_tests,
            skip_schema_validation: options.skip_schema_validation,
            chance,
        }
    }

    pub fn has_files(&self) -> bool {
        !self.files.is_empty()
    }

    /// Writes the files into `folder`, and returns all arguments.
    pub fn write_files(&self, folder: &Path) -> Result<Vec<String>> {
        let mut arguments = self.flags();
        for (index, (name, file)) in self.files.iter().enumerate() {
            let path = copy_path(folder, index);
            fs::write(&path, &file.content)?;
            arguments.push(match name {
                Some(name) => format!("--set-file={name}={path}"),
                None => format!("--values={path}"),
            });
        }
        Ok(arguments)
    }

    /// Names each copy in `folder` by its original.
    pub fn rewrite_paths(&self, message: &str, folder: &Path) -> String {
        let files = self.files.iter().enumerate();
        files.fold(message.to_owned(), |message, (index, (_, file))| {
            message.replace(&copy_path(folder, index), &file.label)
        })
    }

    pub fn contents(&self) -> impl Iterator<Item = (&str, &[u8])> {
        let files = self.files.iter();
        let files = files.map(|(_, file)| (file.label.as_str(), &*file.content));
        files.chain(
            self.parameters()
                .map(|(_, value)| ("helm.parameters", value.as_bytes())),
        )
    }

    pub fn parameters(&self) -> impl Iterator<Item = (&str, &str)> {
        let parameters = self.parameters.iter();
        parameters.map(|parameter| (parameter.name.as_str(), parameter.value.as_str()))
    }
}

impl Parameter {
    /// Whether `--set-file` would give the same value as the parameter's own flag.
    fn is_plain_text(&self) -> bool {
        let value = self.value.to_ascii_lowercase();
        let is_typed = matches!(&*value, "true" | "false" | "null") || value.parse::<i64>().is_ok();
        !self.name.contains(['=', ','])
            && !value.is_empty()
            && !value.starts_with('{')
            && !value.contains('\\')
            && (self.force_string || !is_typed)
    }
}

fn copy_path(folder: &Path, index: usize) -> String {
    format!("{}/{index}.values", folder.display())
}

impl Options {
    fn new(task: &Task<'_>, options: &HelmOptions) -> Result<Self> {
        let app = task.located.app;
        let or = |own: &str, default: &str| if own.is_empty() { default } else { own }.to_owned();
        let release = or(&options.release_name, app.name());
        check_release_name(&release)?;
        let capabilities = task.job.capabilities;
        let cluster =
            ClusterFacts::new(capabilities, &options.kube_version, &options.api_versions)?;
        Ok(Self {
            release,
            namespace: or(&options.namespace, &app.spec.destination.namespace),
            kube_version: cluster.kube_version.map(str::to_owned),
            api_versions: cluster
                .api_versions
                .into_iter()
                .map(str::to_owned)
                .collect(),
            include_crds: !options.skip_crds,
            skip_tests: options.skip_tests,
            skip_schema_validation: options.skip_schema_validation,
        })
    }

    /// All but `--skip-schema-validation`, which also depends on the chart.
    fn flags(&self) -> Vec<String> {
        let mut flags = vec![format!("--name-template={}", self.release)];
        flags.extend(
            (!self.namespace.is_empty()).then(|| format!("--namespace={}", self.namespace)),
        );
        flags.extend(
            self.kube_version
                .iter()
                .map(|version| format!("--kube-version={version}")),
        );
        flags.extend(
            self.api_versions
                .iter()
                .map(|api| format!("--api-versions={api}")),
        );
        flags.extend(self.include_crds.then(|| "--include-crds".to_owned()));
        flags.extend(self.skip_tests.then(|| "--skip-tests".to_owned()));
        flags
    }
}

/// Helm evaluates the name as a template, in which it can read the environment.
pub fn check_release_name(name: &str) -> Result<()> {
    if name.contains("{{") {
        return Err(Error::new(format!("the release name {name} is a template"))
            .with_hint("give the name as plain text"));
    }
    Ok(())
}

/// Of two parameters of one kind and name, the last wins.
pub fn parameters(task: &Task<'_>, options: &HelmOptions) -> Vec<Parameter> {
    let by_name = options.parameters.iter();
    let by_name = by_name.map(|given| ((given.force_string, &given.name), &given.value));
    let parameter = |((force_string, name), value): ((bool, &String), &String)| Parameter {
        name: name.clone(),
        value: task.located.env.substitute(value),
        force_string,
    };
    by_name
        .collect::<BTreeMap<_, _>>()
        .into_iter()
        .map(parameter)
        .collect()
}

fn inline_values(options: &HelmOptions) -> Option<ValuesFile> {
    let (label, text) = match &options.values_object {
        Some(object) => ("helm.valuesObject", yaml::to_string(object)),
        None if options.values.is_empty() => return None,
        None => ("helm.values", options.values.clone()),
    };
    Some(ValuesFile {
        label: label.to_owned(),
        content: text.into_bytes().into(),
    })
}

/// Argo CD escapes commas, except in a value in braces, which is helm's syntax for a list.
fn escape_commas(value: &str) -> String {
    if value.starts_with('{') && value.ends_with('}') {
        return value.to_owned();
    }
    let pieces: Vec<_> = value
        .split("\\,")
        .map(|piece| piece.replace(',', "\\,"))
        .collect();
    pieces.join("\\,")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_bare_commas_outside_a_list_are_escaped() {
        assert_eq!(escape_commas(r"a,,b\,c\d"), r"a\,\,b\,c\d");
        assert_eq!(escape_commas("{a,b}"), "{a,b}");
        assert_eq!(escape_commas("{a,b}c"), r"{a\,b}c");
    }

    #[test]
    fn parameters_overlap_when_one_holds_the_other() {
        assert!(overlap("db.password", "db") && overlap("a", "a[0]") && overlap("a", "a"));
        assert!(!overlap("db.password", "db.passwordKey"));
    }
}
