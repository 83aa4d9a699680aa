//! Brings a preview's comments on a pull request up to date.

use std::collections::BTreeMap;
use std::thread;
use std::time::Duration;

use serde_json::Value;

use super::api::{Api, Comment, Failure};
use super::text::Identity;

const ATTEMPTS: u32 = 3;
/// Lets a write whose reply was lost show up in the list.
const SETTLING_TIME: Duration = Duration::from_secs(1);

pub struct Thread<'a> {
    api: &'a Api<'a>,
    identity: &'a Identity,
    author: Value,
}

/// A preview's comments as they stand.
#[derive(Default)]
struct Set {
    /// The oldest comment for each part, by the part's number.
    parts: BTreeMap<usize, Comment>,
    repeats: Vec<u64>,
    /// The commit that the first part is for.
    commit: Option<String>,
}

/// What to post, given the commit that the comments are for now. `None` leaves them alone.
pub type Compose<'a> = dyn Fn(Option<&str>) -> Result<Option<Vec<String>>, Failure> + 'a;

impl<'a> Thread<'a> {
    pub fn open(api: &'a Api<'a>, identity: &'a Identity) -> Result<Self, Failure> {
        Ok(Self {
            api,
            identity,
            author: api.author()?,
        })
    }

    /// Every attempt starts from what the service holds, so none repeats a write that arrived.
    pub fn update(&self, compose: &Compose) -> Result<(), Failure> {
        let mut attempts = 0;
        loop {
            attempts += 1;
            match self.attempt(compose) {
                Err(Failure::Unsure(error)) if attempts < ATTEMPTS => {
                    log::info!("{error}; reading the comments again");
                    thread::sleep(SETTLING_TIME * attempts);
                }
                outcome => return outcome,
            }
        }
    }

    fn attempt(&self, compose: &Compose) -> Result<(), Failure> {
        let mut set = self.read()?;
        let Some(bodies) = compose(set.commit.as_deref())? else {
            return Ok(());
        };
        // A new comment goes to the end, so those after a missing one would be out of order.
        let missing = (1..).find(|part| !set.parts.contains_key(part));
        let kept = missing.unwrap_or_default().min(bodies.len() + 1);
        let surplus = set.parts.split_off(&kept).into_values().map(|it| it.id);
        self.delete(surplus.chain(set.repeats))?;

        for (part, body) in (1..).zip(&bodies) {
            match set.parts.get(&part) {
                Some(old) if old.body.trim_end() == body.trim_end() => {}
                Some(old) => self.api.update(old.id, body)?,
                None => self.api.create(body)?,
            }
        }
        if set.parts.len() < bodies.len() {
            // Another job, or a write that was given up for lost, may have added the same parts.
            self.delete(self.read()?.repeats)?;
        }
        Ok(())
    }

    fn delete(&self, ids: impl IntoIterator<Item = u64>) -> Result<(), Failure> {
        ids.into_iter().try_for_each(|id| self.api.delete(id))
    }

    fn read(&self) -> Result<Set, Failure> {
        let mut set = Set::default();
        for comment in self.api.comments_by(&self.author)? {
            match self.identity.marker_in(&comment.body) {
                Some(marker) if set.parts.contains_key(&marker.part) => {
                    set.repeats.push(comment.id);
                }
                Some(marker) => {
                    set.commit.get_or_insert(marker.commit);
                    set.parts.insert(marker.part, comment);
                }
                None => {}
            }
        }
        Ok(set)
    }
}
