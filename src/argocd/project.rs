//! The AppProject resource: what its apps may deploy, from where and to where.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;

use super::glob::Glob;
use super::{
    Application, Clusters, Destination, LabelSelector, Settings, decode, repo_url, string_map,
};
use crate::manifest::{Resource, ResourceId, yaml};

/// An app's project. One that could not be read restricts nothing.
#[derive(Clone, Debug, PartialEq)]
pub struct Project {
    pub name: String,
    labels: BTreeMap<String, String>,
    spec: Option<Spec>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    source_repos: Vec<String>,
    source_namespaces: Vec<String>,
    destinations: Vec<Destination>,
    permit_only_project_scoped_clusters: bool,
    cluster_resource_whitelist: Vec<KindRule>,
    cluster_resource_blacklist: Vec<KindRule>,
    /// Absent allows every kind, and empty allows none.
    namespace_resource_whitelist: Option<Vec<KindRule>>,
    namespace_resource_blacklist: Vec<KindRule>,
    sync_windows: Vec<SyncWindow>,
    signature_keys: Vec<Value>,
    source_integrity: Value,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct SyncWindow {
    applications: Vec<String>,
    clusters: Vec<String>,
    namespaces: Vec<String>,
    and_operator: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
struct KindRule {
    group: String,
    kind: String,
    name: String,
}

/// An entry of `globalProjects` in `argocd-cm`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct GlobalProject {
    project_name: String,
    label_selector: LabelSelector,
}

/// A destination cluster. What is not known of it is `None`.
#[derive(Clone, Copy)]
pub struct ProjectCluster<'a> {
    pub server: Option<&'a str>,
    pub name: Option<&'a str>,
    /// The project that its Secret scopes it to; empty for none.
    pub project: Option<&'a str>,
}

impl<'a> ProjectCluster<'a> {
    pub fn of(destination: &'a Destination, clusters: &'a Clusters) -> Self {
        let given = |text: &'a str| (!text.is_empty()).then_some(text);
        match clusters.find(destination) {
            Ok(cluster) => Self {
                server: Some(cluster.server.trim_end_matches('/')),
                name: Some(&cluster.name),
                project: Some(&cluster.project),
            },
            Err(_) => Self {
                server: given(&destination.server),
                name: given(&destination.name),
                project: None,
            },
        }
    }
}

impl Project {
    pub fn new(object: &Resource) -> Self {
        Self {
            name: object.name().to_owned(),
            labels: string_map(&object.value()["metadata"]["labels"]),
            spec: decode(&object.value()["spec"], "spec").ok(),
        }
    }

    /// A project of which only the name is known.
    pub fn unknown(name: &str) -> Self {
        Self {
            name: name.to_owned(),
            labels: BTreeMap::new(),
            spec: None,
        }
    }

