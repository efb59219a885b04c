package jmscheck;

import jakarta.jms.Destination;
import jakarta.jms.JMSProducer;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** One send by a JMSProducer, which is set up for it and put back afterwards. */
final class ContextSend {
    private final Sending sending;
    private final Step step;
    private final JMSProducer producer;
    private final List<Runnable> undo = new ArrayList<>();

    ContextSend(Sending sending) {
        this.sending = sending;
        step = sending.step;
        producer = Producers.of(step);
    }

    Object make() throws Exception {
        boolean sent = false;
        try {
            send();
            sent = true;
        } finally {
            putBack(sent);
        }
        return Completion.of(step) == null ? sending.outcome() : "ok";
    }

    private void send() throws Exception {
        if (sending.overrides) {
            set(producer::setDeliveryMode, sending.mode, producer.getDeliveryMode());
            set(producer::setPriority, sending.priority, producer.getPriority());
            set(producer::setTimeToLive, sending.timeToLive, producer.getTimeToLive());
        }
        give(JMSProducer::setAsync, Completion.of(step));
        Content content = sending.message == null ? new Content(step, "content", "reply_to") : null;
        if (content != null) {
            content.properties.put(Deliveries.TAG, step.real.text("tag"));
            stamp(content);
        }
        if (step.call.has("stamp")) {
            stamp(new Content(step, "stamp", "stamp_reply_to"));
        }
        Destination to = sending.named ? sending.destination : step.subject.destination;
        if (content == null) {
            producer.send(to, sending.message);
        } else if (content.kind == Kind.TEXT) {
            producer.send(to, (String) content.body);
        } else if (content.kind == Kind.BYTES) {
            producer.send(to, (byte[]) content.body);
        } else if (content.kind == Kind.MAP) {
            producer.send(to, content.entries());
        } else if (content.kind == Kind.OBJECT) {
            producer.send(to, (Serializable) content.body);
        } else {
            throw new Unsupported("a JMSProducer takes no bare body of the kind " + content.kind);
        }
    }

    private void stamp(Content content) throws Exception {
        undo.add(() -> Producers.putBack(Producers.of(step)::clearProperties));
        for (Map.Entry<String, Object> property : content.properties.entrySet()) {
            Class<?> parameter = Type.of(property.getValue()).forProperty().parameter;
            Reflection.call(producer,
                    Reflection.method(JMSProducer.class, "setProperty", String.class, parameter),
                    property.getKey(), property.getValue());
        }
        give(JMSProducer::setJMSCorrelationID, content.correlationId);
        give(JMSProducer::setJMSType, content.type);
        give(JMSProducer::setJMSReplyTo, content.replyTo);
    }

    private <T> void set(Consumer<T> setter, T value, T before) {
        if (value != null) {
            setter.accept(value);
            undo.add(() -> Producers.putBack(() -> setter.accept(before)));
        }
    }

    private <T> void give(BiConsumer<JMSProducer, T> setter, T value) {
        if (value != null) {
            setter.accept(producer, value);
            undo.add(() -> Producers.clear(step, it -> setter.accept(it, null)));
        }
    }

    /** A producer that has refused the send may refuse this too, as a closed one does. */
    private void putBack(boolean sent) {
        for (Runnable setting : undo) {
            if (sent && !step.subject.link.doomed) {
                setting.run();
            } else {
                Exceptions.ignoring(setting::run);
            }
        }
    }
}
