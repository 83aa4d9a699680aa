//! `doctor`: takes the first steps of a preview one at a time, and says how to mend each that fails.

mod checklist;
mod export;
mod programs;
mod rights;

use std::sync::Arc;

use serde_json::Value;

use self::checklist::{Check, Verdict};
use crate::argocd::repo_url;
use crate::cache::Cache;
use crate::cli::args::{DoctorArgs, SharedArgs};
use crate::cli::config::FILE_NAME;
use crate::cli::environments::{Chosen, Environment};
use crate::cli::exit::Exit;
use crate::cli::progress::Spinner;
use crate::cli::session::{self, Request};
use crate::cli::{connect, console};
use crate::cluster::USUAL_NAMESPACE;
use crate::control_plane::{ControlPlane, Login};
use crate::error::Result;
use crate::git::{self, Repository};
use crate::manifest::yaml;
use crate::output;
use crate::preview::{self, AppCount, Change, Scope};
use crate::report::Warning;
use crate::wording::count;

/// Settings for the config file.
type Guesses = serde_json::Map<String, Value>;

pub fn run(args: &SharedArgs, own: &DoctorArgs, chosen: &Chosen) -> Result<Exit> {
    if let Some(folder) = &own.export {
        chosen.require_one("--export")?;
        return export::run(args, folder);
    }
    if chosen.is_empty() {
        let (sections, guesses) = check(args);
        return conclude(
            Vec::from_iter(sections.map(|(title, it)| (title.to_owned(), it))),
            guesses,
        );
    }
    let environments = &chosen.environments;
    let all = Vec::from_iter(environments.iter().map(|it| check(&it.cli.shared)));
    let mut sections = Vec::new();
    let mut guesses = Vec::new();
    for (Environment { name, .. }, (own, guessed)) in std::iter::zip(environments, &all) {
        for (position, (title, checks)) in own.iter().enumerate() {
            // The machine and the checkout are said once, where all agree on them.
            let is_common = ["Repository", "Tools", "Links"].contains(title)
                && all.iter().all(|(other, _)| other[position].1 == *checks);
            let title = match is_common {
                true => (*title).to_owned(),
                false => format!("{title} ({name})"),
            };
            if sections.iter().all(|(known, _)| *known != title) {
                sections.push((title, checks.clone()));
            }
        }
        if !guessed.is_empty() {
            let named = [("name".to_owned(), name.as_str().into())];
            guesses.push(Value::Object(
                named.into_iter().chain(guessed.clone()).collect(),
            ));
        }
    }
    sections.sort_by_key(|(title, _)| ["Tools", "Links"].contains(&title.as_str()));
    let guesses = (!guesses.is_empty()).then(|| ("environments".to_owned(), guesses.into()));
    conclude(sections, guesses.into_iter().collect())
}

fn conclude(sections: Vec<(String, Vec<Check>)>, guesses: Guesses) -> Result<Exit> {
    output::print(&checklist::print(&sections, console::colors_stdout()))?;
    output::print(&settling_config(guesses))?;
    let mut checks = sections.iter().flat_map(|(_, checks)| checks);
    Ok(Exit::failed_if(
        checks.any(|check| check.verdict == Verdict::Broken),
    ))
}

