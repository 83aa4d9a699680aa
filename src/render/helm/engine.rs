//! Chooses between the built-in Helm and the real one.

use std::sync::Arc;

use regex::bytes::Regex;

use super::source::HelmSource;
use super::{binary, builtin};
use crate::argocd::bundled::{Bundled, release_of};
use crate::error::{Error, ErrorKind, Result};
use crate::helm::Version;
use crate::process;
use crate::render::rendered::Output;
use crate::render::tools::{Tool, ToolKind};
use crate::render::{HelmEngine, Rendered, Task};
use crate::report::FindingCode;

pub fn render(source: &HelmSource<'_>, rendered: &mut Rendered) -> Result<Arc<Output>> {
    let (task, renderer) = (source.task, source.task.located.renderer);
    let real = || renderer.tools.helm(task.job.side);
    if renderer.options.helm_engine == HelmEngine::Binary {
        return run_real(source, &*real()?, rendered);
    }
    if let Some(given) = &renderer.options.helm_version
        && release_of(given).is_none()
    {
        return Err(
            Error::new(format!("--helm-version {given} is not a version"))
                .with_hint("give one such as 3.19.4"),
        );
    }
    let wanted = renderer.helm.wanted.get_or_init(|| wanted_version(task));
    let error = match vouched(wanted).and_then(|version| builtin::render(source, version)) {
        Ok(output) => {
            let argocd = renderer.settings.version.as_deref();
            let mismatch = argocd.and_then(|argocd| ToolKind::Helm.mismatch(wanted, argocd));
            mismatch
                .into_iter()
                .for_each(|text| rendered.note(FindingCode::ToolVersion, text));
            return Ok(output);
        }
        Err(error) => error,
    };
    let may_hand_over = renderer.options.helm_engine == HelmEngine::Auto
        && matches!(error.kind, ErrorKind::Unsupported | ErrorKind::Invalid);
    // A refusal is put to helm too, but another version's consent would hide a broken app.
    let helm = may_hand_over.then(real).and_then(Result::ok);
    let Some(helm) =
        helm.filter(|helm| error.kind == ErrorKind::Unsupported || is_alike(wanted, helm))
    else {
        return Err(with_next_step(error, renderer.options.helm_engine));
    };
    hand_over(source, &helm, wanted, &error, rendered)
}

fn hand_over(
    source: &HelmSource<'_>,
    helm: &Tool,
    wanted: &str,
    error: &Error,
    rendered: &mut Rendered,
) -> Result<Arc<Output>> {
    let (task, renderer) = (source.task, source.task.located.renderer);
    log::info!(
        "{}: handed to the real helm: {error}",
        task.located.app.name()
    );
    if renderer.settings.version.is_none()
        && !is_alike(wanted, helm)
        && release_of(wanted) != release_of(&helm.version)
    {
        let message = format!(
            "helm {} rendered this in place of {wanted}, and can differ",
            helm.version
        );
        rendered.note(FindingCode::ToolVersion, message);
    }
    run_real(source, helm, rendered)
}

fn is_alike(wanted: &str, helm: &Tool) -> bool {
    let both = Version::vouched(wanted).zip(Version::vouched(&helm.version));
    both.is_some_and(|(wanted, found)| wanted.renders_like(found))
}

fn run_real(source: &HelmSource<'_>, helm: &Tool, rendered: &mut Rendered) -> Result<Arc<Output>> {
    source.task.check_version(helm, rendered);
    binary::render(source, helm)
}

fn vouched(wanted: &str) -> Result<Version> {
    Version::vouched(wanted).ok_or_else(|| {
        let known = Version::all();
        Error::new(format!(
            "the built-in Helm behaves as {known}, but not as {wanted}"
        ))
        .with_kind(ErrorKind::Unsupported)
    })
}

fn with_next_step(error: Error, engine: HelmEngine) -> Error {
    let kind = error.kind;
    error.or_hint(match (kind, engine) {
        (ErrorKind::Unsupported, HelmEngine::Builtin) => {
            "if helm accepts this, let it render the app with --helm-engine auto"
        }
        (ErrorKind::Unsupported, _) => {
            "if helm accepts this, install helm so that it can render the app"
        }
        _ => "correct the chart or the values that are named",
    })
}

fn wanted_version(task: &Task<'_>) -> String {
    let renderer = task.located.renderer;
    let bundled = || {
        Some(
            Bundled::by(renderer.settings.version.as_deref()?)?
                .helm
                .to_string(),
        )
    };
    let installed = || match renderer.options.helm_engine {
        HelmEngine::Builtin => version_in_file(),
        _ => Some(renderer.tools.helm(task.job.side).ok()?.version.clone()),
    };
    let given = renderer.options.helm_version.clone();
    let version = given.or_else(bundled).or_else(installed);
    let version = version.unwrap_or_else(|| Bundled::newest().helm.to_string());
    log::info!("the built-in Helm is to behave as {version}");
    version
}

/// The version of the helm on `PATH`, without starting it. Go lists a program's libraries in its
/// file, and each minor version of Helm has its own minor version of Kubernetes' client.
fn version_in_file() -> Option<String> {
    let program = std::fs::read(process::find_program("helm")?).ok()?;
    let find = |pattern: &str| {
        let found = Regex::new(pattern).ok()?.captures(&program)?;
        str::from_utf8(&found[1]).ok()?.parse::<u64>().ok()
    };
    let major = find(r"\nmod\thelm\.sh/helm/v([34])\t")?;
    let client = find(r"\ndep\tk8s\.io/client-go\tv0\.([0-9]+)\.")?;
    let minor = client.checked_sub(if major == 3 { 15 } else { 34 })?;
    let patch = find(&format!(r"v{major}\.{minor}\.([0-9]{{1,2}})[+\x00]"))?;
    Some(format!("v{major}.{minor}.{patch}"))
}
