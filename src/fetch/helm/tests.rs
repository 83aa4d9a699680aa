use std::sync::Arc;
use std::sync::atomic::Ordering;

use data_encoding::HEXLOWER;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::repository::select;
use crate::argocd::{Project, Source};
use crate::cache::Cache;
use crate::error::Result;
use crate::fetch::testing::*;
use crate::fetch::{FetchOptions, Fetcher, RepoCreds, Scope};
use crate::manifest::yaml;
use crate::parallel;

const VERSIONS: [&str; 5] = ["1.2.0", "1.10.0", "1.2.5", "v2.0.0", "3.0.0-rc.1"];

/// Serves the chart `web`. The index puts `prefix` before each file's name.
fn repository(prefix: &str, is_private: bool) -> Stub {
    let release = |version| json!({"version": version, "urls": [format!("{prefix}web-{version}.tgz")], "digest": HEXLOWER.encode(&Sha256::digest(chart(version)))});
    let index = yaml::to_string(&json!({"entries": {"web": VERSIONS.map(release)}}));
    Stub::start(move |request| {
        let file = request.path.rsplit('/').next().unwrap();
        match file
            .strip_prefix("web-")
            .and_then(|name| name.strip_suffix(".tgz"))
        {
            _ if is_private && authorization(request) != BASIC => Reply::new(401, ""),
            Some(version) => Reply::new(200, chart(version)).header("Content-Encoding", "gzip"),
            None if request.headers.contains_key("if-none-match") => Reply::new(304, ""),
            None => Reply::new(200, index.clone()).header("ETag", "\"1\""),
        }
    })
}

fn version_of(fetcher: &Fetcher, stub: &Stub, revision: &str) -> Result<String> {
    let fetched = fetch(fetcher, &stub.url, "web", revision)?;
    Ok(String::from_utf8(fetched.snapshot.read("Chart.yaml")?)?)
}

fn dependencies(fetcher: &Fetcher, declared: &Value, lock: Option<&Value>) -> Result<Vec<String>> {
    let scope = Scope {
        project: &Project::unknown("default"),
        source: &Source::default(),
    };
    let archives = fetcher.chart_dependencies(declared.as_array().unwrap(), lock, scope)?;
    Ok(archives
        .into_iter()
        .map(|archive| archive.version)
        .collect())
}

#[test]
fn versions_are_selected_as_helm_selects_them() {
    for (wanted, expected) in [
        ("1.2.0", "1.2.0"),
        ("v1.2.0", "1.2.0"),
        ("2.0.0", "v2.0.0"),
        ("1.2", "1.2.5"),
        ("1.x", "1.10.0"),
        ("*", "v2.0.0"),
        (">0.0.0-0", "3.0.0-rc.1"),
    ] {
        assert_eq!(select(&VERSIONS, wanted).unwrap(), expected, "{wanted}");
    }
    assert_fails(select(&VERSIONS, "HEAD"), "neither a version");
    assert_fails(select(&VERSIONS, "--devel"), "neither a version");
    assert_fails(select(&VERSIONS, ""), "neither a version");
    assert_fails(select(&VERSIONS, "1.3.0"), "the highest is 3.0.0-rc.1");
}

#[test]
fn an_index_and_a_chart_are_downloaded_once_per_run() {
    let stub = repository("", false);
    let fetcher = Fetcher::new(FetchOptions::anonymous());
    let url = format!("{}/stable", stub.url);
    let revisions = parallel::map(&["1.x", "1.10.0", "^1.2", "1"], 4, |revision| {
        fetch(&fetcher, &url, "web", revision).unwrap().revision
    });
    assert_eq!(revisions, ["1.10.0", "1.10.0", "1.10.0", "1"]);
    assert_eq!(
        paths(&stub),
        ["/stable/index.yaml", "/stable/web-1.10.0.tgz"]
    );
    assert_fails(
        fetch(&fetcher, &url, "wbe", "1.x"),
        "no chart named \"wbe\"",
    );
}

#[test]
fn a_warm_public_chart_needs_neither_a_download_nor_secrets() {
    let (stub, folder) = (repository("", false), tempfile::tempdir().unwrap());
    let secrets = Arc::new(Secrets::default());
    let run = |revision| {
        let fetcher = Fetcher::new(FetchOptions {
            cache: Cache::open(folder.path()),
            control_plane: Some(secrets.clone()),
            ..options(&[])
        });
        version_of(&fetcher, &stub, revision).unwrap()
    };
    assert_eq!([run("1.2.5"), run("1.2.5")], ["1.2.5", "1.2.5"]);
    assert_eq!(secrets.times_listed.load(Ordering::Relaxed), 1);
    assert_eq!(run("1.2"), "1.2.5");
    assert_eq!(paths(&stub)[2..], ["/index.yaml"; 2]);
    assert_eq!(stub.requests()[2].headers["if-none-match"], "\"1\"");
}

