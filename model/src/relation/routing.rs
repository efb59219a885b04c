//! Which queue or subscriptions a message enters, and how surely (sections 4.1.2, 4.2.2 and 8.3).

use super::Turn;
use super::failure::Failure;
use super::provenance::{Aside, Ground, Moment, when};
use super::state::{Fate, Identity, State};
use super::store::{Definition, MessageCopy, Presence, Store, StoreId};
use crate::vocabulary::*;
use jms_specs::{Rule::*, Rules};

/// What a subscription's selector and noLocal make of a message.
enum Entry {
    /// With the rules that let it in.
    Admitted(Rules),
    Unspecified,
    Excluded(Ground),
}

impl Turn<'_> {
    /// Starts an empty subscription.
    pub(super) fn subscribe(&mut self, id: StoreId, definition: Definition, origin: Ground) {
        let destination = definition.destination;
        let mut store = Store::new(definition);
        store.past.origin = Some(origin);
        self.state.stores.insert(id, store);

        // Section 4.2.3 lets it see what is still in transit. Nothing confirms that a
        // NON_PERSISTENT message has landed, so that holds even of prompt subscriptions.
        let prompt = self.context.assumptions.prompt_subscriptions;
        let mut older: Vec<_> = (self.state.messages.iter())
            .filter(|(_, it)| it.destination == Some(destination))
            .filter(|(_, it)| matches!(it.fate, Fate::Released(_)))
            .map(|(message, it)| (it.sent.at.step, message))
            .collect();
        older.sort();
        for (_, message) in older {
            let (it, now) = (&self.state[message], self.now());
            if prompt && it.persistent && !it.in_doubt {
                let due = it.due().map_or(0, |due| due.latest());
                let rules = origin.rules() | when(due > now.time, DELAY_003);
                self.state[id].forbid(rules, Moment { time: due.max(now.time), ..now });
            } else {
                let ground = Ground::new(*it.sent, TOPIC_007);
                let mut copy = MessageCopy::new(message, Presence::Maybe, ground);
                copy.released = true;
                self.state[id].waiting.push_back(copy);
            }
        }

        let State { sessions, messages, .. } = &mut *self.state;
        for send in sessions.iter_mut().flat_map(|(_, session)| &mut session.uncommitted) {
            let on_topic = messages[send.message].destination == Some(destination);
            if on_topic && !send.newer_subscriptions.contains(&id) {
                send.newer_subscriptions.push(id);
            }
        }
    }

    /// Puts a copy of a message that was just sent or committed in each store that takes it.
    pub(super) fn release(&mut self, id: MessageId, commit: Option<Ground>, newer: &[StoreId]) {
        let now = self.now();
        self.state[id].fate = Fate::Released(Aside(now));
        let Some(destination) = self.state[id].destination else { return };
        for store in self.state.stores_of(destination) {
            let (sure, admitted_by) = match self.entry(id, store) {
                Entry::Admitted(rules) => (!newer.contains(&store), rules),
                Entry::Unspecified => (false, Rules::empty()),
                Entry::Excluded(ground) => {
                    self.state[store].forbid(ground.rules(), now);
                    self.state[store].past.excluded.push((id, ground));
                    continue;
                }
            };
            let message = &self.state[id];
            let standing = self.standing_promise(id, store);
            let crashed = matches!(self.state[store].past.failure, Some((_, Failure::Crash)));
            let survived = when(crashed && matches!(store, StoreId::Durable(_)), FAULT_003);
            let presence = if sure { self.presence(id, store) } else { Presence::Maybe };
            let mut copy =
                MessageCopy::new(id, presence, commit.unwrap_or(standing).amid(survived));
            if message.in_doubt {
                (copy.presence, copy.if_confirmed) = (Presence::Maybe, Some(presence));
            }
            copy.story.on_trial = *message.on_trial | standing.rules() | admitted_by;
            // A close can take effect late, so its consumer may yet be sent this message.
            copy.released = self.state.consumers_on(store).any(|(_, consumer)| {
                consumer.closed.is_some()
                    && self.state.connection_of(consumer.session).closed.is_none()
            });
            let (expedited, expires) = (message.is_expedited(), message.expiry().is_some());
            let store = &mut self.state[store];
            store.past.has_had_expedited |= expedited;
            store.waiting.push_back(copy);
            if expires {
                store.forbid(QUEUE_006.into(), now);
            }
        }
    }

    /// Why a message that was sent to this store must arrive.
    fn standing_promise(&self, id: MessageId, store: StoreId) -> Ground {
        let (message, shared) = (&self.state[id], self.state[store].definition.shared.is_some());
        let (rule, also) = match store {
            StoreId::Queue(_) => (QUEUE_002, Rules::empty()),
            StoreId::NonDurable(_) if shared => (TOPIC_001, Rules::empty()),
            StoreId::NonDurable(_) => (TOPIC_001, TOPIC_004 | when(message.persistent, TOPIC_010)),
            StoreId::Durable(_) if shared && self.state.is_active(store) => {
                (TOPIC_001, Rules::empty())
            }
            StoreId::Durable(_) if shared => (SHARED_006, TOPIC_001.into()),
            StoreId::Durable(_) => (DUR_003, TOPIC_001.into()),
        };
        Ground::new(*message.sent, rule).also(also).amid(self.reaching_temporary(id))
    }

    fn entry(&self, id: MessageId, store: StoreId) -> Entry {
        let local = self.local_entry(id, store);
        let Some(filter) = &self.state[store].definition.filter else { return local };
        let selection = filter.select(&self.state[id]);
        match (selection.matches, local) {
            (Some(false), _) => {
                let ground = Ground::new(*self.state[id].sent, SEL_001);
                Entry::Excluded(ground.also(TOPIC_005).amid(selection.suspects()))
            }
            (_, Entry::Excluded(ground)) => Entry::Excluded(ground),
            (Some(true), Entry::Admitted(_)) => Entry::Admitted(selection.suspects()),
            _ => Entry::Unspecified,
        }
    }

    fn local_entry(&self, id: MessageId, store: StoreId) -> Entry {
        let (message, it) = (&self.state[id], &self.state[store]);
        let sender = self.state[message.session].connection;
        let excluded =
            |rule| Ground::new(message.sent.at.did("sent, from the subscriber's own side,"), rule);
        let mut own = (self.state.consumers_on(store).map(|(_, consumer)| consumer))
            .filter(|it| it.closed.is_none() && self.state[it.session].connection == sender);
        match store {
            _ if !it.definition.no_local && !it.vaguely_local => Entry::Admitted(Rules::empty()),
            StoreId::NonDurable(_) if own.next().is_some() => Entry::Excluded(excluded(TOPIC_006)),
            StoreId::Durable((Some(client_id), _))
                if self.state[sender].identity == Identity::Set(client_id) =>
            {
                if self.context.applies(DUR_009) {
                    Entry::Excluded(excluded(DUR_009).also(when(own.next().is_some(), DUR_014)))
                } else {
                    // JMS 1.1 may filter on entry or on delivery, so only the latter is judged.
                    Entry::Unspecified
                }
            }
            _ => Entry::Admitted(Rules::empty()),
        }
    }

    fn presence(&self, message: MessageId, store: StoreId) -> Presence {
        let (message, assumptions) = (&self.state[message], &self.context.assumptions);
        let steady = matches!(store, StoreId::Queue(_))
            || assumptions.prompt_subscriptions
            || self.state[store].steady_for.contains(&message.session);
        let inactive = matches!(store, StoreId::Durable(_)) && !self.state.is_active(store);
        if !steady || !assumptions.keeps_messages {
            Presence::Maybe
        } else if message.persistent {
            Presence::Owed
        } else if inactive {
            Presence::Maybe
        } else {
            Presence::Expected
        }
    }

    /// Ends the doubt over whether a send took effect: it did.
    pub(super) fn confirm(&mut self, id: MessageId, circumstances: Rules) {
        self.state[id].in_doubt = false;
        for (_, store) in self.state.stores.iter_mut() {
            if let Some(copy) = store.waiting.iter_mut().rfind(|copy| copy.message == id) {
                copy.presence = copy.if_confirmed.take().unwrap_or(copy.presence);
                copy.story.promise.circumstances |= circumstances;
            }
        }
    }

    /// Records that a refused or rolled-back message must never be delivered.
    pub(super) fn destroy(&mut self, message: MessageId, ground: Ground) {
        self.state[message].fate = Fate::Destroyed(Aside(ground));
        let now = self.now();
        for store in self.state[message].destination.map_or(vec![], |it| self.state.stores_of(it)) {
            self.state[store].forbid(ground.rules(), now);
        }
    }
}
