//! Charts and kustomizations that make Argo CD's objects. One that no app renders is where the
//! repository starts: Terraform, a script or a person installs it.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::change::Change;
use super::definition::{Definition, Manager, Manifest};
use super::scan::{self, text_of};
use crate::argocd::IN_CLUSTER_SERVER;
use crate::cache::{Cache, Key};
use crate::error::Result;
use crate::git::paths::file_name;
use crate::git::{Snapshot, paths};
use crate::manifest::well_known::{KUSTOMIZATIONS, is_kustomization};
use crate::manifest::{Resource, yaml};
use crate::parallel;
use crate::report::AppId;
use crate::side::{Pair, Side};

const CHART: &str = "Chart.yaml";
/// A template that makes a project, a cluster Secret or the settings holds one of these.
const SETUP_KEYWORDS: [&str; 3] = [
    "kind: AppProject",
    "secret-type: cluster",
    "name: argocd-cm",
];
/// What these folders hold is installed nowhere.
const SAMPLE_FOLDERS: [&str; 8] = [
    "docs", "example", "examples", "fixtures", "samples", "test", "testdata", "tests",
];
/// A kustomization with no other keys yields its files as they are.
const PLAIN_KEYS: [&str; 5] = ["apiVersion", "kind", "metadata", "resources", "bases"];

/// A chart's `Chart.yaml`, one of its value files for an environment, or a kustomization's file.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Bootstrap(pub String);

impl Bootstrap {
    /// That of the apps which only stand for an installer.
    pub const PROJECT: &str = "(installed by hand)";

    /// Those of either side.
    pub fn all(change: &Change, cache: &Cache) -> Result<BTreeSet<Self>> {
        let mut all = Self::all_in(change.snapshot(Side::Base), cache)?;
        let is_new = |path: &&String| matches!(change.snapshot(Side::Base).entry(path), Ok(None));
        let mut new = change.files.iter().filter(is_new);
        if new.any(|path| change.is_below_any(path, &[CHART]) || is_kustomization(path)) {
            all.extend(Self::all_in(change.snapshot(Side::Target), cache)?);
        }
        Ok(all)
    }

    fn all_in(snapshot: &Snapshot, cache: &Cache) -> Result<BTreeSet<Self>> {
        let key = Key::builder("bootstrap-files").add(snapshot.id()).finish();
        if let Some(known) = cache
            .get(&key)
            .and_then(|it| serde_json::from_slice(&it).ok())
        {
            return Ok(known);
        }
        let is_sample = |path: &String| path.split('/').any(|part| SAMPLE_FOLDERS.contains(&part));
        let files = snapshot
            .walk("")?
            .into_iter()
            .filter(|(_, entry)| entry.is_file());
        let files =
            BTreeSet::from_iter(files.map(|(path, _)| path).filter(|path| !is_sample(path)));
        let found = BTreeSet::from_iter(
            charts(snapshot, &files)
                .into_iter()
                .chain(kustomizations(snapshot, &files))
                .map(Self),
        );
        cache.put(&key, &serde_json::to_vec(&found)?);
        Ok(found)
    }

    pub fn folder(&self) -> &str {
        paths::parent(&self.0)
    }

    /// The name of its value file, if it is one of a chart's environments.
    pub fn value_file(&self) -> Option<&str> {
        Some(file_name(&self.0)).filter(|name| *name != CHART && !KUSTOMIZATIONS.contains(name))
    }

    /// An Application that renders it as its installer would.
    pub fn as_app(&self, change: &Change, argocd_namespace: &str) -> Option<(AppId, Definition)> {
        let mut source = json!({
            "repoURL": change.urls.first()?,
            "targetRevision": change.branches.target.as_deref().or(change.branches.base.as_deref()).unwrap_or("HEAD"),
            "path": if self.folder().is_empty() { "." } else { self.folder() },
        });
        if !is_kustomization(&self.0) {
            let release = file_name(self.folder())
                .to_ascii_lowercase()
                .replace(['_', '.', ' '], "-");
            source["helm"] = json!({"releaseName": if release.is_empty() { "root" } else { &release }, "valueFiles": Vec::from_iter(self.value_file())});
        }
        let app = Resource::new(json!({
            "apiVersion": "argoproj.io/v1alpha1",
            "kind": "Application",
            // No real app can have this name or this project.
            "metadata": {"name": self.0.replace('/', ":"), "namespace": argocd_namespace},
            "spec": {
                "project": Self::PROJECT,
                "destination": {"server": IN_CLUSTER_SERVER, "namespace": argocd_namespace},
                "source": source,
            },
        }));
        let manifest = |side| match change.snapshot(side).entry(&self.0) {
            Ok(None) => Manifest::Absent,
            Ok(Some(_)) | Err(_) => Manifest::Defined(app.clone()),
        };
        Some((
            AppId::of(&app)?,
            Definition::new(Manager::Installer(self.0.clone()), Pair::from_fn(manifest)),
        ))
    }
}

/// Whether values name a repository and a destination, as those of a chart of apps do.
fn defines_apps(values: &str) -> bool {
    values.contains("repoURL:") && values.contains("destination:")
}

