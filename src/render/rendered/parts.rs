//! Parts of a render, for experiments that need not look at the rest.

use std::collections::HashSet;
use std::sync::Arc;

use super::{Output, Part, Rendered, Syntax, Traits};

impl Rendered {
    /// Some documents of a file in a directory.
    pub fn of_documents(path: &str, text: String) -> Self {
        let part = Part {
            origin: path.to_owned(),
            syntax: Syntax::YamlFile,
            output: Arc::new(Output::new(text, Traits::default())),
        };
        Self {
            parts: vec![part],
            ..Self::default()
        }
    }

    /// Its YAML files, if it has nothing but files as they are.
    pub fn plain_files(&self) -> Option<HashSet<&str>> {
        let is_yaml = |it: &&Part| matches!(it.syntax, Syntax::YamlFile);
        let files = self.parts.iter().filter(is_yaml).map(|it| &*it.origin);
        self.parts
            .iter()
            .all(Part::is_file)
            .then(|| files.collect())
    }

    /// Whether it takes another program to render this again.
    pub fn needs_program(&self) -> bool {
        let is_ours = |it: &Part| it.is_file() || it.output.traits.stand_ins.is_some();
        !self.parts.iter().all(is_ours)
    }

    pub fn is_one_built_in_chart(&self) -> bool {
        matches!(&self.parts[..], [only] if only.output.traits.stand_ins.is_some())
    }

    pub fn size(&self) -> usize {
        self.size
    }

    /// The documents that Helm made from the templates which `other` has any of.
    pub fn of_templates_in(&self, other: &Self) -> Self {
        let others = other.parts.iter().flat_map(|it| it.output.documents());
        let wanted = HashSet::<_>::from_iter(others.filter_map(template_of));
        let own = |part: &Part| {
            let documents = part.output.documents();
            let documents =
                documents.filter(|it| template_of(it).is_some_and(|it| wanted.contains(it)));
            Part {
                output: Arc::new(Output::from_pieces(documents, Traits::default())),
                ..part.clone()
            }
        };
        Self {
            parts: self.parts.iter().map(own).collect(),
            ..Self::default()
        }
    }

    /// The documents that `other` does not have.
    pub fn without(&self, other: &Self) -> Self {
        let outputs = other.parts.iter().map(|it| &it.output);
        let digests = HashSet::<_>::from_iter(outputs.clone().map(|it| it.digest));
        let shared = foldhash::HashSet::from_iter(outputs.flat_map(|it| it.documents()));
        let rest = |part: &Part| {
            let own = part.output.documents().filter(|it| !shared.contains(it));
            let output = match part.syntax {
                Syntax::Stream => Arc::new(Output::from_pieces(own, Traits::default())),
                _ => Arc::clone(&part.output),
            };
            Part {
                output,
                ..part.clone()
            }
        };
        let own = self
            .parts
            .iter()
            .filter(|it| !digests.contains(&it.output.digest));
        Self {
            parts: own.map(rest).collect(),
            ..Self::default()
        }
    }
}

impl Part {
    fn is_file(&self) -> bool {
        matches!(self.syntax, Syntax::YamlFile | Syntax::JsonFile)
    }
}

fn template_of(document: &str) -> Option<&str> {
    document.strip_prefix("---\n# Source: ")?.lines().next()
}
