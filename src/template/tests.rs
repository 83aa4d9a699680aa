use std::sync::LazyLock;

use serde_json::json;

use super::*;

const LANGUAGE: &str = include_str!("testdata/language.txt");
const SPRIG: &str = include_str!("testdata/sprig.txt");
const GENERATED: &str = include_str!("testdata/generated.txt");

static FUNCTIONS: LazyLock<Functions> = LazyLock::new(Functions::standard);

/// The data that the answers were recorded with.
fn data() -> Value {
    let json = serde_json::from_str(include_str!("testdata/data.json")).unwrap();
    let data = Value::from_json(&json);
    let map = data.as_map().unwrap();
    map.insert(
        "labels",
        Value::string_map([("env", "prod"), ("tier", "web")]),
    );
    map.insert("segments", Value::string_list(["apps", "web", "prod"]));
    data
}

fn render_with(source: &str, missing_key: MissingKey) -> Result<String> {
    Template::parse(source, &FUNCTIONS)?.execute(&data(), missing_key)
}

fn render(source: &str) -> Result<String> {
    render_with(source, MissingKey::default())
}

/// Each template in a table, and its output unless it fails.
fn cases(table: &str) -> Vec<(&str, Option<String>)> {
    let lines: Vec<&str> = table.lines().collect();
    let case = |index: usize| {
        let answer = lines[index].strip_prefix("  => ")?;
        let output = (answer != "error").then(|| serde_json::from_str(answer).unwrap());
        Some((lines[index - 1], output))
    };
    (1..lines.len()).filter_map(case).collect()
}

fn assert_agrees(table: &str, missing_key: MissingKey) {
    let cases = cases(table);
    assert!(cases.len() > 50);
    for (source, expected) in cases {
        let actual = render_with(source, missing_key);
        assert_eq!(
            actual.as_ref().ok(),
            expected.as_ref(),
            "{source}: {actual:?}"
        );
    }
}

#[test]
fn the_language_agrees_with_go() {
    assert_agrees(LANGUAGE, MissingKey::default());
}

#[test]
fn the_functions_agree_with_sprig() {
    assert_agrees(SPRIG, MissingKey::default());
}

#[test]
fn generated_templates_agree_with_helm() {
    assert_agrees(GENERATED, MissingKey::Zero);
}

#[test]
fn every_function_has_a_recorded_answer() {
    let called: Vec<&str> = [LANGUAGE, SPRIG]
        .into_iter()
        .flat_map(cases)
        .filter_map(|(source, _)| Template::parse(source, &FUNCTIONS).ok())
        .flat_map(|template| template.tree.functions)
        .map(|function| function.name)
        .collect();
    let untested: Vec<&str> = FUNCTIONS
        .names()
        .filter(|name| !called.contains(name))
        .collect();
    assert_eq!(untested, [""; 0]);
    // Sprig's 211, less the three below, and Go's 19, less `slice`.
    assert_eq!(FUNCTIONS.names().count(), 208 + 18);
}

#[test]
fn nothing_reads_the_environment_or_the_network() {
    for name in ["env", "expandenv", "getHostByName"] {
        let error = render(&format!("{{{{ {name} \"localhost\" }}}}")).unwrap_err();
        assert!(error.message.ends_with("not defined"), "{error}");
    }
}

#[test]
fn missingkey_decides_what_an_absent_key_gives() {
    const NO_VALUE: Option<&str> = Some("<no value>");
    let options = ["missingkey=default", "missingkey=zero", "missingkey=error"];
    for (source, expected) in [
        ("{{ .absent }}", [NO_VALUE, NO_VALUE, None]),
        ("{{ .absent.deeper }}", [NO_VALUE, None, None]),
        ("{{ (.null).key }}", [NO_VALUE, NO_VALUE, None]),
        ("{{ .labels.absent }}", [NO_VALUE, Some(""), None]),
        ("{{ .absent | default 1 }}", [Some("1"), Some("1"), None]),
        ("{{ .null }}", [NO_VALUE; 3]),
        ("{{ index . `absent` }}", [NO_VALUE; 3]),
        ("{{ dig `absent` 1 . }}", [Some("1"); 3]),
    ] {
        for (option, expected) in options.into_iter().zip(expected) {
            let actual = render_with(source, MissingKey::from_option(option).unwrap());
            assert_eq!(actual.ok().as_deref(), expected, "{source} with {option}");
        }
    }
    assert!(MissingKey::from_option("missingkey=panic").is_err());
}

