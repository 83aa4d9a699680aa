//! One self-contained page. The templates escape all text, and the page's content security
//! policy lets no script run but ours and nothing load at all.

use std::collections::BTreeSet;

use askama::Template;
use base64::Engine;
use sha2::{Digest, Sha256};

use super::view::{App, Block, Detail, Line, LineKind, Sign, Tone, View};
use super::{Options, sanitize};
use crate::error::{Context, Result};
use crate::report::Report;

const STYLE: &str = include_str!("report.css");
const SCRIPT: &str = include_str!("report.js");

/// A page with more resources than this opens with them collapsed.
const MOST_EXPANDED: usize = 200;

pub fn page(report: &Report, options: &Options) -> Result<String> {
    let view = View::new(report, options, Detail::Fields);
    let blocks = || view.sections.iter().flat_map(|section| &section.blocks);
    let page = Page {
        view: &view,
        kinds: blocks().flat_map(|block| &block.kinds).collect(),
        expanded: blocks().count() <= MOST_EXPANDED,
        script_hash: base64::engine::general_purpose::STANDARD.encode(Sha256::digest(SCRIPT)),
    };
    let html = page.render().context("cannot write the report as HTML")?;
    Ok(format!("{}\n", sanitize(&html)))
}

#[derive(Template)]
#[template(path = "report.html", whitespace = "minimize")]
struct Page<'a> {
    view: &'a View<'a>,
    kinds: BTreeSet<&'a String>,
    expanded: bool,
    script_hash: String,
}

/// A row of the app tree.
struct Branch<'a> {
    label: &'a str,
    depth: usize,
    /// Absent for a parent that the change does not reach.
    app: Option<(usize, &'a App<'a>)>,
}

impl<'a> Page<'a> {
    fn branches(&self) -> Vec<Branch<'a>> {
        let mut branches = Vec::new();
        let mut outside_parent = None;
        for (index, app) in self.view.apps.iter().enumerate() {
            let parent = app.report.parent.as_ref();
            if app.depth == 0 && parent != outside_parent {
                outside_parent = parent;
                branches.extend(parent.map(|parent| Branch {
                    label: &parent.name,
                    depth: 0,
                    app: None,
                }));
            }
            branches.push(Branch {
                label: &app.label,
                depth: app.depth + usize::from(outside_parent.is_some()),
                app: Some((index, app)),
            });
        }
        branches
    }

    fn tone(&self) -> &'static str {
        match self.view.verdict.tone {
            Tone::Clean => "clean",
            Tone::Changed => "changed",
            Tone::Doubtful => "warning",
            Tone::Failed => "error",
        }
    }

    fn origins(&self, block: &Block) -> String {
        let fields = block
            .entries
            .iter()
            .filter_map(|entry| self.view.entry_origin(entry));
        let origins: BTreeSet<&str> = fields.chain(self.view.block_origin(block)).collect();
        Vec::from_iter(origins).join(" ")
    }

    /// The whole manifest's diff, unless the fields already show it or it is folded.
    fn in_context(&self, block: &Block) -> Vec<Line> {
        let has_fields =
            block.heading.sign == Sign::Modified && !block.entries.iter().any(|entry| entry.folded);
        let resource = block.sample.filter(|_| has_fields);
        resource
            .map(|resource| self.view.in_context(resource))
            .unwrap_or_default()
    }
}

/// Lines side by side, or a whole manifest in one column.
#[derive(Template)]
#[template(path = "table.html", whitespace = "suppress")]
struct Table<'a> {
    rows: Vec<Vec<Option<&'a Line>>>,
}

impl askama::filters::HtmlSafe for Table<'_> {}

impl<'a> Table<'a> {
    fn new(lines: &'a [Line]) -> Self {
        let same_run = |a: &Line, b: &Line| a.is_change() && b.is_change();
        let mut rows = Vec::new();
        for run in lines.chunk_by(same_run) {
            let side =
                |other: LineKind| Vec::from_iter(run.iter().filter(|line| line.kind != other));
            let (old, new) = (side(LineKind::Added), side(LineKind::Removed));
            let height = old.len().max(new.len());
            rows.extend((0..height).map(|row| vec![old.get(row).copied(), new.get(row).copied()]));
        }
        Self { rows }
    }

    fn single(lines: &'a [Line]) -> Self {
        Self {
            rows: lines.iter().map(|line| vec![Some(line)]).collect(),
        }
    }

    fn class(&self, line: &Line) -> &'static str {
        match line.kind {
            LineKind::Context => "same",
            LineKind::Added => "new",
            LineKind::Removed => "old",
            LineKind::Gap => "gap",
        }
    }
}
