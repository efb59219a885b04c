//! `jmscheck doctor`.

mod clock;

use super::Exit;
use super::output::say;
use super::provider::REFERENCE;
use anyhow::{Context, Result};
use clock::Reading;
use console::style;
use jms_harness::{Names, Provider, ProviderFile, Reference, Trouble};
use jms_model::Assumptions;
use jms_model::coverage::{Feature, features};
use jms_model::vocabulary::*;
use jmscheck::quoted;
use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, Instant};

const CONNECTION: ConnectionId = ConnectionId(1);
const SESSION: SessionId = SessionId(1);
const PRODUCER: ProducerId = ProducerId(1);
const CONSUMER: ConsumerId = ConsumerId(1);
const MESSAGE: MessageId = MessageId(1);

/// Above those of the round trips and the clock.
const LAST_LANE: u64 = 100;
/// Clients that reconnect try for the first time within this long, as their vendors ship them.
const FIRST_RETRY: Duration = Duration::from_millis(2500);

#[derive(clap::Args)]
pub struct Doctor {
    /// The path of a provider file, or a built-in name.
    provider: String,
}

impl Doctor {
    pub fn run(self) -> Result<Exit> {
        let (provider, assumptions) = self.start()?;
        let identity = provider.identity();
        found(&format!("log-in: {}, JMS {}", identity.product, identity.jms));

        let (run, wait) = (RandomState::new().hash_one(()) as u32, assumptions.delivery_deadline);
        let mut exit = Exit::Conforms;
        let mut usable = Vec::new();
        for (lane, trip) in (0..).zip(trips()) {
            let Trip { name, advice, .. } = trip;
            match trip.make(&*provider, Names::new(run, lane), wait.as_millis() as u64)? {
                Ending::Arrived => {
                    found(&format!("round trip: {name}"));
                    usable.push(trip.destination);
                }
                Ending::Unsupported(reason) if lane > 0 => {
                    note(&format!("{name} will not be tested: {reason}"));
                }
                Ending::Refused(reason)
                    if assumptions.forbidden.iter().any(|&it| trip.needs(it)) =>
                {
                    note(&format!("{name} is forbidden, as the file says: {reason}"));
                }
                Ending::Refused(problem) => {
                    let otherwise = "Or name the feature in `forbidden` under [assumptions].";
                    exit = fail(name, &problem, &format!("{advice} {otherwise}"));
                }
                Ending::Unsupported(problem) | Ending::Failed(problem) => {
                    exit = fail(name, &problem, advice);
                }
            }
        }
        if exit == Exit::Conforms {
            exit = check_clock(&*provider, run, &usable, &assumptions)?;
        }
        if exit == Exit::Conforms && provider.can_cut() && !provider.has_virtual_clock() {
            exit = check_reconnecting(&*provider, run, &assumptions)?;
        }
        if let Some(lanes) = provider.most_lanes() {
            note(&format!("traces run {lanes} at a time, as [pool] or `client_id` allows"));
        }
        if let Some(setback) = provider.pool_setback() {
            note(&setback);
        }
        if exit == Exit::Conforms {
            say(format!("Ready. Run: jmscheck verify {}", quoted(&self.provider)));
        }
        Ok(exit)
    }

    fn start(&self) -> Result<(Box<dyn Provider>, Assumptions)> {
        if self.provider == REFERENCE {
            let reference = Reference::default();
            let assumptions = reference.assumptions();
            return Ok((Box::new(reference), assumptions));
        }
        let file = ProviderFile::find(&self.provider)?;
        found(&format!("provider file: {}", file.name().escape_debug()));
        let progress = |news: &str| super::output::tell(format!("     {news}"));
        file.check_tools(&progress, &found)?;
        let provider = match file.start(&progress) {
            unreachable @ Err(Trouble::Unavailable(_)) => unreachable
                .context("check that the broker is running, and its address in the file")?,
            result => result?,
        };
        Ok((provider, file.assumptions()))
    }
}

/// `usable` has the destinations through which a message has gone.
fn check_clock(
    provider: &dyn Provider,
    run: u32,
    usable: &[Destination],
    assumptions: &Assumptions,
) -> Result<Exit, Trouble> {
    let mut lane = trips().len() as u64;
    let mut open = || {
        lane += 1;
        provider.open_lane(Names::new(run, lane))
    };
    // A broker that is behind would hold a delayed message on a lasting queue for hours.
    let passing = [TemporaryQueueId(1).into(), TopicId(1).into()];
    let passing = passing.into_iter().find(|it| usable.contains(it));
    match clock::read(&mut open, passing.unwrap_or(QueueId(1).into()), assumptions)? {
        Reading::Agrees => found("the broker's clock"),
        Reading::Unknown(why) => note(&format!("the broker's clock cannot be checked: {why}")),
        Reading::Differs(how) => return Ok(fail("the broker's clock", &how, clock::ADVICE)),
    }
    Ok(Exit::Conforms)
}

