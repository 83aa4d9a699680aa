//! Findings, masking and noise, held against the real API server, kubectl, helm and conftest.

mod apis;
mod dangers;
mod immutable;
mod lint;
mod moves;
mod noise;
mod validity;
mod yaml;

use crate::support::{Sandbox, application};

/// A repository whose one app, `web`, deploys the folder of that name. It needs `--no-cluster`.
fn with_web_app() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .repo
        .write("apps/web.yaml", application("web", "web"));
    sandbox
}
