//! The edits to Argo CD's settings that change what it does with an app's resources: how it marks
//! them, which it leaves alone, and which of their fields it ignores.

use std::collections::{BTreeMap, BTreeSet};

use super::outcome::RenderedApp;
use super::platform::Platforms;
use crate::argocd::glob::Glob;
use crate::argocd::overrides::{ALL_KINDS, IgnoredStatus, Overrides, group_and_kind};
use crate::manifest::{Resource, ResourceId};
use crate::preview::select::Reason;
use crate::report::{Finding, FindingCode, Warning, WarningCode};
use crate::side::{Pair, Side};
use crate::wording::some_of;

const FILTER_KEYS: [&str; 2] = ["resource.exclusions", "resource.inclusions"];
const STATUS: &str = "status";
const AGGREGATED_RULES: &str = "aggregated rules";

/// Something that is ignored: the key of the kinds, and the field in words.
type Ignored = (String, String);

/// What reaches every app.
pub fn edits(platforms: &Platforms) -> Option<Reason> {
    match platforms.new_problem() {
        Some(_) => Some(Reason::other("argocd-cm no longer parses")),
        None => tracking_warning(platforms)
            .map(|_| Reason::other("Argo CD's resource tracking changed")),
    }
}

/// What reaches an app only if it has a resource of some kind. `managed` are those that its status
/// lists, which are never the excluded ones.
pub fn suspicions(platforms: &Platforms, managed: &[ResourceId]) -> Vec<Reason> {
    let Pair { base, target } = &platforms.sides;
    let is_edited = |key: &&str| base.settings.config(key) != target.settings.config(key);
    let keys = FILTER_KEYS.into_iter().filter(is_edited);
    let mut reasons = Vec::from_iter(keys.map(|key| Reason::other(format!("{key} in argocd-cm"))));
    let (old, new) = (ignored(&base.overrides), ignored(&target.overrides));
    let may_apply = |(kinds, _): &Ignored| {
        managed.is_empty() || managed.iter().any(|id| covers(kinds, &id.group, &id.kind))
    };
    if old.symmetric_difference(&new).any(may_apply) {
        reasons.push(Reason::other("Argo CD's ignore rules changed"));
    }
    reasons
}

/// What Argo CD will do otherwise with the app's resources.
pub fn findings(platforms: &Platforms, app: &RenderedApp) -> Vec<Finding> {
    let resources = app.rendered.resources().unwrap_or_default();
    let mut findings = Vec::new();
    for (side, effect) in [
        (
            Side::Target,
            "stop syncing {}, and leave in the cluster what is there",
        ),
        (Side::Base, "start syncing {}, which it excluded"),
    ] {
        let excludes = |side: Side, it: &Resource| {
            let filter = &platforms.sides[side].filter;
            filter.excludes(it.group(), it.kind(), &app.destination.server)
        };
        let own = resources.iter();
        let own = own.filter(|it| excludes(side, it) && !excludes(side.other(), it));
        findings.extend(finding(effect, own));
    }
    let sides = Pair::from_fn(|side| ignored(&platforms.sides[side].overrides));
    for side in [Side::Base, Side::Target] {
        let mut by_field = BTreeMap::<&str, Vec<&Resource>>::new();
        for rule in sides[side].difference(&sides[side.other()]) {
            // Another rule of the other side may cover the same.
            let is_kept = |it: &Resource| {
                let mut others = sides[side.other()].iter();
                others.any(|other| other.1 == rule.1 && applies(other, it))
            };
            let own = resources
                .iter()
                .filter(|it| applies(rule, it) && !is_kept(it));
            by_field.entry(&rule.1).or_default().extend(own);
        }
        for (field, own) in by_field {
            let effect = match side {
                Side::Base => format!(
                    "stop ignoring {field} in {{}}, so a difference in the cluster will trigger a sync"
                ),
                Side::Target => format!("start ignoring {field} in {{}}"),
            };
            findings.extend(finding(&effect, own.into_iter()));
        }
    }
    findings
}

pub fn tracking_warning(platforms: &Platforms) -> Option<Warning> {
    let Pair { base, target } = Pair::from_fn(|side| platforms.sides[side].tracking.to_string());
    let message = format!(
        "Argo CD will know its resources by {target} instead of {base}, and cannot prune one until a sync has marked it anew"
    );
    (base != target).then(|| Warning::new(WarningCode::SettingsEdited, message))
}

/// The last `{}` of `effect` stands for the resources.
fn finding<'a>(effect: &str, resources: impl Iterator<Item = &'a Resource>) -> Option<Finding> {
    let names = BTreeSet::from_iter(resources.map(|it| format!("{}/{}", it.kind(), it.name())));
    let (before, after) = effect.rsplit_once("{}").filter(|_| !names.is_empty())?;
    let names = some_of(&Vec::from_iter(names));
    let message = format!("under its new settings, Argo CD will {before}{names}{after}");
    Some(Finding::new(FindingCode::IgnoredByArgocd, message))
}

fn ignored(overrides: &Overrides) -> BTreeSet<Ignored> {
    let mut all = BTreeSet::new();
    for (kinds, it) in &overrides.by_kind {
        let rules = &it.ignore_differences;
        let paths = rules.json_pointers.iter().chain(&rules.jq_path_expressions);
        let managers = rules.managed_fields_managers.iter();
        let types = it.known_type_fields.iter();
        let fields = (paths.cloned())
            .chain(managers.map(|manager| format!("the edits of {manager}")))
            .chain(types.map(|it| format!("other spellings of {}", it.field)));
        all.extend(fields.map(|field| (kinds.clone(), field)));
    }
    let with_status = match overrides.ignored_status {
        IgnoredStatus::All => Some(ALL_KINDS),
        IgnoredStatus::Crds => Some("apiextensions.k8s.io/CustomResourceDefinition"),
        IgnoredStatus::None => None,
    };
    all.extend(with_status.map(|kinds| (kinds.to_owned(), STATUS.to_owned())));
    if overrides.ignore_aggregated_roles {
        let kinds = "rbac.authorization.k8s.io/ClusterRole";
        all.insert((kinds.to_owned(), AGGREGATED_RULES.to_owned()));
    }
    all
}

fn covers(kinds: &str, group: &str, kind: &str) -> bool {
    let (groups, kinds) = group_and_kind(kinds);
    Glob::gobwas(groups).matches(group) && Glob::gobwas(kinds).matches(kind)
}

fn applies((kinds, field): &Ignored, resource: &Resource) -> bool {
    let has = |key: &str| !resource.value()[key].is_null();
    covers(kinds, resource.group(), resource.kind())
        && (field != STATUS || has(STATUS))
        && (field != AGGREGATED_RULES || has("aggregationRule"))
}
