//! A comment for a pull request on GitHub, GitLab or Gitea.

mod escape;
mod split;

pub use escape::code;
pub use split::{MIN_PART_BYTES, title};

use super::Options;
use super::text::single_line;
use super::view::{
    Block, Cell, Detail, Entry, Failure, LineKind, Notice, Section, Sign, Table, Tone, Upgrade,
    View, as_read,
};
use crate::mask::Masked;
use crate::report::{Mode, Report, Severity};
use escape::{html_code, prose, words};
use split::{Container, Piece};

/// Bounds what cannot be cut between parts.
const LONGEST_CELL: usize = 150;
const LONGEST_TITLE: usize = 63;
const LONGEST_GIST: usize = 160;

/// Each part has at most `part_bytes`, which must be at least [`MIN_PART_BYTES`].
pub fn parts(report: &Masked<Report>, options: &Options, part_bytes: usize) -> Vec<String> {
    let bodies = bodies(report, options, part_bytes);
    let total = bodies.len();
    // The marker lets a script find the comment that it posted before.
    let part = |(number, body)| {
        let title = title(number, total);
        format!("<!-- argocd-diff part {number} -->\n{title}{body}")
    };
    (1..).zip(bodies).map(part).collect()
}

/// The [`parts`] without marker and title.
pub fn bodies(report: &Masked<Report>, options: &Options, part_bytes: usize) -> Vec<String> {
    let report = as_read(report);
    let view = View::new(&report, options, Detail::Comment);
    let tables = |leads: bool| {
        let tables = view.tables.iter().filter(move |it| it.leads() == leads);
        tables.map(|it| table(it, part_bytes))
    };
    let mut containers = vec![verdict(&view)];
    containers.extend(tables(true));
    containers.push(notices(&view, "", &view.dangers));
    containers.extend(view.failures.iter().map(|it| failure(&view, it)));
    containers.push(caveats(&view));
    containers.push(notices(&view, "### Findings\n\n", &view.notices));
    containers.extend(tables(false));
    containers.extend(
        view.upgrades
            .iter()
            .map(|(title, rows)| upgrades(&view, title, rows)),
    );

    let expanded = !view.is_long();
    containers.extend(
        view.sections
            .iter()
            .map(|section| details(&view, section, expanded)),
    );

    containers.push(edits(&view, expanded));

    let unchanged = view.unchanged().map(|(lead, apps)| paragraph(lead, &apps));
    containers.push(loose(unchanged.into_iter().collect()));
    split::pack(&containers, part_bytes)
}

fn loose(pieces: Vec<Piece>) -> Container {
    Container {
        pieces,
        ..Container::default()
    }
}

fn paragraph(lead: &'static str, text: &str) -> Piece {
    Piece::Prose {
        lead,
        words: words(text),
    }
}

fn verdict(view: &View) -> Container {
    let icon = match view.verdict.tone {
        Tone::Clean => "✅ ",
        Tone::Changed => "",
        Tone::Doubtful => "⚠️ ",
        Tone::Failed => "❌ ",
    };
    let mut summary = format!("{icon}**{}**\n\n", view.verdict.headline_text());
    for detail in &view.verdict.details {
        summary.push_str(&format!("- {}\n", prose(detail)));
    }
    let mut pieces = vec![Piece::Fixed(summary + "\n")];
    pieces.extend(view.remarks().iter().map(|remark| paragraph("", remark)));
    pieces.push(paragraph("Compared: ", &view.sides()));
    loose(pieces)
}

