use serde_json::json;

use super::*;

/// `data` has as many bytes as the value had.
fn ciphertext(data: &str, type_name: &str) -> String {
    format!("ENC[AES256_GCM,data:{data},iv:aXY=,tag:dGFn,type:{type_name}]")
}

fn values(entries: &[(&str, String)]) -> (serde_json::Value, Encrypted) {
    let mut file = json!({"sops": {"mac": ciphertext("bWFj", "str")}});
    for (key, value) in entries {
        file[key] = json!(value);
    }
    let mut encrypted = Encrypted::default();
    let text = open_values("a.yaml", &file.to_string(), &mut encrypted).unwrap();
    (serde_yaml::from_str(&text).unwrap(), encrypted)
}

#[test]
fn a_stand_in_has_the_type_of_its_value_and_is_recognised_again() {
    let (opened, _) = values(&[
        ("text", ciphertext("YWJj", "str")),
        ("port", ciphertext("NTQzMg==", "int")),
        ("on", ciphertext("VHJ1ZQ==", "bool")),
        ("off", ciphertext("RmFsc2U=", "bool")),
    ]);
    assert_eq!([&opened["on"], &opened["off"]], [true, false]);
    assert_eq!(opened.get("sops"), None);
    let port = opened["port"].as_f64().unwrap();
    let in_helm = format!("{port:e}").replace("e8", "e+08");
    for text in [
        opened["text"].as_str().unwrap(),
        &port.to_string(),
        &in_helm,
    ] {
        assert_eq!(encrypted_ranges(text).next(), Some(0..text.len()), "{text}");
    }
}

#[test]
fn a_changed_value_that_is_nowhere_in_the_manifests_is_a_gap() {
    let [one, two] = ["b25l", "dHdv"].map(|data| ciphertext(data, "str"));
    let (_, base) = values(&[("a", one.clone()), ("b", one.clone()), ("c", one.clone())]);
    let (opened, mut target) = values(&[("a", two), ("b", ciphertext("Yg==", "int"))]);
    target.note_shown(|text| opened["a"] == text);
    let (findings, gaps) = compare(&base, &target);
    assert_eq!(
        findings[0].message,
        "a.yaml removes c; has new ciphertext for a, b, which may be only a re-encryption"
    );
    assert!(gaps[0].message.contains("ciphertext of b in a.yaml"));
    assert_eq!(compare(&base, &base), (vec![], vec![]));
}

#[test]
fn a_live_value_differs_from_its_stand_in_only_where_the_change_edits_it() {
    let [one, two] = ["1", "2"].map(stand_in_for);
    let env = |kept: &str, edited: &str| json!([{"name": "A", "value": kept}, {"name": "B", "value": edited}]);
    let base = json!({"env": env(&one, &one), "vault": "<path:a#b>", "plain": "git"});
    let target = json!({"env": env(&one, &two), "vault": "<path:a#b>", "plain": "git", "new": two});
    let mut live =
        json!({"env": env("real", "real"), "vault": "real", "plain": "drift", "new": "real"});
    cover(&mut live, &base, &target);
    assert_eq!(
        [&live["env"], &live["vault"]],
        [&base["env"], &base["vault"]]
    );
    assert_eq!(live["plain"], "drift");
    assert!(!live.to_string().contains("real") && live["new"] != target["new"]);
}
