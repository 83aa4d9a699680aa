use std::sync::LazyLock;

use serde_json::{Value, json};

use super::*;
use crate::diff::changes;

pub static SCHEMAS: LazyLock<Schemas> = LazyLock::new(|| {
    let document = yaml::parse_first(include_str!("test_schemas.yaml")).unwrap();
    Schemas::parse(document.to_string().as_bytes()).unwrap()
});

/// One sync. Each state is a `spec` in YAML.
#[derive(Default)]
struct Scene {
    custom: bool,
    live: &'static str,
    applied: Option<&'static str>,
    desired: &'static str,
    /// Each manager's `fieldsV1` below `spec`. With any, the sync applies on the server side.
    owners: &'static [(&'static str, &'static str)],
    trusted: &'static [&'static str],
}

fn object(spec: &str) -> Value {
    json!({"metadata": {"name": "web"}, "spec": yaml::parse_first(spec).unwrap()})
}

impl Scene {
    fn stored(&self) -> Value {
        let mut live = object(self.live);
        if let Some(applied) = self.applied {
            live["metadata"]["annotations"][LAST_APPLIED] = object(applied).to_string().into();
        }
        live["metadata"]["managedFields"] = managed_fields(self.owners);
        live
    }

    fn states(&self, predict: impl Fn(&Case, &Desired) -> Value) -> States {
        let ty = match self.custom {
            true => SCHEMAS.kind("example.com", "Route"),
            false => SCHEMAS.kind("apps", "Deployment"),
        };
        let apply = if self.owners.is_empty() {
            Apply::ClientSide
        } else {
            Apply::ServerSide
        };
        let desired = Desired {
            object: object(self.desired),
            apply,
        };
        let stored = self.stored();
        let mut case = Case::new(ResourceId::default(), &stored, desired, None, ty);
        case.trust_managers(self.trusted);
        case.normalize();
        case.advance(|case, desired, _| predict(case, desired));
        case.finish()
    }

    fn changes(&self) -> Vec<String> {
        describe(self.states(|case, desired| case.predict(desired)))
    }

    fn container_names(&self) -> Vec<String> {
        let predicted = self.states(|case, desired| case.predict(desired)).target;
        let containers = predicted["spec"]["template"]["spec"]["containers"]
            .as_array()
            .unwrap();
        containers
            .iter()
            .map(|it| it["name"].as_str().unwrap().to_owned())
            .collect()
    }
}

fn managed_fields(owners: &[(&str, &str)]) -> Value {
    let entry = |(manager, fields): &(&str, &str)| {
        let fields = json!({"f:spec": yaml::parse_first(fields).unwrap()});
        json!({"manager": manager, "operation": "Apply", "fieldsV1": fields})
    };
    owners.iter().map(entry).collect()
}

/// `pointer: new value` for each change, with null for a removal.
fn describe(states: States) -> Vec<String> {
    let changes = changes(&states.live, &states.target).into_iter();
    changes
        .map(|change| format!("{}: {}", change.pointer, change.new.unwrap_or_default()))
        .collect()
}

const NOTHING: [&str; 0] = [];

#[test]
fn spellings_and_empty_values_are_no_difference() {
    let desired = "{paused: false, replicas: 2.0, template: {spec: {hostNetwork: false, containers: [
        {name: web, image: '', args: [], ports: null, resources: {limits: {cpu: 0.5, memory: 1024Mi}}}]}}}";
    let sync = Scene {
        live: "{replicas: 2, template: {spec: {containers: [{name: web, resources: {limits: {cpu: 500m, memory: 1Gi}}}]}}}",
        applied: Some(desired),
        desired,
        ..Scene::default()
    };
    assert_eq!(sync.changes(), NOTHING);
}

#[test]
fn a_zero_that_the_server_keeps_is_a_difference() {
    let sync = Scene {
        live: "{replicas: 2}",
        desired: "{replicas: 0}",
        ..Scene::default()
    };
    assert_eq!(sync.changes(), ["/spec/replicas: 0"]);
}

