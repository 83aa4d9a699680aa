//! The HTML report in headless Chromium.

use serde_json::{Value, json};

use super::{distinct_config_maps, two_edited_apps};
use crate::support::{Sandbox, application, config_map, tools};

/// Runs `browser.html` beside the sandbox's `report.html`.
fn observe(sandbox: &Sandbox) -> Value {
    let page = format!(
        "file://{}",
        sandbox.write("browser.html", include_str!("browser.html"))
    );
    let profile = format!("--user-data-dir={}", sandbox.path("profile").display());
    let mut args = vec![
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-background-networking",
        "--disable-component-update",
        "--disable-sync",
        "--host-resolver-rules=MAP * ~NOTFOUND",
        "--allow-file-access-from-files",
        &profile,
    ];
    if rustix::process::geteuid().is_root() {
        args.push("--no-sandbox");
    }
    args.extend(["--dump-dom", &page]);
    let output = sandbox.program(tools::path("chromium"), &args).run();
    let seen = output
        .stdout
        .split_once("<pre>")
        .and_then(|(_, rest)| rest.split_once("</pre>"));
    seen.and_then(|(seen, _)| serde_json::from_str(seen).ok())
        .unwrap_or_else(|| panic!("{output}"))
}

#[test]
fn two_thousand_resources_can_be_searched_and_filtered() {
    let sandbox = two_edited_apps();
    let attack = r#"</td><script>document.title = "attacked"</script><img src=x>"#;
    let root = application("root", "children").replace("namespace: default", "namespace: argocd");
    sandbox
        .repo
        .write("root.yaml", root)
        .write("children/child.yaml", application("child", "child"))
        .write("child/maps.yaml", distinct_config_maps(2000, "old"))
        .commit()
        .write("child/maps.yaml", distinct_config_maps(2000, "new"))
        .write("children/attack.yaml", config_map("attack", attack))
        .remove("web/secret.yaml");
    let output = sandbox.run(&["-o", "html"]);
    sandbox.write("report.html", &output.assert_code(1).stdout);

    assert_eq!(
        observe(&sandbox),
        json!({
            "atFirst": 2002,
            "searched": [1, "old-1234-end", "new-1234-end", true],
            "secrets": 1,
            "added": 1,
            "root": 2001,
            "child": 2000,
            "All apps": 2002,
            "expanded": 2002,
            "backgrounds": ["rgb(15, 19, 24)", "rgb(255, 255, 255)"],
            "attackShown": 1,
            "attackRan": false,
            "requests": 0,
        })
    );
}
