//! The seeded faults and the rules that they break.

use jms_specs::Rule::{self, *};
use jms_specs::Rules;

macro_rules! faults {
    ($($name:ident($target:expr $(, $also:expr)*) = $description:literal;)*) => {
        /// A bug that can be seeded in the reference provider, to show that the checker finds it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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

/// A message vanishes from a durable subscription.
fn durable_loss() -> Rules {
    DUR_003 | DUR_005 | TOPIC_001
}

/// A message vanishes from a live non-durable subscription.
fn non_durable_loss() -> Rules {
    TOPIC_001 | TOPIC_004 | TOPIC_010
}

/// A message vanishes from any queue or subscription.
fn loss() -> Rules {
    QUEUE_002 | durable_loss() | non_durable_loss()
}

/// A consumed message fails to return when its session or connection closes.
fn loss_on_close() -> Rules {
    SESS_006 | QUEUE_002 | durable_loss()
}

/// A settled message is delivered again.
fn repeat() -> Rules {
    ACK_007 | QUEUE_001 | TOPIC_010
}

/// A send escapes its transaction, so that no rollback undoes it.
fn escape() -> Rules {
    TX_002 | TX_003 | TX_005 | TX_010 | SESS_004 | CONN_010
}

faults! {
    ConnectionStartsItself(CONN_001) = "A new connection delivers without being started.";
    SendNeedsStart(CONN_002) = "A send throws IllegalStateException while the connection is stopped.";
    SecondStartThrows(CONN_003) = "Starting a started connection throws IllegalStateException.";
    StopIsIgnored(CONN_004) = "Delivery goes on after `stop`.";
    StoppedReceiveReturnsAtOnce(CONN_005, SESS_010) =
        "While the connection is stopped, `receive` gives null without waiting.";
    RestartSkipsConsumers(CONN_006, non_durable_loss(), ACK_008, TX_006, TOPIC_008, ORDER_001) =
        "Consumers that lived through a `stop` get nothing after the next `start`.";
    ConnectionCloseSparesSessions(CONN_007, CONN_012, ACK_006) =
        "The sessions and producers of a closed connection go on working.";
    ConnectionCloseCommits(CONN_010, SESS_004, TX_002, TX_005, TX_006, loss_on_close()) =
        "Closing a connection commits its open transactions.";
    ConnectionCloseAcknowledges(CONN_011, SESS_005, loss_on_close()) =
        "Closing a connection acknowledges for its CLIENT_ACKNOWLEDGE sessions.";
    ClosedConnectionStarts(CONN_012) = "`start` and `stop` return normally on a closed connection.";
    SecondConnectionCloseThrows(CONN_013) = "Closing a closed connection throws.";
    MessageDiesWithSession(CONN_014) = "Reading a message throws once its session is closed.";
    AdministeredIdIsOverridden(CONN_015) = "`setClientID` replaces an administered identifier.";
    LateClientIdIsAccepted(CONN_016) = "`setClientID` succeeds on a connection that is in use.";
    RefusedClaimDropsBacklog(CONN_017, durable_loss()) =
        "A refused claim to a client identifier empties its holder's durable subscriptions.";
    DuplicateClientIdIsAccepted(CONN_018, CONN_017) =
        "Two live connections can have one client identifier.";
    DuplicateClientIdThrowsUnchecked(CONN_019, CONN_018) =
        "A client identifier that is taken is refused with a RuntimeException.";
    ClientIdIsNeverReleased(CONN_021) = "A closed connection keeps its client identifier.";

    TransactedSessionReportsIgnoredMode(SESS_001) =
        "A transacted session reports the acknowledge mode that it was asked for.";
    DefaultModeIsDupsOk(SESS_002) = "`createSession()` gives a DUPS_OK_ACKNOWLEDGE session.";
    SessionCloseCommits(SESS_004, TX_002, TX_005, TX_006, loss_on_close()) =
        "Closing a session commits its transaction.";
    SessionCloseAcknowledges(SESS_005, loss_on_close()) =
        "Closing a CLIENT_ACKNOWLEDGE session acknowledges its messages.";
    SessionCloseLosesOldest(SESS_006, SESS_004, SESS_005, TX_006, loss_on_close()) =
        "Closing a session loses the oldest message that it left unsettled.";
    ClosedSessionSwallowsSends(SESS_007) = "A send returns normally after its session closed.";
    SecondSessionCloseThrows(SESS_008) = "Closing a closed session throws.";
    ReceiveTimesOutEarly(SESS_010) = "`receive` gives null after half of its timeout.";
    EmptyPollThrows(SESS_011) = "`receiveNoWait` throws NullPointerException instead of giving null.";
    ClosedConsumerDelivers(SESS_012) =
        "A closed consumer goes on delivering while its messages are unsettled.";
    ConsumerCloseReleasesMessages(SESS_013, ACK_002, TX_003, TX_007, repeat()) =
        "Closing a consumer takes its unsettled messages from the session and redelivers them.";
    SendOverridesDestination(SESS_014) =
        "A producer that has a destination accepts a send that names one.";

    AutoAcknowledgeLags(ACK_001, repeat()) =
        "AUTO_ACKNOWLEDGE settles a message only when the next one is received.";
    AcknowledgeCoversOneConsumer(ACK_002, repeat()) =
        "`acknowledge` leaves out what the session consumed from other queues and subscriptions.";
    AcknowledgeSkipsLaterMessages(ACK_002, repeat()) =
        "Acknowledging a consumer's first message leaves out those consumed after it.";
    EmptyReceiveDisarmsAcknowledge(ACK_002, repeat()) =
        "`acknowledge` does nothing if the consumer's latest receive gave null.";
    AcknowledgeCoversConnection(ACK_003, ACK_008, SESS_005, CONN_011, TOPIC_008, loss_on_close()) =
        "`acknowledge` also settles the connection's other CLIENT_ACKNOWLEDGE sessions.";
    AcknowledgeCoversNextMessage(ACK_003, loss()) =
        "`acknowledge` also settles the message that the consumer would have received next.";
    AcknowledgeSettlesTransaction(ACK_005, TX_006, SESS_004, CONN_010, TOPIC_008, loss_on_close()) =
        "`acknowledge` in a transacted session settles its messages.";
    AcknowledgeAfterCloseIsIgnored(ACK_006) =
        "In CLIENT_ACKNOWLEDGE, `acknowledge` returns normally once the session is closed.";
    CloseRevivesAcknowledged(ACK_007, ACK_002, QUEUE_001) =
        "The messages of a session's last `acknowledge` return when it closes.";
    RecoverLosesOldest(ACK_008, TOPIC_008, loss_on_close()) =
        "`recover` restarts after the oldest unacknowledged message, which is lost.";
    RecoverRollsBack(ACK_009) = "`recover` on a transacted session rolls it back.";
    RecoverLeavesUnmarked(ACK_010) = "Recovered messages are not marked as redelivered.";
    CloseForgetsMarks(ACK_010, ACK_013, TX_006) =
        "A recovered or rolled-back message loses its mark if the session closes before it returns.";
    FirstDeliveryHasNoCount(ACK_012) = "Only redeliveries have a JMSXDeliveryCount.";
    DeliveryCountStopsAtTwo(ACK_013) = "JMSXDeliveryCount never rises above 2.";
    DeliveryCountStaysAtOne(ACK_014, ACK_013) = "A redelivery has a JMSXDeliveryCount of 1.";
    RedeliverySharesBody(ACK_015) = "A redelivery has the body that the consumer wrote in its copy.";

    EmptyCommitThrows(TX_001) = "`commit` throws if the transaction has done nothing yet.";
    TransactedSendIsImmediate(TX_002, escape()) = "A transacted send takes effect at once.";
    CommitLosesLastSend(TX_003, TX_004, loss()) = "A commit of several sends loses the last.";
    CommitLeavesReceipts(TX_003, TX_004, repeat()) =
        "A commit that has sends to release acknowledges nothing.";
    CommitCoversOneDestination(TX_004, TX_003, loss()) =
        "A commit releases only the sends to the transaction's first destination.";
    TopicsEscapeTransaction(TX_004, escape()) =
        "A send to a topic takes effect at once if its transaction has already used a queue.";
    RollbackKeepsSends(TX_005) = "Rolled-back sends are released by the next commit.";
    RollbackLosesReceipts(TX_006, TOPIC_008, loss_on_close()) =
        "Messages received in a transaction are lost when it is rolled back.";
    RollbackLeavesUnmarked(TX_006, ACK_010) = "Rolled-back messages are not marked as redelivered.";
    RivalStealsFromTransaction(TX_007, QUEUE_001) =
        "A consumer gets a message that another session received in its open transaction.";
    CommitNeedsNoTransaction(TX_008) = "`commit` returns normally on a non-transacted session.";
    TransactionSeesOwnSends(TX_010, TX_002) =
        "A consumer of an empty queue gets its own session's uncommitted sends.";

    RivalStealsUnacknowledged(QUEUE_001) =
        "A consumer gets a message that another session received and has yet to acknowledge.";
    QueueNeedsConsumer(QUEUE_002) = "A queue drops what is sent while it has no consumer.";
    BusyQueueStoresTwice(QUEUE_006, ACK_007, ACK_010, QUEUE_001) =
        "A message sent to a queue that has a backlog is stored twice.";

    FanOutSkipsNewest(TOPIC_001, non_durable_loss(), durable_loss()) =
        "The newest of a topic's several subscriptions misses what is published.";
    ReceiveTakesAllCopies(TOPIC_002, non_durable_loss(), durable_loss()) =
        "Receiving from one subscription removes the other subscriptions' copies.";
    ConnectionSharesSubscription(TOPIC_003, non_durable_loss()) =
        "A connection's non-durable consumers of a topic compete for one subscription.";
    StoppedSubscriberMisses(TOPIC_004, non_durable_loss()) =
        "A non-durable subscription misses what is published while its connection is stopped.";
    NonDurableCannotRecover(TOPIC_008) =
        "`recover` and `rollback` drop the messages of non-durable subscriptions.";
    SlowSubscriberLosesOldest(TOPIC_010, non_durable_loss()) =
        "A non-durable subscription keeps only its two newest messages.";

    DurableIgnoresClientId(DUR_001, durable_loss()) =
        "A durable subscription is keyed by its name alone, so another client can take it over.";
    DurableNeedsNoClientId(DUR_002) = "A connection with no client identifier can subscribe durably.";
    InactiveDurableMisses(DUR_003, durable_loss()) =
        "A durable subscription misses what is published while it has no consumer.";
    ReopeningDropsBacklog(DUR_005, SESS_006, durable_loss()) =
        "Reopening a durable subscription empties it.";
    DurableAdmitsSecondConsumer(DUR_006) = "A durable subscription that is in use can be opened again.";
    ChangedTopicKeepsBacklog(DUR_007) =
        "Reopening a durable subscription on another topic keeps its old messages.";
    UnsubscribeIsIgnored(DUR_010) = "`unsubscribe` leaves the subscription and its messages.";
    UnknownUnsubscribeThrowsUnchecked(DUR_011) =
        "`unsubscribe` of an unknown name throws NullPointerException.";
    LongSubscriptionNameIsRefused(DUR_013) = "A subscription name of 128 characters is refused.";

    SendOvertakes(ORDER_001, ORDER_009) = "A message overtakes the one that waits before it.";
    CommitReversesSends(ORDER_008, ORDER_001, ORDER_009) = "A commit releases its sends newest first.";
    CompetitionReorders(ORDER_009, ORDER_001) =
        "A queue with several consumers hands out its second message before its first.";
}
