//! Argo CD's settings as its Helm chart, its operator or a Kustomize generator will make them, read from their
//! inputs. That needs neither the chart nor the network.

use serde_json::{Map, Value, json};

use crate::argocd::bundled::release_of;
use crate::argocd::{CONFIG_MAP, PARAMS_CONFIG_MAP, REPO_SERVER, SECRET_TYPE_LABEL};
use crate::git::paths::file_name;
use crate::manifest::{Resource, yaml};

/// The chart's values hold this, wherever they stand.
const KEYWORD: &str = "configs:";
/// A kustomization names Argo CD's manifests or its image with this.
const UPSTREAM: &str = "argoproj/argo";
pub const KEYWORDS: [&str; 2] = [KEYWORD, UPSTREAM];

/// The keys beside the data in the chart's `configs.cm` and `configs.params`.
const CHART_SWITCHES: [&str; 2] = ["create", "annotations"];

/// `read` gives the text of a file beside the document.
pub fn objects_made_by(document: &Value, read: &dyn Fn(&str) -> Option<String>) -> Vec<Resource> {
    let mut objects = Vec::new();
    from_values(document, &mut objects);
    objects.extend(from_operator(document));
    objects.extend(version_in(document).map(repo_server));
    let generators = document["configMapGenerator"]
        .as_array()
        .into_iter()
        .flatten();
    for generator in
        generators.filter(|it| it["name"] == CONFIG_MAP || it["name"] == PARAMS_CONFIG_MAP)
    {
        let namespace = generator["namespace"]
            .as_str()
            .or(document["namespace"].as_str());
        let mut object = config_map(&generator["name"], generated_data(generator, read));
        object.set_namespace(namespace.unwrap_or_default());
        objects.push(object);
    }
    objects
}

/// The values may be a file of their own, under an umbrella chart's key, or inside an app or a kustomization.
fn from_values(value: &Value, objects: &mut Vec<Resource>) {
    let configs = &value["configs"];
    for (key, name) in [("cm", CONFIG_MAP), ("params", PARAMS_CONFIG_MAP)] {
        if let Some(mut data) = configs[key].as_object().cloned() {
            data.retain(|key, _| !CHART_SWITCHES.contains(&key.as_str()));
            objects.push(config_map(&name.into(), data));
        }
    }
    let tag = value["global"]["image"]["tag"].as_str();
    let is_charts = configs["cm"].is_object() || configs["params"].is_object();
    objects.extend(
        tag.filter(|it| is_charts && !it.is_empty())
            .map(repo_server),
    );
    match &configs["clusterCredentials"] {
        Value::Object(by_name) => {
            objects.extend(by_name.iter().map(|(name, it)| cluster_secret(name, it)))
        }
        Value::Array(all) => objects.extend(
            all.iter()
                .filter_map(|it| Some(cluster_secret(it["name"].as_str()?, it))),
        ),
        _ => {}
    }
    match value {
        Value::Object(fields) => fields.values().for_each(|it| from_values(it, objects)),
        Value::Array(items) => items.iter().for_each(|it| from_values(it, objects)),
        Value::String(text) if text.contains(KEYWORD) && text.contains('\n') => {
            yaml::parse_first(text)
                .iter()
                .filter(|it| it.is_object())
                .for_each(|it| from_values(it, objects));
        }
        _ => {}
    }
}

fn from_operator(document: &Value) -> Option<Resource> {
    let spec = Some(&document["spec"]).filter(|_| document["kind"] == "ArgoCD")?;
    let fields = [
        ("kustomizeBuildOptions", "kustomize.buildOptions"),
        ("resourceExclusions", "resource.exclusions"),
        ("resourceInclusions", "resource.inclusions"),
        (
            "resourceTrackingMethod",
            "application.resourceTrackingMethod",
        ),
    ];
    let mut data = Map::from_iter(
        fields
            .into_iter()
            .filter_map(|(field, key)| Some((key.to_owned(), spec.get(field)?.clone()))),
    );
    data.extend(spec["extraConfig"].as_object().cloned().unwrap_or_default());
    let mut object = config_map(&CONFIG_MAP.into(), data);
    object.set_namespace(
        document["metadata"]["namespace"]
            .as_str()
            .unwrap_or_default(),
    );
    Some(object)
}

/// The version that an operator's ArgoCD asks for, or that a kustomization installs.
fn version_in(document: &Value) -> Option<&str> {
    if document["kind"] == "ArgoCD" {
        return document["spec"]["version"].as_str();
    }
    let items = |key: &str| document[key].as_array().into_iter().flatten();
    let is_argocd = |it: &&Value| {
        it["name"]
            .as_str()
            .is_some_and(|it| it.ends_with("argoproj/argocd"))
    };
    let tag = items("images")
        .filter(is_argocd)
        .find_map(|it| it["newTag"].as_str());
    tag.or_else(|| {
        let urls = items("resources")
            .chain(items("bases"))
            .filter_map(Value::as_str);
        let mut rests = urls.filter_map(|url| Some(url.split_once("argoproj/argo-cd")?.1));
        let parts = |rest| str::split(rest, ['/', '=', '&']);
        rests.find_map(|rest| parts(rest).find(|it| release_of(it).is_some()))
    })
}

fn repo_server(tag: &str) -> Resource {
    let container = json!({"name": REPO_SERVER, "image": format!("argocd:{tag}")});
    Resource::new(json!({
        "apiVersion": "apps/v1",
        "kind": "Deployment",
        "metadata": {"name": format!("argocd-{REPO_SERVER}")},
        "spec": {"template": {"spec": {"containers": [container]}}},
    }))
}

fn generated_data(generator: &Value, read: &dyn Fn(&str) -> Option<String>) -> Map<String, Value> {
    let entries = |key: &str| {
        Vec::from_iter(
            generator[key]
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(Value::as_str),
        )
    };
    let envs = Vec::from_iter(entries("envs").into_iter().filter_map(read));
    let lines = envs
        .iter()
        .flat_map(|text| text.lines())
        .filter(|line| !line.starts_with('#'));
    let literals = lines
        .chain(entries("literals"))
        .filter_map(|it| it.split_once('='));
    let mut data = Map::from_iter(
        literals.map(|(key, value)| (key.to_owned(), value.trim_matches(['"', '\'']).into())),
    );
    for entry in entries("files") {
        let (key, path) = entry.split_once('=').unwrap_or((file_name(entry), entry));
        data.extend(read(path).map(|text| (key.to_owned(), text.into())));
    }
    data
}

fn config_map(name: &Value, data: Map<String, Value>) -> Resource {
    Resource::new(
        json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": data}),
    )
}

/// Without its credentials, which no preview from files needs.
fn cluster_secret(name: &str, cluster: &Value) -> Resource {
    let mut labels = cluster["labels"].as_object().cloned().unwrap_or_default();
    labels.insert(SECRET_TYPE_LABEL.to_owned(), "cluster".into());
    let has_cluster_resources =
        cluster["clusterResources"] == true || cluster["clusterResources"] == "true";
    Resource::new(json!({
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": {"name": format!("argocd-cluster-{name}"), "labels": labels, "annotations": cluster["annotations"]},
        "stringData": {
            "name": name,
            "server": cluster["server"],
            "project": cluster["project"],
            "namespaces": cluster["namespaces"],
            "clusterResources": has_cluster_resources.to_string(),
        },
    }))
}
