//! `generate`: the Applications that an ApplicationSet yields.

use std::path::Path;

use super::render::{manifests_text, remark};
use crate::cli::args::{AppsFormat, GenerateArgs, ManifestFormat, SharedArgs};
use crate::cli::exit::Exit;
use crate::cli::session::{self, Request};
use crate::error::Result;
use crate::manifest::Resource;
use crate::output::single_line;
use crate::preview::{self, Manifests, Scope};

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
        let text = match args.output.unwrap_or(AppsFormat::Yaml) {
            AppsFormat::Yaml => manifests_text(&sets, ManifestFormat::Yaml, exit)?,
            AppsFormat::Json => manifests_text(&sets, ManifestFormat::Json, exit)?,
            AppsFormat::Name => names(&sets),
        };
        super::show(&text, &shared.general)?;
    }
    Ok(exit)
}

fn names(sets: &Manifests) -> String {
    let apps = sets.apps.iter().flat_map(|set| &set.objects);
    let line = |app: Resource| single_line(&format!("{}/{}", app.namespace(), app.name())) + "\n";
    apps.cloned().map(Resource::new).map(line).collect()
}
