//! An app on which experiments are made, with all that its definition comes from.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, OnceLock};

use super::delta::{Delta, Replayed};
use super::files::{Files, files_of};
use super::suspects::{self, Cost};
use crate::control_plane::{Overlay, objects};
use crate::explain::{Moved, Search, Suspect, Undone};
use crate::manifest::{Resource, ResourceId};
use crate::once::OnceMap;
use crate::preview::catalog::Manager;
use crate::preview::catalog::setup_edits;
use crate::preview::evaluate::{Outcome, Pass, RenderedApp, desired, replay};
use crate::preview::select::Reason;
use crate::render::Rendered;
use crate::report::AppKind;
use crate::side::{Pair, Side};

/// What makes an app's definition, or a cluster's Secret.
#[derive(Clone)]
pub enum Maker<'a> {
    File(usize),
    App(Arc<Subject<'a>>),
}

pub struct Subject<'a> {
    pub outcome: &'a Outcome,
    pass: Pass<'a>,
    files: &'a Files<'a>,
    /// `None` where the change leaves the definition alone, or it is not known how it does not.
    definer: Option<Maker<'a>>,
    /// For a set: each changed cluster Secret.
    clusters: Vec<(Maker<'a>, ResourceId)>,
    /// The changed files that it reads.
    own: Vec<usize>,
    cost: OnceLock<Cost>,
    has_repeats: OnceLock<bool>,
    expansion: OnceLock<Option<Vec<Resource>>>,
    suspects: OnceLock<Vec<Suspect>>,
    blame: OnceLock<HashMap<ResourceId, Vec<Suspect>>>,
    replayed: OnceMap<Undone, Option<Replayed>>,
}

impl Maker<'_> {
    fn suspects_for(&self, files: &Files<'_>, object: &ResourceId) -> Vec<Suspect> {
        match self {
            Self::File(file) => files.suspects_for(*file, object),
            Self::App(app) => app.blame().get(object).cloned().unwrap_or_default(),
        }
    }

    fn reads(&self, file: usize) -> bool {
        match self {
            Self::File(own) => *own == file,
            Self::App(app) => app.reads(file),
        }
    }

    fn replay(&self, files: &Files<'_>, undone: &Undone) -> Option<Replayed> {
        let own = Undone::from_iter(undone.iter().copied().filter(|it| self.reads(it.0)));
        match self {
            _ if own.is_empty() => Some(Replayed::AsOnTarget),
            Self::File(file) => files.objects(*file, &own).map(Replayed::Other),
            Self::App(app) => app.shared_replay(&own),
        }
    }
}

impl<'a> Subject<'a> {
    pub fn new(
        pass: Pass<'a>,
        files: &'a Files<'a>,
        outcome: &'a Outcome,
        definer: Option<Maker<'a>>,
        clusters: Vec<(Maker<'a>, ResourceId)>,
    ) -> Self {
        let definition = &outcome.plan.definition;
        let is_read = |file: &&str| match &definition.manager {
            Manager::File(own) | Manager::FileOfFailedParent(own) => own != file,
            _ => true,
        };
        let reasons = outcome
            .reasons
            .iter()
            .filter(|it| !matches!(it, Reason::Other(_)));
        let own = reasons.map(Reason::summary).filter(is_read);
        Self {
            own: Vec::from_iter(BTreeSet::from_iter(own.filter_map(|it| files.find(it)))),
            outcome,
            pass,
            files,
            definer,
            clusters,
            cost: OnceLock::new(),
            has_repeats: OnceLock::new(),
            expansion: OnceLock::new(),
            suspects: OnceLock::new(),
            blame: OnceLock::new(),
            replayed: OnceMap::default(),
        }
    }

    fn object(&self, side: Side) -> Option<&'a Resource> {
        self.outcome.plan.definition.manifests[side].object()
    }

    /// Whether the app itself is added or removed, which is then the cause of all that it has.
    fn comes_or_goes(&self) -> bool {
        self.object(Side::Base).is_none() || self.object(Side::Target).is_none()
    }

    fn reads(&self, file: usize) -> bool {
        let mut makers = self
            .definer
            .iter()
            .chain(self.clusters.iter().map(|it| &it.0));
        self.own.binary_search(&file).is_ok() || makers.any(|it| it.reads(file))
    }

    fn cost(&self) -> Cost {
        *self.cost.get_or_init(|| {
            let renders = Pair::from_fn(|side| self.outcome.render(side).map(|it| &it.rendered));
            let is_plain = |side: Side| {
                let files = renders[side].and_then(Rendered::plain_files);
                files.is_some_and(|plain| {
                    self.own.iter().all(|it| {
                        self.files.edits(*it).is_some()
                            && plain.contains(self.files.path(*it)) == self.files.exists(*it, side)
                    })
                })
            };
            if self.outcome.id().kind == AppKind::ApplicationSet {
                Cost::Expansion
            } else if renders.iter().flatten().any(|it| it.needs_program()) {
                Cost::Program
            } else if !self.outcome.plan.definition.is_edited()
                && is_plain(Side::Base)
                && is_plain(Side::Target)
                && !self.has_repeats()
            {
                Cost::Documents
            } else {
                Cost::Render
            }
        })
    }

