//! Posts a report on a pull request.
