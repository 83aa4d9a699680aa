//! `.Files`

use std::sync::Arc;

use data_encoding::BASE64;

use crate::argocd::glob::Glob;
use crate::error::{Error, Result};
use crate::template::Param::{Any, Str};
use crate::template::yaml::{self, Layout};
use crate::template::{
    Args, Element, Function, Map, NamedType, Object, Value, ok, path, unsupported,
};

#[rustfmt::skip]
static FILES: NamedType = NamedType {
    name: "engine.files",
    methods: &[
        Function::new("Get", &[Any, Str], |a| Ok(Value::from_bytes(&content(a).unwrap_or_default()))),
        Function::new("GetBytes", &[Any, Str], |a| ok(Object::Bytes(content(a).unwrap_or_default()))),
        Function::new("Glob", &[Any, Str], glob),
        Function::new("Lines", &[Any, Str], lines),
        Function::new("AsConfig", &[Any], |a| by_base_name(a, |content| text(content).map(Value::from))),
        Function::new("AsSecrets", &[Any], |a| by_base_name(a, |content| ok(BASE64.encode(content)))),
    ],
};

pub fn value(files: Vec<(String, Arc<[u8]>)>) -> Value {
    let entries = files.into_iter();
    of_entries(entries.map(|(name, content)| (name.into(), Object::Bytes(content).into())))
}

fn of_entries(entries: impl Iterator<Item = (Arc<str>, Value)>) -> Value {
    Map::new(Element::Bytes, entries)
        .as_type(Some(&FILES))
        .into()
}

fn entries(args: &Args) -> Vec<(Arc<str>, Value)> {
    args.value(0).as_map().map(Map::entries).unwrap_or_default()
}

fn content(args: &Args) -> Option<Arc<[u8]>> {
    match args.value(0).as_map()?.get(args.str(1))?.as_object()? {
        Object::Bytes(content) => Some(Arc::clone(content)),
        _ => None,
    }
}

fn text(content: &[u8]) -> Result<&str> {
    str::from_utf8(content).map_err(|_| unsupported("reading a binary file as text"))
}

fn glob(args: &Args) -> Result<Value> {
    /// Compiling a pattern, and trying it on one name.
    const COSTS: (usize, usize) = (50_000, 128);
    let entries = entries(args);
    args.charge(COSTS.0 + COSTS.1 * (entries.len() + args.str(1).len()))?;
    let glob = Glob::gobwas_paths(args.str(1));
    if glob.is_malformed() {
        return Err(unsupported("a malformed glob"));
    }
    Ok(of_entries(
        entries.into_iter().filter(|(name, _)| glob.matches(name)),
    ))
}

fn lines(args: &Args) -> Result<Value> {
    match content(args).as_deref().map(text).transpose()? {
        None => Ok(Value::string_list([""; 0])),
        Some("") => Err(Error::new("the file is empty")),
        Some(text) => Ok(Value::string_list(
            text.strip_suffix('\n').unwrap_or(text).split('\n'),
        )),
    }
}

fn by_base_name(args: &Args, convert: fn(&[u8]) -> Result<Value>) -> Result<Value> {
    let data = Map::default();
    for (name, file) in entries(args) {
        let content = file
            .as_object()
            .and_then(Object::as_bytes)
            .unwrap_or_default();
        args.charge(content.len())?;
        if data.get(path::base(&name)).is_some() {
            return Err(unsupported(
                "a choice between files of one name, which helm makes by chance,",
            ));
        }
        data.insert(path::base(&name), convert(content)?);
    }
    ok(yaml::encode(&data.into(), Layout::Kubernetes)?)
}
