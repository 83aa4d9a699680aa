//! One self-contained page. The templates escape all text, and the page's content security
//! policy lets no script run but ours and nothing load at all.

mod addresses;
mod cards;
mod findings;
mod lines;
mod tree;

use std::collections::HashMap;

use askama::Template;
use base64::Engine;
use sha2::{Digest, Sha256};

use super::view::{Detail, Effect, Sign, Tone, View, as_read};
use super::{Options, sanitize};
use crate::error::{Context, Result};
use crate::report::{Gap, Report};
use addresses::Addresses;
use cards::Cards;
use findings::{Finding, Findings};
use lines::Lines;
use tree::Branch;

const STYLE: &str = include_str!("report.css");
const SCRIPT: &str = include_str!("report.js");

/// A page with more cards than this opens with them collapsed.
const MOST_EXPANDED: usize = 200;
/// A longer list of links or of an edit's effects opens with a click.
const MOST_LISTED: usize = 6;

pub fn page(report: &Report, options: &Options) -> Result<String> {
    let report = as_read(report);
    let view = View::new(&report, options, Detail::Page);
    let html = (Page::new(&view).render()).context("cannot write the report as HTML")?;
    Ok(format!("{}\n", sanitize(&html)))
}

#[derive(Template)]
#[template(path = "report.html", whitespace = "minimize")]
struct Page<'a> {
    view: &'a View<'a>,
    branches: Vec<Branch<'a>>,
    cards: Cards<'a>,
    findings: Findings<'a>,
    /// The addresses of the view's apps and failures, and of the report's gaps, in their order.
    apps: Vec<String>,
    failures: Vec<String>,
    gaps: Vec<String>,
    /// The address of each edit, by its label.
    edits: HashMap<&'a str, String>,
    expanded: bool,
    script_hash: String,
}

impl<'a> Page<'a> {
    fn new(view: &'a View<'a>) -> Self {
        let mut addresses = Addresses::default();
        let mut take = |what, name| addresses.take(&[what, name]);
        let apps = Vec::from_iter(view.apps.iter().map(|app| take("app", &app.label)));
        let failed = view.failures.iter().map(|it| &view.apps[it.apps[0]].label);
        let failures = Vec::from_iter(failed.map(|app| take("error", app)));
        let gaps = Vec::from_iter(view.report.caveats.gaps.iter().map(|_| take("gap", "")));
        let edits = view
            .edits
            .iter()
            .map(|it| (it.label.as_str(), take("edit", &it.label)));
        let edits = edits.collect();
        let cards = Cards::new(view, &mut addresses);
        Self {
            view,
            branches: tree::branches(view, &apps, &mut addresses),
            findings: Findings::new(view, &cards, &apps, &mut addresses),
            expanded: cards.all().count() <= MOST_EXPANDED,
            cards,
            apps,
            failures,
            gaps,
            edits,
            script_hash: base64::engine::general_purpose::STANDARD.encode(Sha256::digest(SCRIPT)),
        }
    }

    fn class(tone: &Tone) -> &'static str {
        match tone {
            Tone::Clean => "clean",
            Tone::Changed => "changed",
            Tone::Doubtful => "warning",
            Tone::Failed => "error",
        }
    }

    fn status(&self, sign: &Sign) -> &'static str {
        self.view.status(*sign)
    }

    fn app_address(&self, app: &usize) -> &str {
        &self.apps[*app]
    }

    fn app_label(&self, app: &usize) -> &str {
        &self.view.apps[*app].label
    }

    fn signs(&self) -> Vec<Sign> {
        let mut signs = vec![Sign::Added, Sign::Modified, Sign::Removed, Sign::Moved];
        signs.retain(|sign| {
            self.cards
                .all()
                .any(|card| card.block.heading.sign == *sign)
        });
        signs
    }

    fn dangers(&self) -> &[Finding<'a>] {
        &self.findings.all[..self.view.dangers.len()]
    }

    /// The other findings, in runs that are all shown or all in one fold.
    fn notices(&self) -> impl Iterator<Item = &[Finding<'a>]> {
        self.findings.all[self.view.dangers.len()..].chunk_by(Finding::is_beside)
    }

    /// `None` for a gap that is about no app in particular.
    fn apps_with(&self, gap: &Gap) -> Option<Vec<usize>> {
        let has_it = |index: &usize| {
            let name = self.view.apps[*index].report.id.qualified_name();
            gap.applications.contains(&name)
        };
        (!gap.applications.is_empty()).then(|| (0..self.apps.len()).filter(has_it).collect())
    }

    fn edit_address(&self, label: &str) -> &str {
        self.edits.get(label).map_or("", String::as_str)
    }

    fn effect_address(&self, effect: &Effect) -> &str {
        let number = (effect.sample).and_then(|(app, it)| self.cards.number_of(app, &it.id()));
        number.map_or(&self.apps[effect.apps[0]], |it| &self.cards.addresses[it])
    }
}
