//! Which values an app gives its charts, and which those can read.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::Value;

use super::chart::Chart;
use super::dependencies::Dependencies;
use super::{arguments, files, values};
use crate::argocd::{HelmOptions, Source, SourceOrigin};
use crate::cache::Key;
use crate::error::Result;
use crate::explain::layers::Layer;
use crate::helm::{self, Version};
use crate::manifest::{decode_text, yaml};
use crate::render::located::LocatedSource;
use crate::render::reads::Reads;
use crate::render::source_types::{self, HELM};
use crate::render::store::Attempt;
use crate::render::{Job, Rendered, Renderer, Task, paths, plugin};
use crate::template::Keys;

pub struct ChartInUse {
    /// Its folder, or its name in a chart repository.
    pub label: String,
    /// `None` where the built-in Helm cannot load it.
    pub keys: Option<Arc<Keys>>,
    /// Lowest first. They start with the chart's own, if it is part of the change's repository.
    pub layers: Vec<Layer>,
}

/// Each takes more work than the one before.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Detail {
    Keys,
    Layers,
    /// The keys include those that the templates among the layers' values read.
    Templates,
}

impl Renderer {
    /// One for each source that Helm renders.
    pub fn charts_in_use(&self, job: &Job<'_>, detail: Detail) -> Result<Vec<ChartInUse>> {
        let mut charts = Vec::new();
        for (index, source) in job.app.sources().iter().enumerate() {
            if source.yields_manifests() && !job.left_out.contains(&index) {
                charts.extend(
                    self.with_helm_task(job, source, |task| chart_in_use(task, detail).map(Some))?,
                );
            }
        }
        Ok(charts)
    }

    /// Gives nothing for a source that Helm does not render.
    pub(super) fn with_helm_task<T>(
        &self,
        job: &Job<'_>,
        source: &Source,
        work: impl FnOnce(&Task<'_>) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        let (checkout, mut reads) = ((job.locate)(source)?, Reads::default());
        let located = LocatedSource::open(self, job.app, source, &checkout, &mut reads)?;
        let task = Task {
            located: &located,
            job,
            attempt: Attempt::First,
        };
        if source_types::of(&located, &mut reads)?.name != HELM.name
            || plugin::choose(&task, &mut Rendered::default())?.is_some()
        {
            return Ok(None);
        }
        work(&task)
    }
}

fn chart_in_use(task: &Task<'_>, detail: Detail) -> Result<ChartInUse> {
    let (located, source) = (task.located, &task.located.source);
    let chart = Chart::load(located, &located.directory);
    let dependencies = Dependencies::resolve(task, &chart)?;
    let mut layers = Vec::new();
    if detail >= Detail::Layers {
        if source.origin() == SourceOrigin::Git && (task.job.local)(source).is_some() {
            layers.extend(defaults(located, &chart, &dependencies));
        }
        layers.extend(given(task, &source.helm.clone().unwrap_or_default())?);
    }
    let with_templates = layers.iter().filter(|_| detail == Detail::Templates);
    let texts = Vec::from_iter(with_templates.flat_map(Layer::templates));
    Ok(ChartInUse {
        label: located.label().to_owned(),
        keys: keys(located, &chart, &dependencies, &texts)?,
        layers,
    })
}

fn keys(
    located: &LocatedSource<'_>,
    chart: &Chart,
    dependencies: &Dependencies,
    texts: &[&str],
) -> Result<Option<Arc<Keys>>> {
    let (memo, cache) = (&located.renderer.helm, &located.renderer.store.cache);
    let mut key = Key::builder("helm-keys");
    key.add(chart.key()?).add(dependencies.key());
    let key = key.add_all(texts).finish();
    Ok(memo.keys.get_or_compute(key, || {
        if let Some(known) = cache
            .get(&key)
            .and_then(|it| serde_json::from_slice(&it).ok())
        {
            return known;
        }
        let version = Version::nearest(memo.wanted.get().map_or("", String::as_str));
        let loaded = files::load(located, chart, dependencies, version).ok()?;
        let keys = helm::readable_keys(&loaded, texts).map(Arc::new);
        cache.put(&key, &serde_json::to_vec(&keys).ok()?);
        keys
    }))
}

fn parsed(located: &LocatedSource<'_>, name: String, text: Arc<[u8]>) -> Layer {
    let parse = || {
        let documents = decode_text(&text).and_then(|text| yaml::parse_first(&text));
        let mut values = documents.unwrap_or_default();
        if let Some(fields) = values
            .as_object_mut()
            .filter(|it| it.get("sops").is_some_and(|it| it["mac"].is_string()))
        {
            fields.remove("sops");
        }
        Arc::new(values)
    };
    Layer {
        values: located
            .renderer
            .helm
            .values
            .get_or_compute(Arc::clone(&text), parse),
        text: Some(text),
        ..Layer::new(name, Value::Null)
    }
}

/// The `values.yaml` of each subchart that is a folder, then the chart's.
fn defaults(located: &LocatedSource<'_>, chart: &Chart, dependencies: &Dependencies) -> Vec<Layer> {
    let read = |folder: &str| {
        let path = paths::child(folder, "values.yaml");
        let text = located.snapshot().read(&path).ok()?;
        Some(Layer {
            repository: Some(located.source.repo_url.clone()),
            ..parsed(located, path, text.into())
        })
    };
    let charts = paths::child(&chart.directory, "charts");
    let vendored = located
        .snapshot()
        .list(&charts)
        .unwrap_or_default()
        .into_iter();
    let vendored = vendored
        .filter(|it| it.1.is_dir())
        .map(|it| Chart::load(located, &paths::child(&charts, &it.0)));
    let mut layers = Vec::new();
    for sub in vendored.chain(dependencies.local.iter().map(|it| Arc::clone(&it.chart))) {
        let declared = chart
            .dependencies
            .iter()
            .filter(|it| it["name"] == sub.name);
        let mut names =
            BTreeSet::from_iter(declared.map(|it| it["alias"].as_str().unwrap_or(&sub.name)));
        names.extend(names.is_empty().then_some(sub.name.as_str()));
        let own = read(&sub.directory);
        layers.extend(names.into_iter().filter_map(|name| {
            let own = own.clone()?;
            Some(Layer {
                values: Arc::new(Value::from_iter([(name, Value::clone(&own.values))])),
                prefix: Some(name.to_owned()),
                ..own
            })
        }));
    }
    layers.extend(read(&chart.directory));
    layers
}

fn given(task: &Task<'_>, options: &HelmOptions) -> Result<Vec<Layer>> {
    const OBJECT: &str = "helm.valuesObject";
    let files = values::located_files(task, options)?.into_iter();
    let mut layers = Vec::from_iter(files.map(|(repository, file)| Layer {
        repository: Some(repository).filter(|it| !it.is_empty()),
        ..parsed(task.located, file.label, file.content)
    }));
    layers.extend((!options.values.is_empty()).then(|| Layer {
        replaced_by: options.values_object.as_ref().map(|_| OBJECT),
        ..parsed(
            task.located,
            "helm.values".to_owned(),
            options.values.as_bytes().into(),
        )
    }));
    layers.extend(
        options
            .values_object
            .clone()
            .map(|it| Layer::new(OBJECT, it)),
    );
    let parameters = arguments::parameters(task, options).into_iter();
    layers.extend(parameters.map(|it| Layer::of_parameter(&it.name, &it.value)));
    for file in &options.file_parameters {
        let content = values::parameter_file(task, &file.path)?.content;
        layers.push(Layer::of_parameter(
            &file.name,
            &String::from_utf8_lossy(&content),
        ));
    }
    Ok(layers)
}