    /// Adds what the project inherits from global projects, which `find` looks up by name.
    pub fn with_globals<'a>(
        mut self,
        settings: &Settings,
        find: impl Fn(&str) -> Option<&'a Self>,
    ) -> Self {
        for global in global_projects(settings) {
            if global.project_name != self.name
                && global
                    .label_selector
                    .matches(|key| self.labels.get(key).map(String::as_str))
                && let Some(spec) = &mut self.spec
                && let Some(inherited) =
                    find(&global.project_name).and_then(|global| global.spec.clone())
            {
                spec.inherit(inherited);
            }
        }
        self
    }

    /// Adds the repositories whose Secrets are scoped to this project.
    pub fn with_repositories(mut self, urls: Vec<String>) -> Self {
        if let Some(spec) = &mut self.spec {
            spec.source_repos.extend(urls);
        }
        self
    }

    pub fn permits_source(&self, url: &str) -> bool {
        let Some(spec) = &self.spec else {
            return true;
        };
        let url = repo_url::normalize(url);
        let hits = |pattern: &str| Glob::gobwas_paths(&repo_url::normalize(pattern)).matches(&url);
        let mut permitted = false;
        for entry in &spec.source_repos {
            match entry.strip_prefix('!') {
                Some(denied) if hits(denied) => return false,
                Some(_) => permitted = true,
                None => permitted |= entry == "*" || hits(entry),
            }
        }
        permitted
    }

    /// Whether Applications that live in `namespace` may use the project.
    pub fn permits_app_namespace(&self, namespace: &str, settings: &Settings) -> bool {
        let lists = |spec: &Spec| {
            spec.source_namespaces
                .iter()
                .any(|entry| Glob::namespace(entry).matches(namespace))
        };
        namespace.is_empty()
            || namespace == settings.namespace
            || self.spec.as_ref().is_none_or(lists)
    }

    /// A rule about something that is not known of the cluster is taken to permit it.
    pub fn permits_destination(&self, cluster: ProjectCluster, namespace: &str) -> bool {
        let Some(spec) = &self.spec else {
            return true;
        };
        let scoped_here = cluster.project.map(|project| project == self.name);
        if spec.permit_only_project_scoped_clusters && scoped_here == Some(false) {
            return false;
        }
        let mut permitted = scoped_here == Some(true);
        for rule in &spec.destinations {
            let on_cluster = |pattern: &str, known: Option<&str>| match known {
                Some(text) => !text.is_empty() && matches_or_negates(pattern, text),
                None => !pattern.is_empty(),
            };
            let (name, server) = (
                on_cluster(&rule.name, cluster.name),
                on_cluster(&rule.server, cluster.server),
            );
            let in_namespace = matches_or_negates(&rule.namespace, namespace);
            if (name || server) && in_namespace {
                permitted = true;
            } else if (rule.name.starts_with('!') && !name)
                || (rule.server.starts_with('!') && !server && in_namespace)
                || (rule.namespace.starts_with('!') && !in_namespace && server)
            {
                return false;
            }
        }
        permitted
    }

    /// Whether a sync window, allowing or denying, applies to the app.
    pub fn has_sync_window(&self, app: &Application) -> bool {
        let to = &app.spec.destination;
        let hits =
            |pattern: &String, name: &&str| !name.is_empty() && Glob::gobwas(pattern).matches(name);
        let applies = |window: &SyncWindow| {
            let lists = [
                (&window.applications, [app.name(), ""]),
                (&window.clusters, [&*to.server, &*to.name]),
                (&window.namespaces, [&*to.namespace, ""]),
            ];
            let lists = lists.iter().filter(|(patterns, _)| !patterns.is_empty());
            let hits = Vec::from_iter(lists.map(|(patterns, names)| {
                patterns
                    .iter()
                    .any(|it| it == "*" || names.iter().any(|name| hits(it, name)))
            }));
            hits.contains(&true) && !(window.and_operator && hits.contains(&false))
        };
        self.spec
            .iter()
            .flat_map(|spec| &spec.sync_windows)
            .any(applies)
    }

    pub fn asks_for_signatures(&self) -> bool {
        self.spec.as_ref().is_some_and(|spec| {
            let policies = spec.source_integrity["git"]["policies"].as_array();
            let verifies = |policy: &Value| policy["gpg"]["mode"] != "none";
            !spec.signature_keys.is_empty() || policies.is_some_and(|it| it.iter().any(verifies))
        })
    }

    pub fn has_same_spec(&self, other: &Self) -> bool {
        self.spec == other.spec
    }

    /// Whether it plainly permits every resource that `earlier` does, wherever that goes.
    pub fn is_as_wide_as(&self, earlier: &Self) -> bool {
        let (Some(new), Some(old)) = (&self.spec, &earlier.spec) else {
            return self.spec.is_none();
        };
        let covers = |wide: &[KindRule], narrow: &[KindRule]| {
            narrow
                .iter()
                .all(|rule| wide.iter().any(|it| it.covers(rule)))
        };
        let keeps = |old: &Destination| {
            let mut rules = new.destinations.iter();
            rules.any(|new| {
                includes(&new.server, &old.server)
                    && includes(&new.name, &old.name)
                    && includes(&new.namespace, &old.namespace)
            })
        };
        let denies = |rule: &&Destination| {
            [&rule.server, &rule.name, &rule.namespace]
                .iter()
                .any(|it| it.starts_with('!'))
        };
        covers(
            &new.cluster_resource_whitelist,
            &old.cluster_resource_whitelist,
        ) && covers(
            &old.cluster_resource_blacklist,
            &new.cluster_resource_blacklist,
        ) && covers(
            &old.namespace_resource_blacklist,
            &new.namespace_resource_blacklist,
        ) && new.namespace_resource_whitelist.as_ref().is_none_or(|new| {
            old.namespace_resource_whitelist
                .as_ref()
                .is_some_and(|old| covers(new, old))
        }) && old.destinations.iter().all(keeps)
            && new
                .destinations
                .iter()
                .filter(denies)
                .all(|rule| old.destinations.contains(rule))
    }

    /// A project that only a branch defines, and that so can vouch for no credential.
    pub fn permitting_nothing(name: &str) -> Self {
        Self {
            spec: Some(Spec::default()),
            ..Self::unknown(name)
        }
    }

    pub fn permits_resource(&self, id: &ResourceId, namespaced: bool) -> bool {
        let Some(spec) = &self.spec else {
            return true;
        };
        let lists = |rules: &[KindRule]| rules.iter().any(|rule| rule.matches(id));
        if namespaced {
            spec.namespace_resource_whitelist
                .as_deref()
                .is_none_or(lists)
                && !lists(&spec.namespace_resource_blacklist)
        } else {
            lists(&spec.cluster_resource_whitelist) && !lists(&spec.cluster_resource_blacklist)
        }
    }
}

