//! Value files and file parameters: where each entry of the spec leads.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::argocd::{Application, HelmOptions, Source, SourceOrigin, repo_url};
use crate::error::{Context, Error, ErrorKind, Result};
use crate::git::Snapshot;
use crate::render::located::{self, LocatedSource};
use crate::render::reader::Reader;
use crate::render::reads::Reads;
use crate::render::{Inputs, Local, Task, paths};
use crate::sops;

const SCHEMES: &str = "helm.valuesFileSchemes";

/// A file that helm is given.
#[derive(Clone)]
pub struct ValuesFile {
    /// What messages call it.
    pub label: String,
    pub content: Arc<[u8]>,
}

enum Location<'a> {
    Url(String),
    /// A reference that helm-secrets would look up.
    Literal(String),
    /// In the source's own checkout, or in that of a `ref` source.
    Path(Option<&'a Source>, String),
}

fn locate<'a>(located: &LocatedSource<'a>, entry: &str) -> Result<Location<'a>> {
    if let Some(lender) = lender(located.app, entry) {
        let rest = entry.split_once('/').map_or("", |(_, rest)| rest);
        let path = paths::join_rooted("", &located.env.substitute(rest))?;
        return Ok(Location::Path(Some(lender), path));
    }
    let entry = located.env.substitute(entry);
    let file = match SecretsUrl::parse(&entry) {
        Some(url) if url.is_literal => return Ok(Location::Literal(entry)),
        Some(url) => url.file,
        None => &entry,
    };
    Ok(match url_scheme(file) {
        Some(_) => Location::Url(file.to_owned()),
        None => Location::Path(None, paths::join_rooted(&located.path, file)?),
    })
}

/// An entry that the helm-secrets plugin would read: `secrets[+METHOD]://[?][BACKEND!][KEY?]FILE`.
struct SecretsUrl<'a> {
    file: &'a str,
    is_optional: bool,
    is_literal: bool,
}

impl<'a> SecretsUrl<'a> {
    fn parse(entry: &'a str) -> Option<Self> {
        let (method, rest) = entry.strip_prefix("secrets")?.split_once("://")?;
        let after = |text: &'a str, mark| text.split_once(mark).map_or(text, |(_, rest)| rest);
        let file = after(rest.strip_prefix('?').unwrap_or(rest), '!');
        (method.is_empty() || method.starts_with('+')).then(|| Self {
            file: if method.is_empty() {
                file
            } else {
                after(file, '?')
            },
            is_optional: rest.starts_with('?'),
            is_literal: method == "+literal",
        })
    }
}

fn ref_name(entry: &str) -> Option<&str> {
    entry.strip_prefix('$')?.split('/').next()
}

/// The source that an entry such as `$values/prod.yaml` names.
fn lender<'a>(app: &'a Application, entry: &str) -> Option<&'a Source> {
    let name = ref_name(entry).filter(|name| !name.is_empty())?;
    app.sources().iter().find(|source| source.reference == name)
}

fn url_scheme(entry: &str) -> Option<&str> {
    let (scheme, _) = entry.split_once(':')?;
    let is_part = |c: char| c.is_ascii_alphanumeric() || "+-.".contains(c);
    (scheme.starts_with(|c: char| c.is_ascii_alphabetic()) && scheme.chars().all(is_part))
        .then_some(scheme)
}

/// Each entry that names a file, and whether it may be a glob.
fn entries(source: &Source) -> impl Iterator<Item = (&str, bool)> {
    source.helm.iter().flat_map(|helm| {
        let values = helm.value_files.iter().map(|entry| (entry.as_str(), true));
        values.chain(
            helm.file_parameters
                .iter()
                .map(|file| (file.path.as_str(), false)),
        )
    })
}

/// Adds the files in the source's own checkout.
pub fn add_own_inputs(located: &LocatedSource<'_>, inputs: &mut Inputs) {
    for (entry, may_be_glob) in entries(&located.source) {
        match locate(located, entry) {
            Ok(Location::Path(None, path)) => {
                record(located.snapshot(), &path, may_be_glob, inputs)
            }
            Ok(Location::Url(url)) => {
                inputs.reads_elsewhere = true;
                // Such as `sops://prod.yaml`, where a helm plugin reads a local file.
                let file = url.rsplit('?').next().unwrap_or_default();
                let file = file.split_once("://").map_or(file, |(_, file)| file);
                if let Ok(path) = paths::join_rooted(&located.path, file) {
                    record(located.snapshot(), &path, false, inputs);
                }
            }
            _ => {}
        }
    }
}

