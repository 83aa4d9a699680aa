//! The results, as a Markdown table.

use std::fmt;

use crate::rig::Cost;

pub const MOST_MEGABYTES: f64 = 200.0;

pub struct Row {
    run: String,
    cost: Cost,
    /// The wall time in seconds of what the run is compared with.
    beside: Option<f64>,
    checks: Vec<Check>,
}

struct Check {
    text: String,
    holds: bool,
}

impl Row {
    pub fn new(run: &str, cost: Cost) -> Self {
        Self {
            run: run.to_owned(),
            cost,
            beside: None,
            checks: Vec::new(),
        }
    }

    /// The run may take `limit` times as long as something that took `seconds`.
    pub fn ratio_to(mut self, seconds: f64, limit: f64) -> Self {
        self.beside = Some(seconds);
        let ratio = self.cost.wall / seconds;
        self.check(format!("time ×{ratio:.3} ≤ {limit}"), ratio <= limit)
    }

    pub fn memory_ratio_to(self, megabytes: f64, limit: f64) -> Self {
        let ratio = self.cost.megabytes / megabytes;
        self.check(format!("memory ×{ratio:.1} ≤ {limit}"), ratio <= limit)
    }

    pub fn within(self, seconds: f64) -> Self {
        let holds = self.cost.wall < seconds;
        self.check(format!("under {seconds} s"), holds)
    }

    pub fn within_memory(self) -> Self {
        self.within_megabytes(MOST_MEGABYTES)
    }

    pub fn within_megabytes(self, limit: f64) -> Self {
        let holds = self.cost.megabytes < limit;
        self.check(format!("under {limit} MB"), holds)
    }

    pub fn starting_at_most(self, limit: usize) -> Self {
        let started = self.cost.tools_started;
        self.check(format!("{started} tool starts ≤ {limit}"), started <= limit)
    }

    fn check(mut self, text: String, holds: bool) -> Self {
        self.checks.push(Check { text, holds });
        self
    }

    pub fn holds(&self) -> bool {
        self.checks.iter().all(|check| check.holds)
    }
}

pub fn print_heading() {
    println!("| Run | Wall | CPU | Memory | Compared with | Targets | Hold |");
    println!("|---|--:|--:|--:|--:|---|---|");
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Cost {
            wall,
            cpu,
            megabytes,
            ..
        } = self.cost;
        let beside = self.beside.map(|seconds| format!("{seconds:.2} s"));
        let checks: Vec<_> = self
            .checks
            .iter()
            .map(|check| check.text.as_str())
            .collect();
        write!(
            f,
            "| {} | {wall:.2} s | {cpu:.2} s | {megabytes:.0} MB | {} | {} | {} |",
            self.run,
            beside.unwrap_or_default(),
            checks.join(", "),
            if self.holds() { "yes" } else { "**NO**" },
        )
    }
}
