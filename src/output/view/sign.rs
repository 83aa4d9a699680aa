//! The kinds of change, and how much of each is shown.

use crate::report::{Change, ResourceDiff, ResourceStatus};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sign {
    Added,
    Removed,
    Modified,
    /// It goes to another app, and is otherwise the same.
    Moved,
}

impl Sign {
    pub fn of(resource: &ResourceDiff) -> Self {
        let only_moves = resource.renamed_from.is_none() && resource.changes.is_empty();
        match resource.status {
            ResourceStatus::Added => Self::Added,
            ResourceStatus::Removed => Self::Removed,
            ResourceStatus::Modified if resource.moved_from.is_some() && only_moves => Self::Moved,
            ResourceStatus::Modified => Self::Modified,
        }
    }

    pub fn of_field(change: &Change) -> Self {
        match (&change.old, &change.new) {
            (None, Some(_)) => Self::Added,
            (Some(_), None) => Self::Removed,
            _ => Self::Modified,
        }
    }

    pub fn symbol(self) -> &'static str {
        match self {
            Self::Added => "+",
            Self::Removed => "-",
            Self::Modified => "~",
            Self::Moved => "→",
        }
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Removed => "removed",
            Self::Modified => "modified",
            Self::Moved => "moved",
        }
    }
}

/// How many resources have each sign.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Tally {
    pub added: usize,
    pub modified: usize,
    pub removed: usize,
    pub moved: usize,
}

impl Tally {
    pub fn of<'a>(resources: impl IntoIterator<Item = &'a ResourceDiff>) -> Self {
        let mut tally = Self::default();
        for resource in resources {
            match Sign::of(resource) {
                Sign::Added => tally.added += 1,
                Sign::Modified => tally.modified += 1,
                Sign::Removed => tally.removed += 1,
                Sign::Moved => tally.moved += 1,
            }
        }
        tally
    }

    /// `+1`, `~2`, `-3`, without the zeros.
    pub fn marks(self) -> Vec<(Sign, String)> {
        let all = [
            (Sign::Added, self.added),
            (Sign::Modified, self.modified),
            (Sign::Removed, self.removed),
            (Sign::Moved, self.moved),
        ];
        let present = all.into_iter().filter(|(_, number)| *number > 0);
        present
            .map(|(sign, number)| (sign, format!("{}{number}", sign.symbol())))
            .collect()
    }
}

/// What a modified resource's entries are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Fields,
    /// Fields, for a comment in which a click opens a folded error.
    Comment,
    /// Fields, for a page on which a click opens whatever is folded.
    Page,
    /// A unified diff of its YAML.
    Hunks,
    /// Something else shows the resources, so there are no sections.
    Omitted,
}
