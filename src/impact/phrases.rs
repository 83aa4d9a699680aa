//! Phrases that several findings share.

use crate::manifest::ResourceId;
use crate::report::{Finding, FindingCode};

use crate::wording::some_of;

/// Such as `Deployment/web`. The finding's `resource` has the rest of the identity.
pub fn resource(id: &ResourceId) -> String {
    format!("{}/{}", id.kind, id.name)
}

/// One finding for several resources. `message` is given their names.
pub fn about_all(
    code: FindingCode,
    ids: &[ResourceId],
    message: impl FnOnce(String) -> String,
) -> Finding {
    let names: Vec<String> = ids.iter().map(resource).collect();
    let finding = Finding::new(code, message(some_of(&names)));
    match ids {
        [only] => finding.about(only),
        _ => finding,
    }
}
