//! The flags as they were typed. Nothing here consults the machine.

use std::path::PathBuf;
use std::time::Duration;

use clap::{ArgAction, Args, Parser, Subcommand, ValueEnum, ValueHint};

use super::fail_on::FailOn;
use super::values::{Switch, duration, ignore_rule, name_and_value, plugin_and_tool, verbosity};
use crate::argocd::LabelSelector;
use crate::{diff, output};

/// Preview what a change to a GitOps repository does to every Argo CD Application that it reaches
#[derive(Debug, Parser)]
#[command(
    version,
    max_term_width = 100,
    args_override_self = true,
    disable_help_subcommand = true
)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    /// Report only these apps and their descendants: a name, namespace/name or glob
    #[arg(value_name = "APP")]
    pub names: Vec<String>,
    #[command(flatten)]
    pub shared: SharedArgs,
    #[command(flatten)]
    pub report: ReportArgs,
}

#[derive(Debug, Subcommand)]
pub enum Command {
    /// List the apps that the change reaches, and through which files
    Affected(AffectedArgs),
    /// Print the target side's manifests
    Render(RenderArgs),
    /// Print the Applications that an ApplicationSet yields
    Generate(GenerateArgs),
    /// Preview an edit to a built-in sample, with no cluster
    Demo(DemoArgs),
    /// Check git, tools, cluster access and rights
    Doctor(DoctorArgs),
    /// Link the names under which kubectl and argocd find this program
    Link(LinkArgs),
    /// Show or empty the cache
    Cache(CacheArgs),
    /// Print a shell's completion script
    Completion(CompletionArgs),
    /// Print the version
    Version,
}

