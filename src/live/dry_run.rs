//! Puts the writes of a sync to the API server, as dry runs.
//!
//! A server-side apply is sent as it is. Every other update is sent as the patch that leads to the
//! model's merge, so the server validates, completes and admits what the sync would give it.

use std::sync::OnceLock;

use serde_json::Value;

use super::desired::{has_compare_option, has_server_side_diff};
use super::destination::Write;
use super::refusal::Refusal;
use super::request::Request;
use crate::argocd::Settings;
use crate::cluster::{ApiErrorKind, ApiResult};
use crate::diff;
use crate::error::{Error, Result};
use crate::manifest::Resource;
use crate::sync::{self, Action, Method, Synced, answer};

/// The dry runs of one app.
pub struct DryRuns<'a> {
    request: Request<'a>,
    /// Argo CD then meets the refusal of an apply itself, however it syncs.
    argocd_dry_runs: bool,
    include_webhooks: bool,
    /// The first failure ends the app, so nothing more is asked after it.
    failure: OnceLock<Error>,
}

impl<'a> DryRuns<'a> {
    pub fn new(request: Request<'a>, settings: &Settings) -> Self {
        Self {
            request,
            argocd_dry_runs: has_server_side_diff(request.app, settings),
            include_webhooks: has_compare_option(request.app, "IncludeMutationWebhook=true"),
            failure: OnceLock::new(),
        }
    }

    /// What the server would store, or why it does not say.
    pub fn ask(&self, synced: &Synced) -> Result<Result<Value, Refusal>> {
        if let Some(failure) = self.failure.get() {
            return Err(failure.clone());
        }
        let resource = Resource::new(synced.manifest.clone());
        if let Some(known) = Refusal::foreseen(&resource, synced.outcome) {
            return Ok(Err(known));
        }
        let discovery = self.request.destination.discovery();
        let Some(kind) = discovery.find(resource.group(), resource.version(), resource.kind())
        else {
            return Ok(Err(Refusal::unserved(&resource)));
        };
        let id = resource.id();
        let send = |write: Write| self.request.destination.dry_run((kind, &id), write);
        match self.write(synced, &send) {
            Ok(answered) => Ok(Ok(self.read(&answered, synced))),
            Err(error) => Refusal::classify(&resource, synced.options, error)
                .map(Err)
                .map_err(|error| self.failure.get_or_init(|| error).clone()),
        }
    }

    fn write(&self, synced: &Synced, send: &dyn Fn(Write) -> ApiResult<Value>) -> ApiResult<Value> {
        let Synced { live, outcome, .. } = synced;
        let is_applied = synced.options.method == Method::ServerSideApply;
        let apply = || send(Write::Apply(&sync::without_bookkeeping(synced.manifest)));
        let Some(live) = live else {
            return if is_applied {
                apply()
            } else {
                send(Write::Create(&outcome.merged))
            };
        };
        let patch = || {
            // A null that the server would store as an empty value would delete it in a patch.
            let mut merged = outcome.merged.clone();
            sync::canonicalize(&mut merged, synced.ty);
            send(Write::MergePatch(&sync::merge_patch(&live.object, &merged)))
        };
        let is_invalid = matches!(outcome.refusal, Some(diff::Refusal::Invalid));
        match outcome.action {
            Action::ApplyThenMigrate if !is_invalid => {
                let applied = apply()?;
                // kubectl keeps the first result if its second apply is refused.
                patch().or_else(|error| match error.kind {
                    ApiErrorKind::Rejected => Ok(applied),
                    _ => Err(error),
                })
            }
            action if is_applied && (action == Action::Update || is_invalid) => apply(),
            _ if self.argocd_dry_runs => apply().and_then(|_| patch()),
            _ => patch(),
        }
    }

    fn read(&self, answered: &Value, synced: &Synced) -> Value {
        let Synced { manifest, ty, .. } = *synced;
        let Some(live) = synced.live else {
            return answer::without_assigned(answered, manifest, ty);
        };
        let answered = answer::stored(answered, &live.object, ty);
        match self.include_webhooks {
            true => answered,
            false => {
                answer::without_additions(&answered, manifest, &synced.outcome.stored.object, ty)
            }
        }
    }
}
