//! The templates that can call one another by name.

use foldhash::HashMap;

use super::syntax::{self, Node, Tree};
use super::{Functions, Template};

/// One namespace of files and their definitions. A later one replaces an earlier one.
pub struct Library<'t> {
    /// For text that is parsed while running.
    pub(super) functions: Option<&'t Functions>,
    bodies: HashMap<&'t str, Body<'t>>,
    outer: Option<&'t Library<'t>>,
}

/// A file or a definition, with what an error needs to point into it.
#[derive(Clone, Copy)]
pub(super) struct Body<'t> {
    pub nodes: &'t [Node],
    pub source: &'t str,
    /// Empty for text that has no file.
    pub file: &'t str,
}

impl<'t> Library<'t> {
    pub fn new(functions: Option<&'t Functions>) -> Self {
        Self {
            functions,
            bodies: HashMap::default(),
            outer: None,
        }
    }

    /// A namespace whose own definitions end with it.
    pub(super) fn inner(&'t self) -> Self {
        Self {
            outer: Some(self),
            ..Self::new(self.functions)
        }
    }

    pub fn add_file(&mut self, name: &'t str, template: &'t Template) {
        let root = self.add_definitions(name, template);
        self.define(name, root);
    }

    /// Gives the text around the definitions.
    pub(super) fn add_definitions(&mut self, file: &'t str, template: &'t Template) -> Body<'t> {
        let Tree {
            root, definitions, ..
        } = &template.tree;
        let body = |nodes| Body {
            nodes,
            source: &template.source,
            file,
        };
        for (name, nodes) in definitions {
            self.define(name, body(nodes));
        }
        body(root)
    }

    fn define(&mut self, name: &'t str, body: Body<'t>) {
        if !syntax::is_blank(body.nodes) || self.get(name).is_none() {
            self.bodies.insert(name, body);
        }
    }

    pub(super) fn get(&self, name: &str) -> Option<Body<'t>> {
        let own = self.bodies.get(name).copied();
        own.or_else(|| self.outer?.get(name))
    }
}
