//! Holds the answers in `src/template/testdata` to the real Go templates and Sprig inside helm.
//!
//! The unit tests hold our engine to the same answers. After changing the generator, run with
//! `RECORD_TEMPLATES=1` to rewrite `generated.txt`.

mod generator;
mod helm;

use std::fmt::Write;
use std::fs;
use std::path::PathBuf;

const SEED: u64 = 1;
const GENERATED_COUNT: usize = 300;

fn testdata(name: &str) -> PathBuf {
    PathBuf::from(env!("CARGO_MANIFEST_DIR"))
        .join("src/template/testdata")
        .join(name)
}

/// The line below a template in a table.
fn answer_line(output: Option<String>) -> String {
    let answer = output.map_or("error".to_owned(), |text| {
        serde_json::json!(text).to_string()
    });
    format!("  => {answer}")
}

/// Helm runs with `missingkey=zero`, and has its own `fail` and `fromJson`.
fn differs_in_helm(template: &str) -> bool {
    [".absent", "{{ fail ", "{{ fromJson "]
        .iter()
        .any(|part| template.contains(part))
}

fn assert_helm_agrees_with(name: &str) {
    let table = fs::read_to_string(testdata(name)).unwrap();
    let (templates, answers): (Vec<&str>, Vec<&str>) = table
        .lines()
        .zip(table.lines().skip(1))
        .filter(|(template, answer)| answer.starts_with("  => ") && !differs_in_helm(template))
        .unzip();
    assert!(templates.len() > 50);
    let outputs = helm::render_each(&templates);
    for ((template, answer), output) in templates.iter().zip(answers).zip(outputs) {
        assert_eq!(answer_line(output), answer, "{template}");
    }
}

#[test]
fn helm_gives_the_recorded_answers_for_the_language() {
    assert_helm_agrees_with("language.txt");
}

#[test]
fn helm_gives_the_recorded_answers_for_sprig() {
    assert_helm_agrees_with("sprig.txt");
}

#[test]
fn helm_gives_the_recorded_answers_for_generated_templates() {
    let mut generator = generator::Generator::new(SEED);
    let templates: Vec<String> = (0..GENERATED_COUNT).map(|_| generator.template()).collect();
    let mut table =
        "# Written by tests/cli/template: random templates and helm's answers.\n".to_owned();
    for (template, output) in templates.iter().zip(helm::render_each(&templates)) {
        writeln!(table, "{template}\n{}", answer_line(output)).unwrap();
    }
    let path = testdata("generated.txt");
    if std::env::var_os("RECORD_TEMPLATES").is_some() {
        fs::write(&path, &table).unwrap();
    }
    let recorded = fs::read_to_string(path).unwrap();
    let difference = table
        .lines()
        .zip(recorded.lines())
        .find(|(live, old)| live != old);
    assert_eq!(difference, None);
    assert_eq!(table.len(), recorded.len());
}
