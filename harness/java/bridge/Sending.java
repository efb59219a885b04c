package jmscheck;

import jakarta.jms.DeliveryMode;
import jakarta.jms.Destination;
import jakarta.jms.Message;
import jakarta.jms.MessageNotWriteableException;
import jakarta.jms.MessageProducer;
import java.util.Map;

/** The arguments of one send, whichever API makes it. */
final class Sending {
    final Step step;
    final MessageProducer producer;
    /** Whether the call names a destination. */
    final boolean named;
    final Destination destination;
    /** Whether the next three are arguments of the call. */
    final boolean overrides;
    final int mode;
    final int priority;
    final long timeToLive;
    /** Null if only a body is sent. */
    final Message message;

    Sending(Step step) {
        Fields call = step.call;
        if (!step.isSimplified() && (call.flag("body_only") || call.has("stamp"))) {
            throw new Unsupported("only a JMSProducer takes a bare body or a stamp");
        }
        this.step = step;
        producer = step.producer();
        named = call.has("destination") || call.has("replying_to");
        destination = call.has("replying_to")
                ? step.lane.chore(() -> step.lane.get(call.text("replying_to")).message(false)
                        .getJMSReplyTo())
                : step.destination("destination");
        overrides = call.flag("non_persistent") || call.has("priority") || call.has("time_to_live");
        mode = deliveryMode(call.flag("non_persistent"));
        priority = (int) call.number("priority", Message.DEFAULT_PRIORITY);
        timeToLive = call.number("time_to_live", Message.DEFAULT_TIME_TO_LIVE);
        step.lane.lastSendAt = System.currentTimeMillis();
        step.lane.sent.put(step.real.text("tag"), call);
        message = call.flag("body_only") ? null : step.lane.chore(this::prepare);
    }

    static int deliveryMode(boolean nonPersistent) {
        return nonPersistent ? DeliveryMode.NON_PERSISTENT : DeliveryMode.PERSISTENT;
    }

    static boolean isDescribed(Fields send) {
        return send.has("content") || send.has("draft");
    }

    private Message prepare() throws Exception {
        boolean drafted = step.call.has("draft");
        Message made;
        if (drafted) {
            made = Lane.created(step.lane.drafts, step.call.text("draft"));
        } else {
            Content content = new Content(step, "content", "reply_to");
            made = step.call.flag("foreign")
                    ? content.fill(Foreign.create(content.kind.face))
                    : step.make(content::create);
        }
        try {
            made.setStringProperty(Deliveries.TAG, step.real.text("tag"));
        } catch (MessageNotWriteableException readOnly) {
            if (!drafted) {
                throw readOnly;
            }
            // A stamp's properties must make the send throw. Otherwise the message would go with an
            // old tag or none, and pass for a duplicate or a stranger's.
            if (!step.call.has("stamp")
                    || new Content(step, "stamp", "stamp_reply_to").properties.isEmpty()) {
                throw new Unsupported("a message whose properties stay read-only cannot be tagged");
            }
        }
        return made;
    }

    /** The outcome of a synchronous send that has returned. */
    Object outcome() {
        return message != null && isDescribed(step.call)
                ? Map.of("sent", step.lane.chore(() -> Deliveries.headers(step.lane, message)))
                : "ok";
    }
}
