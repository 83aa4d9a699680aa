//! Paths and URLs. The `os` functions behave as on Linux.

use crate::error::{Error, Result};
use crate::template::function::Param::{Dict, Str};
use crate::template::function::ok;
use crate::template::go::path;
use crate::template::go::url::{Url, normalize_userinfo};
use crate::template::{Args, Function, Value};

#[rustfmt::skip]
pub const FUNCTIONS: &[Function] = &[
    Function::new("base", &[Str], |a| ok(path::base(a.str(0)))).alias("osBase"),
    Function::new("dir", &[Str], |a| ok(path::directory(a.str(0)))).alias("osDir"),
    Function::new("clean", &[Str], |a| ok(path::clean(a.str(0)))).alias("osClean"),
    Function::new("ext", &[Str], |a| ok(path::extension(a.str(0)))).alias("osExt"),
    Function::new("isAbs", &[Str], |a| ok(a.str(0).starts_with('/'))).alias("osIsAbs"),
    Function::new("urlParse", &[Str], parse_url),
    Function::new("urlJoin", &[Dict], join_url),
];

fn parse_url(args: &Args) -> Result<Value> {
    // The URL may hold a password, so the error does not quote it.
    let url = Url::parse(args.str(0)).ok_or_else(|| Error::new("unable to parse url"))?;
    let parts = [
        ("hostname", url.hostname().to_owned()),
        ("scheme", url.scheme),
        ("userinfo", url.userinfo),
        ("host", url.host),
        ("path", url.path),
        ("query", url.query),
        ("opaque", url.opaque),
        ("fragment", url.fragment),
    ];
    Ok(Value::map(parts.map(|(key, text)| (key, text.into()))))
}

fn join_url(args: &Args) -> Result<Value> {
    let parts = args.dict(0);
    let part = |key: &str| match parts.get(key) {
        None => Ok(String::new()),
        Some(Value::String(text)) => args.budget.spend(text.len()).map(|()| text.to_string()),
        Some(_) => Err(Error::new(format!("the {key} must be a string"))),
    };
    let userinfo = normalize_userinfo(&part("userinfo")?);
    let url = Url {
        scheme: part("scheme")?,
        userinfo: userinfo.ok_or_else(|| Error::new("unable to parse userinfo"))?,
        host: part("host")?,
        path: part("path")?,
        query: part("query")?,
        opaque: part("opaque")?,
        fragment: part("fragment")?,
    };
    ok(url.to_string())
}