/// The flags that every command takes, before or after its name.
#[derive(Clone, Debug, Args)]
pub struct SharedArgs {
    #[command(flatten)]
    pub sides: SideArgs,
    #[command(flatten)]
    pub apps: AppArgs,
    #[command(flatten)]
    pub cluster: ClusterArgs,
    #[command(flatten)]
    pub rendering: RenderingArgs,
    #[command(flatten)]
    pub gates: GateArgs,
    #[command(flatten)]
    pub general: GeneralArgs,
}

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "Sides")]
pub struct SideArgs {
    /// The checkout, or a folder inside it [default: the current folder]
    #[arg(short = 'C', long, global = true, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub repo_dir: Option<PathBuf>,
    /// What the change is merged into [default: the remote's default branch, then main, then master]
    #[arg(long, global = true, value_name = "REV")]
    pub base: Option<String>,
    /// The change [default: the working tree, with uncommitted and untracked files]
    #[arg(long, global = true, value_name = "REV")]
    pub target: Option<String>,
    /// Preview what this commit did: short for --base REV^ --target REV
    #[arg(long, global = true, value_name = "REV")]
    pub commit: Option<String>,
    /// Compare the merge base with the target, instead of merging in memory
    #[arg(long, global = true)]
    pub no_merge: bool,
    /// Another URL under which apps know this repository (repeatable)
    #[arg(long, global = true, value_name = "URL", value_delimiter = ',')]
    pub repo_url: Vec<String>,
    /// Another targetRevision that follows the change (repeatable)
    #[arg(long, global = true, value_name = "REV", value_delimiter = ',')]
    pub track: Vec<String>,
    /// Another checkout whose change belongs to this one (repeatable)
    #[arg(long, global = true, value_name = "DIR", value_hint = ValueHint::DirPath, value_delimiter = '\n')]
    pub with_repo: Vec<PathBuf>,
}

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "Apps")]
pub struct AppArgs {
    /// Report only apps with these labels, as in kubectl
    #[arg(short = 'l', long, global = true, value_name = "SELECTOR")]
    pub selector: Option<LabelSelector>,
    /// Report only apps of this AppProject (repeatable)
    #[arg(long, global = true, value_name = "NAME", value_delimiter = ',')]
    pub project: Vec<String>,
    /// Select every known app, whatever its repository and whether or not the change reaches it
    #[arg(long, global = true)]
    pub all: bool,
    /// Take the root apps from this file, folder or export instead of the cluster (repeatable)
    #[arg(long, global = true, value_name = "PATH", value_delimiter = '\n')]
    pub apps: Vec<PathBuf>,
    /// Do not follow the apps that other apps render
    #[arg(long, global = true)]
    pub no_recursive: bool,
    /// How many levels of child apps to follow
    #[arg(long, global = true, value_name = "N", default_value_t = 10)]
    pub max_depth: usize,
}

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "Cluster")]
pub struct ClusterArgs {
    /// Preview only this one of the config file's environments (repeatable)
    #[arg(long, global = true, value_name = "NAME", value_delimiter = ',')]
    pub env: Vec<String>,
    /// The kubeconfig file [default: $KUBECONFIG, then ~/.kube/config]
    #[arg(long, global = true, value_name = "FILE")]
    pub kubeconfig: Option<PathBuf>,
    /// The kubeconfig context of the cluster that Argo CD runs in
    #[arg(long, global = true, value_name = "NAME")]
    pub context: Option<String>,
    /// The user to impersonate
    #[arg(long = "as", global = true, value_name = "USER")]
    pub as_user: Option<String>,
    /// A group to impersonate (repeatable)
    #[arg(long, global = true, value_name = "GROUP")]
    pub as_group: Vec<String>,
    /// How long to wait for one API request, such as 30s or 2m; 0 waits for ever
    #[arg(long, global = true, value_name = "DURATION", value_parser = duration)]
    pub request_timeout: Option<Duration>,
    /// Read through Argo CD's API server with the argocd CLI's login, instead of a kubeconfig
    #[arg(long, global = true, value_name = "CONTEXT", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub argocd_api: Option<Switch>,
    /// Take apps and settings from git alone
    #[arg(long, global = true)]
    pub no_cluster: bool,
    /// The namespace that Argo CD runs in [default: argocd, or wherever argocd-cm is]
    #[arg(long, global = true, value_name = "NAME")]
    pub argocd_namespace: Option<String>,
    /// List only the Application objects in this namespace, wherever they deploy
    #[arg(
        short = 'n',
        long,
        global = true,
        value_name = "NAME",
        value_delimiter = ','
    )]
    pub namespace: Vec<String>,
    /// List apps in every namespace
    #[arg(short = 'A', long, global = true)]
    pub all_namespaces: bool,
    /// List apps in these namespaces only: names, globs or /regex/, separated by commas
    #[arg(long, global = true, value_name = "LIST", value_delimiter = ',')]
    pub application_namespaces: Vec<String>,
    /// The kubeconfig context that reaches a destination, named by its name or server (repeatable)
    #[arg(long, global = true, value_name = "CLUSTER=CONTEXT", value_parser = name_and_value, value_delimiter = ',')]
    pub destination: Vec<(String, String)>,
    /// Reach destinations with the credentials that Argo CD stores for them
    #[arg(long, global = true)]
    pub use_cluster_secrets: bool,
}

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "Rendering")]
pub struct RenderingArgs {
    /// Whose credentials fetch charts and other repositories; several are tried in order
    #[arg(long, global = true, value_name = "MODE", default_value = "cluster", value_delimiter = ',', action = ArgAction::Set)]
    pub repo_creds: Vec<RepoCreds>,
    /// The Kubernetes version that tools are told, instead of the cluster's
    #[arg(long, global = true, value_name = "VERSION")]
    pub kube_version: Option<String>,
    /// Render the target side for this Kubernetes, and select every app, to preview an upgrade
    #[arg(long, global = true, value_name = "VERSION")]
    pub target_kube_version: Option<String>,
    /// An API version that tools are told of, beside the cluster's (repeatable)
    #[arg(
        long,
        global = true,
        value_name = "GROUP/VERSION[/KIND]",
        value_delimiter = ','
    )]
    pub api_versions: Vec<String>,
    /// Do not tell tools the cluster's API versions
    #[arg(long, global = true)]
    pub no_api_versions: bool,
    /// Which Helm renders charts; auto is the built-in one, handing to helm what it cannot vouch for
    #[arg(long, global = true, value_name = "ENGINE", default_value = "auto")]
    pub helm_engine: HelmEngine,
    /// The Helm that the built-in one behaves as [default: the one that your Argo CD bundles]
    #[arg(long, global = true, value_name = "VERSION")]
    pub helm_version: Option<String>,
    /// The helm program, instead of the built-in Helm
    #[arg(long, global = true, value_name = "PATH")]
    pub helm: Option<PathBuf>,
    /// The kustomize program
    #[arg(long, global = true, value_name = "PATH")]
    pub kustomize: Option<PathBuf>,
    /// Another helm for the target side, to preview an upgrade
    #[arg(long, global = true, value_name = "PATH")]
    pub target_helm: Option<PathBuf>,
    /// Another kustomize for the target side, to preview an upgrade
    #[arg(long, global = true, value_name = "PATH")]
    pub target_kustomize: Option<PathBuf>,
    /// The program for apps with this kustomize.version (repeatable)
    #[arg(long, global = true, value_name = "NAME=PATH", value_parser = name_and_value, value_delimiter = ',')]
    pub kustomize_version: Vec<(String, String)>,
    /// Add --enable-helm to kustomize's build options
    #[arg(long, global = true)]
    pub kustomize_enable_helm: bool,
    /// Kustomize's build options, instead of argocd-cm's
    #[arg(
        long,
        global = true,
        value_name = "OPTIONS",
        allow_hyphen_values = true
    )]
    pub kustomize_build_options: Option<String>,
    /// Add --load-restrictor to kustomize's build options
    #[arg(long, global = true, value_name = "RULE", value_parser = ["LoadRestrictionsRootOnly", "LoadRestrictionsNone"])]
    pub kustomize_load_restrictor: Option<String>,
    /// A config management plugin's plugin.yaml, which may then run (repeatable)
    #[arg(long, global = true, value_name = "FILE", value_delimiter = '\n')]
    pub plugin: Vec<PathBuf>,
    /// The tool that a plugin wraps: helm, kustomize or directory (repeatable)
    #[arg(long, global = true, value_name = "NAME=TOOL", value_parser = plugin_and_tool, value_delimiter = ',')]
    pub plugin_as: Vec<(String, String)>,
    /// Let the cluster's plugins and kustomize's exec options run programs
    #[arg(long, global = true)]
    pub allow_exec: bool,
    /// Another host that may receive a generator's token or a repository's credentials (repeatable)
    #[arg(long, global = true, value_name = "HOST", value_delimiter = ',')]
    pub allow_host: Vec<String>,
    /// How many renders run at once [default: the number of CPUs]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub concurrency: Option<u16>,
    /// Neither read nor write the cache
    #[arg(long, global = true)]
    pub no_cache: bool,
    /// Where the cache is [default: under $XDG_CACHE_HOME]
    #[arg(long, global = true, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub cache_dir: Option<PathBuf>,
}

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "Exit code")]
pub struct GateArgs {
    /// Exit with 3 on a finding of this code, of this severity or worse, on any gap, or on a change to this environment (repeatable)
    #[arg(
        long,
        global = true,
        value_name = "CODE|SEVERITY|incomplete|env:NAME",
        value_delimiter = ','
    )]
    pub fail_on: Vec<FailOn>,
    /// Exit with 0 when there are gaps but no differences
    #[arg(long, global = true)]
    pub allow_incomplete: bool,
    /// Let no finding that already holds on the base side meet --fail-on
    #[arg(long, global = true)]
    pub only_new_findings: bool,
}

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "General")]
pub struct GeneralArgs {
    /// Print Secret values instead of masks
    #[arg(long, global = true)]
    pub show_secrets: bool,
    /// When to colour the output
    #[arg(long, global = true, value_name = "WHEN", default_value = "auto")]
    pub color: ColorChoice,
    /// Never page the output
    #[arg(long, global = true)]
    pub no_pager: bool,
    /// Read settings from this file instead of the base side's .argocd-diff.yaml
    #[arg(long, global = true, value_name = "FILE")]
    pub config: Option<PathBuf>,
    /// Print no progress
    #[arg(short, long, global = true)]
    pub quiet: bool,
    /// Log what is done; twice, log every tool and request
    #[arg(short, long, global = true, action = ArgAction::Count, value_parser = verbosity)]
    pub verbose: u8,
}

