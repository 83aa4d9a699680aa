//! Value files whose name just misses one that an app reads.

use serde_json::Value;

use super::candidate::File;
use super::{Finder, Slip};
use crate::argocd::glob::Glob;
use crate::explain::is_near_miss;
use crate::git::paths;
use crate::preview::catalog::{Change, sources};
use crate::preview::evaluate::Outcome;
use crate::side::Side;

impl<'a> Finder<'a, '_> {
    pub(super) fn misnamed_values<'f>(&self, files: &[File<'f>]) -> Vec<(&'f str, Slip<'a>)> {
        let mut slips = Vec::new();
        for checkout in self.pass.engine.change().all() {
            let own = files
                .iter()
                .filter(|it| std::ptr::eq(it.checkout, checkout));
            let own = Vec::from_iter(own.filter(|it| {
                !["Chart.yaml", "values.schema.json"].contains(&paths::file_name(it.path))
            }));
            let is_named = |file: &File<'_>, named: &[(&Outcome, String)]| {
                let fits = |it: &str| {
                    it.contains(['*', '?', '[', '{']) && Glob::doublestar(it).matches(file.path)
                };
                named.iter().any(|it| it.1 == file.path || fits(&it.1))
            };
            // Most are the value files of the few apps that they reach.
            let of_reached = self.value_files(checkout, Outcome::is_selected);
            let own = Vec::from_iter(own.into_iter().filter(|it| !is_named(it, &of_reached)));
            if own.is_empty() {
                continue;
            }
            let named = self.value_files(checkout, |_| true);
            for file in own.into_iter().filter(|it| !is_named(it, &named)) {
                let exists = |path: &str| checkout.snapshot(Side::Target).entry(path) != Ok(None);
                // Another folder may well be another cluster's, which is out of sight.
                let is_meant = |meant: &str| match exists(meant) {
                    true => file.is_new && paths::parent(meant) == paths::parent(file.path),
                    false => true,
                };
                let near = named
                    .iter()
                    .find(|it| is_near_miss(file.path, &it.1) && is_meant(&it.1));
                let near = near.filter(|_| file.documents().first().is_some_and(Value::is_object));
                slips.extend(near.map(|(app, meant)| {
                    (
                        file.label,
                        (
                            *app,
                            format!("the app's value file is {}", checkout.label(meant)),
                        ),
                    )
                }));
            }
        }
        slips
    }

    /// The paths in a checkout where apps look for values, whether or not there are any.
    fn value_files(
        &self,
        checkout: &Change,
        of: fn(&Outcome) -> bool,
    ) -> Vec<(&'a Outcome, String)> {
        let mut named = Vec::new();
        let mut add = |app, folder: &str, entry: &str| {
            let entry = entry.rsplit("://").next().unwrap_or(entry);
            let folder = if entry.starts_with('/') { "" } else { folder };
            named.extend(paths::normalize(&paths::join(folder, entry)).map(|it| (app, it)));
        };
        let entries = |source: &'a Value| {
            source["helm"]["valueFiles"]
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(Value::as_str)
        };
        for (app, source) in self.sources(checkout, of) {
            if let Some(folder) = source["path"].as_str() {
                entries(source)
                    .filter(|it| !it.starts_with('$'))
                    .for_each(|it| add(app, folder, it));
                let chart = checkout
                    .snapshot(Side::Target)
                    .entry(&paths::join(folder, "Chart.yaml"));
                if matches!(chart, Ok(Some(_))) {
                    add(app, folder, "values.yaml");
                }
            }
            let Some(name) = source["ref"].as_str() else {
                continue;
            };
            let all = app
                .plan
                .definition
                .manifests
                .target
                .object()
                .into_iter()
                .flat_map(sources);
            let lent = all
                .flat_map(entries)
                .filter_map(|it| it.strip_prefix('$')?.strip_prefix(name)?.strip_prefix('/'));
            lent.for_each(|it| add(app, "", it));
        }
        named
    }
}
