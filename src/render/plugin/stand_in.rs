//! What renders an app in place of a plugin that cannot run.
//!
//! Most plugins wrap Kustomize, Helm or plain manifests and fill in a few placeholders. So the tool
//! that the app's folder shows gives nearly the same manifests, with the placeholders left in.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use regex::bytes::Regex;

use super::definition::{self, Plugin};
use super::helm_options;
use crate::argocd::DirectoryOptions;
use crate::error::{Error, ErrorKind, Result};
use crate::git::Entry;
use crate::manifest::well_known::KUSTOMIZATIONS;
use crate::render::located::LocatedSource;
use crate::render::source_types::{self, DIRECTORY, HELM, KUSTOMIZE, SourceType};
use crate::render::{Inputs, Local, Rendered, Task, kustomize, paths};
use crate::report::{FindingCode, Hides, Warning, WarningCode};

const CHART_FILE: &str = "Chart.yaml";
/// Folders of variants, among which only the plugin can choose.
const VARIANTS: [&str; 5] = ["base", "bases", "overlays", "envs", "environments"];

static KIND: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?m)(?:^|[{,]\s*)["']?kind["']?\s*:"#).expect("the pattern is valid")
});

pub struct StandIn<'a> {
    /// Such as `the plugin lovely`.
    subject: String,
    name: String,
    /// Whether `--plugin-as` says what the plugin is.
    pub is_settled: bool,
    parts: Vec<Part<'a>>,
}

/// One folder, as the source that its tool would be given.
struct Part<'a> {
    tool: &'static SourceType,
    located: LocatedSource<'a>,
    /// A chart in the same folder, whose output the kustomization takes.
    chart: Option<LocatedSource<'a>>,
}

impl<'a> StandIn<'a> {
    /// Gives nothing where the folder shows no tool, as with helmfile or cdk8s.
    pub fn find(
        located: &LocatedSource<'a>,
        name: &str,
        plugin: Option<&Plugin>,
    ) -> Result<Option<Self>> {
        let stated = located.renderer.options.plugin_as.get(name);
        let stated = stated.and_then(|tool| source_types::named(tool));
        let planner = Planner { located, plugin };
        let parts = match stated {
            Some(tool) if tool.name == DIRECTORY.name => {
                vec![planner.directory(&planner.manifests()?)]
            }
            Some(tool) => vec![planner.part(tool, &located.directory)],
            None => planner.guess()?,
        };
        Ok((!parts.is_empty()).then(|| Self {
            subject: definition::subject(name),
            name: name.to_owned(),
            is_settled: stated.is_some(),
            parts,
        }))
    }

    /// What the tools read. Their failures are for the render to report.
    pub fn inputs(&self, local: Local<'_>) -> Inputs {
        let mut inputs = Inputs::default();
        for part in &self.parts {
            let chart = part.chart.iter().map(|located| (&HELM, located));
            for (tool, located) in chart.chain([(part.tool, &part.located)]) {
                inputs.note_use_of(located.renderer, Some(tool));
                let _ = (tool.add_inputs)(located, local, &mut inputs);
            }
        }
        inputs
    }

    /// The files in charts' folders that helm is handed but makes no use of, such as the values of
    /// another environment.
    pub fn unused_files(&self) -> Result<BTreeSet<String>> {
        let mut unused = BTreeSet::new();
        for part in &self.parts {
            if part.tool.name == HELM.name {
                unused.extend(unused_by_chart(&part.located)?);
            } else if let Some(chart) = &part.chart {
                let mut inputs = Inputs::default();
                let _ = (part.tool.add_inputs)(&part.located, &|_| None, &mut inputs);
                let files = unused_by_chart(chart)?.into_iter();
                unused.extend(files.filter(|file| !inputs.reads.holds(file)));
            }
        }
        Ok(unused)
    }

