//! Client identifiers (section 6.1.2).

use super::provenance::{Deed, when};
use super::state::{Awaited, Connection, Identity};
use super::store::StoreId;
use super::{Allowed, Breach, Certainty, Ruling, Severity, Symptom, Turn};
use crate::Assumption;
use crate::vocabulary::ExceptionClass::*;
use crate::vocabulary::*;
use jms_specs::Rule::*;

impl Turn<'_> {
    pub(super) fn set_client_id(&mut self, id: ConnectionId, client_id: ClientId) {
        let connection = &self.state[id];
        let held = self.state.holder_of(client_id).is_some();
        if connection.identity == Identity::Administered {
            self.refuse_change_of_id(CONN_015, held);
        } else if connection.used {
            self.refuse_change_of_id(CONN_016, held);
        } else if held {
            self.claim_held_id(id, client_id);
        } else {
            self.claim_free_id(id, client_id);
        }
        self.state[id].used = true;
    }

    fn refuse_change_of_id(&mut self, rule: jms_specs::Rule, held: bool) {
        match self.thrown() {
            Some(InvalidClientIDException) if held => self.ruling.ends_trace = true,
            _ => {
                if let Some(breach) = self.unless_refused(rule, IllegalStateException) {
                    self.report_and_end(breach);
                }
            }
        }
    }

    fn claim_held_id(&mut self, id: ConnectionId, client_id: ClientId) {
        self.state[id].identity = Identity::Refused;
        // Trying must lose nothing of the holder's.
        for (store, it) in self.state.stores.iter_mut() {
            if matches!(store, StoreId::Durable((Some(owner), _)) if *owner == client_id) {
                it.must_survive(CONN_017.into());
            }
        }
        let Some(breach) = self.unless_refused(CONN_018, InvalidClientIDException) else {
            return self.exercise(CONN_019);
        };
        match self.thrown() {
            None => {
                self.state[id].identity = Identity::Set(client_id);
                self.state.contested = true;
                self.report(breach);
            }
            Some(class) if class.is_jms() => self.report(breach.at_most(Severity::Note)),
            Some(_) => self.refuse_id_wrongly(),
        }
    }

    /// Two live connections have had one identifier, and the provider may have evicted either
    /// (L-43). From then on only a message that is processed twice proves anything.
    pub(super) fn excuse_eviction(&mut self) {
        let Ruling { breaches, undecided, ends_trace, .. } = std::mem::take(&mut self.ruling);
        let suspects = self.state.suspicions().next().is_some();
        self.state.suspicions.clear();
        self.ruling.ends_trace =
            ends_trace || suspects || undecided.is_some() || !breaches.is_empty();
        let Some(Object::Consumer(consumer)) = self.call.subject() else { return };
        if let StoreId::Durable(_) = self.state[consumer].store {
            for twice in breaches.into_iter().filter(|breach| breach.basis == ACK_007) {
                let symptom = Symptom::GivenToNamesakes;
                let mut breach = Breach::new(CONN_017, symptom, twice.allowed).also(ACK_007);
                breach.because = twice.because;
                self.report(breach);
            }
        }
    }

    fn claim_free_id(&mut self, id: ConnectionId, client_id: ClientId) {
        let awaited = Awaited::ClientId(client_id);
        let released = (self.state.connections.iter())
            .filter(|(_, it)| it.identity == Identity::Set(client_id))
            .filter_map(|(_, it)| it.closed)
            .max_by_key(|closure| closure.event.at.step);
        let Some(class) = self.thrown() else {
            self.exercise(when(released.is_some(), CONN_021));
            self.state.clear_suspicion(awaited);
            self.state[id].identity = Identity::Set(client_id);
            return;
        };
        self.state[id].identity = Identity::Refused;
        match released {
            Some(closure) => {
                let symptom = Symptom::ClientIdHeld;
                self.still_held(awaited, symptom, *closure.event, closure.of);
            }
            // A provider may refuse any identifier, but then nothing that needs one is tested.
            None if class == InvalidClientIDException => self.leave_undecided(),
            None => self.refuse_id_wrongly(),
        }
    }

    fn refuse_id_wrongly(&mut self) {
        if let Some(breach) = self.unless_refused(CONN_019, InvalidClientIDException) {
            self.report_and_end(breach);
        }
    }

    /// Closing releases what a connection held, though nothing says how soon (L-37).
    pub(super) fn still_held(
        &mut self,
        awaited: Awaited,
        symptom: Symptom,
        close: Deed,
        of: Object,
    ) {
        let context = when(self.state[self.state.root_of(of)].api == Api::Simplified, CTX_005);
        let breach =
            Breach::new(CONN_021, symptom, Allowed::Return).amid(context).because(close, of);
        self.still_wrong(awaited, breach, close);
    }

    /// What should have followed from the deed has not, which is proof once the deadline is past.
    pub(super) fn still_wrong(&mut self, awaited: Awaited, breach: Breach, since: Deed) {
        if self.state.is_close_unfinished() {
            return;
        }
        let breach = breach.assuming(Assumption::LossDeadline);
        if self.is_final(self.now().time.saturating_sub(since.at.time)) {
            self.state.clear_suspicion(awaited);
            self.report_and_end(breach);
        } else {
            self.raise_suspicion(awaited, breach);
        }
    }

    pub(super) fn raise_suspicion(&mut self, awaited: Awaited, breach: Breach) {
        let breach = self.place(breach.certainty(Certainty::Overdue));
        self.state.suspect(awaited, breach);
    }
}

impl super::State {
    fn holder_of(&self, client_id: ClientId) -> Option<ConnectionId> {
        let holds =
            |it: &Connection| it.closed.is_none() && it.identity == Identity::Set(client_id);
        self.connections.iter().find(|(_, it)| holds(it)).map(|(&id, _)| id)
    }
}
