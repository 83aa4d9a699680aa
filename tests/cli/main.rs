//! Tests of the built binary. They form one program so that they can share their servers.

mod api;
mod appset;
mod cluster;
mod comment;
mod explain;
mod fetch;
mod findings;
mod fleet;
mod git;
mod hardening;
mod helm;
mod live;
mod output;
mod preview;
mod reach;
mod render;
mod secrets;
mod ship;
mod support;
mod sync;
mod template;
mod what_if;
