//! The HTML report, as a reviewer uses it in Chromium.

use serde_json::json;

use super::chromium::Browser;
use super::{distinct_config_maps, two_edited_apps};
use crate::live::deployed::Deployed;
use crate::support::{Sandbox, application, assert_contains, assert_lacks, config_map};

const NONE: [&str; 0] = [];
const TITLES: &str = ".resource > summary b";

#[track_caller]
fn open(sandbox: &Sandbox, args: &[&str], code: i32) -> Browser {
    let output = sandbox.command(args).args(["-o", "html"]).run();
    Browser::open(sandbox, &output.assert_code(code).stdout)
}

fn parent(name: &str, path: &str) -> String {
    application(name, path).replace("namespace: default", "namespace: argocd")
}

/// `api` and `web` relabel a ConfigMap, a Service and a Role each. `web` also loses a claim, and
/// gains a Deployment that is long enough to fold.
fn relabelled_apps() -> Sandbox {
    let labelled = |app: &str, team: &str| {
        let kinds = [
            ("v1", "ConfigMap"),
            ("v1", "Service"),
            ("rbac.authorization.k8s.io/v1", "Role"),
        ];
        String::from_iter(kinds.map(|(version, kind)| {
            format!("---\n{{apiVersion: {version}, kind: {kind}, metadata: {{name: {app}, labels: {{team: {team}}}, annotations: {{note: unedited}}}}}}\n")
        }))
    };
    let variables = (0..40).map(|it| {
        format!(
            "{{name: V{it}, value: 'value {it} {}'}},",
            "of some length ".repeat(4)
        )
    });
    let worker = format!(
        "{{apiVersion: apps/v1, kind: Deployment, metadata: {{name: worker}}, spec: {{replicas: 3, selector: {{matchLabels: {{a: b}}}},
          template: {{metadata: {{labels: {{a: b}}}}, spec: {{containers: [{{name: main, image: 'worker:1', env: [{}]}}]}}}}}}}}",
        String::from_iter(variables)
    );
    let claim = "{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data},
        spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}";
    let prunes = "  syncPolicy: {automated: {prune: true}}\n";
    let sandbox = Sandbox::new();
    sandbox.set_env("ARGOCD_DIFF_NO_CLUSTER", "true");
    sandbox
        .repo
        .write(
            "apps.yaml",
            application("api", "api") + &application("web", "web") + prunes,
        )
        .write("api/all.yaml", labelled("api", "red"))
        .write("web/all.yaml", labelled("web", "red"))
        .write("web/claim.yaml", claim)
        .commit()
        .write("api/all.yaml", labelled("api", "blue"))
        .write("web/all.yaml", labelled("web", "blue"))
        .write("web/worker.yaml", worker)
        .remove("web/claim.yaml");
    sandbox
}

#[test]
fn an_empty_report_says_so_and_offers_nothing_to_filter() {
    let sandbox = two_edited_apps();
    sandbox.repo.commit();
    let mut page = open(&sandbox, &[], 0);
    assert_eq!(page.texts("h1"), ["No changes."]);
    assert_eq!(page.texts("nav, input, select, #matches"), NONE);

    let background = "getComputedStyle(document.body).backgroundColor";
    let mut seen = [
        page.run(background),
        page.click("#theme", "").run(background),
    ];
    seen.sort_by_key(ToString::to_string);
    assert_eq!(seen, ["rgb(15, 19, 24)", "rgb(255, 255, 255)"]);
}

#[test]
fn resources_are_counted_filtered_and_found_as_findings_spell_them() {
    let sandbox = relabelled_apps();
    let mut page = open(&sandbox, &[], 1);
    page.select("kind", "Service");
    assert_eq!(page.texts("#matches"), ["Showing 2 of 8 resources"]);
    assert_eq!(
        page.texts(TITLES),
        ["Service default/api, Service default/web"]
    );

    page.select("kind", "").search("Service/web");
    assert_eq!(page.texts("#matches"), ["Showing 1 of 8 resources"]);
    assert_eq!(page.texts(".resource > summary mark"), ["Service", "web"]);

    // Only the manifest around the change holds this word.
    assert_eq!(page.search("unedited").texts(".resource"), NONE);
    assert_eq!(page.search("v39").texts("mark"), ["V39"]);
    assert_eq!(page.texts(TITLES), ["Deployment default/worker"]);
    page.search("data-loss");
    assert_eq!(page.texts(".alert mark"), ["data-loss"]);
}

#[test]
fn choices_survive_a_reload_and_back() {
    let sandbox = relabelled_apps();
    let mut page = open(&sandbox, &[], 1);
    page.search("bl")
        .search("blue")
        .select("kind", "Role")
        .click("nav a", "web");
    let state = "[all('#search')[0].value, all('#kind')[0].value, ...shown('nav [aria-current=true] .name, #matches').map(words)]";
    let chosen = json!(["blue", "Role", "web", "Showing 1 of 8 resources"]);
    assert_eq!(page.run(state), chosen);
    assert_eq!(page.reload().run(state), chosen);
    assert_eq!(
        page.back().run(state),
        json!(["blue", "Role", "All apps", "Showing 2 of 8 resources"])
    );
    assert_eq!(page.back().back().run(state), json!(["", "", "All apps"]));
}

