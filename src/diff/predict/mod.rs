//! Predicts what a sync makes of a live object, from reads alone.
//!
//! Start from a [`Case`]. The merges are those of Argo CD's diff, and their result is given the
//! form that the API server would store, so an object that is in sync predicts itself.

mod canonical;
mod defaults;
mod dry_run;
mod field_set;
mod normalize;
pub mod quantity;
mod schema;
mod service;
mod structured;
#[cfg(test)]
pub mod tests;
mod three_way;

use serde_json::Value;

pub use canonical::canonicalize;
pub use field_set::ARGOCD_MANAGER;
pub use schema::{Schemas, Type};

use super::normalize::LAST_APPLIED;
use crate::manifest::{ResourceId, yaml};
use field_set::{FieldSet, is_argocd_apply};
use structured::Ownership;

/// How a sync applies a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Apply {
    ClientSide,
    ServerSide,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Base,
    Target,
}

/// What git wants a resource to be, or after a prediction what it will be.
#[derive(Clone, Debug, PartialEq)]
pub struct Desired {
    pub object: Value,
    pub apply: Apply,
}

/// One resource that exists in the cluster, in each state that takes part in its comparison.
pub struct Case<'a> {
    pub id: ResourceId,
    pub live: Value,
    pub target: Desired,
    /// Only where the base wants something else than the target.
    pub base: Option<Desired>,
    last_applied: Option<Value>,
    /// The object as the server sent it, with its `managedFields`.
    stored: &'a Value,
    ty: Type<'a>,
}

/// A resource as it is, and as a sync of each side would leave it.
pub struct States {
    pub live: Value,
    pub target: Value,
    /// Only where the base wants something else than the target.
    pub base: Option<Value>,
}

impl<'a> Case<'a> {
    pub fn new(
        id: ResourceId,
        stored: &'a Value,
        target: Desired,
        base: Option<Desired>,
        ty: Type<'a>,
    ) -> Self {
        let last_applied = stored["metadata"]["annotations"][LAST_APPLIED].as_str();
        let last_applied = last_applied.and_then(|text| serde_json::from_str(text).ok());
        let mut case = Self {
            id,
            live: stored.clone(),
            target,
            base,
            last_applied: last_applied.filter(Value::is_object),
            stored,
            ty,
        };
        for object in case.objects_mut() {
            normalize::strip_bookkeeping(object);
            yaml::normalize_numbers(object);
        }
        case
    }

