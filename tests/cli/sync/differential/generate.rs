//! Expands the templates of `kinds.yaml` into manifests that resemble each other.

use std::hash::{DefaultHasher, Hash, Hasher};

use fastrand::Rng;
use serde_json::Value;

/// One in this many choices differs between a manifest and a variant of it.
const EDIT_ODDS: u32 = 3;

/// Variant 0 is the original. Every other makes some of its choices anew.
pub fn expand(template: &Value, seed: u64, variant: u64) -> Value {
    let dice = Dice { seed, variant };
    dice.expand(template, "").unwrap()
}

struct Dice {
    seed: u64,
    variant: u64,
}

impl Dice {
    /// Each place has its own generator, so that one new choice leaves the others as they were.
    fn at(&self, place: &str) -> Rng {
        let seeded = |variant: u64| {
            let mut hasher = DefaultHasher::new();
            (self.seed, variant, place).hash(&mut hasher);
            Rng::with_seed(hasher.finish())
        };
        let mut own = seeded(self.variant);
        match self.variant != 0 && own.u32(..EDIT_ODDS) == 0 {
            true => own,
            false => seeded(0),
        }
    }

    /// `None` for a field that is left out.
    fn expand(&self, template: &Value, place: &str) -> Option<Value> {
        let inner = |name: &dyn std::fmt::Display, it| self.expand(it, &format!("{place}/{name}"));
        if let Some(choices) = template["$one"]
            .as_array()
            .or(template["$maybe"].as_array())
        {
            let index = self
                .at(place)
                .usize(..choices.len() + usize::from(template.get("$maybe").is_some()));
            return inner(&index, choices.get(index)?);
        }
        if let Some(choices) = template["$some"].as_array() {
            let indices = self.some(
                choices.len(),
                template["$least"].as_u64().unwrap_or(0),
                place,
            );
            return indices
                .iter()
                .map(|index| inner(index, &choices[*index]))
                .collect();
        }
        match template {
            Value::Object(fields) => {
                let field = |(name, it): (&String, _)| Some((name.clone(), inner(name, it)?));
                Some(fields.iter().filter_map(field).collect())
            }
            Value::Array(items) => (items.iter().enumerate())
                .map(|(index, it)| inner(&index, it))
                .collect(),
            _ => Some(template.clone()).filter(|it| it != "$absent"),
        }
    }

    fn some(&self, count: usize, least: u64, place: &str) -> Vec<usize> {
        let mut indices = Vec::from_iter(0..count);
        self.at(&format!("{place}#order")).shuffle(&mut indices);
        let mut length = 0;
        indices.retain(|index| {
            let is_kept = length < least || self.at(&format!("{place}#{index}")).u32(..3) > 0;
            length += u64::from(is_kept);
            is_kept
        });
        indices
    }
}

/// The JSON merge patch from one manifest to another.
pub fn edit(old: &Value, new: &Value) -> Value {
    let (Some(old_fields), Some(new_fields)) = (old.as_object(), new.as_object()) else {
        return new.clone();
    };
    let names = old_fields.keys().chain(new_fields.keys());
    let changed = names.filter(|name| old[name] != new[name]);
    changed
        .map(|name| (name, edit(&old[name], &new[name])))
        .collect()
}
