//! What an app reads in the repository under review, and whether a change reaches it.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::declared::{DeclaredPath, declared_paths};
use super::reader::Reader;
use super::reads::{Input, Reads};
use super::site::Site;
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
        let site = Site::open(renderer, app, source, &checkout, &mut inputs.reads)?;
        if plugin::add_inputs(&site, inputs)? {
            return Ok(());
        }
        let source_type = source_types::of(&site, &mut inputs.reads)?;
        note_upgrade(renderer, Some(source_type), inputs);
        (source_type.add_inputs)(&site, local, inputs)?;
        // Argo CD keeps its last render until a declared path changes, whatever the revision.
        if site.env.used_revision() && declared_paths(app, source).is_empty() {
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
            let mut site = Site::unopened(renderer, app, source, &checkout);
            site.path = directory;
            helm::add_own_inputs(&site, inputs);
            helm::add_ref_inputs(&site, local, inputs);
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
    note_upgrade(renderer, source_type, inputs);
    // Only the spec is looked at, so any checkout will do; without a local one there is no input.
    if let Some(snapshot) = app.sources().iter().find_map(local) {
        let checkout = unversioned(source, snapshot);
        let site = Site::unopened(renderer, app, source, &checkout);
        helm::add_ref_inputs(&site, local, inputs);
        if site.env.used_revision() {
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

/// A source of unknown type may use either tool.
fn note_upgrade(renderer: &Renderer, source_type: Option<&SourceType>, inputs: &mut Inputs) {
    let tools = &renderer.options.tools;
    let may_be = |wanted: &SourceType| source_type.is_none_or(|known| known.name == wanted.name);
    if tools.target_helm.is_some() && may_be(&HELM) {
        inputs.upgraded_tool = Some("--target-helm");
    } else if tools.target_kustomize.is_some() && may_be(&KUSTOMIZE) {
        inputs.upgraded_tool = Some("--target-kustomize");
    }
}

/// For a kustomization that inflates charts.
pub(super) fn note_use_of_helm(renderer: &Renderer, inputs: &mut Inputs) {
    note_upgrade(renderer, Some(&HELM), inputs);
}
