//! The seeded faults and the rules that they break.

#[macro_use]
mod concurrency;
#[macro_use]
mod deep;
#[macro_use]
mod destinations;
#[macro_use]
mod getters;
#[macro_use]
mod load;
#[macro_use]
mod messages;
#[macro_use]
mod reconnect;
#[macro_use]
mod selectors;
#[macro_use]
mod sessions;
#[macro_use]
mod settlement;
#[macro_use]
mod timing;

use jms_specs::Rule::{self, *};
use jms_specs::{Area, Rules};

macro_rules! faults {
    ([] $($name:ident($target:expr $(, $also:expr)*) = $description:literal;)*) => {
        /// A bug that can be seeded in the reference provider, to show that the checker finds it.
        #[derive(Debug, Hash, enumset::EnumSetType)]
        #[derive(strum::Display, strum::EnumString, strum::VariantArray)]
        #[strum(serialize_all = "kebab-case")]
        #[non_exhaustive]
        pub enum Fault { $(#[doc = $description] $name,)* }

        impl Fault {
            pub fn description(self) -> &'static str {
                match self { $(Self::$name => $description,)* }
            }

            /// The rule that the fault was written for.
            pub fn target(self) -> Rule {
                match self { $(Self::$name => $target,)* }
            }

            /// Every rule that it can break, its target included.
            pub fn breaks(self) -> Rules {
                match self { $(Self::$name => Rules::only($target) $(| $also)*,)* }
            }
        }
    };
}

impl Fault {
    /// Whether it needs three or more conditions to coincide.
    pub fn is_deep(self) -> bool {
        (Self::SecondReactivationLosesBacklog as usize..Self::ReconnectCommitsTheRest as usize)
            .contains(&(self as usize))
    }

    /// Whether it is a fault of a client that reconnects.
    pub fn needs_reconnect(self) -> bool {
        self as usize >= Self::ReconnectCommitsTheRest as usize && !self.needs_load()
    }

    /// Whether it takes overlapping calls, an old session or great size, and so a load.
    pub fn needs_load(self) -> bool {
        self as usize >= Self::OverlappingReceivesShare as usize
    }
}

/// A message vanishes from a queue.
fn queue_loss() -> Rules {
    QUEUE_002 | QUEUE_003 | QUEUE_004 | BROWSE_002
}

/// A message vanishes from a durable subscription.
fn durable_loss() -> Rules {
    DUR_003 | DUR_005 | TOPIC_001 | SHARED_002 | SHARED_006
}

/// A message vanishes from a live non-durable subscription.
fn non_durable_loss() -> Rules {
    TOPIC_001 | TOPIC_004 | TOPIC_010 | SHARED_002
}

/// A message vanishes from any queue or subscription.
fn loss() -> Rules {
    queue_loss() | durable_loss() | non_durable_loss()
}

/// A consumed message fails to return when its session or connection closes.
fn loss_on_close() -> Rules {
    SESS_006 | queue_loss() | durable_loss()
}

/// A message vanishes, after whatever may have befallen it.
fn any_loss() -> Rules {
    loss() | SESS_004 | SESS_005 | SESS_006 | CONN_010 | CONN_011 | ACK_008 | TX_006 | TOPIC_008
}

/// A consumer gets nothing after a reconnect, whatever was due to it.
fn not_restored() -> Rules {
    any_loss() | FAULT_001 | FAULT_003 | CONN_006 | SESS_009 | SESS_010 | LISTEN_001 | LISTEN_004
}

/// A settled message is delivered again.
fn repeat() -> Rules {
    ACK_007 | QUEUE_001 | TOPIC_010 | SHARED_003
}

/// A message comes twice, however it was settled and whatever has failed.
fn second_copy() -> Rules {
    repeat() | QUEUE_006 | TOPIC_001 | ACK_001 | ACK_002 | TX_003 | FAULT_001 | FAULT_002
}

/// A selector is ignored, whatever it is made of.
fn any_selection() -> Rules {
    Rules::all().iter().filter(|rule| rule.area() == Area::SEL).collect()
}

/// A send escapes its transaction, so that no rollback undoes it.
fn escape() -> Rules {
    TX_002 | TX_003 | TX_005 | TX_010 | SESS_004 | CONN_010
}

/// A consumer or browser gets a message that it did not select, or misses one that it did.
fn misselection() -> Rules {
    SEL_001 | TOPIC_005 | ORDER_001 | ORDER_009 | loss()
}

// Each area's macro adds its faults to the list and calls the next, so that all form one enum.
// `is_deep`, `needs_reconnect` and `needs_load` know the last three areas by their first faults.
sessions!([settlement destinations timing messages getters selectors concurrency deep reconnect load faults]);
