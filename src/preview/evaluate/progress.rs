//! Tells whoever is watching which apps are being worked on.

use crate::report::AppId;

pub trait Progress: Send + Sync {
    fn started(&self, app: &AppId);
    fn finished(&self, app: &AppId);
    /// This many more apps are about to be looked at.
    fn planned(&self, apps: usize);
    /// One of them has been, whether or not it was rendered.
    fn evaluated(&self);
}

/// Reports the end of the work when it is dropped.
pub struct Task<'a> {
    progress: &'a dyn Progress,
    app: AppId,
}

impl dyn Progress {
    pub fn task(&self, app: &AppId) -> Task<'_> {
        self.started(app);
        Task {
            progress: self,
            app: app.clone(),
        }
    }
}

impl Drop for Task<'_> {
    fn drop(&mut self) {
        self.progress.finished(&self.app);
    }
}
