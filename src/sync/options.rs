//! How a sync writes one resource, as its app and its annotations decide.

use serde_json::Value;

use crate::argocd::Application;
use crate::argocd::sync_options::{app_has, resource_has};

const MIGRATION_MANAGER: &str = "argocd.argoproj.io/client-side-apply-migration-manager";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    #[default]
    ClientSideApply,
    ServerSideApply,
    Replace,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options<'a> {
    pub method: Method,
    /// Whether the object may be deleted and created anew.
    pub force: bool,
    /// The manager whose client-side applies Argo CD takes over before a server-side one.
    pub migrated_manager: Option<&'a str>,
}

impl<'a> Options<'a> {
    /// `Replace` and `Force` count on the live object too, so they outlast their removal from git
    /// by one sync. Argo CD reads no `Force` from an app's options.
    pub fn of(app: &'a Application, manifest: &Value, live: Option<&Value>) -> Self {
        let annotated = |option| {
            resource_has(manifest, option) || live.is_some_and(|live| resource_has(live, option))
        };
        let is_server_side = (app_has(app, "ServerSideApply=true")
            || resource_has(manifest, "ServerSideApply=true"))
            && !resource_has(manifest, "ServerSideApply=false");
        let method = if app_has(app, "Replace=true") || annotated("Replace=true") {
            Method::Replace
        } else if is_server_side {
            Method::ServerSideApply
        } else {
            Method::ClientSideApply
        };
        let manager = app.object.annotation(MIGRATION_MANAGER);
        let manager = manager.filter(|name| !name.is_empty());
        Self {
            method,
            force: annotated("Force=true"),
            migrated_manager: (!app_has(app, "ClientSideApplyMigration=false"))
                .then(|| manager.unwrap_or("kubectl-client-side-apply")),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::manifest::Resource;

    fn options(of_app: &str, of_manifest: &str, of_live: &str) -> (Method, bool) {
        let app = json!({"spec": {"syncPolicy": {"syncOptions": [of_app]}}});
        let app = Application::parse(&Resource::new(app)).unwrap();
        let [manifest, live] = [of_manifest, of_live].map(
            |options| json!({"metadata": {"annotations": {"argocd.argoproj.io/sync-options": options}}}),
        );
        let options = Options::of(&app, &manifest, Some(&live));
        (options.method, options.force)
    }

    #[test]
    fn a_resource_can_opt_into_server_side_apply_and_out() {
        let (on, off) = ("ServerSideApply=true", "ServerSideApply=false");
        assert_eq!(options("", on, "").0, Method::ServerSideApply);
        assert_eq!(options(on, off, "").0, Method::ClientSideApply);
        assert_eq!(options("", "", on).0, Method::ClientSideApply);
    }

    #[test]
    fn replace_wins_and_force_is_not_read_from_the_app() {
        let replaced = options("ServerSideApply=true", "", "Replace=true, Force=true");
        assert_eq!(replaced, (Method::Replace, true));
        assert_eq!(
            options("Force=true", "", ""),
            (Method::ClientSideApply, false)
        );
    }
}
