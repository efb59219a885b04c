//! Child processes that end when jmscheck does, and that can say why they failed.

use crate::Trouble;
use crate::secrets::Secrets;
use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read};
use std::process::{Child, ChildStdin, ChildStdout, Command, ExitStatus, Output, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// How long a child has to exit once its input has ended.
const EXIT_GRACE: Duration = Duration::from_secs(5);
/// How long a child's exit and last words may trail the end of its output.
const LAST_WORDS: Duration = Duration::from_secs(1);
const TAIL_LINES: usize = 15;
const EXCERPT_CHARS: usize = 400;

/// Waits for the end of its input and then for the process `$1`, and kills its own group. The wait
/// allows for the 30 s in which the Java bridge cleans up.
#[cfg(unix)]
const WARDEN: &str = r#"trap '' HUP INT TERM; read -r _; left=35
while [ $((left -= 1)) -ge 0 ] && kill -0 "$1"; do sleep 1; done; kill -s KILL 0"#;

/// A long-lived child. It must exit when its input ends, which happens however jmscheck dies.
/// Whatever it has started ends with it.
pub(crate) struct Process {
    child: Mutex<Child>,
    /// Ends the child's group if jmscheck cannot. Until it is reaped, no other group has that id.
    warden: Mutex<Option<Child>>,
    tail: Arc<Mutex<VecDeque<String>>>,
    tail_reader: JoinHandle<()>,
}

impl Process {
    pub fn spawn(
        command: &mut Command,
        secrets: Secrets,
    ) -> io::Result<(Self, ChildStdin, ChildStdout)> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        // Ctrl-C goes to a whole group, and the child must outlast it to clean up.
        let mut child = in_own_group(command).spawn()?;
        let warden = Mutex::new(warden_of(&child));
        let (Some(stdin), Some(stdout), Some(stderr)) =
            (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            unreachable!("all three are piped");
        };
        let tail = Arc::<Mutex<VecDeque<String>>>::default();
        let lines = Arc::clone(&tail);
        let tail_reader = thread::spawn(move || {
            let mut stderr = BufReader::new(stderr);
            while let Some(line) = read_line(&mut stderr, 1 << 16) {
                let mut lines = lines.lock().unwrap();
                if lines.len() == TAIL_LINES {
                    lines.pop_front();
                }
                lines.push_back(excerpt(&secrets.hide(&String::from_utf8_lossy(&line))));
            }
        });
        Ok((Self { child: Mutex::new(child), warden, tail, tail_reader }, stdin, stdout))
    }

    /// The exit status, if the child has exited or is just about to.
    pub fn exit_status(&self) -> Option<ExitStatus> {
        let status = self.wait(LAST_WORDS)?;
        poll(LAST_WORDS, || self.tail_reader.is_finished().then_some(()));
        Some(status)
    }

    /// The message, followed by the end of the child's standard error.
    pub fn with_tail(&self, message: &str) -> String {
        let tail = self.tail.lock().unwrap();
        let heading = if tail.is_empty() { "" } else { "\nits standard error ends with:" };
        tail.iter().fold(format!("{message}{heading}"), |text, line| text + "\n  " + line)
    }

    /// Waits for a child whose input has ended, and kills what stays.
    pub fn stop(&self) {
        self.wait(EXIT_GRACE);
        self.kill();
    }

    pub fn kill(&self) {
        let mut child = self.child.lock().unwrap();
        if let Some(mut warden) = self.warden.lock().unwrap().take() {
            kill_group(&child);
            let _ = warden.kill();
            let _ = warden.wait();
        }
        // These fail only if it has gone already.
        let _ = child.kill();
        let _ = child.wait();
    }

    fn wait(&self, patience: Duration) -> Option<ExitStatus> {
        poll(patience, || self.child.lock().unwrap().try_wait().ok().flatten())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.kill();
    }
}

/// Keeps the command clear of the signals that are sent to jmscheck's process group.
pub(crate) fn in_own_group(command: &mut Command) -> &mut Command {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    command
}

/// There is none on a system without a shell.
#[cfg(unix)]
fn warden_of(leader: &Child) -> Option<Child> {
    let mut command = Command::new("/bin/sh");
    std::os::unix::process::CommandExt::process_group(&mut command, leader.id().try_into().ok()?);
    command.args(["-c", WARDEN, "warden", &leader.id().to_string()]);
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().ok()
}

#[cfg(unix)]
#[allow(unsafe_code)]
fn kill_group(leader: &Child) {
    // SAFETY: the call takes no pointer.
    unsafe { libc::killpg(leader.id() as libc::pid_t, libc::SIGKILL) };
}

#[cfg(not(unix))]
fn warden_of(_: &Child) -> Option<Child> {
    None
}

#[cfg(not(unix))]
fn kill_group(_: &Child) {}

pub(crate) fn poll<T>(patience: Duration, mut ready: impl FnMut() -> Option<T>) -> Option<T> {
    let deadline = Instant::now() + patience;
    loop {
        let value = ready();
        if value.is_some() || Instant::now() >= deadline {
            return value;
        }
        thread::sleep(Duration::from_millis(5));
    }
}

/// The next line with its line feed, or as much of it as `limit` allows.
pub(crate) fn read_line(reader: &mut impl BufRead, limit: usize) -> Option<Vec<u8>> {
    let mut line = Vec::new();
    let length = reader.take(limit as u64).read_until(b'\n', &mut line).ok()?;
    (length > 0).then_some(line)
}

/// The start of another program's text, on one line and unable to drive the terminal.
pub(crate) fn excerpt(text: &str) -> String {
    let mut chars = text.trim_end().chars().map(|c| if c.is_control() { ' ' } else { c });
    let start: String = chars.by_ref().take(EXCERPT_CHARS).collect();
    if chars.next().is_some() { start + "..." } else { start }
}

/// Runs a tool to its end. `needed` says what to install if it is missing.
pub(crate) fn run_tool(command: &mut Command, needed: &str) -> Result<Output, Trouble> {
    die_with_this_thread(command);
    command.stdin(Stdio::null()).output().map_err(|error| cannot_run(command, &error, needed))
}

pub(crate) fn cannot_run(command: &Command, error: &io::Error, needed: &str) -> Trouble {
    let program = command.get_program().display();
    Trouble::Unavailable(format!("cannot run `{program}`: {error}; this provider needs {needed}"))
}

/// Tools do not watch their input, so the kernel has to end them if jmscheck is killed.
#[cfg(target_os = "linux")]
#[allow(unsafe_code)]
fn die_with_this_thread(command: &mut Command) {
    use std::os::unix::process::CommandExt;
    // SAFETY: the closure makes one system call, which neither allocates nor locks.
    unsafe {
        command.pre_exec(|| {
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL as libc::c_ulong);
            Ok(())
        });
    }
}

#[cfg(not(target_os = "linux"))]
fn die_with_this_thread(_: &mut Command) {}
