//! Looks at an app again after its evaluation: with other files, or for what it reads.

use std::sync::Arc;

use super::engine::Pass;
use super::outcome::RenderedApp;
use super::rendering::{destination, with_job};
use super::set_world::SetWorld;
use super::sources::AppSources;
use crate::appset::{self, ApplicationSet, Remote, World};
use crate::argocd::{Application, Clusters, Settings, Source};
use crate::control_plane::{Overlay, Setup};
use crate::error::{Error, Result};
use crate::git::Snapshot;
use crate::manifest::Resource;
use crate::preview::catalog::Change;
use crate::render::{Inputs, Job, Rendered, Renderer};
use crate::side::{Pair, Side};

/// Makes other files of a checkout's target side.
pub type Edit<'a> = &'a (dyn Fn(&Change, Snapshot) -> Result<Snapshot> + Sync);

fn edited(pass: Pass<'_>, source: &Source, files: Snapshot, edit: Edit<'_>) -> Result<Snapshot> {
    let repo = pass.engine.repo.of(&source.repo_url);
    match repo.is_followed_by(source) {
        true => edit(&repo.change, files),
        false => Ok(files),
    }
}

/// Renders `object` with other files, as the base, beside the app's `target` side. Unless the
/// renders are to be `whole`, both may leave out what they have in common.
pub fn render(
    pass: Pass<'_>,
    object: &Resource,
    target: &RenderedApp,
    is_whole: bool,
    edit: Edit<'_>,
) -> Result<(RenderedApp, Rendered)> {
    let (app, side) = (Application::parse(object)?, Side::Target);
    app.validate()?;
    let (renderer, destination) = (
        &target.platforms.sides[side].renderer,
        destination(pass, &app, side),
    );
    let is_whole = is_whole || app.spec.destination != target.app.spec.destination;
    let both = with_job(
        pass,
        &app,
        &destination,
        side,
        &target.failed_sources,
        |job| {
            let own = Job {
                locate: &|source| {
                    let mut checkout = (job.locate)(source)?;
                    checkout.snapshot = edited(pass, source, checkout.snapshot, edit)?;
                    Ok(checkout)
                },
                local: &|source| edited(pass, source, (job.local)(source)?, edit).ok(),
                ..*job
            };
            let other = Job {
                app: &target.app,
                ..*job
            };
            let beside =
                (!is_whole).then(|| renderer.render_beside(&own, &other, &target.rendered));
            let whole = || {
                let (base, target) = (renderer.render(&own)?, target.rendered.clone());
                Ok::<_, Error>(Pair { base, target })
            };
            beside.transpose()?.flatten().map_or_else(whole, Ok)
        },
    )?;
    let both = match is_whole {
        true => both,
        false => Pair::from_fn(|side| both[side].without(&both[side.other()])),
    };
    let own = RenderedApp {
        app,
        side,
        platforms: Arc::clone(&target.platforms),
        destination,
        rendered: both.base,
        failed_sources: target.failed_sources.clone(),
    };
    Ok((own, both.target))
}

/// The Applications of a set on the target side, with `clusters` in place of those there.
pub fn expand(
    pass: Pass<'_>,
    object: &Resource,
    clusters: &[Overlay],
    edit: Edit<'_>,
) -> Result<Vec<Resource>> {
    let with = |setup: Setup, overlay| setup.with(overlay);
    let setups = Pair {
        base: pass.setups.base.clone(),
        target: clusters.iter().fold(pass.setups.target.clone(), with),
    };
    let world = EditedWorld {
        inner: SetWorld::new(pass.engine, &setups, Side::Target),
        pass,
        edit,
    };
    Ok(appset::expand(&ApplicationSet::parse(object)?, &world)?.apps)
}

/// Lends the job that made a render.
pub fn inspect<T>(
    pass: Pass<'_>,
    app: &RenderedApp,
    look: impl FnOnce(&Renderer, &Job<'_>) -> T,
) -> T {
    let renderer = &app.platforms.sides[app.side].renderer;
    let (destination, left_out) = (&app.destination, &app.failed_sources);
    with_job(pass, &app.app, destination, app.side, left_out, |job| {
        look(renderer, job)
    })
}

/// What an app reads of a checkout on the target side.
pub fn inputs(pass: Pass<'_>, app: &Application, checkout: &Change) -> Inputs {
    let sources = AppSources::new(pass, app, Side::Target);
    let local = |source: &Source| checkout.holds(source).then(|| sources.followed(source))?;
    pass.platform(Side::Target).renderer.inputs(app, &local)
}

struct EditedWorld<'a> {
    inner: SetWorld<'a>,
    pass: Pass<'a>,
    edit: Edit<'a>,
}

impl World for EditedWorld<'_> {
    fn settings(&self) -> &Settings {
        self.inner.settings()
    }

    fn clusters(&self) -> Result<Arc<Clusters>> {
        self.inner.clusters()
    }

    fn has_every_cluster(&self) -> bool {
        self.inner.has_every_cluster()
    }

    fn lacks_project(&self, name: &str) -> bool {
        self.inner.lacks_project(name)
    }

    fn checkout(&self, source: &Source, project: &str, is_known: bool) -> Result<Snapshot> {
        let files = self.inner.checkout(source, project, is_known)?;
        edited(self.pass, source, files, self.edit)
    }

    fn remote(&self) -> &Remote {
        self.inner.remote()
    }
}
