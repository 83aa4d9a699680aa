use serde_json::json;

use super::*;
use crate::argocd::{Project, Source};
use crate::fetch::Scope;
use crate::fetch::location::Location;
use crate::fetch::testing::{options, secret};
use crate::manifest::Resource;

/// Its user name is its own name, so a test can tell which Secret was chosen.
fn login(kind: &str, name: &str, url: &str, fields: &[(&str, &str)]) -> Resource {
    secret(
        kind,
        name,
        url,
        &[&[("username", name), ("password", "p")], fields].concat(),
    )
}

fn credentials(secrets: &[Resource]) -> Credentials {
    Credentials::new(
        vec![RepoCreds::Cluster],
        Vec::new(),
        options(secrets).control_plane,
    )
}

fn user(access: Access) -> String {
    access
        .secrets
        .login
        .map(|login| login.username)
        .unwrap_or_default()
}

fn for_source(credentials: &Credentials, url: &str, project: &str) -> Access {
    credentials.for_source(
        RepoCreds::Cluster,
        &Location::parse(url).unwrap(),
        &Project::unknown(project),
    )
}

fn for_dependency(
    credentials: &Credentials,
    url: &str,
    source_url: &str,
    project: &Project,
) -> String {
    let source = Source {
        repo_url: source_url.to_owned(),
        ..Source::default()
    };
    user(credentials.for_dependency(
        RepoCreds::Cluster,
        &Location::parse(url).unwrap(),
        Scope {
            project,
            source: &source,
        },
    ))
}

#[test]
fn the_projects_secret_beats_an_unscoped_one_and_others_are_unused() {
    let credentials = credentials(&[
        login("repository", "any", "https://host.test/a.git", &[]),
        login(
            "repository",
            "blue",
            "https://host.test/a",
            &[("project", "blue")],
        ),
        login(
            "repository",
            "blue-b",
            "https://host.test/b",
            &[("project", "blue")],
        ),
        login("repository", "ssh", "git@host.test:c.git", &[]),
    ]);
    for (url, project, expected) in [
        ("https://HOST.test/a", "blue", "blue"),
        ("https://host.test/a", "red", "any"),
        ("https://host.test/a/", "red", ""),
        ("https://host.test/b", "red", ""),
        ("ssh://git@host.test/c", "red", "ssh"),
        ("https://host.test/c", "red", ""),
    ] {
        assert_eq!(
            user(for_source(&credentials, url, project)),
            expected,
            "{url}"
        );
    }
    let access = for_source(&credentials, "https://host.test/a", "red");
    assert_eq!(access.repo_url, "https://host.test/a.git");
}

#[test]
fn the_longest_template_serves_a_repository_without_credentials() {
    let credentials = credentials(&[
        login("repo-creds", "short", "https://host.test", &[]),
        login(
            "repo-creds",
            "long",
            "https://host.test/org",
            &[("proxy", "http://b.test")],
        ),
        login("repository", "own", "https://host.test/org/own", &[]),
        secret(
            "repository",
            "bare",
            "https://host.test/org/bare",
            &[
                ("insecure", "true"),
                ("enableOCI", "true"),
                ("proxy", "http://a.test"),
            ],
        ),
    ]);
    for (path, expected) in [
        ("x", "short"),
        ("org/x", "long"),
        ("organs", "long"),
        ("org/own", "own"),
    ] {
        let url = format!("https://host.test/{path}");
        assert_eq!(
            user(for_source(&credentials, &url, "default")),
            expected,
            "{url}"
        );
    }
    let bare = for_source(&credentials, "https://host.test/org/bare", "default");
    assert!(bare.transport.insecure && !bare.enable_oci);
    assert_eq!(bare.transport.proxy, "http://a.test");
    assert_eq!(user(bare), "long");
}

#[test]
fn a_template_serves_no_other_server_that_shares_its_prefix() {
    let secrets = [
        login(
            "repo-creds",
            "web",
            "https://host.test",
            &[("type", "helm")],
        ),
        login("repo-creds", "ssh", "git@host.test", &[]),
        login("repo-creds", "registry", "host.test", &[("type", "helm")]),
    ];
    let (strict, project) = (credentials(&secrets), Project::unknown("default"));
    for url in [
        "https://host.test.other.test/repo",
        "https://host.test:8443/repo",
        "https://host.test:x@other.test/repo",
        "git@host.test.other.test:repo",
        "host.test.other.test/charts",
    ] {
        let access = for_source(&strict, url, "default");
        assert!(access.advice.hint.contains("--allow-host"), "{url}");
        let names = ["web", "ssh", "registry"];
        assert!(!names.contains(&user(access).as_str()), "{url}");
        assert!(
            !names.contains(&for_dependency(&strict, url, "", &project).as_str()),
            "{url}"
        );
    }
    let allowed = vec!["host.test:8443".to_owned()];
    let lenient = Credentials::new(
        vec![RepoCreds::Cluster],
        allowed,
        options(&secrets).control_plane,
    );
    assert_eq!(
        user(for_source(
            &lenient,
            "https://host.test:8443/repo",
            "default"
        )),
        "web"
    );
}

