//! `invalid-manifest`: what the change brings that the API server will refuse or drop.

mod types;

use std::collections::HashMap;
use std::sync::OnceLock;

use super::compare::{CompareOptions, Compared};
use crate::argocd::{hooks, sync_options};
use crate::diff;
use crate::live::differ::Differ;
use crate::manifest::{Resource, ResourceId};
use crate::parallel;
use crate::preview::catalog::Manager;
use crate::preview::evaluate::Pass;
use crate::report::{Finding, FindingCode, ResourceStatus, Severity, Warning};
use crate::side::{Pair, Side};
use crate::sync::Method;
use crate::sync::validation::{Fault, FaultKind};
use types::{Subject, Types};

/// How many faults of one resource a finding names.
const NAMED_FAULTS: usize = 5;

pub fn check(pass: Pass<'_>, differ: &Differ, apps: &mut [Compared<'_>], options: &CompareOptions) {
    let checker = Checker {
        types: Types::new(pass, differ, apps, options.mode),
        apps,
        is_live: options.mode.is_live(),
        on_base: OnceLock::new(),
    };
    let found = parallel::map(apps, parallel::cpus(), |app| checker.app(app));
    for (app, notes) in std::iter::zip(apps, found) {
        app.notes.add(notes);
    }
}

struct Checker<'a> {
    types: Types<'a>,
    apps: &'a [Compared<'a>],
    is_live: bool,
    /// Every app's resources on the base side, by their cluster. Only a fault needs them.
    on_base: OnceLock<HashMap<(&'a str, ResourceId), Subject<'a>>>,
}

impl<'a> Checker<'a> {
    fn app(&self, app: &'a Compared<'a>) -> (Vec<Finding>, Vec<Warning>) {
        let (mut findings, mut warnings) = (Vec::new(), Vec::new());
        if !app.outcome.is_selected() || app.desired.target.ready().is_none() {
            return (findings, warnings);
        }
        for (base, target) in self.candidates(app).into_iter().chain(self.own_file(app)) {
            let faults = self.types.faults(target, Side::Target, &mut warnings);
            if !faults.is_empty() && !bears_made_up_name(app, target.resource) {
                let base = base.or_else(|| self.earlier_self(app, target));
                findings.extend(self.judge(app, base, target, faults));
            }
        }
        warnings.dedup();
        (findings, warnings)
    }

    /// The resources whose verdict the change can alter, each with its base.
    fn candidates(&self, app: &'a Compared<'a>) -> Vec<(Option<Subject<'a>>, Subject<'a>)> {
        let managed = app.managed();
        let place = Pair::from_fn(|side| {
            let spec = &app.outcome.render(side)?.app.spec;
            Some((&spec.destination, &spec.sync_policy.sync_options))
        });
        let has_same_place = place.base == place.target && !self.is_live;
        if has_same_place && managed.base == managed.target && !self.types.has_edited_definitions()
        {
            return Vec::new();
        }
        let key = |it: &'a Resource| [it.group(), it.kind(), it.namespace(), it.name()];
        let on_base = HashMap::<_, _>::from_iter(managed.base.iter().map(|it| (key(it), it)));
        let candidate = |resource: &'a Resource| {
            let base = on_base.get(&key(resource)).copied();
            let target = Subject::rendered(app, Side::Target, resource);
            let is_settled =
                has_same_place && base == Some(resource) && !self.types.is_redefined(target);
            (!is_settled && hooks::is_applied(resource.value())).then(|| {
                (
                    base.map(|it| Subject::rendered(app, Side::Base, it)),
                    target,
                )
            })
        };
        managed.target.iter().filter_map(candidate).collect()
    }

    /// An app that no parent renders is applied from its file.
    fn own_file(&self, app: &'a Compared<'a>) -> Option<(Option<Subject<'a>>, Subject<'a>)> {
        let definition = &app.outcome.plan.definition;
        let Pair { base, target } = Pair::from_fn(|side| definition.manifests[side].object());
        let is_edited_file = matches!(definition.manager, Manager::File(_)) && base != target;
        let target = target.filter(|_| is_edited_file)?;
        Some((
            base.map(Subject::applied_by_hand),
            Subject::applied_by_hand(target),
        ))
    }

    /// The resource under its former name, or in the app that it comes from.
    fn earlier_self(&self, app: &Compared<'_>, target: Subject<'a>) -> Option<Subject<'a>> {
        let on_base = self.on_base.get_or_init(|| {
            let subjects = self.apps.iter().flat_map(|app| {
                let resources = app.managed().base.iter();
                resources.map(move |it| Subject::rendered(app, Side::Base, it))
            });
            subjects
                .map(|it| ((it.cluster(), diff::identity(it.resource)), it))
                .collect()
        });
        let mut id = diff::identity(target.resource);
        let diff = app
            .comparison
            .unfiltered()
            .find(|it| it.name == id.name && it.id() == id);
        id.name = diff
            .and_then(|it| it.renamed_from.clone())
            .unwrap_or(id.name);
        on_base.get(&(target.cluster(), id)).copied()
    }

    fn judge(
        &self,
        app: &Compared<'_>,
        base: Option<Subject<'a>>,
        target: Subject<'a>,
        mut faults: Vec<Fault>,
    ) -> Vec<Finding> {
        let id = diff::identity(target.resource);
        let of_base =
            |side| base.map_or_else(Vec::new, |it| self.types.faults(it, side, &mut Vec::new()));
        let is_redefined = self.types.is_redefined(target);
        let on_base = of_base(if is_redefined {
            Side::Base
        } else {
            Side::Target
        });
        let mut verdicts = Vec::new();

        // A manifest may hold only the fields that it means to set on what others have made.
        let is_patch = |faults: &[Fault]| faults.iter().any(Fault::suggests_patch);
        if is_patch(&faults) && (base.is_none() || is_patch(&on_base)) {
            let is_server_side = target.method() == Method::ServerSideApply;
            let is_meant = self.exists(app, &id) || (is_server_side && skips_validation(target));
            if base.is_none() || is_server_side {
                let lacking = faults.extract_if(.., |it| it.kind == FaultKind::Incomplete);
                let lacking = Vec::from_iter(lacking);
                if base.is_none() && !is_meant {
                    verdicts.push((Verdict::NeedsLiveObject { is_server_side }, lacking, false));
                }
            }
        }
        let mut standing = take_common(&mut faults, &on_base);
        if is_redefined {
            // The server lets an update keep a value that a stricter schema no longer allows.
            let (refused, mut kept): (Vec<_>, Vec<_>) =
                take_common(&mut faults, &of_base(Side::Target))
                    .into_iter()
                    .partition(|it| it.is_refused && it.kind != FaultKind::UnknownField);
            verdicts.push((Verdict::Outgrown, refused, false));
            faults.append(&mut kept);
        }
        // Against the cluster, old faults still explain why it is not as git has it.
        let differs = || {
            app.comparison
                .unfiltered()
                .any(|it| it.name == id.name && it.id() == id)
        };
        standing.retain(|it| match it.kind {
            _ if !self.is_live => false,
            FaultKind::Incomplete => !self.exists(app, &id),
            _ => !it.is_refused || differs(),
        });
        for (faults, is_existing) in [(faults, false), (standing, true)] {
            let (refused, dropped) = faults.into_iter().partition(|it| it.is_refused);
            verdicts.push((Verdict::Refused, refused, is_existing));
            verdicts.push((Verdict::Dropped, dropped, is_existing));
        }
        let verdicts = verdicts
            .into_iter()
            .filter(|(_, faults, _)| !faults.is_empty());
        let finding = |(verdict, faults, existing): (Verdict, Vec<Fault>, bool)| Finding {
            existing,
            ..verdict.finding(&id, &faults)
        };
        verdicts.map(finding).collect()
    }

    /// Whether the cluster is known to hold the object.
    fn exists(&self, app: &Compared<'_>, id: &ResourceId) -> bool {
        let mut added =
            (app.comparison.unfiltered()).filter(|it| it.status == ResourceStatus::Added);
        self.is_live && !added.any(|it| it.id() == *id)
    }
}