/// Cuts a connection, and watches whether its client comes back.
fn check_reconnecting(
    provider: &dyn Provider,
    run: u32,
    assumptions: &Assumptions,
) -> Result<Exit, Trouble> {
    let (mut lane, connection) = (provider.open_lane(Names::new(run, LAST_LANE))?, CONNECTION);
    for call in [
        Call::Connect { connection, administered: false, api: Api::Classic, fragile: true },
        Call::session(connection, SESSION, SessionMode::Auto),
        Call::Start { connection },
        Call::Cut { connection, before_reply: false },
    ] {
        let outcome = lane.call(&call)?;
        if outcome != Outcome::Ok {
            note(&format!("reconnecting cannot be checked: `{call}` gave {outcome}"));
            return Ok(Exit::Conforms);
        }
    }
    let patience = if assumptions.reconnects { assumptions.loss_deadline } else { FIRST_RETRY };
    let began = Instant::now();
    while !lane.saw_reconnect() && began.elapsed() < patience {
        std::thread::sleep(Duration::from_millis(50));
    }
    let (problem, advice) = match (lane.saw_reconnect(), assumptions.reconnects) {
        (true, false) => ("the client came back after a cut", "Add `reconnects = true`"),
        (false, true) => ("the client did not come back after a cut", "Remove `reconnects`"),
        (true, true) => {
            found("the client reconnects");
            return Ok(Exit::Conforms);
        }
        (false, false) => return Ok(Exit::Conforms),
    };
    Ok(fail("reconnecting", problem, &format!("{advice} under [assumptions].")))
}

fn fail(what: &str, problem: &str, advice: &str) -> Exit {
    say(format!("{} {what}: {problem}\n     {advice}", style("FAIL").red().bold()));
    Exit::Inconclusive
}

fn found(what: &str) {
    say(format!("{}   {what}", style("ok").green()));
}

fn note(what: &str) {
    say(format!("{} {what}", style("note").yellow()));
}

/// One message's way to a consumer, which a set-up may block.
struct Trip {
    name: &'static str,
    advice: &'static str,
    destination: Destination,
    durable: bool,
    body: Option<Body>,
}

enum Ending {
    Arrived,
    Unsupported(String),
    Refused(String),
    Failed(String),
}

/// The first is the one that no run can do without.
fn trips() -> [Trip; 5] {
    let plain =
        |name, destination, advice| Trip { name, advice, destination, durable: false, body: None };
    let (queue, topic) = (QueueId(1).into(), TopicId(1).into());
    let lasting = "Let the user create and use destinations named jmscheck_*, or list existing \
                   ones in [pool]. If the broker is slow, raise `delivery_deadline`.";
    let temporary = "Let the user create and use temporary destinations.";
    let durable = "Let the user set a client identifier, and create durable subscriptions.";
    let object = "Make the client trust java.lang and java.util in object messages.";
    [
        plain("a queue", queue, lasting),
        plain("a topic", topic, lasting),
        plain("a temporary queue", TemporaryQueueId(1).into(), temporary),
        Trip { durable: true, ..plain("a durable subscription", topic, durable) },
        Trip {
            body: Some(Body::Object("list:1,2".parse().expect("a valid value"))),
            ..plain("an object message", queue, object)
        },
    ]
}

impl Trip {
    fn needs(&self, feature: Feature) -> bool {
        features(&Vec::from_iter(self.calls(1).map(Into::into))).contains(feature)
    }

    fn calls(&self, wait: u64) -> impl Iterator<Item = Call> {
        let Self { destination, durable, .. } = *self;
        let content = |body| Box::new(Content { body: Some(body), ..Content::default() });
        let content = self.body.clone().map(content);
        let calls = [
            Some(Call::connect(CONNECTION)),
            durable.then_some(Call::SetClientId { connection: CONNECTION, client_id: ClientId(1) }),
            Some(Call::session(CONNECTION, SESSION, SessionMode::Auto)),
            (destination.is_temporary())
                .then_some(Call::CreateTemporary { session: SESSION, destination }),
            Some(match durable {
                true => Call::durable(SESSION, CONSUMER, TopicId(1), SubscriptionName(1)),
                false => Call::consumer(SESSION, CONSUMER, destination),
            }),
            Some(Call::CreateProducer {
                session: SESSION,
                producer: PRODUCER,
                destination: Some(destination),
            }),
            Some(Call::Start { connection: CONNECTION }),
            Some(Call::Send(Sending { content, ..Sending::new(PRODUCER, MESSAGE) })),
            Some(Call::Receive { consumer: CONSUMER, wait }),
            Some(Call::close(CONNECTION)),
        ];
        calls.into_iter().flatten()
    }

    fn make(&self, provider: &dyn Provider, names: Names, wait: u64) -> Result<Ending, Trouble> {
        let mut lane = provider.open_lane(names)?;
        for call in self.calls(wait.max(1)) {
            let problem = match lane.call(&call) {
                Ok(Outcome::Ok | Outcome::Sent(_) | Outcome::Value(_)) => continue,
                Ok(Outcome::Received(delivery)) if delivery.message == Some(MESSAGE) => continue,
                Ok(Outcome::Unsupported(reason) | Outcome::Lacking(reason)) => {
                    return Ok(Ending::Unsupported(reason.replace(char::is_control, " ")));
                }
                Ok(Outcome::Refused(reason)) => {
                    return Ok(Ending::Refused(reason.replace(char::is_control, " ")));
                }
                Ok(outcome) => format!("`{call}` gave {outcome}"),
                Err(Trouble::LaneLost(problem)) => problem,
                Err(trouble) => return Err(trouble),
            };
            return Ok(Ending::Failed(problem));
        }
        Ok(Ending::Arrived)
    }
}
