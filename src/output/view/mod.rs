//! The report as people read it: dangers first, each distinct change once, noise folded and
//! counted. Its text is not escaped yet.

mod alerts;
mod apps;
mod embedded;
mod entry;
mod grouping;
mod groups;
mod item;
mod lines;
mod naming;
mod section;
mod sign;
mod spelling;
mod upgrades;
mod verdict;
mod words;

pub use alerts::{Failure, Notice};
pub use apps::{App, tree};
pub use entry::Entry;
pub use grouping::Block;
pub use lines::{Line, LineKind};
pub use section::Section;
pub use sign::{Detail, Sign};
pub use upgrades::Upgrade;
pub use verdict::{Tone, Verdict};

use super::Options;
use crate::report::{AppStatus, Mode, Origin, Report, ResourceDiff, Revision, Severity};
use crate::wording::{count, list};
use item::Itemizer;
use verdict::Folded;

/// How many names a list in passing gives before it counts the rest.
const BRIEF_LIST: usize = 3;
/// The same for a list that is the only place to name its items.
const LONG_LIST: usize = 12;
const SCREENFUL: usize = 60;
const COMMIT_DIGITS: usize = 7;

pub struct View<'a> {
    pub report: &'a Report,
    pub apps: Vec<App<'a>>,
    pub failures: Vec<Failure<'a>>,
    pub notices: Vec<Notice>,
    /// The tables that have rows, by title.
    pub upgrades: Vec<(&'static str, Vec<Upgrade>)>,
    pub sections: Vec<Section<'a>>,
    pub verdict: Verdict,
    options: &'a Options,
}

impl<'a> View<'a> {
    pub fn new(report: &'a Report, options: &'a Options, detail: Detail) -> Self {
        let apps = tree(report);
        let (mut sections, mut folded) = (Vec::new(), Folded::default());
        if detail != Detail::Omitted {
            let blocks = blocks(&apps, options, detail, &mut folded);
            sections = section::sections(blocks, &apps, limit(options, BRIEF_LIST));
        }
        let mut notices = alerts::notices(&apps, !options.show_hidden);
        if !options.show_hidden {
            folded.findings = alerts::fold_repetitive(&mut notices);
        }
        let mut upgrades = vec![
            ("Images", upgrades::images(&apps)),
            ("Version labels", upgrades::version_labels(&apps)),
        ];
        upgrades.retain(|(_, rows)| !rows.is_empty());
        Self {
            report,
            failures: alerts::failures(&apps),
            notices,
            upgrades,
            sections,
            verdict: Verdict::new(report, folded),
            apps,
            options,
        }
    }

    /// What is compared with what.
    pub fn sides(&self) -> String {
        let (base, target) = (revision(&self.report.base), revision(&self.report.target));
        match self.report.mode {
            Mode::Git => format!("{base} → {target}"),
            Mode::Live => format!("live state → {target}, based on {base}"),
            Mode::Drift => format!("live state → {base}"),
            Mode::Against => format!("{base} → {target}"),
            Mode::ServerSide => {
                format!("live state → {target} by server-side dry run, based on {base}")
            }
        }
    }

    /// Whether the changes take more than about a screen.
    pub fn is_long(&self) -> bool {
        let blocks = self.sections.iter().flat_map(|section| &section.blocks);
        let entries = blocks.flat_map(|block| &block.entries);
        let height = |entry: &Entry| {
            if entry.folded {
                1
            } else {
                entry.lines.len() + 1
            }
        };
        entries.map(height).sum::<usize>() > SCREENFUL
    }

    pub fn is_live(&self) -> bool {
        self.report.mode.is_live()
    }

