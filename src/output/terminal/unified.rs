//! Resources as `diff -u` would print them. These lines are never wrapped, so that tools which
//! read patches can read them.

use owo_colors::Style;

use super::changes::block_title;
use super::fields::words;
use super::palette::{self, FAINT, NOTE, STRONG};
use super::screen::{Screen, Text};
use crate::output::view::{Block, Line, LineKind, Sign, View};

pub fn patches(screen: &mut Screen, view: &View, blocks: &[Block]) {
    for block in blocks {
        patch(screen, view, block);
    }
}

fn patch(screen: &mut Screen, view: &View, block: &Block) {
    let comment = || Text::default().styled("# ", FAINT);
    let sign = block.heading.sign;
    screen.gap();
    screen.line(
        comment()
            .styled(view.status(sign), palette::sign(sign))
            .plain(" ")
            .then(block_title(view, block)),
    );
    for entry in &block.entries {
        if let Some(provenance) = view.provenance(entry) {
            screen.line(comment().styled(provenance, NOTE));
        }
        for line in &entry.digest {
            screen.line(comment().plain(line));
        }
        for field in &entry.fields {
            let mut line = comment();
            if let Some(origin) = view.entry_origin(field) {
                line = line.styled(format!("[{origin}] "), palette::origin(field.origin));
            }
            line = line.plain(&field.path);
            if let Some(provenance) = view.provenance(field) {
                line = line.plain(": ").styled(provenance, NOTE);
            }
            screen.line(line);
        }
    }
    let shown = block.entries.iter().filter(|entry| !entry.folded);
    let lines: Vec<&Line> = shown.flat_map(|entry| &entry.lines).collect();
    if lines.is_empty() {
        return;
    }
    for (marker, side, absent) in [("---", "a", Sign::Added), ("+++", "b", Sign::Removed)] {
        let file = if sign == absent {
            "/dev/null".to_owned()
        } else {
            file_name(view, block, side)
        };
        screen.line(Text::default().styled(format!("{marker} {file}"), STRONG));
    }
    for line in lines {
        screen.line(match line.kind {
            LineKind::Gap => Text::default().styled(line.text(), NOTE),
            LineKind::Context => Text::indent(1).plain(line.text()),
            kind => Text::default()
                .styled(kind.symbol(), palette::line(kind))
                .then(words(line, Style::reversed)),
        });
    }
}

/// A shared diff goes by its first resource.
fn file_name(view: &View, block: &Block, side: &str) -> String {
    let app = block
        .apps
        .first()
        .map_or("", |index| &view.apps[*index].report.id.name);
    let Some(resource) = block.sample() else {
        return format!("{side}/{app}/spec");
    };
    let name = resource
        .renamed_from
        .as_ref()
        .filter(|_| side == "a")
        .unwrap_or(&resource.name);
    let steps = [side, app, &resource.kind, &resource.namespace, name];
    Vec::from_iter(steps.into_iter().filter(|step| !step.is_empty())).join("/")
}
