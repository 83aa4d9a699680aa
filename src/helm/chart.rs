//! Loads a chart and its subcharts. What was loaded is never changed, so all apps share it.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::{Arc, OnceLock};

use super::archive::{self, MAX_FILE};
use super::metadata::Metadata;
use super::schema::Schema;
use super::usage::Footprints;
use super::version::Version;
use super::{files, functions, values};
use crate::error::{Context, Error, ErrorKind, Result};
use crate::once::OnceMap;
use crate::template::{Functions, Limits, Map, Template, Value, unsupported};

const MAX_NESTING: usize = 32;
/// For all of a chart's archives together, those inside others included.
const MAX_UNPACKED: usize = 1 << 30;
const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

/// A path in the chart, and the content.
pub type File = (String, Arc<[u8]>);

pub struct Chart {
    pub(super) version: Version,
    pub(super) functions: Arc<Functions>,
    pub(super) metadata: Metadata,
    pub(super) defaults: Map,
    pub(super) schema: Option<Arc<Schema>>,
    pub(super) templates: Vec<(String, Arc<Source>)>,
    /// `.Files`
    pub(super) files: Value,
    pub(super) crds: Vec<File>,
    pub(super) subcharts: Vec<Arc<Chart>>,
    /// By the templates among an app's values.
    pub(super) footprints: OnceMap<BTreeSet<String>, Option<Footprints>>,
}

impl Chart {
    pub fn name(&self) -> &str {
        &self.metadata.name
    }

    /// The version in `Chart.yaml`.
    pub fn own_version(&self) -> &str {
        &self.metadata.version
    }

    /// The template that is rendered under the name `file`.
    pub(super) fn parse<'a>(&self, file: &str, source: &'a Source) -> Result<&'a Template> {
        let parse = || {
            let text = str::from_utf8(&source.content)
                .map_err(|_| unsupported(format_args!("{file}, which is not UTF-8,")))?;
            let template = Template::parse_file(file, text, &self.functions, Limits::CHART)?;
            match template.has_else_with() && !self.version.dialect().has_else_with {
                true => Err(unsupported(format_args!("`else with` in {file}"))),
                false => Ok(template),
            }
        };
        match source.parsed.get_or_init(|| parse().ok()) {
            Some(template) => Ok(template),
            // Other charts may have the same text, so the error is made for each name.
            None => Err(parse().err().unwrap_or_else(|| unsupported(file))),
        }
    }
}

/// A template, parsed when it is first needed: helm passes over those of a disabled subchart.
pub(super) struct Source {
    content: Arc<[u8]>,
    parsed: OnceLock<Option<Template>>,
}

/// Shares whatever has the same content, as most of a chart has on both sides of a change.
pub struct Loader {
    version: Version,
    functions: Arc<Functions>,
    sources: OnceMap<Arc<[u8]>, Arc<Source>>,
    defaults: OnceMap<Arc<[u8]>, Result<Map>>,
    schemas: OnceMap<Arc<[u8]>, Arc<Schema>>,
    archives: OnceMap<Arc<[u8]>, Result<Arc<Chart>>>,
}

/// How far the loading of one chart has gone.
#[derive(Default)]
struct Progress {
    depth: usize,
    unpacked: usize,
}

impl Loader {
    pub fn new(version: Version) -> Self {
        Self {
            version,
            functions: Arc::new(functions::all(version)),
            sources: OnceMap::default(),
            defaults: OnceMap::default(),
            schemas: OnceMap::default(),
            archives: OnceMap::default(),
        }
    }

    pub fn version(&self) -> Version {
        self.version
    }

    /// `files` are those that `.helmignore` leaves. `built` are the subcharts that
    /// `helm dependency build` would add.
    pub fn load(&self, files: Vec<File>, built: Vec<Arc<Chart>>) -> Result<Arc<Chart>> {
        let mut chart = self.load_files(files, &mut Progress::default())?;
        chart.subcharts.extend(built);
        Ok(Arc::new(chart))
    }

    pub fn load_archive(&self, content: &Arc<[u8]>) -> Result<Arc<Chart>> {
        self.unpack(content, &mut Progress::default())
    }

    fn unpack(&self, content: &Arc<[u8]>, progress: &mut Progress) -> Result<Arc<Chart>> {
        // An archive that holds itself must not wait for itself.
        let is_shared = progress.depth <= 1;
        let mut load = || {
            let files = archive::unpack(content)?;
            progress.unpacked += files.iter().map(|file| 512 + file.1.len()).sum::<usize>();
            let files = files.into_iter().map(|(name, data)| (name, data.into()));
            progress.depth += 1;
            let chart = self.load_files(files.collect(), progress);
            progress.depth -= 1;
            chart.map(Arc::new)
        };
        match is_shared {
            true => self.archives.get_or_compute(Arc::clone(content), load),
            false => load(),
        }
    }

