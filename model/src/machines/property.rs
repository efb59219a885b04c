//! What must always hold, each with a witness that its premise can be reached.

use super::Machine;
use enumset::EnumSetType;

macro_rules! properties {
    ($($variant:ident: $invariant:literal, $witness:literal;)*) => {
        #[derive(Debug, Hash, EnumSetType, strum::Display)]
        #[strum(serialize_all = "kebab-case")]
        #[non_exhaustive]
        pub enum Property { $($variant,)* }

        impl Property {
            pub(super) fn invariant(self) -> stateright::Property<Machine> {
                match self {
                    $(Self::$variant => stateright::Property::always($invariant, |_, state: &super::MachineState| {
                        !state.history.broken.contains(Self::$variant)
                    }),)*
                }
            }

            pub(super) fn witness(self) -> stateright::Property<Machine> {
                match self {
                    $(Self::$variant => stateright::Property::sometimes($witness, |_, state: &super::MachineState| {
                        state.history.witnessed.contains(Self::$variant)
                    }),)*
                }
            }
        }
    };
}

properties! {
    SilenceWhileStopped:
        "a stopped connection delivers nothing",
        "a stopped connection withholds a message that is due";
    FinalClose:
        "nothing works after its session or connection closes",
        "a child of a closed connection refuses a call";
    ExclusiveClientId:
        "a client identifier has one holder",
        "a second claim of a client identifier is refused";
    NoLoss:
        "a sole consumer times out only when nothing is due",
        "a sole consumer times out after a redelivery";
    NoDuplicate:
        "an acknowledged message is never delivered again",
        "a consumer times out after another session acknowledged and closed";
    MarkedRedelivery:
        "every redelivery is marked",
        "a message is redelivered";
    ExclusiveDelivery:
        "a message in one session's hands goes to no other",
        "a rival times out while a message is in hand";
    AtomicTransactions:
        "a transaction's sends and receipts take effect together or not at all",
        "a send arrives that was committed together with a receipt";
    OneActiveSubscriber:
        "a durable subscription has one consumer at a time",
        "a second consumer on a durable subscription is refused";
    OwnMessagesOnly:
        "a queue or subscription delivers only what was sent to it in its lifetime",
        "a message arrives that was published while its subscription was inactive";
    SendOrder:
        "until a close or recovery, a consumer gets one producer's messages in order",
        "a consumer gets two messages in order";
    OneSharedReceiver:
        "each message of a shared subscription goes to one of its consumers",
        "two consumers of a shared subscription get a message each";
    OneSharedDefinition:
        "the consumers of a shared subscription agree on its topic",
        "a consumer that names another topic is refused";
    SerialListeners:
        "the listeners of one session never overlap",
        "a message waits while another listener of its session runs";
    HaltsWait:
        "a stop or close returns only after the listeners that it affects",
        "a stop or close stays blocked while a listener runs";
    SurvivesFailure:
        "after a failure, persistent work arrives, and settled work does not return",
        "a message arrives that was sent before a crash";
    WholeCommitInDoubt:
        "a commit in doubt takes full effect or none",
        "a send arrives whose commit, with a receipt, was left in doubt";
    WholeCommitAfterReconnect:
        "a commit that returns after a reconnect covers the work from before it",
        "a send arrives that was made before a reconnect and committed after it";
    ResumesDelivery:
        "a connection that has reported no failure goes on delivering",
        "a message comes again to the session that had it when the connection failed";
    PreparedIsHidden:
        "nobody gets what a prepared branch sent or received",
        "a consumer times out while a prepared branch has a send for it";
    PreparedSurvives:
        "a prepared branch stays listed and can be committed, even after a crash",
        "a send arrives that was prepared before a crash and committed after it";
}
