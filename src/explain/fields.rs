//! Which of a report's changed fields an experiment moves.

use std::collections::HashMap;
use std::ops::Range;

use super::search::Moved;
use crate::manifest::ResourceId;
use crate::report::{Change, ChangeKind, ResourceDiff, ResourceStatus};

type Reported<'a> = (&'a [Change], Range<usize>);

/// Numbers what has a cause: each resource that comes or goes, and then each of its changed fields.
pub struct Fields<'a> {
    by_id: HashMap<ResourceId, Reported<'a>>,
    count: usize,
    /// The report's lists are the cluster's, whose items have other positions.
    is_live: bool,
}

impl<'a> Fields<'a> {
    pub fn of(
        resources: impl IntoIterator<Item = (ResourceId, ResourceStatus, &'a [Change])>,
        is_live: bool,
    ) -> Self {
        let (mut by_id, mut count) = (HashMap::new(), 0);
        for (id, status, changes) in resources {
            let numbers =
                count..count + usize::from(status != ResourceStatus::Modified) + changes.len();
            count = numbers.end;
            by_id.insert(id, (changes, numbers));
        }
        Self {
            by_id,
            count,
            is_live,
        }
    }

    pub fn count(&self) -> usize {
        self.count
    }

    /// `diffs` lead from the experiment's resources to the target side's.
    pub fn moved_by(&self, diffs: &[ResourceDiff]) -> Moved {
        let mut moved = Moved::default();
        for diff in diffs {
            let Some((changes, numbers)) = self.find(diff.id()) else {
                continue;
            };
            let fields = numbers.end - changes.len()..numbers.end;
            let itself = numbers.start..fields.start;
            if diff.status != ResourceStatus::Modified {
                moved.surely.extend(itself);
                moved.with_resource.extend(fields);
                continue;
            }
            if diff.renamed_from.is_some() {
                moved.with_resource.extend(itself);
            }
            for change in &diff.changes {
                let found = self.touched(changes, change);
                moved.surely.extend(found.map(|it| fields.start + it));
            }
        }
        moved
    }

    /// One document by itself does not say that its kind has no namespace.
    fn find(&self, id: ResourceId) -> Option<&Reported<'a>> {
        self.by_id.get(&id).or_else(|| {
            let namespace = String::new();
            self.by_id.get(&ResourceId { namespace, ..id })
        })
    }

    fn touched<'c>(
        &'c self,
        reported: &'c [Change],
        seen: &'c Change,
    ) -> impl Iterator<Item = usize> + 'c {
        // An item that is gone has no position on the target side, so its value has to tell.
        let is_same_item = move |it: &Change| {
            it.old.is_some() && it.old == seen.old && list_of(it) == list_of(seen)
        };
        let is_known_item = is_removed_item(seen) && reported.iter().any(is_same_item);
        let is_touched = move |it: &Change| {
            let is_removal = [it, seen].iter().any(|it| it.kind == ChangeKind::Removed);
            let (own, other) = match self.is_live || is_removal {
                true => (&it.path, &seen.path),
                false => (&it.pointer, &seen.pointer),
            };
            let is_item_by_number = |it: &Change| is_removed_item(it) && !it.path.contains('=');
            match (it.kind, seen.kind) {
                _ if is_known_item => is_same_item(it),
                (ChangeKind::Reordered, ChangeKind::Reordered) => own == other,
                (ChangeKind::Reordered, _) => holds(other, own),
                (_, ChangeKind::Reordered) => holds(own, other),
                _ if is_item_by_number(it) && !is_removed_item(seen) => {
                    is_same_item(it) || (own != other && holds(other, own))
                }
                _ => holds(own, other) || holds(other, own),
            }
        };
        (0..reported.len()).filter(move |it| is_touched(&reported[*it]))
    }
}

fn is_removed_item(change: &Change) -> bool {
    change.kind == ChangeKind::Removed && list_of(change).is_some()
}

/// The path of the list whose item the change is about.
fn list_of(change: &Change) -> Option<&str> {
    let is_item = change.path.ends_with(']') && !change.path.ends_with("\"]");
    Some(change.path.rsplit_once('[').filter(|_| is_item)?.0)
}

/// For two paths, or two pointers.
fn holds(outer: &str, inner: &str) -> bool {
    let separators: &[char] = if outer.starts_with('/') {
        &['/']
    } else {
        &['.', '[']
    };
    let rest = inner.strip_prefix(outer);
    rest.is_some_and(|it| it.is_empty() || it.starts_with(separators))
}
