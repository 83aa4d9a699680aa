//! Runs the text, actions and blocks of a template.

use std::io::Write;
use std::mem;

use super::budget::{self, Content, Weight};
use super::library::{Body, Library};
use super::run::Run;
use super::syntax::{Branch, Choice, Node, Pipeline, Source, Span};
use super::{Template, Value};
use crate::error::{Error, Result};

/// Follows the name of the file that called `tpl`, for positions in the text that it was given.
pub const INTERPRETED: &str = " (tpl)";
const NO_VALUE: &[u8] = b"<no value>";

impl Run {
    /// Renders a file of the library.
    pub fn render_file(&self, library: &Library<'_>, name: &str, data: &Value) -> Result<Vec<u8>> {
        self.enter_file(name);
        include(self, library, name, data)
    }
}

pub fn run(run: &Run, library: &Library<'_>, body: Body<'_>, data: &Value) -> Result<Vec<u8>> {
    let mut execution = Execution {
        run,
        library,
        body,
        variables: vec![("$", data.clone())],
        output: Vec::new(),
    };
    execution.nodes(body.nodes, data)?;
    run.budget.spend(execution.output.len())?;
    Ok(execution.output)
}

fn undefined(name: &str) -> Error {
    Error::new(format!("template {name:?} not defined"))
}

pub fn include(run: &Run, library: &Library<'_>, name: &str, data: &Value) -> Result<Vec<u8>> {
    let body = library.get(name).ok_or_else(|| undefined(name))?;
    self::run(run, library, body, data)
}

/// Runs text as a template. What it defines ends with it.
pub fn interpret(
    run: &Run,
    library: &Library<'_>,
    caller: &str,
    text: &str,
    data: &Value,
) -> Result<Vec<u8>> {
    /// Parsing a byte costs about as much as allocating this many.
    const PARSING_COST: usize = 4;
    run.budget.spend(text.len() * PARSING_COST)?;
    let Some(functions) = library.functions.filter(|_| text.contains("{{")) else {
        return Ok(erase_no_value(text.into()));
    };
    let file = format!("{}{INTERPRETED}", caller.trim_end_matches(INTERPRETED));
    let template = Template::parse_file(&file, text, functions, run.budget.limits)?;
    if template.has_else_with() && !run.options.dialect.has_else_with {
        return Err(budget::unsupported("`else with` in this version"));
    }
    let mut inner = library.inner();
    let body = inner.add_definitions(&file, &template);
    self::run(run, &inner, body, data).map(erase_no_value)
}

/// Removes what a missing value prints as, even where it was written literally.
pub fn erase_no_value(output: Vec<u8>) -> Vec<u8> {
    let mut erased = Vec::new();
    let mut copied = 0;
    for start in memchr::memmem::find_iter(&output, NO_VALUE) {
        erased.extend_from_slice(&output[copied..start]);
        copied = start + NO_VALUE.len();
    }
    if copied == 0 {
        return output;
    }
    erased.extend_from_slice(&output[copied..]);
    erased
}

pub struct Execution<'t> {
    pub run: &'t Run,
    pub library: &'t Library<'t>,
    pub body: Body<'t>,
    /// The innermost declaration is last.
    pub variables: Vec<(&'t str, Value)>,
    output: Vec<u8>,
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
    #[inline]
    pub fn at<T>(&self, span: Span, result: Result<T>) -> Result<T> {
        let Body { file, source, .. } = self.body;
        result.map_err(|error| span.locate(Source { file, text: source }, error))
    }

    pub fn nested<T>(&mut self, span: Span, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (depth, limit) = (self.run.depth.get(), self.run.budget.limits.nesting);
        if depth == limit {
            return self.at(span, Err(budget::too_deep(limit)));
        }
        self.run.depth.set(depth + 1);
        let result = run(self);
        self.run.depth.set(depth);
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
        self.output.extend_from_slice(text.as_bytes());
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
        let fields = value.as_object().and_then(|object| object.as_struct());
        match (value.as_bytes(), fields.and_then(|it| it.printed.as_ref())) {
            (Some(bytes), _) => self.output.extend_from_slice(bytes),
            (_, Some(text)) => self.output.extend_from_slice(text.as_bytes()),
            _ if value.is_nil() => self.output.extend_from_slice(NO_VALUE),
            _ => {
                let mut weight = Weight::default();
                weight.add(value, 0)?;
                self.run.budget.spend(weight.bytes)?;
                if weight.content > Content::Printable || weight.is_traced {
                    self.run
                        .tolerate(format_args!("printing a {}", value.type_name()))?;
                }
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
        self.at(pipeline.span, self.run.budget.step())?;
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
                self.run
                    .budget
                    .spend(map.len() * size_of::<(Value, Value)>())?;
                Box::new(map.entries().into_iter().map(|(k, v)| (k.into(), v)))
            }
            Value::Int(_) | Value::OtherInt(..) if pipeline.variables.len() > 1 => {
                return Err(Error::new(
                    "can't use an integer to iterate over more than one variable",
                ));
            }
            Value::Int(_) | Value::OtherInt(..)
                if !self.run.options.dialect.ranges_over_integers =>
            {
                return Err(budget::unsupported(
                    "a range over an integer in this version",
                ));
            }
            Value::Object(object) if object.as_bytes().is_some() => {
                return Err(budget::unsupported("a range over bytes"));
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
        self.at(
            span,
            self.run
                .budget
                .step()
                .and(self.run.budget.spend(name.len())),
        )?;
        let body = self.at(span, self.library.get(name).ok_or_else(|| undefined(name)))?;
        let dot = match argument {
            Some(pipeline) => self.pipeline(pipeline, dot)?,
            None => Value::Missing,
        };
        let outer_variables = mem::replace(&mut self.variables, vec![("$", dot.clone())]);
        let flow = self.nested(span, |this| {
            let caller = mem::replace(&mut this.body, body);
            let flow = this.nodes(body.nodes, &dot);
            this.body = caller;
            flow
        });
        self.variables = outer_variables;
        flow
    }
}
