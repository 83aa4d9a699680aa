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
    done: usize,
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
                done: 0,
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
            [] => format!("Comparing {}", count(state.done, "app")),
            active => format!(
                "Rendering {} ({} done)",
                sanitize(&some_of(active)),
                state.done
            ),
        };
        self.bar.set_message(message);
    }
}

impl Progress for Spinner {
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
        state.done += 1;
        self.show(&state);
        if self.prints_lines && state.last_line.elapsed() > BETWEEN_LINES {
            state.last_line = Instant::now();
            console::note(&format!("{} rendered so far", count(state.done, "app")));
        }
    }
}
