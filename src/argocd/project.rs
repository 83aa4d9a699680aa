//! The AppProject resource.

use crate::manifest::Resource;

/// An app's project. One that could not be read restricts nothing.
#[derive(Clone, Debug, PartialEq)]
pub struct Project {
    pub name: String,
    pub object: Option<Resource>,
}

impl Project {
    pub fn new(object: &Resource) -> Self {
        Self {
            name: object.name().to_owned(),
            object: Some(object.clone()),
        }
    }

    /// A project of which only the name is known.
    pub fn unknown(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            object: None,
        }
    }
}
