//! What is wrong with a manifest by itself, whatever is live.
//!
//! It errs on the side of silence: each rule is one that the API server enforces, and
//! `tests/cli/findings/validity/` holds them against a real one.

mod at;
mod faults;
mod fields;
mod kinds;
mod metadata;
mod pods;
mod shape;
#[cfg(test)]
mod tests;

use serde_json::Value;

pub use faults::{Fault, FaultKind};

use super::options::Method;
use super::schema::Type;
use super::server::clashes;
use at::At;
use faults::Faults;

/// All that is wrong, in the manifest's order.
pub fn faults(manifest: &Value, ty: Type, method: Method) -> Vec<Fault> {
    let mut walk = Walk::new(manifest, ty, method, true);
    let root = At::root(manifest);
    metadata::check_object(&root, ty, &mut walk.faults);
    walk.visit(&root, ty, false);
    walk.faults.into_vec()
}

/// Whether the server stops at reading the manifest, before it merges or validates anything.
pub fn is_undecodable(manifest: &Value, ty: Type, method: Method) -> bool {
    let mut walk = Walk::new(manifest, ty, method, false);
    walk.visit(&At::root(manifest), ty, false);
    walk.faults.into_vec().iter().any(|it| it.is_refused)
}

struct Walk<'a> {
    manifest: &'a Value,
    is_server_side: bool,
    /// Whether to go beyond types and unknown fields.
    validates: bool,
    is_built_in: bool,
    faults: Faults,
}

impl<'a> Walk<'a> {
    fn new(manifest: &'a Value, ty: Type, method: Method, validates: bool) -> Self {
        let is_built_in = ty.go_name().is_some();
        Self {
            manifest,
            is_server_side: method == Method::ServerSideApply,
            // An aggregated server's schemas say little about what it enforces.
            validates: validates && (is_built_in || ty.is_custom_resource()),
            is_built_in,
            faults: Faults::default(),
        }
    }

    /// `keeps_unknown` is what a list that preserves unknown fields hands down to its items.
    fn visit(&mut self, at: &At, ty: Type, keeps_unknown: bool) {
        let go_name = ty.go_name();
        // A CRD's own schema has unions that OpenAPI does not describe.
        if at.value.is_null() || go_name == Some("JSONSchemaProps") {
            return;
        }
        if !shape::check_type(at, ty, self.is_built_in, &mut self.faults) {
            return;
        }
        if self.validates {
            self.validate(at, ty, go_name);
        }
        match at.value {
            Value::Object(_) => self.visit_fields(at, ty, keeps_unknown),
            Value::Array(_) if ty.is_known() => {
                if self.is_server_side || (self.validates && !self.is_built_in) {
                    shape::check_repeats(at, ty, self.is_server_side, &mut self.faults);
                }
                let keeps_unknown = keeps_unknown || ty.preserves_unknown_fields();
                for item in at.items() {
                    self.visit(&item, ty.item(), keeps_unknown);
                }
            }
            _ => {}
        }
    }

    fn visit_fields(&mut self, at: &At, ty: Type, keeps_unknown: bool) {
        for (name, field) in at.fields() {
            // The server sets the status aside.
            if at.is_root() && name == "status" {
                continue;
            }
            let field_type = ty.field(name);
            if field_type.is_known() {
                self.visit(&field, field_type, false);
            } else if ty.lacks(name) && !keeps_unknown {
                shape::unknown_field(at, name, ty, self.is_server_side, &mut self.faults);
            }
        }
    }

    fn validate(&mut self, at: &At, ty: Type, go_name: Option<&str>) {
        let faults = &mut self.faults;
        if !self.is_built_in {
            // The Go types in a custom resource are its metadata, which has rules of its own.
            if go_name.is_none() {
                shape::check_constraints(at, ty, faults);
            }
            return;
        }
        if !shape::check_go_constraints(at, ty, faults) {
            return;
        }
        let Some(go_name) = go_name.filter(|_| at.value.is_object()) else {
            return;
        };
        // A metric's labels are not Kubernetes' own.
        if go_name.starts_with("LabelSelector") && at.is_below("metric") {
            return;
        }
        match clashes::within(ty, at.value) {
            Some(clash) if clash.starts_with("no ") => {
                faults.incomplete(at, format!("has {clash}"))
            }
            Some(clash) => faults.invalid(at, format!("has {clash}")),
            None => {}
        }
        pods::check(go_name, at, self.manifest, faults);
        kinds::check(go_name, at, faults);
        fields::check(go_name, at, ty, faults);
    }
}
