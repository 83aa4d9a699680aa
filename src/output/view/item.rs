//! One app's changed resource as entries, with its noise folded.

use std::collections::HashMap;

use serde_json::Value;

use super::embedded;
use super::entry::Entry;
use super::lines::{self, Line, LineKind};
use super::sign::{Detail, Sign};
use super::upgrades::{self, is_crd};
use super::verdict::Folded;
use crate::manifest::yaml;
use crate::output::Options;
use crate::report::{AppReport, Change, Origin, Prune, ResourceDiff, ResourceStatus, Shared};
use crate::wording::count;

/// An added or removed resource with more lines than this is folded.
const LARGE_BODY: usize = 60;
/// A CRD with more changes to its schemas than this has them folded.
const MANY_SCHEMA_CHANGES: usize = 5;

pub struct Item<'a> {
    /// An index into the view's apps.
    pub app: usize,
    pub heading: Heading,
    pub group: &'a str,
    pub kind: String,
    pub namespace: &'a str,
    /// `old → new` for a rename.
    pub name: String,
    pub entries: Vec<Entry>,
    /// Absent for an app's own spec.
    pub resource: Option<&'a ResourceDiff>,
}

/// What resources must have in common to be listed together.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Heading {
    pub sign: Sign,
    pub origin: Origin,
    pub notes: Vec<String>,
}

/// Turns resources into items, and counts what it folds.
pub struct Itemizer<'a> {
    pub options: &'a Options,
    pub detail: Detail,
    pub folded: &'a mut Folded,
    /// The entries of each comparison that several apps share, and what they folded.
    pub made: HashMap<[Option<usize>; 3], (Vec<Entry>, Folded)>,
}

