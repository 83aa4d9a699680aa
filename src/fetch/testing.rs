//! What this module's tests share. Real servers are in the tests of the binary; stubs play faults.

#[allow(dead_code, reason = "the tests of the binary use the rest")]
#[path = "../../tests/cli/support"]
mod support {
    pub mod stub;
    pub mod tls;
}

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value, json};
use tar::EntryType;

pub use self::support::stub::{Reply, Request, Stub};
use super::credentials::RepositorySecret;
use super::source::Fetched;
use super::{CredentialStore, FetchOptions, Fetcher, RepoCreds};
use crate::argocd::{Project, SECRET_TYPE_LABEL, Source};
use crate::error::Result;
use crate::manifest::Resource;

pub const LOGIN: [(&str, &str); 2] = [("username", "robot"), ("password", "planted-password")];
/// `robot:planted-password`
pub const BASIC: &str = "Basic cm9ib3Q6cGxhbnRlZC1wYXNzd29yZA==";

/// Argo CD's namespace, in memory.
#[derive(Default)]
pub struct Secrets {
    objects: Vec<Resource>,
    pub times_listed: AtomicUsize,
}

impl CredentialStore for Secrets {
    fn repositories(&self) -> Result<Vec<RepositorySecret>> {
        self.times_listed.fetch_add(1, Ordering::Relaxed);
        Ok(self
            .objects
            .iter()
            .filter_map(RepositorySecret::new)
            .collect())
    }

    fn config_map(&self, _: &str) -> Result<Option<Resource>> {
        Ok(None)
    }
}

pub fn secret(kind: &str, name: &str, url: &str, fields: &[(&str, &str)]) -> Resource {
    let data: Value = fields.iter().copied().chain([("url", url)]).collect();
    Resource::new(json!({
        "metadata": {"name": name, "labels": {SECRET_TYPE_LABEL: kind}},
        "stringData": data,
    }))
}

/// Cluster credentials from these Secrets, and no cache.
pub fn options(objects: &[Resource]) -> FetchOptions {
    FetchOptions {
        modes: vec![RepoCreds::Cluster],
        control_plane: Some(Arc::new(Secrets {
            objects: objects.to_vec(),
            ..Secrets::default()
        })),
        ..FetchOptions::anonymous()
    }
}

/// The same, with `--allow-host` for a stub.
pub fn allowing(stub: &Stub, objects: &[Resource]) -> Fetcher {
    Fetcher::new(FetchOptions {
        allowed_hosts: vec![host(stub).to_owned()],
        ..options(objects)
    })
}

pub fn host(stub: &Stub) -> &str {
    stub.url.trim_start_matches("http://")
}

pub fn fetch(fetcher: &Fetcher, url: &str, chart: &str, revision: &str) -> Result<Fetched> {
    let source = Source {
        repo_url: url.to_owned(),
        chart: chart.to_owned(),
        target_revision: revision.to_owned(),
        ..Source::default()
    };
    let project = Project::unknown("default");
    fetcher.fetch_proposed(&source, &project, &project)
}

/// An error's message and hint.
#[track_caller]
pub fn failure<T>(outcome: Result<T>) -> String {
    let error = outcome.err().expect("it should fail");
    format!("{}\n{}", error.message, error.hint.unwrap_or_default())
}

#[track_caller]
pub fn assert_fails<T>(outcome: Result<T>, part: &str) {
    let text = failure(outcome);
    assert!(text.contains(part), "expected {part:?} in: {text}");
}

pub fn authorization(request: &Request) -> &str {
    request
        .headers
        .get("authorization")
        .map_or("", String::as_str)
}

pub fn paths(stub: &Stub) -> Vec<String> {
    stub.requests()
        .into_iter()
        .map(|request| request.path)
        .collect()
}

/// Whether a stub was asked something, and never with a credential.
pub fn saw_no_credential(stub: &Stub) -> bool {
    let requests = stub.requests();
    !requests.is_empty()
        && requests
            .iter()
            .all(|request| authorization(request).is_empty())
}

/// A packaged chart named `web`, whose `Chart.yaml` holds only its version.
pub fn chart(version: &str) -> Vec<u8> {
    archive(&[("web/Chart.yaml", version)])
}

/// Sets the raw fields, because the tar crate refuses to write a hostile name.
pub fn header(kind: EntryType, path: &str, target: &str, size: u64) -> tar::Header {
    let mut header = tar::Header::new_gnu();
    header.as_old_mut().name[..path.len()].copy_from_slice(path.as_bytes());
    header.as_old_mut().linkname[..target.len()].copy_from_slice(target.as_bytes());
    header.set_entry_type(kind);
    header.set_size(size);
    header.set_cksum();
    header
}

/// A gzipped archive. Content that starts with `->` makes a symlink.
pub fn archive(entries: &[(&str, &str)]) -> Vec<u8> {
    let mut builder = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::fast()));
    for (path, content) in entries {
        let (header, content) = match content.strip_prefix("->") {
            Some(target) => (header(EntryType::Symlink, path, target, 0), ""),
            None => (
                header(EntryType::Regular, path, "", content.len() as u64),
                *content,
            ),
        };
        builder.append(&header, content.as_bytes()).unwrap();
    }
    builder.into_inner().unwrap().finish().unwrap()
}
