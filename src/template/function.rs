//! Template functions: their signatures, their arguments, and the set that a template may call.

use foldhash::HashMap;

use super::budget::{self, Budget, Content, Weight};
use super::object::Object;
use super::run::Run;
use super::{Element, Map, Value, builtins, sprig};
use crate::error::{Error, Result};

/// The functions that templates may call, by name.
#[derive(Clone, Debug)]
pub struct Functions(HashMap<&'static str, Function>);

impl Functions {
    /// Go's own functions and Sprig's. Build the set once: it has over 200 entries.
    pub fn standard() -> Self {
        let functions = builtins::FUNCTIONS.iter().chain(sprig::functions());
        functions
            .copied()
            .fold(Self(HashMap::default()), Self::with)
    }

    /// Adds a function, or replaces the one of that name.
    pub fn with(mut self, function: Function) -> Self {
        for name in [function.name].into_iter().chain(function.alias) {
            self.0.insert(name, Function { name, ..function });
        }
        self
    }

    /// Adds Helm's `include` and `tpl`, which run other templates.
    pub fn with_nested_templates(self) -> Self {
        let nested = |name, effect| {
            Function::new(name, &[Param::Str, Param::Any], |_| Ok(Value::Nil)).effect(effect)
        };
        self.with(nested("include", Effect::Includes))
            .with(nested("tpl", Effect::Interprets))
    }

    pub(super) fn get(&self, name: &str) -> Option<Function> {
        self.0.get(name).copied()
    }

    #[cfg(test)]
    pub(super) fn names(&self) -> impl Iterator<Item = &'static str> {
        self.0.keys().copied()
    }
}

/// The type of a parameter. Arguments are checked against it before the function runs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Param {
    /// Anything, for a function that does not look inside nested lists and maps.
    Any,
    /// Anything, checked to be small and shallow enough to walk.
    Deep,
    Str,
    /// A string, checked to be short enough to parse as JSON or YAML.
    Document,
    Int,
    Duration,
    Uint32,
    Float,
    Bool,
    /// `map[string]any`
    Dict,
    /// `[]any`
    Slice,
    /// An [`Object`] with this type name.
    Object(&'static str),
}

impl Param {
    fn type_name(self) -> &'static str {
        match self {
            Self::Any | Self::Deep => "interface {}",
            Self::Str | Self::Document => "string",
            Self::Int => "int",
            Self::Duration => "time.Duration",
            Self::Uint32 => "uint32",
            Self::Float => "float64",
            Self::Bool => "bool",
            Self::Dict => "map[string]interface {}",
            Self::Slice => "[]interface {}",
            Self::Object(name) => name,
        }
    }

    /// Go converts a number written in the template to the type that is wanted.
    pub(super) fn accept_literal(self, literal: &Value) -> Result<Value> {
        let whole = match *literal {
            Value::Float(number) if number == number as i64 as f64 => Some(number as i64),
            _ => literal.as_integer(),
        };
        match (self, whole) {
            (Self::Int | Self::Duration, Some(number)) => Ok(Value::Int(number)),
            (Self::Uint32, Some(number @ 0..)) => Ok(Value::Int(number)),
            (Self::Float, Some(number)) => Ok(Value::Float(number as f64)),
            _ => self.accept(literal.clone()),
        }
    }

    pub(super) fn accept(self, value: Value) -> Result<Value> {
        let fits = match (self, &value) {
            (Self::Any | Self::Deep, Value::Missing) => return Ok(Value::Nil),
            (Self::Any | Self::Deep, _) | (Self::Dict | Self::Slice, Value::Missing) => true,
            (Self::Str | Self::Document, Value::String(_) | Value::Raw(_)) => true,
            (Self::Int, Value::Int(_)) | (Self::Float, Value::Float(_)) => true,
            (Self::Bool, Value::Bool(_)) => true,
            (Self::Dict, Value::Map(map)) => map.element() == Element::Any,
            (Self::Slice, Value::List(list)) => list.element() == Element::Any,
            (Self::Duration | Self::Object(_), _) => value.type_name() == self.type_name(),
            _ => false,
        };
        if fits {
            Ok(value)
        } else {
            Err(self.mismatch(&value))
        }
    }

    fn mismatch(self, value: &Value) -> Error {
        let expected = self.type_name();
        let wrong_type = |actual: &str| {
            Error::new(format!(
                "wrong type for value; expected {expected}; got {actual}"
            ))
        };
        let absent = "check the spelling of the key, or give it a fallback with `default`";
        match (self, value) {
            (_, Value::Missing) => {
                Error::new(format!("invalid value; expected {expected}")).with_hint(absent)
            }
            (_, Value::Nil) => wrong_type("nil").with_hint(absent),
            (Self::Dict, Value::Map(_)) => {
                wrong_type(&value.type_name()).with_hint("read a map of strings with `index`")
            }
            (Self::Int, _) => wrong_type(&value.type_name()).with_hint("convert it with `int`"),
            (Self::Str, _) => {
                wrong_type(&value.type_name()).with_hint("convert it with `toString`")
            }
            _ => wrong_type(&value.type_name()),
        }
    }

    /// Adds how much a function may have to read of this argument.
    fn weigh(self, value: &Value, weight: &mut Weight, budget: &Budget) -> Result<()> {
        match (self, value) {
            (Self::Deep, _) | (Self::Str | Self::Document, Value::Raw(_)) => {
                return weight.add(value, 0);
            }
            (Self::Document, Value::String(text)) => budget.limits.check_document(text.len())?,
            _ => {}
        }
        weight.bytes += value.as_bytes().map_or(0, <[u8]>::len);
        weight.bytes += value.as_object().map_or(0, Object::size);
        budget::check_weight(weight.bytes)
    }
}

