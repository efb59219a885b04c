//! Temporary destinations (section 6.2.2).

use super::*;

impl Broker {
    pub(super) fn create_temporary(
        &mut self,
        session: SessionId,
        destination: Destination,
    ) -> Reply {
        self.require_open(session)?;
        self.temporaries.insert(destination, self[session].connection);
        Ok(Outcome::Value(Value::string(format!("temporary-{destination}"))))
    }

    pub(super) fn delete(&mut self, destination: Destination) -> Reply {
        let mut sources = self.topics.select(|s| s.definition.destination == destination);
        sources.push(Source::Queue(destination));
        if sources.iter().any(|&source| self.readers(source).next().is_some()) {
            return throw(ExceptionClass::JMSException, "the destination has a consumer");
        }
        self.remove_temporary(destination);
        DONE
    }

    pub fn remove_temporary(&mut self, destination: Destination) {
        if self.temporaries.remove(&destination).is_some() {
            self.store.delete(Source::Queue(destination));
        }
    }

    pub fn temporaries_of(&self, connection: ConnectionId) -> Vec<Destination> {
        let owned = self.temporaries.iter().filter(|&(_, &owner)| owner == connection);
        owned.map(|(&destination, _)| destination).collect()
    }

    pub fn require_valid(&self, destination: Destination) -> Result<(), Exception> {
        if destination.is_temporary() && !self.temporaries.contains_key(&destination) {
            return throw(
                ExceptionClass::InvalidDestinationException,
                "the destination was deleted",
            );
        }
        Ok(())
    }
}
