//! `affected`: the apps that the change reaches, and through which files.

use std::collections::HashSet;

use owo_colors::{OwoColorize, Style};

use crate::cli::args::{AffectedArgs, ListFormat, SharedArgs};
use crate::cli::console;
use crate::cli::environments::Chosen;
use crate::cli::exit::{Exit, Standing};
use crate::cli::session::{self, Request};
use crate::error::{Error, Result};
use crate::output::single_line;
use crate::preview::{self, Affected, Scope};
use crate::report::{AppId, AppKind, Placement};
use crate::wording::count;

pub fn run(shared: &SharedArgs, args: &AffectedArgs, chosen: &Chosen) -> Result<Exit> {
    let request = Request {
        args: shared,
        names: &args.names,
        scope: Scope::Reached,
    };
    let show_secrets = shared.general.show_secrets;
    let affected = match chosen.is_empty() {
        true => session::run(&request, |engine| preview::affected(engine, show_secrets)),
        false => chosen.run(
            shared,
            &args.names,
            |_| request.scope,
            |all| all.affected(show_secrets),
        ),
    }?;
    let exit = exit(&affected, shared, chosen);
    let text = match args.output.unwrap_or(ListFormat::Text) {
        ListFormat::Json => {
            super::link::check_json_survives(exit)?;
            serde_json::to_string_pretty(&*affected)? + "\n"
        }
        format => {
            remark(&affected, shared.general.quiet);
            list(&affected, format)
        }
    };
    super::show(&text, &shared.general)?;
    Ok(exit)
}

fn exit(affected: &Affected, shared: &SharedArgs, chosen: &Chosen) -> Exit {
    let standing = |environment: Option<&String>| {
        let apps = affected.applications.iter();
        let mut apps = apps
            .filter(|it| it.placement.environment.as_ref() == environment)
            .peekable();
        Standing {
            has_differences: apps.peek().is_some(),
            has_failed: apps.any(|it| !it.errors.is_empty()),
            has_gaps: !affected.caveats.gaps.is_empty(),
            ..Standing::default()
        }
    };
    if chosen.is_empty() {
        return Exit::of_parts(&[standing(None).judged(&shared.gates, false, std::iter::empty())]);
    }
    let parts = std::iter::zip(&affected.environments, &chosen.environments).map(|(it, own)| {
        let standing = Standing {
            environment: Some(&it.name),
            is_out_of_reach: !it.reached,
            has_gaps: !it.complete,
            ..standing(Some(&it.name))
        };
        standing.judged(&own.cli.shared.gates, false, std::iter::empty())
    });
    Exit::of_parts(&Vec::from_iter(parts))
}

/// What follows an app's name, if that could mean another app too.
fn qualifier(affected: &Affected, placement: &Placement) -> String {
    let distinction = placement.distinction(affected.environments.len());
    distinction.map_or_else(String::new, |it| format!(" ({})", single_line(&it)))
}

fn list(affected: &Affected, format: ListFormat) -> String {
    let emphasis = if console::colors_stdout() {
        Style::new().bold()
    } else {
        Style::new()
    };
    let (mut lines, mut named) = (Vec::new(), HashSet::new());
    for app in &affected.applications {
        let AppId {
            kind,
            namespace,
            name,
        } = &app.id;
        let name = single_line(&format!("{namespace}/{name}"));
        if format == ListFormat::Name {
            // Scripts pass these on as names, so namesakes are one line.
            lines.extend(named.insert(name.clone()).then_some(name));
            continue;
        }
        let kind = if *kind == AppKind::ApplicationSet {
            " (ApplicationSet)"
        } else {
            ""
        };
        let qualifier = qualifier(affected, &app.placement);
        lines.push(format!("{}{kind}{qualifier}", name.style(emphasis)));
        lines.extend(
            app.chains
                .iter()
                .map(|chain| format!("  {}", single_line(&chain.join(" → ")))),
        );
    }
    lines.into_iter().map(|line| line + "\n").collect()
}

/// All but the list goes to stderr, so that scripts can read stdout.
fn remark(affected: &Affected, quiet: bool) {
    console::caveats(&affected.caveats);
    for app in affected.applications.iter().chain(&affected.pinned) {
        let name = format!("{}{}", app.id, qualifier(affected, &app.placement));
        for finding in &app.findings {
            console::note(&format!(
                "{name}: {} ({})",
                finding.message,
                finding.code.as_str()
            ));
        }
        for error in app.errors.iter().cloned() {
            console::error(&Error::from(error).context(&name));
        }
    }
    if !quiet {
        for file in affected.files.iter().filter(|file| !file.is_read()) {
            console::note(&file.to_string());
        }
        console::note(&format!(
            "the change reaches {}",
            count(affected.applications.len(), "app")
        ));
    }
}
