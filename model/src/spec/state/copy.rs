//! The life of a message in one queue or subscription (sections 4.1.2, 4.2.2 and 6.2.10).
//!
//! ```text
//! sent or committed ──> Due ──deliver──> InHand ──acknowledge or commit──> Acknowledged
//!                        ^                 │
//!                        └────give back────┘   by recover, rollback, a close or a failure
//! ```
//!
//! Only [`MessageCopy::change`] changes a copy's stage.

use super::StoreId;
use crate::spec::Context;
use crate::vocabulary::*;
use jms_specs::{Level, Rule};

pub type CopyId = (StoreId, MessageId);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stage {
    /// It MUST arrive, or it SHOULD (L-13, L-32).
    Due(Level),
    /// It may arrive or not.
    MaybeThere,
    /// It is due if its send or commit took effect, which nobody knows yet.
    InDoubt(Level),
    /// A session has received it, and has neither acknowledged it nor given it back.
    InHand,
    Acknowledged,
}

#[derive(Clone, Copy, Debug)]
pub enum Transition {
    Deliver,
    Acknowledge,
    /// It becomes deliverable again, and is due as firmly as this.
    GiveBack(Level),
    /// The provider need no longer have it, and still may.
    MakeOptional,
    Doubt,
    Confirm,
}

/// One store's copy of a message.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MessageCopy {
    pub message: MessageId,
    stage: Stage,
    /// The rule by which it must or may come, or must not, and since when.
    pub rule: Rule,
    pub since: u64,
    /// An application has received it.
    pub seen: bool,
    /// The `JMSXDeliveryCount` that it had then.
    pub last_count: Option<i32>,
    /// The DUPS_OK session that consumed it and may not have acknowledged it yet.
    pub lazy_in: Option<SessionId>,
    /// It may have sat in a prefetch buffer that has since been given up (L-21).
    pub released: bool,
    /// How many deliveries of it may have been undone (L-28).
    pub undone: u32,
    /// The consumer that had it when its session recovered or rolled back.
    pub recovered_from: Option<ConsumerId>,
    /// Its last consumer closed while it was in hand (SESS-013).
    pub orphaned: bool,
    /// `receiveBody` refused it, which leaves it waiting or in hand by the mode (CTX-012, CTX-013).
    pub body_refused: bool,
    /// Its subscription was free not to take it, and so need not have stored it.
    pub optional: bool,
    /// This session has received the message, but a failure may have undone that without its
    /// knowing. So the message is also here, and may come again.
    pub shadow_of: Option<SessionId>,
    pub overtaken: Vec<Overtaking>,
}

/// A later message of the same session was delivered first.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Overtaking {
    pub by: MessageId,
    pub at: ConsumerId,
    /// No other consumer could have had the overtaken message then.
    pub passed_over: bool,
    pub same_producer: bool,
}

impl Stage {
    fn waiting(level: Level) -> Self {
        if level == Level::May { Self::MaybeThere } else { Self::Due(level) }
    }
}

impl MessageCopy {
    /// A provider may give the message up once enough of its deliveries were undone (L-28).
    pub(crate) fn count_undone(&mut self, context: &Context) {
        let limit = context.assumptions.redelivery_limit;
        self.undone += u32::from(limit < u32::MAX);
        if self.undone >= limit {
            self.change(Transition::MakeOptional);
        }
    }

    pub fn change(&mut self, transition: Transition) {
        use {Stage::*, Transition::*};
        self.stage = match (transition, self.stage) {
            (Deliver, _) => InHand,
            (Acknowledge, _) => Acknowledged,
            (GiveBack(level), _) => Stage::waiting(level),
            (MakeOptional, _) => MaybeThere,
            (Doubt, Due(level)) => InDoubt(level),
            (Confirm, InDoubt(level)) => Due(level),
            (Doubt | Confirm, unchanged) => unchanged,
        };
    }

    pub fn new(message: MessageId, level: Level, rule: Rule, since: u64) -> Self {
        Self {
            message,
            stage: Stage::waiting(level),
            rule,
            since,
            seen: false,
            last_count: None,
            lazy_in: None,
            released: false,
            undone: 0,
            recovered_from: None,
            orphaned: false,
            body_refused: false,
            optional: level == Level::May,
            shadow_of: None,
            overtaken: Vec::new(),
        }
    }

    pub fn stage(&self) -> Stage {
        self.stage
    }

    pub fn is_due(&self) -> bool {
        matches!(self.stage, Stage::Due(_))
    }

    pub fn must_arrive(&self) -> bool {
        self.stage == Stage::Due(Level::Must)
    }
}
