//! A pull request: which service holds it, and where its API is.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use url::Url;

use crate::error::{Error, Result};
use crate::fetch::http::{describe, parse_url};

const IN_SEGMENT: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Service {
    GitHub,
    GitLab,
    /// Also Forgejo, which has the same API.
    Gitea,
}

impl Service {
    pub fn token_variable(self) -> &'static str {
        match self {
            Self::GitHub => "GITHUB_TOKEN",
            Self::GitLab => "GITLAB_TOKEN",
            Self::Gitea => "GITEA_TOKEN",
        }
    }

    /// What to do about a token that is missing or refused.
    pub fn token_hint(self) -> String {
        let rights = match self {
            Self::GitHub => "that may write pull requests (in a workflow, `pull-requests: write`)",
            Self::GitLab => "with the scope api and the role Reporter; CI_JOB_TOKEN cannot comment",
            Self::Gitea => "with the scopes write:issue, read:repository and read:user",
        };
        format!("set {} to a token {rights}", self.token_variable())
    }

    /// GitHub takes 65,536 characters and GitLab 1,000,000. Gitea states no limit.
    pub fn comment_bytes(self) -> usize {
        match self {
            Self::GitHub | Self::Gitea => 60_000,
            Self::GitLab => 900_000,
        }
    }

    /// The root of the API of the server whose pages start at `server`.
    pub fn api_of(self, server: &Url) -> Url {
        let host = server.host_str().unwrap_or_default();
        let host = host.strip_prefix("www.").unwrap_or(host);
        match self {
            Self::GitHub if host == "github.com" || host.ends_with(".ghe.com") => {
                Url::parse(&format!("https://api.{host}")).unwrap_or_else(|_| server.clone())
            }
            Self::GitHub => below(server, "api/v3"),
            Self::GitLab => below(server, "api/v4"),
            Self::Gitea => below(server, "api/v1"),
        }
    }
}

/// One installation of a service.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Server {
    pub service: Service,
    /// Where its pages start.
    pub web: Url,
    pub api: Url,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PullRequest {
    pub server: Server,
    /// `owner/name`, or on GitLab a project's path or id.
    pub repository: String,
    pub number: u64,
}

impl PullRequest {
    /// Reads the address of a pull request's page. `known` is the server of the CI job, which
    /// alone can tell a GitLab below a path from a group of that name.
    pub fn at(address: &str, known: Option<&Server>) -> Result<Self> {
        let url = parse_url(address).map_err(not_a_pull_request)?;
        let below_known = known.and_then(|server| {
            let root = below(&server.web, "");
            let path = url.path().strip_prefix(root.path())?;
            (url.origin() == root.origin()).then_some((server, path))
        });
        let path = below_known.map_or(url.path(), |(_, path)| path);
        let segments: Vec<&str> = path.split('/').filter(|it| !it.is_empty()).collect();
        let Some((service, prefix, repository, number)) = take_apart(&segments) else {
            let message = format!("{} is not a pull request's page", describe(&url));
            return Err(not_a_pull_request(Error::new(message)));
        };
        let server = match below_known {
            Some((server, _)) => server.clone(),
            None => {
                let origin = parse_url(&url.origin().ascii_serialization())?;
                let web = below(&origin, &prefix.join("/"));
                let api = service.api_of(&web);
                Server { service, web, api }
            }
        };
        let repository = repository.join("/");
        Ok(Self {
            server,
            repository: percent_decode_str(&repository).decode_utf8()?.into_owned(),
            number,
        })
    }

    pub fn url(&self) -> Url {
        self.route(match self.server.service {
            Service::GitLab => format!("merge_requests/{}", self.number),
            _ => format!("pulls/{}", self.number),
        })
    }

    pub fn comments_url(&self) -> Url {
        self.route(match self.server.service {
            Service::GitLab => format!("merge_requests/{}/notes", self.number),
            _ => format!("issues/{}/comments", self.number),
        })
    }

    pub fn comment_url(&self, id: u64) -> Url {
        self.route(match self.server.service {
            Service::GitLab => format!("merge_requests/{}/notes/{id}", self.number),
            _ => format!("issues/comments/{id}"),
        })
    }

