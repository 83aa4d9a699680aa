//! Finds the schema to hold a resource against.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::argocd::{self, Destination, IN_CLUSTER_SERVER};
use crate::control_plane::Access;
use crate::error::Result;
use crate::live::differ::Differ;
use crate::manifest::Resource;
use crate::preview::evaluate::{Pass, RenderedApp};
use crate::preview::report::compare::Compared;
use crate::report::{Mode, Warning, WarningCode};
use crate::side::{Pair, Side};
use crate::sync::validation::{self, Fault, FaultKind};
use crate::sync::{BUILT_IN_RELEASE, Definitions, Method, Options, Schemas, Type};

/// A resource, and what sends it to its cluster.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    pub resource: &'a Resource,
    /// `None` for what a person or a set's controller puts into Argo CD's own cluster.
    pub render: Option<&'a RenderedApp>,
    /// A set's controller writes only what its Go types hold.
    is_generated: bool,
}

impl<'a> Subject<'a> {
    pub fn rendered(app: &Compared<'a>, side: Side, resource: &'a Resource) -> Self {
        let render = app.outcome.render(side);
        Self {
            resource,
            render,
            is_generated: render.is_none(),
        }
    }

    pub fn applied_by_hand(resource: &'a Resource) -> Self {
        Self {
            resource,
            render: None,
            is_generated: false,
        }
    }

    pub fn cluster(self) -> &'a str {
        self.render.map_or(IN_CLUSTER_SERVER, RenderedApp::cluster)
    }

    pub fn method(self) -> Method {
        let of = |app| Options::of(app, self.resource.value(), None).method;
        self.render.map(|it| of(&it.app)).unwrap_or_default()
    }
}

pub struct Types<'a> {
    pass: Pass<'a>,
    differ: &'a Differ,
    is_live: bool,
    /// The CRDs that the selected apps render, by cluster.
    definitions: Pair<HashMap<&'a str, Definitions>>,
    /// The cluster, group and kind of each CRD that both sides have, but not alike.
    edited: HashSet<[&'a str; 3]>,
}

impl<'a> Types<'a> {
    pub fn new(pass: Pass<'a>, differ: &'a Differ, apps: &'a [Compared<'a>], mode: Mode) -> Self {
        let rendered = Pair::from_fn(|side| {
            let of_app = |app: &'a Compared<'a>| {
                let cluster = app.outcome.render(side)?.cluster();
                let resources = app.managed()[side].iter();
                let definitions = resources.filter(|it| it.is_crd());
                Some(definitions.map(move |it| {
                    let spec = &it.value()["spec"];
                    let [group, kind] = [&spec["group"], &spec["names"]["kind"]]
                        .map(|text| text.as_str().unwrap_or_default());
                    ([cluster, group, kind], it)
                }))
            };
            HashMap::<_, _>::from_iter(apps.iter().filter_map(of_app).flatten())
        });
        let edited = (rendered.target.iter())
            .filter(|(key, it)| rendered.base.get(*key).is_some_and(|base| base != *it));
        Self {
            pass,
            differ,
            is_live: mode.is_live(),
            edited: edited.map(|(key, _)| *key).collect(),
            definitions: rendered.map(|rendered| {
                let mut by_cluster = HashMap::<_, Definitions>::new();
                for ([cluster, ..], definition) in rendered {
                    by_cluster.entry(cluster).or_default().extend([definition]);
                }
                by_cluster
            }),
        }
    }

    pub fn has_edited_definitions(&self) -> bool {
        !self.edited.is_empty()
    }

    /// Whether the change edits the CRD of its kind.
    pub fn is_redefined(&self, subject: Subject<'a>) -> bool {
        let resource = subject.resource;
        (self.edited).contains(&[subject.cluster(), resource.group(), resource.kind()])
    }

    /// By the CRDs of `side`, else by the cluster's schemas, else by the built-in ones.
    pub fn faults(&self, subject: Subject, side: Side, warnings: &mut Vec<Warning>) -> Vec<Fault> {
        let resource = subject.resource;
        let by = |ty| validation::faults(resource.value(), ty, subject.method());
        if subject.is_generated {
            return by(Type::schemaless_kind());
        }
        let definitions = self.definitions[side].get(subject.cluster());
        if let Some(ty) = definitions.and_then(|it| it.defined_type(resource)) {
            return by(ty);
        }
        let built_in = match resource.group() {
            argocd::GROUP => Schemas::of_argocd(),
            _ => Schemas::built_in(),
        };
        let built_in = built_in.kind(resource.api_version(), resource.kind());
        let mut faults = by(built_in.unwrap_or_else(Type::schemaless_kind));
        let is_go_type = built_in.is_some_and(|it| it.go_name().is_some());
        match self.served(subject, is_go_type, faults.is_empty()) {
            Some(Ok(served)) => {
                if let Some(ty) = served.kind(resource.api_version(), resource.kind()) {
                    return validation::faults(resource.value(), ty, subject.method());
                }
            }
            // Against the cluster, the app has failed for this.
            Some(Err(error)) if !self.is_live => {
                let message = format!("only built-in schemas check its manifests: {error}");
                warnings.push(Warning::new(WarningCode::Prediction, message));
            }
            Some(Err(_)) | None => {}
        }
        faults.retain(|it| it.kind != FaultKind::OfLaterRelease);
        faults
    }

    /// `None` if there is no cluster to ask, or no need to.
    fn served(
        &self,
        subject: Subject,
        is_go_type: bool,
        looks_sound: bool,
    ) -> Option<Result<Arc<Schemas>>> {
        let (engine, resource) = (self.pass.engine, subject.resource);
        let own;
        let destination = match subject.render {
            Some(render) => &render.destination,
            None => {
                let in_cluster = Destination {
                    server: IN_CLUSTER_SERVER.to_owned(),
                    ..Destination::default()
                };
                own = (engine.tools.destinations).get(
                    &in_cluster,
                    &self.pass.setups.target,
                    Side::Target,
                );
                &own
            }
        };
        let Access::Reached(Some(cluster), served) = &destination.access else {
            return None;
        };
        let release = served.capabilities.release();
        // Each document takes a request and a megabyte, and a later release refuses no more.
        let is_settled = looks_sound && release >= Some(BUILT_IN_RELEASE);
        let is_for_other_release = destination.capabilities.release() != release;
        if is_go_type && (is_settled || is_for_other_release) {
            return None;
        }
        (served.capabilities).served_kind(resource.group(), resource.kind())?;
        let filter = &self.pass.platforms().filter;
        let opened = self
            .differ
            .destination(cluster, &destination.server, filter);
        Some(opened.and_then(|it| it.schemas(resource.api_version())))
    }
}
