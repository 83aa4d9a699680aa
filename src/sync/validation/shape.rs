//! What a schema says of one value.

use std::collections::HashSet;

use base64::Engine;
use base64::engine::general_purpose::{GeneralPurpose, GeneralPurposeConfig};
use serde_json::{Number, Value};

use super::at::At;
use super::faults::{FaultKind, Faults};
use crate::manifest::names;
use crate::spelling::nearest;
use crate::sync::quantity;
use crate::sync::schema::{Schemas, Type};
use crate::template::compile_regexp;
use crate::wording::list;

const LONGEST_QUOTE: usize = 32;
const TOO_LARGE: &str = "does not fit in 32 bits";

/// Go's decoder does not mind stray bits.
const BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
);

/// Fields that Go types declare as required, though the server fills them in or takes them empty.
const OPTIONAL_AFTER_ALL: [(&str, &str); 21] = [
    ("CSIDriver", "spec"),
    ("CSINode", "spec"),
    ("CSINodeSpec", "drivers"),
    ("ControllerRevision", "revision"),
    ("CustomResourceDefinitionVersion", "served"),
    ("CustomResourceDefinitionVersion", "storage"),
    ("Event", "involvedObject"),
    ("HTTPHeader", "value"),
    ("ISCSIPersistentVolumeSource", "lun"),
    ("ISCSIVolumeSource", "lun"),
    ("LimitRangeSpec", "limits"),
    ("PodFailurePolicy", "rules"),
    ("PodFailurePolicyOnPodConditionsPattern", "status"),
    ("PreferredSchedulingTerm", "preference"),
    ("PriorityClass", "value"),
    ("RoleRef", "apiGroup"),
    ("ScaleIOPersistentVolumeSource", "secretRef"),
    ("ScaleIOVolumeSource", "secretRef"),
    ("SleepAction", "seconds"),
    ("Sysctl", "value"),
    ("TokenRequest", "audience"),
];

/// Says whether the value has its type.
pub fn check_type(at: &At, ty: Type, is_built_in: bool, faults: &mut Faults) -> bool {
    let value = at.value;
    let is_integer = || value.as_f64().is_some_and(|it| it.fract() == 0.0);
    let problem = match (ty.json_type(), value) {
        ("object", Value::Object(_))
        | ("array", Value::Array(_))
        | ("boolean", Value::Bool(_))
        | ("number", Value::Number(_)) => return true,
        ("string", Value::String(text)) => match ty.is_base64() && !is_base64(text) {
            true => "is not base64".to_owned(),
            false => return true,
        },
        ("integer", Value::Number(number)) if is_integer() => {
            // A CRD may name that format too, but not every release enforces it there.
            if fits_32_bits(number) || !(is_built_in && ty.is_int32()) {
                return true;
            }
            TOO_LARGE.to_owned()
        }
        ("", _) if ty.go_name() == Some("Quantity") => match quantity::is_valid(value) {
            true => return true,
            false => format!("is {}, which is no quantity", quoted(value)),
        },
        ("", Value::Number(number)) if is_built_in && ty.is_int_or_string() && is_integer() => {
            match fits_32_bits(number) {
                true => return true,
                false => TOO_LARGE.to_owned(),
            }
        }
        ("", _) if !ty.is_int_or_string() || value.is_string() || is_integer() => return true,
        ("", _) => format!("is {}, not an integer or a string", noun(value)),
        ("string", Value::Bool(_) | Value::Number(_)) => {
            format!("is {}, not a string (put it in quotes)", noun(value))
        }
        ("array", _) => format!("is {}, not a list", noun(value)),
        ("object", _) => format!("is {}, not a map", noun(value)),
        ("integer", _) => format!("is {}, not an integer", noun(value)),
        (wanted, _) => format!("is {}, not a {wanted}", noun(value)),
    };
    faults.add(FaultKind::Mistyped, at, problem);
    false
}

fn fits_32_bits(number: &Number) -> bool {
    let range = f64::from(i32::MIN)..=f64::from(i32::MAX);
    number.as_f64().is_some_and(|it| range.contains(&it))
}

fn is_base64(text: &str) -> bool {
    BASE64.decode(text.replace(['\r', '\n'], "")).is_ok()
}

fn noun(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "a boolean",
        Value::Number(_) => "a number",
        Value::String(_) => "a string",
        Value::Array(_) => "a list",
        Value::Object(_) => "a map",
    }
}

/// A long value is likelier to be something that does not belong there, and may be secret.
fn quoted(value: &Value) -> String {
    match value {
        Value::String(text) if text.is_empty() => "empty".to_owned(),
        Value::String(text) if text.len() <= LONGEST_QUOTE => text.clone(),
        Value::Bool(_) | Value::Number(_) => value.to_string(),
        _ => noun(value).to_owned(),
    }
}

