//! Running git against one remote.

use std::path::Path;

use secrecy::ExposeSecret;

use super::environment::Environment;
use super::lfs;
use super::refs::{Refs, Target, is_commit_id};
use crate::error::{Error, ErrorKind, Result};
use crate::fetch::client::Client;
use crate::fetch::credentials::{Access, Login};
use crate::fetch::failure;
use crate::fetch::http::{self, Request};
use crate::fetch::location::Location;
use crate::git::Snapshot;
use crate::net::{Fault, with_retries};
use crate::process::{self, Output};

/// The user name that goes with a token.
const TOKEN_USER: &str = "x-access-token";
const REFS_PATH: &str = "/info/refs";

// Git reports every failure with one exit code, so its words are all there is to go by.
const REDIRECTED: &str = "returned error: 30";
const REFUSALS: [&str; 10] = [
    "authentication failed",
    "could not read username",
    "could not read password",
    "permission denied",
    "returned error: 40",
    "not found",
    "access denied",
    "not appear to be a git repository",
    "certificate required",
    "certificate is required",
];
const UNTRUSTED: [&str; 3] = [
    "certificate verif",
    "ssl certificate problem",
    "certificate subject name",
];
const TRANSIENT: [&str; 11] = [
    "returned error: 5",
    "returned error: 429",
    "connection reset",
    "connection refused",
    "connection closed",
    "failed to connect",
    "could not resolve",
    "empty reply",
    "transfer closed",
    "rpc failed",
    "early eof",
];

pub struct Remote<'a> {
    client: &'a Client,
    access: &'a Access,
    authorization: Option<String>,
    environment: Environment,
}

impl<'a> Remote<'a> {
    pub fn new(client: &'a Client, access: &'a Access) -> Result<Self> {
        let authorization = authorization(client, access)?;
        let environment = Environment::new(&client.credentials, access, authorization.as_deref())
            .map_err(failure::here)?;
        Ok(Self {
            client,
            access,
            authorization,
            environment,
        })
    }

    pub fn list(&self) -> Result<Refs> {
        log::info!("listing the references of {}", self.access.location);
        let output = self.run(None, &["ls-remote"], &[]).map_err(failure::here)?;
        // To git, an empty page is a repository without references.
        if output.stdout.is_empty() {
            let error = failure::unusable("the server lists no branch or tag at all");
            return Err(error.with_hint("check the URL, and that something has been pushed"));
        }
        Ok(Refs::parse(&String::from_utf8_lossy(&output.stdout)))
    }

    /// Makes `folder` a bare repository that holds the target, and returns the commit's full id.
    pub fn fetch_into(&self, folder: &Path, target: &Target) -> Result<String> {
        log::info!("fetching {} at {}", self.access.location, target.commit);
        let git = || self.environment.git(Some(folder));
        git()
            .args(["init", "--quiet", "--bare", "--template="])
            .env("GIT_DEFAULT_HASH", "sha1")
            .run_checked()?;

        let fetch = ["fetch", "--quiet", "--no-tags", "--no-write-fetch-head"];
        let shallow = [&fetch[..], &["--depth=1"]].concat();
        let outcome = is_commit_id(&target.commit)
            .then(|| self.run(Some(folder), &shallow, &[&target.commit]));
        match outcome {
            Some(Ok(_)) => {}
            Some(Err(error)) if error.is_unavailable() => return Err(error),
            // Some servers give out only what a reference names, and none takes a short id.
            _ => {
                let named = target
                    .reference
                    .iter()
                    .map(|name| format!("+{name}:refs/wanted"));
                let mut refspecs: Vec<_> = named.collect();
                if refspecs.is_empty() {
                    refspecs.extend(
                        ["heads", "tags"].map(|kind| format!("+refs/{kind}/*:refs/{kind}/*")),
                    );
                }
                let refspecs: Vec<_> = refspecs.iter().map(String::as_str).collect();
                self.run(Some(folder), &fetch, &refspecs)?;
            }
        }
        let commit = format!("{}^{{commit}}", target.commit);
        let found = git()
            .args(["rev-parse", "--verify", "--quiet", &commit])
            .run()?;
        if !found.status.success() {
            return Err(failure::missing(format!(
                "the repository has no commit {}",
                target.commit
            ))
            .with_hint("check the revision, and that it has been pushed"));
        }
        Ok(String::from_utf8_lossy(&found.stdout).trim().to_owned())
    }

    /// Adds the LFS objects of a commit that `folder` holds.
    pub fn fetch_lfs_into(&self, folder: &Path, commit: &str) -> Result<()> {
        let wanted = Snapshot::from_bare(folder, commit)?.missing_lfs_objects()?;
        let authorization = self.authorization.as_deref();
        lfs::download(
            &self.client.http,
            self.access,
            authorization,
            wanted,
            folder,
        )
        .map_err(|error| error.context("Git LFS"))
    }

