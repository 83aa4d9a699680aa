//! A table with a row for each app, which opens a report on several environments or an audit.

use super::tone::Tone;

/// A table with more rows than this would push the dangers off the first screen.
const MOST_LEADING_ROWS: usize = 10;

pub struct Table {
    pub header: Vec<String>,
    /// The first cell of each names it.
    pub rows: Vec<Vec<Cell>>,
}

#[derive(Clone)]
pub struct Cell {
    pub text: String,
    pub tone: Option<Tone>,
    /// An index into the view's apps, where it is about one.
    pub app: Option<usize>,
}

impl Cell {
    /// The text of a cell that has nothing to say.
    pub const EMPTY: &str = "–";

    pub fn plain(text: impl Into<String>) -> Self {
        let text = text.into();
        Self {
            text: if text.is_empty() {
                Self::EMPTY.to_owned()
            } else {
                text
            },
            tone: None,
            app: None,
        }
    }

    pub fn toned(text: impl Into<String>, tone: Tone) -> Self {
        Self {
            tone: Some(tone),
            ..Self::plain(text)
        }
    }

    pub fn about(self, app: usize) -> Self {
        Self {
            app: Some(app),
            ..self
        }
    }
}

impl Table {
    /// Whether it comes before the alerts.
    pub fn leads(&self) -> bool {
        self.rows.len() <= MOST_LEADING_ROWS
    }

    /// A row without its name, for where columns do not fit.
    pub fn sentence(&self, row: &[Cell]) -> String {
        let cells = self.header.iter().zip(row).skip(1);
        let said = cells.filter(|(_, cell)| cell.text != Cell::EMPTY);
        Vec::from_iter(said.map(|(title, cell)| format!("{title}: {}", cell.text))).join("; ")
    }
}
