//! Errors and findings as GitHub Actions annotations, where a changed file can be named for them.

use std::collections::{BTreeMap, HashMap};

use crate::git::Snapshot;
use crate::manifest::{Resource, ResourceId, decode_text, yaml};
use crate::once::OnceMap;
use crate::output::sanitize;
use crate::report::{AppReport, ErrorSide, Report, Severity};

/// GitHub shows this many of each level for a step, and drops the rest.
const PER_LEVEL: usize = 10;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Place<'a> {
    file: &'a str,
    line: Option<usize>,
}

/// The workflow commands, most severe first. What several apps share is said once.
pub fn commands(report: &Report, target: &Snapshot) -> Vec<String> {
    let files = Files {
        target,
        resources: OnceMap::default(),
    };
    let mut found = BTreeMap::new();
    for app in &report.applications {
        for error in app.errors.iter().filter(|it| it.side == ErrorSide::Target) {
            let place = files.named_in(&error.message, app);
            let key = place.map(|place| (Severity::Error, place, &error.message));
            found.extend(key.map(|key| (key, format!("{} failed", app.id.name))));
        }
        for finding in app
            .findings
            .iter()
            .filter(|it| it.severity > Severity::Info)
        {
            let defined = || files.defining(finding.resource.as_ref()?, app);
            let place = files.named_in(&finding.message, app).or_else(defined);
            let key = place.map(|place| (finding.severity, place, &finding.message));
            found.extend(key.map(|key| (key, finding.code.as_str().to_owned())));
        }
    }
    let of_level = |level| {
        let all = found.iter().filter(move |(key, _)| key.0 == level);
        all.take(PER_LEVEL)
            .map(move |((_, place, message), title)| command(level, place, title, message))
    };
    Severity::ALL.into_iter().flat_map(of_level).collect()
}

/// The line of each resource in a file, by its group, kind, name and any namespace.
type Lines = HashMap<ResourceId, Vec<usize>>;

struct Files<'a> {
    target: &'a Snapshot,
    resources: OnceMap<String, std::sync::Arc<Lines>>,
}

impl Files<'_> {
    /// The first changed file that `message` names.
    fn named_in<'a>(&self, message: &str, app: &'a AppReport) -> Option<Place<'a>> {
        let mentions = app.reasons.iter().filter_map(|file| {
            let (at, line) = mention(message, file)?;
            let exists = matches!(self.target.entry(file), Ok(Some(_)));
            exists.then_some((at, Place { file, line }))
        });
        mentions.min().map(|(_, place)| place)
    }

    /// Where the app's changed files write the resource out, if that is in one place.
    fn defining<'a>(&self, id: &ResourceId, app: &'a AppReport) -> Option<Place<'a>> {
        let mut spellings = vec![id.clone(), id.clone()];
        spellings[1].namespace.clear();
        spellings.dedup();
        let mut places = Vec::new();
        for file in &app.reasons {
            let read = || self.lines_in(file).unwrap_or_default().into();
            let lines = self.resources.get_or_compute(file.clone(), read);
            let lines = spellings.iter().filter_map(|id| lines.get(id)).flatten();
            places.extend(lines.map(|&line| Place {
                file,
                line: Some(line),
            }));
        }
        places.pop().filter(|_| places.is_empty())
    }

    /// A template, or a reason that is not a file, has none.
    fn lines_in(&self, file: &str) -> Option<Lines> {
        let bytes = self.target.read(file).ok()?;
        let mut lines = Lines::new();
        for document in yaml::documents(&decode_text(&bytes).ok()?) {
            let document = document.ok()?;
            let id = Resource::new(document.value).id();
            lines.entry(id).or_default().push(document.line);
        }
        Some(lines)
    }
}

/// Where `message` has the whole path `file`, and the line that it gives as `file:3` or
/// `file: line 3`. A line further on may count in a tool's output instead of the file.
fn mention(message: &str, file: &str) -> Option<(usize, Option<usize>)> {
    let is_in_path = |it: char| it.is_alphanumeric() || "/._-".contains(it);
    message.match_indices(file).find_map(|(at, _)| {
        let rest = &message[at + file.len()..];
        if message[..at].ends_with(is_in_path)
            || rest.trim_start_matches('.').starts_with(is_in_path)
        {
            return None;
        }
        let number = rest.strip_prefix(": line ").or(rest.strip_prefix(':'));
        let digits = number.and_then(|it| it.split(|it: char| !it.is_ascii_digit()).next());
        Some((at, digits.and_then(|digits| digits.parse().ok())))
    })
}

fn command(severity: Severity, place: &Place, title: &str, message: &str) -> String {
    let data = |text: &str| sanitize(text).replace('%', "%25").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let line = place.line.map(|line| format!(",line={line}"));
    format!(
        "::{} file={}{},title={}::{}",
        severity.as_str(),
        property(place.file),
        line.unwrap_or_default(),
        property(title),
        data(message)
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_counts_only_right_after_the_whole_path() {
        for (message, expected) in [
            ("template: web/a.yaml:3:10: executing", Some(Some(3))),
            ("web/a.yaml: line 12, column 1: invalid", Some(Some(12))),
            ("error on web/a.yaml: yaml: line 2: bad", Some(None)),
            ("nothing reads web/a.yaml.", Some(None)),
            ("old/web/a.yaml:3", None),
            ("web/a.yaml.bak:3", None),
        ] {
            let line = mention(message, "web/a.yaml").map(|(_, line)| line);
            assert_eq!(line, expected, "{message}");
        }
    }

    #[test]
    fn text_can_add_no_property_and_no_command() {
        let place = Place {
            file: "a,line=1::b",
            line: Some(2),
        };
        assert_eq!(
            command(Severity::Warning, &place, "t", "5%0A\r\n::error::x"),
            "::warning file=a%2Cline=1%3A%3Ab,line=2,title=t::5%250A␍%0A::error::x"
        );
    }
}