#[test]
fn errors_give_a_position() {
    for (source, expected) in [
        (
            "a\né {{ nope }}",
            "line 2, column 6, at <nope>: function \"nope\" not defined",
        ),
        (
            "{{ .my-key }}",
            "line 1, column 4, at <.my>: bad character U+002D '-'",
        ),
        ("{{ if 1 }}\n", "line 2, column 1: unexpected EOF"),
        (
            "\n\n{{ .null.key }}",
            "line 3, column 4, at <.null.key>: nil pointer evaluating interface {}.key",
        ),
        (
            "{{ upper .count }}",
            "line 1, column 10, at <.count>: wrong type for value; expected string; got float64",
        ),
        (
            "{{ fail `no` }}",
            "line 1, column 4, at <fail>: error calling fail: no",
        ),
    ] {
        assert_eq!(
            render(source).unwrap_err().message,
            format!("template {expected}")
        );
    }
}

#[test]
fn line_breaks_may_be_inside_actions_and_are_trimmed() {
    assert_eq!(
        render("a\r\n{{- print\r\n 1 `\r\n` -}}\r\n b").unwrap(),
        "a1\nb"
    );
}

#[test]
fn callers_can_add_functions() {
    let twice = Function::new("twice", &[Param::Str], |args| {
        Ok(args.str(0).repeat(2).into())
    });
    let functions = Functions::standard().with(twice);
    let template = Template::parse("{{ . | twice }}", &functions).unwrap();
    assert_eq!(
        template.execute(&"ab".into(), MissingKey::Error).unwrap(),
        "abab"
    );
    assert!(template.execute(&Value::Int(1), MissingKey::Error).is_err());
}

#[test]
fn a_template_changes_its_data_but_not_a_deep_copy() {
    let template = Template::parse("{{ set .nested `z` 1 }}", &FUNCTIONS).unwrap();
    let original = data();
    let copy = original.deep_copy();
    std::thread::scope(|scope| {
        scope.spawn(|| template.execute(&original, MissingKey::Error).unwrap());
    });
    assert_eq!(original.to_json().unwrap()["nested"]["z"], json!(1));
    assert_eq!(copy.to_json().unwrap()["nested"]["z"], json!(26));
}

#[test]
fn functions_that_vary_are_named() {
    let varying = |source| {
        Template::parse(source, &FUNCTIONS)
            .unwrap()
            .varying_function()
    };
    assert_eq!(varying("{{ randAlpha 5 | lower }}"), Some("randAlpha"));
    assert_eq!(varying("{{ .name | sha256sum }}"), None);
}

#[test]
fn the_clock_stands_still_so_that_two_renders_agree() {
    assert_eq!(render("{{ now.UnixNano }}"), render("{{ now.UnixNano }}"));
}

#[test]
fn floats_print_as_in_go() {
    let printed =
        [999_999.0, 1e6, 1.10, 1e-4, 1e-5, -0.0, 1e100].map(crate::manifest::float::format_float);
    assert_eq!(
        printed,
        ["999999", "1e+06", "1.1", "0.0001", "1e-05", "-0", "1e+100"]
    );
}

#[test]
fn what_is_not_supported_fails_instead_of_differing() {
    for source in [
        "{{ genPrivateKey `dsa` }}",
        "{{ printf `%x` 1.5 }}",
        "{{ printf `%x` .mixed }}",
        "{{ printf `%#g` 1.5 }}",
    ] {
        assert!(
            render(source)
                .unwrap_err()
                .message
                .contains("not supported"),
            "{source}"
        );
    }
}

#[track_caller]
fn assert_exceeds(source: &str, limit: &str) {
    let message = render(source).unwrap_err().message;
    assert!(
        message.contains(&format!("exceeds the limit of {limit}")),
        "{source}: {message}"
    );
}