#[test]
fn a_field_that_was_applied_as_false_is_reset() {
    let sync = Scene {
        live: "{paused: true}",
        applied: Some("{paused: false}"),
        desired: "{paused: false}",
        ..Scene::default()
    };
    assert_eq!(sync.changes(), ["/spec/paused: null"]);
}

#[test]
fn a_dropped_field_falls_back_on_its_default() {
    let drop = |replicas| Scene {
        live: replicas,
        applied: Some(replicas),
        desired: "{}",
        ..Scene::default()
    };
    assert_eq!(drop("{replicas: 3}").changes(), ["/spec/replicas: 1"]);
    assert_eq!(drop("{replicas: 1}").changes(), NOTHING);
}

#[test]
fn without_a_last_applied_manifest_nothing_is_deleted() {
    let sync = Scene {
        live: "{replicas: 3}",
        desired: "{}",
        ..Scene::default()
    };
    assert_eq!(sync.changes(), NOTHING);
}

#[test]
fn an_unknown_field_is_a_difference() {
    let sync = Scene {
        live: "{replicas: 3}",
        desired: "{replica: 3}",
        ..Scene::default()
    };
    assert_eq!(sync.changes(), ["/spec/replica: 3"]);
}

#[test]
fn another_strategy_clears_the_old_ones_settings() {
    let sync = Scene {
        live: "{strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 25%, maxUnavailable: 25%}}}",
        applied: Some("{}"),
        desired: "{strategy: {type: Recreate}}",
        ..Scene::default()
    };
    assert_eq!(
        sync.changes(),
        [
            "/spec/strategy/rollingUpdate: null",
            r#"/spec/strategy/type: "Recreate""#
        ]
    );
}

#[test]
fn an_injected_container_survives_a_client_side_apply() {
    let sync = Scene {
        live: "{template: {spec: {containers: [{name: a}, {name: injected}, {name: b}, {name: gone}]}}}",
        applied: Some("{template: {spec: {containers: [{name: a}, {name: b}, {name: gone}]}}}"),
        desired: "{template: {spec: {containers: [{name: new}, {name: a}, {name: b}]}}}",
        ..Scene::default()
    };
    assert_eq!(sync.container_names(), ["new", "a", "injected", "b"]);
}

#[test]
fn two_protocols_on_one_port_stay_apart() {
    let desired = "{template: {spec: {containers: [{name: dns, ports: [
        {containerPort: 53, name: udp, protocol: UDP}, {containerPort: 53, name: tcp}]}]}}}";
    let live = "{template: {spec: {containers: [{name: dns, ports: [
        {containerPort: 53, name: udp, protocol: UDP}, {containerPort: 53, name: tcp, protocol: TCP}]}]}}}";
    let client_side = Scene {
        live,
        applied: Some(desired),
        desired,
        ..Scene::default()
    };
    assert_eq!(client_side.changes(), NOTHING);
    let server_side = Scene {
        owners: &[(ARGOCD_MANAGER, "{}")],
        ..client_side
    };
    assert_eq!(server_side.changes(), NOTHING);
}

#[test]
fn what_others_add_to_a_custom_list_is_kept_until_the_list_changes() {
    let sync = Scene {
        custom: true,
        live: "{backends: [{name: a, weight: 1, zone: injected}]}",
        applied: Some("{backends: [{name: a}]}"),
        desired: "{backends: [{name: a}]}",
        ..Scene::default()
    };
    assert_eq!(sync.changes(), NOTHING);
    let edited = Scene {
        desired: "{backends: [{name: a}, {name: b}]}",
        ..sync
    };
    let expected = [
        "/spec/backends/0/zone: null",
        r#"/spec/backends/1: {"name":"b","weight":1}"#,
    ];
    assert_eq!(edited.changes(), expected);
}

#[test]
fn a_custom_resource_keeps_its_spellings() {
    let sync = Scene {
        custom: true,
        live: "{cpu: 500m}",
        desired: "{cpu: 0.5, list: []}",
        ..Scene::default()
    };
    assert_eq!(sync.changes(), ["/spec/cpu: 0.5", "/spec/list: []"]);
}

