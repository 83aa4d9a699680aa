//! Drives headless Chromium over its DevTools pipe, so that keys, clicks and printing are real.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use base64::Engine;
use serde_json::{Value, json};

use crate::support::{Sandbox, tools, wait_until};

const PATIENCE: Duration = Duration::from_secs(120);
const ARGUMENTS: [&str; 9] = [
    "--headless",
    "--remote-debugging-pipe",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND",
];
/// What every script may use.
const HELPERS: &str = "
    const all = (selector) => [...document.querySelectorAll(selector)];
    const shown = (selector) => all(selector).filter((it) => it.checkVisibility());
    const words = (it) => it.textContent.trim().replace(/\\s+/g, ' ');
    const box = (selector) => shown(selector)[0].getBoundingClientRect();";

pub struct Browser {
    process: Child,
    requests: ChildStdin,
    answers: Receiver<Value>,
    session: Option<Value>,
    sent: u64,
    page: String,
}

impl Browser {
    /// Opens `html` in a desktop's window.
    pub fn open(sandbox: &Sandbox, html: &str) -> Self {
        // Chromium reads from descriptor 3, and writes to 4.
        let mut process = Command::new("sh")
            .args(["-c", r#"exec "$0" "$@" 3<&0 4>&1 </dev/null >&2"#])
            .arg(tools::path("chromium"))
            .args(ARGUMENTS)
            .args(
                rustix::process::geteuid()
                    .is_root()
                    .then_some("--no-sandbox"),
            )
            .arg(format!(
                "--user-data-dir={}",
                sandbox.path("profile").display()
            ))
            .env("HOME", sandbox.path("home"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let (sender, answers) = channel();
        let messages = BufReader::new(process.stdout.take().unwrap()).split(0);
        std::thread::spawn(move || {
            let mut messages = messages.map_while(|it| serde_json::from_slice(&it.ok()?).ok());
            messages.try_for_each(|message| sender.send(message))
        });
        let mut browser = Self {
            requests: process.stdin.take().unwrap(),
            process,
            answers,
            session: None,
            sent: 0,
            page: format!("file://{}", sandbox.write("report.html", html)),
        };
        let tab = browser.call("Target.createTarget", json!({"url": "about:blank"}));
        let wish = json!({"targetId": tab["targetId"], "flatten": true});
        browser.session = Some(browser.call("Target.attachToTarget", wish)["sessionId"].take());
        browser.call("Page.enable", json!({}));
        browser.resize(1280, 800).visit("");
        browser
    }

    #[track_caller]
    fn call(&mut self, method: &str, params: Value) -> Value {
        self.sent += 1;
        let mut request = json!({"id": self.sent, "method": method, "params": params});
        if let Some(session) = &self.session {
            request["sessionId"] = session.clone();
        }
        write!(self.requests, "{request}\0").unwrap();
        let mut answer = self.receive(method, |message| message["id"] == request["id"]);
        assert!(answer["error"].is_null(), "{method}: {answer}");
        answer["result"].take()
    }

    #[track_caller]
    fn receive(&self, what: &str, is_it: impl Fn(&Value) -> bool) -> Value {
        loop {
            match self.answers.recv_timeout(PATIENCE) {
                Ok(message) if is_it(&message) => return message,
                Ok(_) => {}
                Err(error) => panic!("Chromium did not answer {what}: {error}"),
            }
        }
    }

    fn load(&mut self, method: &str, params: Value) -> &mut Self {
        self.call(method, params);
        self.receive(method, |message| message["method"] == "Page.loadEventFired");
        self
    }

    /// Loads the page afresh, as a link to `#address` from elsewhere does.
    pub fn visit(&mut self, address: &str) -> &mut Self {
        let url = format!("{}?visit={}{address}", self.page, self.sent);
        self.load("Page.navigate", json!({"url": url}))
    }

    pub fn reload(&mut self) -> &mut Self {
        self.load("Page.reload", json!({}))
    }

    pub fn back(&mut self) -> &mut Self {
        self.run(
            "new Promise((done) => { addEventListener('popstate', () => done()); history.back() })",
        );
        self
    }

    pub fn resize(&mut self, width: u32, height: u32) -> &mut Self {
        let screen =
            json!({"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false});
        self.call("Emulation.setDeviceMetricsOverride", screen);
        self
    }

    /// The value of a JavaScript expression.
    #[track_caller]
    pub fn run(&mut self, script: &str) -> Value {
        let expression = format!("{{ {HELPERS} {script} }}");
        let params = json!({"expression": expression, "returnByValue": true, "awaitPromise": true});
        let mut answer = self.call("Runtime.evaluate", params);
        assert!(answer["exceptionDetails"].is_null(), "{script}: {answer}");
        answer["result"]["value"].take()
    }

    pub fn expect(&mut self, condition: &str) -> &mut Self {
        wait_until(condition, || self.run(condition) == true);
        self
    }

    pub fn expect_on_screen(&mut self, selector: &str) -> &mut Self {
        let top = format!("shown({selector:?})[0]?.getBoundingClientRect().top");
        self.expect(&format!(
            "{top} >= box('header').bottom && {top} < innerHeight - 20"
        ))
    }

    /// The text of each element that is not hidden or folded away.
    #[track_caller]
    pub fn texts(&mut self, selector: &str) -> Vec<String> {
        serde_json::from_value(self.run(&format!("shown({selector:?}).map(words)"))).unwrap()
    }

    /// Clicks the first such element whose text starts with `text`.
    #[track_caller]
    pub fn click(&mut self, selector: &str, text: &str) -> &mut Self {
        self.run(&format!(
            "shown({selector:?}).find((it) => words(it).startsWith({text:?})).click()"
        ));
        self
    }

    /// Replaces what the search box holds.
    pub fn search(&mut self, text: &str) -> &mut Self {
        self.run("all('#search')[0].focus(); all('#search')[0].select()");
        self.call("Input.insertText", json!({"text": text}));
        self
    }

    pub fn select(&mut self, id: &str, value: &str) -> &mut Self {
        self.run(&format!(
            "const [it] = all('#{id}'); it.value = {value:?}; it.dispatchEvent(new Event('input'))"
        ));
        self
    }

    pub fn page_down(&mut self) -> &mut Self {
        for kind in ["rawKeyDown", "keyUp"] {
            let key = json!({"type": kind, "key": "PageDown", "windowsVirtualKeyCode": 34});
            self.call("Input.dispatchKeyEvent", key);
        }
        self
    }

    pub fn printed_pages(&mut self) -> usize {
        let data = self.call("Page.printToPDF", json!({}))["data"].take();
        let pdf = base64::engine::general_purpose::STANDARD.decode(data.as_str().unwrap());
        String::from_utf8_lossy(&pdf.unwrap())
            .matches("/Type /Page\n")
            .count()
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // Asked to close, it ends its helper processes too.
        let _ = write!(
            self.requests,
            "{}\0",
            json!({"id": 0, "method": "Browser.close"})
        );
        while self.answers.recv_timeout(Duration::from_secs(10)).is_ok() {}
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
