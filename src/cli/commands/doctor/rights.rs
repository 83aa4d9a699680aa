//! Asks the API server which features the user's rights allow.

use super::checklist::{Check, Verdict};
use crate::argocd::GROUP;
use crate::cluster::{Access, Cluster};
use crate::parallel;

/// One of the roles in `plugin-manifest/rbac`.
struct Level {
    feature: &'static str,
    role: &'static str,
    purpose: &'static str,
    if_lacking: Verdict,
    in_argocd_namespace: bool,
    /// Verb, group and resource.
    needs: &'static [(&'static str, &'static str, &'static str)],
}

const LEVELS: [Level; 4] = [
    Level {
        feature: "preview",
        role: "preview",
        purpose: "read Argo CD's apps and settings",
        if_lacking: Verdict::Weak,
        in_argocd_namespace: true,
        needs: &[
            ("list", GROUP, "applications"),
            ("list", GROUP, "applicationsets"),
            ("list", GROUP, "appprojects"),
            ("get", "", "configmaps"),
            ("list", "", "configmaps"),
            ("list", "apps", "deployments"),
        ],
    },
    Level {
        feature: "credentials",
        role: "cluster-credentials",
        purpose: "use Argo CD's repository and cluster Secrets",
        if_lacking: Verdict::Optional,
        in_argocd_namespace: true,
        needs: &[("get", "", "secrets"), ("list", "", "secrets")],
    },
    Level {
        feature: "--live",
        role: "live",
        purpose: "read every kind in this cluster",
        if_lacking: Verdict::Optional,
        in_argocd_namespace: false,
        needs: &[("get", "*", "*"), ("list", "*", "*")],
    },
    Level {
        feature: "--server-side",
        role: "server-side",
        purpose: "dry-run every kind in this cluster",
        if_lacking: Verdict::Optional,
        in_argocd_namespace: false,
        needs: &[("patch", "*", "*"), ("create", "*", "*")],
    },
];

pub fn check(cluster: &Cluster, argocd_namespace: &str) -> Vec<Check> {
    parallel::map(&LEVELS, parallel::WAITING, |level| {
        level.check(cluster, argocd_namespace)
    })
}

impl Level {
    fn check(&self, cluster: &Cluster, argocd_namespace: &str) -> Check {
        let namespace = if self.in_argocd_namespace {
            argocd_namespace
        } else {
            ""
        };
        let mut lacking = Vec::new();
        for &(verb, group, resource) in self.needs {
            let access = Access {
                verb,
                group,
                resource,
                namespace,
            };
            match cluster.can_i(&access) {
                Ok(true) => {}
                Ok(false) => lacking.push(format!("{verb} {resource}")),
                Err(error) => return Check::from_error(Verdict::Weak, self.feature, error.into()),
            }
        }
        if lacking.is_empty() {
            return Check::good(self.feature, format!("you may {}", self.purpose));
        }
        let found = match self.in_argocd_namespace {
            true => format!("you may not {} in {namespace}", lacking.join(", ")),
            false => format!(
                "you may not {}; your apps' own kinds are enough",
                self.purpose
            ),
        };
        Check::new(self.if_lacking, self.feature, found).remedy(format!(
            "ask for the role in plugin-manifest/rbac/{}.yaml",
            self.role
        ))
    }
}