/// The flags of the commands that print a report.
#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "Report")]
pub struct ReportArgs {
    /// Compare the target with the live cluster, and tell the change from drift
    #[arg(long)]
    pub live: bool,
    /// As --live, but let the API server predict the result with a dry run
    #[arg(long)]
    pub server_side: bool,
    /// Audit the cluster against the base side: what differs, who did it, and what will undo it
    #[arg(long)]
    pub drift: bool,
    /// Compare APP with this other app, both on the target side, as before a promotion
    #[arg(long, value_name = "OTHER", conflicts_with_all = ["live", "server_side", "drift", "explain", "lint"])]
    pub against: Option<String>,
    /// Name the edit behind each changed field
    #[arg(long)]
    pub explain: bool,
    /// Pick the apps to look at from a list
    #[arg(short, long)]
    pub interactive: bool,
    /// The report's format [default: fields]
    #[arg(short, long, value_name = "FORMAT")]
    pub output: Option<output::Format>,
    /// Also write the report to a file (repeatable)
    #[arg(
        long,
        value_name = "FORMAT[,split[=BYTES]]:PATH",
        value_delimiter = '\n'
    )]
    pub file: Vec<output::FileTarget>,
    /// Post the report on the CI job's pull request, or on the one at this address
    #[arg(long, value_name = "URL", num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub comment: Option<Switch>,
    /// Name this preview's comments, to tell them from another preview's [default: from the job, cluster and apps]
    #[arg(long, value_name = "NAME")]
    pub comment_name: Option<String>,
    /// Unchanged lines around each change in a text diff
    #[arg(short = 'U', long, value_name = "N", default_value_t = 3)]
    pub context_lines: usize,
    /// Hide, and count, the changes that this rule covers (repeatable)
    #[arg(long, value_name = "RULE", value_delimiter = '\n', value_parser = ignore_rule)]
    pub ignore: Vec<diff::IgnoreRule>,
    /// Show all that is folded, ignored or volatile
    #[arg(long)]
    pub show_hidden: bool,
    /// Show this resource with nothing folded, as NAME or KIND/NAME (repeatable)
    #[arg(long, value_name = "RESOURCE", value_delimiter = ',')]
    pub unfold: Vec<String>,
    /// Pipe each side's manifests to this command and report its new lines (repeatable)
    #[arg(long, value_name = "COMMAND")]
    pub lint: Vec<String>,
    /// Exit with 1 when there are differences
    #[arg(
        long,
        value_name = "BOOL",
        action = ArgAction::Set,
        num_args = 0..=1,
        require_equals = true,
        default_value = "true",
        default_missing_value = "true",
        value_parser = clap::builder::BoolishValueParser::new(),
        hide_possible_values = true,
    )]
    pub exit_code: bool,
}

