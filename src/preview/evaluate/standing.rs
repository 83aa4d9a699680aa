//! What selects an app whatever it reads: an edit to its definition, or the user's wish.

use super::engine::Engine;
use super::options::Scope;
use super::outcome::Notes;
use crate::preview::catalog::{Manager, repo_references};
use crate::preview::graph::Plan;
use crate::preview::select::Reason;
use crate::report::{AppKind, Finding, FindingCode};

pub fn edit(plan: &Plan) -> Option<Reason> {
    let definition = &plan.definition;
    let (parent, former) = (
        definition.manager.parent(),
        definition.former_parent.as_ref(),
    );
    if !definition.is_edited() {
        // A set deletes the apps that it gives up, whoever creates them again.
        let set = former.filter(|it| it.kind == AppKind::ApplicationSet && Some(*it) != parent)?;
        return Some(Reason::other(format!(
            "given up by {} {}",
            set.kind, set.name
        )));
    }
    let Some(parent) = parent else {
        return definition.manager.file().map(Reason::file);
    };
    let verb = match (definition.is_added(), definition.is_removed()) {
        (true, _) => "added",
        (false, true) => "removed",
        (false, false) => "spec changed",
    };
    Some(Reason::other(format!(
        "{verb} by {} {}",
        parent.kind, parent.name
    )))
}

/// `--target-kube-version` selects every app.
pub fn upgrade(engine: &Engine) -> Option<Reason> {
    let version = engine.options.capabilities.target_kube_version.as_ref()?;
    Some(Reason::other(format!("Kubernetes {version}")))
}

pub fn request(engine: &Engine, plan: &Plan) -> Option<Reason> {
    let definition = &plan.definition;
    let names_repo = || {
        let mut references = definition.objects().flat_map(repo_references);
        references.any(|(url, _)| engine.change().named_by(url).is_some())
    };
    let words = match engine.options.scope {
        _ if definition.manager == Manager::ClusterAsFallback => None,
        Scope::Reached | Scope::Definitions => None,
        Scope::Named => engine
            .options
            .filter
            .spells_out(&plan.id)
            .then_some("it was named"),
        Scope::ThisRepo => {
            (definition.manager != Manager::Cluster || names_repo()).then_some("this repository")
        }
        Scope::All => Some("--all"),
        Scope::Audit => Some("--drift"),
    };
    words.map(Reason::other)
}

/// What is said of any app that a file defines.
pub fn notes(plan: &Plan) -> Notes {
    let mut notes = Notes::default();
    if let Manager::File(path) = &plan.definition.manager
        && plan.definition.is_edited()
    {
        let message = format!(
            "no app renders {path}, so the edit takes effect only when it is applied by hand"
        );
        notes
            .findings
            .push(Finding::new(FindingCode::Unmanaged, message));
    }
    notes
}
