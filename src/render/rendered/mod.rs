//! What a render yields. It stays text until someone needs the resources.

pub mod documents;
mod output;
mod parts;

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::Value;

pub use self::output::{Output, StandIns, Traits};
use crate::cache::Key;
use crate::error::{Context, Error, Result};
use crate::manifest::{Resource, parse_resources, resources_in, yaml};
use crate::report::{Finding, FindingCode, Warning};
use crate::sops;

const OUTPUT_LIMIT: usize = 256 * 1024 * 1024;

/// The manifests of one app on one side.
#[derive(Clone, Debug, Default)]
pub struct Rendered {
    parts: Vec<Part>,
    size: usize,
    pub findings: Vec<Finding>,
    /// What weakens this render. The engine adds the app.
    pub warnings: Vec<Warning>,
    /// The values that SOPS has encrypted, for which stand-ins were rendered.
    pub encrypted: sops::Encrypted,
    /// Whether a second render of the same inputs may differ.
    pub may_vary: bool,
    /// Whether the cluster's version or APIs may have shaped the manifests.
    pub uses_capabilities: bool,
    /// Whether the cluster's version may matter in some other way, as a chart's `kubeVersion` does.
    pub checks_kube_version: bool,
    /// The names of the tools that rendered it.
    pub tools: BTreeSet<&'static str>,
    /// Those of them that can render otherwise than the ones that Argo CD bundles.
    pub unbundled_tools: BTreeSet<&'static str>,
}

#[derive(Clone, Debug)]
struct Part {
    /// The file or the tool that an error should name.
    origin: String,
    syntax: Syntax,
    output: Arc<Output>,
}

#[derive(Clone, Copy, Debug)]
pub enum Syntax {
    /// A tool's output: nothing but manifests.
    Stream,
    /// A file in a directory, which may turn out not to be a manifest at all.
    YamlFile,
    /// Exactly one object.
    JsonFile,
    /// An object, or an array of them.
    Jsonnet,
}

impl Rendered {
    /// Equal digests mean equal resources, so neither side needs to be parsed.
    pub fn digest(&self) -> Key {
        let mut key = Key::builder("rendered");
        for part in &self.parts {
            key.add([part.syntax as u8]).add(part.output.digest);
        }
        key.finish()
    }

    /// Searches the unparsed text.
    pub fn mentions(&self, text: &str) -> bool {
        self.parts.iter().any(|part| part.output.mentions(text))
    }

    /// Whether every difference from `other` is real, even in values that vary between renders.
    ///
    /// Stand-ins move when a random call is added before another. They are then set aside like
    /// real random values, unless that could hide an edit to what a certificate is made from.
    pub fn has_same_stand_ins(&self, other: &Self) -> bool {
        self.stand_ins()
            .zip(other.stand_ins())
            .is_some_and(|(own, other)| {
                own.draws == other.draws || own.generated_from != other.generated_from
            })
    }

    /// Nothing, if some value is really random.
    fn stand_ins(&self) -> Option<StandIns> {
        let traits = self.parts.iter().map(|part| &part.output.traits);
        let mut varying = traits.filter(|traits| traits.may_vary);
        varying.try_fold(StandIns::default(), |sum, traits| {
            let own = traits.stand_ins?;
            Some(StandIns {
                draws: sum.draws.wrapping_add(own.draws),
                generated_from: sum.generated_from.wrapping_add(own.generated_from),
            })
        })
    }

    /// Parses the manifests, in order. Namespaces are as written.
    pub fn resources(&self) -> Result<Vec<Resource>> {
        let mut resources = Vec::new();
        for part in &self.parts {
            resources.extend(part.parse().context(&part.origin)?);
        }
        Ok(resources)
    }

    pub(super) fn push(
        &mut self,
        origin: String,
        syntax: Syntax,
        output: Arc<Output>,
    ) -> Result<()> {
        let mut encrypted = sops::Encrypted::default();
        let (syntax, output) = match open_encrypted(&origin, &output, &mut encrypted) {
            Some(opened) => (Syntax::Stream, Arc::new(opened)),
            None => (syntax, output),
        };
        self.size += output.size();
        if self.size > OUTPUT_LIMIT {
            return Err(Error::new("the app's manifests pass the limit of 256 MB")
                .with_hint("split the app, or look for a loop that does not end"));
        }
        self.may_vary |= output.traits.may_vary;
        self.uses_capabilities |= output.traits.uses_capabilities;
        if let Some(file) = &output.traits.lookup {
            let message = format!(
                "{file} calls lookup, which finds nothing here or in Argo CD: \
                 both render without access to the cluster"
            );
            self.note(FindingCode::Lookup, message);
        }
        self.parts.push(Part {
            origin,
            syntax,
            output,
        });
        self.add_encrypted(encrypted);
        Ok(())
    }

    /// Call it after the output that was rendered with these stand-ins is pushed.
    pub(super) fn add_encrypted(&mut self, mut encrypted: sops::Encrypted) {
        encrypted.note_shown(|text| self.mentions(text));
        self.encrypted.merge(encrypted);
    }

    pub(super) fn note(&mut self, code: FindingCode, message: String) {
        let finding = Finding::new(code, message);
        if !self.findings.contains(&finding) {
            self.findings.push(finding);
        }
    }
}

/// Manifests that SOPS has encrypted, with stand-ins for their values.
fn open_encrypted(origin: &str, output: &Output, found: &mut sops::Encrypted) -> Option<Output> {
    if !output.mentions(sops::MARKER) {
        return None;
    }
    let objects = sops::open_manifests(origin, &output.text(), found)?;
    Some(Output::new(
        sops::yaml_stream(&objects),
        output.traits.clone(),
    ))
}