impl Spec {
    fn inherit(&mut self, global: Self) {
        self.source_repos.extend(global.source_repos);
        self.destinations.extend(global.destinations);
        self.sync_windows.extend(global.sync_windows);
        self.cluster_resource_whitelist
            .extend(global.cluster_resource_whitelist);
        self.cluster_resource_blacklist
            .extend(global.cluster_resource_blacklist);
        self.namespace_resource_blacklist
            .extend(global.namespace_resource_blacklist);
        for rule in global.namespace_resource_whitelist.into_iter().flatten() {
            self.namespace_resource_whitelist
                .get_or_insert_default()
                .push(rule);
        }
    }
}

/// Whether one pattern plainly matches all that another does.
fn includes(wide: &str, narrow: &str) -> bool {
    wide == "*" || wide == narrow
}

impl KindRule {
    fn covers(&self, other: &Self) -> bool {
        includes(&self.group, &other.group)
            && includes(&self.kind, &other.kind)
            && (self.name.is_empty() || includes(&self.name, &other.name))
    }

    fn matches(&self, id: &ResourceId) -> bool {
        let hits =
            |pattern: &str, text: &str| pattern == "*" || Glob::path_match(pattern).matches(text);
        hits(&self.kind, &id.kind)
            && hits(&self.group, &id.group)
            && (self.name.is_empty() || hits(&self.name, &id.name))
    }
}

/// Argo CD, too, goes on without them when the setting does not parse.
fn global_projects(settings: &Settings) -> Vec<GlobalProject> {
    let setting = yaml::parse_first(settings.config("globalProjects"));
    setting
        .and_then(|value| decode(&value, "globalProjects"))
        .unwrap_or_default()
}

