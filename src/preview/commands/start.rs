//! Starts the engine. Without a cluster, that can take a first look at what the files render.

use std::sync::Arc;

use crate::control_plane::{ControlPlane, objects};
use crate::error::Result;
use crate::manifest::Resource;
use crate::preview::catalog::{Change, mirrors};
use crate::preview::evaluate::{Engine, Options, Scope, desired, settle_once};
use crate::preview::select::Goal;

pub fn start(
    change: Change,
    running: Option<Arc<dyn ControlPlane>>,
    options: Options,
) -> Result<Engine> {
    let engine = Engine::new(change, running, options, &[])?;
    if engine.catalog.bootstraps.is_empty() || engine.options.scope == Scope::Definitions {
        return Ok(engine);
    }
    let rendered = rendered_on_base(&engine);
    let namespace = &engine.settings().namespace;
    let tells_more = rendered
        .iter()
        .any(|it| objects::is_config_map(it) || it.namespace() != namespace)
        || !mirrors::guess(engine.change(), rendered.iter()).is_empty();
    match tells_more {
        true => Engine::new(engine.repo.change, None, engine.options, &rendered),
        false => Ok(engine),
    }
}

/// The apps and the settings that parents render.
fn rendered_on_base(engine: &Engine) -> Vec<Resource> {
    let mut rendered = Vec::new();
    for outcome in settle_once(engine, Goal::Select).outcomes {
        if outcome.plan.definition.manager.parent().is_some() {
            rendered.extend(outcome.plan.definition.manifests.base.object().cloned());
        }
        let mentions_settings = outcome
            .outputs
            .base
            .rendered()
            .is_some_and(|it| objects::may_be_in(|word| it.rendered.mentions(word)));
        if mentions_settings
            && let Some(desired) = outcome
                .outputs
                .base
                .and_then(|it| desired::of(engine, it))
                .ready()
        {
            rendered.extend(
                desired
                    .managed
                    .iter()
                    .filter(|it| objects::is_setting(it))
                    .cloned(),
            );
        }
    }
    rendered
}
