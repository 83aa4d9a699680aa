//! What a schema says about one place in an object.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::{Map, Value};

use super::node::{Child, Node};
use super::{Coverage, Schemas};

const OBJECT_META: &str = "io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta";

/// The prefixes of the types that the server decodes into Go structs.
const GO_TYPES: [&str; 4] = [
    "io.k8s.api.",
    "io.k8s.apimachinery.",
    "io.k8s.apiextensions-apiserver.",
    "io.k8s.kube-aggregator.",
];

/// What releases after [`super::BUILT_IN_RELEASE`] add.
#[derive(Deserialize)]
struct Later {
    /// By type.
    fields: HashMap<String, Vec<String>>,
    choices: Vec<Value>,
}

static LATER: LazyLock<Later> = LazyLock::new(|| {
    serde_json::from_str(include_str!("later.json")).expect("a test parses this file")
});

/// The bounds that a CRD sets on a value.
#[derive(Clone, Copy, Debug)]
pub struct Limits<'a> {
    pub pattern: Option<&'a str>,
    /// The least and the most: of a number itself, of a string's characters, or of a list's items.
    pub least: Option<f64>,
    pub most: Option<f64>,
}

/// The type at one place in an object. Below what the schema describes, every type is unknown.
#[derive(Clone, Copy, Debug)]
pub struct Type<'a> {
    schemas: Option<&'a Schemas>,
    /// Empty unless the place refers to a named type.
    name: &'a str,
    /// What is written at the place itself.
    usage: &'a Node,
    /// What that refers to, or else the same node.
    definition: &'a Node,
}

impl<'a> Type<'a> {
    pub(super) fn named(schemas: &'a Schemas, name: &'a str, node: &'a Node) -> Self {
        Self {
            schemas: Some(schemas),
            name,
            usage: node,
            definition: node,
        }
    }

    pub fn unknown() -> Self {
        static ANYTHING: LazyLock<Node> = LazyLock::new(Node::default);
        Self {
            schemas: None,
            name: "",
            usage: &ANYTHING,
            definition: &ANYTHING,
        }
    }

    /// A kind of which nothing is known but that it has the usual metadata.
    pub fn schemaless_kind() -> Self {
        static RESOURCE: LazyLock<Node> = LazyLock::new(|| Node {
            is_embedded_resource: true,
            ..Node::default()
        });
        Self {
            usage: &RESOURCE,
            definition: &RESOURCE,
            ..Self::unknown()
        }
    }

    fn at(self, usage: &'a Node) -> Self {
        let name = usage.all_of.first().unwrap_or(usage).reference.as_deref();
        match self.schemas.zip(name) {
            Some((schemas, name)) => Self {
                usage,
                ..schemas.named(name)
            },
            None => Self {
                name: "",
                usage,
                definition: usage,
                ..self
            },
        }
    }

    fn child(self, child: Option<&'a Child>) -> Self {
        match child {
            Some(Child::Typed(node)) => self.at(node),
            _ => Self::unknown(),
        }
    }

    /// The type of a struct's field, or of a map's values.
    pub fn field(self, name: &str) -> Self {
        let field = match self.definition.properties.get(name) {
            Some(node) => self.at(node),
            None => self.child(self.definition.additional_properties.as_ref()),
        };
        // A CRD's manifest leaves this type to the server.
        match name == "metadata" && self.is_resource() && field.go_name().is_none() {
            true => Schemas::built_in().named(OBJECT_META),
            false => field,
        }
    }

    pub fn item(self) -> Self {
        self.child(self.definition.items.as_ref())
    }

    pub fn is_known(self) -> bool {
        self.schemas.is_some()
    }

    /// Whether the server drops a field of this name, which the type does not declare.
    pub fn prunes(self, field: &str) -> bool {
        self.is_exhaustive() && self.lacks(field)
    }

    /// The same, if the destination's schemas are like these.
    pub fn lacks(self, field: &str) -> bool {
        let node = self.definition;
        let is_closed = self.is_struct() || (self.name.is_empty() && node.json_type == "object");
        let is_implied = self.is_resource() && matches!(field, "apiVersion" | "kind" | "metadata");
        self.coverage() != Coverage::Open
            && is_closed
            && !(node.preserves_unknown_fields || self.is_map())
            && !(self.declares(field) || is_implied)
    }

    /// Whether the destination is known to have no other fields than those that are declared.
    pub fn is_exhaustive(self) -> bool {
        self.coverage() == Coverage::Exhaustive
    }

    fn coverage(self) -> Coverage {
        self.schemas
            .map_or(Coverage::Open, |schemas| schemas.coverage)
    }

    /// Whether a release after that of the built-in schemas gives the type this field.
    pub fn is_later_field(self, field: &str) -> bool {
        let fields = LATER.fields.get(self.name).into_iter().flatten();
        !self.is_exhaustive() && fields.into_iter().any(|it| it == field)
    }

    pub fn is_later_choice(self, value: &Value) -> bool {
        !self.is_exhaustive() && LATER.choices.contains(value)
    }