fn charts(snapshot: &Snapshot, files: &BTreeSet<String>) -> Vec<String> {
    let is_chart = |folder: &str| files.contains(&paths::join(folder, CHART));
    let folders = files
        .iter()
        .filter(|path| file_name(path) == CHART)
        .map(|path| paths::parent(path));
    let is_subchart = |folder: &str| {
        file_name(paths::parent(folder)) == "charts"
            && is_chart(paths::parent(paths::parent(folder)))
    };
    let starts = |folder: &&str| {
        let prefix = format!("{folder}/").trim_start_matches('/').to_owned();
        let own = Vec::from_iter(
            files
                .range(prefix.clone()..)
                .map_while(|path| Some((path, path.strip_prefix(&prefix)?))),
        );
        let is_values = |name: &str| {
            let stem = name.strip_suffix(".yaml").or(name.strip_suffix(".yml"));
            stem.is_some_and(|it| {
                !it.contains('/') && (it.starts_with("values") || it.ends_with("values"))
            })
        };
        let makes_objects = |(path, name): &(&String, &str)| match (
            name.starts_with("templates/") || name.contains("/templates/"),
            is_values(name),
        ) {
            (true, _) => text_of(snapshot, path).is_some_and(|text| {
                (text.contains("argoproj.io") && scan::declares_app(&text))
                    || SETUP_KEYWORDS.iter().any(|it| text.contains(it))
            }),
            // A dependency can make apps out of values.
            (false, true) => text_of(snapshot, path).is_some_and(|text| defines_apps(&text)),
            (false, false) => false,
        };
        if !own.iter().any(makes_objects) {
            return Vec::new();
        }
        let environments = own
            .iter()
            .filter(|(_, name)| is_values(name) && *name != "values.yaml");
        let mut starts = Vec::from_iter(environments.map(|(path, _)| path.to_string()));
        let has_own_apps = own
            .iter()
            .any(|file| file.1 == "values.yaml" && makes_objects(file));
        starts.extend((starts.is_empty() || has_own_apps).then(|| paths::join(folder, CHART)));
        starts
    };
    parallel::map(
        &Vec::from_iter(folders.filter(|it| !is_subchart(it))),
        parallel::cpus(),
        starts,
    )
    .concat()
}

struct Kustomization<'a> {
    file: &'a str,
    /// The files and folders that it builds on.
    parts: Vec<String>,
    changes_its_parts: bool,
    inflates_apps: bool,
}

/// Those that no other builds on, and that do more to some app than list it.
fn kustomizations(snapshot: &Snapshot, files: &BTreeSet<String>) -> Vec<String> {
    let found = Vec::from_iter(files.iter().filter(|path| is_kustomization(path)));
    let read = parallel::map(&found, parallel::cpus(), |file| {
        Kustomization::read(snapshot, file)
    });
    let by_folder =
        BTreeMap::from_iter(read.iter().flatten().map(|it| (paths::parent(it.file), it)));
    let parts = BTreeSet::from_iter(
        by_folder
            .values()
            .flat_map(|it| &it.parts)
            .map(String::as_str),
    );
    let manifests = Vec::from_iter(
        parts
            .iter()
            .copied()
            .filter(|path| scan::is_manifest_name(path)),
    );
    let holds_app = |path: &&str| {
        text_of(snapshot, path)
            .is_some_and(|text| text.contains("argoproj.io") && scan::declares_app(&text))
    };
    let verdicts = parallel::map(&manifests, parallel::cpus(), holds_app);
    let mut with_apps = BTreeSet::from_iter(
        std::iter::zip(manifests, verdicts).filter_map(|(path, holds)| holds.then_some(path)),
    );
    let mut with_changed_apps = BTreeSet::new();
    loop {
        let known = with_apps.len() + with_changed_apps.len();
        for (folder, it) in &by_folder {
            if it.inflates_apps
                || it
                    .parts
                    .iter()
                    .any(|part| with_apps.contains(part.as_str()))
            {
                with_apps.insert(folder);
                if it.changes_its_parts
                    || it
                        .parts
                        .iter()
                        .any(|part| with_changed_apps.contains(part.as_str()))
                {
                    with_changed_apps.insert(*folder);
                }
            }
        }
        if with_apps.len() + with_changed_apps.len() == known {
            return with_changed_apps
                .difference(&parts)
                .map(|folder| by_folder[folder].file.to_owned())
                .collect();
        }
    }
}

impl<'a> Kustomization<'a> {
    fn read(snapshot: &Snapshot, file: &'a str) -> Option<Self> {
        let text = text_of(snapshot, file)?;
        let document = yaml::parse_first(&text).ok()?;
        let entries = ["resources", "bases", "components"]
            .iter()
            .flat_map(|key| document[key].as_array())
            .flatten();
        let inside =
            |entry: &Value| paths::normalize(&paths::join(paths::parent(file), entry.as_str()?));
        let changes_its_parts = document
            .as_object()?
            .keys()
            .any(|key| !PLAIN_KEYS.contains(&key.as_str()));
        let mut charts = document["helmCharts"]
            .as_array()
            .into_iter()
            .flatten()
            .peekable();
        let values = |chart: &Value| text_of(snapshot, &inside(&chart["valuesFile"])?);
        Some(Self {
            file,
            parts: entries.filter_map(inside).collect(),
            // A component is never built by itself.
            changes_its_parts: changes_its_parts && document["kind"] != "Component",
            inflates_apps: charts.peek().is_some()
                && (defines_apps(&text) || charts.filter_map(values).any(|it| defines_apps(&it))),
        })
    }
}
