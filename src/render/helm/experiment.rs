//! Renders a chart with some edits undone, doing no more than it takes to see what they move.

use std::sync::Arc;

use super::builtin;
use super::source::HelmSource;
use crate::error::{ErrorKind, Result};
use crate::helm::Version;
use crate::render::rendered::{Output, Syntax};
use crate::render::{Job, Rendered, Renderer};
use crate::side::Pair;

/// Below this, comparing the values takes as long as rendering every template.
const SMALLEST_PARTIAL: usize = 32 << 10;

impl Renderer {
    /// The documents that may differ between `job`, as the base, and the `target` that `rendered`
    /// is from. Gives nothing unless both are one chart that the built-in Helm renders.
    pub fn render_beside(
        &self,
        job: &Job<'_>,
        target: &Job<'_>,
        rendered: &Rendered,
    ) -> Result<Option<Pair<Rendered>>> {
        let version = self.helm.wanted.get().and_then(|it| Version::vouched(it));
        let Some(version) = version.filter(|_| rendered.is_one_built_in_chart()) else {
            return Ok(None);
        };
        let of = |output: Arc<Output>| -> Result<Rendered> {
            let mut rendered = Rendered::default();
            rendered
                .push(String::new(), Syntax::Stream, output)
                .map(|()| rendered)
        };
        let result = self.with_only_chart(job, |own| {
            let partial = |other: &HelmSource<'_>| builtin::render_beside(own, other, version);
            let is_large = rendered.size() >= SMALLEST_PARTIAL;
            match is_large
                .then(|| self.with_only_chart(target, partial))
                .transpose()?
                .flatten()
            {
                Some(partial) => {
                    let base = of(partial)?;
                    let target = rendered.of_templates_in(&base);
                    Ok(Some(Pair { base, target }))
                }
                None => Ok(Some(Pair {
                    base: of(builtin::render(own, version)?)?,
                    target: rendered.clone(),
                })),
            }
        });
        result.or_else(|error| match error.kind {
            ErrorKind::Unsupported => Ok(None),
            _ => Err(error),
        })
    }

    fn with_only_chart<T>(
        &self,
        job: &Job<'_>,
        work: impl FnOnce(&HelmSource<'_>) -> Result<Option<T>>,
    ) -> Result<Option<T>> {
        let mut sources = job.app.sources().iter().filter(|it| it.yields_manifests());
        let (Some(source), None) = (sources.next(), sources.next()) else {
            return Ok(None);
        };
        self.with_helm_task(job, source, |task| work(&HelmSource::new(task)?))
    }
}
