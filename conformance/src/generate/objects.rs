//! Opening, switching and closing things. Whatever an operation needs is opened on the way.

use super::{Generator, Source, Theme};
use jms_model::vocabulary::*;
use strum::VariantArray;

/// More open connections than these add calls and no new kind of meeting.
const MOST_CONNECTIONS: usize = 3;

impl Generator<'_, '_> {
    pub(super) fn number_up_to(&mut self, most: usize) -> u32 {
        self.dice.below(most) as u32 + 1
    }

    pub(super) fn topic(&mut self) -> TopicId {
        TopicId(self.number_up_to(self.mix.destinations))
    }

    pub(super) fn destination(&mut self) -> Destination {
        match self.dice.pick(&self.mix.sources) {
            Some(Source::Queue) => QueueId(self.number_up_to(self.mix.destinations)).into(),
            _ => self.topic().into(),
        }
    }

    pub(super) fn client_id(&mut self) -> ClientId {
        ClientId(self.number_up_to(self.mix.keys))
    }

    pub(super) fn subscription_name(&mut self) -> SubscriptionName {
        if self.has_jms2() && self.dice.one_in(16) {
            return SubscriptionName::LONGEST;
        }
        SubscriptionName(self.number_up_to(self.mix.keys))
    }

    pub(super) fn holder_of(&mut self, client_id: ClientId) -> Option<ConnectionId> {
        let mut holders = self.open(self.state().connections());
        holders.retain(|&id| self.state().client_id(id) == Some(client_id));
        self.dice.pick(&holders)
    }

    /// A second claim may have to be retried, which a context cannot do.
    pub(super) fn was_claimed(&self, client_id: ClientId) -> bool {
        self.state().connections().any(|id| self.state().client_id(id) == Some(client_id))
    }

    fn api_for(&mut self, client_id: Option<ClientId>) -> Api {
        let claimed = client_id.is_some_and(|it| self.was_claimed(it));
        match self.mix.api {
            _ if self.has(Theme::Xa) && !self.dice.one_in(4) => Api::Xa,
            Api::Simplified if claimed => Api::Classic,
            api => api,
        }
    }

    pub(super) fn new_connection(&mut self, client_id: Option<ClientId>) -> Option<ConnectionId> {
        let (connection, api) = (self.state().next_connection(), self.api_for(client_id));
        let connect = |fragile| Call::Connect { connection, administered: false, api, fragile };
        let fragile = self.has(Theme::Cuts) && self.run.admits(&connect(true)).is_ok();
        if self.call(connect(fragile)).is_none() {
            return self.without(api).and_then(|()| self.new_connection(client_id));
        }
        let mut starts = !self.dice.one_in(4);
        if api == Api::Simplified {
            let Some(session) = self.new_session(connection) else {
                return self.without(api).and_then(|()| self.new_connection(client_id));
            };
            starts = self.dice.one_in(4);
            self.claim(connection, client_id)?;
            if self.dice.one_in(4) {
                self.call(Call::SetAutoStart { session, on: false });
            }
        } else {
            self.claim(connection, client_id)?;
        }
        if starts {
            self.call(Call::Start { connection })?;
        }
        Some(connection)
    }

    fn claim(&mut self, connection: ConnectionId, client_id: Option<ClientId>) -> Option<()> {
        client_id
            .map_or(Some(()), |client_id| self.call(Call::SetClientId { connection, client_id }))
    }

    /// Goes on with the classic API, if it was another that failed.
    fn without(&mut self, api: Api) -> Option<()> {
        self.mix.api = Api::Classic;
        self.mix.themes -= Theme::Xa;
        (api != Api::Classic).then_some(())
    }

    /// A connection that has the client identifier, if one is given.
    fn some_connection(&mut self, client_id: Option<ClientId>) -> Option<ConnectionId> {
        if let Some(needed) = client_id {
            return self.holder_of(needed).or_else(|| self.new_connection(client_id));
        }
        let open = self.open(self.state().connections());
        let another = open.len() < MOST_CONNECTIONS && self.dice.one_in(3);
        self.dice.pick(&open).filter(|_| !another).or_else(|| self.new_connection(None))
    }

