//! Faults of connections, sessions and the simplified API.

macro_rules! sessions {
    ([$next:ident $($later:ident)*] $($earlier:tt)*) => { $next! { [$($later)*] $($earlier)*
        ConnectionStartsItself(CONN_001) = "A new connection delivers without being started.";
        SendNeedsStart(CONN_002) =
            "A send throws IllegalStateException while the connection is stopped.";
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
        ClosedConnectionStarts(CONN_012) =
            "`start` and `stop` return normally on a closed connection.";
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
        StrangerIsRefusedUnchecked(CONN_020) =
            "Bad credentials give `java.lang.SecurityException`.";

        TransactedSessionReportsIgnoredMode(SESS_001) =
            "A transacted session reports the acknowledge mode that it was asked for.";
        DefaultModeIsDupsOk(SESS_002, CTX_002) =
            "`createSession()` gives a DUPS_OK_ACKNOWLEDGE session.";
        SessionCloseCommits(SESS_004, TX_002, TX_005, TX_006, loss_on_close()) =
            "Closing a session commits its transaction.";
        SessionCloseAcknowledges(SESS_005, loss_on_close()) =
            "Closing a CLIENT_ACKNOWLEDGE session acknowledges its messages.";
        SessionCloseLosesOldest(SESS_006, SESS_004, SESS_005, TX_006, loss_on_close()) =
            "Closing a session loses the oldest message that it left unsettled.";
        ClosedSessionSwallowsSends(SESS_007) = "A send returns normally after its session closed.";
        SecondSessionCloseThrows(SESS_008) = "Closing a closed session throws.";
        ReceiveTimesOutEarly(SESS_010) = "`receive` gives null after half of its timeout.";
        EmptyPollThrows(SESS_011) =
            "`receiveNoWait` throws NullPointerException instead of giving null.";
        ClosedConsumerDelivers(SESS_012) =
            "A closed consumer goes on delivering while its messages are unsettled.";
        ConsumerCloseReleasesMessages(SESS_013, ACK_002, TX_003, TX_007, repeat()) =
            "Closing a consumer takes its unsettled messages from the session and redelivers them.";
        SendOverridesDestination(SESS_014) =
            "A producer that has a destination accepts a send that names one.";
        DeletedDestinationThrowsUnchecked(SESS_015, TEMP_005, TEMP_006, TEMP_007) =
            "Using a destination that no longer exists throws NullPointerException.";
        QueueSessionServesTopics(SESS_016) = "A QueueSession accepts the methods for topics.";
        TopicSessionServesQueues(SESS_017) = "A TopicSession accepts the methods for queues.";

        ContextWrapsExceptions(CTX_001, TX_008) =
            "`commit` or `rollback` of a non-transacted context throws a bare RuntimeException.";
        ContextDefaultsToDupsOk(CTX_002, SESS_002) =
            "`createContext()` gives a DUPS_OK_ACKNOWLEDGE context.";
        AutoStartCannotBeDisabled(CTX_003, CONN_001, CONN_004) =
            "Creating a consumer starts the connection even when autoStart is false.";
        SecondContextStartsConnection(CTX_004, CONN_001, CONN_004) =
            "`createContext` on a context starts their connection.";
        ContextCloseClosesSiblings(CTX_005, API_003, loss()) =
            "Closing a context closes the others on its connection.";
        ClosedContextAcknowledges(CTX_006, ACK_006) =
            "`acknowledge` returns normally on a closed context.";
        MessageBeatsProducer(CTX_007, MSG_009, PROP_001, misselection()) =
            "A message's own properties and headers replace those of its JMSProducer.";
        ReadOnlyMessageSkipsStamp(CTX_008, CTX_007) =
            "A JMSProducer sends a message whose properties are read-only without its own.";
        StringIsSentAsObject(CTX_009, BODY_001) =
            "A JMSProducer sends a String as an object message.";
        SetAsyncIsIgnored(CTX_010, ASYNC_001, ASYNC_003) =
            "A JMSProducer sends synchronously and never calls its CompletionListener.";
        ReceiveBodyCasts(CTX_011) =
            "`receiveBody` of an unsuitable message throws ClassCastException.";
        RefusedBodyIsLost(CTX_012, ORDER_001, loss()) =
            "In AUTO or DUPS_OK, a message that `receiveBody` refuses is acknowledged.";
        RefusedBodyIsMarked(CTX_012) =
            "In AUTO or DUPS_OK, a message that `receiveBody` refuses comes again as a redelivery.";
        RefusedBodyComesAgain(CTX_013, ACK_010, repeat()) =
            "In CLIENT_ACKNOWLEDGE or a transaction, a message that `receiveBody` refuses comes again.";
        DeliveringContextRefusesListener(CTX_014) =
            "A context that has a listener refuses another with IllegalStateRuntimeException.";
    }};
}
