//! Keeps secret values out of everything that is printed, in two steps.
//!
//! First each object is masked by what it shows itself: a Secret's data, a literal under a name
//! such as `password`, a login in a URL. Masked objects differ exactly where the real ones do, so
//! nothing later needs the real ones. Then [`Masker::finish`] looks for the values of the first
//! step in the whole result, and yields the [`Masked`] type that the formats take.

mod assignments;
mod credentials;
mod embedded;
mod known;
mod masks;
mod names;
mod report;
mod scrubber;
mod shapes;
mod suspects;
#[cfg(test)]
mod tests;
mod walk;

use std::fmt;
use std::ops::Deref;
use std::sync::{Arc, Mutex};

use serde_json::Value;

pub use masks::differs_only_in_masks;
pub use names::is_sensitive;
pub use report::Maskable;
pub use scrubber::Scrubber;
pub use suspects::Suspects;

use crate::manifest::Resource;
use crate::once::lock;
use known::Known;
use walk::{Found, Walk};

/// The secret values that one command has met. Clones share them.
#[derive(Clone, Default)]
pub struct Ledger(Arc<Mutex<Known>>);

impl fmt::Debug for Ledger {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Ledger")
    }
}

#[derive(Clone, Copy)]
pub struct Masker<'a> {
    /// Turns all masking off.
    pub show_secrets: bool,
    /// Annotations of Secrets that are masked like their data.
    pub sensitive_annotations: &'a [String],
    pub ledger: &'a Ledger,
}

/// A result that is fit to print. Only [`Masker::finish`] makes one.
#[derive(Clone, Debug)]
pub struct Masked<T>(T);

impl Masker<'_> {
    /// Masks the two sides of a resource, either of which may be absent.
    pub fn pair(self, old: Option<&mut Value>, new: Option<&mut Value>) {
        if self.show_secrets {
            return;
        }
        let mut walk = self.walk();
        for object in [old, new].into_iter().flatten() {
            walk.object(object);
            walk.masks.start_new_side();
        }
        let known = Known::of(walk.found);
        lock(&self.ledger.0).merge(known);
    }

    pub fn object(self, object: &Value) -> Value {
        let mut object = object.clone();
        self.pair(Some(&mut object), None);
        object
    }

    /// Notes the secrets of resources that may not be printed themselves, such as unchanged ones.
    pub fn learn<'r>(self, resources: impl IntoIterator<Item = &'r Resource>) {
        if self.show_secrets {
            return;
        }
        let (mut walk, mut names) = (self.walk(), Vec::new());
        for resource in resources {
            names.extend([resource.name(), resource.namespace()]);
            if matches!(resource.kind(), "Secret" | "Application") {
                walk.object(&mut resource.value().clone());
            }
        }
        let known = Known::of(walk.found);
        let mut ledger = lock(&self.ledger.0);
        ledger.merge(known);
        names.into_iter().for_each(|name| ledger.add_public(name));
    }

    /// Notes values that are secret whatever they are called, such as decrypted ones.
    pub fn learn_values<'v>(self, values: impl IntoIterator<Item = &'v str>) {
        let named = |value: &str| ("password".to_owned(), value.to_owned());
        let known = Known::of(Found {
            values: values.into_iter().map(named).collect(),
            ..Found::default()
        });
        lock(&self.ledger.0).merge(known);
    }

    /// Masks every value met so far, wherever in `result` it is and however it is spelled.
    pub fn finish<T: Maskable>(self, mut result: T) -> Masked<T> {
        if !self.show_secrets {
            result.mask(&mut Scrubber::new(lock(&self.ledger.0).distinctive()));
        }
        Masked(result)
    }

    fn walk(&self) -> Walk<'_> {
        Walk {
            sensitive_annotations: self.sensitive_annotations,
            stray_keys: lock(&self.ledger.0).stray_keys.clone(),
            ..Walk::default()
        }
    }
}

impl<T> Masked<T> {
    /// For a part of the result, which `select` must take from nowhere else.
    pub fn part<U>(&self, select: impl FnOnce(&T) -> U) -> Masked<U> {
        Masked(select(&self.0))
    }

    #[cfg(test)]
    pub fn unchecked(result: T) -> Self {
        Self(result)
    }
}

impl<T> Deref for Masked<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}
