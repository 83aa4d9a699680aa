//! The main command: the report on a change.

use std::io::{IsTerminal, stdout};

use super::link::check_json_survives;
use crate::cli::args::{GeneralArgs, ReportArgs, SharedArgs};
use crate::cli::comment::Comment;
use crate::cli::exit::Exit;
use crate::cli::session::{self, Request};
use crate::cli::{external_diff, interactive};
use crate::error::{Error, Result};
use crate::mask::Masked;
use crate::output::{self, Format};
use crate::preview::{self, Scope};
use crate::report::{Mode, Report};

pub fn run(shared: &SharedArgs, args: &ReportArgs, names: &[String]) -> Result<Exit> {
    if args.mode().is_live() && shared.cluster.no_cluster {
        return Err(
            Error::new("--live and --server-side compare with a cluster")
                .with_hint("leave out --no-cluster"),
        );
    }
    if args.interactive {
        interactive::require_terminal()?;
    }
    let is_json = args.output == Some(Format::Json);
    if is_json && args.exit_code {
        check_json_survives(Exit::Differences)?;
    }
    let comment = Comment::prepare(shared, args, names)?;
    let request = Request {
        args: shared,
        names,
        scope: match args.mode() {
            Mode::Git => Scope::Reached,
            Mode::Live | Mode::ServerSide | Mode::Against => Scope::Named,
            Mode::Drift => Scope::Audit,
        },
    };
    let report = session::run(&request, |engine| {
        preview::diff(engine, args.compare_options(&shared.general))
    });
    let report = report.inspect_err(|_| comment.iter().for_each(Comment::post_failure))?;
    let exit = Exit::of(&report, args, &shared.gates);
    if is_json {
        check_json_survives(exit)?;
    }
    present(&report, args, &shared.general)?;
    if let Some(comment) = &comment {
        comment.post(&report, &args.output_options())?;
    }
    Ok(exit)
}

fn present(report: &Masked<Report>, args: &ReportArgs, general: &GeneralArgs) -> Result<()> {
    let options = args.output_options();
    // Files come first, since a pager can keep the user for long.
    for file in &args.file {
        file.write(report, &options)?;
    }
    let format = args.output.unwrap_or_default();
    if args.interactive {
        return interactive::browse(report, format, &options, !general.no_pager);
    }
    match external_diff::configured()
        .filter(|_| matches!(args.output, None | Some(Format::Unified)))
    {
        Some(command) => external_diff::run(&command, report, &options),
        None if format == Format::Json && !stdout().is_terminal() => output::print_json(report),
        None => super::show(&output::format(report, format, &options)?, general),
    }
}
