//! How one resource or app is spelled.

use crate::report::ResourceDiff;

pub fn qualified(namespace: &str, name: &str) -> String {
    if namespace.is_empty() {
        name.to_owned()
    } else {
        format!("{namespace}/{name}")
    }
}

/// The name in an app's `namespace/name`.
pub fn app_name(qualified: &str) -> &str {
    qualified.rsplit('/').next().unwrap_or(qualified)
}

/// Whether one of the names is its `[KIND/][NAMESPACE/]NAME`, in any case.
pub fn is_named_in(resource: &ResourceDiff, names: &[String]) -> bool {
    names.iter().any(|wanted| {
        let names = [
            resource.name.clone(),
            qualified(&resource.namespace, &resource.name),
        ];
        let mut spellings = names
            .into_iter()
            .flat_map(|name| [format!("{}/{name}", resource.kind), name]);
        spellings.any(|spelling| spelling.eq_ignore_ascii_case(wanted))
    })
}