#[test]
fn a_server_side_apply_deletes_only_what_it_alone_owns() {
    let sync = Scene {
        live: "{paused: true, replicas: 3, minReadySeconds: 5}",
        desired: "{}",
        owners: &[
            (ARGOCD_MANAGER, "{f:paused: {}, f:replicas: {}}"),
            ("autoscaler", "{f:replicas: {}}"),
        ],
        ..Scene::default()
    };
    assert_eq!(sync.changes(), ["/spec/paused: null"]);
}

#[test]
fn an_injected_container_survives_a_server_side_apply() {
    let sync = Scene {
        live: "{template: {spec: {containers: [{name: a}, {name: injected}, {name: b}, {name: gone}]}}}",
        desired: "{template: {spec: {containers: [{name: a}, {name: new}, {name: b}]}}}",
        owners: &[(
            ARGOCD_MANAGER,
            r#"{f:template: {f:spec: {f:containers: {'k:{"name":"gone"}': {.: {}, f:name: {}}}}}}"#,
        )],
        ..Scene::default()
    };
    assert_eq!(sync.container_names(), ["a", "injected", "new", "b"]);
}

#[test]
fn a_trusted_manager_hides_only_the_fields_that_it_owns() {
    let sync = Scene {
        live: "{replicas: 9, minReadySeconds: 9}",
        desired: "{replicas: 2, minReadySeconds: 2}",
        owners: &[
            ("autoscaler", "{f:replicas: {}}"),
            ("someone", "{f:minReadySeconds: {}}"),
        ],
        trusted: &["autoscaler"],
        ..Scene::default()
    };
    assert_eq!(sync.changes(), ["/spec/minReadySeconds: 2"]);
}

#[test]
fn a_dry_run_shows_client_side_deletions_and_only_requested_mutations() {
    let sync = Scene {
        live: "{paused: true, replicas: 1}",
        applied: Some("{paused: true, replicas: 1}"),
        desired: "{replicas: 2}",
        ..Scene::default()
    };
    let mut answered = object("{paused: true, replicas: 3, minReadySeconds: 7}");
    answered["metadata"]["managedFields"] = managed_fields(&[(ARGOCD_MANAGER, "{f:replicas: {}}")]);
    let changes =
        |include_webhooks| {
            describe(sync.states(|case, desired| {
                case.predict_from(desired, answered.clone(), include_webhooks)
            }))
        };
    assert_eq!(changes(false), ["/spec/paused: null", "/spec/replicas: 3"]);
    assert_eq!(
        changes(true),
        [
            "/spec/minReadySeconds: 7",
            "/spec/paused: null",
            "/spec/replicas: 3"
        ]
    );
}

#[test]
fn the_order_of_endpoints_means_nothing() {
    let id = ResourceId {
        kind: "Endpoints".to_owned(),
        ..ResourceId::default()
    };
    let mut written = json!({"subsets": [{"addresses": [{"ip": "10.0.0.2"}, {"ip": "10.0.0.1"}], "ports": [{"port": 2}, {"port": 1}]}]});
    normalize::normalize_kind(&mut written, &id);
    let ports = json!([{"port": 1, "protocol": "TCP"}, {"port": 2, "protocol": "TCP"}]);
    assert_eq!(
        written["subsets"],
        json!([{"addresses": [{"ip": "10.0.0.1"}, {"ip": "10.0.0.2"}], "ports": ports}])
    );
}

#[test]
fn malformed_objects_are_predicted_without_a_panic() {
    for desired in [
        "7",
        "[1]",
        "{template: {spec: {containers: [7, null, [1], {name: [1]}]}}}",
        "{strategy: x}",
    ] {
        for owners in [&[][..], &[(ARGOCD_MANAGER, "{'k:{': 7, x: {}}")]] {
            let live = "{template: {spec: {containers: [{name: web}]}}}";
            let sync = Scene {
                live,
                applied: Some("[]"),
                desired,
                owners,
                ..Scene::default()
            };
            assert_ne!(sync.changes(), NOTHING, "{desired}");
        }
    }
}
