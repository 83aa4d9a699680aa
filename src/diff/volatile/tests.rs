use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use fastrand::Rng;
use serde_json::json;

use super::text::templates;
use crate::diff::tests::resources;
use crate::diff::{Comparison, Options, Renders, compare_renders};
use crate::report::FindingCode;

const SEEDS: u64 = 100;

/// Fills in `$name` as the Helm function of that kind would.
fn render(template: &str, rng: &mut Rng) -> String {
    let mut text = template.to_owned();
    for name in [
        "$alnum", "$short", "$hex", "$ascii", "$bytes", "$uuid", "$int", "$time", "$pem",
    ] {
        while text.contains(name) {
            text = text.replacen(name, &random(name, rng), 1);
        }
    }
    text
}

fn random(name: &str, rng: &mut Rng) -> String {
    let mut chars =
        |count, draw: fn(&mut Rng) -> char| String::from_iter((0..count).map(|_| draw(rng)));
    let hex = |rng: &mut Rng| rng.digit(16);
    match name {
        "$alnum" => chars(16, Rng::alphanumeric),
        "$short" => chars(5, Rng::lowercase),
        "$hex" => chars(64, hex),
        "$ascii" => chars(20, |rng| rng.char('%'..='~')),
        "$uuid" => format!(
            "{}-{}-4{}-a{}-{}",
            chars(8, hex),
            chars(4, hex),
            chars(3, hex),
            chars(3, hex),
            chars(12, hex)
        ),
        "$bytes" => STANDARD.encode(rng.u128(..).to_be_bytes()),
        "$int" => rng.u32(..2_000_000).to_string(),
        "$time" => format!(
            "2026-01-{}T10:{}:{}.{}Z",
            rng.u8(10..12),
            rng.u8(10..60),
            rng.u8(10..60),
            rng.u16(..)
        ),
        _ => {
            let body = chars(64, Rng::alphanumeric);
            format!(
                "-----BEGIN CERTIFICATE-----\nMIIDFjCC{body}\n{}\n-----END CERTIFICATE-----\n",
                &body[..rng.usize(1..60)]
            )
        }
    }
}

/// For how many seeds the two templates come out as different.
fn differences(old: &str, new: &str, encode: fn(String) -> String) -> usize {
    let differs = |seed: &u64| {
        let mut rng = Rng::with_seed(*seed);
        let [a, b, c, d] = [old, old, new, new].map(|template| encode(render(template, &mut rng)));
        templates([&a, &b], [&c, &d]).is_none_or(|[old, new]| old != new)
    };
    (0..SEEDS).filter(differs).count()
}

const ENCODINGS: [fn(String) -> String; 2] = [|text| text, |text| STANDARD.encode(text)];

#[test]
fn randomness_alone_is_no_difference() {
    for template in [
        "$alnum",
        "$hex",
        "$ascii",
        "$bytes",
        "$uuid",
        "$int",
        "$time",
        "$pem",
        "web-test-$short",
        "token$alnum",
        "postgres://app:$alnum@db:5432/app?id=$int",
        "key: $bytes\nport: $int\nca: |\n$pem\nat: $time\n",
    ] {
        for encode in ENCODINGS {
            assert_eq!(differences(template, template, encode), 0, "{template}");
        }
    }
}

#[test]
fn an_edit_beside_randomness_is_always_a_difference() {
    for (old, new) in [
        ("app:$alnum@db1", "app:$alnum@db2"),
        ("v1-$short", "v2-$short"),
        ("v1$alnum", "v2$alnum"),
        ("small$hex", "large$hex"),
        ("$alnum;n=1;$alnum", "$alnum;n=2;$alnum"),
        ("$bytes size=1 $bytes", "$bytes size=2 $bytes"),
        ("$int a $int", "$int b $int"),
        ("$pem\nverify: true", "$pem\nverify: false"),
        ("at $time, 1", "at $time, 2"),
        ("$alnum", "$alnum$alnum"),
        ("$alnum-0123456789abcdef", "0123456789abcdef-$alnum"),
    ] {
        for encode in ENCODINGS {
            assert_eq!(
                differences(old, new, encode),
                SEEDS as usize,
                "{old} -> {new}"
            );
        }
    }
}

fn compared(old: &str, new: &str, options: &Options) -> Comparison {
    let mut rng = Rng::with_seed(1);
    let [a, b, c, d] = [old, old, new, new].map(|template| resources(&render(template, &mut rng)));
    compare_renders(
        Renders {
            first: &a,
            again: &b,
        },
        Renders {
            first: &c,
            again: &d,
        },
        options,
    )
}

#[test]
fn a_volatile_value_is_counted_and_named() {
    let secret = "{kind: Secret, metadata: {name: a}, stringData: {token: $alnum, user: a}}";
    let comparison = compared(secret, secret, &Options::default());
    assert_eq!((comparison.resources.len(), comparison.hidden), (0, 1));
    assert_eq!(comparison.findings[0].code, FindingCode::Volatile);
    assert!(
        comparison.findings[0]
            .message
            .starts_with("data.token varies")
    );

    let shown = compared(
        secret,
        secret,
        &Options {
            show_hidden: true,
            ..Options::default()
        },
    );
    assert_eq!(
        (shown.resources.len(), shown.hidden, shown.findings.len()),
        (1, 0, 1)
    );
}

#[test]
fn the_rest_of_a_string_is_still_shown() {
    let map = |host| format!("{{kind: ConfigMap, url: 'app:$alnum@{host}'}}");
    let change = &compared(&map("a"), &map("b"), &Options::default()).resources[0].changes[0];
    assert_eq!(
        (&change.old, &change.new),
        (
            &Some(json!("app:<volatile>@a")),
            &Some(json!("app:<volatile>@b"))
        )
    );
}

#[test]
fn what_varies_on_one_side_only_is_a_change() {
    let [fixed, random] = ["{kind: A, key: fixed}", "{kind: A, key: $alnum}"];
    for (old, new) in [(fixed, random), (random, fixed)] {
        let comparison = compared(old, new, &Options::default());
        assert_eq!((comparison.resources.len(), comparison.hidden), (1, 0));
    }
}

#[test]
fn random_names_are_paired_in_resources_and_lists() {
    let pods = |volumes| {
        format!(
            "kind: Pod\nmetadata: {{name: a-$short}}\n---\n\
             kind: Pod\nmetadata: {{name: b-$short}}\nvolumes: [{volumes}{{name: tmp-$short, size: $int}}]"
        )
    };
    let comparison = compared(&pods(""), &pods("{name: new}, "), &Options::default());
    let [diff] = &comparison.resources[..] else {
        panic!("{comparison:?}");
    };
    assert!(diff.name.starts_with("b-") && diff.renamed_from.is_none());
    assert_eq!(
        Vec::from_iter(diff.changes.iter().map(|change| &change.path)),
        ["volumes[name=new]"]
    );
}

#[test]
fn a_list_in_random_order_is_compared_as_a_set() {
    let lists = [[1, 2, 3], [2, 1, 3], [3, 2, 1], [1, 3, 2]].map(|items| json!(items));
    let settled = super::set_aside([&lists[0], &lists[1]], [&lists[2], &lists[3]], false);
    assert_eq!(settled.old, settled.new);
}
