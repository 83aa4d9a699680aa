//! The grid of environments, and an audit's apps.

use super::palette::{self, STRONG};
use super::screen::{Screen, Text};
use crate::output::view::{Cell, Table};

const GUTTER: usize = 2;

pub fn print(screen: &mut Screen, table: &Table) {
    let header = Vec::from_iter(
        table
            .header
            .iter()
            .map(|it| Text::default().styled(it, STRONG)),
    );
    let mut rows = vec![header];
    rows.extend(table.rows.iter().map(|row| cells(row)));
    let widest = |column: usize| rows.iter().map(|row| row[column].width() + GUTTER).max();
    let widths = Vec::from_iter((0..table.header.len()).filter_map(widest));
    screen.gap();
    if screen.is_terminal() && widths.iter().sum::<usize>() - GUTTER > screen.width() {
        for row in &table.rows {
            let name = Text::default().styled(&row[0].text, palette::APP);
            let line = name.plain("  ").plain(table.sentence(row));
            screen.wrapped(Text::default(), &Text::indent(4), line);
        }
    } else {
        for row in rows {
            let (mut line, mut start) = (Text::default(), 0);
            for (cell, width) in row.into_iter().zip(&widths) {
                line = line.padded(start).then(cell);
                start += width;
            }
            screen.line(line);
        }
    }
    screen.gap();
}

fn cells(row: &[Cell]) -> Vec<Text> {
    let text = |(column, cell): (usize, &Cell)| match cell.tone {
        Some(tone) => Text::default().styled(&cell.text, palette::tone(tone)),
        None if column == 0 => Text::default().styled(&cell.text, palette::APP),
        None => Text::default().plain(&cell.text),
    };
    row.iter().enumerate().map(text).collect()
}
