//! One lane of an adapter, with the proxies of its fragile connections.

use super::channel::{Posted, slices_of};
use super::pool::Lease;
use super::protocol::{RealNames, Reply, Request};
use super::proxy::Proxy;
use super::strangers::Readers;
use super::{Adapter, given_up};
use crate::{IsUnwanted, Lane, Names, Provider, Trouble};
use jms_model::load::{Order, Progress};
use jms_model::vocabulary::{Call, ConnectionId, Destination, Object, Outcome};
use std::borrow::Cow;
use std::collections::HashMap;
use std::time::Duration;

/// Closing a lane waits this long at most: enough that clean-ups do not pile up behind new traces.
const CLOSE_PATIENCE: Duration = Duration::from_secs(2);

/// No order of a load takes this much longer than its own waits, unless the adapter is stuck.
const LOAD_PATIENCE: Duration = Duration::from_secs(600);

pub struct AdapterLane<'a> {
    adapter: &'a Adapter,
    id: u64,
    names: Names,
    lease: Option<Lease<'a>>,
    /// Kept only for a pool.
    readers: Readers,
    proxies: HashMap<ConnectionId, Proxy>,
    /// The connection that each session and each of its children belongs to.
    owners: HashMap<Object, ConnectionId>,
    temporaries: HashMap<Destination, ConnectionId>,
    /// The call to send along with the next, and one that was sent so.
    foreseen: Option<Call>,
    ahead: Option<(Call, Posted)>,
    hung: bool,
    /// Why the lane was closed before it was dropped.
    closed: Option<Trouble>,
    /// Nobody waits for it to close.
    is_given_up: bool,
}

impl<'a> AdapterLane<'a> {
    pub fn new(adapter: &'a Adapter, id: u64, names: Names, lease: Option<Lease<'a>>) -> Self {
        let (proxies, owners, temporaries, foreseen, ahead) = Default::default();
        Self {
            adapter,
            id,
            names,
            lease,
            readers: Readers::default(),
            proxies,
            owners,
            temporaries,
            foreseen,
            ahead,
            hung: false,
            closed: None,
            is_given_up: false,
        }
    }

