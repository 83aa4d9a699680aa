//! Argo CD as each side of the change sets it up.

use std::sync::Arc;

use crate::argocd::overrides::Overrides;
use crate::argocd::tracking::Tracking;
use crate::argocd::{ResourceFilter, Settings};
use crate::control_plane::Setup;
use crate::error::{Context, Error, Result};
use crate::manifest::yaml;
use crate::once::OnceMap;
use crate::render::Renderer;
use crate::side::{Pair, Side};

/// Argo CD under one side's settings.
pub struct Platform {
    pub settings: Arc<Settings>,
    pub renderer: Renderer,
    pub tracking: Tracking,
    /// These two are empty where their keys do not parse.
    pub filter: ResourceFilter,
    pub overrides: Overrides,
    /// Why Argo CD can compare no app under these settings.
    pub problem: Option<Error>,
}

pub struct Platforms {
    pub sides: Pair<Arc<Platform>>,
    /// What both sides leave alone. A branch cannot hide its own diff by excluding a kind.
    pub filter: ResourceFilter,
}

/// Makes each pair of platforms once.
pub struct KnownPlatforms {
    unedited: Arc<Platforms>,
    edited: OnceMap<[Arc<Settings>; 2], Arc<Platforms>>,
}

impl Platform {
    fn new(settings: &Arc<Settings>, renderer: Renderer) -> Self {
        let (filter, overrides) = (filter_of(settings), Overrides::read(settings));
        let problem = filter.as_ref().err().or(overrides.as_ref().err()).cloned();
        Self {
            settings: Arc::clone(settings),
            renderer,
            tracking: Tracking::new(settings),
            filter: filter.unwrap_or_default(),
            overrides: overrides.unwrap_or_default(),
            problem: problem
                .map(|it| it.or_hint("correct that key: Argo CD cannot compare any app with it")),
        }
    }
}

fn filter_of(settings: &Settings) -> Result<ResourceFilter> {
    let rules =
        |key| yaml::parse_first(settings.config(key)).context(format!("{key} in argocd-cm"));
    ResourceFilter::new(
        &rules("resource.exclusions")?,
        &rules("resource.inclusions")?,
    )
}

impl Platforms {
    pub fn differ(&self) -> bool {
        !Arc::ptr_eq(&self.sides.base, &self.sides.target)
    }

    /// What the change breaks in the settings themselves.
    pub fn new_problem(&self) -> Option<&Error> {
        let Pair { base, target } = &self.sides;
        target.problem.as_ref().filter(|_| base.problem.is_none())
    }

    /// The base's settings with only those ignore rules that the target has too, so that a rule
    /// which the change adds hides nothing, and one that it drops shows what it hid.
    pub fn comparing_settings(&self) -> Arc<Settings> {
        let Pair { base, target } = &self.sides;
        let mut settings = Arc::clone(&base.settings);
        for (key, rules) in base.overrides.narrowed_to(&target.overrides) {
            Arc::make_mut(&mut settings).config.insert(key, rules);
        }
        settings
    }
}

impl KnownPlatforms {
    pub fn new(settings: &Arc<Settings>, renderer: Renderer) -> Result<Self> {
        let unedited = Platforms {
            filter: filter_of(settings)?,
            sides: Pair::both(Arc::new(Platform::new(settings, renderer))),
        };
        Ok(Self {
            unedited: Arc::new(unedited),
            edited: OnceMap::default(),
        })
    }

    /// As Argo CD is now.
    pub fn unedited(&self) -> &Arc<Platforms> {
        &self.unedited
    }

    pub fn of(&self, setups: &Pair<Setup>) -> Arc<Platforms> {
        let running = &self.unedited.sides.base;
        if (setups.iter()).all(|it| Arc::ptr_eq(it.settings(), &running.settings)) {
            return Arc::clone(&self.unedited);
        }
        let key = [&setups.base, &setups.target].map(|it| Arc::clone(it.settings()));
        self.edited.get_or_compute(key, || {
            let platform = |side: Side| {
                let settings = setups[side].settings();
                Arc::new(Platform::new(settings, running.renderer.under(settings)))
            };
            let sides = Pair::from_fn(platform);
            Arc::new(Platforms {
                filter: sides.base.filter.and(&sides.target.filter),
                sides,
            })
        })
    }
}
