//! One app's changed resource as entries, with its noise folded.

use std::collections::HashMap;

use serde_json::Value;

use super::causes::Causes;
use super::entry::Entry;
use super::ids::{app_name, is_named_in};
use super::lines::{self, Line, LineKind};
use super::sign::{Detail, Sign};
use super::upgrades::{self, is_crd};
use super::verdict::Folded;
use super::{audit, digest, embedded};
use crate::manifest::yaml;
use crate::output::Options;
use crate::report::{AppReport, Change, Mode, Origin, Prune, ResourceDiff, Shared};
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
    /// Whether `--unfold` names it.
    pub unfolded: bool,
}

/// Turns resources into items, and counts what it folds.
pub struct Itemizer<'a> {
    pub options: &'a Options,
    pub mode: Mode,
    pub detail: Detail,
    pub folded: &'a mut Folded,
    /// The entries of each comparison that several apps share, and what they folded.
    pub made: HashMap<[Option<usize>; 3], (Vec<Entry>, Folded)>,
}

impl Itemizer<'_> {
    pub fn spec<'a>(&mut self, app: usize, report: &'a AppReport) -> Item<'a> {
        let entries = match self.detail {
            Detail::Hunks => {
                let lines = as_hunks(self.fields(&report.spec_changes));
                vec![patch(lines, &report.spec_changes)]
            }
            _ => self.fields(&report.spec_changes),
        };
        Item {
            app,
            heading: Heading {
                sign: Sign::Modified,
                origin: Origin::Change,
                notes: vec!["its own spec".to_owned()],
                unfolded: false,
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
        if !is_named_in(resource, &self.options.unfold) {
            return self.item(app, resource);
        }
        let mut unfolding = Itemizer {
            options: &Options {
                show_hidden: true,
                ..self.options.clone()
            },
            mode: self.mode,
            detail: self.detail,
            folded: &mut *self.folded,
            made: HashMap::new(),
        };
        let mut item = unfolding.item(app, resource);
        item.heading.unfolded = true;
        item
    }

    fn item<'a>(&mut self, app: usize, resource: &'a ResourceDiff) -> Item<'a> {
        let sign = Sign::of(resource);
        let mut heading = Heading {
            sign,
            origin: resource.origin,
            notes: self.notes(resource),
            unfolded: false,
        };
        let name = match &resource.renamed_from {
            Some(old_name) => format!("{old_name} → {}", resource.name),
            None => resource.name.clone(),
        };
        let entries = if sign == Sign::Moved {
            Vec::new()
        } else if sign != Sign::Modified {
            let mut entries = self.once(resource, |this| vec![this.body(resource)]);
            entries[0].causes = Causes::of(resource.causes.as_deref());
            entries[0].drift = resource.drift.as_ref().map(|it| audit::phrase(it, sign));
            entries
        } else if self.changes_only_version_labels(resource) {
            self.folded.version_labels += resource.changes.len();
            heading.notes = Vec::from_iter(move_note(resource));
            heading.notes.push("version labels only".to_owned());
            Vec::new()
        } else {
            heading.origin = Origin::Change;
            let mut entries = self.once(resource, |this| this.modification(resource));
            // The edit behind a rename or a move belongs to no field.
            entries.extend(resource.causes.as_deref().map(|causes| Entry {
                causes: Causes::of(Some(causes)),
                ..Entry::whole(sign, Vec::new())
            }));
            entries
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

    fn notes(&self, resource: &ResourceDiff) -> Vec<String> {
        let mut notes = Vec::from_iter(move_note(resource));
        // Two apps are expected to call their resources differently.
        if resource.renamed_from.is_some() && self.mode != Mode::Against {
            notes.push("renamed".to_owned());
        }
        if !resource.hook_phases.is_empty() && Sign::of(resource) != Sign::Moved {
            notes.push(format!("hook: {}", resource.hook_phases.join(", ")));
        }
        notes.extend(resource.prune.map(|prune| match resource.renamed_from {
            Some(_) => format!("the old one: {}", prune_note(prune)),
            None => prune_note(prune).to_owned(),
        }));
        notes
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
        if self.detail != Detail::Hunks {
            lines.retain(Line::is_change);
        }
        let entry = Entry::whole(Sign::of(resource), lines);
        if self.options.show_hidden || (length <= LARGE_BODY && !is_crd(resource)) {
            return entry;
        }
        self.folded.bodies += 1;
        let object = resource.new.as_deref().or(resource.old.as_deref());
        Entry {
            digest: object.map(digest::of).unwrap_or_default(),
            ..entry.folded(format!("{} folded", count(length, "line")))
        }
    }

    fn modification(&mut self, resource: &ResourceDiff) -> Vec<Entry> {
        let folds_schema = self.folds_schema(resource);
        let (schema, mut changes): (Vec<&Change>, Vec<&Change>) = resource
            .changes
            .iter()
            .partition(|change| folds_schema && is_in_schema(change));
        if self.detail == Detail::Hunks {
            let lines = match folds_schema || resource.old.is_none() {
                true => as_hunks(self.fields(changes.iter().copied())),
                false => hunks(resource, self.options.context_lines),
            };
            return [vec![patch(lines, changes)], self.schema(&schema)].concat();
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
        let entries = Vec::from_iter(entries);
        let mut causes = Causes::default();
        entries.iter().for_each(|entry| causes.add(&entry.causes));
        vec![Entry {
            causes,
            ..Entry::whole(Sign::Modified, as_hunks(entries)).folded(note)
        }]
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

/// Hunks, with those of their fields of which there is more to say.
fn patch<'c>(lines: Vec<Line>, changes: impl IntoIterator<Item = &'c Change>) -> Entry {
    let is_notable =
        |it: &&Change| it.origin != Origin::Change || it.causes.is_some() || it.drift.is_some();
    Entry {
        fields: changes
            .into_iter()
            .filter(is_notable)
            .map(Entry::naming)
            .collect(),
        ..Entry::whole(Sign::Modified, lines)
    }
}

fn is_in_schema(change: &Change) -> bool {
    change.origin == Origin::Change && change.pointer.contains("/openAPIV3Schema/")
}

fn move_note(resource: &ResourceDiff) -> Option<String> {
    let from = resource.moved_from.as_deref()?;
    Some(format!("moved from {}", app_name(from)))
}

fn prune_note(prune: Prune) -> &'static str {
    match prune {
        Prune::Automatic => "will be pruned automatically",
        Prune::Confirm => "pruning waits for confirmation",
        Prune::Manual => "stays until pruned by hand",
        Prune::Never => "will be left behind",
    }
}
