//! The threads that work through the graph.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Condvar, Mutex, PoisonError};

use super::graph::{Graph, Step};
use super::outcome::{Outcome, Plan};
use crate::error::Error;
use crate::once::lock;
use crate::parallel;

/// Evaluates nodes until none is left, and returns the settled graph.
pub fn drain<'a>(
    graph: Graph<'a>,
    workers: usize,
    evaluate: impl Fn(Plan) -> Outcome + Sync,
) -> Graph<'a> {
    let graph = Mutex::new(graph);
    let changed = Condvar::new();
    let work = || {
        let mut held = lock(&graph);
        loop {
            match held.next() {
                Step::Evaluate(id, plans) => {
                    drop(held);
                    let outcomes = plans
                        .into_iter()
                        .map(|plan| contained(plan, &evaluate))
                        .collect();
                    held = lock(&graph);
                    held.finish(&id, outcomes);
                    changed.notify_all();
                }
                Step::Wait => held = changed.wait(held).unwrap_or_else(PoisonError::into_inner),
                Step::Finished => return changed.notify_all(),
            }
        }
    };
    parallel::together(workers, work);
    graph.into_inner().unwrap_or_else(PoisonError::into_inner)
}

/// A panic must fail one app, not leave the other workers waiting for it.
fn contained(plan: Plan, evaluate: impl Fn(Plan) -> Outcome) -> Outcome {
    catch_unwind(AssertUnwindSafe(|| evaluate(plan.clone()))).unwrap_or_else(|_| {
        let error =
            Error::new("the preview crashed on this app").with_hint("please report this as a bug");
        Outcome::failed(plan, error)
    })
}
