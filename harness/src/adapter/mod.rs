//! A provider behind another process, which speaks JSON lines.

mod channel;
mod failure;
mod lane;
mod mask;
mod pool;
mod protocol;
mod proxy;
mod strangers;
#[cfg(test)]
mod tests;

pub(crate) use channel::Channel;
pub(crate) use failure::{Ending, Failure, Tool};
pub(crate) use pool::Pool;
pub(crate) use protocol::Settings;
pub use proxy::SILENCE;

use crate::java::Broker;
use crate::process::excerpt;
use crate::{Identity, IsUnwanted, Lane, Names, Provider, RecordedCure, Trouble};
use channel::Posted;
use jms_model::vocabulary::{Call, Outcome};
use jms_specs::Version;
use lane::AdapterLane;
use pool::Shares;
use protocol::{RealNames, Reply, Request, VERSION};
use std::num::NonZeroUsize;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;
use std::time::{Duration, Instant};

/// How long a broker may take to accept connections once it has been started again.
const RESTART_PATIENCE: Duration = Duration::from_secs(120);
const RESTART_POLL: Duration = Duration::from_millis(100);

/// A process that has yet to be greeted.
pub(crate) struct Launched {
    // The order of the fields lets the adapter tidy up before the broker stops.
    pub channel: Channel,
    pub broker: Option<Broker>,
    pub settings: Settings,
}

/// What a provider file says, whichever adapter it has.
#[derive(Clone, Debug)]
pub(crate) struct Setup {
    pub name: String,
    /// Overrides the version that the adapter gives.
    pub jms: Option<Version>,
    pub call_timeout: Duration,
    /// How to break a broker that is not managed.
    pub failure: Failure,
    pub pool: Option<Pool>,
    /// A preset client identifier allows no more.
    pub one_connection: bool,
    /// Its client does, and so is let back in after a cut.
    pub reconnects: bool,
    /// How a built-in client is not as its vendor ships it.
    pub departures: Vec<String>,
    pub cures: Vec<RecordedCure>,
}

pub(crate) struct Adapter {
    launched: Launched,
    identity: Identity,
    setup: Setup,
    shares: Option<Shares>,
    pipelining: bool,
    load: bool,
    lanes_opened: AtomicU64,
    /// Those that a managed broker does not keep itself.
    incidents: Mutex<Vec<String>>,
}

impl Adapter {
    pub fn greet(launched: Launched, setup: Setup) -> Result<Self, Trouble> {
        let Setup { ref name, jms, call_timeout, .. } = setup;
        let channel = &launched.channel;
        let hello = Request::Hello {
            protocol: VERSION,
            settings: launched.settings.clone(),
            pool: setup.pool.clone(),
        };
        let (product, claimed, pipelining, load) = match channel.ask(hello, call_timeout)? {
            Some(Reply::Hello { protocol, .. }) if protocol != VERSION => {
                let what = format!("speaks protocol {protocol}, and jmscheck speaks {VERSION}");
                return Err(channel.fail(&what));
            }
            Some(Reply::Hello { pool: false, .. }) if setup.pool.is_some() => {
                let problem = format!("the adapter of {name} cannot look after a [pool]");
                return Err(Trouble::BadInput(problem));
            }
            Some(Reply::Hello {
                product: Some(product), jms: Some(jms), pipelining, load, ..
            }) => (product, jms, pipelining, load),
            Some(_) => return Err(channel.fail("did not answer hello with `product` and `jms`")),
            None => {
                let what = format!("did not answer hello within {call_timeout:?} (call_timeout)");
                return Err(channel.fail_as_hung(&what));
            }
        };
        let jms = jms.or(claimed.parse().ok()).ok_or_else(|| {
            Trouble::BadInput(format!(
                "{name} reports the unknown JMS version {claimed:?}; set `jms` in its provider file"
            ))
        })?;
        let mut identity = Identity::new(name, excerpt(&product), jms);
        if let Some(broker) = &launched.broker {
            identity.product = product_of(broker.product(), &identity.product);
            identity.departures = broker.departures().to_vec();
        }
        identity.departures.extend_from_slice(&setup.departures);
        identity.cures.clone_from(&setup.cures);
        let shares = setup.pool.as_ref().map(|pool| Shares::new(pool, setup.one_connection));
        let (lanes_opened, incidents) = Default::default();
        Ok(Self { launched, identity, setup, shares, pipelining, load, lanes_opened, incidents })
    }

    fn lane<'a>(&'a self, names: Names, lease: Option<pool::Lease<'a>>) -> Box<dyn Lane + 'a> {
        let id = self.lanes_opened.fetch_add(1, Ordering::Relaxed) + 1;
        Box::new(AdapterLane::new(self, id, names, lease))
    }

    fn post(&self, lane: u64, call: &Call, real: RealNames) -> Result<Posted, Trouble> {
        self.launched.channel.post(Request::Call { lane, call: call.clone(), real })
    }

