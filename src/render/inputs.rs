//! What an app reads in the repository under review, and whether a change reaches it.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::declared::{DeclaredPath, declared_paths};
use super::located::LocatedSource;
use super::reader::Reader;
use super::reads::{Input, Reads};
use super::source_types::{self, HELM, KUSTOMIZE, SourceType};
use super::{Checkout, Local, Renderer, helm, paths, plugin};
use crate::argocd::{Application, Source, SourceOrigin};
use crate::error::Result;
use crate::git::{ContentId, Snapshot};

/// Every file that an app's render depends on, those that were looked for in vain included.
#[derive(Default)]
pub struct Inputs {
    pub(super) reads: Reads,
    declared: Vec<DeclaredPath>,
    snapshot: Option<Snapshot>,
    whole_tree: Option<String>,
    pub(super) reads_elsewhere: bool,
    pub(super) blocked: Option<String>,
    upgraded_tool: Option<&'static str>,
    stand_ins: Vec<StandInReads>,
    pub tools: ToolUse,
}

/// The tools that render an app, as far as that can be told without a render.
#[derive(Clone, Default)]
pub struct ToolUse {
    /// By the names of their source types.
    pub known: BTreeSet<&'static str>,
    /// What its sources give as `kustomize.version`.
    pub versions: BTreeSet<String>,
    /// Files that were not looked through may call for any other.
    pub is_open: bool,
}

impl ToolUse {
    pub fn may_include(&self, tool: &str) -> bool {
        self.is_open || self.known.contains(tool)
    }

    pub fn extend(&mut self, other: &Self) {
        self.known.extend(&other.known);
        self.versions.extend(other.versions.iter().cloned());
        self.is_open |= other.is_open;
    }

    fn add_version_of(&mut self, source: &Source) {
        let versions = source.kustomize.iter().map(|it| it.version.clone());
        self.versions.extend(versions.filter(|it| !it.is_empty()));
    }
}

/// What a tool reads in place of a plugin, and what the plugin is taken to read beyond that.
struct StandInReads {
    read: Reads,
    /// Among `read`, but without effect on what the tool yields.
    unused: BTreeSet<String>,
    folder: String,
    declared: Vec<DeclaredPath>,
}

impl StandInReads {
    fn misses(&self, file: &str) -> bool {
        let is_override = paths::file_name(file).starts_with(".argocd-source");
        let is_plugins = paths::below(&self.folder, file).is_some()
            || self.declared.iter().any(|entry| entry.covers(file));
        is_plugins && !is_override && (self.unused.contains(file) || !self.read.holds(file))
    }
}

/// Why one changed file selects an app.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reason {
    /// Each file names the next, and the last one changed.
    pub chain: Vec<String>,
    /// The app has `manifest-generate-paths`, and they leave this input out.
    pub undeclared: bool,
    /// The file is an input only because the app depends on the whole tree.
    pub assumed: bool,
}

impl Inputs {
    /// One reason for each changed file that is an input. `changed` must be sorted.
    pub fn reached_by(&self, changed: &[String]) -> Vec<Reason> {
        let mut reasons = BTreeMap::new();
        for input in self.reads.iter() {
            for file in input.changed_among(changed) {
                reasons.entry(file).or_insert_with(|| Reason {
                    chain: self.chain(input, file),
                    undeclared: self.leaves_out(file),
                    assumed: false,
                });
            }
        }
        if self.whole_tree.is_some() {
            for file in changed {
                reasons.entry(file).or_insert_with(|| Reason {
                    chain: vec![file.clone()],
                    undeclared: false,
                    assumed: true,
                });
            }
        }
        reasons.into_values().collect()
    }

    /// Why every file of the repository counts as an input, if that is so.
    pub fn whole_tree(&self) -> Option<&str> {
        self.whole_tree.as_deref()
    }

    /// The plugin that the app needs and that may not run unasked, such as `the plugin cdk8s`.
    pub fn blocked(&self) -> Option<&str> {
        self.blocked.as_deref()
    }

