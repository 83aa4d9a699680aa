//! Chooses between a kubeconfig and an Argo CD login, and reads Argo CD through it.

use std::sync::Arc;

use super::args::{ClusterArgs, SharedArgs};
use super::progress::Spinner;
use super::prompt;
use super::values::Switch;
use crate::cluster::{self, Cluster, Destinations, Found, Installation};
use crate::control_plane::{Api, ControlPlane, Kubernetes, Login};
use crate::error::{Error, Result};

/// Nothing under `--no-cluster`.
pub fn running(args: &SharedArgs, spinner: &Spinner) -> Result<Option<Arc<dyn ControlPlane>>> {
    Ok(match argocd_login(&args.cluster)? {
        Some(login) => Some(Arc::new(through_api(login, args)?)),
        None if args.cluster.no_cluster => None,
        None => Some(Arc::new(find_argocd(
            log_in(args, spinner)?,
            args,
            spinner,
        )?)),
    })
}

/// The login that `--argocd-api` asks for, or the one at hand where no kubeconfig names a cluster.
pub fn argocd_login(args: &ClusterArgs) -> Result<Option<Login>> {
    let rivals = [
        ("--no-cluster", args.no_cluster),
        ("--kubeconfig", args.kubeconfig.is_some()),
        ("--context", args.context.is_some()),
        ("--as", args.as_user.is_some()),
        ("--as-group", !args.as_group.is_empty()),
    ];
    let rival = rivals.into_iter().find(|(_, is_given)| *is_given);
    match (args.argocd_api.as_ref().map(Switch::on), rival) {
        (Some(None), _) | (None, Some(_)) => Ok(None),
        (Some(_), Some((flag, _))) => Err(Error::new(format!(
            "--argocd-api reads through Argo CD's server, so {flag} cannot apply"
        ))
        .with_hint("leave out one of the two")),
        (Some(Some(context)), None) => {
            let login = Login::find(context)?;
            login.map(Some).ok_or_else(|| {
                Error::new("--argocd-api found no Argo CD login")
                    .with_hint("run `argocd login`, or set ARGOCD_SERVER and ARGOCD_AUTH_TOKEN")
            })
        }
        (None, None) if !cluster::lacks_context(&args.connect_options()) => Ok(None),
        // The kubeconfig's error then points to the flag, which says what is wrong with the login.
        (None, None) => Ok(Login::find(None).ok().flatten().filter(Login::has_token)),
    }
}

pub fn through_api(login: Login, args: &SharedArgs) -> Result<Api> {
    log::info!("reading Argo CD through its API at {}", login.name);
    Api::read(
        login,
        &args.installation_options(),
        &args.apps.project,
        args.cluster.request_timeout,
    )
}

/// A login plugin may ask the user something, so the spinner keeps out of its way.
pub fn log_in(args: &SharedArgs, spinner: &Spinner) -> Result<Cluster> {
    let connected = spinner.suspend(|| Cluster::connect(&args.cluster.connect_options()));
    connected.map_err(other_ways)
}

pub fn find_argocd(cluster: Cluster, args: &SharedArgs, spinner: &Spinner) -> Result<Kubernetes> {
    let mut options = args.installation_options();
    let installation = loop {
        match Installation::read(&cluster, &options).map_err(other_ways)? {
            Found::One(installation) => break *installation,
            Found::Several(namespaces) => {
                options.namespace =
                    Some(spinner.suspend(|| prompt::choose_namespace(&namespaces))?);
            }
        }
    };
    let namespace = &installation.settings.namespace;
    let destinations = Destinations::new(
        cluster.clone(),
        namespace,
        &args.cluster.connect_options(),
        args.destination_options(),
    )?;
    Ok(Kubernetes::new(cluster, installation, destinations))
}

fn other_ways(error: Error) -> Error {
    let way_out = match Login::find(None) {
        Ok(None) => "take the apps from git with --no-cluster",
        _ => {
            "use your Argo CD login with --argocd-api, or take the apps from git with --no-cluster"
        }
    };
    let hint = match &error.hint {
        Some(hint) => format!("{hint}, or {way_out}"),
        None => way_out.to_owned(),
    };
    error.with_hint(hint)
}
