//! Requests to an adapter's process from many threads, each matched with its reply.

use super::mask::Mask;
use super::protocol::{LINE_LIMIT, Line, Reply, Request};
use crate::process::{Process, excerpt, read_line};
use crate::secrets::Secrets;
use crate::turn::Turn;
use crate::{IsUnwanted, Trouble};
use std::collections::HashMap;
use std::io::{self, BufReader, Write};
use std::process::{ChildStdout, Command};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

/// A wait looks this often whether it is still wanted.
const SLICE: Duration = Duration::from_millis(100);

/// The short waits that make up a long one, for as long as that is wanted.
pub fn slices_of(wait: Duration, is_unwanted: IsUnwanted) -> impl Iterator<Item = Duration> {
    let began = Instant::now();
    let left = std::iter::repeat_with(move || wait.saturating_sub(began.elapsed()));
    let later = left.take_while(|it| !it.is_zero() && !is_unwanted());
    [wait].into_iter().chain(later).map(|it| it.min(SLICE))
}

pub struct Channel {
    shared: Arc<Shared>,
    /// A thread does the writing, so that an adapter that stops reading blocks no caller.
    lines: Option<Sender<Vec<u8>>>,
    /// Lasts until the adapter has cleaned up and gone.
    pub turn: Turn,
}

/// A request whose reply has yet to be collected.
pub struct Posted(Receiver<Reply>);

struct Shared {
    process: Process,
    secrets: Secrets,
    /// That of each open lane, if there are secrets.
    masks: Mutex<HashMap<u64, Mask>>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    last_id: u64,
    /// A request stays here after its caller gives up, so that a late reply is not taken for junk.
    /// A call has its lane's number.
    unanswered: HashMap<u64, (Sender<Reply>, Option<u64>)>,
    /// The first thing that went wrong for good. Every later request reports it.
    failure: Option<Trouble>,
}

impl Channel {
    pub fn open(command: &mut Command, secrets: &Secrets) -> io::Result<Self> {
        let (process, mut stdin, stdout) = Process::spawn(command, secrets.clone())?;
        let (masks, state) = Default::default();
        let shared = Arc::new(Shared { process, secrets: secrets.clone(), masks, state });
        let (lines, to_write) = mpsc::channel::<Vec<u8>>();
        // A write fails when the adapter has gone, which the reader reports.
        thread::spawn(move || to_write.iter().try_for_each(|line| stdin.write_all(&line)));
        let reader = Arc::clone(&shared);
        thread::spawn(move || reader.fail(&reader.read_replies(stdout)));
        Ok(Self { shared, lines: Some(lines), turn: Turn::default() })
    }

    /// The reply, or `None` if none came in time.
    pub fn ask(&self, body: Request, patience: Duration) -> Result<Option<Reply>, Trouble> {
        self.collect(self.post(body)?, patience, &|| false)
    }

    /// Sends a request, and does not wait for its reply.
    pub fn post(&self, mut body: Request) -> Result<Posted, Trouble> {
        let lane = self.shared.note(&mut body);
        let (sender, reply) = mpsc::channel();
        let id = {
            let mut state = self.shared.state.lock().unwrap();
            state.failure.clone().map_or(Ok(()), Err)?;
            state.last_id += 1;
            let id = state.last_id;
            state.unanswered.insert(id, (sender, lane));
            id
        };
        let mut line = serde_json::to_vec(&Line { id, body }).expect("a request is plain data");
        line.push(b'\n');
        if let Some(lines) = &self.lines {
            let _ = lines.send(line);
        }
        Ok(Posted(reply))
    }

    /// The reply, or `None` if none came in time or while it was wanted.
    pub fn collect(
        &self,
        request: Posted,
        patience: Duration,
        is_unwanted: IsUnwanted,
    ) -> Result<Option<Reply>, Trouble> {
        for wait in slices_of(patience, is_unwanted) {
            match request.0.recv_timeout(wait) {
                Ok(Reply::Trouble { cause, text }) => return Err(cause.trouble(&text)),
                Ok(reply) => return Ok(Some(reply)),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Err(self.fail("dropped a request")),
            }
        }
        Ok(None)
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
    /// Shows a call to its lane's mask, and gives that lane.
    fn note(&self, request: &mut Request) -> Option<u64> {
        match *request {
            Request::Call { lane, .. } if !self.secrets.is_empty() => {
                self.masks.lock().unwrap().entry(lane).or_default().send(&self.secrets, request);
                return Some(lane);
            }
            Request::CloseLane { lane } => drop(self.masks.lock().unwrap().remove(&lane)),
            _ => {}
        }
        None
    }

    /// Every reply passes here, so nothing further on need know of secrets.
    fn mask(&self, lane: Option<u64>, reply: Reply) -> serde_json::Result<Reply> {
        if self.secrets.is_empty() {
            return Ok(reply);
        }
        let mut masks = self.masks.lock().unwrap();
        match lane.map(|lane| masks.get_mut(&lane)) {
            Some(Some(mask)) => mask.receive(&self.secrets, reply),
            // The lane has closed, so nobody will read this.
            Some(None) => Ok(Reply::Done),
            None => Mask::default().receive(&self.secrets, reply),
        }
    }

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
        let Line { id, body } = Line::<Reply>::parse(line).map_err(|error| {
            let error = excerpt(&self.secrets.hide(&error.to_string()));
            format!("printed a line that is not a reply ({error}); logs belong on standard error")
        })?;
        let caller = self.state.lock().unwrap().unanswered.remove(&id);
        let (caller, lane) =
            caller.ok_or(format!("answered request {id}, which awaits no reply"))?;
        let body = self.mask(lane, body).map_err(|_| "named something that it was not sent")?;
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