    pub fn render(&self, task: &Task<'_>, rendered: &mut Rendered) -> Result<()> {
        let (subject, tools) = (&self.subject, self.tools());
        for part in &self.parts {
            part.render(task, rendered)
                .map_err(|error| match self.is_settled {
                    true => error,
                    false => self.failure(error),
                })?;
        }
        let message =
            format!("rendered as {tools} in place of {subject}; placeholders stay as they are");
        rendered.note(FindingCode::StandIn, message);
        if !self.is_settled {
            let message = format!("{subject} was not run, and is guessed to be {tools}");
            let gap = Warning::new(WarningCode::StandIn, message).with_hint(self.ways_out());
            rendered.warnings.push(gap.hiding(Hides::Differences));
        }
        Ok(())
    }

    /// The real plugin may well succeed.
    fn failure(&self, error: Error) -> Error {
        let doing = format!(
            "{} was not run, and its stand-in ({}) fails",
            self.subject,
            self.tools()
        );
        let error = error.context(doing).or_kind(ErrorKind::Unavailable);
        error.with_hint("mend that, or run the plugin with --plugin FILE or --allow-exec")
    }

    fn tools(&self) -> String {
        let charts = self.parts.iter().filter_map(|part| part.chart.as_ref());
        let names = self.parts.iter().map(|part| part.tool.name);
        let names = BTreeSet::from_iter(names.chain(charts.map(|_| HELM.name)));
        Vec::from_iter(names).join(" and ")
    }

    fn ways_out(&self) -> String {
        let run = "run it with --plugin FILE or --allow-exec";
        match self.parts.as_slice() {
            [part] if part.chart.is_none() && !self.name.is_empty() => {
                let setting = format!("{}={}", self.name, part.tool.name);
                format!("if that is all it does, pass --plugin-as {setting}; or {run}")
            }
            _ => run.to_owned(),
        }
    }
}

impl Part<'_> {
    fn render(&self, task: &Task<'_>, rendered: &mut Rendered) -> Result<()> {
        let at = |located| Task {
            located,
            job: task.job,
            attempt: task.attempt,
        };
        let Some(chart) = &self.chart else {
            return (self.tool.render)(&at(&self.located), rendered);
        };
        let mut from_helm = Rendered::default();
        (HELM.render)(&at(chart), &mut from_helm)?;
        kustomize::render_after(&at(&self.located), from_helm, rendered)
    }
}

struct Planner<'s, 'a> {
    located: &'s LocatedSource<'a>,
    plugin: Option<&'s Plugin>,
}

