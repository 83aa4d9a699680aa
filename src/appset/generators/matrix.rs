//! The matrix generator: every set of its first child with every set of its second.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde::Deserialize;
use serde_json::Value;

use super::children::Children;
use super::cluster_decision;
use crate::appset::budget::{self, BYTES_PER_VALUE};
use crate::appset::params::{self, Params};
use crate::appset::scope::Scope;
use crate::error::{Context, Error, Result};
use crate::parallel;

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Spec {
    generators: Vec<Value>,
}

pub fn generate(scope: &Scope, spec: Spec, children: &dyn Children) -> Result<Vec<Params>> {
    let [first, second] = &spec.generators[..] else {
        let count = spec.generators.len();
        return Err(Error::new(format!(
            "a matrix takes exactly two generators, and has {count}"
        ))
        .with_hint("nest a second matrix to combine more"));
    };
    let firsts = children
        .run(first, &first["selector"])
        .context("generators[0]")?;
    if firsts.is_empty() {
        return Ok(firsts);
    }
    // The selector beside the second child is the one part of it that is used as it was written.
    let run_second = |entry: &Value| {
        children
            .run(entry, &second["selector"])
            .context("generators[1]")
    };
    let mut fillable = second.clone();
    cluster_decision::add_empty_selectors(&mut fillable);
    let tree = scope
        .renderer
        .generator_tree(&fillable)
        .context("generators[1]")?;
    let rendered_with = |params: &Params| match params.is_empty() {
        true => Ok(second.clone()),
        false => scope
            .renderer
            .render_tree(&tree, params)
            .context("generators[1]"),
    };
    if tree.is_fixed() {
        let seconds = run_second(&rendered_with(&firsts[0])?)?;
        let count = firsts.len() * seconds.len();
        budget::check_count(count)?;
        return rows(&firsts, budget::threads_for(count), |first| {
            row(scope, first, &seconds)
        });
    }
    let threads = if children.calls_an_api(second) {
        parallel::WAITING
    } else {
        budget::threads_for(firsts.len())
    };
    let count = AtomicUsize::new(0);
    rows(&firsts, threads, |first| {
        let seconds = run_second(&rendered_with(first)?)?;
        budget::check_count(count.fetch_add(seconds.len(), Ordering::Relaxed) + seconds.len())?;
        row(scope, first, &seconds)
    })
}

fn rows(
    firsts: &[Params],
    threads: usize,
    row: impl Fn(&Params) -> Result<Vec<Params>> + Sync,
) -> Result<Vec<Params>> {
    Ok(budget::try_map(firsts, threads, row)?
        .into_iter()
        .flatten()
        .collect())
}

fn row(scope: &Scope, first: &Params, seconds: &[Params]) -> Result<Vec<Params>> {
    let combine = |second| {
        let params = Params::default();
        let add = if scope.is_go() {
            params::merge_deeply
        } else {
            add_as_text
        };
        add(&params, second)?;
        add(&params, first)?;
        scope
            .budget
            .spend(params::count_values(&params) * BYTES_PER_VALUE)?;
        Ok(params)
    };
    seconds.iter().map(combine).collect()
}

/// Without `goTemplate` neither child wins: they must agree.
fn add_as_text(params: &Params, more: &Params) -> Result<()> {
    for (key, value) in more.entries() {
        let text = match value.as_str() {
            Some(_) => value,
            None => value.to_string().into(),
        };
        if params.get(&key).is_some_and(|known| known != text) {
            return Err(Error::new(format!(
                "found duplicate key {key} with different values in the two generators"
            ))
            .with_hint("rename one of them; a git generator's keys move with pathParamPrefix"));
        }
        params.insert(key, text);
    }
    Ok(())
}
