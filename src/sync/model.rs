//! The model itself: from a live object, a manifest and the options to what the cluster will hold.
//!
//! `tests/cli/sync/differential/` holds it against the real kubectl and API server.

use serde_json::Value;

use super::field_set::FieldSet;
use super::merge::strategic::{self, Faults};
use super::merge::{json, structured};
use super::options::{Method, Options};
use super::outcome::{Action, Outcome};
use super::schema::Type;
use super::server::{self, Previous, clashes, immutable, service};
use super::stored::{ARGOCD_MANAGER, Manager, Operation, Stored, without_bookkeeping};
use super::{admitted, rbac, unsendable};
use crate::argocd::{Application, sync_options};
use crate::diff::Refusal;

/// `live` is `None` where the object does not exist yet.
pub fn sync(live: Option<&Stored>, manifest: &Value, options: Options, ty: Type) -> Outcome {
    let manifest = &without_bookkeeping(manifest);
    let request = Request {
        manifest,
        options,
        ty,
    };
    let mut outcome = match (live, options.method) {
        (None, _) => request.create(Previous::None),
        (Some(live), Method::ClientSideApply) => request.apply_client_side(live),
        (Some(live), Method::ServerSideApply) => request.apply_server_side(live),
        (Some(live), Method::Replace) => request.replace(live),
    };
    outcome.refusal = unsendable::refusal(manifest, options, ty).or(outcome.refusal);
    outcome
}

/// The options with which the app's next sync writes a resource.
///
/// Under `ApplyOutOfSyncOnly=true` it does not replace what an apply would leave as it is.
pub fn options_for<'a>(
    app: &'a Application,
    live: Option<&Stored>,
    manifest: &Value,
    ty: Type,
) -> Options<'a> {
    let options = Options::of(app, manifest, live.map(|live| &live.object));
    let is_in_sync = |live: &Stored| {
        sync(Some(live), manifest, Options::default(), ty)
            .stored
            .object
            == live.object
    };
    let is_skipped = options.method == Method::Replace
        && sync_options::app_has(app, "ApplyOutOfSyncOnly=true")
        && live.is_some_and(is_in_sync);
    if is_skipped {
        Options::default()
    } else {
        options
    }
}

struct Request<'a> {
    manifest: &'a Value,
    options: Options<'a>,
    ty: Type<'a>,
}

