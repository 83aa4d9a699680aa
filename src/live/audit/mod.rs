//! `--drift`: which differences are drift, who made each, and whether a sync undoes it.
//!
//! Whatever Argo CD sees as out of sync is marked as undone by self-heal. Whether the app has that
//! switched on is for the caller to say.

mod additions;
mod authors;
mod specs;

use std::collections::{BTreeSet, HashMap};

use serde_json::Value;

use super::origin::{States, field_names, overlap};
use crate::diff::path::{self, Position, Step};
use crate::diff::{self, Comparison, Difference};
use crate::manifest::{Resource, ResourceId};
use crate::report::{
    Change, ChangeKind, Drift, Finding, FindingCode, Hides, Origin, ResourceDiff, ResourceStatus,
    UndoneBy, Warning, WarningCode,
};
use crate::side::Side;
use crate::sync::{Method, Type};
use authors::{Author, Authors, Role};
pub use specs::specs;

/// A live object, and how it is kept in step with git.
pub struct Subject<'a> {
    /// As the server sends it.
    pub live: &'a Resource,
    pub last_applied: Option<&'a Value>,
    /// The managers that Argo CD is told to ignore.
    pub trusted: Vec<&'a str>,
    pub upkeep: Upkeep,
    /// The app has an autoscaler for it that can scale to zero.
    pub may_idle: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Upkeep {
    Synced(Method),
    /// A set's controller writes it whole.
    Generated,
    ByHand,
}

#[derive(Default)]
pub struct Audit {
    old: Vec<Resource>,
    new: Vec<Resource>,
    /// By the path of each change. A resource that comes or goes has one, with an empty path.
    drifts: HashMap<ResourceId, HashMap<String, Drift>>,
    hidden: usize,
    /// The managers whose additions may be a person's or a controller's.
    unknown: BTreeSet<String>,
    /// Whether any object that was looked at says who wrote it.
    has_authors: Option<bool>,
}

impl Audit {
    /// What a sync would store, had no person added anything. `None` if none has.
    pub fn without_additions(
        &mut self,
        subject: &Subject,
        [synced, manifest]: [&Value; 2],
        ty: Type,
    ) -> Option<Value> {
        let authors = Authors::of(subject.live, &subject.trusted);
        *self.has_authors.get_or_insert(false) |=
            subject.live.value()["metadata"]["managedFields"].is_array();
        if let Some(bare) = additions::without(Role::Unknown, synced, manifest, &authors, ty) {
            for difference in diff::differences(synced, &bare) {
                // Controllers of every name keep notes there.
                let is_metadata = |it: &Step| matches!(it, Step::Field("metadata"));
                let author = author_of(&difference, synced, &authors)
                    .filter(|it| it.role == Role::Unknown)
                    .filter(|_| !difference.steps.iter().any(is_metadata));
                self.unknown.extend(author.map(|it| it.name.to_owned()));
            }
        }
        let mut bare = additions::without(Role::Person, synced, manifest, &authors, ty);
        // A scale to zero leaves the field without an owner, whoever does it.
        let is_stopped = subject.live.group() == "apps"
            && synced["spec"]["replicas"] == 0
            && manifest["spec"]["replicas"].is_null()
            && authors.field("spec").field("replicas").foremost().is_none();
        if is_stopped && !subject.may_idle {
            bare.get_or_insert_with(|| synced.clone())["spec"]["replicas"] = 1.into();
        }
        bare
    }

