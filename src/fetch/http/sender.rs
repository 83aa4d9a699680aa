//! Sends a request to the end of its redirects and retries.

use std::io::{self, Read};
use std::time::Instant;

use reqwest::blocking::{Client, Response};
use reqwest::header::LOCATION;
use reqwest::{Method, StatusCode};
use url::Url;

use super::hosts::Hosts;
use super::message::{Reply, Request, describe};
use super::transport::Transport;
use super::{client, rate_limit};
use crate::error::{Error, ErrorKind, Result};
use crate::fetch::failure;
use crate::fetch::location::Endpoint;
use crate::net::{BoundedBody, Fault, Retry, with_retries};
use crate::once::OnceMap;
use crate::process;

const MAX_REDIRECTS: usize = 10;
/// The most that is read into memory from one reply.
const MAX_BODY_MEGABYTES: usize = 256;
const MAX_COMPLAINT_BYTES: u64 = 64 * 1024;

type Authorities = dyn Fn(&str) -> Option<String> + Send + Sync;

pub struct Http {
    authorities: Box<Authorities>,
    clients: OnceMap<(Transport, Option<Url>), Result<Client>>,
    pub(in crate::fetch) hosts: Hosts,
}

impl Http {
    /// `authorities` gives the PEM certificates to trust for a host name, beside the system's.
    pub fn new(authorities: impl Fn(&str) -> Option<String> + Send + Sync + 'static) -> Self {
        Self {
            authorities: Box::new(authorities),
            clients: OnceMap::default(),
            hosts: Hosts::default(),
        }
    }

    /// Any final status is `Ok`, except those that retries did not cure (429 and most 5xx).
    pub fn send(&self, request: &Request) -> Result<Reply> {
        let mut reply = self.stream(request, |body| {
            let mut bytes = BoundedBody::new(MAX_BODY_MEGABYTES);
            io::copy(body, &mut bytes).map_err(failure::past_limit)?;
            Ok(bytes.into_bytes())
        })?;
        if request.keeps_error_body && !reply.status.is_success() {
            reply.body = reply.complaint.clone();
        }
        Ok(reply)
    }

    /// Hands a successful reply's body to `read`, which starts again if the connection breaks.
    pub fn stream<T: Default>(
        &self,
        request: &Request,
        read: impl Fn(&mut dyn Read) -> Result<T>,
    ) -> Result<Reply<T>> {
        let patience = process::exec_timeout();
        self.hosts.in_turn(Endpoint::of(&request.url), || {
            let deadline = Instant::now().checked_add(patience);
            with_retries(patience, || {
                let response = self.follow_redirects(request, deadline)?;
                let reply = receive(request, response, deadline, &read)?;
                rate_limit::fault_in(&reply, request).map_or(Ok(reply), Err)
            })
        })
    }

    fn follow_redirects(
        &self,
        request: &Request,
        deadline: Option<Instant>,
    ) -> Result<Response, Fault> {
        let mut request = request.clone();
        for _ in 0..=MAX_REDIRECTS {
            let response = self.send_once(&request)?;
            let Some(next) = redirect_target(&response) else {
                return Ok(response);
            };
            check_deadline(deadline).map_err(|error| too_slow(&request.url, &error))?;
            let keeps_method = matches!(
                response.status(),
                StatusCode::TEMPORARY_REDIRECT | StatusCode::PERMANENT_REDIRECT
            );
            if !keeps_method {
                request.method = Method::GET;
                request.body.clear();
            }
            request = request.moved_to(next);
        }
        let url = describe(&request.url);
        Err(failure::unusable(format!("{url} redirects more than {MAX_REDIRECTS} times")).into())
    }

    fn send_once(&self, request: &Request) -> Result<Response, Fault> {
        let url = &request.url;
        let endpoint = Endpoint::of(url);
        client::check_address(url)?;
        self.hosts.check_alive(&endpoint)?;
        log::debug!("{} {}", request.method, describe(url));
        let mut builder = self
            .client_for(request)
            .map_err(failure::here)?
            .request(request.method.clone(), url.clone())
            .headers(request.headers.clone());
        if request.method != Method::GET {
            builder = builder.body(request.body.clone());
        }
        if let Some(timeout) = request.timeout {
            builder = builder.timeout(timeout);
        }
        builder.send().map_err(|error| {
            let fault = connection_fault(request, error);
            if fault.error.kind == ErrorKind::TimedOut {
                self.hosts.mark_dead(endpoint, fault.error.clone());
            }
            fault
        })
    }

