//! Random strings and numbers.

use data_encoding::BASE64;
use fastrand::Rng;

use crate::error::{Error, Result};
use crate::template::function::Param::{Int, Str};
use crate::template::function::{Effect, ok};
use crate::template::{Args, Function, Value, budget};

#[rustfmt::skip]
pub const FUNCTIONS: &[Function] = &[
    Function::new("randAlpha", &[Int], |a| string(a, Rng::alphabetic)).effect(Effect::Random),
    Function::new("randAlphaNum", &[Int], |a| string(a, Rng::alphanumeric)).effect(Effect::Random),
    Function::new("randNumeric", &[Int], |a| string(a, |random| random.digit(10))).effect(Effect::Random),
    Function::new("randAscii", &[Int], |a| string(a, |random| random.char(' '..='~'))).effect(Effect::Random),
    Function::new("randBytes", &[Int], bytes).effect(Effect::Random),
    Function::new("randInt", &[Int, Int], integer).effect(Effect::Random),
    Function::new("shuffle", &[Str], shuffle).effect(Effect::Random),
    Function::new("uuidv4", &[], uuid).effect(Effect::Random),
];

fn string(args: &Args, character: fn(&mut Rng) -> char) -> Result<Value> {
    let length = usize::try_from(args.int(0)).unwrap_or_default();
    budget::check_text(length)?;
    let mut random = args.random();
    ok(std::iter::repeat_with(|| character(&mut random))
        .take(length)
        .collect::<String>())
}

fn bytes(args: &Args) -> Result<Value> {
    let length = usize::try_from(args.int(0)).map_err(|_| Error::new("negative length"))?;
    budget::check_text(length)?;
    let mut bytes = vec![0; length];
    args.random().fill(&mut bytes);
    ok(BASE64.encode(&bytes))
}

fn integer(args: &Args) -> Result<Value> {
    let range = args.int(0)..args.int(1);
    if range.is_empty() {
        return Err(Error::new("the maximum must be above the minimum"));
    }
    ok(args.random().i64(range))
}

fn shuffle(args: &Args) -> Result<Value> {
    let mut characters: Vec<char> = args.str(0).chars().collect();
    args.random().shuffle(&mut characters);
    ok(String::from_iter(characters))
}

fn uuid(args: &Args) -> Result<Value> {
    let bytes = args.random().u128(..).to_le_bytes();
    ok(uuid::Builder::from_random_bytes(bytes)
        .into_uuid()
        .to_string())
}
