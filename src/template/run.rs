//! What the templates of one run share: limits, chance, and a trace of what really ran.

use std::cell::{Cell, RefCell};
use std::fmt::Display;
use std::hash::{DefaultHasher, Hash, Hasher};

use foldhash::HashMap;

use super::budget::{self, Budget, Limits};
use super::function::Effect;
use super::go::time::Time;
use super::{Function, List, MissingKey, Value};
use crate::error::Result;

#[derive(Clone, Copy, Debug)]
pub struct Options {
    pub missing_key: MissingKey,
    pub limits: Limits,
    /// Whether to fail as unsupported where the result could only be close to Go's.
    pub is_exact: bool,
    pub chance: Chance,
    pub dialect: Dialect,
}

/// Where random values, the time and the order of a map's keys come from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Chance {
    Real,
    /// Stand-ins that follow from the call alone, so the same call always gives the same value.
    /// The clock shows this Unix time.
    Fixed(i64),
    /// Stand-ins that all differ from the fixed ones, to show where those went.
    Shifted(i64),
}

/// What depends on the Go and the libraries that the imitated program was built with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dialect {
    pub has_else_with: bool,
    pub ranges_over_integers: bool,
    /// Before Masterminds semver 3.4, each comparison in a range had to name a prerelease.
    pub has_old_semver: bool,
}

impl Dialect {
    pub const NEWEST: Self = Self {
        has_else_with: true,
        ranges_over_integers: true,
        has_old_semver: false,
    };
}

/// What really ran.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Trace {
    /// The first file that called a traced function.
    pub traced_call: Option<String>,
    /// Whether a traced struct was read.
    pub traced_read: bool,
    pub reads_clock: bool,
    /// A digest of which random functions ran where. While it holds, so do their stand-ins.
    pub draws: u64,
    /// A digest of what certificates, keys and salted hashes were made from.
    pub generated_from: u64,
    /// Lists of a map's keys or values whose order may have reached the output.
    unordered: usize,
}

impl Trace {
    /// Whether Go would give another output on another run.
    pub fn may_vary(&self) -> bool {
        self.reads_clock || self.draws != 0 || self.unordered > 0
    }
}

/// One run of any number of templates.
pub struct Run {
    pub(super) options: Options,
    pub(super) budget: Budget,
    pub(super) depth: Cell<usize>,
    trace: RefCell<Trace>,
    /// A digest of the name of the file that is being rendered.
    file: Cell<u64>,
    /// How often each random call was made.
    calls: RefCell<HashMap<u64, u64>>,
    last_unordered: RefCell<Option<List>>,
}

fn digest(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

impl Run {
    pub fn new(options: Options) -> Self {
        Self {
            options,
            budget: Budget::new(options.limits),
            depth: Cell::default(),
            trace: RefCell::default(),
            file: Cell::default(),
            calls: RefCell::default(),
            last_unordered: RefCell::default(),
        }
    }

    pub fn into_trace(self) -> Trace {
        self.trace.into_inner()
    }

    /// Keeps work whose output is thrown away out of the trace.
    pub fn untraced<T>(&self, work: impl FnOnce() -> T) -> T {
        let before = self.trace.borrow().clone();
        let result = work();
        self.trace.replace(before);
        self.last_unordered.take();
        result
    }

    /// Stand-ins are counted by file, so that an edit to one file leaves those of the others.
    pub(super) fn enter_file(&self, name: &str) {
        self.file.set(digest(name));
    }

    /// Fails unless a result that is only close to Go's will do.
    pub(super) fn tolerate(&self, what: impl Display) -> Result<()> {
        match self.options.is_exact {
            true => Err(budget::unsupported(what)),
            false => Ok(()),
        }
    }

    pub(super) fn note_read(&self) {
        self.trace.borrow_mut().traced_read = true;
    }

    pub(super) fn note_call(&self, file: &str) {
        let mut trace = self.trace.borrow_mut();
        trace.traced_call.get_or_insert_with(|| file.to_owned());
    }

    pub(super) fn has_real_chance(&self) -> bool {
        self.options.chance == Chance::Real
    }

    pub(super) fn seed_for(&self, function: &Function, arguments: &[Value]) -> Result<u64> {
        if !matches!(function.effect, Effect::Random | Effect::Generates) {
            return Ok(0);
        }
        let mut call = digest(function.name);
        for argument in arguments {
            self.budget.spend(budget::weigh(argument)?)?;
            call = digest((call, argument.to_string()));
        }
        let mut trace = self.trace.borrow_mut();
        let site = digest((self.file.get(), call));
        trace.draws = trace.draws.wrapping_add(site);
        if function.effect == Effect::Generates {
            trace.generated_from = trace.generated_from.wrapping_add(call);
        }
        let mut calls = self.calls.borrow_mut();
        let count = calls.entry(site).and_modify(|n| *n += 1).or_default();
        Ok(match self.options.chance {
            Chance::Real => fastrand::u64(..),
            Chance::Fixed(_) => digest((site, *count)),
            Chance::Shifted(_) => !digest((site, *count)),
        })
    }

    pub(super) fn now(&self) -> Result<Time> {
        /// 400 days, 13 hours, a minute and a second, which moves every part of a date.
        const SHIFT: i64 = ((400 * 24 + 13) * 60 + 1) * 60 + 1;
        self.trace.borrow_mut().reads_clock = true;
        match self.options.chance {
            Chance::Real => Ok(Time::now()),
            Chance::Fixed(seconds) => Time::from_unix(seconds),
            Chance::Shifted(seconds) => Time::from_unix(seconds + SHIFT),
        }
    }

    /// A list that Go gives in random order.
    pub(super) fn unordered(&self, element: super::Element, mut items: Vec<Value>) -> List {
        if items.len() < 2 {
            return List::new(element, items);
        }
        if matches!(self.options.chance, Chance::Shifted(_)) {
            items.rotate_left(1);
        }
        let list = List::new(element, items);
        self.trace.borrow_mut().unordered += 1;
        self.last_unordered.replace(Some(list.clone()));
        list
    }

    /// Notes that an argument's order has no bearing on the result, as in `keys . | sortAlpha`.
    pub(super) fn ignore_order(&self, argument: &Value) {
        // One holder is the argument and one is this run; a third could still see the order.
        let is_last_use = |last: &mut List| {
            let list = argument.as_list();
            list.is_some_and(|list| list.is_same(last) && list.holders() == 2)
        };
        if self
            .last_unordered
            .borrow_mut()
            .take_if(is_last_use)
            .is_some()
        {
            let mut trace = self.trace.borrow_mut();
            trace.unordered = trace.unordered.saturating_sub(1);
        }
    }
}