impl Part {
    fn parse(&self) -> Result<Vec<Resource>> {
        if matches!(self.syntax, Syntax::Stream | Syntax::YamlFile)
            && let Some(resources) = self.output.shared_resources()
        {
            return Ok(resources);
        }
        let text = &self.output.text();
        match self.syntax {
            Syntax::Stream => parse_resources(text).map_err(|error| locate_template(error, text)),
            Syntax::YamlFile => parse_yaml_file(text),
            Syntax::JsonFile => resources_in(parse_json(text)?),
            Syntax::Jsonnet => match parse_json(text)? {
                Value::Array(items) => {
                    let objects = items.into_iter().filter(|item| !item.is_null());
                    Ok(objects
                        .map(resources_in)
                        .collect::<Result<Vec<_>>>()?
                        .concat())
                }
                Value::Null => Ok(Vec::new()),
                object => resources_in(object),
            },
        }
    }
}

/// Argo CD passes over a file that fails at once and does not look like a manifest.
fn parse_yaml_file(text: &str) -> Result<Vec<Resource>> {
    parse_resources(text).or_else(|error| {
        let starts_well = yaml::documents(text)
            .next()
            .is_some_and(|first| first.is_ok_and(|first| first.value["kind"].is_string()));
        let markers = ["apiVersion:", "kind:", "metadata:"];
        match starts_well || markers.iter().all(|marker| text.contains(marker)) {
            true => Err(error),
            false => Ok(Vec::new()),
        }
    })
}

/// Reads one JSON value, with numbers typed as in any other manifest.
fn parse_json(text: &str) -> Result<Value> {
    serde_json::from_str::<serde::de::IgnoredAny>(text).map_err(|error| {
        Error::from(error).with_hint("a .json file must hold exactly one object")
    })?;
    let mut wrapped = yaml::parse_documents(&format!("{{\"value\":{text}}}"))?;
    Ok(wrapped
        .pop()
        .map_or(Value::Null, |mut one| one["value"].take()))
}

/// Helm heads each document with the template that made it, which says more than a line number.
fn locate_template(error: Error, output: &str) -> Error {
    let template = output
        .split("---\n# Source: ")
        .skip(1)
        .filter_map(|document| document.split_once('\n'))
        .find(|(_, body)| parse_resources(body).is_err());
    match template {
        Some((file, _)) => error.context(format_args!("from {file}")),
        None => error,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(syntax: Syntax, text: &str) -> Result<usize> {
        let mut rendered = Rendered::default();
        let output = Output::new(text.to_owned(), Traits::default());
        rendered.push("file".to_owned(), syntax, Arc::new(output))?;
        Ok(rendered.resources()?.len())
    }

    #[test]
    fn a_yaml_file_that_is_no_manifest_is_passed_over() {
        for text in [
            "replicas: 2\n",
            "{{ broken",
            "a: 1\n---\nkind: A\n",
            "- x\n",
        ] {
            assert_eq!(parse(Syntax::YamlFile, text), Ok(0), "{text}");
        }
    }

    #[test]
    fn a_broken_manifest_fails() {
        for text in [
            "kind: A\n---\na: 1\n",
            "apiVersion: v1\nkind: A\nmetadata: {",
        ] {
            assert!(parse(Syntax::YamlFile, text).is_err(), "{text}");
        }
    }

    #[test]
    fn a_json_file_is_exactly_one_object() {
        assert_eq!(parse(Syntax::JsonFile, r#"{"kind": "A"}"#), Ok(1));
        for text in ["", "[]", "{}", r#"{"kind": "A"} {"kind": "B"}"#, "kind: A"] {
            assert!(parse(Syntax::JsonFile, text).is_err(), "{text}");
        }
    }

    #[test]
    fn jsonnet_yields_an_object_or_an_array() {
        assert_eq!(parse(Syntax::Jsonnet, r#"[{"kind": "A"}, null]"#), Ok(1));
        assert_eq!(
            parse(Syntax::Jsonnet, r#"{"kind": "List", "items": []}"#),
            Ok(0)
        );
        assert!(parse(Syntax::Jsonnet, r#"{"web": {"kind": "A"}}"#).is_err());
    }

    #[test]
    fn a_bad_document_is_traced_to_its_template() {
        let text = "---\n# Source: web/templates/a.yaml\nkind: A\n\
                    ---\n# Source: web/templates/b.yaml\nname: b\n";
        let message = parse(Syntax::Stream, text).unwrap_err().message;
        assert!(message.contains("from web/templates/b.yaml"), "{message}");
    }

    #[test]
    fn an_object_that_two_outputs_have_is_held_once() {
        let resources = |name: &str| {
            let text =
                format!("---\nkind: Shared\n---\n---\nkind: List\nitems: [{{kind: {name}}}]");
            Output::new(text, Traits::default())
                .shared_resources()
                .unwrap()
        };
        let [one, other] = ["A", "B"].map(resources);
        assert!(std::ptr::eq(one[0].value(), other[0].value()));
        assert_eq!([one[1].kind(), other[1].kind()], ["A", "B"]);
    }

    #[test]
    fn the_output_of_all_sources_together_is_limited() {
        let output = Arc::new(Output::new(" ".repeat(1 << 20), Traits::default()));
        let mut rendered = Rendered::default();
        let mut push = || rendered.push(String::new(), Syntax::Stream, Arc::clone(&output));
        assert!((0..256).all(|_| push().is_ok()));
        assert!(push().unwrap_err().message.contains("256 MB"));
    }
}
