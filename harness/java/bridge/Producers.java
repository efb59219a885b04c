package jmscheck;

import jakarta.jms.JMSContext;
import jakarta.jms.JMSProducer;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;

/** Puts a trace's JMSProducer back as it was. No step asks for these calls, so none is blamed. */
final class Producers {
    private Producers() {}

    static JMSProducer of(Step step) {
        return View.target(step.producer(), JMSProducer.class);
    }

    static void putBack(Runnable setting) {
        try {
            setting.run();
        } catch (RuntimeException e) {
            throw Trouble.laneLost("cannot reset a JMSProducer: " + Exceptions.describe(e));
        }
    }

    /** Takes a header or a listener off. A producer that refuses the null gives way to a new one. */
    static void clear(Step step, Consumer<JMSProducer> clearing) {
        try {
            clearing.accept(of(step));
        } catch (RuntimeException refused) {
            putBack(() -> View.retarget(step.producer(), successor(step, refused)));
        }
    }

    private static JMSProducer successor(Step step, RuntimeException refused) {
        JMSProducer old = of(step);
        JMSProducer next = View.target(step.subject.session, JMSContext.class).createProducer();
        // Its messages would carry what no step gave them.
        if (next.getJMSReplyTo() != null || next.getJMSCorrelationID() != null
                || next.getJMSType() != null || next.getAsync() != null) {
            throw refused;
        }
        copy(old, next, JMSProducer::getDeliveryMode, JMSProducer::setDeliveryMode);
        copy(old, next, JMSProducer::getPriority, JMSProducer::setPriority);
        copy(old, next, JMSProducer::getTimeToLive, JMSProducer::setTimeToLive);
        copy(old, next, JMSProducer::getDeliveryDelay, JMSProducer::setDeliveryDelay);
        copy(old, next, JMSProducer::getDisableMessageID, JMSProducer::setDisableMessageID);
        copy(old, next, JMSProducer::getDisableMessageTimestamp,
                JMSProducer::setDisableMessageTimestamp);
        return next;
    }

    private static <T> void copy(JMSProducer from, JMSProducer to, Function<JMSProducer, T> getter,
            BiConsumer<JMSProducer, T> setter) {
        T value = getter.apply(from);
        if (!value.equals(getter.apply(to))) {
            setter.accept(to, value);
        }
    }
}
