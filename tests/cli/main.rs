//! Tests of the built binary. They form one program so that they can share their servers.

mod appset;
mod cluster;
mod fetch;
mod findings;
mod git;
mod hardening;
mod live;
mod output;
mod preview;
mod render;
mod ship;
mod support;
mod template;