    /// Whether one document can hide another.
    fn has_repeats(&self) -> bool {
        *self.has_repeats.get_or_init(|| {
            let target = self.outcome.render(Side::Target);
            let resources = target
                .and_then(|it| it.rendered.resources().ok())
                .unwrap_or_default();
            let namespace = target.map_or("", |it| &it.app.spec.destination.namespace);
            let mut seen = BTreeSet::new();
            !resources.iter().all(|it| {
                let own = Some(it.namespace()).filter(|it| !it.is_empty());
                seen.insert((it.group(), it.kind(), own.unwrap_or(namespace), it.name()))
            })
        })
    }

    /// Those behind the app's own manifest.
    pub fn definition_suspects(&self) -> Vec<Suspect> {
        let object = self.object(Side::Target).or(self.object(Side::Base));
        match (&self.definer, object) {
            (Some(Maker::File(file)), _) if self.outcome.plan.definition.is_bootstrap() => {
                vec![Suspect::of(self.files.all_edits(*file))]
            }
            (Some(definer), Some(object)) => definer.suspects_for(self.files, &object.id()),
            _ => Vec::new(),
        }
    }

    /// Those behind what it yields.
    pub fn suspects(&self) -> &[Suspect] {
        self.suspects.get_or_init(|| {
            let mut inherited = BTreeSet::from_iter(self.definition_suspects());
            if self.comes_or_goes() {
                return inherited.into_iter().collect();
            }
            for (maker, secret) in &self.clusters {
                inherited.extend(maker.suspects_for(self.files, secret));
            }
            suspects::of(
                self.files,
                &self.own,
                inherited.into_iter().collect(),
                self.cost(),
            )
        })
    }

