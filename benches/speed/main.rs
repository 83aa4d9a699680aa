//! Times the binary beside plain tools, and says whether each target holds.
//!
//! `docs/performance.md` explains the method.

mod charts;
mod environments;
mod explain;
mod fleet;
mod live;
mod neighbours;
mod plain;
mod previews;
mod rig;
mod sets;
#[allow(
    dead_code,
    unused_imports,
    unused_macros,
    reason = "the tests use the rest"
)]
#[path = "../../tests/cli/support/mod.rs"]
mod support;
mod table;
mod upgrade;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Parser, ValueEnum};

use table::Row;

#[derive(Parser)]
struct Options {
    /// The sections to run [default: all].
    sections: Vec<Section>,
    /// How often each run is timed. The median counts.
    #[arg(long, env = "BENCH_REPEAT", default_value_t = 3, value_parser = clap::value_parser!(u16).range(1..))]
    repeat: u16,
    /// The binary to time.
    #[arg(long, env = "BENCH_BINARY", default_value = support::sandbox::BINARY)]
    binary: PathBuf,
    /// A chart with its dependencies in charts/, for `large` [default: a generated one].
    #[arg(long, env = "BENCH_CHART")]
    chart: Option<PathBuf>,
    /// Cargo passes this.
    #[arg(long = "bench", hide = true)]
    _bench: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Section {
    /// 2,000 apps in an API server, beside the plain method.
    Cluster,
    /// A large chart that 50 apps share, beside the real helm.
    Large,
    /// 50 apps with the same 4 MB of CRDs, all changed.
    Crds,
    /// The repository of `cluster` with --no-cluster.
    Local,
    /// That, beside a repository of ten times the size.
    Scale,
    /// ApplicationSets that generate 5,000 apps.
    Sets,
    /// 1,000 live resources, beside `kubectl diff`.
    Live,
    /// `--explain`, beside the same run without it.
    Explain,

    /// 200 apps in one namespace, and a change to the ConfigMap that they load.
    Neighbours,
    /// Five environments that render the same, beside one.
    Environments,
    /// `--drift`, beside `--live --all`.
    Drift,
    /// A Kubernetes upgrade over the 2,000 apps.
    Upgrade,
}

impl Section {
    fn run(self, options: &Options) -> Vec<Row> {
        match self {
            Self::Cluster => previews::in_cluster(options),
            Self::Large => charts::beside_the_real_helm(options),
            Self::Crds => charts::with_shared_crds(options),
            Self::Local => previews::without_cluster(options),
            Self::Scale => previews::at_ten_times_the_size(options),
            Self::Sets => sets::expand(options),
            Self::Explain => explain::beside_the_plain_run(options),
            Self::Live => live::beside_kubectl_diff(options),
            Self::Environments => environments::five_beside_one(options),
            Self::Drift => environments::drift_beside_live(options),
            Self::Upgrade => upgrade::of_kubernetes(options),
            Self::Neighbours => neighbours::share_a_config_map(options),
        }
    }
}

fn main() -> ExitCode {
    let options = Options::parse();
    let sections = match options.sections.as_slice() {
        [] => Section::value_variants(),
        chosen => chosen,
    };
    let mut all_hold = true;
    table::print_heading();
    for row in sections.iter().flat_map(|section| section.run(&options)) {
        println!("{row}");
        all_hold &= row.holds();
    }
    match all_hold {
        true => ExitCode::SUCCESS,
        false => ExitCode::FAILURE,
    }
}
