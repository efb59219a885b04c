//! Temporary queues and topics (section 6.2.2).

use super::*;

impl Turn<'_> {
    /// The requestors are classes of the API, which use a provider's temporary destinations.
    pub fn request(&mut self) {
        let reply = Value::string("reply");
        match self.outcome {
            Outcome::Value(answer) if *answer == reply => self.kept(TEMP_009),
            Outcome::Value(_) => {
                self.report(Deviation::new(TEMP_009, Symptom::WrongReply, Allowed::Value(reply)))
            }
            _ => _ = self.must_return(TEMP_009),
        }
    }

    pub fn create_temporary(&mut self, session: SessionId, id: Destination) {
        if !self.must_return(API_003) {
            return;
        }
        let name = if let Outcome::Value(name) = self.outcome { Some(name.clone()) } else { None };
        if let Some(name) = &name {
            if self.state.temporaries_like(id).any(|it| self.state[it].name.as_ref() == Some(name))
            {
                let reused =
                    Deviation::new(TEMP_001, Symptom::TemporaryNameReused, Allowed::NewName);
                return self.report_and_end(reused);
            }
            let has_peer = self.state.temporaries_like(id).next().is_some();
            self.kept(when(has_peer, TEMP_001));
        }
        self.state.temporaries.insert(id, Temporary { session, name, deleted: None });
    }

    pub fn delete(&mut self, id: Destination) {
        if self.state.stores_on(id).any(|store| self.state.is_active(store)) {
            self.must_throw(TEMP_006, JMSException);
        } else if self.must_return(TEMP_006) {
            self.state[id].deleted = Some((TEMP_007, self.state.now));
        }
    }

    /// Whether a valid send to the destination, or the creation of a producer for it, returned.
    pub(super) fn must_reach(&mut self, session: SessionId, to: Option<Destination>) -> bool {
        let Some(maker) = to.and_then(|it| self.state.temporaries.get(&it)).map(|it| it.session)
        else {
            return self.must_return(API_003);
        };
        if self.state[maker].connection != self.state[session].connection {
            return self.must_return(TEMP_004);
        }
        // Of its owner's sends, TEMP-002 says only that they can outlive the creating session.
        let rule = if self.state.is_closed(maker) { TEMP_002 } else { API_003 };
        self.must_return_or(TEMP_002, |deviation| Deviation { rule, ..deviation })
    }

    /// Whether the session may read the destination, and did make a consumer on it.
    pub fn may_consume(&mut self, session: SessionId, id: Destination, rule: Rule) -> bool {
        match self.state.temporaries.get(&id).map(|it| it.deleted) {
            None => return self.must_return(rule),
            _ if self.state.owner_of(id) != Some(self.state[session].connection) => {
                self.must_throw(TEMP_003, JMSException);
            }
            Some(Some((rule, _))) => {
                if let Some(deviation) = self.unless_thrown(rule, InvalidDestinationException) {
                    self.report(deviation.also(SESS_015 | TEMP_006));
                    self.end_trace_if(self.thrown().is_none());
                }
            }
            Some(None) => return self.must_return(TEMP_002),
        }
        false
    }

    pub(super) fn send_to_deleted(&mut self, sending: &Sending) {
        let message = &self.state[sending.message];
        let Some((rule, since)) = message.destination.and_then(|it| self.state[it].deleted) else {
            return;
        };
        let transacted = self.state[message.session].mode == SessionMode::Transacted;
        if self.thrown().is_none() && message.asynchronous && !transacted {
            return self.accept_send(sending);
        }
        let confirmed = message.persistent && !message.asynchronous && !transacted;
        // Nothing says how soon a close frees what the connection held (L-37).
        let settled =
            rule == TEMP_007 || self.began.saturating_sub(since) >= millis(self.deadline());
        if let Some(deviation) = self.unless_thrown(rule, InvalidDestinationException) {
            // An unconfirmed send may fail later, in any way (L-44).
            let firm = self.thrown().is_some() || (confirmed && settled);
            self.report(deviation.also(SESS_015 | TEMP_007).contested_if(!firm));
            self.end_trace_if(!confirmed);
        }
        self.discard(sending.message, Fate::Refused(rule));
    }
}

impl State {
    /// The temporary queues, or topics, that exist.
    pub(crate) fn temporaries_like(&self, id: Destination) -> impl Iterator<Item = Destination> {
        let existing = self.temporaries.iter().filter(|(_, it)| it.deleted.is_none());
        existing.map(|(&id, _)| id).filter(move |it| it.is_queue() == id.is_queue())
    }
}
