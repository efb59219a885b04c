package jmscheck;

import jakarta.jms.Connection;
import jakarta.jms.Destination;
import jakarta.jms.Message;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;

/** One call being made: its arguments, the real names behind them and the object it is made on. */
final class Step {
    /** A call names its subject before what it creates, in this order. */
    private static final String[] SUBJECT_KEYS = {
        "object", "connection", "session", "producer", "consumer", "browser", "destination"
    };

    final Lane lane;
    final Fields call;
    final Fields real;
    /** Null for a call on no connection's object. */
    final Handle subject;
    /** The call came with JMS 2.0, so an UnsupportedOperationException says that it is lacking. */
    boolean optional;
    /** What the call received. */
    Message received;

    Step(Lane lane, Fields call, Fields real) {
        this.lane = lane;
        this.call = call;
        this.real = real;
        subject = name().equals("connect") ? null : findSubject(lane, call);
        optional = isSimplified();
    }

    private static Handle findSubject(Lane lane, Fields call) {
        for (String key : SUBJECT_KEYS) {
            if (call.has(key)) {
                return lane.get(call.text(key));
            }
        }
        return null;
    }

    String name() {
        return call.text("call");
    }

    String api() {
        if (subject != null) {
            return subject.link.api;
        }
        boolean isStamp = lane.stamps.contains(call.text("draft", ""));
        return isStamp ? "simplified" : call.text("api", "classic");
    }

    boolean isSimplified() {
        return api().equals("simplified");
    }

    /** The call that a {@code within} or {@code begin} makes. */
    Step inner() {
        return new Step(lane, call.object("do"), real);
    }

    /** Makes what was received the consumer's last message, as the trace learns of it. */
    void takeEffect() {
        if (received != null) {
            subject.received(received);
        }
    }

    Connection connection() {
        return subject.link.connection();
    }

    Session session() {
        return subject.session;
    }

    MessageProducer producer() {
        return (MessageProducer) subject.object;
    }

    MessageConsumer consumer() {
        return (MessageConsumer) subject.object;
    }

    /** Makes an argument for the call. */
    <T> T make(Provider.Maker<T> maker) {
        return lane.chore(() -> lane.provider.make(session(), maker));
    }

    /** The destination in this argument, or null if the call leaves it out. */
    Destination destination(String key) {
        return call.has(key)
                ? lane.destinations.get(this, call.text(key), real.text("destination", null))
                : null;
    }

    String selector() {
        return call.text("selector", null);
    }

    /** Whether the call needs the overload that takes a selector and noLocal. */
    boolean filters() {
        return call.has("selector") || call.flag("no_local");
    }
}