    fn load_files(&self, files: Vec<File>, progress: &mut Progress) -> Result<Chart> {
        if progress.depth > 2 * MAX_NESTING || progress.unpacked > MAX_UNPACKED {
            let message = format!("it unpacks to more than 1 GB, or nests over {MAX_NESTING} deep");
            return Err(Error::new(message).with_kind(ErrorKind::Limit));
        }
        let parts = Parts::sort(files, self.version)?;
        let named = |name: &str| parts.special.get(name);
        let metadata =
            named("Chart.yaml").ok_or_else(|| Error::new("Chart.yaml file is missing"))?;
        let metadata = Metadata::read(metadata, named("requirements.yaml").map(|it| &**it))?;
        let mut others = parts.others.clone();
        for name in ["requirements.yaml", "requirements.lock"] {
            let content = named(name).filter(|_| metadata.is_v1);
            others.extend(content.map(|content| (name.to_owned(), Arc::clone(content))));
        }
        for name in ["Chart.lock", "requirements.lock"] {
            named(name)
                .map_or(Ok(()), |lock| check_lock(lock))
                .context(name)?;
        }
        Ok(Chart {
            version: self.version,
            functions: Arc::clone(&self.functions),
            defaults: self.read_defaults(named("values.yaml"))?,
            schema: named("values.schema.json").map(|content| {
                let new = || Arc::new(Schema::new(Arc::clone(content)));
                self.schemas.get_or_compute(Arc::clone(content), new)
            }),
            templates: parts
                .templates
                .into_iter()
                .map(|file| self.source(file))
                .collect(),
            crds: others
                .iter()
                .filter(|file| is_crd(&file.0))
                .cloned()
                .collect(),
            files: files::value(others),
            footprints: OnceMap::default(),
            subcharts: self
                .load_subcharts(parts.subcharts, progress)
                .context(&metadata.name)?,
            metadata,
        })
    }

    fn read_defaults(&self, content: Option<&Arc<[u8]>>) -> Result<Map> {
        content.map_or_else(
            || Ok(Map::default()),
            |content| {
                let read =
                    || values::read(content, self.version).context("cannot load values.yaml");
                self.defaults.get_or_compute(Arc::clone(content), read)
            },
        )
    }

    fn source(&self, (name, content): File) -> (String, Arc<Source>) {
        let key = Arc::clone(&content);
        let parsed = OnceLock::new();
        (
            name,
            self.sources
                .get_or_compute(key, || Arc::new(Source { content, parsed })),
        )
    }

    fn load_subcharts(
        &self,
        subcharts: BTreeMap<String, Vec<File>>,
        progress: &mut Progress,
    ) -> Result<Vec<Arc<Chart>>> {
        progress.depth += 1;
        let load = |(name, files): (String, Vec<File>)| {
            let chart = match (name.ends_with(".tgz"), files.as_slice()) {
                (true, [(path, content)]) if path.is_empty() => self.unpack(content, progress),
                (true, _) => Err(Error::new("a folder has the name of an archive")),
                (false, _) => self.load_files(files, progress).map(Arc::new),
            };
            chart.with_context(|| format!("error unpacking subchart {name}"))
        };
        let charts = subcharts.into_iter().map(load).collect();
        progress.depth -= 1;
        charts
    }
}

/// A chart's files by what they are for.
#[derive(Default)]
struct Parts {
    special: BTreeMap<String, Arc<[u8]>>,
    templates: Vec<File>,
    /// By their folder or archive in `charts/`.
    subcharts: BTreeMap<String, Vec<File>>,
    others: Vec<File>,
}

impl Parts {
    fn sort(files: Vec<File>, version: Version) -> Result<Self> {
        let mut parts = Self::default();
        let mut seen = HashSet::new();
        for (name, content) in files {
            if content.len() > MAX_FILE && version.is_at_least(3, 17, 3) {
                return Err(Error::new(format!(
                    "chart file {name:?} is larger than the maximum file size {MAX_FILE}"
                )));
            }
            if !seen.insert(name.clone()) {
                return Err(unsupported(format_args!("a second {name} in an archive")));
            }
            match name
                .strip_prefix("charts/")
                .filter(|_| !name.ends_with(".prov"))
            {
                Some(inner) if inner.starts_with(['_', '.']) => {}
                Some(inner) => {
                    let (subchart, path) = inner.split_once('/').unwrap_or((inner, ""));
                    let files = parts.subcharts.entry(subchart.to_owned()).or_default();
                    files.push((path.to_owned(), content));
                }
                None => parts.add_own(name, content),
            }
        }
        Ok(parts)
    }

    fn add_own(&mut self, name: String, content: Arc<[u8]>) {
        let content = content
            .strip_prefix(BYTE_ORDER_MARK)
            .map_or_else(|| Arc::clone(&content), Arc::from);
        match name.as_str() {
            "Chart.yaml" | "Chart.lock" | "values.yaml" | "values.schema.json"
            | "requirements.yaml" | "requirements.lock" => _ = self.special.insert(name, content),
            _ if name.starts_with("templates/") => self.templates.push((name, content)),
            _ => self.others.push((name, content)),
        }
    }
}

fn is_crd(name: &str) -> bool {
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    name.starts_with("crds/")
        && ["yaml", "yml", "json"]
            .iter()
            .any(|it| it.eq_ignore_ascii_case(extension))
}

/// Helm does not use a lock to render, but refuses one that it cannot read.
fn check_lock(content: &[u8]) -> Result<()> {
    let lock = values::read_yaml(content)?;
    let has =
        |key: &str, test: fn(&serde_json::Value) -> bool| lock[key].is_null() || test(&lock[key]);
    let is_ordinary = has("digest", |digest| digest.is_string())
        && has("dependencies", |all| {
            all.as_array()
                .is_some_and(|all| all.iter().all(|it| it.is_object()))
        })
        && has("generated", |time| {
            time.as_str()
                .is_some_and(|it| it.contains('T') && it.parse::<jiff::Timestamp>().is_ok())
        });
    is_ordinary
        .then_some(())
        .ok_or_else(|| unsupported("such a lock"))
}