    pub(super) fn new_session(&mut self, connection: ConnectionId) -> Option<SessionId> {
        let session = self.state().next_session();
        let (mut mode, mut ignored_mode) = (self.dice.pick(&self.mix.modes), None);
        let unusual = self.dice.one_in(4);
        let api = self.state().api(connection);
        let first =
            self.state().sessions().all(|id| self.state().connection_behind(id) != connection);
        let has_default =
            if api == Api::Simplified { first } else { api == Api::Classic && self.has_jms2() };
        match mode {
            _ if api == Api::Xa => mode = Some(SessionMode::Transacted),
            Some(SessionMode::Auto) if has_default && (unusual || api == Api::Simplified) => {
                mode = None
            }
            Some(SessionMode::Transacted) if unusual && api != Api::Simplified => {
                ignored_mode = self.dice.pick(AcknowledgeMode::VARIANTS);
            }
            _ => {}
        }
        let is_usual =
            has_default && api == Api::Classic && mode.is_some() && ignored_mode.is_none();
        let by =
            |mode_only| Call::CreateSession { connection, session, mode, ignored_mode, mode_only };
        let mode_only = is_usual && self.dice.one_in(12) && !self.run.avoids(&by(true));
        self.call(by(mode_only))?;
        Some(session)
    }

    pub(super) fn some_session(&mut self, client_id: Option<ClientId>) -> Option<SessionId> {
        let state = self.state();
        let mut open = self.open(state.sessions());
        open.retain(|&id| {
            self.is_usable(id)
                && (client_id.is_none()
                    || state.client_id(state.connection_behind(id)) == client_id)
        });
        let another = open.len() < self.mix.sessions && self.dice.one_in(2);
        self.dice.pick(&open).filter(|_| !another).or_else(|| {
            let (fresh, connection) =
                (self.state().next_session(), self.some_connection(client_id)?);
            // A new context comes with a session.
            let has_one = self.state().next_session() != fresh;
            if has_one { Some(fresh) } else { self.new_session(connection) }
        })
    }

    pub(super) fn new_producer(&mut self) -> Option<ProducerId> {
        let session = self.some_session(None)?;
        let destination = Some(self.destination()).filter(|_| !self.dice.one_in(3));
        self.producer_on(session, destination)
    }

    pub(super) fn producer_on(
        &mut self,
        session: SessionId,
        destination: Option<Destination>,
    ) -> Option<ProducerId> {
        let producer = self.state().next_producer();
        self.call(Call::CreateProducer { session, producer, destination })?;
        Some(producer)
    }

    pub(super) fn some_producer(&mut self) -> Option<ProducerId> {
        let mut open = self.open(self.state().producers());
        open.retain(|&id| {
            let temporary =
                self.state().producer_destination(id).is_some_and(Destination::is_temporary);
            self.is_usable(self.state().session_of_producer(id)) && !temporary
        });
        self.dice.pick(&open).or_else(|| self.new_producer())
    }

    pub(super) fn ensure_started(&mut self, connection: ConnectionId) -> Option<()> {
        let is_started = self.state().is_started(connection);
        if is_started { Some(()) } else { self.call(Call::Start { connection }) }
    }

    pub(super) fn switch(&mut self, start: bool) -> Option<()> {
        let open = self.open(self.state().connections());
        let redundant = self.dice.one_in(4);
        let connection =
            self.prefer(&open, |state, id| (state.is_started(id) == start) == redundant)?;
        self.call_blocking(if start {
            Call::Start { connection }
        } else {
            Call::Stop { connection }
        })
    }

    pub(super) fn close(&mut self, kind: ObjectKind) -> Option<()> {
        let open = self.open(self.state().objects().filter(|object| object.kind() == kind));
        let object = self.prefer(&open, |state, object| state.has_work(object))?;
        self.call_blocking(Call::Close { object })?;
        self.dice.one_in(2).then(|| self.use_once_closed(object))?
    }

    pub(super) fn get_mode(&mut self) -> Option<()> {
        let session = self.some_session(None)?;
        self.call(Call::GetMode { session })
    }
}
