package jmscheck;

import jakarta.jms.Connection;
import jakarta.jms.Destination;
import jakarta.jms.MessageConsumer;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;

/** One call being made: its arguments, the real names behind them and the object it is made on. */
final class Step {
    /** A call names its subject before what it creates, in this order. */
    private static final String[] SUBJECT_KEYS = {
        "object", "connection", "session", "producer", "consumer"
    };

    final Lane lane;
    final Fields call;
    final Fields real;
    /** Null for a call on the factory. */
    final Lane.Handle subject;

    Step(Lane lane, Fields call, Fields real) {
        this.lane = lane;
        this.call = call;
        this.real = real;
        subject = call.text("call").equals("connect") ? null : findSubject(lane, call);
    }

    private static Lane.Handle findSubject(Lane lane, Fields call) {
        for (String key : SUBJECT_KEYS) {
            if (call.has(key)) {
                return lane.get(call.text(key));
            }
        }
        return null;
    }

    Connection connection() {
        return subject.link.connection;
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

    /** The destination in this argument, or null if the call leaves it out. */
    Destination destination(String key) {
        return call.has(key)
                ? lane.destination(session(), call.text(key), real.text("destination"))
                : null;
    }
}