    fn run(&self, git_dir: Option<&Path>, command: &[&str], refspecs: &[&str]) -> Result<Output> {
        match self.run_here(git_dir, command, refspecs) {
            Err(error) if error.message.contains(REDIRECTED) => {
                let moved = self.follow_redirect()?;
                Remote::new(self.client, &moved)?.run_here(git_dir, command, refspecs)
            }
            outcome => outcome,
        }
    }

    fn run_here(
        &self,
        git_dir: Option<&Path>,
        command: &[&str],
        refspecs: &[&str],
    ) -> Result<Output> {
        let location = &self.access.location;
        let name = format!("git {}", command.first().unwrap_or(&""));
        let attempt = || {
            let mut git = self.environment.git(git_dir);
            let output = git
                .name(&name)
                .args(command)
                .args(["--", &location.url])
                .args(refspecs)
                .run()
                .map_err(failure::here)?;
            if output.status.success() {
                return Ok(output);
            }
            Err(classify(self.without_secrets(output.failure(&name))))
        };
        let hosts = &self.client.http.hosts;
        hosts.in_turn(location.endpoint.clone(), || {
            with_retries(process::exec_timeout(), attempt)
        })
    }

    /// Finds where the repository has moved. The credential follows only within its server.
    fn follow_redirect(&self) -> Result<Access> {
        let location = &self.access.location;
        let url = format!(
            "{}{REFS_PATH}?service=git-upload-pack",
            location.url.trim_end_matches('/')
        );
        let request = Request::get(http::parse_url(&url)?)
            .transport(&self.access.transport)
            .authorization(self.authorization.as_deref())?;
        let reply = self.client.http.stream(&request, |_| Ok(()))?;
        let address = http::describe(&reply.url);
        let moved = match address.strip_suffix(REFS_PATH) {
            Some(moved) => Location::parse_git(moved)?,
            None => {
                return Err(failure::refused(Error::new(format!(
                    "the server redirects to {address}"
                ))));
            }
        };
        let credentials = &self.client.credentials;
        if http::is_same_server(&http::parse_url(&url)?, &reply.url)
            || credentials.is_allowed(&moved.endpoint)
        {
            return Ok(self.access.lent_to(&moved));
        }
        if !reply.status.is_success() {
            return Err(reply
                .error()
                .context("the repository has moved to another host")
                .with_kind(ErrorKind::Unavailable)
                .with_hint(format!(
                    "use its new URL, or pass --allow-host {} to send it the same credential",
                    moved.endpoint
                )));
        }
        Ok(Access::anonymous(self.access.mode, &moved).under(self.access))
    }

    /// Git passes on what a server says, and a server can echo what it was sent.
    fn without_secrets(&self, mut error: Error) -> Error {
        let header = self
            .authorization
            .as_deref()
            .and_then(|value| value.split(' ').nth(1));
        let password = self
            .access
            .secrets
            .login
            .as_ref()
            .map(|login| login.password.expose_secret());
        let proxy = self
            .access
            .transport
            .proxy
            .rsplit_once('@')
            .map(|(login, _)| login);
        for secret in [header, password, proxy]
            .into_iter()
            .flatten()
            .filter(|secret| !secret.is_empty())
        {
            error.message = error.message.replace(secret, "***");
        }
        error
    }
}

/// The `Authorization` header for an HTTP remote, from the credential that Argo CD would prefer.
fn authorization(client: &Client, access: &Access) -> Result<Option<String>> {
    let secrets = &access.secrets;
    if !access.location.is_http() {
        return Ok(None);
    }
    if let Some(token) = &secrets.bearer_token {
        return Ok(Some(format!("Bearer {}", token.expose_secret().trim())));
    }
    let has_password = |login: &&Login| !login.password.expose_secret().is_empty();
    let login = match (
        secrets.login.as_ref().filter(has_password),
        &secrets.github_app,
    ) {
        (Some(login), _) if login.username.is_empty() => {
            Login::new(TOKEN_USER, login.password.expose_secret())
        }
        (Some(login), _) => Some(login.clone()),
        (None, Some(app)) => {
            let owner = access.location.path.split('/').next().unwrap_or_default();
            let token = client
                .github_tokens
                .get(&client.http, app, owner, &access.transport)?;
            Login::new(TOKEN_USER, token.expose_secret())
        }
        (None, None) => None,
    };
    Ok(login.as_ref().map(Login::basic))
}

/// Leaves a failure that it does not recognise with the default kind.
pub(super) fn classify(error: Error) -> Fault {
    let words = error.message.to_lowercase();
    let says = |phrases: &[&str]| phrases.iter().any(|phrase| words.contains(phrase));
    if words.contains("host key verification failed") {
        failure::untrusted_host_key(error).into()
    } else if says(&UNTRUSTED) {
        failure::untrusted_certificate(error).into()
    } else if says(&REFUSALS) {
        failure::refused(error).into()
    } else if words.contains("timed out") {
        failure::timed_out(error).into()
    } else if says(&TRANSIENT) {
        Fault::transient(failure::unreachable(error))
    } else {
        error.into()
    }
}
