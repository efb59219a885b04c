//! A TCP proxy for one fragile connection, which it can reset.

use socket2::SockRef;
use std::io::{self, ErrorKind, Read, Write};
use std::net::{Ipv4Addr, Shutdown, TcpListener, TcpStream};
use std::sync::{Arc, Condvar, Mutex, MutexGuard};
use std::thread;
use std::time::Duration;

/// How long a request that awaits no reply is given to get through.
const GRACE: Duration = Duration::from_millis(30);
/// How often a write to a peer that does not read looks whether it should give up.
const WRITE_SLICE: Duration = Duration::from_millis(50);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Phase {
    #[default]
    Forwarding,
    AwaitingRequest,
    AwaitingReply,
    Reset,
}

#[derive(Default)]
struct State {
    phase: Phase,
    /// Until then the port is kept, so that a client that reconnects cannot reach another lane's.
    dropped: bool,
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
    /// Listens on a free port of 127.0.0.1, for the broker at this `host:port`.
    pub fn open(broker: String) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let port = listener.local_addr()?.port();
        let shared = Arc::<Shared>::default();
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

    /// Resets the connection, and any that is tried later.
    pub fn cut(&self) {
        let state = self.shared.reset();
        drop(self.shared.relay_ended.wait_while(state, |state| !state.relays.is_empty()));
    }

    /// Lets the next request through, and resets the connection in place of the reply.
    pub fn cut_before_reply(&self) {
        self.shared.advance(Phase::Forwarding, Phase::AwaitingRequest);
    }

    /// Ends a [`Self::cut_before_reply`] whose call has returned, with or without a reply.
    pub fn finish_cut(&self) {
        let state = self.shared.state.lock().unwrap();
        if matches!(state.phase, Phase::AwaitingRequest | Phase::AwaitingReply) {
            let relaying = |state: &mut State| !state.relays.is_empty();
            drop(self.shared.relay_ended.wait_timeout_while(state, GRACE, relaying));
            self.cut();
        }
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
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
        state.phase = Phase::Reset;
        for socket in state.relays.iter().flat_map(|ends| ends.iter()) {
            // These fail only if the peer has gone already.
            let _ = SockRef::from(socket).set_linger(Some(Duration::ZERO));
            let _ = socket.shutdown(Shutdown::Read);
        }
        state
    }

    fn relay(&self, client: TcpStream, broker: &str) -> io::Result<()> {
        if self.phase() == Phase::Reset {
            return Ok(());
        }
        let ends = Arc::new([client, TcpStream::connect(broker)?]);
        for socket in ends.iter() {
            socket.set_nodelay(true)?;
            socket.set_write_timeout(Some(WRITE_SLICE))?;
        }
        {
            let mut state = self.state.lock().unwrap();
            if state.phase == Phase::Reset {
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
            if self.forward(bytes, to).is_err() {
                break;
            }
        }
        if self.phase() != Phase::Reset {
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
        let proxy = Proxy::open(broker.local_addr().unwrap().to_string()).unwrap();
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
