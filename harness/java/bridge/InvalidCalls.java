package jmscheck;

import jakarta.jms.DeliveryMode;
import jakarta.jms.JMSException;
import jakarta.jms.Message;
import jakarta.jms.MessageProducer;
import jakarta.jms.Queue;

/** The calls of {@code pass-invalid}. */
final class InvalidCalls {
    interface Misuse {
        void make(MessageProducer producer, Message message) throws JMSException;
    }

    private InvalidCalls() {}

    static void addTo(Calls calls) {
        calls.query("pass-invalid", step -> {
            step.optional = false;
            return calls.delegate("invalid " + step.call.text("argument"), step);
        });
        calls.action("invalid null-destination",
                step -> step.session().createConsumer(null).close());
        add(calls, "priority", (producer, message) -> producer.setPriority(-1));
        add(calls, "delivery-mode", (producer, message) -> producer.setDeliveryMode(-1));
        add(calls, "null-message", (producer, message) -> producer.send(null));
        add(calls, "send-priority",
                (producer, message) -> producer.send(message, DeliveryMode.PERSISTENT, -1, 0));
        add(calls, "send-delivery-mode",
                (producer, message) -> producer.send(message, -1, Message.DEFAULT_PRIORITY, 0));
    }

    private static void add(Calls calls, String argument, Misuse misuse) {
        calls.action("invalid " + argument, step -> {
            Queue queue = temporaryQueue(step);
            MessageProducer producer = step.lane.chore(() -> step.session().createProducer(queue));
            misuse.make(producer, step.make(session -> session.createMessage()));
        });
    }

    /** Its refusal must not pass for that of the invalid argument. */
    static Queue temporaryQueue(Step step) {
        try {
            return step.session().createTemporaryQueue();
        } catch (JMSException | RuntimeException e) {
            throw new Unsupported("there is no temporary queue for it: " + Exceptions.describe(e));
        }
    }
}
