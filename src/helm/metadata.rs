//! `Chart.yaml`: reading it, checking it, and `.Chart`.

use serde_json::Value as Json;

use super::values::read_yaml;
use super::version::Version;
use crate::error::{Error, Result};
use crate::manifest::float::format_float;
use crate::template::Param::Any;
use crate::template::{
    Element, Function, List, Map, NamedType, Struct, Value, is_printable, unsupported,
};
use crate::versions;

#[derive(Clone, Copy)]
enum Kind {
    /// Kept as written.
    Verbatim,
    /// Has each kind of space made a plain one, and loses what cannot be printed.
    Text,
    Texts,
    Flag,
    Annotations,
    Anything,
    Structs(&'static NamedType, &'static [Field]),
}

/// A field's name in Go and in YAML.
type Field = (&'static str, &'static str, Kind);

const CHART: &[Field] = &[
    ("Name", "name", Kind::Text),
    ("Home", "home", Kind::Text),
    ("Sources", "sources", Kind::Texts),
    ("Version", "version", Kind::Verbatim),
    ("Description", "description", Kind::Text),
    ("Keywords", "keywords", Kind::Texts),
    (
        "Maintainers",
        "maintainers",
        Kind::Structs(&MAINTAINER_TYPE, MAINTAINER),
    ),
    ("Icon", "icon", Kind::Text),
    ("APIVersion", "apiVersion", Kind::Verbatim),
    ("Condition", "condition", Kind::Text),
    ("Tags", "tags", Kind::Text),
    ("AppVersion", "appVersion", Kind::Text),
    ("Deprecated", "deprecated", Kind::Flag),
    ("Annotations", "annotations", Kind::Annotations),
    ("KubeVersion", "kubeVersion", Kind::Text),
    (
        "Dependencies",
        "dependencies",
        Kind::Structs(&DEPENDENCY_TYPE, DEPENDENCY),
    ),
    ("Type", "type", Kind::Verbatim),
];

const MAINTAINER: &[Field] = &[
    ("Name", "name", Kind::Text),
    ("Email", "email", Kind::Text),
    ("URL", "url", Kind::Text),
];

const DEPENDENCY: &[Field] = &[
    ("Name", "name", Kind::Text),
    ("Version", "version", Kind::Text),
    ("Repository", "repository", Kind::Text),
    ("Condition", "condition", Kind::Text),
    ("Tags", "tags", Kind::Texts),
    ("Enabled", "enabled", Kind::Flag),
    ("ImportValues", "import-values", Kind::Anything),
    ("Alias", "alias", Kind::Verbatim),
];

const METHODS: &[Function] = &[Function::new("Validate", &[Any], |_| {
    Err(unsupported("Validate"))
})];
const CHART_TYPE: NamedType = NamedType {
    name: "struct { chart.Metadata; IsRoot bool }",
    methods: METHODS,
};
const MAINTAINER_TYPE: NamedType = NamedType {
    name: "*chart.Maintainer",
    methods: METHODS,
};
const DEPENDENCY_TYPE: NamedType = NamedType {
    name: "*chart.Dependency",
    methods: METHODS,
};

pub struct Metadata {
    pub name: String,
    pub version: String,
    pub kube_version: String,
    pub is_library: bool,
    /// Whether `requirements.yaml` is also one of its files.
    pub is_v1: bool,
    /// Helm treats a chart without the key unlike one with an empty list.
    pub dependencies: Option<Vec<Dependency>>,
    /// By their names in YAML, with Go's types.
    fields: Json,
}

#[derive(Clone)]
pub struct Dependency(Json);

impl Dependency {
    /// `name`, `version`, `condition` or `alias`.
    pub fn text(&self, field: &str) -> &str {
        self.0[field].as_str().unwrap_or_default()
    }

    /// The key of its values.
    pub fn effective_name(&self) -> &str {
        Some(self.text("alias"))
            .filter(|alias| !alias.is_empty())
            .unwrap_or(self.text("name"))
    }

    /// Whether it is always enabled, under its own name, and imports nothing.
    pub fn is_plain(&self) -> bool {
        let options = ["alias", "condition", "tags", "import-values"];
        options.iter().all(|option| self.0[option].is_null())
    }

    pub fn tags(&self) -> impl Iterator<Item = &str> {
        items(&self.0["tags"]).iter().filter_map(Json::as_str)
    }

