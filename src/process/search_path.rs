//! Finding programs, never through a relative entry of `PATH`: that would let the files in the
//! working directory, which are the branch's, choose the program.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

/// `PATH` without its relative and empty entries, if it has any.
pub fn mended_path() -> Option<OsString> {
    let (absolute, relative): (Vec<_>, Vec<_>) =
        env::split_paths(&env::var_os("PATH")?).partition(|folder| folder.is_absolute());
    if relative.is_empty() {
        return None;
    }
    // An empty value would itself mean the working directory.
    let folders = env::join_paths(absolute).ok().filter(|it| !it.is_empty());
    Some(folders.unwrap_or_else(|| "/dev/null".into()))
}

/// The absolute path of a program, given by its name or by a path.
pub fn find_program(program: impl AsRef<OsStr>) -> Option<PathBuf> {
    let folders = mended_path().or_else(|| env::var_os("PATH"));
    let here = env::current_dir().unwrap_or_else(|_| Path::new("/").to_owned());
    which::which_in(program, folders, here).ok()
}