fn check(args: &SharedArgs) -> ([(&'static str, Vec<Check>); 6], Guesses) {
    let request = Request {
        args,
        names: &[],
        scope: Scope::Reached,
    };
    let cache = args.rendering.cache();
    let spinner = Arc::new(Spinner::start(&args.general, "Checking"));

    let (repo, repo_checks) = check_repository(&request, &cache);
    let cluster = check_cluster(args, &spinner);
    let settings = cluster.connection.as_ref().map(|it| it.settings());
    let version = settings.and_then(|settings| settings.version.as_deref());
    let tool_checks = programs::tools(&args.rendering, &cache, version);
    let knows_apps = cluster.connection.is_some() || args.cluster.no_cluster;
    let apps = repo.filter(|_| knows_apps).map(|repo| {
        let engine = session::engine(
            &request,
            repo,
            cluster.connection,
            &cache,
            &Default::default(),
            &spinner,
        );
        engine.and_then(|engine| preview::count_apps(&engine))
    });
    let guesses = apps
        .iter()
        .flatten()
        .flat_map(|it| it.guesses.clone())
        .collect();
    spinner.clear();

    let sections = [
        ("Repository", repo_checks),
        ("Cluster", cluster.checks),
        ("Apps", Vec::from_iter(apps.map(check_apps))),
        ("Tools", tool_checks),
        ("Rights", cluster.rights),
        ("Links", programs::links()),
    ];
    (sections, guesses)
}

fn settling_config(guesses: Guesses) -> String {
    if guesses.is_empty() {
        return String::new();
    }
    let settings = output::sanitize(&yaml::to_string(&guesses.into())).to_string();
    format!(
        "\nIf these guesses are right, put them in {FILE_NAME} on the base branch:\n\n{settings}"
    )
}

fn check_repository(request: &Request<'_>, cache: &Cache) -> (Option<Change>, Vec<Check>) {
    let repository = match Repository::discover(request.args.sides.directory()) {
        Ok(repository) => repository.with_cache(cache),
        Err(error) => {
            return (
                None,
                vec![Check::from_error(Verdict::Broken, "checkout", error)],
            );
        }
    };
    let mut checks = vec![Check::good(
        "checkout",
        repository.root().display().to_string(),
    )];
    let repo = match session::read_change(request, repository) {
        Ok(repo) => repo,
        Err(error) => {
            checks.push(Check::from_error(Verdict::Broken, "base", error));
            return (None, checks);
        }
    };
    let urls = Vec::from_iter(
        repo.urls
            .iter()
            .map(|url| repo_url::without_credentials(url)),
    );
    checks.push(match urls.is_empty() {
        true => Check::new(Verdict::Weak, "known as", "it has no remote")
            .remedy("give the URL that the apps use with --repo-url"),
        false => Check::good("known as", urls.join("\n")),
    });
    checks.push(Check::good("base", describe(&repo.sides.base)));
    let changed = count(repo.files.len(), "changed file");
    let target = format!("{}, with {changed}", describe(&repo.sides.target));
    checks.push(Check::good("target", target));
    checks.extend(weaknesses(&repo.warnings));
    (Some(repo), checks)
}

fn describe(side: &git::Tip) -> String {
    match &side.commit {
        Some(commit) => format!("{} ({commit:.7})", side.label),
        None => side.label.clone(),
    }
}

fn weaknesses(warnings: &[Warning]) -> impl Iterator<Item = Check> {
    warnings
        .iter()
        .map(|warning| Check::new(Verdict::Weak, "", warning.to_string()))
}

#[derive(Default)]
struct ClusterFindings {
    connection: Option<Arc<dyn ControlPlane>>,
    checks: Vec<Check>,
    rights: Vec<Check>,
}

fn only(check: Check) -> ClusterFindings {
    ClusterFindings {
        checks: vec![check],
        ..ClusterFindings::default()
    }
}

fn check_api(login: Login, args: &SharedArgs) -> ClusterFindings {
    let found = format!("{} at {}", login.name, login.server);
    let mut findings = only(Check::good("login", found));
    match connect::through_api(login, args) {
        Ok(api) => {
            findings.checks.extend(describe_installation(&api));
            findings.connection = Some(Arc::new(api));
        }
        Err(error) => findings
            .checks
            .push(Check::from_error(Verdict::Broken, "Argo CD", error)),
    }
    findings
}

fn check_cluster(args: &SharedArgs, spinner: &Spinner) -> ClusterFindings {
    match connect::argocd_login(&args.cluster) {
        Ok(Some(login)) => return check_api(login, args),
        Ok(None) => {}
        Err(error) => return only(Check::from_error(Verdict::Broken, "login", error)),
    }
    if args.cluster.no_cluster {
        return only(Check::new(
            Verdict::Optional,
            "context",
            "not used, since --no-cluster is set",
        ));
    }
    let cluster = match connect::log_in(args, spinner) {
        Ok(cluster) => cluster,
        Err(error) => return only(Check::from_error(Verdict::Broken, "context", error)),
    };
    let context = cluster.context().unwrap_or("this pod's service account");
    let mut findings = only(Check::good(
        "context",
        format!("{context} at {}", cluster.server()),
    ));
    let mut namespace = args.cluster.argocd_namespace.clone();
    match connect::find_argocd(cluster.clone(), args, spinner) {
        Ok(connection) => {
            findings.checks.extend(describe_installation(&connection));
            namespace = Some(connection.settings().namespace.clone());
            findings.connection = Some(Arc::new(connection));
        }
        Err(error) => findings
            .checks
            .push(Check::from_error(Verdict::Broken, "Argo CD", error)),
    }
    // That read has been tried already, so a dead server costs no second wait.
    if cluster.capabilities().is_ok() {
        findings.rights = rights::check(&cluster, namespace.as_deref().unwrap_or(USUAL_NAMESPACE));
    }
    findings
}

fn describe_installation(installation: &dyn ControlPlane) -> Vec<Check> {
    let namespace = &installation.settings().namespace;
    let capabilities = installation.default_capabilities();
    let kube_version = capabilities.kube_version.iter();
    let mut checks = Vec::from_iter(kube_version.map(|version| Check::good("Kubernetes", version)));
    checks.push(match &installation.settings().version {
        Some(version) => Check::good("Argo CD", format!("{version} in the namespace {namespace}")),
        None => Check::new(Verdict::Weak, "Argo CD", format!("in the namespace {namespace}, version unknown"))
            .remedy("no repo server's image tells it, so compare helm and kustomize with Argo CD's yourself"),
    });
    checks.extend(weaknesses(installation.warnings()));
    checks
}

fn check_apps(apps: Result<AppCount>) -> Check {
    let apps = match apps {
        Ok(apps) => apps,
        Err(error) => return Check::from_error(Verdict::Broken, "this repo", error),
    };
    let found = format!(
        "followed by {} of {}",
        apps.following,
        count(apps.known, "known app")
    );
    match apps.warning {
        Some(warning) => Check::new(Verdict::Weak, "this repo", found).remedy(warning.to_string()),
        None => Check::good("this repo", found),
    }
}
