//! Keeps the schema of the tests' Application CRD in step with our own type for a source.
//!
//! With it, the tests' API server drops the fields that a real Argo CD's would drop.

use serde::de::value::{Error, MapDeserializer, SeqDeserializer};
use serde::de::{Deserialize, Deserializer, IntoDeserializer, Visitor};
use serde_json::{Value, json};

use crate::argocd::Source;
use crate::manifest::parse_resources;

/// Writes down what a type asks to be given, as an OpenAPI schema.
struct Recorder<'a>(&'a mut Value);

fn anything() -> Value {
    json!({"x-kubernetes-preserve-unknown-fields": true})
}

impl<'de> IntoDeserializer<'de, Error> for Recorder<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

impl<'de> Deserializer<'de> for Recorder<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        *self.0 = anything();
        visitor.visit_str("0")
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        *self.0 = json!({"type": "boolean"});
        visitor.visit_bool(false)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        *self.0 = json!({"type": "string"});
        visitor.visit_str("")
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_some(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        *self.0 = json!({"type": "array"});
        let item = Recorder(&mut self.0["items"]);
        visitor.visit_seq(SeqDeserializer::new(std::iter::once(item)))
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        *self.0 = json!({"type": "object"});
        let entry = ("", Recorder(&mut self.0["additionalProperties"]));
        visitor.visit_map(MapDeserializer::new(std::iter::once(entry)))
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: &[&str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let properties = Value::from_iter(fields.iter().map(|name| (*name, Value::Null)));
        *self.0 = json!({"type": "object", "properties": properties});
        let properties = self.0["properties"].as_object_mut().unwrap().iter_mut();
        let entries = properties.map(|(name, schema)| (name.as_str(), Recorder(schema)));
        visitor.visit_map(MapDeserializer::new(entries))
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str bytes byte_buf unit unit_struct
        newtype_struct tuple tuple_struct enum identifier ignored_any
    }
}

#[test]
fn the_tests_crd_has_the_fields_of_a_source() {
    let mut source = Value::Null;
    Source::deserialize(Recorder(&mut source)).unwrap();
    // The one field that only people read.
    source["properties"]["name"] = json!({"type": "string"});

    let definitions = parse_resources(include_str!("../../tests/cli/support/argocd-crds.yaml"));
    let version = &definitions.unwrap()[0].value()["spec"]["versions"][0].clone();
    let spec = &version["schema"]["openAPIV3Schema"]["properties"]["spec"];
    assert!(
        spec["properties"]["source"] == source,
        "write this as `source`:\n{source}"
    );
}
