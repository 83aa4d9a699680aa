//! One ConfigMap that the apps of a whole namespace load.

use serde_json::json;

use crate::Options;
use crate::fleet::{Fleet, SHARING_APPS, application, deployment};
use crate::rig::{self, Rig};
use crate::table::Row;

const SETTINGS: &str = "common/settings.yaml";

pub fn share_a_config_map(options: &Options) -> Vec<Row> {
    let mut fleet = Fleet::generate(1);
    let mut add = |name: &str, path: String, content: String| {
        let source = json!({"path": path.rsplit_once('/').unwrap().0});
        fleet.applications.push(application(name, "shop", source));
        fleet.files.insert(path, content);
    };
    let settings = "{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {a: old}}";
    add("common", SETTINGS.to_owned(), settings.to_owned());
    for name in (0..SHARING_APPS).map(|n| format!("user-{n}")) {
        let own = format!("configMapRef:\n            name: {name}");
        let user = deployment(&name, "user:1.0", "1");
        let user = user.replace(&own, "configMapRef:\n            name: settings");
        add(&name, format!("shop/{name}/deployment.yaml"), user);
    }
    let rig = Rig::new(options, &fleet.files);
    rig::store_all(&rig.argocd(), &fleet.applications);

    rig.commit_edit("shop/user-0/deployment.yaml", ":1.0", ":2.0");
    let (_, one_app) = rig.cold_and_warm(&[], 1);
    rig.commit_edit(SETTINGS, "old", "new");
    let (_, shared) = rig.cold_and_warm(&[], 1);
    let row = Row::new("A ConfigMap that 200 apps load, repeated", shared);
    vec![row.ratio_to(one_app.wall, 2.0).within_memory()]
}