#[derive(Debug, Args)]
pub struct AffectedArgs {
    /// List only these apps and their descendants
    #[arg(value_name = "APP")]
    pub names: Vec<String>,
    /// The list's format [default: text]
    #[arg(short, long, value_name = "FORMAT")]
    pub output: Option<ListFormat>,
}

#[derive(Debug, Args)]
pub struct RenderArgs {
    /// The apps to render, with their descendants [default: all that name this repository]
    #[arg(value_name = "APP")]
    pub names: Vec<String>,
    /// The manifests' format [default: yaml]
    #[arg(short, long, value_name = "FORMAT")]
    pub output: Option<ManifestFormat>,
    /// Write one file per resource under this folder
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub output_dir: Option<PathBuf>,
}

#[derive(Debug, Args)]
pub struct GenerateArgs {
    /// A file that holds ApplicationSets, or the name of a known one
    #[arg(value_name = "FILE|NAME", value_hint = ValueHint::FilePath)]
    pub set: String,
    /// The Applications' format [default: yaml]
    #[arg(short, long, value_name = "FORMAT")]
    pub output: Option<AppsFormat>,
}

#[derive(Debug, Args)]
pub struct DemoArgs {
    /// A new or empty folder to keep the sample in [default: a temporary one]
    #[arg(value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub dir: Option<PathBuf>,
    #[command(flatten)]
    pub report: ReportArgs,
}

#[derive(Debug, Args)]
pub struct DoctorArgs {
    /// Write what a preview needs from the cluster, without credentials, for --no-cluster --apps DIR
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub export: Option<PathBuf>,
}

#[derive(Debug, Args)]
pub struct LinkArgs {
    /// Where to put the links [default: beside this program]
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub dir: Option<PathBuf>,
}

#[derive(Debug, Args)]
pub struct CacheArgs {
    /// What to do
    pub action: CacheAction,
}

#[derive(Debug, Args)]
pub struct CompletionArgs {
    /// The shell
    pub shell: Shell,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum CacheAction {
    /// Print where the cache is and how large
    Info,
    /// Delete every entry
    Clean,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Shell {
    Bash,
    Zsh,
    Fish,
    Powershell,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum RepoCreds {
    Cluster,
    Local,
    None,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum HelmEngine {
    Auto,
    Builtin,
    Binary,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum ColorChoice {
    Auto,
    Always,
    Never,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum ListFormat {
    Text,
    Name,
    Json,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum ManifestFormat {
    Yaml,
    Json,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum AppsFormat {
    Yaml,
    Json,
    Name,
}

impl From<ManifestFormat> for AppsFormat {
    fn from(format: ManifestFormat) -> Self {
        match format {
            ManifestFormat::Yaml => Self::Yaml,
            ManifestFormat::Json => Self::Json,
        }
    }
}
