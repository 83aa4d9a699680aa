//! Expected values are kubectl's; `tests/cli/findings/yaml.rs` asks it again on every run.

use serde_json::{Value, json};

use super::*;

fn read(text: &str) -> Value {
    parse_first(text).unwrap_or_else(|error| panic!("{text:?}: {error}"))
}

fn failure(text: &str) -> String {
    parse_documents(text).unwrap_err().message
}

#[test]
fn plain_scalars_follow_yaml_1_1() {
    assert_eq!(
        read("[on, Yes, y, N, OFF, oN, 'on', ~, Null, =, '1', 12:30, 2001-01-01, <<]"),
        json!([
            true,
            true,
            true,
            false,
            false,
            "oN",
            "on",
            null,
            null,
            "=",
            "1",
            "12:30",
            "2001-01-01",
            "<<"
        ])
    );
    assert_eq!(
        read("[0644, 0o17, 089, 0x1F, -0b11, 1_000, 1e3, 1.0, 1., -0.0, +1, .5, .5_5]"),
        json!([420, 15, 89, 31, -3, 1000, 1000, 1, 1, 0, 1, 0.5, 0.55])
    );
    assert_eq!(
        read("[9223372036854775807, 9223372036854775808, 1e400, _1, ._5, -inf, 0x, 1.2.3]"),
        json!([
            i64::MAX,
            9.223372036854776e18,
            "1e400",
            "_1",
            "._5",
            "-inf",
            "0x",
            "1.2.3"
        ])
    );
}

#[test]
fn keys_are_typed_and_then_turned_into_strings() {
    assert_eq!(
        read("{on: a, n: b, 0644: c, 1e3: d, 1e7: e, 0.1234567891: f, 0.00001: g, .inf: h}"),
        json!({"true": "a", "false": "b", "420": "c", "1000": "d", "1e+07": "e",
               "0.12345679": "f", "1e-05": "g", ".inf": "h"})
    );
    assert_eq!(failure("a: 1\n~: 2"), "line 2, column 1: a key is null");
}

#[test]
fn tags_force_a_type_and_unknown_ones_leave_a_string() {
    assert_eq!(
        read("a: !!str 1\nb: !!int '2'\nc: !!binary aGk=\nd: !custom 3\ne: !=\nf: ! 4\n"),
        json!({"a": "1", "b": 2, "c": "hi", "d": "3", "e": "", "f": "4"})
    );
}

#[test]
fn the_last_duplicate_wins_and_merges_replace_earlier_keys() {
    assert_eq!(read("a: 1\na: 2"), json!({"a": 2}));
    assert_eq!(
        read("a: 0\n<<: [{a: 1, b: 1, c: 1}, {b: 2, d: 2}]\nc: 3\n'<<': 4"),
        json!({"a": 1, "b": 1, "c": 3, "d": 2, "<<": 4})
    );
    assert_eq!(
        read("base: &b {k: 1}\nuse:\n  <<: *b"),
        json!({"base": {"k": 1}, "use": {"k": 1}})
    );
}

#[test]
fn accepts_what_only_kubernetes_accepts() {
    assert_eq!(
        read("a: \"b\"#c\nd: [cat, -]#e\nf: \"it\\'s \\\\\"\ng: |#h\n  i\nj:\tk\nl: 'm'#n\n"),
        json!({"a": "b", "d": ["cat", "-"], "f": "it's \\", "g": "i\n", "j": "k", "l": "m"})
    );
}

#[test]
fn tabs_may_indent_only_within_brackets() {
    let json = "{\n\t\"a\": [\n\t\t1,\n\t\t\"x\"\n\t]\n}";
    assert_eq!(read(json), json!({"a": [1, "x"]}));
    assert_eq!(
        read(&format!("b:\n  c: {json}")),
        json!({"b": {"c": {"a": [1, "x"]}}})
    );
    assert!(failure("a:\n\tb: c").starts_with("line 2"));
}

#[test]
fn damaged_text_is_refused_or_survives_a_round_trip() {
    let sound = "a: &x {b: [1, '2', \"é\\'\"]}\nc:\n  <<: *x\n  d: |\n    e\n---\n- !!str f #g\n";
    let damage = Vec::from_iter(" \t\r\n#:-,\"'[]{}|>?!&*%\\.0é\u{feff}".chars());
    for seed in 0..3_000 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut text = Vec::from_iter(sound.chars());
        for _ in 0..rng.u8(1..4) {
            let at = rng.usize(..text.len());
            text.splice(at..at + rng.usize(..2), [damage[rng.usize(..damage.len())]]);
        }
        for value in parse_documents(&String::from_iter(text)).unwrap_or_default() {
            assert_eq!(read(&to_string(&value)), value, "seed {seed}");
        }
    }
}

