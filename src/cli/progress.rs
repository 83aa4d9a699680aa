//! A spinner on a terminal, and a line now and then in a CI log.

use std::io::IsTerminal;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

use super::args::GeneralArgs;
use super::console;
use crate::once::lock;
use crate::output::sanitize;
use crate::preview::Progress;
use crate::report::AppId;
use crate::wording::{count, some_of};

const TICK: Duration = Duration::from_millis(80);
const BETWEEN_LINES: Duration = Duration::from_secs(10);

pub struct Spinner {
    bar: ProgressBar,
    prints_lines: bool,
    state: Mutex<State>,
}

struct State {
    active: Vec<String>,
    last_line: Instant,
}

impl Spinner {
    pub fn start(args: &GeneralArgs, doing: &str) -> Self {
        let animated = std::io::stderr().is_terminal() && !args.quiet && args.verbose == 0;
        let bar = if animated {
            ProgressBar::new_spinner()
        } else {
            ProgressBar::hidden()
        };
        if let Ok(style) = ProgressStyle::with_template("{spinner} {wide_msg}") {
            bar.set_style(style);
        }
        bar.set_message(doing.to_owned());
        if animated {
            bar.enable_steady_tick(TICK);
        }
        Self {
            bar,
            prints_lines: !animated && !args.quiet,
            state: Mutex::new(State {
                active: Vec::new(),
                last_line: Instant::now(),
            }),
        }
    }

    /// Keeps the spinner off the terminal while the user is asked something.
    pub fn suspend<T>(&self, ask: impl FnOnce() -> T) -> T {
        self.bar.suspend(ask)
    }

    pub fn clear(&self) {
        self.bar.finish_and_clear();
    }

    fn show(&self, state: &State) {
        let message = match state.active.as_slice() {
            [] => "Comparing".to_owned(),
            active => format!("Rendering {}", sanitize(&some_of(active))),
        };
        self.bar.set_message(message);
    }
}

impl Progress for Spinner {
    /// The total grows as parents yield their children.
    fn planned(&self, apps: usize) {
        let total = self.bar.length().unwrap_or_default();
        self.bar.set_length(total + apps as u64);
        if let Ok(style) = ProgressStyle::with_template("{spinner} {pos} of {len} apps  {wide_msg}")
        {
            self.bar.set_style(style);
        }
    }

    fn evaluated(&self) {
        self.bar.inc(1);
    }

    fn started(&self, app: &AppId) {
        log::info!("rendering {app}");
        let mut state = lock(&self.state);
        state.active.push(app.name.clone());
        self.show(&state);
    }

    fn finished(&self, app: &AppId) {
        let mut state = lock(&self.state);
        if let Some(position) = state.active.iter().position(|name| *name == app.name) {
            state.active.remove(position);
        }
        self.show(&state);
        if self.prints_lines && state.last_line.elapsed() > BETWEEN_LINES {
            state.last_line = Instant::now();
            let total = count(self.bar.length().unwrap_or_default() as usize, "app");
            console::note(&format!("{} of {total} done", self.bar.position()));
        }
    }
}
