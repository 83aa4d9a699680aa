//! Bounds the requests to one server, so that an API group that hangs holds up only its own.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use super::request::Request;
use crate::once::OnceMap;
use crate::parallel::Slots;

const MAX_IN_FLIGHT: usize = 16;
/// After this many timeouts in a row, queued requests fail without waiting their own turn.
const MAX_TIMEOUTS: u32 = 3;

pub struct Lanes {
    slots: Slots,
    /// By extension, and whether its requests are in a hurry. `None` is Kubernetes itself.
    lanes: OnceMap<(Option<String>, bool), Arc<Lane>>,
}

struct Lane {
    slots: Slots,
    timeouts: AtomicU32,
}

impl Default for Lanes {
    fn default() -> Self {
        Self {
            slots: Slots::new(MAX_IN_FLIGHT),
            lanes: OnceMap::default(),
        }
    }
}

impl Lanes {
    /// Runs `send` when there is room. `None` is a timeout: its own, or one that it was spared.
    pub fn in_turn<T>(&self, request: &Request, send: impl FnOnce() -> Option<T>) -> Option<T> {
        let lane = self.lane(request.extension(), request.hurry.is_some());
        let server = self.lane(None, false);
        let _slots = (lane.slots.acquire(), self.slots.acquire());
        let tolerated = request.hurry.map_or(MAX_TIMEOUTS, |_| 1);
        if lane.timeouts.load(Ordering::Relaxed) >= tolerated
            || server.timeouts.load(Ordering::Relaxed) >= MAX_TIMEOUTS
        {
            return None;
        }
        let answer = send();
        match answer {
            Some(_) => lane.timeouts.store(0, Ordering::Relaxed),
            None => _ = lane.timeouts.fetch_add(1, Ordering::Relaxed),
        }
        answer
    }

    fn lane(&self, extension: Option<&str>, is_hurried: bool) -> Arc<Lane> {
        let key = (extension.map(str::to_owned), is_hurried);
        self.lanes.get_or_compute(key, || {
            Arc::new(Lane {
                slots: Slots::new(extension.map_or(MAX_IN_FLIGHT, |_| MAX_IN_FLIGHT / 2)),
                timeouts: AtomicU32::new(0),
            })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_sent(lanes: &Lanes, path: &str) -> bool {
        let request = Request::get(path).unwrap();
        lanes.in_turn(&request, || Some(())).is_some()
    }

    fn after_timeouts(path: &str) -> Lanes {
        let (lanes, request) = (Lanes::default(), Request::get(path).unwrap());
        (0..MAX_TIMEOUTS).for_each(|_| _ = lanes.in_turn(&request, || None::<()>));
        lanes
    }

    #[test]
    fn an_extension_that_hangs_stops_only_its_own_requests() {
        let lanes = after_timeouts("/apis/a.test/v1/jobs");
        assert!(!is_sent(&lanes, "/apis/a.test/v2/tasks"));
        assert!(is_sent(&lanes, "/apis/b.test/v1/jobs"));
        assert!(is_sent(&lanes, "/api/v1/pods"));
    }

    #[test]
    fn a_server_that_hangs_stops_them_all() {
        let lanes = after_timeouts("/apis/apps/v1/deployments");
        assert!(!is_sent(&lanes, "/apis/b.test/v1/jobs"));
    }
}
