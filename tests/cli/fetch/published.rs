//! One private source of each kind, published once with the real tools.
//!
//! Each has the versions 1.0.0 and 1.1.0, and renders a ConfigMap that holds its version.

use std::sync::LazyLock;

use super::gitea::{Gitea, PASSWORD, USER};
use crate::support::{Repo, Sandbox, config_map};

const VERSIONS: [&str; 2] = ["1.0.0", "1.1.0"];

/// The chart `web`, in a Helm repository and in a registry.
pub struct Charts {
    pub helm_url: String,
    /// With no scheme.
    pub registry: String,
}

/// The artifact `manifests`, with its files under `deploy`.
pub struct Artifact {
    pub url: String,
    pub digests: [String; 2],
}

/// The repository `app`, tagged `v1.0.0` and `v1.1.0`.
///
/// `deploy` is a Kustomize base, `values.yaml` sets `colour`, and `vendor` is a submodule whose
/// one ConfigMap is `vendored`.
pub struct Repository {
    pub https_url: String,
    pub ssh_url: String,
    pub commits: [String; 2],
}

pub static CHARTS: LazyLock<Charts> = LazyLock::new(|| {
    let (gitea, sandbox) = (Gitea::shared(), Sandbox::new());
    let owner = gitea.new_organisation();
    let registry = format!("{}/{owner}", gitea.host);
    for version in VERSIONS {
        let package = package_chart(&sandbox, version);
        gitea.publish_chart(&owner, package.as_ref());
        let push = sandbox.program("helm", &["push", &package, &format!("oci://{registry}")]);
        push.args(login_flags(gitea)).run().assert_code(0);
    }
    Charts {
        helm_url: gitea.helm_url(&owner),
        registry,
    }
});

pub static ARTIFACT: LazyLock<Artifact> = LazyLock::new(|| {
    let (gitea, sandbox) = (Gitea::shared(), Sandbox::new());
    let name = format!("{}/{}/manifests", gitea.host, gitea.new_organisation());
    let digests = VERSIONS.map(|version| {
        sandbox
            .repo
            .write("deploy/web.yaml", config_map("web", version));
        let reference = format!("{name}:{version}");
        let push = sandbox.program(
            "oras",
            &[
                "push",
                &reference,
                "deploy",
                "--format=go-template={{.digest}}",
            ],
        );
        push.args(login_flags(gitea))
            .run()
            .assert_code(0)
            .stdout
            .trim()
            .to_owned()
    });
    Artifact {
        url: format!("oci://{name}"),
        digests,
    }
});

pub static REPOSITORY: LazyLock<Repository> = LazyLock::new(|| {
    let (gitea, sandbox) = (Gitea::shared(), Sandbox::new());
    let owner = gitea.new_organisation();
    let (app, library) = (&sandbox.repo, Repo::init(sandbox.path("repo/vendor")));
    app.write(
        ".gitmodules",
        "[submodule \"vendor\"]\npath = vendor\nurl = ../library.git\n",
    )
    .write("deploy/kustomization.yaml", "resources: [web.yaml]\n");
    let commits = VERSIONS.map(|version| {
        library
            .write("vendored.yaml", config_map("vendored", version))
            .commit();
        app.write("deploy/web.yaml", config_map("web", version))
            .write("values.yaml", format!("colour: shade-{version}\n"))
            .commit()
            .git(&[
                "tag",
                "--annotate",
                "--message=Release",
                &format!("v{version}"),
            ]);
        app.git(&["rev-parse", "HEAD"])
    });
    gitea.publish_repository(&owner, "library", &library);
    gitea.publish_repository(&owner, "app", app);
    Repository {
        https_url: gitea.https_url(&owner, "app"),
        ssh_url: gitea.ssh_url(&owner, "app"),
        commits,
    }
});

/// Packages the chart `web` in the sandbox's folder `site`. Its value `colour` replaces the version.
pub fn package_chart(sandbox: &Sandbox, version: &str) -> String {
    sandbox.write(
        "web/Chart.yaml",
        format!("{{apiVersion: v2, name: web, version: {version}}}"),
    );
    sandbox.write("web/values.yaml", "{}");
    let template = config_map("web", "{{ .Values.colour | default .Chart.Version }}");
    sandbox.write("web/templates/web.yaml", template);
    sandbox
        .program("helm", &["package", "../web", "--destination=../site"])
        .run()
        .assert_code(0);
    let package = sandbox.path(&format!("site/web-{version}.tgz"));
    package.to_str().unwrap().to_owned()
}

/// Helm and oras spell these alike.
pub fn login_flags(gitea: &Gitea) -> [String; 3] {
    [
        format!("--username={USER}"),
        format!("--password={PASSWORD}"),
        format!("--ca-file={}", gitea.ca_file()),
    ]
}
