//! What an API server's OpenAPI v3 documents say about merging and defaulting.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Map, Value};

use crate::error::Result;

/// The prefix of the kinds that client-go has compiled in.
const BUILT_IN: &str = "io.k8s.api.";

/// Further types that the server decodes into Go structs.
const OTHER_GO_TYPES: [&str; 3] = [
    "io.k8s.apimachinery.",
    "io.k8s.apiextensions-apiserver.",
    "io.k8s.kube-aggregator.",
];

/// The types of one API group version.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Schemas {
    schemas: HashMap<String, Node>,
    #[serde(skip)]
    names_by_kind: HashMap<GroupKind, String>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(default)]
struct GroupKind {
    group: String,
    kind: String,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Node {
    #[serde(rename = "$ref")]
    reference: Option<String>,
    all_of: Vec<Node>,
    #[serde(rename = "type")]
    json_type: String,
    format: String,
    nullable: bool,
    default: Option<Value>,
    required: Vec<String>,
    properties: HashMap<String, Node>,
    additional_properties: Option<Child>,
    items: Option<Child>,
    #[serde(rename = "x-kubernetes-group-version-kind")]
    kinds: Vec<GroupKind>,
    #[serde(rename = "x-kubernetes-patch-strategy")]
    patch_strategy: String,
    #[serde(rename = "x-kubernetes-patch-merge-key")]
    merge_key: Option<String>,
    #[serde(rename = "x-kubernetes-list-type")]
    list_type: String,
    #[serde(rename = "x-kubernetes-list-map-keys")]
    list_map_keys: Vec<String>,
    #[serde(rename = "x-kubernetes-map-type")]
    map_type: String,
}

/// Where OpenAPI allows a boolean in place of a schema.
#[derive(Debug, Deserialize)]
#[serde(untagged)]
enum Child {
    Typed(Box<Node>),
    Untyped(IgnoredAny),
}

impl Schemas {
    pub fn parse(document: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Document {
            components: Schemas,
        }
        let mut parsed = serde_json::from_slice::<Document>(document)?.components;
        for (name, node) in &parsed.schemas {
            for kind in &node.kinds {
                parsed.names_by_kind.insert(kind.clone(), name.clone());
            }
        }
        Ok(parsed)
    }

    pub fn kind(&self, group: &str, kind: &str) -> Type<'_> {
        let wanted = GroupKind {
            group: group.to_owned(),
            kind: kind.to_owned(),
        };
        let name = self.names_by_kind.get(&wanted);
        name.map_or_else(Type::unknown, |name| self.named(name))
    }

    /// A type by its full name, such as `io.k8s.api.core.v1.PodSpec`.
    pub fn named(&self, name: &str) -> Type<'_> {
        match self.schemas.get_key_value(name) {
            Some((name, node)) => Type {
                schemas: Some(self),
                name,
                usage: node,
                definition: node,
            },
            None => Type::unknown(),
        }
    }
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
    pub fn unknown() -> Self {
        static ANYTHING: LazyLock<Node> = LazyLock::new(Node::default);
        Self {
            schemas: None,
            name: "",
            usage: &ANYTHING,
            definition: &ANYTHING,
        }
    }

    fn at(self, usage: &'a Node) -> Self {
        let reference = usage.all_of.first().unwrap_or(usage).reference.as_deref();
        let name = reference.and_then(|path| path.rsplit('/').next());
        // In a CRD's own schema, these unions nearly always hold their first member.
        let name = name.map(|name| name.trim_end_matches("OrArray").trim_end_matches("OrBool"));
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
        match self.definition.properties.get(name) {
            Some(node) => self.at(node),
            None => self.child(self.definition.additional_properties.as_ref()),
        }
    }

    pub fn item(self) -> Self {
        self.child(self.definition.items.as_ref())
    }

    pub fn is_known(self) -> bool {
        self.schemas.is_some()
    }

    /// Whether kubectl and Argo CD patch this kind with a strategic merge.
    pub fn is_built_in(self) -> bool {
        self.name.starts_with(BUILT_IN)
    }

    /// The name of the Go type that the server decodes this into, such as `PodSpec`.
    pub fn go_name(self) -> Option<&'a str> {
        let is_go = self.is_built_in() || OTHER_GO_TYPES.iter().any(|p| self.name.starts_with(p));
        self.name.rsplit('.').next().filter(|_| is_go)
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

    /// What identifies an item of this associative list, spelled as in `managedFields`.
    pub fn item_key(self, item: &Value) -> String {
        let names = match self.usage.list_map_keys.as_slice() {
            [] => self.usage.merge_key.as_slice(),
            names => names,
        };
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
