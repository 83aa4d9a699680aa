//! Waiting for a child within its limits.
//!
//! Each pipe has a thread of its own, because a child blocks as soon as one of them is full.

use std::io::{self, Read, Write};
use std::process::{Child, ExitStatus};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use super::cleanup::ProcessGroup;
use super::output::Output;

/// A daemon that the child started, such as a shared SSH connection, may keep stderr open.
const STDERR_GRACE: Duration = Duration::from_secs(1);
/// More than this is of no use in a message, so it is counted but not kept.
const KEPT_STDERR: usize = 4 * 1024 * 1024;
const CHUNK_SIZE: usize = 64 * 1024;
const QUEUED_CHUNKS: usize = 16;

#[derive(Clone, Copy)]
pub struct Limits {
    pub time: Duration,
    pub output: usize,
}

pub enum Fault {
    TimedOut,
    Flooded,
    Io(io::Error),
}

impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}

#[derive(Clone, Copy)]
enum Stream {
    Stdout,
    Stderr,
}

enum Event {
    Data(Stream, Vec<u8>),
    Closed(Stream),
    Exited(ExitStatus),
    Failed(io::Error),
}

/// Collects the child's output. On any fault its whole group is killed.
pub fn wait(
    group: &ProcessGroup,
    child: Child,
    input: Option<Arc<[u8]>>,
    limits: Limits,
) -> Result<Output, Fault> {
    watch(child, input)
        .map_err(Fault::Io)
        .and_then(|events| collect(&events, limits))
        .inspect_err(|_| group.kill())
}

fn watch(mut child: Child, input: Option<Arc<[u8]>>) -> io::Result<Receiver<Event>> {
    let (sender, events) = mpsc::sync_channel(QUEUED_CHUNKS);
    if let (Some(mut pipe), Some(input)) = (child.stdin.take(), input) {
        // A child may end without reading its input; its status tells whether that is a failure.
        thread::Builder::new().spawn(move || pipe.write_all(&input))?;
    }
    if let Some(pipe) = child.stdout.take() {
        forward(pipe, Stream::Stdout, sender.clone())?;
    }
    if let Some(pipe) = child.stderr.take() {
        forward(pipe, Stream::Stderr, sender.clone())?;
    }
    thread::Builder::new().spawn(move || {
        let _ = sender.send(child.wait().map_or_else(Event::Failed, Event::Exited));
    })?;
    Ok(events)
}

fn forward(
    mut pipe: impl Read + Send + 'static,
    stream: Stream,
    sender: SyncSender<Event>,
) -> io::Result<()> {
    thread::Builder::new().spawn(move || {
        let mut chunk = vec![0; CHUNK_SIZE];
        loop {
            let event = match pipe.read(&mut chunk) {
                Ok(0) => Event::Closed(stream),
                Ok(length) => Event::Data(stream, chunk[..length].to_vec()),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Err(error) => Event::Failed(error),
            };
            let is_last = !matches!(event, Event::Data(..));
            if sender.send(event).is_err() || is_last {
                return;
            }
        }
    })?;
    Ok(())
}

fn collect(events: &Receiver<Event>, limits: Limits) -> Result<Output, Fault> {
    let started = Instant::now();
    let (mut stdout, mut stderr) = (Vec::new(), Vec::new());
    let mut stderr_length = 0;
    let mut stdout_closed = false;
    let mut status = None;
    loop {
        let finished = status.filter(|_| stdout_closed);
        let mut patience = limits.time.saturating_sub(started.elapsed());
        if finished.is_some() {
            patience = patience.min(STDERR_GRACE);
        }
        let event = match events.recv_timeout(patience) {
            Ok(event) if !patience.is_zero() => event,
            _ => {
                return Ok(Output {
                    status: finished.ok_or(Fault::TimedOut)?,
                    stdout,
                    stderr,
                });
            }
        };
        match event {
            Event::Data(Stream::Stdout, data) => append(&mut stdout, &data, limits.output)?,
            Event::Data(Stream::Stderr, data) => {
                stderr_length += data.len();
                if stderr_length > limits.output {
                    return Err(Fault::Flooded);
                }
                if stderr.len() < KEPT_STDERR {
                    stderr.extend(data);
                }
            }
            Event::Closed(Stream::Stdout) => stdout_closed = true,
            Event::Closed(Stream::Stderr) => {}
            Event::Exited(exit) => status = Some(exit),
            Event::Failed(error) => return Err(Fault::Io(error)),
        }
    }
}

/// Several children may flood at once, so this reserves nothing past `limit`, and running out of
/// memory fails the child rather than the run.
fn append(output: &mut Vec<u8>, data: &[u8], limit: usize) -> Result<(), Fault> {
    let length = output.len() + data.len();
    if length > limit {
        return Err(Fault::Flooded);
    }
    let capacity = length.next_power_of_two().min(limit);
    output
        .try_reserve_exact(capacity - output.len())
        .map_err(io::Error::from)?;
    output.extend_from_slice(data);
    Ok(())
}