#[test]
fn endless_work_is_refused() {
    assert_exceeds("{{ range 1000000000000 }}{{ end }}", "2 million steps");
    assert_exceeds(
        "{{ range 1000 }}{{ $_ := repeat 16000000 `a` }}{{ end }}",
        "2 million steps",
    );
    assert_exceeds(
        "{{ define `a` }}{{ template `a` }}{{ end }}{{ template `a` }}",
        "200 levels of nesting",
    );
}

#[test]
fn huge_results_are_refused_before_they_are_made() {
    for source in [
        "{{ repeat 9223372036854775807 `ab` }}",
        "{{ indent 100000 (repeat 100000 \"\\n\") }}",
        "{{ $s := repeat 100000 `a` }}{{ replace `a` $s $s }}",
        "{{ $s := repeat 100000 `a` }}{{ wrapWith 1 $s $s }}",
        "{{ $s := repeat 100000 `a` }}{{ regexReplaceAll `a` $s $s }}",
        "{{ join (repeat 100000 `a`) (until 1000) }}",
        "{{ randAlpha 10000000000 }}",
        "{{ randBytes 10000000000 }}",
        "{{ $s := repeat 1000000 `a` }}{{ range 1000 }}{{ $s }}{{ end }}",
        "{{ $s := `abc` }}{{ range 99 }}{{ $s = print $s $s }}{{ end }}",
    ] {
        assert_exceeds(source, "16 MiB of text");
    }
    assert_exceeds("{{ regexMatch `\\pL{1000}` `a` }}", "10 MiB");
    assert_exceeds(
        "{{ printf (repeat 99 `%.0[1]s`) (repeat 999999 `a`) }}",
        "32 MiB",
    );
    assert_exceeds("{{ until 10000000000 }}", "1 million items");
    assert_exceeds("{{ seq -9223372036854775807 0 }}", "1 million items");
    assert_exceeds("{{ fromJson (repeat 2000000 `1`) }}", "1.5 MiB");
}

#[test]
fn values_too_tangled_to_walk_are_refused() {
    let deep =
        "{{ $l := list }}{{ range 20000 }}{{ $l = list (dict `k` $l) }}{{ end }}{{ toJson $l }}";
    assert_exceeds(deep, "512 levels");
    assert_exceeds("{{ $_ := set . `self` . }}", "512 levels");
    assert_exceeds(
        "{{ $d := dict }}{{ $_ := set $d `d` $d }}{{ merge $d $d }}",
        "512 levels",
    );
    assert_exceeds(
        "{{ $l := list }}{{ range 99 }}{{ $l = list $l $l }}{{ end }}{{ $l }}",
        "32 MiB",
    );
}

#[test]
fn nesting_is_limited_to_what_the_stack_holds() {
    let nest = |open: &str, close: &str, depth| open.repeat(depth) + "1" + &close.repeat(depth);
    let calls = |depth| format!("{{{{ {} }}}}", nest("(print ", ")", depth));
    let blocks = |depth| nest("{{ range 1 }}", "{{ end }}", depth);
    assert_eq!(render(&calls(200)).unwrap(), "1");
    assert_eq!(render(&blocks(200)).unwrap(), "1");
    assert_exceeds(&calls(201), "200 levels of nesting");
    assert_exceeds(&blocks(201), "200 levels of nesting");
    let chain = format!(
        "{{{{ if 0 }}}}{}{{{{ else }}}}1{{{{ end }}}}",
        "{{ else if 0 }}".repeat(1000)
    );
    assert_eq!(render(&chain).unwrap(), "1");
}

#[test]
fn damaged_templates_never_panic() {
    let mut random = fastrand::Rng::with_seed(1);
    let sources: Vec<&str> = cases(LANGUAGE)
        .into_iter()
        .map(|(source, _)| source)
        .collect();
    let mut failures = 0;
    for _ in 0..2000 {
        let mut characters: Vec<char> = sources[random.usize(..sources.len())].chars().collect();
        let index = random.usize(..characters.len());
        characters[index] = random
            .choice("{}-()|.$\"`'\\%*[é0 ".chars().collect::<Vec<_>>())
            .unwrap();
        if let Err(error) = render(&String::from_iter(characters)) {
            assert!(error.message.starts_with("template line "), "{error}");
            failures += 1;
        }
    }
    assert!((500..2000).contains(&failures));
}
