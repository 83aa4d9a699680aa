//! What every terminal format prints before and after the changes themselves.

use super::fields::{origin_tag, signed};
use super::palette::{self, FAINT, NOTE, STRONG};
use super::screen::{Screen, Text};
use super::table;
use crate::output::view::{Failure, Notice, Sign, Upgrade, View};
use crate::report::{Gap, Severity};

/// The width of `warning` and a space.
const SEVERITY_COLUMNS: usize = 8;

pub fn opening(screen: &mut Screen, view: &View) {
    screen.paragraph(Text::default(), Text::default().styled(view.sides(), FAINT));
    screen.gap();
    let print_tables = |screen: &mut Screen, leads: bool| {
        let tables = view.tables.iter().filter(|table| table.leads() == leads);
        tables.for_each(|table| table::print(screen, table));
    };
    print_tables(screen, true);
    for notice in &view.dangers {
        print_notice(screen, view, notice);
    }
    for failure in &view.failures {
        if failure.folded {
            print_folded_failure(screen, view, failure);
        } else {
            screen.gap();
            print_failure(screen, view, failure);
            screen.gap();
        }
    }
    for gap in &view.report.caveats.gaps {
        print_gap(screen, gap);
    }
    for warning in view.report.caveats.lesser_warnings() {
        let mut lead = badge(Severity::Warning);
        for line in warning.lines() {
            screen.paragraph(lead, Text::default().plain(line));
            lead = Text::indent(SEVERITY_COLUMNS);
        }
    }
    for notice in &view.notices {
        print_notice(screen, view, notice);
    }
    print_tables(screen, false);
    for (title, rows) in &view.upgrades {
        screen.gap();
        screen.line(Text::default().styled(title, STRONG));
        print_upgrades(screen, view, rows);
    }
    screen.gap();
}

pub fn closing(screen: &mut Screen, view: &View) {
    print_edits(screen, view);
    screen.gap();
    if let Some((lead, unchanged)) = view.unchanged() {
        screen.paragraph(
            Text::default().styled(lead, FAINT),
            Text::default().styled(unchanged, FAINT),
        );
        screen.gap();
    }
    headline(screen, view);
    let remarks = view.remarks();
    for detail in remarks.iter().chain(&view.verdict.details) {
        screen.wrapped(
            Text::default(),
            &Text::indent(2),
            Text::default().plain(detail),
        );
    }
}

fn print_edits(screen: &mut Screen, view: &View) {
    if !view.edits.is_empty() {
        screen.gap();
        screen.line(Text::default().styled("Edits", STRONG));
    }
    for edit in &view.edits {
        let title = Text::default()
            .styled(&edit.label, NOTE)
            .plain(format!(": {} in ", edit.extent))
            .styled(view.app_names_in_brief(&edit.apps), palette::APP);
        screen.paragraph(Text::indent(2), title);
        let (effects, rest) = view.effects(edit);
        for effect in effects {
            let mut text = Text::default().plain(&effect.text);
            if effect.apps != edit.apps {
                text = text.styled(
                    format!("  in {}", view.app_names_in_brief(&effect.apps)),
                    FAINT,
                );
            }
            screen.paragraph(signed(4, effect.sign), text);
        }
        if rest > 0 {
            screen.line(Text::indent(6).styled(format!("and {rest} more"), FAINT));
        }
    }
}

pub fn headline(screen: &mut Screen, view: &View) {
    let mut headline = Text::default();
    for (text, sign) in &view.verdict.headline {
        let style = sign.map_or(palette::tone(view.verdict.tone), |sign| {
            palette::sign(sign).bold()
        });
        headline = headline.styled(text, style);
    }
    screen.paragraph(Text::default(), headline);
}

fn badge(severity: Severity) -> Text {
    Text::default()
        .styled(severity.as_str(), palette::severity(severity))
        .padded(SEVERITY_COLUMNS)
}

fn print_failure(screen: &mut Screen, view: &View, failure: &Failure) {
    let severity = failure.severity;
    let title = Text::default()
        .styled(view.app_names(&failure.apps), palette::APP.bold())
        .plain(" ")
        .plain(failure.outcome());
    screen.paragraph(badge(severity), title);
    for line in failure.message.lines() {
        let bar = Text::indent(SEVERITY_COLUMNS).styled("│ ", palette::severity(severity));
        screen.wrapped(bar.clone(), &bar, Text::default().plain(line));
    }
    print_hint(screen, failure.hint);
}

