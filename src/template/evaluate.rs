//! Evaluates pipelines: variables, fields, and calls to functions and methods.

use super::execute::Execution;
use super::function::Effect;
use super::syntax::{Operand, Pipeline, Span, Term};
use super::{Function, MissingKey, Param, Value, sprig};
use crate::error::{Error, Result};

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
        self.at(span, self.budget.spend(self.variables.len() * name.len()))?;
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
        self.at(span, self.budget.step())?;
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
        self.at(span, self.budget.spend(size_of::<Value>() + name.len()))?;
        match sprig::method(&receiver, name) {
            Some(method) => self.call(method, Some(receiver), span, dot, inputs),
            None => self.at(span, self.field(&receiver, name, inputs.len() > 0)),
        }
    }

    fn field(&self, receiver: &Value, name: &str, has_arguments: bool) -> Result<Value> {
        let absent = |message: String| {
            let hint = "check the spelling, or read a key that may be absent with `index` or `dig`";
            Err(Error::new(message).with_hint(hint))
        };
        match (receiver, self.missing_key) {
            (Value::Missing, MissingKey::Error) => {
                absent(format!("nil data; no entry for key {name:?}"))
            }
            (Value::Missing, _) => Ok(Value::Missing),
            (Value::Nil, _) => Err(Error::new(format!(
                "nil pointer evaluating interface {{}}.{name}"
            ))
            .with_hint("the value before this field is null; test it with `with`")),
            (Value::Map(_), _) if has_arguments => Err(Error::new(format!(
                "{name} is not a method but has arguments"
            ))),
            (Value::Map(map), missing_key) => match (map.get(name), missing_key) {
                (Some(value), _) => Ok(value),
                (None, MissingKey::Invalid) => Ok(Value::Missing),
                (None, MissingKey::Zero) => Ok(map.zero()),
                (None, MissingKey::Error) => absent(format!("map has no entry for key {name:?}")),
            },
            _ => Err(Error::new(format!(
                "can't evaluate field {name} in type {}",
                receiver.type_name()
            ))),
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
        let mut values = Vec::from_iter(receiver);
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
        self.at(span, function.call(&values, &self.budget))
    }

    fn argument(&mut self, operand: &'t Operand, param: Param, dot: &Value) -> Result<Value> {
        self.at(operand.span, self.budget.spend(size_of::<Value>()))?;
        let accepted = match &operand.term {
            Term::Literal(value) => param.accept_literal(value),
            Term::Nil => param.accept(Value::Missing),
            _ => param.accept(self.operand(operand, dot, Inputs::default())?),
        };
        self.at(operand.span, accepted)
    }
}
