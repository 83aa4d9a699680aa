//! Runs the templates of a chart and its subcharts, which share one namespace.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::capabilities::in_both;
use super::request::Request;
use super::tree::Tree;
use super::values::{at_path, table};
use crate::error::{Error, Result};
use crate::template::Param::{Any, Deep, Str};
use crate::template::yaml::{self, Layout};
use crate::template::{
    Args, Content, Function, Library, Limits, Map, MissingKey, NamedType, Options, Run, Template,
    Trace, Value, erase_no_value, ok, path, unsupported,
};

/// The type of `.Values`, `.Template` and `.` itself.
static VALUES: [NamedType; 2] = in_both!("", "Values", METHODS);

#[rustfmt::skip]
const METHODS: &[Function] = &[
    Function::new("AsMap", &[Any], as_map),
    Function::new("YAML", &[Deep], |a| ok(yaml::encode(a.value(0), Layout::Kubernetes)? + "\n")).handles(Content::Structs),
    Function::new("PathValue", &[Any, Str], path_value),
    Function::new("Table", &[Any, Str], |_| Err(unsupported("Table"))),
    Function::new("Encode", &[Any, Any], |_| Err(unsupported("Encode"))),
];

fn as_map(args: &Args) -> Result<Value> {
    let map = args.value(0).as_map().filter(|map| !map.is_empty());
    ok(map.map(|map| map.as_type(None)).unwrap_or_default())
}

fn path_value(args: &Args) -> Result<Value> {
    let value = args
        .value(0)
        .as_map()
        .and_then(|map| at_path(map, args.str(1)));
    let value = value.filter(|value| value.as_map().is_none());
    value.ok_or_else(|| Error::new(format!("{:?} is not a value", args.str(1))))
}

struct File<'t> {
    name: String,
    template: &'t Template,
    /// The path of its chart.
    chart: String,
    data: Map,
}

/// The output of each file that may hold manifests, by its name.
pub fn render(
    tree: &Tree,
    values: &Map,
    capabilities: Value,
    request: &Request<'_>,
    is_wanted: &dyn Fn(&str) -> bool,
) -> Result<(BTreeMap<String, Vec<u8>>, Trace)> {
    let version = tree.chart.version;
    let mut collector = Collector {
        values_type: &VALUES[usize::from(version.is_4())],
        release: release(request),
        capabilities,
        files: Vec::new(),
    };
    collector.add(tree, values, &tree.name)?;
    let Collector {
        mut files,
        values_type,
        ..
    } = collector;
    // The last definition wins, so a parent beats its subcharts and `_a.tpl` beats `_z.tpl`.
    files.sort_by_cached_key(|file| Reverse((file.name.matches('/').count(), file.name.clone())));
    let mut library = Library::new(Some(&tree.chart.functions));
    files
        .iter()
        .for_each(|file| library.add_file(&file.name, file.template));
    let run = Run::new(Options {
        missing_key: MissingKey::Zero,
        limits: Limits::CHART,
        is_exact: true,
        chance: request.chance,
        dialect: version.dialect(),
    });
    let mut outputs = BTreeMap::new();
    for file in files
        .iter()
        .filter(|file| !is_partial(&file.name) && is_wanted(&file.name))
    {
        let render = || file.render(&run, &library, values_type);
        // Notes are thrown away, but can fail the render.
        match file.name.ends_with("NOTES.txt") {
            true => _ = run.untraced(render)?,
            false => _ = outputs.insert(file.name.clone(), erase_no_value(render()?)),
        }
    }
    Ok((outputs, run.into_trace()))
}

impl File<'_> {
    fn render(
        &self,
        run: &Run,
        library: &Library<'_>,
        named: &'static NamedType,
    ) -> Result<Vec<u8>> {
        let about = Map::default();
        about.insert("Name", self.name.as_str().into());
        about.insert("BasePath", format!("{}/templates", self.chart).into());
        self.data
            .insert("Template", about.as_type(Some(named)).into());
        run.render_file(library, &self.name, &self.data.as_type(Some(named)).into())
    }
}

pub fn is_partial(name: &str) -> bool {
    path::base(name).starts_with('_')
}

fn release(request: &Request<'_>) -> Value {
    let namespace = Some(request.namespace).filter(|name| !name.is_empty());
    Value::map([
        ("Name", request.release.into()),
        ("Namespace", namespace.unwrap_or("default").into()),
        ("IsInstall", true.into()),
        ("IsUpgrade", false.into()),
        ("Revision", Value::Int(1)),
        ("Service", "Helm".into()),
    ])
}

struct Collector<'t> {
    values_type: &'static NamedType,
    release: Value,
    capabilities: Value,
    files: Vec<File<'t>>,
}

impl<'t> Collector<'t> {
    /// Gives what the chart's templates get as `.`, which all of them share and may change.
    fn add(&mut self, tree: &'t Tree, values: &Map, path: &str) -> Result<Map> {
        let chart = &tree.chart;
        let subcharts = Map::default();
        for child in &tree.children {
            let own = table(values, &child.name).unwrap_or_default();
            let data = self.add(child, &own, &Tree::path_of(path, child))?;
            subcharts.insert(child.name.as_str(), data.into());
        }
        let is_root = !path.contains('/');
        let metadata =
            chart
                .metadata
                .value(&tree.name, &tree.dependencies, is_root, chart.version)?;
        let data = Map::default();
        data.insert("Chart", metadata);
        data.insert("Files", chart.files.clone());
        data.insert("Release", self.release.clone());
        data.insert("Capabilities", self.capabilities.clone());
        data.insert("Values", values.as_type(Some(self.values_type)).into());
        data.insert("Subcharts", subcharts.into());
        for (name, source) in &chart.templates {
            if !chart.metadata.is_library || is_partial(name) {
                let name = format!("{path}/{name}");
                self.files.push(File {
                    template: chart.parse(&name, source)?,
                    name,
                    chart: path.to_owned(),
                    data: data.clone(),
                });
            }
        }
        Ok(data)
    }
}
