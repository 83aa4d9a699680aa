//! Laws that hold for any input, tried on seeded random ones.

use fastrand::Rng;
use serde_json::{Map, Value, json};

use super::*;
use crate::manifest::{Resource, yaml};
use crate::report::{Change, ChangeKind};

const SEEDS: u64 = 1_000;
/// Few, so that keys collide and lists get keyed, and awkward to quote.
const KEYS: [&str; 8] = ["name", "port", "key", "a", "b.c/d", "on", "", "~"];
const TEXTS: [&str; 12] = [
    "a", "b", "x=1", "x=2", "", "on", "0644", "a: b", "l1\nl2\n", " pad ", "é\t\"'", "#",
];

fn pick<T: Copy>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.usize(..items.len())]
}

fn random_value(rng: &mut Rng, depth: usize) -> Value {
    match rng.u8(..if depth == 0 { 5 } else { 12 }) {
        0 => pick(rng, &[None, Some(true), Some(false)]).into(),
        1 => rng.i8(-1..3).into(),
        2 => pick(rng, &[0.5, -1.25e30]).into(),
        3 | 4 => pick(rng, &TEXTS).into(),
        5 | 6 => (0..rng.u8(..5))
            .map(|_| random_value(rng, depth - 1))
            .collect(),
        7 | 8 => {
            let key = pick(rng, &KEYS[..3]);
            (0..rng.u8(..5))
                .map(|_| json!({key: rng.u8(..6), "a": random_value(rng, depth - 1)}))
                .collect()
        }
        _ => (0..rng.u8(..5))
            .map(|_| (pick(rng, &KEYS), random_value(rng, depth - 1)))
            .collect(),
    }
}

fn edit(rng: &mut Rng, value: &mut Value) {
    match (rng.u8(..10), value) {
        (0, value) => *value = random_value(rng, 2),
        (roll, Value::Array(items)) if !items.is_empty() => {
            let index = rng.usize(..items.len());
            match roll {
                1 => rng.shuffle(items),
                2 => drop(items.remove(index)),
                3 => items.insert(index, random_value(rng, 1)),
                4 => items.push(items[index].clone()),
                _ => items.iter_mut().for_each(|item| edit(rng, item)),
            }
        }
        (1, Value::Object(fields)) => drop(fields.remove(pick(rng, &KEYS))),
        (2, Value::Object(fields)) => {
            drop(fields.insert(pick(rng, &KEYS).into(), random_value(rng, 1)))
        }
        (_, Value::Object(fields)) => fields.values_mut().for_each(|field| edit(rng, field)),
        _ => {}
    }
}

fn random_pair(seed: u64) -> (Value, Value) {
    let mut rng = Rng::with_seed(seed);
    let old = json!({"a": random_value(&mut rng, 4), "b": random_value(&mut rng, 3)});
    let mut new = old.clone();
    new.as_object_mut()
        .unwrap()
        .values_mut()
        .for_each(|field| edit(&mut rng, field));
    (old, new)
}

/// Applies changes as the report's pointers promise: removals address the old object, and the
/// rest the new one. A reorder carries its whole list.
fn apply(old: &Value, changes: &[Change]) -> Value {
    let mut result = old.clone();
    remove_at(&mut result, "", changes);
    let mut replaced: Vec<String> = Vec::new();
    for change in changes {
        let Some(new) = change.new.clone() else {
            continue;
        };
        if replaced.iter().any(|list| change.pointer.starts_with(list)) {
            continue;
        }
        let (parent, last) = change.pointer.rsplit_once('/').unwrap();
        match (change.kind, result.pointer_mut(parent).unwrap()) {
            (ChangeKind::Added, Value::Array(items)) => items.insert(last.parse().unwrap(), new),
            (ChangeKind::Added, map) => map[last.replace("~1", "/").replace("~0", "~")] = new,
            _ => *result.pointer_mut(&change.pointer).unwrap() = new,
        }
        if change.kind == ChangeKind::Reordered {
            replaced.push(format!("{}/", change.pointer));
        }
    }
    result
}

fn remove_at(value: &mut Value, pointer: &str, changes: &[Change]) {
    let stays = |name: String, child: &mut Value| {
        let pointer = format!("{pointer}/{}", name.replace('~', "~0").replace('/', "~1"));
        remove_at(child, &pointer, changes);
        !changes
            .iter()
            .any(|change| change.kind == ChangeKind::Removed && change.pointer == pointer)
    };
    let mut indices = 0..;
    match value {
        Value::Object(fields) => fields.retain(|name, field| stays(name.clone(), field)),
        Value::Array(items) => {
            items.retain_mut(|item| stays(indices.next().unwrap().to_string(), item))
        }
        _ => {}
    }
}