/// Adds the files that `$ref` entries name in the repository under review.
pub fn add_ref_inputs(located: &LocatedSource<'_>, local: Local<'_>, inputs: &mut Inputs) {
    for (entry, may_be_glob) in entries(&located.source) {
        if let Ok(Location::Path(Some(lender), path)) = locate(located, entry) {
            match local(lender) {
                Some(snapshot) => record(&snapshot, &path, may_be_glob, inputs),
                None => inputs.reads_elsewhere = true,
            }
        }
    }
}

/// A path that cannot be followed is recorded too; the render reports it.
fn record(snapshot: &Snapshot, path: &str, may_be_glob: bool, inputs: &mut Inputs) {
    let mut reader = Reader::new(snapshot, &mut inputs.reads);
    let files = match may_be_glob && paths::has_wildcard(path) {
        true => reader.glob(path).unwrap_or_default(),
        false => vec![path.to_owned()],
    };
    for file in files {
        let _ = reader.file(&file);
    }
}

/// Checks the names of an app's refs, and the entries that use them.
pub fn check_refs(app: &Application) -> Result<()> {
    let mut names = HashSet::new();
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-';
    for name in app.sources().iter().map(|source| source.reference.as_str()) {
        if !name.chars().all(is_allowed) {
            return Err(Error::new(format!("the ref {name} has special characters"))
                .with_hint("use only letters, digits, _ and -"));
        }
        if !name.is_empty() && !names.insert(name) {
            return Err(Error::new(format!("several sources have the ref {name}"))
                .with_hint("give each a name of its own"));
        }
    }
    let mut sources = app.spec.sources.iter();
    sources.try_for_each(|source| check_used_refs(app, source))
}

fn check_used_refs(app: &Application, source: &Source) -> Result<()> {
    let mut revisions = HashMap::new();
    for (entry, _) in entries(source).filter(|(entry, _)| entry.starts_with('$')) {
        let name = ref_name(entry).unwrap_or_default();
        let lender = lender(app, entry).ok_or_else(|| {
            Error::new(format!("{entry}: no source has the ref {name}")).with_hint(format!(
                "add `ref: {name}` to the source that holds the file"
            ))
        })?;
        if lender.origin() != SourceOrigin::Git {
            return Err(
                Error::new(format!("{entry}: the ref {name} is a chart or an artifact"))
                    .with_hint("Argo CD reads $ref files from git sources only"),
            );
        }
        let revision = &lender.target_revision;
        let first = revisions
            .entry(repo_url::normalize(&lender.repo_url))
            .or_insert(revision);
        if *first != revision {
            return Err(different_revisions(entry, revision, first));
        }
    }
    Ok(())
}

fn different_revisions(entry: &str, lent: &str, other: &str) -> Error {
    Error::new(format!(
        "{entry}: a source cannot use two revisions of one repository ({lent:?} and {other:?})"
    ))
    .with_hint("give these sources the same targetRevision")
}

/// A file that an entry leads to.
struct Resolved {
    /// Two entries for one file have the same identity, however they spell it.
    identity: (String, String),
    file: ValuesFile,
}

/// The value files in the order of their precedence, lowest first.
pub fn value_files(task: &Task<'_>, options: &HelmOptions) -> Result<Vec<ValuesFile>> {
    let files = located_files(task, options)?.into_iter();
    Ok(files.map(|(_, file)| file).collect())
}

/// The same, each with the URL of its repository, which is empty for a download.
pub fn located_files(task: &Task<'_>, options: &HelmOptions) -> Result<Vec<(String, ValuesFile)>> {
    let mut listed = Vec::new();
    for entry in &options.value_files {
        let (files, is_glob) = resolve(task, entry, true).context("helm.valueFiles")?;
        let is_optional = SecretsUrl::parse(entry).is_some_and(|url| url.is_optional);
        if files.is_empty() && !options.ignore_missing_value_files && !is_optional {
            let problem = if is_glob {
                "matches no file"
            } else {
                "does not exist"
            };
            return Err(Error::new(format!(
                "the value file {} {problem}",
                describe(task, entry)
            ))
            .with_hint("correct helm.valueFiles, or set helm.ignoreMissingValueFiles"));
        }
        listed.extend(files.into_iter().map(|file| (file, is_glob)));
    }
    // A file that is also listed by name takes that place, not its place in a glob.
    let named = listed.iter().filter(|(_, is_glob)| !is_glob);
    let named: HashSet<_> = named.map(|(file, _)| file.identity.clone()).collect();
    let mut seen = HashSet::new();
    listed.retain(|(file, is_glob)| {
        !(*is_glob && named.contains(&file.identity)) && seen.insert(file.identity.clone())
    });
    Ok(listed
        .into_iter()
        .map(|(resolved, _)| (resolved.identity.0, resolved.file))
        .collect())
}

