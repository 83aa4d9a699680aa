//! Packs a document into parts that each fit a comment and are well formed on their own.

use super::escape;
use crate::wording::count;

/// Leaves room for the longest table row or word beside a part's and a container's own markup.
pub const MIN_PART_BYTES: usize = 1000;

/// Room for a part's marker and title.
const HEADER_BYTES: usize = 100;
/// Room for the note under a truncated block.
const NOTE_BYTES: usize = 120;
/// A longer run of backticks is broken up, or its fence alone could fill a part.
const LONGEST_FENCE: usize = 40;

/// Markup around pieces, repeated in every part that holds some of them.
#[derive(Default)]
pub struct Container {
    pub open: String,
    pub close: &'static str,
    pub pieces: Vec<Piece>,
}

pub enum Piece {
    /// Short markup that is never cut.
    Fixed(String),
    /// A paragraph or list item, which can be cut between words.
    Prose {
        lead: &'static str,
        words: Vec<String>,
    },
    /// A fenced block under a title. It loses its end if it is larger than a part.
    Code {
        title: Vec<String>,
        language: &'static str,
        lines: Vec<String>,
    },
}

/// The parts without their headers, for which each leaves room.
pub fn pack(containers: &[Container], part_bytes: usize) -> Vec<String> {
    let room = part_bytes - HEADER_BYTES;
    let mut bodies = Vec::new();
    let mut body = String::new();
    for Container {
        open,
        close,
        pieces,
    } in containers
    {
        let piece_room = room.saturating_sub(open.len() + close.len());
        let mut is_open = false;
        for text in pieces.iter().flat_map(|piece| piece.texts(piece_room)) {
            let opening = if is_open { 0 } else { open.len() };
            if !body.is_empty() && body.len() + opening + text.len() + close.len() > room {
                if std::mem::take(&mut is_open) {
                    body.push_str(close);
                }
                bodies.push(std::mem::take(&mut body));
            }
            if !std::mem::replace(&mut is_open, true) {
                body.push_str(open);
            }
            body.push_str(&text);
        }
        if is_open {
            body.push_str(close);
        }
    }
    bodies.push(body);
    let ended = bodies.iter().map(|body| format!("{}\n", body.trim_end()));
    ended.collect()
}

pub fn title(number: usize, total: usize) -> String {
    let position = if total > 1 {
        format!(" ({number}/{total})")
    } else {
        String::new()
    };
    format!("## Argo CD diff{position}\n\n")
}

impl Piece {
    /// The piece as texts of at most `room` bytes each.
    fn texts(&self, room: usize) -> Vec<String> {
        match self {
            Self::Fixed(text) => vec![text.clone()],
            Self::Prose { lead, words } => paragraphs(lead, words, room),
            Self::Code {
                title,
                language,
                lines,
            } => {
                let mut texts = paragraphs("", title, room / 2);
                let title = texts.pop().unwrap_or_default();
                let block = code_block(language, lines, room.saturating_sub(title.len()));
                texts.push(title + &block);
                texts
            }
        }
    }
}

fn paragraphs(lead: &str, words: &[String], room: usize) -> Vec<String> {
    let ending = if lead == "- " { "\n" } else { "\n\n" };
    let mut paragraphs: Vec<String> = Vec::new();
    for word in words {
        match paragraphs.last_mut() {
            Some(last) if last.len() + 1 + word.len() + ending.len() <= room => {
                last.push(' ');
                last.push_str(word);
            }
            _ => paragraphs.push(format!("{lead}{word}")),
        }
    }
    paragraphs
        .into_iter()
        .map(|paragraph| paragraph + ending)
        .collect()
}

fn code_block(language: &str, lines: &[String], room: usize) -> String {
    if lines.is_empty() {
        return String::new();
    }
    let run = "`".repeat(LONGEST_FENCE);
    let lines: Vec<String> = lines
        .iter()
        .map(|line| line.replace(&run, &"ˋ".repeat(LONGEST_FENCE)))
        .collect();
    let fence = escape::fence(&lines);
    let fenced = |text: &str| format!("{fence}{language}\n{text}\n{fence}\n\n");
    let text = lines.join("\n");
    let text_room = room.saturating_sub(fenced("").len());
    if text.len() <= text_room {
        return fenced(&text);
    }
    let fitting = &text[..text.floor_char_boundary(text_room.saturating_sub(NOTE_BYTES))];
    let (kept, whole_lines) = match fitting.rsplit_once('\n') {
        Some((kept, _)) => (kept, kept.lines().count()),
        None => (fitting, 0),
    };
    let lost = count(lines.len().saturating_sub(whole_lines), "more line");
    format!(
        "{}_Truncated: {lost} did not fit in a comment. The other formats have them all._\n\n",
        fenced(kept)
    )
}