    /// Against live state every difference says where it comes from.
    pub fn origin(&self, origin: Origin) -> Option<&'static str> {
        self.is_live().then_some(origin.as_str())
    }

    /// The origin of an added or removed resource. A modified one leaves that to its fields.
    pub fn block_origin(&self, block: &Block) -> Option<&'static str> {
        self.origin(block.heading.origin)
            .filter(|_| block.heading.sign != Sign::Modified)
    }

    pub fn entry_origin(&self, entry: &Entry) -> Option<&'static str> {
        self.origin(entry.origin).filter(|_| !entry.path.is_empty())
    }

    pub fn block_names(&self, block: &Block) -> String {
        let most = if block.entries.is_empty() {
            BRIEF_LIST
        } else {
            LONG_LIST
        };
        list(&block.names, limit(self.options, most))
    }

    /// Every one of the apps, unless they are simply all that changed.
    pub fn app_names(&self, apps: &[usize]) -> String {
        let are_all_changed = apps.len() == self.report.summary.applications.changed
            && apps.iter().all(|index| self.apps[*index].is_changed());
        if are_all_changed && apps.len() > limit(self.options, BRIEF_LIST) {
            return format!("all {}", count(apps.len(), "changed app"));
        }
        list(&self.labels(apps), usize::MAX)
    }

    /// A few apps by name, and more by number.
    pub fn app_names_in_brief(&self, apps: &[usize]) -> String {
        if apps.len() > limit(self.options, BRIEF_LIST) {
            return count(apps.len(), "app");
        }
        list(&self.labels(apps), usize::MAX)
    }

    /// What a notice is about. A danger names all that it concerns.
    pub fn subject(&self, notice: &Notice) -> String {
        let (resources, apps) = match notice.severity {
            Severity::Info => (
                list(&notice.resources, limit(self.options, BRIEF_LIST)),
                self.app_names_in_brief(&notice.apps),
            ),
            _ => (
                list(&notice.resources, usize::MAX),
                self.app_names(&notice.apps),
            ),
        };
        if resources.is_empty() {
            apps
        } else {
            format!("{resources} in {apps}")
        }
    }

    /// The apps that were selected and turned out the same.
    pub fn unchanged(&self) -> Option<String> {
        let unchanged = self
            .apps
            .iter()
            .filter(|app| app.report.status == AppStatus::Unchanged);
        let labels: Vec<&str> = unchanged.map(|app| app.label.as_str()).collect();
        (!labels.is_empty()).then(|| list(&labels, limit(self.options, LONG_LIST)))
    }

    /// The whole manifest's diff, for a format that has room for it beside the fields.
    pub fn in_context(&self, resource: &ResourceDiff) -> Vec<Line> {
        let mut lines = item::hunks(resource, self.options.context_lines);
        words::mark(&mut lines);
        lines
    }

    fn labels(&self, apps: &[usize]) -> Vec<&str> {
        apps.iter()
            .map(|index| self.apps[*index].label.as_str())
            .collect()
    }
}

fn blocks<'a>(
    apps: &[App<'a>],
    options: &Options,
    detail: Detail,
    folded: &mut Folded,
) -> Vec<Block<'a>> {
    let mut itemizer = Itemizer {
        options,
        detail,
        folded,
        made: Default::default(),
    };
    let mut items = Vec::new();
    for (index, app) in apps.iter().enumerate() {
        if !app.report.spec_changes.is_empty() && !section::parent_shows_spec(app, apps) {
            items.push(itemizer.spec(index, app.report));
        }
        items.extend(
            app.report
                .resources
                .iter()
                .map(|resource| itemizer.resource(index, resource)),
        );
    }
    let mut blocks = if options.show_hidden {
        grouping::separate(items)
    } else {
        grouping::group(&items, apps)
    };
    let shortens = !options.show_hidden && detail == Detail::Fields;
    for entry in blocks
        .iter_mut()
        .flat_map(|block| &mut block.entries)
        .filter(|entry| !entry.folded)
    {
        words::mark(&mut entry.lines);
        for line in &mut entry.lines {
            folded.long_lines += usize::from(shortens && words::shorten(line));
        }
    }
    blocks
}

fn limit(options: &Options, usual: usize) -> usize {
    if options.show_hidden {
        usize::MAX
    } else {
        usual
    }
}

fn revision(revision: &Revision) -> String {
    let short = |commit: &String| String::from_iter(commit.chars().take(COMMIT_DIGITS));
    match revision.commit.as_ref().map(short) {
        Some(commit) if revision.reference.starts_with(&commit) => commit,
        Some(commit) => format!("{} ({commit})", revision.reference),
        None => revision.reference.clone(),
    }
}
