//! Compares the resources of two apps that deploy the same thing to different environments.

mod expected;
#[cfg(test)]
mod tests;
mod words;

use std::collections::{BTreeMap, HashMap, HashSet};

use super::compare::{Comparison, Options, Renders, compare_objects, compare_renders};
use super::pairing::{self, Sample, identity, is_hash};
use crate::manifest::Resource;
use crate::report::ResourceDiff;
use crate::side::{Pair, Side};
use expected::{Expected, names_environment};
use words::Words;

type Matched<'a> = Pair<Option<Sample<'a>>>;
type Test<'a> = &'a dyn Fn(&Resource, &Resource) -> bool;

/// `names` are what the two apps call the same things: themselves, their namespaces, their folders.
/// The differences that only follow from those are hidden and counted.
pub fn compare_environments(
    sides: Pair<Renders<'_>>,
    names: &[Pair<&str>],
    options: &Options,
) -> Comparison {
    options.masker().learn(sides.iter().flat_map(|it| it.first));
    let mut words = Words::default();
    names.iter().for_each(|it| words.learn(*it));
    learn_from_resources(&mut words, sides.map(|it| it.first));
    let pairs = pair(&words, sides.map(|it| pairing::samples(it.first, it.again)));

    let both = pairs
        .iter()
        .filter_map(|it| Some((it.base?.first, it.target?.first)));
    let both = Vec::from_iter(both);
    let services = both.iter().filter(|(old, _)| old.is("", "Service"));
    let expected = Expected {
        words: &words,
        names: HashSet::from_iter(both.iter().map(|(old, new)| (old.name(), new.name()))),
        services: HashMap::from_iter(services.map(|(old, new)| (old.name(), new.name()))),
        namespaces: HashMap::from_iter(
            both.iter()
                .map(|(old, new)| (old.namespace(), new.namespace())),
        ),
    };
    let mut comparison = Comparison::default();
    for pair in &pairs {
        comparison.extend(match (pair.base, pair.target) {
            (Some(old), Some(new)) if !options.show_hidden => compare(old, new, &expected, options),
            (old, new) => compare_objects(old.map(|it| it.first), new.map(|it| it.first), options),
        });
    }
    comparison.resources.sort_by_cached_key(ResourceDiff::id);
    comparison
}

fn compare(
    old: Sample<'_>,
    new: Sample<'_>,
    expected: &Expected<'_>,
    options: &Options,
) -> Comparison {
    let aligned = |resource: &Resource| {
        let mut resource = resource.clone();
        let count = expected.align(resource.value_mut(), new.first.value());
        (resource, count)
    };
    let ((first, hidden), again) = (aligned(old.first), old.again.map(|it| aligned(it).0));
    let renders = |first, again| Renders {
        first: std::slice::from_ref(first),
        again,
    };
    let new_again = new.again.cloned();
    let mut comparison = compare_renders(
        renders(&first, again.as_slice()),
        renders(new.first, new_again.as_slice()),
        options,
    );
    comparison.hidden += hidden;
    comparison
}

/// Labels may spell the environment otherwise than the apps do, and so may a prefix of all names.
fn learn_from_resources(words: &mut Words, sides: Pair<&[Resource]>) {
    let label = |side: Side| {
        let mut labels = sides[side].iter().filter_map(Resource::labels).flatten();
        let found = labels.find(|(key, _)| names_environment(key));
        found
            .and_then(|(_, value)| value.as_str())
            .unwrap_or_default()
    };
    words.learn(Pair::from_fn(label));

    let mut by_kind = BTreeMap::<_, Pair<Vec<&str>>>::new();
    for it in sides.base {
        by_kind
            .entry((it.group(), it.kind()))
            .or_default()
            .base
            .push(unhashed_name(it));
    }
    for it in sides.target {
        by_kind
            .entry((it.group(), it.kind()))
            .or_default()
            .target
            .push(unhashed_name(it));
    }
    // What the only resources of two kinds agree on is no chance.
    let mut seen = HashSet::new();
    for names in by_kind.values() {
        if let ([base], [target]) = (&names.base[..], &names.target[..]) {
            let names = Pair { base, target }.map(|it| *it);
            let (own, has_common_part) = words::differing(names);
            if has_common_part && !seen.insert((own.base, own.target)) {
                words.learn(names);
            }
        }
    }
}

fn pair<'a>(words: &Words, sides: Pair<Vec<Sample<'a>>>) -> Vec<Matched<'a>> {
    let mut groups = BTreeMap::<_, Pair<Vec<Sample<'a>>>>::new();
    let key = |sample: &Sample<'a>| {
        let it = sample.first;
        (it.group(), it.kind(), words.stem(unhashed_name(it)))
    };
    for sample in sides.base {
        groups.entry(key(&sample)).or_default().base.push(sample);
    }
    for sample in sides.target {
        groups.entry(key(&sample)).or_default().target.push(sample);
    }
    let are_alike = |of: fn(&Resource) -> &str, base: &Resource, target: &Resource| {
        words.are_alike(Pair { base, target }.map(of))
    };
    // The closest first, since `web` is also alike to `web-prod`.
    let tests: [Test<'_>; 3] = [
        &|old, new| identity(old) == identity(new),
        &|old, new| {
            unhashed_name(old) == unhashed_name(new) && are_alike(Resource::namespace, old, new)
        },
        &|old, new| are_alike(unhashed_name, old, new) && are_alike(Resource::namespace, old, new),
    ];
    let mut pairs = Vec::new();
    for Pair {
        mut base,
        mut target,
    } in groups.into_values()
    {
        for is_match in tests {
            base.retain(|old| {
                let found = target.iter().position(|new| is_match(old.first, new.first));
                let matched = |index| Pair {
                    base: Some(*old),
                    target: Some(target.remove(index)),
                };
                found.map(matched).map(|it| pairs.push(it)).is_none()
            });
        }
        pairs.extend(base.into_iter().map(|it| Pair {
            base: Some(it),
            target: None,
        }));
        pairs.extend(target.into_iter().map(|it| Pair {
            base: None,
            target: Some(it),
        }));
    }
    pairs
}

/// Without the hash of its content, which Kustomize adds to a generated ConfigMap's or Secret's.
fn unhashed_name(resource: &Resource) -> &str {
    let generated = resource.value()["metadata"]["generateName"].as_str();
    let name = generated
        .filter(|_| resource.name().is_empty())
        .unwrap_or(resource.name());
    let may_be_hashed = resource.is("", "ConfigMap") || resource.is("", "Secret");
    let hashed = name
        .rsplit_once('-')
        .filter(|(_, it)| may_be_hashed && is_hash(it));
    hashed.map_or(name, |(stem, _)| stem)
}
