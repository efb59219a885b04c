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

impl State {
    /// What has been sent to the destination and has left its transaction, oldest first.
    fn released_to(&self, destination: Destination) -> Vec<MessageId> {
        let mut released: Vec<_> = (self.messages.iter())
            .filter(|(_, it)| it.destination == Some(destination))
            .filter(|(_, it)| matches!(it.fate, Fate::Released(_)))
            .map(|(message, _)| message)
            .collect();
        released.sort_by_key(|&message| self[message].place_in_line());
        released
    }

    /// The message's waiting copy in each store that has one.
    pub(super) fn copies_mut(&mut self, id: MessageId) -> impl Iterator<Item = &mut MessageCopy> {
        let stores = self.stores.iter_mut();
        stores.filter_map(move |(_, it)| it.waiting.iter_mut().rfind(|copy| copy.message == id))
    }
}

impl Turn<'_> {
    /// Starts an empty subscription.
    pub(super) fn subscribe(&mut self, id: StoreId, definition: Definition, origin: Ground) {
        let destination = definition.destination;
        let mut store = Store::new(definition);
        store.past.origin = Some(origin);
        self.state.stores.insert(id, store);
        self.state.forget_receipts_in_doubt(id);

        let now = self.now();
        for message in self.state.released_to(destination) {
            if let Some(copy) = self.still_in_transit(message) {
                match self.kept_out_by_selector(message, id) {
                    Some(ground) => self.state[id].past.excluded.push((message, ground)),
                    None => self.state[id].waiting.push_back(copy),
                }
            } else {
                let due = self.state[message].due().map_or(0, |due| due.latest());
                let rules = origin.rules() | when(due > now.time, DELAY_003);
                self.state[id].forbid(rules, Moment { time: due.max(now.time), ..now });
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

    /// Allows both what the subscription held and what a new one could be given.
    pub(super) fn perhaps_subscribe_anew(&mut self, id: StoreId) {
        self.state.forget_receipts_in_doubt(id);
        for copy in &mut self.state[id].waiting {
            (copy.presence, copy.if_confirmed) = (Presence::Maybe, None);
        }
        for message in self.state.released_to(self.state[id].destination()).into_iter().rev() {
            let selected = |_: &MessageCopy| self.kept_out_by_selector(message, id).is_none();
            let Some(copy) = self.still_in_transit(message).filter(selected) else { continue };
            match self.state.copy_mut((id, message)) {
                Some(old) => *old = copy,
                None => self.state[id].waiting.push_front(copy),
            }
        }
    }

    /// Section 4.2.3 lets a new subscription see an older message that is in transit. Nothing
    /// confirms that a NON_PERSISTENT one has landed, so that holds even of prompt subscriptions.
    fn still_in_transit(&self, id: MessageId) -> Option<MessageCopy> {
        let it = &self.state[id];
        let landed = self.context.assumptions.prompt_subscriptions && it.persistent && !it.in_doubt;
        (!landed).then(|| {
            let copy = MessageCopy::new(id, Presence::Maybe, Ground::new(*it.sent, TOPIC_007));
            MessageCopy { released: true, ..copy }
        })
    }

    /// Even a message that is older than the subscription must match its selector (L-11).
    fn kept_out_by_selector(&self, id: MessageId, store: StoreId) -> Option<Ground> {
        let Entry::Excluded(ground) = self.entry(id, store) else { return None };
        (ground.rule == SEL_001).then_some(ground)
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
        for copy in self.state.copies_mut(id) {
            // Any doubt over a copy that was received is about its receiver's commit.
            if !copy.seen {
                copy.presence = copy.if_confirmed.take().unwrap_or(copy.presence);
            }
            copy.story.promise.circumstances |= circumstances;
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