    fn route(&self, rest: String) -> Url {
        let encode = |text| utf8_percent_encode(text, IN_SEGMENT).to_string();
        let repository = match self.server.service {
            Service::GitLab => format!("projects/{}", encode(&self.repository)),
            _ => {
                let segments = Vec::from_iter(self.repository.split('/').map(encode));
                format!("repos/{}", segments.join("/"))
            }
        };
        below(&self.server.api, &format!("{repository}/{rest}"))
    }
}

type Segments<'a> = &'a [&'a str];

/// The service, the path of its root, the repository and the number.
fn take_apart<'a>(segments: Segments<'a>) -> Option<(Service, Segments<'a>, Segments<'a>, u64)> {
    (2..segments.len()).find_map(|at| {
        let (before, number) = (&segments[..at], segments.get(at + 1)?.parse().ok()?);
        let (prefix, repository) = before.split_at(at - 2);
        match segments[at] {
            "pull" => Some((Service::GitHub, prefix, repository, number)),
            "pulls" => Some((Service::Gitea, prefix, repository, number)),
            "merge_requests" => {
                let project = before.strip_suffix(&["-"]).unwrap_or(before);
                Some((Service::GitLab, &prefix[..0], project, number))
            }
            _ => None,
        }
    })
}

fn not_a_pull_request(error: Error) -> Error {
    error.context("--comment").with_hint(
        "give an address that ends in OWNER/REPO/pull/N (GitHub), PROJECT/-/merge_requests/N \
         (GitLab) or OWNER/REPO/pulls/N (Gitea, Forgejo)",
    )
}

/// `path` below `root`, whether or not that ends in a slash.
pub fn below(root: &Url, path: &str) -> Url {
    let mut url = root.clone();
    url.set_path(&format!("{}/{path}", root.path().trim_end_matches('/')));
    url
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_page_leads_to_its_api() {
        for (page, api) in [
            (
                "https://github.com/org/gitops/pull/7/files?w=1#top",
                "https://api.github.com/repos/org/gitops/pulls/7",
            ),
            (
                "https://org.ghe.com/org/pull/pull/7/",
                "https://api.org.ghe.com/repos/org/pull/pulls/7",
            ),
            (
                "https://me:secret@git.example.test:8443/org/gitops/pull/7",
                "https://git.example.test:8443/api/v3/repos/org/gitops/pulls/7",
            ),
            (
                "https://gitlab.com/org/team/git.ops/-/merge_requests/7/diffs",
                "https://gitlab.com/api/v4/projects/org%2Fteam%2Fgit.ops/merge_requests/7",
            ),
            (
                "http://example.test/git/org/gitops/pulls/7",
                "http://example.test/git/api/v1/repos/org/gitops/pulls/7",
            ),
        ] {
            assert_eq!(PullRequest::at(page, None).unwrap().url().as_str(), api);
        }
    }

    #[test]
    fn the_jobs_server_counts_only_for_its_own_pages() {
        let known = Server {
            service: Service::GitLab,
            web: parse_url("https://example.test/gitlab").unwrap(),
            api: parse_url("https://example.test/gitlab/api/v4").unwrap(),
        };
        let api = |page| PullRequest::at(page, Some(&known)).unwrap().url();
        assert_eq!(
            api("https://example.test/gitlab/a/b/-/merge_requests/1").as_str(),
            "https://example.test/gitlab/api/v4/projects/a%2Fb/merge_requests/1"
        );
        assert_eq!(
            api("https://other.test/gitlab/a/-/merge_requests/1").as_str(),
            "https://other.test/api/v4/projects/gitlab%2Fa/merge_requests/1"
        );
    }

    #[test]
    fn any_other_address_is_refused() {
        for page in [
            "7",
            "https://github.com/org/gitops",
            "https://github.com/org/gitops/issues/7",
            "https://github.com/org/gitops/pull/new",
            "https://github.com/pull/7",
        ] {
            let hint = PullRequest::at(page, None).unwrap_err().hint.unwrap();
            assert!(hint.contains("OWNER/REPO/pull/N"), "{page}");
        }
    }
}
