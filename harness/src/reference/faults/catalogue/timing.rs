//! Faults of order, expiry and delivery delay.

macro_rules! timing {
    ([$next:ident $($later:ident)*] $($earlier:tt)*) => { $next! { [$($later)*] $($earlier)*
        SendOvertakes(ORDER_001, ORDER_009) = "A message overtakes the one that waits before it.";
        CommitReversesSends(ORDER_008, ORDER_001, ORDER_009) =
            "A commit releases its sends newest first.";
        CompetitionReorders(ORDER_009, ORDER_001) =
            "A queue with several consumers hands out its second message before its first.";
        RollbackReordersBacklog(ORDER_001, ORDER_008, ORDER_009, BROWSE_003) =
            "A rollback reorders the messages that its session had yet to receive.";
        DelayIsMissing(API_001) = "Setting a delivery delay answers that there is no such thing.";
        ReceiveAfterCommitTimesOut(API_002) =
            "The first receive after a commit times out, whatever waits.";
        PriorityIsIgnored(ORDER_005) = "Expedited messages wait behind normal ones.";

        TimeToLiveIsInSeconds(EXP_001, EXP_003, EXP_004, MSG_004) =
            "The time to live is taken as seconds.";
        EndlessLifeIsLongMax(EXP_002, EXP_001, MSG_003) =
            "A message that never expires has the largest long as its JMSExpiration.";
        ExpiryIsSweptLate(EXP_003) =
            "A message is still delivered up to a second after its expiration.";
        ExpiryIsIgnored(EXP_004, EXP_003) = "Messages never expire.";

        SenderSeesNoDelay(DELAY_001, MSG_001, MSG_002) =
            "The sender's JMSDeliveryTime leaves out the delay.";
        DelayIsIgnored(DELAY_002) = "A delayed message is delivered at once.";
        DelayedMessageIsRoutedLate(DELAY_003) =
            "A delayed publication also goes to subscriptions that are created during its delay.";
    }};
}
