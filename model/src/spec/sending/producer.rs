//! Producers and their settings (sections 7.1 and 7.5).

use super::*;

impl Turn<'_> {
    pub fn create_producer(
        &mut self,
        session: SessionId,
        id: ProducerId,
        destination: Option<Destination>,
    ) {
        // The refusal may come now or at the send.
        let is_refused =
            self.thrown().is_some() && destination.is_some_and(|it| self.state.is_deleted(it));
        if !is_refused && self.must_reach(session, destination) {
            let settings = Settings::default();
            self.state
                .producers
                .insert(id, Producer { session, destination, settings, closed: None });
        }
    }

    pub fn close_producer(&mut self, id: ProducerId) {
        if self.must_return(API_003) {
            self.state[id].closed = Some(self.closing(id));
        }
    }

    pub fn configure(&mut self, id: ProducerId, setting: Setting) {
        if self.must_return(API_003) {
            self.state[id].settings.set(setting);
        }
    }

    pub fn get_settings(&mut self, id: ProducerId) {
        let expected = self.state[id].settings;
        let rule = if expected == Settings::default() { MSG_003 } else { MSG_001 };
        let &Outcome::Settings(read) = self.outcome else {
            self.must_return(API_003);
            return;
        };
        // A provider that ignores a hint may say so (L-47).
        let hinted = Settings {
            disable_id: read.disable_id && expected.disable_id,
            disable_timestamp: read.disable_timestamp && expected.disable_timestamp,
            ..expected
        };
        if read == hinted {
            self.kept(when(rule == MSG_003, rule));
        } else if self.context.assumptions.keeps_headers {
            self.report_and_end(Deviation::new(
                rule,
                Symptom::WrongSettings,
                Allowed::Settings(expected),
            ));
        }
    }
}
