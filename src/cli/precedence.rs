//! A flag beats a variable, which beats the file, also where two flags answer the same question.

use clap::ArgMatches;
use clap::parser::ValueSource;

use super::args::{Cli, Command, ListFormat, ManifestFormat};
use super::values::Switch;
use crate::output::Format;

const NAMESPACES: &[&str] = &["all_namespaces", "namespace", "application_namespaces"];
const NEED_CLUSTER: &[&str] = &["context", "kubeconfig", "live", "server_side", "drift"];

pub fn apply(cli: &mut Cli, matches: &ArgMatches) {
    let is_beaten = |id: &str, rivals: &[&str]| {
        let source = matches.value_source(id);
        let is_off = |rival| matches!(matches.try_get_one(rival), Ok(Some(&false)));
        let mut rivals = rivals.iter().copied();
        rivals.any(|rival| matches.value_source(rival) > source && !is_off(rival))
    };
    let cluster = &mut cli.shared.cluster;
    cluster.all_namespaces &= !is_beaten("all_namespaces", NAMESPACES);
    if is_beaten("namespace", &["application_namespaces"]) {
        cluster.namespace.clear();
    }
    if is_beaten("application_namespaces", &["namespace"]) {
        cluster.application_namespaces.clear();
    }
    match cluster.argocd_api {
        Some(Switch::Off) => {}
        _ if is_beaten("argocd_api", &["no_cluster", "context", "kubeconfig"]) => {
            cluster.argocd_api = None;
        }
        _ => {
            cluster.no_cluster &= !is_beaten("no_cluster", &["argocd_api"]);
            cluster
                .context
                .take_if(|_| is_beaten("context", &["argocd_api"]));
            cluster
                .kubeconfig
                .take_if(|_| is_beaten("kubeconfig", &["argocd_api"]));
        }
    }
    cluster.no_cluster &= !is_beaten("no_cluster", NEED_CLUSTER);
    cli.report.live &= !is_beaten("live", &["no_cluster"]);
    cli.report.server_side &= !is_beaten("server_side", &["no_cluster"]);
    cli.report.drift &= !is_beaten("drift", &["no_cluster"]);
    cli.shared.apps.no_recursive &= !is_beaten("no_recursive", &["max_depth"]);
    // An export is made from the whole cluster, also where previews are set to read an earlier one.
    if matches!(&cli.command, Some(Command::Doctor(args)) if args.export.is_some()) {
        cluster.no_cluster &= matches.value_source("no_cluster") == Some(ValueSource::CommandLine);
        cli.shared.apps.apps.clear();
    }
    if matches.value_source("output") > Some(ValueSource::DefaultValue) {
        pass_on_format(cli);
    }
}

/// `-o` before a command's name, or its variable, serves a command that has that format too.
fn pass_on_format(cli: &mut Cli) {
    let is_json = matches!(cli.report.output, Some(Format::Json));
    let manifests = is_json.then_some(ManifestFormat::Json);
    match &mut cli.command {
        Some(Command::Affected(args)) => {
            args.output = args.output.or(is_json.then_some(ListFormat::Json));
        }
        Some(Command::Render(args)) => args.output = args.output.or(manifests),
        Some(Command::Generate(args)) => args.output = args.output.or(manifests.map(Into::into)),
        Some(Command::Demo(args)) => args.report.output = args.report.output.or(cli.report.output),
        _ => {}
    }
}
