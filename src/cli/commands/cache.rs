//! `cache info` and `cache clean`.

use indicatif::HumanBytes;

use crate::cache::{Cache, Usage};
use crate::cli::args::{CacheAction, CacheArgs, SharedArgs};
use crate::cli::exit::Exit;
use crate::error::{Error, Result};
use crate::output;

pub fn run(shared: &SharedArgs, args: &CacheArgs) -> Result<Exit> {
    let directory = shared.rendering.cache_dir().ok_or_else(|| {
        Error::new("there is no cache, since neither XDG_CACHE_HOME nor HOME is set")
            .with_hint("name a folder with --cache-dir")
    })?;
    let cache = Cache::open(&directory);
    let (heading, Usage { entries, bytes }) = match args.action {
        CacheAction::Info => ("Cache:  ", cache.info()),
        CacheAction::Clean => ("Emptied:", cache.clean()?),
    };
    output::print(&format!(
        "{heading} {}\nEntries: {entries}\nSize:    {}\n",
        directory.display(),
        HumanBytes(bytes)
    ))?;
    Ok(Exit::Success)
}
