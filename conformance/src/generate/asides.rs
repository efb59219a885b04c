//! Asides: calls in the midst of an operation that must make no difference to it. A session browses
//! while it has work in hand, say, or its sibling is closed twice.

use super::Generator;
use super::upsets::Seam;
use jms_model::vocabulary::*;

impl Generator<'_, '_> {
    pub(super) fn aside(&mut self, seam: Seam) -> Option<()> {
        let session = self.session_at(seam);
        let connection = self.connection_of(session);
        match (self.dice.below(9), seam) {
            (0, _) => self.browse_on(session, QueueId(3).into(), None),
            (1, _) => {
                let sibling = self.new_session(connection)?;
                self.call(Call::close(sibling))?;
                self.use_once_closed(sibling.into())
            }
            (2, _) => {
                let destination = self.dice.among(&[QueueId(6).into(), TopicId(6).into()]);
                let sibling = self.consume(session, destination, None)?;
                self.call_blocking(Call::close(sibling))?;
                self.use_once_closed(sibling.into())
            }
            (3, _) if self.state().mode(session) == SessionMode::Transacted => {
                self.call(Call::Recover { session })
            }
            (3, _) => {
                let refused =
                    self.dice.pick(&[Call::Commit { session }, Call::Rollback { session }]);
                self.call(refused?)
            }
            (4, _) if self.state().is_started(connection) => self.call(Call::Start { connection }),
            (4, _) => self.call_blocking(Call::Stop { connection }),
            (5 | 6, Seam::Received(consumer)) => self.dissect_last(consumer),
            _ => self.get_all_of(seam.object()),
        }
    }
}
