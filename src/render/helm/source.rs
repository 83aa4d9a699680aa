//! One app's chart with all that it is rendered with, whichever Helm does that.

use std::sync::Arc;

use regex::Regex;

use super::arguments::Invocation;
use super::chart::Chart;
use super::dependencies::Dependencies;
use crate::cache::Key;
use crate::error::{Error, Result};
use crate::render::Task;

pub struct HelmSource<'a> {
    pub task: &'a Task<'a>,
    pub chart: Arc<Chart>,
    pub dependencies: Dependencies,
    pub invocation: Invocation,
}

impl<'a> HelmSource<'a> {
    pub fn new(task: &'a Task<'a>) -> Result<Self> {
        let located = task.located;
        let chart = Chart::load(located, &located.directory);
        Ok(Self {
            task,
            invocation: Invocation::new(task, &located.source.helm.clone().unwrap_or_default())?,
            dependencies: Dependencies::resolve(task, &chart)?,
            chart,
        })
    }

    /// Covers the chart and its dependencies, as the Helm with this fingerprint takes them.
    pub fn chart_key(&self, helm: &str) -> Result<Key> {
        let mut key = Key::builder("helm-chart");
        key.add(helm).add(self.task.located.label());
        Ok(key
            .add(self.chart.key()?)
            .add(self.dependencies.key())
            .finish())
    }

    /// Covers all that shapes the output.
    pub fn key(&self, helm: &str) -> Result<Key> {
        let mut key = Key::builder("helm");
        Ok(key
            .add(self.chart_key(helm)?)
            .add(self.invocation.key())
            .finish())
    }

    /// Makes a complaint about the chart fit to be shown.
    pub fn explain(&self, mut error: Error) -> Error {
        error.message = self.rewrite_paths(&error.message);
        self.hide_secrets(error)
    }

    /// Helm names files by the chart's name; users know the repository.
    fn rewrite_paths(&self, message: &str) -> String {
        let name = regex::escape(&self.chart.name);
        let Ok(by_name) = Regex::new(&format!(r#"([\s("]){name}/(templates|charts)/"#)) else {
            return message.to_owned();
        };
        let label = self.task.located.label();
        let by_path = |found: &regex::Captures<'_>| format!("{}{label}/{}/", &found[1], &found[2]);
        by_name.replace_all(message, by_path).into_owned()
    }

    fn hide_secrets(&self, error: Error) -> Error {
        let located = self.task.located;
        let mut secrets = self.chart.secrets(located.snapshot()).clone();
        // A remote chart's files do not carry its name, which helm's errors start with.
        secrets.keep_readable(located.label());
        for (label, content) in self.invocation.contents() {
            secrets.find_in(label, content);
        }
        for (name, value) in self.invocation.parameters() {
            secrets.add_if_sensitive(name, value);
        }
        secrets.add_values(self.invocation.encrypted.plaintexts());
        secrets.hide(error)
    }
}
