//! Client identifiers (section 6.1.2).

use super::*;

impl Turn<'_> {
    pub fn set_client_id(&mut self, id: ConnectionId, client_id: ClientId) {
        let held = self.state.is_held(client_id);
        match self.state[id] {
            Connection { identity: Identity::Administered, .. } => {
                self.refuse_change(CONN_015, held)
            }
            Connection { used: true, .. } => self.refuse_change(CONN_016, held),
            _ if held => self.claim_held_id(id, client_id),
            _ => self.claim_free_id(id, client_id),
        }
        self.state[id].used = true;
    }

    fn refuse_change(&mut self, rule: Rule, held: bool) {
        if held && self.threw(InvalidClientIDException) {
            self.end_trace();
        } else if let Some(deviation) = self.unless_thrown(rule, IllegalStateException) {
            self.report_and_end(deviation);
        }
    }

    fn claim_held_id(&mut self, id: ConnectionId, client_id: ClientId) {
        self.state[id].identity = Identity::Refused;
        let Some(deviation) = self.unless_thrown(CONN_018, InvalidClientIDException) else {
            return;
        };
        match self.thrown() {
            None => {
                (self.state[id].identity, self.state.contested) = (Identity::Set(client_id), true);
                self.report(deviation);
            }
            Some(class) if class.is_jms() => self.report(deviation.contested()),
            Some(_) => self.refuse_id_wrongly(),
        }
    }

    fn claim_free_id(&mut self, id: ConnectionId, client_id: ClientId) {
        let (awaited, freed) = (Awaited::ClientId(client_id), self.state.id_freed_by(client_id));
        self.state[id].identity = Identity::Refused;
        match (self.thrown(), freed) {
            (None, _) => {
                self.kept(when(freed.is_some(), CONN_021));
                self.state.clear_suspicion(awaited);
                self.state[id].identity = Identity::Set(client_id);
            }
            (Some(_), Some(closure)) => {
                let deviation = Deviation::new(CONN_021, Symptom::ClientIdHeld, Allowed::Return);
                self.still_wrong(awaited, deviation, closure.at);
            }
            // A provider may refuse any identifier, but then nothing that needs one is tested.
            (Some(InvalidClientIDException), None) => self.leave_undecided(),
            (Some(_), None) => self.refuse_id_wrongly(),
        }
    }

    fn refuse_id_wrongly(&mut self) {
        if let Some(deviation) = self.unless_thrown(CONN_019, InvalidClientIDException) {
            self.report_and_end(deviation);
        }
    }
}

impl State {
    fn connections_with(&self, client_id: ClientId) -> impl Iterator<Item = &Connection> {
        self.connections.values().filter(move |it| it.identity == Identity::Set(client_id))
    }

    pub(crate) fn is_held(&self, client_id: ClientId) -> bool {
        self.connections_with(client_id).any(|it| it.closed().is_none())
    }

    /// The close of the last connection that had the identifier.
    pub(crate) fn id_freed_by(&self, client_id: ClientId) -> Option<Closure> {
        self.connections_with(client_id).filter_map(Connection::closed).max_by_key(|it| it.at)
    }
}