    fn outcome(
        &self,
        lane: u64,
        call: &Call,
        request: Posted,
        is_unwanted: IsUnwanted,
    ) -> Result<Outcome, Trouble> {
        let channel = &self.launched.channel;
        let patience = self.setup.call_timeout.saturating_add(Duration::from_millis(call.wait()));
        match channel.collect(request, patience, is_unwanted)? {
            Some(Reply::Outcome { outcome }) if call.can_give(&outcome) => Ok(outcome),
            Some(reply) => {
                let reply = excerpt(&channel.secrets().hide(&serde_json::json!(reply).to_string()));
                Err(channel.fail(&format!("gave an impossible answer to `{call}`:\n  {reply}")))
            }
            None if is_unwanted() => Err(given_up(call)),
            None => {
                let silence = format!("`{call}` got no answer within {patience:?} (call_timeout)");
                match channel.ask(Request::Ping { lane }, self.setup.call_timeout)? {
                    Some(_) if call.can_give(&Outcome::Hung) => {
                        self.broker_death().map_or(Ok(Outcome::Hung), Err)
                    }
                    Some(_) => Err(Trouble::LaneLost(silence)),
                    None => Err(channel.fail_as_hung(&format!("hangs: {silence}, nor did a ping"))),
                }
            }
        }
    }

    /// A managed broker's death is the cause of whatever its clients saw.
    fn broker_death(&self) -> Option<Trouble> {
        self.launched.broker.as_ref().and_then(Broker::death)
    }

    /// Each `host:port` that a proxy may forward to.
    fn broker_addresses(&self) -> Vec<String> {
        let managed = self.launched.broker.iter().flat_map(Broker::addresses);
        managed.chain(self.setup.failure.address.clone()).collect()
    }

    fn take_down(&self, ending: Ending) -> Result<(), Trouble> {
        self.tell(Request::Crashing, "crashing")?;
        let secrets = self.launched.channel.secrets();
        let restarted = match (&self.launched.broker, self.setup.failure.commands_for(ending)) {
            (Some(broker), _) => Ok(broker.restart(ending)?),
            (None, Some([end, restart])) => end.run(secrets).map(|()| restart.run(secrets))?,
            (None, None) => Ok(()),
        };
        restarted.and_then(|()| self.await_restart()).inspect_err(|trouble| {
            let cause = excerpt(&trouble.to_string());
            let incident = format!("After a {ending}, the broker did not come back: {cause}");
            self.incidents.lock().unwrap().push(incident);
        })
    }

    /// Makes a request whose only answer is `done`.
    fn tell(&self, request: Request, name: &str) -> Result<(), Trouble> {
        let channel = &self.launched.channel;
        match channel.ask(request, self.setup.call_timeout)? {
            Some(Reply::Done) => Ok(()),
            _ => Err(channel.fail(&format!("did not answer `{name}` with `done`"))),
        }
    }

    fn await_restart(&self) -> Result<(), Trouble> {
        let deadline = Instant::now() + RESTART_PATIENCE;
        loop {
            match self.tell(Request::Restarted, "restarted") {
                Err(_) if Instant::now() < deadline && !self.launched.channel.has_failed() => {
                    thread::sleep(RESTART_POLL);
                }
                result => return result,
            }
        }
    }
}

/// A broker's own client, of the same release, goes without saying.
fn product_of(broker: &str, client: &str) -> String {
    match client.replacen(" client", "", 1) == broker {
        true => broker.to_owned(),
        false => format!("{broker} through {client}"),
    }
}

fn given_up(call: &Call) -> Trouble {
    Trouble::LaneLost(format!("the run ended during `{call}`"))
}

impl Provider for Adapter {
    fn is_in_process(&self) -> bool {
        false
    }

    fn identity(&self) -> Identity {
        self.identity.clone()
    }

    fn open_lane(&self, names: Names) -> Result<Box<dyn Lane + '_>, Trouble> {
        Ok(self.lane(names, self.shares.as_ref().map(Shares::for_trace).transpose()?))
    }

    fn most_lanes(&self) -> Option<NonZeroUsize> {
        let one = self.setup.one_connection.then_some(NonZeroUsize::MIN);
        one.or(self.shares.as_ref().map(Shares::lanes))
    }

    fn open_watchdog_lane(&self, names: Names) -> Result<Box<dyn Lane + '_>, Trouble> {
        if self.setup.one_connection {
            let problem = "the preset client identifier leaves no connection for a watchdog";
            return Err(Trouble::LaneLost(problem.into()));
        }
        Ok(self.lane(names, self.shares.as_ref().map(Shares::for_watchdog).transpose()?))
    }

    fn can_cut(&self) -> bool {
        !self.broker_addresses().is_empty()
    }

    fn can_silence(&self) -> bool {
        self.can_cut()
    }

    /// A load needs connections and destinations of its own.
    fn can_load(&self) -> bool {
        self.load && self.most_lanes().is_none()
    }

    fn can_restart(&self) -> bool {
        let is_managed = self.launched.broker.as_ref().is_some_and(Broker::can_shut_down);
        is_managed || self.setup.failure.commands_for(Ending::Shutdown).is_some()
    }

    fn restart(&self) -> Result<(), Trouble> {
        self.take_down(Ending::Shutdown)
    }

    fn can_crash(&self) -> bool {
        self.launched.broker.is_some() || self.setup.failure.commands.is_some()
    }

    fn crash(&self) -> Result<(), Trouble> {
        if !self.can_crash() {
            let name = &self.identity.name;
            let problem = format!("{name} cannot be crashed: [failure] gives no `crash` command");
            return Err(Trouble::BadInput(problem));
        }
        self.take_down(Ending::Kill)
    }

    fn incidents(&self) -> Vec<String> {
        let managed = self.launched.broker.iter().flat_map(Broker::incidents);
        managed.chain(self.incidents.lock().unwrap().clone()).collect()
    }

    fn pool_setback(&self) -> Option<String> {
        self.shares.as_ref()?.setback()
    }
}
