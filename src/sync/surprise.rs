//! Where a sync does something that the manifests do not say.

use serde_json::Value;

use super::cause::Cause;
use super::merge::json::without_nulls;
use super::options::{Method, Options};
use super::outcome::{Action, Outcome};
use super::schema::Type;
use super::server::{self, Previous, canonical};
use super::stored::{Stored, without_bookkeeping};
use super::walk::{Next, Place};
use crate::argocd::GROUP;
use crate::manifest::ResourceId;
use crate::report::Finding;

/// One resource's sync, and what git said of it before.
pub struct Synced<'a> {
    pub live: Option<&'a Stored>,
    pub base: Option<&'a Value>,
    pub manifest: &'a Value,
    pub options: Options<'a>,
    pub outcome: &'a Outcome,
    pub ty: Type<'a>,
}

impl Synced<'_> {
    /// `frozen_lists` are those whose edits `RespectIgnoreDifferences` has taken out of the manifest.
    pub fn surprises(&self, id: &ResourceId, frozen_lists: &[String]) -> Vec<Finding> {
        if self.outcome.refusal.is_some() {
            return Vec::new();
        }
        let mut found = vec![
            (Cause::RepeatedKey, self.lost()),
            (Cause::FrozenList, frozen_lists.to_vec()),
            (Cause::HelmNull, self.helm_nulls()),
        ];
        if let Some(live) = self.live {
            found.push(self.wiped(live));
            found.extend(self.stranded(live));
        }
        let found = found.into_iter().filter(|(_, fields)| !fields.is_empty());
        found
            .map(|(cause, fields)| cause.finding(id, &fields))
            .collect()
    }

    fn held(&self) -> &Value {
        &self.outcome.stored.object
    }

    /// What a manifest says, in the server's spelling but without its additions.
    fn said(&self, manifest: &Value) -> Value {
        let mut said = without_nulls(&without_bookkeeping(manifest));
        canonical::normalize(&mut said, self.ty);
        said
    }

    fn lost(&self) -> Vec<String> {
        let mut fields = Vec::new();
        if !self.outcome.has_repeated_keys {
            return fields;
        }
        let said = self.said(self.manifest);
        let fresh = server::store(&said, Previous::None, self.ty);
        Place::root(&said, [&fresh, self.held()], self.ty).walk(|place, path| {
            let [fresh, held] = place.others;
            if fresh == held || fresh.is_none() {
                return Next::Skip;
            }
            if held.is_some() && !place.is_leaf() {
                return Next::Descend;
            }
            fields.push(path.to_owned());
            Next::Skip
        });
        fields
    }

    /// Only those that are new, since each edit would otherwise repeat the old ones.
    fn helm_nulls(&self) -> Vec<String> {
        let mut fields = Vec::new();
        let api_version = self.manifest["apiVersion"].as_str().unwrap_or_default();
        if self.options.method != Method::ClientSideApply || !api_version.starts_with(GROUP) {
            return fields;
        }
        let others = [self.base.unwrap_or(&Value::Null), self.held()];
        Place::root(self.manifest, others, self.ty).walk(|place, path| {
            let is_lost = place.value.is_null() && !place.others.contains(&Some(&Value::Null));
            if is_lost && path.contains(".helm.valuesObject") && !path.ends_with("valuesObject") {
                fields.push(path.to_owned());
            }
            Next::Descend
        });
        fields
    }

    fn wiped(&self, live: &Stored) -> (Cause, Vec<String>) {
        let is_replaced =
            self.options.method == Method::Replace || self.outcome.action == Action::Recreate;
        let cause = if is_replaced {
            Cause::Replaced
        } else {
            Cause::DroppedParent
        };
        let mut fields = Vec::new();
        if live.object == *self.held() {
            return (cause, fields);
        }
        let before = live.last_applied.as_ref().or(self.base);
        let [before, said] =
            [before.unwrap_or(self.manifest), self.manifest].map(|it| self.said(it));
        let owned = &live.owned_by_others();
        let root = Place::root(&live.object, [self.held(), &before, &said], self.ty);
        // The length of the path of the dropped map or list that the walk is in.
        let mut dropped = None;
        Place { owned, ..root }.walk(|place, path| {
            let [held, before, said] = place.others;
            dropped = dropped.filter(|length| path.len() > *length && held.is_none());
            let is_mentioned = before.or(said).is_some();
            if held == Some(place.value) || place.owned.is_empty() {
                Next::Skip
            } else if !is_mentioned && (held.is_none() || place.is_leaf()) {
                fields.extend((is_replaced || dropped.is_some()).then(|| path.to_owned()));
                Next::Skip
            } else if held.is_some() {
                Next::Descend
            } else if place.field.is_some() && !place.ty.is_struct() {
                dropped = dropped.or(Some(path.len()));
                Next::Descend
            } else {
                // What others added to a container or a volume has no use without it.
                Next::Skip
            }
        });
        (cause, fields)
    }

    /// The fields that git drops and that keep their value, by cause.
    fn stranded(&self, live: &Stored) -> [(Cause, Vec<String>); 3] {
        let mut found =
            [Cause::StringData, Cause::Restored, Cause::NotOwned].map(|it| (it, Vec::new()));
        let Some(written) = self.base.filter(|base| *base != self.manifest) else {
            return found;
        };
        let (base, said) = (self.said(written), self.said(self.manifest));
        let fresh = server::store(&said, Previous::None, self.ty);
        let others = [
            &said,
            &fresh,
            &live.object,
            &self.outcome.merged,
            self.held(),
        ];
        Place::root(&base, others, self.ty).walk(|place, path| {
            let [said, fresh, live, merged, held] = place.others;
            if said == Some(place.value) || held.is_none() || path == "status" {
                return Next::Skip;
            }
            if place.is_leaf() && said.is_none() && held == live && held != fresh {
                let key = place.field.map_or("", |(_, name)| name);
                let index = match merged {
                    _ if path.starts_with("data") && written["stringData"].get(key).is_some() => 0,
                    None => 1,
                    Some(_) => 2,
                };
                found[index].1.push(path.to_owned());
            }
            Next::Descend
        });
        found
    }
}