#[test]
fn a_cached_private_chart_is_served_only_to_its_credential() {
    let (stub, folder) = (repository("", true), tempfile::tempdir().unwrap());
    let secrets = [secret("repository", "charts", &stub.url, &LOGIN)];
    let run = |mode, secrets: &[_]| {
        let cache = Cache::open(folder.path());
        version_of(
            &Fetcher::new(FetchOptions {
                modes: vec![mode],
                cache,
                ..options(secrets)
            }),
            &stub,
            "1.2.0",
        )
    };
    run(RepoCreds::Cluster, &secrets).unwrap();
    run(RepoCreds::Cluster, &secrets).unwrap();
    assert_eq!(paths(&stub)[2..], ["/index.yaml"]);
    assert_fails(run(RepoCreds::None, &secrets), "--repo-creds none");
    assert_fails(run(RepoCreds::Cluster, &[]), "add a repository Secret");
}

#[test]
fn an_index_cannot_send_the_login_to_another_host() {
    let files = repository("", true);
    let index = repository(&format!("{}/", files.url), true);
    let secrets = [secret("repository", "charts", &index.url, &LOGIN)];
    let hint = format!("--allow-host {}", host(&files));
    assert_fails(
        version_of(&Fetcher::new(options(&secrets)), &index, "1.2.0"),
        &hint,
    );
    assert!(saw_no_credential(&files));
    assert_eq!(
        version_of(&allowing(&files, &secrets), &index, "1.2.0").unwrap(),
        "1.2.0"
    );
}

#[test]
fn an_index_cannot_name_a_local_file() {
    let stub = repository("file:///", false);
    let fetcher = Fetcher::new(FetchOptions::anonymous());
    assert_fails(
        version_of(&fetcher, &stub, "1.2.0"),
        "not an http or https URL",
    );
}

#[test]
fn a_lock_is_checked_against_the_digest_that_helm_wrote() {
    let declared = yaml::parse_first(
        r#"
- {name: lib, version: ">=1.0.0 <2.0.0", repository: "file://../lib", alias: first,
   condition: first.enabled, tags: [a&b], enabled: true, import-values: [data, {parent: p, child: c}]}
- {name: lib, version: 1.2, repository: "file://../lib"}
"#,
    );
    let locked = json!({"name": "lib", "repository": "file://../lib", "version": "1.2.0"});
    // From `helm dependency update`, version 3.19.
    let digest = "sha256:85951001f269f5c79fbbfcedb013ab5517ab54c8ce2583ec475b8167d1aa6ad9";
    let lock = json!({"dependencies": [locked, locked], "digest": digest});
    let (fetcher, mut declared) = (Fetcher::new(FetchOptions::anonymous()), declared.unwrap());
    assert!(
        dependencies(&fetcher, &declared, Some(&lock))
            .unwrap()
            .is_empty()
    );

    declared[1]["version"] = "1.3".into();
    assert_fails(
        dependencies(&fetcher, &declared, Some(&lock)),
        "out of sync",
    );
}

#[test]
fn a_plain_http_dependency_has_a_credential_only_through_its_alias() {
    let stub = repository("", true);
    let fields = [&LOGIN[..], &[("type", "helm"), ("name", "stable")]].concat();
    let fetcher = Fetcher::new(options(&[secret(
        "repository",
        "charts",
        &stub.url,
        &fields,
    )]));
    let web = |repository: &str, version| json!({"name": "web", "version": version, "repository": repository});

    let aliased = json!([
        web("@stable", "~1.2.0"),
        web("alias:stable", "1.2.5"),
        web("@stable", "2.x")
    ]);
    assert_eq!(
        dependencies(&fetcher, &aliased, None).unwrap(),
        ["1.2.5", "v2.0.0"]
    );
    assert_fails(
        dependencies(&fetcher, &json!([web(&stub.url, "1.2.0")]), None),
        "http:// dependency",
    );
    assert_fails(
        dependencies(&fetcher, &json!([web("@other", "1.2.0")]), None),
        "named \"other\"",
    );
    assert_fails(
        dependencies(&fetcher, &json!([web("stable", "1.2.0")]), None),
        "no repository definition",
    );
}
