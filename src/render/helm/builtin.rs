//! Renders with the built-in Helm.

use std::cell::Cell;
use std::sync::Arc;
use std::time::UNIX_EPOCH;

use super::files;
use super::source::HelmSource;
use crate::error::{Error, ErrorKind, Result};
use crate::fetch::Fetcher;
use crate::helm::{self, Outside, Version};
use crate::manifest::Resource;
use crate::render::rendered::{Output, StandIns, Traits, documents};
use crate::render::store::{self, Attempt, Keep};
use crate::template::{Chance, Trace};

pub fn render(source: &HelmSource<'_>, version: Version) -> Result<Arc<Output>> {
    let renderer = source.task.located.renderer;
    let is_real = renderer.options.has_real_chance;
    let template = |attempt| {
        let hour = store::this_hour().as_secs().cast_signed();
        let chance = match attempt {
            _ if is_real => Chance::Real,
            Attempt::First => Chance::Fixed(hour),
            Attempt::Second => Chance::Shifted(hour),
        };
        let output = run(source, version, chance, helm::render)?;
        Ok(Output::new(
            output.text,
            traits(source, output.trace, is_real),
        ))
    };
    let key = source.key(&format!("built-in as {version}, real chance: {is_real}"))?;
    renderer
        .store
        .varied_output(key, Keep::AcrossRuns, source.task.attempt, template)
}

/// Only the templates that may yield other documents for `other`, if that can be told.
pub fn render_beside(
    source: &HelmSource<'_>,
    other: &HelmSource<'_>,
    version: Version,
) -> Result<Option<Arc<Output>>> {
    let key = source.key(&format!("built-in as {version}, beside {}", other.key("")?))?;
    let render = |_| {
        let chance = Chance::Fixed(store::this_hour().as_secs().cast_signed());
        let chart = files::load(
            other.task.located,
            &other.chart,
            &other.dependencies,
            version,
        )?;
        let output = attempt(source, version, chance, |own, request, outside| {
            helm::render_beside(
                (own, request),
                (&chart, &other.invocation.request(chance)),
                outside,
            )
        })?;
        Ok(output.map_or_else(
            || Output::new(String::new(), Traits::default()),
            |it| Output::new(it.text, traits(source, it.trace, false)),
        ))
    };
    let store = &source.task.located.renderer.store;
    let output = store.varied_output(key, Keep::AcrossRuns, Attempt::First, render)?;
    Ok(Some(output).filter(|it| it.traits.stand_ins.is_some()))
}

/// Only checks the values against the schemas.
pub fn validate(source: &HelmSource<'_>, version: Version) -> Result<()> {
    run(source, version, Chance::Real, helm::validate)
}

/// Its error is not fit to be shown.
fn attempt<T>(
    source: &HelmSource<'_>,
    version: Version,
    chance: Chance,
    work: impl FnOnce(&Arc<helm::Chart>, &helm::Request<'_>, &dyn Outside) -> Result<T>,
) -> Result<T> {
    let located = source.task.located;
    let outside = Surroundings {
        fetcher: &located.renderer.fetcher,
        expansion: Cell::default(),
    };
    let chart = files::load(located, &source.chart, &source.dependencies, version)?;
    work(&chart, &source.invocation.request(chance), &outside)
}

fn run<T>(
    source: &HelmSource<'_>,
    version: Version,
    chance: Chance,
    work: impl FnOnce(&Arc<helm::Chart>, &helm::Request<'_>, &dyn Outside) -> Result<T>,
) -> Result<T> {
    attempt(source, version, chance, work).map_err(|error| {
        let error = error.context(format_args!(
            "helm template of {}",
            source.task.located.label()
        ));
        let kind = error.kind;
        source.explain(error).with_kind(kind)
    })
}

fn traits(source: &HelmSource<'_>, trace: Trace, is_real: bool) -> Traits {
    let in_repository = |file: &str| {
        let (_, inner) = file.split_once('/').unwrap_or_default();
        format!("{}/{inner}", source.task.located.label())
    };
    Traits {
        lookup: trace.traced_call.as_deref().map(in_repository),
        may_vary: trace.may_vary(),
        reads_clock: trace.reads_clock,
        made_at: trace.reads_clock.then(|| UNIX_EPOCH + store::this_hour()),
        uses_capabilities: trace.traced_read,
        stand_ins: (!is_real).then_some(StandIns {
            draws: trace.draws,
            generated_from: trace.generated_from,
        }),
        ..Traits::default()
    }
}

struct Surroundings<'a> {
    fetcher: &'a Fetcher,
    expansion: Cell<usize>,
}

impl Outside for Surroundings<'_> {
    fn download(&self, url: &str) -> Result<Arc<[u8]>> {
        self.fetcher.remote_file(url)
    }

    fn parse(&self, document: &str) -> Result<Resource> {
        let parsed = documents::intern(document).parse()?;
        self.expansion.update(|sum| sum + parsed.expansion);
        if self.expansion.get() > 4 * documents::MAX_EXPANSION {
            return Err(Error::new("aliases expand to more than 64 MB").with_kind(ErrorKind::Limit));
        }
        Ok(parsed.root)
    }
}
