//! Asks the API server what applying a resource would give.

use std::sync::OnceLock;

use serde_json::Value;

use super::desired::{has_compare_option, has_server_side_diff};
use super::notices::Notices;
use super::refusal::Refusal;
use super::{Differ, Request};
use crate::cluster::{ApiErrorKind, ApiResource, ApiResult, Discovery};
use crate::diff::predict::{self, ARGOCD_MANAGER, Apply, Case, Desired, Side, Type};
use crate::diff::scrub;
use crate::error::{Error, Result};
use crate::manifest::Resource;

/// The dry runs of one app.
pub struct DryRuns<'a> {
    request: Request<'a>,
    discovery: &'a Discovery,
    notices: &'a Notices,
    /// Argo CD then meets the refusal of an apply itself, however it syncs.
    argocd_dry_runs: bool,
    /// The first failure ends the app, so nothing more is asked after it.
    failure: OnceLock<Error>,
}

impl<'a> DryRuns<'a> {
    pub fn new(request: Request<'a>, discovery: &'a Discovery, differ: &'a Differ) -> Self {
        Self {
            request,
            discovery,
            notices: &differ.notices,
            argocd_dry_runs: has_server_side_diff(request.app, &differ.settings),
            failure: OnceLock::new(),
        }
    }

    /// Advances `case` by the server's answers. Where it gives none, our own prediction stands.
    pub fn update(&self, case: &mut Case) {
        let include_webhooks = has_compare_option(self.request.app, "IncludeMutationWebhook=true");
        case.advance(|case, desired, side| {
            let resource = Resource::new(desired.object.clone());
            let answered = match side {
                Side::Target => {
                    self.apply_target(&resource, || self.passes_client_side(case, desired))
                }
                // The base only serves to tell origins, so its refusal is no news.
                Side::Base => self.apply(&resource).and_then(ApiResult::ok),
            };
            match answered {
                Some(answered) => case.predict_from(desired, answered, include_webhooks),
                None => case.predict(desired),
            }
        });
    }

    /// A new resource as the server would store it, or else as it is.
    pub fn create(&self, resource: &Resource, ty: Type) -> Resource {
        let sent = Resource::new(predict::to_create(resource.value(), &resource.id(), ty));
        match self.apply_target(&sent, || false) {
            Some(answered) => Resource::new(predict::created(answered, sent.value(), ty)),
            None => resource.clone(),
        }
    }

    pub fn finish(self) -> Result<()> {
        self.failure.into_inner().map_or(Ok(()), Err)
    }

    /// `None` if the cluster does not serve the kind at this version.
    fn endpoint(&self, resource: &Resource) -> Option<&ApiResource> {
        self.discovery
            .find(resource.group(), resource.version(), resource.kind())
    }

    /// A server-side apply keeps the fields that a client-side sync would delete, such as a
    /// volume's old source, and these can clash with the new ones. So this tries that sync's result.
    fn passes_client_side(&self, case: &Case, desired: &Desired) -> bool {
        if desired.apply == Apply::ServerSide || self.argocd_dry_runs {
            return false;
        }
        let Some(kind) = self.endpoint(&Resource::new(desired.object.clone())) else {
            return false;
        };
        let patch = merge_patch(&case.live, &case.predict(desired));
        let (namespace, name) = (&case.id.namespace, &case.id.name);
        self.request
            .cluster
            .dry_run_patch(kind, namespace, name, &patch)
            .is_ok()
    }

    fn apply(&self, resource: &Resource) -> Option<ApiResult<Value>> {
        let kind = self.endpoint(resource)?;
        let (namespace, name) = (resource.namespace(), resource.name());
        Some(self.request.cluster.dry_run_apply(
            kind,
            namespace,
            name,
            resource.value(),
            ARGOCD_MANAGER,
        ))
    }

    /// A rejection is reported, unless the sync `passes_anyway`.
    fn apply_target(&self, resource: &Resource, passes_anyway: impl Fn() -> bool) -> Option<Value> {
        if self.failure.get().is_some() || resource.name().is_empty() {
            return None;
        }
        let refusal = match self.apply(resource) {
            Some(Ok(answered)) => return Some(answered),
            Some(Err(error)) if error.kind == ApiErrorKind::Rejected && passes_anyway() => {
                return None;
            }
            Some(Err(error)) => Refusal::classify(resource, error),
            None => Ok(Refusal::unserved(resource)),
        };
        let Request {
            app,
            cluster,
            target,
            options,
            ..
        } = self.request;
        match refusal {
            Ok(Refusal::Real {
                mut finding,
                unless,
            }) => {
                finding.message = scrub(&finding.message, target, options);
                self.notices.refuse(app, finding, cluster.server(), unless);
            }
            Ok(Refusal::Inconclusive(reason)) => {
                let (kind, name) = (resource.kind(), resource.name());
                self.notices.warn(
                    app,
                    format!("{kind} {name} is predicted instead of dry-run: {reason}"),
                );
            }
            Err(error) => drop(self.failure.set(error)),
        }
        None
    }
}

/// The JSON merge patch that turns `old` into `new`.
fn merge_patch(old: &Value, new: &Value) -> Value {
    let (Value::Object(old_fields), Value::Object(new_fields)) = (old, new) else {
        return new.clone();
    };
    let names = old_fields.keys().chain(new_fields.keys());
    let changed = names.filter(|name| old[name] != new[name]);
    changed
        .map(|name| (name.clone(), merge_patch(&old[name], &new[name])))
        .collect()
}
