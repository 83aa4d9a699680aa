//! Argo CD's ignore rules, as its comparison and `RespectIgnoreDifferences=true` use them.

use serde_json::Value;

use super::admitted::extends;
use super::schema::Type;
use super::server::canonical;
use super::stored::Stored;
use crate::diff::argocd_ignore::{Jq, Rules};
use crate::error::Result;
use crate::manifest::ResourceId;

/// One app's rules. They take many objects at once, since each jq expression costs a process.
#[derive(Clone, Copy)]
pub struct Ignoring<'a> {
    pub rules: &'a Rules<'a>,
    pub jq: &'a dyn Jq,
}

/// A resource that exists, and what git wants it to be.
#[derive(Clone, Copy)]
pub struct Existing<'a> {
    pub id: &'a ResourceId,
    pub live: &'a Stored,
    pub manifest: &'a Value,
    pub ty: Type<'a>,
}

/// A manifest with the live values of its ignored fields.
pub struct Respected {
    pub manifest: Value,
    /// The names of the lists that were copied whole, over other edits.
    pub frozen_lists: Vec<String>,
}

impl Ignoring<'_> {
    /// Takes the ignored fields out of the versions of each resource. Returns warnings about
    /// skipped rules.
    pub fn strip(&self, resources: Vec<(Existing, Vec<&mut Value>)>) -> Result<Vec<String>> {
        let mut objects = Vec::new();
        for (existing, mut versions) in resources {
            self.trust_managers(existing, &mut versions);
            objects.extend(versions.into_iter().map(|version| (existing.id, version)));
        }
        self.rules.remove(&mut objects, self.jq)
    }

    /// A trusted manager's field is ignored where the cluster differs from the manifest.
    fn trust_managers(&self, existing: Existing, versions: &mut [&mut Value]) {
        let Existing { id, live, ty, .. } = existing;
        let trusted = self.rules.managers(id);
        if trusted.is_empty() {
            return;
        }
        let mut manifest = existing.manifest.clone();
        canonical::normalize(&mut manifest, ty);
        let owned = live.owned(|manager| trusted.contains(&manager.name.as_str()));
        let ignored = owned.where_differing(&live.object, &manifest, ty);
        versions
            .iter_mut()
            .for_each(|version| ignored.remove_from(version, ty));
    }

    /// What a sync under `RespectIgnoreDifferences=true` sends; `None` where no rule applies.
    pub fn with_live_values(&self, resources: &[Existing]) -> Result<Vec<Option<Respected>>> {
        let copies = |it: &Existing| {
            (self.rules.may_ignore(it.id)).then(|| [it.manifest.clone(), it.live.object.clone()])
        };
        let mut stripped = Vec::from_iter(resources.iter().map(copies));
        let ruled = resources.iter().zip(&mut stripped);
        let ruled =
            ruled.filter_map(|(it, copies)| Some((*it, copies.as_mut()?.iter_mut().collect())));
        let ruled = Vec::from_iter(ruled);
        if !ruled.is_empty() {
            self.strip(ruled)?;
        }
        let restore = |(existing, copies): (&Existing, Option<[Value; 2]>)| {
            let [mut manifest, mut unignored] = copies?;
            // The sync never copies a status.
            if let (Value::Object(fields), Some(status)) =
                (&mut unignored, existing.live.object.get("status"))
            {
                fields.insert("status".to_owned(), status.clone());
            }
            let source = Source {
                name: "",
                written: existing.manifest,
                live: &existing.live.object,
                unignored: &unignored,
                ty: existing.ty,
            };
            let mut frozen_lists = Vec::new();
            source.copy_into(&mut manifest, &mut frozen_lists);
            Some(Respected {
                manifest,
                frozen_lists,
            })
        };
        Ok(resources.iter().zip(stripped).map(restore).collect())
    }
}

/// One place in a manifest as it is `written`, and in the live object with and without what is
/// ignored.
struct Source<'a> {
    name: &'a str,
    written: &'a Value,
    live: &'a Value,
    unignored: &'a Value,
    ty: Type<'a>,
}

impl Source<'_> {
    fn copy_into(&self, manifest: &mut Value, frozen: &mut Vec<String>) {
        match (self.live, self.unignored) {
            (live, unignored) if live == unignored => {}
            (Value::Object(live), Value::Object(_)) => {
                if !manifest.is_object() {
                    *manifest = serde_json::Map::new().into();
                }
                for (name, live) in live
                    .iter()
                    .filter(|(name, it)| **it != self.unignored[name])
                {
                    let field = Source {
                        name,
                        written: &self.written[name],
                        live,
                        unignored: &self.unignored[name],
                        ty: self.ty.field(name),
                    };
                    field.copy_into(&mut manifest[name], frozen);
                }
            }
            (Value::Array(live), Value::Array(_)) if self.ty.has_patch_strategy("merge") => {
                self.copy_items(live, manifest, frozen);
            }
            // A list without a merge key is copied whole, but only if git's has an ignored field too.
            _ if !self.written.is_null() && self.written == manifest => {}
            _ => {
                if manifest.is_array() && !extends(self.unignored, manifest) {
                    frozen.push(self.name.to_owned());
                }
                *manifest = self.live.clone();
            }
        }
    }

    fn copy_items(&self, live: &[Value], manifest: &mut Value, frozen: &mut Vec<String>) {
        let key = self.ty.merge_key();
        let place = |list: &Value, item: &Value| {
            let is_same = |other: &Value| key.map_or(other == item, |key| other[key] == item[key]);
            list.as_array()?.iter().position(is_same)
        };
        if !manifest.is_array() {
            *manifest = Value::Array(Vec::new());
        }
        for live in live {
            let [written, unignored] = [self.written, self.unignored]
                .map(|list| place(list, live).map_or(&Value::Null, |index| &list[index]));
            let item = Source {
                name: self.name,
                written,
                live,
                unignored,
                ty: self.ty.item(),
            };
            match (place(manifest, live), &mut *manifest) {
                (Some(index), manifest) => item.copy_into(&mut manifest[index], frozen),
                (None, Value::Array(items)) if live != unignored => {
                    let mut added = Value::from_iter(key.map(|key| (key, live[key].clone())));
                    item.copy_into(&mut added, frozen);
                    items.push(added);
                }
                (None, _) => {}
            }
        }
    }
}
