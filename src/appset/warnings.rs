//! What one expansion has to say beside its apps.

use std::collections::BTreeSet;
use std::sync::Mutex;

use crate::once::lock;
use crate::report::{Hides, Warning, WarningCode};

#[derive(Default)]
pub struct Warnings(Mutex<BTreeSet<Warning>>);

impl Warnings {
    pub fn warn(&self, warning: impl Into<String>) {
        lock(&self.0).insert(Warning::new(WarningCode::Generator, warning));
    }

    /// Says why Argo CD's set may yield apps that this expansion lacks.
    pub fn may_lack_apps(&self, cause: impl Into<String>) {
        lock(&self.0).insert(Warning::new(WarningCode::Generator, cause).hiding(Hides::Apps));
    }

    pub fn all(&self) -> BTreeSet<Warning> {
        lock(&self.0).clone()
    }
}
