//! Random calls from the whole vocabulary, on objects that exist, open or closed.

use fastrand::Rng;
use jms_model::vocabulary::*;
use std::collections::BTreeMap;
use strum::VariantArray;

const SELECTORS: [&str; 24] = [
    "",
    "a = 7",
    "a = 7 ANDD b",
    "a = 7 or b",
    "a\t= 7",
    "a = 'it''s'",
    "a < 4294967296",
    "a < 1e3",
    "$a IS NULL",
    "JMSType = 'x'",
    "JMSDeliveryMode = 'PERSISTENT'",
    "a IS NULL",
    "a > 1",
    "a = 7 OR b AND FALSE",
    "a / 2 = 3",
    "a <> 7",
    "a = 'it'",
    "NOT a = 7",
    "a BETWEEN 1 AND 7",
    "a NOT IN ('x')",
    "a LIKE 'it'",
    "a LIKE '!_%' ESCAPE '!'",
    "a",
    "JMSPriority > 4",
];

const VALUES: [&str; 12] = [
    "null",
    "boolean:true",
    "byte:7",
    "int:7",
    "long:7",
    "double:7.0",
    "string:2",
    "string:it's",
    "string:_☃",
    "char:65",
    "bytes:0102",
    "list:1",
];

/// What a walk may use. Each draws a few, so that their combinations are dense.
#[derive(Clone, Copy, PartialEq, VariantArray)]
enum Feature {
    Selectors,
    Drafts,
    Settings,
    Temporaries,
    Subscriptions,
    Browsers,
    Listeners,
    Callbacks,
    Tasks,
    Failures,
    Getters,
}

pub struct Walker {
    rng: Rng,
    features: Vec<Feature>,
    api: Api,
    /// It names whatever the next call creates.
    number: u32,
    objects: Vec<Object>,
    sessions: BTreeMap<Object, SessionId>,
    drafts: Vec<DraftId>,
    /// The sessions in which a listener or callback may be holding.
    holding: Vec<SessionId>,
}

