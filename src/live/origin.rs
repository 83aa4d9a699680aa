//! Tells what a branch changes from what already differed.

use std::collections::HashMap;

use serde_json::Value;

use crate::diff;
use crate::report::{Change, Finding, FindingCode, Origin, ResourceDiff, ResourceStatus};
use crate::wording::some_of;

/// A resource as it is, and as a sync of each side would leave it.
#[derive(Default)]
pub struct States {
    pub live: Value,
    pub target: Value,
    /// Only where the base wants something else than the target.
    pub base: Option<Value>,
}

impl States {
    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut Value> {
        [&mut self.live, &mut self.target]
            .into_iter()
            .chain(&mut self.base)
    }
}

/// Where a resource's differences come from.
pub enum Origins {
    Whole(Origin),
    ByField(FieldOrigins),
}

pub struct FieldOrigins {
    /// From the cluster to the target, by path, with their real values.
    shown: HashMap<String, Change>,
    /// From the cluster to the base.
    drift: Vec<Change>,
    /// From the base to the target.
    edits: Vec<Change>,
}

impl Origins {
    /// `otherwise` stands where the base has no prediction of its own.
    pub fn of(states: &States, otherwise: Origin) -> Self {
        match &states.base {
            None => Self::Whole(otherwise),
            Some(base) if *base == states.live => Self::Whole(Origin::Change),
            Some(base) => {
                let shown = diff::changes(&states.live, &states.target).into_iter();
                Self::ByField(FieldOrigins {
                    shown: shown.map(|change| (change.path.clone(), change)).collect(),
                    drift: diff::changes(&states.live, base),
                    edits: diff::changes(base, &states.target),
                })
            }
        }
    }

    /// The base and the target differ in `volatile` fields whatever the branch does, so those are
    /// no conflict.
    pub fn label(&self, resource: &mut ResourceDiff, volatile: &[Change]) {
        for change in &mut resource.changes {
            change.origin = match self {
                Self::Whole(origin) => *origin,
                Self::ByField(fields) => fields.origin(change),
            };
            if change.origin == Origin::Conflict
                && volatile.iter().any(|other| other.path == change.path)
            {
                change.origin = Origin::Drift;
            }
        }
        resource.origin = match self {
            Self::Whole(origin) => *origin,
            Self::ByField(_) => overall(&resource.changes),
        };
    }
}

impl FieldOrigins {
    fn origin(&self, masked: &Change) -> Origin {
        let change = self.shown.get(&masked.path).unwrap_or(masked);
        let repeats = |others: &[Change]| others.iter().any(|other| is_same(change, other));
        let touches = |others: &[Change]| others.iter().any(|other| overlap(change, other));
        if repeats(&self.edits) {
            return Origin::Change;
        }
        if repeats(&self.drift) {
            return Origin::Drift;
        }
        match (touches(&self.drift), touches(&self.edits)) {
            (false, _) => Origin::Change,
            (true, false) => Origin::Drift,
            (true, true) => Origin::Conflict,
        }
    }
}

fn overall(changes: &[Change]) -> Origin {
    let has = |origin| changes.iter().any(|change| change.origin == origin);
    let by_weight = [Origin::Conflict, Origin::Change, Origin::Drift];
    by_weight
        .into_iter()
        .find(|origin| has(*origin))
        .unwrap_or_default()
}

/// The same values at the same field. Indices may differ, since other items shift them.
pub fn is_same(left: &Change, right: &Change) -> bool {
    left.old == right.old
        && left.new == right.new
        && fields_of(&left.path).eq(fields_of(&right.path))
}

fn fields_of(path: &str) -> impl Iterator<Item = &str> {
    path.split(['[', ']'])
        .filter(|part| part.parse::<usize>().is_err())
}

/// Whether one change is at, or inside, the other's field.
pub fn overlap(left: &Change, right: &Change) -> bool {
    crate::diff::path::overlap(&left.path, &right.path)
}

