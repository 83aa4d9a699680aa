//! Compares an app's target side with what its cluster holds.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::argocd::Application;
use crate::cluster::Cluster;
use crate::control_plane::{Access, Observed};
use crate::diff::{self, Comparison};
use crate::error::{Error, Result};
use crate::live::audit::{self, Upkeep};
use crate::live::differ::{self, Differ};
use crate::live::{self, DryRunResults};
use crate::manifest::Resource;
use crate::preview::evaluate::{Engine, Notes, Outcome, desired};
use crate::report::{AppId, AppKind, Mode, ResourceStatus};
use crate::side::{Pair, Side};

pub struct Request<'a> {
    pub engine: &'a Engine,
    pub differ: &'a Differ,
    pub options: &'a diff::Options,
    pub mode: Mode,
}

/// A differ that knows the CRDs which the change edits, since one app's objects may need another's.
pub fn differ(engine: &Engine, outcomes: &[Outcome], mode: Mode) -> Differ {
    const KIND: &str = "CustomResourceDefinition";
    let rendered = outcomes.iter().find_map(Outcome::latest_render);
    let platforms = rendered.map_or(engine.tools.platforms.unedited(), |it| &it.platforms);
    let mut differ = Differ::new(platforms.comparing_settings(), engine.options.cache.clone());
    for outcome in outcomes
        .iter()
        .filter(|it| mode.is_live() && it.is_selected())
    {
        let digest = |side| outcome.render(side).map(|it| it.rendered.digest());
        if let Some(target) = outcome.render(Side::Target)
            && target.rendered.mentions(KIND)
            && digest(Side::Base) != digest(Side::Target)
            && let Ok(mut resources) = target.rendered.resources()
        {
            resources.retain(|it| it.kind() == KIND);
            differ = differ.with_definitions(&target.destination.server, resources);
        }
    }
    differ
}

impl Request<'_> {
    pub fn compare(
        &self,
        outcome: &Outcome,
        managed: Pair<&[Resource]>,
        second_render: &dyn Fn(Side) -> Vec<Resource>,
        notes: &mut Notes,
    ) -> Result<(Comparison, DryRunResults)> {
        let latest = match (outcome.id().kind, outcome.latest_render()) {
            (AppKind::ApplicationSet, _) => {
                return Ok((
                    self.generated_apps(outcome.id(), managed),
                    DryRunResults::default(),
                ));
            }
            (AppKind::Application, Some(latest)) => latest,
            (AppKind::Application, None) => return Ok(Default::default()),
        };
        let (server, filter) = (&latest.destination.server, &latest.platforms.filter);
        // What the base put in another cluster says nothing about drift in this one.
        let has_moved = outcome
            .render(Side::Base)
            .is_some_and(|base| base.destination.server != *server);
        let applied = desired::applied(outcome, managed);
        let manifests = Pair {
            base: if has_moved {
                &[][..]
            } else {
                &applied.base[..]
            },
            target: &applied.target[..],
        };
        let observed = self.observe(&latest.app, manifests)?;
        let connected;
        let destination: &dyn live::Destination = match &observed {
            Some(observed) => observed,
            None => {
                let cluster = connection(&latest.destination.access)?;
                connected = self.differ.destination(cluster, server, filter)?;
                &*connected
            }
        };
        let mut compared = self.differ.compare(differ::Request {
            app: &latest.app,
            destination,
            server,
            filter,
            base: manifests.base,
            target: manifests.target,
            target_again: &second_render(Side::Target),
            recorded: self
                .engine
                .catalog
                .listed
                .get(outcome.id())
                .map_or(&[], |it| &it.resources),
            options: self.options,
            server_side: self.mode == Mode::ServerSide,
            audits: self.mode == Mode::Drift,
        })?;
        if !latest.failed_sources.is_empty() {
            // Whatever the base did not render here may belong to a source that failed.
            let on_base = BTreeSet::from_iter(applied.base.iter().map(Resource::id));
            compared
                .comparison
                .resources
                .retain(|it| it.status != ResourceStatus::Removed || on_base.contains(&it.id()));
        }
        notes.warnings.extend(compared.warnings);
        notes
            .warnings
            .extend(observed.into_iter().flat_map(Observed::into_warnings));
        Ok((compared.comparison, compared.dry_runs))
    }

    /// What Argo CD has seen of the app, if it is asked in place of the destination.
    fn observe<'a>(
        &'a self,
        app: &Application,
        manifests: Pair<&'a [Resource]>,
    ) -> Result<Option<Observed<'a>>> {
        let observed = self.engine.plane.observe(app, manifests);
        if observed.is_some() && self.mode == Mode::ServerSide {
            return Err(
                Error::new("--server-side needs a kubeconfig, not an Argo CD login")
                    .with_hint("use --live"),
            );
        }
        observed.transpose()
    }

    /// A set's controller replaces what it writes, so its apps are compared whole.
    fn generated_apps(&self, set: &AppId, managed: Pair<&[Resource]>) -> Comparison {
        let Pair { base, target } =
            managed.map(|apps| Vec::from_iter(apps.iter().map(written_part)));
        let generated = BTreeSet::from_iter(target.iter().filter_map(AppId::of));
        let listed = self.engine.catalog.listed.iter();
        let owned =
            listed.filter(|(id, app)| app.owner.as_ref() == Some(set) || generated.contains(id));
        if self.mode == Mode::Drift {
            let live = Vec::from_iter(owned.filter_map(|(id, _)| self.engine.plane.stored_app(id)));
            return audit::specs(&live, &target, Upkeep::Generated, self.options);
        }
        let live = Vec::from_iter(owned.map(|(_, app)| written_part(&app.object)));
        live::compare_replaced(&live, &base, &target, self.options)
    }
}

fn connection(access: &Access) -> Result<&Cluster> {
    match access {
        Access::Reached(Some(cluster), _) => Ok(cluster),
        Access::OutOfReach(error) => Err(error.clone()),
        Access::Reached(None, _) | Access::NotAsked => {
            Err(Error::new("no cluster was asked").with_hint("leave out --no-cluster"))
        }
    }
}

/// How an app's spec in the cluster differs from the one that git gives it.
pub fn own_spec(
    live: &Resource,
    base: &Resource,
    target: &Resource,
    options: &diff::Options,
) -> Comparison {
    let [live, base, target] = [live, base, target].map(|app| {
        let mut spec = written_part(app);
        spec.value_mut()["metadata"] = json!({"name": app.name(), "namespace": app.namespace()});
        [spec]
    });
    live::compare_replaced(&live, &base, &target, options)
}

/// The fields of an Application that its set writes.
fn written_part(app: &Resource) -> Resource {
    let object = app.value();
    let metadata = ["name", "namespace", "labels", "annotations", "finalizers"].into_iter();
    let metadata: Value = metadata
        .filter_map(|key| Some((key, object["metadata"].get(key)?.clone())))
        .collect();
    Resource::new(json!({
        "apiVersion": app.api_version(),
        "kind": app.kind(),
        "metadata": metadata,
        "spec": object["spec"],
    }))
}
