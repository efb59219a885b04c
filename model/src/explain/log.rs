//! The step at which each thing last happened, and what to say that the step did.

use crate::spec::state::*;
use crate::spec::{Effect, Observer, Scene};
use crate::vocabulary::*;
use foldhash::HashMap;
use jms_specs::Rule::{self, *};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Fact {
    Created(Object),
    Closed(Object),
    Switched(ConnectionId),
    Broken(ConnectionId),
    Subscribed(StoreId),
    Interrupted(StoreId),
    /// A message that an AUTO session had acknowledged came again, as one may after a failure.
    Repeated(StoreId),
    Sent(MessageId),
    Discarded(MessageId),
    /// Why it must or may come.
    Due(CopyId),
    FirstDelivered(CopyId),
    Delivered(CopyId),
    Acknowledged(CopyId),
    Held(SessionId),
    Began(TaskId),
    Made(Destination),
    Deleted(Destination),
    Drafted(DraftId),
    Advanced(BranchId),
}

impl Fact {
    fn message(self) -> Option<MessageId> {
        use Fact::*;
        match self {
            Sent(id) | Discarded(id) => Some(id),
            Due(copy) | FirstDelivered(copy) | Delivered(copy) | Acknowledged(copy) => Some(copy.1),
            _ => None,
        }
    }
}

/// A step, and what it did, worded to be followed by the name of what it did it to.
pub(super) type Entry = (usize, &'static str);

#[derive(Clone, Debug, Default)]
pub(crate) struct Log {
    /// The one being judged, counted from 1.
    pub step: usize,
    of_objects: HashMap<Fact, Entry>,
    /// These are most of a long trace's facts, and are found with no hashing.
    of_messages: Ledger<Vec<(Fact, Entry)>>,
}

const LEFT_IN_DOUBT: &str = "left in doubt the commit of";
const ONE_REPEAT: &str =
    "gave the one repeat that a failure allows an AUTO session, leaving none for";

impl Observer for Log {
    fn observe(&mut self, scene: &Scene, effect: Effect) {
        let (state, call) = (scene.state, scene.call);
        match effect {
            Effect::Created(Object::Connection(id)) => {
                self.note(Fact::Switched(id), "created, and nothing started,")
            }
            Effect::Created(object) => self.note(Fact::Created(object), "created"),
            Effect::Switching(id, next) if next != state[id].state => self.note(
                Fact::Switched(id),
                match call {
                    Call::Start { .. } => "started",
                    Call::Stop { .. } => "stopped",
                    _ => "created a consumer, and so started",
                },
            ),
            Effect::Closing(object) if call.subject() == Some(object) => {
                self.note(Fact::Closed(object), "closed")
            }
            Effect::Closing(object) => {
                self.note(Fact::Closed(object), "closed the last context of")
            }
            Effect::Subscribed(id) => {
                self.of_objects.remove(&Fact::Interrupted(id));
                self.note(
                    Fact::Subscribed(id),
                    match state[id].origin {
                        Some(DUR_010) => "subscribed afresh, after unsubscribing and after",
                        Some(DUR_007 | DUR_008 | SHARED_007) => "replaced the subscription after",
                        _ => "made a new subscription after",
                    },
                );
            }
            Effect::Broken(id) if call.restarts_broker() => {
                self.note(Fact::Broken(id), restarted(call))
            }
            Effect::Broken(id) => {
                self.note(Fact::Broken(id), "cut a connection, which must not cost or repeat")
            }
            Effect::Interrupted(store, Some(id)) => {
                self.repeat(Fact::Broken(id), Fact::Interrupted(store))
            }
            Effect::Interrupted(store, None) => {
                self.note(Fact::Interrupted(store), restarted(call));
                let due = state[store].waiting.iter().filter(|it| it.is_due());
                due.for_each(|it| self.note(Fact::Due((store, it.message)), restarted(call)));
            }
            Effect::Sent(id) => {
                self.of_messages.record(id, Vec::with_capacity(4));
                self.note(Fact::Sent(id), "sent");
            }
            Effect::Discarded(id, rule) => self.note(
                Fact::Discarded(id),
                match (state[id].fate, rule) {
                    (Fate::Refused(_), _) => "failed to send",
                    (_, TX_005) => "rolled back the send of",
                    (_, TX_003) => {
                        resolved(scene, "showed that the commit in doubt was rolled back, with")
                    }
                    _ => "closed the session, and so rolled back the send of",
                },
            ),
            Effect::Entered(copy, TX_003 | FAULT_001) => {
                let in_doubt = matches!(call, Call::Commit { .. }) && scene.thrown().is_some();
                self.note(Fact::Due(copy), if in_doubt { LEFT_IN_DOUBT } else { "committed" });
            }
            Effect::Entered(copy, _) => match state.root_of(state[copy.1].session.into()) {
                sender if state[sender].broken.is_some() && scene.thrown().is_none() => {
                    self.repeat(Fact::Broken(sender), Fact::Due(copy));
                }
                _ => self.repeat(Fact::Sent(copy.1), Fact::Due(copy)),
            },
            Effect::Delivering(consumer, place) => {
                let store = state[consumer].store;
                let copy = &state[store].waiting[place];
                self.note(Fact::Delivered((store, copy.message)), "delivered");
                if copy.shadow_of.is_some_and(|it| state[it].mode == SessionMode::Auto) {
                    self.note(Fact::Repeated(store), ONE_REPEAT);
                }
                if place > 0 && !copy.seen {
                    self.note(Fact::FirstDelivered((store, copy.message)), "delivered");
                }
            }
            Effect::Acknowledging(copy, store, by, rule) => {
                self.note(
                    Fact::Acknowledged((store, copy.message)),
                    match (rule, call) {
                        _ if by.is_none() => {
                            resolved(scene, "showed that the commit in doubt took effect, for")
                        }
                        (ACK_001, Call::Return { .. }) => {
                            "returned from the listener, and so acknowledged"
                        }
                        (ACK_001, _) => "received and so acknowledged",
                        (LISTEN_012, _) => "closed the session from the listener that had",
                        (TX_003, _) => "committed",
                        _ => "acknowledged",
                    },
                );
            }
            Effect::GivenBack(copy, rule) => self.give_back(call, copy, rule),
            Effect::Shadowed(copy, of) => {
                self.repeat(Fact::Broken(state[of].connection), Fact::Due(copy))
            }
            Effect::Began(id) => self.note(Fact::Began(id), "began"),
            Effect::Held(id) if state.is_in_callback(id) => {
                self.note(Fact::Held(id), "entered, and nothing returned from, the callback of");
            }
            Effect::Held(id) => {
                self.note(Fact::Held(id), "entered, and nothing returned from, the listener of")
            }
            Effect::Judged if !scene.verdict.ends_trace => self.note_call(scene),
            _ => {}
        }
    }
}

fn restarted(call: &Call) -> &'static str {
    match call {
        Call::Crash {} => "crashed the broker, which must not cost or repeat",
        _ => "restarted the broker, which must not cost or repeat",
    }
}