#[test]
fn a_finding_leads_to_its_resource_and_back() {
    let sandbox = relabelled_apps();
    let mut page = open(&sandbox, &[], 1);
    page.click("#collapse", "")
        .click(".alert .links a", "PersistentVolumeClaim");
    assert_eq!(
        page.run("location.hash"),
        "#resource/web/PersistentVolumeClaim/default/data"
    );
    page.expect_on_screen(".target[open] .finding");
    page.click(".target .finding a", "data-loss")
        .expect_on_screen(".alert.target");

    let broken = "all('a').map((it) => it.hash.slice(1)).filter((id) => id && all(`[id='${id}']`).length !== 1)";
    assert_eq!(page.run(broken), json!([]));
    page.visit("#resource/api/Role/default/api")
        .expect_on_screen("li.target");
    page.expect_on_screen(".resource:has(.target) > summary");
    assert_eq!(page.texts(".target"), ["Role default/api in api"]);
}

#[test]
fn a_click_opens_all_that_is_folded() {
    let sandbox = relabelled_apps();
    sandbox.repo.write(
        "api/long.yaml",
        config_map("long", &format!("{0}middle{0}", "x".repeat(500))),
    );
    let mut page = open(&sandbox, &[], 1);
    assert_eq!(
        page.texts(".digest"),
        ["replicas: 3", "container main: worker:1"]
    );
    assert_lacks(&page.texts(".diff").concat(), "middle");
    page.click(".context summary", "");
    page.expect("shown('.context .same').some((it) => words(it) === 'note: unedited')");
    page.click("#expand", "");
    assert_eq!(page.texts("main details:not([open])"), NONE);
    let text = page.texts("main").concat();
    assert_contains(&text, "middle");
    assert_lacks(&text, "--");
}

#[test]
fn the_page_scrolls_prints_and_fits_a_phone() {
    let sandbox = relabelled_apps();
    let mut page = open(&sandbox, &[], 1);
    let beside = "box('.old').top === box('.new').top && box('.old').right <= box('.new').left";
    page.expect(beside)
        .resize(1280, 400)
        .page_down()
        .expect("scrollY > 200");

    // The Deployment alone has more lines than a sheet holds.
    assert!(page.click("#collapse", "").printed_pages() >= 3);
    assert_eq!(page.texts(".resource[open]"), NONE);

    page.resize(375, 667).visit("").click("#expand", "");
    page.expect("box('.old').bottom <= box('.new').top && box('.old').width > 330");
    assert_eq!(
        page.run("document.documentElement.scrollWidth <= innerWidth"),
        true
    );
    let rows = page.run(
        "const line = all('.new').find((it) => it.textContent.includes('value 0'));
         const range = new Range();
         range.setStart(line.firstChild, line.textContent.search(/\\S/));
         range.setEndAfter(line.firstChild);
         [...range.getClientRects()].map((row) => row.left)",
    );
    assert!(
        rows[1].as_f64() >= rows[0].as_f64() && rows[1].is_number(),
        "{rows}"
    );
}

#[test]
fn a_failed_app_shows_its_own_error_and_no_count() {
    let sandbox = two_edited_apps();
    let names = ["bad1", "bad2", "bad3", "bad4"];
    for name in names {
        let repo = sandbox
            .repo
            .write(&format!("{name}.yaml"), application(name, name));
        repo.write(
            &format!("{name}/broken-{name}.yaml"),
            "apiVersion: v1\nkind: [\nmetadata: {}",
        );
    }
    let mut page = open(&sandbox, &[], 2);
    assert_contains(&page.texts("h1")[0], "Incomplete: 4 apps failed.");
    assert_eq!(page.texts(".failure .code"), names);
    assert_eq!(page.texts(".failure pre"), NONE);

    page.click("nav a", "bad3");
    assert_eq!(page.texts(".failure .code"), ["bad3"]);
    assert_contains(&page.texts(".failure pre")[0], "broken-bad3.yaml");
    assert_contains(&page.texts(".chosen")[0], "its changes are unknown");
    assert_eq!(page.texts("#matches, .resource"), NONE);
}

