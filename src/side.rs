//! The two sides of a comparison, and one value for each.

use std::ops::Index;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Base,
    Target,
}

impl Side {
    pub fn other(self) -> Self {
        match self {
            Self::Base => Self::Target,
            Self::Target => Self::Base,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pair<T> {
    pub base: T,
    pub target: T,
}

impl<T> Pair<T> {
    pub fn from_fn(mut value: impl FnMut(Side) -> T) -> Self {
        Self {
            base: value(Side::Base),
            target: value(Side::Target),
        }
    }

    /// Computes the two values at the same time.
    pub fn in_parallel(value: impl Fn(Side) -> T + Sync) -> Self
    where
        T: Send,
    {
        std::thread::scope(|scope| {
            let base = crate::parallel::spawn(scope, || value(Side::Base));
            let target = value(Side::Target);
            Self {
                base: base.join(),
                target,
            }
        })
    }

    pub fn both(value: T) -> Self
    where
        T: Clone,
    {
        Self {
            base: value.clone(),
            target: value,
        }
    }

    pub fn map<U>(self, mut change: impl FnMut(T) -> U) -> Pair<U> {
        Pair {
            base: change(self.base),
            target: change(self.target),
        }
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &T> {
        [&self.base, &self.target].into_iter()
    }
}

impl<T> Pair<Option<T>> {
    /// The target's value, or the base's where the change removes it.
    pub fn latest(&self) -> Option<&T> {
        self.target.as_ref().or(self.base.as_ref())
    }
}

impl<T> Index<Side> for Pair<T> {
    type Output = T;

    fn index(&self, side: Side) -> &T {
        match side {
            Side::Base => &self.base,
            Side::Target => &self.target,
        }
    }
}
