//! Which of Argo CD's lists are whole for this login, and the gaps that the others leave.

use std::collections::BTreeSet;

use super::client::Client;
use crate::error::Result;
use crate::manifest::Resource;
use crate::parallel;
use crate::report::{Hides, Warning, WarningCode};
use crate::wording::some_of;

/// Whether the login may read all of each.
pub struct Rights {
    applications: bool,
    sets: bool,
    pub projects: bool,
    pub clusters: bool,
}

impl Rights {
    pub fn ask(client: &Client) -> Result<Self> {
        let questions = [
            ("applications", "*/*"),
            ("applicationsets", "*/*"),
            ("projects", "*"),
            ("clusters", "*"),
        ];
        let answers = parallel::map(&questions, parallel::WAITING, |(resource, object)| {
            client.may_get(resource, object)
        });
        let answers = answers.into_iter().collect::<Result<Vec<_>>>()?;
        Ok(Self {
            applications: answers[0],
            sets: answers[1],
            projects: answers[2],
            clusters: answers[3],
        })
    }

    /// `used` are the projects of the apps that were listed, and `asked_for` those of `--project`.
    pub fn warnings(
        &self,
        client: &Client,
        projects: &[Resource],
        used: &BTreeSet<&str>,
        asked_for: &[String],
    ) -> Result<Vec<Warning>> {
        // A rule that denies one project shows only when that project is asked about.
        let idle = projects.iter().map(Resource::name);
        let idle = idle.filter(|it| self.applications && !used.contains(it));
        let denied = without_access(client, idle.collect())?;
        let hides = match asked_for {
            [] => Hides::Apps,
            _ if self.applications && self.sets && denied.is_empty() => Hides::Nothing,
            // Only a parent that is out of sight can still change these projects' apps.
            names => {
                match without_access(client, names.iter().map(String::as_str).collect())?[..] {
                    [] => Hides::UnreadFiles,
                    _ => Hides::Apps,
                }
            }
        };
        let unseen = match (self.applications, self.sets) {
            _ if !denied.is_empty() => Some(format!("the apps of {}", some_of(&denied))),
            (false, _) => Some("the apps of every project".to_owned()),
            (true, false) => Some("every ApplicationSet".to_owned()),
            (true, true) => None,
        };
        let mut warnings = Vec::from_iter(unseen.map(|what| {
            let way_out = match hides {
                Hides::Apps => "ask for role:readonly, or preview only your own with --project",
                _ => "ask for role:readonly",
            };
            forbidden(&what, "the change may reach more than is shown")
                .with_hint(way_out)
                .hiding(hides)
        }));
        let unknown = |it: &&str| projects.iter().all(|known| known.name() != *it);
        let unknown = Vec::from_iter(used.iter().copied().filter(unknown));
        if !self.projects && !unknown.is_empty() {
            let what = format!("the projects {}", some_of(&unknown));
            warnings.push(forbidden(&what, "they are assumed to allow everything"));
        }
        Ok(warnings)
    }
}

fn forbidden(what: &str, so: &str) -> Warning {
    let message = format!("your Argo CD login may not read {what}, so {so}");
    Warning::new(WarningCode::Forbidden, message)
}

/// Those of `projects` whose apps may not all be read.
fn without_access<'a>(client: &Client, projects: Vec<&'a str>) -> Result<Vec<&'a str>> {
    let answers = parallel::map(&projects, parallel::WAITING, |project| {
        client.may_get("applications", &format!("{project}/*"))
    });
    let mut denied = Vec::new();
    for (project, answer) in projects.iter().zip(answers) {
        denied.extend((!answer?).then_some(*project));
    }
    Ok(denied)
}
