//! Whether the broker keeps this machine's time. JMS shows no broker's clock, but the client works
//! out when a message expires or is due, and the broker acts on that.

use jms_harness::{Lane, Trouble};
use jms_model::Assumptions;
use jms_model::vocabulary::*;
use std::time::Duration;

pub const ADVICE: &str = "Set the clocks of this machine and the broker by one time source, such \
    as NTP. If they do agree, the provider mistimes messages, and `verify` will show how.";

const CONNECTION: ConnectionId = ConnectionId(1);
const SESSION: SessionId = SessionId(1);
const PRODUCER: ProducerId = ProducerId(1);
const CONSUMER: ConsumerId = ConsumerId(1);
const BROWSER: BrowserId = BrowserId(1);

const MINUTE: u64 = 60_000;
/// Times to live, in milliseconds. The longest that runs out at once tells how far a clock is ahead.
const LIVES: [u64; 5] = [2_000, MINUTE, 10 * MINUTE, 55 * MINUTE, 115 * MINUTE];
const DELAY: u64 = 500;
const SHORT_LIFE: u64 = 200;
/// When a message reached ActiveMQ Classic, by the broker's clock.
const ARRIVAL: &str = "JMSActiveMQBrokerInTime";
/// How long a message may trail one that was sent after it.
const STRAGGLE: u64 = 500;

#[derive(Debug, PartialEq, Eq)]
pub enum Reading {
    Agrees,
    Differs(String),
    /// Why there is no telling.
    Unknown(String),
}

/// Why a probe ended early.
enum Stop {
    Unknown(String),
    Trouble(Trouble),
}

/// Each probe takes a lane from `open`. A delayed message goes to `passing`, which should be a
/// destination that keeps nothing once its consumer has gone.
pub fn read<'a>(
    open: &mut dyn FnMut() -> Result<Box<dyn Lane + 'a>, Trouble>,
    passing: Destination,
    assumptions: &Assumptions,
) -> Result<Reading, Trouble> {
    let queue = QueueId(1).into();
    let mut run = |destination, find: fn(&mut Probe) -> Result<Option<String>, Stop>| {
        let mut lane = open()?;
        let mut probe = Probe { lane: &mut *lane, destination, assumptions, sent: 0 };
        match probe.connect().and_then(|()| find(&mut probe)) {
            Ok(evidence) => Ok(evidence.map_or(Reading::Agrees, Reading::Differs)),
            Err(Stop::Unknown(why) | Stop::Trouble(Trouble::LaneLost(why))) => {
                Ok(Reading::Unknown(why))
            }
            Err(Stop::Trouble(trouble)) => Err(trouble),
        }
    };
    match run(queue, |probe| probe.expires_early())? {
        Reading::Agrees => {}
        reading => return Ok(reading),
    }
    match run(passing, |probe| probe.delays_too_long())? {
        Reading::Unknown(_) => {}
        reading => return Ok(reading),
    }
    match run(queue, |probe| probe.stamps_early())? {
        differs @ Reading::Differs(_) => Ok(differs),
        _ => run(queue, |probe| probe.expires_late()),
    }
}

struct Probe<'a> {
    lane: &'a mut dyn Lane,
    destination: Destination,
    assumptions: &'a Assumptions,
    sent: u32,
}

