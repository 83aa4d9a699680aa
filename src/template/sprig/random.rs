//! Random strings and numbers.

use data_encoding::BASE64;

use crate::error::{Error, Result};
use crate::template::function::Param::{Int, Str};
use crate::template::function::{Effect, ok};
use crate::template::{Args, Function, Value, budget};

#[rustfmt::skip]
pub const FUNCTIONS: &[Function] = &[
    Function::new("randAlpha", &[Int], |a| string(a, fastrand::alphabetic)).effect(Effect::Varies),
    Function::new("randAlphaNum", &[Int], |a| string(a, fastrand::alphanumeric)).effect(Effect::Varies),
    Function::new("randNumeric", &[Int], |a| string(a, || fastrand::digit(10))).effect(Effect::Varies),
    Function::new("randAscii", &[Int], |a| string(a, || fastrand::char(' '..='~'))).effect(Effect::Varies),
    Function::new("randBytes", &[Int], bytes).effect(Effect::Varies),
    Function::new("randInt", &[Int, Int], integer).effect(Effect::Varies),
    Function::new("shuffle", &[Str], shuffle).effect(Effect::Varies),
    Function::new("uuidv4", &[], |_| ok(uuid::Uuid::new_v4().to_string())).effect(Effect::Varies),
];

fn string(args: &Args, character: fn() -> char) -> Result<Value> {
    let length = usize::try_from(args.int(0)).unwrap_or_default();
    budget::check_text(length)?;
    ok(std::iter::repeat_with(character)
        .take(length)
        .collect::<String>())
}

fn bytes(args: &Args) -> Result<Value> {
    let length = usize::try_from(args.int(0)).map_err(|_| Error::new("negative length"))?;
    budget::check_text(length)?;
    let mut bytes = vec![0; length];
    aws_lc_rs::rand::fill(&mut bytes)?;
    ok(BASE64.encode(&bytes))
}

fn integer(args: &Args) -> Result<Value> {
    let range = args.int(0)..args.int(1);
    if range.is_empty() {
        return Err(Error::new("the maximum must be above the minimum"));
    }
    ok(fastrand::i64(range))
}

fn shuffle(args: &Args) -> Result<Value> {
    let mut characters: Vec<char> = args.str(0).chars().collect();
    fastrand::shuffle(&mut characters);
    ok(String::from_iter(characters))
}