    /// `states.base` is what a sync would store, where the target also lacks what people added.
    /// The `volatile` fields differ on every render.
    pub fn modify(&mut self, subject: &Subject, mut states: States, volatile: &[Change]) {
        let authors = Authors::of(subject.live, &subject.trusted);
        let undone = (states.base.as_ref()).map(|synced| diff::changes(&states.live, synced));
        let mut drifts = HashMap::new();
        let mut dismissed = Vec::new();
        for difference in diff::differences(&states.live, &states.target) {
            let change = difference.to_change();
            let touches = |others: &[Change]| others.iter().any(|it| overlap(&change, it));
            let author = author_of(&difference, &states.live, &authors);
            let role = author.map(|it| it.role);
            let is_lasting = undone.as_deref().is_some_and(|it| !touches(it));
            let varies = touches(volatile) && difference.old.is_some();
            let is_drift = match role {
                Some(Role::Person) => true,
                None if is_lasting => change.pointer == "/spec/replicas",
                _ if is_lasting || varies => false,
                _ => difference.new.is_some() || subject.has_applied(&difference, role),
            };
            if is_drift {
                let undone_by = match is_lasting {
                    true => UndoneBy::Nothing,
                    false => subject.undoing(&difference, author),
                };
                drifts.insert(change.path, authors::drift(author.as_ref(), undone_by));
            } else if difference.kind != ChangeKind::Reordered {
                self.hidden += usize::from(varies);
                dismissed.push(Dismissed::of(&difference));
            }
        }
        if drifts.is_empty() {
            return;
        }
        // From the last, so that no index moves before it is used.
        dismissed.sort_by(|one, other| other.positions().cmp(one.positions()));
        dismissed.into_iter().for_each(|it| it.level(&mut states));
        self.drifts.insert(subject.live.id(), drifts);
        self.old.push(Resource::new(states.live));
        self.new.push(Resource::new(states.target));
    }

    /// Git has it, and the cluster does not.
    pub fn missing(&mut self, resource: Resource) {
        self.whole(diff::identity(&resource), None);
        self.new.push(resource);
    }

    /// The app tracks it, and git does not have it.
    pub fn extra(&mut self, live: Resource) {
        let authors = Authors::of(&live, &[]);
        // Controllers only come to it later.
        let maker = authors.foremost().filter(|it| it.role != Role::Controller);
        self.whole(live.id(), maker);
        self.old.push(live);
    }

    fn whole(&mut self, id: ResourceId, author: Option<&Author>) {
        let drift = authors::drift(author, UndoneBy::SelfHeal);
        self.drifts.insert(id, [(String::new(), drift)].into());
    }

    pub fn finish(self, options: &diff::Options) -> (Comparison, Vec<Warning>) {
        let mut comparison = diff::compare(&self.old, &self.new, options);
        comparison.hidden += self.hidden;
        for resource in &mut comparison.resources {
            let drifts = self.drifts.get(&resource.id());
            // A mask can give a field another path.
            let drift = |path: &str| {
                let known = drifts.and_then(|it| it.get(path)).cloned();
                Box::new(known.unwrap_or_else(|| authors::drift(None, UndoneBy::NextSync)))
            };
            resource.origin = Origin::Drift;
            resource.drift = (resource.status != ResourceStatus::Modified).then(|| drift(""));
            for change in &mut resource.changes {
                (change.origin, change.drift) = (Origin::Drift, Some(drift(&change.path)));
            }
        }
        let findings = comparison.resources.iter().filter_map(lasting_drift);
        comparison.findings.extend(Vec::from_iter(findings));
        let warning = |name| {
            let message = format!(
                "the field manager `{name}` has added fields that git does not mention; it is taken to be a controller, so they are not shown"
            );
            Warning::new(WarningCode::Prediction, message)
                .with_hint("`kubectl get --show-managed-fields` shows them")
        };
        let mut warnings = Vec::from_iter(self.unknown.iter().map(warning));
        if self.has_authors == Some(false) {
            let message = "its live objects come without managedFields, so what was added to them by hand cannot be seen";
            let gap = Warning::new(WarningCode::Prediction, message).hiding(Hides::Differences);
            warnings.push(gap.with_hint("read the cluster through a kubeconfig"));
        }
        (comparison, warnings)
    }
}

