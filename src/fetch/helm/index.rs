//! A Helm repository's `index.yaml`, read as a stream.
//!
//! An index of 40 MB is ordinary, and nearly all of it is descriptions. Only each release's
//! version, address and digest are kept.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read};

use flate2::bufread::MultiGzDecoder;
use granit_parser::{Event, Parser};
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::fetch::archive::GZIP_MAGIC;
use crate::fetch::failure::past_limit;

/// Argo CD's own default.
const MAX_INDEX_BYTES: u64 = 1_000_000_000;
const MAX_LINE_BYTES: u64 = 16 * 1024 * 1024;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Index {
    entries: HashMap<String, Vec<Release>>,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Release {
    pub version: String,
    /// Helm uses the first. It may be relative to the repository.
    pub urls: Vec<String>,
    /// The archive's SHA-256. Helm does not check it, so it may be missing or wrong.
    pub digest: String,
}

impl Index {
    /// Reads YAML or JSON, gzipped or not.
    pub fn read(body: &mut dyn Read) -> Result<Self> {
        let mut body = BufReader::new(body);
        let text: Box<dyn Read> = if body.fill_buf()?.starts_with(GZIP_MAGIC) {
            Box::new(MultiGzDecoder::new(body))
        } else {
            Box::new(body)
        };
        let mut text = BufReader::new(text.take(MAX_INDEX_BYTES));
        let index = if text.fill_buf()?.trim_ascii_start().starts_with(b"{") {
            read_json(&mut text)
        } else {
            read_yaml(&mut text)
        };
        if text.get_ref().limit() == 0 {
            return Err(past_limit(Error::new("the index passes the limit of 1 GB")));
        }
        index
    }

    /// The releases that can be downloaded, or `None` for an unknown chart.
    pub fn releases(&self, chart: &str) -> Option<impl Iterator<Item = &Release>> {
        let releases = self.entries.get(chart)?.iter();
        Some(releases.filter(|release| !release.urls.is_empty()))
    }

    pub fn chart_names(&self) -> impl Iterator<Item = &str> {
        self.entries.keys().map(String::as_str)
    }
}

fn invalid(line: usize) -> Error {
    Error::new(format!("not a Helm repository index (line {line})"))
        .with_hint("check that the URL is the one that `helm repo add` takes")
}

/// Go writes an empty list as null, and helm passes over a null release.
fn read_json(text: &mut impl BufRead) -> Result<Index> {
    #[derive(Deserialize)]
    struct Written {
        entries: HashMap<String, Option<Vec<Option<WrittenRelease>>>>,
    }
    #[derive(Deserialize)]
    struct WrittenRelease {
        version: Option<String>,
        urls: Option<Vec<String>>,
        digest: Option<String>,
    }
    let written: Written = serde_json::from_reader(text).map_err(|error| invalid(error.line()))?;
    let release = |written: WrittenRelease| Release {
        version: written.version.unwrap_or_default(),
        urls: written.urls.unwrap_or_default(),
        digest: written.digest.unwrap_or_default(),
    };
    let entries = written.entries.into_iter().map(|(chart, releases)| {
        let releases = releases.into_iter().flatten().flatten();
        (chart, releases.map(release).collect())
    });
    Ok(Index {
        entries: entries.collect(),
    })
}

/// Where a YAML event lies, one step for each collection around it.
enum Step {
    /// In a mapping, before a key.
    Key,
    /// In a mapping, at the value of this key.
    Value(String),
    Item,
}

#[derive(Default)]
struct YamlReader {
    path: Vec<Step>,
    anchors: HashMap<usize, String>,
    index: Option<Index>,
}

fn read_yaml(text: &mut impl BufRead) -> Result<Index> {
    let mut failure = None;
    let lines = std::iter::from_fn(|| {
        next_line(text).unwrap_or_else(|error| {
            failure = Some(error);
            None
        })
    });
    let mut reader = YamlReader::default();
    let outcome = Parser::new_from_iter(lines.flatten()).try_for_each(|parsed| {
        let (event, _) = parsed.map_err(|error| invalid(error.marker().line()))?;
        reader.take(event);
        Ok(())
    });
    // A stream that ends early can still be valid YAML.
    failure.map_or(outcome, Err)?;
    reader.index.ok_or_else(|| invalid(1))
}

fn next_line(text: &mut impl BufRead) -> Result<Option<Vec<char>>> {
    let mut line = Vec::new();
    match text.take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? as u64 {
        0 => Ok(None),
        MAX_LINE_BYTES => Err(past_limit(Error::new(
            "the index has a line of more than 16 MB",
        ))),
        _ => Ok(Some(String::from_utf8_lossy(&line).chars().collect())),
    }
}

impl YamlReader {
    fn take(&mut self, event: Event) {
        match event {
            Event::MappingStart { .. } => {
                if let Some((releases, [])) = self.releases() {
                    releases.push(Release::default());
                }
                self.path.push(Step::Key);
            }
            Event::SequenceStart { .. } => self.path.push(Step::Item),
            Event::MappingEnd { .. } | Event::SequenceEnd { .. } => {
                self.path.pop();
                self.finish_node(String::new());
            }
            Event::Scalar {
                value, anchor_id, ..
            } => {
                if anchor_id != 0 {
                    self.anchors.insert(anchor_id, value.to_string());
                }
                self.scalar(value.into_owned());
            }
            Event::Alias { anchor_id, .. } => {
                self.scalar(self.anchors.get(&anchor_id).cloned().unwrap_or_default());
            }
            _ => {}
        }
    }

    fn scalar(&mut self, text: String) {
        if matches!(self.path[..], [Step::Key]) && text.trim_start_matches('\u{feff}') == "entries"
        {
            self.index.get_or_insert_default();
        }
        if let Some((releases, inside)) = self.releases()
            && let Some(release) = releases.last_mut()
        {
            match inside {
                [Step::Value(key)] if key == "version" => release.version = text.clone(),
                [Step::Value(key)] if key == "digest" => release.digest = text.clone(),
                [Step::Value(key), Step::Item] if key == "urls" => release.urls.push(text.clone()),
                _ => {}
            }
        }
        self.finish_node(text);
    }

    /// In a mapping, keys and values take turns.
    fn finish_node(&mut self, text: String) {
        match self.path.last_mut() {
            Some(step @ Step::Key) => *step = Step::Value(text),
            Some(step @ Step::Value(_)) => *step = Step::Key,
            _ => {}
        }
    }

    /// Inside a chart's list: its releases so far, and the path within the current one.
    fn releases(&mut self) -> Option<(&mut Vec<Release>, &[Step])> {
        let [
            Step::Value(top),
            Step::Value(chart),
            Step::Item,
            inside @ ..,
        ] = &self.path[..]
        else {
            return None;
        };
        let entries = &mut self.index.as_mut().filter(|_| top == "entries")?.entries;
        if !entries.contains_key(chart) {
            entries.insert(chart.clone(), Vec::new());
        }
        Some((entries.get_mut(chart)?, inside))
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use flate2::write::GzEncoder;

    use super::*;

    const INDEX: &str = "\
apiVersion: v1
entries:
  web:
  - annotations: {version: not-this}
    dependencies:
    - {name: db, version: 9.9.9}
    description: |
      version: nor this
    appVersion: &same 1.10
    urls:
    - web-1.10.tgz # the first counts
    - https://mirror.test/web-1.10.tgz
    version: *same
  - null
  - {version: 0.9.0}
  - {urls: [charts/web-0.8.0.tgz], version: 0.8.0}
  empty: []
generated: 2024-01-01T00:00:00Z
";

    fn releases(mut bytes: &[u8]) -> Vec<String> {
        let index = Index::read(&mut bytes).unwrap();
        let releases = index.releases("web").unwrap();
        releases
            .map(|release| format!("{} {}", release.version, release.urls[0]))
            .collect()
    }

    fn gzipped(text: &str) -> Vec<u8> {
        let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::none());
        encoder.write_all(text.as_bytes()).unwrap();
        encoder.finish().unwrap()
    }

    #[test]
    fn only_a_releases_own_version_and_urls_are_kept() {
        let expected = ["1.10 web-1.10.tgz", "0.8.0 charts/web-0.8.0.tgz"];
        assert_eq!(releases(INDEX.as_bytes()), expected);
        assert_eq!(releases(&gzipped(INDEX)), expected);
        assert_eq!(
            releases(format!("\u{feff}{}", INDEX.replace('\n', "\r\n")).as_bytes()),
            expected
        );
    }

    #[test]
    fn an_index_may_be_json() {
        let json =
            br#" {"entries": {"web": [{"version": "1.0.0", "urls": ["a\/b.tgz"], "x": 1}]}}"#;
        assert_eq!(releases(json), ["1.0.0 a/b.tgz"]);
    }

    #[test]
    fn nulls_in_json_spoil_no_other_release() {
        let json = br#"{"entries": {"db": null, "web": [
            null, {"version": "2.0.0", "urls": null}, {"version": "1.0.0", "urls": ["a.tgz"]}]}}"#;
        assert_eq!(releases(json), ["1.0.0 a.tgz"]);
    }

    #[test]
    fn other_documents_are_not_indexes() {
        for text in [
            "",
            "<html>Sign in</html>",
            "{\"error\": 1}",
            "entries: [",
            "a: b",
        ] {
            let error = Index::read(&mut text.as_bytes()).unwrap_err();
            assert!(
                error.message.contains("not a Helm repository index"),
                "{text}"
            );
        }
    }

    #[test]
    fn a_truncated_stream_is_not_a_shorter_index() {
        let whole = gzipped(INDEX);
        for missing in 1..80 {
            assert!(
                Index::read(&mut &whole[..whole.len() - missing]).is_err(),
                "{missing}"
            );
        }
    }
}
