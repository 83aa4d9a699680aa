//! Runs the text, actions and blocks of a template.

use std::fmt::Write;
use std::mem;

use super::budget::{self, Budget};
use super::syntax::{Branch, Choice, Node, Pipeline, Span};
use super::{MissingKey, Template, Value};
use crate::error::{Error, Result};

pub fn run(template: &Template, data: &Value, missing_key: MissingKey) -> Result<String> {
    let mut execution = Execution {
        template,
        missing_key,
        budget: Budget::default(),
        variables: vec![("$", data.clone())],
        depth: 0,
        output: String::new(),
    };
    execution.nodes(&template.tree.root, data)?;
    Ok(execution.output)
}

pub struct Execution<'t> {
    template: &'t Template,
    pub missing_key: MissingKey,
    pub budget: Budget,
    /// The innermost declaration is last.
    pub variables: Vec<(&'t str, Value)>,
    depth: usize,
    output: String,
}

/// How a run of nodes ended.
#[derive(Clone, Copy, PartialEq)]
enum Flow {
    Finished,
    Break,
    Continue,
}

/// The keys or indexes, and the items, that a `range` visits.
type Items = Box<dyn Iterator<Item = (Value, Value)>>;

impl<'t> Execution<'t> {
    /// Gives a failure the position of `span`.
    pub fn at<T>(&self, span: Span, result: Result<T>) -> Result<T> {
        result.map_err(|error| span.locate(&self.template.source, error))
    }

    pub fn nested<T>(&mut self, span: Span, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == budget::MAX_NESTING {
            return self.at(span, Err(budget::too_deep()));
        }
        self.depth += 1;
        let result = run(self);
        self.depth -= 1;
        result
    }

    fn nodes(&mut self, nodes: &'t [Node], dot: &Value) -> Result<Flow> {
        for node in nodes {
            let flow = match node {
                Node::Text(text, span) => self.text(text, *span),
                Node::Action(pipeline) => self.action(pipeline, dot),
                Node::If(choice) => self.choice(choice, dot, false),
                Node::With(choice) => self.choice(choice, dot, true),
                Node::Range(branch, otherwise) => self.range(branch, otherwise, dot),
                Node::Template {
                    name,
                    argument,
                    span,
                } => self.template_call(name, argument.as_ref(), *span, dot),
                Node::Break => Ok(Flow::Break),
                Node::Continue => Ok(Flow::Continue),
            }?;
            if flow != Flow::Finished {
                return Ok(flow);
            }
        }
        Ok(Flow::Finished)
    }

    fn text(&mut self, text: &str, span: Span) -> Result<Flow> {
        self.output.push_str(text);
        // Not `span` itself: an error should not quote the text around the actions.
        let start = Span {
            end: span.start,
            ..span
        };
        self.at(start, budget::check_text(self.output.len()))?;
        Ok(Flow::Finished)
    }

    fn action(&mut self, pipeline: &'t Pipeline, dot: &Value) -> Result<Flow> {
        let value = self.pipeline(pipeline, dot)?;
        if pipeline.variables.is_empty() {
            let printed = self.print(&value);
            self.at(pipeline.span, printed)?;
        }
        Ok(Flow::Finished)
    }

    fn print(&mut self, value: &Value) -> Result<()> {
        match value {
            Value::Missing => self.output.push_str("<no value>"),
            Value::String(text) => self.output.push_str(text),
            _ => {
                self.budget.spend(budget::weigh(value)?)?;
                write!(self.output, "{value}")?;
            }
        }
        budget::check_text(self.output.len())
    }

    fn choice(&mut self, choice: &'t Choice, dot: &Value, sets_dot: bool) -> Result<Flow> {
        let outer_variables = self.variables.len();
        let (mut body, mut dot) = (&choice.otherwise, dot.clone());
        let mut span = Span { start: 0, end: 0 };
        for branch in &choice.branches {
            let value = self.pipeline(&branch.pipeline, &dot)?;
            span = branch.pipeline.span;
            if value.is_true() {
                body = &branch.body;
                if sets_dot {
                    dot = value;
                }
                break;
            }
        }
        let flow = self.nested(span, |this| this.nodes(body, &dot));
        self.variables.truncate(outer_variables);
        flow
    }

    fn range(&mut self, branch: &'t Branch, otherwise: &'t [Node], dot: &Value) -> Result<Flow> {
        let Branch { pipeline, body } = branch;
        let outer_variables = self.variables.len();
        let subject = self.pipeline(pipeline, dot)?;
        let items = self.at(pipeline.span, self.items(subject, pipeline))?;
        let loop_variables = self.variables.len();
        let mut is_empty = true;
        for (key, item) in items {
            is_empty = false;
            self.bind_iteration(pipeline, key, &item)?;
            let flow = self.nested(pipeline.span, |this| this.nodes(body, &item))?;
            self.variables.truncate(loop_variables);
            if flow == Flow::Break {
                break;
            }
        }
        let rest = if is_empty { otherwise } else { &[] };
        let flow = self.nested(pipeline.span, |this| this.nodes(rest, dot))?;
        self.variables.truncate(outer_variables);
        // In Go, a `break` in the `else` of a range ends that range, not the one around it.
        Ok(if flow == Flow::Break {
            Flow::Finished
        } else {
            flow
        })
    }

    fn bind_iteration(&mut self, pipeline: &Pipeline, key: Value, item: &Value) -> Result<()> {
        self.at(pipeline.span, self.budget.step())?;
        for (name, value) in pipeline.variables.iter().rev().zip([item.clone(), key]) {
            *self.variable(name, pipeline.span)? = value;
        }
        Ok(())
    }

    fn items(&self, subject: Value, pipeline: &Pipeline) -> Result<Items> {
        Ok(match subject {
            Value::Missing => Box::new(std::iter::empty()),
            Value::List(list) => Box::new((0..).map_while(move |index: i64| {
                Some((index.into(), list.items().get(index as usize)?.clone()))
            })),
            Value::Map(map) => {
                self.budget.spend(map.len() * size_of::<(Value, Value)>())?;
                Box::new(map.entries().into_iter().map(|(k, v)| (k.into(), v)))
            }
            Value::Int(_) | Value::OtherInt(..) if pipeline.variables.len() > 1 => {
                return Err(Error::new(
                    "can't use an integer to iterate over more than one variable",
                ));
            }
            Value::Int(count) => Box::new((0..count).map(|n| (Value::Missing, n.into()))),
            Value::OtherInt(int_type, count) => {
                Box::new((0..count).map(move |n| (Value::Missing, Value::OtherInt(int_type, n))))
            }
            other => {
                let type_name = other.type_name();
                return Err(Error::new(format!(
                    "range can't iterate over a {type_name}"
                )));
            }
        })
    }

    fn template_call(
        &mut self,
        name: &str,
        argument: Option<&'t Pipeline>,
        span: Span,
        dot: &Value,
    ) -> Result<Flow> {
        self.at(span, self.budget.step().and(self.budget.spend(name.len())))?;
        let Some(body) = self.template.tree.definitions.get(name) else {
            return self.at(
                span,
                Err(Error::new(format!("template {name:?} not defined"))),
            );
        };
        let dot = match argument {
            Some(pipeline) => self.pipeline(pipeline, dot)?,
            None => Value::Missing,
        };
        let outer_variables = mem::replace(&mut self.variables, vec![("$", dot.clone())]);
        let flow = self.nested(span, |this| this.nodes(body, &dot));
        self.variables = outer_variables;
        flow
    }
}
