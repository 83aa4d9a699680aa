//! Renders one chart with the built-in Helm and with the real one.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, LazyLock};

use serde_json::Value as Json;

use crate::error::{Error, ErrorKind, Result};
use crate::helm::{
    self, Chart, File, IgnoreRules, Loader, Output, Outside, Parameter, Request, Version,
};
use crate::manifest::{Resource, yaml};
use crate::template::Chance;

const KUBE_VERSION: &str = "1.33.2";
const API: &str = "monitoring.coreos.com/v1";

/// A real helm, and the built-in one behaving as it.
pub struct Peer {
    program: PathBuf,
    pub loader: Loader,
}

/// What an app gives.
#[derive(Default)]
pub struct Given {
    pub values: Option<PathBuf>,
    pub parameters: Vec<String>,
}

#[derive(Debug, PartialEq)]
pub enum Verdict {
    Identical,
    /// Identical but for random values and the time.
    Alike,
    BothRefuse,
    HandedOver(String),
    Differs(String),
}

static PROVIDED: LazyLock<String> = LazyLock::new(|| {
    let root = env!("CARGO_MANIFEST_DIR");
    let status = Command::new(format!("{root}/tests/tools.sh")).status();
    assert!(
        status.unwrap().success(),
        "tests/tools.sh says what to install"
    );
    format!("{root}/.tools/bin/helm\n{root}/.tools/bin/helm4")
});

/// Helm 3 and 4, or the programs on the lines of `HELM_PEERS`.
pub fn peers() -> Vec<Peer> {
    let programs = std::env::var("HELM_PEERS").unwrap_or_else(|_| PROVIDED.clone());
    let peer = |program: &str| {
        let output = Command::new(program)
            .args(["version", "--short"])
            .output()
            .unwrap();
        let version = Version::vouched(String::from_utf8(output.stdout).unwrap().trim()).unwrap();
        Peer {
            program: program.into(),
            loader: Loader::new(version),
        }
    };
    programs.lines().map(peer).collect()
}

pub struct Offline;

impl Outside for Offline {
    fn download(&self, url: &str) -> Result<Arc<[u8]>> {
        Err(Error::new(format!("{url} is out of reach")))
    }

    fn parse(&self, document: &str) -> Result<Resource> {
        yaml::parse_first(&document["---\n".len()..]).map(Resource::new)
    }
}

pub fn request<'a>(chance: Chance) -> Request<'a> {
    Request {
        release: "release",
        namespace: "apps",
        kube_version: Some(KUBE_VERSION),
        api_versions: &[],
        value_files: Vec::new(),
        parameters: Vec::new(),
        include_crds: true,
        skip_tests: false,
        skip_schema_validation: false,
        chance,
    }
}

