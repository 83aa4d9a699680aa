//! The files in a packaged chart.

use std::io::{Read, Take};

use flate2::read::MultiGzDecoder;

use crate::error::{Error, ErrorKind, Result};
use crate::template::{path, unsupported};

/// Helm refuses a larger file since 3.17.3.
pub const MAX_FILE: usize = 5 * 1024 * 1024;
/// Helm refuses an archive that unpacks to more.
const MAX_ARCHIVE: u64 = 100 * 1024 * 1024;

/// The tar file in a packaged chart, as far as Helm reads it.
pub fn decompress(content: &[u8]) -> Take<impl Read> {
    MultiGzDecoder::new(content).take(MAX_ARCHIVE)
}

/// Each file by its path in the chart, in the archive's order.
pub fn unpack(content: &[u8]) -> Result<Vec<(String, Vec<u8>)>> {
    // Which damage Go's reader forgives is for helm to say.
    let damaged = |error| Error::from(error).with_kind(ErrorKind::Unsupported);
    let mut archive = tar::Archive::new(decompress(content));
    let mut files = Vec::new();
    for entry in archive.entries().map_err(damaged)? {
        let mut entry = entry.map_err(damaged)?;
        let kind = entry.header().entry_type();
        if kind.is_dir() || kind.is_pax_global_extensions() {
            continue;
        }
        let name = String::from_utf8_lossy(&entry.path_bytes()).into_owned();
        let (folder, inner) = name.split_once('/').unwrap_or_default();
        let is_plain =
            path::clean(inner) == inner && !inner.starts_with('/') && !inner.starts_with("..");
        if !kind.is_file()
            || !is_plain
            || folder == "Chart.yaml"
            || name.contains(['\\', ':', '\u{fffd}'])
        {
            return Err(unsupported(format_args!("the entry {name} in an archive")));
        }
        let mut data = Vec::new();
        entry.read_to_end(&mut data).map_err(damaged)?;
        if data.len() as u64 != entry.size() {
            return Err(unsupported(
                "an archive that is cut short or unpacks to over 100 MiB",
            ));
        }
        files.push((inner.to_owned(), data));
    }
    if archive.into_inner().limit() == 0 {
        return Err(unsupported("an archive that unpacks to over 100 MiB"));
    }
    Ok(files)
}
