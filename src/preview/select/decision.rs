//! From what is known of an app to what is done with it.

use super::files;
use crate::render;

/// What is wanted of the selected apps.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Goal {
    /// Only which they are.
    Select,
    /// The target side's manifests.
    Target,
    Compare,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Reason {
    /// Each file names the next, and the last one changed.
    Files(Vec<String>),
    /// A changed file that counts only because the app may read any.
    AnyFile(String),
    Other(String),
}

pub struct Facts<'a> {
    pub goal: Goal,
    /// The filters let the app into the report.
    pub is_wanted: bool,
    /// The changed files among its inputs.
    pub files: &'a [render::Reason],
    /// What else can make its sides differ: an edit to its spec, another tool.
    pub edits: Vec<Reason>,
    /// Why it is to be shown even if nothing reaches it.
    pub request: Option<Reason>,
    /// What may reach it, though only a render can tell.
    pub suspicions: Vec<Reason>,
    /// It needs a program that may not run.
    pub needs_plugin: bool,
    /// It has files that were not looked through, and a remote base in them can lead back here.
    pub reads_elsewhere: bool,
    /// The cluster's list cannot be trusted to hold its children as git defines them.
    pub has_unlisted_children: bool,
    /// Asked only when it matters, since the answer takes reading files.
    pub may_be_parent: &'a dyn Fn() -> bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Skip,
    /// Nothing known reaches it, and its plugin may not run to tell more.
    Blocked,
    /// Render it once, only to learn of its children.
    DiscoverChildren,
    /// The sides cannot differ, or nothing depends on how they do.
    RenderTarget,
    RenderBoth,
    /// Render both sides, and select it for its suspicions if they turn out true.
    Probe,
}

#[derive(Debug, PartialEq)]
pub struct Decision {
    pub action: Action,
    /// Why the app is selected; empty if it is not.
    pub reasons: Vec<Reason>,
}

pub fn decide(facts: &Facts<'_>) -> Decision {
    let files = facts
        .files
        .iter()
        .filter(|file| !facts.needs_plugin || is_plugin_input(file));
    let mut reasons = Vec::from_iter(files.map(Reason::of_file));
    for edit in &facts.edits {
        if reasons
            .iter()
            .all(|known| known.summary() != edit.summary())
        {
            reasons.push(edit.clone());
        }
    }
    let is_reached = !reasons.is_empty();
    if !is_reached {
        reasons.extend(facts.request.clone());
    }
    Decision {
        action: action(facts, is_reached, !reasons.is_empty()),
        reasons,
    }
}

/// A plugin that cannot run would fail on every change if it were taken to read everything.
fn is_plugin_input(file: &render::Reason) -> bool {
    !file.assumed && !matches!(&file.chain[..], [unnamed] if files::is_ancillary(unnamed))
}

fn action(facts: &Facts<'_>, is_reached: bool, is_selected: bool) -> Action {
    let is_reported = is_selected && facts.is_wanted && facts.goal != Goal::Select;
    let is_suspect = !facts.suspicions.is_empty();
    let may_lead_back =
        is_reported && (is_suspect || (facts.reads_elsewhere && !facts.needs_plugin));
    if is_reached || may_lead_back {
        return match (is_reported, facts.goal) {
            (true, Goal::Compare) => Action::RenderBoth,
            _ if (facts.may_be_parent)() => Action::RenderBoth,
            (true, _) => Action::RenderTarget,
            (false, _) => Action::Skip,
        };
    }
    if is_reported {
        Action::RenderTarget
    } else if is_suspect && !is_selected {
        Action::Probe
    } else if (is_selected || facts.has_unlisted_children) && (facts.may_be_parent)() {
        Action::DiscoverChildren
    } else if facts.needs_plugin {
        Action::Blocked
    } else {
        Action::Skip
    }
}

impl Reason {
    pub fn file(path: &str) -> Self {
        Self::Files(vec![path.to_owned()])
    }

    pub fn other(words: impl Into<String>) -> Self {
        Self::Other(words.into())
    }

    fn of_file(reason: &render::Reason) -> Self {
        match &reason.chain[..] {
            [path] if reason.assumed => Self::AnyFile(path.clone()),
            chain => Self::Files(chain.to_vec()),
        }
    }

    /// The files that lead to it, or else its words alone.
    pub fn chain(&self) -> &[String] {
        match self {
            Self::Files(chain) => chain,
            Self::AnyFile(text) | Self::Other(text) => std::slice::from_ref(text),
        }
    }

    /// The changed file, or else the words.
    pub fn summary(&self) -> &str {
        self.chain().last().map_or("", String::as_str)
    }
}
