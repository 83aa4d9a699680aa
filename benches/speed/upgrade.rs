//! A Kubernetes upgrade, which selects every app of the generated repository.

use crate::Options;
use crate::fleet::{Fleet, SHARING_APPS};
use crate::rig::{Cost, Rig};
use crate::table::Row;

const MOST_MEGABYTES: f64 = 400.0;
/// Each is built once for both sides, and the tool is asked for its version.
const KUSTOMIZE_APPS: usize = 800;
const ASKS_FOR_THE_VERSION: &str = r#"apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Release.Name }}-sidecars
data:
  native: {{ semverCompare ">=1.32-0" .Capabilities.KubeVersion.Version | quote }}
"#;

pub fn of_kubernetes(options: &Options) -> Vec<Row> {
    let mut files = Fleet::generate(1).files;
    files.insert(
        "charts/shared/templates/sidecars.yaml".to_owned(),
        ASKS_FOR_THE_VERSION.to_owned(),
    );
    let rig = Rig::new(options, &files);
    let upgrade = |to| {
        let args = [
            "--no-cluster",
            "--kube-version",
            "1.31",
            "--target-kube-version",
            to,
        ];
        rig.measure(&args, SHARING_APPS)
    };
    let samples = rig.repeat(|| {
        rig.empty_cache();
        (upgrade("1.32"), upgrade("1.33"))
    });
    let (cold, warm): (Vec<_>, Vec<_>) = samples.into_iter().unzip();
    let row =
        |run, costs: &[Cost]| Row::new(run, Cost::typical(costs)).within_megabytes(MOST_MEGABYTES);
    vec![
        row("A Kubernetes upgrade of 2,000 apps, empty cache", &cold)
            .starting_at_most(KUSTOMIZE_APPS + 1),
        row("Then to another version", &warm).starting_at_most(1),
    ]
}
