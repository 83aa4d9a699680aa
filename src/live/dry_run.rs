//! Asks the API server what applying a resource would give.

use std::sync::OnceLock;

use serde_json::Value;

use super::Request;
use super::desired::has_compare_option;
use super::notices::Notices;
use super::refusal::Refusal;
use crate::cluster::{ApiResult, Discovery};
use crate::diff::predict::{self, ARGOCD_MANAGER, Case, Side, Type};
use crate::diff::scrub;
use crate::error::{Error, Result};
use crate::manifest::Resource;

/// The dry runs of one app.
pub struct DryRuns<'a> {
    request: Request<'a>,
    discovery: &'a Discovery,
    notices: &'a Notices,
    /// The first failure ends the app, so nothing more is asked after it.
    failure: OnceLock<Error>,
}

impl<'a> DryRuns<'a> {
    pub fn new(request: Request<'a>, discovery: &'a Discovery, notices: &'a Notices) -> Self {
        Self {
            request,
            discovery,
            notices,
            failure: OnceLock::new(),
        }
    }

    /// Advances `case` by the server's answers. Where it gives none, our own prediction stands.
    pub fn update(&self, case: &mut Case) {
        let include_webhooks = has_compare_option(self.request.app, "IncludeMutationWebhook=true");
        case.advance(|case, desired, side| {
            let resource = Resource::new(desired.object.clone());
            let answered = match side {
                Side::Target => self.apply_target(&resource),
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
        match self.apply_target(&sent) {
            Some(answered) => Resource::new(predict::created(answered, sent.value(), ty)),
            None => resource.clone(),
        }
    }

    pub fn finish(self) -> Result<()> {
        self.failure.into_inner().map_or(Ok(()), Err)
    }

    /// `None` if the cluster does not serve the kind at this version.
    fn apply(&self, resource: &Resource) -> Option<ApiResult<Value>> {
        let kind = self
            .discovery
            .find(resource.group(), resource.version(), resource.kind())?;
        let (namespace, name) = (resource.namespace(), resource.name());
        Some(self.request.cluster.dry_run_apply(
            kind,
            namespace,
            name,
            resource.value(),
            ARGOCD_MANAGER,
        ))
    }

    fn apply_target(&self, resource: &Resource) -> Option<Value> {
        if self.failure.get().is_some() || resource.name().is_empty() {
            return None;
        }
        let refusal = match self.apply(resource) {
            Some(Ok(answered)) => return Some(answered),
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
