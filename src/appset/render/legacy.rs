//! `{{key}}` substitution, which a set uses unless it asks for `goTemplate`.

use crate::appset::budget::Budget;
use crate::appset::params::Params;
use crate::error::{Error, Result};

/// Text in pieces, each with the key that replaces it if it is a tag.
pub struct Substitution(Vec<(String, Option<String>)>);

impl Substitution {
    pub fn parse(source: &str) -> Result<Self> {
        let has_tag = |line: &str| {
            line.split_once("{{")
                .is_some_and(|(_, rest)| rest.contains("}}"))
        };
        let mut pieces = Vec::new();
        let mut rest = source;
        if source.lines().any(has_tag) {
            while let Some((before, opened)) = rest.split_once("{{") {
                let (tag, after) = opened.split_once("}}").ok_or_else(|| {
                    Error::new("a `{{` is never closed").with_hint("add the missing `}}`")
                })?;
                let key = Some(tag.trim().to_owned()).filter(|key| !key.is_empty());
                pieces.push((before.to_owned(), None));
                pieces.push((["{{", tag, "}}"].concat(), key));
                rest = after;
            }
        }
        pieces.push((rest.to_owned(), None));
        Ok(Self(pieces))
    }

    /// A tag stays as it was written unless its key has a string.
    pub fn apply(&self, params: &Params, budget: &Budget) -> Result<String> {
        let mut rendered = String::new();
        for (written, key) in &self.0 {
            let value = key.as_ref().and_then(|key| params.get(key));
            let piece = value
                .as_ref()
                .and_then(|value| value.as_str())
                .unwrap_or(written);
            budget.spend(piece.len())?;
            rendered.push_str(piece);
        }
        Ok(rendered)
    }
}
