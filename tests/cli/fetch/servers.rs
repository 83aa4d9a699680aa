//! What Gitea cannot be: a proxy, and a server that demands a client certificate.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{fs, thread};

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig, ServerConnection, StreamOwned};

use crate::support::tls::Authority;

/// An HTTP proxy that leads to one server, whatever it is asked for.
pub struct Proxy {
    pub url: String,
    tunnels: Arc<AtomicUsize>,
}

impl Proxy {
    pub fn to(server: &'static str) -> Self {
        let tunnels = Arc::new(AtomicUsize::new(0));
        let count = Arc::clone(&tunnels);
        let address = serve(move |mut client| {
            read_target(&mut client)?;
            count.fetch_add(1, Ordering::SeqCst);
            let server = TcpStream::connect(server)?;
            client.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
            thread::scope(|threads| {
                threads.spawn(|| relay(&client, &server));
                relay(&server, &client)
            })
        });
        Self {
            url: format!("http://{address}"),
            tunnels,
        }
    }

    pub fn tunnels(&self) -> usize {
        self.tunnels.load(Ordering::SeqCst)
    }
}

/// A SOCKS 5 proxy for one `user:password`, which leads to one server. Returns its address.
pub fn socks_proxy(server: &'static str, login: &'static str) -> String {
    serve(move |client| {
        let read = |count: usize| {
            let mut bytes = vec![0; count];
            (&client).read_exact(&mut bytes).map(|()| bytes)
        };
        let counted = || read(read(1)?[0].into());
        let (_version, _methods) = (read(1)?, counted()?);
        (&client).write_all(&[5, 2])?;
        let (_version, user, password) = (read(1)?, counted()?, counted()?);
        if [user, password].join(&b':') != login.as_bytes() {
            return (&client).write_all(&[1, 1]);
        }
        (&client).write_all(&[1, 0])?;
        let _request_for_an_ipv4_address = read(10)?;
        (&client).write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0])?;
        let server = TcpStream::connect(server)?;
        thread::scope(|threads| {
            threads.spawn(|| relay(&client, &server));
            relay(&server, &client)
        })
    })
}

fn relay(mut from: &TcpStream, mut to: &TcpStream) -> io::Result<()> {
    io::copy(&mut from, &mut to)?;
    to.shutdown(Shutdown::Write)
}

/// Serves a folder to clients whose certificate `authority` signed. Returns the URL.
pub fn serve_to_certified_clients(folder: PathBuf, authority: &Authority) -> String {
    let certificate = |pem: &str| CertificateDer::from_pem_slice(pem.as_bytes()).unwrap();
    let mut roots = RootCertStore::empty();
    roots.add(certificate(&authority.pem())).unwrap();
    let identity = authority.issue("files");
    let key = PrivateKeyDer::from_pem_slice(identity.key.as_bytes()).unwrap();
    let provider = Arc::new(rustls::crypto::aws_lc_rs::default_provider());
    let verifier = WebPkiClientVerifier::builder_with_provider(roots.into(), Arc::clone(&provider));
    let config = ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_client_cert_verifier(verifier.build().unwrap())
        .with_single_cert(vec![certificate(&identity.certificate)], key);
    let config = Arc::new(config.unwrap());
    let address = serve(move |socket| {
        let mut stream =
            StreamOwned::new(ServerConnection::new(Arc::clone(&config)).unwrap(), socket);
        let target = read_target(&mut stream)?;
        let file = fs::read(folder.join(target[1..].split('?').next().unwrap()));
        let (status, body) = file.map_or((404, Vec::new()), |body| (200, body));
        let length = body.len();
        write!(
            stream,
            "HTTP/1.1 {status} Files\r\nConnection: close\r\nContent-Length: {length}\r\n\r\n"
        )?;
        stream.write_all(&body)?;
        stream.conn.send_close_notify();
        stream.flush()
    });
    format!("https://{address}")
}

fn serve(handle: impl Fn(TcpStream) -> io::Result<()> + Send + Sync + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let handle = Arc::new(handle);
    thread::spawn(move || {
        for socket in listener.incoming().flatten() {
            let handle = Arc::clone(&handle);
            thread::spawn(move || handle(socket));
        }
    });
    address
}

/// Reads a request's head, and returns what it asks for.
fn read_target(stream: &mut impl Read) -> io::Result<String> {
    let lines = BufReader::new(stream).lines().map_while(Result::ok);
    let head: Vec<_> = lines.take_while(|line| !line.is_empty()).collect();
    let target = head.first().and_then(|line| line.split(' ').nth(1));
    target
        .map(str::to_owned)
        .ok_or(io::ErrorKind::InvalidData.into())
}