impl<'a> Planner<'_, 'a> {
    fn guess(&self) -> Result<Vec<Part<'a>>> {
        if let Some(part) = self.marked(&self.located.directory)? {
            return Ok(vec![part]);
        }
        let names = self.located.snapshot().list(&self.located.directory)?;
        let manifests = self.manifests()?;
        let mut parts = Vec::from_iter((!manifests.is_empty()).then(|| self.directory(&manifests)));
        if !names
            .iter()
            .any(|(name, _)| VARIANTS.contains(&name.as_str()))
        {
            for (name, _) in names.iter().filter(|(_, entry)| entry.is_dir()) {
                parts.extend(self.marked(&paths::child(&self.located.directory, name))?);
            }
        }
        Ok(parts)
    }

    /// The part for a folder with a kustomization, a chart or both.
    fn marked(&self, directory: &str) -> Result<Option<Part<'a>>> {
        let names = self.located.snapshot().list(directory)?;
        let has = |wanted: &[&str]| {
            names
                .iter()
                .any(|(name, _)| wanted.contains(&name.as_str()))
        };
        Ok(match (has(&KUSTOMIZATIONS), has(&[CHART_FILE])) {
            (true, has_chart) => Some(Part {
                chart: has_chart.then(|| self.part(&HELM, directory).located),
                ..self.part(&KUSTOMIZE, directory)
            }),
            (false, true) => Some(self.part(&HELM, directory)),
            (false, false) => None,
        })
    }

    fn part(&self, tool: &'static SourceType, directory: &str) -> Part<'a> {
        let own = self.located;
        let mut source = own.source.clone();
        // It stays a plugin's source, which Argo CD's build options do not apply to.
        source.plugin.get_or_insert_default();
        if tool.name == HELM.name {
            source.helm = Some(helm_options::of(own, self.plugin).into());
        }
        let located = LocatedSource {
            source,
            path: directory.to_owned(),
            directory: directory.to_owned(),
            env: own.env.clone(),
            ..*own
        };
        Part {
            tool,
            located,
            chart: None,
        }
    }

    /// The files below the app's folder, but for those of charts and kustomizations in it.
    fn files(&self) -> Result<Vec<(String, Entry)>> {
        let mut files = self.located.snapshot().walk(&self.located.directory)?;
        let is_marker = |name: &str| name == CHART_FILE || KUSTOMIZATIONS.contains(&name);
        let markers = files
            .iter()
            .filter(|(path, _)| is_marker(paths::file_name(path)));
        let mut marked = Vec::from_iter(markers.map(|(path, _)| paths::parent(path).to_owned()));
        marked.retain(|folder| *folder != self.located.directory);
        files.retain(|(path, entry)| {
            !entry.is_dir() && !marked.iter().any(|it| paths::below(it, path).is_some())
        });
        Ok(files)
    }

    /// The files that hold manifests, by their paths below the app's folder.
    fn manifests(&self) -> Result<Vec<String>> {
        let mut names = Vec::new();
        for (path, _) in &self.files()? {
            let name = paths::below(&self.located.directory, path).unwrap_or_default();
            let is_data = [".yaml", ".yml", ".json"]
                .iter()
                .any(|it| name.ends_with(it));
            let is_hidden = name.split('/').any(|part| part.starts_with('.'));
            let holds_manifest = |text: Vec<u8>| {
                KIND.is_match(&text) && memchr::memmem::find(&text, b"apiVersion").is_some()
            };
            if is_data && !is_hidden && self.located.snapshot().read(path).is_ok_and(holds_manifest)
            {
                names.push(name.to_owned());
            }
        }
        Ok(names)
    }

    fn directory(&self, files: &[String]) -> Part<'a> {
        let pattern = |file: &String| file.replace(['{', '}', '[', ']', ',', '*', '\\'], "?");
        let names = Vec::from_iter(files.iter().map(pattern));
        let mut part = self.part(&DIRECTORY, &self.located.directory);
        let options = DirectoryOptions {
            recurse: true,
            // No file is called `/`, and it keeps the list from being empty.
            include: format!("{{/,{}}}", names.join(",")),
            ..DirectoryOptions::default()
        };
        part.located.source.directory = Some(options.into());
        part
    }
}

fn unused_by_chart(chart: &LocatedSource<'_>) -> Result<Vec<String>> {
    const OWN: [&str; 10] = [
        CHART_FILE,
        "Chart.lock",
        "requirements.yaml",
        "requirements.lock",
        "values.yaml",
        "values.schema.json",
        ".helmignore",
        "templates",
        "charts",
        "crds",
    ];
    let snapshot = chart.snapshot();
    let mut files = snapshot.walk(&chart.directory)?;
    files.retain(|(_, entry)| !entry.is_dir());
    let name = |path| paths::below(&chart.directory, path).unwrap_or_default();
    let mut templates = files
        .iter()
        .filter(|(path, _)| name(path).starts_with("templates/"));
    let reads_files = templates.any(|(path, _)| {
        let text = snapshot.read(path).unwrap_or_default();
        memchr::memmem::find(&text, b".Files").is_some()
    });
    let value_files = chart.source.helm.iter().flat_map(|helm| &helm.value_files);
    let passed = Vec::from_iter(value_files.filter_map(|entry| {
        let file = entry
            .rsplit(['?', '!'])
            .next()?
            .trim_start_matches("secrets://");
        paths::join_rooted(&chart.directory, file).ok()
    }));
    let is_used = |path: &String| {
        let name = paths::below(&chart.directory, path).unwrap_or_default();
        OWN.contains(&name.split('/').next().unwrap_or_default())
            || passed.contains(path)
            || reads_files && !name.contains("values") && !name.starts_with("helmfile")
    };
    let paths = files.iter().map(|(path, _)| path);
    Ok(paths.filter(|path| !is_used(path)).cloned().collect())
}
