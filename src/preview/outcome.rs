//! What a node is asked to do, and what came of it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::definition::Definition;
use super::place::Place;
use crate::argocd::Application;
use crate::error::{Error, Result};
use crate::manifest::Resource;
use crate::render::Rendered;
use crate::report::{AppId, Finding};
use crate::side::{Pair, Side};

/// Everything that an evaluation depends on, so that an equal plan need not run again.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    pub id: AppId,
    pub definition: Definition,
    pub parent: Option<AppId>,
    /// The cluster's copy.
    pub listed: Option<Resource>,
    pub has_listed_children: bool,
    /// An `APP` argument names the node or an ancestor.
    pub named: bool,
    /// The filters let the node into the report.
    pub wanted: bool,
}

pub struct Outcome {
    pub plan: Plan,
    /// Why the node is selected; empty if it is not.
    pub reasons: Vec<Reason>,
    /// `None` where the node does not exist, or was not rendered.
    pub products: Pair<Option<Result<Product>>>,
    /// Failures that leave the products usable, such as a set's invalid apps.
    pub errors: Vec<Error>,
    pub findings: Vec<Finding>,
    pub warnings: Vec<String>,
    /// The plugin that may not run, where only a file outside the app's own paths changed.
    pub skipped_for: Option<String>,
    pub children: BTreeMap<AppId, Definition>,
    /// The catalog's files that this node renders, each with the app in it.
    pub rendered_files: Vec<(String, Option<AppId>)>,
    /// The projects, cluster Secrets and settings among the node's resources.
    pub settings: Pair<Vec<Resource>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Reason {
    /// Each file names the next, and the last one changed.
    Files(Vec<String>),
    Other(String),
}

#[derive(Clone)]
pub enum Product {
    Rendered(Arc<RenderedApp>),
    /// The Applications that a set's controller would leave in the cluster.
    Generated(Vec<Resource>),
}

pub struct RenderedApp {
    pub app: Application,
    pub place: Arc<Place>,
    pub rendered: Rendered,
}

impl Outcome {
    pub fn new(plan: Plan) -> Self {
        Self {
            plan,
            reasons: Vec::new(),
            products: Pair::default(),
            errors: Vec::new(),
            findings: Vec::new(),
            warnings: Vec::new(),
            skipped_for: None,
            children: BTreeMap::new(),
            rendered_files: Vec::new(),
            settings: Pair::default(),
        }
    }

    pub fn failed(plan: Plan, error: Error) -> Self {
        let mut outcome = Self::new(plan);
        outcome
            .reasons
            .push(Reason::Other("it could not be evaluated".to_owned()));
        outcome.products.target = Some(Err(error));
        outcome
    }

    pub fn is_selected(&self) -> bool {
        !self.reasons.is_empty()
    }

    pub fn render(&self, side: Side) -> Option<&RenderedApp> {
        match self.products[side].as_ref()? {
            Ok(Product::Rendered(rendered)) => Some(rendered),
            _ => None,
        }
    }

    /// The target's render, or the base's where the change removes the app.
    pub fn latest_render(&self) -> Option<&RenderedApp> {
        self.render(Side::Target).or(self.render(Side::Base))
    }

    /// The failure that counts. One on the base side alone is what the change fixes.
    pub fn error(&self) -> Option<&Error> {
        self.products.target.as_ref()?.as_ref().err()
    }
}

impl Reason {
    /// The changed file, or else the words.
    pub fn summary(&self) -> &str {
        match self {
            Self::Files(chain) => chain.last().map_or("", String::as_str),
            Self::Other(words) => words,
        }
    }
}
