//! What became of each changed file: it reached an app, nothing reads it, or a gap says why we
//! cannot tell.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde::Serialize;

use crate::preview::evaluate::{Engine, Settled};
use crate::report::Caveats;
use crate::wording::some_of;

#[derive(Serialize)]
pub struct ChangedFile {
    pub path: String,
    pub status: Status,
    /// Those that read it, as `namespace/name`.
    pub applications: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Reached,
    /// It is read only at a revision that the change does not move.
    Pinned,
    /// It holds Argo CD's own objects, and selects no app through them.
    Setup,
    Unread,
    /// A gap may hide what reads it.
    Unknown,
}

pub fn of(engine: &Engine, settled: &Settled, caveats: &Caveats) -> Vec<ChangedFile> {
    let (mut reached, mut pinned) = (
        BTreeMap::<&str, BTreeSet<_>>::new(),
        BTreeMap::<&str, BTreeSet<_>>::new(),
    );
    for outcome in &settled.outcomes {
        for reason in &outcome.reasons {
            reached
                .entry(reason.summary())
                .or_default()
                .insert(outcome.id());
        }
        for path in &outcome.pinned_files {
            pinned.entry(path).or_default().insert(outcome.id());
        }
    }
    let unread = settled.unread_files(engine);
    let account = |path: &String| {
        let holds_setup = engine.setup.changed.contains(path);
        let (status, apps) = match (reached.get(path.as_str()), pinned.get(path.as_str())) {
            (Some(apps), _) => (Status::Reached, Some(apps)),
            (None, Some(apps)) => (Status::Pinned, Some(apps)),
            _ if !caveats.gaps.is_empty()
                && (holds_setup || unread.binary_search(path).is_ok()) =>
            {
                (Status::Unknown, None)
            }
            _ if holds_setup => (Status::Setup, None),
            _ => (Status::Unread, None),
        };
        let applications = apps
            .into_iter()
            .flatten()
            .map(|id| id.qualified_name())
            .collect();
        ChangedFile {
            path: path.clone(),
            status,
            applications,
        }
    };
    engine.change().all_files().iter().map(account).collect()
}

impl ChangedFile {
    pub fn is_read(&self) -> bool {
        self.status == Status::Reached
    }
}

impl fmt::Display for ChangedFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (path, apps) = (&self.path, some_of(&self.applications));
        match self.status {
            Status::Reached => write!(f, "{path} reaches {apps}"),
            Status::Pinned => write!(
                f,
                "{path} is read by {apps}, at a revision that this change does not move"
            ),
            Status::Setup => write!(f, "{path} holds Argo CD's own objects, and reaches no app"),
            Status::Unread => write!(f, "{path} is read by no app"),
            Status::Unknown => write!(f, "{path} reaches no known app, but a gap may hide one"),
        }
    }
}
