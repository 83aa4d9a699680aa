//! Values that the server cannot decode, as when YAML reads an unquoted `y` as true.

use serde_json::Value;

use crate::sync::quantity;
use crate::sync::schema::Type;
use crate::sync::walk::{Next, Place};

/// Each as a phrase, such as `spec.replicas is no integer`.
pub fn find(manifest: &Value, ty: Type) -> Vec<String> {
    let mut found = Vec::new();
    // Nearly every manifest is sound, and this pass makes no paths.
    if is_sound(manifest, ty) {
        return found;
    }
    Place::root(manifest, [], ty).walk(|place, path| {
        let Some(wanted) = mismatch(place.value, place.ty) else {
            return if is_checked(place.ty) {
                Next::Descend
            } else {
                Next::Skip
            };
        };
        found.push(match place.value {
            Value::String(text) if wanted == "quantity" => {
                format!("{path} is {text}, which is no quantity")
            }
            _ => format!("{path} is no {wanted}"),
        });
        Next::Skip
    });
    found
}

fn is_sound(value: &Value, ty: Type) -> bool {
    match value {
        _ if !is_checked(ty) => true,
        _ if mismatch(value, ty).is_some() => false,
        Value::Object(fields) => fields.iter().all(|(name, it)| is_sound(it, ty.field(name))),
        Value::Array(items) => items.iter().all(|item| is_sound(item, ty.item())),
        _ => true,
    }
}

/// A CRD's own schema has unions that OpenAPI does not describe.
fn is_checked(ty: Type) -> bool {
    ty.is_known() && ty.go_name() != Some("JSONSchemaProps")
}

/// What the value should have been.
fn mismatch<'a>(value: &Value, ty: Type<'a>) -> Option<&'a str> {
    // A plugin that did not run may have left a placeholder.
    let is_placeholder = value
        .as_str()
        .is_some_and(|text| text.contains(['<', '$', '[']));
    let fits = match ty.json_type() {
        _ if value.is_null() || is_placeholder || !is_checked(ty) => true,
        _ if ty.go_name() == Some("Quantity") => {
            return quantity::canonical(value).is_none().then_some("quantity");
        }
        "string" => value.is_string(),
        "boolean" => value.is_boolean(),
        "integer" => value.is_i64() || value.is_u64(),
        "number" => value.is_number(),
        "array" => value.is_array(),
        "object" => value.is_object(),
        _ => true,
    };
    (!fits).then(|| ty.json_type())
}
