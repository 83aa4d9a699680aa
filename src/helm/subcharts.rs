//! Decides which subcharts an app gets and under which names, and imports their values.

use std::collections::HashSet;
use std::sync::Arc;

use super::chart::Chart;
use super::coalesce::{self, Nulls};
use super::metadata::Dependency;
use super::tree::Tree;
use super::values::{at_path, table};
use crate::error::{Error, ErrorKind, Result};
use crate::template::{Map, Value, unsupported};

/// Aliases can multiply a few files into any number of charts.
pub const MAX_CHARTS: usize = 1000;

pub fn resolve(chart: &Arc<Chart>, given: &Map) -> Result<Tree> {
    check_installable(chart)?;
    let mut tree = Tree::new(chart);
    Selection::default().enable(&mut tree, given, "", false)?;
    import_values(&mut tree)?;
    Ok(tree)
}

fn check_installable(chart: &Chart) -> Result<()> {
    if chart.metadata.is_library {
        return Err(Error::new("library charts are not installable"));
    }
    let declared = chart.metadata.dependencies.iter().flatten();
    let names = declared.map(|dependency| dependency.text("name"));
    let is_present = |name: &str| chart.subcharts.iter().any(|sub| sub.name() == name);
    let missing: Vec<_> = names.filter(|name| !is_present(name)).collect();
    if missing.is_empty() {
        return Ok(());
    }
    Err(Error::new(format!(
        "found in Chart.yaml, but missing in charts/ directory: {}",
        missing.join(", ")
    )))
}

#[derive(Default)]
struct Selection {
    charts: usize,
}

impl Selection {
    /// `values` are the root's, completed by every chart on the way here; `prefix` leads from them
    /// to this chart's.
    fn enable(
        &mut self,
        tree: &mut Tree,
        values: &Map,
        prefix: &str,
        is_aliased: bool,
    ) -> Result<()> {
        if tree.chart.metadata.dependencies.is_none() {
            return check_undeclared(tree, is_aliased);
        }
        tree.children = named_children(&tree.chart)?;
        self.charts += tree.children.len();
        if self.charts > MAX_CHARTS {
            let message = format!("the chart has more than {MAX_CHARTS} subcharts");
            return Err(Error::new(message).with_kind(ErrorKind::Limit));
        }
        let values = values.deep_copy();
        coalesce::fill(tree, &values, Nulls::Delete)?;
        let (enabled, disabled): (Vec<_>, Vec<_>) = std::mem::take(&mut tree.dependencies)
            .into_iter()
            .partition(|dependency| is_enabled(dependency, &values, prefix));
        tree.dependencies = enabled;
        let is_disabled = |name: &str| disabled.iter().any(|it| it.effective_name() == name);
        tree.children.retain(|child| !is_disabled(&child.name));
        for child in &mut tree.children {
            let prefix = format!("{prefix}{}.", child.name);
            let is_aliased = is_aliased || child.name != child.chart.name();
            self.enable(child, &values, &prefix, is_aliased)?;
        }
        Ok(())
    }
}

/// Helm does not look into the subcharts of a chart that declares none.
fn check_undeclared(tree: &Tree, is_aliased: bool) -> Result<()> {
    let declares = |child: &Tree| !child.dependencies.is_empty();
    if !tree.children.is_empty() && is_aliased || tree.children.iter().any(declares) {
        return Err(unsupported(format_args!(
            "the undeclared subcharts of {}",
            tree.name
        )));
    }
    check_names(&tree.children)?;
    tree.children
        .iter()
        .try_for_each(|child| check_undeclared(child, false))
}