    /// The changed files that a plugin is taken to read, and the tool that stands in for it does
    /// not. Only files that exist on this side count, so ask both sides.
    pub fn unread_by_stand_in(&self, changed: &[String]) -> Vec<String> {
        let exists = |file: &str| {
            let snapshot = self.snapshot.as_ref();
            snapshot.is_some_and(|it| it.entry(file) != Ok(None))
        };
        let is_missed = |file: &str| self.stand_ins.iter().any(|it| it.misses(file));
        let unread = changed
            .iter()
            .filter(|file| is_missed(file) && exists(file));
        unread.cloned().collect()
    }

    /// The flag that gives this app another tool on the target side, which selects it by itself.
    pub fn upgraded_tool(&self) -> Option<&'static str> {
        self.upgraded_tool
    }

    /// Whether the render also reads files that are not in this repository.
    pub fn reads_elsewhere(&self) -> bool {
        self.reads_elsewhere
    }

    /// Whether any file that the app reads here passes the test, or they cannot be listed.
    pub fn any_file(&self, test: &dyn Fn(&Snapshot, &str, ContentId) -> bool) -> bool {
        self.snapshot.as_ref().is_some_and(|snapshot| {
            let files = self.reads.files(snapshot).ok();
            files.is_none_or(|files| files.iter().any(|(path, it)| test(snapshot, path, it.id)))
        })
    }

    pub(super) fn depend_on_whole_tree(&mut self, cause: impl Into<String>) {
        self.whole_tree.get_or_insert_with(|| cause.into());
    }

    /// Takes on the inputs of the tools that render the source in place of its plugin.
    pub(super) fn add_stand_in(
        &mut self,
        located: &LocatedSource<'_>,
        tools: Self,
        unused: BTreeSet<String>,
    ) {
        self.reads.extend(&tools.reads);
        let mut folder = Reads::default();
        Reader::new(located.snapshot(), &mut folder).watch_all(&located.directory);
        self.reads.extend(&folder);
        self.whole_tree = self.whole_tree.take().or(tools.whole_tree);
        self.blocked = self.blocked.take().or(tools.blocked);
        self.upgraded_tool = self.upgraded_tool.or(tools.upgraded_tool);
        self.reads_elsewhere |= tools.reads_elsewhere;
        self.tools.is_open = true;
        self.stand_ins.push(StandInReads {
            read: tools.reads,
            unused,
            folder: located.directory.clone(),
            declared: declared_paths(located.app, &located.source),
        });
    }

    /// A source of unknown type may use either tool.
    pub(super) fn note_use_of(&mut self, renderer: &Renderer, source_type: Option<&SourceType>) {
        self.tools.known.extend(source_type.map(|it| it.name));
        let tools = &renderer.options.tools;
        let may_be = |tool: &SourceType| source_type.is_none_or(|known| known.name == tool.name);
        if tools.target_helm.is_some() && may_be(&HELM) {
            self.upgraded_tool = Some("--target-helm");
        } else if tools.target_kustomize.is_some() && may_be(&KUSTOMIZE) {
            self.upgraded_tool = Some("--target-kustomize");
        }
    }

    fn leaves_out(&self, file: &str) -> bool {
        !self.declared.is_empty() && !self.declared.iter().any(|entry| entry.covers(file))
    }

    /// Follows each file back to the first one that named it.
    fn chain(&self, input: &Input, changed: &str) -> Vec<String> {
        let mut chain = vec![changed.to_owned()];
        let mut named_by = input.named_by.as_deref();
        while let Some(file) = named_by.filter(|file| !chain.iter().any(|seen| seen == file)) {
            chain.push(file.to_owned());
            let holder = self.reads.iter().find(|input| input.holds(file));
            named_by = holder.and_then(|input| input.named_by.as_deref());
        }
        chain.reverse();
        chain
    }

    /// Declared paths only ever add inputs.
    fn declare(&mut self, app: &Application, source: &Source, snapshot: &Snapshot) {
        let mut watches = Reads::default();
        for entry in declared_paths(app, source) {
            // On a source that only lends its files, `.` would add the whole repository.
            if source.yields_manifests() || !entry.path.is_empty() {
                let (folder, covering) = (paths::literal_prefix(&entry.path), entry.clone());
                let prefix = folder.to_owned();
                let filter = move |name: &str| covering.covers(&paths::child(&prefix, name));
                Reader::new(snapshot, &mut watches).watch(folder, filter);
            }
            self.declared.push(entry);
        }
        // Shared inputs come last, so a file that is also read keeps the chain that explains it.
        self.reads.share(&Arc::new(watches));
    }
}

