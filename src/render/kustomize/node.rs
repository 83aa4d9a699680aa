//! What one kustomization names. Every path is checked here, before kustomize starts.

use std::sync::Arc;

use serde_json::Value;

use super::fields::{self, HelmChart, Role};
use super::remote::{self, Remote};
use super::{ksops, plugin_config};
use crate::error::{Context, Error, Result};
use crate::git::Snapshot;
use crate::manifest::well_known::KUSTOMIZATIONS;
use crate::manifest::{decode_text, yaml};
use crate::render::paths;
use crate::render::reader::Reader;
use crate::render::reads::Reads;

/// A folder with a kustomization.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub directory: String,
    /// Set where its resources configure plugins: the folder from which their paths start.
    pub configures: Option<String>,
}

#[derive(Default)]
pub struct Node {
    pub directory: String,
    /// The kustomization file. For an app's own patches and components it is empty.
    pub file: String,
    pub reads: Arc<Reads>,
    pub children: Vec<Place>,
    pub remotes: Vec<(String, Remote)>,
    /// The folders of charts that are in the repository.
    pub local_charts: Vec<String>,
    /// Charts that kustomize would pull, with the folders where it looks for them first.
    pub pulled_charts: Vec<(String, HelmChart)>,
    pub secret_files: Vec<String>,
    /// Plugins that are not built in, each as a user should see it before allowing it.
    pub plugins: Vec<String>,
    /// These are not among `plugins`, since a build can do without running them.
    pub ksops: Vec<ksops::Generator>,
    /// Why there may be inputs besides `reads`.
    pub doubt: Option<String>,
    /// Why there may be paths that were not checked.
    pub unchecked: Option<String>,
    /// Whether it names something that does not exist, which kustomize will report.
    pub names_absent_path: bool,
    pub error: Option<Error>,
}

impl Node {
    pub fn uses_helm(&self) -> bool {
        !self.local_charts.is_empty() || !self.pulled_charts.is_empty()
    }

    pub fn read(snapshot: &Snapshot, place: &Place) -> Self {
        let mut builder = Builder::new(snapshot, place);
        match builder.parse_kustomization() {
            Ok(kustomization) => builder.add_kustomization(kustomization),
            Err(error) => builder.fail(error),
        }
        builder.finish()
    }

    /// For what an Application adds to the kustomization in `place`.
    pub fn from_additions(snapshot: &Snapshot, place: &Place, additions: Value) -> Self {
        let mut builder = Builder::new(snapshot, place);
        builder.add_kustomization(additions);
        builder.finish()
    }
}

/// Where a reference is written, and from which folder it starts.
#[derive(Clone)]
struct Origin {
    file: String,
    root: String,
    in_plugin_config: bool,
}

struct Builder<'a> {
    snapshot: &'a Snapshot,
    place: &'a Place,
    node: Node,
    reads: Reads,
}

impl<'a> Builder<'a> {
    fn new(snapshot: &'a Snapshot, place: &'a Place) -> Self {
        let node = Node {
            directory: place.directory.clone(),
            ..Node::default()
        };
        Self {
            snapshot,
            place,
            node,
            reads: Reads::default(),
        }
    }

    fn finish(self) -> Node {
        Node {
            reads: Arc::new(self.reads),
            ..self.node
        }
    }

    fn fail(&mut self, error: Error) {
        self.node.error.get_or_insert(error);
    }

