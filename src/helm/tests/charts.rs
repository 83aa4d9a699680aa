//! A folder of charts, each with its own values and with every `ci/*.yaml`.
//!
//! `scripts/compare-helm.sh` points this at any other folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use super::comparison::{Given, Peer, Verdict, judge, peers};
use crate::parallel;

fn entries(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

fn charts_in(folder: &Path) -> Vec<PathBuf> {
    match folder.join("Chart.yaml").is_file() {
        true => vec![folder.to_owned()],
        false => entries(folder)
            .iter()
            .flat_map(|path| charts_in(path))
            .collect(),
    }
}

/// Runs helm unless its answer is already at `path`, with `.out` or `.err` added.
fn recorded(path: &Path, run: impl Fn() -> Result<String, String>) -> Result<String, String> {
    let [output, complaint] = ["out", "err"].map(|end| path.with_added_extension(end));
    let read = |path| fs::read(path).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    if let Ok(answer) = read(&output).map(Ok).or_else(|_| read(&complaint).map(Err)) {
        return answer;
    }
    let answer = run();
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    match &answer {
        Ok(text) => fs::write(output, text).unwrap(),
        Err(text) => fs::write(complaint, text).unwrap(),
    }
    answer
}

fn compare_chart(peer: &Peer, root: &Path, folder: &Path) -> Vec<(PathBuf, Verdict)> {
    let chart = peer.load(folder);
    let version = peer.loader.version().to_string();
    let files = entries(&folder.join("ci")).into_iter();
    let files = files.filter(|path| path.extension().is_some_and(|it| it == "yaml"));
    let compare = |values: Option<PathBuf>| {
        let file = values
            .as_deref()
            .and_then(Path::file_name)
            .unwrap_or("defaults".as_ref());
        let name = Path::new(&version[1..])
            .join(folder.strip_prefix(root).unwrap())
            .join(file);
        let given = Given {
            values,
            ..Given::default()
        };
        let run = || peer.run(folder, &given);
        let real = match env::var_os("HELM_RECORDINGS") {
            Some(recordings) => recorded(&Path::new(&recordings).join(&name), run),
            None => run(),
        };
        (name, judge(&chart, &given, &real))
    };
    [None]
        .into_iter()
        .chain(files.map(Some))
        .map(compare)
        .collect()
}

#[test]
fn no_manifest_differs_and_few_are_handed_over() {
    let own = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/charts");
    let root = env::var_os("HELM_CHARTS").map_or(own, PathBuf::from);
    let charts = charts_in(&root);
    let mut faults = Vec::new();
    for peer in peers() {
        let compare = |folder: &PathBuf| compare_chart(&peer, &root, folder);
        let verdicts = parallel::map(&charts, parallel::cpus(), compare);
        let mut counts = BTreeMap::<_, usize>::new();
        for (name, verdict) in verdicts.iter().flatten() {
            let (label, detail) = match verdict {
                Verdict::Identical => ("identical", None),
                Verdict::Alike => ("identical but for random values", None),
                Verdict::BothRefuse => ("refused by both", None),
                Verdict::HandedOver(reason) => ("handed over", Some(reason)),
                Verdict::Differs(difference) => ("different", Some(difference)),
            };
            detail.inspect(|detail| println!("{label}: {}: {detail}", name.display()));
            *counts.entry(label).or_default() += 1;
        }
        let (version, pairs) = (peer.loader.version(), counts.values().sum::<usize>());
        println!(
            "helm {version}: {} charts, {pairs} pairs: {counts:?}",
            charts.len()
        );
        let count = |label| counts.get(label).copied().unwrap_or_default();
        if count("identical") == 0 || count("different") > 0 || count("handed over") * 20 > pairs {
            faults.push(version);
        }
    }
    assert_eq!(faults, []);
}
