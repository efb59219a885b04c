//! A TCP proxy for one fragile connection, which it can reset.

use socket2::SockRef;
use std::io::{self, ErrorKind, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::thread;
use std::time::Duration;

/// How long a request that awaits no reply is given to get through.
const GRACE: Duration = Duration::from_millis(30);
/// What was sent before a silence gets this long to arrive, so that a trace decides what is lost.
const LULL: Duration = Duration::from_millis(100);
/// How long a silence lasts before the socket is reset.
pub const SILENCE: Duration = Duration::from_millis(800);
/// How often a write to a peer that does not read looks whether it should give up.
const WRITE_SLICE: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Phase {
    #[default]
    Forwarding,
    AwaitingRequest,
    AwaitingReply,
    Silent,
    Reset,
}

#[derive(Default)]
struct State {
    phase: Phase,
    /// Until then the port is kept, so that a client that reconnects cannot reach another lane's.
    dropped: bool,
    /// A client that reconnects is let back in, once its old sockets have closed.
    reopens: bool,
    was_reset: bool,
    was_redialled: bool,
    /// The client's and the broker's end of each socket that is being relayed.
    relays: Vec<Arc<[TcpStream; 2]>>,
}

#[derive(Default)]
struct Shared {
    state: Mutex<State>,
    relay_ended: Condvar,
}

pub struct Proxy {
    shared: Arc<Shared>,
    port: u16,
}

impl Proxy {
    /// Listens on a free port of 127.0.0.1, for the first `host:port` at which a broker answers.
    pub fn open(broker: Vec<String>, reopens: bool) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let port = listener.local_addr()?.port();
        let shared = Arc::<Shared>::default();
        shared.state.lock().unwrap().reopens = reopens;
        let relays = Arc::clone(&shared);
        thread::spawn(move || {
            let clients = listener.incoming().take_while(|_| !relays.state.lock().unwrap().dropped);
            for client in clients.map_while(Result::ok) {
                let (relays, broker) = (Arc::clone(&relays), broker.clone());
                // On failure the client sees its socket close, as if the broker had refused it.
                thread::spawn(move || relays.relay(client, &broker));
            }
        });
        Ok(Self { shared, port })
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    pub fn was_redialled(&self) -> bool {
        self.shared.state.lock().unwrap().was_redialled
    }

    /// Resets the connection, and unless the proxy reopens any that is tried later.
    pub fn cut(&self) {
        let is_closing =
            |state: &mut State| state.phase == Phase::Reset && !state.relays.is_empty();
        drop(self.shared.relay_ended.wait_while(self.shared.reset(), is_closing));
    }

    /// Drops whatever either end sends from now on, and resets the connection a little later.
    pub fn silence(&self) {
        thread::sleep(LULL);
        self.shared.advance(Phase::Forwarding, Phase::Silent);
        let shared = Arc::clone(&self.shared);
        thread::spawn(move || {
            thread::sleep(SILENCE);
            if shared.phase() == Phase::Silent {
                drop(shared.reset());
            }
        });
    }

    /// Lets the next request through, and resets the connection in place of the reply.
    pub fn cut_before_reply(&self) {
        self.shared.advance(Phase::Forwarding, Phase::AwaitingRequest);
    }

    /// Ends a [`Self::cut_before_reply`] whose call has returned, with or without a reply.
    pub fn finish_cut(&self) {
        let is_armed = |state: &mut State| {
            matches!(state.phase, Phase::AwaitingRequest | Phase::AwaitingReply)
        };
        let state = self.shared.state.lock().unwrap();
        if self.shared.relay_ended.wait_timeout_while(state, GRACE, is_armed).unwrap().1.timed_out()
        {
            self.cut();
        }
    }
}

impl State {
    fn reopen_if_clear(&mut self) {
        if self.reopens && self.phase == Phase::Reset && self.relays.is_empty() {
            self.phase = Phase::Forwarding;
        }
    }

    fn is_shut(&self) -> bool {
        matches!(self.phase, Phase::Silent | Phase::Reset)
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.shared.state.lock().unwrap().reopens = false;
        self.shared.reset().dropped = true;
        // Wakes the thread that accepts.
        let _ = TcpStream::connect((Ipv4Addr::LOCALHOST, self.port));
    }
}

impl Shared {
    fn phase(&self) -> Phase {
        self.state.lock().unwrap().phase
    }

    fn advance(&self, from: Phase, to: Phase) {
        let mut state = self.state.lock().unwrap();
        if state.phase == from {
            state.phase = to;
        }
    }

    /// Wakes the readers without a word to the peers. Their sockets then close with a reset.
    fn reset(&self) -> MutexGuard<'_, State> {
        let mut state = self.state.lock().unwrap();
        (state.phase, state.was_reset) = (Phase::Reset, true);
        for socket in state.relays.iter().flat_map(|ends| ends.iter()) {
            // These fail only if the peer has gone already.
            let _ = SockRef::from(socket).set_linger(Some(Duration::ZERO));
            let _ = socket.shutdown(Shutdown::Read);
        }
        state.reopen_if_clear();
        state
    }

    fn relay(&self, client: TcpStream, broker: &[String]) -> io::Result<()> {
        {
            let mut state = self.state.lock().unwrap();
            state.was_redialled |= state.was_reset;
            if state.is_shut() {
                return Ok(());
            }
        }
        let broker = broker.iter().find_map(|it| TcpStream::connect(it).ok());
        let ends = Arc::new([client, broker.ok_or(ErrorKind::ConnectionRefused)?]);
        for socket in ends.iter() {
            socket.set_nodelay(true)?;
            socket.set_write_timeout(Some(WRITE_SLICE))?;
        }
        {
            let mut state = self.state.lock().unwrap();
            if state.is_shut() {
                return Ok(());
            }
            state.relays.push(Arc::clone(&ends));
        }
        let [client, broker] = &*ends;
        thread::scope(|scope| {
            scope.spawn(|| self.pump(client, broker, true));
            self.pump(broker, client, false);
        });
        let mut state = self.state.lock().unwrap();
        state.relays.retain(|other| !Arc::ptr_eq(other, &ends));
        // The sockets close before anybody is told that they have.
        drop(ends);
        state.reopen_if_clear();
        self.relay_ended.notify_all();
        Ok(())
    }

    fn pump(&self, mut from: &TcpStream, to: &TcpStream, from_client: bool) {
        let mut buffer = [0; 1 << 14];
        while let Ok(length @ 1..) = from.read(&mut buffer) {
            let bytes = &buffer[..length];
            if !is_keep_alive(bytes) {
                if from_client {
                    self.advance(Phase::AwaitingRequest, Phase::AwaitingReply);
                } else if self.phase() == Phase::AwaitingReply {
                    drop(self.reset());
                }
            }
            if self.phase() != Phase::Silent && self.forward(bytes, to).is_err() {
                break;
            }
        }
        if !self.state.lock().unwrap().is_shut() {
            let _ = to.shutdown(Shutdown::Write);
        }
    }

    fn forward(&self, mut bytes: &[u8], mut to: &TcpStream) -> io::Result<()> {
        while !bytes.is_empty() {
            if self.phase() == Phase::Reset {
                return Err(ErrorKind::ConnectionReset.into());
            }
            match to.write(bytes) {
                Ok(written) => bytes = &bytes[written..],
                Err(error)
                    if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }
}

/// A heartbeat of STOMP, of AMQP 1.0, or of OpenWire and Artemis, whose packet type for it is 10.
fn is_keep_alive(bytes: &[u8]) -> bool {
    match bytes {
        b"\n" | [0, 0, 0, 8, 2, 0, 0, 0] => true,
        [0, 0, 0, length, 10, rest @ ..] => usize::from(*length) == rest.len() + 1,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A proxy with the client's and the broker's end of a connection through it.
    fn connected() -> (Proxy, TcpStream, TcpStream) {
        let broker = TcpListener::bind("127.0.0.1:0").unwrap();
        let proxy = Proxy::open(vec![broker.local_addr().unwrap().to_string()], false).unwrap();
        let client = TcpStream::connect(("127.0.0.1", proxy.port())).unwrap();
        let server = broker.accept().unwrap().0;
        pass(&client, &server, b"hello");
        pass(&server, &client, b"welcome");
        (proxy, client, server)
    }

    fn pass(mut from: &TcpStream, mut to: &TcpStream, bytes: &[u8]) {
        from.write_all(bytes).unwrap();
        let mut arrived = vec![0; bytes.len()];
        to.read_exact(&mut arrived).unwrap();
        assert_eq!(arrived, bytes);
    }

    fn assert_reset(mut end: &TcpStream) {
        assert_eq!(end.read(&mut [0]).unwrap_err().kind(), ErrorKind::ConnectionReset);
    }

    #[test]
    fn a_cut_resets_both_ends() {
        let (proxy, client, server) = connected();
        proxy.cut();
        assert_reset(&client);
        assert_reset(&server);
    }

    #[test]
    fn a_silence_drops_what_is_sent_and_ends_in_a_reset() {
        let (proxy, mut client, mut server) = connected();
        proxy.silence();
        client.write_all(b"request").unwrap();
        server.write_all(b"delivery").unwrap();
        assert_reset(&client);
        assert_reset(&server);
    }

    #[test]
    fn a_client_that_reconnects_is_let_back_in_to_the_broker_that_answers() {
        let [gone, broker] = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let addresses = [&gone, &broker].map(|it| it.local_addr().unwrap().to_string());
        let proxy = Proxy::open(addresses.to_vec(), true).unwrap();
        drop(gone);
        for is_again in [false, true] {
            let client = TcpStream::connect(("127.0.0.1", proxy.port())).unwrap();
            pass(&client, &broker.accept().unwrap().0, b"hello");
            assert_eq!(proxy.was_redialled(), is_again);
            proxy.cut();
        }
    }

    #[test]
    fn a_cut_before_the_reply_passes_heartbeats_and_the_request() {
        let (proxy, client, mut server) = connected();
        proxy.cut_before_reply();
        pass(&client, &server, &[0, 0, 0, 3, 10, 0, 0]);
        pass(&server, &client, b"a delivery");
        pass(&client, &server, b"request");
        server.write_all(b"reply").unwrap();
        assert_reset(&client);
    }

    #[test]
    fn a_request_without_a_reply_is_cut_when_its_call_has_returned() {
        let (proxy, client, server) = connected();
        proxy.finish_cut();
        proxy.cut_before_reply();
        pass(&client, &server, b"request");
        proxy.finish_cut();
        assert_reset(&client);
    }
}