#[test]
fn streams_split_at_separator_lines() {
    let text = "# banner\n--- # one\na: |\n  ---\n...\nlost: 1\n---\nnull\n---\r\nb: |\r\n  x";
    assert_eq!(
        parse_documents(text).unwrap(),
        [json!({"a": "---\n"}), json!({"b": "x\n"})]
    );
    assert_eq!(
        failure("a: 1\n--- b\n"),
        "line 2: invalid YAML document separator"
    );
    assert!(failure("a: &x 1\n---\nb: *x\n").starts_with("line 3, column 4: "));
    assert!(parse_documents("%YAML 1.1\n---\na: 1\n").is_err());
}

#[test]
fn the_first_document_is_read_without_splitting() {
    assert_eq!(read("--- {a: 1}\n---\n]"), json!({"a": 1}));
    assert_eq!(read("a: |\n  x"), json!({"a": "x"}));
    assert_eq!(read("# nothing\n"), Value::Null);
}

#[test]
fn json_streams_are_read_and_may_turn_out_to_be_yaml() {
    let both = [json!({"a": 1}), json!({"b": "/"})];
    assert_eq!(
        parse_documents("{\"a\": 1.0}\n\t{\"b\": \"\\/\"}").unwrap(),
        both
    );
    assert_eq!(parse_documents("{\"a\": 1}\n---\nb: /").unwrap(), both);
    assert_eq!(parse_documents("{a: 1}\n---\n{b: /}").unwrap(), both);
    assert_eq!(failure("{}\n{}\n{a}"), "line 3, column 2: invalid JSON");
}

#[test]
fn errors_never_quote_the_text() {
    for text in [
        "a: @CANARY",
        "a: !!int CANARY",
        "a: *CANARY",
        "--- CANARY",
        "a: \"CANARY\\q\"",
        "a: CANARY\u{1}",
    ] {
        let message = failure(text);
        assert!(message.starts_with("line 1"), "{message}");
        assert!(
            !message.contains("CANARY") && !message.contains('@'),
            "{message}"
        );
    }
}

#[test]
fn nesting_is_limited() {
    let nested = |depth: usize| format!("{}{}", "[".repeat(depth), "]".repeat(depth));
    let deepest = read(&nested(500));
    assert_eq!(read(&to_string(&deepest)), deepest);

    let through_alias = format!(
        "- &a {}\n- {}",
        nested(300),
        nested(300).replace("[]", "[*a]")
    );
    let json = "{\"a\":".repeat(100_000);
    for text in [nested(501), "- ".repeat(100_000), through_alias, json] {
        assert!(failure(&text).ends_with("nested more than 500 levels deep"));
    }
}

#[test]
fn runaway_aliases_are_refused() {
    let mut text = String::from("a0: &a0 [x, x]\n");
    for level in 1..40 {
        let below = level - 1;
        text += &format!("a{level}: &a{level} [*a{below}, *a{below}]\n");
    }
    assert!(failure(&text).ends_with("aliases expand to more than 64 MB"));
    assert!(failure("a: &a [*a]").ends_with("an anchor contains an alias to itself"));
}

#[test]
fn written_strings_read_back_unchanged() {
    let long = "word ".repeat(40) + "end";
    let strings = [
        "",
        " ",
        "on",
        "y",
        "~",
        "0644",
        "089",
        "1_000",
        "1e3",
        "0X1f",
        "+_1",
        "-0b1",
        ".5_5",
        ".inf",
        "=",
        "<<",
        "- a",
        "a: b",
        "a #b",
        "---",
        "...",
        "a\n---\nb",
        "a\n",
        "a\n\n",
        "\n",
        "\na",
        " a\nb",
        "a \nb",
        "a\r\nb",
        "---a",
        "\ta\nb",
        "a\n\tb",
        "\u{1}\u{7f}\u{85}\u{2028}\u{feff}",
        "名\n😀",
        &long,
    ];
    for text in strings {
        for value in [json!(text), json!({text: [text, {"k": text}]})] {
            let written = to_string(&value);
            assert_eq!(
                parse_documents(&written).ok(),
                Some(vec![value]),
                "{written}"
            );
        }
    }
}

#[test]
fn writes_in_kubectls_layout() {
    let long = "word ".repeat(40) + "end";
    let value = json!({"a": [{"b": 1, "c": []}], "d": "x\ny\n", "e": long, "f": {}, "g": null});
    assert_eq!(
        to_string(&value),
        format!("a:\n- b: 1\n  c: []\nd: |\n  x\n  y\ne: {long}\nf: {{}}\ng: null\n")
    );
}

#[test]
fn a_first_key_without_a_space_does_not_turn_the_document_into_a_string() {
    assert_eq!(
        failure("apiVersion:v1\nkind: A\n"),
        "line 2, column 5: mapping values are not allowed in this context"
    );
}

#[test]
fn what_a_paste_left_behind_is_named() {
    for (text, cause) in [
        ("```yaml\na: 1\n```\n", "Markdown fence on line 1"),
        ("a:\u{a0}1\nb: 2\n", "non-breaking space on line 1"),
        ("a: 1\n---\na: 1\nb:\u{a0}2\nc: 3\n", "space on line 4"),
    ] {
        let hint = parse_documents(text).unwrap_err().hint.unwrap();
        assert!(hint.contains(cause), "{hint}");
    }
}
