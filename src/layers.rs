//! Holds the source to the layers that `docs/architecture.md` describes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use regex::Regex;

/// Each uses only those after it. From `reach` on, none touches a process, socket or file.
const MODULES: &str = "cli comment output preview control_plane live appset render fetch cluster git cache jq net process \
     reach explain impact sync helm diff mask sops report template versions argocd manifest side parallel once spelling wording error";
const PARTS_OF_PREVIEW: &str = "commands report evaluate select graph catalog";
/// No file in these imports itself by way of others.
const WITHOUT_CYCLES: [&str; 8] = [
    "preview",
    "control_plane",
    "git",
    "output",
    "appset",
    "fetch",
    "cluster",
    "net",
];

/// Each module's code without its tests and comments, by a path such as `git::store`.
fn modules() -> BTreeMap<String, String> {
    fn collect(path: &Path, name: &str, found: &mut BTreeMap<String, String>) {
        for entry in fs::read_dir(path).unwrap() {
            let path = entry.unwrap().path();
            let stem = path.file_stem().unwrap().to_str().unwrap();
            let child = format!("{name}::{stem}")
                .trim_start_matches("::")
                .to_owned();
            if stem.contains("test") {
                continue;
            } else if path.is_dir() {
                collect(&path, &child, found);
            } else if path.extension().is_some_and(|it| it == "rs") {
                let text = fs::read_to_string(&path).unwrap();
                let code = text
                    .split("#[cfg(test)]\nmod tests {")
                    .next()
                    .unwrap()
                    .lines();
                let code = Vec::from_iter(code.filter(|line| !line.trim_start().starts_with("//")));
                found.insert(
                    if stem == "mod" {
                        name.to_owned()
                    } else {
                        child
                    },
                    code.join("\n"),
                );
            }
        }
    }
    let mut found = BTreeMap::new();
    collect(
        &Path::new(env!("CARGO_MANIFEST_DIR")).join("src"),
        "",
        &mut found,
    );
    found.retain(|name, _| {
        !["lib", "main", "layers"].contains(&name.as_str()) && !name.starts_with("bin::")
    });
    found
}

/// `a::{b, c::{d as e}}` as `a::b` and `a::c::d`.
fn flatten(tree: &str) -> Vec<String> {
    let Some((prefix, rest)) = tree.split_once('{') else {
        let path = tree.split(" as ").next().unwrap().trim();
        return Vec::from_iter((!path.is_empty()).then(|| path.to_owned()));
    };
    let mut depth = 0;
    let items = rest.trim_end().strip_suffix('}').unwrap().split(|it| {
        depth += i32::from(it == '{') - i32::from(it == '}');
        it == ',' && depth == 0
    });
    let paths = items
        .flat_map(flatten)
        .map(|item| format!("{}{item}", prefix.trim()));
    paths
        .map(|path| path.trim_end_matches("::self").to_owned())
        .collect()
}

/// The paths that `pattern` finds in a module, from the crate's root.
fn paths_in(module: &str, code: &str, pattern: &Regex) -> Vec<String> {
    let absolute = |path: String| {
        let mut parts = Vec::from_iter(module.split("::"));
        for part in path.split("::") {
            match part {
                "crate" => parts.clear(),
                "super" => drop(parts.pop()),
                "self" => {}
                _ => parts.push(part),
            }
        }
        parts.join("::")
    };
    let trees = pattern
        .captures_iter(code)
        .filter_map(|it| it.get(1).or(it.get(2)));
    trees
        .flat_map(|tree| flatten(tree.as_str()))
        .map(absolute)
        .collect()
}

/// The modules that each one uses. An item that is re-exported counts for the module that defines it.
fn imports() -> BTreeMap<String, BTreeSet<String>> {
    let modules = modules();
    let uses = Regex::new(
        r"(?m)^\s*use ([^;]+);|^pub(?:\(\w+\))? use [^;]+;|\b((?:crate|super)(?:::\w+)+)",
    )
    .unwrap();
    let exports = Regex::new(r"(?m)^(?:pub(?:\(\w+\))? )?use ([^;]+);").unwrap();
    let exported = BTreeMap::from_iter(
        modules
            .iter()
            .map(|(name, code)| (name, paths_in(name, code, &exports))),
    );
    let home = |mut path: String| loop {
        let mut module = path.as_str();
        while !modules.contains_key(module) {
            module = module.rsplit_once("::")?.0;
        }
        let item = path[module.len()..]
            .split("::")
            .nth(1)
            .map(|it| format!("::{it}"));
        let is_own = |it: &&String| it.starts_with(&format!("{module}::")) && **it != path;
        let origin = exported[&module.to_owned()]
            .iter()
            .filter(is_own)
            .find(|it| item.as_ref().is_some_and(|item| it.ends_with(item)));
        match origin.filter(|it| it.matches("::").count() > module.matches("::").count() + 1) {
            Some(origin) => path = origin.clone(),
            None => return Some(module.to_owned()),
        }
    };
    let used = |(name, code): (&String, &String)| {
        let homes = paths_in(name, code, &uses).into_iter().filter_map(home);
        (name.clone(), homes.filter(|it| it != name).collect())
    };
    modules.iter().map(used).collect()
}

/// The imports that lead upwards among the parts of `parent`.
fn upward_imports(parent: &str, order: &str) -> Vec<String> {
    let rank = |module: &str| {
        let part = module.strip_prefix(parent)?.split("::").next()?;
        let rank = order.split_whitespace().position(|it| it == part);
        Some(rank.unwrap_or_else(|| panic!("give {parent}{part} a layer")))
    };
    let mut upward = Vec::new();
    for (user, used) in imports() {
        let is_above = |it: &&String| {
            rank(it)
                .zip(rank(&user))
                .is_some_and(|(used, user)| used < user)
        };
        upward.extend(
            used.iter()
                .filter(is_above)
                .map(|used| format!("{user} uses {used}")),
        );
    }
    upward
}

#[test]
fn a_module_uses_only_those_below_it() {
    assert_eq!(upward_imports("", MODULES), [""; 0]);
    assert_eq!(upward_imports("preview::", PARTS_OF_PREVIEW), [""; 0]);
}

#[test]
fn files_do_not_import_each_other_in_a_ring() {
    let mut imports = imports();
    imports.retain(|name, _| WITHOUT_CYCLES.contains(&name.split("::").next().unwrap()));
    // Whatever uses nothing that is left, or is used by nothing, is in no ring.
    loop {
        let known = imports.clone();
        let is_used = |name: &String| known.values().any(|used| used.contains(name));
        imports
            .values_mut()
            .for_each(|used| used.retain(|it| known.contains_key(it)));
        imports.retain(|name, used| !used.is_empty() && is_used(name));
        if imports == known {
            break;
        }
    }
    assert!(imports.is_empty(), "{imports:#?}");
}

#[test]
fn the_pure_modules_touch_no_process_socket_or_file() {
    let pure = MODULES.split_whitespace().skip_while(|it| *it != "reach");
    let pure = Vec::from_iter(pure.chain(["preview::select", "preview::graph"]));
    let outside =
        Regex::new(r"std::(fs|process|env)\b|Tcp|crate::(process|git|cluster|fetch|cache)\b")
            .unwrap();
    let is_pure = |name: &String| {
        pure.iter()
            .any(|it| format!("{name}::").starts_with(&format!("{it}::")))
    };
    let mut modules = modules();
    modules.retain(|name, code| is_pure(name) && outside.is_match(code));
    assert_eq!(Vec::from_iter(modules.keys()), [""; 0]);
}
