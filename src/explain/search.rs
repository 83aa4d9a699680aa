//! Finds causes by experiment: undo some edits, and see which fields move.

use std::collections::{BTreeSet, HashMap};

use crate::parallel;

/// A file and an edit in it, each by its number.
pub type EditId = (usize, usize);
pub type Undone = BTreeSet<EditId>;

/// Edits that are undone as one.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Suspect {
    pub edits: Undone,
    /// What has to be undone with them, such as the line that lists a new file.
    pub ties: Undone,
    /// It is tried only if the others leave something unexplained.
    pub is_unlikely: bool,
    /// It stands for a whole file, past a limit.
    pub is_file: bool,
}

impl Suspect {
    pub fn of(edits: impl IntoIterator<Item = EditId>) -> Self {
        Self {
            edits: edits.into_iter().collect(),
            ..Self::default()
        }
    }
}

/// The fields that an experiment moves, each by its number.
#[derive(Clone, Default)]
pub struct Moved {
    pub surely: BTreeSet<usize>,
    /// Those that only come or go with their whole resource.
    pub with_resource: BTreeSet<usize>,
}

impl Moved {
    pub fn of(fields: impl IntoIterator<Item = usize>) -> Self {
        Self {
            surely: fields.into_iter().collect(),
            ..Self::default()
        }
    }
}

pub struct Search<'a> {
    pub suspects: &'a [Suspect],
    pub fields: usize,
    /// Gives nothing where the app then fails to render.
    pub experiment: &'a (dyn Fn(&Undone) -> Option<Moved> + Sync),
    /// How many experiments may be made. Undoing everything is free, since that is the base side.
    pub budget: usize,
    pub threads: usize,
}

/// Suspects, by their numbers.
type Group = BTreeSet<usize>;

struct Progress<'a> {
    search: &'a Search<'a>,
    results: HashMap<Undone, Option<Moved>>,
    spent: usize,
    causes: Vec<Group>,
    weak_causes: Vec<Group>,
}

impl Search<'_> {
    /// For each field, the suspects that cause it. None means that it is not known.
    pub fn run(&self) -> Vec<Group> {
        let mut progress = Progress {
            search: self,
            results: HashMap::new(),
            spent: 0,
            causes: vec![Group::new(); self.fields],
            weak_causes: vec![Group::new(); self.fields],
        };
        let (unlikely, likely): (Vec<_>, Vec<_>) =
            (0..self.suspects.len()).partition(|it| self.suspects[*it].is_unlikely);
        let failing = progress.try_each(&likely);
        for suspect in &failing {
            progress.try_in_company(*suspect, &failing);
        }
        if !progress.unexplained().is_empty() {
            progress.try_each(&unlikely);
        }
        progress.try_together();
        let both = std::iter::zip(progress.causes, progress.weak_causes);
        both.map(|(sure, weak)| if sure.is_empty() { weak } else { sure })
            .collect()
    }

    fn undone<'g>(&self, group: impl IntoIterator<Item = &'g usize>) -> Undone {
        let suspects = group.into_iter().map(|it| &self.suspects[*it]);
        suspects
            .flat_map(|it| it.edits.union(&it.ties))
            .copied()
            .collect()
    }
}

impl Progress<'_> {
    fn everyone(&self) -> Group {
        (0..self.search.suspects.len()).collect()
    }

    fn unexplained(&self) -> BTreeSet<usize> {
        let is_open = |it: &usize| self.causes[*it].is_empty() && self.weak_causes[*it].is_empty();
        (0..self.search.fields).filter(is_open).collect()
    }

    fn blame(&mut self, suspect: usize, moved: &Moved) {
        for field in &moved.surely {
            self.causes[*field].insert(suspect);
        }
        for field in &moved.with_resource {
            self.weak_causes[*field].insert(suspect);
        }
    }

    /// Undoes each alone, and gives those for which that fails.
    fn try_each(&mut self, suspects: &[usize]) -> Group {
        let search = self.search;
        let each = Vec::from_iter(suspects.iter().map(|it| search.undone([it])));
        let distinct = BTreeSet::from_iter(&each).into_iter();
        let new = Vec::from_iter(distinct.filter(|it| !self.results.contains_key(*it)));
        let results = parallel::map(&new, search.threads, |it| (search.experiment)(it));
        self.spent += new.len();
        self.results.extend(new.into_iter().cloned().zip(results));
        let mut failing = Group::new();
        for (suspect, undone) in suspects.iter().zip(&each) {
            match self.results[undone].clone() {
                Some(moved) => self.blame(*suspect, &moved),
                None => _ = failing.insert(*suspect),
            }
        }
        failing
    }

    /// The outer `None` says that the budget is spent.
    fn result(&mut self, group: &Group) -> Option<Option<Moved>> {
        let undone = self.search.undone(group);
        if let Some(known) = self.results.get(&undone) {
            return Some(known.clone());
        }
        if group.len() < self.search.suspects.len() {
            if self.spent >= self.search.budget {
                return None;
            }
            self.spent += 1;
        }
        let result = (self.search.experiment)(&undone);
        self.results.insert(undone, result.clone());
        Some(result)
    }

    /// Takes out of `group` each suspect without which the result still passes the test.
    fn shrink(
        &mut self,
        mut group: Group,
        kept: Option<usize>,
        mut passes: impl FnMut(Option<&Moved>) -> bool,
    ) -> Option<Group> {
        let mut parts = vec![Vec::from_iter(
            group.iter().copied().filter(|it| Some(*it) != kept),
        )];
        // Most have no part in it, so they go by halves.
        while let Some(part) = parts.pop() {
            let rest = Group::from_iter(group.iter().copied().filter(|it| !part.contains(it)));
            if !rest.is_empty() && passes(self.result(&rest)?.as_ref()) {
                group = rest;
            } else if part.len() > 1 {
                let (left, right) = part.split_at(part.len() / 2);
                parts.extend([left.to_vec(), right.to_vec()]);
            }
        }
        Some(group)
    }

    /// An edit that others build on, such as a new helper, is undone with as few of them as will do.
    fn try_in_company(&mut self, suspect: usize, failing: &Group) -> Option<()> {
        let start = match self.result(failing) {
            Some(Some(_)) => failing.clone(),
            _ => self.everyone(),
        };
        self.result(&start)??;
        let group = self.shrink(start, Some(suspect), |moved| moved.is_some())?;
        let moved = self.result(&group)??;
        self.blame(suspect, &moved);
        Some(())
    }

    /// Where two edits each suffice, neither shows by itself.
    fn try_together(&mut self) -> Option<()> {
        let mut open = self.unexplained();
        if open.is_empty() {
            return None;
        }
        open = &open & &self.result(&self.everyone())??.surely;
        while let Some(&field) = open.first() {
            // These have so far moved whenever `field` has, so they have its causes.
            let mut alike = open.clone();
            let group = self.shrink(self.everyone(), None, |moved| {
                let moves = |field: &usize| moved.is_some_and(|it| it.surely.contains(field));
                alike.retain(|it| moves(it) == moves(&field));
                moves(&field)
            })?;
            for field in &alike {
                self.causes[*field].clone_from(&group);
            }
            open = &open - &alike;
        }
        Some(())
    }
}
