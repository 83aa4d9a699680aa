use std::collections::BTreeSet;

use super::*;
use crate::side::Pair;

fn edits(path: &str, old: &str, new: &str) -> FileEdits {
    let (base, target) = (Some(old.to_owned()), Some(new.to_owned()));
    FileEdits::new(path, Pair { base, target })
}

/// Each edit as `line key`, and the text without it.
fn undone(path: &str, old: &str, new: &str) -> Vec<(String, String)> {
    let file = edits(path, old, new);
    let each = (0..file.count()).map(|edit| {
        let place = file.place(edit);
        let name = format!("{} {}", place.line, place.key.unwrap_or_default());
        (name.trim().to_owned(), file.without(&[edit].into()))
    });
    each.collect()
}

#[track_caller]
fn check(old: &str, new: &str, expected: &[(&str, &str)]) {
    let found = undone("values.yaml", old, new);
    let found = Vec::from_iter(found.iter().map(|it| (&*it.0, &*it.1)));
    assert_eq!(found, expected);
}

#[test]
fn adjacent_keys_are_separate_edits() {
    check(
        "a: 1\nb: 1\n",
        "a: 2\nb: 2\n",
        &[("1 a", "a: 1\nb: 2\n"), ("2 b", "a: 2\nb: 1\n")],
    );
}

#[test]
fn a_key_that_only_holds_others_goes_with_the_last_of_them() {
    check("", "a:\n  # why\n  b: 1\n", &[("3 a.b", "")]);
    check(
        "a:\n  b: 1\n  c: 1\nd: 1\n",
        "d: 1\n",
        &[
            ("2 a.b", "a:\n  b: 1\nd: 1\n"),
            ("3 a.c", "a:\n  c: 1\nd: 1\n"),
        ],
    );
    check("a: {}\n", "a:\n  b: 1\n", &[("2 a.b", "a: {}\n")]);
}

#[test]
fn undoing_a_renamed_key_leaves_no_null() {
    check(
        "a:\n  b: 1\nz: 1\n",
        "a:\n  c: 1\nz: 1\n",
        &[("2 a.b", "a:\n  b: 1\n  c: 1\nz: 1\n"), ("2 a.c", "z: 1\n")],
    );
}

#[test]
fn a_list_item_is_one_edit_even_among_its_likes() {
    let item = |name: &str| format!("- name: {name}\n  value: x\n");
    let old = format!("env:\n{}{}", item("A"), item("C"));
    let new = format!("env:\n{}{}{}", item("A"), item("B"), item("C"));
    check(&old, &new, &[("4 env[name=B]", &old)]);
}

#[test]
fn a_manifest_is_one_edit() {
    let manifest = |name: &str| format!("---\nkind: A\nmetadata:\n  name: {name}\n");
    let [a, b, c] = ["a", "b", "c"].map(manifest);
    check(
        &a,
        &format!("{b}{c}{a}"),
        &[("2", &format!("{c}{a}")), ("6", &format!("{b}{a}"))],
    );
    let file = edits("all.yaml", &format!("{a}{c}"), &format!("{a}{b}{c}"));
    let [target, other] = file.documents(&[0].into());
    assert!(target.contains(&b) && !other.contains(&b) && !target.contains(&c));
}

#[test]
fn a_key_in_braces_is_named() {
    check(
        "a: {b: 1, c: 1}\n",
        "a: {b: 1, c: 2}\n",
        &[("1 a.c", "a: {b: 1, c: 1}\n")],
    );
}

#[test]
fn a_block_of_a_template_stays_whole() {
    let new = "a: 1\n{{- if .x }}\nb: 2\n{{- end }}\n";
    let found = undone("web/templates/a.yaml", "a: 1\n", new);
    assert_eq!(found, [("2".to_owned(), "a: 1\n".to_owned())]);
}

#[test]
fn undoing_nothing_gives_the_target_and_undoing_all_gives_the_base() {
    const LINES: [&str; 16] = [
        "a:",
        "a: {}",
        "b: 1",
        "  b:",
        "  c: 1",
        "  c: 2",
        "    d: 1",
        "- x",
        "  - name: y",
        "# note",
        "",
        "---",
        "kind: A",
        "e: |",
        "  text",
        "{{- if .x }}",
    ];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..3000 {
        let mut text = || {
            String::from_iter(
                (0..random.usize(..9)).map(|_| format!("{}\n", LINES[random.usize(..LINES.len())])),
            )
        };
        let (old, new) = (text(), text());
        for path in ["a.yaml", "templates/a.yaml", "a.txt"] {
            let file = edits(path, &old, &new);
            assert_eq!(file.without(&BTreeSet::new()), new, "from {old:?}");
            let all = file.without(&(0..file.count()).collect());
            assert_eq!(
                all.trim_end_matches('\n'),
                old.trim_end_matches('\n'),
                "from {new:?}"
            );
            for edit in 0..file.count() {
                assert!(file.place(edit).line <= old.lines().count().max(new.lines().count()));
                file.documents(&[edit].into());
            }
        }
    }
}

/// The causes of each field among four edits.
fn search(
    budget: usize,
    experiment: impl Fn(&dyn Fn(usize) -> bool) -> Option<Vec<bool>> + Sync,
) -> Vec<Vec<usize>> {
    let suspects = Vec::from_iter((0..4).map(|edit| Suspect::of([(0, edit)])));
    let search = Search {
        suspects: &suspects,
        fields: 2,
        experiment: &|undone| {
            let moved = experiment(&|edit| undone.contains(&(0, edit)))?;
            Some(Moved::of((0..2).filter(|it| moved[*it])))
        },
        budget,
        threads: 1,
    };
    search.run().into_iter().map(Vec::from_iter).collect()
}

#[test]
fn edits_that_each_suffice_are_causes_together() {
    let experiment =
        |undone: &dyn Fn(usize) -> bool| Some(vec![undone(0) && undone(2), undone(1) || undone(3)]);
    assert_eq!(search(20, experiment), [vec![0, 2], vec![1, 3]]);
    assert_eq!(search(4, experiment), [vec![], vec![1, 3]]);
}

#[test]
fn an_edit_that_another_needs_is_undone_with_it() {
    let experiment = |undone: &dyn Fn(usize) -> bool| {
        (!undone(0) || undone(2)).then(|| vec![undone(2), undone(1)])
    };
    assert_eq!(search(20, experiment), [vec![0, 2], vec![1]]);
}
