//! Semantic versions.

use std::cmp::Ordering;

use crate::error::{Error, Result};
use crate::template::Param;
use crate::template::function::Param::Document;
use crate::template::function::ok;
use crate::template::object::{self, IntType, Object};
use crate::template::{Args, Function, Value};
use crate::versions::{Constraint, Version};

const SEMVER: Param = Param::Object(object::VERSION);

#[rustfmt::skip]
pub const FUNCTIONS: &[Function] = &[
    Function::new("semver", &[Document], |a| parse(a.str(0))),
    Function::new("semverCompare", &[Document, Document], satisfies),
];

#[rustfmt::skip]
pub const METHODS: &[Function] = &[
    Function::new("Major", &[SEMVER], |a| unsigned(version(a, 0)?.major)),
    Function::new("Minor", &[SEMVER], |a| unsigned(version(a, 0)?.minor)),
    Function::new("Patch", &[SEMVER], |a| unsigned(version(a, 0)?.patch)),
    Function::new("Prerelease", &[SEMVER], |a| ok(version(a, 0)?.prerelease.as_str())),
    Function::new("Metadata", &[SEMVER], |a| ok(version(a, 0)?.metadata.as_str())),
    Function::new("Original", &[SEMVER], |a| ok(parts(a, 0)?.1)),
    Function::new("String", &[SEMVER], |a| ok(a.value(0).to_string())),

    Function::new("Compare", &[SEMVER, SEMVER], |a| ok(order(a)? as i64)),
    Function::new("Equal", &[SEMVER, SEMVER], |a| ok(order(a)?.is_eq())),
    Function::new("LessThan", &[SEMVER, SEMVER], |a| ok(order(a)?.is_lt())),
    Function::new("LessThanEqual", &[SEMVER, SEMVER], |a| ok(order(a)?.is_le())),
    Function::new("GreaterThan", &[SEMVER, SEMVER], |a| ok(order(a)?.is_gt())),
    Function::new("GreaterThanEqual", &[SEMVER, SEMVER], |a| ok(order(a)?.is_ge())),

    Function::new("IncMajor", &[SEMVER], |a| release(a, |v| [v.major.wrapping_add(1), 0, 0])),
    Function::new("IncMinor", &[SEMVER], |a| release(a, |v| [v.major, v.minor.wrapping_add(1), 0])),
    Function::new("IncPatch", &[SEMVER], |a| release(a, next_patch)),
];

fn parse(text: &str) -> Result<Value> {
    ok(Object::Version {
        version: Version::parse_loose(text)?,
        original: text.to_owned(),
    })
}

fn satisfies(args: &Args) -> Result<Value> {
    let constraint = Constraint::parse(args.str(0))?;
    let version = Version::parse_loose(args.str(1))?;
    ok(match args.run.options.dialect.has_old_semver {
        true => constraint.matches_as_before_3_4(&version),
        false => constraint.matches(&version),
    })
}

fn parts<'a>(args: &'a Args, index: usize) -> Result<(&'a Version, &'a str)> {
    match args.object(index) {
        Some(Object::Version { version, original }) => Ok((version, original)),
        _ => Err(Error::new("expected a version")),
    }
}

fn version<'a>(args: &'a Args, index: usize) -> Result<&'a Version> {
    Ok(parts(args, index)?.0)
}

fn unsigned(number: u64) -> Result<Value> {
    Ok(Value::OtherInt(IntType::Uint64, number.cast_signed()))
}

fn order(args: &Args) -> Result<Ordering> {
    Ok(version(args, 0)?.cmp(version(args, 1)?))
}

/// The patch after a prerelease is the release that it leads to.
fn next_patch(version: &Version) -> [u64; 3] {
    let step = u64::from(!version.is_prerelease());
    [
        version.major,
        version.minor,
        version.patch.wrapping_add(step),
    ]
}

fn release(args: &Args, numbers: fn(&Version) -> [u64; 3]) -> Result<Value> {
    let (version, original) = parts(args, 0)?;
    let prefix = if original.starts_with('v') { "v" } else { "" };
    let [major, minor, patch] = numbers(version);
    parse(&format!("{prefix}{major}.{minor}.{patch}"))
}
