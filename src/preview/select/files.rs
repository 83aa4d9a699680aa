//! What a file could be, going by its name. This is asked only where an app's inputs are not known.

const DOCUMENTS: [&str; 10] = [
    "adoc", "gif", "jpeg", "jpg", "markdown", "md", "mdx", "pdf", "png", "rst",
];
const NOTICES: [&str; 11] = [
    "authors",
    "changelog",
    "codeowners",
    "contributing",
    "copying",
    "licence",
    "license",
    "maintainers",
    "notice",
    "owners",
    "readme",
];
/// How the names start of what sets up CI, linters and editors, be it a file or a folder.
const TOOL_SETTINGS: [&str; 34] = [
    ".argocd-diff.",
    ".buildkite",
    ".circleci",
    ".devcontainer",
    ".dockerignore",
    ".drone",
    ".editorconfig",
    ".forgejo",
    ".gitea",
    ".github",
    ".gitignore",
    ".gitlab",
    ".gitleaks",
    ".idea",
    ".markdownlint",
    ".mergify",
    ".mise",
    ".pre-commit",
    ".prettier",
    ".readthedocs",
    ".renovate",
    ".shellcheckrc",
    ".tool-versions",
    ".travis",
    ".vscode",
    ".woodpecker",
    ".yamlfmt",
    ".yamllint",
    ".zed",
    "azure-pipelines.",
    "bitbucket-pipelines.",
    "jenkinsfile",
    "mkdocs.y",
    "renovate.json",
];
const DOCS_FOLDERS: [&str; 2] = ["doc/", "docs/"];

/// A document, a licence, or the settings of CI or an editor.
pub fn is_ancillary(path: &str) -> bool {
    let path = path.to_ascii_lowercase();
    let name = path.rsplit('/').next().unwrap_or_default();
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    let is_notice = NOTICES.contains(&stem.split(['-', '_']).next().unwrap_or(stem));
    DOCUMENTS.contains(&extension)
        || (is_notice && matches!(extension, "" | "txt"))
        || path
            .split('/')
            .any(|part| part == ".ci" || TOOL_SETTINGS.iter().any(|it| part.starts_with(it)))
}

/// Whether an app of which nothing is known could read the file.
pub fn could_be_input(path: &str) -> bool {
    !is_ancillary(path) && !DOCS_FOLDERS.iter().any(|folder| path.starts_with(folder))
}

/// Whether it could be a manifest or a value file.
pub fn could_be_manifest(path: &str) -> bool {
    let extensions = [".yaml", ".yml", ".json", ".jsonnet", ".libsonnet"];
    could_be_input(path) && extensions.iter().any(|it| path.ends_with(it))
}
