//! Checks the programs that a preview runs, and the names under which this one is found.

use super::checklist::{Check, Verdict};
use crate::cache::Cache;
use crate::cli::args::RenderingArgs;
use crate::cli::commands::link::{self, KUBECTL_PLUGIN, LINKS};
use crate::cli::parse::program_name;
use crate::process::Command;
use crate::render::{HelmEngine, ToolKind, Tools};
use crate::side::Side;

pub fn tools(args: &RenderingArgs, cache: &Cache, argocd_version: Option<&str>) -> Vec<Check> {
    let tools = Tools::new(args.tool_paths(), cache.clone());
    let renderers = [
        ("helm", tools.helm(Side::Base)),
        ("kustomize", tools.kustomize(Side::Base)),
    ];
    let checks = renderers.map(|(name, tool)| {
        let tool = match tool {
            Ok(tool) => tool,
            Err(error) if name == "helm" && args.helm_engine() != HelmEngine::Binary => {
                return Check::new(Verdict::Optional, name, error.message).remedy(
                    "install helm for kustomizations with helmCharts, and for the few charts \
                     that the built-in Helm hands over",
                );
            }
            Err(error) => return Check::from_error(Verdict::Weak, name, error),
        };
        let found = format!("{} at {}", tool.version, tool.path.display());
        match argocd_version.and_then(|version| tool.mismatch(version)) {
            Some(mismatch) => Check::new(Verdict::Weak, name, found).remedy(mismatch),
            None if tool.kind == ToolKind::Kubectl => Check::new(Verdict::Weak, name, found)
                .remedy("install kustomize, since kubectl's copy cannot apply an app's overrides"),
            None => Check::good(name, found),
        }
    });
    [git()].into_iter().chain(checks).collect()
}

fn git() -> Check {
    match Command::new("git").arg("--version").run_checked() {
        Ok(output) => {
            let printed = String::from_utf8_lossy(&output.stdout);
            Check::good("git", printed.trim().trim_start_matches("git version "))
        }
        Err(error) => Check::from_error(Verdict::Weak, "git", error),
    }
}

pub fn links() -> Vec<Check> {
    // Until kubectl can find this program, a hint must call it by its path.
    let program = match (which::which(KUBECTL_PLUGIN), link::own_path()) {
        (Err(_), Ok(path)) => path.display().to_string(),
        _ => program_name().to_owned(),
    };
    let check = |(subject, (name, purpose))| match which::which(name) {
        Ok(path) if link::is_this_program(&path) => {
            Check::good(subject, path.display().to_string())
        }
        Ok(path) => Check::new(
            Verdict::Optional,
            subject,
            format!("{} is another program", path.display()),
        )
        .remedy(format!(
            "for {purpose}, move it away and run `{program} link`"
        )),
        Err(_) => Check::new(Verdict::Optional, subject, format!("{name} is not on PATH"))
            .remedy(format!("for {purpose}, run `{program} link`")),
    };
    let subjects = ["kubectl", "argocd", "completion"];
    subjects.into_iter().zip(LINKS).map(check).collect()
}
