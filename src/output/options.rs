//! What the user may choose about a printed report.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Each changed field with its old and new value
    #[default]
    Fields,
    /// A unified diff of each resource's YAML
    Unified,
    /// Findings, images and one line per resource
    Summary,
    /// The whole report, for programs
    Json,
    /// A pull request comment for GitHub or GitLab
    Markdown,
    /// One self-contained page
    Html,
}

#[derive(Clone, Debug)]
pub struct Options {
    pub color: bool,
    /// The terminal's columns. Without them nothing is wrapped, so that lines can be searched.
    pub width: Option<usize>,
    /// Unchanged lines around a changed one.
    pub context_lines: usize,
    /// Folds nothing, and prints every app on its own.
    pub show_hidden: bool,
    /// Resources of which nothing is folded, as `NAME` or `KIND/NAME`.
    pub unfold: Vec<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            color: false,
            width: None,
            context_lines: 3,
            show_hidden: false,
            unfold: Vec::new(),
        }
    }
}
