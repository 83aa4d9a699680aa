//! Who says what an Application or ApplicationSet is, and what they say on each side.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::error::Error;
use crate::manifest::Resource;
use crate::report::AppId;
use crate::side::Pair;

/// What puts an app into the cluster.
#[derive(Clone, Debug, PartialEq)]
pub enum Manager {
    /// Nothing that is known: the cluster's copy is all there is.
    Cluster,
    /// The cluster's copy beside another definition, which may not have replaced it yet or at all.
    /// Only what it reads can select it.
    ClusterAsFallback,
    /// A file that is taken as applied by hand.
    File(String),
    /// A file that a parent which failed would have rendered.
    FileOfFailedParent(String),
    /// Whatever installs the chart or kustomization of this file. The app only stands for that.
    Installer(String),
    Parent(AppId),
    /// A parent that deploys to another cluster, where a name may mean another app.
    RemoteParent(AppId),
}

/// What a manager has for an app on one side.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Manifest {
    #[default]
    Absent,
    Defined(Resource),
    /// The manager is new to an app that already exists, and this is how it exists.
    Adopted(Resource),
    /// The manager failed, so the app need not be absent.
    Unknown,
    /// Its file no longer parses, which is not a removal.
    Broken(Error),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Definition {
    pub manager: Manager,
    pub manifests: Pair<Manifest>,
    /// The parent that the change takes the app from.
    pub former_parent: Option<AppId>,
}

impl Manager {
    pub fn file(&self) -> Option<&str> {
        match self {
            Self::File(path) | Self::FileOfFailedParent(path) | Self::Installer(path) => Some(path),
            Self::Cluster | Self::ClusterAsFallback | Self::Parent(_) | Self::RemoteParent(_) => {
                None
            }
        }
    }

    pub fn parent(&self) -> Option<&AppId> {
        match self {
            Self::Parent(parent) | Self::RemoteParent(parent) => Some(parent),
            Self::Cluster
            | Self::ClusterAsFallback
            | Self::File(_)
            | Self::FileOfFailedParent(_)
            | Self::Installer(_) => None,
        }
    }
}

impl Manifest {
    pub fn object(&self) -> Option<&Resource> {
        match self {
            Self::Defined(object) | Self::Adopted(object) => Some(object),
            Self::Absent | Self::Unknown | Self::Broken(_) => None,
        }
    }

    pub fn spec(&self) -> Option<&Value> {
        Some(&self.object()?.value()["spec"])
    }
}

impl Definition {
    pub fn new(manager: Manager, manifests: Pair<Manifest>) -> Self {
        Self {
            manager,
            manifests,
            former_parent: None,
        }
    }

    /// The apps among one manager's resources, each paired with itself on the other side.
    /// Of several with one name, equal ones are paired first, and the others in order.
    pub fn all_in(manager: &Manager, resources: Pair<&[Resource]>) -> Vec<(AppId, Self)> {
        let mut copies = BTreeMap::<AppId, Pair<Vec<&Resource>>>::new();
        for (id, object) in with_ids(resources.base) {
            copies.entry(id).or_default().base.push(object);
        }
        for (id, object) in with_ids(resources.target) {
            copies.entry(id).or_default().target.push(object);
        }
        let manifest =
            |object: Option<&Resource>| object.cloned().map_or(Manifest::Absent, Manifest::Defined);
        let mut definitions = Vec::new();
        for (id, Pair { base, target }) in copies {
            let mut gained = target.iter().copied().filter(|it| !base.contains(it));
            let successor = |old| {
                (
                    Some(old),
                    Some(old)
                        .filter(|_| target.contains(&old))
                        .or_else(|| gained.next()),
                )
            };
            let mut pairs = Vec::from_iter(base.iter().copied().map(successor));
            pairs.extend(gained.map(|new| (None, Some(new))));
            for (base, target) in pairs {
                definitions.push((
                    id.clone(),
                    Self::new(manager.clone(), Pair { base, target }.map(manifest)),
                ));
            }
        }
        definitions
    }

    pub fn objects(&self) -> impl Iterator<Item = &Resource> {
        self.manifests.iter().filter_map(Manifest::object)
    }

    pub fn is_bootstrap(&self) -> bool {
        matches!(self.manager, Manager::Installer(_))
    }

    pub fn is_added(&self) -> bool {
        self.manifests.base.object().is_none()
    }

    pub fn is_removed(&self) -> bool {
        self.manifests.target == Manifest::Absent
    }

    /// Whether the change edits the app. A parent's own diff shows a child's metadata.
    pub fn is_edited(&self) -> bool {
        let Pair { base, target } = &self.manifests;
        let has_other_object = base.object() != target.object();
        has_other_object && (self.manager.file().is_some() || base.spec() != target.spec())
    }

    /// Whether both deploy the same folders to the same place, whatever their other options.
    pub fn resembles(&self, other: &Self) -> bool {
        fn outline(app: &Resource) -> (Vec<&str>, &Value) {
            let paths = sources(app)
                .iter()
                .map(|source| source["path"].as_str().unwrap_or_default());
            let paths = paths.map(|path| path.trim_matches(['.', '/']));
            (
                paths.collect(),
                &app.value()["spec"]["destination"]["namespace"],
            )
        }
        self.objects().any(|own| {
            other
                .objects()
                .any(|theirs| outline(own) == outline(theirs))
        })
    }

    /// Whether a side names the same folders and value files as `app` does.
    pub fn reads_like(&self, app: &Resource) -> bool {
        fn named_files(app: &Resource) -> impl Iterator<Item = [&Value; 2]> {
            sources(app)
                .iter()
                .map(|source| [&source["path"], &source["helm"]["valueFiles"]])
        }
        self.objects()
            .any(|own| named_files(own).eq(named_files(app)))
    }
}

fn with_ids(resources: &[Resource]) -> impl Iterator<Item = (AppId, &Resource)> {
    resources
        .iter()
        .filter_map(|object| Some((AppId::of(object)?, object)))
}

/// An Application's sources as they are written.
pub fn sources(app: &Resource) -> &[Value] {
    let spec = &app.value()["spec"];
    let single = spec["sourceHydrator"].get("drySource");
    match spec["sources"].as_array() {
        Some(sources) if single.is_none() && !sources.is_empty() => sources,
        _ => std::slice::from_ref(single.unwrap_or(&spec["source"])),
    }
}

/// Every `(URL, revision)` in an app's or a set's spec: sources, templates and git generators.
pub fn repo_references(manifest: &Resource) -> Vec<(&str, &str)> {
    fn collect<'a>(value: &'a Value, found: &mut Vec<(&'a str, &'a str)>) {
        if let Some(url) = value["repoURL"].as_str() {
            let revision = value["targetRevision"]
                .as_str()
                .or(value["revision"].as_str());
            return found.push((url, revision.filter(|it| !it.is_empty()).unwrap_or("HEAD")));
        }
        match value {
            Value::Object(fields) => fields.values().for_each(|field| collect(field, found)),
            Value::Array(items) => items.iter().for_each(|item| collect(item, found)),
            _ => {}
        }
    }
    let mut found = Vec::new();
    collect(&manifest.value()["spec"], &mut found);
    found
}
