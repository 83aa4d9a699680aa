//! Writes a repository's files, some of them behind symlinks or in a submodule.

use fastrand::Rng;

use crate::support::Repo;

/// Stands in a file wherever editing it changes the render.
pub const MARK: &str = "rev-0";
pub const SUBMODULE: &str = "vendor";

pub struct Layout<'a> {
    pub repo: &'a Repo,
    pub submodule: Repo,
    pub rng: Rng,
    /// Regular files, by their path from the repository's root.
    pub files: Vec<String>,
    /// Each symlink's path, and the path that it leads to.
    pub links: Vec<(String, String)>,
    /// Files that are absent but would matter, with their content.
    pub vacancies: Vec<(String, String)>,
}

impl<'a> Layout<'a> {
    pub fn new(repo: &'a Repo, seed: u64) -> Self {
        Self {
            submodule: Repo::init(repo.root().join(SUBMODULE)),
            repo,
            rng: Rng::with_seed(seed),
            files: Vec::new(),
            links: Vec::new(),
            vacancies: Vec::new(),
        }
    }

    /// Whether this repository uses one more feature.
    pub fn maybe(&mut self) -> bool {
        self.rng.u8(..3) > 0
    }

    /// Makes `content` readable at `path`.
    pub fn file(&mut self, path: &str, content: &str) {
        let place = self.place(path, 6);
        self.repo.write(&place, content);
        self.files.push(place);
    }

    /// A file that is there from the start, or else may be added by an edit.
    pub fn optional_file(&mut self, path: &str, content: &str) {
        match self.rng.bool() {
            true => self.file(path, content),
            false => self.vacancy(path, content),
        }
    }

    pub fn vacancy(&mut self, path: &str, content: &str) {
        self.vacancies.push((path.to_owned(), content.to_owned()));
    }

    /// Where to write the files of the folder `path`, which must name nothing outside itself.
    pub fn folder(&mut self, path: &str) -> String {
        self.place(path, 3)
    }

    /// `path` itself or, one time in `odds`, a place to which `path` is made a link.
    fn place(&mut self, path: &str, odds: u8) -> String {
        if self.rng.u8(..odds) > 0 {
            return path.to_owned();
        }
        let store = if self.rng.bool() { SUBMODULE } else { "store" };
        let place = format!("{store}/{}", path.replace('/', "-"));
        self.link(path, &place);
        self.links.push((path.to_owned(), place.clone()));
        place
    }

    /// Both paths start at the repository's root.
    pub fn link(&self, path: &str, place: &str) {
        let up = "../".repeat(path.matches('/').count());
        self.repo.symlink(path, &format!("{up}{place}"));
    }

    /// Commits everything to `main`, and starts a branch.
    pub fn commit(&self) {
        self.submodule.write("README.md", "Shared files\n").commit();
        self.submodule.branch("topic");
        let modules =
            format!("[submodule \"{SUBMODULE}\"]\npath = {SUBMODULE}\nurl = ../vendor.git\n");
        self.repo
            .write(".gitmodules", modules)
            .commit()
            .branch("topic");
    }

    /// Takes the branch back to `main`.
    pub fn restore(&self) {
        for repo in [&self.submodule, self.repo] {
            repo.git(&["reset", "--quiet", "--hard", "main"]);
            repo.git(&["clean", "--quiet", "--force", "-d"]);
        }
    }
}
