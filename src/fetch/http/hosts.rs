//! What a run knows about each server: how busy we keep it, and whether it answers at all.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use crate::error::{Error, Result};
use crate::fetch::location::Endpoint;
use crate::once::{OnceMap, lock};
use crate::parallel::Slots;

pub(super) const REQUESTS_PER_HOST: usize = 6;

#[derive(Default)]
pub struct Hosts {
    slots: OnceMap<Endpoint, Arc<Slots>>,
    dead: Mutex<HashMap<Endpoint, Error>>,
}

impl Hosts {
    /// Waits until the server has room for `talk`, which must not wait for another turn.
    pub fn in_turn<T>(&self, endpoint: Endpoint, talk: impl FnOnce() -> T) -> T {
        let slots = self
            .slots
            .get_or_compute(endpoint, || Arc::new(Slots::new(REQUESTS_PER_HOST)));
        let _slot = slots.acquire();
        talk()
    }

    /// Spares every later request the wait for a server that said nothing.
    pub(super) fn mark_dead(&self, endpoint: Endpoint, error: Error) {
        lock(&self.dead).insert(endpoint, error);
    }

    pub(super) fn check_alive(&self, endpoint: &Endpoint) -> Result<()> {
        lock(&self.dead).get(endpoint).cloned().map_or(Ok(()), Err)
    }
}