impl Itemizer<'_> {
    pub fn spec<'a>(&mut self, app: usize, report: &'a AppReport) -> Item<'a> {
        let mut entries = self.fields(&report.spec_changes);
        if self.detail == Detail::Hunks {
            entries = vec![Entry::whole(Sign::Modified, as_hunks(entries))];
        }
        Item {
            app,
            heading: Heading {
                sign: Sign::Modified,
                origin: Origin::Change,
                notes: vec!["its own spec".to_owned()],
            },
            group: "argoproj.io",
            kind: report.id.kind.to_string(),
            namespace: &report.id.namespace,
            name: report.id.name.clone(),
            entries,
            resource: None,
        }
    }

    pub fn resource<'a>(&mut self, app: usize, resource: &'a ResourceDiff) -> Item<'a> {
        let mut heading = Heading {
            sign: resource.status.into(),
            origin: resource.origin,
            notes: Vec::new(),
        };
        let mut name = resource.name.clone();
        if let Some(old_name) = &resource.renamed_from {
            name = format!("{old_name} → {name}");
            heading.notes.push("renamed".to_owned());
        }
        if !resource.hook_phases.is_empty() {
            heading
                .notes
                .push(format!("hook: {}", resource.hook_phases.join(", ")));
        }
        heading.notes.extend(resource.prune.map(prune_note));
        let entries = if resource.status != ResourceStatus::Modified {
            self.once(resource, |this| vec![this.body(resource)])
        } else if self.changes_only_version_labels(resource) {
            self.folded.version_labels += resource.changes.len();
            heading.notes = vec!["version labels only".to_owned()];
            Vec::new()
        } else {
            heading.origin = Origin::Change;
            self.once(resource, |this| this.modification(resource))
        };
        Item {
            app,
            heading,
            group: &resource.group,
            kind: resource.kind.clone(),
            namespace: &resource.namespace,
            name,
            entries,
            resource: Some(resource),
        }
    }

    fn once(
        &mut self,
        resource: &ResourceDiff,
        make: impl FnOnce(&mut Self) -> Vec<Entry>,
    ) -> Vec<Entry> {
        let Some(key) = resource.shared_addresses() else {
            return make(self);
        };
        let before = std::mem::take(self.folded);
        let made = self.made.remove(&key);
        let (entries, folded) = made.unwrap_or_else(|| (make(self), *self.folded));
        *self.folded = before.plus(folded);
        self.made.insert(key, (entries.clone(), folded));
        entries
    }

    fn changes_only_version_labels(&self, resource: &ResourceDiff) -> bool {
        let changes = &resource.changes;
        !changes.is_empty()
            && changes
                .iter()
                .all(|change| self.folds_as_version_label(change))
    }

    fn folds_as_version_label(&self, change: &Change) -> bool {
        !self.options.show_hidden && upgrades::version_label(change).is_some()
    }

    fn body(&mut self, resource: &ResourceDiff) -> Entry {
        let mut lines = hunks(resource, self.options.context_lines);
        let length = lines.len().saturating_sub(1);
        if self.detail == Detail::Fields {
            lines.retain(Line::is_change);
        }
        let entry = Entry::whole(resource.status.into(), lines);
        if self.options.show_hidden || (length <= LARGE_BODY && !is_crd(resource)) {
            return entry;
        }
        self.folded.bodies += 1;
        entry.folded(format!("{} folded", count(length, "line")))
    }

    fn modification(&mut self, resource: &ResourceDiff) -> Vec<Entry> {
        let folds_schema = self.folds_schema(resource);
        let (schema, mut changes): (Vec<&Change>, Vec<&Change>) = resource
            .changes
            .iter()
            .partition(|change| folds_schema && is_in_schema(change));
        if self.detail == Detail::Hunks {
            let mut entries = origin_notes(&resource.changes);
            if folds_schema {
                entries.push(Entry::whole(Sign::Modified, as_hunks(self.fields(changes))));
                entries.extend(self.schema(&schema));
            } else {
                entries.push(Entry::whole(
                    Sign::Modified,
                    hunks(resource, self.options.context_lines),
                ));
            }
            return entries;
        }
        let with_labels = changes.len();
        changes.retain(|change| !self.folds_as_version_label(change));
        self.folded.version_labels += with_labels - changes.len();
        if resource.renamed_from.is_some() {
            changes.retain(|change| change.pointer != "/metadata/name");
        }
        [self.fields(changes), self.schema(&schema)].concat()
    }

    fn fields<'c>(&mut self, changes: impl IntoIterator<Item = &'c Change>) -> Vec<Entry> {
        let entries: Vec<Entry> = changes
            .into_iter()
            .flat_map(|change| embedded::entries(change, self.options))
            .collect();
        self.folded.reformatted += entries.iter().filter(|entry| entry.folded).count();
        if self.options.show_hidden {
            return entries;
        }
        let (entries, repeats) = embedded::fold_repeats(entries);
        self.folded.repeats += repeats;
        entries
    }

    fn folds_schema(&self, resource: &ResourceDiff) -> bool {
        let in_schema = resource
            .changes
            .iter()
            .filter(|change| is_in_schema(change));
        !self.options.show_hidden && is_crd(resource) && in_schema.count() > MANY_SCHEMA_CHANGES
    }

    fn schema(&mut self, changes: &[&Change]) -> Vec<Entry> {
        if changes.is_empty() {
            return Vec::new();
        }
        self.folded.schema_changes += changes.len();
        let added = changes.iter().filter(|change| change.old.is_none()).count();
        let removed = changes.iter().filter(|change| change.new.is_none()).count();
        let modified = changes.len().saturating_sub(added + removed);
        let note = format!("schema folded: {added} added, {modified} changed, {removed} removed");
        let entries = changes
            .iter()
            .map(|change| Entry::of(change, self.options.context_lines));
        vec![Entry::whole(Sign::Modified, as_hunks(entries.collect())).folded(note)]
    }
}

/// A unified diff of the whole resource.
pub fn hunks(resource: &ResourceDiff, context: usize) -> Vec<Line> {
    let text =
        |side: &Option<Shared<Value>>| side.as_deref().map(yaml::to_string).unwrap_or_default();
    lines::unified(&text(&resource.old), &text(&resource.new), context)
}

/// Runs entries together, each under its path.
fn as_hunks(entries: Vec<Entry>) -> Vec<Line> {
    let mut lines = Vec::new();
    for entry in entries {
        lines.push(Line::new(LineKind::Gap, format!("@@ {} @@", entry.path)));
        lines.extend(entry.lines);
    }
    lines
}

/// Hunks cannot say where a line comes from, so the fields that are not the branch's are named.
fn origin_notes(changes: &[Change]) -> Vec<Entry> {
    let foreign = changes
        .iter()
        .filter(|change| change.origin != Origin::Change);
    let note = |change: &Change| Entry {
        path: change.path.clone(),
        origin: change.origin,
        ..Entry::whole(Sign::Modified, Vec::new())
    };
    foreign.map(note).collect()
}

fn is_in_schema(change: &Change) -> bool {
    change.origin == Origin::Change && change.pointer.contains("/openAPIV3Schema/")
}

fn prune_note(prune: Prune) -> String {
    let note = match prune {
        Prune::Automatic => "will be pruned automatically",
        Prune::Confirm => "pruning waits for confirmation",
        Prune::Manual => "stays until pruned by hand",
        Prune::Never => "will be left behind",
    };
    note.to_owned()
}
