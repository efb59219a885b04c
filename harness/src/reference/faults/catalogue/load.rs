//! Faults that need overlapping calls, an old session or great size.

macro_rules! load {
    ([$next:ident $($later:ident)*] $($earlier:tt)*) => { $next! { [$($later)*] $($earlier)*
        OverlappingReceivesShare(QUEUE_006, TX_007, second_copy()) =
            "Two consumers that receive from a queue at the same time can get the same message.";
        OverlappingSendsShareBuffer(BODY_001, ACK_015) =
            "Two sessions of a connection that send at the same time can mix their bodies up.";
        OverlappingPublicationsSkipSubscription(TOPIC_001, ORDER_001, any_loss()) =
            "Of two messages published to a topic at the same time, one can miss a subscription.";
        OverlappingCommitsLoseSend(TX_003, TX_004, ORDER_001, any_loss()) =
            "Of two transactions that commit sends at the same time, one can lose its last.";
        OverlappingAcknowledgementsCollide(ACK_002, second_copy()) =
            "Of two sessions of a connection that settle at the same time, one can miss a message.";
        RivalOutrunsMark(ACK_010, ACK_013, TX_006) =
            "A message that is rolled back or recovered while a rival receives comes unmarked.";
        CloseDuringSendLosesMessage(QUEUE_002, SESS_013, ORDER_001, any_loss()) =
            "A message is lost if it is sent to a queue while a consumer of that is closing.";

        OldProducerLooksRepeated(QUEUE_002, TX_003, ORDER_001, any_loss()) =
            "A producer's sequence number wraps at 1024, and that send is dropped as a duplicate.";
        OldConsumerRunsOutOfCredit(QUEUE_002, not_restored()) =
            "A consumer leaks credit, and its receives give nothing after 1500 messages.";
        OldSessionCommitsRollback(TX_005, escape()) =
            "After a session's 128th commit, a rollback releases its sends.";
        OldSessionForgetsMarks(ACK_010, ACK_013, TX_006) =
            "Once a session has settled 500 messages, its rollbacks and recovers leave no marks.";

        LargeCommitIsCutOff(TX_003, TX_004, ORDER_001, any_loss()) =
            "A commit releases only the first 512 of its sends.";
        LargeTransactionSpills(TX_005, escape(), ORDER_001) =
            "A rollback of more than 300 sends releases the older ones, which it had spilt to disk.";
        LargeAcknowledgeIsCutOff(ACK_002, second_copy()) =
            "`acknowledge` covers only 255 messages, and the rest come again.";
        LargeRollbackLosesOldest(TX_006, ACK_008, ORDER_001, any_loss()) =
            "A rollback or recover gives back only the last 200 messages.";
        LargeRedeliveryIsCutOff(ACK_015, BODY_001) =
            "A text that is rolled back or recovered comes again with only its first 32 KiB.";
        DeepBacklogReorders(ORDER_001, ORDER_008, ORDER_009, BROWSE_003, any_loss()) =
            "The message that takes a backlog past 1000 is paged in ahead of the one before it.";
        DeepSubscriptionDropsOldest(DUR_003, ORDER_001, any_loss()) =
            "A durable subscription holds 2000 messages, and drops the oldest for each further one.";
    }};
}
