//! The template functions that Argo CD adds to Sprig's.

use std::sync::LazyLock;

use serde_json::{Value as Json, json};

use crate::appset::names;
use crate::error::{Error, Result};
use crate::manifest::yaml;
use crate::template::Param::{Any, Deep, Document, Str};
use crate::template::yaml::{Layout, encode};
use crate::template::{Args, Function, Functions, Value};

pub static ALL: LazyLock<Functions> = LazyLock::new(|| {
    Functions::standard()
        .with(Function::new("normalize", &[Str], normalize))
        .with(Function::new("slugify", &[], slugify).variadic(Any))
        .with(Function::new("toYaml", &[Deep], to_yaml))
        .with(Function::new("fromYaml", &[Document], from_yaml))
        .with(Function::new("fromYamlArray", &[Document], from_yaml_array))
});

fn normalize(args: &Args) -> Result<Value> {
    Ok(names::normalize(args.str(0)).into())
}

/// `slugify [LENGTH [AT_WORD]] TEXT`
fn slugify(args: &Args) -> Result<Value> {
    let (length, at_word, text) = match args.rest(0) {
        [] => return Ok("".into()),
        [Value::String(text)] => (names::SLUG_LENGTH as i64, true, text),
        [Value::Int(length), Value::String(text)] => (*length, true, text),
        [
            Value::Int(length),
            Value::Bool(at_word),
            ..,
            Value::String(text),
        ] => (*length, *at_word, text),
        _ => {
            return Err(Error::new("wrong types of arguments").with_hint(
                "write `slugify [LENGTH [true|false]] TEXT`; convert with `int` or `toString`",
            ));
        }
    };
    let name = names::normalize(text);
    Ok(match (usize::try_from(length), at_word) {
        (Ok(0) | Err(_), true) => names::slug(&name).into(),
        (Ok(length), true) => names::cut_at_word(&names::slug(&name), length).into(),
        (Ok(length), false) => names::slug(names::prefix(&name, length)).into(),
        (Err(_), false) => return Err(Error::new("the length is negative")),
    })
}

fn to_yaml(args: &Args) -> Result<Value> {
    Ok(encode(args.value(0), Layout::Kubernetes)?.into())
}

fn from_yaml(args: &Args) -> Result<Value> {
    match yaml::parse_first(args.str(0))? {
        Json::Null => Ok(Value::from_json(&json!({}))),
        map @ Json::Object(_) => Ok(Value::from_json(&map)),
        _ => Err(Error::new("the text is not a map").with_hint("read a list with `fromYamlArray`")),
    }
}

fn from_yaml_array(args: &Args) -> Result<Value> {
    match yaml::parse_first(args.str(0))? {
        Json::Null => Ok(Value::list([])),
        list @ Json::Array(_) => Ok(Value::from_json(&list)),
        _ => Err(Error::new("the text is not a list").with_hint("read a map with `fromYaml`")),
    }
}