impl Subject<'_> {
    /// Whether a field that git lacks came from git, rather than from a controller or a webhook.
    fn has_applied(&self, difference: &Difference, role: Option<Role>) -> bool {
        let Some(applied) = self.last_applied else {
            return role != Some(Role::Controller) && (role.is_some() || !self.is_synced());
        };
        let found = difference
            .steps
            .iter()
            .try_fold(applied, |value, step| match *step {
                Step::Field(name) => value.get(name),
                Step::Item {
                    key: [], old_index, ..
                } => value.get(old_index),
                Step::Item {
                    key, value: item, ..
                } => {
                    let is_same = |it: &&Value| {
                        key.iter()
                            .all(|name| it[name].is_null() || it[name] == item[name])
                    };
                    value.as_array()?.iter().find(is_same)
                }
            });
        let is_blank =
            |it: &Value| it.is_null() || it == "" || it.as_array().is_some_and(Vec::is_empty);
        let is_applied_by_server =
            self.upkeep == Upkeep::Synced(Method::ServerSideApply) && role == Some(Role::Sync);
        found.is_some_and(|it| !is_blank(it)) || is_applied_by_server
    }

    fn is_synced(&self) -> bool {
        matches!(self.upkeep, Upkeep::Synced(_))
    }

    fn undoing(&self, difference: &Difference, author: Option<Author>) -> UndoneBy {
        let is_addition = difference.new.is_none()
            && author.is_some_and(|it| it.role == Role::Person && !it.owns_whole);
        match self.upkeep {
            Upkeep::ByHand => UndoneBy::Nothing,
            // These syncs delete it, but Argo CD's diff does not see it, and so starts none.
            Upkeep::Synced(Method::Replace | Method::ServerSideApply) if is_addition => {
                UndoneBy::NextSync
            }
            Upkeep::Synced(_) | Upkeep::Generated => UndoneBy::SelfHeal,
        }
    }
}

/// Kubernetes keeps no record of who deleted a field, unless it was from a list that has one owner.
fn author_of<'a>(difference: &Difference, live: &Value, all: &Authors<'a>) -> Option<Author<'a>> {
    let (mut authors, mut value) = (all.clone(), live);
    for (depth, step) in difference.steps.iter().enumerate() {
        let is_absent = difference.old.is_none() && depth + 1 == difference.steps.len();
        (authors, value) = match *step {
            Step::Field(name) => (authors.field(name), &value[name]),
            Step::Item { .. } if is_absent => (authors.item(&Value::Null), &Value::Null),
            Step::Item { old_index, .. } => (authors.item(&value[old_index]), &value[old_index]),
        };
    }
    let author = authors.foremost().copied();
    author.filter(|it| difference.old.is_some() || it.role == Role::Person)
}

/// A difference that is no drift.
enum Dismissed {
    /// Only this side has the field.
    Only(Side, Vec<Position>),
    /// Where the target has another value than this live one.
    Other(Vec<Position>, Value),
}

impl Dismissed {
    fn of(difference: &Difference) -> Self {
        let only = |side| Self::Only(side, difference.positions(side));
        match (difference.old, difference.new) {
            (Some(old), Some(_)) => Self::Other(difference.positions(Side::Target), old.clone()),
            (Some(_), None) => only(Side::Base),
            (None, _) => only(Side::Target),
        }
    }

    fn positions(&self) -> &[Position] {
        match self {
            Self::Only(_, positions) | Self::Other(positions, _) => positions,
        }
    }

    /// Makes the two sides agree there.
    fn level(self, states: &mut States) {
        let (object, positions) = match self {
            Self::Other(positions, live) => {
                if let Some(place) = states.target.pointer_mut(&path::pointer(&positions)) {
                    *place = live;
                }
                return;
            }
            Self::Only(Side::Base, positions) => (&mut states.live, positions),
            Self::Only(Side::Target, positions) => (&mut states.target, positions),
        };
        path::remove(object, &positions);
    }
}

fn lasting_drift(resource: &ResourceDiff) -> Option<Finding> {
    let lasts =
        |it: &&Change| (it.drift.as_ref()).is_some_and(|it| it.undone_by == UndoneBy::Nothing);
    let lasting = || resource.changes.iter().filter(lasts);
    let fields = field_names(lasting())?;
    let authors = lasting().filter_map(|it| it.drift.as_ref()?.set_by.as_deref());
    let authors = match Vec::from_iter(BTreeSet::from_iter(authors)).join(" and ") {
        nobody if nobody.is_empty() => "someone".to_owned(),
        authors => authors,
    };
    let message = format!(
        "{authors} set {fields} in the cluster, and no sync will undo that; put it in git, or take it out by hand"
    );
    Some(Finding::new(FindingCode::LastingDrift, message).about(&resource.id()))
}