pub(super) fn collect(renderer: &Renderer, app: &Application, local: Local<'_>) -> Inputs {
    let mut inputs = Inputs::default();
    for source in app.sources() {
        let snapshot = local(source);
        if snapshot.is_some() {
            inputs.snapshot.clone_from(&snapshot);
        }
        match &snapshot {
            _ if !source.yields_manifests() => {}
            Some(snapshot) => add_local(renderer, app, source, snapshot, local, &mut inputs),
            None => add_foreign(renderer, app, source, local, &mut inputs),
        }
        if let Some(snapshot) = &snapshot {
            inputs.declare(app, source, snapshot);
        }
    }
    inputs
}

fn add_local(
    renderer: &Renderer,
    app: &Application,
    source: &Source,
    snapshot: &Snapshot,
    local: Local<'_>,
    inputs: &mut Inputs,
) {
    let checkout = unversioned(source, snapshot.clone());
    let mut add = || -> Result<()> {
        let located = LocatedSource::open(renderer, app, source, &checkout, &mut inputs.reads)?;
        if !plugin::add_inputs(&located, local, inputs)? {
            let source_type = source_types::of(&located, &mut inputs.reads)?;
            inputs.note_use_of(renderer, Some(source_type));
            inputs.tools.add_version_of(&located.source);
            (source_type.add_inputs)(&located, local, inputs)?;
            // A remote base may inflate a chart.
            inputs.tools.is_open |= source_type.name == KUSTOMIZE.name && inputs.reads_elsewhere;
        }
        // Argo CD keeps its last render until a declared path changes, whatever the revision.
        if located.env.used_revision() && declared_paths(app, source).is_empty() {
            inputs.depend_on_whole_tree("it uses ARGOCD_APP_REVISION, which every commit changes");
        }
        Ok(())
    };
    // The render fails the same way for as long as what was read up to here stays the same. It is
    // reported when anything in the app's own folder changes, too.
    if let Err(error) = add() {
        log::debug!("{}: {error}", app.name());
        if let Ok(directory) = paths::join("", &source.path) {
            Reader::new(snapshot, &mut inputs.reads).watch_all(&directory);
            // The folder may only be out of sight, in a submodule, while its values are here.
            let mut located = LocatedSource::unopened(renderer, app, source, &checkout);
            located.path = directory;
            helm::add_own_inputs(&located, inputs);
            helm::add_ref_inputs(&located, local, inputs);
        }
    }
}

/// A source from elsewhere reads this repository only through `$ref` files.
fn add_foreign(
    renderer: &Renderer,
    app: &Application,
    source: &Source,
    local: Local<'_>,
    inputs: &mut Inputs,
) {
    inputs.reads_elsewhere = true;
    let source_type = match source_types::with_options(source).next() {
        None if source.origin() == SourceOrigin::Chart => Some(&HELM),
        explicit => explicit,
    };
    inputs.note_use_of(renderer, source_type);
    inputs.tools.add_version_of(source);
    inputs.tools.is_open |=
        source.plugin.is_none() && source_type.is_none_or(|it| it.name == KUSTOMIZE.name);
    // Only the spec is looked at, so any checkout will do; without a local one there is no input.
    if let Some(snapshot) = app.sources().iter().find_map(local) {
        let checkout = unversioned(source, snapshot);
        let located = LocatedSource::unopened(renderer, app, source, &checkout);
        helm::add_ref_inputs(&located, local, inputs);
        if located.env.used_revision() {
            inputs.depend_on_whole_tree("a file's path holds a revision that is not known yet");
        }
    }
}

/// Inputs hold for any revision, so none is known while they are worked out.
fn unversioned(source: &Source, snapshot: Snapshot) -> Checkout {
    Checkout {
        snapshot,
        revision: String::new(),
        repo_url: source.repo_url.clone(),
    }
}
