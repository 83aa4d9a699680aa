//! Kubernetes types inside custom resources, whose spellings are evened out like built-in ones.

use serde_json::Value;

use crate::argocd::overrides::{KnownTypeField, Overrides, group_and_kind};
use crate::manifest::ResourceId;
use crate::sync::{Schemas, Type, canonicalize, quantity};
use crate::template::{format_duration, parse_duration};

/// The fields to normalize in one kind.
pub struct KnownTypes(Vec<KnownTypeField>);

impl KnownTypes {
    pub fn of(id: &ResourceId, overrides: &Overrides) -> Self {
        let is_own = |key: &str| group_and_kind(key) == (id.group.as_str(), id.kind.as_str());
        let own = overrides.by_kind.iter().filter(|(key, _)| is_own(key));
        let mut fields: Vec<_> = own.flat_map(|(_, o)| o.known_type_fields.clone()).collect();
        if fields.is_empty() && is_own("argoproj.io/Rollout") {
            fields.push(KnownTypeField {
                field: "spec.template.spec".to_owned(),
                type_name: "core/v1/PodSpec".to_owned(),
            });
        }
        Self(fields)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `core` holds the types of the core API group.
    pub fn normalize(&self, object: &mut Value, core: &Schemas) {
        for known in &self.0 {
            let path: Vec<_> = known.field.split('.').collect();
            visit(object, &path, &|value| {
                round_trip(value, &known.type_name, core)
            });
        }
    }
}

/// A list on the way stands for each of its items.
fn visit(value: &mut Value, path: &[&str], action: &dyn Fn(&mut Value)) {
    match (value, path) {
        (Value::Array(items), _) => {
            for item in items.iter_mut().filter(|item| item.is_object()) {
                visit(item, path, action);
            }
        }
        (value, []) => action(value),
        (value, [first, rest @ ..]) => {
            if let Some(inner) = value.get_mut(first) {
                visit(inner, rest, action);
            }
        }
    }
}

fn round_trip(value: &mut Value, type_name: &str, core: &Schemas) {
    match type_name {
        "core/Quantity" => respell(value, quantity::canonical),
        "meta/v1/Duration" => respell(value, duration),
        "core/v1/ResourceList" => {
            for amount in value
                .as_object_mut()
                .into_iter()
                .flat_map(|list| list.values_mut())
            {
                respell(amount, quantity::canonical);
            }
        }
        _ => {
            if let Some(name) = type_name.strip_prefix("core/v1/") {
                let ty = core.named(&format!("io.k8s.api.core.v1.{name}"));
                canonicalize(value, ty);
                keep_declared(value, ty);
            }
        }
    }
}

fn respell(value: &mut Value, spelling: fn(&Value) -> Option<String>) {
    if let Some(spelled) = spelling(value) {
        *value = spelled.into();
    }
}

/// Drops unknown fields, and the empty structs that Go cannot tell from absent ones.
fn keep_declared(value: &mut Value, ty: Type) {
    match value {
        Value::Object(fields) if ty.is_struct() => fields.retain(|name, value| {
            let field = ty.field(name);
            keep_declared(value, field);
            ty.declares(name) && !(value.is_object() && field.default() == Some(value))
        }),
        Value::Array(items) => {
            for item in items {
                keep_declared(item, ty.item());
            }
        }
        _ => {}
    }
}

/// Go's spelling, such as `1h30m0s` for `90m`.
fn duration(value: &Value) -> Option<String> {
    parse_duration(value.as_str()?).map(format_duration)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::argocd::overrides::Override;

    fn id(group: &str, kind: &str) -> ResourceId {
        ResourceId {
            group: group.to_owned(),
            kind: kind.to_owned(),
            ..ResourceId::default()
        }
    }

    #[test]
    fn a_rollouts_template_is_a_pod_spec() {
        let pod = json!({"hostNetwork": false, "typo": 1, "containers": [
            {"name": "a", "resources": {"limits": {"cpu": 0.5}}},
            {"name": "b", "resources": {}},
        ]});
        let mut rollout = json!({"spec": {"template": {"spec": pod}}});
        KnownTypes::of(&id("argoproj.io", "Rollout"), &Overrides::default())
            .normalize(&mut rollout, Schemas::built_in());
        let containers =
            json!([{"name": "a", "resources": {"limits": {"cpu": "500m"}}}, {"name": "b"}]);
        assert_eq!(
            rollout["spec"]["template"]["spec"],
            json!({"containers": containers})
        );
    }

    #[test]
    fn known_type_fields_cross_lists() {
        let field = |field: &str, type_name: &str| KnownTypeField {
            field: field.to_owned(),
            type_name: type_name.to_owned(),
        };
        let known_type_fields = vec![
            field("jobs.every", "meta/v1/Duration"),
            field("size", "core/Quantity"),
        ];
        let plan = Override {
            known_type_fields,
            ..Override::default()
        };
        let overrides = Overrides {
            by_kind: [("example.com/Plan".to_owned(), plan)].into(),
            ..Overrides::default()
        };
        let jobs = |lengths: [&str; 5]| lengths.map(|every| json!({"every": every}));
        let mut plan =
            json!({"size": "1024Mi", "jobs": jobs(["90m", "1.5s", "2160h", "0.5s", "soon"])});
        KnownTypes::of(&id("example.com", "Plan"), &overrides)
            .normalize(&mut plan, Schemas::built_in());
        assert_eq!(
            plan,
            json!({"size": "1Gi", "jobs": jobs(["1h30m0s", "1.5s", "2160h0m0s", "500ms", "soon"])})
        );
    }
}
