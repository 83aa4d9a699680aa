//! The built-in Helm in the binary. The library's tests compare its output with the real one's.

mod engines;
mod stand_ins;

use crate::support::{Sandbox, application};

const TEMPLATE: &str = "web/templates/all.yaml";

/// The app `web`, whose chart is committed with this template.
fn with_chart(template: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let repo = &sandbox.repo;
    repo.write("apps/web.yaml", application("web", "web"));
    repo.write(
        "web/Chart.yaml",
        "{apiVersion: v2, name: web, version: 1.0.0}",
    );
    repo.write("web/values.yaml", "{host: one, absent: null}");
    repo.write(TEMPLATE, template).commit();
    sandbox
}

/// As [`with_chart`], with the value `host` edited.
fn with_edited_chart(template: &str) -> Sandbox {
    let sandbox = with_chart(template);
    sandbox
        .repo
        .write("web/values.yaml", "{host: two, absent: null}");
    sandbox
}
