//! When two repository URLs mean the same repository.

use std::ops::Range;

/// Argo CD's spelling for matching credentials and projects. SSH never equals HTTPS here.
pub fn normalize(url: &str) -> String {
    let mut url = url.trim().to_lowercase();
    if is_scp_like(&url) {
        url = url.replacen(':', "/", 1);
    }
    let url = url.strip_prefix("ssh://").unwrap_or(&url);
    url.strip_suffix(".git").unwrap_or(url).to_owned()
}

/// `user@host:path`, git's short form of an SSH URL.
fn is_scp_like(url: &str) -> bool {
    !url.contains("://") && url.contains('@')
}

/// Host and path alone, so that SSH and HTTPS spellings of one repository are equal.
pub fn identity(url: &str) -> String {
    let url = url.trim().to_lowercase();
    let (authority, path) = match url.split_once("://") {
        Some((_, rest)) => rest.split_once('/').unwrap_or((rest, "")),
        None => url.split_once([':', '/']).unwrap_or((&url, "")),
    };
    let host = authority.rsplit('@').next().unwrap_or_default();
    // A server's SSH and HTTPS ports differ, so the port cannot count.
    let host = match host.rsplit_once(':') {
        Some((name, port)) if port.bytes().all(|byte| byte.is_ascii_digit()) => name,
        _ => host,
    };
    let path = path.trim_matches('/');
    let path = path.strip_suffix(".git").unwrap_or(path);
    without_transport_quirks(host, path)
}

/// Some hosts give SSH and HTTPS different names or path prefixes.
fn without_transport_quirks(host: &str, path: &str) -> String {
    let host = ["ssh.", "altssh.", "www."]
        .iter()
        .find_map(|prefix| host.strip_prefix(prefix))
        .unwrap_or(host);
    let path = match host {
        "dev.azure.com" => path
            .strip_prefix("v3/")
            .unwrap_or(path)
            .replace("/_git/", "/"),
        // Bitbucket Data Center serves HTTPS under this prefix, before project and repository.
        _ => match path.strip_prefix("scm/") {
            Some(rest) if rest.contains('/') => rest.to_owned(),
            _ => path.to_owned(),
        },
    };
    format!("{host}/{path}")
}

/// The URL without a user name or password, fit for a message. An SSH user is no secret.
pub fn without_credentials(url: &str) -> String {
    let mut url = url.to_owned();
    if let Some(login) = login_range(&url) {
        url.replace_range(login.start..=login.end, "");
    }
    url
}

/// Where the user name and password are, without the `@` after them.
pub fn login_range(url: &str) -> Option<Range<usize>> {
    let (scheme, rest) = url.split_once("://").unwrap_or(("", url));
    let authority = rest.split('/').next()?;
    // A password with an unescaped slash makes the URL invalid, and is a password all the same.
    let (host, port) = authority.split_once(':').unwrap_or_default();
    let has_cut_password = !scheme.is_empty()
        && !host.starts_with('[')
        && port.contains(|c: char| !c.is_ascii_digit());
    let length = match authority.rfind('@') {
        None if has_cut_password => rest.rfind('@')?,
        found => found?,
    };
    let is_ssh_user = match scheme {
        "ssh" => !rest[..length].contains(':'),
        // In `user@host:path`, a later `@` is part of the path.
        "" => !rest.split('@').next()?.contains(':'),
        _ => false,
    };
    let start = url.len() - rest.len();
    (!is_ssh_user).then_some(start..start + length)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn normalizing_keeps_what_argo_cd_keeps() {
        assert_eq!(
            normalize(" HTTPS://Host/Org/Repo.git "),
            "https://host/org/repo"
        );
        assert_eq!(normalize("git@host:org/repo.git"), "git@host/org/repo");
        assert_eq!(normalize("ssh://git@host/org/repo"), "git@host/org/repo");
        assert_eq!(
            normalize("https://host:443/repo/"),
            "https://host:443/repo/"
        );
    }

    #[test]
    fn spellings_of_one_repository_share_an_identity() {
        for url in [
            "https://host.test/org/repo",
            "https://user:token@Host.test:8443/org/repo.git/",
            "git@host.test:org/repo.git",
            "git@host.test:/org/repo.git",
            "git@host.test/org/repo",
            "ssh://git@host.test:2222/org/repo.git",
            "ssh://git@ssh.host.test:443/org/repo.git",
            "https://host.test/scm/org/repo.git",
        ] {
            assert_eq!(identity(url), "host.test/org/repo", "{url}");
        }
        assert_eq!(
            identity("git@ssh.dev.azure.com:v3/org/project/repo"),
            identity("https://org@dev.azure.com/org/project/_git/repo"),
        );
    }

    #[test]
    fn look_alikes_have_their_own_identity() {
        let repo = identity("https://host.test/org/repo.git");
        assert_ne!(identity("https://host.test/org/internal-repo.git"), repo);
        assert_ne!(identity("https://host.test/org/repo-two.git"), repo);
        assert_ne!(identity("https://other.test/org/repo.git"), repo);
    }

    #[test]
    fn credentials_are_left_out() {
        assert_eq!(
            without_credentials("https://me:p@ss@host/a@b"),
            "https://host/a@b"
        );
        assert_eq!(
            without_credentials("https://token@host/repo"),
            "https://host/repo"
        );
        assert_eq!(
            without_credentials("ssh://git@host/repo"),
            "ssh://git@host/repo"
        );
    }

    #[test]
    fn a_password_is_left_out_of_an_invalid_url_too() {
        for (url, shown) in [
            ("https://me:pa/ss@host/repo", "https://host/repo"),
            ("me:pass@host:repo", "host:repo"),
            ("https://host:8443/a@b", "https://host:8443/a@b"),
            ("https://host:/a@b", "https://host:/a@b"),
            ("git@host:a@b", "git@host:a@b"),
        ] {
            assert_eq!(without_credentials(url), shown);
        }
    }
}
