//! The formats, files, pager, prompts and CI jobs, through the binary.

mod browser;
mod chromium;
mod ci;
mod files;
mod formats;
pub mod schema;
mod terminal;

use crate::support::{Sandbox, application, config_map};

/// Needs no cluster. `web` has an edited ConfigMap and Secret, and `api` an edited ConfigMap.
fn two_edited_apps() -> Sandbox {
    let secret = |value| {
        format!(
            "{{apiVersion: v1, kind: Secret, metadata: {{name: db}}, stringData: {{password: {value}}}}}"
        )
    };
    let sandbox = Sandbox::new();
    sandbox.set_env("ARGOCD_DIFF_NO_CLUSTER", "true");
    sandbox
        .repo
        .write(
            "apps.yaml",
            application("web", "web") + &application("api", "api"),
        )
        .write("web/config.yaml", config_map("web", "small"))
        .write("web/secret.yaml", secret("CANARY-one"))
        .write("api/config.yaml", config_map("api", "slow"))
        .commit()
        .write("web/config.yaml", config_map("web", "large"))
        .write("web/secret.yaml", secret("CANARY-two"))
        .write("api/config.yaml", config_map("api", "quick"));
    sandbox
}

/// ConfigMaps that have nothing in common, so that none are grouped.
fn distinct_config_maps(number: usize, value: &str) -> String {
    (0..number)
        .map(|index| config_map(&format!("map-{index}"), &format!("{value}-{index}-end")))
        .collect()
}

/// The code blocks of a page under `docs/`.
fn code_blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    let blocks = page.split("```").skip(1).step_by(2);
    blocks
        .filter_map(|block| block.strip_prefix(language))
        .collect()
}