    /// Fails with what the pool is short of.
    fn real_names(&mut self, call: &Call) -> Result<RealNames, String> {
        let lasting = |destination| match &mut self.lease {
            Some(lease) => lease.name(destination),
            None => Ok(self.names.destination(destination)),
        };
        let mut real = RealNames::of(call, &self.names, lasting)?;
        if let Call::CreateConsumer { destination: Destination::Queue(_), .. } = call.innermost() {
            real.tag_prefix = self.lease.as_ref().map(|_| self.names.tag_prefix());
        }
        Ok(real)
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

    fn make(&mut self, call: &Call, is_unwanted: IsUnwanted) -> Result<Outcome, Trouble> {
        let mut real = match self.real_names(call) {
            Ok(real) => real,
            Err(shortage) => return Ok(Outcome::Unsupported(shortage)),
        };
        match *call {
            Call::Pause { wait } => {
                slices_of(Duration::from_millis(wait), is_unwanted).for_each(std::thread::sleep);
                return if is_unwanted() { Err(given_up(call)) } else { Ok(Outcome::Ok) };
            }
            Call::Connect { connection, fragile: true, .. } => {
                let addresses = self.adapter.broker_addresses();
                if addresses.is_empty() {
                    return Ok(Outcome::Unsupported("[failure] gives no `address`".into()));
                }
                let proxy = Proxy::open(addresses, self.adapter.setup.reconnects)
                    .map_err(|error| Trouble::LaneLost(format!("cannot open a proxy: {error}")))?;
                real.port = Some(proxy.port());
                self.proxies.insert(connection, proxy);
            }
            Call::Connect { connection, .. } => drop(self.proxies.remove(&connection)),
            Call::Cut { connection, .. } | Call::Silence { connection }
                if !self.proxies.contains_key(&connection) =>
            {
                return Ok(Outcome::Unsupported(format!("{connection} is not fragile")));
            }
            _ => {}
        }
        // The adapter hears of a cut first, so that it does not take it for an accident.
        let request = self.post(&as_told(call), real)?;
        let outcome = self.adapter.outcome(self.id, call, request, is_unwanted)?;
        if let Some(stranger) = self.lease.as_ref().and_then(|_| self.readers.note(call, &outcome))
            && let problem = self.close().err().map(|it| it.to_string())
            && let Some(lease) = &mut self.lease
        {
            let secrets = self.adapter.launched.channel.secrets();
            let account = stranger.account(lease, secrets, problem.as_deref());
            let trouble = lease.spoil(&format!("`{call}` met {account}"));
            return Err(self.closed.insert(trouble).clone());
        }
        self.hung = outcome == Outcome::Hung;
        if let Some(proxy) = self.note_connection(call).and_then(|it| self.proxies.get(&it)) {
            match call {
                Call::Cut { .. } | Call::Silence { .. } if outcome != Outcome::Ok => {}
                Call::Silence { .. } => proxy.silence(),
                Call::Cut { before_reply: true, .. } => proxy.cut_before_reply(),
                Call::Cut { .. } => proxy.cut(),
                _ => proxy.finish_cut(),
            }
        }
        Ok(outcome)
    }

    /// It takes a while to rule out the broker's death, so that is not done for what was given up.
    fn cause_of(&mut self, trouble: Trouble, is_unwanted: IsUnwanted) -> Trouble {
        self.is_given_up = is_unwanted();
        if self.is_given_up { trouble } else { self.adapter.broker_death().unwrap_or(trouble) }
    }

    fn close(&self) -> Result<(), Untidy> {
        // The next lane needs whatever limits the lanes, so this one has to be done with it.
        let patience = match self.adapter.most_lanes() {
            Some(_) => self.adapter.setup.call_timeout,
            None if self.is_given_up => Duration::ZERO,
            None => CLOSE_PATIENCE,
        };
        match self.adapter.launched.channel.ask(Request::CloseLane { lane: self.id }, patience) {
            Ok(Some(Reply::Done)) => Ok(()),
            Ok(Some(_)) => Err(Untidy::WrongReply),
            Ok(None) => Err(Untidy::Late(patience)),
            Err(trouble) => Err(trouble.into()),
        }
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

/// Why the adapter did not leave a lane as it should be.
#[derive(Debug, thiserror::Error)]
enum Untidy {
    /// As when a client hangs in `close`.
    #[error("the clean-up after a trace did not end within {0:?} (call_timeout)")]
    Late(Duration),
    #[error("the adapter did not answer `close-lane` with `done`")]
    WrongReply,
    #[error(transparent)]
    Trouble(#[from] Trouble),
}

/// jmscheck does the breaking, so an adapter need know only that a connection, or all, will break.
fn as_told(call: &Call) -> Cow<'_, Call> {
    match *call {
        Call::Silence { connection } => Cow::Owned(Call::Cut { connection, before_reply: false }),
        Call::RestartBroker {} => Cow::Owned(Call::Crash {}),
        _ => Cow::Borrowed(call),
    }
}

impl Lane for AdapterLane<'_> {
    fn call(&mut self, call: &Call) -> Result<Outcome, Trouble> {
        self.call_unless(call, &|| false)
    }

    fn call_unless(&mut self, call: &Call, is_unwanted: IsUnwanted) -> Result<Outcome, Trouble> {
        self.closed.clone().map_or(Ok(()), Err)?;
        if self.hung {
            return Err(Trouble::LaneLost(format!("`{call}` follows a call that never returned")));
        }
        self.make(call, is_unwanted).map_err(|trouble| self.cause_of(trouble, is_unwanted))
    }

    fn load(&mut self, order: &Order, is_unwanted: IsUnwanted) -> Result<Progress, Trouble> {
        let threads = if let Order::Start { threads, .. } = order { &threads[..] } else { &[] };
        let real = threads.iter().map(|it| self.real_names(&it.opening)).collect::<Result<_, _>>();
        let request = Request::Load {
            lane: self.id,
            order: order.clone(),
            real: real.map_err(Trouble::LaneLost)?,
            tag_prefix: self.names.tag_prefix(),
        };
        let channel = &self.adapter.launched.channel;
        let reply =
            channel.post(request).and_then(|it| channel.collect(it, LOAD_PATIENCE, is_unwanted));
        match reply {
            Ok(Some(Reply::Progress(progress))) => Ok(progress),
            Ok(Some(_)) => Err(channel.fail("did not answer `load` with `progress`")),
            Ok(None) => Err(Trouble::LaneLost("a load did not end in time".into())),
            Err(trouble) => Err(trouble),
        }
        .map_err(|trouble| self.cause_of(trouble, is_unwanted))
    }

    fn saw_reconnect(&self) -> bool {
        self.proxies.values().any(Proxy::was_redialled)
    }

    fn foresee(&mut self, later: &Call) {
        self.foreseen = self.adapter.pipelining.then(|| later.clone());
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
        if self.closed.is_none()
            && let Err(problem) = self.close()
            && let Some(lease) = &mut self.lease
        {
            match problem {
                Untidy::Late(_) => lease.set_aside(&problem.to_string()),
                Untidy::WrongReply | Untidy::Trouble(_) => drop(lease.spoil(&problem.to_string())),
            }
        }
    }
}
