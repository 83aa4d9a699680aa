//! Random pairs of manifests, with random drift, really synced by kubectl on the real API server.
//!
//! The stored object, or the refusal, must be what `--live` and `--server-side` predicted. Where
//! nothing has drifted, the findings between branches must name the same refusals and restarts.
//!
//! For a long run, set `SYNC_ROUNDS` and the first round's `SYNC_SEED`.

mod generate;
mod writer;

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::{Value, json};

use crate::live::deployed::Deployed;
use crate::support::Report;
use crate::support::manifests::documents;
use writer::Writer;

const PAIRS_PER_ROUND: u64 = 250;
const DEFINITION: &str = include_str!("route.yaml");

/// How the base was written, and how the target will be.
const HISTORIES: [[Writer; 2]; 11] = {
    use Writer::*;
    [
        [ClientSide, ClientSide],
        [ClientSide, ClientSide],
        [ClientSide, ClientSide],
        [ServerSide, ServerSide],
        [ServerSide, ServerSide],
        [ClientSide, ServerSide],
        [ServerSide, ClientSide],
        [ByHand, ServerSide],
        [ClientSide, Replace],
        [ClientSide, Forced],
        [Replace, Recreate],
    ]
};

#[derive(Deserialize)]
struct Pair {
    #[serde(skip)]
    name: String,
    #[serde(skip)]
    path: String,
    writers: [Writer; 2],
    manifests: [Value; 2],
    /// Someone's merge patch between the two syncs.
    drift: Option<Value>,
}

/// What really happened to a pair. An object that does not exist is null.
struct Truth {
    before: Value,
    after: Value,
    is_refused: bool,
}

#[test]
fn random_syncs_are_predicted() {
    let number = |name, default| std::env::var(name).map_or(default, |it| it.parse().unwrap());
    let (first, rounds) = (number("SYNC_SEED", 0), number("SYNC_ROUNDS", 1));
    assert_none(Vec::from_iter((first..first + rounds).flat_map(round)));
}

#[test]
fn rare_syncs_are_predicted() {
    let app = deployed();
    let pairs = documents(include_str!("rare.yaml")).remove(0);
    let pairs = Vec::<Pair>::deserialize(pairs).unwrap().into_iter();
    let pairs = Vec::from_iter(pairs.zip(0..).map(|(pair, index)| pair.named(&app, index)));
    assert_none(compare(&app, &pairs));
}

#[track_caller]
fn assert_none(differences: Vec<String>) {
    let (count, all) = (differences.len(), differences.join("\n"));
    assert!(count == 0, "{all}\n{count} differences");
}

fn deployed() -> Deployed {
    let app = Deployed::new();
    app.server().store("", DEFINITION);
    app
}

fn round(round: u64) -> Vec<String> {
    let app = deployed();
    let templates = documents(&include_str!("kinds.yaml").replace("$NS", &app.name)).remove(0);
    let seeds = round * PAIRS_PER_ROUND..(round + 1) * PAIRS_PER_ROUND;
    let pairs = seeds.map(|seed| Pair::random(&templates, seed).named(&app, seed));
    compare(&app, &Vec::from_iter(pairs))
}

/// Predicts the pairs, syncs them, and describes each that came out otherwise.
fn compare(app: &Deployed, pairs: &[Pair]) -> Vec<String> {
    let [base, target] = [0, 1].map(|side| {
        let manifests = pairs
            .iter()
            .map(|pair| format!("---\n{}\n", pair.manifests[side]));
        String::from_iter(manifests) + "---\n" + DEFINITION
    });
    app.commit(&base).edit(&target);

    let existing = sync(app, pairs, 0, &BTreeSet::new());
    for (pair, drift) in pairs.iter().filter_map(|it| Some((it, it.drift.as_ref()?))) {
        app.server().send(
            "PATCH",
            &format!("{}?fieldManager=someone", pair.path),
            Some(drift),
        );
    }
    let read = |pair: &Pair| match app.server().send("GET", &pair.path, None) {
        (200, object) => object,
        _ => Value::Null,
    };
    let before = Vec::from_iter(pairs.iter().map(read));
    let reports = [&["--live"][..], &["--server-side"], &[]]
        .map(|mode| app.report(&[mode, &["--show-secrets"]].concat()));
    let accepted = sync(app, pairs, 1, &existing);

    let mut differences = Vec::new();
    let [live, server_side, branches] = reports.each_ref().map(Predictions::of);
    for (pair, before) in pairs.iter().zip(before) {
        let truth = Truth {
            before,
            after: read(pair),
            is_refused: !accepted.contains(&pair.name),
        };
        let found = (live.check_object(pair, &truth).map(|it| ("--live", it)))
            .or_else(|| {
                server_side
                    .check_object(pair, &truth)
                    .map(|it| ("--server-side", it))
            })
            .or_else(|| {
                branches
                    .check_findings(pair, &truth)
                    .map(|it| ("between branches", it))
            });
        differences.extend(found.map(|(mode, it)| pair.describe(mode, &it, &truth)));
    }
    // There are few node ports.
    app.server().send(
        "DELETE",
        &format!("/api/v1/namespaces/{}/services", app.name),
        None,
    );
    assert!(accepted.len() > pairs.len() / 2 && accepted.len() < pairs.len());
    differences
}