/// A commit in doubt is resolved by a delivery, or by a silence.
fn resolved(scene: &Scene, by_delivery: &'static str) -> &'static str {
    match scene.outcome {
        Outcome::Nothing => "showed the other half of a commit in doubt to be missing, unlike",
        _ => by_delivery,
    }
}

impl Log {
    pub(super) fn entry(&self, fact: Fact) -> Option<Entry> {
        match fact.message() {
            Some(id) => self.of_messages.get(&id)?.iter().find(|it| it.0 == fact).map(|it| it.1),
            None => self.of_objects.get(&fact).copied(),
        }
    }

    fn set(&mut self, fact: Fact, entry: Entry) {
        let Some(id) = fact.message() else {
            self.of_objects.insert(fact, entry);
            return;
        };
        match self.of_messages[id].iter_mut().find(|it| it.0 == fact) {
            Some(old) => old.1 = entry,
            None => self.of_messages[id].push((fact, entry)),
        }
    }

    fn note(&mut self, fact: Fact, did: &'static str) {
        self.set(fact, (self.step, did));
    }

    fn repeat(&mut self, earlier: Fact, fact: Fact) {
        if let Some(entry) = self.entry(earlier) {
            self.set(fact, entry);
        }
    }

    fn give_back(&mut self, call: &Call, copy: CopyId, rule: Rule) {
        let did = match (rule, call) {
            (FAULT_001, &Call::Close { object: Object::Connection(id) }) => {
                return self.repeat(Fact::Broken(id), Fact::Due(copy));
            }
            (FAULT_001, Call::Commit { .. }) => LEFT_IN_DOUBT,
            (FAULT_001, Call::Acknowledge { .. }) => "failed to acknowledge",
            (TX_006 | FAULT_001, _) => "rolled back the delivery of",
            (ACK_004, _) => "received",
            (ACK_008, _) => "recovered",
            (LISTEN_004, _) => "threw from the listener that had",
            _ => "closed the session without acknowledging",
        };
        self.note(Fact::Due(copy), did);
    }

    fn note_call(&mut self, scene: &Scene) {
        let returned = scene.thrown().is_none();
        match *scene.call {
            Call::CreateTemporary { destination, .. } if returned => {
                self.note(Fact::Made(destination), "created")
            }
            Call::Delete { destination } if returned => {
                self.note(Fact::Deleted(destination), "deleted")
            }
            Call::CreateMessage { draft, .. } if returned => {
                self.note(Fact::Drafted(draft), "created")
            }
            Call::Keep { consumer, draft } => {
                let Consumer { store, ref last_received, .. } = scene.state[consumer];
                let received = last_received.iter().map(|it| Fact::Delivered((store, it.message)));
                received.for_each(|it| self.repeat(it, Fact::Drafted(draft)));
            }
            Call::Xa { branch, .. } if scene.state[branch].failed.is_some() => {
                self.note(Fact::Advanced(branch), "left in doubt")
            }
            Call::Xa { action, branch, .. } => self.note(
                Fact::Advanced(branch),
                match scene.state[branch].phase {
                    Phase::Active => "started",
                    Phase::Suspended => "suspended",
                    Phase::Ended => "ended",
                    Phase::Prepared => "prepared",
                    Phase::Finished if action == XaAction::Rollback || !returned => "rolled back",
                    Phase::Finished => "committed",
                },
            ),
            _ => {}
        }
    }
}