    /// For each field, the suspects that cause it.
    pub fn search<'s>(
        &self,
        suspects: &'s [Suspect],
        fields: usize,
        threads: usize,
        experiment: &(dyn Fn(&Undone) -> Option<Moved> + Sync),
    ) -> Vec<Vec<&'s Suspect>> {
        let cost = if self.comes_or_goes() {
            Cost::Render
        } else {
            self.cost()
        };
        let search = Search {
            suspects,
            fields,
            experiment,
            budget: cost.budget(suspects.len()),
            threads,
        };
        let found = search.run().into_iter();
        found
            .map(|it| it.into_iter().map(|it| &suspects[it]).collect())
            .collect()
    }

    /// The suspects behind each of Argo CD's objects that it yields.
    fn blame(&self) -> &HashMap<ResourceId, Vec<Suspect>> {
        self.blame.get_or_init(|| {
            let yields = &self.outcome.yields;
            let children = yields.offspring.children.iter().map(|it| &it.1);
            let children = children
                .filter(|it| it.is_edited())
                .flat_map(|it| it.objects());
            let objects = children.chain(changed_clusters(Pair::from_fn(|side| {
                &yields.settings[side][..]
            })));
            let ids = Vec::from_iter(BTreeSet::from_iter(objects.map(Resource::id)));
            let experiment = |undone: &Undone| {
                Some(match self.shared_replay(undone)? {
                    Replayed::AsOnTarget => Moved::default(),
                    Replayed::AsOnBase => Moved::of(0..ids.len()),
                    Replayed::Other(delta) => {
                        Moved::of(delta.ids().filter_map(|it| ids.binary_search(it).ok()))
                    }
                })
            };
            let threads = self.pass.engine.options.concurrency;
            let found = self.search(self.suspects(), ids.len(), threads, &experiment);
            let found = found
                .into_iter()
                .map(|it| it.into_iter().cloned().collect());
            std::iter::zip(ids, found).collect()
        })
    }

    /// The app's own manifest, if it then exists. Gives nothing where its maker fails.
    pub fn definition(&self, undone: &Undone) -> Option<Option<Resource>> {
        let (base, target) = (self.object(Side::Base), self.object(Side::Target));
        let object = match &self.definer {
            None => target,
            Some(Maker::File(file)) if self.files.is_undone(*file, undone) => base,
            Some(definer) => match definer.replay(self.files, undone)? {
                Replayed::AsOnTarget => target,
                Replayed::AsOnBase => base,
                Replayed::Other(delta) => {
                    // One that its maker only adopts is then as it was before.
                    let was_made = |_: &&Resource| target.is_some();
                    let found = delta.get(&target.or(base)?.id());
                    return Some(
                        found
                            .map_or(target, |it| it.or(base.filter(was_made)))
                            .cloned(),
                    );
                }
            },
        };
        Some(object.cloned())
    }

    /// As [`Self::replay`], kept for a parent's children.
    pub fn shared_replay(&self, undone: &Undone) -> Option<Replayed> {
        let yields = &self.outcome.yields;
        match yields.offspring.children.is_empty() && yields.settings.iter().all(Vec::is_empty) {
            true => self.replay(undone),
            false => self
                .replayed
                .get_or_compute(undone.clone(), || self.replay(undone)),
        }
    }

    fn replay(&self, undone: &Undone) -> Option<Replayed> {
        let definition = self.definition(undone)?;
        if self.comes_or_goes() {
            return Some(
                match definition.is_some() == self.object(Side::Base).is_some() {
                    true => Replayed::AsOnBase,
                    false => Replayed::AsOnTarget,
                },
            );
        }
        let definition = definition?;
        let has_spec_of = |side: Side| {
            self.outcome.plan.definition.manifests[side].spec() == Some(&definition.value()["spec"])
        };
        let is_own = |file: usize| self.own.binary_search(&file).is_ok();
        let own = Undone::from_iter(undone.iter().copied().filter(|it| is_own(it.0)));
        let clusters = self.cluster_overlays(undone)?;
        if has_spec_of(Side::Target) && own.is_empty() && clusters.is_empty() {
            return Some(Replayed::AsOnTarget);
        }
        let is_all = || {
            self.own
                .iter()
                .all(|file| self.files.is_undone(*file, &own))
        };
        if has_spec_of(Side::Base) && is_all() && self.differs_only_by_edits() {
            return Some(Replayed::AsOnBase);
        }
        let edit: replay::Edit<'_> = &|checkout, files| self.files.undo(&own, checkout, files);
        let delta = match self.cost() {
            Cost::Documents => self.in_documents(&own)?,
            Cost::Expansion => {
                let target = self.expansion.get_or_init(|| {
                    replay::expand(self.pass, self.object(Side::Target)?, &[], &|_, files| {
                        Ok(files)
                    })
                    .ok()
                });
                Delta::new(
                    target.clone()?,
                    replay::expand(self.pass, &definition, &clusters, edit).ok()?,
                )
            }
            Cost::Render | Cost::Program => {
                let target = self.outcome.render(Side::Target)?;
                let (other, beside) =
                    replay::render(self.pass, &definition, target, self.has_repeats(), edit)
                        .ok()?;
                let all = |app: &RenderedApp, rendered| {
                    let resources = self.resources(app, rendered)?.into_iter();
                    Some(resources.chain(app.app.managed_namespace()).collect())
                };
                Delta::new(all(target, &beside)?, all(&other, &other.rendered)?)
            }
        };
        Some(Replayed::Other(Arc::new(delta)))
    }

    /// Otherwise another tool, cluster or revision has a part too, and the base side is more than
    /// all edits undone.
    fn differs_only_by_edits(&self) -> bool {
        let (definition, reasons) = (&self.outcome.plan.definition, &self.outcome.reasons);
        let by_parent =
            usize::from(definition.is_edited() && definition.manager.parent().is_some());
        let others = reasons.iter().filter(|it| !matches!(it, Reason::Files(_)));
        let may_see_revision = |it: &Resource| {
            let spec = it.value()["spec"].to_string();
            spec.contains("ARGOCD_APP_REVISION") || spec.contains("\"plugin\"")
        };
        others.count() <= by_parent
            && self.clusters.is_empty()
            && (self.cost() == Cost::Documents || !definition.objects().any(may_see_revision))
    }

    fn cluster_overlays(&self, undone: &Undone) -> Option<Vec<Overlay>> {
        let mut overlays = Vec::new();
        for (maker, id) in &self.clusters {
            let objects = match (maker.replay(self.files, undone)?, maker) {
                (Replayed::Other(delta), _) if delta.get(id).is_some() => {
                    [delta.target.clone(), delta.undone.clone()]
                }
                (Replayed::AsOnBase, Maker::App(app)) => {
                    [Side::Target, Side::Base].map(|side| app.outcome.yields.settings[side].clone())
                }
                _ => continue,
            };
            let [base, target] = objects
                .each_ref()
                .map(|all| Vec::from_iter(all.iter().filter(|it| it.id() == *id)));
            overlays.push(Overlay::of_sides(&Pair { base, target }).target);
        }
        Some(overlays)
    }

    fn resources(&self, app: &RenderedApp, rendered: &Rendered) -> Option<Vec<Resource>> {
        Some(
            desired::resources(self.pass.engine, app, rendered)
                .ok()?
                .managed,
        )
    }

    fn in_documents(&self, undone: &Undone) -> Option<Delta> {
        let app = self.outcome.render(Side::Target)?;
        let (mut target, mut other) = (Vec::new(), Vec::new());
        for file in files_of(undone) {
            let texts = self.files.documents(file, undone)?;
            for (found, text) in std::iter::zip([&mut target, &mut other], texts) {
                found.extend(
                    self.resources(app, &Rendered::of_documents(self.files.path(file), text))?,
                );
            }
        }
        Some(Delta::new(target, other))
    }
}

/// The cluster Secrets that differ between the sides.
pub fn changed_clusters(objects: Pair<&[Resource]>) -> impl Iterator<Item = &Resource> {
    setup_edits::edited(objects, objects::is_cluster_secret)
}
