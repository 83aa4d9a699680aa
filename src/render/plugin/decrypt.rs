//! Stands in for the helm-secrets plugin, with the real sops where that may run and has the key.

use std::fs;
use std::sync::Arc;

use crate::cache::Key;
use crate::error::Result;
use crate::manifest::{decode_lossy, yaml};
use crate::process::{self, Command, TempDir};
use crate::render::located::LocatedSource;
use crate::render::paths;
use crate::sops::{self, Encrypted};

/// What helm gets in place of a file that SOPS has encrypted. Nothing for any other file.
///
/// A file parameter `is_one_value`, while a value file has many.
pub fn open_for_helm(
    located: &LocatedSource<'_>,
    (file, content): (&str, &[u8]),
    is_one_value: bool,
    encrypted: &mut Encrypted,
) -> Option<Arc<[u8]>> {
    let open = match is_one_value {
        true => sops::open_whole,
        false => sops::open_values,
    };
    let mut own = Encrypted::default();
    let opened = open(file, &decode_lossy(content), &mut own)?;
    let Some(decrypted) = decrypt(located, file, content) else {
        encrypted.merge(own);
        return Some(opened.into_bytes().into());
    };
    let documents = |text: &str| match is_one_value {
        true => text.into(),
        false => yaml::parse_documents(text).unwrap_or_default().into(),
    };
    encrypted.note_decrypted(&documents(&opened), &documents(&decode_lossy(&decrypted)));
    Some(decrypted)
}

/// The file says which key service sops is to call with the user's login, so this needs permission.
fn decrypt(located: &LocatedSource<'_>, file: &str, content: &[u8]) -> Option<Arc<[u8]>> {
    let renderer = located.renderer;
    if !renderer.permissions.allows_everything() {
        return None;
    }
    let program = process::find_program("sops")?;
    let run = || -> Result<_> {
        let folder = TempDir::new()?;
        // Its ending tells sops the format.
        let copy = folder.path().join(format!("_{}", paths::file_name(file)));
        fs::write(&copy, content)?;
        let mut command = Command::new(&program);
        command
            .current_dir(folder.path())
            .arg("--decrypt")
            .arg(copy);
        Ok(command.run_checked()?.stdout.into())
    };
    let complain = |error: &_| log::info!("cannot decrypt {file}: {error}");
    let key = Key::builder("sops").add(file).add(content).finish();
    let memo = &renderer.plugins.decrypted;
    memo.get_or_compute(key, || run().inspect_err(complain).ok())
}
