use serde_json::{Value, json};

use super::manifest::{Manifest, sha256};
use super::*;
use crate::cache::Cache;
use crate::error::Result;
use crate::fetch::Fetcher;
use crate::fetch::client::Client;
use crate::fetch::credentials::{Access, Credentials};
use crate::fetch::location::Location;
use crate::fetch::source::Fetched;
use crate::fetch::testing::*;
use crate::manifest::Resource;

const TAR_GZIP: &str = "application/vnd.oci.image.layer.v1.tar+gzip";
const CHART: &str = "application/vnd.cncf.helm.chart.content.v1.tar+gzip";

fn layer() -> Vec<u8> {
    archive(&[("app.yaml", "text")])
}

/// A registry that holds the artifact `org/app`, with two pages of tags.
fn contents(request: &Request) -> Reply {
    match request.path.trim_start_matches("/v2/org/app/") {
        "tags/list" => Reply::json(200, &json!({"tags": ["1.0.0", "latest"]}))
            .header("Link", r#"</v2/org/app/tags/list?last=latest>; rel="next""#),
        "tags/list?last=latest" => {
            Reply::json(200, &json!({"tags": ["1.1.0", "2.0.0", "3.0.0_build"]}))
        }
        path if path.starts_with("blobs/") => Reply::new(200, layer()),
        _ => Reply::json(
            200,
            &json!({"layers": [{"mediaType": TAR_GZIP, "digest": sha256(&layer())}]}),
        ),
    }
}

/// Asks for a token from `realm`, or from itself.
fn guarded(realm: Option<String>) -> Stub {
    Stub::start(move |request| {
        let own = format!("http://{}", request.headers["host"]);
        let challenge = format!(
            r#"Bearer realm="{}/token",service="registry""#,
            realm.as_ref().unwrap_or(&own)
        );
        match authorization(request) {
            _ if request.path.starts_with("/token") => token_service(request),
            "Bearer granted" => contents(request),
            _ => Reply::new(401, "").header("WWW-Authenticate", &challenge),
        }
    })
}

fn token_service(request: &Request) -> Reply {
    let form = String::from_utf8_lossy(&request.body);
    let is_traded = form.contains("grant_type=refresh_token") && form.contains("token=identity");
    let token = if authorization(request) == BASIC || is_traded {
        "granted"
    } else {
        "anonymous"
    };
    Reply::json(200, &json!({"access_token": token}))
}

fn url(registry: &Stub) -> String {
    format!("oci://{}/org/app", host(registry))
}

fn secrets(registry: &Stub) -> [Resource; 1] {
    let fields = [&LOGIN[..], &[("insecureOCIForceHttp", "true")]].concat();
    [secret("repository", "registry", &url(registry), &fields)]
}

fn pull(registry: &Stub, revision: &str) -> Result<Fetched> {
    fetch(
        &Fetcher::new(options(&secrets(registry))),
        &url(registry),
        "",
        revision,
    )
}

#[test]
fn a_constraint_reads_every_page_of_tags_with_one_token() {
    let registry = guarded(None);
    let fetched = pull(&registry, "^1.0").unwrap();
    assert_eq!(fetched.snapshot.read("app.yaml").unwrap(), b"text");
    assert!(fetched.revision.starts_with("sha256:"));
    assert_eq!(
        paths(&registry)[..5],
        [
            "/v2/org/app/tags/list",
            "/token?service=registry&scope=repository%3Aorg%2Fapp%3Apull",
            "/v2/org/app/tags/list",
            "/v2/org/app/tags/list?last=latest",
            "/v2/org/app/manifests/1.1.0",
        ]
    );
}

#[test]
fn a_plus_is_refused_in_an_artifacts_revision_as_argo_cd_refuses_it() {
    let registry = Stub::start(contents);
    pull(&registry, "3.0.0_build").unwrap();
    for revision in ["3.0.0+build", "3.x"] {
        assert_fails(pull(&registry, revision), "\"3.0.0+build\" is not a tag");
    }
}

#[test]
fn a_token_service_on_another_host_needs_the_users_consent() {
    let service = Stub::start(token_service);
    let registry = guarded(Some(service.url.clone()));
    assert_fails(
        pull(&registry, "1.0.0"),
        &format!("--allow-host {}", host(&service)),
    );
    assert!(saw_no_credential(&service));
    fetch(
        &allowing(&service, &secrets(&registry)),
        &url(&registry),
        "",
        "1.0.0",
    )
    .unwrap();
}

#[test]
fn blob_storage_and_foreign_pages_get_no_credential() {
    let storage = Stub::start(contents);
    let target = storage.url.clone();
    let registry = Stub::start(move |request| match request.path.as_str() {
        _ if authorization(request) != BASIC => {
            Reply::new(401, "").header("WWW-Authenticate", "Basic realm=x")
        }
        path if path.contains("/blobs/") => {
            Reply::new(307, "").header("Location", &format!("{target}{path}"))
        }
        path if path.contains("/tags/") => Reply::json(200, &json!({"tags": null}))
            .header("Link", &format!("<{target}{path}?last=latest>; rel=next")),
        _ => contents(request),
    });
    pull(&registry, "2.x").unwrap();
    assert_eq!(storage.requests().len(), 2);
    assert!(saw_no_credential(&storage));
}

#[test]
fn content_must_match_its_digest() {
    let registry = Stub::start(|request| match request.path.contains("/blobs/") {
        true => Reply::new(200, archive(&[("app.yaml", "swapped")])),
        false => contents(request),
    });
    assert_fails(
        pull(&registry, "1.0.0"),
        &format!("when asked for {}", sha256(&layer())),
    );
    let digest = sha256(b"another manifest");
    assert_fails(
        pull(&registry, &digest),
        &format!("when asked for {digest}"),
    );
}

#[test]
fn a_list_of_tags_that_loops_is_an_error() {
    let registry =
        Stub::start(|_| Reply::json(200, &json!({})).header("Link", "<?again>; rel=next"));
    assert_fails(pull(&registry, "1.x"), "never ends");
}

#[test]
fn a_revision_cannot_reach_another_path() {
    let registry = Stub::start(contents);
    for revision in ["../../other/manifests/1", "-flag", "tag?query"] {
        assert_fails(pull(&registry, revision), "is not a tag");
    }
    assert_fails(pull(&registry, ""), "needs a targetRevision");
    assert!(registry.requests().is_empty());
}

#[test]
fn an_artifact_has_exactly_one_allowed_content_layer() {
    let content = |config: &str, types: &[&str]| {
        let layers: Vec<Value> = types
            .iter()
            .map(|kind| json!({"mediaType": kind}))
            .collect();
        let text = json!({"config": {"mediaType": config}, "layers": layers}).to_string();
        let manifest = Manifest::parse(text.as_bytes(), "tag")?;
        manifest
            .content_layer(&[])
            .map(|layer| layer.media_type.clone())
    };
    let helm = "application/vnd.cncf.helm.config.v1+json";
    assert_eq!(content("", &["text/plain", TAR_GZIP]).unwrap(), TAR_GZIP);
    assert_eq!(content(helm, &[TAR_GZIP, CHART]).unwrap(), CHART);
    assert_fails(content("", &[TAR_GZIP, CHART]), "2 content layers");
    assert_fails(content("", &[]), "0 content layers");
    assert_fails(content("", &["text/plain"; 11]), "at most 10");
    assert_fails(
        content("", &["application/vnd.docker.image.rootfs.diff.tar.gzip"]),
        "not one that Argo CD allows",
    );
}

#[test]
fn configured_layer_types_replace_the_default_ones() {
    const FLUX: &str = "application/vnd.cncf.flux.content.v1.tar+gzip";
    let registry = Stub::start(|request| match request.path.ends_with("/flux") {
        true => Reply::json(
            200,
            &json!({"layers": [{"mediaType": FLUX, "digest": sha256(&layer())}]}),
        ),
        false => contents(request),
    });
    assert_fails(pull(&registry, "flux"), "reposerver.oci.layer.media.types");
    let fetcher = Fetcher::new(crate::fetch::FetchOptions {
        oci_layer_types: vec![FLUX.to_owned()],
        ..options(&secrets(&registry))
    });
    let fetched = fetch(&fetcher, &url(&registry), "", "flux").unwrap();
    assert_eq!(fetched.snapshot.read("app.yaml").unwrap(), b"text");
    assert_fails(
        fetch(&fetcher, &url(&registry), "", "1.0.0"),
        "not one that Argo CD allows",
    );
}

#[test]
fn an_image_index_may_hold_a_chart_but_is_no_artifact() {
    let chart = archive(&[("app/Chart.yaml", "name: app")]);
    let [image, packaged] = [(TAR_GZIP, layer()), (CHART, chart.clone())].map(|(kind, bytes)| {
        json!({"layers": [{"mediaType": kind, "digest": sha256(&bytes)}]})
            .to_string()
            .into_bytes()
    });
    let index = json!({"manifests": [{"digest": sha256(&image)}, {"digest": sha256(&packaged)}]});
    let stored = [image, packaged, chart];
    let registry = Stub::start(move |request| {
        match stored
            .iter()
            .find(|bytes| request.path.ends_with(&sha256(bytes)))
        {
            Some(bytes) => Reply::new(200, bytes.clone()),
            None => Reply::json(200, &index),
        }
    });
    assert_fails(pull(&registry, "1.0.0"), "image index");

    let repository = format!("{}/org", host(&registry));
    let secrets = [secret(
        "repository",
        "charts",
        &repository,
        &[("insecureOCIForceHttp", "true")],
    )];
    let fetched = fetch(
        &Fetcher::new(options(&secrets)),
        &repository,
        "app",
        "1.0.0",
    )
    .unwrap();
    assert_eq!(fetched.snapshot.read("Chart.yaml").unwrap(), b"name: app");
}

#[test]
fn a_challenge_may_quote_commas_or_nothing() {
    let challenge =
        r#"bearer Realm="https://a.test/token", service=a.test,scope="repository:a:pull,push""#;
    let parameters = auth::bearer_parameters(challenge).unwrap();
    assert_eq!(parameters["realm"], "https://a.test/token");
    assert_eq!(parameters["service"], "a.test");
    assert_eq!(parameters["scope"], "repository:a:pull,push");
    assert!(auth::bearer_parameters(r#"Basic realm="a""#).is_none());
}

#[test]
fn a_docker_identity_token_is_traded_for_an_access_token() {
    let registry = guarded(None);
    let credentials = Credentials::new(Vec::new(), Vec::new(), None);
    let registries = Registries::new(Client::new(credentials, Cache::disabled()).into());
    let location = Location::parse(&url(&registry)).unwrap();
    let mut access = Access::anonymous(crate::fetch::RepoCreds::None, &location);
    access.plain_http = true;
    access.secrets.refresh_token = Some("identity".into());
    Registry::new(&registries, &access, "org/app")
        .unwrap()
        .manifest("1.0.0")
        .unwrap();
}