    /// Whether this is a kind that a CRD defines.
    pub fn is_custom_resource(self) -> bool {
        let kinds = &self.definition.kinds;
        kinds.iter().any(|kind| kind.custom_name() == self.name)
    }

    pub fn preserves_unknown_fields(self) -> bool {
        self.definition.preserves_unknown_fields
    }

    fn is_resource(self) -> bool {
        !self.definition.kinds.is_empty() || self.definition.is_embedded_resource
    }

    /// Whether a CRD fixes the value with the rule `self == oldSelf`.
    pub fn is_immutable(self) -> bool {
        self.definition.validations.iter().any(|validation| {
            let rule: String = validation.rule.split_whitespace().collect();
            rule == "self==oldSelf" || rule == "oldSelf==self"
        })
    }

    /// The name of the Go type that the server decodes this into, such as `PodSpec`.
    pub fn go_name(self) -> Option<&'a str> {
        let is_go = GO_TYPES.iter().any(|prefix| self.name.starts_with(prefix));
        self.name.rsplit('.').next().filter(|_| is_go)
    }

    /// Empty unless it is a named type.
    pub fn name(self) -> &'a str {
        self.name
    }

    /// The version in a named type's name, such as `v2`.
    pub fn version(self) -> &'a str {
        self.name.rsplit('.').nth(1).unwrap_or_default()
    }

    pub fn json_type(self) -> &'a str {
        &self.definition.json_type
    }

    pub fn is_base64(self) -> bool {
        self.definition.format == "byte"
    }

    pub fn is_int32(self) -> bool {
        self.definition.format == "int32"
    }

    pub fn is_int_or_string(self) -> bool {
        self.definition.is_int_or_string || self.go_name() == Some("IntOrString")
    }

    /// The values of an enum; none for any other type.
    pub fn choices(self) -> &'a [Value] {
        &self.definition.choices
    }

    pub fn limits(self, value: &Value) -> Limits<'a> {
        let node = self.definition;
        let (least, most) = match value {
            Value::String(_) => (node.min_length, node.max_length),
            Value::Array(_) => (node.min_items, node.max_items),
            _ => (node.minimum, node.maximum),
        };
        Limits {
            pattern: node.pattern.as_deref(),
            least,
            most,
        }
    }

    pub fn is_nullable(self) -> bool {
        self.usage.nullable
    }

    pub fn is_struct(self) -> bool {
        !self.definition.properties.is_empty()
    }

    /// Whether the keys are free, as those of `labels` are.
    pub fn is_map(self) -> bool {
        self.definition.additional_properties.is_some()
    }

    pub fn declares(self, field: &str) -> bool {
        self.definition.properties.contains_key(field)
    }

    pub fn field_names(self) -> impl Iterator<Item = &'a str> {
        self.definition.properties.keys().map(String::as_str)
    }

    pub fn required(self) -> impl Iterator<Item = &'a str> {
        self.definition.required.iter().map(String::as_str)
    }

    pub fn requires(self, field: &str) -> bool {
        self.definition.required.iter().any(|name| name == field)
    }

    pub fn default(self) -> Option<&'a Value> {
        self.usage.default.as_ref()
    }

    pub fn field_defaults(self) -> impl Iterator<Item = (&'a str, &'a Value)> {
        let fields = self.definition.properties.iter();
        fields.filter_map(|(name, node)| Some((name.as_str(), node.default.as_ref()?)))
    }

    /// Whether a strategic merge treats the field with `merge`, `replace` or `retainKeys`.
    pub fn has_patch_strategy(self, strategy: &str) -> bool {
        self.usage.patch_strategy.split(',').any(|s| s == strategy)
    }

    /// The field by which a strategic merge pairs the list's items.
    pub fn merge_key(self) -> Option<&'a str> {
        self.usage.merge_key.as_deref()
    }

    /// Whether a server-side apply replaces this object whole.
    pub fn is_atomic_map(self) -> bool {
        match self.usage.map_type.as_str() {
            "" => self.definition.map_type == "atomic",
            map_type => map_type == "atomic",
        }
    }

    /// Whether a server-side apply merges this list item by item.
    pub fn is_associative(self) -> bool {
        match self.usage.list_type.as_str() {
            "" => self.has_patch_strategy("merge"),
            list_type => list_type != "atomic",
        }
    }

    /// The fields that identify an item of this associative list. A set has none.
    pub fn key_fields(self) -> &'a [String] {
        match self.usage.list_map_keys.as_slice() {
            [] => self.usage.merge_key.as_slice(),
            names => names,
        }
    }

    /// What identifies an item of this associative list, spelled as in `managedFields`.
    pub fn item_key(self, item: &Value) -> String {
        let names = self.key_fields();
        if names.is_empty() {
            return format!("v:{item}");
        }
        let key_field = |name: &String| {
            let value = item.get(name).or(self.item().field(name).default())?;
            Some((name.clone(), value.clone()))
        };
        let key: Map<_, _> = names.iter().filter_map(key_field).collect();
        format!("k:{}", Value::Object(key))
    }
}
