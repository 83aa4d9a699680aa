//! The main command: the report on a change.

use std::io::{IsTerminal, stdout};

use super::link::check_json_survives;
use crate::cli::args::{GeneralArgs, ReportArgs, SharedArgs};
use crate::cli::comment::Comment;
use crate::cli::environments::Chosen;
use crate::cli::exit::Exit;
use crate::cli::session::{self, Request};
use crate::cli::{external_diff, interactive};
use crate::error::{Error, Result};
use crate::mask::Masked;
use crate::output::{self, Format};
use crate::preview::{self, Scope};
use crate::report::{Mode, Report};

pub fn run(
    shared: &SharedArgs,
    args: &ReportArgs,
    names: &[String],
    chosen: &Chosen,
) -> Result<Exit> {
    check_mode(shared, args, chosen)?;
    chosen.warn_of_idle_gates(shared);
    if args.interactive {
        interactive::require_terminal()?;
    }
    let is_json = args.output == Some(Format::Json);
    if is_json && args.exit_code {
        check_json_survives(Exit::Differences)?;
    }
    let comment = Comment::prepare(shared, args, names, chosen)?;
    let report = report(shared, args, names, chosen);
    let report = report.inspect_err(|_| comment.iter().for_each(Comment::post_failure))?;
    let exit = match report.environments.is_empty() {
        true => Exit::of(&report, args, &shared.gates),
        false => Exit::of_environments(&report, chosen),
    };
    let checked = is_json.then(|| check_json_survives(exit)).transpose();
    let presented = checked.and_then(|_| present(&report, args, &shared.general));
    // An earlier commit's comment must not stay up because a file could not be written.
    let posted = comment.map(|it| it.post(&report, &args.output_options()));
    presented.and(posted.transpose()).map(|_| exit)
}

fn check_mode(shared: &SharedArgs, args: &ReportArgs, chosen: &Chosen) -> Result<()> {
    if args.mode().is_live() && shared.cluster.no_cluster && chosen.is_empty() {
        let flags = if args.drift {
            "--drift compares"
        } else {
            "--live and --server-side compare"
        };
        return Err(
            Error::new(format!("{flags} with a cluster")).with_hint("leave out --no-cluster")
        );
    }
    let rivals = [
        ("--target", shared.sides.target.is_some()),
        ("--against", args.against.is_some()),
        ("--server-side", args.server_side),
        ("--with-repo", !shared.sides.with_repo.is_empty()),
        (
            "--target-kube-version",
            shared.rendering.target_kube_version.is_some(),
        ),
    ];
    if let Some((flag, _)) = rivals.iter().find(|(_, is_given)| *is_given && args.drift) {
        return Err(Error::new(format!(
            "--drift compares the cluster with the base alone, so {flag} cannot apply"
        ))
        .with_hint("leave out one of the two; --base names the revision to audit against"));
    }
    match args.against {
        Some(_) => chosen.require_one("--against"),
        None => Ok(()),
    }
}

fn scope(args: &ReportArgs) -> Scope {
    match args.mode() {
        Mode::Git => Scope::Reached,
        Mode::Live | Mode::ServerSide | Mode::Against => Scope::Named,
        Mode::Drift => Scope::Audit,
    }
}

fn report(
    shared: &SharedArgs,
    args: &ReportArgs,
    names: &[String],
    chosen: &Chosen,
) -> Result<Masked<Report>> {
    if !chosen.is_empty() && args.against.is_none() {
        let options = |index: usize| {
            let own = &chosen.environments[index].cli;
            own.report.compare_options(&own.shared.general)
        };
        return chosen.run(
            shared,
            names,
            |it| scope(&it.report),
            |all| all.diff(options),
        );
    }
    let request = Request {
        args: shared,
        names,
        scope: scope(args),
    };
    session::run(&request, |engine| {
        let options = args.compare_options(&shared.general);
        match &args.against {
            Some(other) => preview::against(engine, other, options),
            None => preview::diff(engine, options),
        }
    })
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
