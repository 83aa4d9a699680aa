//! What to call the resources that share a change.

use std::iter::zip;

use super::groups::group_by;
use super::ids::qualified;
use super::item::Item;
use super::spelling;

/// Up to this many resources of several apps are listed under their real names.
const FEW_NAMES: usize = 3;

/// A resource with the spelling of its name that most apps share.
type Member<'m> = (&'m Item<'m>, &'m String);

/// Only the first name of each kind says the kind.
pub fn names(members: &[Member]) -> Vec<String> {
    let mut names = Vec::new();
    for of_kind in group_by(members.iter().copied(), |(item, _)| &item.kind) {
        let literal = group_by(&of_kind, |(item, _)| (item.namespace, &item.name));
        let apps = group_by(&of_kind, |(item, _)| item.app).len();
        let mut labels = if apps > 1 && literal.len() > FEW_NAMES {
            in_general(&of_kind, apps)
        } else {
            let items = literal.iter().map(|namesakes| namesakes[0].0);
            items
                .map(|item| qualified(item.namespace, &item.name))
                .collect()
        };
        labels[0] = format!("{} {}", of_kind[0].0.kind, labels[0]);
        names.extend(labels);
    }
    names
}

fn in_general(members: &[Member], apps: usize) -> Vec<String> {
    let mut names = Vec::new();
    for namesakes in group_by(members, |(_, shared)| *shared) {
        let literals: Vec<&String> = namesakes.iter().map(|(item, _)| &item.name).collect();
        names.push(spelling::plainest(namesakes[0].1, &literals).clone());
    }
    // Charts cut long names short, so one resource is called a little differently in each app.
    if let Some(pattern) = pattern(&names).filter(|_| members.len() == apps) {
        names = vec![pattern];
    }
    let namespace = members[0].0.namespace;
    if members.iter().all(|(item, _)| item.namespace == namespace) {
        names = names
            .iter()
            .map(|name| qualified(namespace, name))
            .collect();
    }
    names
}

/// `a*z`, where several names have most of their length in common.
fn pattern(names: &[String]) -> Option<String> {
    let names: Vec<Vec<char>> = names.iter().map(|name| name.chars().collect()).collect();
    let (first, others) = names.split_first()?;
    let (mut start, mut end) = (first.len(), first.len());
    for other in others {
        start = start.min(zip(first, other).take_while(|(a, b)| a == b).count());
        end = end.min(
            zip(first.iter().rev(), other.iter().rev())
                .take_while(|(a, b)| a == b)
                .count(),
        );
    }
    let end = end.min(names.iter().map(Vec::len).min()? - start);
    let longest = names.iter().map(Vec::len).max()?;
    let (head, tail) = (&first[..start], &first[first.len() - end..]);
    (!others.is_empty() && 3 * (start + end) >= 2 * longest)
        .then(|| format!("{}*{}", String::from_iter(head), String::from_iter(tail)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_names_that_are_much_alike_have_a_pattern() {
        let of = |names: [&str; 2]| pattern(&names.map(str::to_owned));
        assert_eq!(
            of(["kube-prometheus-etcd", "kube-promet-etcd"]).unwrap(),
            "kube-promet*-etcd"
        );
        assert_eq!(of(["aaaa", "aaaaa"]).unwrap(), "aaaa*");
        assert_eq!(of(["web-front", "web-back"]), None);
    }
}
