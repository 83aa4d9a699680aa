//! The product's parsers and what they use, compiled from its sources under the same module paths.

#![allow(
    dead_code,
    clippy::len_without_is_empty,
    clippy::should_implement_trait,
    reason = "these modules are private and fully used in the product"
)]

#[path = "../../src/argocd"]
pub mod argocd {
    pub mod glob;
    pub mod repo_url;

    pub const GROUP: &str = "argoproj.io";
    pub const IN_CLUSTER_NAME: &str = "in-cluster";
    pub const IN_CLUSTER_SERVER: &str = "https://kubernetes.default.svc";
}

#[path = "../../src/diff"]
pub mod diff {
    pub mod changes;
    pub mod ignore;
    mod lists;
    mod path;
}

#[path = "../../src/error.rs"]
pub mod error;

#[path = "../../src/fetch"]
pub mod fetch {
    pub mod location;
}

#[path = "../../src/manifest/mod.rs"]
pub mod manifest;

#[path = "../../src/once.rs"]
pub mod once;

#[path = "../../src/parallel.rs"]
pub mod parallel;

#[path = "../../src/report/mod.rs"]
pub mod report;

#[path = "../../src/side.rs"]
pub mod side;

#[path = "../../src/spelling.rs"]
pub mod spelling;

#[path = "../../src/template/mod.rs"]
pub mod template;

#[path = "../../src/versions/mod.rs"]
pub mod versions;

#[path = "../../src/wording.rs"]
pub mod wording;
