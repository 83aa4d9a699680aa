//! The `ARGOCD_APP_*` variables, and their substitution into a spec's values.

use std::cell::Cell;

use super::Checkout;
use crate::argocd::{Application, Source};
use crate::error::{Error, Result};

const REVISION: &str = "ARGOCD_APP_REVISION";

#[derive(Clone)]
pub struct BuildEnv {
    variables: Vec<(String, String)>,
    used_revision: Cell<bool>,
}

impl BuildEnv {
    pub fn new(app: &Application, instance: &str, source: &Source, checkout: &Checkout) -> Self {
        let revision = checkout.revision.as_str();
        let short = |length| revision.get(..length).unwrap_or(revision);
        let variables = [
            ("NAME", instance),
            ("NAMESPACE", &app.spec.destination.namespace),
            ("PROJECT_NAME", app.project()),
            ("REVISION", revision),
            ("REVISION_SHORT", short(7)),
            ("REVISION_SHORT_8", short(8)),
            ("SOURCE_REPO_URL", &checkout.repo_url),
            ("SOURCE_PATH", &source.path),
            ("SOURCE_TARGET_REVISION", &source.target_revision),
        ];
        Self {
            variables: variables
                .map(|(name, value)| (format!("ARGOCD_APP_{name}"), value.to_owned()))
                .into(),
            used_revision: Cell::new(false),
        }
    }

    pub fn add(&mut self, name: &str, value: String) {
        self.variables.push((name.to_owned(), value));
    }

    pub fn variables(&self) -> &[(String, String)] {
        &self.variables
    }

    /// Whether any substitution so far named the revision.
    pub fn used_revision(&self) -> bool {
        self.used_revision.get()
    }

    /// Expands `$NAME` and `${NAME}`. Unknown names vanish, and `$$` is a dollar sign.
    pub fn substitute(&self, text: &str) -> String {
        let mut result = String::with_capacity(text.len());
        let mut rest = text;
        while let Some((before, after)) = rest.split_once('$') {
            result.push_str(before);
            let (name, length) = variable_name(after);
            result.push_str(match (name, length) {
                ("$", _) | (_, 0) => "$",
                _ => self.value(name),
            });
            rest = &after[length..];
        }
        result + rest
    }

    fn value(&self, name: &str) -> &str {
        let Some((_, value)) = self.variables.iter().find(|(known, _)| known == name) else {
            return "";
        };
        if name.starts_with(REVISION) {
            self.used_revision.set(true);
        }
        value
    }
}

/// The name that follows a dollar sign, and how many bytes spell it, by the rules of Go's
/// `os.Expand`: the shell's one-character names count, and an unclosed brace is dropped.
fn variable_name(text: &str) -> (&str, usize) {
    if let Some(braced) = text.strip_prefix('{') {
        return match braced.split_once('}') {
            Some((name, _)) => (name, name.len() + 2),
            None => ("", 1),
        };
    }
    let length = match text.starts_with(|c: char| c.is_ascii_digit() || "*#$@!?-".contains(c)) {
        true => 1,
        false => text
            .find(|c: char| !c.is_ascii_alphanumeric() && c != '_')
            .unwrap_or(text.len()),
    };
    (&text[..length], length)
}

/// What a tool is told about the destination cluster.
pub struct ClusterFacts<'a> {
    /// Only the numbers, such as `1.30.2`.
    pub kube_version: Option<&'a str>,
    pub api_versions: Vec<&'a str>,
}

impl<'a> ClusterFacts<'a> {
    /// An app's own `kubeVersion` and `apiVersions` replace the cluster's where they are set.
    pub fn new(
        capabilities: &'a crate::argocd::Capabilities,
        own_version: &'a str,
        own_apis: &'a [String],
    ) -> Result<Self> {
        let version = match own_version {
            "" => capabilities.kube_version.as_deref(),
            own => Some(own),
        };
        let api_versions = match own_apis {
            [] => capabilities
                .api_versions
                .iter()
                .map(String::as_str)
                .collect(),
            own => own.iter().map(String::as_str).collect(),
        };
        Ok(Self {
            kube_version: version.map(version_numbers).transpose()?,
            api_versions,
        })
    }
}

fn version_numbers(version: &str) -> Result<&str> {
    let text = version.trim();
    let text = text.strip_prefix('v').unwrap_or(text);
    let end = text.find(|c: char| !c.is_ascii_digit() && c != '.');
    let numbers = text[..end.unwrap_or(text.len())].trim_end_matches('.');
    if numbers.contains('.') && !numbers.split('.').any(str::is_empty) {
        return Ok(numbers);
    }
    Err(Error::new(format!("{version} is not a Kubernetes version"))
        .with_hint("give at least a major and a minor number, such as 1.33"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn env() -> BuildEnv {
        let variables = [("NAME", "web"), (REVISION, "abc")];
        BuildEnv {
            variables: variables.map(|(k, v)| (k.to_owned(), v.to_owned())).into(),
            used_revision: Cell::new(false),
        }
    }

    #[test]
    fn every_variable_has_argocds_value() {
        let object = serde_json::json!({
            "metadata": {"name": "web", "namespace": "team"},
            "spec": {
                "destination": {"namespace": "prod"},
                "source": {"repoURL": "https://a.test/r", "path": "./p", "targetRevision": "main"},
            },
        });
        let app = Application::parse(&crate::manifest::Resource::new(object)).unwrap();
        let checkout = Checkout {
            snapshot: crate::git::Snapshot::from_files([("a", "")]).unwrap(),
            revision: "0123456789".to_owned(),
            repo_url: "https://a.test/r.git".to_owned(),
        };
        let env = BuildEnv::new(
            &app,
            &app.instance_name("argocd"),
            &app.sources()[0],
            &checkout,
        );
        for (name, expected) in [
            ("NAME", "team_web"),
            ("NAMESPACE", "prod"),
            ("PROJECT_NAME", "default"),
            ("REVISION", "0123456789"),
            ("REVISION_SHORT", "0123456"),
            ("REVISION_SHORT_8", "01234567"),
            ("SOURCE_REPO_URL", "https://a.test/r.git"),
            ("SOURCE_PATH", "./p"),
            ("SOURCE_TARGET_REVISION", "main"),
        ] {
            assert_eq!(env.substitute(&format!("$ARGOCD_APP_{name}")), expected);
        }
    }

    #[test]
    fn substitution_follows_go() {
        for (text, expected) in [
            ("$NAME-${NAME}x", "web-webx"),
            ("$NAMEx $HOME.", " ."),
            ("$$NAME ${$}", "$NAME $"),
            ("$2a$10$x/y", "a0/y"),
            ("5$ $é $", "5$ $é $"),
            ("${} ${NAME", " NAME"),
            ("${NAME:-default}", ""),
        ] {
            assert_eq!(env().substitute(text), expected, "{text}");
        }
    }

    #[test]
    fn use_of_the_revision_is_noticed() {
        let env = env();
        env.substitute("$NAME $$ARGOCD_APP_REVISION");
        assert!(!env.used_revision());
        env.substitute("${ARGOCD_APP_REVISION}");
        assert!(env.used_revision());
    }

    #[test]
    fn kubernetes_versions_are_cut_to_their_numbers() {
        assert_eq!(version_numbers("v1.30.2-eks-1").unwrap(), "1.30.2");
        assert_eq!(version_numbers("1.29+").unwrap(), "1.29");
        assert!(version_numbers("1").is_err());
        assert!(version_numbers("latest").is_err());
    }
}