#[test]
fn a_diff_applied_to_the_old_object_gives_the_new_one() {
    for seed in 0..SEEDS {
        let (old, new) = random_pair(seed);
        let changes = changes(&old, &new);
        assert_eq!(
            apply(&old, &changes),
            new,
            "seed {seed}: {old} {changes:#?}"
        );
        for change in &changes {
            assert_ne!(change.old, change.new, "seed {seed}");
        }
    }
}

#[test]
fn masking_neither_hides_nor_invents_a_difference() {
    for seed in 0..SEEDS {
        let (old, new) = random_pair(seed);
        let [masked_old, masked_new] = [&old, &new].map(|fields| {
            let nested = json!({"kind": "Secret", "data": fields["b"]});
            Resource::new(json!({"kind": "Widget", "spec": [{"kind": "Secret", "stringData": fields["a"]}, nested]}))
        });
        let comparison = compare(&[masked_old], &[masked_new], &Options::default());
        assert_eq!(comparison.resources.is_empty(), old == new, "seed {seed}");
        assert!(
            comparison
                .resources
                .iter()
                .all(|diff| !diff.changes.is_empty()),
            "seed {seed}"
        );
    }
}

#[test]
fn every_printed_path_works_as_an_ignore_rule() {
    for seed in 0..SEEDS / 4 {
        let (old, new) = random_pair(seed);
        let [old, new] =
            [old, new].map(|spec| Resource::new(json!({"kind": "Widget", "spec": spec})));
        let changes = changes(old.value(), new.value());
        let ignore = changes
            .iter()
            .map(|change| format!("Widget:{}", change.path).parse().unwrap())
            .collect();
        let comparison = compare(
            &[old],
            &[new],
            &Options {
                ignore,
                ..Options::default()
            },
        );
        assert_eq!(
            (comparison.resources.len(), comparison.hidden),
            (0, changes.len()),
            "seed {seed}"
        );
    }
}

/// Writes a value with its keys shuffled and a random choice of styles, indents and comments.
fn relayout(rng: &mut Rng, value: &Value, indent: usize) -> String {
    let pad = " ".repeat(indent);
    let deeper = indent + rng.usize(1..5);
    let noise = pick(rng, &["", "  ", " # note: x", "\n", "\n# note"]);
    match value {
        _ if rng.u8(..5) == 0 => format!(" {value}{noise}\n"),
        Value::Object(fields) if !fields.is_empty() => {
            let mut fields = Vec::from_iter(fields);
            rng.shuffle(&mut fields);
            let field = |(name, field): (&String, _)| {
                format!("{pad}{}:{}", quote(rng, name), relayout(rng, field, deeper))
            };
            format!(
                "{noise}\n{}",
                String::from_iter(fields.into_iter().map(field))
            )
        }
        Value::Array(items) if !items.is_empty() => {
            let item = |item| format!("{pad}-{}", relayout(rng, item, deeper));
            format!("{noise}\n{}", String::from_iter(items.iter().map(item)))
        }
        Value::String(text) if text.ends_with('\n') => {
            format!(
                " |\n{}",
                String::from_iter(text.lines().map(|line| format!("{pad}{line}\n")))
            )
        }
        Value::String(text) => format!(" {}{noise}\n", quote(rng, text)),
        Value::Bool(true) => format!(" {}\n", pick(rng, &["true", "yes", "On", "Y"])),
        Value::Null => format!(" {}\n", pick(rng, &["", "~", "NULL"])),
        Value::Number(number) if number.is_u64() => {
            format!(" {}{number}\n", pick(rng, &["0", "0x", "+", "&n "]))
        }
        _ => format!(" {value}{noise}\n"),
    }
}

fn quote(rng: &mut Rng, text: &str) -> String {
    match rng.u8(..3) {
        0 if ["a", "b", "name", "x=1", "b.c/d"].contains(&text) => text.to_owned(),
        1 => format!("'{}'", text.replace('\'', "''")),
        _ => Value::from(text).to_string(),
    }
}

#[test]
fn no_layout_only_rewrite_of_yaml_is_a_change() {
    for seed in 0..SEEDS {
        let mut rng = Rng::with_seed(seed);
        let object = Value::from(Map::from_iter([
            ("kind".into(), "A".into()),
            ("spec".into(), random_value(&mut rng, 4)),
        ]));
        let rewritten =
            relayout(&mut rng, &object, 0).replace('\n', pick(&mut rng, &["\n", "\r\n"]));
        for text in [yaml::to_string(&object), rewritten] {
            let comparison = compare(
                &[Resource::new(object.clone())],
                &tests::resources(&text),
                &Options::default(),
            );
            assert_eq!(comparison.resources, [], "seed {seed}:\n{text}");
        }
    }
}
