//! Who may run a program that a branch or a cluster names.

use std::sync::{Arc, Mutex};

use crate::once::{OnceMap, lock};

/// Asks the user. It is called once per distinct request, and never twice at the same time.
pub type Consent = Arc<dyn Fn(&ConsentRequest) -> bool + Send + Sync>;

/// Both fields can come from the branch: escape them before they reach a terminal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ConsentRequest {
    /// What wants to run, such as `the plugin cdk8s`.
    pub subject: String,
    pub commands: Vec<String>,
}

pub struct Permissions {
    allow_exec: bool,
    consent: Option<Mutex<Consent>>,
    answers: OnceMap<ConsentRequest, bool>,
}

impl Permissions {
    pub fn new(allow_exec: bool, consent: Option<Consent>) -> Self {
        Self {
            allow_exec,
            consent: consent.map(Mutex::new),
            answers: OnceMap::default(),
        }
    }

    pub fn allows_everything(&self) -> bool {
        self.allow_exec
    }

    pub fn allows(&self, request: &ConsentRequest) -> bool {
        let ask = |consent: &Mutex<Consent>| {
            let answer = || lock(consent)(request);
            self.answers.get_or_compute(request.clone(), answer)
        };
        self.allow_exec || self.consent.as_ref().is_some_and(ask)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;

    fn request(subject: &str) -> ConsentRequest {
        ConsentRequest {
            subject: subject.to_owned(),
            commands: Vec::new(),
        }
    }

    #[test]
    fn nothing_runs_unless_someone_says_so() {
        assert!(!Permissions::new(false, None).allows(&request("a")));
        assert!(Permissions::new(true, None).allows(&request("a")));
    }

    #[test]
    fn each_request_is_put_to_the_user_once() {
        let asked = Arc::new(AtomicUsize::new(0));
        let count = Arc::clone(&asked);
        let consent: Consent = Arc::new(move |request| {
            count.fetch_add(1, Ordering::Relaxed);
            request.subject == "yes"
        });
        let permissions = Permissions::new(false, Some(consent));
        let answers = ["yes", "no", "yes", "no"].map(|name| permissions.allows(&request(name)));
        assert_eq!(answers, [true, false, true, false]);
        assert_eq!(asked.load(Ordering::Relaxed), 2);
    }
}
