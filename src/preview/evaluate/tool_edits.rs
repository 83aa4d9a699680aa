//! The edits to Argo CD's settings and version that change how an app is rendered.

use std::collections::BTreeSet;

use super::platform::Platforms;
use crate::argocd::bundled::Bundled;
use crate::preview::select::Reason;
use crate::render::{Rendered, ToolKind, ToolUse};
use crate::report::{Finding, FindingCode, Hides, Warning, WarningCode};
use crate::side::Pair;

/// How far the edits reach one app.
#[derive(Default)]
pub struct Reach {
    pub edits: Vec<Reason>,
    /// What only a render can confirm.
    pub suspicions: Vec<Reason>,
}

/// A tool that the two versions of Argo CD bundle in different releases.
struct Upgrade<'a> {
    tool: &'static str,
    argocd: &'a str,
    releases: Pair<semver::Version>,
}

pub fn reach(platforms: &Platforms, uses: &ToolUse) -> Reach {
    let mut reach = Reach::default();
    let mut add = |tool: &str, is_certain: bool, reason: String| {
        if is_certain && uses.known.contains(tool) {
            reach.edits.push(Reason::Other(reason));
        } else if uses.may_include(tool) {
            reach.suspicions.push(Reason::Other(reason));
        }
    };
    for upgrade in upgrades(platforms) {
        add(upgrade.tool, true, upgrade.to_string());
    }
    let Pair { base, target } = Pair::from_fn(|side| &platforms.sides[side].settings);
    let keys = BTreeSet::from_iter(base.config.keys().chain(target.config.keys()));
    for key in keys {
        if base.config.get(key) == target.config.get(key) {
            continue;
        }
        let reason = format!("{key} in argocd-cm");
        match Vec::from_iter(key.splitn(3, '.'))[..] {
            ["kustomize", "buildOptions" | "enable"] => add("kustomize", true, reason),
            ["kustomize", _, version] if uses.is_open || uses.versions.contains(version) => {
                add("kustomize", uses.versions.contains(version), reason);
            }
            ["helm", "enable"] => add("helm", true, reason),
            ["helm", "valuesFileSchemes"] => add("helm", false, reason),
            ["jsonnet", "enable"] => add("directory", false, reason),
            _ => {}
        }
    }
    // Only some releases read the build options of each version.
    if base.version != target.version && !uses.versions.is_empty() {
        add("kustomize", false, "the upgrade of Argo CD".to_owned());
    }
    reach
}

/// Says where an upgrade of Argo CD may be behind a difference, or may hide one.
pub fn remarks(
    platforms: &Platforms,
    renders: Pair<&Rendered>,
    has_fixed_helm: bool,
) -> (Vec<Finding>, Vec<Warning>) {
    let (mut findings, mut gaps) = (Vec::new(), Vec::new());
    for upgrade in upgrades(platforms) {
        let tool = upgrade.tool;
        if !renders.iter().any(|it| it.tools.contains(tool)) {
            continue;
        }
        let is_fixed = has_fixed_helm && tool == ToolKind::Helm.name();
        if is_fixed || renders.iter().any(|it| it.unbundled_tools.contains(tool)) {
            let message = format!(
                "{upgrade}, and the sides were not rendered with those two, so what that changes is not shown"
            );
            let hint = match is_fixed {
                true => "leave out --helm-version".to_owned(),
                false => format!("install them, and name them with --{tool} and --target-{tool}"),
            };
            let gap = Warning::new(WarningCode::ToolVersion, message).with_hint(hint);
            gaps.push(gap.hiding(Hides::Differences));
        } else if renders.base.resources().ok() != renders.target.resources().ok() {
            let message = format!("{upgrade}, and each side was rendered with its own");
            findings.push(Finding::new(FindingCode::ToolVersion, message));
        }
    }
    (findings, gaps)
}

fn upgrades(platforms: &Platforms) -> Vec<Upgrade<'_>> {
    let bundled = |side| {
        let version = platforms.sides[side].settings.version.as_deref()?;
        Some((version, Bundled::by(version)?))
    };
    let Pair {
        base: Some((_, old)),
        target: Some((argocd, new)),
    } = Pair::from_fn(bundled)
    else {
        return Vec::new();
    };
    let tools = [
        (ToolKind::Helm, old.helm, new.helm),
        (ToolKind::Kustomize, old.kustomize, new.kustomize),
    ];
    let changed = tools.into_iter().filter(|(_, base, target)| base != target);
    Vec::from_iter(changed.map(|(tool, base, target)| Upgrade {
        tool: tool.name(),
        argocd,
        releases: Pair { base, target },
    }))
}

impl std::fmt::Display for Upgrade<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (argocd, tool, Pair { base, target }) = (self.argocd, self.tool, &self.releases);
        write!(
            f,
            "Argo CD {argocd} brings {tool} {target} in place of {base}"
        )
    }
}