/// In a pipe the line holds all of the error, since a CI log is not run again.
fn print_folded_failure(screen: &mut Screen, view: &View, failure: &Failure) {
    let mut gist = Text::default().plain(failure.gist());
    let side = Text::default().styled(format!(" ({}): ", failure.side_in_brief()), FAINT);
    let named = |names: String| Text::default().styled(names, palette::APP.bold());
    let lead = if screen.is_terminal() {
        let names = named(view.app_names_in_brief(&failure.apps)).clipped(screen.width() / 3);
        let lead = badge(failure.severity).then(names).then(side);
        gist = gist.clipped(screen.width().saturating_sub(lead.width()));
        lead
    } else {
        if let Some(hint) = failure.hint {
            gist = gist.styled("  hint: ", NOTE).plain(hint);
        }
        badge(failure.severity)
            .then(named(view.app_names(&failure.apps)))
            .then(side)
    };
    screen.line(lead.then(gist));
}

fn print_gap(screen: &mut Screen, gap: &Gap) {
    let mut lead = Text::default()
        .styled("gap", palette::severity(Severity::Warning))
        .padded(SEVERITY_COLUMNS);
    for line in gap.message.lines() {
        screen.paragraph(lead, Text::default().plain(line));
        lead = Text::indent(SEVERITY_COLUMNS);
    }
    print_hint(screen, gap.hint.as_deref());
}

fn print_hint(screen: &mut Screen, hint: Option<&str>) {
    let mut lead = Text::indent(SEVERITY_COLUMNS).styled("hint: ", NOTE);
    for line in hint.unwrap_or_default().lines() {
        let hanging = Text::indent(lead.width());
        screen.paragraph(lead, Text::default().plain(line));
        lead = hanging;
    }
}

fn print_notice(screen: &mut Screen, view: &View, notice: &Notice) {
    let mut lines = notice.message.lines();
    let title = Text::default()
        .styled(notice.code.as_str(), STRONG)
        .plain("  ")
        .styled(format!("{}: ", view.subject(notice)), palette::APP)
        .plain(lines.next().unwrap_or_default());
    screen.paragraph(badge(notice.severity), title);
    for line in lines {
        screen.paragraph(Text::indent(SEVERITY_COLUMNS), Text::default().plain(line));
    }
}

fn print_upgrades(screen: &mut Screen, view: &View, rows: &[Upgrade]) {
    let mut cells = Vec::new();
    for row in rows {
        let apps = Text::default().styled(view.app_names_in_brief(&row.apps), FAINT);
        cells.push([
            Text::default().plain(&row.name),
            versions(row),
            apps.then(origin_tag(view.origin(row.origin), row.origin)),
        ]);
    }
    let widest = |column: usize| {
        cells
            .iter()
            .map(|row| row[column].width() + 2)
            .max()
            .unwrap_or(0)
    };
    let mut widths = [widest(0), widest(1)];
    if widths[0] + widths[1] + widest(2) > screen.width() {
        // Ragged rows are easier to read than aligned ones that all wrap.
        widths = [0, 0];
    }
    for [name, versions, apps] in cells {
        let row = name
            .plain("  ")
            .padded(widths[0])
            .then(versions.plain("  ").padded(widths[1]))
            .then(apps);
        screen.wrapped(Text::indent(2), &Text::indent(6), row);
    }
}

fn versions(row: &Upgrade) -> Text {
    let side = |version: &str, sign| Text::default().styled(version, palette::sign(sign));
    match (&row.old, &row.new) {
        (Some(old), Some(new)) => side(old, Sign::Removed)
            .styled(" → ", FAINT)
            .then(side(new, Sign::Added)),
        (Some(old), None) => side(old, Sign::Removed).styled(" (removed)", FAINT),
        (None, new) => {
            side(new.as_deref().unwrap_or_default(), Sign::Added).styled(" (added)", FAINT)
        }
    }
}