impl Probe<'_> {
    fn expires_early(&mut self) -> Result<Option<String>, Stop> {
        let start = self.lane.now();
        let mut missing = Vec::new();
        for life in LIVES {
            missing.push((self.send(Some(life))?, life));
        }
        self.consume()?;
        self.receive_up_to_a_plain_message(&mut missing)?;
        let leeway =
            self.lane.now().saturating_sub(start) + millis(self.assumptions.clock_tolerance);
        Ok(missing.last().filter(|(_, life)| *life > leeway).map(|(_, life)| {
            format!("it is ahead: a message with {} to live expired at once", spelt(*life))
        }))
    }

    fn delays_too_long(&mut self) -> Result<Option<String>, Stop> {
        self.consume()?;
        self.set_delay(DELAY)?;
        let delayed = self.send(None)?;
        let wait = DELAY + self.deadline() + millis(self.assumptions.clock_tolerance);
        if self.receive(wait)? == Some(delayed) {
            return Ok(None);
        }
        self.set_delay(0)?;
        let mut missing = vec![(delayed, DELAY)];
        self.receive_up_to_a_plain_message(&mut missing)?;
        Ok(missing.first().map(|_| {
            let (delay, wait) = (spelt(DELAY), spelt(wait));
            format!("it is behind: a message with a delay of {delay} was still held after {wait}")
        }))
    }

    /// ActiveMQ Classic has no delay, and its client hides expired messages even from a browser.
    /// To any other provider the property is absent, so that the selector matches nothing.
    fn stamps_early(&mut self) -> Result<Option<String>, Stop> {
        let margin = LIVES[0] + millis(self.assumptions.clock_tolerance);
        let earliest = self.lane.now().saturating_sub(margin);
        let message = self.send(None)?;
        let early = self.shows(message, Some(format!("{ARRIVAL} BETWEEN 1 AND {earliest}")))?;
        Ok(early.then(|| {
            format!(
                "it is behind: by {ARRIVAL}, a message arrived over {} before it was sent",
                spelt(margin)
            )
        }))
    }

    /// This browses, because a client drops an expired message that a consumer would get.
    fn expires_late(&mut self) -> Result<Option<String>, Stop> {
        let message = self.send(Some(SHORT_LIFE))?;
        let Assumptions { expiry_tolerance, clock_tolerance, .. } = *self.assumptions;
        let overdue = millis(expiry_tolerance) + millis(clock_tolerance);
        self.make(Call::Pause { wait: SHORT_LIFE + overdue })?;
        let kept = self.shows(message, None)?;
        Ok(kept.then(|| {
            format!(
                "it is behind, or `expiry_tolerance` is too short: a message was still on its \
                 queue {} after it expired",
                spelt(overdue)
            )
        }))
    }

    /// Whether a browser shows the message. The queue is emptied afterwards.
    fn shows(&mut self, message: MessageId, selector: Option<String>) -> Result<bool, Stop> {
        let destination = self.destination;
        self.make(Call::CreateBrowser {
            session: SESSION,
            browser: BROWSER,
            destination,
            selector,
        })?;
        // A broker may notice an expiry only as it shows the message.
        self.make(Call::Browse { browser: BROWSER })?;
        let shown = self.make(Call::Browse { browser: BROWSER })?;
        self.consume()?;
        self.receive_up_to_a_plain_message(&mut Vec::new())?;
        Ok(matches!(shown, Outcome::Browsed(all) if all.contains(&message)))
    }

    /// Strikes off what arrives. A silence means something only if a plain message gets through.
    fn receive_up_to_a_plain_message(
        &mut self,
        missing: &mut Vec<(MessageId, u64)>,
    ) -> Result<(), Stop> {
        let mut plain = Some(self.send(None)?);
        for _ in 0..self.sent {
            if plain.is_none() && missing.is_empty() {
                break;
            }
            match self.receive(if plain.is_some() { self.deadline() } else { STRAGGLE })? {
                Some(message) if Some(message) == plain => plain = None,
                Some(message) => missing.retain(|(it, _)| *it != message),
                None => break,
            }
        }
        plain.map_or(Ok(()), |_| Err(Stop::Unknown("a plain message did not arrive".into())))
    }

    fn connect(&mut self) -> Result<(), Stop> {
        let destination = self.destination;
        self.make(Call::connect(CONNECTION))?;
        self.make(Call::session(CONNECTION, SESSION, SessionMode::Auto))?;
        if destination.is_temporary() {
            self.make(Call::CreateTemporary { session: SESSION, destination })?;
        }
        let destination = Some(destination);
        self.make(Call::CreateProducer { session: SESSION, producer: PRODUCER, destination })?;
        self.make(Call::Start { connection: CONNECTION }).map(drop)
    }

    fn consume(&mut self) -> Result<(), Stop> {
        self.make(Call::consumer(SESSION, CONSUMER, self.destination)).map(drop)
    }

    fn set_delay(&mut self, delay: u64) -> Result<(), Stop> {
        self.make(Call::Configure { producer: PRODUCER, set: Setting::DeliveryDelay(delay) })
            .map(drop)
    }

    fn send(&mut self, time_to_live: Option<u64>) -> Result<MessageId, Stop> {
        self.sent += 1;
        let message = MessageId(self.sent);
        self.make(Call::Send(Sending { time_to_live, ..Sending::new(PRODUCER, message) }))?;
        Ok(message)
    }

    fn receive(&mut self, wait: u64) -> Result<Option<MessageId>, Stop> {
        Ok(match self.make(Call::Receive { consumer: CONSUMER, wait })? {
            Outcome::Received(delivery) => delivery.message,
            _ => None,
        })
    }

    fn deadline(&self) -> u64 {
        millis(self.assumptions.delivery_deadline).max(1)
    }

    fn make(&mut self, call: Call) -> Result<Outcome, Stop> {
        match self.lane.call(&call).map_err(Stop::Trouble)? {
            outcome @ (Outcome::Threw(_) | Outcome::Hung | Outcome::Unsupported(_)) => {
                Err(Stop::Unknown(format!("`{call}` gave {outcome}")))
            }
            outcome => Ok(outcome),
        }
    }
}

