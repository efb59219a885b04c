//! Faults of getters, and of the API's less travelled methods.

macro_rules! getters {
    ([$next:ident $($later:ident)*] $($earlier:tt)*) => { $next! { [$($later)*] $($earlier)*
        ProducerForgetsDestination(API_004) = "A producer's `getDestination` gives null.";
        MetaDataHasOldNumbers(API_005) = "The JMS major version does not fit the version's text.";
        MetaDataOmitsCount(PROP_013) = "`getJMSXPropertyNames` leaves out JMSXDeliveryCount.";
        QueueConnectionServesTopics(CONN_022) =
            "A QueueConnection makes connection consumers of topics.";
        RequestorCannotClose(TEMP_009) = "Closing a requestor throws IllegalStateException.";
        ContextProducersShareSettings(CTX_016, MSG_001, MSG_003, MSG_004, EXP_002, DELAY_001) =
            "A setter of one JMSProducer changes all of its context's.";
        StampThrowsForAbsent(CTX_015) =
            "A JMSProducer's getters throw NullPointerException for a property that is absent.";
        SendMarksOwnMessage(MSG_015) = "A send sets JMSRedelivered on the sender's object.";
        CorrelationBytesAreNotCopied(MSG_016) =
            "`setJMSCorrelationIDAsBytes` keeps the caller's array.";
        GetBodyUsesUpBytes(BODY_019) = "`getBody` leaves a bytes body at its end.";
    }};
}
