//! The types of the kinds that a change itself defines.

use std::collections::HashMap;
use std::sync::OnceLock;

use super::schema::{Schemas, Type};
use crate::manifest::Resource;

/// The CRDs that apps render for one cluster. A sync applies them before their objects.
#[derive(Default)]
pub struct Definitions(HashMap<[String; 2], (Resource, OnceLock<Schemas>)>);

impl Definitions {
    pub fn extend<'a>(&mut self, resources: impl IntoIterator<Item = &'a Resource>) {
        let is_definition = |it: &&Resource| it.is_crd();
        for definition in resources.into_iter().filter(is_definition) {
            let spec = &definition.value()["spec"];
            let key = [&spec["group"], &spec["names"]["kind"]];
            let key = key.map(|text| text.as_str().unwrap_or_default().to_owned());
            self.0.insert(key, (definition.clone(), OnceLock::new()));
        }
    }

    pub fn defined_type(&self, resource: &Resource) -> Option<Type<'_>> {
        let key = [resource.group(), resource.kind()].map(str::to_owned);
        let (definition, schemas) = self.0.get(&key)?;
        let schemas = schemas.get_or_init(|| Schemas::of_definition(definition.value()));
        schemas.kind(resource.api_version(), resource.kind())
    }

    /// The resource's type by these CRDs, else by the cluster's schemas, else by the built-in ones.
    pub fn type_of<'a>(&'a self, resource: &Resource, served: Option<&'a Schemas>) -> Type<'a> {
        let find = |schemas: &'a Schemas| schemas.kind(resource.api_version(), resource.kind());
        (self
            .defined_type(resource)
            .or_else(|| served.and_then(find)))
        .or_else(|| find(Schemas::built_in()))
        .unwrap_or_else(Type::schemaless_kind)
    }
}
