//! The Helm options that an app hands to a wrapper plugin, by the names that wrappers commonly use.

use serde_json::Value;

use super::definition::Plugin;
use crate::argocd::{HelmOptions, HelmParameter};
use crate::manifest::yaml;
use crate::render::located::LocatedSource;

/// `definition` is the plugin's own, if it is known. Its commands may name value files too.
pub fn of(located: &LocatedSource<'_>, definition: Option<&Plugin>) -> HelmOptions {
    let mut options = HelmOptions {
        ignore_missing_value_files: true,
        ..HelmOptions::default()
    };
    let given = located.source.plugin.clone().unwrap_or_default();
    let mut env = located.env.clone();
    for variable in &given.env {
        let name = format!("ARGOCD_ENV_{}", variable.name);
        env.add(&name, located.env.substitute(&variable.value));
    }
    if let Some(script) = definition.map(Plugin::generate_script) {
        let words = script
            .split_whitespace()
            .map(|it| it.trim_matches(['"', '\'', ';']));
        let words = Vec::from_iter(words);
        let files = words
            .windows(2)
            .filter(|pair| matches!(pair[0], "-f" | "--values"));
        let files = files.map(|pair| env.substitute(pair[1]));
        options
            .value_files
            .extend(files.filter(|it| is_value_file(it)));
    }
    for variable in &given.env {
        add(
            &mut options,
            &variable.name,
            &located.env.substitute(&variable.value),
        );
    }
    for parameter in &given.parameters {
        let list = parameter.array.as_ref().map(shell_words::join);
        for value in parameter.string.iter().chain(&list) {
            add(&mut options, &parameter.name, value);
        }
        let is_for_helm = parameter.name.to_ascii_lowercase().contains("helm");
        for (name, value) in parameter.map.iter().flatten().filter(|_| is_for_helm) {
            set(&mut options, name, value, false);
        }
    }
    options
}

fn add(options: &mut HelmOptions, name: &str, value: &str) {
    let name = name.to_ascii_lowercase().replace(['-', '_'], "");
    let ends_with_any = |endings: &[&str]| endings.iter().any(|it| name.ends_with(it));
    let words = || shell_words::split(value).unwrap_or_default();
    if ends_with_any(&["releasename", "helmname", "helmrelease"]) {
        value.clone_into(&mut options.release_name);
    } else if name.ends_with("helmnamespace") {
        value.clone_into(&mut options.namespace);
    } else if name.contains("value") || name.ends_with("helmmerge") {
        match yaml::parse_first(value) {
            Ok(values @ Value::Object(_)) => {
                json_patch::merge(options.values_object.get_or_insert_default(), &values);
            }
            _ => {
                let words = words();
                let files = words.iter().flat_map(|word| word.split([',', ';']));
                let files = files.filter(|file| is_value_file(file)).map(str::to_owned);
                options.value_files.extend(files);
            }
        }
    } else if ends_with_any(&["args", "params", "opts", "options", "flags"]) {
        add_arguments(options, words());
    }
}

fn add_arguments(options: &mut HelmOptions, arguments: Vec<String>) {
    let mut arguments = arguments.into_iter();
    while let Some(argument) = arguments.next() {
        let joined = argument.split_once('=');
        let flag = joined.map_or(argument.as_str(), |(flag, _)| flag);
        let mut value = || {
            let joined = joined.map(|(_, value)| value.to_owned());
            joined.or_else(|| arguments.next()).unwrap_or_default()
        };
        match flag {
            "-f" | "--values" => options
                .value_files
                .extend(value().split(',').map(str::to_owned)),
            "-n" | "--namespace" => options.namespace = value(),
            "--name-template" => options.release_name = value(),
            "--kube-version" => options.kube_version = value(),
            "--skip-crds" => options.skip_crds = true,
            "--skip-tests" => options.skip_tests = true,
            "--set" | "--set-string" => {
                for (name, value) in value().split(',').filter_map(|it| it.split_once('=')) {
                    set(options, name, value, flag == "--set-string");
                }
            }
            _ => {}
        }
    }
}

fn set(options: &mut HelmOptions, name: &str, value: &str, force_string: bool) {
    options.parameters.push(HelmParameter {
        name: name.to_owned(),
        value: value.to_owned(),
        force_string,
    });
}

fn is_value_file(word: &str) -> bool {
    !word.starts_with('-')
        && [".yaml", ".yml", ".json"]
            .iter()
            .any(|it| word.ends_with(it))
}