#[test]
fn dependencies_are_offered_only_what_argo_cd_offers() {
    let helm = ("type", "helm");
    let credentials = credentials(&[
        login(
            "repository",
            "named",
            "https://a.test/x",
            &[helm, ("name", "x"), ("project", "other")],
        ),
        login("repository", "nameless", "https://a.test/y", &[helm]),
        login("repository", "git", "https://a.test/z", &[("name", "z")]),
        login("repo-creds", "first", "https://b.test", &[helm]),
        login("repo-creds", "second", "https://b.test/org", &[helm]),
        login(
            "repository",
            "registry",
            "c.test/org",
            &[helm, ("name", "c"), ("enableOCI", "true")],
        ),
        login(
            "repository",
            "artifacts",
            "oci://d.test/org",
            &[("type", "oci")],
        ),
    ]);
    let project = Project::unknown("default");
    for (url, source, expected) in [
        ("https://a.test/x", "", "named"),
        ("https://a.test/x/", "", ""),
        ("https://a.test/y", "", ""),
        ("https://a.test/z", "", ""),
        ("https://b.test/org/charts", "", "first"),
        ("oci://c.test/org", "", "registry"),
        ("oci://c.test/org/deeper", "", "registry"),
        ("oci://c.test", "", "registry"),
        ("oci://c.tes", "", ""),
        ("oci://d.test/org", "", ""),
        ("oci://d.test/org", "oci://d.test/org/app", "artifacts"),
    ] {
        assert_eq!(
            for_dependency(&credentials, url, source, &project),
            expected,
            "{url}"
        );
    }
    let only_b = |name| {
        let spec = json!({"sourceRepos": ["https://b.test"]});
        Project::new(&Resource::new(
            json!({"metadata": {"name": name}, "spec": spec}),
        ))
    };
    let (narrow, owner) = (only_b("narrow"), only_b("other"));
    assert_eq!(
        for_dependency(&credentials, "https://a.test/x", "", &owner),
        "named"
    );
    assert_eq!(
        for_dependency(&credentials, "https://a.test/x", "", &narrow),
        ""
    );
    assert_eq!(
        for_dependency(&credentials, "https://b.test/x", "", &narrow),
        "first"
    );
}

#[test]
fn a_repository_lends_its_credential_only_within_its_server() {
    let parent = "https://host.test/parent";
    let credentials = credentials(&[login("repository", "parent", parent, &[])]);
    for (url, expected) in [
        ("https://host.test/child", "parent"),
        ("http://host.test:443/child", ""),
        ("https://other.test/child", ""),
    ] {
        let location = Location::parse(url).unwrap();
        let parent = Parent {
            url: parent,
            project: &Project::unknown("default"),
            vouches: false,
        };
        let access = credentials.for_nested(RepoCreds::Cluster, &location, parent);
        assert_eq!(user(access), expected, "{url}");
    }
}

#[test]
fn a_repository_outside_the_project_gets_only_the_credential_of_a_parent_that_vouches() {
    let parent = "https://host.test/parent";
    let credentials = credentials(&[
        login("repository", "parent", parent, &[]),
        login("repository", "outside", "https://host.test/outside", &[]),
        login(
            "repository",
            "scoped",
            "https://host.test/scoped",
            &[("project", "narrow")],
        ),
    ]);
    let project = json!({"metadata": {"name": "narrow"}, "spec": {"sourceRepos": [parent]}});
    let project = &Project::new(&Resource::new(project));
    for (name, vouches, expected) in [
        ("outside", false, ""),
        ("outside", true, "parent"),
        ("scoped", false, "scoped"),
    ] {
        let location = Location::parse(&format!("https://host.test/{name}")).unwrap();
        let parent = Parent {
            url: parent,
            project,
            vouches,
        };
        let access = credentials.for_nested(RepoCreds::Cluster, &location, parent);
        assert_eq!(user(access), expected, "{name}");
        // Git would find the user's own login by itself.
        let own = credentials.for_nested(RepoCreds::Local, &location, parent);
        assert_eq!(own.mode == RepoCreds::Local, !expected.is_empty(), "{name}");
    }
}

#[test]
fn a_cloud_credential_is_named_as_unsupported() {
    let url = "https://host.test/repo";
    let credentials = credentials(&[secret(
        "repository",
        "gcp",
        url,
        &[("gcpServiceAccountKey", "{}")],
    )]);
    let advice = for_source(&credentials, url, "default").advice;
    assert!(advice.reason.contains("Google Cloud"));
    assert!(advice.hint.contains("--repo-creds local"));
}

#[test]
fn a_dependency_takes_on_its_sources_insecure_and_proxy_but_not_its_login() {
    let fields = [("insecure", "true"), ("proxy", "http://proxy.test")];
    let credentials = credentials(&[login("repository", "git", "https://git.test/a", &fields)]);
    let source = for_source(&credentials, "https://git.test/a", "default");
    let access = for_source(&credentials, "https://charts.test", "default").under(&source);
    assert!(access.transport.insecure && !access.has_credential());
    assert_eq!(access.transport.proxy, "http://proxy.test");
}