fn millis(duration: Duration) -> u64 {
    duration.as_millis() as u64
}

fn spelt(millis: u64) -> humantime::FormattedDuration {
    humantime::format_duration(Duration::from_millis(millis))
}

#[cfg(test)]
mod tests {
    use super::*;
    use jms_harness::{Names, Personality, Provider, Reference};
    use strum::VariantArray;

    const TWO_HOURS: i64 = 120 * MINUTE as i64;

    /// What a provider has besides expiry.
    #[derive(Clone, Copy, PartialEq)]
    enum Has {
        Delay,
        ArrivalTime,
        Neither,
    }

    /// A lane whose broker is ahead by this many milliseconds, and so has that much less to wait.
    struct Skewed<'a> {
        lane: Box<dyn Lane + 'a>,
        ahead: i64,
        has: Has,
    }

    impl Lane for Skewed<'_> {
        fn call(&mut self, call: &Call) -> Result<Outcome, Trouble> {
            let shift = |time: &mut u64| *time = time.saturating_add_signed(-self.ahead).max(1);
            let mut call = call.clone();
            match &mut call {
                Call::Configure { .. } if self.has != Has::Delay => {
                    return Ok(Outcome::Unsupported("no delay".into()));
                }
                Call::Configure { set: Setting::DeliveryDelay(delay @ 1..), .. } => shift(delay),
                Call::Send(Sending { time_to_live: Some(life), .. }) => shift(life),
                Call::Send(sending) if self.has == Has::ArrivalTime => {
                    let time = Value::Long(self.lane.now() as i64 + self.ahead);
                    let properties = [("arrival".to_owned(), time)].into();
                    sending.content = Some(Box::new(Content { properties, ..Content::default() }));
                }
                // The reference provider keeps names that begin with JMS to itself.
                Call::CreateBrowser { selector: Some(it), .. } => {
                    *it = it.replace(ARRIVAL, "arrival")
                }
                _ => {}
            }
            let outcome = self.lane.call(&call);
            self.lane.call(&Call::Pause { wait: 2 })?;
            outcome
        }

        fn now(&self) -> u64 {
            self.lane.now()
        }
    }

    fn reading(reference: &Reference, ahead: i64, has: Has) -> Reading {
        let mut open = || {
            let lane = reference.open_lane(Names::new(1, 1))?;
            Ok(Box::new(Skewed { lane, ahead, has }) as Box<dyn Lane>)
        };
        read(&mut open, TemporaryQueueId(1).into(), &reference.assumptions()).unwrap()
    }

    #[test]
    fn a_clock_that_is_off_shows_either_way() {
        for (ahead, has, evidence) in [
            (TWO_HOURS, Has::Delay, "ahead: a message with 1h 55m to live"),
            (TWO_HOURS, Has::Neither, "ahead: a message with 1h 55m to live"),
            (5_000, Has::Delay, "ahead: a message with 2s to live"),
            (-TWO_HOURS, Has::Delay, "behind: a message with a delay"),
            (-TWO_HOURS, Has::ArrivalTime, "before it was sent"),
            (-TWO_HOURS, Has::Neither, "still on its queue"),
        ] {
            let reading = reading(&Reference::default(), ahead, has);
            assert!(
                matches!(&reading, Reading::Differs(it) if it.contains(evidence)),
                "{reading:?}"
            );
        }
    }

    #[test]
    fn no_correct_provider_is_told_that_its_clock_is_off() {
        for personality in Personality::VARIANTS {
            for has in [Has::Delay, Has::ArrivalTime, Has::Neither] {
                let reference = Reference::default().with_personality(*personality);
                assert_eq!(reading(&reference, 0, has), Reading::Agrees, "{personality:?}");
            }
        }
    }
}
