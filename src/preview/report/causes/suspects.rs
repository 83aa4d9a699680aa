//! Groups the edits that reach an app into what is undone at a time.

use std::collections::{BTreeMap, HashMap};

use super::files::{Files, files_of};
use crate::explain::{EditId, Suspect, Undone};
use crate::git::paths;
use crate::manifest::well_known::is_kustomization;
use crate::side::Side;

/// With more suspects than this for one app, the files that have the most count as one each.
const MOST_EDITS: usize = 60;
/// With more files than this, causes are unknown.
const MOST_FILES: usize = 200;

/// What an experiment costs, which decides how small a suspect is.
#[derive(Clone, Copy, PartialEq)]
pub enum Cost {
    /// Only the edited documents are read again.
    Documents,
    Render,
    /// A set's generators run, to which a new file is all or nothing.
    Expansion,
    Program,
}

impl Cost {
    /// How many experiments may be made.
    pub fn budget(self, suspects: usize) -> usize {
        match self {
            Self::Program => suspects,
            Self::Documents | Self::Render | Self::Expansion => 2 * suspects + 16,
        }
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Group {
    Edit(usize),
    Hunk(usize),
    Remarks,
    File,
}

/// The `inherited` suspects reach the app through its definition. They are never split, since that
/// would cost its parent more renders.
pub fn of(files: &Files<'_>, own: &[usize], inherited: Vec<Suspect>, cost: Cost) -> Vec<Suspect> {
    let own = own.iter().flat_map(|file| files.all_edits(*file));
    let (single, several): (Vec<_>, Vec<_>) = inherited
        .into_iter()
        .partition(|it| it.edits.len() == 1 && it.ties.is_empty());
    let mut edits = Undone::from_iter(own.chain(single.into_iter().flat_map(|it| it.edits)));
    for suspect in &several {
        edits.retain(|it| !suspect.edits.contains(it));
    }
    let mut groups = BTreeMap::<_, Undone>::new();
    for edit in edits {
        groups
            .entry((edit.0, group(files, edit, cost)))
            .or_default()
            .insert(edit);
    }
    let suspect = |((file, _), edits): ((usize, Group), Undone)| Suspect {
        is_file: files.edits(file).is_none(),
        is_unlikely: (files.edits(file))
            .is_some_and(|all| edits.iter().all(|it| all.is_remark(it.1))),
        edits,
        ties: Undone::new(),
    };
    let mut suspects = Vec::from_iter(groups.into_iter().map(suspect).chain(several));
    if cost != Cost::Documents {
        suspects = within_limits(suspects);
        tie(files, &mut suspects);
    }
    suspects
}

fn group(files: &Files<'_>, (file, edit): EditId, cost: Cost) -> Group {
    match (files.edits(file), cost) {
        (None, _) => Group::File,
        (Some(_), Cost::Expansion) if files.comes_or_goes(file) => Group::File,
        (Some(edits), Cost::Program) => Group::Hunk(edits.hunk(edit)),
        (Some(edits), _) if edits.is_remark(edit) => Group::Remarks,
        (Some(_), _) => Group::Edit(edit),
    }
}

fn within_limits(suspects: Vec<Suspect>) -> Vec<Suspect> {
    let mut count = suspects.len();
    let mut by_file = BTreeMap::<_, Vec<Suspect>>::new();
    for suspect in suspects {
        by_file
            .entry(files_of(&suspect.edits))
            .or_default()
            .push(suspect);
    }
    if by_file.len() > MOST_FILES {
        return Vec::new();
    }
    let mut by_size = Vec::from_iter(by_file.into_values());
    by_size.sort_by_key(|it| std::cmp::Reverse(it.len()));
    for own in by_size.iter_mut().take_while(|it| it.len() > 1) {
        if count > MOST_EDITS {
            count -= own.len() - 1;
            let whole = Suspect {
                is_file: true,
                ..Suspect::of(own.drain(..).flat_map(|it| it.edits))
            };
            own.push(whole);
        }
    }
    by_size.concat()
}

/// A file that comes or goes is undone along with the line that lists it, or the render would fail.
fn tie(files: &Files<'_>, suspects: &mut [Suspect]) {
    let all = Undone::from_iter(suspects.iter().flat_map(|it| &it.edits).copied());
    let mut by_name = HashMap::<&str, Vec<(usize, &str)>>::new();
    for file in files_of(&all)
        .into_iter()
        .filter(|it| files.comes_or_goes(*it))
    {
        let path = files.path(file);
        let listed = if is_kustomization(path) {
            paths::parent(path)
        } else {
            path
        };
        by_name
            .entry(last_part(listed))
            .or_default()
            .push((file, listed));
    }
    if by_name.is_empty() {
        return;
    }
    let mut links = Vec::new();
    for &(lister, edit) in &all {
        for value in files
            .edits(lister)
            .into_iter()
            .flat_map(|it| it.values(edit))
        {
            let named = by_name.get(last_part(value)).into_iter().flatten();
            let named =
                named.filter(|it| it.0 != lister && leads_to(files.path(lister), value, it.1));
            links.extend(named.map(|it| (it.0, (lister, edit))));
        }
    }
    for suspect in suspects {
        // What a file that comes back lists has to come back too.
        while let Some((file, line)) = links.iter().find(|(file, line)| {
            let undone = &suspect.edits | &suspect.ties;
            match (files.is_undone(*file, &undone), undone.contains(line)) {
                (true, false) => true,
                (false, true) => {
                    files.exists(*file, Side::Base) || is_only_there(files, *file, &links)
                }
                _ => false,
            }
        }) {
            suspect
                .ties
                .extend(files.all_edits(*file).into_iter().chain([*line]));
        }
    }
}

/// Undoing such a file or its one line comes to the same, which saves a render.
fn is_only_there(files: &Files<'_>, file: usize, links: &[(usize, EditId)]) -> bool {
    files.count(file) == 1 && links.iter().filter(|it| it.0 == file).count() == 1
}

fn last_part(path: &str) -> &str {
    paths::components(path).next_back().unwrap_or_default()
}

/// An app's value files start in a folder that its own file does not tell.
fn leads_to(lister: &str, value: &str, path: &str) -> bool {
    if is_kustomization(lister) {
        return paths::normalize(&paths::join(paths::parent(lister), value)).as_deref()
            == Some(path);
    }
    let named = paths::components(value)
        .filter(|it| !it.starts_with('$') && !it.trim_matches('.').is_empty());
    std::iter::zip(named.rev(), paths::components(path).rev()).all(|(one, other)| one == other)
}
