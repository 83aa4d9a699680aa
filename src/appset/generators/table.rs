//! Every kind of generator: its key, what it reads, and the code that runs it.

use serde_json::Value;

use super::children::Children;
use super::{
    cluster_decision, clusters, git, list, matrix, merge, plugin, pull_request, scm_provider,
};
use crate::appset::budget::{self, BYTES_PER_VALUE};
use crate::appset::params::Params;
use crate::appset::scope::Scope;
use crate::appset::selector;
use crate::argocd::decode;
use crate::error::{Context, Error, Result};

/// How many matrix or merge generators may be around another.
const MAX_NESTING: usize = 2;

pub struct Generator {
    pub key: &'static str,
    pub reads: Input,
    generate: fn(&Scope, &Value, &dyn Children) -> Result<Vec<Params>>,
}

/// What a generator's answer depends on, beside its own spec.
#[derive(Clone, Copy, PartialEq)]
pub enum Input {
    Nothing,
    Clusters,
    Git,
    /// A git host's API or a plugin.
    Api,
    Children,
}

/// In the order in which the controller runs those that share an entry.
static GENERATORS: [Generator; 9] = [
    Generator {
        key: "list",
        reads: Input::Nothing,
        generate: |scope, spec, _| list::generate(scope, decode(spec, "")?),
    },
    Generator {
        key: "clusters",
        reads: Input::Clusters,
        generate: |scope, spec, _| clusters::generate(scope, decode(spec, "")?),
    },
    Generator {
        key: "git",
        reads: Input::Git,
        generate: |scope, spec, _| git::generate(scope, decode(spec, "")?),
    },
    Generator {
        key: "scmProvider",
        reads: Input::Api,
        generate: |scope, spec, _| scm_provider::generate(scope, spec),
    },
    Generator {
        key: "clusterDecisionResource",
        reads: Input::Clusters,
        generate: |scope, spec, _| cluster_decision::generate(scope, spec),
    },
    Generator {
        key: "pullRequest",
        reads: Input::Api,
        generate: |scope, spec, _| pull_request::generate(scope, spec),
    },
    Generator {
        key: "matrix",
        reads: Input::Children,
        generate: |scope, spec, children| matrix::generate(scope, decode(spec, "")?, children),
    },
    Generator {
        key: "merge",
        reads: Input::Children,
        generate: |scope, spec, children| merge::generate(scope, decode(spec, "")?, children),
    },
    Generator {
        key: "plugin",
        reads: Input::Api,
        generate: |scope, spec, _| plugin::generate(scope, decode(spec, "")?),
    },
];

impl Generator {
    /// The generators that one entry of a `generators` list names.
    pub fn all_in(entry: &Value) -> Vec<&'static Self> {
        let named = GENERATORS.iter().filter(|it| !entry[it.key].is_null());
        named.collect()
    }

    /// Runs it, and keeps what the selector beside it (or null) accepts.
    pub fn run(&self, scope: &Scope, spec: &Value, selector: &Value) -> Result<Vec<Params>> {
        Level { scope, depth: 0 }.generate(self, spec, selector)
    }
}

/// Every generator in the entries that has no children, with its spec, at any depth.
pub fn leaves(entries: &[Value]) -> Vec<(&'static Generator, &Value)> {
    let mut found = Vec::new();
    for entry in entries {
        for generator in Generator::all_in(entry) {
            let spec = &entry[generator.key];
            match (generator.reads, spec["generators"].as_array()) {
                (Input::Children, Some(children)) => found.extend(leaves(children)),
                _ => found.push((generator, spec)),
            }
        }
    }
    found
}

/// Runs the generators that have `depth` others around them.
struct Level<'a> {
    scope: &'a Scope<'a>,
    depth: usize,
}

impl Level<'_> {
    fn generate(
        &self,
        generator: &Generator,
        spec: &Value,
        selector: &Value,
    ) -> Result<Vec<Params>> {
        if generator.reads == Input::Children && self.depth == MAX_NESTING {
            return Err(Error::new("matrix and merge generators nest only two deep")
                .with_hint("flatten the generators, or split the set"));
        }
        let (scope, depth) = (self.scope, self.depth + 1);
        let mut sets = (generator.generate)(scope, spec, &Level { scope, depth })?;
        budget::check_count(sets.len())?;
        scope.budget.spend(sets.len() * BYTES_PER_VALUE)?;
        selector::filter(&decode(selector, "selector")?, &mut sets)?;
        Ok(sets)
    }
}

impl Children for Level<'_> {
    fn run(&self, entry: &Value, selector: &Value) -> Result<Vec<Params>> {
        match Generator::all_in(entry)[..] {
            [only] => self
                .generate(only, &entry[only.key], selector)
                .context(only.key),
            _ => Err(
                Error::new("a child generator must be of exactly one known type").with_hint(
                    "check its spelling, and start each generator with a dash of its own",
                ),
            ),
        }
    }

    fn calls_an_api(&self, entry: &Value) -> bool {
        let leaves = leaves(std::slice::from_ref(entry));
        leaves
            .iter()
            .any(|(generator, _)| generator.reads == Input::Api)
    }
}
