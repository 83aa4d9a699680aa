//! The words by which names tell one environment from another, such as `staging` and `prod`.

use std::collections::BTreeSet;

use crate::side::{Pair, Side};

/// No name or label is longer.
const LONGEST_NAME: usize = 253;

#[derive(Default)]
pub struct Words(Pair<BTreeSet<String>>);

impl Words {
    /// Takes what two names for the same thing do not share at their starts or their ends.
    pub fn learn(&mut self, names: Pair<&str>) {
        let (Pair { base, target }, _) = differing(names);
        self.0.base.extend(base.into_iter().map(str::to_owned));
        self.0.target.extend(target.into_iter().map(str::to_owned));
    }

    /// What is left without the words of either environment. Names that are alike share it.
    pub fn stem<'a>(&self, name: &'a str) -> Vec<&'a str> {
        let mut words = split(name);
        words.retain(|word| !self.0.iter().any(|own| own.contains(*word)));
        words
    }

    /// Whether leaving some of its own environment's words out of each makes them the same.
    pub fn are_alike(&self, names: Pair<&str>) -> bool {
        if names.base == names.target || names.iter().any(|it| it.len() > LONGEST_NAME) {
            return names.base == names.target;
        }
        let Pair { base, target } = names.map(split);
        if base == target {
            return false;
        }
        let is_own = |side: Side, word: &str| self.0[side].contains(word);
        // Whether the base's words so far can be made the same as the target's first `n`.
        let mut fits = vec![true];
        for word in &target {
            fits.push(fits[fits.len() - 1] && is_own(Side::Target, word));
        }
        for old in base {
            let mut next = vec![fits[0] && is_own(Side::Base, old)];
            for (n, new) in target.iter().enumerate() {
                next.push(
                    (fits[n] && old == *new)
                        || (fits[n + 1] && is_own(Side::Base, old))
                        || (next[n] && is_own(Side::Target, new)),
                );
            }
            fits = next;
        }
        fits[target.len()]
    }
}

/// The words between the start and the end that both have, and whether they have any in common.
pub fn differing(names: Pair<&str>) -> (Pair<Vec<&str>>, bool) {
    let Pair { base, target } = names.map(split);
    let pairs = std::iter::zip(&base, &target);
    let start = pairs.take_while(|(old, new)| old == new).count();
    let pairs = std::iter::zip(base[start..].iter().rev(), target[start..].iter().rev());
    let end = pairs.take_while(|(old, new)| old == new).count();
    let words = Pair { base, target }.map(|it| it[start..it.len() - end].to_vec());
    (words, start + end > 0)
}

fn split(name: &str) -> Vec<&str> {
    let words = name.split(|it: char| !it.is_alphanumeric());
    words.filter(|it| !it.is_empty()).collect()
}
