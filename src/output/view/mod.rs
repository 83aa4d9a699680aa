//! The report as people read it: dangers first, each distinct change once, noise folded and
//! counted. Its text is not escaped yet.

mod alerts;
mod apps;
mod audit;
mod causes;
mod digest;
mod embedded;
mod entry;
mod failures;
mod grid;
mod grouping;
mod groups;
mod ids;
mod item;
mod lines;
mod naming;
mod reading;
mod section;
mod sign;
mod spelling;
mod table;
mod tone;
mod upgrades;
mod verdict;
mod words;

pub use alerts::Notice;
pub use apps::{App, tree};
pub use causes::{Edit, Effect};
pub use entry::Entry;
pub use failures::Failure;
pub use grouping::Block;
pub use ids::qualified;
pub use lines::{Line, LineKind};
pub use reading::{as_read, former_id};
pub use section::Section;
pub use sign::{Detail, Sign, Tally};
pub use table::{Cell, Table};
pub use tone::Tone;
pub use upgrades::Upgrade;
pub use verdict::Verdict;
pub use words::shorten;

use super::Options;
use crate::report::{AppStatus, Mode, Origin, Report, ResourceDiff, Revision, Severity};
use crate::wording::{count, list};
use item::Itemizer;
use verdict::Folded;

/// How many names a list in passing gives before it counts the rest.
const BRIEF_LIST: usize = 3;
/// The same for a list that is the only place to name its items.
const LONG_LIST: usize = 12;
const MOST_EFFECTS: usize = 8;
const SCREENFUL: usize = 60;
const COMMIT_DIGITS: usize = 7;

pub struct View<'a> {
    pub report: &'a Report,
    pub apps: Vec<App<'a>>,
    /// The grid of environments, and an audit's apps.
    pub tables: Vec<Table>,
    /// The findings that come before the failures.
    pub dangers: Vec<Notice<'a>>,
    pub failures: Vec<Failure<'a>>,
    pub notices: Vec<Notice<'a>>,
    /// The tables that have rows, by title.
    pub upgrades: Vec<(&'static str, Vec<Upgrade>)>,
    pub sections: Vec<Section<'a>>,
    pub edits: Vec<Edit<'a>>,
    pub verdict: Verdict,
    options: &'a Options,
}

impl<'a> View<'a> {
    /// The report is one that has been through [`as_read`].
    pub fn new(report: &'a Report, options: &'a Options, detail: Detail) -> Self {
        let apps = tree(report);
        let brief = limit(options, BRIEF_LIST);
        let (mut sections, mut folded) = (Vec::new(), Folded::default());
        if detail != Detail::Omitted {
            let blocks = blocks(&apps, options, report.mode, detail, &mut folded);
            sections = section::sections(blocks, &apps, report.mode, brief);
        }
        let mut notices = alerts::notices(&apps, !options.show_hidden);
        if !options.show_hidden {
            folded.findings = alerts::fold_repetitive(&mut notices);
        }
        let (dangers, notices) = notices.into_iter().partition(Notice::is_danger);
        let failures = failures::failures(&apps, options);
        match detail {
            Detail::Page => folded = Folded::default(),
            Detail::Comment => {}
            _ => folded.errors = failures.iter().filter(|failure| failure.folded).count(),
        }
        let tables = [
            grid::grid(report, &apps, brief),
            audit::table(report, &apps, brief),
        ];
        let mut upgrades = vec![
            ("Images", upgrades::images(&apps)),
            ("Version labels", upgrades::version_labels(&apps)),
        ];
        upgrades.retain(|(_, rows)| !rows.is_empty());
        Self {
            report,
            tables: tables.into_iter().flatten().collect(),
            dangers,
            failures,
            notices,
            upgrades,
            sections,
            edits: causes::edits(&apps, brief),
            verdict: Verdict::new(report, &apps, folded),
            apps,
            options,
        }
    }

    /// What is compared with what.
    pub fn sides(&self) -> String {
        let (base, target) = (revision(&self.report.base), revision(&self.report.target));
        match self.report.mode {
            Mode::Git | Mode::Against => format!("{base} → {target}"),
            Mode::Live => format!("live state → {target}, based on {base}"),
            Mode::Drift => format!("{base} → live state"),
            Mode::ServerSide => {
                format!("live state → {target} by server-side dry run, based on {base}")
            }
        }
    }

    /// What follows the verdict. Unlike that, it can hold text from the branch.
    pub fn remarks(&self) -> Vec<String> {
        let is_found = |name: &String| {
            let names = std::slice::from_ref(name);
            self.apps.iter().any(|app| {
                (app.is_named_in(names) && !app.report.errors.is_empty())
                    || app.resources().any(|it| ids::is_named_in(it, names))
            })
        };
        let unknown = self.options.unfold.iter().filter(|name| !is_found(name));
        let unknown = unknown
            .map(|name| format!("--unfold {name} names no changed resource and no failed app."));
        self.report
            .no_effect
            .iter()
            .map(|why| format!("Why: {why}"))
            .chain(unknown)
            .collect()
    }

