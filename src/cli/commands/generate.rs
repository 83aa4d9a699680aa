//! `generate`: the Applications that an ApplicationSet yields.

use std::path::Path;

use super::render::{manifests_text, remark};
use crate::cli::args::{GenerateArgs, ManifestFormat, SharedArgs};
use crate::cli::exit::Exit;
use crate::cli::session::{self, Request};
use crate::error::Result;
use crate::preview::{self, Scope};

pub fn run(shared: &SharedArgs, args: &GenerateArgs) -> Result<Exit> {
    let request = Request {
        args: shared,
        names: &[],
        scope: Scope::Definitions,
    };
    let path = shared.sides.locate(Path::new(&args.set));
    let sets = session::run(&request, |engine| {
        preview::generate(engine, &args.set, &path, shared.general.show_secrets)
    })?;
    let exit = remark(&sets, &shared.gates);
    // An empty list on stdout could be taken for a set that yields nothing.
    if exit != Exit::Failed || sets.apps.iter().any(|set| !set.objects.is_empty()) {
        let format = args.output.unwrap_or(ManifestFormat::Yaml);
        super::show(&manifests_text(&sets, format, exit)?, &shared.general)?;
    }
    Ok(exit)
}