impl Request<'_> {
    fn create(&self, previous: Previous) -> Outcome {
        let Self { manifest, ty, .. } = *self;
        let (merged, operation) = match self.options.method {
            Method::ClientSideApply => (json::without_nulls(manifest), Operation::ClientSideApply),
            Method::ServerSideApply => (manifest.clone(), Operation::Apply),
            Method::Replace => (manifest.clone(), Operation::Update),
        };
        let object = server::store(&merged, previous, ty);
        // Only an apply leaves the defaults unowned.
        let written = if operation == Operation::Apply {
            manifest
        } else {
            &object
        };
        Outcome {
            stored: Stored {
                managers: vec![Manager::argocd(operation, FieldSet::of(written, ty))],
                last_applied: (operation == Operation::ClientSideApply).then(|| manifest.clone()),
                object,
            },
            action: match previous {
                Previous::None => Action::Create,
                _ => Action::Recreate,
            },
            refusal: None,
            merged,
            has_repeated_keys: false,
        }
    }

    fn apply_client_side(&self, live: &Stored) -> Outcome {
        let Self { manifest, ty, .. } = *self;
        let recreate = || self.create(Previous::Deleted(&live.object));
        let Some(reconciled) = rbac::reconcile(manifest, &live.object) else {
            return recreate();
        };
        // kubectl always sends annotations, so dropping the last of them leaves other people's.
        let [applied, sent] = [live.last_applied.as_ref(), Some(manifest)].map(with_annotations);
        let (mut merged, faults) = match ty.go_name() {
            Some(_) => strategic::apply(&applied, &sent, &reconciled, ty),
            None => (json::apply(&applied, &sent, &reconciled), Faults::default()),
        };
        admitted::keep(&mut merged, &applied, live, ty);

        let mut outcome = self.update(live, merged, Operation::ClientSideApply);
        outcome.has_repeated_keys = faults.has_repeated_keys;
        outcome.stored.last_applied = Some(manifest.clone());
        // The server calls this an error of its own, and only what is invalid gets forced.
        let is_forced =
            || self.options.force && !service::repeats_node_port(&outcome.stored.object["spec"]);
        if let Some(reason) = faults.failure {
            outcome.refusal = Some(Refusal::Unsendable {
                reason: format!("a client-side apply cannot merge it: {reason}"),
                remedy: "mend the list, or sync it once with Replace=true",
            });
        } else if outcome.refusal.is_some() && is_forced() {
            return recreate();
        }
        outcome
    }

    fn apply_server_side(&self, live: &Stored) -> Outcome {
        let is_named = |manager: &Manager| {
            Some(manager.name.as_str()) == self.options.migrated_manager
                && matches!(
                    manager.operation,
                    Operation::Update | Operation::ClientSideApply
                )
        };
        let is_client_side = |manager: &Manager| manager.operation == Operation::ClientSideApply;
        let mut outcome = self.apply_taking_over(live, &is_named);
        if live.managers.iter().any(is_named) {
            outcome.action = Action::MigrateThenApply;
        }
        // kubectl migrates only after an apply that succeeds, and shrugs if the second one fails.
        if outcome.refusal.is_none() && outcome.stored.managers.iter().any(is_client_side) {
            let again = self.apply_taking_over(&outcome.stored, &is_client_side);
            if again.refusal.is_none() {
                let action = match outcome.action {
                    Action::Update => Action::ApplyThenMigrate,
                    earlier => earlier,
                };
                return Outcome { action, ..again };
            }
        }
        outcome
    }

    /// One apply, for which the fields of the `migrated` managers count as Argo CD's own.
    fn apply_taking_over(&self, live: &Stored, migrated: &dyn Fn(&Manager) -> bool) -> Outcome {
        let is_own = |manager: &Manager| manager.is_argocd_apply() || migrated(manager);
        let (own, others) = (live.owned(is_own), live.owned(|manager| !is_own(manager)));
        let merged = structured::apply(self.manifest, &live.object, &own, &others, self.ty);
        let mut outcome = self.update(live, merged, Operation::Apply);
        let stored = &mut outcome.stored;
        let wrote_annotation = |it: &Manager| it.operation == Operation::ClientSideApply;
        if live
            .managers
            .iter()
            .any(|it| migrated(it) && wrote_annotation(it))
        {
            stored.last_applied = None;
        }
        stored.managers.retain(|manager| !is_own(manager));
        let fields = FieldSet::of(self.manifest, self.ty);
        stored
            .managers
            .push(Manager::argocd(Operation::Apply, fields));
        outcome
    }

    fn replace(&self, live: &Stored) -> Outcome {
        // Argo CD never deletes these, to spare what they hold.
        let holds_others = matches!(
            self.manifest["kind"].as_str(),
            Some("CustomResourceDefinition" | "Namespace")
        );
        if self.options.force && !holds_others {
            return self.create(Previous::Deleted(&live.object));
        }
        let mut outcome = self.update(live, self.manifest.clone(), Operation::Update);
        outcome.stored.last_applied = None;
        outcome
    }

    fn update(&self, live: &Stored, merged: Value, operation: Operation) -> Outcome {
        let (old, ty) = (&live.object, self.ty);
        let mut stored = live.clone();
        if merged != *old {
            stored.object = server::store(&merged, Previous::Updated(old), ty);
        }
        let mut refusal = None;
        if stored.object != *old {
            refusal = self.refusal(old, &stored.object);
            for manager in &mut stored.managers {
                let taken = manager.fields.where_differing(old, &stored.object, ty);
                manager.fields.subtract(&taken);
            }
        }
        let is_listed = |it: &Manager| it.name == ARGOCD_MANAGER && it.operation == operation;
        if operation != Operation::Apply && !stored.managers.iter().any(is_listed) {
            let fields = FieldSet::of(self.manifest, ty);
            stored.managers.push(Manager::argocd(operation, fields));
        }
        Outcome {
            stored,
            action: Action::Update,
            refusal,
            merged,
            has_repeated_keys: false,
        }
    }

    fn refusal(&self, old: &Value, new: &Value) -> Option<Refusal> {
        let fixed = immutable::changed(old, new, self.ty);
        if !fixed.is_empty() {
            return Some(Refusal::Immutable(fixed));
        }
        let clashes = clashes::find(new, self.ty);
        let is_sound =
            || clashes::find(&self.create(Previous::None).stored.object, self.ty).is_empty();
        (!clashes.is_empty() && is_sound()).then_some(Refusal::Clash(clashes))
    }
}

fn with_annotations(manifest: Option<&Value>) -> Value {
    let mut manifest = manifest.cloned().unwrap_or_default();
    if let Some(Value::Object(metadata)) = manifest.get_mut("metadata") {
        metadata
            .entry("annotations")
            .or_insert_with(|| serde_json::Map::new().into());
    }
    manifest
}