/// A row cannot be cut between parts, so a table with a long one becomes a list.
fn table(table: &Table, part_bytes: usize) -> Container {
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let cell = |text: &str| match text {
        Cell::EMPTY => text.to_owned(),
        _ => prose(text),
    };
    let header = line(table.header.iter().map(|it| cell(it)).collect());
    let open = format!("{header}{}|\n", "|---".repeat(table.header.len()));
    let rows = table.rows.iter();
    let lines = Vec::from_iter(
        rows.clone()
            .map(|row| line(row.iter().map(|it| cell(&it.text)).collect())),
    );
    if lines
        .iter()
        .all(|line| open.len() + line.len() < part_bytes / 2)
    {
        return Container {
            open,
            close: "\n",
            pieces: lines.into_iter().map(Piece::Fixed).collect(),
        };
    }
    let item =
        |row: &Vec<Cell>| paragraph("- ", &format!("{} ({})", row[0].text, table.sentence(row)));
    Container {
        close: "\n",
        ..loose(rows.map(item).collect())
    }
}

fn edits(view: &View, expanded: bool) -> Container {
    let mut pieces = Vec::new();
    for edit in &view.edits {
        let (effects, rest) = view.effects(edit);
        let mut lines = Vec::new();
        for effect in effects {
            let mut line = format!("{} {}", effect.sign.symbol(), effect.text);
            if effect.apps != edit.apps {
                line += &format!("  in {}", view.app_names_in_brief(&effect.apps));
            }
            lines.push(single_line(&line));
        }
        lines.extend((rest > 0).then(|| format!("# and {rest} more")));
        let apps = view.app_names_in_brief(&edit.apps);
        pieces.push(Piece::Code {
            title: words(&format!("{}: {} in {apps}", edit.label, edit.extent)),
            language: "diff",
            lines,
        });
    }
    collapsible("<b>Edits</b>", expanded, pieces)
}

fn collapsible(summary: &str, expanded: bool, pieces: Vec<Piece>) -> Container {
    Container {
        open: format!(
            "<details{}>\n<summary>{summary}</summary>\n\n",
            if expanded { " open" } else { "" }
        ),
        close: "</details>\n\n",
        pieces,
    }
}

fn icon(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "❌",
        Severity::Warning => "⚠️",
        Severity::Info => "ℹ️",
    }
}

fn caveats(view: &View) -> Container {
    let mut pieces = Vec::new();
    let caveats = &view.report.caveats;
    let (gaps, lesser) = (caveats.gap_warnings(), caveats.lesser_warnings());
    pieces.extend(gaps.iter().map(|gap| paragraph("⚠️ **Gap:** ", gap)));
    pieces.extend(
        lesser
            .iter()
            .map(|warning| paragraph("⚠️ **Warning:** ", warning)),
    );
    loose(pieces)
}

fn failure(view: &View, failure: &Failure) -> Container {
    let severity = failure.severity;
    let mut title = vec![icon(severity).to_owned()];
    title.extend(words(&view.app_names(&failure.apps)));
    title.push(format!("**{}**", failure.outcome()));
    // GitLab runs a quick action that starts a line, and is lax about what counts as a fence.
    let lines = failure
        .message
        .lines()
        .map(|line| format!(" {}", single_line(line)))
        .collect();
    let mut pieces = vec![Piece::Code {
        title,
        language: "text",
        lines,
    }];
    pieces.extend(failure.hint.map(|hint| paragraph("Hint: ", hint)));
    if !failure.folded {
        return loose(pieces);
    }
    let summary = format!(
        "{} <b>{}</b> {}",
        icon(severity),
        html_code(&view.app_names_in_brief(&failure.apps), LONGEST_TITLE),
        html_code(&failure.gist(), LONGEST_GIST)
    );
    collapsible(&summary, false, pieces)
}

fn notices(view: &View, heading: &str, notices: &[Notice]) -> Container {
    let item = |notice: &Notice| {
        let label = format!(
            "{} **{}** ({})",
            icon(notice.severity),
            notice.code.as_str(),
            notice.severity.as_str()
        );
        let text = format!("{}: {}", view.subject(notice), notice.message);
        Piece::Prose {
            lead: "- ",
            words: [vec![label], words(&text)].concat(),
        }
    };
    Container {
        open: heading.to_owned(),
        close: "\n",
        pieces: notices.iter().map(item).collect(),
    }
}

