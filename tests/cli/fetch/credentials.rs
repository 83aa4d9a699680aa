//! Each kind of credential that Argo CD stores, and the rights that reading them takes.

use jsonwebtoken::{Algorithm, DecodingKey, Validation};
use serde_json::json;

use super::published::{CHARTS, REPOSITORY, package_chart};
use super::servers::{Proxy, serve_to_certified_clients};
use super::*;
use crate::support::{Reply, Repo, Stub, assert_lacks, config_map};

const VERSIONS: [&str; 2] = ["1.0.0", "1.1.0"];

fn bump_repository(sandbox: &Sandbox, url: &str) {
    bump_source(sandbox, ["v1.0.0", "v1.1.0"], |tag| {
        folder(url, "deploy", tag)
    });
}

#[test]
fn a_bearer_token() {
    let (sandbox, argocd) = with_cluster();
    let url = REPOSITORY.https_url.as_str();
    argocd.store_secret(
        "repository",
        "app",
        &[("url", url), ("bearerToken", &Gitea::shared().token)],
    );
    bump_repository(&sandbox, url);
    assert_bumped(&sandbox.report(&[]));
}

#[test]
fn a_github_app_finds_its_installation_and_gets_one_token() {
    let (sandbox, argocd) = with_cluster();
    let keygen = |args| {
        sandbox
            .program("ssh-keygen", &["-m", "PEM", "-f", "../key"])
            .args(args)
            .run()
    };
    keygen(vec!["-t", "rsa", "-b", "2048", "-N", ""]).assert_code(0);
    let public_key = DecodingKey::from_rsa_pem(keygen(vec!["-e"]).stdout.as_bytes()).unwrap();
    let url = REPOSITORY.https_url.as_str();
    let owner = url.split('/').nth(3).unwrap().to_uppercase();
    let github = Stub::start(move |request| {
        let token = request.headers["authorization"].trim_start_matches("Bearer ");
        let signed =
            jsonwebtoken::decode::<Value>(token, &public_key, &Validation::new(Algorithm::RS256));
        match (request.method.as_str(), request.path.as_str()) {
            _ if !signed.is_ok_and(|token| token.claims["iss"] == "42") => Reply::new(401, ""),
            ("GET", "/app/installations?page=2") => {
                Reply::json(200, &json!([{"id": 7, "account": {"login": owner}}]))
            }
            ("GET", _) => Reply::json(200, &json!([{"id": 6, "account": {"login": "other"}}]))
                .header("Link", r#"</app/installations?page=2>; rel="next""#),
            ("POST", "/app/installations/7/access_tokens") => {
                Reply::json(201, &json!({"token": Gitea::shared().token}))
            }
            _ => Reply::new(404, ""),
        }
    });
    argocd.store_secret(
        "repo-creds",
        "app",
        &[
            ("url", &Gitea::shared().url),
            ("githubAppID", "42"),
            ("githubAppPrivateKey", &sandbox.read("key")),
            ("githubAppEnterpriseBaseUrl", &github.url),
        ],
    );
    bump_repository(&sandbox, url);
    let report = sandbox.report(&["-vv"]);
    assert_bumped(&report);
    assert_lacks(&report.output.text(), &Gitea::shared().token);
    assert_eq!(github.requests().len(), 3);
}

#[test]
fn a_client_certificate_for_charts_and_for_git() {
    let (sandbox, argocd) = with_cluster();
    let repo = Repo::init(sandbox.path("site/app"));
    for version in VERSIONS {
        package_chart(&sandbox, version);
        repo.write("deploy/web.yaml", config_map("web", version))
            .commit()
            .git(&["tag", version]);
    }
    repo.git(&["update-server-info"]);
    sandbox
        .program("helm", &["repo", "index", "../site"])
        .run()
        .assert_code(0);
    let authority = &Gitea::shared().authority;
    let url = serve_to_certified_clients(sandbox.path("site"), authority);
    write_app(&sandbox, chart(&url, "1.0.0"));
    sandbox.repo.commit();
    write_app(
        &sandbox,
        folder(&format!("{url}/app/.git"), "deploy", "1.1.0"),
    );
    assert_fails(&sandbox.report(&[]), &["cannot fetch"]);

    let client = authority.issue("client");
    argocd.store_secret(
        "repo-creds",
        "files",
        &[
            ("url", &url),
            ("tlsClientCertData", &client.certificate),
            ("tlsClientCertKey", &client.key),
        ],
    );
    assert_bumped(&sandbox.report(&[]));
}

#[test]
fn a_repositorys_proxy_carries_its_requests() {
    let (sandbox, argocd) = with_cluster();
    let [for_charts, for_git] = [(); 2].map(|()| Proxy::to(&Gitea::shared().host));
    store_login(
        &argocd,
        "charts",
        &CHARTS.helm_url,
        &[("proxy", &for_charts.url)],
    );
    store_login(
        &argocd,
        "app",
        &REPOSITORY.https_url,
        &[("proxy", &for_git.url)],
    );
    write_app(&sandbox, chart(&CHARTS.helm_url, "1.0.0"));
    sandbox.repo.commit();
    write_app(&sandbox, folder(&REPOSITORY.https_url, "deploy", "main"));
    assert_bumped(&sandbox.report(&[]));
    let used = [for_charts.tunnels(), for_git.tunnels()];
    assert!(!used.contains(&0));

    // A commit, with its submodule, now comes from the cache.
    write_app(
        &sandbox,
        folder(&REPOSITORY.https_url, "deploy", &REPOSITORY.commits[1]),
    );
    assert_bumped(&sandbox.report(&[]));
    assert_eq!(for_git.tunnels(), used[1]);
    let used = [for_charts.tunnels(), for_git.tunnels()];

    for (name, url) in [("charts", &CHARTS.helm_url), ("app", &REPOSITORY.https_url)] {
        store_login(
            &argocd,
            name,
            url,
            &[("proxy", &for_git.url), ("noProxy", "127.0.0.1")],
        );
    }
    assert_bumped(&sandbox.report(&[]));
    assert_eq!([for_charts.tunnels(), for_git.tunnels()], used);
}

#[test]
fn ssh_goes_through_the_repositorys_socks_proxy() {
    let (sandbox, argocd) = with_cluster();
    let calls = sandbox.write("calls", "");
    // Stands in for the SOCKS client that Argo CD's image has, and connects directly.
    let relay = r#"exec bash -c 'exec 3<>"/dev/tcp/$0/$1"; cat <&3 & cat >&3; kill $!' "$4" "$5""#;
    sandbox.script(
        "connect-proxy",
        &format!("echo \"$SOCKS5_PASSWD $*\" >>'{calls}'; {relay}"),
    );
    argocd.store_secret(
        "repository",
        "app",
        &[
            ("url", &REPOSITORY.ssh_url),
            ("sshPrivateKey", &Gitea::shared().ssh_key),
            ("proxy", "socks5://me:planted@127.0.0.1:1080"),
        ],
    );
    bump_repository(&sandbox, &REPOSITORY.ssh_url);
    assert_bumped(&sandbox.report(&[]));
    assert_contains(
        &sandbox.read("calls"),
        "planted -S 127.0.0.1:1080 -5 127.0.0.1 ",
    );
}

#[test]
fn an_unknown_server_is_refused_unless_its_secret_says_insecure() {
    let key = ("sshPrivateKey", Gitea::shared().ssh_key.as_str());
    for (source, config_map) in [
        (chart(&CHARTS.helm_url, "1.1.0"), "argocd-tls-certs-cm"),
        (
            folder(&REPOSITORY.https_url, "deploy", "main"),
            "argocd-tls-certs-cm",
        ),
        (
            folder(&REPOSITORY.ssh_url, "deploy", "main"),
            "argocd-ssh-known-hosts-cm",
        ),
    ] {
        let (sandbox, argocd) = with_cluster();
        argocd.store_config_map(config_map, &[]);
        let url = source["repoURL"].as_str().unwrap();
        sandbox.repo.write("apps/README", "").commit();
        write_app(&sandbox, source.clone());

        store_login(&argocd, "source", url, &[key]);
        assert_fails(&sandbox.report(&[]), &[config_map]);
        store_login(&argocd, "source", url, &[key, ("insecure", "true")]);
        assert_eq!(
            sandbox.report(&[]).resource("ConfigMap/web")["new"]["data"]["value"],
            "1.1.0"
        );
    }
}

#[test]
fn a_secret_that_is_wrong_or_another_projects_does_not_serve_a_warm_cache() {
    let (sandbox, argocd) = with_cluster();
    let url = CHARTS.helm_url.as_str();
    bump_source(&sandbox, VERSIONS, |version| chart(url, version));
    store_login(&argocd, "charts", url, &[("project", "default")]);
    assert_bumped(&sandbox.report(&[]));

    store_login(&argocd, "charts", url, &[("project", "other")]);
    assert_fails(&sandbox.report(&[]), &["401", "in the app's project"]);
    store_login(&argocd, "charts", url, &[("password", "expired")]);
    assert_fails(&sandbox.report(&[]), &["401", "Secret charts"]);
}

#[test]
fn without_the_right_to_read_secrets_only_public_sources_work() {
    let (sandbox, argocd) = with_cluster();
    store_login(&argocd, "charts", &CHARTS.helm_url, &[]);
    let viewer = argocd.server.new_user();
    viewer.grant(Some(&argocd.namespace), "
- {apiGroups: [argoproj.io], resources: [applications, applicationsets, appprojects], verbs: [get, list]}
- {apiGroups: [''], resources: [configmaps], verbs: [get, list]}");
    sandbox.add_context("viewer", &viewer);
    bump_source(&sandbox, VERSIONS, |version| {
        chart(&CHARTS.helm_url, version)
    });
    assert_bumped(&sandbox.report(&[]));
    let hints = [
        "Secrets cannot be read",
        "--repo-creds local",
        "--repo-creds none",
    ];
    assert_fails(&sandbox.report(&["--context=viewer"]), &hints);

    let public = public_charts(&sandbox);
    bump_source(&sandbox, VERSIONS, |version| chart(&public.url, version));
    assert_bumped(&sandbox.report(&["--context=viewer"]));
}

#[test]
fn secrets_are_listed_once_by_label_and_only_for_a_download() {
    let (sandbox, argocd) = with_cluster();
    let listings = || {
        let requests = argocd.admin.requests().into_iter();
        requests
            .filter(|request| {
                request.contains("/secrets?labelSelector") && request.contains("repo-creds")
            })
            .count()
    };
    write_app(&sandbox, local("web"));
    bump(&sandbox, VERSIONS, |version| {
        sandbox
            .repo
            .write("web/web.yaml", config_map("web", version));
    });
    assert_bumped(&sandbox.report(&[]));
    assert_eq!(listings(), 0);

    let public = public_charts(&sandbox);
    bump_source(&sandbox, VERSIONS, |version| chart(&public.url, version));
    assert_bumped(&sandbox.report(&[]));
    assert_bumped(&sandbox.report(&[]));
    assert_eq!(listings(), 1);
    assert_eq!(
        public.requests().len(),
        4,
        "the index twice, and two charts"
    );
}

/// A Helm repository that anyone can read.
pub fn public_charts(sandbox: &Sandbox) -> Stub {
    for version in VERSIONS {
        package_chart(sandbox, version);
    }
    sandbox
        .program("helm", &["repo", "index", "../site"])
        .run()
        .assert_code(0);
    let site = sandbox.path("site");
    Stub::start(move |request| {
        Reply::new(200, std::fs::read(site.join(&request.path[1..])).unwrap())
    })
}
