//! What OpenAPI v3 schemas say about merging, pruning and defaulting.
//!
//! They come from a cluster, from a CRD's manifest, or from `built_in.json`. That file is an
//! excerpt of a real API server's documents, which `tests/cli/sync/schemas.rs` checks and rewrites.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::{Map, Value};

use crate::error::Result;

const OBJECT_META: &str = "io.k8s.apimachinery.pkg.apis.meta.v1.ObjectMeta";

/// The prefixes of the types that the server decodes into Go structs.
const GO_TYPES: [&str; 4] = [
    "io.k8s.api.",
    "io.k8s.apimachinery.",
    "io.k8s.apiextensions-apiserver.",
    "io.k8s.kube-aggregator.",
];

/// The types of some kinds.
#[derive(Debug, Default)]
pub struct Schemas {
    schemas: HashMap<String, Node>,
    /// By API version and kind.
    names_by_kind: HashMap<(String, String), String>,
    /// Whether the destination is known to have no further fields.
    is_exhaustive: bool,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct GroupVersionKind {
    group: String,
    version: String,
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
    kinds: Vec<GroupVersionKind>,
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
    #[serde(rename = "x-kubernetes-preserve-unknown-fields")]
    preserves_unknown_fields: bool,
    #[serde(rename = "x-kubernetes-embedded-resource")]
    is_embedded_resource: bool,
    #[serde(rename = "x-kubernetes-validations")]
    validations: Vec<Validation>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Validation {
    rule: String,
}

/// Where OpenAPI allows a boolean in place of a schema.
#[derive(Debug, Deserialize)]
#[serde(untagged)]
enum Child {
    Typed(Box<Node>),
    Untyped(IgnoredAny),
}

impl Schemas {
    /// One of a cluster's OpenAPI v3 documents.
    pub fn parse(document: &[u8]) -> Result<Self> {
        #[derive(Deserialize)]
        struct Document {
            components: Components,
        }
        #[derive(Deserialize)]
        struct Components {
            #[serde(default)]
            schemas: HashMap<String, Node>,
        }
        let document: Document = serde_json::from_slice(document)?;
        Ok(Self::new(document.components.schemas, true))
    }

    /// Kubernetes' common kinds. A newer cluster may have more fields.
    pub fn built_in() -> &'static Self {
        static BUILT_IN: LazyLock<Schemas> = LazyLock::new(|| {
            let types = serde_json::from_str(include_str!("built_in.json"));
            Schemas::new(types.expect("a test parses this file"), false)
        });
        &BUILT_IN
    }

    /// The versions that a CustomResourceDefinition describes.
    pub fn of_definition(definition: &Value) -> Self {
        let spec = &definition["spec"];
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let versions = spec["versions"].as_array().into_iter().flatten();
        let types = versions.filter_map(|version| {
            let mut node = Node::deserialize(&version["schema"]["openAPIV3Schema"]).ok()?;
            node.kinds = vec![GroupVersionKind {
                group: text(&spec["group"]),
                version: text(&version["name"]),
                kind: text(&spec["names"]["kind"]),
            }];
            Some((text(&version["name"]), node))
        });
        Self::new(types.collect(), spec["preserveUnknownFields"] != true)
    }

    fn new(schemas: HashMap<String, Node>, is_exhaustive: bool) -> Self {
        let mut names_by_kind = HashMap::new();
        for (name, node) in &schemas {
            for GroupVersionKind {
                group,
                version,
                kind,
            } in &node.kinds
            {
                let api_version = format!("{group}/{version}")
                    .trim_start_matches('/')
                    .to_owned();
                names_by_kind.insert((api_version, kind.clone()), name.clone());
            }
        }
        Self {
            schemas,
            names_by_kind,
            is_exhaustive,
        }
    }

    pub fn kind(&self, api_version: &str, kind: &str) -> Option<Type<'_>> {
        let name = self
            .names_by_kind
            .get(&(api_version.to_owned(), kind.to_owned()))?;
        Some(self.named(name))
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
        let node = self.definition;
        let is_closed = self.is_struct() || (self.name.is_empty() && node.json_type == "object");
        let is_implied = self.is_resource() && matches!(field, "apiVersion" | "kind" | "metadata");
        self.is_exhaustive()
            && is_closed
            && !(node.preserves_unknown_fields || self.is_map())
            && !(self.declares(field) || is_implied)
    }

    /// Whether the destination is known to have no other fields than those that are declared.
    pub fn is_exhaustive(self) -> bool {
        self.schemas.is_some_and(|schemas| schemas.is_exhaustive)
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
