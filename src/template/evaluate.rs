//! Evaluates pipelines: variables, fields, and calls to functions and methods.

use super::execute::{self, Execution};
use super::function::Effect;
use super::syntax::{Operand, Pipeline, Span, Term};
use super::{Function, MissingKey, Param, Value, budget, sprig};
use crate::error::{Error, Result};

/// An error names the calls that led to it only this deep, or a recursion would name thousands.
const NAMED_DEPTH: usize = 12;

/// What a function or method is called with.
#[derive(Default)]
struct Inputs<'t> {
    arguments: &'t [Operand],
    /// The result of the command before, which becomes the last argument.
    piped: Option<Value>,
}

impl Inputs<'_> {
    fn len(&self) -> usize {
        self.arguments.len() + usize::from(self.piped.is_some())
    }
}

impl<'t> Execution<'t> {
    pub fn pipeline(&mut self, pipeline: &'t Pipeline, dot: &Value) -> Result<Value> {
        let mut piped = None;
        for command in &pipeline.commands {
            let arguments = &command.arguments;
            piped = Some(
                match self.operand(&command.head, dot, Inputs { arguments, piped })? {
                    // This is why `(.null).key` is missing where `.null.key` fails.
                    Value::Nil => Value::Missing,
                    value => value,
                },
            );
        }
        let value = piped.unwrap_or(Value::Missing);
        for name in &pipeline.variables {
            if pipeline.is_assignment {
                *self.variable(name, pipeline.span)? = value.clone();
            } else {
                self.variables.push((name, value.clone()));
            }
        }
        Ok(value)
    }

    pub fn variable(&mut self, name: &str, span: Span) -> Result<&mut Value> {
        self.at(
            span,
            self.run.budget.spend(self.variables.len() + name.len()),
        )?;
        let index = self.variables.iter().rposition(|(known, _)| *known == name);
        let index = index.ok_or_else(|| Error::new(format!("undefined variable: {name}")));
        let index = self.at(span, index)?;
        Ok(&mut self.variables[index].1)
    }

    fn operand(&mut self, operand: &'t Operand, dot: &Value, inputs: Inputs<'t>) -> Result<Value> {
        let Some((last, path)) = operand.fields.split_last() else {
            return self.term(operand, dot, inputs);
        };
        let mut value = self.term(operand, dot, Inputs::default())?;
        for name in path {
            value = self.member(value, name, operand.span, dot, Inputs::default())?;
        }
        self.member(value, last, operand.span, dot, inputs)
    }

    fn term(&mut self, operand: &'t Operand, dot: &Value, inputs: Inputs<'t>) -> Result<Value> {
        let span = operand.span;
        self.at(span, self.run.budget.step())?;
        match &operand.term {
            Term::Function(function) => self.call(function, None, span, dot, inputs),
            _ if inputs.len() > 0 => {
                self.at(span, Err(Error::new("can't give argument to non-function")))
            }
            Term::Nil => self.at(span, Err(Error::new("nil is not a command"))),
            Term::Dot => Ok(dot.clone()),
            Term::Literal(value) => Ok(value.clone()),
            Term::Variable(name) => self.variable(name, span).cloned(),
            Term::Group(pipeline) => self.nested(span, |this| this.pipeline(pipeline, dot)),
        }
    }

    /// Reads a key or field of `receiver`, or calls its method.
    fn member(
        &mut self,
        receiver: Value,
        name: &str,
        span: Span,
        dot: &Value,
        inputs: Inputs<'t>,
    ) -> Result<Value> {
        self.at(span, self.run.budget.spend(size_of::<Value>() + name.len()))?;
        let fields = receiver.as_object().and_then(|object| object.as_struct());
        if fields.is_some_and(|fields| fields.is_traced) {
            self.run.note_read();
        }
        let method = match fields.map(|it| it.named).or_else(|| receiver.named_type()) {
            Some(named) => named.methods.iter().find(|method| method.name == name),
            None => sprig::method(&receiver, name),
        };
        match method {
            Some(method) => self.call(method, Some(receiver), span, dot, inputs),
            None => self.at(span, self.field(&receiver, name, inputs.len() > 0)),
        }
    }