#[test]
fn an_app_deep_in_the_tree_stands_for_its_descendants() {
    let sandbox = Sandbox::new();
    let write_maps = |value: &str| {
        for level in 0..8 {
            let map = config_map(&format!("map{level}"), &format!("{value}{level}"));
            sandbox.repo.write(&format!("level{level}/map.yaml"), map);
        }
    };
    sandbox.repo.write("root.yaml", parent("level0", "level0"));
    for level in 1..8 {
        let name = format!("level{level}");
        sandbox.repo.write(
            &format!("level{}/child.yaml", level - 1),
            parent(&name, &name),
        );
    }
    write_maps("old");
    sandbox.repo.commit();
    write_maps("new");

    let mut page = open(&sandbox, &["--no-cluster"], 1);
    page.visit("#app/level5").expect_on_screen(".chosen");
    assert_eq!(page.texts("section h2"), ["level5", "level6", "level7"]);
    assert_eq!(page.texts("#matches"), ["Showing 3 of 8 resources"]);
    let starts = "all('nav .name').slice(1).map((it) => it.getBoundingClientRect().left)";
    page.expect(&format!(
        "{starts}.every((left, index, all) => index === 0 || left > all[index - 1])"
    ));
    page.expect("all('nav .name').every((it) => it.scrollWidth <= it.clientWidth)");
}

#[test]
fn a_live_report_is_filtered_by_origin() {
    let app = Deployed::new();
    app.commit(&(config_map("edited", "one") + &config_map("drifted", "git")))
        .store(&(config_map("edited", "one") + &config_map("drifted", "cluster")))
        .edit(&(config_map("edited", "two") + &config_map("drifted", "git")));
    let mut page = open(&app.sandbox, &["--live"], 1);
    for (origin, values) in [("drift", ["cluster", "git"]), ("change", ["one", "two"])] {
        assert_eq!(page.select("origin", origin).texts(".old, .new"), values);
        assert_eq!(page.texts("#matches"), ["Showing 1 of 2 resources"]);
    }
}

#[test]
fn two_thousand_resources_can_be_searched_and_linked_to() {
    let sandbox = two_edited_apps();
    let markup = r#"</div><script>document.title = "ran"</script><img src=x>"#;
    sandbox
        .repo
        .write("root.yaml", parent("root", "children"))
        .write("children/child.yaml", application("child", "child"))
        .write("child/maps.yaml", distinct_config_maps(2000, "old"))
        .write("children/markup.yaml", config_map("markup", "plain"))
        .commit()
        .write("child/maps.yaml", distinct_config_maps(2000, "new"))
        .write("children/markup.yaml", config_map("markup", markup))
        .remove("web/secret.yaml");
    let mut page = open(&sandbox, &[], 1);
    assert_eq!(page.run("shown('.resource').length"), 2002);

    page.search("NEW-1234-end");
    assert_eq!(page.texts(".old, .new"), ["old-1234-end", "new-1234-end"]);
    assert_eq!(page.texts("mark").concat(), "new-1234-end");
    assert_eq!(
        page.search("-end").texts("#matches"),
        ["Showing 2000 of 2002 resources"]
    );
    page.run("shown('.resource').at(-1).scrollIntoView()");
    page.expect("shown('.resource').at(-1).querySelector('mark') !== null");

    page.search("<script>document.title");
    assert_eq!(page.texts(TITLES), ["ConfigMap argocd/markup"]);
    page.click("#expand", "");
    let effects = "[document.title === 'ran', all('img').length, performance.getEntriesByType('resource').length]";
    assert_eq!(page.run(effects), json!([false, 0, 0]));

    page.visit("#resource/child/ConfigMap/default/map-777")
        .expect_on_screen(".target .new");
    assert_eq!(page.texts(".target .new"), ["new-777-end"]);
    for (app, number) in [("root", 2001), ("child", 2000)] {
        let count = format!("Showing {number} of 2002 resources");
        assert_eq!(page.click("nav a", app).texts("#matches"), [count]);
    }
}

#[test]
fn the_grid_and_the_tree_lead_to_one_environments_app() {
    let sandbox = Sandbox::new();
    let environments = "environments:
        - {name: production, no-cluster: true, apps: [roots/production]}
        - {name: staging, no-cluster: true, apps: [roots/staging]}";
    sandbox
        .repo
        .write(".argocd-diff.yaml", environments)
        .write("roots/production/apps.yaml", application("web", "web"))
        .write(
            "roots/staging/apps.yaml",
            application("web", "web") + &application("api", "api"),
        )
        .write("web/config.yaml", config_map("web", "small"))
        .write("api/config.yaml", config_map("api", "slow"))
        .commit()
        .write("web/config.yaml", config_map("web", "large"))
        .write("api/config.yaml", config_map("api", "quick"));
    let mut page = open(&sandbox, &[], 1);
    let grid = [
        "App production staging",
        "web ~1 ~1",
        "api – ~1",
        "(overall) changed changed",
    ];
    let rows = "all('tr').map((row) => [...row.cells].map(words).join(' '))";
    assert_eq!(page.run(rows), json!(grid));
    assert_eq!(page.texts(".new"), ["large", "quick"]);

    page.click("td a", "~1");
    assert_eq!(
        page.texts(".chosen h2, #matches"),
        ["web (production)", "Showing 1 of 3 resources"]
    );
    assert_eq!(
        page.click("nav a", "staging").texts("#matches"),
        ["Showing 2 of 3 resources"]
    );
}