/// The `drift` finding of a labelled resource, if it has any.
pub fn drift(resource: &ResourceDiff) -> Option<Finding> {
    let message = match (resource.status, resource.origin) {
        (ResourceStatus::Modified, _) => {
            let fields = fields_from(resource, Origin::Drift)?;
            format!("the cluster already differs from the base branch in {fields}")
        }
        (ResourceStatus::Added, Origin::Drift) => {
            "the base branch has it, but the cluster does not".to_owned()
        }
        (ResourceStatus::Removed, Origin::Drift) => {
            "the app tracks it, but neither branch renders it".to_owned()
        }
        _ => return None,
    };
    Some(Finding::new(FindingCode::Drift, message).about(&resource.id()))
}

/// Likewise for `conflict`.
pub fn conflict(resource: &ResourceDiff) -> Option<Finding> {
    let fields = fields_from(resource, Origin::Conflict)?;
    let message =
        format!("the sync will overwrite {fields}, edited both in the cluster and by this change");
    Some(Finding::new(FindingCode::Conflict, message).about(&resource.id()))
}

/// Likewise for `volatile`, given how two renders of it differ.
pub fn volatile(resource: &ResourceDiff, between_renders: &ResourceDiff) -> Option<Finding> {
    let varies = |change: &&Change| {
        between_renders
            .changes
            .iter()
            .any(|other| overlap(change, other))
    };
    let fields = field_names(resource.changes.iter().filter(varies))?;
    let message = format!("every render gives another {fields}, so the app is never in sync");
    Some(Finding::new(FindingCode::Volatile, message).about(&resource.id()))
}

/// For a message; `None` if there are no changes.
pub fn field_names<'a>(changes: impl Iterator<Item = &'a Change>) -> Option<String> {
    let paths: Vec<_> = changes.map(|change| &change.path).collect();
    (!paths.is_empty()).then(|| some_of(&paths))
}

fn fields_from(resource: &ResourceDiff, origin: Origin) -> Option<String> {
    let changes = resource
        .changes
        .iter()
        .filter(|change| change.origin == origin);
    field_names(changes)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn origins(live: Value, base: Value, target: Value) -> Vec<(String, Origin)> {
        let changes = diff::changes(&live, &target);
        let states = States {
            live,
            target,
            base: Some(base),
        };
        let Origins::ByField(fields) = Origins::of(&states, Origin::Change) else {
            panic!("the base has drifted");
        };
        changes
            .iter()
            .map(|change| (change.pointer.clone(), fields.origin(change)))
            .collect()
    }

    #[test]
    fn each_field_has_its_own_origin() {
        let found = origins(
            json!({"both": 9, "drifted": 9, "edited": 1, "editedToo": 1, "met": 2}),
            json!({"both": 1, "drifted": 1, "edited": 1, "editedToo": 1, "met": 1}),
            json!({"both": 2, "drifted": 1, "edited": 2, "met": 2}),
        );
        let expected = [
            ("/both", Origin::Conflict),
            ("/drifted", Origin::Drift),
            ("/edited", Origin::Change),
            ("/editedToo", Origin::Change),
        ];
        assert_eq!(
            found,
            expected.map(|(pointer, origin)| (pointer.to_owned(), origin))
        );
    }

    #[test]
    fn an_inserted_item_does_not_move_the_drift_to_another() {
        let item = |name: &str, value: &str| json!({"name": name, "value": value});
        let found = origins(
            json!({"env": [item("A", "by hand")]}),
            json!({"env": [item("A", "git")]}),
            json!({"env": [item("NEW", "git"), item("A", "git")]}),
        );
        let expected = [("/env/0", Origin::Change), ("/env/1/value", Origin::Drift)];
        assert_eq!(
            found,
            expected.map(|(pointer, origin)| (pointer.to_owned(), origin))
        );
    }

    #[test]
    fn removing_what_was_edited_by_hand_is_a_conflict() {
        let found = origins(
            json!({"limits": {"cpu": "2"}}),
            json!({"limits": {"cpu": "1"}}),
            json!({}),
        );
        assert_eq!(found, [("/limits".to_owned(), Origin::Conflict)]);
    }
}
