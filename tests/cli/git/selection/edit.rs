//! One random edit to a generated repository.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use super::layout::{Layout, MARK};

/// Makes an edit, and says what it was.
pub fn make(layout: &mut Layout<'_>) -> String {
    let file = layout.rng.choice(&layout.files).unwrap().clone();
    let link = layout.rng.choice(&layout.links).cloned();
    let edit = match (layout.rng.u8(..16), link) {
        (0..=2, _) => add(layout),
        (3, _) => delete(layout, &file),
        (4, _) => rename(layout, &file),
        (5, _) => make_executable(layout, &file),
        (6, _) => turn_into_link(layout, &file),
        (7, Some((link, _))) => delete(layout, &link),
        (8, Some((link, place))) => retarget(layout, &link, &place),
        _ => rewrite(layout, &file),
    };
    format!("{edit}, {}", record(layout))
}

fn add(layout: &mut Layout<'_>) -> String {
    let (path, content) = layout.rng.choice(&layout.vacancies).unwrap();
    layout.repo.write(path, content);
    format!("add {path}")
}

fn delete(layout: &Layout<'_>, path: &str) -> String {
    layout.repo.remove(path);
    format!("delete {path}")
}

fn rename(layout: &Layout<'_>, path: &str) -> String {
    let (folder, name) = path.rsplit_once('/').unwrap();
    let root = layout.repo.root();
    fs::rename(root.join(path), root.join(format!("{folder}/z-{name}"))).unwrap();
    format!("rename {path}")
}

fn make_executable(layout: &Layout<'_>, path: &str) -> String {
    fs::set_permissions(layout.repo.root().join(path), Permissions::from_mode(0o755)).unwrap();
    format!("make {path} executable")
}

fn rewrite(layout: &Layout<'_>, path: &str) -> String {
    layout.repo.write(path, edited(layout, path));
    format!("rewrite {path}")
}

fn turn_into_link(layout: &Layout<'_>, path: &str) -> String {
    layout
        .repo
        .write("store/new", edited(layout, path))
        .remove(path);
    layout.link(path, "store/new");
    format!("turn {path} into a link")
}

/// A link to a file then leads to an edited copy, and one to a folder leads nowhere.
fn retarget(layout: &Layout<'_>, link: &str, place: &str) -> String {
    if layout.repo.root().join(place).is_file() {
        layout.repo.write("store/new", edited(layout, place));
    }
    layout.link(link, "store/new");
    format!("retarget {link}")
}

fn edited(layout: &Layout<'_>, path: &str) -> String {
    let content = fs::read_to_string(layout.repo.root().join(path)).unwrap();
    content.replace(MARK, "rev-1") + "\n"
}

fn record(layout: &mut Layout<'_>) -> &'static str {
    match layout.rng.u8(..3) {
        0 => "unstaged",
        1 => {
            layout.submodule.git(&["add", "--all"]);
            layout.repo.git(&["add", "--all"]);
            "staged"
        }
        _ => {
            layout.submodule.commit();
            layout.repo.commit();
            "committed"
        }
    }
}
