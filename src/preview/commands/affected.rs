//! The apps that the change reaches, without their diffs.

use serde::Serialize;

use super::environments::{self, Environments};
use super::render::masking;
use crate::diff;
use crate::error::Result;
use crate::mask::{Maskable, Masked, Scrubber};
use crate::preview::evaluate::{Engine, Settled, settle};
use crate::preview::report::staleness::Lags;
use crate::preview::report::{ChangedFile, FileStatus, Shown, placements};
use crate::preview::select::Goal;
use crate::report::{AppError, AppId, Caveats, Finding, Placement, Revision, SCHEMA_VERSION};
use crate::side::Pair;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Affected {
    pub schema_version: u32,
    pub base: Revision,
    pub target: Revision,
    pub complete: bool,
    pub environments: Vec<AffectedEnvironment>,
    pub applications: Vec<AffectedApp>,
    /// The apps that read a changed file at a revision that the change does not move.
    pub pinned: Vec<AffectedApp>,
    pub files: Vec<ChangedFile>,
    #[serde(flatten)]
    pub caveats: Caveats,
}

#[derive(Serialize)]
pub struct AffectedEnvironment {
    pub name: String,
    pub complete: bool,
    /// False where it could not be looked at at all.
    pub reached: bool,
}

#[derive(Serialize)]
pub struct AffectedApp {
    #[serde(flatten)]
    pub id: AppId,
    #[serde(flatten)]
    pub placement: Placement,
    pub parent: Option<AppId>,
    pub reasons: Vec<String>,
    /// For each reason, the files that lead to it, or else its words alone.
    pub chains: Vec<Vec<String>>,
    pub errors: Vec<AppError>,
    pub findings: Vec<Finding>,
}

impl Maskable for Affected {
    fn mask(&mut self, scrubber: &mut Scrubber) {
        self.caveats.mask(scrubber);
        for app in self.applications.iter_mut().chain(&mut self.pinned) {
            app.placement.mask(scrubber);
            app.reasons.mask(scrubber);
            app.chains.mask(scrubber);
            app.errors.mask(scrubber);
            app.findings.mask(scrubber);
        }
    }
}

/// Renders only the apps that may yield others.
pub fn affected(engine: &Engine, show_secrets: bool) -> Result<Masked<Affected>> {
    let masking = masking(show_secrets).with_settings(engine.settings());
    let affected = list(engine, &settle(engine, Goal::Select), &masking)?;
    Ok(masking.masker().finish(affected))
}

impl Environments {
    pub fn affected(&mut self, show_secrets: bool) -> Result<Masked<Affected>> {
        let common = masking(show_secrets);
        let results = self.map(Goal::Select, |_, engine, settled| {
            list(
                engine,
                settled,
                &common.clone().with_settings(engine.settings()),
            )
        })?;
        let Pair { base, target } = self.sides.clone();
        let mut whole = Affected {
            schema_version: SCHEMA_VERSION,
            base,
            target,
            complete: true,
            environments: Vec::new(),
            applications: Vec::new(),
            pinned: Vec::new(),
            files: Vec::new(),
            caveats: environments::caveats(&results, |it| &it.caveats),
        };
        for (name, result) in results {
            whole.add(name, result.ok());
        }
        Ok(common.masker().finish(whole))
    }
}

impl Affected {
    fn add(&mut self, name: String, part: Option<Self>) {
        let complete = part.as_ref().is_some_and(|it| it.complete);
        self.complete &= complete;
        self.environments.push(AffectedEnvironment {
            name: name.clone(),
            complete,
            reached: part.is_some(),
        });
        let Some(part) = part else { return };
        let placed = |mut app: AffectedApp| {
            app.placement.environment = Some(name.clone());
            app
        };
        self.applications
            .extend(part.applications.into_iter().map(placed));
        self.pinned.extend(part.pinned.into_iter().map(placed));
        for mut file in part.files {
            match self.files.binary_search_by(|it| it.path.cmp(&file.path)) {
                Err(position) => self.files.insert(position, file),
                Ok(position) => {
                    let known = &mut self.files[position];
                    if file.telling() > known.telling() {
                        std::mem::swap(known, &mut file);
                    }
                    known.applications.extend(file.applications);
                    known.applications.sort();
                    known.applications.dedup();
                }
            }
        }
    }
}

impl ChangedFile {
    /// Of several environments' accounts of a file, the highest stands.
    fn telling(&self) -> u8 {
        match self.status {
            FileStatus::Unread => 0,
            FileStatus::Setup => 1,
            FileStatus::Unknown => 2,
            FileStatus::Pinned => 3,
            FileStatus::Reached => 4,
        }
    }
}

fn list(engine: &Engine, settled: &Settled, masking: &diff::Options) -> Result<Affected> {
    let mut shown = Shown::of(engine, settled)?;
    let (mut applications, mut pinned, mut lags) = (Vec::new(), Vec::new(), Lags::new(engine));
    let outcomes = std::mem::take(&mut shown.outcomes);
    for (placement, outcome) in placements(settled, &outcomes).into_iter().zip(outcomes) {
        masking.masker().learn(outcome.plan.definition.objects());
        let (list, mut errors) = match outcome.is_selected() {
            true => (&mut applications, outcome.errors()),
            false => (&mut pinned, Vec::new()),
        };
        // What both sides fail on is said once, as the target's.
        errors.reverse();
        errors.dedup_by(|one, other| one.message == other.message);
        shown
            .warnings
            .add_about(outcome.id(), lags.check(outcome, &mut errors));
        list.push(AffectedApp {
            id: outcome.id().clone(),
            placement,
            parent: outcome.plan.parent.clone(),
            reasons: outcome
                .reasons
                .iter()
                .map(|it| it.summary().to_owned())
                .collect(),
            chains: outcome
                .reasons
                .iter()
                .map(|it| it.chain().to_vec())
                .collect(),
            errors: shown.fatal(outcome, errors),
            findings: outcome.notes.findings.clone(),
        });
    }
    let (caveats, files) = shown.finish();
    let Pair { base, target } = engine.change().revisions();
    Ok(Affected {
        schema_version: SCHEMA_VERSION,
        base,
        target,
        complete: caveats.gaps.is_empty() && applications.iter().all(|app| app.errors.is_empty()),
        environments: Vec::new(),
        applications,
        pinned,
        files,
        caveats,
    })
}
