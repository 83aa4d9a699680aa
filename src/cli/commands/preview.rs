//! The main command: the report on a change.

use crate::cli::args::{GeneralArgs, ReportArgs, SharedArgs};
use crate::cli::comment::Comment;
use crate::cli::exit::Exit;
use crate::cli::session::{self, Request};
use crate::cli::{external_diff, interactive};
use crate::error::{Error, Result};
use crate::output::{self, Format};
use crate::preview::Scope;
use crate::report::{Mode, Report};

pub fn run(shared: &SharedArgs, args: &ReportArgs, names: &[String]) -> Result<Exit> {
    if args.mode() != Mode::Git && shared.cluster.no_cluster {
        return Err(
            Error::new("--live and --server-side compare with a cluster")
                .with_hint("leave out --no-cluster"),
        );
    }
    if args.interactive {
        interactive::require_terminal()?;
    }
    let comment = Comment::prepare(shared, args, names)?;
    let request = Request {
        args: shared,
        names,
        scope: Scope::Reached,
    };
    let report = session::run(&request, |engine| {
        engine.report(args.compare_options(&shared.general))
    });
    let report = report.inspect_err(|_| comment.iter().for_each(Comment::post_failure))?;
    present(&report, args, &shared.general)?;
    if let Some(comment) = &comment {
        comment.post(&report, &args.output_options())?;
    }
    Ok(Exit::of(&report, args))
}

fn present(report: &Report, args: &ReportArgs, general: &GeneralArgs) -> Result<()> {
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
        None => super::show(&output::format(report, format, &options)?, general),
    }
}
