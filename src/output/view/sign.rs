//! The kinds of change, and how much of each is shown.

use crate::report::{ResourceCounts, ResourceStatus};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Sign {
    Added,
    Removed,
    Modified,
}

impl Sign {
    pub fn symbol(self) -> &'static str {
        match self {
            Self::Added => "+",
            Self::Removed => "-",
            Self::Modified => "~",
        }
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Removed => "removed",
            Self::Modified => "modified",
        }
    }

    /// `+1`, `~2`, `-3`, without the zeros.
    pub fn tally(counts: ResourceCounts) -> Vec<(Self, String)> {
        let all = [
            (Self::Added, counts.added),
            (Self::Modified, counts.modified),
            (Self::Removed, counts.removed),
        ];
        let present = all.into_iter().filter(|(_, number)| *number > 0);
        present
            .map(|(sign, number)| (sign, format!("{}{number}", sign.symbol())))
            .collect()
    }
}

impl From<ResourceStatus> for Sign {
    fn from(status: ResourceStatus) -> Self {
        match status {
            ResourceStatus::Added => Self::Added,
            ResourceStatus::Removed => Self::Removed,
            ResourceStatus::Modified => Self::Modified,
        }
    }
}

/// What a modified resource's entries are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Fields,
    /// A unified diff of its YAML.
    Hunks,
    /// Something else shows the resources, so there are no sections.
    Omitted,
}
