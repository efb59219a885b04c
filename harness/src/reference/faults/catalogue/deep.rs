//! Faults that need three or more conditions to coincide. They measure how far generation reaches.

macro_rules! deep {
    ([$next:ident $($later:ident)*] $($earlier:tt)*) => { $next! { [$($later)*] $($earlier)*
        SecondReactivationLosesBacklog(DUR_003, any_loss()) =
            "The second reactivation of a durable subscription empties it, after a rollback and a stop.";
        RecreatedDurableLosesBacklog(DUR_003, any_loss()) =
            "A durable subscription that was created again after `unsubscribe` is emptied when it is reactivated.";
        SecondMixedRollbackLeavesUnmarked(TX_006, ACK_010) =
            "A session's later rollbacks leave no marks if they have both sends and receipts to undo.";
        StoppedRecoverLosesSecondSource(ACK_008, CONN_006, any_loss()) =
            "On a stopped connection, `recover` loses what came from any source but the first.";
        CommitSkipsOrphanedRedeliveries(TX_003, SESS_013, repeat()) =
            "A commit leaves out redelivered messages whose consumer has closed.";
        AcknowledgeSkipsFreshAfterRedelivered(ACK_002, CTX_006, repeat()) =
            "`acknowledge` of three messages or more leaves out the last, if it is fresh and the first is not.";
        SpanningRollbackKeepsSends(TX_005, TX_004, escape()) =
            "A rollback keeps the sends of a transaction that has receipts, and sends to a queue and a topic.";
        SharerTakesReceiptsAlong(SESS_005, SHARED_004, any_loss()) =
            "Closing a CLIENT session loses its receipts from a shared subscription that another session reads.";
        CrashLosesRedeliveredPublications(FAULT_001, FAULT_003, any_loss()) =
            "A crash loses the messages of a durable subscription that had been recovered or rolled back.";
        ThrowAfterStopAcknowledgesPublication(LISTEN_004, any_loss()) =
            "Once a connection has been stopped, a topic's message is acknowledged if its listener throws.";
        SelectiveRollbackLosesReceipts(TX_006, SEL_001, any_loss()) =
            "A rollback loses what a selector picked from a queue in which other messages wait.";
        RecoverAcrossPrioritiesLeavesUnmarked(ACK_010) =
            "`recover` leaves no marks if its messages differ in priority, and more are waiting.";
        TemporaryRedeliveryIsLost(TX_006, any_loss()) =
            "A rollback loses a redelivered message of a temporary destination.";
        ResumedBranchLosesReceipts(XA_004, TX_006, SESS_013, any_loss()) =
            "Rolling back a branch that was suspended and resumed loses its receipts.";
        AsynchronousSendEscapesLaterTransaction(TX_002, TX_001, escape(), ORDER_001) =
            "After a rollback, an asynchronous send takes effect at once if its transaction has receipts.";
    }};
}