    /// Each path in the subchart's values, and where it goes in the parent's.
    pub fn imports(&self) -> Result<Vec<(String, String)>> {
        let import = |entry: &Json| match (entry, &entry["child"], &entry["parent"]) {
            (Json::String(name), ..) => Ok((format!("exports.{name}"), ".".to_owned())),
            (_, Json::String(child), Json::String(parent)) => Ok((child.clone(), parent.clone())),
            _ => Err(unsupported(
                "an entry of import-values without a child and a parent",
            )),
        };
        items(&self.0["import-values"]).iter().map(import).collect()
    }

    /// As templates see it, once it has turned out to be enabled.
    fn settled(&self) -> Result<Json> {
        let mut fields = self.0.clone();
        let imports = self.imports()?.into_iter();
        let imports =
            imports.map(|(child, parent)| serde_json::json!({"child": child, "parent": parent}));
        fields["import-values"] = imports.collect();
        fields["name"] = self.effective_name().into();
        fields["enabled"] = true.into();
        Ok(fields)
    }
}

fn items(list: &Json) -> &[Json] {
    list.as_array().map_or(&[], Vec::as_slice)
}

impl Metadata {
    pub fn read(chart: &[u8], requirements: Option<&[u8]>) -> Result<Self> {
        let read = |name, content| {
            let fields = read_yaml(content).and_then(|json| Reader(content).object(&json, CHART));
            fields.map_err(|error| error.context(format_args!("cannot load {name}")))
        };
        let mut fields = read("Chart.yaml", chart)?;
        if let Some(content) = requirements {
            let required = read("requirements.yaml", content)?;
            for (key, value) in required.as_object().into_iter().flatten() {
                // Go would decode each entry over the one in the same place.
                if key != "dependencies" || !items(&fields[key]).is_empty() {
                    return Err(unsupported("a requirements.yaml that overlaps Chart.yaml"));
                }
                fields[key] = value.clone();
            }
        }
        if fields["apiVersion"].as_str().is_none_or(str::is_empty) {
            fields["apiVersion"] = "v1".into();
        }
        let text = |key: &str| fields[key].as_str().unwrap_or_default().to_owned();
        let dependencies = fields["dependencies"].as_array();
        let metadata = Self {
            name: text("name"),
            version: text("version"),
            kube_version: text("kubeVersion"),
            is_library: text("type") == "library",
            is_v1: text("apiVersion") == "v1",
            dependencies: dependencies.map(|all| all.iter().cloned().map(Dependency).collect()),
            fields,
        };
        metadata.check().map(|()| metadata)
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        let dependencies =
            |it: &Self| Vec::from_iter(it.dependencies.iter().flatten().map(|it| it.0.clone()));
        self.fields == other.fields && dependencies(self) == dependencies(other)
    }

    fn check(&self) -> Result<()> {
        let invalid = |problem: String| Err(Error::new(format!("Chart.yaml: {problem}")));
        let (name, version) = (&self.name, &self.version);
        if !matches!(self.fields["apiVersion"].as_str(), Some("v1" | "v2")) || name.contains('.') {
            return Err(unsupported(format_args!(
                "the apiVersion or the name of the chart {name}"
            )));
        }
        if name.is_empty() || name.contains('/') {
            return invalid(format!("chart.metadata.name {name:?} is invalid"));
        }
        if versions::Version::parse_loose(version).is_err() {
            return invalid(format!("chart.metadata.version {version:?} is invalid"));
        }
        if !matches!(
            self.fields["type"].as_str(),
            None | Some("" | "application" | "library")
        ) {
            return invalid("chart.metadata.type must be application or library".to_owned());
        }
        let mut names = std::collections::HashSet::new();
        for dependency in self.dependencies.iter().flatten() {
            let name = dependency.effective_name();
            let is_allowed = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
            if !dependency.text("alias").chars().all(is_allowed) {
                return invalid(format!("the alias {name:?} has disallowed characters"));
            }
            if !names.insert(name) {
                return invalid(format!(
                    "more than one dependency with name or alias {name:?}"
                ));
            }
        }
        Ok(())
    }

    /// `.Chart`, under the chart's alias and with only its enabled dependencies.
    pub fn value(
        &self,
        name: &str,
        enabled: &[Dependency],
        is_root: bool,
        version: Version,
    ) -> Result<Value> {
        let mut fields = self.fields.clone();
        fields["name"] = name.into();
        fields["dependencies"] = enabled
            .iter()
            .map(Dependency::settled)
            .collect::<Result<_>>()?;
        let is_root = Some(("IsRoot", is_root.into()));
        Ok(to_value(&fields, &CHART_TYPE, CHART, is_root, version))
    }
}

