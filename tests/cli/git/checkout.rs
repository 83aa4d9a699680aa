//! Files that a checkout changes: attributes, Git LFS and other filters.

use sha2::{Digest, Sha256};

use super::{WEB_CHANGE, report_in, set_value, two_apps, values, without_cluster};
use crate::support::{
    REPO_URL, Repo, Sandbox, application, assert_contains, assert_lacks, config_map,
};

/// The app `web`, a chart whose value is `web/file.txt` after `pipeline`.
fn chart_of_file(pipeline: &str) -> Sandbox {
    let sandbox = without_cluster();
    let template = config_map(
        "web",
        &format!(r#"{{{{ .Files.Get "file.txt" | {pipeline} }}}}"#),
    );
    (sandbox.repo)
        .write("apps/web.yaml", application("web", "web"))
        .write(
            "web/Chart.yaml",
            "{apiVersion: v2, name: web, version: 1.0.0}",
        )
        .write("web/templates/map.yaml", template);
    sandbox
}

#[test]
fn an_edit_to_the_attributes_alone_changes_what_is_rendered() {
    let sandbox = chart_of_file("toJson");
    let repo = &sandbox.repo;
    repo.write("web/file.txt", "$Id$\n").commit();
    let blob = repo.git(&["rev-parse", "HEAD:web/file.txt"]);
    repo.write(".gitattributes", "*.txt ident eol=crlf\n");
    let expected = format!(r#"web: "$Id$\n" -> "$Id: {blob} $\r\n""#);
    assert_eq!(values(&sandbox.report(&[])), [expected]);
}

/// Commits a pointer to `content`, and returns where git-lfs would keep the content.
fn commit_lfs_pointer(repo: &Repo, content: &str) -> String {
    let id = data_encoding::HEXLOWER.encode(&Sha256::digest(content));
    let size = content.len();
    let pointer =
        format!("version https://git-lfs.github.com/spec/v1\noid sha256:{id}\nsize {size}\n");
    repo.write(".gitattributes", "file.txt filter=lfs -text\n");
    repo.write("web/file.txt", pointer).commit();
    format!(".git/lfs/objects/{}/{}/{id}", &id[..2], &id[2..4])
}

#[test]
fn lfs_content_is_used_once_it_is_downloaded_and_missed_aloud_until_then() {
    let sandbox = chart_of_file("trunc 7");
    let repo = &sandbox.repo;
    let old = commit_lfs_pointer(repo, "old");
    let new = commit_lfs_pointer(repo.branch("topic"), "new");
    for _cold_then_warm in 0..2 {
        let report = report_in(&sandbox, repo.root(), &[]);
        assert_eq!(report.assert_code(2).gaps(), ["lfs-pointer"]);
    }

    repo.write(&old, "old")
        .write(&new, "new")
        .write("web/file.txt", "new");
    let report = report_in(&sandbox, repo.root(), &[]);
    assert_eq!(values(&report), WEB_CHANGE);
    assert_contains(&report.warnings(), "enableLfs");
}

#[test]
fn lfs_content_is_used_only_where_the_repository_has_enable_lfs() {
    let sandbox = chart_of_file("splitList \" \" | last | trim");
    let repo = &sandbox.repo;
    let old = commit_lfs_pointer(repo, "old");
    let new = commit_lfs_pointer(repo.branch("topic"), "newer");
    repo.write(&old, "old").write(&new, "newer");
    let argocd = sandbox.argocd();
    argocd.store(&application("web", "web"));
    let assert_shows = |expected| {
        let report = sandbox.report(&["--no-cluster=false"]);
        assert_eq!(values(&report), [expected]);
        assert_lacks(&report.warnings(), "LFS");
    };
    // A pointer ends in the size of its content.
    assert_shows("web: 3 -> 5");
    argocd.store_secret(
        "repository",
        "gitops",
        &[("url", REPO_URL), ("enableLfs", "true")],
    );
    assert_shows("web: old -> newer");
}

#[test]
fn a_changed_file_behind_a_filter_is_named_where_an_app_reads_it_and_never_shown() {
    let sandbox = two_apps();
    let repo = &sandbox.repo;
    repo.git(&["config", "filter.crypt.clean", "base64"]);
    repo.git(&["config", "filter.crypt.smudge", "base64 -d"]);
    repo.write(".gitattributes", "hidden.yaml filter=crypt\n");
    let write = |folder, value| {
        repo.write(
            &format!("{folder}/hidden.yaml"),
            config_map("hidden", value),
        )
    };
    write("db", "first");
    write("terraform", "first").commit();

    write("terraform", "second");
    set_value(repo, "db", "new");
    assert_eq!(sandbox.report(&[]).assert_code(1).warnings(), "");

    set_value(write("db", "second"), "db", "old");
    for _cold_then_warm in 0..2 {
        let report = sandbox.report(&[]);
        assert_contains(
            &report.warnings(),
            "db/hidden.yaml changes, but the git filter crypt",
        );
        assert_eq!(report.assert_code(2).gaps(), ["unreadable-file"]);
        assert_lacks(&report.output.text(), "second");
    }
}