impl Walker {
    pub fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let features = Feature::VARIANTS.iter().copied().filter(|_| rng.u8(..3) == 0).collect();
        let apis = [Api::VARIANTS, &[Api::Classic, Api::Classic, Api::Classic, Api::Simplified]];
        let api = rng.choice(apis.concat()).unwrap();
        Self {
            rng,
            features,
            api,
            number: 0,
            objects: vec![],
            sessions: BTreeMap::new(),
            drafts: vec![],
            holding: vec![],
        }
    }

    pub fn next_call(&mut self) -> Call {
        self.number += 1;
        let call = std::iter::repeat_with(|| self.attempt()).flatten().next().unwrap();
        let session = self.pick(&self.holding.clone()).filter(|_| self.one_in(2));
        let blocks = matches!(
            call,
            Call::Stop { .. } | Call::Close { .. } | Call::Commit { .. } | Call::Receive { .. }
        );
        match session {
            _ if blocks && self.uses(Feature::Tasks, 2) => {
                Call::Begin { task: TaskId(self.number), within: session, inner: call.into() }
            }
            Some(session) if self.one_in(4) => {
                self.holding.retain(|&other| other != session);
                Call::Return { session, throws: self.one_in(3) }
            }
            Some(session) if call.subject().is_some() => {
                Call::Within { session, inner: call.into() }
            }
            _ => call,
        }
    }

    pub fn observe(&mut self, call: &Call, outcome: &Outcome) {
        match (call.innermost(), outcome) {
            (_, Outcome::Event(event)) => {
                if let Event::Entered { consumer, .. } = **event {
                    self.holding.push(self.sessions[&consumer.into()]);
                }
            }
            (
                &(Call::CreateMessage { draft, .. }
                | Call::CreateStamp { draft, .. }
                | Call::Keep { draft, .. }),
                Outcome::Ok,
            ) => self.drafts.push(draft),
            (Call::Send(sending), Outcome::Ok) if sending.callback == Some(Callback::Holds) => {
                self.holding.push(self.sessions[&sending.producer.into()]);
            }
            // Most are broken for good, and would crowd out the new ones.
            (Call::Crash {}, _) => self.objects.retain(|_| self.rng.u8(..8) == 0),
            (_, Outcome::Ok) => {
                self.objects.extend(call.creates());
                if let (Some(child), Some(Object::Session(session))) =
                    (call.creates(), call.subject())
                {
                    self.sessions.insert(child, session);
                }
            }
            _ => {}
        }
    }

    fn one_in(&mut self, tries: u8) -> bool {
        self.rng.u8(..tries) == 0
    }

    fn uses(&mut self, feature: Feature, once_in: u8) -> bool {
        self.features.contains(&feature) && self.one_in(once_in)
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> Option<T> {
        self.rng.choice(choices).copied()
    }

    /// Gives nothing if what was picked does not go together.
    fn attempt(&mut self) -> Option<Call> {
        use Feature::*;
        if self.uses(Drafts, 2)
            && let Some(&draft) = self.drafts.last()
        {
            return Some(Call::Access { draft, access: self.access()?.into() });
        }
        if [Listeners, Callbacks, Tasks, Failures].into_iter().any(|it| self.uses(it, 20)) {
            return Some(Call::Await { wait: 100 });
        }
        let Some(&object) = self.objects.get(self.rng.usize(..=self.objects.len())) else {
            return Some(match self.rng.u8(..8) {
                0 => Call::ConnectAsStranger {},
                1 | 2 if self.objects.len() > 5 && self.uses(Failures, 1) => Call::Crash {},
                3 | 4 if self.uses(Temporaries, 1) => {
                    Call::Delete { destination: self.destination() }
                }
                5.. => Call::Connect {
                    connection: ConnectionId(self.number),
                    administered: self.one_in(4),
                    api: self.api,
                    fragile: true,
                },
                _ => return None,
            });
        };
        match object {
            _ if self.one_in(20) => Some(Call::Close { object }),
            _ if self.uses(Getters, 10) => {
                let attribute =
                    self.pick(Attribute::VARIANTS).filter(|it| it.is_of(object.kind()))?;
                Some(Call::Get { object, attribute })
            }
            Object::Connection(connection) => self.on_connection(connection),
            Object::Session(session) => self.on_session(session),
            Object::Producer(producer) => self.on_producer(producer),
            Object::Consumer(consumer) => self.on_consumer(consumer),
            Object::Browser(browser) => Some(Call::Browse { browser }),
        }
    }

    fn on_connection(&mut self, connection: ConnectionId) -> Option<Call> {
        Some(match self.rng.u8(..24) {
            0..7 => Call::SetClientId { connection, client_id: ClientId(self.rng.u32(..2)) },
            7..12 => Call::Start { connection },
            12 => Call::Stop { connection },
            13..17 => {
                let mode = SessionMode::VARIANTS.get(self.rng.usize(..5)).copied();
                let mode = if self.api == Api::Xa { Some(SessionMode::Transacted) } else { mode };
                let ignored = mode == Some(SessionMode::Transacted) && self.one_in(2);
                let ignored_mode = ignored.then_some(AcknowledgeMode::Client);
                Call::CreateSession {
                    connection,
                    session: SessionId(self.number),
                    mode,
                    ignored_mode,
                    mode_only: false,
                }
            }
            18 if self.api == Api::Queue => Call::Request { connection },
            19 if self.api == Api::Queue => Call::Invoke {
                object: connection.into(),
                method: Method::CreateDurableConnectionConsumer,
            },
            17 if self.uses(Feature::Failures, 1) => {
                Call::Cut { connection, before_reply: self.one_in(2) }
            }
            _ => return None,
        })
    }

    fn on_session(&mut self, session: SessionId) -> Option<Call> {
        use Feature::*;
        let (number, destination) = (self.number, self.destination());
        let (consumer, topic) = (ConsumerId(number), TopicId(self.rng.u32(..5) / 4));
        let name = if self.one_in(6) { SubscriptionName::LONGEST } else { SubscriptionName(1) };
        let selector = self.pick(&SELECTORS).filter(|_| self.uses(Selectors, 2)).map(str::to_owned);
        let (no_local, durable) = (self.uses(Subscriptions, 2), self.one_in(2));
        Some(match self.rng.u8(..40) {
            0..3 => Call::CreateProducer {
                session,
                producer: ProducerId(number),
                destination: self.one_in(3).then_some(destination),
            },
            3..6 => Call::CreateConsumer { session, consumer, destination, selector, no_local },
            6..9 => Call::CreateDurable {
                session,
                consumer,
                topic,
                name,
                selector,
                no_local,
                as_consumer: false,
            },
            9 => Call::Unsubscribe { session, name },
            10 => Call::GetMode { session },
            11..14 => Call::Recover { session },
            14..17 => Call::Commit { session },
            17..20 => Call::Rollback { session },
            20..23 if self.uses(Subscriptions, 1) => {
                Call::CreateShared { session, consumer, topic, name, selector, durable }
            }
            23..25 if self.uses(Browsers, 1) && destination.is_queue() => {
                Call::CreateBrowser { session, browser: BrowserId(number), destination, selector }
            }
            25..28 if destination.is_temporary() => Call::CreateTemporary { session, destination },
            28 if self.uses(Drafts, 1) => Call::CreateMessage {
                session,
                draft: DraftId(number),
                kind: self.pick(BodyKind::VARIANTS)?,
            },
            29 if self.api == Api::Simplified => Call::SetAutoStart { session, on: false },
            30 if self.api == Api::Simplified => {
                Call::CreateStamp { session, draft: DraftId(number) }
            }
            30 if self.api == Api::Xa => Call::XaRecover { session },
            31.. if self.api == Api::Xa => {
                use XaAction::*;
                // Few walks would get as far as a crash with a prepared branch under even odds.
                let actions = [XaAction::VARIANTS, &[Start, End, Prepare]].concat();
                Call::Xa { session, action: self.pick(&actions)?, branch: BranchId(1) }
            }
            _ => return None,
        })
    }

    fn on_producer(&mut self, producer: ProducerId) -> Option<Call> {
        use Setting::*;
        if self.uses(Feature::Settings, 5) {
            let settings = [
                Priority(7),
                TimeToLive(900),
                DeliveryDelay(2500),
                DisableId(true),
                DisableTimestamp(true),
            ];
            return Some(Call::Configure { producer, set: self.pick(&settings)? });
        }
        let is_simplified = self.api == Api::Simplified;
        let content = (self.uses(Feature::Selectors, 1) || self.one_in(3)).then(|| self.content());
        let draft = self.drafts.last().copied().filter(|_| content.is_none() && self.one_in(2));
        Some(Call::Send(Sending {
            destination: (!self.one_in(4)).then(|| self.destination()),
            non_persistent: self.one_in(4),
            foreign: content.is_some() && self.one_in(8),
            body_only: content.is_some() && is_simplified && self.one_in(4),
            stamp: (is_simplified && self.one_in(4)).then(|| self.content()),
            callback: self.pick(Callback::VARIANTS).filter(|_| self.uses(Feature::Callbacks, 2)),
            content,
            draft,
            ..Sending::new(producer, MessageId(self.number))
        }))
    }

    fn on_consumer(&mut self, consumer: ConsumerId) -> Option<Call> {
        Some(match self.rng.u8(..32) {
            0..11 => Call::Receive { consumer, wait: 1000 },
            11 => Call::Receive { consumer, wait: 0 },
            12..15 => Call::ReceiveNoWait { consumer },
            15..19 => Call::Acknowledge { consumer, first: self.one_in(2) },
            19 => Call::Read { consumer },
            20..23 => Call::Overwrite { consumer },
            23..26 if self.uses(Feature::Drafts, 1) => {
                Call::Keep { consumer, draft: DraftId(self.number) }
            }
            26..29 if self.uses(Feature::Listeners, 1) => {
                Call::SetListener { consumer, remove: self.one_in(4) }
            }
            29.. if self.api == Api::Simplified => Call::ReceiveBody {
                consumer,
                class: self.pick(BodyClass::VARIANTS)?,
                wait: 100,
                untimed: None,
            },
            _ => return None,
        })
    }

    fn destination(&mut self) -> Destination {
        let number = self.rng.u32(..5) / 4;
        match (self.uses(Feature::Temporaries, 2), self.one_in(2)) {
            (false, false) => QueueId(number).into(),
            (false, true) => TopicId(number).into(),
            (true, false) => TemporaryQueueId(number).into(),
            (true, true) => TemporaryTopicId(number).into(),
        }
    }

    /// One of the first so many values. The first nine suit a property.
    fn value(&mut self, among: usize) -> Value {
        VALUES[self.rng.usize(..among)].parse().unwrap()
    }

    fn content(&mut self) -> Box<Content> {
        let body = match self.rng.u8(..6) {
            0 => Some(Body::Text(Value::string("☃"))),
            1 => Some(Body::Bytes(Value::Bytes([1, 2, 3].into()))),
            2 => Some(Body::Map([("a".to_owned(), self.value(11))].into())),
            3 => Some(Body::Stream(vec![self.value(11), self.value(11)])),
            _ => None,
        };
        let name = if self.one_in(6) { "JMSXGroupSeq" } else { "a" };
        let properties = [(name.to_owned(), self.value(9))].into();
        let jms_type = self.one_in(2).then(|| "x".to_owned());
        let correlation_id = self.one_in(8).then(|| "☃".to_owned());
        Box::new(Content { body, properties, jms_type, correlation_id, ..Content::default() })
    }

    fn access(&mut self) -> Option<Access> {
        use Access::*;
        let (value, read_as) = (self.value(VALUES.len()), self.pick(ValueType::VARIANTS)?);
        let (key, class) = (self.pick(&["a", "a", "a", ""])?, self.pick(BodyClass::VARIANTS)?);
        let (name, as_object) = (key.to_owned(), true);
        Some(match self.rng.u8(..28) {
            24 => {
                SetHeader { header: Header::CorrelationIdBytes, value: Value::Bytes([b'a'].into()) }
            }
            25.. => {
                GetHeader { header: self.pick(&[Header::CorrelationIdBytes, Header::Redelivered])? }
            }
            0 => SetProperty { name: Some(name), value, as_object },
            1..4 => GetProperty { name, read_as },
            4 => PropertyNames {},
            5 => ClearProperties {},
            6 => SetHeader { header: Header::Type, value: Value::string("y") },
            7 => ClearBody {},
            8 => SetPayload { value },
            9 => SetItem { name: Some(name), value, as_object },
            10..13 => GetItem { name, read_as },
            13..15 => Write { value, as_object },
            15..19 => ReadNext { read_as },
            19 => ReadBytes { buffer: 2, length: key.is_empty().then_some(3) },
            20 | 21 => Reset {},
            22 => GetBody { class },
            _ => IsBodyAssignableTo { class },
        })
    }
}
