//! Text that Argo CD's objects always hold, so that other text need not be parsed.

use super::registry;

/// An app, a set, a project or a cluster Secret holds one of these.
pub const OF_OBJECTS: [&str; 3] = [
    "argoproj.io/v1alpha1",
    "argoproj.io/secret-type",
    // Some JSON encoders escape slashes.
    r"argoproj.io\/",
];

/// Those, and the start of both ConfigMaps' names.
pub fn of_objects_and_settings() -> impl Iterator<Item = &'static str> {
    OF_OBJECTS.into_iter().chain([registry::CONFIG_MAP])
}
