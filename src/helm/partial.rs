//! Renders only the templates that can tell two charts, or two sets of values, apart.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::capabilities::Capabilities;
use super::chart::Chart;
use super::request::{Outside, Request};
use super::tree::Tree;
use super::{Output, manifests, settle_values, templates, usage, values};
use crate::error::Result;
use crate::template::{Footprint, Map, Value};

/// A chart with what it is rendered with.
pub type Release<'a> = (&'a Arc<Chart>, &'a Request<'a>);

#[derive(Default)]
struct Differences {
    /// By the names that they are rendered under.
    templates: BTreeSet<String>,
    values: Vec<Vec<Arc<str>>>,
    has_other_files: bool,
}

/// The documents of each template that may yield others for `own` than for `other`, with an empty
/// one if it yields none. Gives nothing where that could be any template.
pub fn render_beside(
    own: Release<'_>,
    other: Release<'_>,
    outside: &dyn Outside,
) -> Result<Option<Output>> {
    let frame = |it: &Request<'_>| {
        let names = [
            it.release,
            it.namespace,
            it.kube_version.unwrap_or_default(),
        ]
        .map(str::to_owned);
        (
            names,
            it.api_versions.to_vec(),
            it.include_crds,
            it.skip_tests,
        )
    };
    if frame(own.1) != frame(other.1) {
        return Ok(None);
    }
    let [own, other] = [own, other].map(|(chart, request)| {
        let mut request = request.clone();
        (request.include_crds, request.skip_schema_validation) = (false, true);
        (chart, request)
    });
    let (tree, values) = settle_values(own.0, &own.1, outside)?;
    let (other_tree, other_values) = settle_values(other.0, &other.1, outside)?;
    let mut differences = Differences::default();
    differences.add_values(&values, &other_values, &mut Vec::new());
    let given = values::given(other.0.version, &other.1)?;
    let footprints = differences
        .add_charts(&tree, &other_tree, &tree.name)
        .and_then(|()| usage::footprints(other.0, &given));
    let Some(footprints) = footprints else {
        return Ok(None);
    };
    let mut wanted = differences.templates.clone();
    for (name, footprint) in footprints.iter() {
        match (differences.reach(name, footprint), footprint.changes_data) {
            (true, true) => return Ok(None),
            (false, false) => {}
            _ => _ = wanted.insert(name.clone()),
        }
    }
    let capabilities = Capabilities::new(own.0.version, &own.1)?.value();
    let (files, trace) = templates::render(&tree, &values, capabilities, &own.1, &|name| {
        wanted.contains(name)
    })?;
    let mut text = manifests::assemble(&tree, &files, &own.1, outside)?;
    text.extend(wanted.iter().map(|name| format!("---\n# Source: {name}\n")));
    Ok(Some(Output { text, trace }))
}

impl Differences {
    fn reach(&self, name: &str, footprint: &Footprint) -> bool {
        let is_read = |path: &Vec<Arc<str>>| {
            footprint
                .keys
                .first_unread(&Vec::from_iter(path.iter().map(|it| &**it)))
                .is_none()
        };
        self.templates.contains(name)
            || !self.templates.is_disjoint(&footprint.files)
            || (self.has_other_files && footprint.reads_files)
            || self.values.iter().any(is_read)
    }

    fn add_values(&mut self, own: &Map, other: &Map, path: &mut Vec<Arc<str>>) {
        let added = other
            .entries()
            .into_iter()
            .filter(|(key, _)| own.get(key).is_none());
        self.values
            .extend(added.map(|(key, _)| [&path[..], &[key]].concat()));
        for (key, value) in own.entries() {
            let counterpart = other.get(&key);
            path.push(key);
            match (&value, &counterpart) {
                (Value::Map(own), Some(Value::Map(other)))
                    if own.is_empty() == other.is_empty() =>
                {
                    self.add_values(own, other, path)
                }
                _ if counterpart.as_ref() == Some(&value) => {}
                _ => self.values.push(path.clone()),
            }
            path.pop();
        }
    }

    /// Gives nothing where they differ in more than the bodies of templates, and in files.
    fn add_charts(&mut self, own: &Tree, other: &Tree, path: &str) -> Option<()> {
        let (chart, other_chart) = (&own.chart, &other.chart);
        if own.name != other.name || own.children.len() != other.children.len() {
            return None;
        }
        if !Arc::ptr_eq(chart, other_chart) {
            let names = |it: &Chart| Vec::from_iter(it.templates.iter().map(|it| it.0.clone()));
            if !chart.metadata.is_same_as(&other_chart.metadata)
                || chart.crds != other_chart.crds
                || names(chart) != names(other_chart)
            {
                return None;
            }
            self.has_other_files |= chart.files != other_chart.files;
            for ((name, source), (_, other)) in chart.templates.iter().zip(&other_chart.templates) {
                if !Arc::ptr_eq(source, other) {
                    let (one, other) = (
                        chart.parse(name, source).ok()?,
                        other_chart.parse(name, other).ok()?,
                    );
                    one.is_interchangeable_with(other).then_some(())?;
                    self.templates.insert(format!("{path}/{name}"));
                }
            }
        }
        let mut children = own.children.iter().zip(&other.children);
        children.try_for_each(|(own, other)| self.add_charts(own, other, &Tree::path_of(path, own)))
    }
}
