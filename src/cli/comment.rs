//! `--comment`: posts the report on a pull request.

use super::args::{ReportArgs, SharedArgs};
use crate::error::{Error, Result};
use crate::output;
use crate::report::Report;

pub struct Comment;

impl Comment {
    pub fn prepare(
        _shared: &SharedArgs,
        args: &ReportArgs,
        _names: &[String],
    ) -> Result<Option<Self>> {
        match args.comment {
            Some(_) => Err(Error::new("--comment knows no service yet")),
            None => Ok(None),
        }
    }

    pub fn post(&self, _report: &Report, _options: &output::Options) -> Result<()> {
        Ok(())
    }

    pub fn post_failure(&self) {}
}
