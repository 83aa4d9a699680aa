//! The template functions that Helm adds to Sprig's.

use serde_json::Value as Json;

use super::toml;
use super::values::doubt;
use super::version::Version;
use crate::error::{Error, Result};
use crate::manifest::yaml::parse_first;
use crate::template::Param::{Any, Deep, Document, Str};
use crate::template::yaml::{self, Layout};
use crate::template::{
    Args, Content, Element, Function, Functions, List, Map, Value, ok, unsupported,
};

/// Parsing a byte costs about as much as copying this many.
const PARSING_COST: usize = 8;

const TO_YAML: Function = Function::new("toYaml", &[Deep], |a| {
    ok(yaml::encode(a.value(0), Layout::Kubernetes)?)
})
.handles(Content::Structs);
const TO_TOML_4: Function = Function::new("toToml", &[Deep], |a| {
    ok(toml::encode(a.value(0), toml::Floats::Short)?)
});

#[rustfmt::skip]
const COMMON: &[Function] = &[
    TO_YAML,
    Function::new("toToml", &[Deep], |a| ok(toml::encode(a.value(0), toml::Floats::Plain)?)),
    Function::new("fromYaml", &[Document], |a| from_yaml(a, Shape::Map)),
    Function::new("fromYamlArray", &[Document], |a| from_yaml(a, Shape::List)),
    Function::new("fromJson", &[Document], |a| from_json(a, Shape::Map)),
    Function::new("fromJsonArray", &[Document], |a| from_json(a, Shape::List)),
    Function::new("required", &[Str, Any], required),
    // Neither Argo CD nor this has a cluster or DNS to ask.
    Function::new("lookup", &[Str, Str, Str, Str], |_| ok(Map::default())).traced(),
    Function::new("getHostByName", &[Str], |_| ok("")),
];

#[rustfmt::skip]
const SINCE_3_17: &[Function] = &[
    Function::new("toYamlPretty", &[Deep], |a| ok(yaml::encode(a.value(0), Layout::Pretty)?)),
    Function::new("fromToml", &[Str], |_| Err(unsupported("fromToml"))),
];

const SINCE_4: &[Function] = &[TO_YAML.alias("mustToYaml"), TO_TOML_4.alias("mustToToml")];

pub fn all(version: Version) -> Functions {
    let groups = [
        (true, COMMON),
        (version.is_at_least(3, 17, 0), SINCE_3_17),
        (version.is_4(), SINCE_4),
    ];
    let added = groups
        .into_iter()
        .filter(|group| group.0)
        .flat_map(|group| group.1);
    added.copied().fold(
        Functions::standard().with_nested_templates(),
        Functions::with,
    )
}

fn required(args: &Args) -> Result<Value> {
    match args.value(1) {
        value if value.is_nil() || value.as_str() == Some("") => Err(Error::new(args.str(0))),
        value => Ok(value.clone()),
    }
}

/// What a parser is asked for. It never fails: its result holds Go's complaint instead.
#[derive(Clone, Copy)]
enum Shape {
    Map,
    List,
}

impl Shape {
    fn empty(self) -> Value {
        match self {
            Self::Map => Map::default().into(),
            Self::List => Value::list([]),
        }
    }

    fn complaint(self, message: String) -> Value {
        match self {
            Self::Map => Value::map([("Error", message.into())]),
            Self::List => Value::list([message.into()]),
        }
    }

    fn take(self, json: &Json, prefix: &str) -> Value {
        let found = match (json, self) {
            (Json::Object(_), Self::Map) | (Json::Array(_), Self::List) => {
                return Value::from_json(json);
            }
            (Json::Null, _) => return self.empty(),
            (Json::Object(_), _) => "object",
            (Json::Array(_), _) => "array",
            (Json::String(_), _) => "string",
            (Json::Number(_), _) => "number",
            (Json::Bool(_), _) => "bool",
        };
        let wanted = self.empty().type_name();
        self.complaint(format!(
            "{prefix}json: cannot unmarshal {found} into Go value of type {wanted}"
        ))
    }
}

fn from_yaml(args: &Args, shape: Shape) -> Result<Value> {
    args.charge(args.str(0).len() * PARSING_COST)?;
    let json = parse_first(args.str(0)).map_err(doubt)?;
    Ok(shape.take(&json, "error unmarshaling JSON: while decoding JSON: "))
}

fn from_json(args: &Args, shape: Shape) -> Result<Value> {
    let text = args.str(0);
    args.charge(text.len() * PARSING_COST)?;
    let first = text
        .trim_start_matches([' ', '\t', '\r', '\n'])
        .chars()
        .next();
    match (serde_json::from_str(text), first, shape) {
        (Ok(Json::Null), _, Shape::Map) => ok(Map::nil(Element::Any)),
        (Ok(Json::Null), _, Shape::List) => ok(List::nil_if_empty(Element::Any, Vec::new())),
        (Ok(json), ..) => Ok(shape.take(&json, "")),
        (Err(_), None, _) => Ok(shape.complaint("unexpected end of JSON input".to_owned())),
        (Err(_), Some(c), _) if c.is_ascii_alphabetic() && !"tfn".contains(c) => Ok(shape
            .complaint(format!(
                "invalid character '{c}' looking for beginning of value"
            ))),
        (Err(_), ..) => Err(unsupported("Go's complaint about malformed JSON")),
    }
}