    fn client_for(&self, request: &Request) -> Result<Client> {
        let mut transport = request.transport.clone();
        if request.url.scheme() == "https"
            && let Some(bundle) = request.url.host_str().and_then(&self.authorities)
        {
            transport.ca_bundle = format!("{}\n{bundle}", transport.ca_bundle);
        }
        let proxy = transport.proxies().for_url(&request.url)?;
        let key = (transport.clone(), proxy.clone());
        self.clients
            .get_or_compute(key, || client::build(&transport, proxy.as_ref()))
    }
}

fn redirect_target(response: &Response) -> Option<Url> {
    let location = response.headers().get(LOCATION)?.to_str().ok()?;
    let target = response.url().join(location).ok()?;
    (response.status().is_redirection() && matches!(target.scheme(), "http" | "https"))
        .then_some(target)
}

fn connection_fault(request: &Request, error: reqwest::Error) -> Fault {
    let is_timeout = error.is_timeout();
    let cause = Error::from_cause(&error.without_url());
    let error = cause.context(format!("cannot reach {}", describe(&request.url)));
    // The TLS library's error is boxed inside I/O errors, which hide it from a downcast.
    if error.message.contains("invalid peer certificate") {
        failure::untrusted_certificate(error).into()
    } else if error.message.contains("received fatal alert") {
        failure::refused(error).into()
    } else if is_timeout {
        failure::timed_out(error).into()
    } else {
        broken_connection(request, error)
    }
}

fn broken_connection(request: &Request, error: Error) -> Fault {
    Fault {
        error: failure::unreachable(error),
        retry: match request.is_repeatable {
            true => Retry::Soon,
            false => Retry::Never,
        },
    }
}

fn receive<T: Default>(
    request: &Request,
    response: Response,
    deadline: Option<Instant>,
    read: impl Fn(&mut dyn Read) -> Result<T>,
) -> Result<Reply<T>, Fault> {
    let mut reply = Reply {
        status: response.status(),
        headers: response.headers().clone(),
        url: response.url().clone(),
        body: T::default(),
        complaint: Vec::new(),
    };
    let mut body = Body {
        response,
        deadline,
        broken: None,
    };
    if !reply.status.is_success() {
        // The status is the answer, whatever becomes of the body.
        let mut start = body.take(MAX_COMPLAINT_BYTES);
        start.read_to_end(&mut reply.complaint).ok();
        return Ok(reply);
    }
    let outcome = read(&mut body);
    if let Some(cause) = body.broken {
        return Err(match check_deadline(deadline) {
            Err(error) => too_slow(&reply.url, &error).into(),
            Ok(()) => broken_connection(
                request,
                cause.context(format!("the reply from {} broke off", describe(&reply.url))),
            ),
        });
    }
    let outcome = outcome.map_err(|error| error.or_kind(ErrorKind::Unreachable));
    reply.body = outcome.map_err(|error| error.context(describe(&reply.url)))?;
    Ok(reply)
}

fn check_deadline(deadline: Option<Instant>) -> io::Result<()> {
    match deadline {
        Some(deadline) if Instant::now() >= deadline => Err(io::ErrorKind::TimedOut.into()),
        _ => Ok(()),
    }
}

fn too_slow(url: &Url, error: &io::Error) -> Error {
    Error::new(format!("the download of {} {error}", describe(url)))
        .with_kind(ErrorKind::TimedOut)
        .with_hint("raise ARGOCD_EXEC_TIMEOUT if it needs longer")
}

/// Remembers a broken connection, so that it is not taken for a short or malformed body.
struct Body {
    response: Response,
    deadline: Option<Instant>,
    broken: Option<Error>,
}

impl Read for Body {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        check_deadline(self.deadline)
            .and_then(|()| self.response.read(buffer))
            .inspect_err(|error| self.broken = Some(Error::from_cause(error)))
    }
}
