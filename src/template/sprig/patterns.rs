//! Regular expressions. The pattern is the first argument and the text the second.

use std::rc::Rc;

use regex::{Match, Regex};

use crate::error::{Error, Result};
use crate::template::function::Param::{Int, Str};
use crate::template::function::ok;
use crate::template::go::regexp;
use crate::template::{Args, Element, Function, List, Value, budget};

#[rustfmt::skip]
pub const FUNCTIONS: &[Function] = &[
    Function::new("regexMatch", &[Str, Str], matches_leniently),
    Function::new("mustRegexMatch", &[Str, Str], |a| ok(!find(a, 1)?.is_empty())),
    Function::new("regexFind", &[Str, Str], |a| ok(find(a, 1)?.first().map_or("", Match::as_str))).alias("mustRegexFind"),
    Function::new("regexFindAll", &[Str, Str, Int], find_all).alias("mustRegexFindAll"),
    Function::new("regexReplaceAll", &[Str, Str, Str], |a| replace(a, a.str(2))).alias("mustRegexReplaceAll"),
    Function::new("regexReplaceAllLiteral", &[Str, Str, Str], |a| replace(a, &a.str(2).replace('$', "$$"))).alias("mustRegexReplaceAllLiteral"),
    Function::new("regexSplit", &[Str, Str, Int], split).alias("mustRegexSplit"),
    Function::new("regexQuoteMeta", &[Str], quote_meta),
];

fn compile(args: &Args) -> Result<Rc<Regex>> {
    compile_if_valid(args)?.ok_or_else(|| {
        Error::new(format!("error parsing regexp {:?}", args.str(0)))
            .with_hint("Go's RE2 syntax has no lookaround and no backreferences")
    })
}

fn compile_if_valid(args: &Args) -> Result<Option<Rc<Regex>>> {
    budget::check_search(args.str(0).len(), args.str(1).len())?;
    args.budget.timed(|| regexp::compile(args.str(0)))?
}

/// The first `limit` matches, or all of them if that is negative.
fn find<'a>(args: &'a Args, limit: i64) -> Result<Vec<Match<'a>>> {
    let regex = compile(args)?;
    let limit = usize::try_from(limit).unwrap_or(usize::MAX);
    let mut search = regex.find_iter(args.str(1)).take(limit);
    let mut matches = Vec::new();
    while let Some(found) = args.budget.timed(|| search.next())? {
        matches.push(found);
        budget::check_items(matches.len())?;
    }
    Ok(matches)
}

/// A malformed pattern matches nothing.
fn matches_leniently(args: &Args) -> Result<Value> {
    let regex = compile_if_valid(args)?;
    if regex.is_none() {
        // Go takes a few patterns that are malformed here.
        args.run.tolerate("a malformed regular expression")?;
    }
    let search = || regex.is_some_and(|regex| regex.is_match(args.str(1)));
    ok(args.budget.timed(search)?)
}

fn find_all(args: &Args) -> Result<Value> {
    let matches = find(args, args.int(2))?;
    let texts = matches.iter().map(|found| found.as_str().into());
    ok(List::nil_if_empty(Element::String, texts.collect()))
}

fn replace(args: &Args, replacement: &str) -> Result<Value> {
    let (regex, text) = (compile(args)?, args.str(1));
    let references = replacement.matches('$').count();
    let mut search = regex.captures_iter(text);
    let mut result = String::new();
    let mut copied = 0;
    while let Some(captures) = args.budget.timed(|| search.next())? {
        let found = captures.get_match();
        args.budget.spend(replacement.len())?;
        budget::check_text(result.len() + references * found.len())?;
        result.push_str(&text[copied..found.start()]);
        captures.expand(replacement, &mut result);
        copied = found.end();
    }
    ok(result + &text[copied..])
}

fn split(args: &Args) -> Result<Value> {
    let (text, limit) = (args.str(1), args.int(2));
    let matches = find(args, limit)?;
    if limit == 0 {
        return ok(List::nil_if_empty(Element::String, Vec::new()));
    }
    if text.is_empty() && !args.str(0).is_empty() {
        return Ok(Value::string_list([""]));
    }
    let mut parts = Vec::new();
    let (mut start, mut end) = (0, 0);
    for found in matches {
        if parts.len() as i64 + 1 == limit {
            break;
        }
        end = found.start();
        // An empty match at either end of the text makes no part.
        if found.end() > 0 {
            parts.push(&text[start..end]);
        }
        start = found.end();
    }
    if end < text.len() {
        parts.push(&text[start..]);
    }
    Ok(Value::string_list(parts))
}

fn quote_meta(args: &Args) -> Result<Value> {
    let mut quoted = String::new();
    for c in args.str(0).chars() {
        if r"\.+*?()|[]{}^$".contains(c) {
            quoted.push('\\');
        }
        quoted.push(c);
    }
    ok(quoted)
}
