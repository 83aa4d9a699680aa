//! The comments' text: a hidden marker, a heading, and the report.

use data_encoding::HEXLOWER;
use sha2::{Digest, Sha256};

use crate::mask::Masked;
use crate::output::markdown::{self, code};
use crate::output::{Options, single_line};
use crate::report::Report;
use crate::wording::count;

/// More would bury the discussion, and use up the service's rate limit.
const MAX_COMMENTS: usize = 20;
const LONGEST_LABEL: usize = 200;
/// Room for the marker, the heading and a closing note.
const FRAME_BYTES: usize = 2000;
const KEY_BYTES: usize = 8;

/// What tells one preview from another on the same pull request.
pub struct Identity {
    key: String,
    label: String,
}

impl Identity {
    /// `shown` goes into the heading. `hidden` only tells previews apart.
    pub fn new(shown: &[String], hidden: &[String]) -> Self {
        let digest = Sha256::digest(serde_json::json!([shown, hidden]).to_string());
        let label = single_line(&shown.join(", "));
        Self {
            key: HEXLOWER.encode(&digest[..KEY_BYTES]),
            label: label[..label.floor_char_boundary(LONGEST_LABEL)].to_owned(),
        }
    }

    /// The marker of one of this preview's comments. It counts only at the very start, so a
    /// quotation has none.
    pub fn marker_in(&self, body: &str) -> Option<Marker> {
        let (fields, _) = body.strip_prefix(&self.opening())?.split_once(" -->")?;
        let (commit, part) = fields.split_once(" part ")?;
        Some(Marker {
            commit: commit.to_owned(),
            part: part.parse().ok()?,
        })
    }

    fn opening(&self) -> String {
        format!("<!-- argocd-diff preview {} commit ", self.key)
    }
}

pub struct Marker {
    pub commit: String,
    /// From 1.
    pub part: usize,
}

pub enum Content<'a> {
    Report(&'a Masked<Report>, &'a Options),
    /// The run ended without a report.
    Failure,
}

/// What every comment of a set says beside the report.
pub struct Frame<'a> {
    pub identity: &'a Identity,
    pub commit: &'a str,
    pub is_outdated: bool,
    pub log_url: Option<&'a str>,
}

impl Frame<'_> {
    pub fn comments(&self, content: &Content, bytes: usize) -> Vec<String> {
        self.at_most(MAX_COMMENTS, content, bytes)
    }

    /// Each has at most `bytes`. The last says so if the report needs more than `most`.
    pub fn at_most(&self, most: usize, content: &Content, bytes: usize) -> Vec<String> {
        let log = match self.log_url {
            Some(url) => format!("[the job's log]({url})"),
            None => "the job's log".to_owned(),
        };
        let mut bodies = match content {
            Content::Report(report, options) => {
                let room = bytes.saturating_sub(FRAME_BYTES);
                markdown::bodies(report, options, room.max(markdown::MIN_PART_BYTES))
            }
            // The error stays in the log, which has fewer readers.
            Content::Failure => vec![format!("❌ **The preview failed.** See {log}.\n")],
        };
        let total = bodies.len();
        if total > most {
            bodies.truncate(most);
            let rest = count(total - most, "more part");
            bodies[most - 1] += &format!("\n⚠️ **Cut short:** {rest} did not fit. See {log}.\n");
        }
        let parts = (1..).zip(bodies);
        parts
            .map(|(part, body)| self.heading(part, total) + &body)
            .collect()
    }

    fn heading(&self, part: usize, total: usize) -> String {
        let (identity, commit) = (self.identity, self.commit);
        let mut line = format!("Commit {commit}");
        if self.is_outdated {
            line += " ⚠️ **(not the pull request's latest)**";
        }
        if !identity.label.is_empty() {
            line += &format!(" · {}", code(&identity.label));
        }
        let (opening, title) = (identity.opening(), markdown::title(part, total));
        format!("{opening}{commit} part {part} -->\n{title}{line}\n\n")
    }
}
