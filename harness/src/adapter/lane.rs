//! One lane of an adapter, with the proxies of its fragile connections.

use super::Adapter;
use super::protocol::{RealNames, Reply, Request};
use super::proxy::Proxy;
use crate::{Lane, Names, Trouble};
use jms_model::vocabulary::{Call, ConnectionId, Destination, Object, Outcome};
use std::collections::HashMap;
use std::time::Duration;

/// Closing a lane waits this long at most: enough that clean-ups do not pile up behind new traces.
const CLOSE_PATIENCE: Duration = Duration::from_secs(2);

pub struct AdapterLane<'a> {
    adapter: &'a Adapter,
    id: u64,
    names: Names,
    proxies: HashMap<ConnectionId, Proxy>,
    /// The connection that each session and each of its children belongs to.
    owners: HashMap<Object, ConnectionId>,
    temporaries: HashMap<Destination, ConnectionId>,
    hung: bool,
}

impl<'a> AdapterLane<'a> {
    pub fn new(adapter: &'a Adapter, id: u64, names: Names) -> Self {
        let (proxies, owners, temporaries) = Default::default();
        Self { adapter, id, names, proxies, owners, temporaries, hung: false }
    }

    fn make(&mut self, call: &Call) -> Result<Outcome, Trouble> {
        let mut real = RealNames::of(call, &self.names);
        match *call {
            Call::Pause { wait } => {
                std::thread::sleep(Duration::from_millis(wait));
                return Ok(Outcome::Ok);
            }
            Call::Connect { connection, fragile: true, .. } => {
                let Some(address) = self.adapter.broker_address() else {
                    return Ok(Outcome::Unsupported("[failure] gives no `address`".into()));
                };
                let proxy = Proxy::open(address)
                    .map_err(|error| Trouble::LaneLost(format!("cannot open a proxy: {error}")))?;
                real.port = Some(proxy.port());
                self.proxies.insert(connection, proxy);
            }
            Call::Connect { connection, .. } => drop(self.proxies.remove(&connection)),
            Call::Cut { connection, .. } if !self.proxies.contains_key(&connection) => {
                return Ok(Outcome::Unsupported(format!("{connection} is not fragile")));
            }
            _ => {}
        }
        // The adapter hears of a cut first, so that it does not take it for an accident.
        let outcome = self.adapter.call(self.id, call, real)?;
        self.hung = outcome == Outcome::Hung;
        if let Some(proxy) = self.note_connection(call).and_then(|it| self.proxies.get(&it)) {
            match call {
                Call::Cut { .. } if outcome != Outcome::Ok => {}
                Call::Cut { before_reply: true, .. } => proxy.cut_before_reply(),
                Call::Cut { .. } => proxy.cut(),
                _ => proxy.finish_cut(),
            }
        }
        Ok(outcome)
    }

    /// The connection that the call is made through, which also owns what it creates.
    fn note_connection(&mut self, call: &Call) -> Option<ConnectionId> {
        let call = call.innermost();
        let connection = match (call, call.subject()) {
            (Call::Delete { destination }, _) => *self.temporaries.get(destination)?,
            (_, Some(Object::Connection(connection))) => connection,
            (_, subject) => *self.owners.get(&subject?)?,
        };
        self.owners.extend(call.creates().map(|object| (object, connection)));
        if let Call::CreateTemporary { destination, .. } = *call {
            self.temporaries.insert(destination, connection);
        }
        Some(connection)
    }
}

impl Lane for AdapterLane<'_> {
    fn call(&mut self, call: &Call) -> Result<Outcome, Trouble> {
        if self.hung {
            return Err(Trouble::LaneLost(format!("`{call}` follows a call that never returned")));
        }
        self.make(call).map_err(|trouble| self.adapter.broker_death().unwrap_or(trouble))
    }

    fn thread_dump(&mut self) -> Option<String> {
        let request = Request::ThreadDump { lane: self.id };
        match self.adapter.launched.channel.ask(request, self.adapter.call_timeout) {
            Ok(Some(Reply::Threads { text })) if !text.trim().is_empty() => {
                Some(text.trim_end().replace(|c: char| c.is_control() && c != '\n', " "))
            }
            _ => None,
        }
    }
}

impl Drop for AdapterLane<'_> {
    fn drop(&mut self) {
        // Lasting trouble meets the next lane's first call.
        let close = Request::CloseLane { lane: self.id };
        let _ = self.adapter.launched.channel.ask(close, CLOSE_PATIENCE);
    }
}