/// An app that only stands for an installer is named after a file, which no label could hold.
fn bears_made_up_name(app: &Compared<'_>, resource: &Resource) -> bool {
    app.outcome.plan.definition.is_bootstrap()
        && (resource.value().to_string()).contains(&app.outcome.id().name)
}

fn skips_validation(subject: Subject) -> bool {
    let option = |app| sync_options::value(subject.resource.value(), app, "Validate");
    subject
        .render
        .is_some_and(|it| option(&it.app) == Some("false"))
}

/// Takes out of `faults` one for each that `others` has too.
fn take_common(faults: &mut Vec<Fault>, others: &[Fault]) -> Vec<Fault> {
    let mut left = HashMap::<_, usize>::new();
    for other in others {
        *left.entry(other.identity()).or_default() += 1;
    }
    let is_common = |fault: &mut Fault| {
        let count = left.get_mut(&fault.identity()).filter(|count| **count > 0);
        count.map(|count| *count -= 1).is_some()
    };
    faults.extract_if(.., is_common).collect()
}

#[derive(Clone, Copy)]
enum Verdict {
    Refused,
    Dropped,
    /// That is what a server-side apply is for. Otherwise it is more often a slip.
    NeedsLiveObject {
        is_server_side: bool,
    },
    /// The manifest is as it was, but its CRD is stricter.
    Outgrown,
}

impl Verdict {
    fn finding(self, id: &ResourceId, faults: &[Fault]) -> Finding {
        let resource = format!("{}/{}", id.kind, id.name);
        let mut phrases = Vec::from_iter(faults.iter().take(NAMED_FAULTS).map(Fault::to_string));
        if faults.len() > NAMED_FAULTS {
            phrases.push(format!("and {} more", faults.len() - NAMED_FAULTS));
        }
        let faults = phrases.join("; ");
        let message = match self {
            Self::Refused => format!("the API server will refuse {resource}: {faults}"),
            Self::Dropped => format!("the API server will drop a part of {resource}: {faults}"),
            Self::NeedsLiveObject {
                is_server_side: false,
            } => {
                format!("the API server will refuse {resource}, unless it exists already: {faults}")
            }
            Self::NeedsLiveObject {
                is_server_side: true,
            } => format!(
                "{resource} can be applied only to an object that exists: {faults}; if that is meant, set Validate=false"
            ),
            Self::Outgrown => format!(
                "{resource} does not fit its new CRD, and could not be created again: {faults}"
            ),
        };
        let mut finding = Finding::new(FindingCode::InvalidManifest, message).about(id);
        if !matches!(
            self,
            Self::Refused
                | Self::NeedsLiveObject {
                    is_server_side: false
                }
        ) {
            finding.severity = Severity::Warning;
        }
        finding
    }
}