/// Syncs one side of every pair. Returns the names of those that passed.
fn sync(
    app: &Deployed,
    pairs: &[Pair],
    side: usize,
    existing: &BTreeSet<String>,
) -> BTreeSet<String> {
    for pair in pairs
        .iter()
        .filter(|it| it.writers[0] == Writer::ByHand && existing.contains(&it.name))
    {
        writer::migrate(app, &pair.path);
    }
    let mut accepted = BTreeSet::new();
    for (writer, exist) in Writer::ALL
        .into_iter()
        .flat_map(|it| [(it, false), (it, true)])
    {
        let is_chosen =
            |it: &&Pair| it.writers[side] == writer && existing.contains(&it.name) == exist;
        let objects = Vec::from_iter(pairs.iter().filter(is_chosen).map(|it| it.sent(app, side)));
        accepted.extend(writer.write(app, &Vec::from_iter(&objects), exist));
    }
    accepted
}

impl Pair {
    fn random(templates: &Value, seed: u64) -> Self {
        let mut random = fastrand::Rng::with_seed(seed);
        // Pod templates have the most lists, so the first kind comes up more often.
        let templates = templates.as_array().unwrap();
        let template = &templates[random.usize(..templates.len() + 5).saturating_sub(5)];
        // No controller runs here to finish the deletion of these.
        let lingers = ["ConfigMap", "Namespace", "PersistentVolumeClaim"]
            .contains(&template["kind"].as_str().unwrap());
        let histories = HISTORIES.iter().filter(|it| !(lingers && it[1].deletes()));
        let writers = *random.choice(Vec::from_iter(histories)).unwrap();
        let [base, mut target, drifted] = [0, 1, 2].map(|it| generate::expand(template, seed, it));
        let drift = random.bool().then(|| generate::edit(&base, &drifted));
        if random.u32(..8) == 0 {
            target = base.clone();
        }
        Self {
            name: String::new(),
            path: String::new(),
            writers,
            manifests: [base, target],
            drift,
        }
    }

    fn named(mut self, app: &Deployed, number: u64) -> Self {
        self.name = format!("{}-{number}", app.name);
        for (manifest, writer) in self.manifests.iter_mut().zip(self.writers) {
            manifest["metadata"]["name"] = self.name.as_str().into();
            if let Some(options) = writer.options() {
                manifest["metadata"]["annotations"]["argocd.argoproj.io/sync-options"] =
                    options.into();
            }
        }
        self.path = app.server().path_of(&app.name, &self.manifests[0]);
        self
    }

    fn sent(&self, app: &Deployed, side: usize) -> Value {
        let mut object = app.stamped(&self.manifests[side].to_string()).remove(0);
        object["metadata"]["namespace"] = app.name.as_str().into();
        object
    }

    fn describe(&self, mode: &str, difference: &str, truth: &Truth) -> String {
        let ([base, target], drift) = (&self.manifests, self.drift.clone().unwrap_or_default());
        format!(
            "{} {} {:?}, {mode}: {difference}\n  base   {base}\n  drift  {drift}\n  live   {}\n  target {target}",
            base["kind"],
            self.name,
            self.writers,
            comparable(&truth.before),
        )
    }
}

/// What one report says, by name.
struct Predictions<'a> {
    objects: BTreeMap<&'a str, &'a Value>,
    findings: Vec<(&'a str, &'a Value)>,
}

impl<'a> Predictions<'a> {
    fn of(report: &'a Report) -> Self {
        report.assert_code(1);
        let findings = report.apps()[0]["findings"].as_array().unwrap().iter();
        let named = |it: &'a Value| Some((it["resource"].as_str()?.rsplit('/').next()?, it));
        Self {
            objects: report
                .resources()
                .map(|it| (it["name"].as_str().unwrap(), &it["new"]))
                .collect(),
            findings: findings.filter_map(named).collect(),
        }
    }