pub fn write_files(folder: &Path, files: &[(String, String)]) {
    for (name, content) in files {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
}

fn add_files(folder: &Path, prefix: &str, rules: &IgnoreRules, files: &mut Vec<File>) {
    let mut paths: Vec<_> = fs::read_dir(folder)
        .unwrap()
        .map(|it| it.unwrap().path())
        .collect();
    paths.sort();
    for path in paths {
        let name = format!("{prefix}{}", path.file_name().unwrap().display());
        match (rules.leave_out(&name, path.is_dir()), path.is_dir()) {
            (true, _) => {}
            (_, true) => add_files(&path, &format!("{name}/"), rules, files),
            (_, false) => files.push((name, fs::read(path).unwrap().into())),
        }
    }
}

impl Peer {
    pub fn load(&self, folder: &Path) -> Result<Arc<Chart>> {
        let rules = fs::read(folder.join(IgnoreRules::FILE_NAME)).unwrap_or_default();
        let mut files = Vec::new();
        add_files(folder, "", &IgnoreRules::parse(&rules)?, &mut files);
        self.loader.load(files, Vec::new())
    }

    /// The output, or the complaint.
    pub fn run(&self, folder: &Path, given: &Given) -> Result<String, String> {
        let output = Command::new(&self.program)
            .args([
                "template",
                ".",
                "--name-template=release",
                "--namespace=apps",
                "--include-crds",
            ])
            .args(["--kube-version", KUBE_VERSION, "--api-versions", API])
            .args(
                given
                    .values
                    .iter()
                    .map(|path| format!("--values={}", path.display())),
            )
            .args(given.parameters.iter().map(|text| format!("--set={text}")))
            .current_dir(folder)
            .env("KUBECONFIG", folder.join("no-kubeconfig"))
            .env("TZ", "UTC")
            .output()
            .unwrap();
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        match output.status.success() {
            true => Ok(text(&output.stdout)),
            false => Err(text(&output.stderr)),
        }
    }

    pub fn compare(&self, folder: &Path, given: &Given) -> Verdict {
        judge(&self.load(folder), given, &self.run(folder, given))
    }
}

fn render(chart: &Result<Arc<Chart>>, given: &Given, chance: Chance) -> Result<Output> {
    let content = given.values.as_ref().map(|path| fs::read(path).unwrap());
    let apis = [API.to_owned()];
    let request = Request {
        api_versions: &apis,
        value_files: Vec::from_iter(content.as_deref().map(|content| ("the values", content))),
        parameters: given
            .parameters
            .iter()
            .map(|text| Parameter::Typed(text))
            .collect(),
        ..request(chance)
    };
    helm::render(chart.as_ref().map_err(Error::clone)?, &request, &Offline)
}

pub fn judge(chart: &Result<Arc<Chart>>, given: &Given, real: &Result<String, String>) -> Verdict {
    let now = jiff::Timestamp::now().as_second();
    let (own, real) = match (render(chart, given, Chance::Fixed(now)), real) {
        (Err(error), _) if error.kind == ErrorKind::Unsupported => {
            return Verdict::HandedOver(error.message);
        }
        (Err(_), Err(_)) => return Verdict::BothRefuse,
        (Err(error), Ok(_)) => return Verdict::Differs(format!("only helm renders it: {error}")),
        (Ok(_), Err(complaint)) => {
            return Verdict::Differs(format!("only helm refuses: {complaint}"));
        }
        (Ok(own), Ok(real)) => (own, real),
    };
    if own.text == *real {
        return Verdict::Identical;
    }
    let again = own
        .trace
        .may_vary()
        .then(|| render(chart, given, Chance::Shifted(now)).unwrap());
    let parsed = |text: &str| Json::from(yaml::parse_documents(text).unwrap());
    let difference = match again {
        Some(again) => fixed_difference(&parsed(real), &parsed(&own.text), &parsed(&again.text)),
        None => Some(first_difference(real, &own.text)),
    };
    difference.map_or(Verdict::Alike, Verdict::Differs)
}

fn first_difference(real: &str, own: &str) -> String {
    let lines = || real.split('\n').zip(own.split('\n'));
    let same = lines().take_while(|(real, own)| real == own);
    let place = same
        .filter(|line| line.0.starts_with("# Source"))
        .last()
        .unwrap_or_default()
        .0;
    let (real, own) = lines().find(|(real, own)| real != own).unwrap_or_default();
    format!("{place}\n    helm: {real}\n    ours: {own}")
}

/// A difference in what stays the same when chance and the clock are shifted.
fn fixed_difference(real: &Json, own: &Json, again: &Json) -> Option<String> {
    match (real, own, again) {
        _ if real == own => None,
        (Json::Object(a), Json::Object(b), Json::Object(c))
            if b.keys().eq(c.keys()) && a.keys().eq(b.keys()) =>
        {
            a.keys().find_map(|key| {
                Some(format!(
                    ".{key}{}",
                    fixed_difference(&a[key], &b[key], &c[key])?
                ))
            })
        }
        (Json::Array(a), Json::Array(b), Json::Array(c))
            if a.len() == b.len() && b.len() == c.len() =>
        {
            let is_reordered = b != c && a.iter().all(|item| b.contains(item));
            let mut indexes = (0..a.len()).filter(|_| !is_reordered);
            indexes.find_map(|at| {
                Some(format!(
                    "[{at}]{}",
                    fixed_difference(&a[at], &b[at], &c[at])?
                ))
            })
        }
        (Json::String(_), Json::String(_), _) | (Json::Number(_), Json::Number(_), _)
            if own != again =>
        {
            None
        }
        _ => Some(format!(
            "\n    helm: {:.300}\n    ours: {:.300}",
            real.to_string(),
            own.to_string()
        )),
    }
}
