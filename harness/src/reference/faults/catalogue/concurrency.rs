//! Faults of blocking calls, listeners, asynchronous sends and failures.

macro_rules! concurrency {
    ([$next:ident $($later:ident)*] $($earlier:tt)*) => { $next! { [$($later)*] $($earlier)*
        ConnectionCloseStrandsReceive(CONN_008, CONN_009, SESS_003) =
            "A pending receive never returns once its connection is closed.";
        ConnectionCloseSkipsListeners(CONN_009, SESS_003, LISTEN_009) =
            "Closing a connection does not wait for its running listeners.";
        SessionCloseSkipsListener(SESS_003, CONN_009, LISTEN_009) =
            "Closing a session does not wait for its running listener.";
        EndlessReceiveGivesUp(SESS_009) =
            "`receive()` and `receive(0)` give null if no message is ready.";
        ConsumerCloseSkipsListener(SESS_018) =
            "Closing a consumer does not wait for its running listener.";
        ConsumerCloseStrandsReceive(SESS_018) =
            "A pending receive never returns once its consumer is closed.";

        RemovedListenerIsCalled(LISTEN_001, loss()) =
            "Setting a null listener leaves the old one in place.";
        ListenersOverlap(LISTEN_002) = "A session calls a listener while another call is running.";
        ThrowAcknowledges(LISTEN_004, ORDER_001, loss()) =
            "In AUTO or DUPS_OK, a message is acknowledged although its listener threw.";
        ThrowRecovers(LISTEN_006, repeat()) =
            "In CLIENT_ACKNOWLEDGE, a listener that throws recovers its session.";
        ThrowRollsBack(LISTEN_007, TX_003, loss(), repeat()) =
            "A listener that throws rolls its transaction back.";
        StopSkipsListeners(LISTEN_008) = "`stop` does not wait for running listeners.";
        AwaitedListenerLosesSession(LISTEN_009) =
            "A listener cannot use its session while `stop` or `close` waits for it.";
        StopFromListenerDeadlocks(LISTEN_010) =
            "A listener that stops its own connection waits for itself.";
        CloseFromListenerThrowsUnchecked(LISTEN_011) =
            "A listener that closes its own session or connection gets NullPointerException.";
        CloseFromListenerRedelivers(LISTEN_012, ACK_001, repeat()) =
            "A message is not acknowledged if its listener closed the session.";
        ListenerCannotCloseConsumer(LISTEN_013) =
            "A listener that closes its own consumer gets IllegalStateException.";

        CompletionNeverComes(ASYNC_001, ASYNC_008, CTX_010) =
            "A successful asynchronous send has no callback.";
        CompletionOutrunsStore(ASYNC_001, FAULT_001, loss()) =
            "A crash loses messages whose asynchronous sends had completed.";
        RefusedSendCallsBack(ASYNC_002) =
            "An asynchronous send that throws also calls `onException`.";
        FailedSendIsSilent(ASYNC_003, ASYNC_001, ASYNC_008) =
            "An asynchronous send on a broken connection neither throws nor calls back.";
        SynchronousSendOvertakes(ASYNC_005, ORDER_001, ORDER_009, BROWSE_003) =
            "A synchronous send overtakes the asynchronous one before it.";
        CallbacksOverlap(ASYNC_006) = "A session begins a callback while another is running.";
        CallbacksRunNewestFirst(ASYNC_006) = "Callbacks that had to wait run in reverse order.";
        CallbackRunsInline(ASYNC_007) = "A callback runs on the thread that makes the send.";
        CommitSkipsCallbacks(ASYNC_008) = "`commit` and `rollback` do not wait for callbacks.";
        CloseSkipsCallbacks(ASYNC_008) = "`close` does not wait for callbacks.";
        CallbackMayCloseAndCommit(ASYNC_009, ASYNC_008) =
            "A callback can close, commit or roll back its own objects.";
        CompletionLacksHeaders(ASYNC_010, MSG_001, MSG_002) =
            "The message that `onCompletion` gets has none of the provider's headers.";
        NullCallbackSendsSynchronously(ASYNC_012) =
            "A send with a null CompletionListener is accepted.";
        CallbackGetsWriteOnlyBytes(ASYNC_013) =
            "A BytesMessage reaches its callback without being reset.";

        CrashLosesNewest(FAULT_001, loss_on_close()) =
            "A crash loses the last message that was written to each queue and subscription.";
        CrashDoublesNonPersistent(FAULT_002, QUEUE_006, ACK_010, repeat()) =
            "A non-persistent message is there twice after a crash.";
        CrashForgetsDurables(FAULT_003, FAULT_001, DUR_010, SHARED_008, durable_loss()) =
            "A crash deletes every durable subscription.";
        CrashForgetsMarks(FAULT_004, ACK_010, ACK_013, TX_006) =
            "Unacknowledged messages return unmarked after a crash.";
        FailureIsNotReported(FAULT_009) =
            "The ExceptionListener hears nothing of a lost connection.";
        ThrownFailureIsAlsoReported(FAULT_010) =
            "The exception that a call throws on a lost connection also goes to the ExceptionListener.";
        NoticesOverlap(FAULT_011) = "Two threads call a connection's ExceptionListener at once.";
    }};
}
