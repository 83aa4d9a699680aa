//! A random repository of nested parents, sets, shared bases and charts, some of them broken.

use fastrand::Rng;

use crate::support::{REPO_URL, Repo, application, config_map};

const CHART: &str = "apiVersion: v2\nname: chart\nversion: 0.1.0\n";
/// Stands in a file wherever editing it changes a render.
const MARK: &str = "rev-0";
const BROKEN: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {\n";

pub struct Fleet<'a> {
    repo: &'a Repo,
    rng: Rng,
    names: usize,
    /// What an edit may change.
    files: Vec<String>,
    /// Folders that an app or a set looks through.
    folders: Vec<String>,
    pub has_broken_parent: bool,
}

pub enum Edit {
    /// To a README or a CI file.
    Ancillary,
    /// To a manifest that nothing reads.
    Stray,
    Other(String),
}

impl<'a> Fleet<'a> {
    /// Commits a repository whose one root is `boot/root.yaml`.
    pub fn new(repo: &'a Repo, seed: u64) -> Self {
        let rng = Rng::with_seed(seed);
        let mut fleet = Self {
            repo,
            rng,
            names: 0,
            files: Vec::new(),
            folders: Vec::new(),
            has_broken_parent: false,
        };
        fleet.file("bases/common/kustomization.yaml", "resources: [cm.yaml]\n");
        fleet.file("bases/common/cm.yaml", &config_map("common", MARK));
        fleet.file("charts/service/Chart.yaml", CHART);
        fleet.file("charts/service/values.yaml", &format!("shared: {MARK}\n"));
        let shown = format!("{MARK} {{{{ .Values.shared }}}} {{{{ .Values.own }}}}");
        fleet.file(
            "charts/service/templates/cm.yaml",
            &config_map("service", &shown),
        );
        let mut children = fleet.children(2);
        if fleet.rng.u8(..3) == 0 {
            children.push(parent_app("boot", "boot"));
        }
        let root = fleet.parent("root", &children);
        repo.write("boot/root.yaml", root).commit();
        fleet
    }

    fn file(&mut self, path: &str, content: &str) {
        self.repo.write(path, content);
        self.files.push(path.to_owned());
    }

    fn children(&mut self, levels: u8) -> Vec<String> {
        (0..self.rng.usize(2..4))
            .map(|_| self.app(levels))
            .collect()
    }

    /// Writes an app's files, and returns its manifest.
    fn app(&mut self, levels: u8) -> String {
        self.names += 1;
        let name = format!("app{}", self.names);
        match self.rng.u8(..if levels > 0 { 6 } else { 4 }) {
            0 => self.set(&name),
            1 => {
                self.file(&format!("values/{name}.yaml"), &format!("own: {MARK}\n"));
                application(&name, "charts/service")
                    + &format!("    helm: {{valueFiles: [/values/{name}.yaml]}}\n")
            }
            2 | 3 => {
                self.leaf(&format!("leaves/{name}"));
                application(&name, &format!("leaves/{name}"))
            }
            _ => {
                let children = self.children(levels - 1);
                self.parent(&name, &children)
            }
        }
    }

    fn leaf(&mut self, folder: &str) {
        let content = if self.rng.u8(..8) == 0 {
            BROKEN.to_owned()
        } else {
            config_map("own", MARK)
        };
        self.file(&format!("{folder}/cm.yaml"), &content);
        if self.rng.bool() {
            let up = "../".repeat(folder.split('/').count());
            self.file(
                &format!("{folder}/kustomization.yaml"),
                &format!("resources: [cm.yaml, {up}bases/common]\n"),
            );
        }
        self.folders.push(folder.to_owned());
    }

    fn set(&mut self, name: &str) -> String {
        for member in ["a", "b"] {
            self.leaf(&format!("sets/{name}/{name}-{member}"));
        }
        self.folders.push(format!("sets/{name}/{name}-new"));
        format!(
            "---
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: {name}
spec:
  generators: [git: {{repoURL: '{REPO_URL}', revision: HEAD, directories: [path: 'sets/{name}/*']}}]
  template:
    metadata: {{name: '{{{{path.basename}}}}'}}
    spec:
      project: default
      destination: {{server: 'https://kubernetes.default.svc', namespace: default}}
      source: {{repoURL: '{REPO_URL}', targetRevision: HEAD, path: '{{{{path}}}}'}}
"
        )
    }

    /// As plain files, a kustomization that may rename them, or a chart.
    fn parent(&mut self, name: &str, children: &[String]) -> String {
        let folder = format!("parents/{name}");
        let mut contents = children.to_vec();
        if self.rng.u8(..7) == 0 {
            self.has_broken_parent = true;
            contents.push(BROKEN.to_owned());
        }
        let names = Vec::from_iter((0..contents.len()).map(|index| format!("{index}.yaml")));
        let kind = self.rng.u8(..3);
        for (file, content) in names.iter().zip(&contents) {
            match kind {
                0 => self.file(
                    &format!("{folder}/templates/{file}"),
                    &content.replace("{{", "{{ `{{` }}"),
                ),
                _ => self.file(&format!("{folder}/{file}"), content),
            }
        }
        let suffix = self.rng.choice(["", "-x"]).unwrap();
        match kind {
            0 => self.file(&format!("{folder}/Chart.yaml"), CHART),
            1 => self.file(
                &format!("{folder}/kustomization.yaml"),
                &format!("nameSuffix: '{suffix}'\nresources: {names:?}\n"),
            ),
            _ => {}
        }
        parent_app(name, &folder)
    }

    /// Edits the working tree.
    pub fn edit(&mut self) -> Edit {
        let file = self.rng.choice(&self.files).unwrap().clone();
        let content = std::fs::read_to_string(self.repo.root().join(&file)).unwrap();
        let (path, content) = match self.rng.u8(..12) {
            0 => {
                self.repo
                    .write("README.md", "Words\n")
                    .write(".github/workflows/ci.yaml", "on: push\n");
                return Edit::Ancillary;
            }
            1 => {
                self.repo.write("stray/cm.yaml", config_map("stray", MARK));
                return Edit::Stray;
            }
            2 => {
                self.repo.remove(&file);
                return Edit::Other(format!("delete {file}"));
            }
            3 => (file, BROKEN.to_owned()),
            4 => (
                format!(
                    "{}/new.yaml",
                    self.rng.choice(&self.folders).map_or("charts", |it| it)
                ),
                config_map("new", MARK),
            ),
            _ if content == BROKEN => (file, config_map("mended", MARK)),
            _ if content.contains(MARK) => (file, content.replace(MARK, "rev-1")),
            _ => (
                file,
                content
                    .replace("path: leaves/", "path: bases/common # ")
                    .replace("-x'", "-y'"),
            ),
        };
        self.repo.write(&path, &content);
        Edit::Other(format!("write {path}:\n{content}"))
    }

    pub fn undo(&self) {
        self.repo.git(&["reset", "--quiet", "--hard"]);
        self.repo.git(&["clean", "--quiet", "--force", "-d"]);
    }
}

fn parent_app(name: &str, folder: &str) -> String {
    crate::preview::parent(name, folder, "argocd")
}
