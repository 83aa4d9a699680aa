//! Names and spellings that Kubernetes and its tools fix.

pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
pub const RBAC_GROUP: &str = "rbac.authorization.k8s.io";
pub const KUSTOMIZATIONS: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

pub fn is_kustomization(path: &str) -> bool {
    KUSTOMIZATIONS.contains(&path.rsplit_once('/').map_or(path, |(_, name)| name))
}

/// As Go reads a boolean, which is how controllers read annotations and settings.
pub fn is_true(text: &str) -> bool {
    matches!(text, "1" | "t" | "T" | "true" | "TRUE" | "True")
}
