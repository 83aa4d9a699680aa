//! The charts that are already in a chart's `charts/` folder.

use std::io::Read;
use std::path::Path;

use serde_json::Value;

use super::chart;
use crate::error::Result;
use crate::git::Snapshot;
use crate::helm::archive::{MAX_FILE, decompress};
use crate::manifest::{decode_text, yaml};
use crate::render::paths;
use crate::render::reader::Reader;
use crate::render::reads::Reads;

pub struct Vendored {
    pub name: String,
    /// Its file's name, unless it is a folder.
    pub archive: Option<String>,
}

pub fn vendored_charts(snapshot: &Snapshot, chart: &str) -> Result<Vec<Vendored>> {
    let mut reads = Reads::default();
    let mut reader = Reader::new(snapshot, &mut reads);
    let charts = reader.find(&paths::child(chart, "charts"))?;
    let Some(charts) = charts.filter(|found| found.entry.is_dir()) else {
        return Ok(Vec::new());
    };
    let mut vendored = Vec::new();
    for (file_name, _) in snapshot.list(&charts.path)? {
        let path = paths::child(&charts.path, &file_name);
        let is_archive = file_name.ends_with(".tgz");
        let name = if file_name.starts_with(['_', '.']) {
            None
        } else if is_archive {
            reader
                .read(&path)?
                .and_then(|bytes| archived_chart_name(&bytes))
        } else {
            chart::read_yaml(snapshot, &paths::child(&path, "Chart.yaml"))?.and_then(name_in)
        };
        let archive = is_archive.then_some(file_name);
        vendored.extend(name.map(|name| Vendored { name, archive }));
    }
    Ok(vendored)
}

pub fn archived_chart_name(bytes: &[u8]) -> Option<String> {
    let mut archive = tar::Archive::new(decompress(bytes));
    let is_metadata = |path: &Path| path.ends_with("Chart.yaml") && path.iter().count() == 2;
    let mut entries = archive.entries().ok()?.map_while(Result::ok);
    let metadata = entries.find(|entry| entry.path().is_ok_and(|path| is_metadata(&path)))?;
    let mut content = Vec::new();
    metadata
        .take(MAX_FILE as u64)
        .read_to_end(&mut content)
        .ok()?;
    name_in(yaml::parse_first(&decode_text(&content).ok()?).ok()?)
}

fn name_in(metadata: Value) -> Option<String> {
    metadata["name"].as_str().map(str::to_owned)
}
