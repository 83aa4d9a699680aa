//! A chart as one app uses it: under its alias, with its enabled subcharts.

use std::sync::Arc;

use super::chart::Chart;
use super::metadata::Dependency;
use crate::template::Map;

pub struct Tree {
    pub chart: Arc<Chart>,
    pub name: String,
    /// The chart's own, until values are imported. They are only ever read.
    pub defaults: Map,
    /// The entries of `dependencies` that are enabled.
    pub dependencies: Vec<Dependency>,
    pub children: Vec<Tree>,
}

impl Tree {
    /// With every subchart, under its own name.
    pub fn new(chart: &Arc<Chart>) -> Self {
        Self {
            chart: Arc::clone(chart),
            name: chart.metadata.name.clone(),
            defaults: chart.defaults.clone(),
            dependencies: chart.metadata.dependencies.clone().unwrap_or_default(),
            children: chart.subcharts.iter().map(Self::new).collect(),
        }
    }

    /// What the names of a subchart's files start with, given what this chart's do.
    pub fn path_of(path: &str, child: &Self) -> String {
        format!("{path}/charts/{}", child.name)
    }
}