fn upgrades(view: &View, title: &str, rows: &[Upgrade]) -> Container {
    let cell = |text: &str| code(&clip(text, LONGEST_CELL));
    let row = |row: &Upgrade| {
        let [old, new] =
            [&row.old, &row.new].map(|side| side.as_deref().map_or("–".to_owned(), cell));
        let apps = prose(&clip(&view.app_names_in_brief(&row.apps), LONGEST_CELL));
        let origin = view
            .origin(row.origin)
            .map(|origin| format!(" **{origin}**"))
            .unwrap_or_default();
        Piece::Fixed(format!(
            "| {} | {old} | {new} | {apps}{origin} |\n",
            cell(&row.name)
        ))
    };
    Container {
        open: format!("| {title} | From | To | In |\n|---|---|---|---|\n"),
        close: "\n",
        pieces: rows.iter().map(row).collect(),
    }
}

fn clip(text: &str, bytes: usize) -> String {
    let text = single_line(text);
    if text.len() <= bytes {
        return text;
    }
    format!("{}…", &text[..text.floor_char_boundary(bytes)])
}

fn details(view: &View, section: &Section, expanded: bool) -> Container {
    let summary = match section.counts {
        Some(counts) => {
            let title = html_code(&section.title, LONGEST_TITLE);
            // Outside code, GitLab reads `~2` as a label.
            let tally = counts
                .marks()
                .into_iter()
                .map(|(_, text)| format!(" {}", html_code(&text, LONGEST_TITLE)));
            format!("<b>{title}</b>{}", String::from_iter(tally))
        }
        None => format!("<b>{}</b>", section.title),
    };
    let mut pieces = Vec::new();
    for fact in &section.facts {
        let label = format!("_{}:_", fact.label);
        pieces.push(Piece::Prose {
            lead: "- ",
            words: [vec![label], words(&fact.text)].concat(),
        });
    }
    pieces.push(Piece::Fixed("\n".to_owned()));
    pieces.extend(section.blocks.iter().map(|block| resource(view, block)));
    collapsible(&summary, expanded, pieces)
}

fn resource(view: &View, block: &Block) -> Piece {
    let sign = match (view.report.mode, block.heading.sign) {
        (Mode::Drift | Mode::Against, sign) => &format!("{}:", view.status(sign)),
        (_, Sign::Added) => "Add",
        (_, Sign::Removed) => "Remove",
        (_, Sign::Modified) => "Change",
        (_, Sign::Moved) => "Move",
    };
    let mut text = view.block_names(block);
    for note in block.notes() {
        text.push_str(&format!(" ({note})"));
    }
    let mut title = [vec![format!("**{sign}**")], words(&text)].concat();
    title.extend(
        view.block_origin(block)
            .map(|origin| format!("**{origin}**")),
    );
    let lines = (block.entries.iter())
        .flat_map(|entry| entry_lines(view, entry))
        .collect();
    Piece::Code {
        title,
        language: "diff",
        lines,
    }
}

fn entry_lines(view: &View, entry: &Entry) -> Vec<String> {
    let mut lines = Vec::new();
    if !entry.path.is_empty() {
        let note = entry
            .note
            .as_ref()
            .map(|note| format!(" ({note})"))
            .unwrap_or_default();
        let origin = view
            .entry_origin(entry)
            .map(|origin| format!(" [{origin}]"))
            .unwrap_or_default();
        lines.push(format!("@@ {}{note}{origin} @@", entry.path));
    }
    lines.extend(view.provenance(entry).map(|it| format!("# {it}")));
    lines.extend(entry.digest.iter().map(|it| format!("# {it}")));
    for line in entry.lines.iter().filter(|_| !entry.folded) {
        let symbol = if line.kind == LineKind::Gap {
            "#"
        } else {
            line.kind.symbol()
        };
        lines.push(format!("{symbol} {}", line.text()));
    }
    lines.iter().map(|line| single_line(line)).collect()
}