/// The subcharts that no dependency names, then one for each dependency. A subchart outside the
/// declared range counts as unnamed, so it gets no alias.
fn named_children(chart: &Chart) -> Result<Vec<Tree>> {
    let dependencies = chart.metadata.dependencies.as_deref().unwrap_or_default();
    let fits = |dependency: &Dependency, sub: &Chart| {
        dependency.text("name") == sub.name()
            && chart
                .version
                .is_in_range(sub.own_version(), dependency.text("version"))
    };
    let uses = |sub: &Chart| dependencies.iter().filter(|it| fits(it, sub)).count();
    let unnamed = chart.subcharts.iter().filter(|sub| uses(sub) == 0);
    let mut children: Vec<_> = unnamed.map(Tree::new).collect();
    for dependency in dependencies {
        let mut fitting = chart.subcharts.iter().filter(|sub| fits(dependency, sub));
        let Some(sub) = fitting.next() else { continue };
        if fitting.any(|other| !Arc::ptr_eq(other, sub)) {
            return Err(unsupported(format_args!(
                "more than one copy of {}",
                sub.name()
            )));
        }
        if has_shared_parts(sub) && uses(sub) > 1 {
            return Err(unsupported(format_args!(
                "using {}, which has subcharts, under several aliases",
                sub.name()
            )));
        }
        children.push(Tree {
            name: dependency.effective_name().to_owned(),
            ..Tree::new(sub)
        });
    }
    check_names(&children).map(|()| children)
}

/// Whether helm would let the aliases of this chart share something that it goes on to change.
fn has_shared_parts(chart: &Chart) -> bool {
    let has_own = |chart: &Chart| {
        let mut dependencies = chart.metadata.dependencies.iter().flatten();
        !chart.subcharts.is_empty() || dependencies.any(|it| !it.is_plain())
    };
    match chart.version.is_4() {
        true => chart.subcharts.iter().any(|sub| has_own(sub)),
        false => has_own(chart),
    }
}

/// Of two subcharts with one name, helm picks by chance.
fn check_names(children: &[Tree]) -> Result<()> {
    let mut names = HashSet::new();
    match children.iter().find(|child| !names.insert(&child.name)) {
        Some(child) => Err(unsupported(format_args!(
            "a second subchart named {}",
            child.name
        ))),
        None => Ok(()),
    }
}

/// The first condition that holds a boolean decides. Otherwise any true tag beats the false ones.
fn is_enabled(dependency: &Dependency, values: &Map, prefix: &str) -> bool {
    let flag = |value: Option<Value>| match value {
        Some(Value::Bool(flag)) => Some(flag),
        _ => None,
    };
    let paths = dependency.text("condition").trim().split(',');
    let mut conditions = paths.filter(|path| !path.is_empty());
    let tags = table(values, "tags").unwrap_or_default();
    conditions
        .find_map(|path| flag(at_path(values, &format!("{prefix}{path}"))))
        .or_else(|| {
            dependency
                .tags()
                .filter_map(|tag| flag(tags.get(tag)))
                .max()
        })
        .unwrap_or(true)
}

/// A chart with dependencies gets their defaults among its own, and then what it imports.
fn import_values(tree: &mut Tree) -> Result<()> {
    tree.children.iter_mut().try_for_each(import_values)?;
    if tree.dependencies.is_empty() {
        return Ok(());
    }
    let (defaults, imported) = (Map::default(), Map::default());
    coalesce::fill(tree, &defaults, Nulls::Keep)?;
    let mut imports_any = false;
    for dependency in &tree.dependencies {
        for (child, parent) in dependency.imports()? {
            let path = format!("{}.{child}", dependency.effective_name());
            let Some(Value::Map(found)) = at_path(&defaults, &path) else {
                continue;
            };
            let keys = parent.rsplit('.').filter(|_| parent != ".");
            let wrap = |inner: Map, key| Map::new(inner.element(), [(key, inner.into())]);
            coalesce::complete(&imported, &keys.fold(found, wrap), tree.chart.version);
            imports_any = true;
        }
    }
    // The copy keeps what is imported out of the maps that the charts' globals share.
    tree.defaults = if imports_any {
        defaults.deep_copy()
    } else {
        defaults
    };
    coalesce::complete(&tree.defaults, &imported, tree.chart.version);
    Ok(())
}
