//! `affected`: the apps that the change reaches, and through which files.

use owo_colors::{OwoColorize, Style};

use crate::cli::args::{AffectedArgs, ListFormat, SharedArgs};
use crate::cli::console;
use crate::cli::exit::Exit;
use crate::cli::session::{self, Request};
use crate::error::{Error, Result};
use crate::output::single_line;
use crate::preview::{self, Affected, Scope};
use crate::report::{AppId, AppKind};
use crate::wording::count;

pub fn run(shared: &SharedArgs, args: &AffectedArgs) -> Result<Exit> {
    let request = Request {
        args: shared,
        names: &args.names,
        scope: Scope::Reached,
    };
    let affected = session::run(&request, |engine| {
        preview::affected(engine, shared.general.show_secrets)
    })?;
    let apps = &affected.applications;
    let has_failed = apps.iter().any(|app| !app.errors.is_empty());
    let exit = Exit::of_answer(
        has_failed,
        !apps.is_empty(),
        &affected.caveats,
        &shared.gates,
    );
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

fn list(affected: &Affected, format: ListFormat) -> String {
    let emphasis = if console::colors_stdout() {
        Style::new().bold()
    } else {
        Style::new()
    };
    let mut lines = Vec::new();
    for app in &affected.applications {
        let AppId {
            kind,
            namespace,
            name,
        } = &app.id;
        let name = single_line(&format!("{namespace}/{name}"));
        if format == ListFormat::Name {
            lines.push(name);
            continue;
        }
        let kind = if *kind == AppKind::ApplicationSet {
            " (ApplicationSet)"
        } else {
            ""
        };
        lines.push(format!("{}{kind}", name.style(emphasis)));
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
        for finding in &app.findings {
            console::note(&format!(
                "{}: {} ({})",
                app.id,
                finding.message,
                finding.code.as_str()
            ));
        }
        for error in app.errors.iter().cloned() {
            console::error(&Error::from(error).context(&app.id));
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
