//! Finds the places that a jq expression selects.
//!
//! jaq's own `del` differs from jq's where a field is absent or several items go, so only its
//! `path` is used.

use jaq_core::load::{self, Arena, File, Loader};
use jaq_core::{Compiler, Ctx, Filter, Vars, data};
use jaq_json::Val;
use serde_json::Value;

use crate::diff::argocd_ignore::{Path, index};
use crate::diff::path::Position;

/// What Argo CD's jq has and jaq lacks.
const PRELUDE: &str = "
def IN(s): any(s == .; .);
def IN(source; s): any(source == s; .);
def INDEX(stream; key): reduce stream as $row ({}; .[$row | key | tostring] = $row);
def INDEX(key): INDEX(.[]; key);
def leaf_paths: paths(scalars);
{} as $ENV |
";

pub struct Program(Filter<data::JustLut<Val>>);

impl Program {
    /// The error says what is wrong with the expression.
    pub fn compile(expression: &str) -> Result<Self, String> {
        let code = format!("{PRELUDE}path({expression})");
        let definitions = jaq_core::defs()
            .chain(jaq_std::defs())
            .chain(jaq_json::defs());
        let functions = jaq_core::funs()
            .chain(jaq_std::funs())
            .chain(jaq_json::funs());
        let arena = Arena::default();
        let file = File {
            code: code.as_str(),
            path: (),
        };
        let modules = Loader::new(definitions)
            .load(&arena, file)
            .map_err(|errors| {
                errors
                    .first()
                    .map_or_else(String::new, |(_, error)| syntax_error(error))
            })?;
        let filter = Compiler::default().with_funs(functions).compile(modules);
        filter.map(Self).map_err(|errors| {
            let mut undefined = errors.iter().flat_map(|(_, undefined)| undefined);
            undefined
                .next()
                .map_or_else(String::new, |(name, _)| format!("`{name}` is not defined"))
        })
    }

    /// Nothing if the expression raises an error, whose words may quote a secret.
    pub fn paths(&self, object: &Value) -> Vec<Path> {
        self.run(object).unwrap_or_default()
    }

    fn run(&self, object: &Value) -> Option<Vec<Path>> {
        let input = jaq_json::read::parse_single(object.to_string().as_bytes()).ok()?;
        let context = Ctx::<data::JustLut<Val>>::new(&self.0.lut, Vars::new([]));
        let mut found = Vec::new();
        for output in self.0.id.run((context, input)) {
            let steps: Vec<Value> = serde_json::from_str(&output.ok()?.to_string()).ok()?;
            resolve(object, &steps, &mut Path::new(), &mut found);
        }
        Some(found)
    }
}

fn syntax_error(error: &load::Error<&str>) -> String {
    let expected = match error {
        load::Error::Lex(errors) => errors.first().map(|(expected, _)| expected.as_str()),
        load::Error::Parse(errors) => errors.first().map(|(expected, _)| expected.as_str()),
        load::Error::Io(_) => None,
    };
    format!("expected {}", expected.unwrap_or("no import"))
}

/// Follows jq's `steps`, in which an index may be negative or a slice, to places that exist.
fn resolve(value: &Value, steps: &[Value], path: &mut Path, found: &mut Vec<Path>) {
    match (value, steps) {
        (_, []) => found.push(path.clone()),
        (Value::Array(items), _) => resolve_items(items, 0, steps, path, found),
        (Value::Object(fields), [Value::String(key), rest @ ..]) => {
            if let Some(inner) = fields.get(key) {
                path.push(Position::Field(key.clone()));
                resolve(inner, rest, path, found);
                path.pop();
            }
        }
        _ => {}
    }
}

/// `items` is the part of a list that starts at `offset`.
fn resolve_items(
    items: &[Value],
    offset: usize,
    steps: &[Value],
    path: &mut Path,
    found: &mut Vec<Path>,
) {
    let position = |written: &Value| index(written.as_i64()?.try_into().ok()?, items.len());
    match steps {
        [] => {
            let item_path = |i| [path.as_slice(), &[Position::Index(offset + i)]].concat();
            found.extend((0..items.len()).map(item_path));
        }
        [slice @ Value::Object(_), rest @ ..] => {
            let start = position(&slice["start"]).unwrap_or(0);
            let end = match &slice["end"] {
                Value::Null => items.len(),
                end => position(end).unwrap_or(0).min(items.len()),
            };
            let part = items.get(start..end).unwrap_or_default();
            resolve_items(part, offset + start, rest, path, found);
        }
        [written, rest @ ..] => {
            if let Some((i, item)) = position(written).and_then(|i| Some((i, items.get(i)?))) {
                path.push(Position::Index(offset + i));
                resolve(item, rest, path, found);
                path.pop();
            }
        }
    }
}
