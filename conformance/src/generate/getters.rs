//! Getters, and the calls that bring their own objects.

use super::Generator;
use super::accesses::stamp_accesses;
use jms_model::vocabulary::*;
use strum::VariantArray;

pub(super) fn getters(object: Object) -> Vec<Call> {
    let attributes = Attribute::VARIANTS.iter().filter(|it| it.is_of(object.kind()));
    let special = match object {
        Object::Session(session) => Some(Call::GetMode { session }),
        Object::Producer(producer) => Some(Call::GetSettings { producer }),
        Object::Consumer(consumer) => Some(Call::GetSelector { consumer }),
        Object::Connection(_) | Object::Browser(_) => None,
    };
    attributes.map(|&attribute| Call::Get { object, attribute }).chain(special).collect()
}

impl Generator<'_, '_> {
    /// Makes up to so many of those of the calls that have a defined result now.
    pub(super) fn call_some(&mut self, mut calls: Vec<Call>, most: usize) -> Option<()> {
        calls.retain(|it| self.run.admits(it).is_ok());
        for _ in 0..most.min(calls.len()) {
            let call = calls.swap_remove(self.dice.below(calls.len()));
            self.call(call);
        }
        Some(())
    }

    pub(super) fn get(&mut self) -> Option<()> {
        let session = self.some_session(None)?;
        // Few traces have a browser otherwise.
        if self.dice.one_in(4) {
            let (browser, destination) = (self.state().next_browser(), QueueId(1).into());
            self.call(Call::CreateBrowser { session, browser, destination, selector: None });
        }
        let objects = self.open(self.state().objects());
        self.call_some(objects.into_iter().flat_map(getters).collect(), 8)
    }

    pub(super) fn get_all_of(&mut self, object: Object) -> Option<()> {
        self.call_some(getters(object), usize::MAX)
    }

    pub(super) fn pass_invalid(&mut self) -> Option<()> {
        let session = self.some_session(None)?;
        let call = |&argument| Call::PassInvalid { session, argument };
        self.call_some(InvalidArgument::VARIANTS.iter().map(call).collect(), 2)
    }

    pub(super) fn connect_as_stranger(&mut self) -> Option<()> {
        self.call(Call::ConnectAsStranger {});
        let only = |api, with_mode| Call::ConnectOnlyAsStranger { api, with_mode };
        let calls = Api::VARIANTS.iter().flat_map(|&api| [only(api, false), only(api, true)]);
        self.call_some(calls.collect(), 3)
    }

    /// Uses what only the queue and topic APIs have, or must refuse.
    pub(super) fn use_domain(&mut self, session: SessionId) -> Option<()> {
        let connection = self.connection_of(session);
        match self.dice.below(4) {
            0 => self.call(Call::Request { connection }),
            1 => self.some_producer().and(self.some_consumer()).and_then(|_| self.get()),
            _ => {
                let misfits =
                    Method::VARIANTS.iter().filter(|it| it.misfits(self.state().api(connection)));
                let on_either = |&method| {
                    [session.into(), connection.into()]
                        .map(|object| Call::Invoke { object, method })
                };
                self.call_some(misfits.flat_map(on_either).collect(), 3)
            }
        }
    }

    pub(super) fn handle_stamp(&mut self, session: SessionId) -> Option<()> {
        let draft = self.state().next_draft();
        self.call(Call::CreateStamp { session, draft })?;
        for access in self.dice.draw(stamp_accesses()) {
            self.call(Call::Access { draft, access: Box::new(access) });
        }
        Some(())
    }
}
