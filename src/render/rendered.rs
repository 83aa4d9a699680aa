//! What a render yields. It stays text until someone needs the resources.

use std::sync::Arc;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::cache::Key;
use crate::error::{Context, Error, Result};
use crate::manifest::{Resource, parse_resources, resources_in, yaml};
use crate::report::{Finding, FindingCode, Warning};

const OUTPUT_LIMIT: usize = 256 * 1024 * 1024;

/// The manifests of one app on one side.
#[derive(Clone, Debug, Default)]
pub struct Rendered {
    parts: Vec<Part>,
    size: usize,
    /// `tool-version` and `lookup`.
    pub findings: Vec<Finding>,
    /// What weakens this render. The engine adds the app.
    pub warnings: Vec<Warning>,
    /// Whether a second render of the same inputs may differ.
    pub may_vary: bool,
    /// Whether the cluster's version or APIs may have shaped the manifests.
    pub uses_capabilities: bool,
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

/// The text of one file or of one run of a tool.
#[derive(Debug)]
pub struct Output {
    pub text: String,
    pub traits: Traits,
    digest: Key,
}

/// What the templates behind an output call.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Traits {
    /// The first file that calls `lookup`.
    pub lookup: Option<String>,
    pub may_vary: bool,
    pub reads_clock: bool,
    /// When an output that read the clock was finished.
    pub made_at: Option<SystemTime>,
    pub uses_capabilities: bool,
    /// How a chart's schema would make helm read a local file. It matters only before a run.
    #[serde(skip)]
    pub unsafe_schema: Option<String>,
}

impl Traits {
    pub fn check_schemas(&self) -> Result<()> {
        self.unsafe_schema.as_ref().map_or(Ok(()), |problem| {
            Err(Error::new(problem).with_hint(
                "keep the schema in one valid JSON file, or set helm.skipSchemaValidation",
            ))
        })
    }

    pub fn merge(&mut self, other: Self) {
        self.lookup = self.lookup.take().or(other.lookup);
        self.unsafe_schema = self.unsafe_schema.take().or(other.unsafe_schema);
        self.may_vary |= other.may_vary;
        self.reads_clock |= other.reads_clock;
        self.uses_capabilities |= other.uses_capabilities;
    }
}

impl Output {
    pub fn new(text: String, traits: Traits) -> Self {
        let digest = Key::builder("output").add(&text).finish();
        Self {
            text,
            traits,
            digest,
        }
    }

    pub fn from_stdout(stdout: Vec<u8>, traits: Traits) -> Result<Self> {
        let text = String::from_utf8(stdout).map_err(|_| {
            Error::new("the output is not valid UTF-8")
                .with_hint("encode binary files, for example with b64enc")
        })?;
        Ok(Self::new(text, traits))
    }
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
        self.parts
            .iter()
            .any(|part| part.output.text.contains(text))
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
        self.size += output.text.len();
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
        Ok(())
    }

    pub(super) fn note(&mut self, code: FindingCode, message: String) {
        let finding = Finding::new(code, message);
        if !self.findings.contains(&finding) {
            self.findings.push(finding);
        }
    }
}

impl Part {
    fn parse(&self) -> Result<Vec<Resource>> {
        let text = self.output.text.as_str();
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
    fn the_output_of_all_sources_together_is_limited() {
        let output = Arc::new(Output::new(" ".repeat(1 << 20), Traits::default()));
        let mut rendered = Rendered::default();
        let mut push = || rendered.push(String::new(), Syntax::Stream, Arc::clone(&output));
        assert!((0..256).all(|_| push().is_ok()));
        assert!(push().unwrap_err().message.contains("256 MB"));
    }
}
