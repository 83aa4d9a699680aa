//! A sync between branches: the live object is the base as a sync would have stored it.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use serde_json::Value;

use super::definitions::Definitions;
use super::effect;
use super::ignoring::{Existing, Ignoring};
use super::model::{options_for, sync};
use super::options::{Method, Options};
use super::schema::Type;
use super::server::service;
use super::stored::Stored;
use super::surprise::Synced;
use super::unsendable;
use crate::argocd::{Application, hooks, sync_options};
use crate::diff::{self, Effect};
use crate::manifest::{Resource, ResourceId};
use crate::report::Finding;

/// An app on one side, and what it renders.
#[derive(Clone, Copy)]
pub struct Rendered<'a> {
    pub app: &'a Application,
    pub resources: &'a [Resource],
}

/// The sync that takes one cluster from the base of an app to its target.
pub struct Between<'a> {
    /// `None` if the cluster has nothing of the app yet.
    pub base: Option<Rendered<'a>>,
    pub target: Rendered<'a>,
    /// The resources that differ between the sides.
    pub changed: &'a HashSet<ResourceId>,
    pub definitions: &'a Definitions,
    /// `None` if the app's ignore rules cannot be read.
    pub ignoring: Option<Ignoring<'a>>,
}

struct Case<'a> {
    id: ResourceId,
    base: Option<Cow<'a, Value>>,
    live: Option<Stored>,
    manifest: Cow<'a, Value>,
    /// The manifest with all that [`outline`] leaves out.
    whole: &'a Value,
    ty: Type<'a>,
}

impl<'a> Between<'a> {
    /// The effects, and findings about what the manifests do not say.
    pub fn sync(&self) -> (Vec<Effect>, Vec<Finding>) {
        let cases = self.cases();
        let existing = Vec::from_iter(cases.iter().filter_map(Case::existing));
        let respects = sync_options::app_has(self.target.app, "RespectIgnoreDifferences=true");
        // The comparison has warned of a rule that cannot be applied.
        let respected =
            (self.ignoring.filter(|_| respects)).and_then(|it| it.with_live_values(&existing).ok());
        let mut respected = respected.into_iter().flatten();

        let (mut effects, mut findings) = (Vec::new(), Vec::new());
        for case in &cases {
            let respected = case.live.as_ref().and_then(|_| respected.next()?);
            let manifest = respected
                .as_ref()
                .map_or(&*case.manifest, |it| &it.manifest);
            let options = options_for(self.target.app, case.live.as_ref(), manifest, case.ty);
            let mut outcome = sync(case.live.as_ref(), manifest, options, case.ty);
            if let (Cow::Owned(_), Method::ClientSideApply) = (&case.manifest, options.method) {
                outcome.refusal =
                    unsendable::refusal(case.whole, options, case.ty).or(outcome.refusal);
            }
            let synced = Synced {
                live: case.live.as_ref(),
                base: case.base.as_deref(),
                manifest,
                options,
                outcome: &outcome,
                ty: case.ty,
            };
            effects.extend(effect::of(&case.id, &synced, false));
            if self.changed.contains(&case.id) {
                let frozen = respected.as_ref().map_or(&[][..], |it| &it.frozen_lists);
                findings.extend(synced.surprises(&case.id, frozen));
            }
        }
        (effects, findings)
    }

    /// A sync writes every resource. An unchanged one matters if it is replaced, or if it is
    /// written in a new way.
    fn cases(&self) -> Vec<Case<'a>> {
        let lasts = |it: &&Resource| !it.name().is_empty() && hooks::outlasts_sync(it.value());
        let base = self
            .base
            .iter()
            .flat_map(|base| base.resources.iter().filter(lasts));
        let base: HashMap<_, _> = base
            .map(|resource| (resource.id(), resource.value()))
            .collect();
        let case = |resource: &'a Resource| {
            let (id, manifest) = (diff::identity(resource), resource.value());
            let base = self
                .base
                .zip(base.get(&id).copied())
                .filter(|_| lasts(&resource));
            let earlier =
                base.map(|(side, manifest)| (manifest, Options::of(side.app, manifest, None)));
            let method = Options::of(self.target.app, manifest, None).method;
            let is_rewritten =
                earlier.is_some_and(|(_, it)| method == Method::Replace || it.method != method);
            if !(self.changed.contains(&id) || is_rewritten) {
                return None;
            }
            let ty = self.definitions.type_of(resource, None);
            Some(Case {
                base: earlier.map(|(manifest, _)| outline(manifest)),
                live: earlier.map(|(base, options)| stored(&outline(base), options, method, ty)),
                id,
                manifest: outline(manifest),
                whole: manifest,
                ty,
            })
        };
        let applied = self
            .target
            .resources
            .iter()
            .filter(|it| hooks::is_applied(it.value()));
        applied.filter_map(case).collect()
    }
}

impl Case<'_> {
    fn existing(&self) -> Option<Existing<'_>> {
        Some(Existing {
            id: &self.id,
            live: self.live.as_ref()?,
            manifest: &self.manifest,
            ty: self.ty,
        })
    }
}

/// A CRD without its schemas. They can take megabytes, and a sync replaces them whole.
fn outline(manifest: &Value) -> Cow<'_, Value> {
    let Some(versions) = manifest["spec"]["versions"]
        .as_array()
        .filter(|_| manifest["kind"] == "CustomResourceDefinition")
    else {
        return Cow::Borrowed(manifest);
    };
    let without = |object: &Value, left_out: &str| -> Value {
        let fields = object.as_object().into_iter().flatten();
        let kept = fields.filter(|(name, _)| *name != left_out);
        kept.map(|(name, value)| (name, value.clone())).collect()
    };
    let mut outline = without(manifest, "spec");
    outline["spec"] = without(&manifest["spec"], "versions");
    outline["spec"]["versions"] = versions.iter().map(|it| without(it, "schema")).collect();
    Cow::Owned(outline)
}

fn stored(base: &Value, options: Options, next: Method, ty: Type) -> Stored {
    let mut stored = sync(None, base, options, ty).stored;
    match (ty.go_name(), stored.object.get_mut("spec")) {
        // A claim in use is bound, and a replacement that does not name its volume is refused.
        (Some("PersistentVolumeClaim"), Some(Value::Object(spec))) if next == Method::Replace => {
            spec.entry("volumeName").or_insert("(its volume)".into());
        }
        (Some("Service"), Some(Value::Object(spec))) => service::assume_node_ports(spec),
        _ => {}
    }
    stored
}
