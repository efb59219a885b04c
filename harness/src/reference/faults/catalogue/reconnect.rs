//! Faults of a client that reconnects.

macro_rules! reconnect {
    ([$next:ident $($later:ident)*] $($earlier:tt)*) => { $next! { [$($later)*] $($earlier)*
        ReconnectCommitsTheRest(TX_003, TX_004, TX_009, FAULT_001, any_loss(), repeat()) =
            "A commit after a reconnect returns, and covers only what was done since.";
        ReconnectReplaysRolledBackSends(TX_005, TX_009, escape(), ORDER_001) =
            "The sends that a reconnect gave up outlast the rollback, and go with the next commit.";
        ReconnectBeginsNoTransaction(TX_002, TX_001, escape(), ORDER_001) =
            "After a reconnect, a transacted send takes effect at once until a commit or rollback.";
        ReconnectCallsCommitRolledBack(TX_009, TX_005, TX_006, escape(), any_loss(), FAULT_001) =
            "A commit whose reply is lost takes effect, and throws TransactionRolledBackException.";
        ReconnectFiltersRedeliveries(TX_006, TX_009, FAULT_001, ORDER_001, any_loss()) =
            "What a transaction had received before a reconnect is dropped as a duplicate.";
        ReconnectSwallowsAcknowledge(ACK_007, CTX_006, second_copy()) =
            "An `acknowledge` after a reconnect returns, and covers only what was received since.";
        ReconnectLeavesUnmarked(FAULT_004, ACK_010, ACK_013, TX_006) =
            "The messages that a reconnect gave back come again unmarked.";
        ReconnectRewindsAutoSession(ACK_007, second_copy()) =
            "A reconnect brings back the last three messages that an AUTO session received.";

        ReconnectRepeatsSend(QUEUE_006, ACK_010, FAULT_004, TX_007, second_copy()) =
            "A send whose reply is lost is made again, and the broker keeps both copies.";
        SilenceSwallowsSend(QUEUE_002, FAULT_001, ORDER_001, any_loss()) =
            "A send into a silent connection returns, and is not made again after the reconnect.";
        ReconnectForgetsCallbacks(ASYNC_003, ASYNC_001, ASYNC_006, ASYNC_008, CTX_010) =
            "An asynchronous send that a reconnect interrupts never calls back.";
        ReconnectConfirmsLostSend(ASYNC_001, ASYNC_003, FAULT_001, ORDER_001, any_loss()) =
            "An asynchronous send into a silent connection is lost, and calls `onCompletion`.";

        ReconnectRestoresOneConsumer(API_002, QUEUE_002, not_restored()) =
            "A reconnect restores only the first consumer of each session.";
        ReconnectDropsListeners(API_002, LISTEN_001, not_restored()) =
            "A reconnect restores consumers without their listeners.";
        ReconnectStrandsReceive(QUEUE_002, CONN_005, CONN_008, SESS_003, SESS_018, not_restored()) =
            "A receive that is pending during a reconnect never returns.";
        ReconnectRevivesClosedConsumer(QUEUE_002, ORDER_001, not_restored()) =
            "A reconnect restores a queue's closed consumer, which swallows the next message.";
        SecondReconnectRestoresNothing(API_002, QUEUE_002, not_restored()) =
            "A connection's second reconnect restores none of its consumers.";
        OrderlyRestartEndsConsumers(API_002, QUEUE_002, not_restored()) =
            "A broker that shuts down in order cancels its consumers, and no reconnect restores them.";
        ReconnectStartsConnection(CONN_001, CONN_004, CONN_005) =
            "A reconnect starts a connection that was stopped.";
        ReconnectForgetsSelectors(SEL_001, any_selection(), misselection()) =
            "A reconnect restores the consumers of queues and non-durable subscriptions without selectors.";
        ReconnectHearsItself(TOPIC_006) =
            "After a reconnect, a non-durable noLocal subscriber gets its own connection's messages.";
        ReconnectRecreatesDurable(DUR_003, FAULT_001, FAULT_003, ORDER_001, any_loss()) =
            "A reconnect replaces the durable subscriptions of its consumers with empty ones.";
        ReconnectUnsharesSubscription(SHARED_003, ACK_010, FAULT_004, TX_007, second_copy(), any_loss()) =
            "A reconnect gives each consumer of a shared non-durable subscription one of its own.";

        ReconnectPreparesTheRest(XA_004, TX_003, FAULT_001, any_loss(), repeat()) =
            "A branch that was active in a reconnect commits, and covers only what was done since.";
        ReconnectAbortsPreparedBranches(XA_004, XA_005, FAULT_001, TX_007, any_loss(), repeat()) =
            "A reconnect rolls back the branches that its sessions had prepared.";
    }};
}
