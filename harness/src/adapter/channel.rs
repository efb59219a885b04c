//! Requests to an adapter's process from many threads, each matched with its reply.

use super::protocol::{LINE_LIMIT, Line, Reply, Request};
use crate::Trouble;
use crate::process::{Process, excerpt, read_line};
use crate::secrets::Secrets;
use std::collections::HashMap;
use std::io::{self, BufReader, Write};
use std::process::{ChildStdout, Command};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

pub struct Channel {
    shared: Arc<Shared>,
    /// A thread does the writing, so that an adapter that stops reading blocks no caller.
    lines: Option<Sender<Vec<u8>>>,
}

/// A request whose reply has yet to be collected.
pub struct Posted(Receiver<Reply>);

struct Shared {
    process: Process,
    secrets: Secrets,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    last_id: u64,
    /// A request stays here after its caller gives up, so that a late reply is not taken for junk.
    unanswered: HashMap<u64, Sender<Reply>>,
    /// The first thing that went wrong for good. Every later request reports it.
    failure: Option<Trouble>,
}

impl Channel {
    pub fn open(command: &mut Command, secrets: &Secrets) -> io::Result<Self> {
        let (process, mut stdin, stdout) = Process::spawn(command, secrets.clone())?;
        let shared =
            Arc::new(Shared { process, secrets: secrets.clone(), state: Mutex::default() });
        let (lines, to_write) = mpsc::channel::<Vec<u8>>();
        // A write fails when the adapter has gone, which the reader reports.
        thread::spawn(move || to_write.iter().try_for_each(|line| stdin.write_all(&line)));
        let reader = Arc::clone(&shared);
        thread::spawn(move || reader.fail(&reader.read_replies(stdout)));
        Ok(Self { shared, lines: Some(lines) })
    }

    /// The reply, or `None` if none came in time.
    pub fn ask(&self, body: Request, patience: Duration) -> Result<Option<Reply>, Trouble> {
        self.collect(self.post(body)?, patience)
    }

    /// Sends a request, and does not wait for its reply.
    pub fn post(&self, body: Request) -> Result<Posted, Trouble> {
        let (sender, reply) = mpsc::channel();
        let id = {
            let mut state = self.shared.state.lock().unwrap();
            state.failure.clone().map_or(Ok(()), Err)?;
            state.last_id += 1;
            let id = state.last_id;
            state.unanswered.insert(id, sender);
            id
        };
        let mut line = serde_json::to_vec(&Line { id, body }).expect("a request is plain data");
        line.push(b'\n');
        if let Some(lines) = &self.lines {
            let _ = lines.send(line);
        }
        Ok(Posted(reply))
    }

    pub fn collect(&self, request: Posted, patience: Duration) -> Result<Option<Reply>, Trouble> {
        match request.0.recv_timeout(patience) {
            Ok(Reply::Trouble { cause, text }) => Err(cause.trouble(&text)),
            Ok(reply) => Ok(Some(reply)),
            Err(RecvTimeoutError::Timeout) => Ok(None),
            Err(RecvTimeoutError::Disconnected) => Err(self.fail("dropped a request")),
        }
    }

    pub fn secrets(&self) -> &Secrets {
        &self.shared.secrets
    }

    pub fn has_failed(&self) -> bool {
        self.shared.state.lock().unwrap().failure.is_some()
    }

    /// Gives up on the adapter. `what` continues a sentence that starts with "the adapter".
    pub fn fail(&self, what: &str) -> Trouble {
        self.shared.fail(what)
    }

    /// Gives up on an adapter that would not notice the end of its input either.
    pub fn fail_as_hung(&self, what: &str) -> Trouble {
        let trouble = self.fail(what);
        self.shared.process.kill();
        trouble
    }
}

impl Drop for Channel {
    fn drop(&mut self) {
        self.lines = None;
        self.shared.process.stop();
    }
}

impl Shared {
    /// Hands out replies until it cannot, and returns why.
    fn read_replies(&self, stdout: ChildStdout) -> String {
        let mut stdout = BufReader::new(stdout);
        while let Some(line) = read_line(&mut stdout, LINE_LIMIT + 1) {
            if let Err(problem) = self.deliver(&line) {
                let line = self.secrets.hide(&String::from_utf8_lossy(&line));
                return format!("{problem}:\n  {}", excerpt(&line));
            }
        }
        match self.process.exit_status() {
            Some(status) => format!("ended unexpectedly ({status})"),
            None => "closed its standard output".to_owned(),
        }
    }

    fn deliver(&self, line: &[u8]) -> Result<(), String> {
        if line.len() > LINE_LIMIT {
            return Err(format!("printed a line longer than {} MiB", LINE_LIMIT >> 20));
        }
        let Line::<Reply> { id, mut body } = serde_json::from_slice(line).map_err(|error| {
            let error = excerpt(&self.secrets.hide(&error.to_string()));
            format!("printed a line that is not a reply ({error}); logs belong on standard error")
        })?;
        if let Some(text) = body.prose() {
            *text = self.secrets.hide(text);
        }
        let caller = self.state.lock().unwrap().unanswered.remove(&id);
        let caller = caller.ok_or(format!("answered request {id}, which awaits no reply"))?;
        // The caller may have given up.
        let _ = caller.send(body);
        Ok(())
    }

    fn fail(&self, what: &str) -> Trouble {
        let trouble = Trouble::Unavailable(self.process.with_tail(&format!("the adapter {what}")));
        let mut state = self.state.lock().unwrap();
        state.unanswered.clear();
        state.failure.get_or_insert(trouble).clone()
    }
}
