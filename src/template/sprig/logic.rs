//! Defaults, conditions and questions about types.

use crate::error::{Error, Result};
use crate::template::function::Param::{Any, Bool, Deep, Str};
use crate::template::function::ok;
use crate::template::{Args, Content, Function, Value};

#[rustfmt::skip]
pub const FUNCTIONS: &[Function] = &[
    Function::new("default", &[Any], |a| choose(a.value(1).is_true(), a.value(1), a.value(0))).variadic(Any),
    Function::new("ternary", &[Any, Any, Bool], |a| choose(a.value(2).is_true(), a.value(0), a.value(1))),
    Function::new("coalesce", &[], coalesce).variadic(Any),
    Function::new("empty", &[Any], |a| ok(!a.value(0).is_true())),
    Function::new("all", &[], |a| ok(a.rest(0).iter().all(Value::is_true))).variadic(Any),
    Function::new("any", &[], |a| ok(a.rest(0).iter().any(Value::is_true))).variadic(Any),
    Function::new("fail", &[Str], |a| Err(Error::new(a.str(0)))),

    Function::new("typeOf", &[Any], |a| ok(a.value(0).type_name())),
    Function::new("typeIs", &[Str, Any], |a| ok(a.value(1).type_name() == a.str(0))),
    Function::new("typeIsLike", &[Str, Any], type_is_like),
    Function::new("kindOf", &[Any], |a| ok(a.value(0).kind())),
    Function::new("kindIs", &[Str, Any], |a| ok(a.value(1).kind() == a.str(0))),
    Function::new("deepEqual", &[Deep, Deep], |a| ok(a.value(0) == a.value(1))).handles(Content::Bytes),
    Function::new("deepCopy", &[Deep], deep_copy).handles(Content::Bytes).alias("mustDeepCopy"),
];

fn choose(condition: bool, if_true: &Value, if_false: &Value) -> Result<Value> {
    Ok(if condition { if_true } else { if_false }.clone())
}

fn coalesce(args: &Args) -> Result<Value> {
    let first = args.rest(0).iter().find(|value| value.is_true());
    Ok(first.cloned().unwrap_or(Value::Nil))
}

fn type_is_like(args: &Args) -> Result<Value> {
    let (wanted, actual) = (args.str(0), args.value(1).type_name());
    ok(actual == wanted || actual.strip_prefix('*') == Some(wanted))
}

fn deep_copy(args: &Args) -> Result<Value> {
    match args.value(0) {
        Value::Nil => Err(Error::new("cannot copy nil")),
        value => Ok(value.deep_copy()),
    }
}
