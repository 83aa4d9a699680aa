//! What the graph asks of an evaluation, and what it wants to know afterwards.

use crate::preview::catalog::Definition;
use crate::report::AppId;

/// Everything that an evaluation depends on, so that an equal plan need not run again.
#[derive(Clone, Debug, PartialEq)]
pub struct Plan {
    pub id: AppId,
    pub definition: Definition,
    pub parent: Option<AppId>,
    /// An `APP` argument names the app, or an ancestor within the depth limit.
    pub is_named: bool,
    /// The filters let the app into the report.
    pub is_wanted: bool,
}

/// The apps that an app yields.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Offspring {
    pub children: Vec<(AppId, Definition)>,
    /// The catalog's apps that it renders, each with its file. These are not applied by hand.
    pub renders: Vec<(String, AppId)>,
    /// Those that it would have rendered, had it not failed.
    pub would_render: Vec<(String, AppId)>,
}

impl Offspring {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}
