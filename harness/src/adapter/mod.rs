//! A provider behind another process, which speaks JSON lines.

mod channel;
mod protocol;
#[cfg(test)]
mod tests;

pub(crate) use channel::Channel;
pub(crate) use protocol::Settings;

use crate::java::Broker;
use crate::process::excerpt;
use crate::{Identity, Lane, Names, Provider, Trouble};
use jms_model::vocabulary::{Call, Outcome};
use jms_specs::Version;
use protocol::{RealNames, Reply, Request, VERSION};
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

/// Closing a lane waits this long at most: enough that clean-ups do not pile up behind new traces.
const CLOSE_PATIENCE: Duration = Duration::from_secs(2);

/// A process that has yet to be greeted.
pub(crate) struct Launched {
    // The order of the fields lets the adapter tidy up before the broker stops.
    pub channel: Channel,
    pub broker: Option<Broker>,
    pub settings: Settings,
}

pub(crate) struct Adapter {
    launched: Launched,
    identity: Identity,
    call_timeout: Duration,
    lanes_opened: AtomicU64,
}

impl Adapter {
    /// Shakes hands. `jms` overrides the version that the adapter gives.
    pub fn greet(
        launched: Launched,
        name: &str,
        jms: Option<Version>,
        call_timeout: Duration,
    ) -> Result<Self, Trouble> {
        let channel = &launched.channel;
        let hello = Request::Hello { protocol: VERSION, settings: launched.settings.clone() };
        let (product, claimed) = match channel.ask(hello, call_timeout)? {
            Some(Reply::Hello { protocol, .. }) if protocol != VERSION => {
                let what = format!("speaks protocol {protocol}, and jmscheck speaks {VERSION}");
                return Err(channel.fail(&what));
            }
            Some(Reply::Hello { product: Some(product), jms: Some(jms), .. }) => (product, jms),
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
        let identity = Identity::new(name, excerpt(&product), jms);
        Ok(Self { launched, identity, call_timeout, lanes_opened: AtomicU64::new(0) })
    }

    fn call(&self, lane: u64, call: &Call, real: RealNames) -> Result<Outcome, Trouble> {
        let channel = &self.launched.channel;
        let own_wait = if let Call::Receive { wait, .. } = *call { wait } else { 0 };
        let patience = self.call_timeout.saturating_add(Duration::from_millis(own_wait));
        match channel.ask(Request::Call { lane, call: call.clone(), real }, patience)? {
            Some(Reply::Outcome { outcome }) if call.can_give(&outcome) => Ok(outcome),
            Some(reply) => {
                let reply = excerpt(&serde_json::json!(reply).to_string());
                Err(channel.fail(&format!("gave an impossible answer to `{call}`:\n  {reply}")))
            }
            None => {
                let silence = format!("`{call}` got no answer within {patience:?} (call_timeout)");
                match channel.ask(Request::Ping, self.call_timeout)? {
                    Some(_) => Err(Trouble::LaneLost(silence)),
                    None => Err(channel.fail_as_hung(&format!("hangs: {silence}, nor did a ping"))),
                }
            }
        }
    }

    /// A managed broker's death is the cause of whatever its clients saw.
    fn root_cause(&self, trouble: Trouble) -> Trouble {
        self.launched.broker.as_ref().and_then(Broker::death).unwrap_or(trouble)
    }
}

impl Provider for Adapter {
    fn identity(&self) -> Identity {
        self.identity.clone()
    }

    fn open_lane(&self, names: Names) -> Result<Box<dyn Lane + '_>, Trouble> {
        let id = self.lanes_opened.fetch_add(1, Ordering::Relaxed) + 1;
        Ok(Box::new(AdapterLane { adapter: self, id, names }))
    }
}

struct AdapterLane<'a> {
    adapter: &'a Adapter,
    id: u64,
    names: Names,
}

impl Lane for AdapterLane<'_> {
    fn call(&mut self, call: &Call) -> Result<Outcome, Trouble> {
        if let Call::Pause { wait } = *call {
            std::thread::sleep(Duration::from_millis(wait));
            return Ok(Outcome::Ok);
        }
        let outcome = self.adapter.call(self.id, call, RealNames::of(call, &self.names));
        outcome.map_err(|trouble| self.adapter.root_cause(trouble))
    }
}

impl Drop for AdapterLane<'_> {
    fn drop(&mut self) {
        // Lasting trouble meets the next lane's first call.
        let close = Request::CloseLane { lane: self.id };
        let _ = self.adapter.launched.channel.ask(close, CLOSE_PATIENCE);
    }
}
