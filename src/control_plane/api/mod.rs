//! An Argo CD that is read through its own API server, with the `argocd` CLI's login.
//!
//! The server leaves out of a list what the login may not see, and says nothing. So `rights` asks
//! whether each list is whole.

mod client;
mod clusters;
mod login;
mod managed;
mod observed;
mod plane;
mod projects;
mod rights;
mod secrets;
mod settings;

pub use login::Login;
pub use observed::Observed;
pub use plane::Api;
