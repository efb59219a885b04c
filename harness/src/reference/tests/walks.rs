//! Random call sequences, which reach combinations that no scripted test would.

use crate::{Fault, Names, Personality, Provider, Reference};
use fastrand::Rng;
use jms_model::vocabulary::*;
use strum::VariantArray;

/// Picks calls on the objects that exist, open or closed.
struct Walker {
    rng: Rng,
    objects: Vec<Object>,
}

impl Walker {
    /// The `number` names whatever the call creates. Gives nothing if the object picked has no
    /// call of the kind picked.
    fn pick(&mut self, number: u32) -> Option<Call> {
        let rng = &mut self.rng;
        let (topic, queue) = (TopicId(rng.u32(..5) / 4), QueueId(rng.u32(..5) / 4));
        let destination = if rng.bool() { topic.into() } else { queue.into() };
        let name = if rng.u8(..4) == 0 { SubscriptionName::LONGEST } else { SubscriptionName(1) };
        let (consumer, producer) = (ConsumerId(number), ProducerId(number));
        let Some(&object) = self.objects.get(rng.usize(..=self.objects.len())) else {
            let administered = rng.u8(..4) == 0;
            return Some(Call::Connect {
                connection: ConnectionId(number),
                administered,
                api: Api::Classic,
                fragile: false,
            });
        };
        Some(match (object, rng.u8(..24)) {
            (_, 0) => Call::Close { object },
            (Object::Connection(connection), 1..8) => {
                Call::SetClientId { connection, client_id: ClientId(rng.u32(..2)) }
            }
            (Object::Connection(connection), 8..12) => Call::Start { connection },
            (Object::Connection(connection), 12) => Call::Stop { connection },
            (Object::Connection(connection), 13..17) => {
                let mode = SessionMode::VARIANTS.get(rng.usize(..5)).copied();
                let ignored = mode == Some(SessionMode::Transacted) && rng.bool();
                let ignored_mode = ignored.then_some(AcknowledgeMode::Client);
                Call::CreateSession { connection, session: SessionId(number), mode, ignored_mode }
            }
            (Object::Session(session), 1..4) => {
                let destination = (rng.u8(..3) == 0).then_some(destination);
                Call::CreateProducer { session, producer, destination }
            }
            (Object::Session(session), 4..7) => Call::consumer(session, consumer, destination),
            (Object::Session(session), 7..10) => Call::durable(session, consumer, topic, name),
            (Object::Session(session), 10) => Call::Unsubscribe { session, name },
            (Object::Session(session), 11) => Call::GetMode { session },
            (Object::Session(session), 12..15) => Call::Recover { session },
            (Object::Session(session), 15..18) => Call::Commit { session },
            (Object::Session(session), 18..21) => Call::Rollback { session },
            (Object::Producer(producer), kind) => Call::Send(Sending {
                destination: (kind > 6).then_some(destination),
                non_persistent: rng.u8(..4) == 0,
                ..Sending::new(producer, MessageId(number))
            }),
            (Object::Consumer(consumer), 1..13) => Call::Receive { consumer, wait: 1000 },
            (Object::Consumer(consumer), 13..16) => Call::ReceiveNoWait { consumer },
            (Object::Consumer(consumer), 16..20) => {
                Call::Acknowledge { consumer, first: rng.bool() }
            }
            (Object::Consumer(consumer), 20) => Call::Read { consumer },
            (Object::Consumer(consumer), 21..) => Call::Overwrite { consumer },
            _ => return None,
        })
    }
}

/// The outcomes of one walk, each with the time at which it came.
fn walk(provider: Reference, seed: u64) -> Vec<(Outcome, u64)> {
    let mut lane = provider.open_lane(Names::new(0, seed)).unwrap();
    let mut walker = Walker { rng: Rng::with_seed(seed), objects: vec![] };
    let mut outcomes = vec![];
    for number in 0..400 {
        let Some(call) = walker.pick(number) else { continue };
        let outcome = lane.call(&call).unwrap();
        assert!(call.can_give(&outcome), "{provider:?}, seed {seed}: {call} gave {outcome}");
        walker.objects.extend(call.creates().filter(|_| outcome == Outcome::Ok));
        outcomes.push((outcome, lane.now()));
    }
    outcomes
}

#[test]
fn every_fault_and_personality_answers_any_call_repeatably() {
    for &personality in Personality::VARIANTS {
        for (index, &fault) in (0..).zip(Fault::VARIANTS) {
            let provider = Reference::default().with_personality(personality).with_fault(fault);
            for seed in index * 10..(index + 1) * 10 {
                assert_eq!(walk(provider, seed), walk(provider, seed));
            }
        }
    }
}

#[test]
fn every_fault_and_personality_shows() {
    let plain = Reference::default();
    let faulty = Fault::VARIANTS.iter().map(|&fault| plain.with_fault(fault));
    let liberal = Personality::VARIANTS.iter().map(|&p| plain.with_personality(p));
    let hidden: Vec<_> = (faulty.chain(liberal).filter(|&other| other != plain))
        .filter(|&other| (0..20_000).all(|seed| walk(other, seed) == walk(plain, seed)))
        .collect();
    assert_eq!(hidden, []);
}
