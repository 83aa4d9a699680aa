//! Downloads Git LFS objects through the batch API, without git-lfs.
//!
//! A repository's `.lfsconfig` is not read, since it could send the credential anywhere.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use reqwest::header::{ACCEPT, HeaderName};
use serde::Deserialize;
use serde_json::json;

use crate::error::Result;
use crate::fetch::credentials::Access;
use crate::fetch::failure;
use crate::fetch::http::{self, Http, Request};
use crate::fetch::oci::has_digest;
use crate::parallel;

const MEDIA_TYPE: &str = "application/vnd.git-lfs+json";
/// Servers take at most this many objects in one request.
const BATCH: usize = 100;
const MAX_OBJECT_BYTES: u64 = 256 << 20;
const MAX_TOTAL_BYTES: u64 = 1 << 30;

#[derive(Deserialize)]
struct Batch {
    objects: Vec<Object>,
}

#[derive(Deserialize)]
struct Object {
    oid: String,
    #[serde(default)]
    actions: BTreeMap<String, Action>,
}

#[derive(Deserialize)]
struct Action {
    href: String,
    header: Option<BTreeMap<String, String>>,
}

/// Puts objects, each a SHA-256 and a size, where git-lfs would have them in `git_dir`.
///
/// One that is past a limit, or that the server lacks, stays a pointer, which warns when it is read.
pub fn download(
    http: &Http,
    access: &Access,
    authorization: Option<&str>,
    mut wanted: Vec<(String, u64)>,
    git_dir: &Path,
) -> Result<()> {
    wanted.sort_by_key(|(_, size)| *size);
    let mut total = 0;
    wanted.retain(|(_, size)| {
        total += size.min(&MAX_TOTAL_BYTES);
        *size <= MAX_OBJECT_BYTES && total <= MAX_TOTAL_BYTES
    });
    let repository = access
        .location
        .url
        .trim_end_matches('/')
        .trim_end_matches(".git");
    let url = http::parse_url(&format!("{repository}.git/info/lfs/objects/batch"))?;
    let prepare = |request: Request| {
        request
            .transport(&access.transport)
            .authorization(authorization)
    };
    for part in wanted.chunks(BATCH) {
        let objects = part
            .iter()
            .map(|(oid, size)| json!({"oid": oid, "size": size}));
        let question = json!({"operation": "download", "objects": Vec::from_iter(objects)});
        let request = Request::post(url.clone(), MEDIA_TYPE, question.to_string());
        let reply = http.send(&prepare(request.header(ACCEPT, MEDIA_TYPE))?)?;
        let mut batch: Batch = serde_json::from_slice(&reply.successful()?)
            .map_err(|_| failure::unusable("the server's answer is not a Git LFS batch"))?;
        batch
            .objects
            .retain(|object| part.iter().any(|(oid, _)| *oid == object.oid));
        let request = prepare(Request::get(url.clone()))?;
        let store = |object| store(http, request.clone(), object, git_dir);
        let stored = parallel::map(&batch.objects, parallel::WAITING, store);
        stored.into_iter().collect::<Result<()>>()?;
    }
    Ok(())
}

/// `request` is for the repository's own server, and loses its credential on the way to another.
fn store(http: &Http, request: Request, object: &Object, git_dir: &Path) -> Result<()> {
    let Some(action) = object.actions.get("download") else {
        return Ok(());
    };
    let mut request = request.moved_to(http::parse_url(&action.href)?);
    for (name, value) in action.header.iter().flatten() {
        request = request.secret_header(HeaderName::try_from(name)?, value)?;
    }
    let (bytes, oid) = (http.send(&request)?.successful()?, &object.oid);
    if !has_digest(&bytes, oid) {
        return Err(failure::unusable(format!(
            "the server sent another object than {oid}"
        )));
    }
    let folder = git_dir.join("lfs/objects").join(&oid[..2]).join(&oid[2..4]);
    fs::create_dir_all(&folder)?;
    Ok(fs::write(folder.join(oid), bytes)?)
}