    fn finding(&self, pair: &Pair, key: &str, value: &str) -> Option<&Value> {
        let mut own = self.findings.iter().filter(|(name, _)| *name == pair.name);
        own.find(|(_, finding)| finding[key] == value)
            .map(|(_, it)| &it["message"])
    }

    fn check_refusal(&self, pair: &Pair, truth: &Truth) -> Option<String> {
        match (self.finding(pair, "severity", "error"), truth.is_refused) {
            (Some(message), false) => Some(format!("it passed, despite {message}")),
            (None, true) => Some("it was refused".to_owned()),
            _ => None,
        }
    }

    fn check_object(&self, pair: &Pair, truth: &Truth) -> Option<String> {
        let refusal = self.check_refusal(pair, truth);
        if refusal.is_some() || truth.is_refused || truth.before.is_null() {
            return refusal;
        }
        let predicted = self.objects.get(pair.name.as_str()).copied();
        let [predicted, real] = [predicted.unwrap_or(&truth.before), &truth.after]
            .map(|object| without_assigned(comparable(object), truth));
        (predicted != real).then(|| {
            let (predicted, real) = (
                generate::edit(&real, &predicted),
                generate::edit(&predicted, &real),
            );
            format!("predicted {predicted}, got {real}")
        })
    }

    /// Between branches nothing is known of drift or of earlier managers, and a claim counts as bound.
    fn check_findings(&self, pair: &Pair, truth: &Truth) -> Option<String> {
        let [base, target] = &pair.manifests;
        let is_replaced_claim =
            base["kind"] == "PersistentVolumeClaim" && pair.writers[1] == Writer::Replace;
        if pair.drift.is_some()
            || pair.writers[0] == Writer::ByHand
            || is_replaced_claim
            || truth.before.is_null()
            || base == target
        {
            return None;
        }
        let (old, new) = (&truth.before["spec"], &truth.after["spec"]);
        let is_rolling = [old, new].iter().all(|it| it["replicas"] != 0) && new["paused"] != true;
        let stops = old["replicas"] != 0 && new["replicas"] == 0;
        let restarts = stops || is_rolling && old["template"] != new["template"];
        let is_announced = self.finding(pair, "code", "pod-restart").is_some();
        let is_judged = base["kind"] == "Deployment" && !pair.writers[1].deletes();
        (self.check_refusal(pair, truth)).or_else(|| {
            (is_judged && restarts != is_announced).then(|| format!("restarts: {restarts}"))
        })
    }
}

/// The object without what a report leaves out.
fn comparable(object: &Value) -> Value {
    let mut object = object.clone();
    let bookkeeping = json!({"status": null, "metadata": {
        "uid": null, "resourceVersion": null, "generation": null, "creationTimestamp": null,
        "managedFields": null,
        "annotations": {
            "kubectl.kubernetes.io/last-applied-configuration": null,
            "deprecated.daemonset.template.generation": null,
        },
    }});
    json_patch::merge(&mut object, &bookkeeping);
    // A role without rules is sent with a null.
    object
        .as_object_mut()
        .unwrap()
        .retain(|_, value| !value.is_null());
    object
}

/// Leaves out the values that the server has chosen at random during the sync, and the finalizer
/// that a controller would put back.
fn without_assigned(mut object: Value, truth: &Truth) -> Value {
    let is_new = truth.before["metadata"]["uid"] != truth.after["metadata"]["uid"];
    let earlier = truth.before["spec"].to_string();
    retain(&mut object, &|name, value| match name {
        "nodePort" => !is_new && earlier.contains(&format!("\"nodePort\":{value}")),
        "clusterIP" | "clusterIPs" => !is_new || value.to_string().contains("None"),
        "finalizers" => *value != json!(["kubernetes.io/pvc-protection"]),
        _ => !(is_new && name.ends_with("controller-uid")),
    });
    object
}

fn retain(value: &mut Value, is_kept: &dyn Fn(&str, &Value) -> bool) {
    match value {
        Value::Object(fields) => {
            fields.retain(|name, value| is_kept(name, value));
            fields.values_mut().for_each(|it| retain(it, is_kept));
        }
        Value::Array(items) => items.iter_mut().for_each(|it| retain(it, is_kept)),
        _ => {}
    }
}
