use super::files::{could_be_input, could_be_manifest};
use super::{Action, Decision, Facts, Goal, Reason, decide};
use crate::render;

fn read(chain: &[&str], assumed: bool) -> render::Reason {
    let chain = chain.iter().map(ToString::to_string).collect();
    render::Reason {
        chain,
        undeclared: false,
        assumed,
    }
}

fn untouched<'a>() -> Facts<'a> {
    Facts {
        goal: Goal::Compare,
        is_wanted: true,
        files: &[],
        edits: Vec::new(),
        request: None,
        suspicions: Vec::new(),
        needs_plugin: false,
        reads_elsewhere: false,
        has_unlisted_children: false,
        may_be_parent: &|| false,
    }
}

#[test]
fn an_app_that_nothing_reaches_costs_no_look_at_its_files() {
    let facts = Facts {
        may_be_parent: &|| panic!("it was asked"),
        ..untouched()
    };
    assert_eq!(
        decide(&facts),
        Decision {
            action: Action::Skip,
            reasons: Vec::new()
        }
    );
}

#[test]
fn each_goal_renders_no_more_than_it_needs() {
    let files = [read(&["web/cm.yaml"], false)];
    let action = |goal, is_parent: bool| {
        decide(&Facts {
            goal,
            files: &files,
            may_be_parent: &|| is_parent,
            ..untouched()
        })
        .action
    };
    let goals = [Goal::Select, Goal::Target, Goal::Compare];
    assert_eq!(
        goals.map(|goal| action(goal, false)),
        [Action::Skip, Action::RenderTarget, Action::RenderBoth]
    );
    assert_eq!(
        goals.map(|goal| action(goal, true)),
        [Action::RenderBoth; 3]
    );
}

#[test]
fn a_plugin_that_cannot_run_is_selected_only_by_what_it_is_known_to_read() {
    let action = |file| {
        decide(&Facts {
            needs_plugin: true,
            files: &[file],
            ..untouched()
        })
        .action
    };
    assert_eq!(action(read(&["other/cm.yaml"], true)), Action::Blocked);
    assert_eq!(action(read(&["web/README.md"], false)), Action::Blocked);
    assert_eq!(action(read(&["web/main.cue"], false)), Action::RenderBoth);
    assert_eq!(
        action(read(&["web/kustomization.yaml", "web/page.md"], false)),
        Action::RenderBoth
    );
}

/// There are few enough combinations of facts to try them all.
#[test]
fn no_combination_of_facts_drops_what_may_differ() {
    let files = [read(&["web/cm.yaml"], false)];
    for (bits, goal) in (0..1 << 9)
        .flat_map(|bits| [Goal::Select, Goal::Target, Goal::Compare].map(|goal| (bits, goal)))
    {
        let [
            reads,
            is_edited,
            is_asked_for,
            is_suspect,
            is_wanted,
            needs_plugin,
            reads_elsewhere,
            has_unlisted_children,
            is_parent,
        ] = std::array::from_fn(|bit| bits >> bit & 1 == 1);
        let reason = |holds: bool| holds.then(|| Reason::other("why"));
        let Decision { action, reasons } = decide(&Facts {
            goal,
            is_wanted,
            files: &files[..usize::from(reads)],
            edits: Vec::from_iter(reason(is_edited)),
            request: reason(is_asked_for),
            suspicions: Vec::from_iter(reason(is_suspect)),
            needs_plugin,
            reads_elsewhere,
            has_unlisted_children,
            may_be_parent: &|| is_parent,
        });
        let case = format!("{bits:09b} {goal:?}: {action:?}");
        let (is_reached, is_compared) = (reads || is_edited, is_wanted && goal == Goal::Compare);
        let renders_both = matches!(action, Action::RenderBoth | Action::Probe);
        let renders = !matches!(action, Action::Skip | Action::Blocked);
        assert_eq!(!reasons.is_empty(), is_reached || is_asked_for, "{case}");
        assert!(renders_both || !(is_reached && is_parent), "{case}");
        assert!(
            renders_both || !((is_reached || is_suspect) && is_compared),
            "{case}"
        );
        assert!(renders || !(is_parent && has_unlisted_children), "{case}");
        assert!(
            renders || reasons.is_empty() || !is_wanted || goal == Goal::Select,
            "{case}"
        );
        assert!(
            !renders || !reasons.is_empty() || is_suspect || has_unlisted_children,
            "{case}"
        );
    }
}

#[test]
fn docs_licences_and_tool_settings_are_no_inputs() {
    for path in [
        "README.md",
        "apps/web/README",
        "LICENSE",
        "LICENSE-MIT.txt",
        "docs/example.yaml",
        ".github/workflows/ci.yaml",
        ".gitlab-ci.yml",
        ".vscode/settings.json",
        "renovate.json5",
        "Jenkinsfile",
    ] {
        assert!(!could_be_input(path), "{path}");
    }
    for path in [
        "apps/docs/cm.yaml",
        "license-server/values.yaml",
        "web/license.yaml",
        ".helm/values.yaml",
        ".cilium/a.yaml",
    ] {
        assert!(could_be_manifest(path), "{path}");
    }
    assert!(could_be_input("web/nginx.conf") && !could_be_manifest("web/nginx.conf"));
}
