//! `generate`: the Applications that an ApplicationSet yields.

use std::path::Path;

use super::render::{manifests_text, report_failures};
use crate::cli::args::{GenerateArgs, ManifestFormat, SharedArgs};
use crate::cli::exit::Exit;
use crate::cli::session::{self, Request};
use crate::error::Result;
use crate::preview::Scope;

pub fn run(shared: &SharedArgs, args: &GenerateArgs) -> Result<Exit> {
    let request = Request {
        args: shared,
        names: &[],
        scope: Scope::Definitions,
    };
    let path = shared.sides.locate(Path::new(&args.set));
    let (sets, warnings) = session::run(&request, |engine| {
        engine.generate(&args.set, &path, shared.general.show_secrets)
    })?;
    let (generated, failed) = report_failures(sets, &warnings);
    // An empty list on stdout could be taken for a set that yields nothing.
    if !failed || generated.iter().any(|(_, apps)| !apps.is_empty()) {
        let format = args.output.unwrap_or(ManifestFormat::Yaml);
        super::show(&manifests_text(&generated, format)?, &shared.general)?;
    }
    Ok(Exit::failed_if(failed))
}
