//! Previews of one branch against another, in the generated repository.

use crate::fleet::{Fleet, OWN_VALUES, SHARED_TEMPLATE, SHARING_APPS};
use crate::rig::{self, Cost, Rig};
use crate::table::Row;
use crate::{Options, plain};

pub fn in_cluster(options: &Options) -> Vec<Row> {
    let fleet = Fleet::generate(1);
    let rig = Rig::new(options, &fleet.files);
    let argocd = rig.argocd();
    rig::store_all(&argocd, &fleet.applications);
    let plain = |changed| plain::measure(&rig.sandbox, &argocd.namespace, changed);

    edit_one_app(&rig);
    let one_app = rig.repeat(|| {
        rig.empty_cache();
        (rig.measure(&[], 1), plain(1))
    });

    // The plain method keeps nothing between runs and takes long, so one timing serves all.
    rig.commit_edit(SHARED_TEMPLATE, "128Mi", "256Mi");
    let seconds = plain(SHARING_APPS);
    let (mut cold, mut again, mut repeated) = (Vec::new(), Vec::new(), Vec::new());
    rig.repeat(|| {
        rig.empty_cache();
        rig.commit_edit(SHARED_TEMPLATE, "128Mi", "256Mi");
        cold.push((rig.measure(&[], SHARING_APPS), seconds));
        rig.commit_edit(SHARED_TEMPLATE, "128Mi", "512Mi");
        again.push((rig.measure(&[], SHARING_APPS), seconds));
        repeated.push((rig.measure(&[], SHARING_APPS), seconds));
    });
    vec![
        beside_plain("One app's values edited, empty cache", one_app, 0.16),
        beside_plain("The chart of 200 apps edited, empty cache", cold, 0.15),
        beside_plain("Edited again (base side cached)", again, 0.12),
        beside_plain("The same run repeated", repeated, 0.04).starting_at_most(0),
    ]
}

fn beside_plain(run: &str, samples: Vec<(Cost, f64)>, limit: f64) -> Row {
    let (ours, plain): (Vec<_>, Vec<_>) = samples.into_iter().unzip();
    let row = Row::new(run, Cost::typical(&ours));
    row.ratio_to(rig::median(plain), limit).within_memory()
}

pub fn without_cluster(options: &Options) -> Vec<Row> {
    let (cold, warm) = one_app_without_cluster(options, 1);
    vec![
        Row::new("`--no-cluster`, one app, empty cache", cold).within_memory(),
        Row::new("`--no-cluster`, one app, repeated", warm)
            .within(0.25)
            .starting_at_most(0),
    ]
}

pub fn at_ten_times_the_size(options: &Options) -> Vec<Row> {
    let (usual, large) = (
        one_app_without_cluster(options, 1),
        one_app_without_cluster(options, 10),
    );
    let row = |run, large, usual: Cost| {
        let row = Row::new(run, large).ratio_to(usual.wall, 10.0);
        row.memory_ratio_to(usual.megabytes, 10.0)
    };
    vec![
        row(
            "Ten times the apps and files, empty cache",
            large.0,
            usual.0,
        ),
        row("Ten times the apps and files, repeated", large.1, usual.1),
    ]
}

fn one_app_without_cluster(options: &Options, scale: usize) -> (Cost, Cost) {
    let rig = Rig::new(options, &Fleet::generate(scale).files);
    edit_one_app(&rig);
    rig.cold_and_warm(&["--no-cluster"], 1)
}

fn edit_one_app(rig: &Rig) {
    rig.commit_edit(OWN_VALUES, ":1.0", ":2.0");
}