pub fn parameter_file(task: &Task<'_>, entry: &str) -> Result<ValuesFile> {
    let (mut files, _) = resolve(task, entry, false).context("helm.fileParameters")?;
    files.pop().map(|resolved| resolved.file).ok_or_else(|| {
        Error::new(format!(
            "the parameter file {} does not exist",
            describe(task, entry)
        ))
        .with_hint("correct its path in helm.fileParameters")
    })
}

fn describe(task: &Task<'_>, entry: &str) -> String {
    match locate(task.located, entry) {
        Ok(Location::Path(None, path)) => path,
        _ => entry.to_owned(),
    }
}

/// The files that exist for one entry, and whether it is a glob.
fn resolve(task: &Task<'_>, entry: &str, may_be_glob: bool) -> Result<(Vec<Resolved>, bool)> {
    let is_for_plugin = SecretsUrl::parse(entry).is_some();
    // Where the setting is absent, it is more likely out of our sight than helm-secrets unusable.
    if is_for_plugin && task.located.renderer.settings.config.contains_key(SCHEMES) {
        check_scheme(task.located, entry)?;
    }
    let (lender, path) = match locate(task.located, entry)? {
        Location::Literal(reference) => return Ok((vec![stand_in(reference)], false)),
        Location::Url(url) if !is_for_plugin => {
            check_scheme(task.located, &url)?;
            return Ok((vec![download(task.located, url)?], false));
        }
        Location::Url(url) => return Ok((vec![download(task.located, url)?], false)),
        Location::Path(lender, path) => (lender, path),
    };
    let snapshot = match lender {
        Some(lender) => borrow(task, entry, lender)?,
        None => task.located.snapshot().clone(),
    };
    let repository = repo_url::normalize(&lender.unwrap_or(&task.located.source).repo_url);
    let mut reads = Reads::default();
    let mut reader = Reader::new(&snapshot, &mut reads);
    let is_glob = may_be_glob && paths::has_wildcard(&path);
    let candidates = if is_glob {
        reader.glob(&path)?
    } else {
        vec![path]
    };
    let mut files = Vec::new();
    for label in candidates {
        let Some(found) = reader.find(&label)? else {
            continue;
        };
        if found.entry.is_dir() {
            return Err(Error::new(format!(
                "{} is a directory",
                paths::display(&label)
            )));
        }
        let content = snapshot.read(&found.path)?.into();
        let path = if is_glob { label.clone() } else { found.path };
        files.push(Resolved {
            identity: (repository.clone(), path),
            file: ValuesFile { label, content },
        });
    }
    Ok((files, is_glob))
}

fn borrow(task: &Task<'_>, entry: &str, lender: &Source) -> Result<Snapshot> {
    let located = task.located;
    let lent = (task.job.locate)(lender)?;
    let is_same_repository =
        repo_url::normalize(&lender.repo_url) == repo_url::normalize(&located.source.repo_url);
    if is_same_repository && lent.revision != located.checkout.revision {
        let own = &located.source.target_revision;
        return Err(different_revisions(entry, &lender.target_revision, own));
    }
    located::check_symlinks(&lent.snapshot, &located.renderer.settings)?;
    Ok(lent.snapshot)
}

fn stand_in(reference: String) -> Resolved {
    let file = ValuesFile {
        label: "secrets+literal://".to_owned(),
        content: sops::stand_in_for(&reference).as_bytes().into(),
    };
    Resolved {
        identity: (String::new(), reference),
        file,
    }
}

fn check_scheme(located: &LocatedSource<'_>, url: &str) -> Result<()> {
    let scheme = url_scheme(url).unwrap_or_default().to_ascii_lowercase();
    let allowed = located.renderer.settings.config.get(SCHEMES);
    let mut allowed = allowed.map_or("http,https", String::as_str).split(',');
    if !allowed.any(|allowed| allowed.trim().eq_ignore_ascii_case(&scheme)) {
        return Err(
            Error::new(format!("the URL scheme {scheme} is not allowed")).with_hint(format!(
                "Argo CD takes only the schemes in {SCHEMES} of argocd-cm"
            )),
        );
    }
    Ok(())
}

fn download(located: &LocatedSource<'_>, url: String) -> Result<Resolved> {
    let scheme = url_scheme(&url).unwrap_or_default().to_ascii_lowercase();
    if scheme != "http" && scheme != "https" {
        return Err(Error::new(format!(
            "{scheme}:// files need a helm plugin, and none is run"
        ))
        .with_hint("preview this app with `argocd app diff`, or leave it out with a filter")
        .with_kind(ErrorKind::Unavailable));
    }
    let file = ValuesFile {
        label: repo_url::without_credentials(url.split('?').next().unwrap_or_default()),
        content: located.renderer.fetcher.remote_file(&url)?,
    };
    Ok(Resolved {
        identity: (String::new(), url),
        file,
    })
}
