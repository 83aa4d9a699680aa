//! `.helmignore`. It is not gitignore: `**` is an error, and `!x` leaves out all that is not `x`.

use crate::argocd::glob::Glob;
use crate::error::{Error, Result};
use crate::template::{path, unsupported};

pub struct Rules(Vec<Rule>);

struct Rule {
    pattern: Pattern,
    is_negated: bool,
    only_folders: bool,
    /// Whether it is matched against the whole path, rather than its last part.
    is_anchored: bool,
}

/// Nearly every rule is a name, a start or an end, which needs no regular expression.
enum Pattern {
    Around(String, String),
    Glob(Glob),
}

impl Rules {
    pub const FILE_NAME: &str = ".helmignore";

    /// A chart without the file has the rules of an empty one.
    pub fn parse(content: &[u8]) -> Result<Self> {
        let text =
            str::from_utf8(content).map_err(|_| unsupported("a .helmignore not in UTF-8"))?;
        let lines = text.trim_start_matches('\u{feff}').lines().map(str::trim);
        let lines = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
        let rules = lines.chain(["templates/.*"]).map(Rule::parse);
        rules.collect::<Result<_>>().map(Self)
    }

    /// A folder that is left out takes all that is in it along.
    pub fn leave_out(&self, path: &str, is_folder: bool) -> bool {
        self.0.iter().any(|rule| {
            let subject = if rule.is_anchored {
                path
            } else {
                path::base(path)
            };
            let matches = (is_folder || !rule.only_folders) && rule.pattern.matches(subject);
            matches != rule.is_negated
        })
    }
}

impl Rule {
    fn parse(line: &str) -> Result<Self> {
        if line.contains("**") {
            return Err(Error::new(
                ".helmignore: double-star (**) syntax is not supported",
            ));
        }
        let positive = line.strip_prefix('!').unwrap_or(line);
        let text = positive.strip_suffix('/').unwrap_or(positive);
        let relative = text.strip_prefix('/').unwrap_or(text);
        let is_plain = |part: &str| !part.contains(['*', '?', '[', '\\']);
        let pattern = match relative.split_once('*') {
            Some((start, end)) if is_plain(start) && is_plain(end) => {
                Pattern::Around(start.to_owned(), end.to_owned())
            }
            _ => match Glob::path_match(relative) {
                glob if glob.is_malformed() || relative.starts_with('/') => {
                    return Err(unsupported(format_args!("the rule {line} in .helmignore")));
                }
                glob => Pattern::Glob(glob),
            },
        };
        Ok(Self {
            pattern,
            is_negated: positive != line,
            only_folders: text != positive,
            is_anchored: text.contains('/'),
        })
    }
}

impl Pattern {
    fn matches(&self, text: &str) -> bool {
        match self {
            Self::Around(start, end) => {
                let middle = text.strip_prefix(start).and_then(|it| it.strip_suffix(end));
                middle.is_some_and(|middle| !middle.contains('/'))
            }
            Self::Glob(glob) => glob.matches(text),
        }
    }
}
