//! Faults of acknowledgement and of local and distributed transactions.

macro_rules! settlement {
    ([$next:ident $($later:ident)*] $($earlier:tt)*) => { $next! { [$($later)*] $($earlier)*
        AutoAcknowledgeLags(ACK_001, repeat()) =
            "AUTO_ACKNOWLEDGE settles a message only when the next one is received.";
        AcknowledgeCoversOneConsumer(ACK_002, repeat()) =
            "`acknowledge` leaves out what the session consumed from other queues and subscriptions.";
        AcknowledgeSkipsLaterMessages(ACK_002, repeat()) =
            "Acknowledging a consumer's first message leaves out those consumed after it.";
        EmptyReceiveDisarmsAcknowledge(ACK_002, CTX_006, repeat()) =
            "`acknowledge` does nothing if the consumer's latest receive gave null.";
        AcknowledgeCoversConnection(ACK_003, ACK_008, SESS_005, CONN_011, TOPIC_008, loss_on_close()) =
            "`acknowledge` also settles the connection's other CLIENT_ACKNOWLEDGE sessions.";
        AcknowledgeCoversNextMessage(ACK_003, loss()) =
            "`acknowledge` also settles the message that the consumer would have received next.";
        AcknowledgeSettlesTransaction(ACK_005, TX_006, SESS_004, CONN_010, TOPIC_008, loss_on_close()) =
            "`acknowledge` in a transacted session settles its messages.";
        AcknowledgeAfterCloseIsIgnored(ACK_006, CTX_006) =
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
        RedeliverySharesBody(ACK_015) =
            "A redelivery has the body that the consumer wrote in its copy.";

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
        RollbackLeavesUnmarked(TX_006, ACK_010) =
            "Rolled-back messages are not marked as redelivered.";
        RivalStealsFromTransaction(TX_007, QUEUE_001, SHARED_003) =
            "A consumer gets a message that another session received in its open transaction.";
        CommitNeedsNoTransaction(TX_008) = "`commit` returns normally on a non-transacted session.";
        TransactionSeesOwnSends(TX_010, TX_002) =
            "A consumer of an empty queue gets its own session's uncommitted sends.";
        FailedCommitReturnsNormally(TX_009, TX_003, FAULT_001, loss(), repeat()) =
            "`commit` returns normally although a lost connection rolled the transaction back.";
        InterruptedCommitIsPartial(TX_003, TX_004, FAULT_001, loss(), repeat()) =
            "A commit whose reply is lost releases only the first of its sends, and acknowledges nothing.";

        XaSessionCommitThrowsIllegalState(XA_002) =
            "`commit` and `rollback` on an XASession throw IllegalStateException.";
        XaSessionIsNotTransacted(XA_003) = "`getTransacted` on an XASession is false.";
        XaRecoverFindsNothing(XA_004) = "`recover` lists no prepared branch.";
        XaRollbackReleasesSends(XA_004, escape()) = "Rolling a branch back releases its sends.";
        CrashForgetsPreparedBranches(XA_004, FAULT_001, loss(), repeat()) =
            "A crash rolls prepared branches back.";
        CloseRollsBackBranches(XA_005, XA_004, loss(), repeat()) =
            "Closing a connection rolls back the branches that it ended, prepared or not.";
    }};
}
