//! Which values a chart can read, whatever they are set to.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::chart::Chart;
use super::templates::is_partial;
use crate::template::{Footprint, Keys, Limits, Map, Object, Shapes, Template, Usage, Value};

/// A chart, with the keys that lead to its values.
type Placed<'c> = (Vec<&'c str>, &'c Chart);

/// That of each template that yields manifests, by the name that it is rendered under.
pub type Footprints = Arc<Vec<(String, Footprint)>>;

/// Follows each template that is rendered, and calls `after` with its name.
fn follow(
    charts: &[Placed<'_>],
    given: &[&str],
    mut after: impl FnMut(&str, &mut Usage<'_>),
) -> Option<Footprint> {
    let (root, mut files) = (charts.first()?.1, Vec::new());
    for (place, (prefix, chart)) in charts.iter().enumerate() {
        let folder = [&[root.name()], &prefix[..]].concat().join("/charts/");
        for (name, source) in &chart.templates {
            files.push((
                format!("{folder}/{name}"),
                chart.parse(name, source).ok()?,
                place,
            ));
        }
    }
    let texts = texts(root, charts, given)?;
    let mut usage = Usage::default();
    for (name, template, _) in &files {
        usage.add_file(name, template);
    }
    texts.iter().for_each(|text| usage.add_text(text));
    let contexts = Vec::from_iter(charts.iter().map(|(prefix, _)| context(prefix, charts)));
    for (name, template, place) in &files {
        if !is_partial(name) && !charts[*place].1.metadata.is_library {
            usage.follow(template, &contexts[*place]);
            after(name, &mut usage);
        }
    }
    Some(usage.take_footprint())
}

pub fn footprints(chart: &Chart, given: &Map) -> Option<Footprints> {
    let mut texts = BTreeSet::new();
    collect(&given.clone().into(), &mut texts);
    chart.footprints.get_or_compute(texts.clone(), || {
        let (mut all, texts) = (Vec::new(), Vec::from_iter(texts.iter().map(String::as_str)));
        follow(&all_charts(chart)?, &texts, |name, usage| {
            all.push((name.to_owned(), usage.take_footprint()))
        })?;
        all.retain(|(name, it)| it.changes_data || !name.ends_with("NOTES.txt"));
        Some(Arc::new(all))
    })
}

/// `given` are the strings among an app's own values, which the chart may run through `tpl`.
/// Gives nothing if a template does not parse.
pub fn readable_keys(chart: &Chart, given: &[&str]) -> Option<Keys> {
    let charts = all_charts(chart)?;
    let mut keys = follow(&charts, given, |_, _| {})?.keys;
    // Subcharts come last, and their globals are set further up.
    for (prefix, chart) in charts.iter().rev() {
        add_dependencies(&mut keys, prefix, chart)?;
        if let Some((_, parent)) = prefix.split_last() {
            keys.add(prefix);
            keys.copy(
                &[prefix, &["global"][..]].concat(),
                &[parent, &["global"]].concat(),
            );
        }
    }
    Some(keys)
}

/// Disabled subcharts too, each under every name that it has.
fn all_charts(root: &Chart) -> Option<Vec<Placed<'_>>> {
    let (mut charts, mut next) = (vec![(Vec::new(), root)], 0);
    while let Some((prefix, chart)) = charts.get(next).cloned() {
        for sub in &chart.subcharts {
            let declared = chart.metadata.dependencies.iter().flatten();
            let declared = declared.filter(|it| it.text("name") == sub.name());
            let mut names = BTreeSet::from_iter(declared.map(|it| it.effective_name()));
            names.extend(names.is_empty().then(|| sub.name()));
            charts.extend(
                names
                    .into_iter()
                    .map(|name| ([&prefix[..], &[name]].concat(), &**sub)),
            );
        }
        next += 1;
        if charts.len() > super::subcharts::MAX_CHARTS {
            return None;
        }
    }
    Some(charts)
}

/// What a chart's templates get as `.`.
fn context(prefix: &[&str], charts: &[Placed<'_>]) -> Shapes {
    let children = charts.iter().filter_map(|(own, _)| {
        let (name, parent) = own.split_last()?;
        (parent == prefix).then(|| (*name, context(own, charts)))
    });
    Shapes::map([
        ("Values", Shapes::data(prefix)),
        ("Subcharts", Shapes::map(children)),
    ])
}

/// Helm itself reads conditions, tags and what is imported.
fn add_dependencies(keys: &mut Keys, prefix: &[&str], chart: &Chart) -> Option<()> {
    for dependency in chart.metadata.dependencies.iter().flatten() {
        let conditions = dependency.text("condition").split(',').map(str::trim);
        let imports = dependency.imports().ok()?.into_iter();
        let imports = imports.map(|(child, _)| format!("{}.{child}", dependency.effective_name()));
        for path in conditions
            .filter(|it| !it.is_empty())
            .map(str::to_owned)
            .chain(imports)
        {
            keys.add_whole(&Vec::from_iter(
                prefix.iter().copied().chain(path.split('.')),
            ));
        }
        dependency
            .tags()
            .for_each(|tag| keys.add_whole(&["tags", tag]));
    }
    Some(())
}

/// The templates among the values and the files.
fn texts(root: &Chart, charts: &[Placed<'_>], given: &[&str]) -> Option<Vec<Template>> {
    let (mut values, mut files) = (
        BTreeSet::from_iter(given.iter().map(|it| (*it).to_owned())),
        BTreeSet::new(),
    );
    for (_, chart) in charts {
        collect(&chart.defaults.clone().into(), &mut values);
        let own = chart
            .files
            .as_map()
            .map(|it| it.entries())
            .unwrap_or_default();
        let own = own
            .iter()
            .filter(|(name, _)| !name.ends_with(".md") && !name.ends_with(".gotmpl"));
        own.for_each(|(_, content)| collect(content, &mut files));
    }
    let parse = |text: &String| Template::parse_file("", text, &root.functions, Limits::CHART).ok();
    let mut texts = Vec::from_iter(files.iter().filter_map(parse));
    for text in &values {
        match parse(text) {
            // It may be half of a template, whose other half is in the next value.
            None if text.contains(".Values") => return None,
            parsed => texts.extend(parsed),
        }
    }
    Some(texts)
}

/// The strings and files in a value that may be templates.
fn collect(value: &Value, found: &mut BTreeSet<String>) {
    match value {
        Value::String(text) if text.contains("{{") => _ = found.insert(text.to_string()),
        Value::Map(map) => {
            for (key, value) in map.entries() {
                collect(&Value::String(key), found);
                collect(&value, found);
            }
        }
        Value::List(list) => list.items().iter().for_each(|it| collect(it, found)),
        Value::Object(object) => {
            if let Object::Bytes(content) = &**object {
                let text = str::from_utf8(content).unwrap_or_default();
                let is_template = text.contains("{{")
                    && [".Values", "include", "template"]
                        .iter()
                        .any(|it| text.contains(it));
                found.extend(is_template.then(|| text.to_owned()));
            }
        }
        _ => {}
    }
}
