//! Which queue or subscriptions a message enters, and how surely (sections 4.1.2, 4.2.2 and 8.3).

use super::*;

/// What a subscription's selector and noLocal make of a message.
enum Entry {
    Admitted,
    Unspecified,
    Excluded(Rule),
}

impl Turn<'_> {
    /// Puts a copy of a message that was just sent or committed in each store that takes it.
    /// Subscriptions that are `newer` than the send may get it or not (L-12).
    pub fn release(&mut self, id: MessageId, commit: Option<Rule>, newer: &[StoreId]) {
        self.state[id].fate = Fate::Released(self.state.released);
        self.state.released += 1;
        let Some(destination) = self.state[id].destination else { return };
        for store in self.state.stores_of(destination) {
            let level = match self.entry(id, store) {
                Entry::Admitted if !newer.contains(&store) => self.level(id, store),
                Entry::Admitted | Entry::Unspecified => May,
                Entry::Excluded(rule) => {
                    self.exclude(id, store, rule);
                    continue;
                }
            };
            let rule = commit.unwrap_or(self.state.arrival_rule(store));
            let mut copy = MessageCopy::new(id, level, rule, self.state.now);
            if self.state[id].in_doubt {
                copy.change(Transition::Doubt);
            }
            // A close or a failure can take effect late, so its consumer may yet be sent this
            // message. And a send that failed may get through after later ones (L-34).
            copy.released = self.state.consumers_on(store).any(|it| {
                (self.state.is_closed(it) || self.state.is_reconnected(it))
                    && self.state.connection_of(it).closed().is_none()
            }) || (self.state[id].in_doubt
                && self.state.is_reconnected(self.state[id].session));
            self.state[store].has_had_expedited |= self.state[id].is_expedited();
            self.state[store].waiting.push_back(copy);
            self.tell(Effect::Entered((store, id), rule));
        }
    }

    /// How firmly a message that enters the store must arrive.
    fn level(&self, id: MessageId, store: StoreId) -> Level {
        let (message, assumptions) = (&self.state[id], &self.context.assumptions);
        let is_reached = store.is_queue()
            || assumptions.prompt_subscriptions
            || self.state[store].reached_by.contains(&message.session);
        match store {
            _ if !is_reached || !assumptions.keeps_messages || self.may_miss(message, store) => May,
            _ if message.persistent => Must,
            // An inactive subscription need not collect NON_PERSISTENT messages (DUR-004).
            StoreId::Durable(_) if !self.state.is_active(store) => May,
            _ => Should,
        }
    }

    /// A failure may cost a NON_PERSISTENT message, and whatever is published before a non-durable
    /// subscriber is back (L-57).
    fn may_miss(&self, message: &Message, store: StoreId) -> bool {
        let is_back =
            |it: Breakage| !it.pending && self.is_final(self.state.now.saturating_sub(it.at));
        let mut failures = self.state.failures_reading(store);
        match message.persistent {
            true => store.is_non_durable() && !failures.all(is_back),
            false => self.state.is_broken(message.session) || failures.next().is_some(),
        }
    }

    fn entry(&self, id: MessageId, store: StoreId) -> Entry {
        let matches = selects(&self.state[store].definition.filter, &self.state[id]);
        match (matches, self.local_entry(id, store)) {
            (Some(false), _) => Entry::Excluded(SEL_001),
            (None, Entry::Admitted) => Entry::Unspecified,
            (_, local) => local,
        }
    }

    fn local_entry(&self, id: MessageId, store: StoreId) -> Entry {
        let (it, sender) = (&self.state[store], self.state[self.state[id].session].connection);
        let is_read_by_sender =
            || self.state.readers(store).any(|it| self.state.encloses(sender.into(), it));
        match store {
            _ if !it.definition.no_local && !it.vaguely_local => Entry::Admitted,
            StoreId::NonDurable(_) if is_read_by_sender() => Entry::Excluded(TOPIC_006),
            StoreId::Durable((Some(owner), _)) if self.state.client_id(sender) == Some(owner) => {
                // JMS 1.1 may filter on entry or on delivery, so only the latter is judged.
                if self.context.applies(DUR_009) {
                    Entry::Excluded(DUR_009)
                } else {
                    Entry::Unspecified
                }
            }
            _ => Entry::Admitted,
        }
    }

    fn exclude(&mut self, id: MessageId, store: StoreId, rule: Rule) {
        self.state[store].excluded.push((id, rule));
        self.tell(Effect::Excluded((store, id), rule));
    }

    /// Starts a subscription, which by the rule given holds nothing older than itself.
    pub fn subscribe(&mut self, id: StoreId, definition: Definition, origin: Rule) {
        let destination = definition.destination;
        self.state.stores.insert(id, Store::new(definition, Some(origin)));
        self.state.forget_receipts_in_doubt(id);
        for copy in self.in_transit(destination) {
            // Even a message that is older than the subscription must match its selector (L-11).
            match self.entry(copy.message, id) {
                Entry::Excluded(SEL_001) => self.state[id].excluded.push((copy.message, SEL_001)),
                _ => self.state[id].waiting.push_back(copy),
            }
        }
        let State { sessions, messages, .. } = &mut *self.state;
        for send in sessions.iter_mut().flat_map(|(_, session)| &mut session.uncommitted) {
            let on_topic = messages[send.message].destination == Some(destination);
            if on_topic && !send.newer_subscriptions.contains(&id) {
                send.newer_subscriptions.push(id);
            }
        }
        self.tell(Effect::Subscribed(id));
    }

    /// Allows both what the subscription held and what a new one could be given.
    pub(super) fn perhaps_subscribe_anew(&mut self, id: StoreId, new: Definition) {
        let store = &mut self.state[id];
        store.vaguely_local |= store.definition.no_local != new.no_local;
        store.definition = new;
        store.make_optional(|_| true);
        self.state.forget_receipts_in_doubt(id);
        for copy in self.in_transit(self.state[id].destination()).into_iter().rev() {
            if let Entry::Excluded(SEL_001) = self.entry(copy.message, id) {
                continue;
            }
            let message = copy.message;
            match self.state.waiting_copy((id, message)) {
                Some(old) => *old = copy,
                None => self.state[id].waiting.push_front(copy),
            }
            self.tell(Effect::Entered((id, message), TOPIC_007));
        }
    }

    /// Section 4.2.3 lets a new subscription see an older message that is in transit.
    fn in_transit(&self, topic: Destination) -> Vec<MessageCopy> {
        let mut messages: Vec<_> = (self.state.messages.iter())
            .filter(|(_, it)| it.destination == Some(topic) && !it.has_landed(self.context))
            .filter_map(|(id, it)| Some((it.place_in_line()?, id)))
            .collect();
        messages.sort();
        messages.into_iter().map(|(_, id)| self.stray_copy(id)).collect()
    }

    /// A copy that its subscription did not have to take.
    pub fn stray_copy(&self, id: MessageId) -> MessageCopy {
        let mut copy = MessageCopy::new(id, May, TOPIC_007, self.state.now);
        copy.released = true;
        copy
    }

    /// Ends the doubt over whether a send took effect: it did.
    pub fn confirm(&mut self, id: MessageId) {
        self.state[id].in_doubt = false;
        // Any doubt over a copy that was received is about its receiver's commit.
        let unseen = self.state.copies_of(id).filter(|copy| !copy.seen);
        unseen.for_each(|copy| copy.change(Transition::Confirm));
        self.tell(Effect::Confirmed(id));
    }

    /// The message was refused or rolled back, and must never be delivered.
    pub fn discard(&mut self, id: MessageId, fate: Fate) {
        self.state[id].fate = fate;
        // Its queue now counts as used, so that it is read in the end.
        if let Some(destination) = self.state[id].destination {
            self.state.stores_of(destination);
        }
        self.state[id]
            .hidden_by()
            .into_iter()
            .for_each(|rule| self.tell(Effect::Discarded(id, rule)));
    }
}

impl State {
    /// The rule by which a message that is sent to this store must arrive.
    pub(crate) fn arrival_rule(&self, store: StoreId) -> Rule {
        match store {
            StoreId::Queue(_) => QUEUE_002,
            StoreId::Durable(_) if !self[store].is_shared() => DUR_003,
            StoreId::Durable(_) if !self.is_active(store) => SHARED_006,
            _ => TOPIC_001,
        }
    }

    /// A new subscription's copies say nothing about a commit that read from its namesake.
    fn forget_receipts_in_doubt(&mut self, store: StoreId) {
        for commit in &mut self.commits_in_doubt {
            commit.receipts.retain(|(its, _)| *its != store);
        }
    }
}
