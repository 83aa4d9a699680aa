//! A Kubernetes object and what identifies it.

use std::fmt;
use std::sync::{Arc, OnceLock};

use serde_json::{Map, Value};

/// One Kubernetes object, cheap to clone. A missing or mistyped text field reads as empty.
#[derive(Clone)]
pub struct Resource(Arc<Shared>);

#[derive(Clone)]
struct Shared {
    value: Value,
    head: OnceLock<Head>,
    /// Its first copy in another namespace. Both sides of an app ask for the same one.
    placed: OnceLock<Resource>,
}

/// The API version, kind, namespace and name in one string, since every stage asks for them.
#[derive(Clone)]
struct Head {
    text: Box<str>,
    bounds: [usize; 5],
}

impl Head {
    fn of(object: &Value) -> Self {
        let metadata = &object["metadata"];
        let parts = [
            &object["apiVersion"],
            &object["kind"],
            &metadata["namespace"],
            &metadata["name"],
        ];
        let parts = parts.map(|it| it.as_str().unwrap_or_default());
        Self {
            text: parts.concat().into(),
            bounds: std::array::from_fn(|count| parts[..count].iter().map(|it| it.len()).sum()),
        }
    }
}

impl PartialEq for Resource {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.value() == other.value()
    }
}

impl fmt::Debug for Resource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value().fmt(f)
    }
}

/// What makes two objects the same one. The API version is no part of it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ResourceId {
    pub group: String,
    pub kind: String,
    pub namespace: String,
    pub name: String,
}

impl fmt::Display for ResourceId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{}/{}/{}/{}",
            self.group, self.kind, self.namespace, self.name
        )
    }
}

impl serde::Serialize for ResourceId {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Resource {
    pub fn new(value: Value) -> Self {
        Self(Arc::new(Shared {
            value,
            head: OnceLock::new(),
            placed: OnceLock::new(),
        }))
    }

    pub fn value(&self) -> &Value {
        &self.0.value
    }

    pub fn value_mut(&mut self) -> &mut Value {
        let shared = Arc::make_mut(&mut self.0);
        (shared.head, shared.placed) = Default::default();
        &mut shared.value
    }

    pub fn into_value(self) -> Value {
        Arc::unwrap_or_clone(self.0).value
    }

    fn head(&self, index: usize) -> &str {
        let head = self.0.head.get_or_init(|| Head::of(self.value()));
        &head.text[head.bounds[index]..head.bounds[index + 1]]
    }

    pub fn api_version(&self) -> &str {
        self.head(0)
    }

    /// Empty for the core group.
    pub fn group(&self) -> &str {
        self.api_version()
            .split_once('/')
            .map_or("", |(group, _)| group)
    }

    pub fn version(&self) -> &str {
        let api_version = self.api_version();
        api_version
            .split_once('/')
            .map_or(api_version, |(_, version)| version)
    }

    pub fn kind(&self) -> &str {
        self.head(1)
    }

    pub fn is(&self, group: &str, kind: &str) -> bool {
        self.kind() == kind && self.group() == group
    }

    pub fn is_crd(&self) -> bool {
        self.is("apiextensions.k8s.io", "CustomResourceDefinition")
    }

    pub fn name(&self) -> &str {
        self.head(3)
    }

    pub fn namespace(&self) -> &str {
        self.head(2)
    }

    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.value()["metadata"]["annotations"][key].as_str()
    }

    pub fn label(&self, key: &str) -> Option<&str> {
        self.value()["metadata"]["labels"][key].as_str()
    }

    pub fn labels(&self) -> Option<&Map<String, Value>> {
        self.value()["metadata"]["labels"].as_object()
    }

    pub fn finalizers(&self) -> impl Iterator<Item = &str> {
        let finalizers = self.value()["metadata"]["finalizers"].as_array();
        finalizers.into_iter().flatten().filter_map(Value::as_str)
    }

    pub fn id(&self) -> ResourceId {
        ResourceId {
            group: self.group().to_owned(),
            kind: self.kind().to_owned(),
            namespace: self.namespace().to_owned(),
            name: self.name().to_owned(),
        }
    }

    /// An empty namespace removes the field.
    pub fn set_namespace(&mut self, namespace: &str) {
        if self.namespace() == namespace {
            return;
        }
        if let Some(placed) = self.0.placed.get().filter(|it| it.namespace() == namespace) {
            *self = placed.clone();
            return;
        }
        let original = (Arc::strong_count(&self.0) > 1).then(|| Arc::clone(&self.0));
        self.write_namespace(namespace);
        if let Some(original) = original {
            original.placed.get_or_init(|| self.clone());
        }
    }

    fn write_namespace(&mut self, namespace: &str) {
        let Some(object) = self.value_mut().as_object_mut() else {
            return;
        };
        let metadata = object.entry("metadata").or_insert(Value::Null);
        if metadata.is_null() {
            *metadata = Value::Object(Map::new());
        }
        if let Some(metadata) = metadata.as_object_mut() {
            if namespace.is_empty() {
                metadata.remove("namespace");
            } else {
                metadata.insert("namespace".to_owned(), namespace.into());
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn copies_in_one_namespace_are_shared_until_one_is_edited() {
        let original = Resource::new(json!({"kind": "Service", "metadata": {"name": "web"}}));
        let [mut first, second, elsewhere] = ["a", "a", "b"].map(|namespace| {
            let mut copy = original.clone();
            copy.set_namespace(namespace);
            copy
        });
        assert!(std::ptr::eq(first.value(), second.value()));
        assert_eq!(first.name(), "web");
        first.value_mut()["metadata"]["name"] = "api".into();
        let ids = [original, first, second, elsewhere].map(|it| it.id().to_string());
        assert_eq!(
            ids,
            [
                "/Service//web",
                "/Service/a/api",
                "/Service/a/web",
                "/Service/b/web"
            ]
        );
    }
}