    fn field(&self, receiver: &Value, name: &str, has_arguments: bool) -> Result<Value> {
        let absent = |message: String| {
            let hint = "check the spelling, or read a key that may be absent with `index` or `dig`";
            Err(Error::new(message).with_hint(hint))
        };
        let fields = receiver.as_object().and_then(|object| object.as_struct());
        // Sprig's own types have methods that are not imitated.
        let is_known = fields.is_some() || receiver.as_object().is_none();
        match (receiver, self.run.options.missing_key) {
            (Value::Missing, MissingKey::Error) => {
                absent(format!("nil data; no entry for key {name:?}"))
            }
            (Value::Missing, _) => Ok(Value::Missing),
            (Value::Nil, _) => Err(Error::new(format!(
                "nil pointer evaluating interface {{}}.{name}"
            ))
            .with_hint("the value before this field is null; test it with `with`")),
            (Value::Map(_) | Value::Object(_), _) if has_arguments && is_known => Err(Error::new(
                format!("{name} is not a method but has arguments"),
            )),
            (Value::Map(map), missing_key) => match (map.get(name), missing_key) {
                (Some(value), _) => Ok(value),
                (None, MissingKey::Invalid) => Ok(Value::Missing),
                (None, MissingKey::Zero) => Ok(map.zero()),
                (None, MissingKey::Error) => absent(format!("map has no entry for key {name:?}")),
            },
            _ => fields
                .and_then(|it| it.field(name))
                .cloned()
                .ok_or_else(|| {
                    let type_name = receiver.type_name();
                    match is_known
                        && !matches!(receiver, Value::OtherInt(int, _) if int.prints_as_text())
                    {
                        true => {
                            Error::new(format!("can't evaluate field {name} in type {type_name}"))
                        }
                        false => budget::unsupported(format_args!("{name} of a {type_name}")),
                    }
                }),
        }
    }

    /// Calls a function. A method takes its receiver as the first argument.
    fn call(
        &mut self,
        function: &Function,
        receiver: Option<Value>,
        span: Span,
        dot: &Value,
        inputs: Inputs<'t>,
    ) -> Result<Value> {
        let mut values = Vec::with_capacity(inputs.len() + 1);
        values.extend(receiver);
        self.at(span, function.check_count(values.len() + inputs.len()))?;
        for operand in inputs.arguments {
            let value = self.argument(operand, function.param(values.len()), dot)?;
            if function.effect == Effect::StopsAt(value.is_true()) {
                return Ok(value);
            }
            values.push(value);
        }
        if let Some(value) = inputs.piped {
            values.push(self.at(span, function.param(values.len()).accept(value))?);
        }
        match function.effect {
            Effect::Includes | Effect::Interprets => {
                return self.run_other(function, &values, span);
            }
            Effect::Traced => self
                .run
                .note_call(self.body.file.trim_end_matches(execute::INTERPRETED)),
            _ => {}
        }
        self.at(span, function.call(&mut values, self.run))
    }

    /// `include` and `tpl`.
    fn run_other(&mut self, function: &Function, values: &[Value], span: Span) -> Result<Value> {
        let [Value::String(text), data] = values else {
            return self.at(
                span,
                Err(budget::unsupported("a template that is not UTF-8")),
            );
        };
        let data = if data.is_nil() { &Value::Missing } else { data };
        let output = self.nested(span, |this| match function.effect {
            Effect::Includes => execute::include(this.run, this.library, text, data),
            _ => execute::interpret(this.run, this.library, this.body.file, text, data),
        });
        let output = output.map(|bytes| Value::from_bytes(&bytes));
        match self.run.depth.get() < NAMED_DEPTH {
            true => self.at(span, output),
            false => output,
        }
    }

    fn argument(&mut self, operand: &'t Operand, param: Param, dot: &Value) -> Result<Value> {
        self.at(operand.span, self.run.budget.spend(size_of::<Value>()))?;
        let accepted = match &operand.term {
            Term::Literal(value) => param.accept_literal(value),
            Term::Nil => param.accept(Value::Missing),
            _ => param.accept(self.operand(operand, dot, Inputs::default())?),
        };
        self.at(operand.span, accepted)
    }
}
