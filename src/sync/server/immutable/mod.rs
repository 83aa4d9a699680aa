//! The fields that an update may not change.

mod built_in;
mod fields;
mod workloads;

use serde_json::Value;

use crate::sync::schema::Type;
use fields::Fields;

/// The paths at which `new` may not differ from `old` as it does. Both are in stored form.
pub fn changed(old: &Value, new: &Value, ty: Type) -> Vec<String> {
    let mut fields = Fields {
        old,
        new,
        refused: Vec::new(),
    };
    let text = |name| old[name].as_str().unwrap_or_default();
    let (group, _) = text("apiVersion").split_once('/').unwrap_or_default();
    match ty.go_name() {
        Some(_) => built_in::check(group, text("kind"), &mut fields),
        None => custom([old, new], ty, "", &mut fields.refused),
    }
    fields.refused
}

/// A CRD's rule about the old value runs only where there is one, and a new one.
fn custom([old, new]: [&Value; 2], ty: Type, prefix: &str, refused: &mut Vec<String>) {
    for (name, old) in old.as_object().into_iter().flatten() {
        let (new, field) = (&new[name], ty.field(name));
        if old == new || old.is_null() || new.is_null() || !field.is_known() {
            continue;
        }
        match field.is_immutable() {
            true => refused.push(format!("{prefix}{name}")),
            false => custom([old, new], field, &format!("{prefix}{name}."), refused),
        }
    }
}
