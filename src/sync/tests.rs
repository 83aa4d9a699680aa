use std::sync::LazyLock;

use serde_json::{Value, json};

use super::*;
use crate::diff::changes;
use crate::manifest::well_known::LAST_APPLIED;
use crate::manifest::yaml;

static ROUTE: LazyLock<Schemas> = LazyLock::new(|| {
    let definition = "spec:
  group: example.com
  names: {kind: Route}
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        properties:
          spec:
            properties:
              cpu: {}
              list: {type: array}
              backends: {type: array, items: {properties: {name: {}, zone: {}, weight: {default: 1}}}}";
    Schemas::of_definition(&yaml::parse_first(definition).unwrap())
});

/// One sync. Each state is a `spec` in YAML.
#[derive(Default)]
struct Scene {
    custom: bool,
    live: &'static str,
    applied: Option<&'static str>,
    desired: &'static str,
    /// Each manager's `fieldsV1` below `spec`. With Argo CD's, the sync applies on the server side.
    owners: &'static [(&'static str, &'static str)],
}

fn object(spec: &str) -> Value {
    json!({"metadata": {"name": "web"}, "spec": yaml::parse_first(spec).unwrap()})
}

impl Scene {
    fn ty(&self) -> Type<'static> {
        let ty = match self.custom {
            true => ROUTE.kind("example.com/v1", "Route"),
            false => Schemas::built_in().kind("apps/v1", "Deployment"),
        };
        ty.unwrap()
    }

    fn run(&self) -> (Stored, Outcome) {
        let mut live = object(self.live);
        if let Some(applied) = self.applied {
            live["metadata"]["annotations"][LAST_APPLIED] = object(applied).to_string().into();
        }
        let entry = |(manager, fields): &(&str, &str)| {
            let fields = json!({"f:spec": yaml::parse_first(fields).unwrap()});
            json!({"manager": manager, "operation": "Apply", "fieldsV1": fields})
        };
        live["metadata"]["managedFields"] = self.owners.iter().map(entry).collect();
        let mut options = Options::default();
        if self.owners.iter().any(|(name, _)| *name == ARGOCD_MANAGER) {
            options.method = Method::ServerSideApply;
        }
        let live = Stored::read(&live, self.ty());
        let outcome = sync(Some(&live), &object(self.desired), options, self.ty());
        (live, outcome)
    }

    fn changes(&self) -> Vec<String> {
        let (live, outcome) = self.run();
        describe(&live.object, &outcome.stored.object)
    }

    fn container_names(&self) -> Vec<String> {
        let predicted = self.run().1.stored.object;
        let containers = predicted["spec"]["template"]["spec"]["containers"].as_array();
        let names = containers.unwrap().iter().map(|it| it["name"].as_str());
        names.map(|name| name.unwrap().to_owned()).collect()
    }
}

/// `pointer: new value` for each change, with null for a removal.
fn describe(old: &Value, new: &Value) -> Vec<String> {
    let changes = changes(old, new).into_iter();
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
fn only_a_schema_that_is_the_clusters_own_prunes() {
    let sync = Scene {
        live: "{}",
        desired: "{novelty: 3}",
        ..Scene::default()
    };
    assert_eq!(sync.changes(), ["/spec/novelty: 3"]);
    assert_eq!(
        Scene {
            custom: true,
            ..sync
        }
        .changes(),
        NOTHING
    );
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
    // `new` takes the room of `gone`, at the end, so `injected` counts as having preceded it.
    assert_eq!(sync.container_names(), ["injected", "new", "a", "b"]);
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
fn what_admission_adds_to_a_custom_list_is_kept_until_the_list_changes() {
    let sync = Scene {
        custom: true,
        live: "{backends: [{name: a, weight: 1, zone: injected}]}",
        applied: Some("{backends: [{name: a}]}"),
        desired: "{backends: [{name: a}]}",
        ..Scene::default()
    };
    assert_eq!(sync.changes(), NOTHING);
    let by_hand = Scene {
        owners: &[("someone", "{f:backends: {}}")],
        ..sync
    };
    assert_eq!(by_hand.changes(), ["/spec/backends/0/zone: null"]);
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
fn a_dry_run_shows_what_webhooks_change_but_not_what_they_add() {
    let answered = object("{replicas: 3, minReadySeconds: 7}");
    let wanted = object("{replicas: 2}");
    let shown = answer::without_additions(&answered, &wanted, &wanted, Scene::default().ty());
    assert_eq!(describe(&wanted, &shown), ["/spec/replicas: 3"]);
}

#[test]
fn the_order_of_endpoints_means_nothing() {
    let written = json!({"subsets": [{"addresses": [{"ip": "10.0.0.2"}, {"ip": "10.0.0.1"}], "ports": [{"port": 2}, {"port": 1}]}]});
    let stored = Stored::read(
        &written,
        Schemas::built_in().kind("v1", "Endpoints").unwrap(),
    );
    let ports = json!([{"port": 1, "protocol": "TCP"}, {"port": 2, "protocol": "TCP"}]);
    assert_eq!(
        stored.object["subsets"],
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
