//! Creating consumers and browsers, with their selectors (sections 3.8.1 and 8.3).

use super::*;
use crate::selector::SelectorError;

impl Turn<'_> {
    pub fn create_reader(&mut self) {
        let Some(asked) = self.definition() else { return };
        match *self.call {
            Call::CreateConsumer { session, consumer, .. } => {
                self.create_consumer(session, consumer, asked)
            }
            Call::CreateDurable { session, consumer, name, .. } => {
                self.create_durable(session, consumer, self.state.key(session, name), asked);
            }
            Call::CreateShared { session, consumer, name, durable, .. } => {
                self.create_shared(
                    session,
                    consumer,
                    self.state.key(session, name),
                    durable,
                    asked,
                );
            }
            Call::CreateBrowser { session, browser, .. } => {
                self.create_browser(session, browser, asked)
            }
            _ => {}
        }
        // The failure may reach this consumer too.
        if let Some(Object::Consumer(id)) = self.call.creates()
            && let Some(&Consumer { session, store, .. }) = self.state.consumers.get(&id)
            && self.state.is_broken(session)
        {
            self.interrupt(store, Some(self.state[session].connection));
        }
    }

    fn create_consumer(&mut self, session: SessionId, id: ConsumerId, asked: Definition) {
        let (destination, is_queue) = (asked.destination, asked.destination.is_queue());
        if !self.may_consume(session, destination, if is_queue { API_003 } else { TOPIC_003 }) {
            return;
        }
        if is_queue {
            let store = self.state.stores_of(destination)[0];
            self.attach(session, id, store, asked.filter);
        } else {
            self.subscribe(StoreId::NonDurable(id), asked, TOPIC_003);
            self.attach(session, id, StoreId::NonDurable(id), None);
        }
    }

    /// What the call asks for, unless its selector settles the call's result.
    fn definition(&mut self) -> Option<Definition> {
        let no_local = matches!(
            self.call,
            Call::CreateConsumer { no_local: true, .. }
                | Call::CreateDurable { no_local: true, .. }
        );
        let asked = Definition { no_local, ..Definition::of(self.call.destinations().next()?) };
        let refused = self.threw(InvalidSelectorException);
        let text = match self.call.selector() {
            Some("") if refused => return self.must_return(SEL_002).then_some(asked),
            Some("") | None => return Some(asked),
            Some(text) => text,
        };
        match self.state.parse_filter(text)? {
            Ok(filter) if !refused => return Some(Definition { filter: Some(filter), ..asked }),
            Ok(Filter { selector: Some(selector), .. }) if !selector.may_be_refused() => {
                self.report(Deviation::new(SEL_001, Symptom::SelectorRefused, Allowed::Return));
            }
            Ok(_) => {}
            Err(error) => self.refuse_selector(&error),
        }
        // A refusal may come after the old subscription is gone.
        if let Call::CreateDurable { name, .. } | Call::CreateShared { name, .. } = *self.call {
            let exists = self.state.subscriptions_named(name).next().is_some();
            self.end_trace_if(exists);
        }
        None
    }

    fn refuse_selector(&mut self, error: &SelectorError) {
        let foreign = matches!(error, SelectorError::Foreign(_));
        if self.thrown().is_some() && (foreign || self.is_refused_for_another_cause()) {
            return;
        }
        let Some(deviation) = self.unless_thrown(SEL_003, InvalidSelectorException) else { return };
        let symptom = match (self.thrown(), foreign) {
            (Some(class), _) => Symptom::BadSelectorThrew(class),
            (None, false) => Symptom::BadSelectorAccepted,
            (None, true) => Symptom::ForeignSelectorAccepted,
        };
        self.report_and_end(Deviation { symptom, ..deviation }.contested_if(foreign));
    }

    /// When errors coincide, any of their exceptions will do (L-42).
    fn is_refused_for_another_cause(&self) -> bool {
        if self.threw(InvalidSelectorException) {
            return false;
        }
        // A selector that is valid, and that no subscription has.
        let mut call = self.call.clone();
        _ = call.selector_mut().map(|selector| selector.replace("unheard_of=1".to_owned()));
        self.would_accept(&call, |twin| twin.create_reader())
    }

    pub fn get_selector(&mut self, id: ConsumerId) {
        match self.outcome {
            Outcome::Value(_) if self.state.filter_of(id).is_some() => {}
            Outcome::Value(Value::Null) => self.kept(SEL_002),
            Outcome::Value(_) => {
                self.report(Deviation::new(SEL_002, Symptom::EmptySelectorNotNull, Allowed::Null))
            }
            _ => _ = self.must_return(API_003),
        }
    }

    /// `wait` is absent for `receiveNoWait`.
    pub fn receive(&mut self, id: ConsumerId, wait: Option<u64>) {
        match (self.outcome, wait) {
            (Outcome::Received(delivery), _) => self.deliver(id, delivery, self.state.now),
            (Outcome::Nothing, Some(wait)) => self.time_out(id, wait),
            (_, None) => _ = self.must_return(SESS_011),
            // On a stopped connection it waits, and does not throw.
            _ => _ = self.must_return(self.state.stopped_by(id).map_or(API_003, |_| CONN_005)),
        }
    }
}