    /// Whether the changes take more than about a screen.
    pub fn is_long(&self) -> bool {
        let blocks = self.sections.iter().flat_map(|section| &section.blocks);
        let entries = blocks.flat_map(|block| &block.entries);
        let height = |entry: &Entry| {
            if entry.folded {
                1 + entry.digest.len()
            } else {
                entry.lines.len() + 1
            }
        };
        entries.map(height).sum::<usize>() > SCREENFUL
    }

    pub fn has_origins(&self) -> bool {
        verdict::has_origins(self.report)
    }

    /// Against live state every difference says where it comes from.
    pub fn origin(&self, origin: Origin) -> Option<&'static str> {
        self.has_origins().then_some(origin.as_str())
    }

    /// The origin of an added or removed resource. A modified one leaves that to its fields.
    pub fn block_origin(&self, block: &Block) -> Option<&'static str> {
        self.origin(block.heading.origin)
            .filter(|_| matches!(block.heading.sign, Sign::Added | Sign::Removed))
    }

    pub fn entry_origin(&self, entry: &Entry) -> Option<&'static str> {
        self.origin(entry.origin).filter(|_| !entry.path.is_empty())
    }

    /// Who or what is behind an entry, with `--drift` or `--explain`.
    pub fn provenance(&self, entry: &Entry) -> Option<String> {
        let causes = entry.causes.phrase(limit(self.options, BRIEF_LIST));
        let phrases = Vec::from_iter(entry.drift.iter().cloned().chain(causes));
        (!phrases.is_empty()).then(|| phrases.join("; "))
    }

    /// What the mode calls a resource with this sign.
    pub fn status(&self, sign: Sign) -> &'static str {
        match (self.report.mode, sign) {
            (Mode::Drift, Sign::Added) => "extra",
            (Mode::Drift, Sign::Removed) => "missing",
            (Mode::Drift, Sign::Modified) => "drifted",
            (Mode::Against, Sign::Added) => "only in this app",
            (Mode::Against, Sign::Removed) => "only in the other",
            (Mode::Against, Sign::Modified) => "different",
            _ => sign.word(),
        }
    }

    /// The first of an edit's effects, and how many more there are.
    pub fn effects<'e>(&self, edit: &'e Edit<'a>) -> (&'e [Effect<'a>], usize) {
        match edit
            .effects
            .len()
            .saturating_sub(limit(self.options, MOST_EFFECTS))
        {
            0 | 1 => (&edit.effects, 0),
            rest => (&edit.effects[..MOST_EFFECTS], rest),
        }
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
            let noun = if self.report.mode == Mode::Drift {
                "drifted app"
            } else {
                "changed app"
            };
            return format!("all {}", count(apps.len(), noun));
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

    /// The apps that were selected and turned out the same, after what to call them.
    pub fn unchanged(&self) -> Option<(&'static str, String)> {
        let lead = match self.report.mode {
            Mode::Against => return None,
            Mode::Drift => "As in git: ",
            _ => "Unchanged: ",
        };
        let unchanged = self
            .apps
            .iter()
            .filter(|app| app.report.status == AppStatus::Unchanged);
        let labels: Vec<&str> = unchanged.map(|app| app.label.as_str()).collect();
        (!labels.is_empty()).then(|| (lead, list(&labels, limit(self.options, LONG_LIST))))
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
    mode: Mode,
    detail: Detail,
    folded: &mut Folded,
) -> Vec<Block<'a>> {
    let mut itemizer = Itemizer {
        options,
        mode,
        detail,
        folded,
        made: Default::default(),
    };
    let mut items = Vec::new();
    for (index, app) in apps.iter().enumerate() {
        if !app.report.spec_changes.is_empty() && !app.parent_shows_spec(apps) {
            items.push(itemizer.spec(index, app.report));
        }
        items.extend(app.resources().map(|it| itemizer.resource(index, it)));
    }
    let mut blocks = if options.show_hidden {
        grouping::separate(items)
    } else {
        grouping::group(&items, apps)
    };
    for block in &mut blocks {
        let shortens = !options.show_hidden
            && !block.heading.unfolded
            && matches!(detail, Detail::Fields | Detail::Comment);
        for entry in block.entries.iter_mut().filter(|entry| !entry.folded) {
            words::mark(&mut entry.lines);
            for line in &mut entry.lines {
                folded.long_lines += usize::from(shortens && words::shorten(line));
            }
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
