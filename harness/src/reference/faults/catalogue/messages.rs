//! Faults of headers, properties and bodies.

macro_rules! messages {
    ([$next:ident $($later:ident)*] $($earlier:tt)*) => { $next! { [$($later)*] $($earlier)*
        SendLeavesDestinationUnset(MSG_001, MSG_002) =
            "A send leaves JMSDestination null on the sender's object.";
        BrokerAssignsNewId(MSG_002, misselection()) =
            "The receiver sees another JMSMessageID than the sender.";
        DefaultPriorityIsZero(MSG_003, MSG_001, ORDER_001, ORDER_005, misselection()) =
            "A new producer has priority 0.";
        NewProducerInheritsDelay(MSG_003, DELAY_001, DELAY_002, ORDER_001, loss()) =
            "A new producer has the delivery delay of the session's closed one.";
        ProducerPriorityBeatsArgument(MSG_004, MSG_001, ORDER_001, ORDER_005, misselection()) =
            "The priority that is passed to `send` gives way to the producer's.";
        IdLacksPrefix(MSG_005, MSG_006, misselection()) = "JMSMessageID does not begin with `ID:`.";
        IdNamesProducer(MSG_005) = "All the messages of a producer have one JMSMessageID.";
        DisabledIdIsEmpty(MSG_006, MSG_005) =
            "With identifiers disabled, JMSMessageID is the empty string.";
        TimestampIsInSeconds(MSG_007, misselection()) = "JMSTimestamp counts seconds.";
        DisabledTimestampIsNegative(MSG_008, MSG_007) =
            "With timestamps disabled, JMSTimestamp is -1.";
        TypeIsDropped(MSG_009, MSG_002, CTX_007, misselection()) =
            "JMSType does not reach the receiver.";
        CorrelationIdMustBeAscii(API_003) =
            "A send throws JMSException if JMSCorrelationID has a character outside ASCII.";
        SentMessageIsShared(MSG_012, BODY_001, PROP_001, MSG_009, misselection()) =
            "Altering a message after its send alters the sent copy.";
        ReceivedHeadersAreReadOnly(MSG_013) = "Setting a header of a received message throws.";
        ForeignMessageLosesProperties(MSG_014, PROP_001, PROP_011, misselection()) =
            "Another provider's message is sent without its properties.";

        SmallIntegersArriveAsInt(PROP_001, PROP_005) = "Byte and short properties arrive as ints.";
        EmptyPropertyNameIsIgnored(PROP_002) =
            "A setter returns normally for a null or empty property name.";
        ReceivedPropertiesAreWritable(PROP_003) = "Properties can be set on a received message.";
        ClearedPropertiesStayReadOnly(PROP_004) =
            "`clearProperties` leaves the properties of a received message read-only.";
        PropertiesDoNotWiden(PROP_005) = "A byte, short or int property cannot be read as a long.";
        UnparsablePropertyIsZero(PROP_006) = "A String property that is no number reads as zero.";
        PropertiesConvertThroughText(PROP_007) =
            "A numeric property reads as any type that can parse its digits.";
        ListPropertyIsAccepted(PROP_008, CTX_015) =
            "`setObjectProperty` returns normally for a class that is not allowed.";
        AbsentPropertyIsZero(PROP_009) = "An absent property reads as zero.";
        PropertyNamesListHeaders(PROP_010) = "`getPropertyNames` lists JMSPriority.";
        GroupSequenceIsDropped(PROP_011, PROP_001, misselection()) =
            "JMSXGroupSeq does not reach the receiver.";

        TextIsSentAsLatin1(BODY_001, CTX_009) =
            "Characters of a text beyond Latin-1 arrive as question marks.";
        ReceivedBodyIsWritable(BODY_002) =
            "The text, object or map of a received message can be written.";
        ClearBodyClearsProperties(BODY_003, PROP_001, PROP_005, PROP_010) =
            "`clearBody` also removes the properties.";
        NewBodyIsReadable(BODY_004) =
            "A bytes or stream body can be read while it is being written.";
        ResetDoesNotRewind(BODY_005, BODY_006, BODY_001) =
            "`reset` leaves the position where it is.";
        ReadPastEndThrowsUnchecked(BODY_006) =
            "A typed read past the end throws IndexOutOfBoundsException.";
        ItemsConvertThroughText(BODY_007) =
            "A numeric map entry reads as any type that can parse its digits.";
        AbsentItemIsZero(BODY_008) = "An absent map entry reads as zero.";
        FailedReadSkipsField(BODY_009, BODY_006, BODY_007) =
            "A stream read that cannot convert its field moves on to the next.";
        BodyKeepsCallersArray(BODY_010, BODY_001) =
            "A map or stream keeps the caller's byte array instead of a copy.";
        ListItemIsAccepted(BODY_011) =
            "A map, stream or bytes body returns normally for a class that it cannot hold.";
        NullWriteIsIgnored(BODY_012) = "Writing null to a bytes body returns normally.";
        EmptyItemNameIsIgnored(BODY_013) =
            "A map setter returns normally for a null or empty name.";
        BytesAreLittleEndian(BODY_014, BODY_001) =
            "A bytes body writes and reads its integers low byte first.";
        ReadBytesGivesZeroAtEnd(BODY_015) = "`readBytes` at the end of a bytes body gives 0.";
        ReadLengthIsUnchecked(BODY_015) =
            "`readBytes` of a bytes body fills its buffer where the length is more than that holds.";
        UsedUpFieldGivesZero(BODY_016) = "`readBytes` of a stream's null or used-up field gives 0.";
        UnassignableBodyIsNull(BODY_017, BODY_018) = "`getBody` gives null where it should throw.";
        EveryBodyIsAssignable(BODY_018) = "`isBodyAssignableTo` is always true.";
    }};
}
