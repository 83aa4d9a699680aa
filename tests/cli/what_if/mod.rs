//! Questions beyond one repository's diff: the platform, an upgrade, a promotion, two checkouts.

mod against;
mod kubernetes;
mod platform;
mod with_repo;

use crate::support::{Repo, scenarios};

scenarios! {
    argocd_upgrade_changes_helm,
    kubernetes_upgrade,
    settings_edit_breaks_an_app,
}

/// Writes a chart with this one template.
fn write_chart<'a>(repo: &'a Repo, folder: &str, template: &str) -> &'a Repo {
    let chart = "apiVersion: v2\nname: chart\nversion: 1.0.0\n";
    repo.write(&format!("{folder}/Chart.yaml"), chart)
        .write(&format!("{folder}/templates/all.yaml"), template)
}

/// A template of a ConfigMap that is named after the release.
fn template_of(value: &str) -> String {
    format!(
        "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{{{ .Release.Name }}}}\ndata:\n  value: {{{{ {value} | quote }}}}\n"
    )
}
