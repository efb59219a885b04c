//! A receive that returns a message (sections 4.1.2, 4.2.2, 7.8 and 7.9).

use super::*;

/// A retry that takes less than this share of the delivery deadline found its message waiting.
pub const AT_ONCE: u64 = 10;

impl Turn<'_> {
    /// Judges a delivery that had happened by the time given.
    pub fn deliver(&mut self, consumer: ConsumerId, delivery: &Delivery, by: u64) {
        if let Some(rule) = self.state.stopped_by(consumer) {
            return self.report_and_end(Deviation::new(
                rule,
                Symptom::StoppedDelivered,
                Allowed::Null,
            ));
        }
        let store = self.state[consumer].store;
        let Some(place) = self.place_of(store, delivery) else {
            return self.report_and_end(self.not_waiting(consumer, delivery));
        };
        let copy = self.state[store].waiting[place].clone();
        self.check_wanted(consumer, copy.message);
        self.check_order(consumer, place, delivery.redelivered);
        self.check_mark(store, &copy, delivery.redelivered);
        self.check_count(&copy, delivery);
        self.check_timing(consumer, copy.message, by);
        let intact = self.check_content(copy.message, delivery);

        self.state[store].waiting[place].last_count = delivery.count;
        self.hand_over(consumer, place);
        self.state[consumer].has_received = true;
        self.state[consumer].last_received = Some(Box::new(Received {
            message: copy.message,
            intact,
            overwritten: false,
            out_of_reach: false,
            content: delivery.content.clone(),
            headers: delivery.headers.clone(),
        }));
    }

    pub(super) fn hand_over(&mut self, consumer: ConsumerId, place: usize) {
        let store = self.state[consumer].store;
        let message = self.state[store].waiting[place].message;
        self.tell(Effect::Delivering(consumer, place));
        self.verdict.delivered = Some((message, consumer));
        self.check_lateness(consumer, (store, message));
        self.state.clear_suspicion(Awaited::Message((store, message)));
        // From now on the sender's messages reach even a subscription that is not prompt (L-10).
        let sender = self.state[message].session;
        let tracked = !self.context.assumptions.prompt_subscriptions && !store.is_queue();
        if tracked && !self.state[store].reached_by.contains(&sender) {
            self.state[store].reached_by.push(sender);
        }
        self.take(consumer, place);
        self.resolve_doubt((store, message));
    }

    /// Where the message waits in the store.
    fn place_of(&mut self, store: StoreId, delivery: &Delivery) -> Option<usize> {
        let find = |state: &State| {
            state[store].waiting.iter().position(|it| Some(it.message) == delivery.message)
        };
        find(self.state).or_else(|| self.let_excluded_in(store, delivery.message?)).or_else(|| {
            // Only a message that nothing else explains shows that a pending call has taken effect.
            self.anticipate_tasks();
            self.anticipate_commit(delivery.message?);
            find(self.state)
        })
    }

    /// Reports the delivery of what the subscription had to keep out, which is then in it.
    fn let_excluded_in(&mut self, store: StoreId, id: MessageId) -> Option<usize> {
        let excluded = &mut self.state[store].excluded;
        let (_, rule) = excluded.remove(excluded.iter().position(|(it, _)| *it == id)?);
        let symptom =
            if rule == SEL_001 { Symptom::SelectorLetThrough } else { Symptom::LocalDelivered };
        self.report(
            Deviation::new(rule, symptom, Allowed::Without(id))
                .also(when(rule == SEL_001, TOPIC_005)),
        );
        let copy = self.stray_copy(id);
        self.state[store].waiting.push_front(copy);
        self.tell(Effect::Entered((store, id), TOPIC_007));
        Some(0)
    }

    /// A delivery elsewhere can show a pending call's effect before the call is seen to end.
    fn anticipate_tasks(&mut self) {
        for task in self.state.tasks.values().cloned().collect::<Vec<_>>() {
            // A close that ends a receive has let go of the other sessions' messages meanwhile.
            match task.ended_by.map_or(task.call, Call::close) {
                Call::Commit { session } => self.apply(session, TX_003),
                Call::Rollback { session } => self.undo(session, TX_006, false),
                Call::Close { object } => {
                    let lets_go = |&id: &SessionId| {
                        self.state[id].holding.is_none()
                            || (task.within == Some(id) && !self.state.is_automatic(id))
                    };
                    let open = self.state.open_sessions_of(self.state.root_of(object)).into_iter();
                    let closing: Vec<_> = open
                        .filter(|&id| self.state.encloses(object, id))
                        .filter(lets_go)
                        .collect();
                    closing.into_iter().for_each(|session| self.abandon_work(session, object));
                }
                _ => {}
            }
        }
    }

    /// Why a message that is not waiting in the consumer's store cannot be received.
    fn not_waiting(&self, consumer: ConsumerId, delivery: &Delivery) -> Deviation {
        let store = self.state[consumer].store;
        let Store { waiting, origin, definition, .. } = &self.state[store];
        let first: Vec<_> = waiting.iter().take(5).map(|copy| copy.message).collect();
        let allowed = Allowed::Waiting { more: waiting.len() > first.len(), first };
        let misrouted = if store.is_queue() { QUEUE_001 } else { TOPIC_001 };
        let Some((id, message)) =
            delivery.message.and_then(|id| Some((id, self.state.messages.get(&id)?)))
        else {
            return Deviation::new(misrouted, Symptom::UnsentDelivered, allowed);
        };
        let (rule, symptom) = match (message.hidden_by(), message.fate) {
            (Some(rule), Fate::Uncommitted) => (rule, Symptom::UncommittedDelivered),
            (Some(rule), _) => (rule, Symptom::WithdrawnDelivered),
            _ if message.destination != Some(definition.destination) => {
                (misrouted, Symptom::Misrouted)
            }
            _ => match self.repeated(consumer, id, allowed.clone()) {
                Some(repeat) => {
                    let held = self.state.receipt_of((store, id)).and_then(|it| it.branch);
                    return repeat.contested_if(held.is_some_and(|it| self.state.may_be_lost(it)));
                }
                // The store has never had it.
                None => (origin.unwrap_or(misrouted), Symptom::OlderThanSubscription),
            },
        };
        Deviation::new(rule, symptom, allowed)
    }

    /// A consumer's own noLocal or selector may forbid it a message that others can have.
    fn check_wanted(&mut self, consumer: ConsumerId, id: MessageId) {
        let (it, message) = (&self.state[consumer], &self.state[id]);
        let local = it.sent_before.is_some_and(|count| count <= message.sent_after)
            && self.state[message.session].connection == self.state[it.session].connection;
        if local && !self.state[it.store].vaguely_local {
            let rule = if it.store.is_durable() { DUR_014 } else { TOPIC_006 };
            return self.report(Deviation::new(
                rule,
                Symptom::LocalDelivered,
                Allowed::Without(id),
            ));
        }
        match it.filter.as_ref().map(|filter| filter.select(message)) {
            Some(Selection { matches: Some(false), .. }) => {
                let unwanted =
                    Deviation::new(SEL_001, Symptom::SelectorLetThrough, Allowed::Without(id));
                self.report(unwanted.also(QUEUE_003));
            }
            Some(selection) => self.kept(selection.rules),
            None => {}
        }
    }

    /// Judges a delivery that happened between the start of this call and the time given.
    fn check_timing(&mut self, consumer: ConsumerId, id: MessageId, by: u64) {
        let message = &self.state[id];
        if let Some(due) = message.delivery_time().filter(|_| message.is_early(by)) {
            let allowed = Allowed::NullForAnother(due.earliest() - by);
            self.report(Deviation::new(DELAY_002, Symptom::DeliveredEarly, allowed));
        } else if message.expired_long_before(self.context, &self.state[consumer]) {
            self.report(
                Deviation::new(EXP_004, Symptom::LongExpiredDelivered, Allowed::Null).also(EXP_003),
            );
        } else if message.has_expired(self.began) {
            self.report(Deviation::new(EXP_003, Symptom::ExpiredDelivered, Allowed::Null));
        } else {
            self.kept(when(message.is_early(self.began), DELAY_002));
        }
    }

    /// A message that comes at once, to the retry of a receive that waited in vain, had stalled.
    fn check_lateness(&mut self, consumer: ConsumerId, copy: CopyId) {
        let (now, silence) = (self.state.now, std::mem::take(&mut self.state[consumer].silence));
        let deadline = millis(self.context.assumptions.delivery_deadline);
        let is_retry = matches!(self.call, Call::Receive { .. } | Call::ReceiveBody { .. })
            && silence >= deadline
            && now.saturating_sub(self.began) < deadline / AT_ONCE;
        let suspicion = self.state.suspicions.iter().find(|(it, _)| {
            matches!(it, Awaited::Message((store, _)) if *store == copy.0)
                && self.suspected_before.contains(it)
        });
        match suspicion.filter(|_| is_retry) {
            // Once in a while a slow message arrives just as the retry begins.
            Some((_, it)) => {
                let stall = Deviation::new(API_002, Symptom::DeliveredLate, it.allowed.clone());
                self.report(
                    stall
                        .about(it.message)
                        .at_most(it.severity)
                        .after_waiting(silence)
                        .if_repeated(),
                );
            }
            None => self.kept(API_002),
        }
    }
}
