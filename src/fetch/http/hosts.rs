//! What a run knows about each server: how busy we keep it, and whether it answers at all.

use std::collections::HashMap;
use std::sync::{Condvar, Mutex, PoisonError};

use crate::error::{Error, Result};
use crate::fetch::location::Endpoint;
use crate::once::lock;

pub(super) const REQUESTS_PER_HOST: usize = 6;

#[derive(Default)]
pub struct Hosts {
    running: Mutex<HashMap<Endpoint, usize>>,
    finished: Condvar,
    dead: Mutex<HashMap<Endpoint, Error>>,
}

/// The right to talk to a server, given back on drop. Never hold two.
pub struct Turn<'a> {
    hosts: &'a Hosts,
    endpoint: Endpoint,
}

impl Hosts {
    pub fn wait_for_turn(&self, endpoint: &Endpoint) -> Turn<'_> {
        let mut running = self
            .finished
            .wait_while(lock(&self.running), |running| {
                running.get(endpoint) >= Some(&REQUESTS_PER_HOST)
            })
            .unwrap_or_else(PoisonError::into_inner);
        *running.entry(endpoint.clone()).or_default() += 1;
        Turn {
            hosts: self,
            endpoint: endpoint.clone(),
        }
    }

    /// Spares every later request the wait for a server that said nothing.
    pub(super) fn mark_dead(&self, endpoint: Endpoint, error: Error) {
        lock(&self.dead).insert(endpoint, error);
    }

    pub(super) fn check_alive(&self, endpoint: &Endpoint) -> Result<()> {
        lock(&self.dead).get(endpoint).cloned().map_or(Ok(()), Err)
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        if let Some(count) = lock(&self.hosts.running).get_mut(&self.endpoint) {
            *count -= 1;
        }
        self.hosts.finished.notify_all();
    }
}
