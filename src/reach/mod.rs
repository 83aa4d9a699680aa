//! What a change touches beyond its diff: references, restarts, and the order of a sync.
//!
//! A resource's users may be in apps that the change does not reach. [`namespaces_to_search`] says
//! where to look for those, and [`findings`] takes them along with the changed apps.

mod app;
mod broken;
mod inventory;
mod links;
mod near;
mod objects;
mod order;
mod reloaders;
mod restarts;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

pub use app::App;
pub use links::takes_part;

use crate::parallel;
use crate::report::Finding;
use crate::side::{Pair, Side};
use app::Edit;
use inventory::Inventory;

/// The namespaces in which other apps may use what this one changes, or hold what it newly names.
pub fn namespaces_to_search<'a>(app: &App<'a>) -> BTreeSet<&'a str> {
    let edits = app.edits();
    let altered = edits.iter().filter(|edit| edit.alters_offer());
    let mut namespaces = BTreeSet::from_iter(altered.map(Edit::namespace));
    let wanted = Vec::from_iter(edits.iter().flat_map(Edit::new_references));
    if !wanted.is_empty() {
        let own = Inventory::new([(0, app)], Side::Target);
        let missing = wanted.iter().filter(|it| !own.find(&it.target).holds());
        namespaces.extend(missing.map(|it| it.target.namespace));
    }
    namespaces.remove("");
    namespaces
}

/// The findings of each app, in the apps' order.
pub fn findings(apps: &[App]) -> Vec<Vec<Finding>> {
    let mut findings = Vec::from_iter(apps.iter().map(|app| {
        let mut own = restarts::within(app);
        own.extend(order::line(app));
        own
    }));
    let mut clusters = BTreeMap::<_, Vec<_>>::new();
    for (index, app) in apps.iter().enumerate() {
        clusters.entry(&app.cluster).or_default().push((index, app));
    }
    let touches_links = |edit: &Edit| edit.alters_offer() || !edit.new_references().is_empty();
    for members in clusters.into_values() {
        let mut edits = members.iter().flat_map(|(_, app)| app.edits());
        if !edits.any(|edit| touches_links(&edit)) {
            continue;
        }
        let sides = Pair::in_parallel(|side| Inventory::new(members.iter().copied(), side));
        let checks = [
            broken::findings,
            order::needed_too_early,
            restarts::of_changed_config,
        ];
        let found = parallel::map(&checks, parallel::cpus(), |check| check(apps, &sides));
        for (app, finding) in found.into_iter().flatten() {
            findings[app].push(finding);
        }
    }
    findings
}
