//! An Argo CD that is known only from manifests.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::objects;
use super::plane::{Access, ControlPlane, ListedApps, Listing};
use crate::argocd::{
    self, CONFIG_MAP, Capabilities, Destination, PARAMS_CONFIG_MAP, RegisteredCluster, Settings,
    string_map,
};
use crate::cluster::{Cluster, USUAL_NAMESPACE};
use crate::fetch::CredentialStore;
use crate::manifest::Resource;
use crate::report::{Warning, WarningCode};

/// The keys of which copies that disagree can change a render.
const RENDERING_KEYS: [&str; 6] = [
    "helm.",
    "kustomize.",
    "jsonnet.",
    "resource.exclusions",
    "resource.inclusions",
    "applicationsetcontroller.",
];

pub struct Files {
    settings: Arc<Settings>,
    objects: Vec<Resource>,
    were_named: bool,
    warnings: Vec<Warning>,
}

impl Files {
    /// The objects are the base side's, so that a branch cannot change how it is judged.
    /// `were_named` says that the user chose the files, so that what they lack does not exist.
    pub fn new<'a>(
        written: impl Iterator<Item = &'a Resource>,
        rendered: &'a [Resource],
        namespace: Option<&str>,
        were_named: bool,
    ) -> Self {
        let written = Vec::from_iter(written);
        // What was rendered has its patches and its namespace.
        let copies = |name| {
            let is_copy = move |it: &&Resource| objects::is_config_map(it) && it.name() == name;
            let is_rendered = rendered.iter().any(|it| is_copy(&it));
            rendered
                .iter()
                .chain(written.iter().copied().take_while(move |_| !is_rendered))
                .filter(is_copy)
        };
        let stated = likeliest_namespace(&Vec::from_iter(written.iter().copied().chain(rendered)));
        let mut warnings = Vec::new();
        let mut settings = Settings {
            namespace: namespace.or(stated).unwrap_or(USUAL_NAMESPACE).to_owned(),
            config: merged_data(copies(CONFIG_MAP), &mut warnings),
            params: merged_data(copies(PARAMS_CONFIG_MAP), &mut warnings),
            ..Settings::default()
        };
        if !were_named && copies(CONFIG_MAP).next().is_none() {
            // It changes only builds that would fail without it.
            settings.config.insert(
                "kustomize.buildOptions".to_owned(),
                "--enable-helm".to_owned(),
            );
        }
        Self {
            settings: Arc::new(settings),
            objects: written
                .iter()
                .copied()
                .filter(|it| objects::is_setting(it))
                .cloned()
                .collect(),
            were_named,
            warnings,
        }
    }

    fn list<T>(&self, is_of_kind: fn(&Resource) -> bool, read: fn(&Resource) -> T) -> Listing<T> {
        let found = Vec::from_iter(self.objects.iter().filter(|it| is_of_kind(it)).map(read));
        match self.were_named && !found.is_empty() {
            true => Listing::All(found),
            false => Listing::Some(found),
        }
    }
}

impl ControlPlane for Files {
    fn name(&self) -> &str {
        "the files"
    }

    fn settings(&self) -> &Arc<Settings> {
        &self.settings
    }

    fn apps(&self) -> Option<&Arc<ListedApps>> {
        None
    }

    fn projects(&self) -> Listing<Resource> {
        self.list(objects::is_project, Resource::clone)
    }

    fn clusters(&self) -> Listing<RegisteredCluster> {
        self.list(objects::is_cluster_secret, RegisteredCluster::from_secret)
    }

    fn repositories_of(&self, _project: &str) -> Listing<String> {
        Listing::Some(Vec::new())
    }

    fn credentials(&self) -> Option<Arc<dyn CredentialStore>> {
        None
    }

    fn kubernetes(&self) -> Option<Cluster> {
        None
    }

    fn reach(&self, _destination: &Destination) -> Access {
        Access::NotAsked
    }

    fn default_capabilities(&self) -> Arc<Capabilities> {
        Arc::default()
    }

    fn warnings(&self) -> &[Warning] {
        &self.warnings
    }
}

/// Where most of the objects are that must be in Argo CD's namespace, or else most apps.
fn likeliest_namespace<'a>(objects: &[&'a Resource]) -> Option<&'a str> {
    let kinds: [fn(&Resource) -> bool; 3] = [objects::is_config_map, objects::is_setting, |it| {
        it.group() == argocd::GROUP
    }];
    kinds.into_iter().find_map(|is_of_kind| {
        let mut counts = BTreeMap::<&str, usize>::new();
        for object in objects
            .iter()
            .filter(|it| is_of_kind(it) && !it.namespace().is_empty())
        {
            *counts.entry(object.namespace()).or_default() += 1;
        }
        let likeliest = counts
            .into_iter()
            .max_by_key(|(name, count)| (*name == USUAL_NAMESPACE, *count));
        likeliest.map(|(name, _)| name)
    })
}

/// A repository often holds the upstream copy of a ConfigMap and patches to it.
fn merged_data<'a>(
    copies: impl Iterator<Item = &'a Resource>,
    warnings: &mut Vec<Warning>,
) -> BTreeMap<String, String> {
    let mut data = BTreeMap::new();
    for copy in copies {
        for (key, value) in string_map(&copy.value()["data"]) {
            let earlier = data.insert(key.clone(), value.clone());
            if earlier.is_some_and(|it| it != value)
                && RENDERING_KEYS.iter().any(|it| key.starts_with(it))
            {
                let message = format!(
                    "the copies of {} disagree about {key}, and the last was used",
                    copy.name()
                );
                warnings.push(
                    Warning::new(WarningCode::AssumedSettings, message)
                        .with_hint("choose one with --apps"),
                );
            }
        }
    }
    data
}