fn matches_or_negates(pattern: &str, text: &str) -> bool {
    match pattern.strip_prefix('!') {
        Some(negated) => !Glob::gobwas(negated).matches(text),
        None => pattern == "*" || Glob::gobwas(pattern).matches(text),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    const PROD: ProjectCluster = ProjectCluster {
        server: Some("https://prod.test"),
        name: Some("prod"),
        project: Some(""),
    };

    fn project(spec: Value) -> Project {
        Project::new(&Resource::new(
            json!({"metadata": {"name": "team"}, "spec": spec}),
        ))
    }

    fn id(group: &str, kind: &str, name: &str) -> ResourceId {
        ResourceId {
            group: group.into(),
            kind: kind.into(),
            name: name.into(),
            ..Default::default()
        }
    }

    #[test]
    fn an_app_outside_argocds_namespace_must_be_in_a_source_namespace() {
        let settings = Settings {
            namespace: "argocd".into(),
            ..Settings::default()
        };
        let project = project(json!({"sourceNamespaces": ["team-*", "/^ops[0-9]$/"]}));
        for (namespace, expected) in [
            ("argocd", true),
            ("team-a", true),
            ("ops1", true),
            ("ops", false),
        ] {
            assert_eq!(
                project.permits_app_namespace(namespace, &settings),
                expected,
                "{namespace}"
            );
        }
    }

    #[test]
    fn source_patterns_stop_at_slashes_and_denials_win() {
        let permits = |repos: Value| {
            project(json!({"sourceRepos": repos})).permits_source("https://Git.test/org/app.git")
        };
        assert!(permits(json!(["*"])));
        assert!(permits(json!(["https://git.test/org/*"])));
        assert!(permits(json!(["https://git.test/**"])));
        assert!(permits(json!(["!https://other.test/**"])));
        assert!(!permits(json!(["https://git.test/*"])));
        assert!(!permits(json!(["git@git.test:org/app.git"])));
        assert!(!permits(json!(["*", "!https://git.test/org/app"])));
        assert!(!permits(json!([])));
    }

    #[test]
    fn destinations_allow_by_server_or_name_and_negations_veto() {
        let any = json!({"server": "*", "namespace": "*"});
        let permits =
            |rules: Value| project(json!({"destinations": rules})).permits_destination(PROD, "web");
        assert!(permits(json!([{"name": "prod", "namespace": "w*"}])));
        assert!(permits(
            json!([{"server": "*", "namespace": "!kube-system"}])
        ));
        assert!(permits(
            json!([any, {"server": "!https://prod.test", "namespace": "db"}])
        ));
        assert!(!permits(json!([{"server": "*", "namespace": "db"}])));
        assert!(!permits(json!([any, {"server": "*", "namespace": "!web"}])));
        assert!(!permits(json!([any, {"name": "!prod", "namespace": "db"}])));
    }

    #[test]
    fn scoped_clusters_extend_or_limit_a_project() {
        let scoped = ProjectCluster {
            project: Some("team"),
            ..PROD
        };
        assert!(project(json!({})).permits_destination(scoped, "web"));
        let only_scoped = project(json!({
            "permitOnlyProjectScopedClusters": true,
            "destinations": [{"server": "*", "namespace": "*"}],
        }));
        assert!(only_scoped.permits_destination(scoped, "web"));
        assert!(!only_scoped.permits_destination(PROD, "web"));
    }

    #[test]
    fn a_cluster_known_only_by_name_is_not_denied_for_its_server() {
        let by_server =
            project(json!({"destinations": [{"server": "https://prod.test", "namespace": "web"}]}));
        let cluster = ProjectCluster {
            server: None,
            name: Some("prod"),
            project: None,
        };
        assert!(by_server.permits_destination(cluster, "web"));
        assert!(!by_server.permits_destination(cluster, "db"));
    }

    #[test]
    fn absent_lists_allow_namespaced_kinds_only() {
        let (map, namespace) = (id("", "ConfigMap", "a"), id("", "Namespace", "team-a"));
        assert!(project(json!({})).permits_resource(&map, true));
        assert!(!project(json!({})).permits_resource(&namespace, false));
        assert!(!project(json!({"namespaceResourceWhitelist": []})).permits_resource(&map, true));

        let by_name = project(json!({
            "clusterResourceWhitelist": [{"group": "*", "kind": "*"}],
            "clusterResourceBlacklist": [{"group": "", "kind": "Namespace", "name": "kube-*"}],
        }));
        assert!(by_name.permits_resource(&namespace, false));
        assert!(!by_name.permits_resource(&id("", "Namespace", "kube-system"), false));
    }

    #[test]
    fn global_projects_extend_the_projects_that_they_select() {
        let [global, inside, outside] = [
            json!({"metadata": {"name": "global"}, "spec": {"sourceRepos": ["*"]}}),
            json!({"metadata": {"name": "in", "labels": {"tier": "a"}}, "spec": {}}),
            json!({"metadata": {"name": "out"}, "spec": {}}),
        ]
        .map(|object| Project::new(&Resource::new(object)));
        let setting = "- projectName: global\n  labelSelector: {matchLabels: {tier: a}}";
        let settings = Settings {
            config: [("globalProjects".into(), setting.into())].into(),
            ..Settings::default()
        };
        let permits = |project: Project| {
            project
                .with_globals(&settings, |_| Some(&global))
                .permits_source("https://git.test/a")
        };
        assert!(permits(inside));
        assert!(!permits(outside));
    }
}