/// A struct in Helm 3, and in Helm 4 a map with the same keys.
fn to_value(
    object: &Json,
    named: &'static NamedType,
    layout: &[Field],
    extra: Option<(&'static str, Value)>,
    version: Version,
) -> Value {
    let (mut fields, mut json) = (Vec::new(), Vec::new());
    for &(name, key, kind) in layout {
        let value = field_value(&object[key], kind, version);
        if value.is_true() || key == "repository" {
            json.push((key, value.clone()));
        }
        fields.push((name, value));
    }
    fields.extend(extra.clone());
    json.extend(extra);
    if version.is_4() {
        return Value::map(fields);
    }
    Value::from(Struct {
        named,
        fields,
        json,
        text: None,
        printed: None,
        is_traced: false,
    })
}

fn field_value(json: &Json, kind: Kind, version: Version) -> Value {
    let list = |element, item: &dyn Fn(&Json) -> Value| {
        let items = items(json).iter().map(item);
        match version.is_4() {
            true => Value::list(items),
            false => List::nil_if_empty(element, items.collect()).into(),
        }
    };
    let strings = |json: &Json| match Value::from_json(json) {
        Value::Map(map) => Value::from(Map::new(Element::String, map.entries())),
        _ => Map::nil(Element::String).into(),
    };
    match kind {
        Kind::Verbatim | Kind::Text => json.as_str().unwrap_or_default().into(),
        Kind::Flag => json.as_bool().unwrap_or_default().into(),
        Kind::Annotations => strings(json),
        Kind::Texts => list(Element::String, &Value::from_json),
        Kind::Anything => list(Element::Any, &strings),
        Kind::Structs(named, layout) => list(Element::Other(named.name), &|item| {
            to_value(item, named, layout, None, version)
        }),
    }
}

/// Gives parsed YAML the types of a Go struct. It holds the text that was parsed.
struct Reader<'a>(&'a [u8]);

impl Reader<'_> {
    fn object(&self, json: &Json, layout: &[Field]) -> Result<Json> {
        let mut object = serde_json::Map::new();
        for (key, value) in json
            .as_object()
            .ok_or_else(|| Error::new("expected a map"))?
        {
            match layout
                .iter()
                .find(|field| field.1.eq_ignore_ascii_case(key))
            {
                Some(_) if value.is_null() => {}
                Some((_, name, kind)) if name == key || json.get(name).is_none() => {
                    let value = self
                        .field(value, *kind)
                        .map_err(|error| error.context(key))?;
                    object.insert((*name).to_owned(), value);
                }
                Some(_) => return Err(unsupported(format_args!("{key} in two spellings"))),
                None => {}
            }
        }
        Ok(object.into())
    }

    fn field(&self, json: &Json, kind: Kind) -> Result<Json> {
        let plain = |c: char| if c.is_whitespace() { ' ' } else { c };
        match (kind, json) {
            (Kind::Verbatim, _) => Ok(self.text(json)?.into()),
            (Kind::Text, _) => {
                let text = self.text(json)?;
                Ok(String::from_iter(text.chars().map(plain).filter(|c| is_printable(*c))).into())
            }
            (Kind::Flag, Json::Bool(_)) | (Kind::Anything, Json::Array(_)) => Ok(json.clone()),
            (Kind::Texts, Json::Array(all)) => {
                all.iter().map(|it| self.field(it, Kind::Text)).collect()
            }
            (Kind::Structs(_, layout), Json::Array(all)) => {
                all.iter().map(|item| self.object(item, layout)).collect()
            }
            (Kind::Annotations, Json::Object(entries)) => entries
                .iter()
                .map(|(key, value)| Ok((key, self.text(value)?)))
                .collect(),
            _ => Err(Error::new("the value has the wrong type")),
        }
    }

    /// A number or a boolean becomes text, so `1.10` is `1.1`.
    fn text(&self, json: &Json) -> Result<String> {
        let is_written_so = |digits: &str| {
            let mut words = self.0.split(u8::is_ascii_whitespace);
            words.any(|word| word == digits.as_bytes())
        };
        match json {
            Json::Null => Ok(String::new()),
            Json::String(text) => Ok(text.clone()),
            Json::Bool(flag) => Ok(flag.to_string()),
            Json::Number(number) => match (number.as_i64(), number.as_f64().unwrap_or_default()) {
                (Some(whole), _)
                    if whole.unsigned_abs() < 1_000_000 || is_written_so(&whole.to_string()) =>
                {
                    Ok(whole.to_string())
                }
                // Go keeps only the digits of a 32-bit float.
                (None, float) if float.abs() < 1e6 => {
                    Ok(format_float((float as f32).to_string().parse()?))
                }
                _ => Err(unsupported("so large a number where text belongs")),
            },
            _ => Err(Error::new("expected text")),
        }
    }
}