/// What a function does besides computing a result from its arguments.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Effect {
    None,
    /// Its result is random, and says nothing about its arguments beyond its size.
    Random,
    /// Its result is random, but made from its arguments: a certificate, a salted hash.
    Generates,
    ReadsClock,
    /// It runs the template that its first argument names.
    Includes,
    /// It runs its first argument as a template.
    Interprets,
    /// The trace notes the file that calls it.
    Traced,
    /// It may change a map that it is given.
    Mutates,
    /// Its arguments are evaluated only until one has this truth value.
    StopsAt(bool),
}

type Body = fn(&Args) -> Result<Value>;

#[derive(Clone, Copy, Debug)]
pub struct Function {
    pub(super) name: &'static str,
    pub(super) effect: Effect,
    alias: Option<&'static str>,
    content: Content,
    params: &'static [Param],
    rest: Option<Param>,
    body: Body,
}

impl Function {
    pub const fn new(name: &'static str, params: &'static [Param], body: Body) -> Self {
        Self {
            name,
            effect: Effect::None,
            alias: None,
            content: Content::Printable,
            params,
            rest: None,
            body,
        }
    }

    /// Takes any number of further arguments of this type.
    pub const fn variadic(mut self, rest: Param) -> Self {
        self.rest = Some(rest);
        self
    }

    /// It can be handed more than text.
    pub const fn handles(mut self, content: Content) -> Self {
        self.content = content;
        self
    }

    /// The trace notes the first file in which it runs.
    pub const fn traced(self) -> Self {
        self.effect(Effect::Traced)
    }

    pub const fn alias(mut self, alias: &'static str) -> Self {
        self.alias = Some(alias);
        self
    }

    pub(super) const fn effect(mut self, effect: Effect) -> Self {
        self.effect = effect;
        self
    }

    pub(super) fn param(&self, index: usize) -> Param {
        let param = self.params.get(index).copied();
        param.or(self.rest).unwrap_or(Param::Any)
    }

    pub(super) fn check_count(&self, count: usize) -> Result<()> {
        let (name, wanted) = (self.name, self.params.len());
        let at_least = match self.rest {
            None if count != wanted => "",
            Some(_) if count < wanted => "at least ",
            _ => return Ok(()),
        };
        Err(Error::new(format!(
            "wrong number of args for {name}: want {at_least}{wanted} got {count}"
        )))
    }

    pub(super) fn call(&self, values: &mut [Value], run: &Run) -> Result<Value> {
        let mut weight = Weight::default();
        for (index, value) in values.iter().enumerate() {
            self.param(index).weigh(value, &mut weight, &run.budget)?;
        }
        run.budget.spend(weight.bytes)?;
        // Only a function that handles bytes can be handed a whole chart, which it merely copies.
        if weight.is_traced && self.content < Content::Bytes {
            run.note_read();
        }
        if weight.content > self.content {
            run.tolerate(format_args!(
                "{} of binary data or of this struct",
                self.name
            ))?;
            for value in values.iter_mut().filter(|v| matches!(v, Value::Raw(_))) {
                *value = value.to_string().into();
            }
        }
        let args = Args {
            seed: run.seed_for(self, values)?,
            values,
            budget: &run.budget,
            run,
        };
        let result = (self.body)(&args)
            .map_err(|error| error.context(format_args!("error calling {}", self.name)))?;
        run.budget.spend_on_new(&result)?;
        Ok(result)
    }
}

/// The arguments of a call, which already have the types that the function declared.
pub struct Args<'a> {
    values: &'a [Value],
    pub(super) budget: &'a Budget,
    pub(super) run: &'a Run,
    /// Where a random function takes its choices from.
    seed: u64,
}

impl Args<'_> {
    pub fn value(&self, index: usize) -> &Value {
        self.values.get(index).unwrap_or(&Value::Nil)
    }

    /// The arguments from `index` on.
    pub fn rest(&self, index: usize) -> &[Value] {
        self.values.get(index..).unwrap_or_default()
    }

    pub fn str(&self, index: usize) -> &str {
        self.value(index).as_str().unwrap_or_default()
    }

    /// For a function that handles [`Content::Bytes`].
    pub fn bytes(&self, index: usize) -> &[u8] {
        self.value(index).as_bytes().unwrap_or_default()
    }

    /// Charges for work that takes about as long as copying this many bytes.
    pub fn charge(&self, bytes: usize) -> Result<()> {
        self.budget.spend(bytes)
    }

    pub(super) fn random(&self) -> fastrand::Rng {
        fastrand::Rng::with_seed(self.seed)
    }

    pub fn int(&self, index: usize) -> i64 {
        self.value(index).as_integer().unwrap_or_default()
    }

    pub(super) fn dict(&self, index: usize) -> Map {
        let map = self.value(index).as_map();
        map.map_or_else(|| Map::nil(Element::Any), |map| map.as_type(None))
    }

    pub fn object(&self, index: usize) -> Option<&Object> {
        self.value(index).as_object()
    }
}

/// A function's successful result.
pub fn ok(value: impl Into<Value>) -> Result<Value> {
    Ok(value.into())
}
