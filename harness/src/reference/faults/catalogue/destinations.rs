//! Faults of queues, topics, subscriptions, temporary destinations and browsers.

macro_rules! destinations {
    ([$next:ident $($later:ident)*] $($earlier:tt)*) => { $next! { [$($later)*] $($earlier)*
        RivalStealsUnacknowledged(QUEUE_001) =
            "A consumer gets a message that another session received and has yet to acknowledge.";
        QueueNeedsConsumer(QUEUE_002) = "A queue drops what is sent while it has no consumer.";
        BusyQueueStoresTwice(QUEUE_006, ACK_007, ACK_010, QUEUE_001) =
            "A message sent to a queue that has a backlog is stored twice.";
        SelectorDiscardsRejected(QUEUE_003, queue_loss()) =
            "A consumer of a queue discards the messages that its selector rejects.";
        SelectorStallsAtHead(QUEUE_004, SEL_001, queue_loss()) =
            "A consumer gets nothing while its selector rejects the first message of the queue.";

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
        SubscriptionIgnoresSelector(TOPIC_005, SEL_001, SEL_026) =
            "A non-durable subscription collects messages that its selector rejects.";
        NoLocalCoversOneSession(TOPIC_006) =
            "noLocal leaves out only what the subscriber's own session publishes.";

        DurableIgnoresClientId(DUR_001, durable_loss()) =
            "A durable subscription is keyed by its name alone, so another client can take it over.";
        DurableNeedsNoClientId(DUR_002) =
            "A connection with no client identifier can subscribe durably.";
        InactiveDurableMisses(DUR_003, durable_loss()) =
            "A durable subscription misses what is published while it has no consumer.";
        ReopeningDropsBacklog(DUR_005, SESS_006, durable_loss()) =
            "Reopening a durable subscription empties it.";
        DurableAdmitsSecondConsumer(DUR_006) =
            "A durable subscription that is in use can be opened again.";
        ChangedTopicKeepsBacklog(DUR_007) =
            "Reopening a durable subscription on another topic keeps its old messages.";
        UnsubscribeIsIgnored(DUR_010, SHARED_006, SHARED_008) =
            "`unsubscribe` leaves the subscription and its messages.";
        UnknownUnsubscribeThrowsUnchecked(DUR_011) =
            "`unsubscribe` of an unknown name throws NullPointerException.";
        LongSubscriptionNameIsRefused(DUR_013) =
            "A subscription name of 128 characters is refused.";
        ChangedSelectorKeepsBacklog(DUR_007, TOPIC_005) =
            "Reopening a durable subscription with another selector keeps its old messages.";
        ChangedNoLocalKeepsBacklog(DUR_008, DUR_009, DUR_014) =
            "Reopening a durable subscription with another noLocal keeps its old messages.";
        InactiveDurableForgetsNoLocal(DUR_009) =
            "A durable noLocal subscription collects its client's messages while it has no consumer.";
        ReconnectForgetsNoLocal(DUR_014, DUR_009) =
            "A durable noLocal subscription collects its client's messages once that has reconnected.";
        AnonymousUnsubscribeIsIgnored(DUR_010, SHARED_006) =
            "`unsubscribe` leaves a shared subscription that has no client identifier.";

        SharedIgnoresClientId(SHARED_001, SHARED_002, TOPIC_002, loss()) =
            "A shared subscription is keyed by its name alone, so other clients compete for it.";
        SharedRefusesSecondConsumer(SHARED_002) =
            "A second consumer of a shared subscription is refused with IllegalStateException.";
        SharedDeliversToEach(SHARED_003, QUEUE_006, ACK_010, TX_007, repeat()) =
            "Every consumer of a shared subscription gets each message.";
        SharedOutlivesConsumers(SHARED_004) =
            "A shared non-durable subscription goes on after its last consumer closes.";
        ChangedSharedIsJoined(SHARED_005) =
            "A consumer that asks for another topic or selector joins the active shared subscription.";
        InactiveSharedMisses(SHARED_006, durable_loss()) =
            "A shared durable subscription misses what is published while it has no consumer.";
        ChangedSharedKeepsBacklog(SHARED_007, TOPIC_005) =
            "Reopening a shared durable subscription with another definition keeps its old messages.";
        DurableChangesSharing(SHARED_008) =
            "An inactive durable subscription can be reopened as shared, or as unshared.";
        SharedNamesClash(SHARED_009) =
            "A shared non-durable subscription is refused the name of a durable one.";

        TemporaryNamesRepeat(TEMP_001) =
            "Temporary destinations of one kind are all given the same name.";
        TemporaryDiesWithSession(TEMP_002, TEMP_004, SESS_006, loss()) =
            "Closing a session deletes the temporary destinations that it created.";
        TemporaryAdmitsStrangers(TEMP_003) =
            "Any connection can consume from a temporary destination.";
        NewTemporaryIsUnknown(TEMP_004, SESS_015) =
            "The first send to a temporary destination from another connection is refused.";
        TemporaryOutlivesConnection(TEMP_005, TEMP_007, SESS_015) =
            "A temporary destination accepts messages after its connection closes.";
        DeleteIgnoresConsumers(TEMP_006) =
            "A temporary destination can be deleted while it has a consumer.";
        DeletedTemporaryIsRecreated(TEMP_007, TEMP_005, TEMP_006, SESS_015) =
            "Using a deleted temporary destination creates it again.";

        BrowsingConsumesFirst(BROWSE_001, queue_loss()) =
            "Browsing removes the first message that it shows.";
        BrowserIgnoresSelector(BROWSE_002, SEL_001) =
            "A browser shows messages that its selector rejects.";
        BrowserOmitsLast(BROWSE_002) = "An enumeration of several messages ends before the last.";
        BrowserRunsBackwards(BROWSE_003) = "A browser shows the last message first.";
        BrowserShowsDelayed(BROWSE_005) = "A browser shows messages before their delivery time.";
    }};
}