pub fn unknown_field(at: &At, name: &str, ty: Type, is_refused: bool, faults: &mut Faults) {
    let field = at.field(name);
    let kind = FaultKind::UnknownField;
    if ty.is_later_field(name) {
        let problem = "is a field of a later release".to_owned();
        return faults.push(FaultKind::OfLaterRelease, false, &field, problem);
    }
    // A slip in a flow map turns a value, which may be secret, into a key without one.
    if field.value.is_null() || !names::is_label_key(name) {
        if is_refused || !field.value.is_null() || name.contains(':') {
            faults.push(kind, is_refused, at, "has a stray key".to_owned());
        }
        return;
    }
    let mut known = Vec::from_iter(ty.field_names());
    known.retain(|it| {
        let distance = strsim::damerau_levenshtein(&it.to_lowercase(), &name.to_lowercase());
        distance <= 2 && distance < name.len() / 2
    });
    known.sort_unstable();
    let problem = match nearest(name, known) {
        Some(meant) => format!("is an unknown field (did you mean {meant}?)"),
        None => "is an unknown field".to_owned(),
    };
    faults.push(kind, is_refused, &field, problem);
}

pub fn check_repeats(at: &At, ty: Type, is_server_side: bool, faults: &mut Faults) {
    let items = at.value.as_array().map_or(&[][..], Vec::as_slice);
    // Finalizers are the one Go list in a custom resource, and only a server-side apply minds.
    if items.len() < 2
        || !ty.is_associative()
        || (ty.has_patch_strategy("merge") && !is_server_side)
    {
        return;
    }
    let mut keys = HashSet::new();
    if !items.iter().all(|item| keys.insert(ty.item_key(item))) {
        let problem = match ty.key_fields() {
            [] => "has one entry twice".to_owned(),
            names => format!("has two entries with the same {}", names.join(" and ")),
        };
        let reason = match ty.has_patch_strategy("merge") {
            true => ", which a server-side apply does not allow",
            false => "",
        };
        faults.invalid(at, problem + reason);
    }
}

/// For Kubernetes' own types. Says whether all that is required is there.
pub fn check_go_constraints(at: &At, ty: Type, faults: &mut Faults) -> bool {
    // An empty field is mostly taken as not set, but an empty item is not.
    if at.text().is_some() || (at.is_item() && at.value.is_string()) {
        check_choice(at, ty, faults);
    }
    let Some(go_name) = ty.go_name().filter(|_| at.value.is_object()) else {
        return true;
    };
    // Releases differ in what they declare, far more than in what they enforce.
    let required = Schemas::built_in().named(ty.name()).required();
    let required = required.filter(|name| !OPTIONAL_AFTER_ALL.contains(&(go_name, name)));
    required
        .filter(|name| !faults.require(&at.field(name)))
        .count()
        == 0
}

/// For a CRD's schema.
pub fn check_constraints(at: &At, ty: Type, faults: &mut Faults) {
    check_choice(at, ty, faults);
    let limits = ty.limits(at.value);
    let (size, unit) = match at.value {
        Value::String(text) => {
            let pattern = limits.pattern;
            let regex = pattern.and_then(|it| compile_regexp(it).ok()?);
            if let Some((pattern, _)) = pattern.zip(regex).filter(|(_, it)| !it.is_match(text)) {
                faults.invalid(
                    at,
                    match pattern.len() <= 2 * LONGEST_QUOTE {
                        true => format!("does not match {pattern}"),
                        false => "does not match its pattern".to_owned(),
                    },
                );
            }
            (text.chars().count() as f64, " characters")
        }
        Value::Number(number) => (number.as_f64().unwrap_or_default(), ""),
        Value::Array(items) => (items.len() as f64, " items"),
        Value::Object(fields) => {
            for name in ty.required() {
                let field = ty.field(name);
                let is_given = fields
                    .get(name)
                    .is_some_and(|it| !it.is_null() || field.is_nullable());
                let is_set_aside = at.is_root() && name == "status";
                if !is_given && !is_set_aside && field.default().is_none() {
                    faults.incomplete(&at.field(name), "is missing");
                }
            }
            return;
        }
        Value::Null | Value::Bool(_) => return,
    };
    let verb = if unit.is_empty() { "be" } else { "have" };
    if let Some(least) = limits.least.filter(|least| size < *least) {
        faults.invalid(at, format!("must {verb} at least {least}{unit}"));
    } else if let Some(most) = limits.most.filter(|most| size > *most) {
        faults.invalid(at, format!("must {verb} at most {most}{unit}"));
    }
}

fn check_choice(at: &At, ty: Type, faults: &mut Faults) {
    let is_it = |it: &Value| it == at.value || it.is_number() && it.as_f64() == at.value.as_f64();
    let choices = ty.choices();
    if choices.is_empty() || choices.iter().any(is_it) {
        return;
    }
    let kind = match ty.is_later_choice(at.value) {
        true => FaultKind::OfLaterRelease,
        false => FaultKind::Invalid,
    };
    let choices = Vec::from_iter(choices.iter().filter(|it| *it != "").map(quoted));
    faults.add(kind, at, not_one_of(at, &choices));
}

pub fn one_of(at: &At, choices: &[&str], faults: &mut Faults) {
    if at.text().is_some_and(|text| !choices.contains(&text)) {
        faults.invalid(at, not_one_of(at, choices));
    }
}

fn not_one_of(at: &At, choices: &[impl AsRef<str>]) -> String {
    let words = if choices.len() == 1 {
        "not"
    } else {
        "not one of"
    };
    format!("is {}, {words} {}", quoted(at.value), list(choices, 6))
}