    fn reader(&mut self, origin: &Origin) -> Reader<'_> {
        let reader = Reader::new(self.snapshot, &mut self.reads);
        match origin.file.as_str() {
            "" => reader,
            file => reader.named_by(file),
        }
    }

    /// Whoever leads to this folder records the file itself, so that the chain goes through it.
    fn parse_kustomization(&mut self) -> Result<Value> {
        let mut unrecorded = Reads::default();
        let mut reader = Reader::new(self.snapshot, &mut unrecorded);
        self.node.file = find_kustomization(&mut reader, &self.place.directory)?;
        let file = &self.node.file;
        let parsed = yaml::parse_first(&decode_text(&self.snapshot.read(file)?).context(file)?);
        if parsed.is_err() {
            self.node.doubt = Some(format!("{file} does not parse"));
        }
        parsed.context(&self.node.file)
    }

    fn add_kustomization(&mut self, mut kustomization: Value) {
        let origin = Origin {
            file: self.node.file.clone(),
            root: self.place.directory.clone(),
            in_plugin_config: false,
        };
        let mut references = Vec::new();
        let mut collect = |role, path: &mut String| references.push((role, path.clone()));
        if let Some(field) = fields::visit_kustomization(&mut kustomization, &mut collect).first() {
            self.node.doubt = Some(format!("{} has the unknown field {field}", origin.file));
        }
        if self.place.configures.is_some() && fields::rewrites_resources(&kustomization) {
            self.leave_unchecked(format!(
                "{} rewrites the configuration of plugins",
                origin.file
            ));
        }
        let charts = fields::charts_of_kustomization(&kustomization);
        self.add_document(&origin, &kustomization, references, charts);
    }

    /// Goes on after an error, so that the inputs are complete.
    fn add_document(
        &mut self,
        origin: &Origin,
        document: &Value,
        references: Vec<(Role, String)>,
        charts: Vec<HelmChart>,
    ) {
        let mut errors = Vec::new();
        if let Some(field) = fields::ambiguous_field(document) {
            errors.push(Error::new(format!(
                "the field {field} is given twice, in different case"
            )));
        }
        for (role, reference) in references {
            errors.extend(self.follow(origin, role, &reference).err());
        }
        for chart in charts {
            errors.extend(self.add_chart(origin, chart).err());
        }
        if let Some(error) = errors.into_iter().next() {
            let file = Some(origin.file.as_str()).filter(|file| !file.is_empty());
            self.fail(error.context(file.unwrap_or("the app's kustomize options")));
        }
    }

    fn follow(&mut self, origin: &Origin, role: Role, reference: &str) -> Result<()> {
        if matches!(role, Role::FileOrInline | Role::PluginConfig)
            && let Some(objects) = plugin_config::inline_objects(reference)
        {
            if role == Role::PluginConfig {
                self.add_plugin_configs(&origin.file, &origin.root, reference, objects);
            }
            // Kustomize tries the entry as a path if it finds any fault with the objects.
            let as_path = paths::join(&origin.root, reference).map_err(|_| {
                Error::new("an inline entry, read as a path, is outside the repository")
            })?;
            if self.snapshot.resolve(&as_path)?.entry.is_none() {
                return Ok(());
            }
        }
        let may_be_folder = matches!(role, Role::Resource | Role::PluginConfig);
        let configures = match role {
            Role::PluginConfig => Some(origin.root.clone()),
            Role::Resource => self.place.configures.clone(),
            _ => None,
        };
        if remote::is_http(reference) && !may_be_folder {
            self.add_remote(origin, reference, Remote::FILE, false);
            return Ok(());
        }
        let path = paths::join(&origin.root, reference);
        if !remote::is_http(reference) && self.is_file(origin, path.as_deref().ok())? {
            return self.add_file(origin, role, &path?, configures);
        }
        if may_be_folder && let Some(remote) = Remote::parse(reference)? {
            self.add_remote(origin, reference, remote, configures.is_some());
            return Ok(());
        }
        self.add_folder(origin, &path?, may_be_folder, configures)
    }

    fn is_file(&mut self, origin: &Origin, path: Option<&str>) -> Result<bool> {
        let found = path
            .map(|path| self.reader(origin).find(path))
            .transpose()?;
        Ok(found.flatten().is_some_and(|found| found.entry.is_file()))
    }

    fn add_file(
        &mut self,
        origin: &Origin,
        role: Role,
        path: &str,
        configures: Option<String>,
    ) -> Result<()> {
        self.reader(origin).file(path)?;
        if role == Role::SecretFile {
            self.node.secret_files.push(path.to_owned());
        }
        if let Some(root) = configures {
            let text = decode_text(&self.snapshot.read(path)?).context(path)?;
            let objects = yaml::parse_documents(&text).context(path)?;
            self.add_plugin_configs(path, &root, &text, objects);
        }
        Ok(())
    }

    fn add_folder(
        &mut self,
        origin: &Origin,
        path: &str,
        is_allowed: bool,
        configures: Option<String>,
    ) -> Result<()> {
        let mut reader = self.reader(origin);
        let Some(found) = reader.find(path)? else {
            self.node.names_absent_path = true;
            return Ok(());
        };
        let directory = found.path;
        if !is_allowed {
            reader.watch_all(&directory);
            return Err(Error::new(format!(
                "{} is a directory, not a file",
                paths::display(path)
            )));
        }
        find_kustomization(&mut reader, &directory)?;
        self.node.children.push(Place {
            directory,
            configures,
        });
        Ok(())
    }

    fn add_remote(&mut self, origin: &Origin, url: &str, remote: Remote, is_plugin_config: bool) {
        if is_plugin_config {
            self.leave_unchecked(format!("{} takes plugins from a URL", origin.file));
        }
        if origin.in_plugin_config {
            self.leave_unchecked(format!("a plugin in {} reads a URL", origin.file));
        } else {
            self.node.remotes.push((url.to_owned(), remote));
        }
    }

    fn leave_unchecked(&mut self, why: String) {
        self.node.doubt.get_or_insert_with(|| why.clone());
        self.node.unchecked.get_or_insert(why);
    }

    fn add_plugin_configs(&mut self, file: &str, root: &str, text: &str, objects: Vec<Value>) {
        let origin = Origin {
            file: file.to_owned(),
            root: root.to_owned(),
            in_plugin_config: true,
        };
        if plugin_config::has_merge_key(text) {
            self.leave_unchecked(format!("{file} configures a plugin with a YAML merge key"));
        }
        for mut config in plugin_config::flatten(objects) {
            let mut references = Vec::new();
            let mut collect = |role, path: &mut String| references.push((role, path.clone()));
            let function = plugin_config::function(&config);
            if !fields::visit_builtin(&mut config, &mut collect) || function.is_some() {
                let kind = config["kind"].as_str().unwrap_or("a plugin");
                let runs = function.unwrap_or_else(|| config["apiVersion"].to_string());
                let description = format!("{kind} in {file}: {runs}");
                if ksops::is_generator(&config) {
                    let generator = ksops::Generator {
                        file: file.to_owned(),
                        root: root.to_owned(),
                        description,
                        config: config.clone(),
                    };
                    let files = generator.references().into_iter();
                    let files = files.map(str::to_owned).chain(generator.own_program());
                    references.extend(files.map(|path| (Role::File, path)));
                    self.node.ksops.push(generator);
                } else {
                    let doubt = format!("{file} uses the plugin {kind}");
                    self.node.doubt.get_or_insert(doubt);
                    self.node.plugins.push(description);
                }
            }
            let charts = Vec::from_iter(fields::chart_of_builtin(&config));
            self.add_document(&origin, &config, references, charts);
        }
    }

    fn add_chart(&mut self, origin: &Origin, chart: HelmChart) -> Result<()> {
        chart.check()?;
        let home = if chart.home.is_empty() {
            "charts"
        } else {
            &chart.home
        };
        let mut folder = paths::join(&origin.root, home)?;
        if !chart.repo.is_empty() && !chart.version.is_empty() {
            folder = paths::join(&folder, &format!("{}-{}", chart.name, chart.version))?;
        }
        let folder = paths::join(&folder, &chart.name)?;
        if self.reader(origin).tree(&folder)? {
            self.node.local_charts.push(folder);
        } else if chart.repo.is_empty() {
            self.node.names_absent_path = true;
        } else {
            self.node.pulled_charts.push((folder, chart));
        }
        Ok(())
    }
}

/// The real path of a folder's kustomization file. All of its possible names are recorded.
pub fn find_kustomization(reader: &mut Reader<'_>, directory: &str) -> Result<String> {
    let mut found = None;
    for name in KUSTOMIZATIONS {
        let file = reader.file(&paths::child(directory, name))?;
        found = found.or(file);
    }
    found.ok_or_else(|| {
        reader.watch_all(directory);
        Error::new(format!(
            "{} has no kustomization.yaml",
            paths::display(directory)
        ))
        .with_hint("add one, or correct the path that leads there")
    })
}
