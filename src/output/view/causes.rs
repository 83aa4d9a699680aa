//! `--explain`: the edits behind a field, and the fields behind which an edit stands.

use std::collections::{BTreeMap, BTreeSet};

use super::apps::App;
use super::groups::group_by;
use super::sign::Sign;
use crate::report::{Cause, ResourceDiff};
use crate::wording::counts;
use crate::wording::list;

pub const UNKNOWN: &str = "unknown";

/// `None` stands for an edit that is not known. Without `--explain` there is nothing in it.
///
/// All values are equal: a change that apps share is one change, whichever file each has it from.
#[derive(Clone, Debug, Default)]
pub struct Causes(BTreeSet<Option<Cause>>);

impl PartialEq for Causes {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Causes {}

impl Causes {
    pub fn of(causes: Option<&[Cause]>) -> Self {
        Self(match causes {
            None => BTreeSet::new(),
            Some([]) => BTreeSet::from([None]),
            Some(causes) => causes.iter().cloned().map(Some).collect(),
        })
    }

    pub fn add(&mut self, other: &Self) {
        self.0.extend(other.0.iter().cloned());
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn labels(&self) -> Vec<String> {
        self.0.iter().map(|it| label(it.as_ref())).collect()
    }

    /// `from values.yaml:3 (log.level)`.
    pub fn phrase(&self, limit: usize) -> Option<String> {
        match Vec::from_iter(&self.0).as_slice() {
            [] => None,
            [None] => Some(format!("cause {UNKNOWN}")),
            _ => Some(format!("from {}", list(&self.labels(), limit))),
        }
    }
}

fn label(cause: Option<&Cause>) -> String {
    let Some(Cause { file, line, key }) = cause else {
        return UNKNOWN.to_owned();
    };
    match (line, key) {
        (Some(line), Some(key)) => format!("{file}:{line} ({key})"),
        (Some(line), None) => format!("{file}:{line}"),
        (None, Some(key)) => format!("{file} ({key})"),
        (None, None) => format!("{file} (whole file)"),
    }
}

/// One edit, and all that it changes.
pub struct Edit<'a> {
    pub label: String,
    /// `2 fields and 1 resource`.
    pub extent: String,
    /// Indexes into the view's apps.
    pub apps: Vec<usize>,
    pub effects: Vec<Effect<'a>>,
}

/// One field of the resources of one kind, or their addition or removal.
pub struct Effect<'a> {
    pub sign: Sign,
    /// `Deployment web, api: spec.replicas`.
    pub text: String,
    pub apps: Vec<usize>,
    /// The first of the resources, with its app. Absent for an app's own spec.
    pub sample: Option<(usize, &'a ResourceDiff)>,
}

struct Touch<'a> {
    app: usize,
    resource: Option<&'a ResourceDiff>,
    kind: String,
    name: &'a str,
    sign: Sign,
    /// Empty for the resource as a whole.
    path: &'a str,
}

/// In the order of files and lines, and then what has no known cause.
pub fn edits<'a>(apps: &[App<'a>], limit: usize) -> Vec<Edit<'a>> {
    let mut touches: BTreeMap<(bool, Option<&Cause>), Vec<Touch>> = BTreeMap::new();
    for (index, app) in apps.iter().enumerate() {
        let id = &app.report.id;
        let mut note =
            |causes: &'a Option<Vec<Cause>>, resource: Option<&'a ResourceDiff>, sign, path| {
                let Some(causes) = causes else { return };
                let unknown = causes.is_empty().then_some(None);
                for cause in causes.iter().map(Some).chain(unknown) {
                    touches
                        .entry((cause.is_none(), cause))
                        .or_default()
                        .push(Touch {
                            app: index,
                            resource,
                            kind: resource
                                .map_or_else(|| id.kind.to_string(), |it| it.kind.clone()),
                            name: resource.map_or(&id.name, |it| &it.name),
                            sign,
                            path,
                        });
                }
            };
        if !app.parent_shows_spec(apps) {
            for change in &app.report.spec_changes {
                note(&change.causes, None, Sign::of_field(change), &change.path);
            }
        }
        for resource in app.resources() {
            note(&resource.causes, Some(resource), Sign::of(resource), "");
            for change in &resource.changes {
                note(
                    &change.causes,
                    Some(resource),
                    Sign::of_field(change),
                    &change.path,
                );
            }
        }
    }
    let edit = |((_, cause), touches): (_, Vec<Touch<'a>>)| Edit {
        label: label(cause),
        extent: extent(&touches),
        apps: apps_of(&touches),
        effects: group_by(touches, |it| (it.kind.clone(), it.sign, it.path))
            .iter()
            .map(|alike| effect(alike, limit))
            .collect(),
    };
    touches.into_iter().map(edit).collect()
}

fn extent(touches: &[Touch]) -> String {
    let whole = touches.iter().filter(|it| it.path.is_empty()).count();
    counts([(touches.len() - whole, "field"), (whole, "resource")]).join(" and ")
}

fn apps_of(touches: &[Touch]) -> Vec<usize> {
    Vec::from_iter(BTreeSet::from_iter(touches.iter().map(|it| it.app)))
}

fn effect<'a>(alike: &[Touch<'a>], limit: usize) -> Effect<'a> {
    let first = &alike[0];
    let names = Vec::from_iter(BTreeSet::from_iter(alike.iter().map(|it| it.name)));
    let mut text = format!("{} {}", first.kind, list(&names, limit));
    if !first.path.is_empty() {
        text = format!("{text}: {}", first.path);
    }
    Effect {
        sign: first.sign,
        text,
        apps: apps_of(alike),
        sample: first.resource.map(|resource| (first.app, resource)),
    }
}
