//! One lane of an adapter, with the proxies of its fragile connections.

use super::channel::Posted;
use super::pool::{Lease, shows_a_stranger};
use super::protocol::{RealNames, Reply, Request};
use super::proxy::Proxy;
use super::{Adapter, given_up};
use crate::{Lane, Names, Provider, Trouble};
use jms_model::vocabulary::{Call, ConnectionId, Destination, Object, Outcome};
use std::collections::HashMap;
use std::time::{Duration, Instant};

/// Closing a lane waits this long at most: enough that clean-ups do not pile up behind new traces.
const CLOSE_PATIENCE: Duration = Duration::from_secs(2);

pub struct AdapterLane<'a> {
    adapter: &'a Adapter,
    id: u64,
    names: Names,
    lease: Option<Lease<'a>>,
    proxies: HashMap<ConnectionId, Proxy>,
    /// The connection that each session and each of its children belongs to.
    owners: HashMap<Object, ConnectionId>,
    temporaries: HashMap<Destination, ConnectionId>,
    /// The call to send along with the next, and one that was sent so.
    foreseen: Option<Call>,
    ahead: Option<(Call, Posted)>,
    hung: bool,
    cutoff: Option<Instant>,
}

impl<'a> AdapterLane<'a> {
    pub fn new(adapter: &'a Adapter, id: u64, names: Names, lease: Option<Lease<'a>>) -> Self {
        let (proxies, owners, temporaries, foreseen, ahead) = Default::default();
        Self {
            adapter,
            id,
            names,
            lease,
            proxies,
            owners,
            temporaries,
            foreseen,
            ahead,
            hung: false,
            cutoff: None,
        }
    }

    fn time_left(&self) -> Duration {
        self.cutoff.map_or(Duration::MAX, |it| it.saturating_duration_since(Instant::now()))
    }

    /// Fails with what the pool is short of.
    fn real_names(&mut self, call: &Call) -> Result<RealNames, String> {
        let lasting = |destination| match &mut self.lease {
            Some(lease) => lease.name(destination),
            None => Ok(self.names.destination(destination)),
        };
        RealNames::of(call, &self.names, lasting)
    }

    /// Sends the call unless it went ahead, and sends the foreseen one right behind it.
    fn post(&mut self, call: &Call, real: RealNames) -> Result<Posted, Trouble> {
        let request = match self.ahead.take() {
            Some((sent, request)) if sent == *call => request,
            _ => self.adapter.post(self.id, call, real)?,
        };
        if let Some(next) = self.foreseen.take()
            && let Ok(real) = self.real_names(&next)
        {
            let request = self.adapter.post(self.id, &next, real)?;
            self.ahead = Some((next, request));
        }
        Ok(request)
    }

    fn make(&mut self, call: &Call) -> Result<Outcome, Trouble> {
        let mut real = match self.real_names(call) {
            Ok(real) => real,
            Err(shortage) => return Ok(Outcome::Unsupported(shortage)),
        };
        match *call {
            Call::Pause { wait } => {
                let (wait, time_left) = (Duration::from_millis(wait), self.time_left());
                std::thread::sleep(wait.min(time_left));
                return if wait <= time_left { Ok(Outcome::Ok) } else { Err(given_up(call)) };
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
        let request = self.post(call, real)?;
        let outcome = self.adapter.outcome(self.id, call, request, self.time_left())?;
        if let Some(lease) = self.lease.as_ref().filter(|_| shows_a_stranger(&outcome)) {
            return Err(lease.spoil(&format!(
                "`{call}` met a message that its trace did not send, so something else is using it"
            )));
        }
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

    fn foresee(&mut self, later: &Call) {
        self.foreseen = self.adapter.pipelining.then(|| later.clone());
    }

    fn give_up_at(&mut self, moment: Instant) {
        self.cutoff = Some(moment);
    }

    fn thread_dump(&mut self) -> Option<String> {
        let request = Request::ThreadDump { lane: self.id };
        match self.adapter.launched.channel.ask(request, self.adapter.setup.call_timeout) {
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
        // The next lane needs whatever limits the lanes, so this one has to be done with it.
        let limited = self.adapter.most_lanes().is_some();
        let patience = match limited {
            true => self.adapter.setup.call_timeout,
            false => CLOSE_PATIENCE.min(self.time_left()),
        };
        let problem = match self.adapter.launched.channel.ask(close, patience) {
            Ok(Some(Reply::Done)) => return,
            Ok(_) => format!("it was not emptied within {patience:?} (call_timeout)"),
            Err(trouble) => trouble.to_string(),
        };
        if let Some(lease) = &self.lease {
            lease.spoil(&problem);
        }
    }
}
