//! Renders every key and string of a document, each on its own.

use serde_json::{Map, Value};

use super::renderer::{Renderer, Text};
use crate::appset::budget::BYTES_PER_VALUE;
use crate::appset::params::Params;
use crate::error::{Context, Result};
use crate::template::MissingKey;

/// Below these keys of a generator, a `values` map is the user's own data.
const FREE_FORM_KEYS: [&str; 3] = ["elements", "input", "template"];

pub enum Tree {
    Scalar(Value),
    Text(Leaf),
    /// One of a generator's `values`. It stays as written if it needs that generator's parameters.
    Deferrable {
        leaf: Leaf,
        source: String,
    },
    List(Vec<Tree>),
    Map(Vec<(Leaf, Tree)>),
}

pub struct Leaf {
    text: Text,
    /// Where it stands, for errors.
    path: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Part {
    Data,
    Generator,
    Values,
}

impl Renderer<'_> {
    pub fn tree(&self, document: &Value) -> Result<Tree> {
        self.subtree(document, "", Part::Data)
    }

    /// The second child of a matrix.
    pub fn generator_tree(&self, entry: &Value) -> Result<Tree> {
        self.subtree(entry, "", Part::Generator)
    }

    fn subtree(&self, value: &Value, path: &str, part: Part) -> Result<Tree> {
        Ok(match value {
            Value::String(source) if part == Part::Values => Tree::Deferrable {
                leaf: self.leaf(source, path)?,
                source: source.clone(),
            },
            Value::String(source) => Tree::Text(self.leaf(source, path)?),
            Value::Array(items) => {
                let item = |(index, item)| self.subtree(item, &format!("{path}[{index}]"), part);
                Tree::List(items.iter().enumerate().map(item).collect::<Result<_>>()?)
            }
            Value::Object(fields) => {
                // Argo CD loses null entries here, so a template cannot unset a Helm value.
                let fields = fields.iter().filter(|(_, field)| !field.is_null());
                let entry = |(key, field): (&String, &Value)| {
                    let path = format!("{path}.{key}");
                    Ok((
                        self.leaf(key, &path)?,
                        self.subtree(field, &path, part.below(key, field))?,
                    ))
                };
                Tree::Map(fields.map(entry).collect::<Result<_>>()?)
            }
            scalar => Tree::Scalar(scalar.clone()),
        })
    }

    fn leaf(&self, source: &str, path: &str) -> Result<Leaf> {
        let path = path.trim_start_matches('.');
        self.budget.spend(path.len())?;
        Ok(Leaf {
            text: self.text(source).context(path)?,
            path: path.to_owned(),
        })
    }

    pub fn render_tree(&self, tree: &Tree, params: &Params) -> Result<Value> {
        let render = |leaf: &Leaf| self.render(&leaf.text, params).context(&leaf.path);
        Ok(match tree {
            Tree::Scalar(scalar) => scalar.clone(),
            Tree::Text(leaf) => render(leaf)?.into(),
            Tree::Deferrable { leaf, source } => {
                match self.render_with(&leaf.text, params, MissingKey::Error) {
                    Err(error) if is_missing_key(&error.message) => source.clone().into(),
                    rendered => rendered.context(&leaf.path)?.into(),
                }
            }
            Tree::List(items) => {
                self.budget.spend(items.len() * BYTES_PER_VALUE)?;
                let items = items.iter().map(|item| self.render_tree(item, params));
                items.collect::<Result<_>>()?
            }
            Tree::Map(entries) => {
                self.budget.spend(entries.len() * BYTES_PER_VALUE)?;
                let mut fields = Map::new();
                for (key, field) in entries {
                    fields.insert(render(key)?, self.render_tree(field, params)?);
                }
                Value::Object(fields)
            }
        })
    }
}

impl Tree {
    /// Whether it is the same whatever the parameters.
    pub fn is_fixed(&self) -> bool {
        let is_fixed = |leaf: &Leaf| matches!(leaf.text, Text::Fixed(_));
        match self {
            Self::Scalar(_) => true,
            Self::Text(leaf) | Self::Deferrable { leaf, .. } => is_fixed(leaf),
            Self::List(items) => items.iter().all(Self::is_fixed),
            Self::Map(entries) => entries
                .iter()
                .all(|(key, field)| is_fixed(key) && field.is_fixed()),
        }
    }
}

impl Part {
    fn below(self, key: &str, field: &Value) -> Self {
        match self {
            Self::Generator if FREE_FORM_KEYS.contains(&key) => Self::Data,
            Self::Generator if key == "values" && field.is_object() => Self::Values,
            same => same,
        }
    }
}

/// Argo CD also tells by the words.
fn is_missing_key(message: &str) -> bool {
    message.contains("map has no entry for key") || message.contains("can't evaluate field")
}