    /// Every state, for the rules that treat all alike.
    pub fn objects_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        [&mut self.live, &mut self.target.object]
            .into_iter()
            .chain(self.base.as_mut().map(|base| &mut base.object))
            .chain(&mut self.last_applied)
    }

    /// Leaves out the fields in which the cluster differs because one of `managers` has set them.
    pub fn trust_managers(&mut self, managers: &[&str]) {
        if managers.is_empty() {
            return;
        }
        let is_trusted = |entry: &Value| managers.iter().any(|name| entry["manager"] == *name);
        let owned = FieldSet::owned(self.stored, is_trusted);
        let ignored = owned.where_differing(&self.live, &self.target.object, self.ty);
        let ty = self.ty;
        for object in self.objects_mut() {
            ignored.remove_from(object, ty);
        }
    }

    /// Evens out spellings. The last applied manifest keeps its empty values, as in Argo CD: a
    /// field that it sets to `false` is thereby reset.
    pub fn normalize(&mut self) {
        normalize(&mut self.live, &self.id, self.ty);
        for desired in std::iter::once(&mut self.target).chain(&mut self.base) {
            let clears_rules = normalize::clears_rules(&desired.object, &self.id);
            normalize(&mut desired.object, &self.id, self.ty);
            if let Some(role) = desired.object.as_object_mut().filter(|_| clears_rules) {
                role.insert("rules".to_owned(), Value::Null);
            }
        }
        if let Some(applied) = &mut self.last_applied {
            normalize::normalize_kind(applied, &self.id);
        }
    }

    /// Pretends that the base is what a client-side sync last applied, so that everything which the
    /// target drops is deleted.
    pub fn assume_base_applied(&mut self) {
        self.last_applied = self.base.take().map(|base| base.object);
        self.target.apply = Apply::ClientSide;
    }

    /// Replaces what is desired with what `predict` says will become of it.
    /// The target goes first; the base follows only if there is a difference to explain.
    pub fn advance(&mut self, mut predict: impl FnMut(&Self, &Desired, Side) -> Value) {
        self.objects_mut().for_each(normalize::strip_bookkeeping);
        self.target.object = predict(self, &self.target, Side::Target);
        let base = self.base.take();
        if let Some(mut base) = base.filter(|_| self.target.object != self.live) {
            base.object = predict(self, &base, Side::Base);
            self.base = Some(base);
        }
    }

    /// Tidies up after the ignore rules, which may leave empty maps or take a name away.
    pub fn finish(mut self) -> States {
        let (stored, ty) = (self.stored, self.ty);
        self.last_applied = None;
        for object in self.objects_mut() {
            normalize::copy_identity(object, stored);
            canonicalize(object, ty);
        }
        States {
            live: self.live,
            target: self.target.object,
            base: self.base.map(|base| base.object),
        }
    }

    /// The object after `desired` has been applied to it.
    pub fn predict(&self, desired: &Desired) -> Value {
        let (wanted, live) = (&desired.object, &self.live);
        let applied = self.last_applied.as_ref().unwrap_or(wanted);
        let mut predicted = match desired.apply {
            Apply::ServerSide => Ownership::of(self.stored).apply(wanted, live, self.ty),
            Apply::ClientSide if self.ty.is_built_in() => {
                three_way::strategic(applied, wanted, live, self.ty)
            }
            Apply::ClientSide => three_way::json_merge(applied, wanted, live),
        };
        canonicalize(&mut predicted, self.ty);
        if predicted != *live {
            defaults::fill_like(&mut predicted, live, self.ty);
            if self.ty.go_name() == Some("Service") {
                service::settle_assigned(&mut predicted, live);
            }
        }
        predicted
    }

    /// The same, given the server's answer to a dry-run apply of `desired`.
    pub fn predict_from(
        &self,
        desired: &Desired,
        mut answered: Value,
        include_webhooks: bool,
    ) -> Value {
        let owned = FieldSet::owned(&answered, is_argocd_apply);
        normalize::strip_bookkeeping(&mut answered);
        yaml::normalize_numbers(&mut answered);
        normalize(&mut answered, &self.id, self.ty);
        let predicted = self.predict(desired);
        let answer = dry_run::Answer {
            answered: &answered,
            live: Some(&self.live),
            predicted: Some(&predicted),
            owned: &owned,
            ty: self.ty,
            include_webhooks,
        };
        answer.resolve().unwrap_or(predicted)
    }
}

fn normalize(object: &mut Value, id: &ResourceId, ty: Type) {
    if ty.is_built_in() {
        canonicalize(object, ty);
    }
    normalize::normalize_kind(object, id);
}

/// What to send for a dry run of a resource that does not exist yet.
pub fn to_create(desired: &Value, id: &ResourceId, ty: Type) -> Value {
    let mut object = desired.clone();
    normalize::strip_bookkeeping(&mut object);
    normalize(&mut object, id, ty);
    object
}

/// The server's answer to that, without the values that differ on every request.
pub fn created(mut answered: Value, desired: &Value, ty: Type) -> Value {
    let uid = answered["metadata"]["uid"].clone();
    normalize::strip_bookkeeping(&mut answered);
    match ty.go_name() {
        Some("Service") => service::forget_assigned(&mut answered, desired),
        Some("Job") => {
            for labels in [
                "/metadata/labels",
                "/spec/selector/matchLabels",
                "/spec/template/metadata/labels",
            ] {
                if let Some(Value::Object(labels)) = answered.pointer_mut(labels) {
                    labels.retain(|_, value| *value != uid);
                }
            }
        }
        _ => {}
    }
    answered
}
